//! Sources: what each holds, what a rule may read of them, and what falls when one goes.

use std::collections::BTreeMap;
use std::sync::Arc;

use cells_store::{Draft, Time};
use cells_syntax::{Syntax, Term, TermRef};
use cells_worker::End;
use foldhash::HashSet;
use serde::Serialize;

use super::{each_row, invalid, is_schema, predicates, row_text, time_text};
use crate::write::Transaction;
use crate::{Cell, Code, Committed, Diff, Error, Forget, Forgotten, Query, Result, stored};

#[derive(Clone, Debug, Default, Serialize)]
pub struct SourceEntry {
    pub source: String,
    pub clauses: u64,
    /// Those that no other source holds, and that would go with it.
    pub alone: u64,
    /// How many clauses of each predicate.
    pub predicates: BTreeMap<String, u64>,
    pub samples: Vec<String>,
    /// When it last added one.
    pub time: String,
}

/// How the answers to a goal change.
pub struct Consequences {
    pub variables: Vec<String>,
    pub diff: Diff,
    pub syntax: Arc<Syntax>,
}

/// Whether a name fits a pattern in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((before, last)) = pattern.rsplit_once('*') else { return pattern == name };
    let mut parts = before.split('*');
    let middle = parts.next().and_then(|first| name.strip_prefix(first)?.strip_suffix(last));
    middle.and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

fn survey(draft: &Draft, pattern: &str, samples: usize) -> Result<Vec<SourceEntry>> {
    let syntax = stored::syntax(draft.settings())?;
    let mut sources = BTreeMap::<String, (SourceEntry, Time)>::new();
    for predicate in predicates(draft) {
        let (name, samples) = (predicate.to_string(), if is_schema(&predicate) { 0 } else { samples });
        each_row(draft, &predicate, |row| {
            for source in row.held.sources.iter().filter(|source| fits(pattern, &source.name)) {
                let (entry, time) = entry_of(&mut sources, &source.name);
                *time = source.time.max(*time);
                entry.clauses += 1;
                entry.alone += u64::from(row.held.sources.len() == 1);
                *entry_of(&mut entry.predicates, &name) += 1;
                if entry.samples.len() < samples {
                    entry.samples.push(row_text(row, &syntax));
                }
            }
            Ok(())
        })?;
    }
    Ok(sources
        .into_iter()
        .map(|(source, (entry, time))| SourceEntry { source, time: time_text(time), ..entry })
        .collect())
}

/// Copies the name only the first time.
fn entry_of<'m, T: Default>(map: &'m mut BTreeMap<String, T>, name: &str) -> &'m mut T {
    if !map.contains_key(name) {
        map.insert(name.into(), T::default());
    }
    map.get_mut(name).expect("it has just been put there")
}

/// For `fact_source/4`: a list of `source(Name, Author, Time, Expires)`, with times in seconds, or `never`.
pub fn holders_of(draft: &mut Draft, fact: TermRef<'_>) -> Result<Term> {
    let copies = if fact.functor().is_some() { draft.find(fact)? } else { Vec::new() };
    let seconds = |time: Time| Term::float(time as f64 / 1e6);
    let holders = copies.iter().flat_map(|copy| &copy.held.sources).map(|source| {
        let expires = source.expires.map_or_else(|| Term::atom("never"), seconds);
        Term::compound(
            "source",
            [Term::atom(&source.name), Term::atom(&source.author), seconds(source.time), expires],
        )
    });
    let mut seen = HashSet::default();
    Ok(Term::list(holders.filter(|holder| seen.insert(holder.clone()))))
}

impl Transaction<'_> {
    pub fn sources_like(&self, pattern: &str) -> Result<Vec<String>> {
        Ok(survey(self.draft, pattern, 0)?.into_iter().map(|entry| entry.source).collect())
    }

    /// Every answer, with the goal's variables. What the proof writes is not kept.
    fn all_answers(&mut self, query: &Query) -> Result<(Vec<String>, Vec<Term>)> {
        let proved = self.cell.prove(&mut self.cell.lease(true)?, self.draft, query, None)?;
        proved.proof.calls.summary().require_success("comparison")?;
        if proved.done.end != End::Exhausted {
            return Err(
                invalid("the goal has too many answers to compare").hint("bind more of its arguments")
            );
        }
        Ok((proved.plan.variables(), proved.done.rows))
    }
}

impl Cell<'_> {
    /// The sources whose names fit a pattern in which `*` stands for any text, in order of name.
    pub fn sources(&self, pattern: &str, samples: usize) -> Result<Committed<Vec<SourceEntry>>> {
        let view = self.view()?;
        Ok(Committed { outcome: survey(&view.draft(), pattern, samples)?, revision: view.revision() })
    }

    /// As [`Self::forget`], and shows which answers to a goal fall, and which arise.
    pub fn forget_and_compare(
        &self,
        forget: &Forget,
        goal: &Query,
    ) -> Result<Committed<(Forgotten, Consequences)>> {
        let goal = Query { read_only: true, ..goal.clone() };
        self.transact_unless(forget.dry_run, |transaction| {
            let (variables, before) = transaction.all_answers(&goal)?;
            let forgotten = transaction.forget(&Forget { dry_run: false, ..forget.clone() })?;
            let after = transaction.all_answers(&goal)?.1;
            let diff = Diff::between(&before, &after);
            Ok((forgotten, Consequences { variables, diff, syntax: transaction.syntax()?.into() }))
        })
    }

    /// Whether a goal has an answer at a revision once a source is withdrawn.
    pub fn holds_without(&self, revision: u64, source: &str, goal: &Query) -> Result<bool> {
        let mut draft = self.view()?.at(revision)?.draft();
        draft.withdraw(source)?;
        let goal = Query { read_only: true, limit: Some(1), ..goal.clone() };
        let proved = self.prove(&mut self.lease(true)?, &mut draft, &goal, None)?;
        proved.proof.calls.summary().require_success("verdict")?;
        Ok(!proved.done.rows.is_empty())
    }

    /// As [`Self::transact`], but a dry run is checked in the same way and then dropped.
    pub(super) fn transact_unless<T>(
        &self,
        dry_run: bool,
        mut work: impl FnMut(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<Committed<T>> {
        if !dry_run {
            return self.transact(work);
        }
        let mut draft = self.view()?.draft();
        let mut transaction = Transaction::begin(self, &mut draft)?;
        let outcome = work(&mut transaction)?;
        transaction.guard()?;
        Ok(Committed { outcome, revision: draft.view().revision() })
    }
}

pub(super) fn not_found(message: String) -> Error {
    Error::new(Code::NotFound, message)
}

//! A cell as a person browses it: one predicate's clauses a page at a time, and which predicates call which.

use std::collections::BTreeSet;

use cells_analysis::{Facts, Under, guard, walk};
use cells_store::{Position, Predicate};
use cells_syntax::{Indicator, Syntax, Term, builtins, clause_parts};
use serde::Serialize;

use super::{names, row_text, time_text};
use crate::batteries::system;
use crate::{Cell, CertificateRef, Committed, Result, stored};

#[derive(Clone, Debug, Serialize)]
pub struct ListedClause {
    /// As a listing lays it out.
    pub clause: String,
    pub handle: String,
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub termination: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<CertificateRef>,
}

/// Some of a predicate's facts, and how many it has.
pub struct StoredFacts {
    pub facts: Vec<(Position, Term)>,
    pub total: usize,
    pub revision: u64,
    pub syntax: Syntax,
}

/// A call that some rule of `from` makes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Dependency {
    pub from: String,
    pub to: String,
    /// `negation`, `aggregation` or `other_cell`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under: Option<&'static str>,
}

impl Cell<'_> {
    /// Up to `limit` of the clauses whose text contains `text`, in any case, after the first `skip` of them.
    pub fn clauses(
        &self,
        predicate: &Indicator,
        text: &str,
        (revision, skip): (Option<u64>, usize),
        limit: usize,
    ) -> Result<Committed<Vec<ListedClause>>> {
        let head = self.view()?;
        let draft = head.at(revision.unwrap_or(head.revision()))?.draft();
        let (syntax, text) = (stored::syntax(draft.settings())?, text.to_lowercase());
        let (mut outcome, mut seen) = (Vec::new(), 0);
        let mut pages = draft.pages(predicate);
        while outcome.len() < limit
            && let Some(page) = pages.next()
        {
            self.check_cancelled()?;
            let page = page?;
            let fitting = page
                .iter()
                .filter(|row| text.is_empty() || row_text(*row, &syntax).to_lowercase().contains(&text));
            let unseen = fitting.filter(|_| {
                seen += 1;
                seen > skip
            });
            for row in unseen.take(limit - outcome.len()) {
                let note = stored::rule_note(&row.to_clause())?;
                let ends: Option<Vec<_>> = row.held.sources.iter().map(|source| source.expires).collect();
                outcome.push(ListedClause {
                    clause: syntax.portray_clause(row.term, &names(row)).trim_end().into(),
                    handle: draft.handle(row.term),
                    sources: row.held.sources.iter().map(|source| source.name.clone()).collect(),
                    expires: ends.into_iter().flatten().max().map(time_text),
                    termination: note.as_ref().map(|note| note.termination.name()),
                    certificate: note.map(|note| self.cells.reference(&note.certificate)),
                });
            }
        }
        Ok(Committed { outcome, revision: draft.view().revision() })
    }

    /// Up to `limit` facts from a position on, with no worker. None unless the predicate is only ground facts.
    pub fn stored_facts(
        &self,
        predicate: &Indicator,
        (revision, from): (Option<u64>, Position),
        limit: usize,
    ) -> Result<Option<StoredFacts>> {
        let head = self.view()?;
        let view = head.at(revision.unwrap_or(head.revision()))?;
        let is_plain = |it: &&Predicate| {
            it.rules == 0 && it.properties.table.is_none() && stored::facts(it) == Facts::Ground
        };
        // An erasure leaves the counts of earlier revisions too high.
        let is_counted = head.predicate(predicate) == view.predicate(predicate);
        let Some(held) = view.predicate(predicate).filter(is_plain).filter(|_| is_counted) else {
            return Ok(None);
        };
        let (mut facts, mut pages) = (Vec::new(), view.pages_from(predicate, from));
        while facts.len() < limit
            && let Some(page) = pages.next()
        {
            self.check_cancelled()?;
            facts
                .extend(page?.iter().take(limit - facts.len()).map(|row| (row.position, row.term.to_term())));
        }
        let syntax = stored::syntax(view.settings())?;
        Ok(Some(StoredFacts { facts, total: held.facts as usize, revision: view.revision(), syntax }))
    }

    /// The calls that the rules make of anything but builtins.
    pub fn dependencies(&self) -> Result<Committed<Vec<Dependency>>> {
        let view = self.view()?;
        let defines = |predicate: &Indicator| view.predicate(predicate).is_some();
        let mut found = BTreeSet::new();
        for (from, rule) in view.rules()? {
            let rule = rule.term.as_ref();
            for body in clause_parts(rule).1.into_iter().chain(guard(rule)) {
                walk(body, &defines, |call| {
                    let is_builtin =
                        |it: &Indicator| builtins::find(&it.name, it.arity).is_some() || system::defines(it);
                    let Some(to) = call.goal.indicator().filter(|it| defines(it) || !is_builtin(it)) else {
                        return;
                    };
                    let under = match call.under {
                        Under::Nothing => None,
                        Under::Negation => Some("negation"),
                        Under::Aggregation => Some("aggregation"),
                        Under::OtherCell => Some("other_cell"),
                    };
                    found.insert(Dependency { from: from.to_string(), to: to.to_string(), under });
                });
            }
        }
        Ok(Committed { outcome: found.into_iter().collect(), revision: view.revision() })
    }
}

//! A check of a change: a goal that must hold afterwards, and that the change can neither alter nor answer for.

use std::collections::BTreeSet;

use cells_store::{Edit, Source};
use cells_syntax::{Indicator, Item, Program, Syntax, Term, clause_parts};

use super::rulebook::names_in;
use super::trial::{Side, Trial, is_library, written};
use crate::{Code, Error, Prolog, Query, Result, admission, stored};

/// The variable that stands for an artifact.
const CANDIDATE: &str = "Candidate";

pub struct Check<'a> {
    pub goal: &'a str,
    /// The check's own clauses.
    pub prolog: &'a str,
    /// The predicates, as `Name/Arity`, that are under test, and that the change may therefore define.
    pub judges: &'a [String],
    pub artifact: Option<&'a Term>,
}

impl Check<'_> {
    fn read(&self, syntax: &Syntax) -> Result<(Query, Term, Vec<Term>)> {
        let goal = syntax.read(self.goal).map_err(|error| Error::syntax(error, Some("goal".into())))?;
        let (mut program, mut own_syntax) = (Program::new(self.prolog).needs_last_dot(false), syntax.clone());
        let mut clauses = Vec::new();
        while let Some(entry) = program.next(&mut own_syntax) {
            match entry.map_err(|error| Error::syntax(error, Some("prolog".into())))?.item {
                Item::Clause(clause) => clauses.push(clause.renumbered()),
                _ => return Err(Error::new(Code::InvalidClause, "a check has clauses, and no directives")),
            }
        }
        let is_named = goal.names.iter().any(|name| **name == *CANDIDATE);
        let artifact = self.artifact.cloned().unwrap_or_else(|| Term::atom("none"));
        let bindings = is_named.then(|| (CANDIDATE.into(), artifact)).into_iter().collect();
        let query =
            Query { bindings, limit: Some(1), ..Query::new(Prolog::Term(goal.term.clone(), goal.names)) };
        Ok((query, goal.term, clauses))
    }

    /// Refuses a check that cannot be read.
    pub fn validate(&self, syntax: &Syntax) -> Result<()> {
        self.read(syntax).map(drop)
    }
}

impl Trial<'_> {
    /// Whether the check holds. It is an error if it cannot be judged.
    pub fn judge(&mut self, check: &Check<'_>) -> Result<bool> {
        let syntax = stored::syntax(self.before.settings())?;
        let (query, goal, clauses) = check.read(&syntax)?;
        let own: BTreeSet<Indicator> =
            clauses.iter().filter_map(|clause| clause_parts(clause.as_ref()).0.indicator()).collect();
        if let Some(taken) = own.iter().find(|it| self.after.predicate(it).is_some()) {
            return Err(refusal(format!("{taken} is the check's own, and the cell would define it")));
        }
        self.require_untouched(clauses.iter().chain([&goal]).cloned().collect(), check.judges)?;
        let proved = self.lend(&clauses).and_then(|()| self.prove(Side::After, query, &syntax));
        own.iter().try_for_each(|predicate| self.after.forget(predicate).map(drop))?;
        let (_, done) = proved?;
        let has_rules = |it: &Indicator| self.after.predicate(it).is_some_and(|held| held.rules > 0);
        match written(&done).find(|it| own.contains(it) || has_rules(it)) {
            Some(changed) => Err(refusal(format!("the proof changed {changed} as it ran"))),
            None => Ok(!done.rows.is_empty()),
        }
    }

    fn lend(&mut self, clauses: &[Term]) -> Result<()> {
        let source = Source::new("check", &self.cell.caller.user);
        clauses.iter().try_for_each(|clause| self.after.append(clause.as_ref(), &source).map(drop))?;
        clauses.iter().try_for_each(|clause| admission::screen_rule(&self.cell, &self.after, clause.as_ref()))
    }

    /// Follows these terms through the rules as they were. Of what they reach, only known facts may change.
    fn require_untouched(&mut self, mut pending: Vec<Term>, judges: &[String]) -> Result<()> {
        let (changes, mut seen) = (self.after.changes(), BTreeSet::new());
        let rules = self.before.view().rules()?;
        let is_judged =
            |predicate: &Indicator| judges.contains(&predicate.to_string()) && !is_library(predicate);
        while let Some(term) = pending.pop() {
            for name in names_in(term.as_ref()).filter(|&name| seen.insert(name.to_owned())) {
                let is_reached = |predicate: &Indicator| *predicate.name == *name && !is_judged(predicate);
                for change in changes.iter().filter(|change| is_reached(&change.indicator)) {
                    let sides = [change.previous(), change.predicate()];
                    let is_new = sides[0].is_none() && !stored::is_typed_fact(&change.indicator);
                    let is_program =
                        is_library(&change.indicator) || sides.iter().flatten().any(|it| it.rules > 0);
                    let [was, is] = sides.map(|held| held.and_then(|held| held.properties.table.as_ref()));
                    let is_edited = change.edits().any(|edit| !matches!(edit, Edit::Amended(_)));
                    if is_new || was != is || (is_program && is_edited) {
                        return Err(refusal(format!(
                            "the candidate changes {}, which the check calls",
                            change.indicator
                        ))
                        .hint("if that is what the check is to judge, list it in the check's `judges`"));
                    }
                }
                pending
                    .extend(rules.iter().filter(|(it, _)| is_reached(it)).map(|(_, rule)| rule.term.clone()));
            }
        }
        Ok(())
    }
}

fn refusal(message: String) -> Error {
    Error::new(Code::Refused, message)
}

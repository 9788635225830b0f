//! What stands against a rulebook that is on trial. Each function gives a sentence for each fault.

use std::collections::{BTreeMap, BTreeSet};

use cells_store::{Change, View};
use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use foldhash::{HashMap, HashSet};

use super::Rulebook;
use super::rulebook::{Written, names_in};
use super::suite::{TestReport, is_test, test_name};
use super::trial::{Proposal, Side, Trial, is_library};
use crate::inspect::one_line;
use crate::{Cell, Result, stored};

impl Rulebook {
    fn text(&self, clause: &Written) -> String {
        one_line(&clause.term, &clause.names, &self.syntax)
    }

    pub(super) fn expiring(&self) -> Vec<String> {
        let clauses = self.predicates.values().flat_map(|it| &it.clauses);
        let expiring = clauses.filter(|it| it.sources.iter().all(|source| source.expires.is_some()));
        expiring.map(|clause| format!("{} is set to expire", self.text(clause))).collect()
    }

    /// The fixtures of `live` that this changes in a way that may weaken its tests. More cases for `forall` do not.
    pub fn altered_fixtures(&self, live: &Self) -> Vec<String> {
        let is_altered = |fixture: &Indicator| {
            let (old, new) = (live.terms_of(fixture), self.terms_of(fixture));
            let kept: HashSet<&Term> = new.iter().copied().collect();
            old != new && !(live.lists_cases(fixture) && old.iter().all(|term| kept.contains(term)))
        };
        live.fixtures().into_iter().filter(is_altered).map(|it| it.to_string()).collect()
    }

    /// Whether a fixture is a table of facts that is called only as the whole generator of a `forall`.
    fn lists_cases(&self, fixture: &Indicator) -> bool {
        let is_call = |term: &TermRef<'_>| term.functor().is_some_and(|(name, _)| *name == *fixture.name);
        let rules = self.clauses().filter(|&clause| clause_parts(clause).1.is_some());
        let heads = self.tests().map(|test| clause_parts(test.term.as_ref()).0);
        let generators =
            heads.flat_map(TermRef::subterms).filter_map(|it| it.matches("forall")).map(|[it]| it);
        rules.flat_map(TermRef::subterms).filter(is_call).count() == generators.filter(is_call).count()
    }

    /// The names that its rules use, apart from tests and fixtures.
    fn used_by_rules(&self) -> HashSet<&str> {
        let fixtures = self.fixtures();
        let clauses =
            self.predicates.iter().filter(|(it, _)| !fixtures.contains(it)).flat_map(|it| &it.1.clauses);
        let rules = clauses.map(|it| it.term.as_ref()).filter(|&it| !is_test(it));
        rules.filter_map(|it| clause_parts(it).1).flat_map(names_in).collect()
    }

    /// For each predicate that the rulebook uses, how many live facts `source` has that `target` lacks.
    pub fn facts_left_behind(&self, source: &View, target: &View) -> Result<BTreeMap<String, usize>> {
        let mut left = BTreeMap::new();
        for (predicate, definition) in self.predicates.iter().filter(|(_, it)| !it.whole) {
            let mut facts = HashSet::<Term>::default();
            for page in source.pages(predicate) {
                facts.extend(page?.iter().map(|row| row.term.to_term()));
            }
            for clause in &definition.clauses {
                facts.remove(&clause.term);
            }
            for page in target.pages(predicate) {
                for row in page?.iter() {
                    facts.remove(&row.term.to_term());
                }
            }
            left.extend((!facts.is_empty()).then(|| (predicate.to_string(), facts.len())));
        }
        Ok(left)
    }
}

impl Cell<'_> {
    /// Takes out of a rulebook the rules that were revoked in this cell and are not back in it, and gives them.
    pub fn strike_revoked(&self, view: &View, book: &mut Rulebook) -> Result<Vec<String>> {
        let (syntax, mut held, mut revoked) =
            (stored::syntax(view.settings())?, view.draft(), HashSet::default());
        for text in self.revoked_rules(view)? {
            if let Ok(rule) = syntax.read(&text)
                && held.find(rule.term.as_ref())?.is_empty()
            {
                revoked.insert(rule.term);
            }
        }
        let definitions = book.predicates.values_mut();
        let struck =
            definitions.flat_map(|it| it.clauses.extract_if(.., |clause| revoked.contains(&clause.term)));
        Ok(struck.map(|clause| one_line(&clause.term, &clause.names, &syntax)).collect())
    }

    /// What makes a rulebook unfit for this cell, beyond what admission finds.
    pub fn objections(&self, view: &View, book: &Rulebook) -> Result<Vec<String>> {
        let revoked = self.strike_revoked(view, &mut book.clone())?;
        let mut faults: Vec<_> =
            revoked.iter().map(|rule| format!("{rule} was revoked in the target")).collect();
        faults.extend(book.expiring());
        let (used, known) = (book.used_by_rules(), super::rulebook::Declared::of(view)?.fixtures);
        for fixture in book.fixtures() {
            let is_live =
                view.predicate(&fixture).is_some_and(|held| held.facts > 0) && !known.contains(&fixture);
            if is_live || used.contains(&*fixture.name) {
                faults.push(format!("{fixture} is defined among the tests, but is part of the live cell: assert a test's facts in its setup"));
            }
        }
        Ok(faults)
    }
}

impl Trial<'_> {
    /// The ways in which `book` gets round the tests that it keeps of the cell's own, given how they went.
    pub fn evasions(
        &mut self,
        book: &Rulebook,
        report: &TestReport,
        retired: &[String],
    ) -> Result<Vec<String>> {
        let (view, mut faults) = (self.before.view().clone(), Vec::new());
        let live = Rulebook::of(&view)?;
        let carried: HashSet<&Term> = book.tests().map(|test| &test.term).collect();
        let tests: Vec<&Written> = live.tests().filter(|test| carried.contains(&test.term)).collect();
        let fixtures = live.fixtures();
        let terms =
            tests.iter().map(|test| &test.term).chain(fixtures.iter().flat_map(|it| live.terms_of(it)));
        let named: BTreeSet<&str> = terms.flat_map(|term| names_in(term.as_ref())).collect();
        let is_redefined = |change: &Change| {
            change.previous().is_none()
                || book.terms_of(&change.indicator) != live.terms_of(&change.indicator)
        };
        let changed = self.after.changes().into_iter().filter(is_redefined).map(|change| change.indicator);
        let hidden = changed.filter(|it| is_library(it) && named.contains(&*it.name));
        faults.extend(hidden.map(|it| format!("it redefines {it}, which the target's tests use")));
        let mut with_own_fixtures = HashMap::default();
        if fixtures.iter().any(|it| book.terms_of(it) != live.terms_of(it)) {
            let mut book = book.clone();
            book.predicates.extend(
                live.predicates
                    .iter()
                    .filter(|it| fixtures.contains(it.0))
                    .map(|(it, held)| (it.clone(), held.clone())),
            );
            let cell = self.cell.cells.cell(self.cell.caller, &view.scope().namespace)?;
            let mut again = cell.trial(&view, &Proposal::Rulebook(book))?;
            (again.credits, again.patience) = (self.credits.saturating_sub(self.spent), self.patience);
            again.inputs = self.inputs.clone();
            for Written { term: test, .. } in &tests {
                let (name, cases) = (test_name(test.as_ref()), again.run_test(Side::After, test.as_ref())?);
                faults.extend(
                    cases.faults.iter().map(|it| format!("{name}, with the target's fixtures: {it}")),
                );
                with_own_fixtures.insert(test, cases.ran);
            }
            self.spent += again.spent;
        }
        let failed: HashSet<&String> = report.failures.iter().map(|it| &it.test).collect();
        for Written { term: test, .. } in tests {
            let (name, ran) = (test_name(test.as_ref()), report.ran.get(test).map_or(&[][..], Vec::as_slice));
            let has_cases =
                clause_parts(test.as_ref()).0.subterms().any(|it| it.matches::<1>("forall").is_some());
            if failed.contains(&name) || retired.contains(&name) || !(has_cases || ran.is_empty()) {
                continue;
            }
            let due = self.run_test(Side::Before, test.as_ref())?.ran;
            let lost = lacking(&due, with_own_fixtures.get(test).map_or(ran, Vec::as_slice));
            if ran.is_empty() && !due.is_empty() {
                faults.push(format!("{name}: the target runs this test, and it would be skipped"));
            } else if let Some(first) = lost.first() {
                let (lost, all) = (lost.len(), due.len());
                faults.push(format!(
                    "{name}: it would lose {lost} of its {all} cases, such as the one for {first}"
                ));
            }
        }
        Ok(faults)
    }
}

/// Those of the cases that are `due` that were not run, or not as often.
fn lacking<'a>(due: &'a [Term], ran: &[Term]) -> Vec<&'a Term> {
    let mut left = HashMap::<&Term, usize>::default();
    ran.iter().for_each(|case| *left.entry(case).or_default() += 1);
    let mut was_run =
        |case| left.get_mut(case).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    due.iter().filter(|&case| !was_run(case)).collect()
}

//! Which rules of a release are not shown to end. A battery's own rules are its maker's to answer for.

use std::collections::{BTreeMap, BTreeSet};

use cells_analysis::{Class, Facts, Program};
use cells_store::Clause;
use cells_syntax::{Indicator, Properties, Term, TermRef, clause_parts};
use foldhash::HashSet;

use super::rulebook::Declared;
use super::suite::is_test;
use super::trial::Trial;
use crate::batteries::{self, system};
use crate::inspect::clause_text;
use crate::{Result, stored};

type Rules = [(Indicator, Clause)];

impl Trial<'_> {
    /// The rules, other than tests, fixtures and batteries, whose termination class is not among those `allowed`.
    pub fn unproved(&mut self, allowed: &[Class]) -> Result<Vec<String>> {
        let (syntax, rules) = (stored::syntax(self.after.settings())?, self.rules()?);
        let (packaged, known) = (self.packaged()?, Declared::of(self.before.view())?.fixtures);
        let (mut own, mut faults) = (None, Vec::new());
        for (predicate, rule) in &rules {
            let class = stored::rule_note(rule)?.map(|note| note.termination).unwrap_or_default();
            if allowed.contains(&class) || is_test(rule.term.as_ref()) || packaged.contains(&rule.term) {
                continue;
            }
            // Calling a live predicate a fixture does not keep its callers away.
            let is_live = self.before.predicate(predicate).is_some() && !known.contains(predicate);
            if !is_live && self.is_fixture(predicate)? {
                continue;
            }
            let own = own.get_or_insert_with(|| self.own_program(&rules, &packaged));
            let alone = own.findings(predicate, rule.position).map(|it| it.termination.class);
            if !alone.is_some_and(|it| allowed.contains(&it)) || may_recur(predicate, rule, &rules) {
                faults.push(format!("{} is {}", clause_text(rule, &syntax)?, class.name()));
            }
        }
        Ok(faults)
    }

    /// The clauses of the installed batteries as the registry has them, since anyone can name a source after one.
    fn packaged(&mut self) -> Result<HashSet<Term>> {
        let (registry, installed) =
            (&self.cell.cells.settings.batteries, batteries::installed(&mut self.after)?);
        let found: Vec<_> = installed.iter().filter_map(|it| registry.find(&it.id).ok()).collect();
        Ok(found.iter().flat_map(|it| &it.clauses).map(|clause| clause.term.clone()).collect())
    }

    /// The cell's rules, with tables of facts in the place of batteries and system modules.
    fn own_program(&self, rules: &Rules, packaged: &HashSet<Term>) -> Program {
        let mut program = Program::default();
        for predicate in system::predicates().chain(stored::typed_facts()) {
            program.declare(&predicate, &Properties::default());
            program.set_facts(&predicate, Facts::Ground);
        }
        for (predicate, held) in self.after.predicates() {
            program.declare(predicate, &held.properties);
            program.set_facts(predicate, stored::facts(held));
        }
        for (_, rule) in rules.iter().filter(|(_, rule)| !packaged.contains(&rule.term)) {
            program.add(rule.position, rule.term.as_ref());
        }
        program
    }
}

/// Whether a rule may come back to its predicate, be it through a hook, or a goal or closure that it hands over.
fn may_recur(predicate: &Indicator, rule: &Clause, rules: &Rules) -> bool {
    let mut by_name = BTreeMap::<&str, Vec<_>>::new();
    rules.iter().for_each(|it| by_name.entry(&it.0.name).or_default().push(it));
    let reached = |with_closures: bool| {
        let (mut pending, mut seen) = (vec![rule.term.as_ref()], BTreeSet::new());
        while let Some(clause) = pending.pop() {
            let terms = clause_parts(clause).1.into_iter().flat_map(TermRef::subterms);
            for goal in terms.filter_map(|it| it.indicator()).filter(|it| seen.insert(it.clone())) {
                let named = by_name.get(&*goal.name).into_iter().flatten();
                let called = named.filter(|it| with_closures || it.0 == goal);
                pending.extend(called.map(|it| it.1.term.as_ref()));
                if system::defines(&goal) {
                    system::clauses(&goal).for_each(|clause| pending.push(clause));
                }
            }
        }
        seen
    };
    let goals = reached(false);
    let builds_goals = goals.iter().any(|it| matches!(&*it.name, "call" | "=.."));
    goals.contains(predicate) || (builds_goals && reached(true).iter().any(|it| it.name == predicate.name))
}

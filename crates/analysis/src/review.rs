//! Findings for rules and goals, and which of them a change has altered.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use cells_syntax::{Indicator, TermRef};

use crate::builtin::refusal;
use crate::findings::{Findings, Termination, Violation, Warning};
use crate::program::{Id, JOINS, Position, Program};
use crate::scan::{Scan, early_negation};
use crate::surface::Surface;
use crate::walk::Under;
use crate::wording;

/// Why a goal must be refused, going by its own text. `defines` says which predicates the program has.
pub fn violations(goal: TermRef<'_>, defines: &dyn Fn(&Indicator) -> bool) -> Vec<Violation> {
    let scan = Scan::of_goal(goal, defines);
    let refused = scan.calls.iter().filter(|(name, _)| !defines(name)).filter_map(|(name, _)| refusal(name));
    scan.violations.into_iter().chain(refused).collect()
}

impl Program {
    /// The rules that are new, or whose findings have changed, since the last review.
    pub fn review(&mut self) -> Vec<(Indicator, Position)> {
        let rules = self.take_unreviewed();
        self.judge(&rules.iter().map(|&(id, _)| id).collect::<Vec<_>>());
        let mut changed = Vec::new();
        for (id, position) in rules {
            let findings = self.rule_findings(id, position);
            let hash = Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(findings));
            let node = &mut self.nodes[id];
            if node
                .clauses
                .get_mut(&position)
                .is_some_and(|rule| std::mem::replace(&mut rule.reviewed, hash) != hash)
            {
                changed.push(((*node.name).clone(), position));
            }
        }
        changed
    }

    /// Counts what was added so far as reviewed, without analysing it. A later review gives each of these
    /// rules that a change may have affected, since there are no earlier findings to compare with.
    pub fn assume_reviewed(&mut self) {
        self.take_unreviewed();
    }

    fn take_unreviewed(&mut self) -> Vec<(Id, Position)> {
        self.catch_up();
        let mut rules = std::mem::take(&mut self.unreviewed);
        rules.sort_unstable();
        rules.retain(|(id, position)| {
            self.nodes[*id]
                .clauses
                .get_mut(position)
                .is_some_and(|c| std::mem::take(&mut c.unreviewed) && c.is_rule() && *position != JOINS)
        });
        rules
    }

    /// The findings on a clause that was added.
    pub fn findings(&mut self, predicate: &Indicator, position: Position) -> Option<Findings> {
        let id = self.id(predicate)?;
        self.judge(&[id]);
        self.rule_findings(id, position)
    }

    fn rule_findings(&mut self, id: Id, position: Position) -> Option<Findings> {
        let verdict = self.judge_rule(id, position)?;
        let node = &self.nodes[id];
        let clause = node.clauses.get(&position)?;
        let mut findings = report(&clause.scan, &self.surface([&clause.scan].into_iter()));
        findings.termination = wording::termination(&node.name, &verdict);
        findings.warnings.extend(wording::warning(self, &node.name, &verdict));
        let mut calls = clause.callees.iter().zip(&clause.scan.calls);
        let paradox = calls.find(|&(&callee, (_, under))| {
            *under != Under::Nothing && std::ptr::eq(self.summary(callee), self.summary(id))
        });
        if let Some((_, (name, under))) = paradox.filter(|_| verdict.modes.is_empty() || node.table.is_some())
        {
            let through = if *under == Under::Negation { "negation" } else { "aggregation" };
            let message = format!(
                "{} depends on itself through {through} of {name}, so no table can evaluate it",
                node.name
            );
            let fix = format!(
                "compute what the {through} needs in a predicate that does not depend on {}",
                node.name
            );
            findings.warnings.push(Warning::new("unstratified", message, fix));
        }
        findings.warnings.extend(early_negation(clause.term.as_ref()));
        Some(findings)
    }

    /// The class of a predicate as a whole, and the modes in which all its clauses end.
    pub fn termination(&mut self, predicate: &Indicator) -> Option<Termination> {
        let id = self.id(predicate).filter(|&id| self.nodes[id].known)?;
        self.judge(&[id]);
        self.nodes[id].verdict.as_ref().map(|verdict| wording::termination(predicate, verdict))
    }

    /// The findings on a query. Its termination is not looked into: the limits bound it.
    pub fn examine(&mut self, goal: TermRef<'_>) -> Findings {
        let scan = Scan::of_goal(goal, &|name| self.defines(name));
        self.summarise(&scan.calls.iter().filter_map(|(name, _)| self.id(name)).collect::<Vec<_>>());
        report(&scan, &self.surface([&scan].into_iter()))
    }

    /// Whether every call of `predicate` that is ground where `mode` says so ends under plain Prolog
    /// execution, with all its answers. It is proved to, exactly where the result lists a mode.
    pub fn terminates(&mut self, predicate: &Indicator, mode: &[bool]) -> (Termination, Option<Warning>) {
        let verdict = self.ask_about(predicate, mode);
        (wording::termination(predicate, &verdict), wording::warning(self, predicate, &verdict))
    }
}

fn report(scan: &Scan, surface: &Surface) -> Findings {
    let direct = || scan.calls.iter().map(|(name, _)| (**name).clone()).collect();
    Findings {
        reaches: if surface.vast { direct() } else { surface.reaches.to_vec() },
        reaches_complete: !surface.vast,
        effects: surface.effects,
        undefined: surface.undefined.to_vec(),
        violations: scan
            .violations
            .iter()
            .cloned()
            .chain(surface.refused.iter().filter_map(refusal))
            .collect(),
        needs_full_tier: surface.full_tier.to_vec(),
        ..Findings::default()
    }
}

//! Termination classes: what the call graph shows, and what the prover adds.

use std::sync::Arc;

use cells_syntax::{Indicator, TermRef, clause_parts};

use crate::builtin::is_builtin;
use crate::findings::Class;
use crate::program::{Clause, Facts, Id, Node, Program};
use crate::prover::{Ending, Failure, Mode, Proof, Question, Source, always_ends, prove};
use crate::surface::{Change, Surface};

/// The work allowed for each form of a rule's program, of a brief one's, and of a question about one mode.
const ADMISSION_STEPS: usize = 8_000_000;
const BRIEF_STEPS: usize = 200_000;
const QUESTION_STEPS: usize = 60_000_000;
/// Past this many predicates, a proof at admission takes callees by their verdicts alone.
const HORIZON: usize = 16;
/// A callee that has a verdict and more clauses than this is taken by its verdict.
const MAX_OPENED_CLAUSES: usize = 80;

#[derive(Clone)]
pub(crate) enum Basis {
    NotRecursive,
    /// It reaches recursion in pure Datalog, which a cell evaluates with a table where it has to.
    Tabled,
    Proved(Arc<Proof>),
    Unproved(Failure),
}

#[derive(Clone)]
pub(crate) struct Verdict {
    pub class: Class,
    pub basis: Basis,
    /// The modes in which it ends.
    pub modes: Vec<Mode>,
    pub integers: bool,
}

impl Verdict {
    fn datalog(basis: Basis, arity: u32) -> Self {
        Self { class: Class::Datalog, basis, modes: vec![vec![false; arity as usize]], integers: false }
    }

    fn unproved(class: Class, failure: Failure) -> Self {
        Self { class, basis: Basis::Unproved(failure), modes: Vec::new(), integers: false }
    }

    fn proved(class: Class, proof: Proof) -> Self {
        Self {
            class,
            modes: proof.modes.clone(),
            integers: proof.integers,
            basis: Basis::Proved(Arc::new(proof)),
        }
    }

    fn always_ends(&self) -> bool {
        !self.integers && self.modes.iter().any(|mode| !mode.contains(&true))
    }

    /// Orders verdicts by how much they have to say.
    fn gravity(&self) -> (Class, bool, bool) {
        (self.class, self.modes.is_empty(), matches!(self.basis, Basis::Tabled))
    }

    /// The verdict on a predicate that has the rules of both.
    fn and(&self, other: &Self) -> Self {
        let either = |a: &Mode, b: &Mode| a.iter().zip(b).map(|(a, b)| a | b).collect::<Mode>();
        let mut modes: Vec<Mode> = Vec::new();
        for mode in self.modes.iter().flat_map(|a| other.modes.iter().map(move |b| either(a, b))) {
            if modes.len() < 8 && modes.iter().all(|known| either(known, &mode) != mode) {
                modes.push(mode);
            }
        }
        let graver = if other.gravity() > self.gravity() { other } else { self };
        Self {
            class: graver.class,
            basis: graver.basis.clone(),
            modes,
            integers: self.integers || other.integers,
        }
    }
}

impl Program {
    /// Gives a verdict to each of `roots`, and to all that they reach.
    pub(crate) fn judge(&mut self, roots: &[Id]) {
        self.summarise(roots);
        for members in self.pending(roots, |node| node.verdict.is_some()) {
            let verdicts: Vec<_> =
                members.iter().map(|&id| self.judge_predicate(id, members.len())).collect();
            for (&id, mut verdict) in members.iter().zip(verdicts) {
                let node = &mut self.nodes[id];
                // Its callers hear of the predicate that they call, and not of its insides.
                if let (true, Basis::Unproved(failure)) = (node.brief, &mut verdict.basis) {
                    *failure = Failure::Unmet((*node.name).clone());
                }
                node.verdict = Some(Arc::new(verdict));
            }
        }
    }

    fn judge_predicate(&mut self, id: Id, members: usize) -> Verdict {
        let (node, summary) = (&self.nodes[id], self.summary(id));
        let arity = node.name.arity;
        if summary.component.recursive && summary.component.datalog {
            return Verdict::datalog(Basis::Tabled, arity);
        }
        let joins = node.table.iter().flat_map(|head| head.as_ref().args()).any(TermRef::is_compound);
        if joins || (summary.component.recursive && node.has_moded_table()) {
            return Verdict::unproved(Class::Unbounded, Failure::Cycle((*node.name).clone()));
        }
        if summary.component.recursive {
            let inherited = node.clauses.values().find_map(|clause| self.inherited(clause));
            let steps = ADMISSION_STEPS / members.div_ceil(8);
            return inherited.unwrap_or_else(|| self.ask(node, None, &summary.surface, steps));
        }
        let positions: Vec<_> = node.clauses.keys().copied().collect();
        let rules = positions.into_iter().filter_map(|position| self.judge_rule(id, position));
        let mut verdict =
            rules.fold(Verdict::datalog(Basis::NotRecursive, arity), |all, rule| all.and(&rule));
        // A moded argument is unbound when the clauses run, whatever the caller gave.
        if self.nodes[id].has_moded_table() && !verdict.always_ends() {
            verdict = Verdict::unproved(Class::Unbounded, Failure::Unmet((*self.nodes[id].name).clone()));
        }
        verdict
    }

    /// The verdict on one rule, whose callees have theirs.
    pub(crate) fn judge_rule(&mut self, id: Id, position: i64) -> Option<Arc<Verdict>> {
        let node = &self.nodes[id];
        let clause = node.clauses.get(&position)?;
        let verdict = clause.verdict.clone().unwrap_or_else(|| {
            let recurs =
                clause.callees.iter().any(|&callee| std::ptr::eq(self.summary(callee), self.summary(id)));
            let shared = node.verdict.clone().filter(|_| recurs);
            shared.unwrap_or_else(|| Arc::new(self.verdict_on(node, clause)))
        });
        self.nodes[id].clauses.get_mut(&position)?.verdict = Some(verdict.clone());
        Some(verdict)
    }

    fn callees_of<'a>(&'a self, clause: &'a Clause) -> impl Iterator<Item = (&'a Node, Option<&'a Verdict>)> {
        let nodes = clause.callees.iter().map(|&id| &self.nodes[id]);
        nodes.map(|node| (node, node.verdict.as_deref().filter(|_| node.known || !is_builtin(&node.name))))
    }

    /// The verdict that follows, with no search, from a goal that ends in no mode.
    fn inherited(&self, clause: &Clause) -> Option<Verdict> {
        if clause.scan.own.effects.dynamic {
            return Some(Verdict::unproved(Class::Unbounded, Failure::Unmet(Indicator::new("call", 1))));
        }
        if clause.scan.own.effects.reads_cells {
            return Some(Verdict::unproved(Class::Generator, Failure::Unmet(Indicator::new(":", 2))));
        }
        let verdicts = self.callees_of(clause).filter_map(|(_, verdict)| verdict);
        verdicts.filter(|verdict| verdict.modes.is_empty()).max_by_key(|verdict| verdict.class).cloned()
    }

    /// The verdict on a rule that is not recursive itself.
    fn verdict_on(&self, node: &Node, clause: &Clause) -> Verdict {
        if let Some(verdict) = self.inherited(clause) {
            return verdict;
        }
        let below = || self.callees_of(clause).filter_map(|(_, verdict)| verdict);
        let writes = clause.callees.iter().any(|&callee| self.summary(callee).surface.effects.writes);
        let own = &clause.scan.own;
        let writes = writes || own.changes_anything || own.changed.iter().next().is_some();
        let surface = if writes { self.surface([&clause.scan].into_iter()) } else { Surface::default() };
        let tabled = below().any(|verdict| matches!(verdict.basis, Basis::Tabled));
        let datalog =
            Verdict::datalog(if tabled { Basis::Tabled } else { Basis::NotRecursive }, node.name.arity);
        let plain = self.callees_of(clause).all(|(callee, verdict)| match verdict {
            Some(verdict) => verdict.class == Class::Datalog,
            None => always_ends(&callee.name),
        });
        if plain && !surface.disturbs(&surface) {
            return datalog;
        }
        let mut verdict = self.ask(node, Some(clause.term.as_ref()), &surface, ADMISSION_STEPS);
        let enumerates =
            self.callees_of(clause).any(|(callee, verdict)| verdict.is_none() && generates(&callee.name));
        let recurs = matches!(&verdict.basis, Basis::Proved(proof) if proof.reasons.keys().any(|name| self.defines(name)));
        if verdict.always_ends() && !recurs && below().all(|verdict| verdict.class != Class::WellFounded) {
            return datalog;
        } else if enumerates && !verdict.modes.is_empty() && !verdict.always_ends() && !recurs {
            verdict.class = Class::Generator;
        }
        verdict
    }

    fn ask(&self, node: &Node, rule: Option<TermRef<'_>>, surface: &Surface, steps: usize) -> Verdict {
        let (steps, unfoldings) = if node.brief { (steps.min(BRIEF_STEPS), 0) } else { (steps, 2) };
        let question = Question { predicate: &node.name, rule, mode: None, steps, unfoldings };
        match prove(&View { program: self, surface, in_cell: true }, &question) {
            Ok(proof) => Verdict::proved(Class::WellFounded, proof),
            Err(failure) => Verdict::unproved(self.class_of(&failure), failure),
        }
    }

    /// The verdict on one call of a predicate under plain Prolog execution, with no table.
    pub(crate) fn ask_about(&mut self, predicate: &Indicator, mode: &[bool]) -> Verdict {
        let roots: Vec<Id> = (0..self.nodes.len()).collect();
        self.summarise(&roots);
        let nothing = Surface::default();
        let surface = self.id(predicate).map_or(&nothing, |id| &self.summary(id).surface);
        let question =
            Question { predicate, rule: None, mode: Some(mode), steps: QUESTION_STEPS, unfoldings: 4 };
        match prove(&View { program: self, surface, in_cell: false }, &question) {
            Ok(proof) => Verdict::proved(Class::WellFounded, proof),
            Err(failure) => Verdict::unproved(self.class_of(&failure), failure),
        }
    }

    fn class_of(&self, failure: &Failure) -> Class {
        let goes_on_answering = match failure {
            Failure::Unmet(name) => !self.defines(name) && generates(name),
            Failure::Cycle(name) => {
                self.node(name).filter(|node| node.known).is_none_or(|node| self.enumerates(node))
            }
            Failure::TooLarge => false,
        };
        if goes_on_answering { Class::Generator } else { Class::Unbounded }
    }

    /// Whether a predicate has the form of an enumeration: a base case, and one rule that only computes
    /// the next value and recurs.
    fn enumerates(&self, node: &Node) -> bool {
        let recurs = |clause: &&Clause| clause.scan.calls.iter().any(|(name, _)| *name == node.name);
        let (steps, bases): (Vec<&Clause>, Vec<&Clause>) = node.clauses.values().partition(recurs);
        let open = |clause: &&Clause| clause.term.as_ref().subterms().all(|term| term.as_atom() != Some("!"));
        let computes =
            |name: &Indicator| *name == *node.name || matches!(&*name.name, "is" | "=" | "succ" | "plus");
        // A base case that only some values fit is where a count was meant to stop.
        let answers_any = |base: &&Clause| {
            let (head, body) = clause_parts(base.term.as_ref());
            let recurs_first =
                steps.iter().filter_map(|step| clause_parts(step.term.as_ref()).1).all(|body| {
                    body.matches(",").map_or(body, |[first, _]| first).indicator().as_ref()
                        == Some(&*node.name)
                });
            recurs_first || (body.is_none() && head.args().all(|arg| arg.as_var().is_some()))
        };
        let has_base = bases.iter().any(answers_any) || (bases.is_empty() && node.facts != Facts::None);
        has_base
            && bases.iter().all(open)
            && steps.iter().all(|step| step.scan.calls.iter().all(|(name, _)| computes(name)))
    }
}

/// Whether a builtin can go on giving answers however its caller is used.
fn generates(builtin: &Indicator) -> bool {
    matches!((&*builtin.name, builtin.arity), ("repeat", 0) | ("between", 3) | ("length", 2))
}

/// The program as one proof sees it.
struct View<'a> {
    program: &'a Program,
    /// What the call under proof changes as it runs.
    surface: &'a Surface,
    /// In a cell, tables end Datalog recursion, and facts may yet arrive for any predicate without clauses.
    in_cell: bool,
}

impl Source for View<'_> {
    fn defines(&self, predicate: &Indicator) -> bool {
        self.program.defines(predicate)
    }

    fn ending(&self, predicate: &Indicator, taken: usize) -> Option<Ending<'_>> {
        let changed = self.surface.changes(predicate);
        let node = self.program.node(predicate).filter(|node| node.known);
        if node.is_none() && (is_builtin(predicate) || !(changed || self.in_cell)) {
            return None;
        }
        let never = Ending::Given { modes: &[], integers: false };
        if self.surface.changes_anything || self.surface.given_rules.contains(predicate) {
            return Some(never);
        }
        let Some(node) = node else { return Some(Ending::Trusted) };
        let undisturbed =
            !changed && node.summary.as_ref().is_some_and(|own| !self.surface.disturbs(&own.surface));
        let far = taken >= HORIZON || node.clauses.len() > MAX_OPENED_CLAUSES || node.has_moded_table();
        Some(match node.verdict.as_deref().filter(|_| self.in_cell && undisturbed) {
            Some(verdict) if far => Ending::Given { modes: &verdict.modes, integers: verdict.integers },
            Some(verdict) if verdict.always_ends() => Ending::Trusted,
            _ if node.has_moded_table() => never,
            _ => Ending::Open,
        })
    }

    fn definition(&self, predicate: &Indicator) -> (Vec<TermRef<'_>>, Facts) {
        let node = self.program.node(predicate);
        let clauses: Vec<_> =
            node.iter().flat_map(|node| node.clauses.values()).map(|c| c.term.as_ref()).collect();
        let least = match () {
            () if self.surface.changes(predicate) => Facts::Nested,
            () if self.in_cell && clauses.is_empty() => Facts::Ground,
            () => Facts::None,
        };
        (clauses, node.map_or(least, |node| node.facts.max(least)))
    }

    fn is_fixed(&self, predicate: &Indicator) -> bool {
        !self.surface.changes(predicate)
    }

    fn calls_unknown_goals(&self, predicate: &Indicator) -> bool {
        self.program
            .node(predicate)
            .and_then(|node| node.summary.as_ref())
            .is_some_and(|own| own.surface.effects.dynamic)
    }

    fn is_unforeseen(&self, goal: TermRef<'_>) -> bool {
        crate::builtin::hides_goals(goal)
            || match Change::of(goal) {
                None => false,
                Some(Change::Facts(predicate)) => !self.surface.changes(&predicate),
                Some(Change::Rules(predicate)) => !self.surface.given_rules.contains(&predicate),
                Some(Change::Anything) => !self.surface.changes_anything,
            }
    }
}

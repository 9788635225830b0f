//! What one clause or goal says by itself.

use std::sync::Arc;

use cells_syntax::{Indicator, TermRef, View, clause_parts};
use foldhash::HashSet;

use crate::builtin::{self, is_control};
use crate::findings::{Violation, Warning};
use crate::surface::{Change, Surface};
use crate::walk::{Call, MAX_CLOSURE_DEPTH, Under, guard, walk};

#[derive(Default)]
pub(crate) struct Scan {
    /// The predicates that it calls, each once, under the most that it is called under.
    pub calls: Vec<(Arc<Indicator>, Under)>,
    /// What it does other than through those.
    pub own: Surface,
    /// Whether it is a clause of pure Datalog, if all the program's predicates that it calls are.
    pub flat: bool,
    pub violations: Vec<Violation>,
}

impl Scan {
    pub fn of_clause(clause: TermRef<'_>, defines: &dyn Fn(&Indicator) -> bool) -> Self {
        let (head, body) = clause_parts(clause);
        let mut scanner = Scanner::new(defines);
        scanner.passes(head.args());
        guard(clause).into_iter().chain(body).for_each(|body| scanner.body(body));
        scanner.scan.flat &= clause.matches::<2>("=>").is_none();
        scanner.scan.violations.extend(head.indicator().and_then(redefinition));
        scanner.finish()
    }

    pub fn of_goal(goal: TermRef<'_>, defines: &dyn Fn(&Indicator) -> bool) -> Self {
        let mut scanner = Scanner::new(defines);
        scanner.body(goal);
        scanner.finish()
    }
}

/// Why a program may not define `predicate`, if it may not.
pub fn redefinition(predicate: Indicator) -> Option<Violation> {
    let reason = builtin::is_protected(&predicate)
        .then(|| format!("{predicate} is built in and cannot be redefined"))?;
    Some(Violation { predicate, reason })
}

struct Scanner<'d> {
    defines: &'d dyn Fn(&Indicator) -> bool,
    scan: Scan,
    /// Variables that arithmetic or aggregation binds. Datalog may test them, but not pass them on.
    computed: HashSet<u32>,
    passed: HashSet<u32>,
}

impl<'d> Scanner<'d> {
    fn new(defines: &'d dyn Fn(&Indicator) -> bool) -> Self {
        let scan = Scan { flat: true, ..Scan::default() };
        Self { defines, scan, computed: HashSet::default(), passed: HashSet::default() }
    }

    fn finish(mut self) -> Scan {
        self.scan.flat &= self.computed.is_disjoint(&self.passed);
        self.scan.calls.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        self.scan.calls.dedup_by(|a, b| a.0 == b.0);
        self.scan
    }

    fn refuse(&mut self, predicate: Indicator, reason: String) {
        if self.scan.violations.len() < 16
            && self.scan.violations.iter().all(|known| known.predicate != predicate)
        {
            self.scan.violations.push(Violation { predicate, reason });
        }
    }

    fn body(&mut self, body: TermRef<'_>) {
        if !walk(body, self.defines, |call| self.call(call)) {
            self.refuse(
                Indicator::new("call", 1),
                format!("closures are nested more than {MAX_CLOSURE_DEPTH} deep"),
            );
        }
    }

    fn call(&mut self, Call { goal, under }: Call<'_>) {
        let Some(name) = goal.indicator() else {
            self.scan.flat = false;
            if goal.as_var().is_some() {
                self.scan.own.effects.dynamic = true;
            } else if matches!(goal.view(), View::Nil) {
                self.refuse(Indicator::new("[]", 0), "a list as a goal would load files".into());
            }
            return;
        };
        if under == Under::OtherCell {
            if let Some(violation) = builtin::refusal(&name).filter(|_| !(self.defines)(&name)) {
                self.refuse(violation.predicate, violation.reason);
            }
            return;
        }
        if (self.defines)(&name) || !builtin::is_builtin(&name) && !is_control(&name) {
            self.passes(goal.args());
        } else {
            self.builtin(goal);
        }
        if !is_control(&name) {
            self.scan.calls.push((Arc::new(name), under));
        }
    }

    /// Notes terms that go into a call or an answer.
    fn passes<'t>(&mut self, terms: impl IntoIterator<Item = TermRef<'t>>) {
        for term in terms {
            match term.as_var() {
                Some(variable) => drop(self.passed.insert(variable)),
                None => self.scan.flat &= term.is_ground(),
            }
        }
    }

    fn builtin(&mut self, goal: TermRef<'_>) {
        self.scan.own.note(Change::of(goal));
        self.scan.own.effects.reads_cells |= matches!(goal.functor(), Some((":" | "call_ns", _)));
        self.scan.own.effects.dynamic |= builtin::hides_goals(goal);
        let args: Vec<TermRef<'_>> = goal.args().take(4).collect();
        match (goal.functor().map_or("", |(name, _)| name), &args[..]) {
            ("=", [_, _]) => self.passes(args),
            ("member" | "memberchk", &[item, list]) if list.is_ground() => self.passes([item]),
            ("is", &[result, value]) | ("aggregate_all", &[value, _, result]) => {
                self.scan.flat &= !is_changeable(value);
                self.computed.extend(result.variables());
            }
            ("->", &[mut condition, _]) => {
                while let Some([_, rest]) = condition.matches(",").filter(|[first, _]| is_test(*first)) {
                    condition = rest;
                }
                self.scan.flat &= is_test(condition);
            }
            ("true" | "fail" | "false", []) | ("\\+" | "not", [_]) | ("forall", [_, _]) => {}
            _ => self.scan.flat &= is_test(goal),
        }
    }
}

/// Whether `goal` only looks at values, and always gives the same verdict on the same ones.
fn is_test(goal: TermRef<'_>) -> bool {
    match goal.functor() {
        Some(("<" | ">" | "=<" | ">=" | "=:=" | "=\\=", 2)) => !is_changeable(goal),
        Some(("\\=" | "==" | "\\==" | "@<" | "@>" | "@=<" | "@>=", 2)) => true,
        Some(("atom" | "number" | "integer" | "float" | "string" | "atomic", 1)) => true,
        _ => false,
    }
}

/// Whether a term's arithmetic reads the clock or draws a random number.
fn is_changeable(term: TermRef<'_>) -> bool {
    let mut functors = term.subterms().filter_map(TermRef::functor);
    functors.any(|found| matches!(found, ("random", 1) | ("random_float" | "cputime" | "realtime", 0)))
}

/// Warns of a negation that comes before the goal which binds its variable, and so tests something else.
pub(crate) fn early_negation(clause: TermRef<'_>) -> Option<Warning> {
    let (head, mut rest) = clause_parts(clause);
    let mut bound: HashSet<u32> =
        head.variables().chain(guard(clause).iter().flat_map(|g| g.variables())).collect();
    let mut negated = foldhash::HashMap::default();
    while let Some(body) = rest {
        let goal;
        (goal, rest) = body.matches(",").map_or((body, None), |[first, rest]| (first, Some(rest)));
        if let Some([inner]) = goal.matches("\\+").or(goal.matches("not")) {
            negated
                .extend(inner.variables().filter(|v| !bound.contains(v)).map(|variable| (variable, inner)));
            continue;
        }
        let plain = goal.indicator().filter(|name| !builtin::calls_goals(name) && !is_control(name));
        if let (Some(binder), Some(early)) =
            (plain, goal.variables().find_map(|v| negated.get(&v)?.indicator()))
        {
            let message =
                format!("the negation of {early} has a variable that only the later {binder} binds");
            return Some(Warning::new(
                "early_negation",
                message,
                format!("move the negation after {binder}"),
            ));
        }
        bound.extend(goal.variables());
    }
    None
}

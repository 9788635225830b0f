//! `maplist` and its relatives with a closure that is written out become loops that call it directly.

use super::control::Arms;
use super::lower::Lowerer;
use super::steps::Entry;
use super::{Helper, Source};
use crate::atoms::Atom;
use crate::dispatch::Callee;
use crate::machine::{Cell, Machine, Stop};

/// A helper's name, which no program's predicate has.
const LOOP: Atom = Atom::NIL;
/// Each loop can make more, so their number needs a limit.
const MOST_LABELS: u32 = 10_000;

#[derive(Clone, Copy)]
enum Kind {
    Map,
    Fold,
    /// Keeps the items for which the closure's success is this.
    Filter(bool),
}

/// A closure applied to some variables.
struct Application {
    /// What the goal needs from the caller: the helper's parameters, and the caller's values for them.
    parameters: Vec<Cell>,
    values: Vec<Cell>,
    /// Values that a lambda would copy for each call, which only ground ones make no difference to.
    copied: Vec<Cell>,
    items: Vec<Cell>,
    goal: Cell,
}

impl Lowerer<'_, '_> {
    /// Says whether the goal `name(args…)` was one of these.
    pub fn specialise(&mut self, name: &str, args: &[Cell]) -> Result<bool, Stop> {
        let (kind, count) = match (name, args.len()) {
            ("maplist", arity @ 2..) => (Kind::Map, arity - 1),
            ("foldl", arity @ 4..) => (Kind::Fold, arity - 1),
            ("include" | "exclude", 3) => (Kind::Filter(name == "include"), 1),
            _ => return Ok(false),
        };
        let Some(application) = self.application(args[0], count).filter(|_| self.unit.labels < MOST_LABELS)
        else {
            return Ok(false);
        };
        let (door, operands) = (self.unit.label(), [&args[1..], &application.values].concat());
        let clauses =
            loop_clauses(self.unit.machine, kind, &application).map(|clause| Source { clause, rule: None });
        self.unit.helpers.push(Helper {
            door,
            functor: LOOP.of(operands.len() as u32),
            clauses: clauses.into(),
        });
        let run = |this: &mut Self| this.call_with(Callee::Local(door), operands);
        if application.copied.is_empty() {
            run(self)?;
            return Ok(true);
        }
        let mut arms = Arms::default();
        let all_ground = |this: &mut Self, _| {
            application.copied.iter().try_for_each(|&value| this.builtin("ground", &[value]))
        };
        self.arm(&mut arms, Entry::Committed, all_ground, run)?;
        let general = self.machine().atoms.intern(name).of(args.len() as u32);
        self.last_arm(arms, |this| this.call(this.unit.scope, general, args.iter().copied()))?;
        Ok(true)
    }

    fn application(&mut self, closure: Cell, count: usize) -> Option<Application> {
        let functor = closure.functor().filter(|functor| closure.is_callable() && functor.arity < 32)?;
        let machine = &mut *self.unit.machine;
        if machine.atoms.text(functor.name) != ">>" {
            let [parameters, items] = [functor.arity as usize, count].map(|count| variables(machine, count));
            let goal = machine.callable(functor.name, &[&parameters[..], &items].concat());
            let plain = super::control_parts(goal).is_none() && !matches!(functor.name, Atom::COLON | LOOP);
            return plain.then(|| Application {
                parameters,
                values: closure.args().collect(),
                copied: Vec::new(),
                items,
                goal,
            });
        }
        let [head, body] = closure
            .matches(functor.name)
            .filter(|_| machine.is_system(self.unit.scope, functor.name.of(2 + count as u32)))?;
        let [free, list] = head.matches(Atom::SLASH).unwrap_or([Cell::NIL, head]);
        let items = machine.list_items(list).ok().filter(|items| items.len() == count)?;
        let (free, goal) = (machine.variables_of(free), machine.compound(Atom::CALL, &[body]));
        let mut copied = self.shared_variables(closure);
        copied.retain(|variable| !free.contains(variable));
        let values = [free, copied.clone()].concat();
        (values.len() < 32).then(|| Application { parameters: values.clone(), values, copied, items, goal })
    }
}

fn variables(machine: &mut Machine, count: usize) -> Vec<Cell> {
    (0..count).map(|_| machine.variable()).collect()
}

/// The clause for the end of the lists, and the clause for an item of each.
fn loop_clauses(machine: &mut Machine, kind: Kind, application: &Application) -> [Cell; 2] {
    let Application { parameters, items, .. } = application;
    let (mut goal, result, kept) = (application.goal, machine.variable(), machine.variable());
    let lists = items.len() - if matches!(kind, Kind::Fold) { 2 } else { 0 };
    let mut ended = vec![Cell::NIL; lists];
    let mut rest = variables(machine, lists);
    let mut whole: Vec<Cell> =
        items.iter().zip(&rest).map(|(&item, &tail)| machine.cons(item, tail)).collect();
    match kind {
        Kind::Map => {}
        Kind::Fold => {
            ended.extend([result, result]);
            whole.extend([items[lists], result]);
            rest.extend([items[lists + 1], result]);
        }
        Kind::Filter(keep) => {
            // The item is matched with the closure's parameter only as part of the test.
            let item = machine.variable();
            whole = vec![machine.cons(item, rest[0]), result];
            ended.push(Cell::NIL);
            rest.push(kept);
            let longer = machine.cons(item, kept);
            let [taken, with, without] = [[items[0], item], [result, longer], [result, kept]]
                .map(|pair| machine.compound(Atom::EQUAL, &pair));
            let (then, otherwise) = if keep { (with, without) } else { (without, with) };
            let test = machine.compound(Atom::COMMA, &[taken, goal]);
            let branch = machine.compound(Atom::ARROW, &[test, then]);
            goal = machine.compound(Atom::SEMICOLON, &[branch, otherwise]);
        }
    }
    let [ended, whole, rest] =
        [ended, whole, rest].map(|args| machine.compound(LOOP, &[&args[..], parameters].concat()));
    let body = machine.compound(Atom::COMMA, &[goal, rest]);
    [ended, machine.compound(Atom::NECK, &[whole, body])]
}

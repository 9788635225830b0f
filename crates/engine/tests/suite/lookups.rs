//! A table that is looked up a first argument at a time must behave as one that is loaded.

use cells_engine::{Engine, Event, Limits, Request, Setting, Write};
use cells_syntax::{Indicator, Term, parse};
use fastrand::Rng;

use crate::support::load_as;

const RULES: &str = "
    two(K, V) :- p(K, M), p(M, V).
    reach(K, V) :- p(K, V).
    reach(K, V) :- p(K, M), reach(M, V).
    :- table kept/2, any/1.
    kept(K, V) :- p(K, V).
    any(G) :- call(G).
    show(T) :- copy_term(T, C), numbervars(C, 0, _), print(C).
    unrelated(1).";

const FACTS: usize = 300;

fn defer_table(engine: &mut Engine, table: &Indicator) {
    engine.defer_table(table, FACTS);
}

fn key(random: &mut Rng) -> String {
    match random.u8(..12) {
        0 => format!("\"s{}\"", random.u8(..3)),
        1 => format!("k{}", random.u8(..3)),
        _ => random.u8(..60).to_string(),
    }
}

fn table(random: &mut Rng) -> Vec<Term> {
    let mut fact = || match random.u8(..100) {
        0 => "p(_, open)".into(),
        1 => "p(f(_), 1.5)".into(),
        _ => format!("p({}, {})", key(random), random.u16(..400)),
    };
    (0..FACTS).map(|_| parse(&fact()).expect("the test is well formed")).collect()
}

/// A goal that succeeds, and writes what it sees.
fn goal(random: &mut Rng, depth: u8) -> String {
    let (key, value) = (key(random), random.u16(..400));
    let mut inner = || if depth > 0 { goal(random, depth - 1) } else { "true".into() };
    let (inner, seen) = (inner(), format!("V{depth}"));
    let each = |goal: String| format!("forall(limit(8, {goal}), (show({seen}), {inner}))");
    match random.u8(..40) {
        0..=1 => each(format!("predicate_property(p(_, _), number_of_clauses({seen}))")),
        2..=3 => each(format!("(p(K{depth}, W{depth}), {seen} = K{depth}-W{depth})")),
        4 => each(format!("(p(K{depth}, {seen}), ignore(retract(p(K{depth}, _))))")),
        5 => each(format!("p({seen}, {seen})")),
        6..=11 => each(format!("p({key}, {seen})")),
        12..=15 => each(format!("retract(p({key}, {seen}))")),
        16..=17 => each(format!("limit(2, retract(p({key}, {seen})))")),
        18..=19 => each(format!("clause(p({key}, {seen}), true)")),
        20..=22 => each(format!("two({key}, {seen})")),
        23 => each(format!("limit(3, reach({key}, {seen}))")),
        24 => each(format!("(findall(X, any(p({key}, X)), L{depth}), msort(L{depth}, {seen}))")),
        25..=28 => format!("assertz(p({key}, {value}))"),
        29..=32 => format!("asserta(p({key}, {value}))"),
        33..=34 => format!("retractall(p({key}, _))"),
        35 if depth == 2 => format!("assertz(p(_, {value}))"),
        36 => format!("assertz((p({key}, Y) :- unrelated(Y)))"),
        37 => each(format!("aggregate_all(count, kept({key}, _), {seen})")),
        38 => each(format!("limit(2, p({seen}, {value}))")),
        _ => each(format!("aggregate_all(count, p(_, _), {seen})")),
    }
}

struct Host {
    engine: Engine,
    table: Vec<Term>,
    lookups: usize,
    loads: usize,
}

impl Host {
    fn new(table: Vec<Term>, defer: fn(&mut Engine, &Indicator)) -> Self {
        let mut engine = load_as(Setting::Cell, RULES);
        engine.declare(&Indicator::new("p", 2), &Default::default());
        defer(&mut engine, &Indicator::new("p", 2));
        Self { engine, table, lookups: 0, loads: 0 }
    }

    /// Sends those of the first facts that may have this first argument.
    fn send(&mut self, first: Option<&Term>, most: usize) {
        for (position, fact) in (0..).zip(&self.table).take(most) {
            let own = fact.as_ref().args().next().expect("a fact has arguments");
            if first.is_none_or(|first| own == first.as_ref() || !own.is_ground()) {
                self.engine.add(Some(position), fact.as_ref()).expect("the fact is added");
            }
        }
    }

    /// What a goal prints and writes. Past `most` lookups in all, the table is loaded.
    fn run(&mut self, goal: &str, most: usize) -> (String, Vec<Write>) {
        let limits = Limits { steps: 20_000_000, memory: 64 << 20, output: 16 << 20 };
        self.engine.begin(Request { limits, ..Request::default() });
        self.engine.solve(parse(&format!("t-({goal})")).expect("the test is well formed").as_ref());
        loop {
            match self.engine.run() {
                Event::Paused => {}
                Event::Asks(_) => self.engine.reply(Ok(Term::atom("true"))),
                Event::LooksUp(_, first) if self.lookups < most => {
                    self.lookups += 1;
                    self.send(first.as_ref(), if first.is_some() { FACTS } else { 1 + self.lookups % 9 });
                    self.engine.found();
                }
                Event::Needs(table) | Event::LooksUp(table, _) => {
                    self.loads += 1;
                    self.send(None, FACTS);
                    self.engine.supplied(&table);
                }
                Event::Answer { .. } => return (self.engine.take_output(), self.engine.finish().writes),
                other => panic!("{goal} gave {other:?} after {} lookups", self.lookups),
            }
        }
    }
}

#[test]
fn random_proofs_see_and_write_the_same_whenever_the_table_comes_to_be_loaded() {
    let mut lookups = 0;
    for seed in 0..600 {
        let mut random = Rng::with_seed(seed);
        let (table, most) = (table(&mut random), random.usize(..200));
        let mut whole = Host::new(table.clone(), Engine::defer);
        let mut lazy = Host::new(table, defer_table);
        for _ in 0..6 {
            let goals: Vec<_> = (0..random.u8(1..6)).map(|_| goal(&mut random, 2)).collect();
            let goal = goals.join(", ");
            assert_eq!(lazy.run(&goal, most), whole.run(&goal, 0), "seed {seed}: {goal}");
        }
        lookups += lazy.lookups;
    }
    assert!(lookups > 2000, "{lookups}");
}

#[test]
fn rules_and_writes_with_a_first_argument_leave_the_table_unloaded() {
    let chain =
        (0..FACTS).map(|n| parse(&format!("p({n}, {})", n + 1)).expect("the test is well formed")).collect();
    let mut host = Host::new(chain, defer_table);
    let goal =
        "p(_, _), two(7, A), reach(297, 300), retract(p(7, B)), assertz(p(7, 0)), two(7, C), print(A-B-C)";
    let (printed, writes) = host.run(goal, usize::MAX);
    assert_eq!((printed.as_str(), writes.len(), host.loads), ("9-8-1", 2, 0));
}

//! The termination prover is sound: generated programs that it proves to end do end on the engine.

use cells_analysis::Program;
use cells_engine::Event;
use cells_syntax::{Indicator, Reader, Syntax, builtins};
use fastrand::Rng;

use crate::support::{load, output};

/// Far more than any generated program that ends needs, on inputs this small.
const STEPS: u64 = 3_000_000;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn term(rng: &mut Rng, leaves: &[&str], depth: u32) -> String {
    let inner = |rng: &mut Rng| term(rng, leaves, depth - 1);
    match if depth == 0 { 0 } else { rng.u8(..8) } {
        0..4 => pick(rng, leaves).into(),
        4 | 5 => format!("s({})", inner(rng)),
        6 => format!("[{}|{}]", inner(rng), inner(rng)),
        _ => format!("f({}, {})", inner(rng), inner(rng)),
    }
}

/// A clause over terms. Heads are deeper than calls, so that many programs nearly end.
fn structural(rng: &mut Rng, name: &str) -> String {
    let part = |rng: &mut Rng, depth| term(rng, &["X", "X", "Y", "Y", "Z", "W", "0", "[]"], depth);
    let goal = |rng: &mut Rng| {
        let depth = u32::from(rng.bool());
        let (a, b) = (part(rng, depth), part(rng, 0));
        match rng.u8(..14) {
            0 => format!("{b} = {}", part(rng, 2)),
            1 => format!("\\+ q({a}, {b})"),
            2 => format!("( q({a}, {b}) -> true ; {b} = {a} )"),
            3 => format!("{}({b}, {a}, Z)", pick(rng, &["append", "select", "arg"])),
            4 => format!("findall(W, q({a}, W), {b})"),
            5 => format!("\\+ member({a}, {b})"),
            _ => format!("{}({a}, {b})", pick(rng, &[name, "q", "p"])),
        }
    };
    let body: Vec<String> = (0..rng.usize(..3)).map(|_| goal(rng)).chain(["true".into()]).collect();
    format!("{name}({}, {}) :- {}.\n", part(rng, 2), part(rng, 2), body.join(", "))
}

/// A clause over integers.
fn counting(rng: &mut Rng, name: &str) -> String {
    let test = |rng: &mut Rng| {
        let operator = pick(rng, &["<", ">", "=<", ">=", "=\\=", "=:="]);
        format!("{} {operator} {}", pick(rng, &["X", "Y"]), pick(rng, &["0", "0", "1", "Y", "-2"]))
    };
    let next = |rng: &mut Rng, own| {
        let step =
            ["", "", " - 1", " - 1", " + 1", " // 2", " div 2", " - Y", " mod Y", " rem 3", " * -1", " / 2"];
        format!("{}{}", pick(rng, &[own, own, own, "X", "Y"]), pick(rng, &step))
    };
    let call =
        format!("A is {}, B is {}, {}(A, B)", next(rng, "X"), next(rng, "Y"), pick(rng, &[name, name, "q"]));
    let body = match rng.u8(..6) {
        0 => format!("{}, !", test(rng)),
        1 => format!("( {} -> true ; {call} )", test(rng)),
        2 => format!("{}, {}, {call}", test(rng), test(rng)),
        3 => call,
        _ => format!("{}, {call}", test(rng)),
    };
    format!("{name}(X, Y) :- {body}.\n")
}

fn analysed(text: &str) -> Program {
    let (mut program, mut reader, syntax) = (Program::default(), Reader::new(text), Syntax::default());
    for position in 0.. {
        let Some(clause) = reader.next(&syntax) else { break };
        program.add(position, clause.expect("the clause reads").term);
    }
    program
}

fn ends(engine: &mut cells_engine::Engine, call: &str, steps: u64) -> bool {
    !matches!(output(engine, &format!("catch(({call}, fail), _, true) ; true"), steps), Err(Event::Limit(_)))
}

/// Runs each program that is proved, and gives the number of those whose proof had to find a measure.
fn run_the_proved(clause: fn(&mut Rng, &str) -> String, input: fn(&mut Rng) -> String) -> usize {
    let rounds = std::env::var("CELLS_FUZZ_ROUNDS").map_or(120, |rounds| rounds.parse().expect("a number"));
    let mut recursive = 0;
    for seed in 0..rounds {
        let rng = &mut Rng::with_seed(seed);
        let text: String = ["p", "p", "q", "q"].iter().map(|name| clause(rng, name)).collect();
        let mode = [rng.u8(..8) > 0, rng.u8(..3) > 0];
        let mut engine = load(&text);
        let mut argument =
            |ground| if ground { input(rng) } else { pick(rng, &["_", "V", "s(V)"]).to_owned() };
        let calls: Vec<String> =
            (0..24).map(|_| format!("p({}, {})", argument(mode[0]), argument(mode[1]))).collect();
        let (found, _) = analysed(&text).terminates(&Indicator::new("p", 2), &mode);
        if !found.modes.is_empty() {
            recursive += usize::from(found.basis.contains(": in "));
            for call in calls {
                assert!(
                    ends(&mut engine, &call, STEPS),
                    "{call} loops (seed {seed}), but {}\n{text}",
                    found.basis
                );
            }
        }
    }
    println!("{recursive} recursive programs of {rounds} were proved and run");
    recursive
}

#[test]
fn proved_programs_over_terms_end() {
    assert!(run_the_proved(structural, |rng| term(rng, &["0", "[]"], 3)) >= 10);
}

#[test]
fn proved_programs_over_integers_end() {
    assert!(run_the_proved(counting, |rng| rng.i32(-4..5).to_string()) >= 5);
}

#[test]
fn a_builtin_that_datalog_may_call_ends_on_open_and_cyclic_terms() {
    let mut engine = load("");
    let mut endless = Vec::new();
    for builtin in builtins::all().iter().filter(|builtin| builtin.meta.is_empty() && builtin.name != ":") {
        let name = cells_syntax::Term::atom(builtin.name);
        let call = |args: Vec<String>| {
            if args.is_empty() { name.to_string() } else { format!("{name}({})", args.join(", ")) }
        };
        let general = call((0..builtin.arity).map(|place| format!("V{place}")).collect());
        let found = analysed(&format!("p({general}) :- {general}.")).termination(&Indicator::new("p", 1));
        if found.is_some_and(|found| found.class == cells_analysis::Class::Datalog) {
            let rng = &mut Rng::with_seed(1);
            let values = ["_", "_", "[a|_]", "L", "L", "T", "[]", "1", "a", "inf"];
            let calls =
                (0..30).map(|_| call((0..builtin.arity).map(|_| pick(rng, &values).into()).collect()));
            let mut calls = calls.map(|call| format!("L = [a-1|L], T = f(T), {call}"));
            endless.extend(calls.find(|call| !ends(&mut engine, call, 100_000)));
        }
    }
    assert!(endless.is_empty(), "{}", endless.join("\n"));
}

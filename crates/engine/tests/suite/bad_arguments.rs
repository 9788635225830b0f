//! No builtin panics or escapes the meter, whatever it is given.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cells_syntax::Term;
use cells_syntax::builtins::{self, Tier};
use fastrand::Rng;

use crate::support::{load, output};

/// `Loop`, `Ring` and `Waiting` are made by [`SET_UP`].
const ARGUMENTS: &[&str] = &[
    "_",
    "_",
    "_",
    "X",
    "Loop",
    "Ring",
    "Waiting",
    "a",
    "t",
    "[]",
    "''",
    "'é→'",
    "\"text\"",
    "0",
    "1",
    "2",
    "-1",
    "1152921504606846975",
    "-9223372036854775808",
    "100000000000000000000",
    "1.5",
    "1.0e308",
    "1r3",
    "f(X)",
    "f()",
    "a-1",
    "a/1",
    "[a,b]",
    "[1,2]",
    "[a-1,b-2]",
    "[a|_]",
    "[a|b]",
    "[X,Loop]",
    "true",
    "(a,1)",
    "atom(_)",
];
const SET_UP: &str = "Loop = f(Loop, X), Ring = [a|Ring], dif(Waiting, a)";

#[test]
fn every_builtin_survives_bad_arguments() {
    let (mut random, mut panicked) = (Rng::with_seed(1), Vec::new());
    let tries =
        std::env::var("CELLS_TEST_TRIES").map_or(12, |tries| tries.parse().expect("the tries are a number"));
    for builtin in builtins::all().iter().filter(|builtin| builtin.tier == Tier::Iso && builtin.arity > 0) {
        let mut engine = load("");
        for _ in 0..tries {
            let arguments: Vec<&str> =
                (0..builtin.arity).map(|_| ARGUMENTS[random.usize(..ARGUMENTS.len())]).collect();
            let goal = format!("{SET_UP}, {}({}), fail", Term::atom(builtin.name), arguments.join(", "));
            if catch_unwind(AssertUnwindSafe(|| output(&mut engine, &goal, 5_000))).is_err() {
                panicked.push(goal);
                engine = load("");
            }
        }
    }
    assert!(panicked.is_empty(), "{}", panicked.join("\n"));
}

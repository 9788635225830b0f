//! The predicates that are written in Rust.
//!
//! A builtin takes its arguments resolved, and runs between two safe points. It never calls a goal itself: it
//! delegates to the library, leaves a retry, or suspends to be run again.

mod clauses;
mod control;
mod gather;
mod library;
mod sorting;
mod terms;
pub mod text;

use std::sync::LazyLock;

use foldhash::HashMap;

pub use self::gather::Bag;
use crate::machine::{Cell, Machine, Outcome};

pub type Run = fn(&mut Machine, &[Cell]) -> Outcome;

pub struct Builtin {
    pub name: &'static str,
    pub arity: u32,
    pub run: Run,
    /// Whether it runs within its caller's clause. If not, it is called like a predicate, and may use
    /// `Machine::push_retry` and `Machine::go_to`.
    pub inline: bool,
}

/// Lists builtins: `"name"/2 => function`, or `"name"/2 called => function`, where the function is a
/// `fn(&mut Machine, [Cell; 2]) -> Outcome`.
macro_rules! builtins {
    ($($name:literal / $arity:literal $($called:ident)? => $function:expr),* $(,)?) => {
        &[$($crate::builtins::Builtin {
            name: $name,
            arity: $arity,
            run: $crate::builtins::run!($arity, $function),
            inline: stringify!($($called)?).is_empty(),
        }),*]
    };
}

/// A function of so many cells, as a [`Run`].
macro_rules! run {
    ($arity:literal, $function:expr) => {
        |machine: &mut $crate::machine::Machine, args: &[$crate::machine::Cell]| {
            let function: fn(
                &mut $crate::machine::Machine,
                [$crate::machine::Cell; $arity],
            ) -> $crate::machine::Outcome = $function;
            function(machine, args.try_into().expect("a builtin is given as many arguments as it takes"))
        }
    };
}
pub(crate) use {builtins, run};

/// The outcome of a builtin that only acts.
fn done<T>(_: T) -> Outcome {
    Ok(true)
}

static FAMILIES: &[&[Builtin]] = &[
    clauses::BUILTINS,
    control::BUILTINS,
    gather::BUILTINS,
    library::BUILTINS,
    sorting::BUILTINS,
    terms::BUILTINS,
    text::BUILTINS,
    crate::database::BUILTINS,
    crate::tables::builtins::BUILTINS,
];

pub fn find(name: &str, arity: u32) -> Option<&'static Builtin> {
    static BY_NAME: LazyLock<HashMap<(&str, u32), &Builtin>> = LazyLock::new(|| {
        FAMILIES.iter().copied().flatten().map(|builtin| ((builtin.name, builtin.arity), builtin)).collect()
    });
    let by_name: &HashMap<(&str, u32), &Builtin> = &BY_NAME;
    by_name.get(&(name, arity)).copied()
}

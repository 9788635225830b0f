//! Every predicate that a program may call without defining it.
//!
//! The sandbox, the analysis and the manual derive from this table: what is not here does not exist for
//! programs. The rows are the `.txt` files beside this one, which `build.rs` describes and compiles.

mod forbidden;

pub use forbidden::forbidden;

include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

#[derive(Debug, PartialEq, Eq)]
pub struct Builtin {
    pub name: &'static str,
    pub arity: u32,
    /// The arguments as the manual shows them: `+List, -Length`.
    pub modes: &'static str,
    /// The arguments that it calls.
    pub meta: &'static [Meta],
    /// What it does itself, apart from what its meta-arguments do.
    pub effect: Effect,
    /// Whether some call to it has endless answers.
    pub endless: bool,
    pub tier: Tier,
    /// The SWI-Prolog library that it belongs to, or `system`.
    pub library: &'static str,
    /// Whether a program is refused a definition of its own.
    pub protected: bool,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meta {
    /// The argument's place, from 0.
    pub index: usize,
    pub kind: Callee,
    pub under: Under,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A goal once this many arguments are added.
    Goal(u8),
    /// A goal that may start with `Var^`.
    Existential,
    /// The body of a grammar rule.
    Grammar,
    /// A goal once it has the arguments that the call's others give it: a lambda's body, or `apply/2`'s.
    Variadic,
}

/// How a caller's answers depend on its callee's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Under {
    /// More answers of the callee never take one from the caller.
    Plain,
    /// The caller keeps only some of the callee's answers, or acts on there being none: `once/1`, `limit/2`.
    Commitment,
    Negation,
    Aggregation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Pure,
    TestsInstantiation,
    Output,
    /// Reads or changes what lasts for one request: global variables, flags, chance, the time.
    RequestState,
    ReadsDatabase,
    WritesDatabase,
    CallsTools,
}

/// The least tier that has a predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Iso,
    Full,
}

/// A heading of the manual.
pub struct Section {
    pub title: &'static str,
    pub library: &'static str,
    pub builtins: &'static [Builtin],
}

pub fn find(name: &str, arity: u32) -> Option<&'static Builtin> {
    named(name).find(|builtin| builtin.arity == arity)
}

/// The builtins of one name, by rising arity.
pub fn named(name: &str) -> impl Iterator<Item = &'static Builtin> {
    let row = |&index: &u16| &ROWS[usize::from(index)];
    let first =
        BY_NAME.partition_point(|index| (row(index).name.len(), row(index).name) < (name.len(), name));
    BY_NAME[first..].iter().map(row).take_while(move |builtin| builtin.name == name)
}

/// Every builtin, in the manual's order.
pub fn all() -> &'static [Builtin] {
    &ROWS
}

pub fn sections() -> impl Iterator<Item = Section> {
    SECTIONS.iter().map(|&(title, start, end)| Section {
        title,
        library: ROWS[start].library,
        builtins: &ROWS[start..end],
    })
}

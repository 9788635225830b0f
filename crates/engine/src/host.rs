//! What passes between the engine and its host.

use cells_syntax::{Indicator, Term};
use serde::{Deserialize, Serialize};

/// A stored clause's place in its predicate: unique there, and ascending in clause order.
pub type Position = i64;

/// What a program may change, and who is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Plain Prolog: only dynamic predicates change, and changes stay.
    Plain,
    /// A cell: any predicate changes, changes are reported and undone, and Datalog recursion ends.
    Cell,
}

/// All that a request takes from outside.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    /// What `get_time/1` gives, in microseconds since 1970.
    pub time: i64,
    pub seed: u64,
    pub limits: Limits,
}

/// The limits that the engine enforces. Time and answers are the host's to count. The default is none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub steps: u64,
    /// Bytes of stacks, atoms, tables and clauses that the request adds.
    pub memory: usize,
    /// Bytes of output.
    pub output: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: u64::MAX, memory: usize::MAX, output: usize::MAX }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Steps,
    Memory,
    Output,
}

/// Why the engine returned to its host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// An instance of the template. `last` says that no other can follow; if not, running again looks.
    Answer { instance: Term, last: bool },
    /// There are no more answers.
    Exhausted,
    /// An exception that nothing caught.
    Error(Term),
    /// A limit ended the proof. No `catch/3` sees it.
    Limit(Limit),
    /// `halt/0,1` ended the proof.
    Halt(i32),
    /// A slice of work is done: the host looks at its clock, and runs on or stops.
    Paused,
    /// The proof reached a deferred predicate: add its clauses, call `supplied`, and run on.
    Needs(Indicator),
    /// As `Needs`, but it is enough to add the facts whose first argument may be this one, and to call `found`.
    /// With no argument, it is enough to add some of the first facts, in order.
    LooksUp(Indicator, Option<Term>),
    /// The proof asks something of the host, which calls `reply` and runs on.
    ///
    /// `admit(Clause)` comes before a cell's proof adds a rule, `consult(Cell, Goal)` for `Cell:Goal`
    /// (the reply is the list of Goal's instances), and `time` asks plain Prolog's clock, in seconds.
    Asks(Term),
}

/// What a request did, apart from its answers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The net change to the stored program, in the order in which to apply it.
    pub writes: Vec<Write>,
    /// The stored rules that the proof exercised.
    pub rules: Vec<(Indicator, Position)>,
    /// Predicates that were given a table because their recursion would not have ended.
    pub tabled: Vec<Indicator>,
    pub steps: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Write {
    /// A predicate that was unknown is now known, perhaps with no clause.
    Declare(Indicator),
    Remove(Indicator, Position),
    /// A clause that goes before all others of its predicate.
    Prepend(Term),
    Append(Term),
}

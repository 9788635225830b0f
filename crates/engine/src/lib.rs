//! A metered, resumable Prolog machine with no way to reach the outside.
//!
//! `compile` turns the clauses in `database` into instructions, which `dispatch` runs on the stacks of `machine`.
//! What is not an instruction is one of the `builtins`, or Prolog from the `library`.

mod atoms;
mod builtins;
mod compile;
mod database;
mod dispatch;
mod engine;
mod evaluate;
mod host;
mod library;
mod machine;
mod number;
mod tables;

pub use engine::Engine;
pub use host::{Event, Limit, Limits, Position, Report, Request, Setting, Write};
pub use library::{EXPLAINER, clauses as library_clauses};

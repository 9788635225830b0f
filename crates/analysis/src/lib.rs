//! Pure functions from Prolog clauses to findings.
//!
//! A [`Program`] holds rules. It derives their call graph (`structure`), what each can reach and do
//! (`surface`), and whether each ends (`verdict`, `prover`), and it derives again only what a change affects.

mod builtin;
mod findings;
mod graph;
mod program;
mod prover;
mod review;
mod scan;
mod structure;
mod surface;
mod verdict;
mod walk;
mod wording;

pub use builtin::hides_goals;
pub use findings::{Class, Effects, Findings, Termination, Violation, Warning};
pub use program::{BASE_CASES, Facts, JOINS, Position, Program};
pub use review::violations;
pub use scan::redefinition;
pub use structure::Component;
pub use surface::MAX_SURFACE;
pub use walk::{Call, MAX_CLOSURE_DEPTH, Under, guard, join_rule, walk};

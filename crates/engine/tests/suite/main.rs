//! The engine, tested through its public interface and against real SWI-Prolog.

mod bad_arguments;
mod behaviour;
mod datalog;
mod differential;
mod generate;
mod lookups;
mod mutants;
#[path = "../../../syntax/tests/suite/mutate.rs"]
mod mutate;
mod requests;
mod support;
mod table;
mod tabling;
mod termination;
mod text;

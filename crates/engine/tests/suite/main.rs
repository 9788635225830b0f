//! The engine, tested through its public interface and against real SWI-Prolog.

mod behaviour;
mod datalog;
mod differential;
mod generate;
mod support;
mod table;
mod tabling;
mod termination;

//! End-to-end tests, through the `cells` binary. Each test has a home of its own.
#![allow(clippy::unwrap_used, reason = "a helper's panic is the test's failure")]

mod bad_input;
mod certificates;
mod cli;
mod docs;
mod host;
mod mcp;
mod proofs;
mod run;
mod sandbox;
mod support;
mod tools;
mod workers;

//! End-to-end tests, through the `cells` binary. Each test has a home of its own.
#![allow(clippy::unwrap_used, reason = "a helper's panic is the test's failure")]

mod bad_input;
mod cli;
mod docs;
mod mcp;
mod run;
mod support;
mod tools;

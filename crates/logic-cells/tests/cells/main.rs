//! End-to-end tests, through the `cells` binary. Each test has a home of its own.
#![allow(clippy::unwrap_used, reason = "a helper's panic is the test's failure")]

mod bad_input;
mod batteries;
mod certificates;
mod check;
mod cli;
mod clients;
mod console;
mod docs;
mod explanations;
mod faults;
mod files;
mod gateway;
mod growth;
mod history;
mod host;
mod jobs;
mod limits;
mod live;
mod mcp;
mod memory;
mod mutants;
#[path = "../../../syntax/tests/suite/mutate.rs"]
mod mutate;
mod nodes;
mod operations;
#[path = "../../../store/tests/suite/server.rs"]
#[allow(dead_code, reason = "the store's own tests use the rest")]
mod postgresql;
mod proofs;
mod releases;
mod run;
mod runs;
mod sandbox;
mod server;
mod support;
mod text;
mod tiers;
mod tools;
mod words;
mod workers;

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
mod files;
mod gateway;
mod history;
mod host;
mod jobs;
mod live;
mod mcp;
mod memory;
mod operations;
mod proofs;
mod run;
mod sandbox;
mod server;
mod support;
mod text;
mod tools;
mod workers;

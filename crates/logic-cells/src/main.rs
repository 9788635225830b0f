//! The `cells` command.

mod args;
mod battery;
mod certs;
mod check;
mod commands;
mod diagnostic;
mod live;
mod load;
mod memory;
mod operator;
mod output;
mod progress;
mod release;
mod repl;
mod run;
mod runs;
mod serve;
mod table;
mod tiers;
mod tools;
mod upkeep;
mod why;
mod words;

use std::num::{IntErrorKind, ParseIntError};
use std::process::ExitCode;
use std::sync::Arc;

use args::{Cli, Command, LimitOptions};
use cells_platform::{Budget, Caller, Platform, Result, Settings, failure, home};
use cells_server::mcp;
use clap::error::ContextKind;
use clap::{CommandFactory, Parser};
use commands::Session;

const NO_ANSWER: u8 = 1;
const ERROR: u8 = 2;

fn main() -> ExitCode {
    // First, so that a worker pays for nothing else.
    cells_platform::serve_if_worker();
    let command = parse_arguments().command;
    // It gets ready on another core while the store opens.
    let _worker =
        matches!(command, Command::Query(_) | Command::Why(_)).then(cells_platform::EarlyWorker::start);
    let prints_json = command.prints_json();
    execute(command).unwrap_or_else(|error| {
        if !prints_json || output::json(&failure(&error, Budget::UNLIMITED)).is_err() {
            diagnostic::error(&error);
        }
        ERROR.into()
    })
}

fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let cause = std::error::Error::source(&error).and_then(|cause| cause.downcast_ref::<ParseIntError>());
        match error.get(ContextKind::InvalidArg) {
            // The standard library's words for this are about Rust's types.
            Some(option) if cause.is_some_and(|cause| *cause.kind() == IntErrorKind::Zero) => {
                clap::Error::raw(error.kind(), format!("'{option}' must be 1 or more\n")).exit()
            }
            _ => error.exit(),
        }
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    let session = || Session::open(LimitOptions::default());
    match command {
        Command::Query(query) => {
            let answers = Session::open(query.limits)?.query(query)?;
            return Ok(match (answers.rows.is_empty(), answers.calls.failed.is_empty()) {
                (false, _) => ExitCode::SUCCESS,
                (true, true) => NO_ANSWER.into(),
                // A fetch that failed must not pass for a no.
                (true, false) => ERROR.into(),
            });
        }
        Command::Why(why) => return why::run(why),
        Command::Battery(options) => return options.run(),
        Command::Words(command) => return command.run(),
        Command::Check(check) => return check::run(&check),
        Command::Audit(options) => return operator::audit(&session()?, options),
        Command::Credits(options) => operator::credits(&session()?, options)?,
        Command::Journal(options) => operator::journal(&session()?, options)?,
        Command::Release(command) => return command.run(),
        Command::Runs(options) => runs::run(session()?, options)?,
        Command::Run(options) => return run::run(&options),
        Command::Assert(assert) => session()?.assert(assert)?,
        Command::Load(load) => session()?.load(load)?,
        Command::Forget(forget) => session()?.forget(forget)?,
        Command::Reflect(reflect) => session()?.reflect(reflect)?,
        Command::Export(export) => session()?.export(export)?,
        Command::Tiers(command) => command.run(&session()?)?,
        Command::Memory(command) => command.run(&session()?)?,
        Command::Live(command) => command.run(&session()?)?,
        Command::Upkeep(command) => return command.run(),
        Command::Worlds(format) => session()?.worlds(format)?,
        Command::Repl { namespace } => repl::run(session()?, namespace)?,
        Command::Call { tool, json } => tools::call(&session()?, &tool, &json)?,
        Command::Tools { tool, format } => tools::describe(&session()?, tool.as_deref(), format)?,
        Command::Certs { command } => certs::run(&session()?, &command)?,
        Command::Serve(options) => serve::serve(options)?,
        Command::Keys { command } => serve::keys(command)?,
        Command::Mcp(options) => serve_mcp(options)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cells", &mut script);
            output::print(|out| out.write_all(&script))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn serve_mcp(options: args::Mcp) -> Result<()> {
    let home = home()?;
    let mut settings = Settings::read(&home)?;
    settings.mcp.tools.extend(options.tools);
    if let Some(tokens) = options.token_budget {
        settings.mcp.token_budget = tokens as usize;
    }
    let rights = serve::rights(options.read_only, options.facts_only);
    let platform = Arc::new(Platform::open(&home, &settings)?);
    mcp::Server::new(platform, Caller { rights, agent: options.agent, ..Caller::default() }, &settings.mcp)?
        .serve_stdio()
}

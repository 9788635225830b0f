//! The `cells` command.

mod args;
mod certs;
mod check;
mod commands;
mod diagnostic;
mod output;
mod progress;
mod repl;
mod run;
mod table;
mod tools;
mod why;

use std::process::ExitCode;
use std::sync::Arc;

use args::{Cli, Command, LimitOptions};
use cells_platform::{Budget, Caller, Platform, Result, Rights, Settings, failure, home};
use cells_server::mcp;
use clap::{CommandFactory, Parser};
use commands::Session;

const NO_ANSWER: u8 = 1;
const ERROR: u8 = 2;

fn main() -> ExitCode {
    // First, so that a worker pays for nothing else.
    cells_platform::serve_if_worker();
    let command = Cli::parse().command;
    let prints_json = command.prints_json();
    execute(command).unwrap_or_else(|error| {
        if !prints_json || output::json(&failure(&error, Budget::UNLIMITED)).is_err() {
            diagnostic::error(&error);
        }
        ERROR.into()
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    let session = || Session::open(LimitOptions::default());
    match command {
        Command::Query(query) => {
            let holds = Session::open(query.limits)?.query(query)?;
            return Ok(if holds { ExitCode::SUCCESS } else { NO_ANSWER.into() });
        }
        Command::Why(why) => return why::run(why),
        Command::Check(check) => return check::run(&check),
        Command::Run(options) => return run::run(&options),
        Command::Assert(assert) => session()?.assert(assert)?,
        Command::Load(load) => session()?.load(load)?,
        Command::Forget(forget) => session()?.forget(forget)?,
        Command::Reflect(reflect) => session()?.reflect(reflect)?,
        Command::Export { namespace } => session()?.export(namespace)?,
        Command::Worlds(format) => session()?.worlds(format)?,
        Command::Repl { namespace } => repl::run(session()?, namespace)?,
        Command::Call { tool, json } => tools::call(&session()?, &tool, &json)?,
        Command::Tools { tool, format } => tools::describe(&session()?, tool.as_deref(), format)?,
        Command::Certs { command } => certs::run(&session()?, &command)?,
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
    let rights = if options.read_only { Rights::Read } else { Rights::default() };
    let platform = Arc::new(Platform::open(&home, &settings)?);
    mcp::Server::new(platform, Caller { rights, ..Caller::default() }, &settings.mcp)?.serve_stdio()
}

//! `cells audit`, `cells credits` and `cells journal`: what the gateway keeps, for its operator.

use std::process::ExitCode;

use cells_platform::settings::Seconds;
use cells_platform::{AuditFilter, Caller, Result};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::json;

use crate::commands::Session;
use crate::output::{self, count};
use crate::table::Table;
use crate::{ERROR, diagnostic};

#[derive(Args)]
pub struct Owner {
    /// Whose
    #[arg(long, global = true, default_value = "local")]
    user: String,
    /// Through which of their gateways
    #[arg(long, global = true, default_value = "local")]
    gateway: String,
}

impl Owner {
    pub fn caller(self) -> Caller {
        Caller { user: self.user, gateway: self.gateway, ..Caller::default() }
    }
}

#[derive(Args)]
pub struct Audit {
    #[command(subcommand)]
    command: Option<Verify>,
    /// A tool, or a family such as `store`
    #[arg(long)]
    tool: Option<String>,
    /// A cell that the call reached, or whose proof made it
    #[arg(long)]
    namespace: Option<String>,
    /// The caller's name
    #[arg(long)]
    agent: Option<String>,
    /// `ok`, or an error's code such as `forbidden`
    #[arg(long)]
    outcome: Option<String>,
    /// One call, and those that its proofs made
    #[arg(long, value_name = "ID")]
    call: Option<String>,
    /// Only the last so many seconds
    #[arg(long, value_name = "SECONDS")]
    within: Option<Seconds>,
    /// How many of the latest entries to show
    #[arg(long, default_value_t = 50)]
    limit: usize,
    #[command(flatten)]
    owner: Owner,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
enum Verify {
    /// Check that no entry was changed or taken out
    Verify,
}

pub fn audit(session: &Session, audit: Audit) -> Result<ExitCode> {
    let Audit { command, tool, namespace, agent, outcome, call, within, limit, owner, json } = audit;
    if command.is_some() {
        return verify(session, json);
    }
    let filter = AuditFilter { tool, namespace, agent, outcome, call, within: within.map(|span| span.0) };
    let (entries, matching) = session.platform.audit(&owner.caller(), &filter, limit)?;
    if json {
        return output::json(&json!({"entries": entries, "matching": matching})).map(|()| ExitCode::SUCCESS);
    }
    let mut table = Table::new(&["when", "agent", "tool", "cells", "from", "outcome", "credits", "call"]);
    for entry in &entries {
        let (from, credits) = (entry.from_cell.as_deref().unwrap_or_default(), entry.credits.to_string());
        let (when, cells) = (ago(entry.time), entry.namespaces.join(", "));
        table.extend(&[
            &when,
            &entry.agent,
            &entry.tool,
            &cells,
            from,
            &entry.outcome,
            &credits,
            &entry.call,
        ]);
    }
    output::print(|out| table.write(out))?;
    if matching > entries.len() as u64 {
        diagnostic::note(format_args!("note: these are the last {} of {matching}", entries.len()));
    }
    Ok(ExitCode::SUCCESS)
}

fn verify(session: &Session, json: bool) -> Result<ExitCode> {
    let report = session.platform.verify_audit()?;
    let (valid, entries, chains) = (report.faults.is_empty(), report.entries, report.chains);
    if json {
        output::json(
            &json!({"valid": valid, "entries": entries, "chains": chains, "faults": report.faults}),
        )?;
    } else if valid {
        output::line(format_args!(
            "the audit log verifies: {entries} entries in {}",
            count(chains, "chain")
        ))?;
    } else {
        output::line(report.faults.join("\n"))?;
    }
    Ok(if valid { ExitCode::SUCCESS } else { ERROR.into() })
}

fn ago(time: i64) -> String {
    match (cells_store::now() - time) / 1_000_000 {
        seconds @ ..120 => format!("{seconds} s ago"),
        seconds @ ..7200 => format!("{} min ago", seconds / 60),
        seconds => format!("{} h ago", seconds / 3600),
    }
}

#[derive(Args)]
pub struct Credits {
    #[command(subcommand)]
    command: Option<Grant>,
    #[command(flatten)]
    owner: Owner,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
enum Grant {
    /// Add to the balance
    Grant {
        /// How many
        credits: u32,
    },
}

pub fn credits(session: &Session, options: Credits) -> Result<()> {
    let owner = options.owner.caller();
    let credits = match options.command {
        Some(Grant::Grant { credits }) => session.platform.grant(&owner, credits)?,
        None => session.platform.credits(&owner)?,
    };
    let (used, balance) = (credits.used, credits.balance);
    match credits.metered {
        _ if options.json => output::json(&credits),
        false if balance == 0 => output::line(format_args!("used {used}, with no limit")),
        false => output::line(format_args!("used {used}, and {balance} left for callers that are metered")),
        true => output::line(format_args!("used {used}, and {balance} left")),
    }
}

#[derive(Args)]
pub struct Journal {
    #[command(subcommand)]
    command: Option<Settle>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
enum Settle {
    /// Close a call whose outcome was lost, once you have found out what happened
    #[command(group = ArgGroup::new("outcome").required(true))]
    Settle {
        /// The call's id
        call: String,
        /// It took effect: it stays charged, and its key stays used
        #[arg(long, group = "outcome")]
        happened: bool,
        /// It did not: its credits are given back, and its key is free
        #[arg(long, group = "outcome")]
        not_happened: bool,
    },
}

pub fn journal(session: &Session, options: Journal) -> Result<()> {
    if let Some(Settle::Settle { call, happened, .. }) = options.command {
        let intent = session.platform.settle(&call, happened)?;
        return match options.json {
            true => output::json(&json!({"settled": intent, "happened": happened})),
            false => output::line(format_args!("settled the call of {}", intent.tool)),
        };
    }
    let calls = session.platform.journal()?;
    if options.json {
        return output::json(&json!({"calls": calls}));
    }
    let mut table = Table::new(&["call", "state", "begun", "user", "tool", "credits", "arguments"]);
    for call in &calls {
        let intent = &call.intent;
        let arguments = intent.arguments.as_ref().map(|it| json!(it).to_string()).unwrap_or_default();
        let (begun, credits) = (ago(intent.time), intent.credits.to_string());
        table.extend(&[&intent.call, call.state, &begun, &intent.user, &intent.tool, &credits, &arguments]);
    }
    output::print(|out| table.write(out))
}

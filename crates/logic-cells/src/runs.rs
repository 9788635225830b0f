//! `cells runs`: each run's steps, spend and outcome, and the operator's say in them.

use cells_platform::Result;
use cells_platform::runs::{Cancel, Get, List, Reconcile, Revoke};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::Value;

use crate::commands::Session;
use crate::operator::Owner;
use crate::output::{self, plain};
use crate::table::Table;

#[derive(Args)]
pub struct Runs {
    #[command(subcommand)]
    command: Option<Command>,
    /// Only the runs that may change this cell
    #[arg(long)]
    namespace: Option<String>,
    /// Only those that are running, paused, blocked, accepted or stopped
    #[arg(long)]
    status: Option<String>,
    /// How many of the latest runs to show
    #[arg(long, default_value = "50")]
    limit: std::num::NonZeroUsize,
    #[command(flatten)]
    owner: Owner,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Show one run with its steps
    Show { run: String },
    /// Stop a run for good
    Cancel { run: String },
    /// Withdraw a run's permission for good
    Revoke { run: String },
    /// Say what became of an unknown step, so that its run can go on
    #[command(group = ArgGroup::new("outcome").required(true))]
    Reconcile {
        run: String,
        step: String,
        /// It took effect, with this result
        #[arg(long, group = "outcome", value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
        happened: Option<Value>,
        /// It did not: its credits are given back
        #[arg(long, group = "outcome")]
        not_happened: bool,
    },
}

pub fn run(session: Session, options: Runs) -> Result<()> {
    let Runs { command, namespace, status, limit, owner, json } = options;
    let session = Session { caller: owner.caller(), ..session };
    let reply = match command {
        None => session.run(List { namespace, status, limit: Some(limit), cursor: None })?,
        Some(Command::Show { run }) => session.run(Get { run, is_operator: true })?,
        Some(Command::Cancel { run }) => session.run(Cancel { run })?,
        Some(Command::Revoke { run }) => session.run(Revoke { run })?,
        Some(Command::Reconcile { run, step, happened, .. }) => {
            session.run(Reconcile { run, step, happened })?
        }
    };
    match reply["runs"].as_array() {
        _ if json => output::json(&reply),
        Some(runs) => print_list(runs, reply["complete"] == true),
        None => print_run(&reply),
    }
}

fn spend(run: &Value, what: &str) -> String {
    let reserved = run["spend"]["reserved"].as_u64().filter(|&credits| credits > 0 && what == "credits");
    let reserved = reserved.map(|credits| format!(" ({credits} reserved)")).unwrap_or_default();
    format!("{} of {}{reserved}", run["spend"][what], run["budget"][what])
}

fn print_list(runs: &[Value], complete: bool) -> Result<()> {
    let mut table = Table::new(&["run", "cell", "status", "started", "steps", "credits", "outcome"]);
    for run in runs {
        table.extend(&["run", "namespace", "status"].map(|name| plain(&run[name])));
        let started = plain(&run["started"]).chars().take("2027-03-05T17:00:00".len()).chain(['Z']).collect();
        table.extend(&[
            started,
            spend(run, "steps"),
            spend(run, "credits"),
            plain(&run["outcome"]["message"]),
        ]);
    }
    output::print(|out| table.write(out))?;
    if !complete {
        crate::diagnostic::note(format_args!("note: there are more runs: raise --limit"));
    }
    Ok(())
}

fn print_run(run: &Value) -> Result<()> {
    let (steps, mut table) =
        (run["steps"].as_array(), Table::new(&["step", "operation", "state", "credits", "summary"]));
    for step in steps.into_iter().flatten() {
        table.extend(&["step", "operation", "state", "credits", "summary"].map(|name| plain(&step[name])));
    }
    output::print(|out| {
        let outcome = run["outcome"]["message"].as_str().map(|it| format!(": {it}")).unwrap_or_default();
        writeln!(out, "{} is {}{outcome}", plain(&run["run"]), plain(&run["status"]))?;
        if steps.is_none() {
            return Ok(());
        }
        let (steps, credits) = (spend(run, "steps"), spend(run, "credits"));
        writeln!(
            out,
            "cell {}, steps {steps}, credits {credits}, deadline {}\n",
            run["namespace"],
            plain(&run["deadline"])
        )?;
        table.write(out)
    })
}

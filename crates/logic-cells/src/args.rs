//! The command line. Its doc comments are the help.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use cells_platform::settings::{Limits, Seconds};
use clap::{ArgGroup, Args, Parser, Subcommand};
use serde_json::Value;

use crate::operator;

const EXAMPLES: &str = "\
Examples:
  cells assert shop 'price(tea, 4)' 'price(cake, 7)' 'cheap(X) :- price(X, P), P < 5'
  cells query shop 'cheap(X)'

Exit status: 0 success or at least one answer, 1 no answer, 2 error.
State lives in CELLS_HOME, by default in the platform's data directory.";

/// Memory that reasons: facts and Prolog rules in durable named cells
#[derive(Parser)]
#[command(name = "cells", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print all the answers to a goal
    Query(Query),
    /// Show why a goal holds, or why not
    Why(crate::why::Why),
    /// Store facts and rules
    Assert(Assert),
    /// Store Prolog, CSV, xlsx or JSON files, all or nothing. A file that is loaded again replaces what it held
    Load(Load),
    /// Remove facts and rules
    Forget(Forget),
    /// Show a cell's predicates
    Reflect(Reflect),
    /// Print a cell as Prolog text, or a predicate as CSV
    Export(Export),
    #[command(flatten)]
    Memory(crate::memory::Memory),
    #[command(flatten)]
    Tiers(crate::tiers::Tiers),
    #[command(flatten)]
    Live(crate::live::Live),
    #[command(flatten)]
    Words(crate::words::Words),
    /// List the cells
    #[command(aliases = ["list", "ls"])]
    Worlds(Format),
    /// Ask and change a cell at a prompt
    Repl {
        /// The cell
        #[arg(default_value = "default")]
        namespace: String,
    },
    /// Run plain Prolog, with no store: consult files, then prove a goal once
    Run(Run),
    /// Analyse Prolog files as admission does, or prove that a call ends. Nothing is stored
    Check(crate::check::Check),
    /// Find, install and write batteries: packages of ready-made rules
    #[command(alias = "batteries")]
    Battery(crate::battery::Options),
    #[command(flatten)]
    Release(crate::release::Command),
    /// List governed runs, show one, or reconcile an unknown step
    Runs(crate::runs::Runs),
    /// Search the log of calls, or verify it
    Audit(operator::Audit),
    /// Show the credits used and left, or grant more
    Credits(operator::Credits),
    /// List the calls that are in flight or whose outcome was lost, or settle one
    Journal(operator::Journal),
    /// Call any tool and print its JSON
    Call {
        /// Such as logic.query: see `cells tools`
        tool: String,
        /// A JSON object, or - to read one from standard input
        #[arg(default_value = "{}")]
        json: String,
    },
    /// List the tools, or describe one
    Tools {
        tool: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Export or rotate the keys that sign certificates
    Certs {
        #[command(subcommand)]
        command: crate::certs::Certs,
    },
    #[command(flatten)]
    Upkeep(crate::upkeep::Upkeep),
    /// Serve the tools over MCP on standard input and output
    Mcp(Mcp),
    /// Serve the tools over HTTP, WebSocket and MCP, and the console
    Serve(crate::serve::Serve),
    /// Make, list or revoke the server's keys
    Keys {
        #[command(subcommand)]
        command: crate::serve::Keys,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    /// Whether the result is JSON, and so an error must be.
    pub fn prints_json(&self) -> bool {
        match self {
            Self::Query(Query { format, .. })
            | Self::Assert(Assert { write: Write { format, .. }, .. })
            | Self::Load(Load { write: Write { format, .. }, .. })
            | Self::Forget(Forget { write: Write { format, .. }, .. })
            | Self::Reflect(Reflect { format, .. })
            | Self::Why(crate::why::Why { format, .. })
            | Self::Check(crate::check::Check { format, .. })
            | Self::Worlds(format)
            | Self::Tools { format, .. } => format.json,
            Self::Audit(operator::Audit { json, .. })
            | Self::Credits(operator::Credits { json, .. })
            | Self::Journal(operator::Journal { json, .. }) => *json,
            Self::Tiers(command) => command.prints_json(),
            Self::Battery(options) => options.prints_json(),
            Self::Words(command) => command.prints_json(),
            Self::Memory(command) => command.prints_json(),
            Self::Release(command) => command.prints_json(),
            Self::Runs(options) => options.json,
            Self::Live(command) => command.prints_json(),
            Self::Keys { command: crate::serve::Keys::List { json, .. } } => *json,
            _ => matches!(self, Self::Call { .. }),
        }
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Format {
    /// Print the tool's JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Write {
    /// Write only if the cell is at this revision
    #[arg(long, value_name = "N")]
    pub expected_revision: Option<u64>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Query {
    /// The cell
    pub namespace: String,
    /// A Prolog goal
    #[arg(allow_hyphen_values = true)]
    pub goal: String,
    /// Load this file into the cell first
    #[arg(long, value_name = "FILE")]
    pub load: Vec<PathBuf>,
    /// Give a variable a value: JSON if it is JSON, and otherwise an atom
    #[arg(long, value_name = "NAME=VALUE", value_parser = binding)]
    pub bind: Vec<(String, Value)>,
    /// The most answers to print
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Go on from where an earlier run stopped
    #[arg(long)]
    pub cursor: Option<String>,
    /// Assume this fact or rule, for this query only
    #[arg(long, value_name = "CLAUSE")]
    pub given: Vec<String>,
    /// Hide the clauses that match, for this query only
    #[arg(long, value_name = "PATTERN")]
    pub without: Vec<String>,
    /// Print the answers gained and lost through --given and --without
    #[arg(long)]
    pub diff: bool,
    /// Answer from an earlier revision, time or snapshot
    #[arg(long, value_name = "WHEN")]
    pub as_of: Option<String>,
    /// Refuse any write inside the proof
    #[arg(long)]
    pub read_only: bool,
    /// The most credits that the goal's tool calls may cost
    #[arg(long, value_name = "N")]
    pub credits: Option<u64>,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Args, Default)]
pub struct Assert {
    /// The cell
    pub namespace: String,
    /// Facts or rules. The final dot is optional
    #[arg(required = true)]
    pub clauses: Vec<String>,
    /// Where they come from, so that they can be withdrawn together
    #[arg(long)]
    pub source: Option<String>,
    /// Let them expire after this long
    #[arg(long, value_name = "SECONDS")]
    pub ttl: Option<Seconds>,
    /// Supersede the earlier values of the same attributes and metrics
    #[arg(long)]
    pub replace: bool,
    /// Supersede the facts that agree with these in some arguments, counted from 1
    #[arg(long, value_name = "ARGUMENTS", value_delimiter = ',')]
    pub key: Option<Vec<usize>>,
    #[command(flatten)]
    pub write: Write,
}

#[derive(Args, Default)]
pub struct Export {
    /// The cell
    pub namespace: String,
    /// Leave out the comments that hold each clause's sources and expiry
    #[arg(long, conflicts_with = "csv")]
    pub plain: bool,
    /// Print CSV: of this predicate, or else of the entities and their attributes
    #[arg(long, value_name = "PREDICATE")]
    pub csv: Option<Option<String>>,
}

#[derive(Args, Default)]
pub struct Load {
    /// The cell
    pub namespace: String,
    /// Files, or - for standard input
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Let them expire after this long
    #[arg(long, value_name = "SECONDS")]
    pub ttl: Option<Seconds>,
    #[command(flatten)]
    pub write: Write,
    #[command(flatten)]
    pub shape: crate::load::Shape,
}

#[derive(Args, Default)]
#[command(group(ArgGroup::new("what").required(true)), override_usage = FORGET_USAGE)]
pub struct Forget {
    /// The cell
    pub namespace: String,
    /// `p(a, _)` for facts, `p(_, _) :- _` for rules too, or `p/2` for all of a predicate
    #[arg(group = "what")]
    pub pattern: Option<String>,
    /// The clause with this handle
    #[arg(long, group = "what")]
    pub handle: Vec<String>,
    /// What only this source holds
    #[arg(long, group = "what")]
    pub source: Option<String>,
    /// What only this loaded file holds
    #[arg(long, group = "what")]
    pub file: Option<PathBuf>,
    /// What only the sources that fit hold, such as 'guess-*'
    #[arg(long, group = "what", value_name = "PATTERN")]
    pub sources: Option<String>,
    /// All that names this entity
    #[arg(long, group = "what", value_name = "NAME")]
    pub entity: Option<String>,
    /// Also show the answers to this goal that are lost and gained
    #[arg(long)]
    pub goal: Option<String>,
    /// Also remove it from history and snapshots, for good
    #[arg(long)]
    pub erase: bool,
    /// Show what would go, and remove nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub write: Write,
}

const FORGET_USAGE: &str =
    "cells forget [OPTIONS] <NAMESPACE> <PATTERN|--handle <HANDLE>|--source <SOURCE>|--file <FILE>|...>";

#[derive(Args, Default)]
pub struct Reflect {
    /// The cell
    pub namespace: String,
    /// Show instead all that is stored about this entity
    pub entity: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Run {
    /// Prolog files, consulted in order
    #[arg(required_unless_present = "goal")]
    pub files: Vec<PathBuf>,
    /// The goal. Several are proved in turn
    #[arg(short, long, allow_hyphen_values = true)]
    pub goal: Vec<String>,
    /// Follow the standard's syntax, flags and errors
    #[arg(long)]
    pub iso: bool,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Args)]
pub struct Mcp {
    /// List these tools too: names, families, or `all`
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    pub tools: Vec<String>,
    /// The most that one reply may take [default: 8000]
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(LEAST_BUDGET..))]
    pub token_budget: Option<u32>,
    /// Refuse every change
    #[arg(long)]
    pub read_only: bool,
    /// Refuse changes to rules and declarations
    #[arg(long)]
    pub facts_only: bool,
    /// The client's name in policy and in the audit log
    #[arg(long, value_name = "NAME", default_value = "local")]
    pub agent: String,
}

const LEAST_BUDGET: i64 = cells_platform::Budget::LEAST as i64;

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// Stop after this much time
    #[arg(long, value_name = "SECONDS")]
    pub max_seconds: Option<Seconds>,
    /// Stop after this many steps
    #[arg(long, value_name = "N")]
    pub max_steps: Option<NonZeroU64>,
    /// Stop when the proof takes this much memory
    #[arg(long, value_name = "MIB")]
    pub max_memory: Option<NonZeroU32>,
}

impl LimitOptions {
    pub fn apply_to(self, limits: &mut Limits) {
        limits.seconds = self.max_seconds.unwrap_or(limits.seconds);
        limits.steps = self.max_steps.unwrap_or(limits.steps);
        limits.memory_mib = self.max_memory.unwrap_or(limits.memory_mib);
    }
}

pub fn binding(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

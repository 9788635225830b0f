//! `cells watch`, and the commands for what a server serves and runs.

use cells_platform::live::Watcher;
use cells_platform::{Budget, Result};
use clap::{Args, Subcommand};
use serde_json::{Map, Value, json};

use crate::args::{Format, binding};
use crate::commands::Session;
use crate::output::{self, items};
use crate::table::Table;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Live {
    /// Print a goal's answers as they are gained and lost, or with no goal each change to the cell
    Watch(Watch),
    /// Set, list or remove actions that a server runs when a condition becomes true
    Triggers {
        #[command(subcommand)]
        command: Triggers,
        /// Print the tool's JSON
        #[arg(long, global = true)]
        json: bool,
    },
    /// Set, list or remove actions that a server runs on an interval
    Schedules {
        #[command(subcommand)]
        command: Schedules,
        /// Print the tool's JSON
        #[arg(long, global = true)]
        json: bool,
    },
    /// Serve a rule as an HTTP endpoint, or list or remove those that are served
    Reactor {
        #[command(subcommand)]
        command: Reactor,
        /// Print the tool's JSON
        #[arg(long, global = true)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Watch {
    /// The cell
    namespace: String,
    /// A Prolog goal
    goal: Option<String>,
    /// Give a variable a value: JSON if it is JSON, and otherwise an atom
    #[arg(long, value_name = "NAME=VALUE", value_parser = binding, requires = "goal")]
    bind: Vec<(String, Value)>,
    /// Go on from this revision
    #[arg(long, value_name = "N")]
    since: Option<u64>,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Named {
    /// The cell
    namespace: String,
    /// Its name in that cell
    name: String,
}

#[derive(Subcommand)]
pub enum Triggers {
    /// Store a trigger, in place of any of that name
    Set {
        #[command(flatten)]
        named: Named,
        /// The condition: a goal that changes nothing
        #[arg(long, value_name = "GOAL")]
        when: String,
        /// The goal to run for each answer that the condition gains
        then: String,
        /// Also fire for the answers that hold now
        #[arg(long)]
        initial: bool,
    },
    /// List a cell's triggers
    List { namespace: String },
    /// Remove a trigger
    Remove(Named),
}

#[derive(Subcommand)]
pub enum Schedules {
    /// Store a schedule, in place of any of that name
    Set {
        #[command(flatten)]
        named: Named,
        /// The time between steps
        #[arg(long, value_name = "SECONDS")]
        every: f64,
        /// The goal to run
        then: String,
        /// Stop after so many steps
        #[arg(long, value_name = "N")]
        times: Option<u64>,
    },
    /// List a cell's schedules
    List { namespace: String },
    /// Remove a schedule
    Remove(Named),
}

#[derive(Subcommand)]
pub enum Reactor {
    /// Serve a rule, and print its path
    Expose {
        /// The cell
        namespace: String,
        /// The predicate's name
        rule: String,
        /// For each argument, +name:type for an input or -name:type for an output
        #[arg(long, allow_hyphen_values = true)]
        modes: String,
        /// The end of the path. Default: the rule's name
        #[arg(long)]
        slug: Option<String>,
        /// Let a request carry facts of this predicate
        #[arg(long, value_name = "NAME/ARITY")]
        facts: Vec<String>,
        /// Also serve callers with no key. The cell must be pinned
        #[arg(long)]
        public: bool,
        /// The most public requests in a minute. Default: 600
        #[arg(long, value_name = "N", requires = "public")]
        ration: Option<u32>,
    },
    /// List the served rules
    List { namespace: Option<String> },
    /// Stop serving a rule
    Remove { slug: String },
}

const TRIGGER: &[&str] = &["name", "state", "fired", "failed", "when", "then", "error"];
const SCHEDULE: &[&str] = &["name", "state", "fired", "failed", "every", "then", "error"];
const EXPOSURE: &[&str] = &["path", "methods", "namespace", "rule", "modes"];

impl Live {
    pub fn prints_json(&self) -> bool {
        match self {
            Self::Watch(watch) => watch.format.json,
            Self::Triggers { json, .. } | Self::Schedules { json, .. } | Self::Reactor { json, .. } => *json,
        }
    }

    pub fn run(self, session: &Session) -> Result<()> {
        let prints_json = self.prints_json();
        let ((tool, arguments), columns) = match self {
            Self::Watch(watch) => return watch.run(session),
            Self::Triggers { command, .. } => (command.call(), TRIGGER),
            Self::Schedules { command, .. } => (command.call(), SCHEDULE),
            Self::Reactor { command, .. } => (command.call(), EXPOSURE),
        };
        let reply = session.platform.call(&session.caller, Budget::UNLIMITED, tool, arguments)?;
        if prints_json {
            return output::json(&reply);
        }
        let rows = match tool.split_once('.').map(|(_, verb)| verb) {
            Some("remove") => {
                return output::line(if reply["removed"] == true { "removed" } else { "there is none" });
            }
            Some("expose") => return output::line(text(&reply["path"])),
            Some("set") => vec![&reply],
            _ => reply.as_object().into_iter().flat_map(Map::values).flat_map(items).collect(),
        };
        let mut table = Table::new(columns);
        for row in rows {
            table.extend(&columns.iter().map(|column| text(&row[column])).collect::<Vec<_>>());
            warn_of_undefined(row);
        }
        output::print(|out| table.write(out))
    }
}

impl Triggers {
    fn call(self) -> (&'static str, Value) {
        match self {
            Self::Set { named: Named { namespace, name }, when, then, initial } => (
                "triggers.set",
                json!({"namespace": namespace, "name": name, "when": when, "then": then, "initial": initial}),
            ),
            Self::List { namespace } => ("triggers.list", json!({"namespace": namespace})),
            Self::Remove(it) => ("triggers.remove", json!({"namespace": it.namespace, "name": it.name})),
        }
    }
}

impl Schedules {
    fn call(self) -> (&'static str, Value) {
        match self {
            Self::Set { named: Named { namespace, name }, every, then, times } => (
                "schedules.set",
                json!({"namespace": namespace, "name": name, "every": every, "then": then, "times": times}),
            ),
            Self::List { namespace } => ("schedules.list", json!({"namespace": namespace})),
            Self::Remove(it) => ("schedules.remove", json!({"namespace": it.namespace, "name": it.name})),
        }
    }
}

impl Reactor {
    fn call(self) -> (&'static str, Value) {
        match self {
            Self::Expose { namespace, rule, modes, slug, facts, public, ration } => {
                let arguments = json!({
                    "namespace": namespace, "rule": rule, "modes": modes, "slug": slug, "facts": facts,
                    "public": public, "ration": ration.map(|requests| json!({"requests": requests})),
                });
                ("reactor.expose", arguments)
            }
            Self::List { namespace } => ("reactor.list", json!({"namespace": namespace})),
            Self::Remove { slug } => ("reactor.remove", json!({"slug": slug})),
        }
    }
}

impl Watch {
    /// Goes on until the process is ended.
    fn run(self, Session { platform, caller, .. }: &Session) -> Result<()> {
        let arguments = json!({
            "namespace": self.namespace, "prolog": self.goal, "bindings": Map::from_iter(self.bind),
            "since": self.since, "wait": 60,
        });
        let (mut watcher, mut is_first) = (Watcher::new(platform, caller, arguments)?, true);
        loop {
            let reply = watcher.wait(platform, caller, Budget::UNLIMITED)?;
            let (lines, is_reset) = (lines(&reply), reply["reset"] == true);
            if is_first {
                warn_of_undefined(&reply);
            }
            if self.format.json && (is_reset || !lines.is_empty()) {
                output::json(&reply)?;
            } else if is_reset && (!is_first || self.since.is_some()) {
                output::line(format_args!("{} reset", reply["revision"]))?;
            }
            if !self.format.json {
                lines.iter().try_for_each(output::line)?;
            }
            is_first = false;
        }
    }
}

/// A line for each row or clause that went or came, which starts with its revision.
fn lines(reply: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for part in items(&reply["changes"]).chain([reply]) {
        let revision = &part["revision"];
        for (list, sign) in [("lost", '-'), ("removed", '-'), ("gained", '+'), ("added", '+')] {
            lines.extend(items(&part[list]).map(|item| format!("{revision} {sign} {}", row(item))));
        }
        if part["complete"] == false {
            lines.push(format!(
                "{revision} … {} added and {} removed in all",
                part["added_count"], part["removed_count"]
            ));
        }
    }
    lines
}

fn row(item: &Value) -> String {
    match item.as_object() {
        None => text(item),
        Some(values) if values.is_empty() => "true".into(),
        Some(values) => {
            let pairs: Vec<String> = values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            pairs.join(", ")
        }
    }
}

fn warn_of_undefined(reply: &Value) {
    items(&reply["undefined"])
        .for_each(|it| eprintln!("warning: {} is not defined yet, so it has no answers", text(it)));
}

/// A value of a listing, on one line.
fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(" "),
        Value::Object(error) => error.get("message").map(text).unwrap_or_default(),
        other => other.to_string(),
    }
}

//! The commands that look after a cell: its sources, its history and its vocabulary.

use std::io::{self, Write};

use cells_platform::tools::logic::{self, Entity, Layout, Namespace, Reflected, Removed};
use cells_platform::{Committed, Difference, Result};
use clap::{ArgGroup, Args, Subcommand};
use serde::Serialize;
use serde_json::Value;

use crate::args::Format;
use crate::commands::Session;
use crate::output::{self, count};
use crate::table::Table;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Memory {
    /// List a cell's sources, or those that a goal rests on
    Sources {
        #[command(flatten)]
        on: On,
        /// A fact or a conclusion
        goal: Option<String>,
    },
    /// List the commits to a cell, with what each added and removed
    Changes {
        #[command(flatten)]
        on: On,
        /// A revision, a time or a snapshot
        #[arg(long, value_name = "WHEN")]
        since: Option<String>,
    },
    /// Show the net difference between two points in a cell's history
    Diff {
        #[command(flatten)]
        on: On,
        /// A snapshot, a revision or a time
        from: String,
        /// Another [default: now]
        to: Option<String>,
    },
    /// List a cell's snapshots, make one, or go back to one
    Snapshot {
        #[command(flatten)]
        on: On,
        name: Option<String>,
        /// Make the cell hold what it did at this snapshot, revision or time
        #[arg(long, requires = "name", conflicts_with = "delete")]
        restore: bool,
        /// Delete the snapshot
        #[arg(long, requires = "name")]
        delete: bool,
    },
    /// Rename a predicate, an attribute or an entity, or merge it into another
    Rename(Rename),
}

#[derive(Args)]
pub struct On {
    /// The cell
    pub namespace: String,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
#[command(group(ArgGroup::new("kind")))]
pub struct Rename {
    #[command(flatten)]
    on: On,
    /// A predicate, such as needs/2
    from: String,
    /// Its new name
    to: String,
    /// FROM is the name of an attribute, a metric or a relation
    #[arg(long, group = "kind")]
    attribute: bool,
    /// FROM is an entity
    #[arg(long, group = "kind")]
    entity: bool,
    /// Allow a new name that is in use, and make the two one
    #[arg(long)]
    merge: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl On {
    fn cell(&self) -> Namespace {
        Namespace(self.namespace.clone())
    }
}

/// Prints a reply as JSON, or for a person.
pub fn show<T: Serialize>(
    format: Format,
    reply: &T,
    write: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
) -> Result<()> {
    if format.json { output::json(reply) } else { output::print(|out| write(out, reply)) }
}

/// A whole number as JSON writes it is that number, and anything else a name.
pub fn entity(text: &str) -> Entity {
    Entity(serde_json::from_str(text).ok().filter(Value::is_i64).unwrap_or_else(|| text.into()))
}

impl Memory {
    pub fn prints_json(&self) -> bool {
        let (Self::Sources { on, .. }
        | Self::Changes { on, .. }
        | Self::Diff { on, .. }
        | Self::Snapshot { on, .. }
        | Self::Rename(Rename { on, .. })) = self;
        on.format.json
    }

    pub fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Sources { on, goal } => {
                let columns = if goal.is_some() {
                    ["source", "essential", "clauses"]
                } else {
                    ["source", "clauses", "time"]
                };
                let reply = session.run(logic::Sources {
                    namespace: on.cell(),
                    prolog: goal,
                    ..Default::default()
                })?;
                show(on.format, &reply, |out, reply| match reply["holds"] == false {
                    true => writeln!(out, "the goal does not hold"),
                    false => write_records(out, &columns, &reply["sources"]),
                })
            }
            Self::Changes { on, since } => {
                let list = session.run(logic::Changes {
                    namespace: on.cell(),
                    since: since.map(Into::into),
                    limit: None,
                })?;
                if list.changes.is_empty() && list.next == 0 {
                    crate::commands::note_unwritten(&on.cell());
                }
                show(on.format, &list, |out, list| {
                    for commit in &list.changes {
                        writeln!(
                            out,
                            "revision {} at {} {}",
                            commit.revision,
                            commit.time,
                            commit.sources.join(", ")
                        )?;
                        write_difference(out, &commit.difference)?;
                    }
                    if list.complete { Ok(()) } else { writeln!(out, "go on with --since {}", list.next) }
                })
            }
            Self::Diff { on, from, to } => {
                let diff = logic::Diff {
                    namespace: on.cell(),
                    from: from.into(),
                    to: to.map(Into::into),
                    limit: Some(usize::MAX),
                };
                show(on.format, &session.run(diff)?, |out, done| write_difference(out, &done.outcome))
            }
            Self::Snapshot { on, name: Some(name), restore: true, .. } => {
                let (namespace, expected_revision) = (on.cell(), Default::default());
                let done = session.run(logic::Restore {
                    namespace,
                    name: name.into(),
                    dry_run: false,
                    expected_revision,
                })?;
                show(on.format, &done, |out, Committed { outcome, revision }| {
                    writeln!(out, "restored revision {} (revision {revision})", outcome.restored_revision)?;
                    outcome
                        .revoked
                        .iter()
                        .try_for_each(|rule| writeln!(out, "left out, as revoked: {rule}"))?;
                    write_difference(out, &outcome.difference)
                })
            }
            Self::Snapshot { on, name, delete, .. } => {
                let list = session.run(logic::Snapshot {
                    namespace: on.cell(),
                    name,
                    delete,
                    ..Default::default()
                })?;
                show(on.format, &list, |out, list| {
                    write_records(out, &["name", "revision", "time"], &serde_json::to_value(&list.snapshots)?)
                })
            }
            Self::Rename(rename) => rename.run(session),
        }
    }
}

impl Rename {
    fn run(self, session: &Session) -> Result<()> {
        let done = session.run(logic::Rename {
            namespace: self.on.cell(),
            predicate: (!self.attribute && !self.entity).then(|| self.from.clone()),
            attribute: self.attribute.then(|| self.from.clone()),
            entity: self.entity.then(|| entity(&self.from)),
            to: if self.entity { entity(&self.to) } else { Entity(self.to.into()) },
            merge: self.merge,
            dry_run: self.dry_run,
            expected_revision: Default::default(),
        })?;
        show(self.on.format, &done, |out, Committed { outcome, revision }| {
            let (verb, changed) = (if self.dry_run { "would rewrite" } else { "rewrote" }, &outcome.changed);
            let (facts, rules) = (count(changed.facts, "fact"), count(changed.rules.len() as u64, "rule"));
            writeln!(
                out,
                "{verb} {facts} and {rules}, of which {} already known (revision {revision})",
                outcome.folded
            )?;
            changed.rules.iter().try_for_each(|it| writeln!(out, "  {}: {}", it.namespace, it.rule))?;
            changed
                .uncertain
                .iter()
                .try_for_each(|it| writeln!(out, "has the old name as data, so check it: {}", it.rule))
        })
    }
}

fn write_records(out: &mut dyn Write, columns: &[&str], records: &Value) -> io::Result<()> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let field = |value: &Value| {
        value
            .as_array()
            .map_or_else(|| text(value), |all| all.iter().map(text).collect::<Vec<_>>().join("; "))
    };
    let mut table = Table::new(columns);
    for record in output::items(records) {
        table.extend(&columns.iter().map(|column| field(&record[column])).collect::<Vec<_>>());
    }
    table.write(out)
}

fn write_difference(out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
    let sides = [
        ('-', &difference.removed, difference.removed_count),
        ('+', &difference.added, difference.added_count),
    ];
    for (sign, clauses, all) in sides {
        clauses.iter().try_for_each(|clause| writeln!(out, "{sign} {clause}"))?;
        if all > clauses.len() as u64 {
            writeln!(out, "{sign} ... {} not listed", count(all - clauses.len() as u64, "clause"))?;
        }
    }
    Ok(())
}

pub fn write_removed(out: &mut dyn Write, done: &Committed<Removed>, dry_run: bool) -> io::Result<()> {
    let (verbs, retracted, sample) = match &done.outcome {
        Removed::Forgotten { forgotten, .. } => {
            (["removed", "would remove"], forgotten.retracted, &forgotten.sample)
        }
        Removed::Erased(erased) => (["erased", "would erase"], erased.retracted, &erased.sample),
    };
    writeln!(
        out,
        "{} {} (revision {})",
        verbs[usize::from(dry_run)],
        count(retracted, "clause"),
        done.revision
    )?;
    sample.iter().try_for_each(|clause| writeln!(out, "  {clause}"))?;
    if !sample.is_empty() && retracted > sample.len() as u64 {
        writeln!(out, "  and {} more", retracted - sample.len() as u64)?;
    }
    match &done.outcome {
        Removed::Forgotten { diff, .. } => {
            for (heading, rows) in
                diff.iter().flat_map(|diff| [("lost", &diff.lost), ("gained", &diff.gained)])
            {
                writeln!(out, "{heading} {}", count(rows.len() as u64, "answer"))?;
                if let Some(first) = rows.first().filter(|first| !first.is_empty()) {
                    write_records(
                        out,
                        &first.keys().map(String::as_str).collect::<Vec<_>>(),
                        &rows.clone().into(),
                    )?;
                }
            }
            Ok(())
        }
        Removed::Erased(erased) => {
            erased
                .still_mentioned
                .iter()
                .try_for_each(|handle| writeln!(out, "still mentioned in the clause {handle}"))?;
            erased.not_reached.iter().try_for_each(|place| writeln!(out, "not reached: {place}"))
        }
    }
}

pub fn write_entity(out: &mut dyn Write, reflected: &Reflected) -> io::Result<()> {
    write_records(out, &["clause", "sources"], &serde_json::to_value(reflected)?["facts"])
}

/// Prints the facts of a predicate, or with none named the entities, as CSV.
pub fn export_csv(session: &Session, namespace: Namespace, predicate: Option<String>) -> Result<()> {
    let table =
        session.run(logic::Tabulate { namespace, predicate, format: Layout::Csv, ..Default::default() })?;
    output::print(|out| out.write_all(table["csv"].as_str().unwrap_or_default().as_bytes()))
}

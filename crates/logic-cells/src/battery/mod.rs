//! `cells battery`: the `batteries.*` tools, and the commands for authors, which open no store.

mod lint;
mod new;
mod sign;
mod test;
mod vendor;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use cells_platform::batteries::{Battery, Registries, Registry, folder, is_same_id};
use cells_platform::tools::batteries::{self as tools, Description};
use cells_platform::tools::logic::Namespace;
use cells_platform::{Code, Error, Result, Settings, home};
use cells_syntax::Indicator;
use clap::{Args, Subcommand};
use serde::Serialize;

use crate::args::{Format, LimitOptions};
use crate::commands::Session;
use crate::table::Table;
use crate::{NO_ANSWER, diagnostic, output};

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find batteries, or list them all
    #[command(alias = "list")]
    Search {
        words: Vec<String>,
        /// Only this category
        #[arg(long)]
        category: Option<String>,
        /// The most to give
        #[arg(long, value_name = "N")]
        limit: Option<NonZeroUsize>,
        #[command(flatten)]
        format: Format,
    },
    /// Show a battery's predicates, the facts that it reads, and an example
    Describe {
        id: String,
        /// Also print its source
        #[arg(long)]
        rules: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Install batteries in a cell, with those that they require
    Install {
        namespace: String,
        #[arg(required = true)]
        ids: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
    /// List a cell's batteries
    Installed {
        namespace: String,
        #[command(flatten)]
        format: Format,
    },
    /// Remove a battery from a cell. Your own facts stay
    Remove(InCell),
    /// Try a battery's predicates on a cell's data
    Validate(InCell),
    /// Start a battery in a new folder, which gives it its id
    New { folder: PathBuf },
    /// Check batteries: what they call, whether they are portable, and their manifests
    Lint(Folders),
    /// Run the examples and tests of batteries
    Test(test::Test),
    /// Lint and sign the batteries under a folder, and write its registry.json
    Sign(sign::Sign),
    /// Copy batteries into a Prolog project, under a lockfile. With no id, check what is there
    Vendor(vendor::Vendor),
}

#[derive(Args)]
struct InCell {
    namespace: String,
    id: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
struct Folders {
    /// Batteries, or folders above them
    #[arg(default_value = ".")]
    folders: Vec<PathBuf>,
}

impl Options {
    pub fn prints_json(&self) -> bool {
        use Command::{Describe, Install, Installed, Remove, Search, Validate};
        match &self.command {
            Search { format, .. }
            | Describe { format, .. }
            | Install { format, .. }
            | Installed { format, .. } => format.json,
            Remove(it) | Validate(it) => it.format.json,
            _ => false,
        }
    }

    pub fn run(self) -> Result<ExitCode> {
        Ok(if self.command.run()? { ExitCode::SUCCESS } else { NO_ANSWER.into() })
    }
}

impl Command {
    /// Says whether it found what it looked for, and nothing wrong.
    fn run(self) -> Result<bool> {
        let session = || Session::open(LimitOptions::default());
        match self {
            Self::Search { words, category, limit, format } => {
                let query = Some(words.join(" "));
                let found = session()?.run(tools::Search { query, category, limit, ..Default::default() })?;
                found
                    .warnings
                    .iter()
                    .for_each(|warning| diagnostic::note(format_args!("warning: {warning}")));
                let rows = found.results.iter().map(|it| &it.listing);
                let rows = rows.map(|it| [&it.id, &it.version, &it.category, &it.description]);
                show(format, &found, |out| table(out, ["battery", "version", "category", "purpose"], rows))?;
                Ok(found.total > 0)
            }
            Self::Describe { id, rules, format } => {
                let description = session()?.run(tools::Describe { id, include_rules: rules })?;
                show(format, &description, |out| describe(out, &description))
            }
            Self::Install { namespace, ids, format } => {
                let install =
                    tools::InstallMany { namespace: Namespace(namespace), ids, ..Default::default() };
                let done = session()?.run(install)?;
                show(format, &done, |out| {
                    let mut results = done.outcome.results.iter();
                    results.try_for_each(|it| {
                        writeln!(out, "{} {} {}", it.id, it.version, it.status.replace('_', " "))
                    })
                })
            }
            Self::Installed { namespace, format } => {
                let held = session()?.run(tools::Installed { namespace: Namespace(namespace) })?;
                show(format, &held, |out| {
                    held.batteries.iter().try_for_each(|it| writeln!(out, "{} {}", it.id, it.version))
                })
            }
            Self::Remove(InCell { namespace, id, format }) => {
                let remove =
                    tools::Remove { namespace: Namespace(namespace), id: id.clone(), ..Default::default() };
                let done = session()?.run(remove)?;
                show(format, &done, |out| match done.outcome.removed {
                    true => writeln!(out, "removed {id} (revision {})", done.revision),
                    false => writeln!(out, "{id} is not installed"),
                })?;
                Ok(done.outcome.removed)
            }
            Self::Validate(InCell { namespace, id, format }) => {
                let found = session()?.run(tools::Validate {
                    namespace: Namespace(namespace),
                    id,
                    produce_ctc: false,
                })?;
                let rows = found.predicates.iter();
                let rows =
                    rows.map(|it| [&*it.predicate, it.status, it.message.as_deref().unwrap_or_default()]);
                show(format, &found, |out| {
                    table(out, ["predicate", "status", "why"], rows)?;
                    found.recommendations.iter().try_for_each(|advice| writeln!(out, "{advice}"))?;
                    writeln!(out, "{}", found.overall)
                })?;
                Ok(matches!(found.overall, "pass" | "partial"))
            }
            Self::New { folder } => new::run(&folder).map(|()| true),
            Self::Lint(folders) => lint::run(&Workshop::open(&folders.folders)?),
            Self::Test(test) => test.run(),
            Self::Sign(sign) => sign.run(),
            Self::Vendor(vendor) => vendor.run(),
        }
    }
}

fn show(
    format: Format,
    reply: &impl Serialize,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<bool> {
    if format.json { output::json(reply) } else { output::print(write) }.map(|()| true)
}

/// Prints nothing where there are no rows.
fn table<const N: usize>(
    out: &mut dyn Write,
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [impl AsRef<str>; N]>,
) -> io::Result<()> {
    let (mut table, is_empty) = (Table::new(&headings), rows.len() == 0);
    rows.for_each(|row| table.extend(&row));
    if is_empty { Ok(()) } else { table.write(out) }
}

fn describe(out: &mut dyn Write, battery: &Description) -> io::Result<()> {
    let listing = &battery.summary.listing;
    writeln!(out, "{} {}: {}\n{}", listing.id, listing.version, listing.title, listing.description)?;
    if !listing.requires.is_empty() {
        writeln!(out, "Requires {}.", listing.requires.join(", "))?;
    }
    let mut docs = battery.predicate_docs.iter().chain(&battery.fact_shapes);
    docs.try_for_each(|it| writeln!(out, "\n{}\n  {}", it.signature, it.doc))?;
    writeln!(out)?;
    let rows = battery.fact_schema.iter().map(|it| {
        [
            format!("{}({}, {}, _)", it.kind, it.role, it.name),
            it.r#type.clone(),
            it.presence.clone(),
            it.note.clone(),
        ]
    });
    table(out, ["fact", "type", "presence", "meaning"], rows)?;
    let sources = battery.rules.iter().flatten().map(|file| &file.text);
    battery.example.iter().chain(sources).try_for_each(|text| write!(out, "\n{text}"))
}

/// The batteries that an author is working on, in front of the registries.
#[derive(Debug)]
struct Workshop {
    own: Vec<(PathBuf, Arc<Battery>)>,
    registries: Registries,
}

impl Workshop {
    fn open(roots: &[PathBuf]) -> Result<Self> {
        let mut own: Vec<(PathBuf, Arc<Battery>)> = Vec::new();
        for root in roots {
            let found = folder::find(root)?;
            if found.is_empty() {
                return Err(Error::new(Code::NotFound, format!("there is no battery in {}", root.display()))
                    .hint("a battery is a folder with a .pl file that states battery_module/3: see cells battery new"));
            }
            for path in found {
                let battery = folder::read(&path)?;
                if let Some((other, _)) = own.iter().find(|(_, it)| it.id == battery.id) {
                    let message =
                        format!("{} and {} both hold `{}`", other.display(), path.display(), battery.id);
                    return Err(Error::new(Code::InvalidFile, message));
                }
                own.push((path, battery.into()));
            }
        }
        let home = home()?;
        Ok(Self { own, registries: Registries::new(&home, &Settings::read(&home)?.registry)? })
    }
}

impl Registry for Workshop {
    fn find(&self, id: &str) -> Result<Arc<Battery>> {
        let own = self.own.iter().find(|(_, battery)| is_same_id(&battery.id, id));
        own.map_or_else(|| self.registries.find(id), |(_, battery)| Ok(battery.clone()))
    }

    /// A test must not pass on a battery that it forgot to require.
    fn providers(&self, _: &Indicator) -> Vec<String> {
        Vec::new()
    }
}

fn write_file(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.and_then(|()| std::fs::write(path, text)).map_err(|cause| unwritable(path, cause))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::new(Code::Io, format!("cannot write {}: {cause}", path.display()))
}

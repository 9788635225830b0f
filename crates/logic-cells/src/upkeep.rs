//! The commands that look after the whole store.

use std::path::PathBuf;
use std::process::ExitCode;

use cells_platform::{Result, Settings, TextFile, home, operations};
use clap::Subcommand;
use serde_json::json;

use crate::args::Format;
use crate::diagnostic;
use crate::output::{self, count};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Upkeep {
    /// Copy the whole store into a folder, while others go on writing
    Backup {
        /// A folder that holds no store. It is made if need be
        folder: PathBuf,
        /// Copy the master key too. Whoever has the folder can then read it
        #[arg(long)]
        with_key: bool,
    },
    /// Copy a backup into a home or a database that holds no store
    Restore {
        folder: PathBuf,
        /// The master key that the backup was made under [default: the home's, or the backup's own]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
    /// Move the whole store between SQLite and PostgreSQL, verify it, and close the old one
    Migrate {
        /// The postgres:// URL of an empty database, or `sqlite` for the file in the home
        #[arg(value_parser = database, required_unless_present = "undo")]
        to: Option<String>,
        /// Open the old store again, as it was when it was moved
        #[arg(long, conflicts_with = "to")]
        undo: bool,
    },
    /// Say where the data lives, and check it, the keys and the engines
    Doctor(Format),
    /// Wrap every cell's key under a new master key
    RotateKey {
        /// Where CELLS_MASTER_KEY is set: a file with the key that is to succeed it, or -
        #[arg(long, value_name = "FILE")]
        new_key: Option<PathBuf>,
    },
}

const SQLITE: &str = "sqlite";

fn database(text: &str) -> Result<String, &'static str> {
    let is_known = text == SQLITE || ["postgres://", "postgresql://"].iter().any(|it| text.starts_with(it));
    is_known.then(|| text.into()).ok_or("give a postgres:// URL, or `sqlite`")
}

impl Upkeep {
    pub fn run(self) -> Result<ExitCode> {
        let home = home()?;
        let settings = || Settings::read(&home);
        let held = |cells, clauses| format!("{} with {}", count(cells, "cell"), count(clauses, "clause"));
        match self {
            Self::Backup { folder, with_key } => {
                let copy = operations::backup(&home, &settings()?, &folder, with_key)?;
                output::line(format_args!(
                    "copied {} to {}",
                    held(copy.cells, copy.clauses),
                    folder.display()
                ))?;
                if !with_key {
                    diagnostic::note(
                        "note: the backup cannot be read without the master key: keep a copy of that elsewhere",
                    );
                }
            }
            Self::Restore { folder, key } => {
                let copy = operations::restore(&home, &settings()?, &folder, key.as_deref())?;
                output::line(format_args!("restored {}", held(copy.cells, copy.clauses)))?;
            }
            Self::Migrate { to: None, .. } => {
                output::line(match operations::undo_migration(&home, &settings()?)? {
                    true => {
                        "the store is open again. It lacks whatever was written to its copy: stop using that"
                    }
                    false => "this store is open already",
                })?;
            }
            Self::Migrate { to: Some(to), .. } => {
                let url = Some(&*to).filter(|&to| to != SQLITE);
                let (copy, place) = operations::migrate(&home, &settings()?, url)?;
                output::line(format_args!(
                    "copied {} to {place}, and verified",
                    held(copy.cells, copy.clauses)
                ))?;
                let step = if url.is_some() {
                    "set CELLS_DATABASE_URL to that URL"
                } else {
                    "unset CELLS_DATABASE_URL"
                };
                diagnostic::note(format_args!(
                    "note: now {step} for every process. The old store is closed, until `cells migrate --undo`"
                ));
            }
            Self::RotateKey { new_key } => {
                let next = new_key.map(|file| TextFile::read(&file)).transpose()?;
                operations::rotate_master_key(&home, &settings()?, next.as_ref().map(|file| &*file.text))?;
                output::line(match next {
                    Some(_) => {
                        "rotated: set CELLS_MASTER_KEY to the new key, and keep the old one for earlier backups"
                    }
                    None => "rotated: the old key stays beside the new one, for earlier backups",
                })?;
            }
            Self::Doctor(format) => {
                let findings = operations::doctor(&home);
                let is_sound = findings.iter().all(|finding| finding.ok);
                if format.json {
                    output::json(&json!({"ok": is_sound, "checks": findings}))?;
                } else {
                    let verdict = |ok| if ok { "ok" } else { "FAULT" };
                    findings.iter().try_for_each(|it| {
                        output::line(format_args!("{:<6}{:<14}{}", verdict(it.ok), it.check, it.detail))
                    })?;
                }
                return Ok(if is_sound { ExitCode::SUCCESS } else { crate::ERROR.into() });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

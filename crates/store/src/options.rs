//! Where a store is, and how much it keeps.

use std::path::PathBuf;
use std::time::Duration;

use crate::{Time, ago, is_ahead};

/// How to open a store.
#[derive(Clone)]
pub struct Options {
    /// The directory of the SQLite database and of the master key.
    pub home: PathBuf,
    /// A PostgreSQL database to use in place of SQLite.
    pub database_url: Option<String>,
    /// Sixty-four hexadecimal digits to use in place of the key file.
    pub master_key: Option<String>,
    /// The most connections to the database that this process opens.
    pub connections: usize,
    /// The most bytes of clauses in one cell.
    pub quota: u64,
    /// For the history of each cell.
    pub history: Retention,
    /// For the log of the whole store.
    pub log: Retention,
}

/// What is older than `age` goes, and then the oldest goes until the rest fits `bytes`.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub age: Duration,
    pub bytes: u64,
    /// Nothing this young goes for want of room, so that a read in progress keeps its revision.
    pub grace: Duration,
}

impl Retention {
    /// Whether the oldest thing, written at `time`, stays while all take `size` bytes.
    pub(crate) fn keeps(&self, time: Time, size: u64) -> bool {
        time > ago(self.age) && (size <= self.bytes || (time > ago(self.grace) && !is_ahead(time)))
    }
}

impl Options {
    pub fn new(home: impl Into<PathBuf>) -> Self {
        let week =
            |bytes| Retention { age: Duration::from_hours(7 * 24), bytes, grace: Duration::from_mins(1) };
        Self {
            home: home.into(),
            database_url: None,
            master_key: None,
            connections: 16,
            quota: 4 << 30,
            history: week(256 << 20),
            log: week(2 << 30),
        }
    }

    /// As [`Self::new`], with what `CELLS_DATABASE_URL` and `CELLS_MASTER_KEY` say.
    pub fn from_env(home: impl Into<PathBuf>) -> Self {
        let variable = |name| {
            let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
            Some(value.to_string_lossy().into_owned())
        };
        Self {
            database_url: variable("CELLS_DATABASE_URL"),
            master_key: variable("CELLS_MASTER_KEY"),
            ..Self::new(home)
        }
    }
}

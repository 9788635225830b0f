//! SQLite: one file that any number of processes share.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::ffi::SQLITE_CONSTRAINT_TRIGGER;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql, params_from_iter};

use super::{Connect, Connection, Field, News, Param, Purpose, Tuple, wal};
use crate::seal::{Name, random_id};
use crate::{Error, Result, system};

const FILE: &str = "cells.db";
const LOG: &str = "cells.db-wal";
pub const PAGE: usize = 8192;
const PAUSE: Duration = Duration::from_micros(200);
/// How long a writer waits for the database's lock.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long it waits for its turn to ask, in case the one before it has been stopped.
const COURTESY: Duration = Duration::from_secs(2);
/// How often a listener looks for other processes' commits.
const POLL: Duration = Duration::from_millis(20);
/// A process that finds the database unused reads the whole write-ahead log, so that is left short.
const SHORT_LOG: u64 = 512 << 10;

pub fn connector(home: &Path) -> Result<(String, Connect)> {
    let home = std::path::absolute(home).map_err(Error::writing(home))?;
    if wal::is_damaged(&home.join(LOG)) {
        return Err(Error::Damaged(format!("{} fails its checksum", home.join(LOG).display())));
    }
    Ok((home.join(FILE).display().to_string(), Box::new(move || Ok(Box::new(Sqlite::open(&home)?)))))
}

struct Sqlite {
    connection: rusqlite::Connection,
    home: PathBuf,
    /// Open from the first write on.
    turnstile: Option<File>,
    /// What the last look for news saw.
    data_version: Option<i64>,
}

impl Sqlite {
    fn open(home: &Path) -> Result<Self> {
        let path = home.join(FILE);
        if !path.exists() {
            create(home)?;
        }
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let configure = || {
            let mut connection = rusqlite::Connection::open_with_flags(&path, flags)?;
            connection.set_prepared_statement_cache_capacity(96);
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            wait_for_locks(&mut connection, PATIENCE)?;
            connection.execute_batch(
                "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
                 PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16777216",
            )?;
            Ok(connection)
        };
        Ok(Self {
            connection: configure().map_err(explain(home))?,
            home: home.into(),
            turnstile: None,
            data_version: None,
        })
    }

    /// SQLite's lock favours whoever held it last. So a writer holds the turnstile while it waits, and one that
    /// has just committed cannot ask again before the waiter is in.
    fn begin_in_turn(&mut self) -> Result<()> {
        let turnstile = match self.turnstile.take() {
            Some(file) => file,
            None => {
                self.shorten_log();
                system::open_private(&self.home.join("cells.lock")).map_err(Error::writing(&self.home))?
            }
        };
        let start = Instant::now();
        while matches!(turnstile.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < COURTESY {
            sleep(PAUSE);
        }
        let begun = self.execute("BEGIN IMMEDIATE", &[]);
        // Closing the file also unlocks it.
        self.turnstile = turnstile.unlock().is_ok().then_some(turnstile);
        begun.map(drop)
    }

    /// Never waits: if another process is at work, it is that one's job.
    fn shorten_log(&mut self) {
        let log = std::fs::metadata(self.home.join(LOG));
        if log.is_ok_and(|log| log.len() > SHORT_LOG) {
            let _ = self.empty_log(Duration::ZERO);
        }
    }

    fn empty_log(&mut self, patience: Duration) -> Result<()> {
        let start = Instant::now();
        // A checkpoint keeps writers out while it waits for readers, so it waits in short spells.
        wait_for_locks(&mut self.connection, patience.min(POLL)).map_err(explain(&self.home))?;
        let outcome = loop {
            match self.query("PRAGMA wal_checkpoint(TRUNCATE)", &[]) {
                Ok(rows) if rows.iter().all(|row| row.int(0) == 0) => break Ok(()),
                Ok(_) if start.elapsed() < patience => sleep(POLL),
                other => break other.and(Err(Error::NotScrubbed)),
            }
        };
        wait_for_locks(&mut self.connection, PATIENCE).map_err(explain(&self.home)).and(outcome)
    }
}

/// Makes the file aside, because processes that turn one file to write-ahead logging at once fail each other.
fn create(home: &Path) -> Result<()> {
    let draft = home.join(format!("{FILE}.{:x}", random_id()));
    system::create_private_directory(home)
        .and_then(|()| system::open_private(&draft))
        .map_err(Error::writing(home))?;
    let formatted = rusqlite::Connection::open(&draft)
        .and_then(|new| new.execute_batch(&format!("PRAGMA page_size = {PAGE}; PRAGMA journal_mode = WAL")))
        .map_err(explain(home));
    let linked = formatted.and_then(|()| match std::fs::hard_link(&draft, home.join(FILE)) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(Error::writing(home)(error)),
        _ => Ok(()),
    });
    let tidied = std::fs::remove_file(&draft).and_then(|()| system::sync_directory(home));
    linked.and(tidied.map_err(Error::writing(home)))
}

fn wait_for_locks(connection: &mut rusqlite::Connection, patience: Duration) -> rusqlite::Result<()> {
    let mut start = Instant::now();
    connection.busy_handler(Some(move |attempts| {
        if attempts == 0 {
            start = Instant::now();
        }
        let waits = start.elapsed() < patience;
        if waits {
            sleep(PAUSE);
        }
        waits
    }))
}

fn explain(home: &Path) -> impl Fn(rusqlite::Error) -> Error {
    move |error| match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Error::Busy,
        _ if error.sqlite_error().is_some_and(|it| it.extended_code.get() == SQLITE_CONSTRAINT_TRIGGER) => {
            Error::Moved(error.to_string())
        }
        Some(ErrorCode::DiskFull) => Error::Full,
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            Error::ReadOnly(home.into())
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            Error::Damaged(format!("{}: {error}", home.join(FILE).display()))
        }
        Some(ErrorCode::SystemIoFailure) => {
            Error::Failed(format!("{}: {error}; is the disk full?", home.join(FILE).display()))
        }
        _ => Error::Failed(format!("{}: {error}", home.join(FILE).display())),
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, assign: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Int(value) => value.to_sql(assign),
            Self::Bytes(bytes) => bytes.to_sql(assign),
        }
    }
}

impl Connection for Sqlite {
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        let changed =
            self.connection.prepare_cached(sql).and_then(|mut it| it.execute(params_from_iter(params)));
        changed.map(|count| count as u64).map_err(explain(&self.home))
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Tuple>> {
        let run = || {
            let mut statement = self.connection.prepare_cached(sql)?;
            let width = statement.column_count();
            let field = |value: ValueRef<'_>| match value {
                ValueRef::Integer(value) => Field::Int(value),
                ValueRef::Blob(bytes) | ValueRef::Text(bytes) => Field::Bytes(bytes.into()),
                ValueRef::Null | ValueRef::Real(_) => Field::Null,
            };
            let rows = statement.query_map(params_from_iter(params), |row| {
                (0..width).map(|column| row.get_ref(column).map(field)).collect::<Result<_, _>>().map(Tuple)
            })?;
            rows.collect::<Result<_, _>>()
        };
        run().map_err(explain(&self.home))
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(explain(&self.home))
    }

    fn define(&mut self, sql: &str) -> Result<()> {
        self.script(sql)
    }

    fn has_table(&mut self, name: &str) -> Result<bool> {
        // A file that was cut to nothing would pass for a new database.
        if self.query("PRAGMA journal_mode", &[])?.iter().any(|mode| mode.bytes(0) != b"wal") {
            return Err(Error::Damaged(format!("{} is not a store", self.home.join(FILE).display())));
        }
        Ok(!self.query(&format!("SELECT 1 FROM sqlite_schema WHERE name = '{name}'"), &[])?.is_empty())
    }

    fn refuse_writes(&mut self, table: &str, place: Option<&str>) -> Result<()> {
        ["INSERT", "UPDATE", "DELETE"].iter().try_for_each(|verb| {
            self.script(&format!("DROP TRIGGER IF EXISTS moved_{table}_{verb}"))?;
            let Some(place) = place else { return Ok(()) };
            self.script(&format!(
                "CREATE TRIGGER moved_{table}_{verb} BEFORE {verb} ON {table} BEGIN SELECT RAISE(ABORT, {place}); END"
            ))
        })
    }

    fn begin(&mut self, purpose: Purpose) -> Result<()> {
        if purpose == Purpose::Read { self.script("BEGIN") } else { self.begin_in_turn() }
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT", &[]).map(drop)
    }

    fn announce(&mut self, _: Name) {}

    fn listen(&mut self) -> Result<News> {
        sleep(POLL);
        let version = self.query("PRAGMA data_version", &[])?.pop().map(|row| row.int(0));
        Ok(if std::mem::replace(&mut self.data_version, version) == version {
            News::Of(Vec::new())
        } else {
            News::Any
        })
    }

    fn tidy(&mut self) -> Result<()> {
        self.query("PRAGMA wal_checkpoint(PASSIVE)", &[]).map(drop)
    }

    fn scrub(&mut self) -> Result<()> {
        self.empty_log(PATIENCE)
    }

    fn faults(&mut self) -> Result<Vec<String>> {
        let lines = self.query("PRAGMA integrity_check", &[])?;
        let lines = lines.iter().map(|line| String::from_utf8_lossy(line.bytes(0)).into_owned());
        Ok(lines.filter(|line| line != "ok").collect())
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        if self.turnstile.is_some() {
            self.shorten_log();
        }
    }
}

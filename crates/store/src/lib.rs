//! Encrypted, revisioned storage for cells, on SQLite or PostgreSQL.
//!
//! Every call blocks. Any number of threads and processes may use one store at once.
//!
//! ```
//! use cells_store::{Options, Scope, Source, Store};
//!
//! # let home = tempfile::tempdir()?;
//! let store = Store::open(Options::new(home.path()))?;
//! let (scope, fact) = (Scope::new("ada", "local", "family"), cells_syntax::parse("parent(tom, bob)")?);
//! let (_, view) = store.write(&scope, |draft| draft.assert(fact.as_ref(), &Source::new("census", "ada")))?;
//! assert_eq!((view.revision(), view.predicates()[0].1.facts), (1, 1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod clock;
mod error;
mod master;
mod operations;
mod options;
mod records;
mod seal;
mod sql;
mod system;
mod upkeep;
mod watch;
mod writer;

use std::sync::atomic::AtomicI64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use cell::{
    Alarm, Asserted, Cache, Change, Clause, Commit, Draft, Edit, Held, Lease, Predicate, Replaced, Row, Rows,
    Scope, Snapshot, Source, View,
};
use clock::ago;
pub use clock::{Time, is_ahead, now, now_after};
pub use error::{Error, Result};
pub use master::write_key_file;
use master::{HOME, Master};
pub use operations::Health;
pub use options::{Options, Retention};
pub use records::{AuditReport, Batch, EntryId, Record, Shelf};
use seal::Key;
pub use seal::random;
use sql::{Database, fence, params, schema};
pub use system::is_private;
pub use watch::Subscription;

/// A clause's place in its predicate: unique there, and ascending in clause order.
pub type Position = i64;
/// The number of commits that a cell has had.
pub type Revision = u64;

/// A handle on a store. Dropping the last one waits for its upkeep, so drop it before the process ends.
#[derive(Clone)]
pub struct Store {
    shared: Arc<Shared>,
    upkeep: Arc<upkeep::Upkeep>,
}

struct Shared {
    options: Options,
    database: Database,
    master: Master,
    /// Seals what belongs to no cell, and names everything.
    key: Key,
    writer: writer::Writer,
    heads: cell::Heads,
    turns: cell::Turns,
    watchers: watch::Watchers,
    /// When a sweep last began, as far as this process knows.
    swept: AtomicI64,
    /// When upkeep must stop.
    deadline: AtomicI64,
}

impl Store {
    /// Opens the store, and on first use creates it with its master key.
    pub fn open(options: Options) -> Result<Self> {
        let (master, database) = (Master::new(&options)?, Database::new(&options)?);
        let home = database.with(|sql| {
            fence::check(sql)?;
            schema::migrate(sql, |sql| {
                let wrapped = master.first()?.wrap(HOME, &Key::random());
                sql.execute("INSERT INTO home VALUES (0, ?1, ?2, 0)", params![&wrapped, now()]).map(drop)
            })?;
            Ok(sql.one("SELECT wrapped, swept FROM home", params![])?.unwrap_or_default())
        })?;
        let (key, swept) = (master.open(HOME, home.bytes(0))?.0, home.int(1).into());
        let (writer, heads, turns, watchers) = Default::default();
        let deadline = Time::MAX.into();
        let shared = Arc::new(Shared {
            options,
            database,
            master,
            key,
            writer,
            heads,
            turns,
            watchers,
            swept,
            deadline,
        });
        Ok(Self { upkeep: Arc::new(upkeep::Upkeep::new(shared.clone())), shared })
    }

    /// Whether the database holds a store, which it does not if its making or copying was cut short.
    pub fn exists(options: &Options) -> Result<bool> {
        Database::new(options)?.with(|sql| sql.has_table("home"))
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    /// Where the data lives, for people to read.
    pub fn location(&self) -> &str {
        &self.shared.database.location
    }
}

/// For a lock that guards nothing that a panic could leave half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

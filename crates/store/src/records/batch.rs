//! Writes to records, counters and the log, which commit together or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::log::{self, Entry};
use super::{Chain, EntryId, Shelf};
use crate::cell::Cell;
use crate::master::HOME;
use crate::seal::{Key, Name, random_id};
use crate::sql::{Connection, Param, params};
use crate::writer::{Job, Order, Work};
use crate::{Error, Result, Revision, Scope, Store, Time, View, now};

/// The rows over which a tally is spread.
const STRIPES: i64 = 64;

/// Give it to [`Store::apply`], or fill the one of a [`Draft`](crate::Draft).
#[derive(Clone, Default)]
pub struct Batch {
    about: Option<Arc<Cell>>,
    writes: Vec<(Shelf, Option<Arc<Cell>>, Write)>,
}

#[derive(Clone)]
enum Write {
    Put { key: String, value: Vec<u8>, expires: Time, version: i64, expects: Expects },
    Delete { key: String, expects: Expects },
    Add { key: String, delta: i64, floor: Option<i64> },
    Tally { key: String, delta: i64 },
    Log { id: Option<EntryId>, value: Vec<u8> },
    Ring,
    Unchanged { scope: Scope, id: i64, revision: Revision },
    Unerased { cell: Arc<Cell>, revision: Revision },
}

#[derive(Clone, Copy, PartialEq)]
enum Expects {
    Anything,
    Absence,
    Version(i64),
}

impl Batch {
    /// Seals the records and entries that follow under a cell's key, so that they end with the cell.
    ///
    /// Where the cell was never written they belong to no cell, as they do after `None`.
    pub fn about(&mut self, view: Option<&View>) -> &mut Self {
        self.about = view.filter(|view| view.id().is_some()).map(|view| view.cell().clone());
        self
    }

    pub(crate) fn of(cell: &Arc<Cell>) -> Self {
        Self { about: Some(cell.clone()), writes: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// Adds the writes of another batch.
    pub fn extend(&mut self, other: Self) {
        self.writes.extend(other.writes);
    }

    /// Stores a record, and gives the version that it will have.
    pub fn put(&mut self, shelf: &Shelf, key: &str, value: impl Into<Vec<u8>>, expires: Option<Time>) -> i64 {
        self.store(shelf, key, value.into(), expires, Expects::Anything)
    }

    /// As [`Self::put`], but the batch fails with [`Error::RecordChanged`] unless the record is at `version`,
    /// or for `None` is absent or expired.
    pub fn put_if(
        &mut self,
        shelf: &Shelf,
        key: &str,
        value: impl Into<Vec<u8>>,
        expires: Option<Time>,
        version: Option<i64>,
    ) -> i64 {
        self.store(shelf, key, value.into(), expires, version.map_or(Expects::Absence, Expects::Version))
    }

    pub fn delete(&mut self, shelf: &Shelf, key: &str) {
        self.push(shelf, Write::Delete { key: key.into(), expects: Expects::Anything });
    }

    /// The batch fails with [`Error::RecordChanged`] unless the record is at `version`.
    pub fn delete_if(&mut self, shelf: &Shelf, key: &str, version: i64) {
        self.push(shelf, Write::Delete { key: key.into(), expects: Expects::Version(version) });
    }

    /// The batch fails with [`Error::Conflict`] unless the cell is still as `view` shows it.
    pub fn require(&mut self, view: &View) {
        let (scope, id, revision) = (view.scope().clone(), view.cell().id, view.revision());
        self.push(&Shelf::home(""), Write::Unchanged { scope, id, revision });
    }

    /// The batch fails with [`Error::Conflict`] if something has been erased from the cell since `view`, and with
    /// [`Error::Dropped`] if the cell is gone.
    pub fn require_unerased(&mut self, view: &View) {
        self.push(&Shelf::home(""), Write::Unerased { cell: view.cell().clone(), revision: view.revision() });
    }

    /// Adds to a counter, which starts at 0. The batch fails with [`Error::Insufficient`] if it ends below `floor`.
    pub fn add(&mut self, shelf: &Shelf, key: &str, delta: i64, floor: Option<i64>) {
        self.push(shelf, Write::Add { key: key.into(), delta, floor });
    }

    /// Adds to a counter that never has a floor. Each process has a row of its own, or nearly, so none waits.
    pub fn tally(&mut self, shelf: &Shelf, key: &str, delta: i64) {
        self.push(shelf, Write::Tally { key: key.into(), delta });
    }

    /// Makes the [`Alarm`](crate::Alarm) of the cell that this is about due.
    pub fn ring(&mut self) {
        self.push(&Shelf::home(""), Write::Ring);
    }

    /// Appends to the log, which keeps an entry for as long as its retention allows. An id serves once.
    pub fn log(&mut self, shelf: &Shelf, id: EntryId, value: impl Into<Vec<u8>>) {
        self.push(shelf, Write::Log { id: Some(id), value: value.into() });
    }

    /// Appends an entry that is chained to this process's last, for [`Store::verify_audit`].
    pub fn audit(&mut self, shelf: &Shelf, value: impl Into<Vec<u8>>) {
        self.push(shelf, Write::Log { id: None, value: value.into() });
    }

    fn store(
        &mut self,
        shelf: &Shelf,
        key: &str,
        value: Vec<u8>,
        expires: Option<Time>,
        expects: Expects,
    ) -> i64 {
        let (expires, version) = (expires.unwrap_or(Time::MAX), random_id());
        self.push(shelf, Write::Put { key: key.into(), value, expires, version, expects });
        version
    }

    fn push(&mut self, shelf: &Shelf, write: Write) {
        self.writes.push((shelf.clone(), self.about.clone(), write));
    }

    /// Frees the writes from a cell that will not come to exist.
    pub(crate) fn disown(&mut self, id: i64) {
        for (_, about, _) in &mut self.writes {
            about.take_if(|cell| cell.id == id);
        }
    }

    /// The job of a batch that goes with no commit.
    fn into_own_job(self, home: &Key) -> Result<Job> {
        let locked = self.writes.iter().filter_map(|(_, about, write)| match write {
            Write::Ring => Some(about.as_ref()?.id),
            Write::Unchanged { id, .. } => Some(*id),
            Write::Unerased { cell, .. } => Some(cell.id),
            _ => None,
        });
        let about = self.writes.iter().filter_map(|(_, about, _)| Some(about.as_ref()?.id));
        let order = locked.min().map_or_else(|| Order::Records(about.min()), Order::Cell);
        self.into_job(home, order, None)
    }

    /// Seals everything on the caller's thread, and gives the job that runs `first` and then this batch.
    pub(crate) fn into_job(self, home: &Key, order: Order, first: Option<Work>) -> Result<Job> {
        let (mut steps, mut appendix) = (Vec::from_iter(first), Appendix::default());
        let start = steps.len();
        for (shelf, about, write) in self.writes {
            let (cell, sealer) = about.as_ref().map_or((HOME, home), |cell| (cell.id, &cell.key));
            match write {
                Write::Put { key, value, expires, version, expects } => {
                    let (shelf, name) = shelf.locate(home, &key);
                    let sealed = sealer.seal(&name, [postcard::to_stdvec(&key)?, value].concat());
                    let row = Stored { shelf, name, cell, version, expires, sealed };
                    steps.push(Box::new(move |sql| row.put(sql, expects)));
                }
                Write::Delete { key, expects } => {
                    let (shelf, name) = shelf.locate(home, &key);
                    steps.push(Box::new(move |sql| delete(sql, &shelf, &name, expects)));
                }
                Write::Add { key, delta, floor } => match (shelf.locate(home, &key).1, floor) {
                    // A floor is judged on all that came before it.
                    (name, Some(floor)) => {
                        let delta = delta.saturating_add(appendix.counts.remove(&name).unwrap_or(0));
                        appendix.floored.push(name);
                        steps.push(Box::new(move |sql| {
                            (add(sql, &name, delta)? >= floor).then_some(()).ok_or(Error::Insufficient)
                        }));
                    }
                    (name, None) => count(&mut appendix.counts, name, delta),
                },
                Write::Tally { key, delta } => {
                    count(&mut appendix.tallies, shelf.locate(home, &key).1, delta)
                }
                Write::Unchanged { scope, id, revision } => {
                    let names = [scope.owner(home), scope.name(home)];
                    steps.push(Box::new(move |sql| unchanged(sql, &names, id, revision)));
                }
                // A commit locks the cell's row before its records, so this must too.
                Write::Ring => steps.insert(start, Box::new(move |sql| crate::cell::ring(sql, cell))),
                Write::Unerased { cell, revision } => {
                    steps.insert(start, Box::new(move |sql| cell.require_unerased(sql, revision)));
                }
                Write::Log { id, value } => {
                    appendix.entries.push(Entry::seal(shelf.name(home), cell, sealer, id, &value));
                }
            }
        }
        let is_idle = steps.is_empty();
        let work: Work = Box::new(move |sql| steps.iter().try_for_each(|step| step(sql)));
        Ok(Job { order, work: (!is_idle).then_some(work), appendix })
    }
}

impl Store {
    /// Commits a batch. Callers that wait at the same moment share one sync.
    pub fn apply(&self, batch: Batch) -> Result<()> {
        self.shared.apply(batch).inspect(|()| self.after_write())
    }

    /// Commits several batches with one sync. Each succeeds or fails by itself.
    pub fn apply_each(&self, batches: Vec<Batch>) -> Vec<Result<()>> {
        let count = batches.len();
        let jobs = batches.into_iter().map(|batch| batch.into_own_job(&self.shared.key));
        let outcomes = match jobs.collect() {
            Ok(jobs) => self.shared.submit_each(jobs),
            Err(error) => vec![Err(error); count],
        };
        self.after_write();
        outcomes
    }
}

impl crate::Shared {
    pub(crate) fn apply(&self, batch: Batch) -> Result<()> {
        if batch.is_empty() { Ok(()) } else { self.submit(batch.into_own_job(&self.key)?) }
    }
}

/// The writes that cannot be refused, which a group of jobs therefore makes in one go.
#[derive(Default)]
pub struct Appendix {
    entries: Vec<Entry>,
    counts: BTreeMap<Name, i64>,
    tallies: BTreeMap<Name, i64>,
    /// The counters that the job's own work changes.
    floored: Vec<Name>,
}

impl Appendix {
    /// Locks a group's counters first and in one order. Taken as the jobs come, two nodes would deadlock on them.
    pub fn hold<'a>(sql: &mut dyn Connection, all: impl Iterator<Item = &'a Self>) -> Result<()> {
        let names: BTreeSet<_> = all.flat_map(|it| it.floored.iter().chain(it.counts.keys())).collect();
        names.into_iter().try_for_each(|name| sql.post(ADD, &addition(name, 0)))
    }

    pub fn write<'a>(
        sql: &mut dyn Connection,
        key: &Key,
        chain: &mut Chain,
        all: impl Iterator<Item = &'a Self> + Clone,
    ) -> Result<()> {
        log::append(sql, key, chain, all.clone().flat_map(|appendix| &appendix.entries))?;
        let (mut sums, stripe) = (BTreeMap::new(), chain.writer().rem_euclid(STRIPES) as u8);
        for appendix in all {
            appendix.counts.iter().for_each(|(name, delta)| count(&mut sums, name.to_vec(), *delta));
            for (name, delta) in &appendix.tallies {
                count(&mut sums, [&name[..], &[stripe]].concat(), *delta);
            }
        }
        sums.iter().try_for_each(|(name, delta)| sql.post(ADD, &addition(name, *delta)))
    }
}

fn count<N: Ord>(sums: &mut BTreeMap<N, i64>, name: N, delta: i64) {
    let sum = sums.entry(name).or_default();
    *sum = sum.saturating_add(delta);
}

const ADD: &str = "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = CASE
    WHEN counters.value + ?2 > ?3 THEN ?3 WHEN counters.value + ?2 < -?3 THEN -?3
    ELSE counters.value + ?2 END";

/// A counter stops at ±2⁶¹, so that no sum overflows: SQLite would go on in floating point.
fn addition(name: &[u8], delta: i64) -> [Param<'_>; 3] {
    const LIMIT: i64 = 1 << 61;
    *params![name, delta.clamp(-LIMIT, LIMIT), LIMIT]
}

fn add(sql: &mut dyn Connection, name: &Name, delta: i64) -> Result<i64> {
    Ok(sql.one(&format!("{ADD} RETURNING value"), &addition(name, delta))?.unwrap_or_default().int(0))
}

/// Writing the row holds off other writers until the transaction ends.
fn unchanged(sql: &mut dyn Connection, [owner, name]: &[Name; 2], id: i64, revision: Revision) -> Result<()> {
    let hold = "UPDATE cells SET revision = revision WHERE owner = ?1 AND name = ?2 RETURNING id, revision";
    let found = sql.one(hold, params![owner, name])?.map(|row| (row.int(0), row.count(1)));
    (found == (revision > 0).then_some((id, revision))).then_some(()).ok_or(Error::Conflict)
}

fn delete(sql: &mut dyn Connection, shelf: &Name, name: &Name, expects: Expects) -> Result<()> {
    let delete = "DELETE FROM records WHERE shelf = ?1 AND name = ?2 RETURNING version";
    let found = sql.one(delete, params![shelf, name])?.map(|row| Expects::Version(row.int(0)));
    (expects == Expects::Anything || found == Some(expects)).then_some(()).ok_or(Error::RecordChanged)
}

struct Stored {
    shelf: Name,
    name: Name,
    cell: i64,
    version: i64,
    expires: Time,
    sealed: Vec<u8>,
}

impl Stored {
    fn put(&self, sql: &mut dyn Connection, expects: Expects) -> Result<()> {
        const SET: &str = "SET cell = ?3, version = ?4, expires = ?5, sealed = ?6";
        let upsert = || {
            format!(
                "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (shelf, name)
                 DO UPDATE {SET} WHERE records.expires <= ?7"
            )
        };
        let (statement, condition) = match expects {
            Expects::Anything => (upsert(), Time::MAX),
            Expects::Absence => (upsert(), now()),
            Expects::Version(version) => {
                (format!("UPDATE records {SET} WHERE shelf = ?1 AND name = ?2 AND version = ?7"), version)
            }
        };
        let Self { shelf, name, cell, version, expires, sealed } = self;
        let mut write = |statement: &str, condition: i64| {
            let row = params![shelf, name, *cell, *version, *expires, sealed, condition];
            sql.execute(statement, row).map(|changed| changed == 1)
        };
        // A record that was written as its cell was dropped reads as absent. The upsert cannot ask that: it also
        // meets rows that are newer than its snapshot, and would not see their cells.
        let over_orphan = || {
            format!(
                "UPDATE records {SET} WHERE shelf = ?1 AND name = ?2 AND cell <> ?7
                 AND NOT EXISTS (SELECT 1 FROM cells c WHERE c.id = records.cell)"
            )
        };
        let is_written =
            write(&statement, condition)? || (expects == Expects::Absence && write(&over_orphan(), HOME)?);
        is_written.then_some(()).ok_or(Error::RecordChanged)
    }
}

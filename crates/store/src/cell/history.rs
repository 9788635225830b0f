//! The past of a cell: finding a revision by time, naming one, and letting the rest expire.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::delta::Delta;
use super::documents::Kind;
use super::{Cell, View};
use crate::sql::{Connection, params};
use crate::{Error, Result, Revision, Shared, Time, ago};

/// The most rows of history that one transaction drops.
const TRIM: i64 = 8192;

/// A named revision. [`View::at`] reads it for as long as the name exists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub name: String,
    pub revision: Revision,
    /// When that revision was committed.
    pub time: Time,
}

impl View {
    /// The cell as it was at a time, but no later than this revision.
    pub fn at_time(&self, time: Time) -> Result<Self> {
        if time >= self.time() || self.revision() == 0 {
            return Ok(self.clone());
        }
        let cell = self.cell();
        let (revision, oldest) = self.shared.database.with(|sql| {
            let oldest = cell.bounds(sql)?.horizon.min(self.revision());
            let (mut low, mut high) = (oldest, self.revision());
            while high - low > 1 {
                let middle = low.midpoint(high);
                let select =
                    "SELECT time FROM documents WHERE cell = ?1 AND kind = ?2 AND number = ?3 AND part = 0";
                let row = sql.one(select, params![cell.id, Kind::Commit as i64, middle])?;
                *(if row.is_none_or(|row| row.int(0) <= time) { &mut low } else { &mut high }) = middle;
            }
            Ok((low, oldest))
        })?;
        let view = self.at(revision)?;
        if revision == 0 || view.time() <= time { Ok(view) } else { Err(Error::HistoryExpired { oldest }) }
    }

    /// The cell's snapshots, in order of name.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        self.shared.database.with(|sql| self.cell().snapshots(sql))
    }

    /// Names this revision, and so keeps it past the end of history. A name that is in use moves here.
    pub fn snapshot(&self, name: &str) -> Result<Snapshot> {
        let snapshot = Snapshot { name: name.into(), revision: self.revision(), time: self.time() };
        self.rename(name, Some(snapshot.clone())).map(|()| snapshot)
    }

    /// Says whether there was one of that name.
    pub fn delete_snapshot(&self, name: &str) -> Result<bool> {
        let exists = self.snapshots()?.iter().any(|snapshot| snapshot.name == name);
        if exists { self.rename(name, None).map(|()| true) } else { Ok(false) }
    }

    fn rename(&self, name: &str, new: Option<Snapshot>) -> Result<()> {
        let (cell, name, is_unwritten) = (self.cell().clone(), name.to_owned(), self.revision() == 0);
        self.shared.transact(cell.id, move |sql| {
            let oldest = match cell.lock(sql) {
                Err(Error::Dropped) if is_unwritten => return Err(Error::NoSuchRevision { head: 0 }),
                bounds => bounds?.horizon,
            };
            let mut snapshots = cell.snapshots(sql)?;
            let pinned = revisions(&snapshots);
            if new.as_ref().is_some_and(|new| new.revision < oldest && !pinned.contains(&new.revision)) {
                return Err(Error::HistoryExpired { oldest });
            }
            snapshots.retain(|snapshot| snapshot.name != name);
            snapshots.extend(new.clone());
            snapshots.sort_by(|a, b| a.name.cmp(&b.name));
            for unpinned in pinned.difference(&revisions(&snapshots)) {
                cell.delete(sql, Kind::Pin, *unpinned..=*unpinned)?;
            }
            cell.put(sql, &cell.seal(Kind::Snapshots, 0, 0, &snapshots)?)
        })
    }
}

pub fn revisions(snapshots: &[Snapshot]) -> BTreeSet<Revision> {
    snapshots.iter().map(|snapshot| snapshot.revision).collect()
}

impl Cell {
    pub(super) fn snapshots(&self, sql: &mut dyn Connection) -> Result<Vec<Snapshot>> {
        Ok(self.read(sql, Kind::Snapshots, 0)?.unwrap_or_default())
    }

    /// Drops the commits up to `target`, after saving what snapshots need of them.
    fn trim(&self, sql: &mut dyn Connection, target: Revision, oldest: Time) -> Result<()> {
        let bounds = self.lock(sql)?;
        if target < bounds.horizon || target > bounds.base {
            return Ok(());
        }
        for &revision in revisions(&self.snapshots(sql)?).range(..target) {
            let mut pin: Delta = self.read(sql, Kind::Pin, revision)?.unwrap_or_default();
            let is_whole = self.each_commit(sql, revision.max(bounds.horizon), target, |_, commit| {
                pin.undo(&commit);
                Ok(())
            })?;
            is_whole.then_some(()).ok_or(Error::damaged("part of a cell's history is missing"))?;
            self.put(sql, &self.seal(Kind::Pin, revision, 0, &pin)?)?;
        }
        let account = "UPDATE cells SET horizon = ?3, oldest = ?4, history = history - (
            SELECT CAST(COALESCE(SUM(LENGTH(sealed)), 0) AS BIGINT) FROM documents
            WHERE cell = ?1 AND kind = ?2 AND number <= ?3) WHERE id = ?1";
        sql.execute(account, params![self.id, Kind::Commit as i64, target, oldest])?;
        self.trim_cache(sql, target)?;
        self.delete(sql, Kind::Commit, 0..=target)
    }
}

impl Shared {
    /// Removes what has expired from the cells, and from their histories.
    pub(crate) fn trim_cells(self: &Arc<Self>) -> Result<()> {
        let retention = self.options.history;
        let due = "expires <= ?1 OR (horizon < revision AND (oldest <= ?2 OR history > ?3))";
        let scopes = self.scopes(due, params![crate::now(), ago(retention.age), retention.bytes])?;
        let trim = |scope| {
            while !self.must_stop() && self.trim_some(&self.view(scope)?)? {}
            Ok(())
        };
        // One cell's fault must not keep the others from being trimmed.
        scopes.iter().map(trim).filter(|outcome| *outcome != Err(Error::Dropped)).fold(Ok(()), Result::and)
    }

    /// Says whether there may be more to trim.
    fn trim_some(&self, view: &View) -> Result<bool> {
        let (cell, retention) = (view.cell().clone(), self.options.history);
        let row = self.database.one("SELECT history, horizon FROM cells WHERE id = ?1", params![cell.id])?;
        let (mut size, horizon) = row.map(|row| (row.count(0), row.count(1))).ok_or(Error::Dropped)?;
        let select = "SELECT number, time, LENGTH(sealed) FROM documents
            WHERE cell = ?1 AND kind = ?2 AND number <= ?3 ORDER BY number, part LIMIT CAST(?4 AS BIGINT)";
        let parts =
            self.database.query(select, params![cell.id, Kind::Commit as i64, view.revision(), TRIM])?;
        let (mut target, mut oldest) = (horizon, 0);
        for part in &parts {
            oldest = part.int(1);
            if retention.keeps(oldest, size) {
                break;
            }
            (target, size) = (part.count(0), size.saturating_sub(part.count(2)));
        }
        if target > view.state.base {
            self.fold(view.state.clone())?;
        }
        self.transact(cell.id, move |sql| cell.trim(sql, target, oldest))?;
        Ok(target > horizon && parts.len() as i64 == TRIM)
    }
}

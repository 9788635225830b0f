//! A cell's cache: numbered blocks that a caller has worked out from one revision, sealed under the cell's key.
//!
//! A label says which revision the blocks are of. Every write is a compare-and-set of the label, and every block
//! says when it was written, so no reader mixes two states. Nothing in it outlasts an erasure, or its revision.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::documents::{Document, Kind};
use super::{Cell, View};
use crate::seal::random_id;
use crate::sql::{Connection, params};
use crate::{Error, Result, Revision, Shared, Store, Time, now, system};

/// About the most that one transaction writes, so that other writers get their turn.
const AT_ONCE: u64 = 4 << 20;
/// A cache must not be what fills a disk. SQLite's needs so many times the cell's size free, and so many bytes more.
const ROOM: (u64, u64) = (10, 64 << 20);
/// A writer that has been silent for this long is taken to be dead.
const SILENCE: u64 = 10_000_000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Label {
    /// Random, and new whenever all blocks are replaced. It is 0 while there are none.
    generation: i64,
    /// While they are being written, that of the oldest.
    revision: Revision,
    /// When it was set.
    time: Time,
    is_whole: bool,
    /// The revision of the last erasure. What was worked out from an earlier one must not be stored.
    erased: Revision,
}

#[derive(Serialize, Deserialize)]
struct Block {
    generation: i64,
    revision: Revision,
    #[serde(serialize_with = "put_bytes", deserialize_with = "take_bytes")]
    bytes: Vec<u8>,
}

fn put_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

fn take_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(Vec::from)
}

/// A cell's cache as it was found. It holds no transaction.
#[derive(Clone)]
pub struct Cache {
    shared: Arc<Shared>,
    cell: Arc<Cell>,
    label: Label,
}

impl View {
    /// It may be of any revision that is still kept, also a later one.
    pub fn cache(&self) -> Result<Cache> {
        let label = self.shared.database.with(|sql| self.cell().label(sql))?;
        Ok(Cache { shared: self.shared.clone(), cell: self.cell().clone(), label })
    }
}

impl Cache {
    /// The revision that the blocks are of. There is none while they are absent or half written.
    pub fn revision(&self) -> Option<Revision> {
        self.label.is_whole.then_some(self.label.revision)
    }

    /// When it was last written.
    pub fn time(&self) -> Time {
        self.label.time
    }

    /// There is none if it has been changed or removed since the cache was found.
    pub fn block(&self, number: u64) -> Result<Option<Vec<u8>>> {
        let block = self.shared.database.with(|sql| self.cell.read::<Block>(sql, Kind::Cached, number))?;
        let Label { generation, revision, is_whole, .. } = self.label;
        let is_ours = |it: &Block| is_whole && it.generation == generation && it.revision <= revision;
        Ok(block.filter(is_ours).map(|block| block.bytes))
    }
}

impl Store {
    /// Puts blocks that are of `view` in place of all that the cache holds.
    ///
    /// It is a [`Error::Conflict`] if another writer or an erasure has come between, or is still at work.
    pub fn replace_cache(
        &self,
        cache: &Cache,
        view: &View,
        blocks: impl Iterator<Item = (u64, Vec<u8>)>,
    ) -> Result<()> {
        let Label { generation, is_whole, time, .. } = cache.label;
        if generation != 0 && !is_whole && now().abs_diff(time) < SILENCE {
            return Err(Error::Conflict);
        }
        self.write_cache(cache, view, random_id(), blocks)
    }

    /// As [`Self::replace_cache`], given only the blocks that differ at a later revision.
    pub fn update_cache(
        &self,
        cache: &Cache,
        view: &View,
        blocks: impl Iterator<Item = (u64, Vec<u8>)>,
    ) -> Result<()> {
        if cache.revision().is_none_or(|revision| revision >= view.revision()) {
            return Err(Error::Conflict);
        }
        self.write_cache(cache, view, cache.label.generation, blocks)
    }

    fn write_cache(
        &self,
        cache: &Cache,
        view: &View,
        generation: i64,
        blocks: impl Iterator<Item = (u64, Vec<u8>)>,
    ) -> Result<()> {
        let (cell, revision, found) = (&cache.cell, view.revision(), cache.label);
        if view.id() != Some(cell.id) || revision < found.erased {
            return Err(Error::Conflict);
        }
        let (options, room) = (self.options(), ROOM.0 * view.bytes() + ROOM.1);
        if options.database_url.is_none() && system::free_space(&options.home).is_ok_and(|free| free < room) {
            return Err(Error::Full);
        }
        let oldest = if found.generation == 0 { revision } else { found.revision.min(revision) };
        let (mut blocks, mut old) = (blocks.peekable(), found);
        loop {
            let (mut documents, mut size) = (Vec::new(), 0);
            while let Some((number, bytes)) = blocks.next_if(|_| size < AT_ONCE) {
                // The column of time holds the generation, by which leftovers are found.
                let block =
                    cell.seal(Kind::Cached, number, generation, &Block { generation, revision, bytes })?;
                size += block.size();
                documents.push(block);
            }
            let is_whole = blocks.peek().is_none();
            let revision = if is_whole { revision } else { oldest };
            let new = Label { generation, revision, time: now(), is_whole, ..found };
            let (writer, sweeps) = (cell.clone(), is_whole && generation != found.generation);
            let written = self.shared.transact(cell.id, move |sql| {
                writer.advance_cache(sql, old, new, &documents)?;
                if sweeps { writer.delete_blocks(sql, generation) } else { Ok(()) }
            });
            self.after_write();
            if written == Err(Error::Full) && old != found {
                // The room is better spent on clauses.
                let cell = cell.clone();
                _ = self.shared.transact(cell.id, move |sql| {
                    cell.advance_cache(sql, old, old, &[])?;
                    cell.empty_cache(sql, old.erased)
                });
            }
            if written.is_err() || is_whole {
                return written;
            }
            old = new;
        }
    }
}

impl Cell {
    /// One that is damaged counts as none, and the next write mends it.
    fn label(&self, sql: &mut dyn Connection) -> Result<Label> {
        match self.read(sql, Kind::CacheLabel, 0) {
            Err(Error::Damaged(_)) => Ok(Label::default()),
            label => Ok(label?.unwrap_or_default()),
        }
    }

    fn set_label(&self, sql: &mut dyn Connection, label: Label) -> Result<()> {
        self.put(sql, &self.seal(Kind::CacheLabel, 0, 0, &label)?)
    }

    fn advance_cache(
        &self,
        sql: &mut dyn Connection,
        old: Label,
        new: Label,
        blocks: &[Document],
    ) -> Result<()> {
        if new.revision < self.lock(sql)?.horizon || self.label(sql)? != old {
            return Err(Error::Conflict);
        }
        blocks.iter().try_for_each(|block| self.put(sql, block))?;
        self.set_label(sql, new)
    }

    fn delete_blocks(&self, sql: &mut dyn Connection, kept_generation: i64) -> Result<()> {
        let delete = "DELETE FROM documents WHERE cell = ?1 AND kind = ?2 AND time <> ?3";
        sql.post(delete, params![self.id, Kind::Cached as i64, kept_generation])
    }

    fn empty_cache(&self, sql: &mut dyn Connection, erased: Revision) -> Result<()> {
        self.delete_blocks(sql, 0)?;
        self.set_label(sql, Label { erased, ..Label::default() })
    }

    /// Empties the cache, and from now on refuses whatever was worked out before `revision`.
    pub(super) fn erase_cache(&self, sql: &mut dyn Connection, revision: Revision) -> Result<()> {
        self.lock(sql)?;
        let erased = self.label(sql)?.erased;
        self.empty_cache(sql, erased.max(revision))
    }

    /// Empties a cache that is older than history, since it may hold what history has let go. The cell is locked.
    pub(super) fn trim_cache(&self, sql: &mut dyn Connection, horizon: Revision) -> Result<()> {
        match self.label(sql)? {
            label if label.generation != 0 && label.revision < horizon => self.empty_cache(sql, label.erased),
            _ => Ok(()),
        }
    }

    /// Fails if something was erased after `revision`, and holds off an erasure until the transaction ends.
    pub(crate) fn require_unerased(&self, sql: &mut dyn Connection, revision: Revision) -> Result<()> {
        self.lock(sql)?;
        (self.label(sql)?.erased <= revision).then_some(()).ok_or(Error::Conflict)
    }
}

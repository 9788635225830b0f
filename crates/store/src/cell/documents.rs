//! A cell's sealed values of any size, stored in bounded parts.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Cell, Commit};
use crate::sql::{Connection, params};
use crate::{Result, Revision, Time};

const PART: usize = 1 << 20;
/// How many commits are read at a time.
const COMMITS: u64 = 512;

#[derive(Clone, Copy)]
pub enum Kind {
    /// Numbered by revision.
    Commit,
    /// Numbered by its base.
    Catalogue,
    /// The list of snapshots, numbered 0.
    Snapshots,
    /// What a snapshot needs of expired history, numbered by its revision.
    Pin,
    /// What the cache is of, numbered 0.
    CacheLabel,
    /// A block of the cache, numbered by its caller.
    Cached,
}

/// A value that is ready to write.
pub struct Document {
    kind: Kind,
    number: u64,
    time: Time,
    parts: Vec<Vec<u8>>,
}

impl Document {
    pub fn size(&self) -> u64 {
        self.parts.iter().map(|part| part.len() as u64).sum()
    }
}

fn place(kind: Kind, number: u64, part: u64) -> Vec<u8> {
    [kind as u64, number, part].iter().flat_map(|n| n.to_be_bytes()).chain(*b"document").collect()
}

impl Cell {
    pub(super) fn seal(
        &self,
        kind: Kind,
        number: u64,
        time: Time,
        value: &impl Serialize,
    ) -> Result<Document> {
        let plain = postcard::to_stdvec(value)?;
        let seal = |(part, bytes): (u64, &[u8])| self.key.seal(&place(kind, number, part), bytes.into());
        Ok(Document { kind, number, time, parts: (0..).zip(plain.chunks(PART)).map(seal).collect() })
    }

    pub(super) fn insert(&self, sql: &mut dyn Connection, document: &Document) -> Result<()> {
        let Document { kind, number, time, parts } = document;
        (0_u64..).zip(parts).try_for_each(|(part, sealed)| {
            let row = params![self.id, *kind as i64, *number, part, *time, sealed];
            sql.post("INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row)
        })
    }

    pub(super) fn put(&self, sql: &mut dyn Connection, document: &Document) -> Result<()> {
        self.delete(sql, document.kind, document.number..=document.number)?;
        self.insert(sql, document)
    }

    pub(super) fn delete(
        &self,
        sql: &mut dyn Connection,
        kind: Kind,
        numbers: RangeInclusive<u64>,
    ) -> Result<()> {
        let delete = "DELETE FROM documents WHERE cell = ?1 AND kind = ?2 AND number BETWEEN ?3 AND ?4";
        sql.post(delete, params![self.id, kind as i64, *numbers.start(), *numbers.end()])
    }

    pub(super) fn read<T: DeserializeOwned>(
        &self,
        sql: &mut dyn Connection,
        kind: Kind,
        number: u64,
    ) -> Result<Option<T>> {
        Ok(self.read_all(sql, kind, number..=number)?.pop())
    }

    pub(super) fn numbers(&self, sql: &mut dyn Connection, kind: Kind) -> Result<Vec<u64>> {
        let select = "SELECT DISTINCT number FROM documents WHERE cell = ?1 AND kind = ?2";
        Ok(sql.query(select, params![self.id, kind as i64])?.iter().map(|row| row.count(0)).collect())
    }

    fn read_all<T: DeserializeOwned>(
        &self,
        sql: &mut dyn Connection,
        kind: Kind,
        numbers: RangeInclusive<u64>,
    ) -> Result<Vec<T>> {
        let select = "SELECT number, part, sealed FROM documents
            WHERE cell = ?1 AND kind = ?2 AND number BETWEEN ?3 AND ?4 ORDER BY number, part";
        let mut rows = sql.query(select, params![self.id, kind as i64, *numbers.start(), *numbers.end()])?;
        let documents = rows.chunk_by_mut(|a, b| a.int(0) == b.int(0)).map(|parts| {
            let mut plain = Vec::new();
            for (part, row) in (0..).zip(parts) {
                plain.append(&mut self.key.open(&place(kind, row.count(0), part), row.take(2))?);
            }
            Ok(postcard::from_bytes(&plain)?)
        });
        documents.collect()
    }

    /// Visits the commits after `since` up to `until`, and says whether all were there.
    pub(super) fn each_commit(
        &self,
        sql: &mut dyn Connection,
        mut since: Revision,
        until: Revision,
        mut visit: impl FnMut(&mut dyn Connection, Commit) -> Result<()>,
    ) -> Result<bool> {
        while since < until {
            let end = until.min(since + COMMITS);
            let commits = self.read_all(sql, Kind::Commit, since + 1..=end)?;
            if commits.len() as u64 != end - since {
                return Ok(false);
            }
            commits.into_iter().try_for_each(|commit| visit(sql, commit))?;
            since = end;
        }
        Ok(true)
    }
}

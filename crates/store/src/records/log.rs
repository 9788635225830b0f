//! The log: entries in order of time, accounted in segments that are dropped whole.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::{Chain, Shelf, cell_range};
use crate::master::HOME;
use crate::seal::{Key, Name, SEAL, random};
use crate::sql::{Connection, Param, Tuple, params};
use crate::{Error, Result, Shared, Store, Time, View, now};

/// The time that one segment spans.
const SEGMENT: Time = 4_000_000;
/// About what an entry takes beside its sealed value.
const OVERHEAD: usize = 64;

/// A time and a random number, so that entries are appended in order and found without an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub(super) [u8; 16]);

impl EntryId {
    #[expect(clippy::new_without_default, reason = "every id is different")]
    pub fn new() -> Self {
        Self::of(now(), u64::from_le_bytes(random()))
    }

    /// The id that comes before all those of this time.
    pub fn before(time: Time) -> Self {
        Self::of(time.max(0), 0)
    }

    pub fn time(self) -> Time {
        (u128::from_be_bytes(self.0) >> 64) as Time
    }

    pub(super) fn of(time: Time, number: u64) -> Self {
        Self(((time as u128) << 64 | u128::from(number)).to_be_bytes())
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for EntryId {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// An entry that is ready to write. Its plain text is a prefix of sixteen bytes, and the value.
pub struct Entry {
    shelf: Name,
    cell: i64,
    identity: Identity,
    sealed: Vec<u8>,
}

enum Identity {
    /// The prefix is the id.
    Given(EntryId),
    /// The prefix is a salt, and the chain covers this digest of the plain text.
    Chained([u8; 32]),
}

impl Entry {
    pub fn seal(shelf: Name, cell: i64, key: &Key, id: Option<EntryId>, value: &[u8]) -> Self {
        let mut plain = Vec::with_capacity(16 + value.len() + SEAL);
        plain.extend(id.map_or_else(random, |id| id.0));
        plain.extend_from_slice(value);
        let identity = id.map_or_else(|| Identity::Chained(Sha256::digest(&plain).into()), Identity::Given);
        Self { shelf, cell, identity, sealed: key.seal(&shelf, plain) }
    }
}

pub fn append<'a>(
    sql: &mut dyn Connection,
    key: &Key,
    chain: &mut Chain,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<()> {
    let placed = entries.map(|entry| match entry.identity {
        Identity::Given(id) => (entry, (id, Vec::new())),
        Identity::Chained(digest) => (entry, chain.extend(key, &entry.shelf, entry.cell, digest)),
    });
    let placed: Vec<_> = placed.collect();
    let mut segments = BTreeMap::<Time, u64>::new();
    let mut fields = Vec::<Param<'_>>::new();
    for (entry, (id, link)) in &placed {
        *segments.entry(id.time() / SEGMENT * SEGMENT).or_default() +=
            (OVERHEAD + link.len() + entry.sealed.len()) as u64;
        fields.extend(params![&id.0, &entry.shelf, entry.cell, link, &entry.sealed]);
    }
    sql.insert("log", 5, &fields)?;
    // Each writer has its own row, so that none waits for another.
    let account = "INSERT INTO segments VALUES (?1, ?2, ?3)
        ON CONFLICT (start, writer) DO UPDATE SET bytes = segments.bytes + ?3";
    segments
        .into_iter()
        .try_for_each(|(start, bytes)| sql.post(account, params![start, chain.writer(), bytes]))
}

/// The first three columns are those that [`Shared::unseal`] takes.
pub(super) const SELECT: &str = "SELECT l.sealed, l.cell, c.wrapped, l.id, l.shelf, l.link
    FROM log l LEFT JOIN cells c ON c.id = l.cell";

impl Store {
    pub fn entry(&self, shelf: &Shelf, id: EntryId) -> Result<Option<Vec<u8>>> {
        let (sql, shelf) =
            (format!("{SELECT} WHERE l.id = ?1 AND l.shelf = ?2"), shelf.name(&self.shared.key));
        let row = self.shared.database.one(&sql, params![&id.0, &shelf])?;
        row.map_or(Ok(None), |mut row| self.shared.entry(&mut row))
    }

    /// Up to `limit` entries of a shelf, oldest first: any, or those about one cell.
    pub fn entries(
        &self,
        shelf: &Shelf,
        about: Option<&View>,
        after: Option<EntryId>,
        limit: usize,
    ) -> Result<Vec<(EntryId, Vec<u8>)>> {
        let (shelf, (low, high)) = (shelf.name(&self.shared.key), cell_range(about));
        let sql = format!(
            "{SELECT} WHERE l.id > ?1 AND l.shelf = ?2 AND l.cell BETWEEN ?3 AND ?4 ORDER BY l.id LIMIT CAST(?5 AS BIGINT)"
        );
        let (mut found, mut after) = (Vec::new(), after.unwrap_or(EntryId::before(0)));
        while found.len() < limit {
            let wanted = (limit - found.len()).min(1024);
            let rows =
                self.shared.database.query(&sql, params![&after.0, &shelf, low, high, wanted as u64])?;
            let is_last = rows.len() < wanted;
            for mut row in rows {
                after = EntryId(row.array(3));
                found.extend(self.shared.entry(&mut row)?.map(|value| (after, value)));
            }
            if is_last {
                break;
            }
        }
        Ok(found)
    }
}

impl Shared {
    /// The value in a row of [`SELECT`], unless it was erased.
    pub(super) fn entry(&self, row: &mut Tuple) -> Result<Option<Vec<u8>>> {
        let Some(mut plain) = self.unseal(row, &row.array::<16>(4))? else { return Ok(None) };
        let belongs = match row.bytes(5) {
            [] => plain.starts_with(&row.array::<16>(3)),
            link => link.ends_with(&Sha256::digest(&plain)),
        };
        if !belongs || plain.len() < 16 {
            return Err(Error::Damaged(format!("log entry {} was replaced", EntryId(row.array(3)))));
        }
        Ok(Some(plain.split_off(16)))
    }

    /// Blanks the entries about a cell whose values `mentions` picks. Their links stay, so chains still verify.
    pub(crate) fn erase_entries(&self, cell: i64, mentions: &dyn Fn(&[u8]) -> bool) -> Result<()> {
        let sql = format!("{SELECT} WHERE l.id > ?1 AND l.cell = ?2 ORDER BY l.id LIMIT 1024");
        let mut after = [0; 16];
        loop {
            let rows = self.database.query(&sql, params![&after, cell])?;
            if rows.is_empty() {
                return Ok(());
            }
            let mut picked = Vec::new();
            for mut row in rows {
                after = row.array(3);
                picked.extend(self.entry(&mut row)?.filter(|value| mentions(value)).map(|_| after));
            }
            self.transact(cell, move |sql| {
                let blank = "UPDATE log SET sealed = ?1 WHERE id = ?2";
                picked.iter().try_for_each(|id| sql.post(blank, params![&[], id]))
            })?;
        }
    }

    /// Drops the segments that are too old, and the oldest of the rest while the log is too large.
    pub(crate) fn trim_log(&self) -> Result<()> {
        let retention = self.options.log;
        let sizes = "SELECT start, CAST(SUM(bytes) AS BIGINT) FROM segments GROUP BY start ORDER BY start";
        let segments = self.database.query(sizes, params![])?;
        let mut size: u64 = segments.iter().map(|segment| segment.count(1)).sum();
        for segment in segments {
            let (start, end) = (segment.int(0), segment.int(0) + SEGMENT);
            if retention.keeps(end, size) || self.must_stop() {
                break;
            }
            size -= segment.count(1);
            self.transact(HOME, move |sql| {
                sql.execute("UPDATE home SET log_start = ?1 WHERE log_start < ?1", params![end])?;
                sql.execute("DELETE FROM log WHERE id < ?1", params![&EntryId::before(end).0])?;
                sql.post("DELETE FROM segments WHERE start <= ?1", params![start])
            })?;
        }
        Ok(())
    }
}

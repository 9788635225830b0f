//! Audit chains: one for each writing process, so that none waits for another.
//!
//! A link holds the chain's id, the entry's number in it, the previous seal, its own seal, and a salted digest
//! of the value. Seals are keyed, so whoever has only the database cannot forge them.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::EntryId;
use super::log::SELECT;
use crate::seal::{Key, Name, random_id};
use crate::sql::params;
use crate::{Error, Result, Store, Time, is_ahead, now};

/// The end of a chain.
#[derive(Clone, Copy)]
pub struct Chain {
    id: i64,
    length: u64,
    time: Time,
    seal: Name,
}

#[derive(Serialize, Deserialize)]
struct Link {
    chain: i64,
    number: u64,
    /// Shows whether retention can account for the previous entry being gone.
    previous_time: Time,
    previous_seal: Name,
    seal: Name,
    digest: [u8; 32],
}

impl Link {
    fn expected_seal(&self, key: &Key, id: EntryId, shelf: &[u8], cell: i64) -> Name {
        let numbers = [self.chain, self.number as i64, self.previous_time, cell].map(i64::to_be_bytes);
        key.name(&[b"link", &id.0, shelf, numbers.as_flattened(), &self.previous_seal, &self.digest])
    }
}

impl Chain {
    pub fn new() -> Self {
        Self { id: random_id(), length: 0, time: 0, seal: Name::default() }
    }

    pub fn writer(&self) -> i64 {
        self.id
    }

    /// Gives the next entry its id and its link.
    pub fn extend(&mut self, key: &Key, shelf: &Name, cell: i64, digest: [u8; 32]) -> (EntryId, Vec<u8>) {
        // Its entries would be dated in the future, where retention does not reach them.
        if is_ahead(self.time) {
            *self = Self::new();
        }
        let Self { id: chain, length: number, time: previous_time, seal: previous_seal } = *self;
        let id = EntryId::of(now().max(previous_time + 1), chain as u64);
        let mut link = Link { chain, number, previous_time, previous_seal, seal: Name::default(), digest };
        link.seal = link.expected_seal(key, id, shelf, cell);
        *self = Self { id: chain, length: number + 1, time: id.time(), seal: link.seal };
        (id, postcard::to_stdvec(&link).expect("numbers and arrays serialise"))
    }
}

/// What [`Store::verify_audit`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AuditReport {
    pub entries: u64,
    pub chains: u64,
    /// Entries whose values were erased, or ended with their cell.
    pub erased: u64,
    /// The first hundred things that are wrong. The log verifies if there is none.
    pub faults: Vec<String>,
}

impl Store {
    /// Checks that no audit entry was changed, and that none is missing before a later one of its chain.
    pub fn verify_audit(&self) -> Result<AuditReport> {
        let shared = &self.shared;
        let sql = format!("{SELECT} WHERE l.id > ?1 AND LENGTH(l.link) > 0 ORDER BY l.id LIMIT 1024");
        let (mut report, mut after) = (AuditReport::default(), EntryId::before(0));
        let mut ends = HashMap::<i64, Name>::default();
        let log_start = || shared.database.one("SELECT log_start FROM home", params![]);
        let first_start = log_start()?.unwrap_or_default().int(0);
        loop {
            let rows = shared.database.query(&sql, params![&after.0])?;
            if rows.is_empty() {
                return Ok(AuditReport { chains: ends.len() as u64, ..report });
            }
            let start = log_start()?.unwrap_or_default().int(0);
            for mut row in rows {
                after = EntryId(row.array(3));
                let link = postcard::from_bytes::<Link>(row.bytes(5)).ok();
                let link = link
                    .filter(|it| it.seal == it.expected_seal(&shared.key, after, row.bytes(4), row.int(1)));
                let follows = link.map(|link| {
                    let end = ends.insert(link.chain, link.seal);
                    let was_trimmed = link.previous_time < start && (end.is_none() || start != first_start);
                    link.number == 0 || was_trimmed || end == Some(link.previous_seal)
                });
                let fault = match (follows, shared.entry(&mut row)) {
                    (None, _) | (_, Err(Error::Damaged(_))) => Some("was changed"),
                    (_, Err(error)) => return Err(error),
                    (Some(follows), Ok(value)) => {
                        report.erased += u64::from(value.is_none());
                        (!follows).then_some("follows one that is missing")
                    }
                };
                report.entries += 1;
                report.faults.extend(fault.map(|fault| format!("audit entry {after} {fault}")));
                report.faults.truncate(100);
            }
        }
    }
}

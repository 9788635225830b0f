//! What is stored beside clauses: sealed records, counters, and a log whose audit entries are chained.

mod audit;
mod batch;
mod log;

pub use audit::AuditReport;
pub(crate) use audit::Chain;
pub(crate) use batch::Appendix;
pub use batch::Batch;
pub use log::EntryId;

use crate::master::HOME;
use crate::seal::{Key, Name, random};
use crate::sql::{Connection, Tuple, params};
use crate::{Error, Result, Shared, Store, View, now};

/// One kind of thing that one owner has. Nothing is found through any shelf but its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shelf {
    owner: Option<(String, String)>,
    kind: String,
}

impl Shelf {
    pub fn new(user: &str, gateway: &str, kind: &str) -> Self {
        Self { owner: Some((user.into(), gateway.into())), kind: kind.into() }
    }

    /// A shelf of the whole store.
    pub fn home(kind: &str) -> Self {
        Self { owner: None, kind: kind.into() }
    }

    fn name(&self, key: &Key) -> Name {
        match &self.owner {
            Some((user, gateway)) => {
                key.name(&[b"shelf", self.kind.as_bytes(), user.as_bytes(), gateway.as_bytes()])
            }
            None => key.name(&[b"shelf", self.kind.as_bytes()]),
        }
    }

    /// The names of the shelf and of one thing on it.
    fn locate(&self, key: &Key, item: &str) -> (Name, Name) {
        let shelf = self.name(key);
        (shelf, key.name(&[b"item", &shelf, item.as_bytes()]))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub key: String,
    pub value: Vec<u8>,
    /// Changes with every write. [`Batch::put_if`] takes it.
    pub version: i64,
}

/// The first four columns are those that [`Shared::unseal`] takes.
const SELECT: &str = "SELECT r.sealed, r.cell, c.wrapped, r.name, r.version, r.shelf
    FROM records r LEFT JOIN cells c ON c.id = r.cell";

impl Store {
    pub fn get(&self, shelf: &Shelf, key: &str) -> Result<Option<Record>> {
        let (shelf, name) = shelf.locate(&self.shared.key, key);
        let sql = format!("{SELECT} WHERE r.shelf = ?1 AND r.name = ?2 AND r.expires > ?3");
        let row = self.shared.database.one(&sql, params![&shelf, &name, now()])?;
        row.map_or(Ok(None), |mut row| self.shared.record(&mut row))
    }

    /// A shelf's records in order of key: all of them, or those about one cell.
    pub fn list(&self, shelf: &Shelf, about: Option<&View>) -> Result<Vec<Record>> {
        let (shelf, (low, high)) = (shelf.name(&self.shared.key), cell_range(about));
        let sql = format!("{SELECT} WHERE r.shelf = ?1 AND r.expires > ?2 AND r.cell BETWEEN ?3 AND ?4");
        let mut rows = self.shared.database.query(&sql, params![&shelf, now(), low, high])?;
        let records = rows.iter_mut().filter_map(|row| self.shared.record(row).transpose());
        let mut records = records.collect::<Result<Vec<_>>>()?;
        records.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(records)
    }

    /// The sum of all that [`Batch::add`] or [`Batch::tally`] has added.
    pub fn counter(&self, shelf: &Shelf, key: &str) -> Result<i64> {
        let (_, name) = shelf.locate(&self.shared.key, key);
        // A tally's rows have one more byte to their name.
        let (select, last) =
            ("SELECT value FROM counters WHERE name BETWEEN ?1 AND ?2", [&name[..], &[u8::MAX]].concat());
        let rows = self.shared.database.query(select, params![&name, &last])?;
        Ok(rows.iter().fold(0, |sum, row| row.int(0).saturating_add(sum)))
    }

    /// Random bytes that are made on first use, and are then the same for every process.
    pub fn secret(&self, name: &str) -> Result<[u8; 32]> {
        let shelf = Shelf::home("store.secrets");
        loop {
            if let Some(record) = self.get(&shelf, name)? {
                return record.value.try_into().map_err(|_| Error::damaged("a secret has the wrong size"));
            }
            let mut batch = Batch::default();
            batch.put_if(&shelf, name, random::<32>(), None, None);
            match self.apply(batch) {
                Ok(()) | Err(Error::RecordChanged) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Shared {
    /// Opens the row (sealed, cell, the cell's wrapped key). There is nothing where it was erased or dropped.
    fn unseal(&self, row: &mut Tuple, place: &[u8]) -> Result<Option<Vec<u8>>> {
        match (row.take(0), row.int(1), row.bytes(2)) {
            (sealed, ..) if sealed.is_empty() => Ok(None),
            (sealed, HOME, _) => self.key.open(place, sealed).map(Some),
            (_, _, []) => Ok(None),
            (sealed, cell, wrapped) => self.master.open(cell, wrapped)?.0.open(place, sealed).map(Some),
        }
    }

    fn record(&self, row: &mut Tuple) -> Result<Option<Record>> {
        let Some(plain) = self.unseal(row, &row.array::<16>(3))? else { return Ok(None) };
        let (key, value): (String, &[u8]) = postcard::take_from_bytes(&plain)?;
        Ok(Some(Record { key, value: value.into(), version: row.int(4) }))
    }

    /// Deletes the records about a cell whose values `mentions` picks.
    pub(crate) fn erase_records(
        &self,
        sql: &mut dyn Connection,
        cell: i64,
        mentions: &dyn Fn(&[u8]) -> bool,
    ) -> Result<()> {
        for mut row in sql.query(&format!("{SELECT} WHERE r.cell = ?1 AND r.cell > 0"), params![cell])? {
            if self.record(&mut row)?.is_some_and(|record| mentions(&record.value)) {
                let place = params![row.bytes(5), row.bytes(3)];
                sql.execute("DELETE FROM records WHERE shelf = ?1 AND name = ?2", place)?;
            }
        }
        Ok(())
    }

    /// Opens every record.
    pub(crate) fn check_records(&self) -> Result<()> {
        let sql = format!("{SELECT} WHERE (r.shelf, r.name) > (?1, ?2) ORDER BY r.shelf, r.name LIMIT 256");
        let mut after = Tuple::default();
        loop {
            let mut rows = self.database.query(&sql, params![after.bytes(5), after.bytes(3)])?;
            rows.iter_mut().try_for_each(|row| self.record(row).map(drop))?;
            let Some(last) = rows.pop() else { return Ok(()) };
            after = last;
        }
    }
}

/// The ids that a row's cell may have.
fn cell_range(about: Option<&View>) -> (i64, i64) {
    about.map_or((0, i64::MAX), |view| (view.cell().id, view.cell().id))
}

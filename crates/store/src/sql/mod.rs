//! The seam between the store's logic and its databases.
//!
//! The logic is written once, in the SQL that SQLite and PostgreSQL share, with `?1` for a parameter. Every
//! column is an integer or bytes, and none is null.

pub mod fence;
mod pool;
#[cfg(feature = "postgres")]
mod postgres;
pub mod schema;
mod sqlite;
mod wal;

pub use pool::Database;

use crate::Result;
use crate::seal::Name;

#[derive(Clone, Copy, PartialEq)]
pub enum Param<'a> {
    Int(i64),
    Bytes(&'a [u8]),
}

impl From<i64> for Param<'_> {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<u64> for Param<'_> {
    fn from(value: u64) -> Self {
        Self::Int(value.try_into().unwrap_or(i64::MAX))
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Param<'a> {
    fn from(bytes: &'a T) -> Self {
        Self::Bytes(bytes.as_ref())
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Param::from($value)),*] };
}
pub(crate) use params;

pub enum Field {
    Int(i64),
    Bytes(Vec<u8>),
    Null,
}

/// One row of a result. A field of the wrong type reads as zero or as empty, and then fails to unseal.
#[derive(Default)]
pub struct Tuple(Vec<Field>);

impl Tuple {
    #[cfg(feature = "postgres")]
    fn of(params: &[Param<'_>]) -> Self {
        let field = |param: &Param<'_>| match *param {
            Param::Int(value) => Field::Int(value),
            Param::Bytes(bytes) => Field::Bytes(bytes.into()),
        };
        Self(params.iter().map(field).collect())
    }

    pub fn int(&self, column: usize) -> i64 {
        if let Some(Field::Int(value)) = self.0.get(column) { *value } else { 0 }
    }

    pub fn count(&self, column: usize) -> u64 {
        self.int(column).try_into().unwrap_or(0)
    }

    pub fn bytes(&self, column: usize) -> &[u8] {
        if let Some(Field::Bytes(bytes)) = self.0.get(column) { bytes } else { &[] }
    }

    pub fn array<const N: usize>(&self, column: usize) -> [u8; N] {
        self.bytes(column).try_into().unwrap_or([0; N])
    }

    pub fn take(&mut self, column: usize) -> Vec<u8> {
        if let Some(Field::Bytes(bytes)) = self.0.get_mut(column) {
            std::mem::take(bytes)
        } else {
            Vec::new()
        }
    }

    pub fn params(&self) -> impl Iterator<Item = Param<'_>> {
        self.0.iter().map(|field| match field {
            Field::Int(value) => Param::Int(*value),
            Field::Bytes(bytes) => Param::Bytes(bytes),
            Field::Null => Param::Bytes(&[]),
        })
    }
}

/// What a transaction is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Sees one moment throughout.
    Read,
    /// Sees each row as last committed, and keeps the rows that it changes locked.
    Write,
    /// Runs alone among those of its kind.
    Migrate,
}

/// Which cells may have changed.
pub enum News {
    Any,
    Of(Vec<Name>),
}

pub trait Connection: Send {
    /// Gives the number of rows changed.
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64>;
    /// Runs a statement of a transaction without waiting for it. Its failure may show only in a later one.
    fn post(&mut self, sql: &str, params: &[Param<'_>]) -> Result<()> {
        self.execute(sql, params).map(drop)
    }
    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Tuple>>;
    /// Runs several statements that take no parameters.
    fn script(&mut self, sql: &str) -> Result<()>;
    /// Runs the statements of a migration, in this database's words.
    fn define(&mut self, sql: &str) -> Result<()>;
    fn has_table(&mut self, name: &str) -> Result<bool>;
    /// Makes writes to a table fail with [`Error::Moved`] to `place`, which is an SQL string; or work again.
    fn refuse_writes(&mut self, table: &str, place: Option<&str>) -> Result<()>;
    fn begin(&mut self, purpose: Purpose) -> Result<()>;
    /// Holds the master key's lock until the transaction ends. Where writers run one at a time, none is needed.
    fn lock_master_key(&mut self, _alone: bool) -> Result<()> {
        Ok(())
    }
    /// Returns once the transaction is on disk.
    fn commit(&mut self) -> Result<()>;
    /// Tells listeners of a change to a cell, once the transaction has committed.
    fn announce(&mut self, cell: Name);
    /// Waits a moment for news. The first call has to say `Any`.
    fn listen(&mut self) -> Result<News>;
    /// Does ahead of time the housekeeping that some commit would otherwise wait for.
    fn tidy(&mut self) -> Result<()> {
        Ok(())
    }
    /// Removes the copies of deleted rows that the database's files may hold, as far as a client can.
    fn scrub(&mut self) -> Result<()>;
    /// What the database's own checks find wrong.
    fn faults(&mut self) -> Result<Vec<String>>;
}

impl dyn Connection + '_ {
    pub fn one(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Option<Tuple>> {
        Ok(self.query(sql, params)?.pop())
    }

    pub fn transaction<T>(
        &mut self,
        purpose: Purpose,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.begin(purpose)?;
        let outcome = work(self).and_then(|value| self.commit().map(|()| value));
        if outcome.is_err() {
            // It fails only where the error has already ended the transaction.
            let _ = self.script("ROLLBACK");
        }
        outcome
    }

    /// Inserts rows of `width` fields, laid end to end, in few statements of few shapes.
    pub fn insert(&mut self, table: &str, width: usize, mut fields: &[Param<'_>]) -> Result<()> {
        while let Some(power) = (fields.len() / width).checked_ilog2() {
            let rows = 1 << power.min(6);
            let row =
                |row| (1..=width).map(|n| format!("?{}", row * width + n)).collect::<Vec<_>>().join(",");
            let values = (0..rows).map(row).collect::<Vec<_>>().join("),(");
            let (these, rest) = fields.split_at(rows * width);
            self.post(&format!("INSERT INTO {table} VALUES ({values})"), these)?;
            fields = rest;
        }
        Ok(())
    }
}

type Connect = Box<dyn Fn() -> Result<Box<dyn Connection>> + Send + Sync>;

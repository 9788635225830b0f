//! The tables, and bringing a database up to this program's format.

use super::{Connection, Purpose, params};
use crate::{Error, Result};

/// Each takes the database from one format to the next. Add to the end, and never edit one that is released.
///
/// A wide table's rows are a few KB. Without a row id, SQLite would give each of them a whole page more.
const MIGRATIONS: &[&str] = &["
CREATE TABLE home (format BIGINT, wrapped BLOB, swept BIGINT, log_start BIGINT);
CREATE TABLE cells (
  id BIGINT PRIMARY KEY, owner BLOB, name BLOB, wrapped BLOB, scope BLOB,
  revision BIGINT, base BIGINT, horizon BIGINT, history BIGINT, oldest BIGINT, expires BIGINT,
  alarm BIGINT, armed BIGINT, UNIQUE (owner, name)) WITHOUT ROWID;
CREATE INDEX cells_by_alarm ON cells (alarm) WHERE alarm < 9223372036854775807;
CREATE TABLE pages (cell BIGINT, tree BIGINT, high BLOB, sealed BLOB, PRIMARY KEY (cell, tree, high));
CREATE TABLE documents (
  cell BIGINT, kind BIGINT, number BIGINT, part BIGINT, time BIGINT, sealed BLOB,
  PRIMARY KEY (cell, kind, number, part));
CREATE TABLE leases (name BLOB, ticket BIGINT, expires BIGINT, PRIMARY KEY (name, ticket)) WITHOUT ROWID;
CREATE TABLE records (
  shelf BLOB, name BLOB, cell BIGINT, version BIGINT, expires BIGINT, sealed BLOB, PRIMARY KEY (shelf, name));
CREATE INDEX records_by_cell ON records (cell) WHERE cell > 0;
CREATE INDEX records_by_expiry ON records (expires) WHERE expires < 9223372036854775807;
CREATE TABLE counters (name BLOB PRIMARY KEY, value BIGINT) WITHOUT ROWID;
CREATE TABLE log (id BLOB PRIMARY KEY, shelf BLOB, cell BIGINT, link BLOB, sealed BLOB) /* wide */;
CREATE TABLE segments (start BIGINT, writer BIGINT, bytes BIGINT, PRIMARY KEY (start, writer)) WITHOUT ROWID;
"];

/// The format that the first migration makes. None leads on from an earlier one.
const OLDEST: i64 = 2;
const FORMAT: i64 = OLDEST - 1 + MIGRATIONS.len() as i64;

/// Every table that a copy carries over, with the leading columns that make its key.
pub const TABLES: &[(&str, &[&str])] = &[
    ("home", &["format"]),
    ("cells", &["id"]),
    ("pages", &["cell", "tree", "high"]),
    ("documents", &["cell", "kind", "number", "part"]),
    ("records", &["shelf", "name"]),
    ("counters", &["name"]),
    ("log", &["id"]),
    ("segments", &["start", "writer"]),
];

/// Runs the migrations that the database lacks. In an empty one, `populate` then runs in the same transaction.
pub fn migrate(
    sql: &mut dyn Connection,
    populate: impl FnOnce(&mut dyn Connection) -> Result<()>,
) -> Result<()> {
    if format(sql)? == FORMAT {
        return Ok(());
    }
    sql.transaction(Purpose::Migrate, |sql| {
        let found = format(sql)?;
        let done = (found + 1 - OLDEST).max(0);
        MIGRATIONS.iter().skip(done as usize).try_for_each(|migration| sql.define(migration))?;
        if found == 0 {
            populate(sql)?;
        }
        sql.execute("UPDATE home SET format = ?1", params![FORMAT]).map(drop)
    })
}

fn format(sql: &mut dyn Connection) -> Result<i64> {
    if !sql.has_table("home")? {
        return Ok(0);
    }
    match sql.one("SELECT format FROM home", params![])?.unwrap_or_default().int(0) {
        ..=0 => Err(Error::damaged("it has no format")),
        found if found < OLDEST => Err(Error::OlderFormat { found, oldest: OLDEST }),
        found if found > FORMAT => Err(Error::NewerFormat { found, known: FORMAT }),
        found => Ok(found),
    }
}

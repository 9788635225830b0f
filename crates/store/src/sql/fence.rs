//! Closing a store that is moved, so that no process acknowledges a write which the new store lacks.
//!
//! The table `moved` keeps new processes out, and triggers stop those that are running. An open store has neither.

use super::schema::TABLES;
use super::{Connection, Purpose, params};
use crate::{Error, Result};

pub fn check(sql: &mut dyn Connection) -> Result<()> {
    if !sql.has_table("moved")? {
        return Ok(());
    }
    let row = sql.one("SELECT place FROM moved", params![])?.unwrap_or_default();
    Err(Error::Moved(String::from_utf8_lossy(row.bytes(0)).into()))
}

/// Of several moves at once, only one gets past this.
pub fn mark(sql: &mut dyn Connection, place: &str) -> Result<()> {
    sql.transaction(Purpose::Migrate, |sql| {
        check(sql)?;
        sql.define("CREATE TABLE moved (place BLOB)")?;
        sql.post("INSERT INTO moved VALUES (?1)", params![place])
    })
}

/// Once this returns, every write has either committed or will fail.
pub fn raise(sql: &mut dyn Connection, place: &str) -> Result<()> {
    set(sql, Some(&format!("'{}'", place.replace('\'', "''"))))
}

/// Says whether the store was closed.
pub fn lift(sql: &mut dyn Connection) -> Result<bool> {
    let was_closed = sql.has_table("moved")?;
    if was_closed {
        set(sql, None)?;
        sql.transaction(Purpose::Migrate, |sql| sql.script("DROP TABLE IF EXISTS moved"))?;
    }
    Ok(was_closed)
}

/// One table at a time, since a transaction that locked them all would deadlock with the writers.
fn set(sql: &mut dyn Connection, refusal: Option<&str>) -> Result<()> {
    TABLES.iter().try_for_each(|it| sql.transaction(Purpose::Migrate, |sql| sql.refuse_writes(it.0, refusal)))
}

//! Trees: ordered contents, cut into pages that are sealed separately.
//!
//! A page is stored under the highest key that it may hold, and holds those above the previous page's. The
//! database's own index finds it, so there are no inner nodes.

use super::{Cell, Predicate};
use crate::sql::{Connection, params};
use crate::{Position, Result, Revision};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tree(i64);

impl Tree {
    /// The cell's index of sources, expiries and rules.
    pub const MARKS: Self = Self(-1);

    pub fn clauses(predicate: &Predicate) -> Self {
        Self(i64::from(predicate.number) * 2)
    }

    /// A predicate's index of contents.
    pub fn contents(predicate: &Predicate) -> Self {
        Self(i64::from(predicate.number) * 2 + 1)
    }

    fn place(self, high: u128) -> Vec<u8> {
        [&self.0.to_be_bytes()[..], &high.to_be_bytes()].concat()
    }
}

/// A position as a key, in the same order.
pub fn key_of(position: Position) -> u128 {
    u128::from(position as u64 ^ 1 << 63)
}

/// The position in the lower half of a key.
pub fn position_of(key: u128) -> Position {
    (key as u64 ^ 1 << 63) as Position
}

/// One that is not stored has no bytes.
pub struct Page {
    pub high: u128,
    pub bytes: Vec<u8>,
}

impl Cell {
    /// Up to `limit` pages, from the one that `key` belongs to. There is always one, and the last ends at `MAX`.
    /// If any is stored, they come with the base that they are of.
    pub(super) fn pages(
        &self,
        sql: &mut dyn Connection,
        tree: Tree,
        key: u128,
        limit: usize,
    ) -> Result<(Vec<Page>, Option<Revision>)> {
        // SQLite prepares a statement anew for each value of a bare parameter in LIMIT.
        let select = "SELECT high, sealed, (SELECT base FROM cells WHERE id = ?1) FROM pages
            WHERE cell = ?1 AND tree = ?2 AND high >= ?3 ORDER BY high LIMIT CAST(?4 AS BIGINT)";
        let rows = sql.query(select, params![self.id, tree.0, &key.to_be_bytes(), limit as u64])?;
        let base = rows.first().map(|row| row.count(2));
        let pages = rows.into_iter().map(|mut row| {
            let high = u128::from_be_bytes(row.array(0));
            Ok(Page { high, bytes: self.key.open(&tree.place(high), row.take(1))? })
        });
        let mut pages = pages.collect::<Result<Vec<_>>>()?;
        if pages.len() < limit && pages.last().is_none_or(|page| page.high < u128::MAX) {
            pages.push(Page { high: u128::MAX, bytes: Vec::new() });
        }
        Ok((pages, base))
    }

    /// The trees that hold clauses, and no index.
    pub(super) fn clause_trees(&self, sql: &mut dyn Connection) -> Result<Vec<Tree>> {
        let trees = sql.query("SELECT DISTINCT tree FROM pages WHERE cell = ?1", params![self.id])?;
        Ok(trees.iter().map(|row| Tree(row.int(0))).filter(|tree| tree.0 % 2 == 0).collect())
    }

    /// Takes out the page that `key` belongs to. The caller writes what replaces it.
    pub(super) fn take_page(&self, sql: &mut dyn Connection, tree: Tree, key: u128) -> Result<Page> {
        let page = self.pages(sql, tree, key, 1)?.0.swap_remove(0);
        if !page.bytes.is_empty() {
            let delete = "DELETE FROM pages WHERE cell = ?1 AND tree = ?2 AND high = ?3";
            sql.post(delete, params![self.id, tree.0, &page.high.to_be_bytes()])?;
        }
        Ok(page)
    }

    pub(super) fn put_page(&self, sql: &mut dyn Connection, tree: Tree, page: Page) -> Result<()> {
        let sealed = self.key.seal(&tree.place(page.high), page.bytes);
        let high = page.high.to_be_bytes();
        let row = params![self.id, tree.0, &high, &sealed];
        sql.post("INSERT INTO pages VALUES (?1, ?2, ?3, ?4)", row)
    }
}

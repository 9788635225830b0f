//! Cells: their clauses, revisions and history.
//!
//! Sealed pages hold a cell as it was at one revision, its *base*. Every commit is also a document that can be
//! redone and undone. So a later revision is the pages with the commits since redone, an earlier one is the
//! pages with commits undone, and a write is one small document. Now and then the tail is *folded* into the
//! pages, which moves the base.

mod alarm;
mod cache;
mod commit;
mod delta;
mod documents;
mod draft;
mod erase;
mod fold;
mod history;
mod index;
mod lease;
#[cfg(test)]
mod mutants;
mod pages;
mod reader;
mod replace;
mod restore;
mod rows;
mod search;
mod sources;
mod state;
mod turn;
mod vet;
mod view;
mod work;
mod write;

use std::sync::atomic::AtomicBool;

pub use alarm::Alarm;
pub(crate) use alarm::{ring, ring_all};
pub use cache::Cache;
pub use commit::{Change, Commit, Edit, Predicate};
pub use draft::Draft;
pub use history::Snapshot;
pub use lease::Lease;
pub use replace::Replaced;
pub use rows::{Clause, Held, Row, Rows, Source};
use serde::{Deserialize, Serialize};
pub use sources::Asserted;
pub(crate) use state::{Heads, State};
pub(crate) use turn::Turns;
pub use view::View;

use crate::seal::{Key, Name};
use crate::sql::{Tuple, params};
use crate::{Result, Shared, Store};

/// Which cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scope {
    pub user: String,
    pub gateway: String,
    pub namespace: String,
}

impl Scope {
    pub fn new(user: &str, gateway: &str, namespace: &str) -> Self {
        Self { user: user.into(), gateway: gateway.into(), namespace: namespace.into() }
    }

    pub(crate) fn owner(&self, home: &Key) -> Name {
        home.name(&[b"owner", self.user.as_bytes(), self.gateway.as_bytes()])
    }

    pub(crate) fn name(&self, home: &Key) -> Name {
        home.name(&[b"cell", self.user.as_bytes(), self.gateway.as_bytes(), self.namespace.as_bytes()])
    }
}

/// What stays the same for as long as a cell exists.
pub(crate) struct Cell {
    pub scope: Scope,
    /// Random, so that a cell made again under the same name is another.
    pub id: i64,
    pub key: Key,
    pub is_folding: AtomicBool,
    /// Whether this process's last commit made its alarm due.
    pub has_rung: AtomicBool,
}

impl Cell {
    fn new(scope: Scope, id: i64, key: Key) -> Self {
        Self { scope, id, key, is_folding: false.into(), has_rung: false.into() }
    }
}

impl Store {
    /// The names of an owner's cells, in order.
    pub fn namespaces(&self, user: &str, gateway: &str) -> Result<Vec<String>> {
        let owner = Scope::new(user, gateway, "").owner(&self.shared.key);
        let scopes = self.shared.scopes("owner = ?1", params![&owner])?;
        Ok(scopes.into_iter().map(|scope| scope.namespace).collect())
    }

    /// Every cell of the store, in order.
    pub fn scopes(&self) -> Result<Vec<Scope>> {
        self.shared.scopes("id > 0", params![])
    }
}

impl Shared {
    pub(crate) fn scopes(&self, condition: &str, params: &[crate::sql::Param<'_>]) -> Result<Vec<Scope>> {
        let rows =
            self.database.query(&format!("SELECT name, scope FROM cells WHERE {condition}"), params)?;
        let mut scopes =
            rows.into_iter().map(|mut row| self.open_scope(&mut row)).collect::<Result<Vec<_>>>()?;
        scopes.sort_unstable();
        Ok(scopes)
    }

    /// Opens a row that starts with a cell's name and scope.
    fn open_scope(&self, row: &mut Tuple) -> Result<Scope> {
        Ok(postcard::from_bytes(&self.key.open(&row.array::<16>(0), row.take(1))?)?)
    }
}

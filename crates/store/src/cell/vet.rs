//! Checking the form of what a cell has sealed.
//!
//! A reader trusts whatever opens under the cell's key, so that waking decodes nothing. But a backup comes with its own
//! key, and its seals prove nothing of who made it. So the check that precedes a restore trusts nothing.

use super::commit::Catalogue;
use super::documents::Kind;
use super::pages::Tree;
use super::{Cell, Commit, Rows, Scope};
use crate::sql::{Connection, params};
use crate::{Error, Result, Shared};

impl Shared {
    /// Once this has passed, reading the cell meets only well-formed rows.
    pub(crate) fn vet(&self, scope: &Scope) -> Result<()> {
        let select = "SELECT id, wrapped FROM cells WHERE owner = ?1 AND name = ?2";
        let row = self.database.one(select, params![&scope.owner(&self.key), &scope.name(&self.key)])?;
        let row = row.ok_or(Error::Dropped)?;
        let cell = Cell::new(scope.clone(), row.int(0), self.master.open(row.int(0), row.bytes(1))?.0);
        self.database.with(|sql| cell.vet(sql))
    }
}

impl Cell {
    /// What a fold or a trim takes away meanwhile needs no check.
    fn vet(&self, sql: &mut dyn Connection) -> Result<()> {
        for revision in self.numbers(sql, Kind::Commit)? {
            let Some(commit) = self.read::<Commit>(sql, Kind::Commit, revision)? else { continue };
            if commit.revision != revision {
                return Err(Error::damaged("a commit is out of its place"));
            }
            let mut rows = commit.changes.iter().flat_map(|it| [&it.removed, &it.added, &*it.appended]);
            rows.try_for_each(Rows::vet)?;
        }
        for base in self.numbers(sql, Kind::Catalogue)? {
            let catalogue: Catalogue = self.read(sql, Kind::Catalogue, base)?.unwrap_or_default();
            catalogue.small.values().try_for_each(|rows| rows.vet())?;
        }
        self.clause_trees(sql)?.into_iter().try_for_each(|tree| self.vet_pages(sql, tree))
    }

    fn vet_pages(&self, sql: &mut dyn Connection, tree: Tree) -> Result<()> {
        let mut next = Some(0);
        while let Some(key) = next {
            for page in self.pages(sql, tree, key, 64)?.0 {
                next = page.high.checked_add(1);
                Rows::decode(page.bytes)?.vet()?;
            }
        }
        Ok(())
    }
}

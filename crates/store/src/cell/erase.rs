//! Making things gone for good: some clauses, or a whole cell.

use std::sync::Arc;

use cells_syntax::{Builder, Indicator, Term, TermRef};

use super::delta::Delta;
use super::documents::Kind;
use super::history::revisions;
use super::{Cell, Clause, Row, Rows, Scope, View};
use crate::master::HOME;
use crate::sql::{Connection, News, params};
use crate::{Error, Result, Store};

/// How many commits one transaction rewrites.
const COMMITS: u64 = 4096;

type Test = dyn Fn(TermRef<'_>) -> bool + Send + Sync;

impl Store {
    /// Destroys a cell: its key, its clauses, its history and the records about it. Says whether there was one.
    pub fn destroy(&self, scope: &Scope) -> Result<bool> {
        let shared = &self.shared;
        let (owner, name) = (scope.owner(&shared.key), scope.name(&shared.key));
        let place = params![&owner, &name];
        let Some(row) = shared.database.one("SELECT id FROM cells WHERE owner = ?1 AND name = ?2", place)?
        else {
            return shared.database.scrub().map(|()| false);
        };
        let id = row.int(0);
        shared.transact(id, move |sql| {
            sql.announce(name);
            let places = [
                "cells WHERE id",
                "pages WHERE cell",
                "documents WHERE cell",
                "records WHERE cell > 0 AND cell",
            ];
            places
                .iter()
                .try_for_each(|rows| sql.execute(&format!("DELETE FROM {rows} = ?1"), params![id]).map(drop))
        })?;
        shared.heads.forget(scope);
        shared.watchers.tell(News::Of(vec![name]));
        shared.database.scrub().map(|()| true)
    }

    /// Removes the clauses that `is_doomed` picks from the cell, its history and its snapshots, and then from the
    /// database's files. The records and log entries about the cell whose values `mentions` picks go as well,
    /// and so does its whole cache.
    ///
    /// Gives the clauses that the cell still held, and the cell afterwards. If it fails, call it again.
    pub fn erase(
        &self,
        scope: &Scope,
        is_doomed: impl Fn(TermRef<'_>) -> bool + Send + Sync + 'static,
        mentions: impl Fn(&[u8]) -> bool + Send + 'static,
    ) -> Result<(Vec<(Indicator, Clause)>, View)> {
        let is_doomed: Arc<Test> = Arc::new(is_doomed);
        let (removed, view) = self.write(scope, |draft| {
            let mut removed = Vec::new();
            for indicator in draft.indicators() {
                for page in draft.pages(&indicator) {
                    for clause in page?.iter().filter(|row| is_doomed(row.term)).map(Row::to_clause) {
                        draft.put(&indicator, Some(&clause), None);
                        removed.push((indicator.clone(), clause));
                    }
                }
            }
            Ok::<_, Error>(removed)
        })?;
        if view.id().is_none() {
            return Ok((removed, view));
        }
        let (shared, cell, head) = (&self.shared, view.cell(), view.revision());
        let cached = cell.clone();
        shared.transact(cell.id, move |sql| cached.erase_cache(sql, head))?;
        shared.fold(view.state.clone())?;
        let horizon = shared.database.with(|sql| cell.bounds(sql))?.horizon;
        for since in (horizon..head).step_by(COMMITS as usize) {
            let (cell, is_doomed) = (cell.clone(), is_doomed.clone());
            shared.transact(cell.id, move |sql| {
                cell.erase_commits(sql, since, head.min(since + COMMITS), &*is_doomed)
            })?;
        }
        // Pins come after commits, since a trim meanwhile moves clauses from the one to the other.
        let pinned = cell.clone();
        shared.transact(cell.id, move |sql| pinned.erase_pins(sql, &*is_doomed))?;
        shared.erase_entries(cell.id, &mentions)?;
        let (eraser, id) = (shared.clone(), cell.id);
        shared.transact(HOME, move |sql| eraser.erase_records(sql, id, &mentions))?;
        shared.database.scrub()?;
        Ok((removed, self.view(scope)?))
    }
}

impl Cell {
    /// Leaves a blank at each position, so that whoever follows the changes still learns of the removal.
    fn erase_commits(
        &self,
        sql: &mut dyn Connection,
        since: u64,
        until: u64,
        is_doomed: &Test,
    ) -> Result<()> {
        let (since, blank, nobody) =
            (since.max(self.lock(sql)?.horizon), Term::build(Builder::nil), Arc::default());
        let is_picked = |row: Row<'_>| !row.is_erased() && is_doomed(row.term);
        let is_whole = self.each_commit(sql, since, until, |sql, mut commit| {
            let mut found = false;
            let changes = commit.changes.iter_mut();
            for rows in
                changes.flat_map(|it| [&mut it.removed, &mut it.added, Arc::make_mut(&mut it.appended)])
            {
                if rows.iter().any(is_picked) {
                    let erased = |row| {
                        if is_picked(row) { Row { term: blank.as_ref(), held: &nobody, ..row } } else { row }
                    };
                    (*rows, found) = (rows.iter().map(erased).collect::<Rows>(), true);
                }
            }
            if found {
                self.put(sql, &self.seal(Kind::Commit, commit.revision, commit.time, &commit)?)
            } else {
                Ok(())
            }
        })?;
        is_whole.then_some(()).ok_or(Error::damaged("part of a cell's history is missing"))?;
        let account = "UPDATE cells SET history = (SELECT CAST(COALESCE(SUM(LENGTH(sealed)), 0) AS BIGINT)
            FROM documents WHERE cell = ?1 AND kind = ?2) WHERE id = ?1";
        sql.execute(account, params![self.id, Kind::Commit as i64]).map(drop)
    }

    fn erase_pins(&self, sql: &mut dyn Connection, is_doomed: &Test) -> Result<()> {
        self.lock(sql)?;
        for revision in revisions(&self.snapshots(sql)?) {
            let Some(mut pin) = self.read::<Delta>(sql, Kind::Pin, revision)? else { continue };
            for patch in
                pin.overlays.values_mut().flat_map(|overlay| Arc::make_mut(overlay).patches.0.values_mut())
            {
                patch.take_if(|clause| is_doomed(clause.term.as_ref()));
            }
            self.put(sql, &self.seal(Kind::Pin, revision, 0, &pin)?)?;
        }
        Ok(())
    }
}

//! A cell at one revision, relative to the pages at one base; and finding the newest.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

use cells_syntax::Indicator;
use foldhash::HashMap;

use super::commit::{Catalogue, Header};
use super::delta::{Delta, Patches};
use super::documents::Kind;
use super::rows::patched;
use super::{Cell, Commit, Predicate, Row, Rows, Scope};
use crate::seal::{Key, random_id};
use crate::sql::{Connection, params};
use crate::{Error, Result, Revision, Shared, lock};

/// How many cells' newest states a process keeps.
const HEADS: usize = 4096;

#[derive(Clone)]
pub struct State {
    pub cell: Arc<Cell>,
    pub revision: Revision,
    pub base: Revision,
    pub(super) catalogue: Arc<Catalogue>,
    pub delta: Delta,
    /// The size of the commits since the base.
    pub tail_size: usize,
}

impl State {
    fn at_base(cell: Arc<Cell>, base: Revision, catalogue: Catalogue) -> Self {
        Self {
            cell,
            revision: base,
            base,
            catalogue: Arc::new(catalogue),
            delta: Delta::default(),
            tail_size: 0,
        }
    }

    pub fn header(&self) -> Header {
        self.delta.header.unwrap_or(self.catalogue.header)
    }

    pub fn settings(&self) -> &Arc<[u8]> {
        self.delta.settings.as_ref().unwrap_or(&self.catalogue.settings)
    }

    /// A predicate's entry, even if it is forgotten.
    pub fn entry(&self, indicator: &Indicator) -> Option<&Predicate> {
        match self.delta.overlays.get(indicator) {
            Some(overlay) => overlay.predicate.as_ref(),
            None => self.catalogue.predicates.get(indicator),
        }
    }

    pub fn entries(&self) -> BTreeMap<&Indicator, &Predicate> {
        let names = self.catalogue.predicates.keys().chain(self.delta.overlays.keys());
        names.filter_map(|indicator| Some((indicator, self.entry(indicator)?))).collect()
    }

    pub fn patches(&self, indicator: &Indicator) -> &Patches {
        static NONE: Patches = Patches(BTreeMap::new());
        self.delta.overlays.get(indicator).map_or(&NONE, |overlay| &overlay.patches)
    }

    /// A predicate's clauses at the base, unless they are in pages.
    pub fn small(&self, indicator: &Indicator) -> Option<&Arc<Rows>> {
        static NONE: LazyLock<Arc<Rows>> = LazyLock::new(Arc::default);
        let Catalogue { predicates, small, .. } = &*self.catalogue;
        predicates.get(indicator).map_or(Some(&NONE), |predicate| small.get(&predicate.number))
    }

    /// A predicate's clauses that no index leads to.
    pub fn unindexed(&self, indicator: &Indicator) -> impl Iterator<Item = Row<'_>> + use<'_> {
        patched(
            self.small(indicator).into_iter().flat_map(|rows| rows.iter()),
            self.patches(indicator).within(..),
        )
    }

    pub fn redo(&mut self, commit: &Commit) {
        self.delta.redo(commit);
        self.revision = commit.revision;
        self.tail_size += commit.size();
    }

    /// The state at `revision`, relative to the pages as they are now. `known` may save reading some of it.
    pub fn load(
        sql: &mut dyn Connection,
        cell: &Arc<Cell>,
        revision: Revision,
        known: Option<&Self>,
    ) -> Result<Self> {
        let mut bounds = cell.bounds(sql)?;
        loop {
            if revision > bounds.head {
                return Err(Error::NoSuchRevision { head: bounds.head });
            }
            if let Some(state) = Self::assemble(sql, cell, revision, bounds, known)? {
                return Ok(state);
            }
            // No transaction is open, so what is missing may just have been folded or trimmed.
            let before = std::mem::replace(&mut bounds, cell.bounds(sql)?);
            if (before.base, before.horizon) == (bounds.base, bounds.horizon) {
                return Err(Error::damaged("part of a cell's history is missing"));
            }
        }
    }

    fn assemble(
        sql: &mut dyn Connection,
        cell: &Arc<Cell>,
        revision: Revision,
        Bounds { base, horizon, .. }: Bounds,
        known: Option<&Self>,
    ) -> Result<Option<Self>> {
        let mut state = match known.filter(|known| known.base == base) {
            Some(known) if (base..=revision).contains(&known.revision) => known.clone(),
            Some(known) => Self { revision: base, delta: Delta::default(), tail_size: 0, ..known.clone() },
            None if base == 0 => Self::at_base(cell.clone(), 0, Catalogue::default()),
            None => match cell.read(sql, Kind::Catalogue, base)? {
                Some(catalogue) => Self::at_base(cell.clone(), base, catalogue),
                None => return Ok(None),
            },
        };
        if revision >= base {
            return Ok(state.catch_up(sql, revision)?.then_some(state));
        }
        if revision < horizon {
            state.delta =
                cell.read(sql, Kind::Pin, revision)?.ok_or(Error::HistoryExpired { oldest: horizon })?;
        }
        let is_whole = cell.each_commit(sql, revision.max(horizon), base, |_, commit| {
            state.delta.undo(&commit);
            Ok(())
        })?;
        state.revision = revision;
        // A pin that was read after a trim reaches further than this horizon.
        let is_pin_right = revision >= horizon || cell.bounds(sql)?.horizon == horizon;
        Ok((is_whole && is_pin_right).then_some(state))
    }

    fn catch_up(&mut self, sql: &mut dyn Connection, revision: Revision) -> Result<bool> {
        self.cell.clone().each_commit(sql, self.revision, revision, |_, commit| {
            self.redo(&commit);
            Ok(())
        })
    }
}

/// `horizon <= base <= head`. The commits after the horizon are kept.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub head: Revision,
    pub base: Revision,
    pub horizon: Revision,
}

impl Cell {
    pub(super) fn bounds(&self, sql: &mut dyn Connection) -> Result<Bounds> {
        let row = sql.one("SELECT revision, base, horizon FROM cells WHERE id = ?1", params![self.id])?;
        let row = row.ok_or(Error::Dropped)?;
        Ok(Bounds { head: row.count(0), base: row.count(1), horizon: row.count(2) })
    }

    /// As [`Self::bounds`], and keeps other writers off the cell until the transaction ends.
    pub(super) fn lock(&self, sql: &mut dyn Connection) -> Result<Bounds> {
        sql.execute("UPDATE cells SET base = base WHERE id = ?1", params![self.id])?;
        self.bounds(sql)
    }
}

/// The newest state that this process has seen of each cell. It is checked against the database on every use.
#[derive(Default)]
pub struct Heads(Mutex<HashMap<Scope, Arc<State>>>);

impl Heads {
    pub fn remember(&self, state: &Arc<State>) {
        let mut heads = lock(&self.0);
        if heads.len() >= HEADS {
            let mut keeps = false;
            heads.retain(|_, _| {
                keeps = !keeps;
                keeps
            });
        }
        heads.insert(state.cell.scope.clone(), state.clone());
    }

    pub fn forget(&self, scope: &Scope) {
        lock(&self.0).remove(scope);
    }
}

impl Shared {
    /// The state at the newest revision. A cell that was never written gets a key that it may come to keep.
    pub(crate) fn head(&self, scope: &Scope) -> Result<Arc<State>> {
        let known = lock(&self.heads.0).get(scope).cloned();
        let (owner, name) = (scope.owner(&self.key), scope.name(&self.key));
        let select = "SELECT id, revision, base, horizon, wrapped FROM cells WHERE owner = ?1 AND name = ?2";
        let head = |sql: &mut dyn Connection| {
            let Some(row) = sql.one(select, params![&owner, &name])? else {
                let cell = Cell::new(scope.clone(), random_id(), Key::random());
                return Ok(Arc::new(State::at_base(Arc::new(cell), 0, Catalogue::default())));
            };
            let (id, bounds) =
                (row.int(0), Bounds { head: row.count(1), base: row.count(2), horizon: row.count(3) });
            let known = known.as_ref().filter(|known| known.cell.id == id);
            let cell = match known {
                Some(known) if (known.revision, known.base) == (bounds.head, bounds.base) => {
                    return Ok(known.clone());
                }
                Some(known) => known.cell.clone(),
                None => Arc::new(Cell::new(scope.clone(), id, self.master.open(id, row.bytes(4))?.0)),
            };
            let state =
                Arc::new(match State::assemble(sql, &cell, bounds.head, bounds, known.map(Arc::as_ref))? {
                    Some(state) => state,
                    None => State::load(sql, &cell, bounds.head, None)?,
                });
            self.heads.remember(&state);
            Ok(state)
        };
        loop {
            match self.database.with(head) {
                Err(Error::Dropped | Error::HistoryExpired { .. }) => {}
                outcome => return outcome,
            }
        }
    }
}

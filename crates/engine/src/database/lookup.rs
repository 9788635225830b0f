//! A large table of facts that the host has yet to supply. A request fetches those with each first argument that
//! it asks for, and drops them at its end. A call with no such argument needs them all.

use std::ops::RangeInclusive;

use cells_syntax::Term;
use foldhash::HashSet;

use super::{Database, Predicate, PredicateId};
use crate::host::{Event, Position};
use crate::machine::{Cell, Machine, Stop};

/// Where stored facts may lie, whether fetched or not. What a proof adds lies outside.
pub(super) const STORED: RangeInclusive<Position> = Position::MIN / 2..=Position::MAX / 2;

/// What this request has fetched.
pub struct Fetched {
    /// How many facts the host has.
    stored: usize,
    arguments: HashSet<Term>,
    positions: HashSet<Position>,
}

impl Fetched {
    pub fn none_of(stored: usize) -> Self {
        Self { stored, arguments: HashSet::default(), positions: HashSet::default() }
    }

    pub(super) fn forget(&mut self) {
        *self = Self::none_of(self.stored);
    }
}

/// The facts of a table that the proof waits for.
pub struct Awaited {
    table: PredicateId,
    /// Their first argument, unless it needs them all.
    argument: Option<Term>,
    /// The versions of the database and of the table. What is looked up was there all along, and changes neither.
    versions: (u64, u64),
}

impl Predicate {
    /// Whether it is known to be many facts and no rule, though they are not all here.
    pub fn is_unread_table(&self) -> bool {
        self.fetched.is_some() && self.rows.rules() == 0 && !self.matches_only
    }

    /// The number of its clauses, with those that it could look up.
    pub fn count(&self) -> usize {
        self.rows.count() + self.fetched.as_ref().map_or(0, |it| it.stored - it.positions.len())
    }
}

impl Database {
    pub(super) fn await_facts(&mut self, table: PredicateId, argument: Option<Term>) {
        self.awaited = Some(Awaited { table, argument, versions: (self.version, self[table].version) });
    }

    /// Each fact is taken once, or one that the proof has removed would come back.
    #[inline]
    pub(crate) fn is_fetched_again(&self, position: Position) -> bool {
        let Some(awaited) = &self.awaited else { return false };
        let fetched = self[awaited.table].fetched.as_ref();
        fetched.is_some_and(|fetched| fetched.positions.contains(&position))
    }

    /// Ends a lookup.
    pub(crate) fn take_found(&mut self) {
        let Some(Awaited { table, argument, versions }) = self.awaited.take() else { return };
        self.put_in_order(table);
        (self.version, self[table].version) = versions;
        let Predicate { rows, fetched, .. } = &mut self[table];
        if let Some(fetched) = fetched {
            fetched.arguments.extend(argument);
            fetched
                .positions
                .extend(rows.live().map(|row| rows.position(row)).filter(|at| STORED.contains(at)));
        }
    }

    /// Ends the supply of a whole predicate.
    pub(crate) fn take_all(&mut self, id: PredicateId) {
        (self[id].deferred, self.awaited) = (false, None);
        // Lookups prepend, and then an index could not take back a removal.
        if self[id].fetched.take().is_some_and(|fetched| !fetched.positions.is_empty()) {
            self.rebuild(id, 0);
        }
        self.put_in_order(id);
    }
}

impl Machine {
    /// Makes sure that the clauses that may match these resolved arguments are here and in order.
    #[inline(always)]
    pub fn require_matching(
        &mut self,
        id: PredicateId,
        args: impl Iterator<Item = Cell>,
    ) -> Result<(), Stop> {
        if self.database[id].fetched.is_some() { self.look_up(id, args) } else { self.require_clauses(id) }
    }

    /// Makes sure that the predicate's rules are here, and its counts are right.
    pub fn require_rules(&mut self, id: PredicateId) -> Result<(), Stop> {
        if self.database[id].is_unread_table() { Ok(()) } else { self.require_clauses(id) }
    }

    /// Makes sure that a clause can be added first or last.
    #[inline(always)]
    pub fn require_ends(&mut self, id: PredicateId) -> Result<(), Stop> {
        if self.database[id].fetched.is_none() {
            return self.require_clauses(id);
        }
        self.database.open_journal(id);
        Ok(())
    }

    #[cold]
    fn look_up(&mut self, id: PredicateId, mut args: impl Iterator<Item = Cell>) -> Result<(), Stop> {
        let first = args.next().filter(|first| first.is_immediate() || first.as_string().is_some());
        let Some(first) = first.filter(|_| self.database[id].is_unread_table()) else {
            return self.require_clauses(id);
        };
        let first = self.export(first)?;
        if self.database[id].fetched.as_ref().is_some_and(|fetched| fetched.arguments.contains(&first)) {
            return Ok(());
        }
        self.database.open_journal(id);
        self.database.await_facts(id, Some(first.clone()));
        Err(self.suspend(Event::LooksUp(self.indicator(self.database[id].functor), first)))
    }
}

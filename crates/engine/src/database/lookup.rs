//! A large table of facts that the host has yet to supply. A request fetches those with each first argument that
//! it asks for, or the first few for a call with no bound argument, and drops them at its end. Any other call
//! needs them all.

use std::ops::RangeInclusive;

use cells_syntax::Term;
use foldhash::HashSet;

use super::{Database, Predicate, PredicateId, Scope};
use crate::builtins::{Builtin, builtins};
use crate::dispatch::Ip;
use crate::host::{Event, Position};
use crate::machine::{Cell, Machine, Outcome, Stop};

/// Where stored facts may lie, whether fetched or not. What a proof adds lies outside.
pub(super) const STORED: RangeInclusive<Position> = -(1 << 59)..=1 << 59;

pub const BUILTINS: &[Builtin] = builtins![
    "$stored_until" / 2 called => |machine, [goal, last]| stored(machine, goal, last, false),
    "$stored_after" / 2 called => |machine, [goal, last]| stored(machine, goal, last, true),
];

/// What this request has fetched.
pub struct Fetched {
    /// How many facts the host has.
    stored: usize,
    arguments: HashSet<Term>,
    /// The position up to which it has them all.
    prefix: Option<Position>,
    positions: HashSet<Position>,
}

impl Fetched {
    pub fn none_of(stored: usize) -> Self {
        Self { stored, arguments: HashSet::default(), prefix: None, positions: HashSet::default() }
    }

    pub(super) fn forget(&mut self) {
        *self = Self::none_of(self.stored);
    }
}

/// The facts of a table that the proof waits for.
pub struct Awaited {
    table: PredicateId,
    argument: Option<Term>,
    /// The position of the latest to come.
    last: Option<Position>,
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
        let versions = (self.version, self[table].version);
        self.awaited = Some(Awaited { table, argument, last: None, versions });
    }

    /// Each fact is taken once, or one that the proof has removed would come back.
    #[inline]
    pub(crate) fn is_fetched_again(&mut self, position: Position) -> bool {
        let Some(Awaited { table, last, .. }) = &mut self.awaited else { return false };
        *last = Some(position);
        let fetched = self.predicates[table.0 as usize].fetched.as_ref();
        fetched.is_some_and(|fetched| fetched.positions.contains(&position))
    }

    /// Ends a lookup.
    pub(crate) fn take_found(&mut self) {
        let Some(Awaited { table, argument, last, versions }) = self.awaited.take() else { return };
        self.put_in_order(table);
        (self.version, self[table].version) = versions;
        let Predicate { rows, fetched, .. } = &mut self[table];
        if let Some(fetched) = fetched {
            match argument {
                Some(argument) => _ = fetched.arguments.insert(argument),
                None => fetched.prefix = last,
            }
            fetched
                .positions
                .extend(rows.live().map(|row| rows.position(row)).filter(|at| STORED.contains(at)));
        }
    }

    /// Ends the supply of a whole predicate.
    pub(crate) fn take_all(&mut self, id: PredicateId) {
        (self[id].deferred, self.awaited) = (false, None);
        // Lookups prepend, and then an index could not take back a removal.
        if self[id].fetched.take().is_some() && self[id].rows.has_prepended {
            self.rebuild(id, 0);
        }
        self.put_in_order(id);
    }
}

impl Machine {
    /// Where a call of a deferred predicate goes. Its door stays as it is, so each call comes here with its arguments.
    pub(super) fn link_deferred(&mut self, id: PredicateId) -> Result<Ip, Stop> {
        let predicate @ Predicate { functor, rows, fetched, .. } = &self.database[id];
        let (name, args) = (functor.name, || self.arguments(functor.arity as usize));
        let is_stored =
            |span: RangeInclusive<_>| STORED.contains(span.start()) && STORED.contains(span.end());
        let is_as_stored =
            predicate.is_unread_table() && rows.deaths == 0 && rows.span().is_none_or(is_stored);
        if !is_as_stored || !args().all(Cell::is_var) {
            self.require_matching(id, args())?;
            return Ok(self.database[id].door.by_rows());
        }
        let Some(last) = fetched.as_ref().and_then(|fetched| fetched.prefix) else {
            return Err(self.fetch(id, None));
        };
        let goal = self.callable(name, &Vec::from_iter(args()));
        let scan = self.term("$scan", &[goal, Cell::int(last)]);
        Ok(self.enter_library(scan))
    }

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
        Err(self.fetch(id, Some(first)))
    }

    fn fetch(&mut self, id: PredicateId, first: Option<Term>) -> Stop {
        self.database.open_journal(id);
        self.database.await_facts(id, first.clone());
        self.suspend(Event::LooksUp(self.indicator(self.database[id].functor), first))
    }
}

/// Calls the facts that were stored when the request began, on one side of a position.
fn stored(machine: &mut Machine, goal: Cell, last: Cell, is_after: bool) -> Outcome {
    let (Some(functor), Some(last)) = (goal.functor(), last.as_int()) else { return Ok(false) };
    let id = machine.predicate(Scope::Program, functor);
    if is_after {
        machine.require_clauses(id)?;
    }
    let positions = if is_after { last + 1..=*STORED.end() } else { *STORED.start()..=last };
    if let Some(cursor) = machine.database[id].rows.open_held(id, positions) {
        machine.load_arguments(goal);
        machine.push_rows(functor.arity as usize, cursor);
    }
    Ok(false)
}

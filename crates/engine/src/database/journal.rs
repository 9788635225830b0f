//! What a request changes in a cell, kept so that it can be reported and then undone.
//!
//! The store is the truth: the host commits the report, and the engine learns of it like any other commit.

use cells_syntax::Properties;
use foldhash::HashSet;

use super::lookup::STORED;
use super::{Database, Predicate, PredicateId, Row};
use crate::dispatch::Rule;
use crate::host::{Position, Write};
use crate::machine::{Machine, Stop};

pub struct Journal {
    was_known: bool,
    properties: Properties,
    /// The stored clauses that the proof removed.
    removed: Vec<Position>,
}

impl Predicate {
    fn is_stored(&self, position: Position) -> bool {
        self.journal.is_none()
            || self.rows.held.as_ref().is_some_and(|(stored, _)| stored.contains(&position))
    }

    #[inline]
    pub(super) fn note_removal(&mut self, position: Position) {
        if self.journal.is_some() && self.is_stored(position) {
            self.journal.iter_mut().for_each(|journal| journal.removed.push(position));
        }
    }
}

impl Database {
    pub(crate) fn start_journal(&mut self) {
        self.journalling = true;
    }

    /// Call before a predicate changes.
    #[inline(always)]
    pub(super) fn journal(&mut self, id: PredicateId) {
        if self.journalling && self[id].journal.is_none() && !self[id].deferred {
            self.open_journal(id);
        }
    }

    pub(super) fn open_journal(&mut self, id: PredicateId) {
        if self[id].scope == super::Scope::Library || self[id].journal.is_some() {
            return;
        }
        self.put_in_order(id);
        self.journalled.push(id);
        let predicate = &mut self[id];
        let stored = if predicate.deferred { Some(STORED) } else { predicate.rows.span() };
        predicate.rows.held = stored.map(|stored| (stored, predicate.rows.deaths));
        let (was_known, properties) = (predicate.known, predicate.properties.clone());
        predicate.journal = Some(Box::new(Journal { was_known, properties, removed: Vec::new() }));
    }

    /// The rules among `fired` that are stored, each once.
    pub(crate) fn stored_rules(&self, fired: &[Rule]) -> Vec<Rule> {
        let mut seen = HashSet::default();
        fired
            .iter()
            .copied()
            .filter(|&rule| self[rule.predicate].is_stored(rule.position) && seen.insert(rule))
            .collect()
    }

    pub(crate) fn roll_back(&mut self) {
        (self.journalling, self.awaited) = (false, None);
        for id in std::mem::take(&mut self.journalled) {
            self.put_in_order(id);
            let predicate = &mut self[id];
            let Some(journal) = predicate.journal.take() else { continue };
            (predicate.known, predicate.properties) = (journal.was_known, journal.properties);
            predicate.fetched.iter_mut().for_each(|fetched| fetched.forget());
            if predicate.rows.held.is_none() || predicate.deferred {
                self.clear(id);
                continue;
            }
            predicate.rows.roll_back(&journal.removed);
            if predicate.rows.wants_rebuild() {
                self.rebuild(id, 0);
            }
            self.changed(id);
        }
    }
}

impl Machine {
    /// The net change that the proof has made to the stored program.
    pub(crate) fn writes(&mut self) -> Result<Vec<Write>, Stop> {
        let mut writes = Vec::new();
        for id in self.database.journalled.clone() {
            self.database.put_in_order(id);
            let predicate = &self.database[id];
            let (rows, indicator) = (&predicate.rows, self.indicator(predicate.functor));
            let Some(journal) = predicate.journal.as_ref().filter(|_| !predicate.properties.volatile) else {
                continue;
            };
            let (first, last) = rows
                .held
                .as_ref()
                .map_or((Position::MIN, Position::MIN), |(stored, _)| stored.clone().into_inner());
            let is_new = |row: &Row| rows.is_alive(*row);
            let all = rows.start..rows.end();
            let prepended: Vec<Row> =
                all.clone().take_while(|&row| rows.position(row) < first).filter(is_new).collect();
            let appended: Vec<Row> =
                all.rev().take_while(|&row| rows.position(row) > last).filter(is_new).collect();
            if !journal.was_known {
                writes.push(Write::Declare(indicator.clone()));
            }
            writes.extend(journal.removed.iter().map(|&position| Write::Remove(indicator.clone(), position)));
            for (rows, write) in [(prepended, Write::Prepend as fn(_) -> _), (appended, Write::Append)] {
                for row in rows.into_iter().rev() {
                    let clause = self.with_scratch_heap(|machine| {
                        machine.clause_in(id, row).and_then(|clause| machine.export(clause))
                    });
                    writes.push(write(clause?));
                }
            }
        }
        Ok(writes)
    }
}

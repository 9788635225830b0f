//! Adding and removing clauses, and declaring predicates.

use cells_syntax::{Properties, TermRef, View};

use super::key::key_of;
use super::{Content, Database, Predicate, PredicateId, Row, Rows, Scope};
use crate::atoms::{Atom, Functor};
use crate::compile::{MAX_ARITY, head_of};
use crate::dispatch::Ip;
use crate::host::Position;
use crate::machine::{Cell, Machine, Stop};

/// A predicate that has changed is served from its rows for this many calls a clause, and then compiled.
const CALLS_A_COMPILATION_COSTS: usize = 400;

#[derive(Clone, Copy)]
pub enum Place {
    First,
    Last,
    At(Position),
}

impl Predicate {
    /// Has the next call decide afresh how to run the predicate.
    pub(super) fn unlink(&mut self) {
        self.clauses = None;
        self.door.unlink();
    }

    /// Counts a call by rows towards compiling the predicate, and gives its arity.
    #[inline(always)]
    pub(crate) fn count_call(&mut self) -> usize {
        self.patience = self.patience.wrapping_sub(1);
        if self.patience == 0 {
            self.unlink();
        }
        self.functor.arity as usize
    }

    /// Enters the clauses by their rows, until they have been called enough to be worth compiling.
    #[inline]
    pub(super) fn use_rows_for_now(&mut self) -> Ip {
        self.patience = CALLS_A_COMPILATION_COSTS * (2 + self.rows.count());
        *self.clauses.insert(self.door.by_rows())
    }

    /// Leads calls to the rows, for a predicate that a proof is changing.
    #[inline]
    pub fn serve_from_rows(&mut self) {
        if self.matches_only || self.deferred {
            return;
        }
        self.use_rows_for_now();
        // A cell's rules may need watching, which linking decides.
        if self.properties.table.is_none() && (self.journal.is_none() || self.rows.rules() == 0) {
            self.door.lead_to(self.door.by_rows());
        }
    }
}

impl Database {
    #[inline]
    pub(super) fn changed(&mut self, id: PredicateId) {
        self.version += 1;
        self[id].version = self.version;
        self[id].unlink();
        self[id].has_had_rules |= self[id].rows.rules() > 0;
        if self[id].has_had_rules {
            self.reconsider_watching(id);
        }
    }

    #[cold]
    fn reconsider_watching(&mut self, changed: PredicateId) {
        if self[changed].scope == Scope::Program {
            std::mem::take(&mut self.unwatched).into_iter().for_each(|id| self[id].door.unlink());
        }
    }

    pub(super) fn rebuild(&mut self, id: PredicateId, room: usize) {
        let serial = self.serial();
        let rows = self[id].rows.rebuilt(serial, room);
        self.replace_rows(id, rows);
    }

    /// Makes a predicate the program's own.
    #[inline(always)]
    pub fn define(&mut self, id: PredicateId) {
        self.journal(id);
        if !self[id].known {
            self.make_known(id);
        }
    }

    #[cold]
    fn make_known(&mut self, id: PredicateId) {
        self[id].known = true;
        self.changed(id);
        if std::mem::take(&mut self[id].assumed) {
            self.recompile_program();
        }
    }

    pub fn declare(&mut self, id: PredicateId, properties: Properties) {
        self.define(id);
        if self[id].properties != properties {
            self[id].properties = properties;
            self.changed(id);
        }
    }

    /// Makes a predicate unknown. This is not journalled.
    pub fn forget(&mut self, id: PredicateId) {
        self.clear(id);
        let predicate = &mut self[id];
        (predicate.known, predicate.properties) = (false, Properties::default());
        (predicate.deferred, predicate.fetched) = (false, None);
    }

    /// Drops all of a predicate's clauses. This is not journalled.
    pub fn clear(&mut self, id: PredicateId) {
        let rows = Rows::new(self[id].functor.arity, self.serial());
        self.replace_rows(id, rows);
        self[id].matches_only = false;
        self.reconsider_watching(id);
        self.changed(id);
    }

    #[cold]
    fn recompile_program(&mut self) {
        for predicate in self.predicates.iter_mut().filter(|predicate| predicate.scope == Scope::Program) {
            predicate.unlink();
            predicate.rows.forget_code();
        }
    }

    /// Adds the clause whose keys are in `self.added`.
    #[inline]
    fn insert(&mut self, id: PredicateId, place: Place, content: Content<'_>) -> Result<(), Stop> {
        self.define(id);
        let rows = &self[id].rows;
        let position = match place {
            Place::First => rows.extent().start().saturating_sub(1),
            Place::Last => rows.extent().end().saturating_add(1),
            Place::At(position) => position,
        };
        // Only the host names a position. Within a request it only supplies clauses, each at a position of its own.
        if matches!((place, content), (Place::At(_), Content::Keys))
            && rows.span().is_some_and(|span| span.contains(&position))
            && self.predicates[id.0 as usize].rows.reuse(position, &self.added)
        {
            self.changed(id);
            return Ok(());
        }
        let rows = &self[id].rows;
        let prepend = !rows.disordered && rows.span().is_some_and(|span| position < *span.start());
        if prepend && self[id].rows.start == 0 {
            self.rebuild(id, 8 + self[id].rows.count());
        }
        let rows = &mut self.predicates[id.0 as usize].rows;
        if !rows.has_room(content) {
            return Err(Stop::OUT_OF_MEMORY);
        }
        self.bytes -= rows.bytes();
        if prepend {
            rows.prepend(position, &self.added, content)
        } else {
            rows.append(position, &self.added, content)
        }
        self.bytes += rows.bytes();
        self.changed(id);
        Ok(())
    }

    /// Removes a live row. Row numbers do not survive this, but cursors do.
    #[inline]
    pub fn remove(&mut self, id: PredicateId, row: Row) {
        self.journal(id);
        let predicate = &mut self[id];
        predicate.note_removal(predicate.rows.position(row));
        predicate.rows.kill(row);
        if predicate.rows.wants_rebuild() {
            let room = predicate.rows.start.min(8 + predicate.rows.count() as Row);
            self.rebuild(id, room as usize);
        }
        self.changed(id);
    }
}

impl Machine {
    /// The predicate that a clause with this functor belongs to, unless that cannot be redefined.
    #[inline(always)]
    pub fn definable(&mut self, scope: Scope, functor: Functor) -> Result<PredicateId, Stop> {
        if functor.arity > MAX_ARITY {
            return Err(self.representation_error("max_procedure_arity"));
        }
        let id = self.predicate(scope, functor);
        if scope == Scope::Program && self.database[id].documented.is_some_and(|builtin| builtin.protected) {
            return Err(self.static_procedure(functor));
        }
        Ok(id)
    }

    #[cold]
    pub fn static_procedure(&mut self, functor: Functor) -> Stop {
        let indicator = self.indicator_term(functor);
        self.permission_error("modify", "static_procedure", indicator)
    }

    /// Adds a clause that is in its stored form: a fact has no neck, and a body has no variable for a goal.
    #[inline]
    pub fn add_clause(&mut self, id: PredicateId, place: Place, clause: Cell) -> Result<(), Stop> {
        let head = head_of(clause);
        self.database.added.clear();
        self.database.added.extend(head.args().map(|arg| key_of(arg, true)));
        if head == clause && head.args().all(Cell::is_immediate) {
            return self.database.insert(id, place, Content::Keys);
        }
        if self.is_cyclic(clause) {
            return Err(self.representation_error("acyclic_term"));
        }
        self.database[id].matches_only |= clause.matches::<2>(Atom::MATCHES).is_some();
        self.with_image(clause, |machine, image| {
            machine.database.insert(
                id,
                place,
                if head == clause { Content::Fact(image) } else { Content::Rule(image) },
            )
        })?
    }

    /// Adds a flat clause for the host or the library.
    pub(crate) fn load_clause(
        &mut self,
        scope: Scope,
        position: Option<Position>,
        clause: TermRef<'_>,
    ) -> Result<(), Stop> {
        let place = position.map_or(Place::Last, Place::At);
        match self.plain_fact(clause) {
            Some(functor) => {
                let id = self.definable(scope, functor)?;
                self.database.insert(id, place, Content::Keys)
            }
            None => self.with_scratch_heap(|machine| {
                let clause = machine.import(clause)?;
                let (functor, clause) = machine.stored_form(clause)?;
                let id = machine.definable(scope, functor)?;
                machine.add_clause(id, place, clause)
            }),
        }
    }

    /// The functor of a fact of atoms and small integers, whose arguments are then the keys to add.
    #[inline(always)]
    fn plain_fact(&mut self, clause: TermRef<'_>) -> Option<Functor> {
        let View::Compound(name, args) = clause.view() else { return None };
        let functor = self.atoms.intern(name).of(args.len() as u32);
        self.database.added.clear();
        for arg in args {
            self.database.added.push(match self.atoms.intern_flat(arg) {
                Some(atom) => Cell::atom(atom),
                None => Cell::checked_int(arg.as_int()?)?,
            });
        }
        (!matches!(functor.name, Atom::NECK | Atom::MATCHES | Atom::COLON)).then_some(functor)
    }
}

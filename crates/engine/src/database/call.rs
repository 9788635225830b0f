//! Calling a predicate from its rows, and reading its clauses one by one.

use super::key::{Key, WILD, key_of};
use super::{Content, Cursor, Database, PredicateId, Row, Rows};
use crate::compile::{Purpose, Source};
use crate::dispatch::{Ip, stubs};
use crate::machine::{Cell, Machine, Stop};

impl Database {
    /// The rows that a cursor reads: the current ones, or those that they replaced.
    #[inline(always)]
    pub(super) fn rows_of(&mut self, id: PredicateId, serial: u64) -> &mut Rows {
        self.rows_and_keys(id, serial).0
    }

    #[inline(always)]
    fn rows_and_keys(&mut self, id: PredicateId, serial: u64) -> (&mut Rows, &[Key]) {
        let current = &mut self.predicates[id.0 as usize].rows;
        let rows = if current.serial == serial {
            current
        } else {
            self.retired.get_mut(&serial).expect("rows are kept for their cursors")
        };
        (rows, &self.wanted)
    }

    #[inline(always)]
    fn want(&mut self, args: impl Iterator<Item = Cell>) {
        self.wanted.clear();
        for (column, arg) in args.enumerate() {
            let value = key_of(arg);
            if value != WILD {
                self.wanted.push(Key { column, value });
            }
        }
    }
}

impl Machine {
    /// A cursor at the first clause of a predicate that may match these resolved arguments.
    #[inline(always)]
    pub fn first_clause(&mut self, id: PredicateId, args: impl Iterator<Item = Cell>) -> Option<Cursor> {
        self.database.want(args);
        let (rows, keys) = (&mut self.database.predicates[id.0 as usize].rows, &self.database.wanted);
        let (mut cursor, mut work) = (rows.open(id, keys), 0);
        let found = rows.seek(&mut cursor, keys, &mut work);
        self.charge_cells(work);
        found.then_some(cursor)
    }

    /// Goes on with a cursor that a choice held, for these resolved arguments.
    #[inline(always)]
    pub fn resume_clauses(&mut self, args: impl Iterator<Item = Cell>) {
        self.database.want(args);
    }

    /// The cursor at the next clause that may match the same arguments. A choice may hold it.
    #[inline(always)]
    pub fn next_clause(&mut self, mut cursor: Cursor) -> Option<Cursor> {
        let ((rows, keys), mut work) = (self.database.rows_and_keys(cursor.predicate, cursor.serial), 0);
        rows.pass(&mut cursor);
        let found = rows.seek(&mut cursor, keys, &mut work);
        rows.read |= found;
        self.charge_cells(work);
        found.then_some(cursor)
    }

    /// The clause in a row of the current rows, built on the heap.
    pub fn clause_in(&mut self, id: PredicateId, row: Row) -> Result<Cell, Stop> {
        self.clause_at(id, self.database[id].rows.serial, row)
    }

    /// The clause that a cursor is at, built on the heap.
    pub fn clause_under(&mut self, cursor: Cursor) -> Result<Cell, Stop> {
        self.clause_at(cursor.predicate, cursor.serial, cursor.row())
    }

    pub(super) fn clause_at(&mut self, id: PredicateId, serial: u64, row: Row) -> Result<Cell, Stop> {
        let name = self.database[id].functor.name;
        self.with_rows(
            |database| database.rows_of(id, serial),
            |machine, rows| match rows.content(row) {
                Content::Keys => Ok(machine.callable(name, rows.keys(row))),
                Content::Fact(image) | Content::Rule(image) => machine.load(image),
            },
        )
    }

    /// The row of the current rows that holds a cursor's clause, unless that has been removed.
    pub fn row_under(&mut self, cursor: Cursor) -> Option<Row> {
        let position = self.database.rows_of(cursor.predicate, cursor.serial).position(cursor.row());
        let rows = &self.database[cursor.predicate].rows;
        if rows.serial == cursor.serial {
            Some(cursor.row()).filter(|&row| rows.is_alive(row))
        } else {
            rows.find(position)
        }
    }

    #[inline(always)]
    pub(crate) fn call_rows(&mut self, id: PredicateId) -> Ip {
        let predicate = &mut self.database[id];
        predicate.patience -= 1;
        if predicate.patience == 0 {
            predicate.unlink();
            predicate.patience = usize::MAX;
        }
        let arity = predicate.functor.arity as usize;
        match self.first_clause(id, self.arguments(arity)) {
            Some(cursor) => self.take_row(cursor, arity),
            None => stubs::fail(),
        }
    }

    #[inline(always)]
    pub(crate) fn retry_rows(&mut self, cursor: Cursor, arity: usize) -> Ip {
        self.resume_clauses(self.arguments(arity));
        self.take_row(cursor, arity)
    }

    #[inline(always)]
    fn take_row(&mut self, cursor: Cursor, arity: usize) -> Ip {
        self.b0 = self.b;
        if let Some(next) = self.next_clause(cursor) {
            self.push_rows(arity, next);
        }
        let (args, row) = (self.arguments(arity), cursor.row());
        let unified = self.with_rows(
            |database| database.rows_of(cursor.predicate, cursor.serial),
            |machine, rows| match rows.content(row) {
                Content::Keys => Some(Ok(args.zip(rows.keys(row)).all(|(arg, &key)| {
                    arg == key
                        || arg.is_var() && {
                            machine.bind(arg, key);
                            true
                        }
                }))),
                Content::Fact(image) => Some(
                    machine
                        .load(image)
                        .map(|fact| args.zip(fact.args()).all(|(arg, held)| machine.unify(arg, held))),
                ),
                Content::Rule(_) => None,
            },
        );
        let next = match unified {
            Some(unified) => unified.map(|unified| if unified { self.leave() } else { stubs::fail() }),
            None => self.rule_code(cursor),
        };
        next.unwrap_or_else(|stop| self.stop(stop, None, Ip::NONE))
    }

    fn rule_code(&mut self, cursor: Cursor) -> Result<Ip, Stop> {
        let (id, serial, row) = (cursor.predicate, cursor.serial, cursor.row());
        if *self.database.rows_of(id, serial).code_of(row) == Ip::NONE {
            let source = Source { clause: self.clause_under(cursor)?, rule: self.rule_at(id, serial, row) };
            *self.database.rows_of(id, serial).code_of(row) =
                self.compile(&[source], self.database[id].scope, Purpose::Row)?;
        }
        Ok(*self.database.rows_of(id, serial).code_of(row))
    }
}

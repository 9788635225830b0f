//! Calling a predicate from its rows, and reading its clauses one by one.

use super::key::{Key, WILD, agree_all, key_of};
use super::{Content, Cursor, Database, PredicateId, Row, Rows};
use crate::compile::{Purpose, Source};
use crate::dispatch::{Ip, stubs};
use crate::machine::{Cell, Machine, Stop};

const FEW_FOR_WHOLE_KEYS: usize = 16;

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

    /// Notes the keys of a call. Hashing a whole compound is not worth it to choose among a few rows.
    #[inline(always)]
    fn want(&mut self, id: PredicateId, args: impl Iterator<Item = Cell>) {
        let whole = self[id].rows.count() > FEW_FOR_WHOLE_KEYS;
        self.wanted.clear();
        for (column, arg) in args.enumerate().filter(|(_, arg)| !arg.is_var()) {
            self.wanted.push(Key { column, value: key_of(arg, whole) });
        }
    }
}

impl Machine {
    /// A cursor at the first clause of a predicate that may match these resolved arguments.
    #[inline(always)]
    pub fn first_clause(&mut self, id: PredicateId, args: impl Iterator<Item = Cell>) -> Option<Cursor> {
        self.database.want(id, args);
        let (rows, keys) = (&mut self.database.predicates[id.0 as usize].rows, &self.database.wanted);
        let cursor = rows.open(id, keys);
        let (found, passed) = rows.seek(cursor, |row| agree_all(row, keys));
        self.charge_cells(passed);
        found
    }

    /// Goes on with a cursor that a choice held, for these resolved arguments.
    #[inline(always)]
    pub fn resume_clauses(&mut self, cursor: Cursor, args: impl Iterator<Item = Cell>) {
        self.database.want(cursor.predicate, args);
    }

    /// The cursor at the next clause that may match the same arguments. A choice may hold it.
    #[inline(always)]
    pub fn next_clause(&mut self, cursor: Cursor) -> Option<Cursor> {
        let (rows, keys) = self.database.rows_and_keys(cursor.predicate, cursor.serial);
        let (found, passed) = rows.next(cursor, |row| agree_all(row, keys));
        self.charge_cells(passed);
        found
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

    /// Unifies arguments with the row at a cursor, if that is all there is to its clause. Before that,
    /// `move_on` makes or updates the choice for the next row.
    #[inline(always)]
    pub(crate) fn take_plain_row(
        &mut self,
        cursor: Cursor,
        args: &[Cell],
        move_on: impl FnOnce(&mut Self, Option<Cursor>),
    ) -> Option<Ip> {
        self.with_rows(
            |database| database.rows_of(cursor.predicate, cursor.serial),
            #[inline(always)]
            |machine, rows| {
                let bound = cursor.bound_columns(args.len()).filter(|_| rows.is_plain(cursor.row()))?;
                // The row agrees with the call, so its own keys are those to look for.
                let keys = rows.keys(cursor.row());
                let agrees = |other: &[Cell]| {
                    columns(bound).all(|column| other[column] == keys[column] || other[column] == WILD)
                };
                let (next, passed) = rows.next(cursor, agrees);
                machine.charge_cells(passed);
                move_on(machine, next);
                for column in columns(!bound & ((1 << args.len()) - 1)) {
                    match args[column].resolve() {
                        variable if variable.is_var() => machine.bind(variable, keys[column]),
                        value if value != keys[column] => return Some(stubs::fail()),
                        _ => {}
                    }
                }
                Some(machine.leave())
            },
        )
    }

    /// Runs the clause at a cursor on the arguments in the registers, and leaves a choice if another may follow.
    #[inline(never)]
    pub(crate) fn take_row(&mut self, cursor: Cursor, arity: usize) -> Ip {
        self.b0 = self.b;
        if let Some(next) = self.next_clause(cursor) {
            self.push_rows(arity, next);
        }
        let next = match self.database.rows_of(cursor.predicate, cursor.serial).content(cursor.row()) {
            Content::Rule(_) => self.rule_code(cursor),
            _ => self.clause_under(cursor).map(|fact| {
                let unified = self.arguments(arity).zip(fact.args()).all(|(arg, held)| self.unify(arg, held));
                if unified { self.leave() } else { stubs::fail() }
            }),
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

/// The numbers of the bits that are set.
#[inline(always)]
fn columns(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let column = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        column
    })
}

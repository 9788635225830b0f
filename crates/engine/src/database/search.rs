//! Finding the rows that may match a call.
//!
//! Indexes are built on demand. Each pattern of bound arguments counts the rows that it has looked at in vain,
//! and gets its own index once that has cost about as much as building one.

use std::ops::RangeInclusive;

use super::PredicateId;
use super::index::Index;
use super::key::{Key, Level, level_of};
use super::rows::{NO_ROW, Row, Rows};
use crate::host::Position;
use crate::machine::Cell;

/// So few rows are always read through.
const FEW: Row = 8;
const MOST_INDEXES: usize = 16;
const MOST_ACCESSES: usize = 250;
const MASKED: usize = 14;
const NONE: u8 = u8::MAX;
/// Building an index costs about as much as reading the rows this many times.
const INDEX_COST: usize = 6;
/// Following a chain costs about as much as reading this many rows.
const CHAIN_COST: usize = 4;

/// How calls with one pattern find their rows.
pub struct Access {
    /// The level of the key of each of the first 32 columns, in two bits.
    pattern: u64,
    index: u8,
    wasted: std::cell::Cell<usize>,
    /// The number of rows at which to look for a better index again.
    settled_until: usize,
}

impl Access {
    /// For rebuilt rows, which have no indexes: one that was needed is built at the first call.
    pub(super) fn carried_over(&self) -> Self {
        let wasted = if self.settled_until > 0 { usize::MAX / 2 } else { 0 };
        Self { pattern: self.pattern, index: NONE, wasted: wasted.into(), settled_until: 0 }
    }

    fn level(&self, column: usize) -> Level {
        (self.pattern >> (2 * column) & 3) as Level
    }
}

/// A call's place among the rows that there were when it began.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub predicate: PredicateId,
    pub(super) serial: u64,
    /// A bit for each of the first `MASKED` columns that the call has bound.
    bound: u16,
    access: u8,
    index: u8,
    /// The next row of the chain, or of all rows where there is no index, and the next of the wild chain.
    next: Row,
    wild: Row,
    end: Row,
    deaths: u32,
}

impl Cursor {
    pub const CELLS: usize = 4;
    /// The only one of its cells that changes as it moves.
    pub const PLACE: usize = 2;

    /// As integers, for a choice to hold.
    #[inline(always)]
    pub fn to_cells(self) -> [Cell; Self::CELLS] {
        let pair = |high: u32, low: u32| Cell::int(i64::from(high) << 30 | i64::from(low));
        let route = u32::from(self.bound) << 16 | u32::from(self.access) << 8 | u32::from(self.index);
        [
            serial_cell(self.serial),
            pair(self.predicate.0, route),
            pair(self.next, self.wild),
            pair(self.end, self.deaths),
        ]
    }

    #[inline(always)]
    pub fn from_cells(cells: [Cell; Self::CELLS]) -> Self {
        let [_, (predicate, route), (next, wild), (end, deaths)] =
            cells.map(|cell| ((cell.0 >> 33) as u32, (cell.0 >> 3) as u32 & NO_ROW));
        let serial = (cells[0].0 >> 3) - SERIAL_BASE;
        Self {
            predicate: PredicateId(predicate),
            serial,
            bound: (route >> 16) as u16,
            access: (route >> 8) as u8,
            index: route as u8,
            next,
            wild,
            end,
            deaths,
        }
    }

    /// The columns that the call has bound, as bits, unless it has too many.
    #[inline(always)]
    pub(super) fn bound_columns(self, arity: usize) -> Option<u32> {
        (arity <= MASKED).then_some(self.bound.into())
    }

    /// The row that the cursor has been brought to.
    #[inline(always)]
    pub fn row(self) -> Row {
        self.next.min(self.wild)
    }
}

/// Sets serials apart from the integers that programs use, since a sweep looks for them among all words.
const SERIAL_BASE: u64 = 0x5a5 << 48;

pub(super) fn serial_cell(serial: u64) -> Cell {
    Cell::int((SERIAL_BASE + serial) as i64)
}

impl Rows {
    /// A cursor before the first row. `seek` brings it to one.
    #[inline(always)]
    pub(super) fn open(&mut self, predicate: PredicateId, keys: &[Key]) -> Cursor {
        let (end, deaths) = (self.end(), self.deaths);
        let bound = keys.iter().filter(|key| key.column < MASKED).map(|key| 1 << key.column).sum();
        let mut cursor = Cursor {
            predicate,
            serial: self.serial,
            bound,
            access: NONE,
            index: NONE,
            next: self.first,
            wild: NO_ROW,
            end,
            deaths,
        };
        if end - self.first <= FEW || keys.is_empty() {
            return cursor;
        }
        let pattern = keys
            .iter()
            .filter(|key| key.column < 32)
            .map(|key| u64::from(level_of(key.value)) << (2 * key.column))
            .sum();
        let Some(number) = self
            .accesses
            .iter()
            .position(|access| access.pattern == pattern)
            .or_else(|| self.new_access(pattern))
        else {
            return cursor;
        };
        if self.accesses[number].wasted.get() > INDEX_COST * end as usize {
            self.improve(number);
        }
        (cursor.access, cursor.index) = (number as u8, self.accesses[number].index);
        if let Some(index) = self.indexes.get_mut(usize::from(cursor.index)) {
            let is_alive = |row: Row| self.cells[row as usize * self.width].0 >> 32 == u32::MAX.into();
            (cursor.next, cursor.wild) = index.find(keys, is_alive);
        }
        cursor
    }

    /// A cursor at the first of all rows within some positions, dead or alive, for a choice to hold.
    pub(super) fn open_held(
        &mut self,
        predicate: PredicateId,
        within: RangeInclusive<Position>,
    ) -> Option<Cursor> {
        let (next, end) = (self.row_from(*within.start()), self.row_from(within.end() + 1));
        self.read.set(true);
        (next < end).then(|| Cursor { next, end, deaths: 0, ..self.open(predicate, &[]) })
    }

    #[inline(always)]
    fn pass(&self, cursor: &mut Cursor) {
        match self.indexes.get(usize::from(cursor.index)) {
            None => cursor.next += 1,
            Some(index) if cursor.next < cursor.wild => cursor.next = index.next[cursor.next as usize],
            Some(index) => cursor.wild = index.next[cursor.wild as usize],
        }
    }

    /// As `seek`, from the row after the cursor's. A choice may hold the result.
    #[inline(always)]
    pub(super) fn next(
        &self,
        mut cursor: Cursor,
        agrees: impl Fn(&[Cell]) -> bool,
    ) -> (Option<Cursor>, usize) {
        self.pass(&mut cursor);
        let (found, passed) = self.seek(cursor, agrees);
        if found.is_some() {
            self.read.set(true);
        }
        (found, passed)
    }

    /// The cursor at the first row from its own on whose keys agree, and the number of rows passed.
    #[inline(always)]
    pub(super) fn seek(
        &self,
        mut cursor: Cursor,
        agrees: impl Fn(&[Cell]) -> bool,
    ) -> (Option<Cursor>, usize) {
        let (mut passed, mut dead) = (0, 0);
        while cursor.row() < cursor.end {
            let row = &self.cells[cursor.row() as usize * self.width..][..self.width];
            if (row[0].0 >> 32) as u32 <= cursor.deaths {
                dead += 1;
            } else if agrees(&row[1..]) {
                break;
            }
            passed += 1;
            self.pass(&mut cursor);
        }
        if passed > 0 {
            self.passed_dead.update(|before| before + dead);
            if let Some(access) = self.accesses.get(usize::from(cursor.access)) {
                access.wasted.update(|before| {
                    before + if cursor.index == NONE { passed } else { passed * CHAIN_COST }
                });
            }
        }
        ((cursor.row() < cursor.end).then_some(cursor), passed)
    }

    pub(super) fn forget_indexes(&mut self) {
        self.indexes.clear();
        self.accesses.iter_mut().for_each(|access| *access = access.carried_over());
    }

    #[cold]
    fn new_access(&mut self, pattern: u64) -> Option<usize> {
        let mut access = Access { pattern, index: NONE, wasted: 0.into(), settled_until: 0 };
        access.index = self.best_index(&access);
        (self.accesses.len() < MOST_ACCESSES).then(|| {
            self.accesses.push(access);
            self.accesses.len() - 1
        })
    }

    /// Of the indexes that a pattern can use, the one that divides the rows most.
    fn best_index(&self, access: &Access) -> u8 {
        let usable = |(_, index): &(u8, &Index)| {
            index.columns.iter().all(|&(column, level)| level <= access.level(column))
        };
        (0..)
            .zip(&self.indexes)
            .filter(usable)
            .max_by_key(|(_, index)| index.distinct())
            .map_or(NONE, |(number, _)| number)
    }

    #[cold]
    fn improve(&mut self, number: usize) {
        let (rows, access) = (self.end() as usize, &self.accesses[number]);
        if rows >= access.settled_until {
            let level = |column| Some((column, self.telling_level(column, access.level(column))?));
            let columns: Vec<_> = (0..(self.width - 1).min(32)).filter_map(level).collect();
            if !columns.is_empty()
                && self.indexes.len() < MOST_INDEXES
                && self.indexes.iter().all(|index| index.columns != columns)
            {
                let mut index = Index::new(columns, rows);
                (self.start..self.end()).for_each(|row| index.append(row, self.keys(row)));
                self.indexes.push(index);
            }
            self.accesses[number].settled_until = 2 * rows;
        }
        self.accesses[number].index = self.best_index(&self.accesses[number]);
        self.accesses[number].wasted.set(0);
    }

    /// The highest level up to `most` at which few rows leave a column open, judged by a sample.
    fn telling_level(&self, column: usize, most: Level) -> Option<Level> {
        let sample = || (self.start..self.end()).step_by(1 + self.end() as usize / 256);
        let open_at = |level| sample().filter(|&row| level_of(self.keys(row)[column]) < level).count();
        (1..=most).rev().find(|&level| open_at(level) * if level == 1 { 2 } else { 8 } <= sample().count())
    }
}

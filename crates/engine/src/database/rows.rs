//! The clauses of one predicate, as rows of keys in clause order.
//!
//! A fact of atoms and small integers is nothing but its row. Any other clause also has an image.
//!
//! The logical update view needs no birth stamps: a call sees the rows that there were when it began, and
//! counts the deaths so far, so that it can tell the rows that died later.

use std::ops::RangeInclusive;

use super::index::Index;
use super::search::Access;
use crate::dispatch::Ip;
use crate::host::Position;
use crate::machine::{Cell, Marks};

pub type Row = u32;
/// Rows are fewer than this, so two fit a small integer.
pub const NO_ROW: Row = (1 << 30) - 1;
const ALIVE: u32 = u32::MAX;

/// A clause, apart from its keys.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Keys,
    Fact(&'a [Cell]),
    Rule(&'a [Cell]),
}

#[derive(Default)]
pub struct Rows {
    /// Tells this version of the predicate's rows from those that calls may still be reading.
    pub(super) serial: u64,
    /// For each row a header and then its keys. The header holds its death stamp and where its image is.
    pub(super) cells: Vec<Cell>,
    pub(super) width: usize,
    positions: Vec<Position>,
    /// For each image its length and its place in `code`, in one cell, and then the image.
    images: Vec<Cell>,
    /// For each rule, its code if it has been called by itself.
    code: Vec<Ip>,
    /// Rows before this are room to prepend into.
    pub(super) start: Row,
    /// No earlier row is alive.
    pub(super) first: Row,
    pub(super) deaths: u32,
    alive: usize,
    rules: usize,
    /// Dead rows that a rebuild would drop.
    dead: usize,
    /// The stored rows whose deaths may be taken back: their positions, and the deaths before them.
    pub(super) held: Option<(RangeInclusive<Position>, u32)>,
    pub(super) accesses: Vec<Access>,
    pub(super) indexes: Vec<Index>,
    /// How often searches have passed over dead rows.
    pub(super) passed_dead: std::cell::Cell<usize>,
    /// Whether a choice may hold a cursor into these rows.
    pub(super) read: std::cell::Cell<bool>,
    /// Whether rows have been added out of order, which a rebuild mends.
    pub(super) disordered: bool,
    /// After a prepend, a chain may no longer lead through the dead rows at its head.
    pub(super) has_prepended: bool,
}

impl Rows {
    pub fn new(arity: u32, serial: u64) -> Self {
        Self { serial, width: arity as usize + 1, ..Self::default() }
    }

    /// The number of live clauses.
    pub fn count(&self) -> usize {
        self.alive
    }

    pub fn rules(&self) -> usize {
        self.rules
    }

    pub fn image_cells(&self) -> usize {
        self.images.len()
    }

    pub fn bytes(&self) -> usize {
        8 * (self.cells.len() + self.positions.len() + self.images.len())
    }

    #[inline(always)]
    pub(super) fn end(&self) -> Row {
        self.positions.len() as Row
    }

    pub fn live(&self) -> impl Iterator<Item = Row> {
        (self.first..self.end()).filter(|&row| self.is_alive(row))
    }

    #[inline(always)]
    pub(super) fn died(&self, row: Row) -> u32 {
        (self.cells[row as usize * self.width].0 >> 32) as u32
    }

    fn set_died(&mut self, row: Row, stamp: u32) {
        let header = &mut self.cells[row as usize * self.width];
        header.0 = u64::from(stamp) << 32 | u64::from(header.0 as u32);
    }

    #[inline(always)]
    pub fn is_alive(&self, row: Row) -> bool {
        self.died(row) == ALIVE
    }

    /// For `Content::Keys`, these are the arguments themselves.
    #[inline(always)]
    pub fn keys(&self, row: Row) -> &[Cell] {
        &self.cells[row as usize * self.width..][1..self.width]
    }

    pub fn position(&self, row: Row) -> Position {
        self.positions[row as usize]
    }

    /// The first and last positions in use, by live rows or dead.
    pub fn span(&self) -> Option<RangeInclusive<Position>> {
        Some(*self.positions.get(self.start as usize)?..=*self.positions.last()?)
    }

    /// The positions that a new first or last clause must stay clear of: those in use, and those stored.
    #[inline]
    pub(super) fn extent(&self) -> RangeInclusive<Position> {
        match (self.span(), self.held.as_ref().map(|(stored, _)| stored)) {
            (Some(span), Some(stored)) => *span.start().min(stored.start())..=*span.end().max(stored.end()),
            (span, stored) => span.or(stored.cloned()).unwrap_or(0..=0),
        }
    }

    /// Whether the content is `Content::Keys`.
    #[inline(always)]
    pub(super) fn is_plain(&self, row: Row) -> bool {
        self.cells[row as usize * self.width].0 as u32 == 0
    }

    #[inline(always)]
    fn image_at(&self, row: Row) -> Option<(usize, u64)> {
        let start = self.cells[row as usize * self.width].0 as u32 as usize;
        Some((start, self.images[start.checked_sub(1)?].0))
    }

    #[inline(always)]
    pub fn content(&self, row: Row) -> Content<'_> {
        match self.image_at(row) {
            None => Content::Keys,
            Some((start, length)) if length >> 32 == 0 => {
                Content::Fact(&self.images[start..][..length as usize])
            }
            Some((start, length)) => Content::Rule(&self.images[start..][..length as u32 as usize]),
        }
    }

    /// Where the code of the rule in a row is kept.
    #[inline(always)]
    pub(super) fn code_of(&mut self, row: Row) -> &mut Ip {
        let (_, length) = self.image_at(row).expect("a rule has an image");
        &mut self.code[(length >> 32) as usize - 1]
    }

    pub(super) fn compiled(&self) -> impl Iterator<Item = Ip> {
        self.code.iter().copied()
    }

    pub(super) fn forget_code(&mut self) {
        self.code.fill(Ip::NONE);
    }

    pub(super) fn has_room(&self, content: Content<'_>) -> bool {
        let image = if let Content::Fact(image) | Content::Rule(image) = content { image.len() } else { 0 };
        self.end() < NO_ROW / 2 && self.images.len() + image < u32::MAX as usize
    }

    /// Stores a clause's image, and gives the header of its row.
    #[inline(always)]
    fn store(&mut self, content: Content<'_>) -> Cell {
        self.alive += 1;
        let (Content::Fact(image) | Content::Rule(image)) = content else {
            return Cell(u64::from(ALIVE) << 32);
        };
        let mut length = image.len() as u64;
        if let Content::Rule(_) = content {
            self.rules += 1;
            self.code.push(Ip::NONE);
            length |= (self.code.len() as u64) << 32;
        }
        self.images.push(Cell(length));
        let header = Cell(u64::from(ALIVE) << 32 | self.images.len() as u64);
        self.images.extend_from_slice(image);
        header
    }

    #[inline]
    pub(super) fn append(&mut self, position: Position, keys: &[Cell], content: Content<'_>) {
        let (row, header) = (self.end(), self.store(content));
        self.disordered |= row > self.start && position < self.position(row - 1);
        // A row is too short for a call to copy it to pay.
        std::iter::once(&header).chain(keys).for_each(|&cell| self.cells.push(cell));
        self.positions.push(position);
        self.indexes.iter_mut().for_each(|index| index.append(row, keys));
    }

    /// There must be room: `start` is above 0.
    pub(super) fn prepend(&mut self, position: Position, keys: &[Cell], content: Content<'_>) {
        let (row, header) = (self.start - 1, self.store(content));
        let cells = &mut self.cells[row as usize * self.width..][..self.width];
        cells[0] = header;
        cells[1..].copy_from_slice(keys);
        self.positions[row as usize] = position;
        (self.start, self.first, self.has_prepended) = (row, row, true);
        self.indexes.iter_mut().for_each(|index| index.prepend(row, keys));
    }

    /// Puts a fact that is only keys in the row of a removed one at its position, which spares a rebuild.
    /// Says whether it could. No call may be under way.
    pub(super) fn reuse(&mut self, position: Position, keys: &[Cell]) -> bool {
        if self.disordered || self.has_prepended || self.find(position).is_some() {
            return false;
        }
        let Some(row) = self.at(position).find(|&row| self.is_plain(row)) else { return false };
        if self.indexes.iter().any(Index::is_worn) {
            self.forget_indexes();
        }
        let held = &mut self.cells[row as usize * self.width..][1..self.width];
        self.indexes.iter_mut().for_each(|index| index.relink(row, held, keys));
        held.copy_from_slice(keys);
        self.dead = self.dead.saturating_sub(1);
        self.revive(row);
        true
    }

    fn revive(&mut self, row: Row) {
        self.set_died(row, ALIVE);
        self.alive += 1;
        self.rules += usize::from(matches!(self.content(row), Content::Rule(_)));
        self.first = self.first.min(row);
        let keys = &self.cells[row as usize * self.width..][1..self.width];
        self.indexes.iter_mut().for_each(|index| index.revive(row, keys));
    }

    /// The first row that is not before a position.
    pub(super) fn row_from(&self, position: Position) -> Row {
        self.start + self.positions[self.start as usize..].partition_point(|&other| other < position) as Row
    }

    /// The rows at a position. Only dead ones share theirs.
    fn at(&self, position: Position) -> impl Iterator<Item = Row> {
        (self.row_from(position)..self.end()).take_while(move |&row| self.position(row) == position)
    }

    pub fn find(&self, position: Position) -> Option<Row> {
        self.at(position).find(|&row| self.is_alive(row))
    }

    #[inline]
    pub(super) fn kill(&mut self, row: Row) {
        self.deaths += 1;
        self.set_died(row, self.deaths);
        self.alive -= 1;
        self.rules -= usize::from(matches!(self.content(row), Content::Rule(_)));
        self.dead += usize::from(!self.is_held(row));
        while self.first < self.end() && !self.is_alive(self.first) {
            self.first += 1;
        }
    }

    fn is_held(&self, row: Row) -> bool {
        self.held.as_ref().is_some_and(|(positions, deaths)| {
            self.died(row) > *deaths && positions.contains(&self.position(row))
        })
    }

    /// Goes back to the stored rows, given the positions of those that were removed.
    pub(super) fn roll_back(&mut self, removed: &[Position]) {
        let Some((stored, _)) = self.held.clone() else { return };
        let prepended = self.start < self.end() && self.position(self.start) < *stored.start();
        if prepended && !removed.is_empty() {
            self.forget_indexes();
        }
        let revived: Vec<Row> = removed
            .iter()
            .filter_map(|&position| self.at(position).find(|&row| !self.is_alive(row) && self.is_held(row)))
            .collect();
        self.held = None;
        let before = (self.start..self.end()).take_while(|&row| self.position(row) < *stored.start());
        let after = (self.start..self.end()).rev().take_while(|&row| self.position(row) > *stored.end());
        let strays: Vec<Row> = before.chain(after).collect();
        for row in strays {
            if self.is_alive(row) {
                self.kill(row);
            }
            // The host may now store a clause at the position that this one had.
            self.positions[row as usize] = self.position(row).clamp(*stored.start(), *stored.end());
        }
        revived.into_iter().for_each(|row| self.revive(row));
    }

    /// Whether dead rows take more room, or have taken more time, than a rebuild would.
    #[inline]
    pub(super) fn wants_rebuild(&self) -> bool {
        let rows = (self.end() - self.start) as usize;
        2 * self.dead > rows + 16
            || self.dead > 0 && self.passed_dead.get() > 8 * rows + 64
            || self.disordered
    }

    /// The same clauses in order, without the dead, and with room to prepend `room` more.
    pub(super) fn rebuilt(&mut self, serial: u64, room: usize) -> Self {
        let mut kept: Vec<Row> =
            (self.start..self.end()).filter(|&row| self.is_alive(row) || self.is_held(row)).collect();
        if self.disordered {
            kept.sort_by_key(|&row| self.position(row));
        }
        let mut new = Self::new(self.width as u32 - 1, serial);
        new.cells.reserve((room + kept.len() + 24) * self.width);
        new.positions.reserve(room + kept.len() + 24);
        new.cells.resize(room * self.width, Cell(0));
        new.positions.resize(room, 0);
        (new.start, new.first) = (room as Row, room as Row);
        new.held = self.held.clone().map(|(positions, _)| (positions, 0));
        for row in kept {
            new.append(self.position(row), self.keys(row), self.content(row));
            if let Content::Rule(_) = self.content(row) {
                *new.code_of(new.end() - 1) = *self.code_of(row);
            }
            if !self.is_alive(row) {
                new.kill(new.end() - 1);
            }
        }
        new.accesses = self.accesses.iter().map(Access::carried_over).collect();
        new
    }

    pub(super) fn mark(&self, marks: &mut Marks) {
        marks.scan(&self.cells);
        marks.scan(&self.images);
    }
}

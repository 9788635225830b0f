//! Terms off the heap: clauses, gathered answers, thrown balls.

use foldhash::HashMap;

use super::cell::{BLOB_HEADER, BOXED, LIST, REF, STRUCT};
use super::{Cell, Machine, Stop};

/// An image of a term, laid out as on the heap, with offsets for addresses. The first cell is the term.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Record(Vec<Cell>);

impl Record {
    pub fn cells(&self) -> &[Cell] {
        &self.0
    }

    pub fn float(value: f64) -> Self {
        Self(vec![offset(BOXED, 1), Cell::FLOAT_HEADER, Cell(value.to_bits())])
    }

    /// The record of an empty list, for `Machine::record_item` to add to.
    pub fn start_list(&mut self) -> usize {
        self.0.clear();
        self.0.push(Cell::NIL);
        0
    }
}

/// Whether a copy of a variable has its attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Attributes {
    Copied,
    Dropped,
}

const fn offset(tag: u64, index: usize) -> Cell {
    Cell(index as u64 * 8 + tag)
}

impl Machine {
    /// Records a term with its attributes. Cycles are kept.
    pub fn record(&mut self, term: Cell) -> Result<Record, Stop> {
        let mut record = Record(vec![Cell::NIL]);
        self.write_image(term, &mut record.0, 0, Attributes::Copied)?;
        Ok(record)
    }

    /// Records a term without attributes, and lends the image to `job`.
    pub fn with_image<T>(
        &mut self,
        term: Cell,
        job: impl FnOnce(&mut Self, &[Cell]) -> T,
    ) -> Result<T, Stop> {
        self.lend_image(term, Attributes::Dropped, job)
    }

    /// Adds an item to a recorded list whose last tail is at `end`, and gives the new end.
    #[inline]
    pub fn record_item(&mut self, list: &mut Record, end: usize, item: Cell) -> Result<usize, Stop> {
        let (item, head) = (item.resolve(), list.0.len());
        list.0[end] = offset(LIST, head);
        list.0.extend([item, Cell::NIL]);
        if item.is_pointer() {
            self.write_image(item, &mut list.0, head, Attributes::Copied)?;
        }
        Ok(head + 1)
    }

    /// Builds a recorded list, with `tail` after its items.
    pub fn load_list(&mut self, list: &Record, end: usize, tail: Cell) -> Result<Cell, Stop> {
        assert!(end < list.0.len());
        let start = self.h;
        self.load(&list.0)?;
        // SAFETY: the image was just built from `start` on.
        unsafe {
            *start.add(end) = tail;
            Ok(*start)
        }
    }

    /// Builds the term of an image, with new variables.
    #[inline]
    pub fn load(&mut self, image: &[Cell]) -> Result<Cell, Stop> {
        self.make_room(image.len())?;
        let start = self.allocate(image.len());
        // SAFETY: the cells were just allocated, and an image's offsets lie within it.
        unsafe {
            let mut index = 0;
            while let Some(&cell) = image.get(index) {
                *start.add(index) = Cell(cell.0 + if cell.is_pointer() { start as u64 } else { 0 });
                index += 1;
                if cell.tag() == BLOB_HEADER {
                    let raw = &image[index..][..cell.blob_words()];
                    start.add(index).copy_from_nonoverlapping(raw.as_ptr(), raw.len());
                    index += raw.len();
                }
            }
            if self.attributed {
                self.hb = self.h;
            }
            Ok(*start)
        }
    }

    /// A copy that shares nothing with the term, attributes included.
    pub fn duplicate(&mut self, term: Cell) -> Result<Cell, Stop> {
        self.copy(term, Attributes::Copied)
    }

    pub fn duplicate_without_attributes(&mut self, term: Cell) -> Result<Cell, Stop> {
        self.copy(term, Attributes::Dropped)
    }

    fn copy(&mut self, term: Cell, attributes: Attributes) -> Result<Cell, Stop> {
        match term.resolve() {
            term if term.is_immediate() => Ok(term),
            term => self.lend_image(term, attributes, Self::load)?,
        }
    }

    fn lend_image<T>(
        &mut self,
        term: Cell,
        attributes: Attributes,
        job: impl FnOnce(&mut Self, &[Cell]) -> T,
    ) -> Result<T, Stop> {
        let mut record = std::mem::take(&mut self.scratch.record);
        record.start_list();
        self.write_image(term, &mut record.0, 0, attributes)?;
        let result = job(self, &record.0);
        self.scratch.record = record;
        Ok(result)
    }

    /// Writes `term` at `image[at]`, and its parts at the end.
    fn write_image(
        &mut self,
        term: Cell,
        image: &mut Vec<Cell>,
        at: usize,
        attributes: Attributes,
    ) -> Result<(), Stop> {
        let start = image.len();
        if !self.write_parts(term, image, at, attributes, None) {
            // The copy outgrew the heap, so the term is cyclic or shares parts. Copy each part once.
            self.charge_cells(image.len() - start);
            image.truncate(start);
            self.write_parts(term, image, at, attributes, Some(&mut HashMap::default()));
        }
        self.make_room(image.len() - start)
    }

    #[inline(always)]
    fn write_parts(
        &mut self,
        term: Cell,
        image: &mut Vec<Cell>,
        mut at: usize,
        attributes: Attributes,
        mut copied: Option<&mut HashMap<Cell, Cell>>,
    ) -> bool {
        let allowance = if copied.is_some() { usize::MAX } else { image.len() + self.heap_cells() };
        let (mut term, mut args) = (term.resolve(), Cell::NIL.args());
        self.scratch.copies.clear();
        let complete = 'copy: loop {
            let (here, end) = (at, image.len());
            at += 1;
            match term.tag() {
                // A variable met before is bound to a header that holds its place in the image.
                BLOB_HEADER => image[here] = Cell(term.0 - BLOB_HEADER),
                REF => {
                    let held =
                        self.attribute_cell(term.address()).filter(|_| attributes == Attributes::Copied);
                    let place = if held.is_some() { end } else { here };
                    image[here] = offset(REF, place);
                    // SAFETY: a variable points to a heap cell, which is put back below.
                    unsafe { *term.address() = offset(BLOB_HEADER, place) };
                    self.scratch.marked.push(term.address());
                    if let Some(held) = held {
                        image.extend([offset(REF, end), Cell::ATTRIBUTES, Cell::NIL]);
                        self.scratch
                            .copies
                            .push((Cell::pointing(STRUCT, held.wrapping_sub(1)).args(), end + 2));
                    }
                }
                STRUCT | LIST | BOXED => {
                    let copy = offset(term.tag(), end);
                    image[here] = copied.as_mut().map_or(copy, |copied| *copied.entry(term).or_insert(copy));
                    if end > allowance {
                        break false;
                    } else if image[here] != copy {
                    } else if let Some(functor) = term.functor() {
                        if args.len() > 0 {
                            self.scratch.copies.push((args, at));
                        }
                        if term.tag() == STRUCT {
                            image.push(Cell::header(functor));
                        }
                        (args, at) = (term.args(), image.len());
                        image.resize(at + args.len(), Cell::NIL);
                    } else {
                        image.extend(term.boxed_words().iter().map(|&word| Cell(word)));
                    }
                }
                _ => image[here] = term,
            }
            term = loop {
                if let Some(next) = args.next() {
                    break next;
                }
                match self.scratch.copies.pop() {
                    Some(outer) => (args, at) = outer,
                    None => break 'copy true,
                }
            };
        };
        for variable in self.scratch.marked.drain(..) {
            // SAFETY: these are the variables that were marked above.
            unsafe { *variable = Cell::pointing(REF, variable) };
        }
        complete
    }
}

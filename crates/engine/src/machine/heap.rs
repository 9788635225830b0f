//! Building terms on the heap.
//!
//! Safe points leave room for anything of a fixed size. What is as large as a program's data is checked
//! against the memory limit first, and charged.

use dashu_int::{IBig, Sign};

use super::cell::{BOXED, Blob, LIST, REF, STRUCT, WIDE};
use super::{Cell, Machine, Stop};
use crate::atoms::{Atom, Functor};
use crate::number::Number;

impl Machine {
    /// The most arguments that a compound can have.
    pub const MAX_ARITY: usize = (1 << 29) - 1;

    /// Takes `count` cells, all of which the caller must fill.
    #[inline(always)]
    pub(super) fn allocate(&mut self, count: usize) -> *mut Cell {
        let start = self.h;
        self.h = start.wrapping_add(count);
        assert!(self.heap.used(self.h) < self.heap.capacity(), "the memory limit leaves room on the heap");
        start
    }

    #[inline(always)]
    pub(super) fn push_cells(&mut self, cells: &[Cell]) -> *mut Cell {
        let start = self.allocate(cells.len());
        // SAFETY: the cells were just allocated.
        unsafe { start.copy_from_nonoverlapping(cells.as_ptr(), cells.len()) };
        start
    }

    /// Runs `job`, then discards what it built. It must keep no cell and bind no older variable.
    pub(crate) fn with_scratch_heap<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> T {
        let (top, trailed) = (self.h, self.hb);
        let result = job(self);
        (self.h, self.hb) = (top, trailed);
        result
    }

    #[inline]
    pub fn variable(&mut self) -> Cell {
        let variable = Cell::pointing(REF, self.h);
        self.push_cells(&[variable]);
        variable
    }

    /// A number for an unbound variable, which a collection may change.
    pub fn variable_number(&self, variable: Cell) -> usize {
        self.heap.used(variable.address()) / 8
    }

    /// The atom with a short name, such as a literal. `Self::text_atom` takes any.
    #[inline]
    pub fn atom(&mut self, name: &str) -> Cell {
        Cell::atom(self.atoms.intern(name))
    }

    /// The atom for text that a program made.
    pub fn text_atom(&mut self, name: &str) -> Result<Cell, Stop> {
        self.make_room(name.len() / 8)?;
        Ok(self.atom(name))
    }

    #[inline]
    pub fn integer(&mut self, value: i64) -> Cell {
        Cell::checked_int(value).unwrap_or_else(|| self.wide(value.into()))
    }

    #[inline]
    pub fn wide(&mut self, value: i128) -> Cell {
        i64::try_from(value).ok().and_then(Cell::checked_int).unwrap_or_else(|| {
            let (kind, magnitude) =
                (if value < 0 { Blob::Negative } else { Blob::Positive }, value.unsigned_abs());
            match [magnitude as u64, (magnitude >> 64) as u64] {
                [low, 0] => self.boxed(kind, &[low]),
                words => self.boxed(kind, &words),
            }
        })
    }

    #[inline]
    pub fn float(&mut self, value: f64) -> Cell {
        Cell::pointing(BOXED, self.push_cells(&[Cell::FLOAT_HEADER, Cell(value.to_bits())]))
    }

    #[inline]
    pub fn number(&mut self, value: &Number) -> Result<Cell, Stop> {
        match value {
            Number::Int(value) => Ok(self.integer(*value)),
            Number::Float(value) => Ok(self.float(*value)),
            Number::Big(value) => {
                self.make_room(value.as_sign_words().1.len())?;
                Ok(self.big(value))
            }
            Number::Rational(value) => {
                let (sign, top) = value.numerator().as_sign_words();
                let length = if sign == Sign::Negative { -(top.len() as i64) } else { top.len() as i64 };
                let words = [&[length as u64], top, value.denominator().as_words()].concat();
                self.make_room(words.len())?;
                Ok(self.boxed(Blob::Rational, &words))
            }
        }
    }

    pub fn string(&mut self, text: &str) -> Result<Cell, Stop> {
        self.make_room(text.len() / 8)?;
        let string = self.boxed(Blob::String, text.as_bytes());
        if !text.is_ascii() {
            // SAFETY: the box was just built, and starts with its header.
            unsafe { (*string.address()).0 |= WIDE };
        }
        Ok(string)
    }

    fn big(&mut self, value: &IBig) -> Cell {
        let (sign, words) = value.as_sign_words();
        self.boxed(if sign == Sign::Negative { Blob::Negative } else { Blob::Positive }, words)
    }

    #[inline(always)]
    fn boxed<T: Copy>(&mut self, kind: Blob, content: &[T]) -> Cell {
        let header = Cell::blob_header(kind, size_of_val(content));
        let start = self.allocate(1 + header.blob_words());
        // SAFETY: the cells were just allocated. The last is zeroed first, so that equal boxes are equal words.
        unsafe {
            *start.add(header.blob_words()) = Cell(0);
            *start = header;
            start.add(1).cast::<T>().copy_from_nonoverlapping(content.as_ptr(), content.len());
        }
        Cell::pointing(BOXED, start)
    }

    #[inline]
    pub fn cons(&mut self, head: Cell, tail: Cell) -> Cell {
        Cell::pointing(LIST, self.push_cells(&[head, tail]))
    }

    /// `name(args…)`. Call `make_room` first where the arguments are as many as a program likes.
    #[inline]
    pub fn compound(&mut self, name: Atom, args: &[Cell]) -> Cell {
        match (name, args) {
            (Atom::CONS, &[head, tail]) => self.cons(head, tail),
            _ => {
                let header = self.push_cells(&[Cell::header(name.of(args.len() as u32))]);
                self.push_cells(args);
                Cell::pointing(STRUCT, header)
            }
        }
    }

    /// `name(args…)`, or the atom where there are no arguments.
    pub fn term(&mut self, name: &str, args: &[Cell]) -> Cell {
        let name = self.atoms.intern(name);
        self.callable(name, args)
    }

    pub fn callable(&mut self, name: Atom, args: &[Cell]) -> Cell {
        if args.is_empty() { Cell::atom(name) } else { self.compound(name, args) }
    }

    /// A compound whose arguments are new variables.
    pub fn skeleton(&mut self, functor: Functor) -> Result<Cell, Stop> {
        self.make_room(functor.arity as usize)?;
        let term = match functor {
            Functor::CONS => Cell::pointing(LIST, self.h),
            _ => Cell::pointing(STRUCT, self.push_cells(&[Cell::header(functor)])),
        };
        for _ in 0..functor.arity {
            self.variable();
        }
        Ok(term)
    }

    /// The goal with this functor whose arguments are new variables.
    pub fn most_general(&mut self, functor: Functor) -> Result<Cell, Stop> {
        if functor.arity == 0 { Ok(Cell::atom(functor.name)) } else { self.skeleton(functor) }
    }

    pub fn list(&mut self, items: &[Cell]) -> Result<Cell, Stop> {
        self.list_with_tail(items.iter().copied(), Cell::NIL)
    }

    /// The list of `items` that ends in `tail`. The items must not be built while it is.
    pub fn list_with_tail(
        &mut self,
        items: impl IntoIterator<Item = Cell>,
        tail: Cell,
    ) -> Result<Cell, Stop> {
        let items = items.into_iter();
        self.make_room(items.size_hint().0.saturating_mul(2))?;
        let start = self.h;
        for item in items {
            self.push_cells(&[item, Cell::pointing(LIST, self.h.wrapping_add(2))]);
        }
        if start == self.h {
            return Ok(tail);
        }
        // SAFETY: the last cell pushed is the last tail.
        unsafe { *self.h.sub(1) = tail };
        Ok(Cell::pointing(LIST, start))
    }

    /// A list of `length` new variables.
    pub fn list_of_variables(&mut self, length: usize) -> Result<Cell, Stop> {
        let start = self.h;
        self.list_with_tail(
            (0..length).map(|index| Cell::pointing(REF, start.wrapping_add(2 * index))),
            Cell::NIL,
        )
    }
}

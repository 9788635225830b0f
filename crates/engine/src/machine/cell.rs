//! The machine's word: a term in eight bytes, tagged in its low three bits.
//!
//! Cells that point are valid from one safe point to the next, where the collector may move what they
//! point to. A builtin runs between safe points, so it may hold cells freely, but must not keep them.

use dashu_int::{IBig, Sign, UBig};
use dashu_ratio::RBig;

use crate::atoms::{Atom, Functor};
use crate::number::Number;

/// Points to a cell. An unbound variable points to itself.
pub const REF: u64 = 0;
/// Points to a functor header, which the arguments follow.
pub const STRUCT: u64 = 1;
/// Points to a head, which the tail follows.
pub const LIST: u64 = 2;
/// Points to a blob header, which raw words follow.
pub const BOXED: u64 = 3;
pub const BLOB_HEADER: u64 = 4;
pub const FUNCTOR: u64 = 5;
pub const ATOM: u64 = 6;
pub const INT: u64 = 7;

/// Set in the header of a string that is not all ASCII.
pub const WIDE: u64 = 1 << 7;

/// What a box holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blob {
    Float,
    String,
    /// The words of a magnitude.
    Positive,
    Negative,
    /// The numerator's length in words, negated for a negative number; its words; the denominator's.
    Rational,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Cell(pub(crate) u64);

impl Cell {
    pub const NIL: Self = Self::atom(Atom::NIL);
    pub const TRUE: Self = Self::atom(Atom::TRUE);
    pub(crate) const FLOAT_HEADER: Self = Self::blob_header(Blob::Float, 8);
    /// Follows an attributed variable, and is followed by its attributes.
    pub(crate) const ATTRIBUTES: Self = Self::header(Atom::ATTRIBUTES.of(1));

    #[inline(always)]
    pub const fn atom(atom: Atom) -> Self {
        Self((atom.0 as u64) << 32 | ATOM)
    }

    /// An integer that fits 61 bits, as every count does. `Machine::integer` takes any.
    #[inline(always)]
    pub const fn int(value: i64) -> Self {
        debug_assert!(value << 3 >> 3 == value);
        Self((value << 3) as u64 | INT)
    }

    #[inline(always)]
    pub const fn checked_int(value: i64) -> Option<Self> {
        if value << 3 >> 3 == value { Some(Self::int(value)) } else { None }
    }

    #[inline(always)]
    pub(crate) const fn header(functor: Functor) -> Self {
        Self((functor.name.0 as u64) << 32 | (functor.arity as u64) << 3 | FUNCTOR)
    }

    pub(crate) const fn blob_header(kind: Blob, bytes: usize) -> Self {
        Self((bytes as u64) << 8 | (kind as u64) << 3 | BLOB_HEADER)
    }

    #[inline(always)]
    pub(crate) fn pointing<T>(tag: u64, address: *const T) -> Self {
        Self(address as u64 + tag)
    }

    /// An aligned address, dressed as an integer so that the collector leaves it alone.
    #[inline(always)]
    pub(crate) fn opaque<T>(address: *const T) -> Self {
        Self::pointing(INT, address)
    }

    #[inline(always)]
    pub(crate) const fn tag(self) -> u64 {
        self.0 & 7
    }

    #[inline(always)]
    pub(crate) fn address(self) -> *mut Self {
        (self.0 & !7) as *mut Self
    }

    /// The address, where the tag is known: the subtraction folds into the access.
    #[inline(always)]
    pub(crate) fn untagged(self, tag: u64) -> *mut Self {
        debug_assert_eq!(self.tag(), tag);
        (self.0 - tag) as *mut Self
    }

    #[inline(always)]
    pub(crate) const fn is_pointer(self) -> bool {
        self.0 & 4 == 0
    }

    #[inline(always)]
    pub(crate) const fn header_functor(self) -> Functor {
        Functor { name: Atom((self.0 >> 32) as u32), arity: self.0 as u32 >> 3 }
    }

    /// How many raw words follow this blob header.
    #[inline(always)]
    pub(crate) const fn blob_words(self) -> usize {
        ((self.0 >> 8) as usize).div_ceil(8)
    }

    /// The end of the chain of bindings. Every test below expects a cell that has been through this.
    #[inline(always)]
    pub fn resolve(mut self) -> Self {
        while self.tag() == REF {
            // SAFETY: a reference points to a live heap cell.
            let next = unsafe { *self.untagged(REF) };
            if next == self {
                break;
            }
            self = next;
        }
        self
    }

    #[inline(always)]
    pub const fn is_var(self) -> bool {
        self.tag() == REF
    }

    /// An atom or a small integer: equal to another term only if the cells are equal.
    #[inline(always)]
    pub const fn is_immediate(self) -> bool {
        !self.is_pointer()
    }

    /// A structure or a list cell.
    #[inline(always)]
    pub const fn is_compound(self) -> bool {
        matches!(self.tag(), STRUCT | LIST)
    }

    #[inline(always)]
    pub const fn is_atomic(self) -> bool {
        self.tag() >= BOXED
    }

    pub fn is_callable(self) -> bool {
        self.is_compound() || self.tag() == ATOM && self != Self::NIL
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.tag() == INT || self.blob().is_some_and(|kind| kind != Blob::String)
    }

    /// An integer of any size.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.tag() == INT || matches!(self.blob(), Some(Blob::Positive | Blob::Negative))
    }

    /// The value of an integer that fits 61 bits.
    #[inline(always)]
    pub const fn as_int(self) -> Option<i64> {
        if self.tag() == INT { Some(self.0 as i64 >> 3) } else { None }
    }

    /// The atom, which may be `Atom::NIL`.
    #[inline(always)]
    pub const fn as_atom(self) -> Option<Atom> {
        if self.tag() == ATOM { Some(Atom((self.0 >> 32) as u32)) } else { None }
    }

    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        // SAFETY: a box points to its header, and a float's header is followed by its bits.
        unsafe {
            (self.tag() == BOXED && *self.untagged(BOXED) == Self::FLOAT_HEADER)
                .then(|| f64::from_bits((*self.untagged(BOXED).add(1)).0))
        }
    }

    /// The text of a string, valid as long as the cell is.
    #[inline]
    pub fn as_string<'a>(self) -> Option<&'a str> {
        // SAFETY: the header holds the length of the UTF-8 that was copied in after it.
        (self.blob() == Some(Blob::String)).then(|| unsafe {
            let header = self.address();
            str::from_utf8_unchecked(std::slice::from_raw_parts(
                header.add(1).cast(),
                (*header).0 as usize >> 8,
            ))
        })
    }

    #[inline]
    pub fn is_ascii_string(self) -> bool {
        self.blob() == Some(Blob::String) && self.boxed_words()[0] & WIDE == 0
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<Number> {
        match (self.as_int(), self.as_float()) {
            (Some(value), _) => Some(Number::Int(value)),
            (_, Some(value)) => Some(Number::Float(value)),
            _ => self.as_large_number(),
        }
    }

    /// The value of an integer that fits 128 bits.
    #[inline]
    pub fn as_wide(self) -> Option<i128> {
        let Some(kind @ (Blob::Positive | Blob::Negative)) = self.blob() else {
            return self.as_int().map(i128::from);
        };
        let magnitude = match self.boxed_words()[1..] {
            [low] => i128::from(low),
            [low, high] => i128::try_from(u128::from(high) << 64 | u128::from(low)).ok()?,
            _ => return None,
        };
        Some(if kind == Blob::Negative { -magnitude } else { magnitude })
    }

    fn as_large_number(self) -> Option<Number> {
        let signed = |negative, words| IBig::from_parts(Sign::from(negative), UBig::from_words(words));
        let (kind, words) = (self.blob()?, &self.boxed_words()[1..]);
        match kind {
            Blob::Float | Blob::String => None,
            Blob::Positive | Blob::Negative => {
                let value = signed(kind == Blob::Negative, words);
                Some(i64::try_from(&value).map_or(Number::Big(value), Number::Int))
            }
            Blob::Rational => {
                let length = words[0] as i64;
                let (top, bottom) = words[1..].split_at(length.unsigned_abs() as usize);
                Some(Number::Rational(RBig::from_parts(signed(length < 0, top), UBig::from_words(bottom))))
            }
        }
    }

    #[inline(always)]
    pub fn blob(self) -> Option<Blob> {
        // SAFETY: a box points to its header, whose kind `blob_header` wrote.
        (self.tag() == BOXED)
            .then(|| unsafe { std::mem::transmute((*self.untagged(BOXED)).0 as u8 >> 3 & 7) })
    }

    /// The header and the raw words of a box. Two boxes are the same term when these are equal.
    #[inline]
    pub(crate) fn boxed_words<'a>(self) -> &'a [u64] {
        assert_eq!(self.tag(), BOXED);
        // SAFETY: the header counts the words that follow it, and nothing writes to them.
        unsafe { std::slice::from_raw_parts(self.address().cast(), 1 + (*self.address()).blob_words()) }
    }

    /// The head and the tail of a list cell, resolved.
    #[inline(always)]
    pub fn as_cons(self) -> Option<(Self, Self)> {
        // SAFETY: a list cell points to two cells.
        (self.tag() == LIST)
            .then(|| unsafe { ((*self.untagged(LIST)).resolve(), (*self.untagged(LIST).add(1)).resolve()) })
    }

    /// The name and arity of an atom or a compound.
    #[inline(always)]
    pub fn functor(self) -> Option<Functor> {
        match self.tag() {
            // SAFETY: a structure points to its header.
            STRUCT => Some(unsafe { *self.untagged(STRUCT) }.header_functor()),
            LIST => Some(Functor::CONS),
            _ => self.as_atom().map(|name| name.of(0)),
        }
    }

    /// The arguments of a compound, resolved; none for other terms.
    #[inline(always)]
    pub fn args(self) -> Args {
        let next = self.address().wrapping_add(usize::from(self.tag() == STRUCT));
        let left = self.functor().map_or(0, |functor| functor.arity as usize);
        Args { next, left }
    }

    /// The argument at `index`, counted from 0, resolved. Panics if there is none.
    #[inline(always)]
    pub fn arg(self, index: usize) -> Self {
        self.args().nth(index).expect("the term has that argument")
    }

    /// The arguments, if this is `name/N`.
    #[inline]
    pub fn matches<const N: usize>(self, name: Atom) -> Option<[Self; N]> {
        (self.functor() == Some(name.of(N as u32))).then(|| std::array::from_fn(|index| self.arg(index)))
    }
}

/// The arguments of a compound that have not been read yet.
#[derive(Clone, Copy)]
pub struct Args {
    pub(super) next: *mut Cell,
    pub(super) left: usize,
}

impl Iterator for Args {
    type Item = Cell;

    #[inline(always)]
    fn next(&mut self) -> Option<Cell> {
        self.nth(0)
    }

    #[inline(always)]
    fn nth(&mut self, index: usize) -> Option<Cell> {
        self.left = self.left.checked_sub(index)?.checked_sub(1)?;
        // SAFETY: `left` counted the arguments from `next` on.
        unsafe {
            self.next = self.next.add(index + 1);
            Some((*self.next.sub(1)).resolve())
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Args {}

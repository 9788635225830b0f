//! Writing a term, node by node.

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::encoding::{
    ATOM, BIG, COMPOUND, CONS, FLOAT, INT, NIL, RATIONAL, STRING, VAR, put_counted, put_number,
};
use super::{Term, TermRef};

/// Takes the nodes of a term in prefix order: `compound("f", 2)`, then its two arguments.
///
/// A term is at most 4 GiB. Whoever builds one from users' data stops well short, by watching [`Self::size`].
#[derive(Default)]
pub struct Builder {
    bytes: Vec<u8>,
    /// Where each unfinished compound starts, and how many arguments it still lacks.
    open: Vec<(u32, u32)>,
}

impl Builder {
    #[inline]
    pub fn var(&mut self, number: u32) {
        self.leaf(VAR, |out| put_number(out, number.into()));
    }

    #[inline]
    pub fn int(&mut self, value: i64) {
        self.leaf(INT, |out| put_number(out, ((value << 1) ^ (value >> 63)) as u64));
    }

    /// An integer of any size.
    pub fn big(&mut self, value: &IBig) {
        match i64::try_from(value) {
            Ok(small) => self.int(small),
            Err(_) => self.leaf(BIG, |out| put_counted(out, &value.to_le_bytes())),
        }
    }

    /// A rational number, which may be a whole one.
    pub fn rational(&mut self, value: &RBig) {
        if value.denominator().is_one() {
            return self.big(value.numerator());
        }
        self.leaf(RATIONAL, |out| {
            put_counted(out, &value.numerator().to_le_bytes());
            put_counted(out, &value.denominator().as_ibig().to_le_bytes());
        });
    }

    #[inline]
    pub fn float(&mut self, value: f64) {
        self.leaf(FLOAT, |out| out.extend_from_slice(&value.to_le_bytes()));
    }

    #[inline]
    pub fn atom(&mut self, name: &str) {
        self.leaf(ATOM, |out| put_counted(out, name.as_bytes()));
    }

    #[inline]
    pub fn string(&mut self, text: &str) {
        self.leaf(STRING, |out| put_counted(out, text.as_bytes()));
    }

    /// The empty list, which is not the atom `'[]'`.
    #[inline]
    pub fn nil(&mut self) {
        self.leaf(NIL, |_| ());
    }

    /// A list cell. Its head and its tail come next.
    #[inline]
    pub fn cons(&mut self) {
        self.begin(CONS, 2);
    }

    /// A compound term, whose arguments come next. `'[|]'/2` is a list cell, and arity 0 is `name()`.
    #[inline]
    pub fn compound(&mut self, name: &str, arity: usize) {
        if arity == 2 && name == "[|]" {
            return self.cons();
        }
        self.begin(COMPOUND, (arity as u32).max(1));
        put_number(&mut self.bytes, arity as u64);
        put_counted(&mut self.bytes, name.as_bytes());
        if arity == 0 {
            self.close();
        }
    }

    /// A goal or a head: an atom where the arity is 0, and otherwise a compound.
    pub fn callable(&mut self, name: &str, arity: usize) {
        if arity == 0 { self.atom(name) } else { self.compound(name, arity) }
    }

    /// A whole term, with its variables numbered as they are.
    #[inline]
    pub fn term(&mut self, term: TermRef<'_>) {
        self.bytes.extend_from_slice(term.bytes());
        self.close();
    }

    /// The outermost node of `term`, without its arguments.
    pub fn node(&mut self, term: TermRef<'_>) {
        match term.functor() {
            Some((name, arity)) if arity > 0 => self.compound(name, arity),
            _ => self.term(term),
        }
    }

    /// The bytes written so far.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The finished term, borrowed, so that the builder can be cleared and used again.
    pub fn as_ref(&self) -> TermRef<'_> {
        assert!(self.open.is_empty() && !self.bytes.is_empty(), "the term is unfinished");
        TermRef::trusted(&self.bytes)
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.open.clear();
    }

    pub fn finish(self) -> Term {
        debug_assert_eq!(TermRef::checked(self.as_ref().bytes()).err(), None);
        Term(self.bytes.into())
    }

    #[inline]
    fn leaf(&mut self, tag: u8, payload: impl FnOnce(&mut Vec<u8>)) {
        self.bytes.push(tag);
        payload(&mut self.bytes);
        self.close();
    }

    #[inline]
    fn begin(&mut self, tag: u8, arity: u32) {
        self.open.push((self.offset(), arity));
        self.bytes.extend_from_slice(&[tag, 0, 0, 0, 0]);
    }

    /// Counts one finished argument, and fills in the size of every compound that it completes.
    #[inline]
    fn close(&mut self) {
        while let Some((start, lacking)) = self.open.last_mut() {
            *lacking -= 1;
            if *lacking > 0 {
                return;
            }
            let start = *start;
            let size = self.offset() - start;
            self.bytes[start as usize + 1..][..4].copy_from_slice(&size.to_le_bytes());
            self.open.pop();
        }
    }

    #[inline]
    fn offset(&self) -> u32 {
        u32::try_from(self.bytes.len()).expect("a term is smaller than 4 GiB")
    }
}

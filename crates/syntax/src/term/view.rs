//! Reading a term in place.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::encoding::{
    ATOM, BIG, COMPOUND, CONS, Cursor, FLOAT, INT, Malformed, NIL, RATIONAL, STRING, VAR, term_length,
};
use super::{Builder, Term};
use crate::Indicator;

const WELL_FORMED: &str = "a term's bytes are well formed";

/// A borrowed term, or part of one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TermRef<'a>(&'a [u8]);

/// The outermost node of a term.
#[derive(Clone, Debug)]
pub enum View<'a> {
    Var(u32),
    Int(i64),
    /// An integer that does not fit `Int`.
    Big(IBig),
    /// A fraction that is not whole.
    Rational(RBig),
    Float(f64),
    Atom(&'a str),
    String(&'a str),
    Nil,
    Cons(TermRef<'a>, TermRef<'a>),
    Compound(&'a str, Args<'a>),
}

impl<'a> TermRef<'a> {
    /// Bytes that [`Self::bytes`] gave and that nothing untrusted has held since. Others make reads panic.
    #[inline]
    pub fn trusted(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Splits the first of several trusted terms, laid end to end, from the rest.
    #[inline]
    pub fn split_first(bytes: &'a [u8]) -> (Self, &'a [u8]) {
        let (first, rest) = bytes.split_at(term_length(bytes).expect(WELL_FORMED));
        (Self(first), rest)
    }

    /// The same for bytes from anywhere.
    pub fn split_checked(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), Malformed> {
        let (first, rest) = term_length(bytes).and_then(|it| bytes.split_at_checked(it)).ok_or(Malformed)?;
        Ok((Self::checked(first)?, rest))
    }

    /// Bytes from anywhere, checked to be exactly one term.
    pub fn checked(bytes: &'a [u8]) -> Result<Self, Malformed> {
        // For each open term: how many bytes must be left when it ends, and how many parts it lacks.
        let mut open = vec![(0, 1)];
        let mut cursor = Cursor(bytes);
        while let Some((end, lacking)) = open.pop() {
            if lacking == 0 {
                (cursor.0.len() == end).then_some(()).ok_or(Malformed)?;
                continue;
            }
            let term = term_length(cursor.0).and_then(|length| cursor.0.get(..length)).ok_or(Malformed)?;
            Self(term).decode().ok_or(Malformed)?;
            let after = cursor.0.len() - term.len();
            open.extend([(end, lacking - 1), (after, cursor.skip_node().ok_or(Malformed)?)]);
        }
        Ok(Self(bytes))
    }

    #[inline]
    pub fn view(self) -> View<'a> {
        self.decode().expect(WELL_FORMED)
    }

    #[inline(always)]
    fn decode(self) -> Option<View<'a>> {
        let mut cursor = Cursor(self.0);
        Some(match cursor.byte()? {
            VAR => View::Var(cursor.number()?.try_into().ok()?),
            INT => View::Int(cursor.number().map(|n| (n >> 1) as i64 ^ -((n & 1) as i64))?),
            FLOAT => View::Float(f64::from_le_bytes(cursor.array()?)),
            BIG => View::Big(cursor.big()?),
            RATIONAL => {
                let numerator = cursor.big()?;
                let denominator = UBig::try_from(cursor.big()?).ok().filter(|d| !d.is_zero())?;
                View::Rational(RBig::from_parts(numerator, denominator))
            }
            ATOM => View::Atom(cursor.text()?),
            STRING => View::String(cursor.text()?),
            NIL => View::Nil,
            CONS => {
                cursor.size()?;
                let (head, tail) = cursor.0.split_at_checked(term_length(cursor.0)?)?;
                View::Cons(Self(head), Self(tail))
            }
            COMPOUND => {
                let left = cursor.size().and(cursor.number())?.try_into().ok()?;
                View::Compound(cursor.text()?, Args { bytes: cursor.0, left })
            }
            _ => return None,
        })
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn to_term(self) -> Term {
        Term(self.0.into())
    }

    #[inline]
    pub fn as_var(self) -> Option<u32> {
        match self.0 {
            [VAR, rest @ ..] => Cursor(rest).number().map(|number| number as u32),
            _ => None,
        }
    }

    #[inline]
    pub fn as_atom(self) -> Option<&'a str> {
        match self.0 {
            [ATOM, rest @ ..] => Cursor(rest).text(),
            _ => None,
        }
    }

    /// The text of an atom or a string.
    pub fn as_text(self) -> Option<&'a str> {
        match self.view() {
            View::Atom(text) | View::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_int(self) -> Option<i64> {
        if let View::Int(value) = self.view() { Some(value) } else { None }
    }

    #[inline]
    pub fn is_compound(self) -> bool {
        matches!(self.0, [CONS | COMPOUND, ..])
    }

    pub fn is_ground(self) -> bool {
        self.variables().next().is_none()
    }

    /// The name and arity of an atom or a compound. A list cell is `'[|]'/2`.
    #[inline]
    pub fn functor(self) -> Option<(&'a str, usize)> {
        match self.view() {
            View::Atom(name) => Some((name, 0)),
            View::Cons(..) => Some(("[|]", 2)),
            View::Compound(name, args) => Some((name, args.len())),
            _ => None,
        }
    }

    /// The predicate that this term calls, as a goal.
    pub fn indicator(self) -> Option<Indicator> {
        self.functor().map(|(name, arity)| Indicator::new(name, arity as u32))
    }

    /// The arguments of a compound or a list cell; none for other terms.
    #[inline]
    pub fn args(self) -> Args<'a> {
        let mut cursor = Cursor(self.0);
        let left = cursor.skip_node().expect(WELL_FORMED) as usize;
        Args { bytes: cursor.0, left }
    }

    /// The arguments, if this is `name/N`: `let Some([left, right]) = term.matches(",")`.
    pub fn matches<const N: usize>(self, name: &str) -> Option<[Self; N]> {
        let mut args = self.args();
        (self.functor() == Some((name, N))).then(|| std::array::from_fn(|_| args.next().expect(WELL_FORMED)))
    }

    /// The items of a proper list.
    pub fn list_items(mut self) -> Option<Vec<Self>> {
        let mut items = Vec::new();
        while let View::Cons(head, tail) = self.view() {
            items.push(head);
            self = tail;
        }
        matches!(self.0, [NIL]).then_some(items)
    }

    /// This term and all within it, in prefix order.
    #[inline]
    pub fn subterms(self) -> Subterms<'a> {
        Subterms(self.0)
    }

    /// Every occurrence of a variable, from left to right.
    pub fn variables(self) -> impl Iterator<Item = u32> + use<'a> {
        self.subterms().filter_map(Self::as_var)
    }

    /// One more than the highest variable number: the first that is free.
    pub fn variable_bound(self) -> u32 {
        self.variables().max().map_or(0, |highest| highest + 1)
    }

    /// A copy in which `replace` writes what stands for each variable.
    pub fn map_variables(self, mut replace: impl FnMut(u32, &mut Builder)) -> Term {
        Term::build(|builder| {
            for term in self.subterms() {
                match term.as_var() {
                    Some(number) => replace(number, builder),
                    None => builder.node(term),
                }
            }
        })
    }

    /// A copy with variables numbered by first occurrence, so that variants are equal.
    pub fn renumbered(self) -> Term {
        let mut numbers = foldhash::HashMap::default();
        self.map_variables(|old, builder| {
            let next = numbers.len() as u32;
            builder.var(*numbers.entry(old).or_insert(next));
        })
    }
}

/// The arguments of a compound, in order.
#[derive(Clone, Debug)]
pub struct Args<'a> {
    bytes: &'a [u8],
    left: usize,
}

impl<'a> Iterator for Args<'a> {
    type Item = TermRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<TermRef<'a>> {
        self.left = self.left.checked_sub(1)?;
        let (first, rest) = TermRef::split_first(self.bytes);
        self.bytes = rest;
        Some(first)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Args<'_> {}

/// A term and all within it, in prefix order.
#[derive(Clone)]
pub struct Subterms<'a>(&'a [u8]);

impl Subterms<'_> {
    /// Leaves out what lies within `term`, which `next` has just given.
    pub fn skip_within(&mut self, term: TermRef<'_>) {
        self.0 = &self.0[term.args().bytes.len()..];
    }
}

impl<'a> Iterator for Subterms<'a> {
    type Item = TermRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<TermRef<'a>> {
        let term = TermRef(&self.0[..term_length(self.0)?]);
        self.0 = &self.0[term.0.len() - term.args().bytes.len()..];
        Some(term)
    }
}

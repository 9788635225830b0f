//! The standard order of terms.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use cells_syntax::Dialect;

use super::cell::{ATOM, BOXED, Blob, INT, REF};
use super::{Cell, Machine};
use crate::atoms::Atom;
use crate::number::Number;

impl Machine {
    #[inline]
    pub fn compare(&mut self, left: Cell, right: Cell) -> Ordering {
        let (left, right) = (left.resolve(), right.resolve());
        match (left.as_int(), right.as_int()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ if left == right => Ordering::Equal,
            _ => self.compare_within(left, right),
        }
    }

    fn compare_within(&mut self, left: Cell, right: Cell) -> Ordering {
        if !left.is_compound() {
            return self.compare_unlike(left, right);
        }
        // Pairs and records are mostly told apart by their first arguments.
        if left.functor() == right.functor()
            && let Some((first, other)) =
                left.args().zip(right.args()).take(4).find(|(first, other)| first != other)
            && first.is_immediate()
        {
            return self.compare_unlike(first, other);
        }
        let unlike = |machine: &mut Self, left, right| match machine.compare_unlike(left, right) {
            Ordering::Equal => ControlFlow::Continue(()),
            order => ControlFlow::Break(order),
        };
        self.walk_together(left, right, unlike).break_value().unwrap_or(Ordering::Equal)
    }

    #[inline]
    fn compare_unlike(&mut self, left: Cell, right: Cell) -> Ordering {
        match (left.tag(), right.tag()) {
            (INT, INT) => (left.0 as i64).cmp(&(right.0 as i64)),
            (REF, REF) => left.0.cmp(&right.0),
            (ATOM, ATOM) => self.compare_names(left.header_functor().name, right.header_functor().name),
            _ => rank(left).cmp(&rank(right)).then_with(|| self.compare_of_one_rank(left, right)),
        }
    }

    fn compare_of_one_rank(&mut self, left: Cell, right: Cell) -> Ordering {
        if let (Some(left), Some(right)) = (left.functor(), right.functor()) {
            return left.arity.cmp(&right.arity).then_with(|| self.compare_names(left.name, right.name));
        }
        if left.tag() == BOXED {
            self.charge_cells(left.boxed_words().len());
        }
        match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => compare_numbers(&left, &right, self.syntax.dialect),
            _ => left.as_string().cmp(&right.as_string()),
        }
    }

    #[inline]
    fn compare_names(&self, left: Atom, right: Atom) -> Ordering {
        // In SWI-Prolog `[]` is no atom, and comes before them all.
        if (left == Atom::NIL || right == Atom::NIL) && !self.syntax.is_iso() {
            return (right == Atom::NIL).cmp(&(left == Atom::NIL));
        }
        self.atoms.text(left).cmp(self.atoms.text(right))
    }
}

fn rank(term: Cell) -> u8 {
    match term.tag() {
        REF => 0,
        BOXED if term.blob() == Some(Blob::String) => 2,
        INT | BOXED => 1,
        ATOM => 3,
        _ => 4,
    }
}

/// By value, with a float before an equal integer and NaN before all. ISO puts every float first.
fn compare_numbers(left: &Number, right: &Number, dialect: Dialect) -> Ordering {
    let exact = |number: &Number| !matches!(number, Number::Float(_));
    let ordinary = |number: &Number| !matches!(number, Number::Float(value) if value.is_nan());
    let by_kind = exact(left).cmp(&exact(right));
    let by_value = left.compare(right).unwrap_or_else(|| ordinary(left).cmp(&ordinary(right)));
    match (left, right) {
        (Number::Float(left), Number::Float(right)) => by_value.then(left.total_cmp(right)),
        _ if dialect == Dialect::Iso => by_kind.then(by_value),
        _ => by_value.then(by_kind),
    }
}

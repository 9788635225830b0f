//! The standard order of terms.

use std::cmp::Ordering;

use crate::{IBig, RBig, TermRef, View};

/// Variables, numbers, strings, atoms, then compounds by arity, name and arguments.
pub fn compare(left: TermRef<'_>, right: TermRef<'_>) -> Ordering {
    // Equal nodes have equal arities, so the two walks stay in step until they differ.
    let mut nodes = left.subterms().zip(right.subterms());
    nodes
        .find_map(|(a, b)| Some(compare_nodes(a, b)).filter(|order| order.is_ne()))
        .unwrap_or(Ordering::Equal)
}

fn compare_nodes(left: TermRef<'_>, right: TermRef<'_>) -> Ordering {
    match (left.view(), right.view()) {
        (View::Var(a), View::Var(b)) => a.cmp(&b),
        (View::Int(a), View::Int(b)) => a.cmp(&b),
        (View::Atom(a), View::Atom(b)) | (View::String(a), View::String(b)) => a.cmp(b),
        (View::Float(a), View::Float(b)) if a.is_nan() || b.is_nan() => b.is_nan().cmp(&a.is_nan()),
        (View::Float(a), View::Float(b)) => a.total_cmp(&b),
        (a, b) => match (rank(&a), rank(&b)) {
            (NUMBER, NUMBER) => compare_mixed(a, b),
            (COMPOUND, COMPOUND) => {
                let key = |term| TermRef::functor(term).map(|(name, arity)| (arity, name));
                key(left).cmp(&key(right))
            }
            (a, b) => a.cmp(&b),
        },
    }
}

const NUMBER: u8 = 1;
const COMPOUND: u8 = 5;

fn rank(view: &View<'_>) -> u8 {
    match view {
        View::Var(_) => 0,
        View::Int(_) | View::Big(_) | View::Rational(_) | View::Float(_) => NUMBER,
        View::String(_) => 2,
        View::Nil => 3,
        View::Atom(_) => 4,
        View::Cons(..) | View::Compound(..) => COMPOUND,
    }
}

/// By exact value, with a float before the integer that it equals.
fn compare_mixed(left: View<'_>, right: View<'_>) -> Ordering {
    let key = |number| match number {
        View::Int(value) => (0, RBig::from(IBig::from(value)), 1),
        View::Big(value) => (0, RBig::from(value), 1),
        View::Rational(value) => (0, value, 1),
        View::Float(value) if value.is_finite() => (0, RBig::try_from(value).unwrap_or_default(), 0),
        View::Float(f64::INFINITY) => (1, RBig::ZERO, 0),
        _ => (-1, RBig::ZERO, 0),
    };
    key(left).cmp(&key(right))
}

//! What is known of a term: which of its parts are finite and will never be bound further.
//!
//! Every shape survives instantiation. None is claimed of a cyclic term along the parts that it follows.

use std::ops::{BitAnd, BitOr};

use foldhash::HashSet;

use super::logic::{Kind, Logic, Meaning, Symbol, Term};

/// A set of claims. One that implies others includes their bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Shape(u16);

impl Shape {
    pub const ANY: Self = Self(0);
    /// The chain of last arguments ends in a constant, as in a list of any items.
    pub const SPINE: Self = Self(1);
    /// The chain of first arguments ends in a constant.
    pub const LEFT_SPINE: Self = Self(2);
    /// The arguments into which the program recurs are fixed, as in a tree of any labels.
    pub const SKELETON: Self = Self(4);
    /// A list whose items each have a spine.
    pub const MATRIX: Self = Self(8 | 1);
    pub const GROUND: Self = Self(31);
    /// Any part of it that can be evaluated gives an integer, and always the same.
    pub const WHOLE: Self = Self(32 | 31);
    /// One of the finitely many terms in the program, its facts and its input.
    pub const KNOWN: Self = Self(256 | 64 | 31);
    /// A list of known terms.
    const KNOWN_ITEMS: Self = Self(256 | 31);
    pub const NUMBER: Self = Self(128 | 31);
    pub const INTEGER: Self = Self(128 | 32 | 31);

    /// The claims that a term can owe to its arguments.
    const BUILT: [Self; 7] = [
        Self::SPINE,
        Self::LEFT_SPINE,
        Self::SKELETON,
        Self::MATRIX,
        Self::GROUND,
        Self::WHOLE,
        Self::KNOWN_ITEMS,
    ];

    pub fn has(self, other: Self) -> bool {
        self & other == other
    }

    /// What follows for every part of a term of this shape.
    pub fn of_parts(self) -> Self {
        (self & Self::WHOLE).when(self.has(Self::GROUND)) | Self::KNOWN.when(self.has(Self::KNOWN))
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::ANY }
    }
}

impl BitOr for Shape {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Shape {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// How shapes pass between terms and their variables in one program.
pub(super) struct Shapes {
    meanings: Vec<Meaning>,
    /// The arguments that [`Shape::SKELETON`] follows.
    recursive: HashSet<(Symbol, usize)>,
    ignored: Option<(Symbol, usize)>,
    /// The claims that this program has any use for.
    pub tracked: Shape,
}

impl Shapes {
    pub fn new(logic: &Logic) -> Self {
        let counts = logic.has(|kind| matches!(kind, Kind::Less | Kind::AtMost | Kind::Is | Kind::Needs(_)));
        let visits = logic.has(|kind| kind == Kind::Absent);
        let tracked = Shape::GROUND | Shape::INTEGER.when(counts) | Shape::KNOWN.when(visits);
        let mut recursive = HashSet::default();
        let cycles = logic.cycles();
        for (index, predicate) in logic.predicates.iter().enumerate().filter(|&(p, _)| cycles[p].is_some()) {
            for clause in &predicate.clauses {
                for goal in clause.body.iter().filter(|goal| goal.callee() == Some(index)) {
                    for (whole, part) in clause.head.iter().zip(&goal.args) {
                        mark_descent(whole, part, &mut recursive);
                    }
                }
            }
        }
        Self { meanings: logic.vocabulary.symbols.clone(), recursive, ignored: logic.ignored, tracked }
    }

    pub fn meaning(&self, symbol: Symbol) -> Meaning {
        self.meanings[symbol]
    }

    pub fn recurs_into(&self, symbol: Symbol, place: usize) -> bool {
        self.ignored
            .map_or_else(|| self.recursive.contains(&(symbol, place)), |field| field != (symbol, place))
    }

    pub fn of_all(&self, terms: &[Term], state: &[Shape]) -> Vec<Shape> {
        terms.iter().map(|term| self.of(term, state)).collect()
    }

    /// The shape of `term`, where its variables have the shapes in `state`.
    pub fn of(&self, term: &Term, state: &[Shape]) -> Shape {
        let (symbol, args) = match term {
            Term::Var(variable) => return state[*variable],
            Term::App(symbol, args) => (*symbol, args),
        };
        let mut shape = match self.meanings[symbol] {
            Meaning::Integer(_) => Shape::INTEGER,
            Meaning::Fraction => Shape::NUMBER,
            Meaning::Inexact => Shape::GROUND,
            _ => Shape::WHOLE,
        } | Shape::KNOWN;
        for (place, arg) in args.iter().enumerate() {
            let inner = self.of(arg, state);
            let mut kept = Shape::ANY;
            for claim in Shape::BUILT {
                kept = kept | claim.when(inner.has(self.within(claim, symbol, place, args.len())));
            }
            shape = shape & kept;
        }
        (shape | Shape::KNOWN.when(self.tracked.has(Shape::KNOWN) && term.is_ground())) & self.tracked
    }

    /// What follows for one argument of a term that has `shape`.
    fn within(&self, shape: Shape, symbol: Symbol, place: usize, arity: usize) -> Shape {
        if shape.has(Shape::GROUND) {
            let items = shape.has(Shape::KNOWN_ITEMS);
            return shape.of_parts()
                | Shape::KNOWN_ITEMS.when(items && place + 1 == arity)
                | Shape::KNOWN.when(items && (place, arity) == (0, 2));
        }
        (shape & Shape::MATRIX).when(place + 1 == arity)
            | (shape & Shape::LEFT_SPINE).when(place == 0)
            | Shape::SKELETON.when(shape.has(Shape::SKELETON) && self.recurs_into(symbol, place))
            | Shape::SPINE.when(shape.has(Shape::MATRIX) && (place, arity) == (0, 2))
    }

    /// Records in `state` what follows from each term having its shape.
    pub fn impose_all(&self, terms: &[Term], shapes: &[Shape], state: &mut [Shape]) {
        terms.iter().zip(shapes).for_each(|(term, &shape)| self.impose(term, shape & self.tracked, state));
    }

    fn impose(&self, term: &Term, shape: Shape, state: &mut [Shape]) {
        match term {
            Term::Var(variable) => state[*variable] = state[*variable] | shape,
            Term::App(..) if shape == Shape::ANY => {}
            Term::App(symbol, args) => {
                for (place, arg) in args.iter().enumerate() {
                    self.impose(arg, self.within(shape, *symbol, place, args.len()), state);
                }
            }
        }
    }
}

/// Marks the arguments on the way from `whole` down to `part`, and says whether it is there.
fn mark_descent(whole: &Term, part: &Term, marks: &mut HashSet<(Symbol, usize)>) -> bool {
    let Term::App(symbol, args) = whole else { return whole == part };
    let place = args.iter().rposition(|arg| mark_descent(arg, part, marks));
    marks.extend(place.map(|place| (*symbol, place)));
    place.is_some() || whole == part
}

//! Ways to give a term a size, and the linear constraints on sizes that a clause sets.

use super::budget::{Budget, Spent};
use super::cone::{Cone, Polyhedron, Row, negated, unit};
use super::logic::{Goal, Kind, Meaning, Symbol, Term};
use super::shape::{Shape, Shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Measure {
    /// The number of compound terms.
    Nodes,
    /// The number of arguments.
    Edges,
    /// The length of a list, or of any chain of last arguments.
    Length,
    LeftLength,
    Skeleton,
    /// The sum of the lengths of a list's items.
    Cells,
    /// The occurrences of one symbol.
    Count(Symbol),
    /// The same, where those within an occurrence count twice: it falls when one is expanded into copies.
    Nesting(Symbol),
    /// `Nodes`, with the first of several arguments counted twice: it falls when a tree is rotated right.
    LeftHeavy,
    RightHeavy,
    /// `Edges`, with one argument of one symbol, or all of them, counted `weight` times.
    Weighted {
        symbol: Symbol,
        place: Option<usize>,
        weight: i64,
    },
    /// The value of an integer expression.
    Value,
    /// How many of the finitely many known terms a list lacks.
    Unseen,
}

impl Measure {
    /// What a term must be for its size to be finite and fixed.
    pub fn needs(self) -> Shape {
        match self {
            Self::Length => Shape::SPINE,
            Self::LeftLength => Shape::LEFT_SPINE,
            Self::Skeleton => Shape::SKELETON,
            Self::Cells => Shape::MATRIX,
            Self::Value => Shape::WHOLE,
            _ => Shape::GROUND,
        }
    }

    /// Whether even a quick search tries it.
    pub fn is_usual(self) -> bool {
        !matches!(
            self,
            Self::Edges
                | Self::RightHeavy
                | Self::Cells
                | Self::Count(_)
                | Self::Nesting(_)
                | Self::Weighted { .. }
        )
    }

    /// All that decides the sizes of terms made of `symbols`. Measures that agree on it are as good as one.
    pub fn signature(self, shapes: &Shapes, symbols: &[(Symbol, usize)]) -> Vec<i64> {
        let mut signature = vec![
            [Self::Value, Self::Unseen, Self::Cells].iter().position(|&m| m == self).map_or(-1, |m| m as i64),
        ];
        for &(symbol, arity) in symbols {
            signature.push(self.own(symbol, arity));
            signature.extend((0..arity).map(|place| self.argument(shapes, symbol, place, arity).1));
        }
        signature
    }

    /// What a node adds for itself.
    fn own(self, symbol: Symbol, arity: usize) -> i64 {
        match self {
            Self::Count(counted) | Self::Nesting(counted) => (symbol == counted).into(),
            Self::Edges | Self::Weighted { .. } => arity as i64,
            Self::Cells => 0,
            _ => (arity > 0).into(),
        }
    }

    /// How an argument is measured, and how many times it counts.
    fn argument(self, shapes: &Shapes, symbol: Symbol, place: usize, arity: usize) -> (Self, i64) {
        let (first, last) = (place == 0, place + 1 == arity);
        let weight = match self {
            Self::Cells if first && arity == 2 => return (Self::Length, 1),
            Self::Length | Self::Cells => last.into(),
            Self::LeftLength => first.into(),
            Self::Skeleton => shapes.recurs_into(symbol, place).into(),
            Self::Nesting(nested) if nested == symbol => 2,
            Self::LeftHeavy if !last => 2,
            Self::RightHeavy if !first => 2,
            Self::Weighted { symbol: s, place: p, weight } if s == symbol && p.is_none_or(|p| p == place) => {
                weight
            }
            _ => 1,
        };
        (self, weight)
    }
}

/// The sizes that a pattern fixes: an argument and a measure for each.
pub(super) fn dimensions(measures: &[Measure], shapes: &[Shape]) -> Vec<(usize, Measure)> {
    let fixed = |(place, shape): (usize, Shape)| {
        measures
            .iter()
            .filter(move |measure| shape.has(measure.needs()))
            .map(move |&measure| (place, measure))
    };
    shapes.iter().copied().enumerate().flat_map(fixed).collect()
}

struct Constraint {
    form: Row,
    exact: bool,
    /// It holds only where the earlier constraints show this to be at least zero.
    given: Option<Row>,
}

/// Constraints on the sizes of one clause's variables. A form may be shorter than the space is wide.
pub(super) struct Space<'a> {
    shapes: &'a Shapes,
    state: &'a [Shape],
    goals: &'a [Goal],
    list_cell: Symbol,
    /// What each coordinate measures, where it is a variable's, and whether it is at least zero.
    coordinates: Vec<(Option<(usize, Measure)>, bool)>,
    constraints: Vec<Constraint>,
}

/// Sums with larger coefficients are treated as unknown.
const LARGEST: i64 = 1 << 48;

impl<'a> Space<'a> {
    /// The space after `goals` have succeeded and left the variables with the shapes in `state`.
    pub fn new(shapes: &'a Shapes, state: &'a [Shape], goals: &'a [Goal], list_cell: Symbol) -> Self {
        Self { shapes, state, goals, list_cell, coordinates: vec![(None, true)], constraints: Vec::new() }
    }

    fn coordinate(&mut self, of: Option<(usize, Measure)>, natural: bool) -> Row {
        let known = self.coordinates.iter().position(|&(other, _)| of.is_some() && other == of);
        let place = known.unwrap_or_else(|| {
            self.coordinates.push((of, natural));
            self.coordinates.len() - 1
        });
        unit(place + 1, place)
    }

    /// `constant` plus each form times its factor.
    fn sum(&mut self, constant: i64, parts: &[(i64, &Row)]) -> Row {
        let mut total = vec![0_i128; parts.iter().map(|(_, form)| form.len()).max().unwrap_or(1)];
        total[0] = constant.into();
        for &(factor, form) in parts {
            total
                .iter_mut()
                .zip(form)
                .for_each(|(sum, &entry)| *sum += i128::from(factor) * i128::from(entry));
        }
        let narrowed = total.iter().map(|&sum| (sum.abs() < LARGEST.into()).then_some(sum as i64));
        narrowed.collect::<Option<_>>().unwrap_or_else(|| self.coordinate(None, false))
    }

    /// Requires the sum to be at least zero, where `given` is.
    fn require(&mut self, constant: i64, parts: &[(i64, &Row)], given: Option<Row>) {
        let form = self.sum(constant, parts);
        self.constraints.push(Constraint { form, exact: false, given });
    }

    fn equate(&mut self, left: &Row, right: &Row) {
        let form = self.sum(0, &[(1, left), (-1, right)]);
        self.constraints.push(Constraint { form, exact: true, given: None });
    }

    pub fn sizes(&mut self, args: &[Term], dimensions: &[(usize, Measure)]) -> Vec<Row> {
        dimensions.iter().map(|&(place, measure)| self.size(&args[place], measure)).collect()
    }

    /// The size of a term that has the shape which `measure` needs.
    fn size(&mut self, term: &Term, measure: Measure) -> Row {
        match (term, measure) {
            (Term::Var(variable), _) => {
                self.coordinate(Some((*variable, measure)), measure != Measure::Value)
            }
            (Term::App(symbol, args), Measure::Value) => self.value(self.shapes.meaning(*symbol), args),
            (Term::App(..), Measure::Unseen) => self.unseen(term),
            (Term::App(symbol, args), _) => {
                let mut parts = Vec::new();
                for (place, arg) in args.iter().enumerate() {
                    let (inner, weight) = measure.argument(self.shapes, *symbol, place, args.len());
                    if weight > 0 {
                        parts.push((weight, self.size(arg, inner)));
                    }
                }
                let parts: Vec<_> = parts.iter().map(|(weight, form)| (*weight, form)).collect();
                self.sum(measure.own(*symbol, args.len()), &parts)
            }
        }
    }

    /// A list lacks no more than its tail does, and less if it adds a known term that the tail lacks.
    fn unseen(&mut self, mut list: &Term) -> Row {
        let size = self.coordinate(None, true);
        let mut added = Vec::new();
        while let Term::App(symbol, cell) = list
            && *symbol == self.list_cell
        {
            added.push(&cell[0]);
            list = &cell[1];
        }
        let ends_in_list = |mut other: &Term| {
            while let Term::App(symbol, cell) = other
                && *symbol == self.list_cell
            {
                other = &cell[1];
            }
            other == list
        };
        if let Term::Var(_) = list {
            let grows = self.goals.iter().filter(|goal| goal.kind == Kind::Absent).any(|goal| {
                let known = self.shapes.of(&goal.args[0], self.state).has(Shape::KNOWN);
                known && added.contains(&&goal.args[0]) && ends_in_list(&goal.args[1])
            });
            let before = self.size(list, Measure::Unseen);
            self.require(-i64::from(grows), &[(1, &before), (-1, &size)], None);
        }
        size
    }

    /// The value of an expression. One that cannot be evaluated is never compared, so any value does.
    fn value(&mut self, meaning: Meaning, args: &[Term]) -> Row {
        match meaning {
            Meaning::Integer(value) => return self.sum(value, &[]),
            Meaning::Data | Meaning::Fraction | Meaning::Closed | Meaning::Rounding | Meaning::Inexact => {
                return self.coordinate(None, false);
            }
            _ => {}
        }
        let values: Vec<Row> = args.iter().map(|arg| self.size(arg, Measure::Value)).collect();
        let (x, y) = (&values[0], &values[values.len() - 1]);
        let constant = |form: &Row| form[1..].iter().all(|&entry| entry == 0).then_some(form[0]);
        match (meaning, constant(x), constant(y)) {
            (Meaning::Add, ..) => return self.sum(0, &[(1, x), (1, y)]),
            (Meaning::Subtract, ..) => return self.sum(0, &[(1, x), (-1, y)]),
            (Meaning::Negate, ..) => return negated(x),
            (Meaning::Multiply, Some(factor), _) => return self.sum(0, &[(factor, y)]),
            (Meaning::Multiply, _, Some(factor)) => return self.sum(0, &[(factor, x)]),
            _ => {}
        }
        let result = &self.coordinate(None, false);
        match (meaning, constant(y)) {
            (Meaning::Divide, Some(divisor @ 1..)) => self.quotient(x, divisor, result, Some(x.clone())),
            (Meaning::DivideDown, Some(divisor @ 1..)) => self.quotient(x, divisor, result, None),
            (Meaning::Halve, Some(times @ 0..32)) => self.quotient(x, 1 << times, result, None),
            (Meaning::Modulo | Meaning::Remainder, _) => {
                let positive = self.sum(-1, &[(1, y)]);
                self.require(-1, &[(1, y), (-1, result)], Some(positive.clone()));
                self.require(
                    0,
                    &[(1, result)],
                    Some(if meaning == Meaning::Modulo { positive } else { x.clone() }),
                );
            }
            (Meaning::Minimum | Meaning::Maximum, _) => {
                let sign = if meaning == Meaning::Maximum { 1 } else { -1 };
                [x, y].iter().for_each(|bound| self.require(0, &[(sign, result), (-sign, bound)], None));
            }
            (Meaning::Absolute, _) => {
                [1, -1].iter().for_each(|&s| self.require(0, &[(1, result), (s, x)], None))
            }
            (Meaning::Multiply, _) if x == y => self.require(0, &[(1, result), (-1, x)], None),
            _ => {}
        }
        result.clone()
    }

    /// Division by a constant, which rounds down at least where `given` is not negative.
    fn quotient(&mut self, dividend: &Row, divisor: i64, result: &Row, given: Option<Row>) {
        self.require(divisor - 1, &[(divisor, result), (-1, dividend)], None);
        self.require(divisor - 1, &[(-divisor, result), (1, dividend)], None);
        self.require(0, &[(-divisor, result), (1, dividend)], given);
    }

    /// Adds what the success of a goal that is no call says.
    pub fn assume(&mut self, goal: &Goal, measures: &[Measure]) {
        let (lefts, rights) = goal.args.split_at(goal.args.len() / 2);
        let measures = match goal.kind {
            Kind::Unify => measures,
            Kind::Within if measures == [Measure::Nodes] => measures,
            Kind::Is | Kind::Less | Kind::AtMost if measures.contains(&Measure::Value) => &[Measure::Value],
            _ => return,
        };
        for (left, right) in lefts.iter().zip(rights) {
            let shape = self.shapes.of(left, self.state) & self.shapes.of(right, self.state);
            for &measure in measures.iter().filter(|measure| shape.has(measure.needs())) {
                let (left, right) = (self.size(left, measure), self.size(right, measure));
                match goal.kind {
                    Kind::Less => self.require(-1, &[(1, &right), (-1, &left)], None),
                    Kind::Within => self.require(-1, &[(1, &left), (-1, &right)], None),
                    Kind::AtMost => self.require(0, &[(1, &right), (-1, &left)], None),
                    _ => self.equate(&left, &right),
                }
            }
        }
    }

    /// Requires each of `relation`'s forms to be at least zero at `sizes`.
    pub fn relate(&mut self, relation: &[Row], sizes: &[Row]) {
        for form in relation {
            let parts: Vec<_> = form[1..].iter().copied().zip(sizes).collect();
            self.require(form[0], &parts, None);
        }
    }

    /// The values that `forms` can take together.
    pub fn image(mut self, mut forms: Vec<Row>, budget: &Budget) -> Result<Polyhedron, Spent> {
        let width = self.coordinates.len();
        budget.spend(width * (width + forms.len()) * 12)?;
        let mut cone = Cone::new(&self.coordinates.iter().map(|&(_, natural)| natural).collect::<Vec<_>>());
        self.constraints.sort_by_key(|constraint| (constraint.given.is_some(), !constraint.exact));
        for Constraint { mut form, exact, given } in self.constraints {
            form.resize(width, 0);
            if given.is_none_or(|given| cone.entails(&given)) {
                cone.restrict(&form, exact, budget)?;
            }
        }
        forms.iter_mut().for_each(|form| form.resize(width, 0));
        Ok(cone.image(&forms))
    }
}

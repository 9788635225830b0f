//! The pure logic programs that the prover works on.
//!
//! One stands for a real program: it has every derivation of the real one, and perhaps more. So where all
//! its derivations are finite, the real ones are too. Functions here recurse on terms, whose size
//! [`MAX_CLAUSE_NODES`] bounds.

use std::rc::Rc;

use cells_syntax::Indicator;

use super::shape::Shape;

pub(super) const MAX_CLAUSE_NODES: usize = 1500;

/// An index into [`Vocabulary::symbols`].
pub(super) type Symbol = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Var(usize),
    App(Symbol, Rc<[Term]>),
}

impl Term {
    pub fn args(&self) -> &[Term] {
        match self {
            Self::Var(_) => &[],
            Self::App(_, args) => args,
        }
    }

    pub fn is_ground(&self) -> bool {
        matches!(self, Self::App(_, args) if args.iter().all(Self::is_ground))
    }

    /// Visits this term and all within it.
    pub fn visit(&self, visitor: &mut impl FnMut(&Term)) {
        visitor(self);
        self.args().iter().for_each(|arg| arg.visit(visitor));
    }

    pub fn map_variables(&self, replace: &mut impl FnMut(usize) -> Term) -> Term {
        match self {
            Self::Var(variable) => replace(*variable),
            Self::App(_, args) if args.is_empty() => self.clone(),
            Self::App(symbol, args) => {
                Self::App(*symbol, args.iter().map(|a| a.map_variables(replace)).collect())
            }
        }
    }
}

/// What arithmetic makes of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// Nothing: evaluating it is an error.
    Data,
    Integer(i64),
    /// A number that is not an integer.
    Fraction,
    Add,
    Subtract,
    Negate,
    Multiply,
    /// Division that rounds towards zero.
    Divide,
    DivideDown,
    Halve,
    Modulo,
    Remainder,
    Minimum,
    Maximum,
    Absolute,
    /// Some other function from integers to an integer.
    Closed,
    /// A function that gives an integer whatever it takes.
    Rounding,
    /// A function that may give a fraction, or another value each time.
    Inexact,
}

/// What a goal must be given in order to end.
#[derive(Debug)]
pub(super) struct Need {
    /// The predicate that needs it.
    pub predicate: Indicator,
    /// Any one of these suffices.
    pub modes: Vec<Vec<Shape>>,
}

/// What all the forms of one program share.
#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    pub symbols: Vec<Meaning>,
    pub list_cell: Symbol,
    pub needs: Vec<Need>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Call(usize),
    /// A call that is known to end, and matters only for its answers.
    Trust(usize),
    /// Ends only as this entry of [`Vocabulary::needs`] says.
    Needs(usize),
    /// The first half of the arguments unifies with the second.
    Unify,
    /// Each argument has this shape.
    Has(Shape),
    /// Each argument is part of a stored fact.
    Stored,
    Is,
    Less,
    AtMost,
    /// The first argument is no member of the second.
    Absent,
    /// The second argument is an argument of the first.
    Within,
    /// The two arguments have the same variables.
    Alike,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Goal {
    pub kind: Kind,
    pub args: Vec<Term>,
}

impl Goal {
    pub fn new(kind: Kind, args: impl Into<Vec<Term>>) -> Self {
        Self { kind, args: args.into() }
    }

    pub fn callee(&self) -> Option<usize> {
        if let Kind::Call(callee) | Kind::Trust(callee) = self.kind { Some(callee) } else { None }
    }

    /// Whether it has to be shown that this goal ends.
    pub fn may_loop(&self) -> bool {
        matches!(self.kind, Kind::Call(_) | Kind::Needs(_))
    }

    pub fn map_variables(&self, replace: &mut impl FnMut(usize) -> Term) -> Self {
        Self { kind: self.kind, args: self.args.iter().map(|arg| arg.map_variables(replace)).collect() }
    }
}

/// A clause, with its variables numbered by first occurrence.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Clause {
    pub head: Vec<Term>,
    pub body: Vec<Goal>,
    pub variables: usize,
    /// False for a dead end: the body runs, and then the clause fails.
    pub answers: bool,
}

impl Clause {
    pub fn new(head: &[Term], body: &[Goal], answers: bool) -> Self {
        let mut numbers = foldhash::HashMap::default();
        let mut renumber = |old| {
            let next = numbers.len();
            Term::Var(*numbers.entry(old).or_insert(next))
        };
        let head = head.iter().map(|arg| arg.map_variables(&mut renumber)).collect();
        let body = body.iter().map(|goal| goal.map_variables(&mut renumber)).collect();
        Self { head, body, variables: numbers.len(), answers }
    }

    /// The clause that runs `body` and fails, unless that plainly ends.
    pub fn dead_end(head: &[Term], body: &[Goal]) -> Option<Self> {
        body.iter().rposition(Goal::may_loop).map(|last| Self::new(head, &body[..=last], false))
    }

    pub fn visit(&self, visitor: &mut impl FnMut(&Term)) {
        self.head
            .iter()
            .chain(self.body.iter().flat_map(|goal| &goal.args))
            .for_each(|arg| arg.visit(visitor));
    }

    pub fn nodes(&self) -> usize {
        let mut nodes = self.body.len();
        self.visit(&mut |_| nodes += 1);
        nodes
    }
}

#[derive(Clone, Debug)]
pub(super) struct Predicate {
    /// The real predicate that it comes from.
    pub origin: Rc<Indicator>,
    /// Whether its arguments are still those of `origin`.
    pub faithful: bool,
    pub arity: usize,
    pub clauses: Vec<Clause>,
}

/// A program whose first predicate is the one asked about.
#[derive(Clone, Debug)]
pub(super) struct Logic {
    pub vocabulary: Rc<Vocabulary>,
    pub predicates: Vec<Predicate>,
    /// If set, the skeleton of a term is all of it but this argument of this symbol.
    pub ignored: Option<(Symbol, usize)>,
}

impl Logic {
    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.predicates.iter().flat_map(|predicate| &predicate.clauses)
    }

    pub fn has(&self, wanted: impl Fn(Kind) -> bool) -> bool {
        self.clauses().flat_map(|clause| &clause.body).any(|goal| wanted(goal.kind))
    }

    /// The arguments of its records: the compounds with several, other than list cells.
    pub fn fields(&self) -> Vec<(Symbol, usize)> {
        let records = symbols(self.clauses())
            .into_iter()
            .filter(|&(s, arity)| arity > 1 && s != self.vocabulary.list_cell);
        records.flat_map(|(symbol, arity)| (0..arity).map(move |place| (symbol, place))).collect()
    }

    /// For each predicate: its component in the call graph, if it is recursive.
    pub fn cycles(&self) -> Vec<Option<usize>> {
        let callees =
            |p: &Predicate| p.clauses.iter().flat_map(|c| &c.body).filter_map(Goal::callee).collect();
        let edges: Vec<Vec<usize>> = self.predicates.iter().map(callees).collect();
        let mut cycles = vec![None; edges.len()];
        for (number, members) in crate::graph::components(&edges).iter().enumerate() {
            if members.len() > 1 || edges[members[0]].contains(&members[0]) {
                members.iter().for_each(|&member| cycles[member] = Some(number));
            }
        }
        cycles
    }
}

/// The symbols of `clauses` with their arities, by first occurrence.
pub(super) fn symbols<'c>(clauses: impl Iterator<Item = &'c Clause>) -> Vec<(Symbol, usize)> {
    let (mut symbols, mut seen) = (Vec::new(), foldhash::HashSet::default());
    for clause in clauses {
        clause.visit(&mut |term| {
            if let Term::App(symbol, args) = term
                && seen.insert(*symbol)
            {
                symbols.push((*symbol, args.len()));
            }
        });
    }
    symbols
}

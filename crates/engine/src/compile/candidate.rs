//! What clause selection has learnt of a call, and what that leaves of each clause.

use std::cmp::Ordering;

use super::steps::{Arg, Clause, Expr, SELECTION_REGISTERS, Step, Test, Var, VarSet};
use crate::atoms::Functor;
use crate::dispatch::{Orders, Types};
use crate::machine::Cell;

/// What a switch found in a register.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    /// A variable with no attributes.
    Unbound,
    Constant(Cell),
    /// With the first of the registers that its arguments were loaded into, if they were.
    Compound(Functor, Option<Var>),
    /// Something that no clause asked for.
    Other,
}

#[derive(Clone)]
pub struct Known {
    arity: Var,
    /// The first register that holds nothing.
    pub free: Var,
    pub contents: Vec<(Var, Content)>,
    /// Tests that hold, and whether they would still hold after further bindings.
    pub holding: Vec<(Test, bool)>,
    /// Pairs of registers that could not be told apart.
    pub undecided: Vec<(Arg, Arg)>,
    /// Whether a look at the arguments has already found one unbound.
    pub missed: bool,
}

impl Known {
    pub fn nothing(arity: Var) -> Self {
        Self {
            arity,
            free: arity,
            contents: Vec::new(),
            holding: Vec::new(),
            undecided: Vec::new(),
            missed: false,
        }
    }

    pub fn content(&self, arg: Arg) -> Option<Content> {
        match arg {
            Arg::Const(value) => Some(Content::Constant(value)),
            Arg::Var(var) => {
                self.contents.iter().rev().find(|&&(other, _)| other == var).map(|&(_, content)| content)
            }
        }
    }

    pub fn has_room(&self, registers: Var) -> bool {
        self.free + registers <= self.arity + SELECTION_REGISTERS
    }

    /// The result of a test on registers. With `binds`, unifications come before it.
    fn outcome(&self, test: &Test, binds: bool) -> Option<bool> {
        let mut possible = match *test {
            Test::Compare(_, Expr::Leaf(Arg::Const(left)), Expr::Leaf(Arg::Const(right))) => {
                left.as_int().zip(right.as_int()).map_or(Orders::ANY, |(left, right)| only(left.cmp(&right)))
            }
            Test::Order(_, left, right) => match (self.content(left), self.content(right)) {
                _ if left == right => Orders::EQUAL,
                (Some(Content::Constant(_)), Some(Content::Constant(_) | Content::Compound(..)))
                | (Some(Content::Compound(..)), Some(Content::Constant(_))) => Orders::UNEQUAL,
                _ => Orders::ANY,
            },
            Test::Type(types, subject) => match self.content(subject) {
                Some(Content::Constant(value)) => return Some(types.contains(value)),
                Some(Content::Compound(..)) => return Some(types.0 & Types::COMPOUND.0 != 0),
                Some(Content::Unbound) if !binds => return Some(types == Types::VAR),
                _ => Orders::ANY,
            },
            _ => Orders::ANY,
        };
        let mut types = u16::MAX;
        let mut compared = possible != Orders::ANY;
        for (known, _) in self.holding.iter().filter(|(_, lasting)| *lasting || !binds) {
            let orders = match (known, test) {
                (Test::Compare(orders, a, b), Test::Compare(_, c, d)) => related(*orders, (a, b), (c, d)),
                (Test::Order(orders, a, b), Test::Order(_, c, d)) => related(*orders, (a, b), (c, d)),
                (Test::Type(known, a), Test::Type(_, b)) if a == b => {
                    types &= known.0;
                    None
                }
                _ => None,
            };
            compared |= orders.is_some();
            possible.0 &= orders.unwrap_or(Orders::ANY).0;
        }
        let (possible, holds) = match *test {
            Test::Compare(holds, ..) | Test::Order(holds, ..) if compared => {
                (possible.0.into(), holds.0.into())
            }
            Test::Type(holds, _) => (types, holds.0),
            _ => return None,
        };
        [(possible & holds == 0, false), (possible & !holds == 0, true)]
            .into_iter()
            .find(|&(sure, _)| sure)
            .map(|(_, result)| result)
    }
}

fn only(order: Ordering) -> Orders {
    Orders(1 << (order as i8 + 1))
}

/// What the orders of one pair say of another, which may be the same pair swapped.
fn related<T: PartialEq>(orders: Orders, (a, b): (T, T), (c, d): (T, T)) -> Option<Orders> {
    if a == c && b == d { Some(orders) } else { (a == d && b == c).then(|| orders.mirrored()) }
}

impl Test {
    pub fn negated(&self) -> Self {
        match self.clone() {
            Self::Compare(orders, left, right) => Self::Compare(Orders(7 ^ orders.0), left, right),
            Self::Order(orders, left, right) => Self::Order(Orders(7 ^ orders.0), left, right),
            Self::Type(types, subject) => Self::Type(Types(!types.0), subject),
            Self::Differ(left, right) => Self::Order(Orders::EQUAL, left, right),
        }
    }
}

/// A clause that may still match.
#[derive(Clone)]
pub struct Candidate<'c> {
    pub index: usize,
    pub clause: &'c Clause,
    /// The clause's variables that have turned out to be registers or constants.
    pub aliases: Vec<(Var, Arg)>,
    /// Those that are loaded from the call's arguments on the way into the clause.
    pub loaded: Vec<Var>,
    /// The steps of the head that are left.
    pub head: Vec<Step>,
    /// The body, without the tests that are known to hold.
    pub body: &'c [Step],
}

impl<'c> Candidate<'c> {
    pub fn new(index: usize, clause: &'c Clause) -> Self {
        Self {
            index,
            clause,
            aliases: Vec::new(),
            loaded: Vec::new(),
            head: clause.head.clone(),
            body: &clause.body,
        }
    }

    /// The register or the constant that an argument is, if it has a value yet.
    pub fn resolve(&self, arg: Arg, known: &Known) -> Option<Arg> {
        let arg = match arg {
            Arg::Var(var) if var >= known.free => self.aliases.iter().find(|&&(other, _)| other == var)?.1,
            arg => arg,
        };
        Some(if let Some(Content::Constant(value)) = known.content(arg) { Arg::Const(value) } else { arg })
    }

    /// Drops what is known to hold, and says whether the clause can still match.
    pub fn simplify(&mut self, known: &Known) -> bool {
        let mut index = 0;
        while let Some(step) = self.head.get(index) {
            match self.reduce(step.clone(), known) {
                Err(()) => return false,
                Ok(None) => index += 1,
                Ok(Some(steps)) => {
                    self.head.splice(index..=index, steps);
                    index = 0;
                }
            }
        }
        while let Some(outcome) = self.guard(known).and_then(|test| self.guard_outcome(&test, known)) {
            if !outcome {
                return false;
            }
            self.body = &self.body[1..];
        }
        true
    }

    fn guard_outcome(&self, test: &Test, known: &Known) -> Option<bool> {
        match *test {
            Test::Differ(left, right) => known.outcome(&Test::Order(Orders::UNEQUAL, left, right), true),
            _ => known.outcome(test, !self.head.is_empty()),
        }
    }

    /// The steps that take the place of one, `None` if it stays, or an error if it must fail.
    fn reduce(&mut self, step: Step, known: &Known) -> Result<Option<Vec<Step>>, ()> {
        match step {
            Step::Unify(left, right) => {
                match [(left, self.resolve(left, known)), (right, self.resolve(right, known))] {
                    [(Arg::Var(var), None), (_, Some(value))] | [(_, Some(value)), (Arg::Var(var), None)] => {
                        self.aliases.push((var, value));
                        Ok(Some(Vec::new()))
                    }
                    [(_, Some(left)), (_, Some(right))] => {
                        match known.outcome(&Test::Order(Orders::EQUAL, left, right), true) {
                            Some(same) => same.then_some(Some(Vec::new())).ok_or(()),
                            None => Ok(None),
                        }
                    }
                    _ => Ok(None),
                }
            }
            Step::Shape(var, functor, args) => {
                match self.resolve(Arg::Var(var), known).and_then(|arg| known.content(arg)) {
                    Some(Content::Constant(_)) => Err(()),
                    Some(Content::Compound(other, _)) if other != functor => Err(()),
                    Some(Content::Compound(_, Some(first))) => Ok(Some(
                        (first..).zip(args).map(|(part, arg)| Step::Unify(Arg::Var(part), arg)).collect(),
                    )),
                    _ => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// The test that the body starts with, on registers, if all that it reads is in them.
    pub fn guard(&self, known: &Known) -> Option<Test> {
        let Some(Step::Test(test)) = self.body.first() else { return None };
        let resolve = |arg: &Arg| self.resolve(*arg, known);
        Some(match test {
            Test::Compare(orders, left, right) => {
                Test::Compare(*orders, self.expression(left, known)?, self.expression(right, known)?)
            }
            Test::Order(orders, left, right) => Test::Order(*orders, resolve(left)?, resolve(right)?),
            Test::Type(types, subject) => Test::Type(*types, resolve(subject)?),
            Test::Differ(left, right) => Test::Differ(resolve(left)?, resolve(right)?),
        })
    }

    fn expression(&self, expression: &Expr, known: &Known) -> Option<Expr> {
        Some(match expression {
            Expr::Leaf(arg) => Expr::Leaf(self.resolve(*arg, known)?),
            Expr::Float(value) => Expr::Float(*value),
            Expr::Apply(function, ..) if !function.is_constant() => return None,
            Expr::Apply(function, args) => Expr::Apply(
                *function,
                args.iter().map(|arg| self.expression(arg, known)).collect::<Option<_>>()?,
            ),
        })
    }

    /// The register that a step of the head looks at, and the constant or functor header that it wants there.
    pub fn demand(&self, step: &Step, known: &Known) -> Option<(Var, Cell)> {
        match *step {
            Step::Shape(var, functor, _) => {
                Some((self.resolve(Arg::Var(var), known)?.var()?, Cell::header(functor)))
            }
            Step::Unify(left, right) => match (self.resolve(left, known)?, self.resolve(right, known)?) {
                (Arg::Var(var), Arg::Const(value)) | (Arg::Const(value), Arg::Var(var)) => Some((var, value)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn key(&self, register: Var, known: &Known) -> Option<Cell> {
        self.head
            .iter()
            .filter_map(|step| self.demand(step, known))
            .find(|&(other, _)| other == register)
            .map(|(_, key)| key)
    }

    /// Whether a cut follows the head and the guards.
    pub fn cuts(&self) -> bool {
        matches!(self.body.iter().find(|step| !matches!(step, Step::Test(_))), Some(&Step::Cut(level)) if level == self.clause.level)
    }

    /// Whether the clause is sure to reach its cut, so that no later one is tried.
    pub fn commits(&self, known: &Known) -> bool {
        matches!(self.body, [Step::Cut(_), ..]) && self.cuts() && self.head_is_harmless(known)
    }

    /// Whether what is left of the head can neither fail nor wake anything: it binds one plain variable at most.
    pub fn head_is_harmless(&self, known: &Known) -> bool {
        let (mut bound, mut outputs) = (VarSet::default(), 0);
        let mut takes = |arg: Arg, bound: &VarSet| match self.resolve(arg, known) {
            None => arg.var().is_some_and(|var| !bound.contains(var) && !self.loaded.contains(&var)),
            Some(register) => {
                outputs += 1;
                known.content(register) == Some(Content::Unbound) && outputs == 1
            }
        };
        self.head.iter().all(|step| {
            let (subject, other) = match *step {
                Step::Shape(var, ..) | Step::Build(var, ..) | Step::Image(var, _) => (Arg::Var(var), None),
                Step::Unify(left, right)
                    if self.resolve(right, known).and_then(|arg| known.content(arg))
                        == Some(Content::Unbound) =>
                {
                    (right, Some(left))
                }
                Step::Unify(left, right) => (left, Some(right)),
                _ => return false,
            };
            let harmless = takes(subject, &bound);
            bound.add(subject);
            other.into_iter().for_each(|other| bound.add(other));
            harmless
        })
    }
}

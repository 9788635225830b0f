//! A piece of a rule as nested loops over registers.

use super::facts::Facts;
use super::join::Joins;
use super::lower::{Arg, Literal, Operation};
use crate::dispatch::Orders;
use crate::tables::relation::Index;
use crate::tables::values::Value;

/// A goal on a derived relation.
#[derive(Clone, PartialEq)]
pub struct Atom {
    pub relation: usize,
    pub args: Vec<Arg>,
}

/// A body with at most two derived goals, which come first.
pub struct Piece {
    pub level: usize,
    pub first: Atom,
    /// With whether its level is lower, so that it has all that `first` asks of it before this runs.
    pub second: Option<(Atom, bool)>,
    pub absent: Option<Atom>,
    pub rest: Vec<Literal>,
}

impl Piece {
    pub fn starting(first: Atom, level: usize) -> Self {
        Self { level, first, second: None, absent: None, rest: Vec::new() }
    }
}

pub type Register = usize;

#[derive(Clone, Copy)]
pub enum Source {
    /// The rows of the pass's own relation that it has not seen.
    New,
    Indexed {
        relation: usize,
        index: usize,
    },
    Facts(usize),
}

pub struct Scan {
    pub source: Source,
    pub key: Vec<Register>,
    /// Columns that go to registers, and then columns that must equal registers.
    pub take: Vec<(usize, Register)>,
    pub check: Vec<(usize, Register)>,
}

pub enum Test {
    Absent(usize, Vec<Register>),
    Copy { to: Register, from: Register },
    Order(Orders, Register, Register),
    Compare(Orders, Vec<Operation<Register>>),
    Evaluate(Register, Vec<Operation<Register>>),
}

pub enum Step {
    Scan(Scan),
    Test(Test),
}

/// Joins the new rows of one relation with the rest of a piece.
pub struct Pass {
    pub level: usize,
    pub driver: usize,
    /// The driver's rows below this have been joined.
    pub seen: u32,
    pub is_due: bool,
    /// The pass that the piece's other relation drives. Each reads only rows that the other has seen, so
    /// every pair of rows meets once.
    pub partner: Option<usize>,
    pub steps: Vec<Step>,
    pub target: usize,
    pub head: Vec<Register>,
    pub registers: Vec<Value>,
}

/// What each register holds.
#[derive(Default)]
struct Registers(Vec<Option<Arg>>);

impl Registers {
    fn holding(&mut self, arg: Arg) -> Option<Register> {
        let found = self.0.iter().position(|&held| held == Some(arg));
        found.or_else(|| matches!(arg, Arg::Constant(_)).then(|| self.add(Some(arg))))
    }

    fn add(&mut self, arg: Option<Arg>) -> Register {
        self.0.push(arg);
        self.0.len() - 1
    }

    fn of(&mut self, arg: Arg) -> Register {
        self.holding(arg).expect("the plan binds a variable before it is read")
    }

    fn all(&mut self, args: &[Arg]) -> Vec<Register> {
        args.iter().map(|&arg| self.of(arg)).collect()
    }

    /// A scan that looks up its first `keys` columns where they are bound. `source` is told which those are.
    fn scan(&mut self, args: &[Arg], keys: usize, source: impl FnOnce(Vec<usize>) -> Source) -> Step {
        let (columns, key): (Vec<_>, _) =
            (0..keys).filter_map(|column| Some((column, self.holding(args[column])?))).unzip();
        let (mut take, mut check) = (Vec::new(), Vec::new());
        for (column, &arg) in args.iter().enumerate().filter(|(column, _)| !columns.contains(column)) {
            match self.holding(arg) {
                Some(register) => check.push((column, register)),
                None => take.push((column, self.add(Some(arg)))),
            }
        }
        Step::Scan(Scan { source: source(columns), key, take, check })
    }

    fn operations(&mut self, operations: &[Operation<Arg>]) -> Vec<Operation<Register>> {
        let placed = operations.iter().map(|&operation| match operation {
            Operation::Push(arg) => Operation::Push(self.of(arg)),
            Operation::Apply(function) => Operation::Apply(function),
        });
        placed.collect()
    }
}

/// The place in `items` of the one that is `wanted`, which is made if there is none.
fn shared<T>(items: &mut Vec<T>, wanted: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> usize {
    items.iter().position(wanted).unwrap_or_else(|| {
        items.push(make());
        items.len() - 1
    })
}

impl Joins {
    /// Adds the rule `head :- piece`.
    pub fn add(&mut self, piece: Piece, head: Atom) {
        let next = self.passes.len();
        match &piece.second {
            None => self.add_pass(&piece, &piece.first, None, None, &head),
            Some((second, true)) => self.add_pass(&piece, &piece.first, Some(second), None, &head),
            Some((second, false)) => {
                self.add_pass(&piece, &piece.first, Some(second), Some(next + 1), &head);
                self.add_pass(&piece, second, Some(&piece.first), Some(next), &head);
            }
        }
    }

    fn add_pass(
        &mut self,
        piece: &Piece,
        driver: &Atom,
        other: Option<&Atom>,
        partner: Option<usize>,
        head: &Atom,
    ) {
        let mut registers = Registers::default();
        let mut steps = vec![registers.scan(&driver.args, 0, |_| Source::New)];
        if let Some(&Atom { relation, ref args }) = other {
            let keys = self.relations[relation].key_width();
            let source = |columns| Source::Indexed { relation, index: self.index(relation, columns) };
            steps.push(registers.scan(args, keys, source));
        }
        steps.extend(
            piece
                .absent
                .iter()
                .map(|atom| Step::Test(Test::Absent(atom.relation, registers.all(&atom.args)))),
        );
        for literal in &piece.rest {
            let step = match *literal {
                Literal::Facts(predicate, ref args) => registers.scan(args, args.len(), |columns| {
                    let wanted = |facts: &Facts| facts.predicate == predicate && facts.columns == columns;
                    Source::Facts(shared(&mut self.facts, wanted, || {
                        Facts::new(predicate, args.len(), columns.clone())
                    }))
                }),
                Literal::Unify(left, right) => {
                    Step::Test(match (registers.holding(left), registers.holding(right)) {
                        (None, Some(from)) => Test::Copy { to: registers.add(Some(left)), from },
                        (Some(from), None) => Test::Copy { to: registers.add(Some(right)), from },
                        _ => Test::Order(Orders::EQUAL, registers.of(left), registers.of(right)),
                    })
                }
                Literal::Order(holds, left, right) => {
                    Step::Test(Test::Order(holds, registers.of(left), registers.of(right)))
                }
                Literal::Compare(holds, ref operations) => {
                    Step::Test(Test::Compare(holds, registers.operations(operations)))
                }
                Literal::Is(result, ref operations) => {
                    let (operations, bound) = (registers.operations(operations), registers.holding(result));
                    let value = registers.add(Some(result).filter(|_| bound.is_none()));
                    steps.push(Step::Test(Test::Evaluate(value, operations)));
                    let Some(bound) = bound else { continue };
                    Step::Test(Test::Order(Orders::EQUAL, bound, value))
                }
                Literal::Call(..) | Literal::Not(..) => unreachable!("a piece is cut before a derived goal"),
            };
            steps.push(step);
        }
        let (target, head) = (head.relation, registers.all(&head.args));
        let start = |held: &Option<Arg>| {
            if let Some(Arg::Constant(value)) = *held { value } else { Value::default() }
        };
        let registers = registers.0.iter().map(start).collect();
        self.readers[driver.relation].push(self.passes.len());
        self.passes.push(Pass {
            level: piece.level,
            driver: driver.relation,
            seen: 0,
            is_due: false,
            partner,
            steps,
            target,
            head,
            registers,
        });
    }

    pub fn index(&mut self, relation: usize, columns: Vec<usize>) -> usize {
        let wanted = |(of, index): &(usize, Index)| *of == relation && index.columns == columns;
        shared(&mut self.indexes, wanted, || (relation, Index::new(columns.clone())))
    }
}

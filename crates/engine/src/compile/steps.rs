//! A clause as flat steps over numbered variables: the form between terms and instructions.

use std::rc::Rc;

use crate::atoms::Functor;
use crate::builtins::Builtin;
use crate::dispatch::{Callee, Orders, Rule, Types};
use crate::machine::{Cell, Record};
use crate::number::Function;

/// The first variables stand for registers: the arguments, then those that clause selection loads.
pub type Var = u32;

/// How many registers clause selection may load, beyond the arguments.
pub const SELECTION_REGISTERS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Var(Var),
    /// An atom or a small integer.
    Const(Cell),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Leaf(Arg),
    Float(f64),
    Apply(Function, Vec<Expr>),
}

/// A goal that binds nothing and leaves no choice.
#[derive(Clone, Debug)]
pub enum Test {
    Compare(Orders, Expr, Expr),
    Order(Orders, Arg, Arg),
    Type(Types, Arg),
    /// `\=`
    Differ(Arg, Arg),
}

#[derive(Clone)]
pub enum Step {
    /// Unifies a variable with a compound.
    Shape(Var, Functor, Vec<Arg>),
    /// The same, where the variable is new.
    Build(Var, Functor, Vec<Arg>),
    /// Unifies a variable with a copy of a term too large or too raw for steps.
    Image(Var, Rc<Record>),
    /// Gives new variables the arguments of a register that is known to have this functor.
    Unpack(Var, Functor, Vec<Var>),
    Unify(Arg, Arg),
    /// Gives a new variable a value.
    Evaluate(Var, Expr),
    Test(Test),
    Builtin(&'static Builtin, Vec<Arg>),
    Call(Callee, Vec<Arg>),
    Fail,
    /// Names the current choice, or with `true` the one before the clause.
    Mark(Var, bool),
    Cut(Var),
    /// A cut back to the choice before the clause, before any call has been made.
    NeckCut,
    /// Such a cut where only the goals that the head woke can have left a choice.
    Commit,
    /// No binding so far can have been that of an attributed variable.
    Settled,
    Fired(Rule),
    Choice(Vec<Arm>),
    Catch {
        level: Var,
        goal: Vec<Step>,
        ball: Var,
        recovery: Vec<Step>,
    },
}

/// One way through a disjunction or an if-then-else. The last has no condition.
#[derive(Clone)]
pub struct Arm {
    pub entry: Entry,
    /// Names the choice that leads to the next arm.
    pub level: Var,
    pub condition: Vec<Step>,
    pub body: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Always,
    /// The condition has nothing to undo when it fails, so it needs no choice.
    Tested,
    Committed,
    Soft,
}

pub struct Clause {
    /// The unifications of the head, and those that the body starts with.
    pub head: Vec<Step>,
    pub body: Vec<Step>,
    /// What the clause's own cuts go back to.
    pub level: Var,
    /// The first variable that the clause does not use.
    pub variables: Var,
    pub rule: Option<Rule>,
}

impl Arg {
    pub fn var(self) -> Option<Var> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }
}

impl Test {
    /// Whether it gives no error once the variables in its expressions are known to be integers.
    pub fn never_raises(&self) -> bool {
        let Self::Compare(_, left, right) = self else { return true };
        [left, right].into_iter().all(|side| !matches!(side, Expr::Apply(..)) || side.is_total())
    }
}

impl Expr {
    fn is_total(&self) -> bool {
        use Function::*;
        match self {
            Self::Leaf(Arg::Var(_)) => true,
            Self::Leaf(Arg::Const(value)) => value.is_integer(),
            Self::Apply(IntegerDivide | Mod | Rem, args) => {
                matches!(args[1], Self::Leaf(Arg::Const(value)) if value != Cell::int(0))
                    && args.iter().all(Self::is_total)
            }
            Self::Apply(Add | Subtract | Multiply | Negate | Abs | Min | Max | And | Or | Xor, args) => {
                args.iter().all(Self::is_total)
            }
            _ => false,
        }
    }

    pub fn for_each_leaf(&self, visit: &mut impl FnMut(Arg)) {
        match self {
            Self::Leaf(arg) => visit(*arg),
            Self::Float(_) => {}
            Self::Apply(_, args) => args.iter().for_each(|arg| arg.for_each_leaf(visit)),
        }
    }
}

impl Step {
    pub fn add_variables(&self, set: &mut VarSet) {
        match self {
            Self::Shape(var, _, args) | Self::Build(var, _, args) => {
                set.insert(*var);
                args.iter().for_each(|&arg| set.add(arg));
            }
            Self::Image(var, _) | Self::Mark(var, _) | Self::Cut(var) => set.insert(*var),
            Self::Unpack(var, _, parts) => parts.iter().chain([var]).for_each(|&var| set.insert(var)),
            Self::Unify(left, right)
            | Self::Test(Test::Order(_, left, right) | Test::Differ(left, right)) => {
                set.add(*left);
                set.add(*right);
            }
            Self::Evaluate(var, expr) => {
                set.insert(*var);
                expr.for_each_leaf(&mut |arg| set.add(arg));
            }
            Self::Test(Test::Compare(_, left, right)) => {
                [left, right].iter().for_each(|expr| expr.for_each_leaf(&mut |arg| set.add(arg)));
            }
            Self::Test(Test::Type(_, arg)) => set.add(*arg),
            Self::Builtin(_, args) | Self::Call(_, args) => args.iter().for_each(|&arg| set.add(arg)),
            Self::Fail | Self::NeckCut | Self::Commit | Self::Settled | Self::Fired(_) => {}
            Self::Choice(arms) => arms.iter().for_each(|arm| arm.add_variables(set)),
            Self::Catch { goal, recovery, .. } => {
                goal.iter().chain(recovery).for_each(|step| step.add_variables(set))
            }
        }
    }

    /// Whether registers survive the step.
    pub fn keeps_registers(&self) -> bool {
        match self {
            Self::Call(..) | Self::Catch { .. } => false,
            Self::Choice(arms) => arms.iter().enumerate().all(|(index, arm)| {
                (arm.entry == Entry::Tested || index + 1 == arms.len())
                    && arm.body.iter().all(Self::keeps_registers)
            }),
            _ => true,
        }
    }

    /// The arguments of the first call within the step.
    pub fn first_call(&self) -> Option<&[Arg]> {
        match self {
            Self::Call(_, args) => Some(args),
            Self::Choice(arms) => {
                arms.iter().flat_map(|arm| arm.condition.iter().chain(&arm.body)).find_map(Self::first_call)
            }
            Self::Catch { goal, .. } => goal.iter().find_map(Self::first_call),
            _ => None,
        }
    }
}

impl Arm {
    pub fn add_variables(&self, set: &mut VarSet) {
        self.condition.iter().chain(&self.body).for_each(|step| step.add_variables(set));
    }
}

#[derive(Clone, Default)]
pub struct VarSet(Vec<u64>);

impl VarSet {
    pub fn insert(&mut self, var: Var) {
        let word = var as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (var % 64);
    }

    pub fn add(&mut self, arg: Arg) {
        arg.var().into_iter().for_each(|var| self.insert(var));
    }

    pub fn contains(&self, var: Var) -> bool {
        self.0.get(var as usize / 64).is_some_and(|word| word >> (var % 64) & 1 != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Var> {
        (0..self.0.len() as Var * 64).filter(|&var| self.contains(var))
    }

    pub fn union(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    /// These variables and those of `steps`.
    pub fn with(&self, steps: &[Step]) -> Self {
        let mut set = self.clone();
        steps.iter().for_each(|step| step.add_variables(&mut set));
        set
    }
}

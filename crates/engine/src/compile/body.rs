//! Instructions for a straight run of steps.

use super::Purpose;
use super::places::{After, Generator};
use super::steps::{Arg, Expr, Step, Test, Var, VarSet};
use crate::atoms::Functor;
use crate::dispatch::{Callee, CutTo, Field, Instruction, Label, Slot};
use crate::machine::{CELLS_PER_STEP, Record};

const MOST_UNPAID: usize = 128;

/// How a run of steps ends, and how it fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It ends the clause.
    Last,
    Inner,
    /// It only tests, and goes to this label when it fails; with none, it backtracks.
    Condition(Option<Label>),
}

impl Generator<'_, '_> {
    pub fn sequence<'a>(&mut self, steps: &'a [Step], after: After<'a>, role: Role) {
        let (mut live, mut call, mut afters) = (after.live.clone(), after.call, Vec::new());
        for step in steps.iter().rev() {
            afters.push((live.clone(), call));
            step.add_variables(&mut live);
            call = step.first_call().unwrap_or(call);
        }
        self.state.keep(&live);
        for (step, (index, (live, call))) in steps.iter().zip(afters.iter().enumerate().rev()) {
            if self.reachable {
                self.step(
                    step,
                    After { live, call },
                    if role == Role::Last && index > 0 { Role::Inner } else { role },
                );
                self.temporaries.clear();
                self.state.keep(live);
                self.pay_for(step);
            }
        }
        if role == Role::Last && std::mem::take(&mut self.reachable) {
            self.emit(Instruction::Proceed { framed: self.state.framed });
        }
    }

    fn pay_for(&mut self, step: &Step) {
        self.state.unpaid = match step {
            Step::Call(_, args) => args.len(),
            Step::Shape(_, _, args) | Step::Build(_, _, args) => self.state.unpaid + 1 + args.len(),
            _ => self.state.unpaid + 2,
        };
        if self.reachable && self.state.unpaid > MOST_UNPAID {
            let steps = std::mem::take(&mut self.state.unpaid) / CELLS_PER_STEP;
            self.emit(Instruction::Charge(steps as Slot));
        }
    }

    fn step(&mut self, step: &Step, after: After<'_>, role: Role) {
        let otherwise = if let Role::Condition(label) = role { label } else { None };
        if matches!(
            step,
            Step::Evaluate(..) | Step::Test(_) | Step::Choice(_) | Step::Catch { .. } | Step::Mark(..)
        ) {
            self.settle(false);
        }
        match step {
            Step::Shape(var, functor, args) | Step::Build(var, functor, args) => {
                self.shape(*var, *functor, args, after)
            }
            Step::Image(var, record) => match self.state.place(*var) {
                Some(place) => {
                    let copy = self.temporary(after);
                    self.unit
                        .out
                        .extend([Instruction::Load(copy, record.clone()), Instruction::Unify(place, copy)]);
                    self.state.unsettled = true;
                }
                None => {
                    let to = self.result(*var, after);
                    self.emit(Instruction::Load(to, record.clone()));
                }
            },
            Step::Unpack(var, functor, parts) => {
                let subject = self.operand(Arg::Var(*var), after);
                let to = parts.iter().map(|&part| self.result(part, after)).collect();
                self.emit(Instruction::Unpack { subject, functor: *functor, to });
            }
            &Step::Unify(left, right) => self.unify(left, right, after, role),
            Step::Evaluate(var, expression) => self.evaluate(*var, expression, after),
            Step::Test(test) => self.test(test, after, otherwise, None),
            Step::Builtin(builtin, args) => {
                let args = args.iter().map(|&arg| self.operand(arg, after)).collect();
                self.emit(Instruction::Builtin { builtin, args, live: self.live() });
                self.state.unsettled = true;
            }
            Step::Call(callee, args) => self.call(*callee, args, after.live, role == Role::Last),
            Step::Fail => {
                self.emit(otherwise.map_or(Instruction::Fail, Instruction::Jump));
                self.reachable = false;
            }
            &Step::Mark(var, of_entry) => {
                let to = self.result(var, after);
                self.emit(Instruction::Level { to, of_entry });
            }
            Step::Cut(var) => {
                let level = self.operand(Arg::Var(*var), after);
                self.cut(CutTo::Level(level));
            }
            Step::NeckCut => self.cut(CutTo::Entry),
            Step::Commit => self.settle(true),
            Step::Settled => self.state.unsettled = false,
            Step::Fired(rule) => self.emit(Instruction::Fired(*rule)),
            Step::Choice(arms) if matches!(role, Role::Condition(_)) => {
                self.tested_choice(arms, after, otherwise)
            }
            Step::Choice(arms) => self.choice(step, arms, after, role),
            Step::Catch { .. } => self.catch(step, after, role),
        }
    }

    /// Runs the goals of attributed variables that may have been bound, before something that depends on them.
    pub fn settle(&mut self, once: bool) {
        if std::mem::take(&mut self.state.unsettled) {
            self.emit(Instruction::Wake { once, live: self.live() });
        }
    }

    pub fn cut(&mut self, to: CutTo) {
        self.emit(Instruction::Cut { to, live: self.live() });
        self.state.unsettled = false;
    }

    fn has_value(&self, arg: Arg) -> bool {
        arg.var().is_none_or(|var| self.state.place(var).is_some())
    }

    fn shape(&mut self, var: Var, functor: Functor, args: &[Arg], after: After<'_>) {
        // A field is fresh only where this is the one mention of a variable with no value.
        let repeated = |arg| arg == Arg::Var(var) || args.iter().filter(|&&other| other == arg).count() > 1;
        let values: Vec<Option<Slot>> = args
            .iter()
            .map(|&arg| (self.has_value(arg) || repeated(arg)).then(|| self.operand(arg, after)))
            .collect();
        let subject = self.state.place(var);
        let field = |(value, arg): (Option<Slot>, &Arg)| match (value, *arg) {
            (None, Arg::Var(var)) => Field::Fresh(self.result(var, after)),
            _ => Field::Value(value.expect("a constant has a value")),
        };
        let fields = values.into_iter().zip(args).map(field).collect();
        let instruction = match subject {
            Some(subject) => Instruction::Get { subject, functor, fields },
            None => Instruction::Put { to: self.result(var, after), functor, fields },
        };
        self.emit(instruction);
        self.state.unsettled |= subject.is_some();
    }

    fn unify(&mut self, left: Arg, right: Arg, after: After<'_>, role: Role) {
        let (left, right) = if self.has_value(left) { (right, left) } else { (left, right) };
        let place = self.operand(right, after);
        match (left, role) {
            (Arg::Var(var), _) if !self.has_value(left) => self.state.places.push((var, place)),
            (_, Role::Condition(otherwise)) => {
                let left = self.operand(left, after);
                self.emit(Instruction::TryUnify {
                    negated: false,
                    left,
                    right: place,
                    otherwise,
                    live: self.live(),
                });
            }
            _ => {
                let left = self.operand(left, after);
                self.emit(Instruction::Unify(left, place));
                self.state.unsettled = true;
            }
        }
    }

    fn evaluate(&mut self, var: Var, expression: &Expr, after: After<'_>) {
        let (function, args) = match expression {
            Expr::Apply(function, args) => (Some(*function), &args[..]),
            leaf => (None, std::slice::from_ref(leaf)),
        };
        let args = args.iter().map(|arg| self.value(arg, after)).collect();
        let to = self.result(var, after);
        self.emit(Instruction::Evaluate { to, function, args });
    }

    /// The place of a term that evaluates to the value of an expression.
    fn value(&mut self, expression: &Expr, after: After<'_>) -> Slot {
        match expression {
            Expr::Leaf(arg) => self.operand(*arg, after),
            Expr::Float(value) => {
                self.unit.machine.pooled_float(*value, self.unit.purpose != Purpose::Query).unwrap_or_else(
                    || {
                        let to = self.temporary(after);
                        self.emit(Instruction::Load(to, Record::float(*value).into()));
                        to
                    },
                )
            }
            Expr::Apply(function, args) => {
                let outer = self.temporaries.len();
                let args = args.iter().map(|arg| self.value(arg, after)).collect();
                self.temporaries.truncate(outer);
                let to = self.temporary(after);
                self.emit(Instruction::Evaluate { to, function: Some(*function), args });
                to
            }
        }
    }

    pub fn test(
        &mut self,
        test: &Test,
        after: After<'_>,
        otherwise: Option<Label>,
        undecided: Option<Label>,
    ) {
        let instruction = match *test {
            Test::Compare(holds, ref left, ref right) => Instruction::Compare {
                holds,
                left: self.value(left, after),
                right: self.value(right, after),
                otherwise,
                undecided,
            },
            Test::Order(holds, left, right) => Instruction::Order {
                holds,
                left: self.operand(left, after),
                right: self.operand(right, after),
                otherwise,
                undecided,
            },
            Test::Type(holds, subject) => {
                Instruction::Type { holds, subject: self.operand(subject, after), otherwise, undecided }
            }
            Test::Differ(left, right) => {
                let (left, right) = (self.operand(left, after), self.operand(right, after));
                Instruction::TryUnify { negated: true, left, right, otherwise, live: self.live() }
            }
        };
        self.emit(instruction);
    }

    fn call(&mut self, callee: Callee, args: &[Arg], live: &VarSet, last: bool) {
        let after = After { live, call: args };
        let moves = (0..).zip(args).map(|(register, &arg)| (register, self.operand(arg, after))).collect();
        if !last {
            self.spill(live);
        }
        self.move_all(moves);
        self.temporaries.clear();
        self.state.keep(live);
        self.emit(match last {
            true => Instruction::Execute { callee, framed: self.state.framed },
            false => Instruction::Call { callee, live: self.live() },
        });
        (self.reachable, self.state.unsettled) = (!last, false);
    }
}

//! Goals that take goals, as steps: conditions, disjunctions, `catch/3` and the all-solutions predicates.

use super::goals::{Body, check_body};
use super::lower::Lowerer;
use super::steps::{Arg, Arm, Entry, Step, Var, VarSet};
use crate::atoms::Atom;
use crate::database::Scope;
use crate::machine::{Cell, Stop};

impl Lowerer<'_, '_> {
    /// Whether a goal that is an argument can be compiled. A variable in it may be bound to a cut by then.
    pub fn is_valid(&mut self, goal: Cell) -> bool {
        check_body(self.unit.machine, goal) == Body::Valid
    }

    /// A goal whose cuts are its own.
    pub fn opaque(&mut self, goal: Cell) -> Result<(), Stop> {
        let level = self.temporary();
        let steps = self.nested(|this| this.condition_part(goal, level))?;
        if VarSet::default().with(&steps).contains(level) {
            self.steps.push(Step::Mark(level, false));
        }
        self.steps.extend(steps);
        Ok(())
    }

    fn condition_part(&mut self, goal: Cell, level: Var) -> Result<(), Stop> {
        if self.is_valid(goal) { self.goal(goal, level) } else { self.call_later(goal) }
    }

    /// An argument that is a condition.
    pub fn condition(&mut self, goal: Cell, level: Var) -> Result<(), Stop> {
        if self.is_valid(goal) { self.valid_condition(goal, level) } else { self.call_later(goal) }
    }

    /// A unification that ends a run of tests stays one step, which can undo itself.
    fn valid_condition(&mut self, goal: Cell, level: Var) -> Result<(), Stop> {
        let goals = self.conjuncts(goal)?;
        let (&last, first) = goals.split_last().expect("a conjunction has a goal");
        first.iter().try_for_each(|&goal| self.goal(goal, level))?;
        match last.matches(Atom::EQUAL) {
            Some([left, right]) if self.only_test(&self.steps, false) && !self.is_new(left) => {
                let step = Step::Unify(self.build(left)?, self.build(right)?);
                self.steps.push(step);
                Ok(())
            }
            _ => self.goal(last, level),
        }
    }

    /// Whether steps bind nothing and leave no choice. Nested ones must not give the clause's variables values.
    fn only_test(&self, steps: &[Step], nested: bool) -> bool {
        steps.iter().all(|step| match step {
            Step::Test(_) | Step::Fail => true,
            Step::Build(var, ..) | Step::Image(var, _) | Step::Evaluate(var, _) => {
                !(nested && self.named.contains(*var))
            }
            Step::Choice(arms) => {
                arms.iter().all(|arm| self.only_test(&arm.condition, true) && self.only_test(&arm.body, true))
            }
            _ => false,
        })
    }

    pub fn nested(&mut self, lower: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<Vec<Step>, Stop> {
        let outer = std::mem::take(&mut self.steps);
        lower(self)?;
        Ok(std::mem::replace(&mut self.steps, outer))
    }

    /// Adds an arm to `arms`. `entry` is `Always` where the condition is empty.
    pub fn arm(
        &mut self,
        arms: &mut Arms,
        mut entry: Entry,
        condition: impl FnOnce(&mut Self, Var) -> Result<(), Stop>,
        body: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (level, before) = (self.temporary(), self.seen.clone());
        let condition = self.nested(|this| condition(this, level))?;
        let tests = if let [tests @ .., Step::Unify(..)] = &condition[..] { tests } else { &condition[..] };
        if entry != Entry::Always && self.only_test(tests, false) {
            entry = Entry::Tested;
        }
        arms.arms.push(Arm { entry, level, condition, body: self.nested(body)? });
        arms.seen.union(&std::mem::replace(&mut self.seen, before));
        Ok(())
    }

    /// Adds the last arm, and the choice as a step.
    pub fn last_arm(
        &mut self,
        mut arms: Arms,
        body: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.arm(&mut arms, Entry::Always, |_, _| Ok(()), body)?;
        self.seen = arms.seen;
        self.steps.push(Step::Choice(arms.arms));
        Ok(())
    }

    /// An if-then-else whose branches only succeed or fail.
    pub fn if_then_else(
        &mut self,
        condition: impl FnOnce(&mut Self, Var) -> Result<(), Stop>,
        then: bool,
        otherwise: bool,
    ) -> Result<(), Stop> {
        let branch = |succeeds: bool| {
            move |this: &mut Self| {
                this.steps.extend((!succeeds).then_some(Step::Fail));
                Ok(())
            }
        };
        let mut arms = Arms::default();
        self.arm(&mut arms, Entry::Committed, condition, branch(then))?;
        self.last_arm(arms, branch(otherwise))
    }

    pub fn disjunction(&mut self, mut goal: Cell, level: Var) -> Result<(), Stop> {
        let mut arms = Arms::default();
        loop {
            let either = goal.matches(Atom::SEMICOLON).or(goal.matches(Atom::BAR));
            let [first, rest] = either.unwrap_or([goal, Cell::atom(Atom::FALSE)]);
            let guarded = [(Atom::ARROW, Entry::Committed), (Atom::SOFT_ARROW, Entry::Soft)]
                .into_iter()
                .find_map(|(arrow, entry)| Some((first.matches(arrow)?, entry)));
            match (guarded, either) {
                (Some(([condition, then], entry)), _) => {
                    self.arm(
                        &mut arms,
                        entry,
                        |this, own| this.valid_condition(condition, own),
                        |this| this.goal(then, level),
                    )?;
                }
                (None, Some(_)) => {
                    self.arm(&mut arms, Entry::Always, |_, _| Ok(()), |this| this.goal(first, level))?
                }
                (None, None) => return self.last_arm(arms, |this| this.goal(first, level)),
            }
            goal = rest;
        }
    }

    pub fn catch(&mut self, goal: Cell, catcher: Cell, recovery: Cell) -> Result<(), Stop> {
        let (level, ball, before) = (self.temporary(), self.temporary(), self.seen.clone());
        let goal = self.nested(|this| this.condition_part(goal, level))?;
        let after_goal = std::mem::replace(&mut self.seen, before);
        let recovery = self.nested(|this| {
            let mut arms = Arms::default();
            let caught = |this: &mut Self, _| {
                let catcher = this.build(catcher)?;
                this.steps.push(Step::Unify(catcher, Arg::Var(ball)));
                Ok(())
            };
            this.arm(&mut arms, Entry::Committed, caught, |this| this.opaque(recovery))?;
            this.last_arm(arms, |this| {
                this.builtin_on("throw", vec![Arg::Var(ball)]);
                this.steps.push(Step::Fail);
                Ok(())
            })
        })?;
        self.seen.union(&after_goal);
        self.steps.push(Step::Catch { level, goal, ball, recovery });
        Ok(())
    }

    /// Runs the builtin `each` for every solution of a goal, and then the builtin `end`.
    pub fn gather(
        &mut self,
        goal: Cell,
        each: &str,
        items: &[Cell],
        end: &str,
        results: &[Cell],
    ) -> Result<(), Stop> {
        let list = results
            .first()
            .copied()
            .filter(|&list| end == "$list" && !self.is_new(list) && self.unit.machine.arithmetic.iso);
        self.builtin("$open", &[list.unwrap_or(Cell::NIL)])?;
        let mut arms = Arms::default();
        let solutions = |this: &mut Self| {
            this.opaque(goal)?;
            this.builtin(each, items)?;
            this.steps.push(Step::Fail);
            Ok(())
        };
        self.arm(&mut arms, Entry::Always, |_, _| Ok(()), solutions)?;
        self.last_arm(arms, |this| this.builtin(end, results))
    }

    pub fn aggregate(&mut self, specification: Cell, goal: Cell, result: Cell) -> Result<(), Stop> {
        let name =
            specification.functor().map(|functor| self.unit.machine.atoms.text(functor.name).to_owned());
        match (name.as_deref(), &specification.args().collect::<Vec<_>>()[..]) {
            (Some("count"), []) => self.gather(goal, "$sum", &[Cell::int(1)], "$total", &[result]),
            (Some("sum"), &[value]) => self.gather(goal, "$sum", &[value], "$total", &[result]),
            (Some("bag"), &[template]) => {
                self.gather(goal, "$add", &[template], "$list", &[result, Cell::NIL])
            }
            (Some("max"), &[value]) => self.gather(goal, "$max", &[value], "$extreme", &[result]),
            (Some("min"), &[value]) => self.gather(goal, "$min", &[value], "$extreme", &[result]),
            _ => {
                let general = self.machine().atoms.intern("$aggregate_all").of(3);
                self.call(Scope::Library, general, [specification, goal, result])
            }
        }
    }
}

/// A choice in the making, and the variables that its arms have given values.
#[derive(Default)]
pub struct Arms {
    arms: Vec<Arm>,
    seen: VarSet,
}

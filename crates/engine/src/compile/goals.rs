//! Goals as steps. Control constructs, tests, arithmetic and all-solutions predicates are opened up here.

use super::MAX_ARITY;
use super::lower::Lowerer;
use super::steps::{Arg, Arm, Entry, Step, Test, Var, VarSet};
use crate::atoms::{Atom, Functor};
use crate::builtins;
use crate::database::Scope;
use crate::dispatch::{Callee, Orders, Types};
use crate::machine::{Cell, Machine, Stop};

const DEEPEST_CONTROL: usize = 200;
const MOST_GOALS: usize = 20_000;

/// What a term is as the body of a clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    Valid,
    /// Valid, once the variables that stand for goals are wrapped in `call/1`.
    WithVariables,
    Invalid,
}

/// The two sides of `,`, `;`, `|`, `->` or `*->`.
pub fn control_parts(goal: Cell) -> Option<[Cell; 2]> {
    let name = goal.functor().filter(|functor| functor.arity == 2)?.name;
    matches!(name, Atom::COMMA | Atom::SEMICOLON | Atom::BAR | Atom::ARROW | Atom::SOFT_ARROW)
        .then(|| [goal.arg(0), goal.arg(1)])
}

/// A cyclic body is invalid.
pub fn check_body(machine: &mut Machine, body: Cell) -> Body {
    let (mut verdict, mut next, mut pending, mut goals) = (Body::Valid, Some(body), Vec::new(), 0);
    while let Some(goal) = next {
        goals += 1;
        // More goals than the heap has cells: the body goes round, or shares parts without measure.
        if goals > machine.heap_cells() + 1 {
            return Body::Invalid;
        }
        if let Some([first, second]) = control_parts(goal) {
            pending.push(second);
            next = Some(first);
            continue;
        }
        if goal.is_var() {
            verdict = Body::WithVariables;
        } else if !goal.is_callable() && goal != Cell::NIL {
            return Body::Invalid;
        }
        next = pending.pop();
    }
    machine.charge_cells(goals);
    verdict
}

impl Lowerer<'_, '_> {
    pub fn conjuncts(&mut self, body: Cell) -> Result<Vec<Cell>, Stop> {
        let (mut goals, mut pending) = (Vec::new(), vec![body]);
        while let Some(goal) = pending.pop() {
            match goal.matches(Atom::COMMA) {
                Some([first, second]) => pending.extend([second, first]),
                None if goals.len() > MOST_GOALS => return Err(self.unit.too_large()),
                None => goals.push(goal),
            }
        }
        Ok(goals)
    }

    /// Lowers a valid goal, whose cuts go back to `level`.
    pub fn goal(&mut self, goal: Cell, level: Var) -> Result<(), Stop> {
        (self.depth, self.goals) = (self.depth + 1, self.goals + 1);
        if self.depth > DEEPEST_CONTROL || self.goals > MOST_GOALS {
            return Err(self.unit.too_large());
        }
        match goal.functor().filter(|functor| functor.arity <= MAX_ARITY) {
            None => self.call_later(goal),
            Some(functor) => match self.unit.recursion {
                Some((helper, door)) if helper == functor => self.call_with(Callee::Local(door), goal.args()),
                _ if self.unit.machine.is_system(self.unit.scope, functor) => {
                    self.system_goal(goal, functor, level)
                }
                _ => self.call(self.unit.scope, functor, goal.args()),
            },
        }?;
        self.depth -= 1;
        Ok(())
    }

    fn system_goal(&mut self, goal: Cell, functor: Functor, level: Var) -> Result<(), Stop> {
        let name = self.machine().atoms.text(functor.name).to_owned();
        if let Some(test) = self.test(&name, goal)? {
            self.steps.push(Step::Test(test));
            return Ok(());
        }
        match (name.as_str(), &goal.args().collect::<Vec<_>>()[..]) {
            ("true" | "otherwise", []) => {}
            ("fail" | "false", []) => self.steps.push(Step::Fail),
            ("!", []) => self.steps.push(Step::Cut(level)),
            ("=", &[left, right]) => self.unification(left, right)?,
            ("is", &[result, expression]) => self.evaluation(result, expression)?,
            (",", [_, _]) => self.conjuncts(goal)?.into_iter().try_for_each(|goal| self.goal(goal, level))?,
            (";" | "|" | "->" | "*->", [_, _]) => self.disjunction(goal, level)?,
            ("\\+" | "not", &[goal]) => {
                self.if_then_else(|this, level| this.condition(goal, level), false, true)?
            }
            ("once", &[goal]) => self.if_then_else(|this, level| this.condition(goal, level), true, false)?,
            ("ignore", &[goal]) => {
                self.if_then_else(|this, level| this.condition(goal, level), true, true)?
            }
            ("forall", &[generator, action]) => {
                let counterexample = |this: &mut Self, _| {
                    this.opaque(generator)?;
                    this.if_then_else(|this, level| this.condition(action, level), false, true)
                };
                self.if_then_else(counterexample, false, true)?;
            }
            ("call", &[goal]) => self.opaque(goal)?,
            ("catch" | "catch_with_backtrace", &[goal, catcher, recovery]) => {
                self.catch(goal, catcher, recovery)?
            }
            ("findall", &[template, goal, list]) => {
                self.gather(goal, "$add", &[template], "$list", &[list, Cell::NIL])?
            }
            ("findall", &[template, goal, list, tail]) => {
                self.gather(goal, "$add", &[template], "$list", &[list, tail])?
            }
            ("aggregate_all", &[specification, goal, result]) => {
                self.aggregate(specification, goal, result)?
            }
            (":", &[module, goal]) if self.unit.machine.is_local(module) && self.is_valid(goal) => {
                self.goal(goal, level)?
            }
            ("$level", &[variable]) => {
                let var = self.mention(variable);
                self.steps.push(Step::Mark(var, false));
            }
            ("$cut", &[variable]) => {
                let var = self.mention(variable);
                self.steps.push(Step::Cut(var));
            }
            (name, args) if self.specialise(name, args)? => {}
            (name, args) => match builtins::find(name, functor.arity).filter(|builtin| builtin.inline) {
                Some(_) => self.builtin(name, args)?,
                None => self.call(self.unit.scope, functor, goal.args())?,
            },
        }
        Ok(())
    }

    fn test(&mut self, name: &str, goal: Cell) -> Result<Option<Test>, Stop> {
        const ORDERS: [Orders; 6] = [
            Orders::LESS,
            Orders::EQUAL,
            Orders::AT_MOST,
            Orders::GREATER,
            Orders::UNEQUAL,
            Orders::AT_LEAST,
        ];
        const TYPES: [(&str, Types); 11] = [
            ("var", Types::VAR),
            ("nonvar", Types::NONVAR),
            ("atom", Types::ATOM),
            ("number", Types::NUMBER),
            ("integer", Types::INTEGER),
            ("float", Types::FLOAT),
            ("rational", Types::RATIONAL),
            ("atomic", Types::ATOMIC),
            ("compound", Types::COMPOUND),
            ("callable", Types::CALLABLE),
            ("string", Types::STRING),
        ];
        let among =
            |names: [&str; 6]| names.iter().position(|&other| other == name).map(|index| ORDERS[index]);
        Ok(match goal.args().collect::<Vec<_>>()[..] {
            [subject] => match TYPES.iter().find(|&&(other, _)| other == name) {
                Some(&(_, types @ (Types::ATOM | Types::CALLABLE))) if self.machine().arithmetic.iso => {
                    Some(Test::Type(Types(types.0 | Types::NIL.0), self.build(subject)?))
                }
                Some(&(_, types)) => Some(Test::Type(types, self.build(subject)?)),
                None => None,
            },
            [left, right] => match (
                among(["<", "=:=", "=<", ">", "=\\=", ">="]),
                among(["@<", "==", "@=<", "@>", "\\==", "@>="]),
            ) {
                (Some(holds), _) => {
                    Some(Test::Compare(holds, self.expression(left, 0)?, self.expression(right, 0)?))
                }
                (_, Some(holds)) => Some(Test::Order(holds, self.build(left)?, self.build(right)?)),
                _ if name == "\\=" => Some(Test::Differ(self.build(left)?, self.build(right)?)),
                _ => None,
            },
            _ => None,
        })
    }

    fn evaluation(&mut self, result: Cell, expression: Cell) -> Result<(), Stop> {
        let expression = self.expression(expression, 0)?;
        let is_new = self.is_new(result);
        let var = if is_new { self.mention(result) } else { self.temporary() };
        self.steps.push(Step::Evaluate(var, expression));
        if !is_new {
            let result = self.build(result)?;
            self.steps.push(Step::Unify(result, Arg::Var(var)));
        }
        Ok(())
    }

    pub fn call(
        &mut self,
        scope: Scope,
        functor: Functor,
        args: impl IntoIterator<Item = Cell>,
    ) -> Result<(), Stop> {
        let predicate = self.machine().predicate(scope, functor);
        let door = std::ptr::from_ref(&*self.machine().database[predicate].door);
        self.call_with(Callee::Door(door.cast()), args)
    }

    pub fn call_with(&mut self, callee: Callee, args: impl IntoIterator<Item = Cell>) -> Result<(), Stop> {
        let args = self.build_all(args, 0)?;
        self.steps.push(Step::Call(callee, args));
        Ok(())
    }

    /// Leaves a goal to be looked at when it is reached.
    fn call_later(&mut self, goal: Cell) -> Result<(), Stop> {
        self.call(Scope::Library, Atom::CALL.of(1), [goal])
    }

    pub fn builtin(&mut self, name: &str, args: &[Cell]) -> Result<(), Stop> {
        let args = self.build_all(args.iter().copied(), 0)?;
        self.builtin_on(name, args);
        Ok(())
    }

    fn builtin_on(&mut self, name: &str, args: Vec<Arg>) {
        let builtin =
            builtins::find(name, args.len() as u32).expect("the compiler names builtins that exist");
        self.steps.push(Step::Builtin(builtin, args));
    }

    /// Whether a goal that is an argument can be compiled. A variable in it may be bound to a cut by then.
    fn is_valid(&mut self, goal: Cell) -> bool {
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
    fn condition(&mut self, goal: Cell, level: Var) -> Result<(), Stop> {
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
    fn if_then_else(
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

    fn disjunction(&mut self, mut goal: Cell, level: Var) -> Result<(), Stop> {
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

    fn catch(&mut self, goal: Cell, catcher: Cell, recovery: Cell) -> Result<(), Stop> {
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
    fn gather(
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

    fn aggregate(&mut self, specification: Cell, goal: Cell, result: Cell) -> Result<(), Stop> {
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

//! Goals as steps: which are opened up in place, and which are calls.

use super::MAX_ARITY;
use super::lower::Lowerer;
use super::steps::{Arg, Step, Test, Var};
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
    pub fn call_later(&mut self, goal: Cell) -> Result<(), Stop> {
        self.call(Scope::Library, Atom::CALL.of(1), [goal])
    }

    pub fn builtin(&mut self, name: &str, args: &[Cell]) -> Result<(), Stop> {
        let args = self.build_all(args.iter().copied(), 0)?;
        self.builtin_on(name, args);
        Ok(())
    }

    pub fn builtin_on(&mut self, name: &str, args: Vec<Arg>) {
        let builtin =
            builtins::find(name, args.len() as u32).expect("the compiler names builtins that exist");
        self.steps.push(Step::Builtin(builtin, args));
    }
}

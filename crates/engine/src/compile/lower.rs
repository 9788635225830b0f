//! Heads, terms and expressions as steps.

use std::rc::Rc;

use foldhash::HashMap;

use super::steps::{Arg, Clause, Expr, SELECTION_REGISTERS, Step, Test, Var, VarSet};
use super::{Source, Unit};
use crate::atoms::Atom;
use crate::dispatch::{Orders, Types};
use crate::machine::{Cell, Machine, Stop};

/// Parts of a term that are deeper or wider than this, or come after this many others, become images.
const DEEPEST_TERM: usize = 48;
const WIDEST_TERM: usize = 64;
const MOST_COMPOUNDS: usize = 1024;
/// A ground term with this many parts is quicker to copy than to build.
const LEAST_IMAGE: usize = 16;

/// The head of `Head`, `Head :- Body`, `Head => Body` or `Head, Guard => Body`.
pub fn head_of(clause: Cell) -> Cell {
    match (clause.matches(Atom::NECK), clause.matches(Atom::MATCHES)) {
        (Some([head, _]), _) => head,
        (_, Some([guarded, _])) => guarded.matches(Atom::COMMA).map_or(guarded, |[head, _]| head),
        _ => clause,
    }
}

pub struct Lowerer<'u, 'm> {
    pub unit: &'u mut Unit<'m>,
    pub steps: Vec<Step>,
    clause: Cell,
    numbers: HashMap<Cell, Var>,
    /// How often each variable occurs in the clause, once something has needed to know.
    occurrences: Option<HashMap<Cell, usize>>,
    next: Var,
    /// The variables that may have a value at this point.
    pub seen: VarSet,
    /// The variables that the clause itself names.
    pub named: VarSet,
    compounds: usize,
    /// How deep in control constructs this point is, and how many goals came before it.
    pub depth: usize,
    pub goals: usize,
}

impl<'u, 'm> Lowerer<'u, 'm> {
    pub fn clause(unit: &'u mut Unit<'m>, Source { clause, rule }: Source) -> Result<Clause, Stop> {
        let head = head_of(clause);
        let arity = head.args().len() as Var;
        let mut this = Self {
            unit,
            steps: Vec::new(),
            clause,
            numbers: HashMap::default(),
            occurrences: None,
            next: arity + SELECTION_REGISTERS,
            seen: VarSet::default(),
            named: VarSet::default(),
            compounds: 0,
            depth: 0,
            goals: 0,
        };
        for (register, arg) in (0..).zip(head.args()) {
            this.seen.insert(register);
            if arg.is_var() {
                this.numbers.entry(arg).or_insert(register);
            }
        }
        let level = this.temporary();
        let mut goals = Vec::new();
        if let Some([guarded, body]) = clause.matches(Atom::MATCHES) {
            (0..).zip(head.args()).try_for_each(|(register, arg)| this.instance_of(register, arg, 0))?;
            goals.extend(guarded.matches(Atom::COMMA).map(|[_, guard]| guard));
            goals.extend([Cell::atom(Atom::CUT), body]);
            goals.iter().try_for_each(|&goal| this.goal(goal, level))?;
            return Ok(Clause { head: Vec::new(), body: this.steps, level, variables: this.next, rule });
        }
        (0..).zip(head.args()).try_for_each(|(register, arg)| this.pattern(register, arg, 0))?;
        if let Some([_, body]) = clause.matches(Atom::NECK) {
            goals = this.conjuncts(body)?;
        }
        let unifications = goals.iter().take_while(|goal| goal.matches::<2>(Atom::EQUAL).is_some()).count();
        goals[..unifications].iter().try_for_each(|&goal| this.goal(goal, level))?;
        let head = std::mem::take(&mut this.steps);
        goals[unifications..].iter().try_for_each(|&goal| this.goal(goal, level))?;
        Ok(Clause { head, body: this.steps, level, variables: this.next, rule })
    }

    pub fn machine(&mut self) -> &mut Machine {
        self.unit.machine
    }

    pub fn temporary(&mut self) -> Var {
        self.next += 1;
        self.next - 1
    }

    fn number(&mut self, variable: Cell) -> Var {
        let var = *self.numbers.entry(variable).or_insert(self.next);
        self.next += Var::from(var == self.next);
        self.named.insert(var);
        var
    }

    /// The number of a variable that is about to get a value if it has none.
    pub fn mention(&mut self, variable: Cell) -> Var {
        let var = self.number(variable);
        self.seen.insert(var);
        var
    }

    /// Whether the term is a variable that has not come up yet.
    pub fn is_new(&mut self, term: Cell) -> bool {
        term.is_var() && !self.numbers.get(&term).is_some_and(|&var| self.seen.contains(var))
    }

    pub fn unification(&mut self, left: Cell, right: Cell) -> Result<(), Stop> {
        let (variable, term) = if left.is_var() { (left, right) } else { (right, left) };
        if self.is_new(variable) && term.is_compound() && !self.is_image(term, 0) {
            let args = self.build_all(term.args(), 1)?;
            let step = if self.is_new(variable) { Step::Build } else { Step::Shape };
            let var = self.mention(variable);
            self.steps.push(step(var, term.functor().expect("a compound has a functor"), args));
            return Ok(());
        }
        match self.build(variable)? {
            Arg::Var(var) => self.pattern(var, term, 0),
            constant => {
                let other = self.build(term)?;
                self.steps.push(Step::Unify(constant, other));
                Ok(())
            }
        }
    }

    /// Unifies `subject` with a term, from the outside in.
    fn pattern(&mut self, subject: Var, term: Cell, depth: usize) -> Result<(), Stop> {
        // The outermost functor stays a step, for selection to see.
        let is_step = term.is_compound()
            && (depth == 0 && term.args().len() <= WIDEST_TERM || !self.is_image(term, depth));
        let Some(functor) = term.functor().filter(|_| is_step) else {
            let other = self.build_at(term, depth)?;
            self.steps.extend((other != Arg::Var(subject)).then_some(Step::Unify(Arg::Var(subject), other)));
            return Ok(());
        };
        self.compounds += 1;
        let mut nested = Vec::new();
        let mut args = Vec::new();
        for arg in term.args() {
            args.push(if arg.is_var() || arg.is_immediate() {
                self.build(arg)?
            } else {
                let var = self.temporary();
                nested.push((var, arg));
                Arg::Var(var)
            });
        }
        self.steps.push(Step::Shape(subject, functor, args));
        nested.into_iter().try_for_each(|(var, arg)| self.pattern(var, arg, depth + 1))
    }

    /// Tests that `subject` is an instance of a term, as `=>` does, binding only the term's variables.
    fn instance_of(&mut self, subject: Var, term: Cell, depth: usize) -> Result<(), Stop> {
        if term.is_var() && *self.numbers.entry(term).or_insert(subject) == subject {
            self.seen.insert(subject);
        } else if let Some(functor) = term.functor().filter(|_| term.is_compound()) {
            if depth > 8 * DEEPEST_TERM {
                return Err(self.unit.too_large());
            }
            let parts: Vec<Var> = term.args().map(|_| self.temporary()).collect();
            self.steps.push(Step::Test(Test::Type(Types::COMPOUND, Arg::Var(subject))));
            self.steps.push(Step::Shape(subject, functor, parts.iter().copied().map(Arg::Var).collect()));
            parts
                .into_iter()
                .zip(term.args())
                .try_for_each(|(part, arg)| self.instance_of(part, arg, depth + 1))?;
        } else {
            let other = self.build(term)?;
            self.steps.push(Step::Test(Test::Order(Orders::EQUAL, Arg::Var(subject), other)));
        }
        Ok(())
    }

    /// Builds a term from the inside out.
    pub fn build(&mut self, term: Cell) -> Result<Arg, Stop> {
        self.build_at(term, 0)
    }

    pub fn build_all(
        &mut self,
        terms: impl IntoIterator<Item = Cell>,
        depth: usize,
    ) -> Result<Vec<Arg>, Stop> {
        terms.into_iter().map(|term| self.build_at(term, depth)).collect()
    }

    fn build_at(&mut self, term: Cell, depth: usize) -> Result<Arg, Stop> {
        if term.is_var() {
            return Ok(Arg::Var(self.mention(term)));
        }
        if term.is_immediate() {
            return Ok(Arg::Const(term));
        }
        let var = self.temporary();
        match term.functor().filter(|_| !self.is_image(term, depth)) {
            Some(functor) => {
                self.compounds += 1;
                let args = self.build_all(term.args(), depth + 1)?;
                self.steps.push(Step::Build(var, functor, args));
            }
            None => self.image(var, term)?,
        }
        Ok(Arg::Var(var))
    }

    fn is_image(&mut self, term: Cell, depth: usize) -> bool {
        if depth > DEEPEST_TERM || term.args().len() > WIDEST_TERM || self.compounds > MOST_COMPOUNDS {
            return true;
        }
        let mut parts = 0;
        let open = self.machine().contains(term, |part| {
            parts += 1;
            part.is_var()
        });
        !open && parts >= LEAST_IMAGE
    }

    /// An image holds the term and then the variables that it shares with the rest of the clause.
    fn image(&mut self, var: Var, term: Cell) -> Result<(), Stop> {
        let shared = self.shared_variables(term);
        if shared.is_empty() {
            let record = self.machine().record(term)?;
            self.steps.push(Step::Image(var, Rc::new(record)));
            return Ok(());
        }
        if shared.len() > MOST_COMPOUNDS {
            return Err(self.unit.too_large());
        }
        let parts = [&[term], &shared[..]].concat();
        let bundle = self.machine().compound(Atom::HIDDEN, &parts);
        let (record, whole) = (self.machine().record(bundle)?, self.temporary());
        let args = [vec![Arg::Var(var)], self.build_all(shared, 0)?].concat();
        self.steps.extend([
            Step::Image(whole, Rc::new(record)),
            Step::Shape(whole, Atom::HIDDEN.of(parts.len() as u32), args),
        ]);
        Ok(())
    }

    /// The variables of a part of the clause that also occur outside it.
    pub fn shared_variables(&mut self, term: Cell) -> Vec<Cell> {
        let mut variables = self.machine().variables_of(term);
        if !variables.is_empty() {
            let within = occurrences(self.unit.machine, term);
            let all = self.occurrences.get_or_insert_with(|| occurrences(self.unit.machine, self.clause));
            variables.retain(|variable| within.get(variable) != all.get(variable));
        }
        variables
    }

    pub fn expression(&mut self, term: Cell, depth: usize) -> Result<Expr, Stop> {
        if let Some(value) = term.as_float() {
            return Ok(Expr::Float(value));
        }
        let functor = term.functor().filter(|_| depth < DEEPEST_TERM && self.compounds <= MOST_COMPOUNDS);
        let Some(function) = functor.and_then(|functor| self.machine().function(functor)) else {
            return self.build(term).map(Expr::Leaf);
        };
        self.compounds += 1;
        let args = term.args().map(|arg| self.expression(arg, depth + 1)).collect::<Result<_, _>>()?;
        Ok(Expr::Apply(function, args))
    }
}

fn occurrences(machine: &mut Machine, term: Cell) -> HashMap<Cell, usize> {
    let mut counts = HashMap::default();
    machine.contains(term, |part| {
        if part.is_var() {
            *counts.entry(part).or_default() += 1;
        }
        false
    });
    counts
}

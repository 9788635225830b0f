//! Evaluating terms as arithmetic.

pub mod quick;

use crate::atoms::Functor;
use crate::host::Limit;
use crate::machine::{Cell, Machine, Stop};
use crate::number::{Fault, Function, Number};

/// Up to this depth an expression is evaluated by recursion, which needs no work list.
const SHALLOW: usize = 24;

enum Node {
    Value(Cell),
    Application(Function),
}

impl Machine {
    #[inline(always)]
    pub fn function(&mut self, functor: Functor) -> Option<Function> {
        self.functions.get(&Cell::header(functor)).copied().or_else(|| {
            let function = Function::named(self.atoms.text(functor.name), functor.arity as usize)?;
            self.functions.insert(Cell::header(functor), function);
            Some(function)
        })
    }

    /// The number that a resolved term evaluates to.
    #[inline(always)]
    pub fn evaluate(&mut self, term: Cell) -> Result<Cell, Stop> {
        self.evaluate_at(term, 0)
    }

    pub fn evaluate_number(&mut self, term: Cell) -> Result<Number, Stop> {
        self.evaluate(term).map(number)
    }

    #[inline(always)]
    fn evaluate_at(&mut self, term: Cell, depth: usize) -> Result<Cell, Stop> {
        if term.is_number() { Ok(term) } else { self.evaluate_shallow(term, depth) }
    }

    fn evaluate_shallow(&mut self, term: Cell, depth: usize) -> Result<Cell, Stop> {
        match self.node(term)? {
            Node::Value(value) => Ok(value),
            Node::Application(_) if depth == SHALLOW => self.evaluate_deep(term),
            Node::Application(function) => {
                let mut args = [Cell::NIL; 3];
                for (value, arg) in args.iter_mut().zip(term.args()) {
                    *value = self.evaluate_at(arg, depth + 1)?;
                }
                self.apply_metered(function, &args[..term.args().len()])
            }
        }
    }

    fn evaluate_deep(&mut self, whole: Cell) -> Result<Cell, Stop> {
        // The applications that wait for arguments, whose values so far are on top of `values`.
        let (mut open, mut values, mut term) = (Vec::new(), Vec::new(), whole);
        loop {
            match self.node(term)? {
                Node::Value(value) => values.push(value),
                Node::Application(_) if open.len() > self.heap_cells() => {
                    return Err(self.type_error("expression", whole));
                }
                Node::Application(function) => open.push((function, term.args(), values.len())),
            }
            term = loop {
                let Some((function, args, first)) = open.last_mut() else { return Ok(values[0]) };
                if let Some(arg) = args.next() {
                    break arg;
                }
                let value = self.apply_metered(*function, &values[*first..])?;
                values.truncate(*first);
                values.push(value);
                open.pop();
            };
        }
    }

    #[inline(always)]
    fn node(&mut self, term: Cell) -> Result<Node, Stop> {
        if term.is_number() {
            return Ok(Node::Value(term));
        }
        match term.functor().and_then(|functor| self.function(functor)) {
            Some(function) => Ok(Node::Application(function)),
            None => self.character_code(term).map(Node::Value),
        }
    }

    /// A list or a string of one item stands for its code.
    #[cold]
    fn character_code(&mut self, term: Cell) -> Result<Cell, Stop> {
        let item = term.as_cons().filter(|&(_, tail)| tail == Cell::NIL).map(|(item, _)| item);
        let text = term.as_string().or(item.and_then(Cell::as_atom).map(|atom| self.atoms.text(atom)));
        let code = text.and_then(|text| text.parse::<char>().ok()).map(|char| u32::from(char).into());
        match (
            code.or(item.and_then(Cell::as_int).filter(|code| (0..=0x10_ffff).contains(code))),
            term.functor(),
        ) {
            (Some(code), _) => Ok(Cell::int(code)),
            _ if item.is_some_and(Cell::is_var) => Err(self.instantiation_error()),
            (_, Some(functor)) if term != Cell::NIL || self.arithmetic.iso => {
                let culprit = self.indicator_term(functor);
                Err(self.type_error("evaluable", culprit))
            }
            _ => Err(self.expected("evaluable", term)),
        }
    }

    /// A term that shares its parts can take far more steps than it has cells, so each step minds the limits.
    #[inline(always)]
    fn apply_metered(&mut self, function: Function, args: &[Cell]) -> Result<Cell, Stop> {
        self.charge(1);
        if self.fuel < 0 && (self.steps_left() == 0 || self.room() == 0) {
            return Err(Stop::Limit(if self.steps_left() == 0 { Limit::Steps } else { Limit::Memory }));
        }
        self.apply(function, args)
    }

    /// Applies a function to as many numbers as it takes.
    #[inline]
    pub fn apply(&mut self, function: Function, args: &[Cell]) -> Result<Cell, Stop> {
        if let Some((&left, &right)) = args.first().zip(args.last()) {
            if let Some(result) =
                quick::both_small(left, right).then(|| quick::on_small(function, left, right)).flatten()
            {
                return Ok(result);
            } else if let Some(result) = quick::on_floats(function, left, right) {
                return Ok(self.float(result));
            } else if let Some(result) = quick::on_wide(function, left, right) {
                return Ok(self.wide(result));
            }
        }
        match *args {
            [only] => self.apply_to_numbers(function, &[number(only)]),
            [left, right] => self.apply_to_numbers(function, &[number(left), number(right)]),
            _ => self.apply_to_numbers(function, &args.iter().copied().map(number).collect::<Vec<_>>()),
        }
    }

    #[inline(always)]
    fn apply_to_numbers(&mut self, function: Function, args: &[Number]) -> Result<Cell, Stop> {
        let result = function.apply(args, &mut self.arithmetic);
        let work = std::mem::take(&mut self.arithmetic.work);
        self.charge(work as usize);
        match &result {
            Ok(number) => self.number(number),
            Err(Fault::TooLarge) if self.arithmetic.max_bytes < usize::MAX => Err(Stop::OUT_OF_MEMORY),
            Err(fault) => Err(self.error(fault.to_term().as_ref())),
        }
    }
}

#[inline(always)]
fn number(value: Cell) -> Number {
    value.as_number().expect("evaluation gives numbers")
}

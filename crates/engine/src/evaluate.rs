//! Evaluating terms as arithmetic.

use crate::atoms::Functor;
use crate::machine::{Cell, Machine, Stop};
use crate::number::{Fault, Function, Number};

/// Up to this depth an expression is evaluated by recursion, which needs no work list.
const SHALLOW: usize = 24;

enum Node {
    Value(Number),
    Application(Function),
}

impl Machine {
    #[inline]
    pub fn function(&mut self, functor: Functor) -> Option<Function> {
        self.functions.get(&Cell::header(functor)).copied().or_else(|| {
            let function = Function::named(self.atoms.text(functor.name), functor.arity as usize)?;
            self.functions.insert(Cell::header(functor), function);
            Some(function)
        })
    }

    /// The value of a resolved term.
    #[inline]
    pub fn evaluate(&mut self, term: Cell) -> Result<Number, Stop> {
        term.as_number().map_or_else(|| self.evaluate_shallow(term, 0), Ok)
    }

    fn evaluate_shallow(&mut self, term: Cell, depth: usize) -> Result<Number, Stop> {
        match self.node(term)? {
            Node::Value(number) => Ok(number),
            Node::Application(_) if depth == SHALLOW => self.evaluate_deep(term),
            Node::Application(function) => {
                let mut args = [const { Number::Int(0) }; 3];
                for (value, arg) in args.iter_mut().zip(term.args()) {
                    *value = self.evaluate_shallow(arg, depth + 1)?;
                }
                self.apply_metered(function, &args[..function.arity()])
            }
        }
    }

    fn evaluate_deep(&mut self, term: Cell) -> Result<Number, Stop> {
        if self.is_cyclic(term) {
            return Err(self.type_error("expression", term));
        }
        let (mut work, mut values) = (vec![Ok(term)], Vec::new());
        while let Some(item) = work.pop() {
            match item.map(|term| (term, self.node(term))) {
                Ok((term, node)) => match node? {
                    Node::Value(number) => values.push(number),
                    Node::Application(function) => {
                        work.push(Err(function));
                        work.extend((0..function.arity()).rev().map(|index| Ok(term.arg(index))));
                    }
                },
                Err(function) => {
                    let args = values.split_off(values.len() - function.arity());
                    values.push(self.apply_metered(function, &args)?);
                }
            }
        }
        Ok(values.swap_remove(0))
    }

    fn node(&mut self, term: Cell) -> Result<Node, Stop> {
        if let Some(number) = term.as_number() {
            return Ok(Node::Value(number));
        }
        if let Some(function) = term.functor().and_then(|functor| self.function(functor)) {
            return Ok(Node::Application(function));
        }
        // A list or a string of one item stands for its code.
        let item = term.as_cons().filter(|&(_, tail)| tail == Cell::NIL).map(|(item, _)| item);
        let text = term.as_string().or(item.and_then(Cell::as_atom).map(|atom| self.atoms.text(atom)));
        let code = text.and_then(|text| text.parse::<char>().ok()).map(|char| u32::from(char).into());
        match (code.or(item.and_then(Cell::as_int)), term.functor()) {
            (Some(code), _) => Ok(Node::Value(Number::Int(code))),
            (_, Some(functor)) if term != Cell::NIL || self.arithmetic.iso => {
                let culprit = self.indicator_term(functor);
                Err(if item.is_some_and(Cell::is_var) {
                    self.instantiation_error()
                } else {
                    self.type_error("evaluable", culprit)
                })
            }
            _ => Err(self.expected("evaluable", term)),
        }
    }

    /// A term that shares its parts can take far more steps than it has cells, so each step minds the limit.
    fn apply_metered(&mut self, function: Function, args: &[Number]) -> Result<Number, Stop> {
        self.charge(1);
        if self.fuel < 0 && self.steps_left() == 0 {
            return Err(Stop::Limit(crate::Limit::Steps));
        }
        self.apply(function, args)
    }

    #[inline]
    pub fn apply(&mut self, function: Function, args: &[Number]) -> Result<Number, Stop> {
        let result = function.apply(args, &mut self.arithmetic);
        let work = std::mem::take(&mut self.arithmetic.work);
        self.charge(work as usize);
        result.map_err(|fault| match fault {
            Fault::TooLarge if self.arithmetic.max_bytes < usize::MAX => Stop::OUT_OF_MEMORY,
            fault => self.error(fault.to_term().as_ref()),
        })
    }
}

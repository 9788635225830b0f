//! The parts of `library/arithmetic.pl` that are in Rust.

use crate::machine::{Cell, Machine, Outcome};
use crate::number::Function;

pub fn succ(machine: &mut Machine, [before, after]: [Cell; 2]) -> Outcome {
    let (term, value) = match (before.as_int(), after.as_int()) {
        (Some(value @ 0..), None) if after.is_var() => (after, value + 1),
        (None, Some(value @ 1..)) if before.is_var() => (before, value - 1),
        _ => return Err(machine.delegate("$succ", &[before, after])),
    };
    let value = machine.integer(value);
    Ok(machine.unify(term, value))
}

pub fn current_arithmetic_function(machine: &mut Machine, [head]: [Cell; 1]) -> Outcome {
    let functor = head.functor().ok_or_else(|| machine.expected("callable", head))?;
    Ok(Function::named(machine.atoms.text(functor.name), functor.arity as usize).is_some())
}

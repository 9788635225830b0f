//! What lasts for one request: global variables, the random generator and the count of steps.

use super::terms::stable_hash;
use crate::machine::{Cell, Machine, Outcome};
use crate::number::Random;

pub fn nb_current(machine: &mut Machine, [name, value]: [Cell; 2]) -> Outcome {
    let name = machine.expect_atom(name)?;
    Ok(machine.globals.get(&name).copied().is_some_and(|holder| machine.unify(value, holder.arg(0))))
}

pub fn nb_delete(machine: &mut Machine, [name]: [Cell; 1]) -> Outcome {
    let name = machine.expect_atom(name)?;
    machine.globals.remove(&name);
    Ok(true)
}

pub fn seed_random(machine: &mut Machine, [seed]: [Cell; 1]) -> Outcome {
    let seed = match seed.as_int() {
        Some(seed) => seed as u64,
        None => stable_hash(machine, seed)?,
    };
    machine.arithmetic.random = Random::new(seed);
    Ok(true)
}

pub fn steps(machine: &mut Machine, [count]: [Cell; 1]) -> Outcome {
    Ok(machine.unify(count, Cell::int(machine.steps() as i64)))
}

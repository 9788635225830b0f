//! Variants, unifiers, hashes and copies of terms.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};

use crate::atoms::{Atom, Functor};
use crate::machine::{Cell, Machine, Outcome, Stop};
use crate::number::Random;

pub fn variant(machine: &mut Machine, [left, right]: [Cell; 2]) -> Outcome {
    if machine.is_ground(right) {
        return Ok(machine.compare(left, right).is_eq());
    }
    machine.with_scratch_heap(|machine| {
        // The walk skips what both terms share, so they must share no variable.
        let right = machine.duplicate_without_attributes(right)?;
        let mut partners = HashMap::default();
        let mut pairs_with = |a: Cell, b: Cell| *partners.entry(a).or_insert(b) == b;
        let walk = machine.walk_together(left, right, |machine, a, b| {
            let alike = match a.is_var() && b.is_var() {
                true => pairs_with(a, b) && pairs_with(b, a),
                false => a.is_atomic() && machine.compare(a, b).is_eq(),
            };
            if alike { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        Ok(walk.is_continue())
    })
}

pub fn unifiable(machine: &mut Machine, [left, right, unifier]: [Cell; 3]) -> Outcome {
    let mut bindings = Vec::new();
    let bind = |machine: &mut Machine, a: Cell, b: Cell| {
        if a.is_compound() && b.is_compound() || !machine.unify(a, b) {
            return ControlFlow::Break(());
        }
        bindings.extend([[a, b], [b, a]].into_iter().find(|[variable, _]| variable.resolve() != *variable));
        ControlFlow::Continue(())
    };
    if machine.tentatively(|machine| machine.walk_together(left, right, bind), |_, _| false).is_break() {
        return Ok(false);
    }
    machine.make_room(bindings.len() * 5)?;
    let list = bindings.iter().fold(Cell::NIL, |tail, binding| {
        let equation = machine.compound(Atom::ascii(b'='), binding);
        machine.cons(equation, tail)
    });
    Ok(machine.unify(unifier, list))
}

pub fn subsumes_term(machine: &mut Machine, [general, specific]: [Cell; 2]) -> Outcome {
    let variables = machine.variables_of(specific);
    let leaves_them_apart = |machine: &mut Machine| {
        let mut seen = HashSet::default();
        machine.unify(general, specific)
            && variables.iter().map(|variable| variable.resolve()).all(|now| now.is_var() && seen.insert(now))
    };
    Ok(machine.tentatively(leaves_them_apart, |_, _| false))
}

/// The variables of a term that are not in `known`, in order of first occurrence.
pub fn other_variables(machine: &mut Machine, [term, known, others]: [Cell; 3]) -> Outcome {
    let both = machine.cons(known, term);
    let (skipped, all) = (machine.variables_of(known).len(), machine.variables_of(both));
    let list = machine.list(&all[skipped..])?;
    Ok(machine.unify(others, list))
}

pub fn same_term(machine: &mut Machine, [left, right]: [Cell; 2]) -> Outcome {
    Ok(left == right || left.is_atomic() && machine.compare(left, right).is_eq())
}

pub fn copy_term_nat(machine: &mut Machine, [term, copy]: [Cell; 2]) -> Outcome {
    let made = if machine.is_ground(term) { term } else { machine.duplicate_without_attributes(term)? };
    Ok(machine.unify(copy, made))
}

pub fn duplicate_term(machine: &mut Machine, [term, copy]: [Cell; 2]) -> Outcome {
    let made = machine.duplicate(term)?;
    Ok(machine.unify(copy, made))
}

pub fn compound_name_arity(machine: &mut Machine, [term, name, arity]: [Cell; 3]) -> Outcome {
    if !term.is_var() {
        let functor = compound_functor(machine, term)?;
        return Ok(machine.unify(name, Cell::atom(functor.name))
            && machine.unify(arity, Cell::int(functor.arity.into())));
    }
    let (name, count) = (machine.expect_atom(name)?, machine.expect_integer(arity)?);
    let count = usize::try_from(count).map_err(|_| machine.domain_error("not_less_than_zero", arity))?;
    let count = checked_arity(machine, count)?;
    let made = machine.skeleton(name.of(count))?;
    Ok(machine.unify(term, made))
}

pub fn compound_name_arguments(machine: &mut Machine, [term, name, arguments]: [Cell; 3]) -> Outcome {
    if !term.is_var() {
        let functor = compound_functor(machine, term)?;
        let list = machine.list_with_tail(term.args(), Cell::NIL)?;
        return Ok(machine.unify(name, Cell::atom(functor.name)) && machine.unify(arguments, list));
    }
    let (name, items) = (machine.expect_atom(name)?, machine.list_items(arguments)?);
    checked_arity(machine, items.len())?;
    machine.make_room(items.len())?;
    let made = machine.compound(name, &items);
    Ok(machine.unify(term, made))
}

fn compound_functor(machine: &mut Machine, term: Cell) -> Result<Functor, Stop> {
    term.functor().filter(|_| term.is_compound()).ok_or_else(|| machine.type_error("compound", term))
}

fn checked_arity(machine: &mut Machine, count: usize) -> Result<u32, Stop> {
    if count > Machine::MAX_ARITY { Err(machine.representation_error("max_arity")) } else { Ok(count as u32) }
}

/// Sixty bits that depend only on the term, and not on the names of its variables, the process or the platform.
pub fn variant_hash(machine: &mut Machine, [term, hash]: [Cell; 2]) -> Outcome {
    let value = stable_hash(machine, term)? >> 4;
    Ok(machine.unify(hash, Cell::int(value as i64)))
}

pub fn stable_hash(machine: &mut Machine, term: Cell) -> Result<u64, Stop> {
    let absorb = |hash: u64, bytes: &[u8]| {
        let word = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Random::new(hash ^ word).word()
    };
    Ok(machine.export(term)?.bytes().chunks(8).fold(0, absorb))
}

pub fn known_libraries(machine: &mut Machine, [files]: [Cell; 1]) -> Outcome {
    Ok(cells_syntax::names_known_libraries(machine.export(files)?.as_ref()))
}

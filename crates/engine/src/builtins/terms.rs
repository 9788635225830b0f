//! Taking terms apart, making and copying them, and the assignments that change them.

use super::{Builtin, builtins, done};
use crate::atoms::{Atom, Functor};
use crate::machine::{Cell, Machine, Outcome, Stop};

pub const BUILTINS: &[Builtin] = builtins![
    "functor" / 3 => functor,
    "arg" / 3 => arg,
    "=.." / 2 => univ,
    "length" / 2 => length,
    "is_list" / 1 => |machine, [term]| Ok(machine.skip_list(term).1 == Cell::NIL),
    "ground" / 1 => |machine, [term]| Ok(machine.is_ground(term)),
    "cyclic_term" / 1 => |machine, [term]| Ok(machine.is_cyclic(term)),
    "acyclic_term" / 1 => |machine, [term]| Ok(!machine.is_cyclic(term)),
    "unify_with_occurs_check" / 2 => unify_with_occurs_check,
    "copy_term" / 2 => copy_term,
    "term_variables" / 2 => term_variables,
    "setarg" / 3 => |machine, args| set_argument(machine, args, false),
    "nb_setarg" / 3 => |machine, args| set_argument(machine, args, true),
    "b_setval" / 2 => |machine, args| set_global(machine, args, false),
    "nb_setval" / 2 => |machine, args| set_global(machine, args, true),
    "b_getval" / 2 => get_global,
    "nb_getval" / 2 => get_global,
    "$get_attrs" / 2 => |machine, [term, attributes]| {
        Ok(term.is_var() && machine.attributes(term).is_some_and(|held| machine.unify(attributes, held)))
    },
    "$put_attrs" / 2 => |machine, [term, attributes]| done(term.is_var().then(|| machine.set_attributes(term, attributes))),
    "$del_attrs" / 1 => |machine, [term]| done(term.is_var().then(|| machine.set_attributes(term, Cell::NIL))),
];

/// The standard's name for the list cell.
const DOT: Atom = Atom::ascii(b'.');

fn name_of(machine: &Machine, functor: Functor) -> Cell {
    Cell::atom(if functor == Functor::CONS && machine.syntax.is_iso() { DOT } else { functor.name })
}

fn functor_named(machine: &Machine, name: Atom, arity: usize) -> Functor {
    if (name, arity) == (DOT, 2) && machine.syntax.is_iso() { Functor::CONS } else { name.of(arity as u32) }
}

fn functor(machine: &mut Machine, [term, name, arity]: [Cell; 3]) -> Outcome {
    if !term.is_var() {
        let (own, count) =
            term.functor().map_or((term, 0), |functor| (name_of(machine, functor), functor.arity));
        if count == 0 && term.is_compound() {
            return Err(machine.domain_error("compound_non_zero_arity", term));
        }
        return Ok(machine.unify(name, own) && machine.unify(arity, Cell::int(count.into())));
    }
    if name.is_var() || arity.is_var() {
        return Err(machine.instantiation_error());
    }
    if !name.is_atomic() {
        return Err(machine.type_error("atomic", name));
    }
    let built = match machine.expect_integer(arity)? {
        ..0 => return Err(machine.domain_error("not_less_than_zero", arity)),
        0 => name,
        count if count as usize > Machine::MAX_ARITY => return Err(machine.representation_error("max_arity")),
        count => {
            let name = machine.expect_atom(name)?;
            machine.skeleton(functor_named(machine, name, count as usize))?
        }
    };
    Ok(machine.unify(term, built))
}

#[inline]
fn arg(machine: &mut Machine, [index, term, value]: [Cell; 3]) -> Outcome {
    if index.is_var() && term.is_compound() && !machine.arithmetic.iso {
        return Err(machine.delegate("$arg", &[index, term, value]));
    }
    Ok(argument_index(machine, index, term)?.is_some_and(|index| machine.unify(value, term.arg(index))))
}

/// An argument's place counted from 0, if the term has it.
#[inline(always)]
fn argument_index(machine: &mut Machine, index: Cell, term: Cell) -> Result<Option<usize>, Stop> {
    if !term.is_compound() {
        return Err(if index.is_var() && machine.arithmetic.iso {
            machine.instantiation_error()
        } else {
            machine.expected("compound", term)
        });
    }
    match machine.expect_integer(index)? {
        ..0 => Err(machine.domain_error("not_less_than_zero", index)),
        number => Ok(usize::try_from(number - 1).ok().filter(|&place| place < term.args().len())),
    }
}

fn univ(machine: &mut Machine, [term, list]: [Cell; 2]) -> Outcome {
    if !term.is_var() {
        machine.expect_partial_list(list)?;
        let args = machine.list_with_tail(term.args(), Cell::NIL)?;
        let name = term.functor().map_or(term, |functor| name_of(machine, functor));
        let own = machine.cons(name, args);
        return Ok(machine.unify(list, own));
    }
    let built = match machine.list_items(list)?[..] {
        [] => return Err(machine.domain_error("non_empty_list", list)),
        [name] if name.is_atomic() => name,
        [name] => return Err(machine.expected("atomic", name)),
        [name, ref args @ ..] => {
            let name = machine.expect_atom(name)?;
            machine.make_room(args.len())?;
            machine.compound(functor_named(machine, name, args.len()).name, args)
        }
    };
    Ok(machine.unify(term, built))
}

fn length(machine: &mut Machine, [list, length]: [Cell; 2]) -> Outcome {
    let wanted = (!length.is_var()).then(|| machine.expect_integer(length)).transpose()?;
    let (count, end) = machine.skip_list(list);
    match wanted {
        _ if end != Cell::NIL && !end.is_var() => Err(machine.type_error("list", list)),
        Some(..0) if end.is_var() || machine.arithmetic.iso => {
            Err(machine.domain_error("not_less_than_zero", length))
        }
        _ if end == Cell::NIL => Ok(machine.unify(length, Cell::int(count as i64))),
        Some(wanted) => {
            let Some(missing) = (wanted as usize).checked_sub(count) else { return Ok(false) };
            let rest = machine.list_of_variables(missing)?;
            Ok(machine.unify(end, rest))
        }
        None if end == length && !machine.arithmetic.iso => Ok(false),
        None => Err(machine.delegate("$length", &[end, Cell::int(count as i64), length])),
    }
}

/// A cycle can come only from the unification, unless a term had one before.
fn unify_with_occurs_check(machine: &mut Machine, [left, right]: [Cell; 2]) -> Outcome {
    let cyclic = machine.is_cyclic(left) || machine.is_cyclic(right);
    Ok(machine.unify(left, right) && (cyclic || !machine.is_cyclic(left)))
}

fn copy_term(machine: &mut Machine, [term, copy]: [Cell; 2]) -> Outcome {
    let fresh = if machine.is_ground(term) { term } else { machine.duplicate(term)? };
    Ok(machine.unify(copy, fresh))
}

fn term_variables(machine: &mut Machine, [term, list]: [Cell; 2]) -> Outcome {
    machine.expect_partial_list(list)?;
    let variables = machine.variables_of(term);
    let variables = machine.list(&variables)?;
    Ok(machine.unify(list, variables))
}

fn set_argument(machine: &mut Machine, [index, term, value]: [Cell; 3], for_good: bool) -> Outcome {
    let Some(index) = argument_index(machine, index, term)? else { return Ok(false) };
    if for_good {
        let copy = machine.duplicate(value)?;
        machine.set_argument_for_good(term, index, copy);
    } else {
        machine.set_argument(term, index, value);
    }
    Ok(true)
}

fn set_global(machine: &mut Machine, [name, value]: [Cell; 2], for_good: bool) -> Outcome {
    let name = machine.expect_atom(name)?;
    let holder = machine.globals.get(&name).copied().unwrap_or_else(|| {
        let holder = machine.compound(Atom::HIDDEN, &[Cell::NIL]);
        machine.freeze();
        machine.globals.insert(name, holder);
        holder
    });
    set_argument(machine, [Cell::int(1), holder, value], for_good)
}

fn get_global(machine: &mut Machine, [name, value]: [Cell; 2]) -> Outcome {
    let key = machine.expect_atom(name)?;
    match machine.globals.get(&key) {
        Some(holder) => Ok(machine.unify(value, holder.arg(0))),
        None => Err(machine.existence_error("variable", name)),
    }
}

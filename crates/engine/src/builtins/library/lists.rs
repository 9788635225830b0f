//! The searches through lists and trees that programs spend their time in.

use std::cmp::Ordering;

use crate::atoms::Atom;
use crate::machine::{Cell, Machine, Outcome};

/// The most list cells that one call passes before it makes sure that the list ends.
const UNCHECKED: usize = 1 << 16;

pub fn skip_list(machine: &mut Machine, [length, list, tail]: [Cell; 3]) -> Outcome {
    let (count, end) = machine.skip_list(list);
    Ok(machine.unify(length, Cell::int(count as i64)) && machine.unify(tail, end))
}

/// Passes some of `count` list cells: `left` are still to pass at `tail`.
pub fn drop(machine: &mut Machine, [count, list, left, tail]: [Cell; 4]) -> Outcome {
    let count = machine.expect_integer(count)?;
    let (mut passed, mut rest) = (0, list);
    while passed < count.min(UNCHECKED as i64 * 256)
        && let Some((_, next)) = rest.as_cons()
    {
        (passed, rest) = (passed + 1, next);
    }
    machine.charge_cells(passed as usize);
    Ok(machine.unify(left, Cell::int(count - passed)) && machine.unify(tail, rest))
}

pub fn memberchk(machine: &mut Machine, [item, list]: [Cell; 2]) -> Outcome {
    let (mut passed, mut rest) = (0, list);
    let found = loop {
        let Some((candidate, tail)) = rest.as_cons() else { break false };
        if candidate == item {
            break true;
        }
        if may_unify(item, candidate) {
            let attempt =
                |machine: &mut Machine| (machine.unify(item, candidate), !machine.wake_from.is_null());
            match machine.tentatively(attempt, |_, &(unified, wakes)| unified && !wakes) {
                (true, true) => return Err(machine.delegate("$memberchk", &[item, rest])),
                (true, false) => break true,
                (false, _) => {}
            }
        }
        (passed, rest) = (passed + 1, tail);
        if passed == UNCHECKED && machine.skip_list(rest).1.as_cons().is_some() {
            return Err(machine.type_error("list", list));
        }
    };
    machine.charge_cells(passed);
    match rest {
        _ if found || rest == Cell::NIL => Ok(found),
        _ if rest.is_var() => Err(machine.delegate("$memberchk", &[item, rest])),
        _ => Err(machine.type_error("list", rest)),
    }
}

/// A quick look at the outermost nodes and the first arguments, which tell most pairs apart.
#[inline(always)]
fn may_unify(a: Cell, b: Cell) -> bool {
    let differ =
        |a: Cell, b: Cell| a != b && (a.is_immediate() && !b.is_var() || b.is_immediate() && !a.is_var());
    !differ(a, b) && !a.args().next().zip(b.args().next()).is_some_and(|(a, b)| differ(a, b))
}

pub fn get_assoc(machine: &mut Machine, [key, tree, value]: [Cell; 3]) -> Outcome {
    // No balanced tree in memory is this deep, and a cyclic one must not hang.
    const DEEPEST: usize = 128;
    const NODE: Atom = Atom::ascii(b't');
    let mut node = tree;
    for depth in 0..DEEPEST {
        if node.functor() != Some(NODE.of(5)) {
            machine.charge_cells(depth);
            return if node == Cell::atom(NODE) { Ok(false) } else { Err(machine.expected("btree", node)) };
        }
        node = match machine.compare(key, node.arg(0)) {
            Ordering::Less => node.arg(3),
            Ordering::Greater => node.arg(4),
            Ordering::Equal => return Ok(machine.unify(value, node.arg(1))),
        };
    }
    Err(machine.type_error("btree", tree))
}

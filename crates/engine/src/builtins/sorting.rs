//! Comparing and sorting by the standard order of terms.

use std::cmp::Ordering;

use super::{Builtin, builtins};
use crate::atoms::Atom;
use crate::machine::{Cell, Machine, Outcome, Stop};

pub const BUILTINS: &[Builtin] = builtins![
    "compare" / 3 => compare,
    "sort" / 2 => |machine, [list, sorted]| sort(machine, list, sorted, whole, Way::SET),
    "msort" / 2 => |machine, [list, sorted]| sort(machine, list, sorted, whole, Way::BAG),
    "keysort" / 2 => keysort,
    "sort" / 4 => sort_on,
];

#[derive(Clone, Copy)]
struct Way {
    descending: bool,
    distinct: bool,
}

impl Way {
    const SET: Self = Self { descending: false, distinct: true };
    const BAG: Self = Self { descending: false, distinct: false };
}

fn compare(machine: &mut Machine, [order, left, right]: [Cell; 3]) -> Outcome {
    const ORDERS: [Atom; 3] = [Atom::LESS, Atom::EQUAL, Atom::GREATER];
    if !order.is_var() && !ORDERS.contains(&machine.expect_atom(order)?) {
        return Err(machine.domain_error("order", order));
    }
    let found = ORDERS[(machine.compare(left, right) as i8 + 1) as usize];
    Ok(machine.unify(order, Cell::atom(found)))
}

fn whole(_: &mut Machine, item: Cell) -> Result<Cell, Stop> {
    Ok(item)
}

fn keysort(machine: &mut Machine, [list, sorted]: [Cell; 2]) -> Outcome {
    let key = |machine: &mut Machine, pair: Cell| {
        pair.matches(Atom::MINUS).map(|[key, _]| key).ok_or_else(|| machine.expected("pair", pair))
    };
    sort(machine, list, sorted, key, Way::BAG)
}

fn sort_on(machine: &mut Machine, [key, order, list, sorted]: [Cell; 4]) -> Outcome {
    let Ok(index) = usize::try_from(machine.expect_integer(key)?) else {
        return Err(machine.type_error("not_less_than_one", key));
    };
    let name = machine.expect_atom(order)?;
    let way = match machine.atoms.text(name) {
        "@<" | "<" => Way::SET,
        "@=<" | "=<" => Way::BAG,
        "@>" | ">" => Way { descending: true, ..Way::SET },
        "@>=" | ">=" => Way { descending: true, ..Way::BAG },
        _ => return Err(machine.domain_error("order", order)),
    };
    let key_of = |machine: &mut Machine, item: Cell| match index.checked_sub(1) {
        None => Ok(item),
        Some(_) if !item.is_compound() => Err(machine.expected("compound", item)),
        Some(index) => item.args().nth(index).ok_or_else(|| {
            let argument = machine.atom("argument");
            Stop::Error(machine.term("existence_error", &[argument, key, item]))
        }),
    };
    sort(machine, list, sorted, key_of, way)
}

/// Sorts stably. Where keys are equal and must be distinct, the first item stays.
#[inline(always)]
fn sort(
    machine: &mut Machine,
    list: Cell,
    sorted: Cell,
    key: impl Fn(&mut Machine, Cell) -> Result<Cell, Stop>,
    way: Way,
) -> Outcome {
    let items = machine.list_items(list)?;
    if machine.arithmetic.iso {
        machine.expect_partial_list(sorted)?;
    }
    let mut keyed =
        items.into_iter().map(|item| Ok((key(machine, item)?, item))).collect::<Result<Vec<_>, Stop>>()?;
    order(machine, &mut keyed, way);
    let result = machine.list_with_tail(keyed.into_iter().map(|(_, item)| item), Cell::NIL)?;
    Ok(machine.unify(sorted, result))
}

fn order(machine: &mut Machine, keyed: &mut Vec<(Cell, Cell)>, way: Way) {
    let directed = |order: Ordering| if way.descending { order.reverse() } else { order };
    machine.charge_cells(keyed.len() * keyed.len().max(1).ilog2() as usize);
    if keyed.iter().all(|(key, _)| key.as_int().is_some()) {
        keyed.sort_by_key(|(key, _)| if way.descending { !key.0 as i64 } else { key.0 as i64 });
    } else if keyed.iter().any(|&(key, _)| key.is_compound() && machine.is_cyclic(key)) {
        // Cyclic terms have no total order, which the library's sort insists on.
        for end in 1..keyed.len() {
            let place = keyed[..end]
                .partition_point(|&(key, _)| directed(machine.compare(key, keyed[end].0)).is_le());
            keyed[place..=end].rotate_right(1);
        }
    } else {
        keyed.sort_by(|(left, _), (right, _)| directed(machine.compare(*left, *right)));
    }
    if way.distinct {
        keyed.dedup_by(|(later, _), (earlier, _)| machine.compare(*later, *earlier).is_eq());
    }
}

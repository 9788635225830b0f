//! What `findall/3` and `aggregate_all/3` keep across backtracking. The compiler puts these around the goal.

use super::{Builtin, builtins};
use crate::machine::{Cell, Machine, Outcome, Record};
use crate::number::{Function, Number};

pub const BUILTINS: &[Builtin] = builtins![
    "$open" / 1 => open,
    "$add" / 1 => add,
    "$list" / 2 => list,
    "$sum" / 1 => |machine, [value]| fold(machine, Function::Add, value),
    "$max" / 1 => |machine, [value]| fold(machine, Function::Max, value),
    "$min" / 1 => |machine, [value]| fold(machine, Function::Min, value),
    "$total" / 1 => |machine, [result]| number(machine, result, Some(Number::Int(0))),
    "$extreme" / 1 => |machine, [result]| number(machine, result, None),
];

const OPEN: &str = "a bag is opened before its goal runs";

pub struct Bag {
    /// The level of the choice that was current when it was opened.
    pub level: usize,
    items: Record,
    /// Where the last tail is in `items`, unless there are none.
    end: Option<usize>,
    number: Option<Number>,
    /// The size of the bags around this one, which cannot grow while it is open.
    outer_bytes: usize,
}

impl Bag {
    pub fn cells(&self) -> &[Cell] {
        self.items.cells()
    }

    pub fn bytes_with_outer(&self) -> usize {
        self.outer_bytes + size_of::<Self>() + size_of_val(self.cells())
    }
}

/// The argument is what the result must unify with, where ISO wants that checked first.
fn open(machine: &mut Machine, [list]: [Cell; 1]) -> Outcome {
    machine.expect_partial_list(list)?;
    let outer_bytes = machine.bags.last().map_or(0, Bag::bytes_with_outer);
    machine.bags.push(Bag {
        level: machine.level(),
        items: Record::default(),
        end: None,
        number: None,
        outer_bytes,
    });
    Ok(true)
}

fn add(machine: &mut Machine, [item]: [Cell; 1]) -> Outcome {
    let bag = machine.bags.last_mut().expect(OPEN);
    let mut items = std::mem::take(&mut bag.items);
    let end = bag.end.unwrap_or_else(|| items.start_list());
    let end = machine.record_item(&mut items, end, item)?;
    let bag = machine.bags.last_mut().expect(OPEN);
    (bag.items, bag.end) = (items, Some(end));
    Ok(true)
}

fn list(machine: &mut Machine, [result, tail]: [Cell; 2]) -> Outcome {
    let bag = machine.bags.pop().expect(OPEN);
    let list = bag.end.map_or(Ok(tail), |end| machine.load_list(&bag.items, end, tail))?;
    Ok(machine.unify(result, list))
}

#[inline(always)]
fn fold(machine: &mut Machine, function: Function, value: Cell) -> Outcome {
    if let (Function::Add, Some(value), Some(Bag { number: Some(Number::Int(sum)), .. })) =
        (function, value.as_int(), machine.bags.last_mut())
        && let Some(larger) = sum.checked_add(value)
    {
        *sum = larger;
        return Ok(true);
    }
    let value = machine.evaluate(value)?;
    let folded = match machine.bags.last_mut().expect(OPEN).number.take() {
        Some(so_far) => {
            let so_far = machine.number(&so_far)?;
            machine.apply(function, &[so_far, value])?
        }
        None => value,
    };
    machine.bags.last_mut().expect(OPEN).number = folded.as_number();
    Ok(true)
}

fn number(machine: &mut Machine, result: Cell, default: Option<Number>) -> Outcome {
    let Some(number) = machine.bags.pop().expect(OPEN).number.or(default) else { return Ok(false) };
    let number = machine.number(&number)?;
    Ok(machine.unify(result, number))
}

//! Arithmetic on registers. Small integers and floats are done here, and the rest by `evaluate`.
//!
//! An evaluation's operands are the register for its result, the number of arguments, and the arguments.
//! Its words are the function and the header of its functor.

use std::cmp::Ordering;

use super::guards::{branch, branch_slowly, undecided};
use super::{Ip, Op, Orders, Vm, size, slow_op};
use crate::machine::cell::{BOXED, INT};
use crate::machine::{Cell, Machine, Stop};
use crate::number::{Function, Number};

/// The binary functions that have handlers. A handler's `F` is a place in this list.
pub const INLINE: [&str; 14] =
    ["+", "-", "*", "//", "mod", "rem", "/", "min", "max", "/\\", "\\/", "xor", "<<", ">>"];
/// Likewise for those of one argument.
pub const INLINE_UNARY: [&str; 4] = ["-", "abs", "sqrt", "float"];

/// Whether a function has a handler. All that do give the same result every time.
pub fn is_inline(name: &str, arity: u32) -> bool {
    arity == 2 && INLINE.contains(&name) || arity == 1 && INLINE_UNARY.contains(&name)
}

#[inline(always)]
fn both_small(left: Cell, right: Cell) -> bool {
    left.0 & right.0 & 7 == INT
}

/// Reads two operands, and follows their bindings only if they are not small integers as they stand.
#[inline(always)]
unsafe fn pair(vm: Vm, first: usize) -> (Cell, Cell, bool) {
    let (left, right) = (vm.get(first), vm.get(first + 1));
    if both_small(left, right) {
        return (left, right, true);
    }
    let (left, right) = (left.resolve(), right.resolve());
    (left, right, both_small(left, right))
}

/// A float, or an integer that a float holds exactly.
#[inline(always)]
fn exact_float(number: Cell) -> Option<f64> {
    match number.as_int() {
        Some(value) => (value.unsigned_abs() <= 1 << 53).then_some(value as f64),
        None => number.as_float(),
    }
}

#[inline(always)]
fn on_integers<const F: usize>(left: Cell, right: Cell) -> Option<Cell> {
    let (tagged, scaled) = (left.0 as i64, (right.0 - INT) as i64);
    let (a, b) = (tagged >> 3, scaled >> 3);
    match F {
        0 => tagged.checked_add(scaled).map(|sum| Cell(sum as u64)),
        1 => tagged.checked_sub(scaled).map(|difference| Cell(difference as u64)),
        2 => a.checked_mul(scaled).map(|product| Cell(product as u64 | INT)),
        3 => a.checked_div(b).and_then(Cell::checked_int),
        4 => {
            a.checked_rem(b).map(|rest| Cell::int(if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest }))
        }
        5 => a.checked_rem(b).map(Cell::int),
        7 => Some(Cell::int(a.min(b))),
        8 => Some(Cell::int(a.max(b))),
        9 => Some(Cell(left.0 & right.0)),
        10 => Some(Cell(left.0 | right.0)),
        11 => Some(Cell(left.0 ^ right.0 | INT)),
        12 if (0..60).contains(&b) => a.checked_mul(8 << b).map(|product| Cell(product as u64 | INT)),
        13 if (0..64).contains(&b) => Some(Cell::int(a >> b)),
        _ => None,
    }
}

#[inline(always)]
fn on_floats<const F: usize>(left: Cell, right: Cell) -> Option<f64> {
    let (a, b) = (exact_float(left)?, exact_float(right)?);
    match F {
        0 => Some(a + b),
        1 => Some(a - b),
        2 => Some(a * b),
        6 => Some(a / b),
        _ => None,
    }
}

/// Ends an evaluation of at most two arguments with a float, or leaves an infinity or a NaN to `apply`.
#[inline(always)]
unsafe fn give_float<Then: Op>(mut vm: Vm, result: Option<f64>) {
    let Some(result) = result.filter(|result| result.is_finite()) else { return vm.slowly(apply) };
    (*vm.h, *vm.h.add(1)) = (Cell::FLOAT_HEADER, Cell(result.to_bits()));
    *vm.register(0) = Cell::pointing(BOXED, vm.h);
    vm.h = vm.h.add(2);
    vm.next::<Then>(size(4, 2))
}

#[inline(always)]
unsafe fn give_integer<Then: Op>(vm: Vm, result: Option<Cell>) {
    let Some(result) = result else { return vm.slowly(apply) };
    *vm.register(0) = result;
    vm.next::<Then>(size(4, 2))
}

pub struct Binary<const F: usize>;

impl<const F: usize> Op for Binary<F> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        match pair(vm, 2) {
            (left, right, true) => give_integer::<Then>(vm, on_integers::<F>(left, right)),
            (left, right, false) => give_float::<super::Dispatch>(vm, on_floats::<F>(left, right)),
        }
    }
}

pub struct Unary<const F: usize>;

impl<const F: usize> Op for Unary<F> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let number = vm.get(2).resolve();
        match (F, number.as_int()) {
            (0, Some(value)) => give_integer::<Then>(vm, Cell::checked_int(-value)),
            (1, Some(value)) => give_integer::<Then>(vm, Cell::checked_int(value.abs())),
            _ => give_float::<Then>(
                vm,
                exact_float(number).map(|value| [-value, value.abs(), value.sqrt(), value][F]),
            ),
        }
    }
}

slow_op!(Apply => apply);

unsafe fn apply(machine: &mut Machine, ip: Ip) -> Ip {
    let operands = 2 + ip.operand(1) as usize;
    let function: Function = ip.word(operands, 0);
    let result = (|| {
        let mut args = [const { Number::Int(0) }; 3];
        for operand in 2..operands {
            args[operand - 2] = machine.evaluate(machine.operand(ip, operand))?;
        }
        machine.apply(function, &args[..operands - 2])
    })();
    give(machine, ip, result, size(operands, 2), Some(ip.word(operands, 1)))
}

unsafe fn give(
    machine: &mut Machine,
    ip: Ip,
    result: Result<Number, Stop>,
    size: usize,
    culprit: Option<Cell>,
) -> Ip {
    match result.and_then(|number| machine.number(&number)) {
        Ok(number) => {
            machine.set_register(ip.operand(0) as usize, number);
            ip.past(size)
        }
        Err(stop) => machine.stop(stop, culprit.map(Cell::header_functor), ip),
    }
}

/// Operands: the register for the result, and a term to evaluate.
pub struct Evaluate;

impl Op for Evaluate {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let term = vm.get(1).resolve();
        if term.tag() == INT {
            *vm.register(0) = term;
            return vm.next::<Then>(size(2, 0));
        }
        vm.slowly(|machine, ip| {
            let result = machine.evaluate(machine.operand(ip, 1));
            give(machine, ip, result, size(2, 0), None)
        })
    }
}

/// A test. Operands: the two numbers and the orders.
pub struct Compare<const HOLDS: u8>;

impl<const HOLDS: u8> Op for Compare<HOLDS> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (left, right, small) = pair(vm, 0);
        if small {
            let (left, right) = (left.0 as i64, right.0 as i64);
            let holds =
                [left < right, left == right, left <= right, left > right, left != right, left >= right];
            return branch::<Then>(vm, holds[HOLDS as usize - 1]);
        }
        match exact_float(left).zip(exact_float(right)).and_then(|(left, right)| left.partial_cmp(&right)) {
            Some(order) => branch::<super::Dispatch>(vm, Orders(HOLDS).contains(order)),
            None => vm.slowly(compare_slowly),
        }
    }
}

unsafe fn compare_slowly(machine: &mut Machine, ip: Ip) -> Ip {
    let (left, right, holds) = (machine.operand(ip, 0), machine.operand(ip, 1), Orders(ip.operand(2) as u8));
    let order: Result<Option<Ordering>, Stop> = match undecided(ip) {
        Some(target) => match left
            .as_number()
            .zip(right.as_number())
            .and_then(|(left, right)| left.compare_promoted(&right))
        {
            None => return target,
            order => Ok(order),
        },
        None => machine.evaluate(left).and_then(|left| Ok(left.compare_promoted(&machine.evaluate(right)?))),
    };
    match order {
        // A NaN is unequal to everything, and nothing else.
        Ok(order) => branch_slowly(ip, order.map_or(holds == Orders::UNEQUAL, |order| holds.contains(order))),
        Err(stop) => machine.stop(stop, None, ip),
    }
}

//! Arithmetic on registers.
//!
//! An evaluation's operands are the register for its result, the number of arguments, and the arguments. Its
//! word is the function.

use std::cmp::Ordering;

use super::guards::{branch, branch_slowly, undecided};
use super::{Dispatch, Ip, Op, Orders, Vm, size, slow_op};
use crate::evaluate::quick::{both_small, exact_float, on_floats, on_small};
use crate::machine::cell::{BOXED, INT};
use crate::machine::{Cell, Machine, Stop};
use crate::number::Function;

/// Reads two operands, and follows their bindings only if they are not small integers as they stand.
#[inline(always)]
unsafe fn pair(vm: Vm, first: usize, second: usize) -> (Cell, Cell, bool) {
    let (left, right) = (vm.get(first), vm.get(second));
    if both_small(left, right) {
        return (left, right, true);
    }
    let (left, right) = (left.resolve(), right.resolve());
    (left, right, both_small(left, right))
}

/// An evaluation of one or two arguments. `F` is the function's number.
pub struct Arithmetic<const F: usize>;

impl<const F: usize> Op for Arithmetic<F> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let function = const { Function::ALL[F] };
        let (left, right, small) = pair(vm, 2, 1 + const { Function::ALL[F].arity() });
        if small && let Some(result) = on_small(function, left, right) {
            *vm.register(0) = result;
            return vm.next::<Then>(size(4, 1));
        }
        let Some(result) = on_floats(function, left, right) else { return vm.slowly(apply) };
        (*vm.h, *vm.h.add(1)) = (Cell::FLOAT_HEADER, Cell(result.to_bits()));
        *vm.register(0) = Cell::pointing(BOXED, vm.h);
        vm.h = vm.h.add(2);
        vm.next::<Dispatch>(size(4, 1))
    }
}

slow_op!(Apply => apply);

unsafe fn apply(machine: &mut Machine, ip: Ip) -> Ip {
    let count = ip.operand(1) as usize;
    let function: Function = ip.word(2 + count, 0);
    let mut args = [Cell::NIL; 3];
    let result = (0..count).try_for_each(|index| {
        machine.evaluate(machine.operand(ip, 2 + index)).map(|value| args[index] = value)
    });
    match result.and_then(|()| machine.apply(function, &args[..count])) {
        Ok(number) => give(machine, ip, number, size(2 + count, 1)),
        Err(stop) => {
            let culprit = machine.atoms.intern(function.name()).of(count as u32);
            machine.stop(stop, Some(culprit), ip)
        }
    }
}

#[inline(always)]
unsafe fn give(machine: &mut Machine, ip: Ip, number: Cell, size: usize) -> Ip {
    machine.set_register(ip.operand(0) as usize, number);
    ip.past(size)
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
            // A float may be the pool's, which the heap must not point to.
            match machine
                .evaluate(machine.operand(ip, 1))
                .map(|number| number.as_float().map_or(number, |value| machine.float(value)))
            {
                Ok(number) => give(machine, ip, number, size(2, 0)),
                Err(stop) => machine.stop(stop, None, ip),
            }
        })
    }
}

/// A test. Operands: the two numbers and the orders.
pub struct Compare<const HOLDS: u8>;

impl<const HOLDS: u8> Op for Compare<HOLDS> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (left, right, small) = pair(vm, 0, 1);
        if small {
            let (left, right) = (left.0 as i64, right.0 as i64);
            let holds =
                [left < right, left == right, left <= right, left > right, left != right, left >= right];
            return branch::<Then>(vm, holds[HOLDS as usize - 1]);
        }
        match exact_float(left).zip(exact_float(right)).and_then(|(left, right)| left.partial_cmp(&right)) {
            Some(order) => branch::<Dispatch>(vm, Orders(HOLDS).contains(order)),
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
        None => machine
            .evaluate_number(left)
            .and_then(|left| Ok(left.compare_promoted(&machine.evaluate_number(right)?))),
    };
    match order {
        // A NaN is unequal to everything, and nothing else.
        Ok(order) => branch_slowly(ip, order.map_or(holds == Orders::UNEQUAL, |order| holds.contains(order))),
        Err(stop) => machine.stop(stop, None, ip),
    }
}

//! Moves, frames, calls and exits.

use super::predicates::Door;
use super::{Ip, Op, Vm, size, slow_op};
use crate::machine::Machine;
use crate::machine::stacks::{CONTINUATION, PREVIOUS};

#[inline(always)]
unsafe fn do_moves<const N: usize>(vm: Vm) {
    for pair in 0..N {
        *vm.register(2 * pair) = vm.get(2 * pair + 1);
    }
}

/// Operands: `N` pairs of a register and its new value, done in order.
pub struct Moves<const N: usize>;

impl<const N: usize> Op for Moves<N> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        do_moves::<N>(vm);
        vm.next::<Then>(size(2 * N, 0))
    }
}

/// Operands: the size of the frame, if it is to be pushed, and `N` pairs of a slot and its new value.
pub struct Saves<const N: usize, const ALLOCATE: bool>;

impl<const N: usize, const ALLOCATE: bool> Op for Saves<N, ALLOCATE> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        if ALLOCATE {
            let machine = vm.machine();
            let frame = vm.e.max((*machine.b).frames_top).offset(vm.ip.operand(0).into());
            *frame.offset(PREVIOUS).cast() = vm.e;
            *frame.offset(CONTINUATION).cast() = machine.cp;
            vm.e = frame;
        }
        for pair in 0..N {
            *vm.e.offset(vm.ip.operand(1 + 2 * pair).into()) = vm.get(2 + 2 * pair);
        }
        vm.next::<Then>(size(1 + 2 * N, 0))
    }
}

/// Goes through a door, for one step. This is a safe point.
#[inline(always)]
pub unsafe fn enter(mut vm: Vm, door: *const Door) {
    vm.fuel -= 1;
    if vm.fuel < 0 {
        vm.ip = Ip(door.cast());
        return vm.slowly(|machine, door| {
            let door = door.0.cast::<Door>();
            machine.safe_point(Door::arity_at(door), Door::target_at(door))
        });
    }
    vm.go(Door::target_at(door))
}

/// Operands: `N` moves. Words: the door and what is live.
pub struct Call<const N: usize>;

impl<const N: usize> Op for Call<N> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        do_moves::<N>(vm);
        vm.machine().cp = vm.ip.past(size(2 * N, 2));
        enter(vm, vm.ip.word(2 * N, 0))
    }
}

/// Operands: `N` moves. Word: the door.
pub struct Execute<const N: usize, const FRAMED: bool>;

impl<const N: usize, const FRAMED: bool> Op for Execute<N, FRAMED> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        do_moves::<N>(vm);
        if FRAMED {
            vm.pop_frame();
        }
        enter(vm, vm.ip.word(2 * N, 0))
    }
}

/// Goes on at the continuation, for one step. This is a safe point.
pub struct Proceed<const FRAMED: bool>;

impl<const FRAMED: bool> Op for Proceed<FRAMED> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        if FRAMED {
            vm.pop_frame();
        }
        vm.fuel -= 1;
        if vm.fuel < 0 {
            return vm.slowly(|machine, _| machine.safe_point(0, machine.cp));
        }
        vm.go(vm.machine().cp)
    }
}

/// Operand: the steps.
pub struct Charge;

impl Op for Charge {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        vm.fuel -= i64::from(vm.ip.operand(0));
        vm.next::<Then>(size(1, 0))
    }
}

/// Word: the target.
pub struct Jump;

impl Op for Jump {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        vm.go(vm.ip.word(0, 0))
    }
}

/// Word: what is live.
pub struct Wake<const ONCE: bool>;

impl<const ONCE: bool> Op for Wake<ONCE> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        if vm.machine().wake_from.is_null() {
            return vm.next::<Then>(size(0, 1));
        }
        vm.slowly(|machine, ip| {
            wake_first(machine, if ONCE { "$wake_once" } else { "$wake_all" }, ip, ip.past(size(0, 1)))
        })
    }
}

/// Runs what is waiting to be woken, and then the instruction from `ip` to `end` again.
pub unsafe fn wake_first(machine: &mut Machine, waker: &str, ip: Ip, end: Ip) -> Ip {
    machine.take_woken(waker).map_or(ip, |goal| machine.interrupt_clause(goal, end, ip))
}

slow_op! {
    /// Ends an interrupt.
    Resume => |machine, _| machine.resume()
}

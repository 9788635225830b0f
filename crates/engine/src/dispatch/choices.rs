//! Choices, backtracking and cuts.

use super::calls::wake_first;
use super::{Ip, Op, Vm, size, stubs};
use crate::machine::Cell;
use crate::machine::cell::REF;
use crate::machine::stacks::Choice;

/// As `N`, stands for the arity in the instruction's operand.
pub const ANY: usize = usize::MAX;

#[inline(always)]
unsafe fn arity<const N: usize>(vm: Vm) -> usize {
    if N == ANY { vm.ip.operand(0) as usize } else { N }
}

#[inline(always)]
unsafe fn copy_cells(from: *const Cell, to: *mut Cell, count: usize) {
    for index in 0..count {
        // Volatile, or the loop becomes a call or wide loads of cells that were just stored one by one.
        *to.add(index) = from.add(index).read_volatile();
    }
}

/// Has the signature of a handler, so that a failing one only jumps.
#[inline(never)]
pub unsafe fn backtrack(x: *mut Cell, ip: Ip, h: *mut Cell, e: *mut Cell, fuel: i64) {
    let mut vm = Vm { x, ip, h, e, fuel };
    let machine = vm.machine();
    let choice = &*machine.b;
    machine.undo_to(choice.tr);
    (vm.e, vm.h) = (choice.e, choice.h.max(machine.frozen));
    (machine.cp, machine.hb) = (choice.cp, vm.h);
    vm.go(choice.alternative)
}

pub struct Fail;

impl Op for Fail {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        vm.fail()
    }
}

/// Operand: the arity. Words: the alternative and the target.
pub struct Try<const N: usize>;

impl<const N: usize> Op for Try<N> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let machine = vm.machine();
        machine.b0 = machine.b;
        let saved = machine.push_choice(arity::<N>(vm), vm.ip.word(1, 0), vm.e, vm.h);
        copy_cells(vm.x, saved, arity::<N>(vm));
        vm.go(vm.ip.word(1, 1))
    }
}

/// Operand: the arity. Words: the alternative, unless this is the last, and the target.
pub struct Retry<const N: usize, const LAST: bool>;

impl<const N: usize, const LAST: bool> Op for Retry<N, LAST> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let machine = vm.machine();
        let saved = machine.b.cast::<Cell>().sub(arity::<N>(vm));
        copy_cells(saved, vm.x, arity::<N>(vm));
        machine.b0 = saved.cast::<Choice>().sub(1);
        if LAST {
            machine.b = machine.b0;
        } else {
            (*machine.b).alternative = vm.ip.word(1, 0);
        }
        vm.go(vm.ip.word(1, usize::from(!LAST)))
    }
}

pub struct Enter;

impl Op for Enter {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        vm.machine().b0 = vm.machine().b;
        vm.next::<Then>(1)
    }
}

/// Operand: the register for the level.
pub struct Level<const OF_ENTRY: bool>;

impl<const OF_ENTRY: bool> Op for Level<OF_ENTRY> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        *vm.register(0) = Cell::opaque(if OF_ENTRY { vm.machine().b0 } else { vm.machine().b });
        vm.next::<Then>(size(1, 0))
    }
}

/// Operand: the register for the level. Word: the alternative, which is also the choice's continuation.
pub struct Either<const CATCHES: bool>;

impl<const CATCHES: bool> Op for Either<CATCHES> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let machine = vm.machine();
        machine.cp = vm.ip.word(1, 0);
        if CATCHES {
            let left = Cell::pointing(REF, vm.h);
            *vm.h = left;
            vm.h = vm.h.add(1);
            *machine.push_choice(1, machine.cp, vm.e, vm.h) = left;
            (*machine.b).catches = true;
        } else {
            machine.push_choice(0, machine.cp, vm.e, vm.h);
        }
        *vm.register(0) = Cell::opaque(machine.b);
        vm.next::<Then>(size(1, 1))
    }
}

/// Drops the choice of an `Either` that backtracking has come to.
pub struct Otherwise;

impl Op for Otherwise {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        vm.machine().b = vm.machine().b.sub(1);
        vm.next::<Then>(1)
    }
}

/// Drops a choice that has no alternative, and backtracks further.
pub struct Discard;

impl Op for Discard {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        vm.machine().b = Choice::previous(vm.machine().b);
        vm.fail()
    }
}

/// Operand: the level of the catching choice.
pub struct Uncatch;

impl Op for Uncatch {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (machine, choice) = (vm.machine(), vm.get(0).address().cast::<Choice>());
        if machine.b == choice {
            machine.b = Choice::previous(choice);
        } else {
            machine.bind_and_trail(*Choice::arguments(choice), Cell::TRUE);
        }
        vm.next::<Then>(size(1, 0))
    }
}

pub const TO_ENTRY: u8 = 0;
pub const TO_LEVEL: u8 = 1;
pub const BELOW_LEVEL: u8 = 2;

/// Operand: the level. Word: what is live.
pub struct Cut<const TO: u8>;

impl<const TO: u8> Op for Cut<TO> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let machine = vm.machine();
        let target = match TO {
            TO_ENTRY => machine.b0,
            TO_LEVEL => vm.get(0).address().cast(),
            _ => vm.get(0).address().cast::<Choice>().sub(1),
        };
        if machine.wake_from.is_null() && machine.cleanup_level <= target {
            machine.b = target;
            return vm.next::<Then>(size(1, 1));
        }
        vm.slowly(|machine, ip| {
            let end = ip.past(size(1, 1));
            if !machine.wake_from.is_null() {
                return wake_first(machine, "$wake_all", ip, end);
            }
            let (level, cleanup) = machine.disarm_cleanup();
            machine.b = Choice::previous(level);
            let goal = machine.term("$clean_up", &[cleanup]);
            machine.interrupt_clause(goal, end, ip)
        })
    }
}

/// Operand: the level.
pub struct SoftCut;

impl Op for SoftCut {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (machine, choice) = (vm.machine(), vm.get(0).address().cast::<Choice>());
        if machine.b == choice {
            machine.b = choice.sub(1);
        } else {
            (*choice).alternative = stubs::discard();
        }
        vm.next::<Then>(size(1, 0))
    }
}

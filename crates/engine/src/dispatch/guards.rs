//! Switches and tests, which choose a way without making a choice.
//!
//! A test's words are where to go when it is false and, or null, where to go when it is undecided.

use super::choices::ANY;
use super::terms::{Fields, Shape, Unpack, arguments_of};
use super::{Dispatch, Ip, Op, Orders, Types, Vm, size};
use crate::atoms::Functor;
use crate::machine::cell::{LIST, REF, STRUCT};
use crate::machine::{Cell, Machine};

/// The words in a test.
pub const TEST: usize = size(3, 2);

#[inline(always)]
pub unsafe fn branch<Then: Op>(vm: Vm, holds: bool) {
    if holds { vm.next::<Then>(TEST) } else { vm.go(vm.ip.word(3, 0)) }
}

pub unsafe fn branch_slowly(ip: Ip, holds: bool) -> Ip {
    if holds { ip.past(TEST) } else { ip.word(3, 0) }
}

#[inline(always)]
pub unsafe fn undecided(ip: Ip) -> Option<Ip> {
    Some(ip.word(3, 1)).filter(|&target| target != Ip::NONE)
}

/// Where a key is first looked for among `mask + 1` cases.
#[inline(always)]
pub fn home_of(key: Cell, mask: usize) -> usize {
    (key.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize & mask
}

/// Operands: the register and the number of cases, less one if they are hashed. Words: where to go for an
/// unbound variable, for an attributed one and by default; then pairs of a key and a target.
///
/// `N` cases are tried in order. With `ANY`, they are a hash table whose empty places have key 0.
pub struct Switch<const N: usize>;

impl<const N: usize> Op for Switch<N> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let subject = (*vm.register(0)).resolve();
        *vm.register(0) = subject;
        let key = match subject.tag() {
            REF if *subject.untagged(REF).add(1) == Cell::ATTRIBUTES => return vm.go(vm.ip.word(2, 1)),
            REF => return vm.go(vm.ip.word(2, 0)),
            STRUCT => *subject.untagged(STRUCT),
            LIST => Cell::header(Functor::CONS),
            _ => subject,
        };
        for case in 0..if N == ANY { 0 } else { N } {
            if key == vm.ip.word(2, 3 + 2 * case) {
                return vm.go(vm.ip.word(2, 4 + 2 * case));
            }
        }
        if N == ANY {
            let mask = vm.ip.operand(1) as usize;
            let mut case = home_of(key, mask);
            while let found @ Cell(1..) = vm.ip.word(2, 3 + 2 * case) {
                if found == key {
                    return vm.go(vm.ip.word(2, 4 + 2 * case));
                }
                case = (case + 1) & mask;
            }
        }
        vm.go(vm.ip.word(2, 2))
    }
}

/// An `Unpack` that checks the functor first. Words: the header, and the switch to go to for anything else.
pub struct Match<const N: usize, const CONS: bool>;

impl<const N: usize, const CONS: bool> Op for Match<N, CONS> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let operands = 2 + Fields::<N, 0, CONS>::arity(vm.ip);
        let subject = (*vm.register(0)).resolve();
        match arguments_of::<CONS>(subject, || vm.ip.word(operands, 0)) {
            Some(arguments) => {
                Unpack::<N, CONS>::from(vm, arguments);
                vm.next::<Then>(size(operands, 2))
            }
            None => vm.go(vm.ip.word(operands, 1)),
        }
    }
}

/// Operands: the subject and the types.
pub struct Type;

impl Op for Type {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let subject = vm.get(0).resolve();
        match undecided(vm.ip) {
            Some(target) if subject.is_var() => vm.go(target),
            _ => branch::<Then>(vm, Types(vm.ip.operand(1) as u16).contains(subject)),
        }
    }
}

/// `==` or `\==`. Operands: the two terms and the orders.
pub struct Identical<const SAME: bool>;

impl<const SAME: bool> Op for Identical<SAME> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (left, right) = (vm.get(0).resolve(), vm.get(1).resolve());
        if left == right {
            branch::<Then>(vm, SAME)
        } else if left.is_var() || right.is_var() {
            match undecided(vm.ip) {
                Some(target) => vm.go(target),
                None => branch::<Then>(vm, !SAME),
            }
        } else if left.is_immediate() || left.tag() != right.tag() {
            branch::<Then>(vm, !SAME)
        } else {
            match undecided(vm.ip) {
                Some(_) if left.is_compound() => vm.continue_as::<Clash<SAME>, Dispatch>(),
                _ => vm.slowly(order_slowly),
            }
        }
    }
}

/// The rest of an `Identical` that may stay undecided, on two compounds: a look for arguments that clash.
struct Clash<const SAME: bool>;

impl<const SAME: bool> Op for Clash<SAME> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (left, right) = (vm.get(0).resolve(), vm.get(1).resolve());
        let clash = |(left, right): (Cell, Cell)| {
            left != right && Cell(left.0 | right.0).is_immediate() && !left.is_var() && !right.is_var()
        };
        if left.functor() != right.functor() || left.args().zip(right.args()).take(8).any(clash) {
            return branch::<Then>(vm, !SAME);
        }
        vm.go(vm.ip.word(3, 1))
    }
}

/// Operands: the two terms and the orders.
pub struct Order;

impl Op for Order {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        match (vm.get(0).resolve().as_int(), vm.get(1).resolve().as_int()) {
            (Some(left), Some(right)) => {
                branch::<Then>(vm, Orders(vm.ip.operand(2) as u8).contains(left.cmp(&right)))
            }
            _ => vm.slowly(order_slowly),
        }
    }
}

unsafe fn order_slowly(machine: &mut Machine, ip: Ip) -> Ip {
    let (left, right) = (machine.operand(ip, 0), machine.operand(ip, 1));
    match undecided(ip) {
        Some(target) if !(left.is_atomic() && right.is_atomic()) => target,
        _ => branch_slowly(ip, Orders(ip.operand(2) as u8).contains(machine.compare(left, right))),
    }
}

/// Operands: the two terms. Words: where to go when the test is false, and what is live.
pub struct TryUnify<const NEGATED: bool>;

impl<const NEGATED: bool> Op for TryUnify<NEGATED> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let (left, right) = (vm.get(0).resolve(), vm.get(1).resolve());
        if left == right {
            return branch::<Then>(vm, !NEGATED);
        }
        if !left.is_var() && !right.is_var() && (left.is_immediate() || left.tag() != right.tag()) {
            return branch::<Then>(vm, NEGATED);
        }
        vm.slowly(|machine, ip| {
            let (left, right) = (machine.operand(ip, 0), machine.operand(ip, 1));
            let attempt = |machine: &mut Machine| (machine.unify(left, right), !machine.wake_from.is_null());
            match machine.tentatively(attempt, |_, &result| !NEGATED && result == (true, false)) {
                // Only the goals of the attributed variables can tell.
                (true, true) => {
                    let otherwise = Cell::opaque(ip.word::<Ip>(3, 0).0);
                    let goal = machine
                        .term(if NEGATED { "$differ_or" } else { "$unify_or" }, &[left, right, otherwise]);
                    machine.interrupt_clause(goal, ip.past(TEST), ip.past(TEST))
                }
                (unified, _) => branch_slowly(ip, unified != NEGATED),
            }
        })
    }
}

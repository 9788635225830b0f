//! Building, taking apart and unifying terms.
//!
//! `Get` and `Put` have as operands the subject, the arity and the fields, and as their word the functor's
//! header. Bit `i` of `VALUES` says that field `i` is a value; fresh fields are written last, so that one may
//! take the register of a value that is read for the last time.

use super::choices::ANY;
use super::{FRESH, Ip, Op, Vm, size, slow_op, stubs};
use crate::machine::cell::{LIST, REF, STRUCT};
use crate::machine::{Cell, Machine, Record};

/// How a unification went that needs no walk.
pub enum Quick {
    Unified,
    Failed,
    Undecided,
}

#[inline(always)]
pub unsafe fn unify_quickly(vm: &mut Vm, left: Cell, right: Cell) -> Quick {
    let (left, right) = (left.resolve(), right.resolve());
    if left.is_var() {
        if right.is_var() {
            // The younger is bound to the older. Only one that would be trailed can have attributes.
            let (older, younger) = (Cell(left.0.min(right.0)), Cell(left.0.max(right.0)));
            if younger.untagged(REF) < vm.machine().hb {
                return if left == right { Quick::Unified } else { Quick::Undecided };
            }
            *younger.untagged(REF) = older;
            return Quick::Unified;
        }
        vm.bind(left, right);
    } else if right.is_var() {
        vm.bind(right, left);
    } else if left != right {
        return if Cell(left.0 | right.0).is_immediate() { Quick::Failed } else { Quick::Undecided };
    }
    Quick::Unified
}

/// Operands: the two terms.
pub struct Unify;

impl Op for Unify {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let (left, right) = (vm.get(0), vm.get(1));
        match unify_quickly(&mut vm, left, right) {
            Quick::Unified => vm.next::<Then>(size(2, 0)),
            Quick::Failed => vm.fail(),
            Quick::Undecided => vm.slowly(|machine, ip| {
                let unified = machine.unify(machine.operand(ip, 0), machine.operand(ip, 1));
                if unified { ip.past(size(2, 0)) } else { stubs::fail() }
            }),
        }
    }
}

/// The fields of a `Get` or a `Put`. With `ANY` for `N`, the operands tell all.
pub struct Fields<const N: usize, const VALUES: u8, const CONS: bool>;

pub trait Shape {
    const CONS: bool;
    unsafe fn arity(ip: Ip) -> usize;
    unsafe fn is_value(ip: Ip, field: usize) -> bool;
}

impl<const N: usize, const VALUES: u8, const CONS: bool> Shape for Fields<N, VALUES, CONS> {
    const CONS: bool = CONS;

    #[inline(always)]
    unsafe fn arity(ip: Ip) -> usize {
        if N == ANY { ip.operand(1) as usize } else { N }
    }

    #[inline(always)]
    unsafe fn is_value(ip: Ip, field: usize) -> bool {
        if N == ANY { ip.operand(2 + field) < FRESH } else { VALUES >> field & 1 != 0 }
    }
}

#[inline(always)]
unsafe fn set_fresh(vm: Vm, field: usize, value: Cell) {
    *vm.register(2 + field).sub(FRESH as usize) = value;
}

#[inline(always)]
unsafe fn load_fresh<S: Shape>(vm: Vm, arguments: *const Cell) {
    for field in 0..S::arity(vm.ip) {
        if !S::is_value(vm.ip, field) {
            set_fresh(vm, field, *arguments.add(field));
        }
    }
}

#[inline(always)]
unsafe fn build<S: Shape>(vm: &mut Vm) -> Cell {
    let arity = S::arity(vm.ip);
    let term = Cell::pointing(if S::CONS { LIST } else { STRUCT }, vm.h);
    if !S::CONS {
        *vm.h = vm.ip.word(2 + arity, 0);
        vm.h = vm.h.add(1);
    }
    for field in 0..arity {
        if S::is_value(vm.ip, field) {
            *vm.h.add(field) = vm.get(2 + field);
        }
    }
    for field in 0..arity {
        if !S::is_value(vm.ip, field) {
            let variable = Cell::pointing(REF, vm.h.add(field));
            *vm.h.add(field) = variable;
            set_fresh(*vm, field, variable);
        }
    }
    vm.h = vm.h.add(arity);
    term
}

/// The address of the arguments of `term`, if it is a list cell or has the functor in `header`, as `CONS` says.
#[inline(always)]
pub unsafe fn arguments_of<const CONS: bool>(
    term: Cell,
    header: impl FnOnce() -> Cell,
) -> Option<*const Cell> {
    match CONS {
        true => (term.tag() == LIST).then(|| term.untagged(LIST).cast_const()),
        false => (term.tag() == STRUCT && *term.untagged(STRUCT) == header())
            .then(|| term.untagged(STRUCT).add(1).cast_const()),
    }
}

pub struct Put<S>(S);

impl<S: Shape> Op for Put<S> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let term = build::<S>(&mut vm);
        *vm.register(0) = term;
        vm.next::<Then>(size(2 + S::arity(vm.ip), 1))
    }
}

pub struct Get<S>(S);

impl<S: Shape> Op for Get<S> {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let (subject, arity) = (vm.get(0).resolve(), S::arity(vm.ip));
        if subject.is_var() {
            let term = build::<S>(&mut vm);
            vm.bind(subject, term);
            return vm.next::<Then>(size(2 + arity, 1));
        }
        let header = || vm.ip.word(2 + arity, 0);
        let found = if S::CONS {
            arguments_of::<true>(subject, header)
        } else {
            arguments_of::<false>(subject, header)
        };
        let Some(arguments) = found else { return vm.fail() };
        for field in 0..arity {
            if S::is_value(vm.ip, field) {
                let value = vm.get(2 + field);
                match unify_quickly(&mut vm, *arguments.add(field), value) {
                    Quick::Unified => {}
                    Quick::Failed => return vm.fail(),
                    Quick::Undecided => return vm.slowly(match_fields),
                }
            }
        }
        load_fresh::<S>(vm, arguments);
        vm.next::<Then>(size(2 + arity, 1))
    }
}

/// Finishes a `Get` whose subject has the right functor.
unsafe fn match_fields(machine: &mut Machine, ip: Ip) -> Ip {
    type Any = Fields<ANY, 0, false>;
    let subject = machine.operand(ip, 0);
    for (field, argument) in subject.args().enumerate() {
        if Any::is_value(ip, field) && !machine.unify(argument, machine.operand(ip, 2 + field)) {
            return stubs::fail();
        }
    }
    load_fresh::<Any>(Vm::of(machine, ip), subject.address().add(usize::from(subject.tag() == STRUCT)));
    ip.past(size(2 + Any::arity(ip), 1))
}

/// Operands: the subject, which is a resolved register, the arity, and a register for each argument.
pub struct Unpack<const N: usize, const CONS: bool>;

impl<const N: usize, const CONS: bool> Unpack<N, CONS> {
    /// Gives the arity.
    #[inline(always)]
    pub unsafe fn from(vm: Vm, arguments: *const Cell) -> usize {
        let arity = Fields::<N, 0, CONS>::arity(vm.ip);
        for field in 0..arity {
            *vm.register(2 + field) = *arguments.add(field);
        }
        arity
    }
}

impl<const N: usize, const CONS: bool> Op for Unpack<N, CONS> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let subject = *vm.register(0);
        let arity =
            Self::from(vm, if CONS { subject.untagged(LIST) } else { subject.untagged(STRUCT).add(1) });
        vm.next::<Then>(size(2 + arity, 0))
    }
}

/// Operand: the register.
pub struct Fresh;

impl Op for Fresh {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let variable = Cell::pointing(REF, vm.h);
        *vm.h = variable;
        *vm.register(0) = variable;
        vm.h = vm.h.add(1);
        vm.next::<Then>(size(1, 0))
    }
}

/// Operand: the register. Word: the constant.
pub struct Constant;

impl Op for Constant {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        *vm.register(0) = vm.ip.word(1, 0);
        vm.next::<Then>(size(1, 1))
    }
}

slow_op! {
    /// Operand: the register. Word: the record.
    Load => |machine, ip| match machine.load(ip.word::<&Record>(1, 0).cells()) {
        Ok(term) => {
            machine.set_register(ip.operand(0) as usize, term);
            ip.past(size(1, 1))
        }
        Err(stop) => machine.stop(stop, None, ip),
    }
}

//! Running builtins. The few that inner loops lean on have handlers for their common cases.

use super::calls::{Proceed, enter, wake_first};
use super::terms::{Quick, unify_quickly};
use super::{Dispatch, Door, Ip, Op, Vm, size, slow_op, stubs};
use crate::atoms::{Atom, Functor};
use crate::builtins::{Builtin, Run};
use crate::machine::cell::{ATOM, FUNCTOR, REF, STRUCT};
use crate::machine::stacks::Choice;
use crate::machine::{Cell, Machine, Outcome, Stop};

/// Operands: the `N` arguments. Words: the builtin and what is live.
pub struct Inline<const N: usize>;

impl<const N: usize> Op for Inline<N> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let next = run_inline::<N>(vm.save(), vm.ip);
        Vm::of(vm.machine(), next).go(next)
    }
}

#[inline(never)]
unsafe fn run_inline<const N: usize>(machine: &mut Machine, ip: Ip) -> Ip {
    let end = ip.past(size(N, 2));
    if !machine.wake_from.is_null() {
        return wake_first(machine, "$wake_all", ip, end);
    }
    let builtin: &Builtin = ip.word(N, 0);
    let args: [Cell; N] = std::array::from_fn(|index| machine.operand(ip, index));
    machine.fuel -= 1;
    match (builtin.run)(machine, &args) {
        Ok(true) => end,
        Ok(false) => stubs::fail(),
        Err(Stop::Delegate(goal)) => machine.interrupt_clause(goal, end, end),
        Err(stop) => machine.stop_builtin(stop, builtin, ip),
    }
}

/// Ends an inline builtin of three arguments that has tried its common case.
#[inline(always)]
unsafe fn conclude<Then: Op>(vm: Vm, attempt: Quick) {
    match attempt {
        Quick::Unified => vm.next::<Then>(size(3, 2)),
        Quick::Failed => vm.fail(),
        Quick::Undecided => vm.slowly(run_inline::<3>),
    }
}

/// `arg/3`
pub struct Argument;

impl Op for Argument {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let (index, term, value) =
            (vm.get(0).resolve().as_int().unwrap_or(0), vm.get(1).resolve(), vm.get(2));
        let is_there = term.tag() == STRUCT
            && (index as u64).wrapping_sub(1) < (*term.untagged(STRUCT)).header_functor().arity.into();
        let attempt = if is_there {
            unify_quickly(&mut vm, value, *term.untagged(STRUCT).add(index as usize))
        } else {
            Quick::Undecided
        };
        conclude::<Then>(vm, attempt)
    }
}

/// `functor/3`
pub struct NameAndArity;

impl Op for NameAndArity {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let (term, name, arity) = (vm.get(0).resolve(), vm.get(1).resolve(), vm.get(2).resolve());
        let attempt = match (term.functor(), name.as_atom(), arity.as_int()) {
            // The list cell's name depends on the dialect.
            (Some(Functor::CONS), ..) => Quick::Undecided,
            (_, Some(name), Some(2)) if name == Atom::ascii(b'.') => Quick::Undecided,
            (Some(functor), ..) if functor.arity > 0 || term.is_immediate() => {
                match unify_quickly(&mut vm, name, Cell::atom(functor.name)) {
                    Quick::Unified => unify_quickly(&mut vm, arity, Cell::int(functor.arity.into())),
                    other => other,
                }
            }
            (_, Some(name), Some(arity @ 1..=8)) if term.is_var() && name != Atom::CONS => {
                let header = vm.h;
                *header = Cell::header(name.of(arity as u32));
                (1..=arity as usize).for_each(|index| {
                    header.add(index).write_volatile(Cell::pointing(REF, header.add(index)))
                });
                vm.h = header.add(1 + arity as usize);
                vm.bind(term, Cell::pointing(STRUCT, header));
                Quick::Unified
            }
            _ => Quick::Undecided,
        };
        conclude::<Then>(vm, attempt)
    }
}

/// `compare/3`
pub struct ThreeWay;

impl Op for ThreeWay {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let order = vm.get(0).resolve();
        let (true, Some(left), Some(right)) =
            (order.is_var(), vm.get(1).resolve().as_int(), vm.get(2).resolve().as_int())
        else {
            return vm.slowly(run_inline::<3>);
        };
        // `<`, `=` and `>` are neighbours in ASCII.
        vm.bind(order, Cell::atom(Atom::ascii(b'='.wrapping_add_signed(left.cmp(&right) as i8))));
        vm.next::<Then>(size(3, 2))
    }
}

/// The doors that `call/N` has lately gone through, by their functors.
pub struct RecentDoors([(Cell, *const Door); 128]);

impl RecentDoors {
    pub const EMPTY: Self = Self([(Cell::NIL, std::ptr::null()); 128]);

    #[inline(always)]
    fn place(&mut self, header: Cell) -> &mut (Cell, *const Door) {
        &mut self.0[((header.0 >> 32) + (header.0 << 2)) as usize % 128]
    }

    /// A predicate's door lasts as long as the machine.
    pub fn note(&mut self, functor: Functor, door: &Door) {
        *self.place(Cell::header(functor)) = (Cell::header(functor), door);
    }
}

/// `call/N`, with `EXTRA` arguments to add. Word: the builtin.
pub struct CallClosure<const EXTRA: usize>;

impl<const EXTRA: usize> Op for CallClosure<EXTRA> {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        let closure = (*vm.x).resolve();
        let header = match closure.tag() {
            ATOM => Cell(closure.0 - ATOM + FUNCTOR),
            STRUCT => *closure.untagged(STRUCT),
            _ => return vm.slowly(run_called),
        };
        let (own, header) = (header.header_functor().arity as usize, Cell(header.0 + 8 * EXTRA as u64));
        let (recent, door) = *vm.machine().recent_doors.place(header);
        if recent != header {
            return vm.slowly(run_called);
        }
        let extra: [Cell; EXTRA] = std::array::from_fn(|index| vm.x.add(1 + index).read_volatile());
        (0..own).for_each(|index| *vm.x.add(index) = closure.address().add(1 + index).read_volatile());
        extra.into_iter().enumerate().for_each(|(index, argument)| *vm.x.add(own + index) = argument);
        enter(vm, door)
    }
}

/// The retry of `between/3`, whose choice holds the next integer, the last, and the variable.
pub struct Count;

impl Op for Count {
    #[inline(always)]
    unsafe fn run<Then: Op>(mut vm: Vm) {
        let saved = vm.machine().b.cast::<Cell>().sub(3);
        let value = *saved;
        *saved = Cell(value.0.wrapping_add(8));
        if value == *saved.add(1) {
            vm.machine().b = saved.cast::<Choice>().sub(1);
        }
        vm.bind(*saved.add(2), value);
        Proceed::<false>::run::<Dispatch>(vm)
    }
}

/// The most arguments that a builtin takes, or saves for a retry.
const MOST_ARGUMENTS: usize = 12;

slow_op!(Called => run_called);

unsafe fn run_called(machine: &mut Machine, ip: Ip) -> Ip {
    let builtin: &Builtin = ip.word(0, 0);
    let mut args = [Cell::NIL; MOST_ARGUMENTS];
    let args = &mut args[..builtin.arity as usize];
    args.iter_mut().enumerate().for_each(|(index, arg)| *arg = machine.register(index).resolve());
    let outcome = (builtin.run)(machine, args);
    machine.after_call(outcome).unwrap_or_else(|stop| machine.stop_builtin(stop, builtin, ip))
}

slow_op!(RetryBuiltin => |machine, ip| {
    let choice = machine.b;
    let (saved, count) = (Choice::arguments(choice), (*choice).arity as usize - 1);
    let mut state = [Cell::NIL; MOST_ARGUMENTS];
    let state = &mut state[..count];
    state.iter_mut().enumerate().for_each(|(index, cell)| *cell = (*saved.add(index)).resolve());
    let retry = std::mem::transmute::<u64, Run>((*saved.add(count)).0 >> 3);
    machine.b = Choice::previous(choice);
    machine.fuel -= 1;
    let outcome = retry(machine, state);
    machine.after_call(outcome).unwrap_or_else(|stop| {
        if matches!(stop, Stop::Suspend) {
            machine.push_retry(retry, state);
        }
        machine.stop(stop, None, ip)
    })
});

impl Machine {
    #[inline(always)]
    fn after_call(&mut self, outcome: Outcome) -> Result<Ip, Stop> {
        Ok(if outcome? { self.detour.take().unwrap_or_else(|| self.leave()) } else { stubs::fail() })
    }

    /// Leaves a choice that runs `retry` on `state`. Only for `Builtin::called`, and before it binds anything.
    #[inline]
    pub fn push_retry(&mut self, retry: Run, state: &[Cell]) {
        assert!(state.len() <= MOST_ARGUMENTS);
        self.push_choice_of(stubs::retry_builtin(), state, &[Cell::int(retry as usize as i64)]);
    }

    /// Leaves a choice that binds an unbound variable to each integer of a range that is not empty.
    pub fn push_count(&mut self, next: Cell, last: Cell, variable: Cell) {
        assert!(variable.is_var());
        self.push_choice_of(stubs::count(), &[next, last, variable], &[]);
    }

    #[cold]
    fn stop_builtin(&mut self, stop: Stop, builtin: &Builtin, again: Ip) -> Ip {
        let culprit = self.atoms.intern(builtin.name).of(builtin.arity);
        self.stop(stop, Some(culprit), again)
    }
}

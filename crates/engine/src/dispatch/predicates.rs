//! The ways into a predicate that are not compiled code: linking, rows, tables and builtins.

use super::stubs::{self, word};
use super::{Ip, Op, Vm, Word, slow_op};
use crate::builtins::{Builtin, Run};
use crate::database::{Cursor, PredicateId};
use crate::machine::stacks::Choice;
use crate::machine::{Cell, Machine, Outcome};

/// What a call goes through. Code holds its address, so a predicate can change without its callers knowing.
#[repr(C)]
pub struct Door {
    target: std::cell::Cell<Ip>,
    arity: usize,
    /// Four instructions of two words: a handler, and the predicate or its builtin.
    ways: [[Word; 2]; 4],
}

impl Door {
    pub fn new(predicate: PredicateId, arity: u32, builtin: Option<&'static Builtin>) -> Box<Self> {
        let id = Word { bits: predicate.0.into() };
        let builtin = Word { address: builtin.map_or(std::ptr::null(), std::ptr::from_ref).cast() };
        let ways =
            [[word::<Link>(), id], [word::<Rows>(), id], [word::<Tabled>(), id], [word::<Called>(), builtin]];
        let door = Box::new(Self { target: Ip::NONE.into(), arity: arity as usize, ways });
        door.unlink();
        door
    }

    #[inline(always)]
    pub fn target(&self) -> Ip {
        self.target.get()
    }

    pub fn lead_to(&self, target: Ip) {
        self.target.set(target);
    }

    /// Has the next call find out afresh where to go.
    pub fn unlink(&self) {
        self.lead_to(Ip(self.ways[0].as_ptr()));
    }

    pub fn by_rows(&self) -> Ip {
        Ip(self.ways[1].as_ptr())
    }

    pub fn by_table(&self) -> Ip {
        Ip(self.ways[2].as_ptr())
    }

    pub fn by_builtin(&self) -> Ip {
        Ip(self.ways[3].as_ptr())
    }

    /// A door within code is only its first two words, so these two do not borrow the whole.
    #[inline(always)]
    pub(super) unsafe fn target_at(door: *const Self) -> Ip {
        *door.cast()
    }

    pub(super) unsafe fn arity_at(door: *const Self) -> usize {
        (*door).arity
    }
}

unsafe fn predicate_at(ip: Ip) -> PredicateId {
    PredicateId(ip.word(0, 0))
}

slow_op!(Link => |machine, ip| machine.link(predicate_at(ip)).unwrap_or_else(|stop| machine.stop(stop, None, ip)));
slow_op!(Rows => |machine, ip| machine.call_rows(predicate_at(ip)));

slow_op!(Tabled => |machine, ip| {
    let functor = machine.database[predicate_at(ip)].functor;
    let goal = machine.callable(functor.name, std::slice::from_raw_parts(machine.x, functor.arity as usize));
    let goal = machine.term("$tabled", &[goal]);
    machine.enter_library(goal)
});

slow_op!(RetryRows => |machine, _| {
    let choice = machine.b;
    let arity = (*choice).arity as usize - Cursor::CELLS;
    let saved = Choice::arguments(choice);
    for index in 0..arity {
        *machine.x.add(index) = saved.add(index).read_volatile();
    }
    machine.b = Choice::previous(choice);
    machine.retry_rows(Cursor::from_cells(*saved.add(arity).cast()), arity)
});

/// The most arguments that a builtin takes, or saves for a retry.
const MOST_ARGUMENTS: usize = 12;

slow_op!(Called => |machine, ip| {
    let builtin: &Builtin = ip.word(0, 0);
    let mut args = [Cell::NIL; MOST_ARGUMENTS];
    let args = &mut args[..builtin.arity as usize];
    args.iter_mut().enumerate().for_each(|(index, arg)| *arg = machine.register(index).resolve());
    let outcome = (builtin.run)(machine, args);
    machine.after_call(outcome).unwrap_or_else(|stop| machine.stop_builtin(stop, builtin, ip))
});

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
        if matches!(stop, crate::machine::Stop::Suspend) {
            machine.push_retry(retry, state);
        }
        machine.stop(stop, None, ip)
    })
});

impl Machine {
    #[inline(always)]
    fn after_call(&mut self, outcome: Outcome) -> Result<Ip, crate::machine::Stop> {
        Ok(if outcome? { self.detour.take().unwrap_or_else(|| self.leave()) } else { stubs::fail() })
    }

    /// Leaves a choice that runs `retry` on `state`. Only for `Builtin::called`, and before it binds anything.
    #[inline]
    pub fn push_retry(&mut self, retry: Run, state: &[Cell]) {
        assert!(state.len() <= MOST_ARGUMENTS);
        self.push_choice_of(stubs::retry_builtin(), state, &[Cell::int(retry as usize as i64)]);
    }

    /// Leaves a choice that goes on with the rows of a predicate whose arguments are in the registers.
    #[inline]
    pub(crate) fn push_rows(&mut self, arity: usize, cursor: Cursor) {
        // SAFETY: an arity is within the register file.
        let arguments = unsafe { std::slice::from_raw_parts(self.x, arity) };
        self.push_choice_of(stubs::retry_rows(), arguments, &cursor.to_cells());
    }

    #[inline(always)]
    fn push_choice_of(&mut self, alternative: Ip, first: &[Cell], second: &[Cell]) {
        // SAFETY: the choice is given room for just these cells.
        unsafe {
            let saved = self.push_choice(first.len() + second.len(), alternative, self.e, self.h);
            for (index, &cell) in first.iter().chain(second).enumerate() {
                saved.add(index).write_volatile(cell);
            }
        }
    }
}

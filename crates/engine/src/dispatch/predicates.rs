//! The ways into a predicate that are not compiled code: linking, rows, tables and builtins.

use super::builtins::{CallClosure, Called};
use super::stubs::{self, word};
use super::{Ip, Op, Vm, Word, slow_op};
use crate::builtins::Builtin;
use crate::database::{Cursor, PredicateId};
use crate::machine::stacks::Choice;
use crate::machine::{Cell, Machine};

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
        let called = match builtin.map(|builtin| (builtin.name, arity)) {
            Some(("call", 1)) => word::<CallClosure<0>>(),
            Some(("call", 2)) => word::<CallClosure<1>>(),
            Some(("call", 3)) => word::<CallClosure<2>>(),
            Some(("call", 4)) => word::<CallClosure<3>>(),
            _ => word::<Called>(),
        };
        let builtin = Word { address: builtin.map_or(std::ptr::null(), std::ptr::from_ref).cast() };
        let ways = [[word::<Link>(), id], [word::<Rows>(), id], [word::<Tabled>(), id], [called, builtin]];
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

slow_op!(Rows => |machine, ip| {
    let (id, arity) = (predicate_at(ip), machine.database[predicate_at(ip)].count_call());
    let Some(cursor) = machine.first_clause(id, machine.arguments(arity)) else { return stubs::fail() };
    let move_on = |machine: &mut Machine, next: Option<Cursor>| next.into_iter().for_each(|next| machine.push_rows(arity, next));
    let arguments = std::slice::from_raw_parts(machine.x, arity);
    machine.take_plain_row(cursor, arguments, move_on).unwrap_or_else(|| machine.take_row(cursor, arity))
});

slow_op!(Tabled => |machine, ip| {
    let functor = machine.database[predicate_at(ip)].functor;
    let goal = machine.callable(functor.name, std::slice::from_raw_parts(machine.x, functor.arity as usize));
    let goal = machine.term("$tabled", &[goal]);
    machine.enter_library(goal)
});

slow_op!(RetryRows => |machine, _| {
    let choice = machine.b;
    let (arity, saved) = ((*choice).arity as usize - Cursor::CELLS, Choice::arguments(choice));
    let held = saved.add(arity).cast::<[Cell; Cursor::CELLS]>();
    let cursor = Cursor::from_cells(*held);
    let move_on = |machine: &mut Machine, next: Option<Cursor>| match next {
        Some(next) => (*held)[Cursor::PLACE] = next.to_cells()[Cursor::PLACE],
        None => machine.b = Choice::previous(choice),
    };
    machine.take_plain_row(cursor, std::slice::from_raw_parts(saved, arity), move_on).unwrap_or_else(|| {
        (0..arity).for_each(|index| *machine.x.add(index) = saved.add(index).read_volatile());
        machine.b = Choice::previous(choice);
        machine.resume_clauses(cursor, machine.arguments(arity));
        machine.take_row(cursor, arity)
    })
});

impl Machine {
    /// Leaves a choice that goes on with the rows of a predicate whose arguments are in the registers.
    #[inline]
    pub(crate) fn push_rows(&mut self, arity: usize, cursor: Cursor) {
        // SAFETY: an arity is within the register file.
        let arguments = unsafe { std::slice::from_raw_parts(self.x, arity) };
        self.push_choice_of(stubs::retry_rows(), arguments, &cursor.to_cells());
    }

    #[inline(always)]
    pub(super) fn push_choice_of(&mut self, alternative: Ip, first: &[Cell], second: &[Cell]) {
        // SAFETY: the choice is given room for just these cells.
        unsafe {
            let saved = self.push_choice(first.len() + second.len(), alternative, self.e, self.h);
            for (index, &cell) in first.iter().chain(second).enumerate() {
                saved.add(index).write_volatile(cell);
            }
        }
    }
}

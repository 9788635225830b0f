//! Fixed pieces of code that belong to no clause.

use super::builtins::{Count, RetryBuiltin};
use super::calls::{Proceed, Resume};
use super::choices::{Discard, Fail};
use super::predicates::RetryRows;
use super::{Dispatch, Ip, Op, Slot, Vm, Word, handler, slow_op};
use crate::host::Event;
use crate::machine::Machine;
use crate::machine::stacks::FIRST_SLOT;

pub(super) const fn word<O: Op>() -> Word {
    Word { handler: handler::<O, Dispatch> }
}

/// Only the first slot of the frame holds a term.
static FIRST_SLOT_LIVE: [Slot; 3] = [1, 1, FIRST_SLOT];

macro_rules! stubs {
    ($($(#[$doc:meta])* $name:ident: $op:ty;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() -> Ip {
            static CODE: [Word; 2] = [Word { address: FIRST_SLOT_LIVE.as_ptr().cast() }, word::<$op>()];
            Ip(CODE.as_ptr()).past(1)
        }
    )*};
}

stubs! {
    /// Returns to the host, which `Machine::event` is for.
    stop: Stop;
    fail: Fail;
    proceed: Proceed<false>;
    discard: Discard;
    /// The continuation of an interrupt.
    resume: Resume;
    /// The continuation of a query, whose frame holds the template.
    answer: Answer;
    exhausted: Exhausted;
    count: Count;
    retry_rows: RetryRows;
    retry_builtin: RetryBuiltin;
}

struct Stop;

impl Op for Stop {
    unsafe fn run<Then: Op>(vm: Vm) {
        vm.save().next = Ip::NONE;
    }
}

slow_op!(Exhausted => |machine, _| machine.end(Event::Exhausted));
slow_op!(Answer => give_answer);

unsafe fn give_answer(machine: &mut Machine, ip: Ip) -> Ip {
    match machine.export(*machine.e.offset(FIRST_SLOT.into())) {
        Ok(instance) => {
            machine.event = Some(Event::Answer { instance, last: machine.b == machine.bottom() });
            machine.ip = fail();
            stop()
        }
        Err(stop) => machine.stop(stop, None, ip),
    }
}

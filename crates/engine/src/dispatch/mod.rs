//! The instruction set, and the handlers that run it.
//!
//! An instruction is its handler's address, its operands packed four to a word, and then whole words. Each
//! handler ends by calling the next, with the hot state in argument registers; an optimised build makes
//! those calls jumps. Should one stay a call, the stack still unwinds at the end of every slice of fuel.
#![expect(unsafe_code, reason = "handlers trust the code that the compiler made")]
#![expect(unsafe_op_in_unsafe_fn, reason = "every line of a handler rests on that one trust")]

mod arithmetic;
mod builtins;
mod calls;
mod choices;
mod choose;
mod code;
mod encode;
mod guards;
mod instruction;
mod predicates;
pub mod stubs;
mod terms;

use std::hint::select_unpredictable;

pub use self::builtins::RecentDoors;
pub use self::code::{CodeSpace, Rule};
pub use self::instruction::{Callee, CutTo, Field, Instruction, Label, Live, Orders, Types};
pub use self::predicates::Door;
use crate::machine::stacks::{CONTINUATION, PREVIOUS};
use crate::machine::{Cell, Housing, Machine};

/// Where a value is: a register or a pooled constant from 0 up, a slot of the frame below 0.
pub type Slot = i16;

pub const REGISTERS: usize = 2048;
/// A register for values that nothing reads, or only the next move.
pub const SCRATCH: Slot = REGISTERS as Slot - 1;
/// The registers, then the pool of constants.
pub const REGISTER_FILE: usize = 1 << 14;
/// Added to a register, marks a field that is loaded and not matched.
const FRESH: Slot = REGISTER_FILE as Slot;

type Handler = unsafe fn(*mut Cell, Ip, *mut Cell, *mut Cell, i64);
/// The part of a handler that is ordinary code. It gives the next instruction.
type Slow = unsafe fn(&mut Machine, Ip) -> Ip;

#[derive(Clone, Copy)]
#[repr(C)]
pub union Word {
    bits: u64,
    handler: Handler,
    address: *const (),
}

// SAFETY: the addresses in shared words are those of constants.
unsafe impl Sync for Word {}

/// The address of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ip(pub *const Word);

/// The words in an instruction.
const fn size(operands: usize, words: usize) -> usize {
    1 + operands.div_ceil(4) + words
}

impl Ip {
    pub const NONE: Self = Self(std::ptr::null());

    pub fn from_opaque(cell: Cell) -> Self {
        Self(cell.address().cast())
    }

    #[inline(always)]
    pub fn past(self, words: usize) -> Self {
        Self(self.0.wrapping_add(words))
    }

    #[inline(always)]
    unsafe fn operand(self, index: usize) -> Slot {
        *self.0.add(1).cast::<Slot>().add(index)
    }

    /// The whole word at `index`, in an instruction with that many operands.
    #[inline(always)]
    unsafe fn word<T: Copy>(self, operands: usize, index: usize) -> T {
        *self.0.add(size(operands, index)).cast()
    }

    /// What is live at a continuation: the word before it points to the list.
    pub unsafe fn live<'a>(self) -> LiveList<'a> {
        let list = *self.0.sub(1).cast::<*const Slot>();
        LiveList {
            framed: *list.add(1) != 0,
            places: std::slice::from_raw_parts(list.add(2), *list as usize),
        }
    }
}

/// An encoded [`Live`]: its length, whether there is a frame, and its places.
pub struct LiveList<'a> {
    framed: bool,
    places: &'a [Slot],
}

impl LiveList<'_> {
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.places.iter().copied().filter(|&place| place < 0)
    }

    fn registers(&self) -> impl Iterator<Item = Slot> {
        self.places.iter().copied().filter(|&place| place >= 0)
    }
}

/// An instruction's behaviour. Where `Then` is not [`Dispatch`], it is the instruction that follows, and one
/// handler runs both.
trait Op {
    unsafe fn run<Then: Op>(vm: Vm);
}

#[inline(never)]
unsafe fn handler<First: Op, Then: Op>(x: *mut Cell, ip: Ip, h: *mut Cell, e: *mut Cell, fuel: i64) {
    First::run::<Then>(Vm { x, ip, h, e, fuel })
}

/// Runs whatever instruction comes next.
struct Dispatch;

impl Op for Dispatch {
    #[inline(always)]
    unsafe fn run<Then: Op>(vm: Vm) {
        if cfg!(debug_assertions) {
            // Without tail calls, go back to the loop in `Housing::run`.
            vm.save().next = vm.ip;
        } else {
            ((*vm.ip.0).handler)(vm.x, vm.ip, vm.h, vm.e, vm.fuel)
        }
    }
}

/// An instruction that is all ordinary code.
macro_rules! slow_op {
    ($(#[$doc:meta])* $name:ident => $function:expr) => {
        $(#[$doc])*
        pub struct $name;

        impl Op for $name {
            #[inline(always)]
            unsafe fn run<Then: Op>(vm: Vm) {
                vm.slowly($function)
            }
        }
    };
}
use slow_op;

/// The state that handlers pass to each other.
#[derive(Clone, Copy)]
struct Vm {
    x: *mut Cell,
    ip: Ip,
    h: *mut Cell,
    e: *mut Cell,
    fuel: i64,
}

impl Vm {
    #[inline(always)]
    unsafe fn machine<'a>(self) -> &'a mut Machine {
        &mut *self.x.add(REGISTER_FILE).cast()
    }

    #[inline(always)]
    unsafe fn save<'a>(self) -> &'a mut Machine {
        let machine = self.machine();
        (machine.h, machine.e, machine.fuel) = (self.h, self.e, self.fuel);
        machine
    }

    #[inline(always)]
    fn of(machine: &Machine, ip: Ip) -> Self {
        Self { x: machine.x, ip, h: machine.h, e: machine.e, fuel: machine.fuel }
    }

    /// The value that an operand names.
    #[inline(always)]
    unsafe fn get(self, operand: usize) -> Cell {
        let slot = isize::from(self.ip.operand(operand));
        *select_unpredictable(slot < 0, self.e, self.x).offset(slot)
    }

    /// The register that an operand names.
    #[inline(always)]
    unsafe fn register(self, operand: usize) -> *mut Cell {
        self.x.offset(self.ip.operand(operand).into())
    }

    #[inline(always)]
    unsafe fn next<Then: Op>(self, words: usize) {
        Then::run::<Dispatch>(Self { ip: self.ip.past(words), ..self })
    }

    #[inline(always)]
    unsafe fn go(self, ip: Ip) {
        Dispatch::run::<Dispatch>(Self { ip, ..self })
    }

    #[inline(always)]
    unsafe fn fail(self) {
        choices::backtrack(self.x, self.ip, self.h, self.e, self.fuel)
    }

    /// Hands the same instruction to another handler.
    #[inline(always)]
    unsafe fn continue_as<Other: Op, Then: Op>(self) {
        handler::<Other, Then>(self.x, self.ip, self.h, self.e, self.fuel)
    }

    /// Hands over to ordinary code. The call is the handler's last, so its fast path needs no stack frame.
    #[inline(always)]
    unsafe fn slowly(self, slow: Slow) {
        #[inline(never)]
        unsafe fn through(x: *mut Cell, ip: Ip, h: *mut Cell, e: *mut Cell, fuel: i64, slow: Slow) {
            let vm = Vm { x, ip, h, e, fuel };
            let next = slow(vm.save(), ip);
            Dispatch::run::<Dispatch>(Vm::of(vm.machine(), next))
        }
        std::hint::cold_path();
        through(self.x, self.ip, self.h, self.e, self.fuel, slow)
    }

    #[inline(always)]
    unsafe fn bind(&mut self, variable: Cell, value: Cell) {
        if self.machine().bind_and_trail(variable, value) {
            std::hint::cold_path();
            self.machine().wake_soon(self.fuel);
            self.fuel = 0;
        }
    }

    #[inline(always)]
    unsafe fn pop_frame(&mut self) {
        self.machine().cp = *self.e.offset(CONTINUATION).cast();
        self.e = *self.e.offset(PREVIOUS).cast();
    }
}

impl Housing {
    /// Runs from the machine's `ip` until it stops.
    pub(crate) fn run(&mut self) {
        self.next = self.ip;
        while let Vm { x, ip, h, e, fuel } = Vm::of(self, self.next)
            && ip != Ip::NONE
        {
            // SAFETY: `ip` is an instruction of live code. Handlers reach the machine through `x` alone.
            unsafe { ((*ip.0).handler)(x, ip, h, e, fuel) };
        }
    }
}

impl Machine {
    /// The value that an operand of the instruction at `ip` names, resolved.
    #[inline(always)]
    unsafe fn operand(&self, ip: Ip, operand: usize) -> Cell {
        Vm::of(self, ip).get(operand).resolve()
    }

    /// Interrupts a clause at the instruction that ends at `end`, and whose last word lists what is live.
    unsafe fn interrupt_clause(&mut self, goal: Cell, end: Ip, resume: Ip) -> Ip {
        let live = end.live();
        if live.framed {
            self.cp = end;
        }
        self.interrupt(goal, live.registers(), resume)
    }
}

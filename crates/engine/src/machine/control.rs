//! What changes the flow of a proof from outside its code: interrupts, exceptions and cleanup handlers.

use std::ptr::null_mut;

use super::cell::Args;
use super::stacks::{CONTINUATION, Choice, FIRST_SLOT, PREVIOUS};
use super::{Cell, Machine, Outcome, Stop};
use crate::atoms::{Atom, Functor};
use crate::database::{Database, Rows, Scope};
use crate::dispatch::{Ip, REGISTERS, Slot, stubs};
use crate::host::Event;

impl Machine {
    /// Abandons the proof, and returns to the host with `event`.
    pub(crate) fn end(&mut self, event: Event) -> Ip {
        self.reset_stacks();
        self.event = Some(event);
        stubs::stop()
    }

    #[inline(always)]
    pub(crate) fn register(&self, index: usize) -> Cell {
        assert!(index < REGISTERS);
        // SAFETY: the index is in the register file.
        unsafe { *self.x.add(index) }
    }

    #[inline(always)]
    pub(crate) fn set_register(&mut self, index: usize, value: Cell) {
        assert!(index < REGISTERS);
        // SAFETY: the index is in the register file.
        unsafe { *self.x.add(index) = value }
    }

    /// The first registers, each resolved as it is read.
    #[inline(always)]
    pub(crate) fn arguments(&self, arity: usize) -> Args {
        assert!(arity < REGISTERS);
        Args { next: self.x, left: arity }
    }

    /// Lends `job` some rows along with the machine. It must leave the database as it is.
    #[inline(always)]
    pub(crate) fn with_rows<T>(
        &mut self,
        find: impl FnOnce(&mut Database) -> &mut Rows,
        job: impl FnOnce(&mut Self, &Rows) -> T,
    ) -> T {
        let rows = std::ptr::from_ref(find(&mut self.database));
        // SAFETY: rows lie outside the machine itself, and stay put while the database does not change.
        job(self, unsafe { &*rows })
    }

    /// Where a predicate goes on when it has succeeded, for one step.
    #[inline(always)]
    pub(crate) fn leave(&mut self) -> Ip {
        self.fuel -= 1;
        if self.fuel < 0 { stubs::proceed() } else { self.cp }
    }

    /// Has a called builtin end by going to `target`, with `arity` arguments in the registers.
    #[inline(always)]
    pub fn go_to(&mut self, target: Ip, arity: u32) -> Outcome {
        self.fuel -= 1;
        self.detour = Some(if self.fuel < 0 { self.safe_point(arity as usize, target) } else { target });
        Ok(true)
    }

    /// Loads the arguments of a goal of the library, and gives its code. It goes on at `self.cp`.
    pub(crate) fn enter_library(&mut self, goal: Cell) -> Ip {
        self.load_arguments(goal);
        let functor = goal.functor().expect("the machine calls only callable terms");
        let predicate = self.predicate(Scope::Library, functor);
        self.database[predicate].door.target()
    }

    pub(crate) fn load_arguments(&mut self, goal: Cell) {
        for (index, argument) in goal.args().enumerate() {
            self.set_register(index, argument);
        }
    }

    /// Runs a goal of the library in the middle of a clause, then restores `live` and goes on at `resume`.
    pub(crate) fn interrupt(&mut self, goal: Cell, live: impl Iterator<Item = Slot>, resume: Ip) -> Ip {
        let saved: Vec<Cell> =
            live.flat_map(|slot| [Cell::int(slot.into()), self.register(slot as usize)]).collect();
        let saved = self.compound(Atom::HIDDEN, &saved);
        self.push_frame(&[saved, Cell::opaque(resume.0), Cell::opaque(self.b0)]);
        self.cp = stubs::resume();
        self.enter_library(goal)
    }

    /// Leaves the frame that `interrupt` pushed.
    pub(crate) unsafe fn resume(&mut self) -> Ip {
        unsafe {
            let [saved, resume, b0] = [0, 1, 2].map(|index| *self.e.offset(FIRST_SLOT.into()).sub(index));
            let mut saved = saved.args();
            while let (Some(slot), Some(value)) = (saved.next().and_then(Cell::as_int), saved.next()) {
                self.set_register(slot as usize, value);
            }
            self.b0 = b0.address().cast();
            (self.cp, self.e) = (*self.e.offset(CONTINUATION).cast(), *self.e.offset(PREVIOUS).cast());
            self.detour.take().unwrap_or(Ip::from_opaque(resume))
        }
    }

    /// The goal `waker(List)`, for the attributed variables bound since the last time, if there are any.
    pub(crate) fn take_woken(&mut self, waker: &str) -> Option<Cell> {
        let from = std::mem::replace(&mut self.wake_from, null_mut());
        let (mut entry, mut woken) = (self.tr, Cell::NIL);
        while !from.is_null() && entry > from {
            // SAFETY: the trail is read from its top, an entry at a time.
            let variable = unsafe { *entry.sub(1) };
            entry = entry.wrapping_sub(if variable.is_var() { 1 } else { 2 });
            if let Some(attributes) = variable.is_var().then(|| self.attributes(variable)).flatten() {
                let pair = self.compound(Atom::MINUS, &[attributes, variable]);
                woken = self.cons(pair, woken);
            }
        }
        (woken != Cell::NIL).then(|| self.term(waker, &[woken]))
    }

    /// Has `goal` run when the current choice is cut or unwound.
    pub(crate) fn arm_cleanup(&mut self, goal: Cell) {
        self.cleanups.push((self.b, goal));
        self.cleanup_level = self.b;
    }

    /// Takes the newest cleanup handler, and gives its choice and its goal.
    pub(crate) fn disarm_cleanup(&mut self) -> (*mut Choice, Cell) {
        let newest = self.cleanups.pop().expect("a handler is armed");
        self.cleanup_level = self.cleanups.last().map_or(null_mut(), |&(level, _)| level);
        newest
    }

    /// Acts on a builtin's stop. `culprit` names it, and `again` is where it starts.
    #[cold]
    pub(crate) fn stop(&mut self, stop: Stop, culprit: Option<Functor>, again: Ip) -> Ip {
        match stop {
            Stop::Error(formal) => {
                let ball = self.error_ball(formal, culprit);
                self.throw(ball)
            }
            Stop::Throw(ball) => self.throw(ball),
            Stop::Limit(limit) => self.end(Event::Limit(limit)),
            Stop::Suspend => {
                self.ip = again;
                stubs::stop()
            }
            Stop::Delegate(goal) => self.enter_library(goal),
        }
    }

    pub(crate) fn error_ball(&mut self, formal: Cell, culprit: Option<Functor>) -> Cell {
        let mut context = self.variable();
        if let Some(culprit) = culprit.filter(|culprit| !self.atoms.text(culprit.name).starts_with('$')) {
            let culprit = self.indicator_term(culprit);
            context = self.compound(Atom::CONTEXT, &[culprit, context]);
        }
        self.compound(Atom::ERROR, &[formal, context])
    }

    /// Unwinds to the innermost running `catch/3`, whose code takes the ball from the first register.
    fn throw(&mut self, ball: Cell) -> Ip {
        let mut choice = self.b;
        // SAFETY: choices chain down to the bottom one, and a catching one has an argument.
        let catching = |choice: *mut Choice| unsafe {
            (*choice).catches && (*Choice::arguments(choice)).resolve().is_var()
        };
        while choice != self.bottom() && choice != self.cleanup_level && !catching(choice) {
            // SAFETY: as above.
            choice = unsafe { Choice::previous(choice) };
        }
        if choice == self.bottom() {
            return match self.export(ball) {
                Ok(ball) => self.end(Event::Error(ball)),
                Err(stop) => self.stop(stop, None, Ip::NONE),
            };
        }
        let recovery = self.record(ball).and_then(|ball| {
            self.b = choice;
            let alternative = self.restore_choice();
            self.tables.unwind(choice as usize);
            self.bags.truncate(self.bags.partition_point(|bag| bag.level < choice as usize));
            // SAFETY: this is not the bottom choice.
            self.b = unsafe { Choice::previous(choice) };
            self.wake_from = null_mut();
            let ball = self.load(ball.cells())?;
            if choice == self.cleanup_level {
                let (_, cleanup) = self.disarm_cleanup();
                return Err(self.delegate("$clean_up_and_throw", &[cleanup, ball]));
            }
            self.set_register(0, ball);
            Ok(alternative.past(1))
        });
        recovery.unwrap_or_else(|stop| self.stop(stop, None, Ip::NONE))
    }
}

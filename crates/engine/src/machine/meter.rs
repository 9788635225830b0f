//! Limits on steps, memory and output, and the safe points that enforce them.
//!
//! A step is a call, an exit or a retry, and builtins pay a step for every few cells that they touch.
//! The machine runs on a slice of fuel at a time, and all its housekeeping happens between slices.

use super::{Machine, Stop};
use crate::atoms::Atoms;
use crate::builtins::Bag;
use crate::dispatch::{Ip, stubs};
use crate::host::{Event, Limit, Limits};

const SLICE: i64 = 8192;
pub const CELLS_PER_STEP: usize = 8;
/// The heap grows by at least this much between collections.
const NURSERY: usize = 4 << 20;
/// The limit on the stacks where the host sets none.
const DEFAULT_STACKS: usize = 2 << 30;
/// Anything smaller than this many cells is built without a look at the limit.
const SMALL: usize = 256;

pub struct Meter {
    limits: Limits,
    /// Well below the size of any one region, which therefore never overflows within a slice.
    stack_limit: usize,
    steps: u64,
    /// The fuel that this slice started with.
    granted: i64,
    output: usize,
    /// The bytes of atoms, clauses and code that are not the request's doing.
    pub(super) baseline: usize,
    /// The heap size that starts the next collection.
    collect_at: usize,
    /// The bytes of atoms and code after the last sweep, and of those loaded since.
    pub(super) swept: usize,
    always_collect: bool,
}

impl Meter {
    pub fn new(region: usize) -> Self {
        let stack_limit = DEFAULT_STACKS.min(region / 2);
        Self {
            limits: Limits::default(),
            stack_limit,
            steps: 0,
            granted: 0,
            output: 0,
            baseline: 0,
            collect_at: NURSERY.min(stack_limit / 2),
            swept: 0,
            always_collect: false,
        }
    }
}

impl Machine {
    pub(crate) fn start_meter(&mut self, limits: Limits) {
        let Meter { swept, always_collect, .. } = self.meter;
        let fresh = Meter::new(self.heap.capacity());
        self.meter = Meter { limits, swept, always_collect, baseline: self.stored_bytes(), ..fresh };
        if limits.memory != usize::MAX {
            self.meter.stack_limit = limits.memory.min(self.heap.capacity() / 2);
            self.meter.collect_at = NURSERY.min(self.meter.stack_limit / 2);
        }
        (self.fuel, self.banked) = (0, 0);
        self.refuel();
    }

    /// Gives the steps that the request took, and returns the memory that it no longer needs.
    pub(crate) fn stop_meter(&mut self) -> u64 {
        self.refuel();
        self.sweep_if_due();
        // Too little work to have touched many pages is not worth four system calls.
        if self.meter.steps > SLICE as u64 / 4 {
            self.release_pages();
        }
        self.meter.steps
    }

    /// Makes every call and exit a safe point with a collection, to test the collector.
    pub(crate) fn always_collect(&mut self) {
        self.meter.always_collect = true;
    }

    pub fn steps(&self) -> u64 {
        self.meter.steps.saturating_add_signed(self.meter.granted - self.fuel - self.banked)
    }

    pub fn steps_left(&self) -> u64 {
        self.meter.limits.steps.saturating_sub(self.steps())
    }

    #[inline(always)]
    pub fn charge(&mut self, steps: usize) {
        self.fuel -= steps.min(1 << 40) as i64;
    }

    #[inline(always)]
    pub fn charge_cells(&mut self, cells: usize) {
        self.charge(cells / CELLS_PER_STEP);
    }

    /// For a builtin that works in pieces: once the slice is spent, checks the limits and suspends it.
    pub fn pause_if_due(&mut self) -> Result<(), Stop> {
        if self.fuel + self.banked >= 0 {
            return Ok(());
        }
        self.refuel();
        Err(self.exceeded().map_or_else(|| self.suspend(Event::Paused), Stop::Limit))
    }

    /// Checks that `cells` more fit within the memory limit, and charges for filling them.
    #[inline(always)]
    pub fn make_room(&mut self, cells: usize) -> Result<(), Stop> {
        if cells >= SMALL && cells > self.room() / 8 {
            return Err(Stop::OUT_OF_MEMORY);
        }
        self.charge(cells.div_ceil(CELLS_PER_STEP));
        Ok(())
    }

    /// The bytes that the request may still take.
    pub fn room(&self) -> usize {
        let stacks = self.stack_bytes() + self.bags.last().map_or(0, Bag::bytes_with_outer);
        let stored = self.stored_bytes().saturating_sub(self.meter.baseline);
        let names = Atoms::CAPACITY.saturating_sub(self.atoms.bytes());
        self.meter
            .stack_limit
            .saturating_sub(stacks)
            .min(self.meter.limits.memory.saturating_sub(stacks + stored))
            .min(names)
    }

    /// Runs `job`, which loads what the host stores: that is not the request's memory, nor its steps.
    #[inline]
    pub(crate) fn unmetered<T>(&mut self, job: impl FnOnce(&mut Self) -> T) -> T {
        let (stored, atoms, fuel) = (self.stored_bytes(), self.atoms.bytes(), self.fuel);
        let limit = std::mem::replace(&mut self.meter.limits.memory, usize::MAX);
        let stack_limit = std::mem::replace(&mut self.meter.stack_limit, self.heap.capacity() / 2);
        let result = job(self);
        self.meter.baseline = (self.meter.baseline + self.stored_bytes()).saturating_sub(stored);
        self.meter.swept += self.atoms.bytes() - atoms;
        (self.meter.limits.memory, self.meter.stack_limit, self.fuel) = (limit, stack_limit, fuel);
        result
    }

    /// Adds to the program's output, up to the limit.
    pub fn write_output(&mut self, text: &str) -> Result<(), Stop> {
        let fits = text.floor_char_boundary(self.output_room());
        self.output.push_str(&text[..fits]);
        self.meter.output += fits;
        self.charge_cells(fits);
        if fits < text.len() { Err(Stop::Limit(Limit::Output)) } else { Ok(()) }
    }

    /// The bytes of output that the request may still write.
    pub fn output_room(&self) -> usize {
        self.meter.limits.output - self.meter.output
    }

    pub(super) fn stack_bytes(&self) -> usize {
        self.heap.used(self.h)
            + self.frames.used(self.frames_top())
            + self.choices.used(self.b)
            + self.trail.used(self.tr)
    }

    #[inline]
    pub(super) fn stored_bytes(&self) -> usize {
        self.atoms.bytes() + self.database.bytes() + self.code.bytes() + self.tables.bytes
    }

    /// Out of fuel at a call or an exit, with `arity` registers live. Gives where to go on.
    #[cold]
    pub(crate) fn safe_point(&mut self, arity: usize, resume: Ip) -> Ip {
        let spent = self.fuel + self.banked < 0;
        (self.fuel, self.banked) = (self.fuel + self.banked, 0);
        if let Some(goal) = self.take_woken("$wake_all") {
            return self.interrupt(goal, 0..arity as i16, resume);
        }
        if !spent {
            return resume;
        }
        self.refuel();
        if self.heap.used(self.h) > self.meter.collect_at || self.room() == 0 || self.meter.always_collect {
            self.collect(arity);
            // Collections grow rarer as what they must trace grows, and never crowd a full heap.
            let (live, room) = (self.stack_bytes(), self.room());
            if room < live / 16 {
                return self.end(Event::Limit(Limit::Memory));
            }
            self.meter.collect_at = self.heap.used(self.h) + (2 * live).max(NURSERY).min(room / 2);
        }
        self.ip = resume;
        self.sweep_if_due();
        match self.exceeded() {
            Some(limit) => self.end(Event::Limit(limit)),
            None => {
                self.event = Some(Event::Paused);
                stubs::stop()
            }
        }
    }

    fn exceeded(&self) -> Option<Limit> {
        if self.meter.steps > self.meter.limits.steps {
            return Some(Limit::Steps);
        }
        (self.room() == 0).then_some(Limit::Memory)
    }

    fn refuel(&mut self) {
        self.meter.steps = self.steps();
        let left = self.meter.limits.steps.saturating_sub(self.meter.steps);
        self.meter.granted = if self.meter.always_collect { 0 } else { left.min(SLICE as u64) as i64 };
        (self.fuel, self.banked) = (self.meter.granted, 0);
    }
}

//! Where each variable is, as the code of a clause goes along.
//!
//! A value starts in a register, if it can in the one that the next call wants it in. It moves to the frame
//! only when a call or a choice is about to lose it, so a path that makes neither has no frame.

use foldhash::HashMap;

use super::steps::{Arg, Var, VarSet};
use super::{Purpose, Unit};
use crate::dispatch::{Instruction, Live, REGISTERS, SCRATCH, Slot};
use crate::machine::stacks::FIRST_SLOT;

const MOST_SLOTS: usize = 16_000;

#[derive(Clone, Default)]
pub struct State {
    /// The variables that have a value and are still needed. Several may share a place.
    pub places: Vec<(Var, Slot)>,
    pub framed: bool,
    /// Whether an attributed variable may have been bound since the last wake-up.
    pub unsettled: bool,
    /// Roughly the cells built, or the work done, since the last step was paid.
    pub unpaid: usize,
}

/// What comes after a step.
#[derive(Clone, Copy)]
pub struct After<'a> {
    pub live: &'a VarSet,
    /// The arguments of the next call.
    pub call: &'a [Arg],
}

pub struct Generator<'u, 'm> {
    pub unit: &'u mut Unit<'m>,
    pub state: State,
    /// False after a step that never goes on.
    pub reachable: bool,
    /// Registers that hold parts of the current step.
    pub temporaries: Vec<Slot>,
    /// Each variable has its own slot, so a slot that an older choice needs is never given another value.
    slots: HashMap<Var, Slot>,
    start: usize,
    overflowed: bool,
}

pub fn is_register(place: Slot) -> bool {
    (0..REGISTERS as Slot).contains(&place)
}

impl State {
    pub fn place(&self, var: Var) -> Option<Slot> {
        self.places.iter().find(|&&(other, _)| other == var).map(|&(_, place)| place)
    }

    pub fn keep(&mut self, live: &VarSet) {
        self.places.retain(|&(var, _)| live.contains(var));
    }
}

impl<'u, 'm> Generator<'u, 'm> {
    /// Starts where the first `registers` variables are in the registers of their numbers.
    pub fn new(unit: &'u mut Unit<'m>, registers: Var) -> Self {
        let state =
            State { places: (0..registers).map(|var| (var, var as Slot)).collect(), ..State::default() };
        Self {
            start: unit.out.len(),
            unit,
            state,
            reachable: true,
            temporaries: Vec::new(),
            slots: HashMap::default(),
            overflowed: false,
        }
    }

    /// Fills in the size of the frame.
    pub fn finish(self) -> Result<(), crate::machine::Stop> {
        if self.overflowed || self.slots.len() > MOST_SLOTS {
            return Err(self.unit.too_large());
        }
        for instruction in &mut self.unit.out[self.start..] {
            if let Instruction::Allocate(size) = instruction {
                *size = self.slots.len() as Slot;
            }
        }
        Ok(())
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.unit.emit(instruction);
    }

    /// The place of an argument. A variable with no value yet is made.
    pub fn operand(&mut self, arg: Arg, after: After<'_>) -> Slot {
        match arg {
            Arg::Const(value) => {
                self.unit.machine.pooled(value, self.unit.purpose != Purpose::Query).unwrap_or_else(|| {
                    let register = self.temporary(after);
                    self.emit(Instruction::Constant(register, value));
                    register
                })
            }
            Arg::Var(var) => self.state.place(var).unwrap_or_else(|| {
                let register = self.define(var, after);
                self.emit(Instruction::Fresh(register));
                register
            }),
        }
    }

    pub fn temporary(&mut self, after: After<'_>) -> Slot {
        let register = self.free_register(None, after, |_| true, true);
        self.temporaries.push(register);
        register
    }

    /// A register for a variable, which holds nothing that the step still reads.
    pub fn define(&mut self, var: Var, after: After<'_>) -> Slot {
        let register = self.free_register(Some(var), after, |_| true, true);
        self.state.places.push((var, register));
        register
    }

    /// A register for a variable that the step's last instruction writes, after it has read all it needs.
    pub fn result(&mut self, var: Var, after: After<'_>) -> Slot {
        if !after.live.contains(var) {
            return SCRATCH;
        }
        let register = self.free_register(Some(var), after, |other| after.live.contains(other), false);
        self.state.places.push((var, register));
        register
    }

    fn free_register(
        &mut self,
        var: Option<Var>,
        after: After<'_>,
        needed: impl Fn(Var) -> bool,
        temporaries: bool,
    ) -> Slot {
        let mut taken = VarSet::default();
        let places = self.state.places.iter().filter(|&&(other, _)| needed(other)).map(|&(_, place)| place);
        let temporaries = self.temporaries.iter().copied().filter(|_| temporaries);
        places
            .chain(temporaries)
            .filter(|&place| is_register(place))
            .for_each(|register| taken.insert(register as Var));
        let wanted = var.and_then(|var| after.call.iter().position(|&arg| arg == Arg::Var(var)));
        let free = wanted
            .into_iter()
            .chain(after.call.len()..SCRATCH as usize)
            .find(|&register| !taken.contains(register as Var));
        self.overflowed |= free.is_none();
        free.map_or(SCRATCH, |register| register as Slot)
    }

    pub fn slot_of(&mut self, var: Var) -> Slot {
        let next = FIRST_SLOT - self.slots.len().min(MOST_SLOTS) as Slot;
        *self.slots.entry(var).or_insert(next)
    }

    pub fn allocate(&mut self) {
        if !std::mem::replace(&mut self.state.framed, true) {
            self.emit(Instruction::Allocate(0));
        }
    }

    /// Makes sure that there is a frame, and moves these variables into it.
    pub fn spill(&mut self, live: &VarSet) {
        self.allocate();
        for index in 0..self.state.places.len() {
            let (var, from) = self.state.places[index];
            if live.contains(var) && is_register(from) {
                let to = self.slot_of(var);
                self.emit(Instruction::Save { to, from });
                self.state
                    .places
                    .iter_mut()
                    .filter(|(other, place)| *place == from && live.contains(*other))
                    .for_each(|(_, place)| *place = to);
            }
        }
    }

    /// All that holds a value at this point.
    pub fn live(&self) -> Live {
        let places =
            self.state.places.iter().map(|&(_, place)| place).chain(self.temporaries.iter().copied());
        Live {
            framed: self.state.framed,
            places: places.filter(|&place| place < REGISTERS as Slot).collect(),
        }
    }

    /// Gives each register the value that its source has now, whatever the overlaps.
    pub fn move_all(&mut self, mut moves: Vec<(Slot, Slot)>) {
        moves.retain(|(to, from)| to != from);
        while let Some(&(blocked, _)) = moves.first() {
            match moves.iter().position(|&(to, _)| moves.iter().all(|&(_, from)| from != to)) {
                Some(index) => {
                    let (to, from) = moves.remove(index);
                    self.emit(Instruction::Move { to, from });
                }
                None => {
                    self.emit(Instruction::Move { to: SCRATCH, from: blocked });
                    moves
                        .iter_mut()
                        .filter(|(_, from)| *from == blocked)
                        .for_each(|(_, from)| *from = SCRATCH);
                }
            }
        }
    }
}

//! Frames, choices and the trail.
//!
//! A frame grows up to its own address: below it lie the previous frame, the continuation, and the slots.
//! A trail entry is the address of a variable, or an old value and then its address plus one.

use std::ptr::null_mut;

use super::cell::REF;
use super::{Cell, Machine};
use crate::dispatch::{Ip, stubs};

/// The offsets in a frame of the previous frame, the continuation and the first slot.
pub const PREVIOUS: isize = -1;
pub const CONTINUATION: isize = -2;
pub const FIRST_SLOT: i16 = -3;

/// A place to go back to. Its saved arguments lie just before it, and the previous choice before them.
#[repr(C)]
pub struct Choice {
    pub alternative: Ip,
    pub e: *mut Cell,
    /// The continuation, which also says which slots of `e` are live.
    pub cp: Ip,
    pub h: *mut Cell,
    pub tr: *mut Cell,
    /// The end of the frames that this and all older choices need.
    pub frames_top: *mut Cell,
    pub arity: u32,
    /// Made by `catch/3`. Its one argument is a variable, bound while the proof is outside the goal.
    pub catches: bool,
}

impl Choice {
    #[inline(always)]
    pub unsafe fn arguments(choice: *mut Self) -> *mut Cell {
        unsafe { choice.cast::<Cell>().sub((*choice).arity as usize) }
    }

    #[inline(always)]
    pub unsafe fn previous(choice: *mut Self) -> *mut Self {
        unsafe { Self::arguments(choice).cast::<Self>().sub(1) }
    }
}

impl Machine {
    /// Abandons the proof. Only the frozen heap stays.
    pub(crate) fn reset_stacks(&mut self) {
        (self.h, self.hb, self.e, self.tr) =
            (self.frozen, self.frozen, self.frames.base(), self.trail.base());
        (self.b, self.b0) = (self.bottom(), self.bottom());
        (self.ip, self.cp) = (stubs::exhausted(), stubs::exhausted());
        (self.cleanup_level, self.wake_from, self.detour) = (null_mut(), null_mut(), None);
        self.cleanups.clear();
        self.bags.clear();
        self.tables.unwind(0);
        self.watched = Cell::NIL;
        let Self { ip: alternative, e, cp, h, tr, .. } = *self;
        // SAFETY: the bottom choice is the start of its region.
        unsafe {
            self.b.write(Choice { alternative, e, cp, h, tr, frames_top: e, arity: 0, catches: false })
        };
    }

    /// Forgets global variables and the rest of the heap.
    pub(crate) fn thaw(&mut self) {
        self.globals.clear();
        self.frozen = self.heap.base();
        self.attributed = false;
        self.reset_stacks();
    }

    pub(super) fn release_pages(&mut self) {
        self.heap.release_above(self.h);
        self.frames.release_above(self.frames_top());
        self.choices.release_above(self.b.wrapping_add(1));
        self.trail.release_above(self.tr);
        self.scratch = Default::default();
    }

    /// The choice that ends the proof.
    pub(crate) fn bottom(&self) -> *mut Choice {
        self.choices.base().cast()
    }

    /// Names the current choice. Later choices have higher levels.
    pub fn level(&self) -> usize {
        self.b as usize
    }

    #[inline(always)]
    pub(crate) fn frames_top(&self) -> *mut Cell {
        // SAFETY: there is always a choice.
        self.e.max(unsafe { (*self.b).frames_top })
    }

    /// Pushes a frame that holds `slots`, and that goes on at `self.cp`.
    pub(crate) fn push_frame(&mut self, slots: &[Cell]) {
        // SAFETY: safe points keep the stack far from the end of its region.
        unsafe {
            let frame = self.frames_top().add(2 + slots.len());
            *frame.offset(PREVIOUS).cast() = self.e;
            *frame.offset(CONTINUATION).cast() = self.cp;
            for (index, &value) in slots.iter().enumerate() {
                *frame.offset(FIRST_SLOT.into()).sub(index) = value;
            }
            self.e = frame;
        }
    }

    /// Pushes a choice with room for `arity` arguments, and gives their address for the caller to fill.
    #[inline(always)]
    pub(crate) unsafe fn push_choice(
        &mut self,
        arity: usize,
        alternative: Ip,
        e: *mut Cell,
        h: *mut Cell,
    ) -> *mut Cell {
        unsafe {
            let arguments = self.b.add(1).cast::<Cell>();
            let frames_top = e.max((*self.b).frames_top);
            self.b = arguments.add(arity).cast();
            let (cp, tr, arity) = (self.cp, self.tr, arity as u32);
            self.b.write(Choice { alternative, e, cp, h, tr, frames_top, arity, catches: false });
            self.hb = h;
            arguments
        }
    }

    /// Goes back to the state of the current choice, which stays, and gives its alternative.
    pub(crate) fn restore_choice(&mut self) -> Ip {
        // SAFETY: there is always a choice.
        let Choice { alternative, e, cp, h, tr, .. } = unsafe { self.b.read() };
        self.undo_to(tr);
        (self.e, self.cp, self.h) = (e, cp, h.max(self.frozen));
        self.hb = self.h;
        alternative
    }

    #[inline(always)]
    pub(crate) fn undo_to(&mut self, mark: *mut Cell) {
        let mut top = self.tr;
        // SAFETY: entries hold addresses of heap cells, and the collector keeps them true.
        unsafe {
            while top > mark {
                top = top.sub(1);
                let entry = *top;
                if entry.is_var() {
                    *entry.untagged(REF) = entry;
                } else {
                    top = top.sub(1);
                    *entry.address() = *top;
                }
            }
        }
        self.tr = top;
    }

    /// Binds an unbound variable, and says whether it may have attributes: see `wake_soon`.
    #[inline(always)]
    pub(crate) unsafe fn bind_and_trail(&mut self, variable: Cell, value: Cell) -> bool {
        unsafe {
            let address = variable.untagged(REF);
            *address = value;
            if address >= self.hb {
                return false;
            }
            let top = self.tr;
            *top = variable;
            self.tr = top.add(1);
            // An attributed variable is always below `hb`.
            *address.add(1) == Cell::ATTRIBUTES
        }
    }

    /// Notes that the newest trail entry needs waking, and banks `fuel` so that the next call does it.
    #[inline(always)]
    pub(crate) fn wake_soon(&mut self, fuel: i64) {
        let entry = self.tr.wrapping_sub(1);
        if self.wake_from.is_null() || entry < self.wake_from {
            self.wake_from = entry;
        }
        self.banked += fuel;
    }

    /// Binds a resolved, unbound variable to a term that is not a variable.
    #[inline(always)]
    pub fn bind(&mut self, variable: Cell, value: Cell) {
        assert!(variable.is_var());
        // SAFETY: a variable points to a heap cell.
        if unsafe { self.bind_and_trail(variable, value) } {
            self.wake_soon(self.fuel);
            self.fuel = 0;
        }
    }

    /// Replaces an argument of a compound until backtracking.
    pub fn set_argument(&mut self, term: Cell, index: usize, value: Cell) {
        assert!(index < term.args().len());
        // SAFETY: the term has that argument.
        unsafe { self.assign(term.args().next.add(index), value) }
    }

    /// Replaces an argument of a compound for good. Backtracking must not change `value`: pass a copy.
    pub fn set_argument_for_good(&mut self, term: Cell, index: usize, value: Cell) {
        assert!(index < term.args().len());
        if value.is_pointer() {
            self.freeze();
        }
        // SAFETY: the term has that argument.
        unsafe { *term.args().next.add(index) = value };
    }

    /// Keeps all that is on the heap now from being discarded by backtracking.
    pub fn freeze(&mut self) {
        (self.frozen, self.hb) = (self.h, self.h);
    }

    unsafe fn assign(&mut self, address: *mut Cell, value: Cell) {
        unsafe {
            if address < self.hb {
                *self.tr = *address;
                *self.tr.add(1) = Cell::pointing(1, address);
                self.tr = self.tr.add(2);
            }
            *address = value;
        }
    }

    /// Where the attributes of the variable at `address` are, if it has ever had any.
    #[inline(always)]
    pub(super) fn attribute_cell(&self, address: *mut Cell) -> Option<*mut Cell> {
        let header = address.wrapping_add(1);
        // SAFETY: the cell after a variable is never a raw word, and this one is on the heap.
        (header < self.h && unsafe { *header } == Cell::ATTRIBUTES).then(|| header.wrapping_add(1))
    }

    /// The attributes of a variable, unless it has none.
    pub fn attributes(&self, variable: Cell) -> Option<Cell> {
        assert!(variable.is_var());
        // SAFETY: `attribute_cell` gives a heap cell.
        let attributes = self.attribute_cell(variable.address()).map(|cell| unsafe { *cell })?;
        (attributes != Cell::NIL).then(|| attributes.resolve())
    }

    /// Gives an unbound variable attributes until backtracking. The empty list means none.
    pub fn set_attributes(&mut self, variable: Cell, attributes: Cell) {
        assert!(variable.is_var());
        // SAFETY: both arms write heap cells that belong to the variable.
        unsafe {
            match self.attribute_cell(variable.address()) {
                Some(cell) => self.assign(cell, attributes),
                None => {
                    let attributed = self.variable();
                    self.push_cells(&[Cell::ATTRIBUTES, attributes]);
                    self.bind_and_trail(variable, attributed);
                    (self.hb, self.attributed) = (self.h, true);
                }
            }
        }
    }
}

//! The heap collector: mark, then slide.
//!
//! Sliding keeps cells in order, so choices' heap marks and variables' ages stay valid. A cell's new place
//! is the number of marked cells below it, read from the mark bits.

use super::cell::{BLOB_HEADER, BOXED, LIST, REF, STRUCT};
use super::stacks::{CONTINUATION, Choice, PREVIOUS};
use super::{Cell, Machine};
use crate::dispatch::Ip;

/// A set of cells of one stack.
struct Bitmap {
    base: *mut Cell,
    words: Vec<u64>,
}

impl Bitmap {
    fn new(base: *mut Cell, top: *mut Cell) -> Self {
        Self { base, words: vec![0; (top as usize - base as usize) / 8 / 64 + 1] }
    }

    #[inline(always)]
    fn locate(&self, address: *mut Cell) -> (usize, u64) {
        let index = (address as usize - self.base as usize) / 8;
        (index / 64, 1 << (index % 64))
    }

    /// Adds a cell, and says whether it is new.
    #[inline(always)]
    fn insert(&mut self, address: *mut Cell) -> bool {
        let (word, bit) = self.locate(address);
        let word = &mut self.words[word];
        let new = *word & bit == 0;
        *word |= bit;
        new
    }

    fn contains(&self, address: *mut Cell) -> bool {
        let (word, bit) = self.locate(address);
        self.words[word] & bit != 0
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(*mut Cell)) {
        for (index, mut word) in self.words.iter().copied().enumerate() {
            while word != 0 {
                visit(self.base.wrapping_add(index * 64 + word.trailing_zeros() as usize));
                word &= word - 1;
            }
        }
    }
}

struct Marker {
    live: Bitmap,
    top: *mut Cell,
    pending: Vec<Cell>,
}

impl Marker {
    /// Marks all that a term reaches.
    unsafe fn mark(&mut self, term: Cell) {
        let mut next = Some(term).filter(|term| term.is_pointer());
        while let Some(term) = next {
            let address = term.address();
            // Later arguments are put aside first, so that a long list keeps the work list short.
            unsafe {
                match term.tag() {
                    REF => {
                        self.keep(address);
                        if address.add(1) < self.top && *address.add(1) == Cell::ATTRIBUTES {
                            self.pending.push(Cell::pointing(STRUCT, address.add(1)));
                        }
                    }
                    LIST => {
                        self.keep(address.add(1));
                        self.keep(address);
                    }
                    _ if !self.live.insert(address) => {}
                    BOXED => (1..=(*address).blob_words())
                        .for_each(|index| _ = self.live.insert(address.add(index))),
                    _ => (1..=term.args().len()).rev().for_each(|index| self.keep(address.add(index))),
                }
            }
            next = self.pending.pop();
        }
    }

    #[inline(always)]
    unsafe fn keep(&mut self, address: *mut Cell) {
        let content = unsafe { *address };
        if self.live.insert(address) && content.is_pointer() {
            self.pending.push(content);
        }
    }
}

/// Where each marked cell goes.
struct Destinations {
    live: Bitmap,
    /// For each word of the bitmap, the marked cells before it.
    before: Vec<u32>,
}

impl Destinations {
    fn new(live: Bitmap) -> Self {
        let count = |total: &mut u32, word: &u64| Some(std::mem::replace(total, *total + word.count_ones()));
        Self { before: live.words.iter().scan(0, count).collect(), live }
    }

    #[inline(always)]
    fn of(&self, address: *mut Cell) -> *mut Cell {
        let (word, bit) = self.live.locate(address);
        self.live
            .base
            .wrapping_add((self.before[word] + (self.live.words[word] & (bit - 1)).count_ones()) as usize)
    }

    #[inline(always)]
    fn moved(&self, cell: Cell) -> Cell {
        if cell.is_pointer() { Cell::pointing(cell.tag(), self.of(cell.address())) } else { cell }
    }
}

impl Machine {
    /// Collects the heap at a safe point, where the first `arity` registers are live.
    pub(super) fn collect(&mut self, arity: usize) {
        // SAFETY: at a safe point the roots below are all the cells in use, and each is a valid term.
        unsafe {
            let choices = self.choices_oldest_first();
            let slots = self.live_slots(&choices);
            let mut marker =
                Marker { live: Bitmap::new(self.heap.base(), self.h), top: self.h, pending: Vec::new() };
            self.for_each_root(arity, &choices, &slots, |root| marker.mark(*root));
            let entries = self.needed_trail(&choices, &mut marker);

            let destinations = Destinations::new(marker.live);
            self.for_each_root(arity, &choices, &slots, |root| *root = destinations.moved(*root));
            self.rewrite_trail(&choices, &entries, &destinations);
            for &choice in &choices {
                (*choice).h = destinations.of((*choice).h);
            }
            self.frozen = destinations.of(self.frozen);
            self.h = slide(&destinations);
            self.hb = if self.attributed { self.h } else { (*self.b).h.max(self.frozen) };
        }
    }

    unsafe fn choices_oldest_first(&self) -> Vec<*mut Choice> {
        let older =
            |&choice: &*mut Choice| (choice != self.bottom()).then(|| unsafe { Choice::previous(choice) });
        let mut choices: Vec<_> = std::iter::successors(Some(self.b), older).collect();
        choices.reverse();
        choices
    }

    /// The slots that some continuation will read. A frame may be reached by several, each with its own.
    unsafe fn live_slots(&self, choices: &[*mut Choice]) -> Bitmap {
        let [mut slots, mut seen] = [(); 2].map(|()| Bitmap::new(self.frames.base(), self.frames_top()));
        unsafe {
            let continuations = choices.iter().map(|&choice| ((*choice).e, (*choice).cp));
            for (mut frame, mut continuation) in continuations.chain([(self.e, self.cp)]) {
                while frame != self.frames.base() {
                    continuation.live().slots().for_each(|slot| _ = slots.insert(frame.offset(slot.into())));
                    if !seen.insert(frame) {
                        break;
                    }
                    (frame, continuation) =
                        (*frame.offset(PREVIOUS).cast(), *frame.offset(CONTINUATION).cast::<Ip>());
                }
            }
        }
        slots
    }

    unsafe fn for_each_root(
        &mut self,
        arity: usize,
        choices: &[*mut Choice],
        slots: &Bitmap,
        mut visit: impl FnMut(&mut Cell),
    ) {
        unsafe {
            (0..arity).for_each(|index| visit(&mut *self.x.add(index)));
            slots.for_each(|slot| visit(&mut *slot));
            for &choice in choices {
                (0..(*choice).arity as usize)
                    .for_each(|index| visit(&mut *Choice::arguments(choice).add(index)));
            }
        }
        visit(&mut self.watched);
        self.globals.values_mut().chain(self.cleanups.iter_mut().map(|(_, goal)| goal)).for_each(visit);
    }

    /// The last cells of the trail entries that backtracking may need. Marks the old values among them.
    unsafe fn needed_trail(&self, choices: &[*mut Choice], marker: &mut Marker) -> Bitmap {
        let mut needed = Bitmap::new(self.trail.base(), self.tr);
        let mut top = self.tr;
        for &choice in choices.iter().rev() {
            unsafe {
                let survives = (*choice).h.max(self.frozen);
                // Of the assignments to one cell since a choice, only the first need be undone.
                let mut assigned = foldhash::HashMap::default();
                while top > (*choice).tr {
                    let last = top.sub(1);
                    top = top.sub(if (*last).is_var() { 1 } else { 2 });
                    if (*last).address() >= survives {
                    } else if (*last).is_var() {
                        needed.insert(last);
                    } else {
                        assigned.insert(*last, last);
                    }
                }
                for last in assigned.into_values() {
                    needed.insert(last);
                    marker.mark(*last.sub(1));
                }
            }
        }
        needed
    }

    unsafe fn rewrite_trail(
        &mut self,
        choices: &[*mut Choice],
        needed: &Bitmap,
        destinations: &Destinations,
    ) {
        let mut top = self.trail.base();
        let mut choices = choices.iter().copied().peekable();
        unsafe {
            needed.for_each(|last| {
                while let Some(choice) = choices.next_if(|&choice| (*choice).tr <= last) {
                    (*choice).tr = top;
                }
                let entry = *last;
                if destinations.live.contains(entry.address()) {
                    if !entry.is_var() {
                        *top = destinations.moved(*last.sub(1));
                        top = top.add(1);
                    }
                    *top = destinations.moved(entry);
                    top = top.add(1);
                }
            });
            choices.for_each(|choice| (*choice).tr = top);
        }
        self.tr = top;
    }
}

/// Moves the marked cells down, and gives the new top of the heap.
unsafe fn slide(destinations: &Destinations) -> *mut Cell {
    let (mut top, mut raw_words) = (destinations.live.base, 0);
    destinations.live.for_each(|address| unsafe {
        let cell = *address;
        if raw_words > 0 {
            raw_words -= 1;
            *top = cell;
        } else {
            raw_words = if cell.tag() == BLOB_HEADER { cell.blob_words() } else { 0 };
            *top = destinations.moved(cell);
        }
        top = top.add(1);
    });
    top
}

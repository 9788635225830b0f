//! Freeing atoms, code and old versions of predicates once nothing refers to them.
//!
//! Nothing moves, so the search is conservative: any word that looks like a reference is one.

use super::cell::{ATOM, FUNCTOR};
use super::{Cell, Machine};
use crate::dispatch::REGISTER_FILE;

/// Garbage below this many bytes is not worth a sweep.
const LEAST_GARBAGE: usize = 128 << 10;

/// The atoms in use.
pub struct Marks(Vec<bool>);

impl Marks {
    pub fn scan(&mut self, words: &[Cell]) {
        for word in words.iter().filter(|word| matches!(word.tag(), ATOM | FUNCTOR)) {
            if let Some(used) = self.0.get_mut(word.header_functor().name.0 as usize) {
                *used = true;
            }
        }
    }
}

impl Machine {
    /// Sweeps when what may be garbage has grown to a good part of what the sweep must read.
    pub(super) fn sweep_if_due(&mut self) {
        let made = (self.atoms.bytes() + self.code.bytes()).saturating_sub(self.meter.swept);
        let suspect = made + self.database.discarded_bytes();
        let to_read = self.stored_bytes().saturating_sub(suspect) + self.stack_bytes();
        if suspect > LEAST_GARBAGE + to_read / 2 || suspect > (2 * LEAST_GARBAGE).max(self.room()) {
            self.sweep();
        }
    }

    fn sweep(&mut self) {
        let frames = self.frames.words(self.frames_top());
        let choices = self.choices.words(self.b.wrapping_add(1));
        self.database.drop_retired(choices);
        let running = frames
            .iter()
            .chain(choices)
            .chain(self.tables.waiting_words())
            .map(|word| word.address() as usize);
        let entries = self.database.entries().chain([self.ip, self.cp]).map(|ip| ip.0 as usize);
        self.code.sweep(running.chain(entries));

        let mut marks = Marks(vec![false; self.atoms.count()]);
        // SAFETY: the register file is mapped, and any bits are a word.
        let registers = unsafe { std::slice::from_raw_parts(self.x, REGISTER_FILE) };
        for words in [
            &registers[..self.code.slots_in_use()],
            frames,
            choices,
            self.heap.words(self.h),
            self.trail.words(self.tr),
        ] {
            marks.scan(words);
        }
        self.globals.keys().for_each(|&name| marks.scan(&[Cell::atom(name)]));
        self.cleanups.iter().for_each(|&(_, goal)| marks.scan(&[goal]));
        self.bags.iter().for_each(|bag| marks.scan(bag.cells()));
        self.functions.clear();
        self.database.mark(&mut marks);
        self.code.mark(&mut marks);
        self.tables.mark(&mut marks);
        self.atoms.sweep(&marks.0);

        self.meter.swept = self.atoms.bytes() + self.code.bytes();
        self.meter.baseline = self.meter.baseline.min(self.stored_bytes());
    }
}

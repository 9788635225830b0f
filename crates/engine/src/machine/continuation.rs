//! The rest of a proof, up to a choice, as a record that can be resumed many times.
//!
//! The record is a compound. Its first argument is a term of the caller's, and the frames follow, outermost
//! first. Each is its continuation, its size, how many entries it has, and then the entries: a slot, what it
//! holds, and a value.

use super::stacks::{CONTINUATION, Choice, PREVIOUS};
use super::{Cell, Machine, Record, Stop};
use crate::atoms::Atom;
use crate::dispatch::{Ip, Slot, stubs};

const TERM: Cell = Cell::int(0);
/// Where a cut goes back to. Those choices are gone by then, so it cuts what was made since the resumption.
const CUT_LEVEL: Cell = Cell::int(1);
/// The choice of a `catch/3`, which is made again. The value is its recovery.
const CATCH_LEVEL: Cell = Cell::int(2);
/// The choice of a condition with no else, as in `once/1`, which is made again.
const CONDITION_LEVEL: Cell = Cell::int(3);

/// Why the rest of a proof cannot wait: it is about to act on the answers that there are so far.
#[derive(Clone, Copy)]
pub enum Barrier {
    Negation,
    Aggregation,
    /// A cleanup handler, or a goal that interrupted a clause.
    Handler,
}

/// Whether the clause in `frame` made the choice, for a control construct.
unsafe fn is_own(choice: *mut Choice, frame: *mut Cell) -> bool {
    unsafe { (*choice).e == frame && (*choice).alternative == (*choice).cp }
}

/// Whether a condition's alternative, after the instruction that drops its choice, does nothing but fail.
unsafe fn only_fails(alternative: Ip) -> bool {
    unsafe { *alternative.past(1).0.cast::<u64>() == *stubs::fail().0.cast::<u64>() }
}

impl Machine {
    /// Records `term` and the continuation, as far as it was made after the choice `level`. That part must
    /// end by failing.
    pub(crate) fn capture(&mut self, level: usize, term: Cell) -> Result<Result<Record, Barrier>, Stop> {
        if self.bags.last().is_some_and(|bag| bag.level >= level) {
            return Ok(Err(Barrier::Aggregation));
        }
        if self.cleanup_level as usize > level {
            return Ok(Err(Barrier::Handler));
        }
        // SAFETY: a builtin that was called sees a whole continuation, and `level` is a live choice.
        let mut cells = match unsafe { self.frames_backwards(level as *mut Choice) } {
            Ok(cells) => cells,
            Err(barrier) => return Ok(Err(barrier)),
        };
        cells.push(term);
        cells.reverse();
        self.make_room(cells.len())?;
        let whole = self.compound(Atom::HIDDEN, &cells);
        self.record(whole).map(Ok)
    }

    unsafe fn frames_backwards(&mut self, delimiter: *mut Choice) -> Result<Vec<Cell>, Barrier> {
        unsafe {
            let older = |&choice: &*mut Choice| (choice > delimiter).then(|| Choice::previous(choice));
            let choices: Vec<_> = std::iter::successors(Some(self.b), older).collect();
            self.charge_cells(choices.len());
            let (mut cells, mut frame, mut continuation) = (Vec::with_capacity(32), self.e, self.cp);
            while frame > (*delimiter).frames_top {
                if continuation == stubs::resume() {
                    return Err(Barrier::Handler);
                }
                let (start, mut slots) = (cells.len(), continuation.live().slots().collect::<Vec<Slot>>());
                let (mut levels, mut done) = (Vec::new(), 0);
                while let Some(&slot) = slots.get(done) {
                    done += 1;
                    let value = *frame.offset(slot.into());
                    let named = choices.binary_search_by(|&choice| value.0.cmp(&Cell::opaque(choice).0));
                    match named.map(|place| choices[place]) {
                        Ok(choice) if is_own(choice, frame) => {
                            if !(*choice).catches && !only_fails((*choice).alternative) {
                                return Err(Barrier::Negation);
                            }
                            let more: Vec<Slot> =
                                (*choice).cp.live().slots().filter(|slot| !slots.contains(slot)).collect();
                            slots.extend(more);
                            levels.push((choice, slot));
                        }

                        Ok(choice) => levels.push((choice, slot)),
                        Err(_) => cells.extend([value, TERM, Cell::int(slot.into())]),
                    }
                }
                levels.sort_unstable();
                for (place, &(choice, slot)) in levels.iter().enumerate().rev() {
                    let first = place == 0 || levels[place - 1].0 != choice;
                    let kind = match (first && is_own(choice, frame), (*choice).catches) {
                        (true, true) => CATCH_LEVEL,
                        (true, false) => CONDITION_LEVEL,
                        (false, _) => CUT_LEVEL,
                    };
                    cells.extend([Cell::opaque((*choice).cp.0), kind, Cell::int(slot.into())]);
                }

                let previous: *mut Cell = *frame.offset(PREVIOUS).cast();
                let before = choices[choices.partition_point(|&choice| (*choice).frames_top >= frame)];
                let size = frame.offset_from(previous.max((*before).frames_top));
                let entries = (cells.len() - start) / 3;
                cells.extend([
                    Cell::int(entries as i64),
                    Cell::int(size as i64),
                    Cell::opaque(continuation.0),
                ]);
                (frame, continuation) = (previous, *frame.offset(CONTINUATION).cast());
            }
            Ok(cells)
        }
    }

    /// Makes a captured continuation the current one, and gives its copy of the caller's term.
    pub(crate) fn reinstate(&mut self, captured: &Record) -> Result<Cell, Stop> {
        let mut cells = self.load(captured.cells())?.args();
        let term = cells.next().expect("the caller's term comes first");
        let number = |cell: Cell| cell.0 as isize >> 3;
        // SAFETY: `capture` wrote the record, and whoever holds it keeps its code from being swept.
        unsafe {
            while let (Some(continuation), Some(size), Some(entries)) =
                (cells.next(), cells.next(), cells.next())
            {
                let frame = self.frames_top().offset(number(size));
                *frame.offset(PREVIOUS).cast() = self.e;
                *frame.offset(CONTINUATION).cast() = self.cp;
                for _ in 0..number(entries) {
                    let [slot, kind, value] = [(); 3].map(|()| cells.next().expect("an entry is whole"));
                    *frame.offset(number(slot)) = match kind {
                        CUT_LEVEL => Cell::opaque(self.b),
                        CONDITION_LEVEL => {
                            self.cp = Ip::from_opaque(value);
                            self.push_choice(0, self.cp, frame, self.h);
                            Cell::opaque(self.b)
                        }
                        CATCH_LEVEL => {
                            let left = self.variable();
                            self.cp = Ip::from_opaque(value);
                            *self.push_choice(1, self.cp, frame, self.h) = left;
                            (*self.b).catches = true;
                            Cell::opaque(self.b)
                        }
                        _ => value,
                    };
                }
                (self.e, self.cp) = (frame, Ip::from_opaque(continuation));
            }
        }
        Ok(term)
    }

    /// Drops the current choice, which the caller pushed.
    pub(crate) fn drop_choice(&mut self) {
        assert!(self.b != self.bottom());
        // SAFETY: this is not the bottom choice.
        self.b = unsafe { Choice::previous(self.b) };
    }

    /// Drops the choices after the one at `level`. None of them may have a cleanup handler.
    pub(crate) fn cut_to(&mut self, level: usize) {
        while self.level() > level {
            self.drop_choice();
        }
    }

    /// The words of all choices, in which to look for what a retry may still read.
    pub(crate) fn choice_words(&self) -> &[Cell] {
        self.choices.words(self.b.wrapping_add(1))
    }
}

//! The bound on a proof's work. It counts steps, so a verdict never depends on the machine's speed.

use std::cell::Cell;

/// The budget ran out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spent;

/// Steps left. A step is about one multiplication.
pub(crate) struct Budget(Cell<usize>);

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    pub fn spend(&self, steps: usize) -> Result<(), Spent> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or(Spent)
    }
}

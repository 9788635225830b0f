//! Unification, and the walk over two terms that it shares with comparison.

use std::ops::ControlFlow;

use super::cell::{BOXED, STRUCT};
use super::{Cell, Machine};

const SMALL_PAIRS: u32 = 128;

enum Mismatch {
    Found,
    Unknown,
}

impl Machine {
    /// Unifies two terms, without the occurs check. After `false`, bindings stay until backtracking.
    #[inline]
    pub fn unify(&mut self, left: Cell, right: Cell) -> bool {
        let (left, right) = (left.resolve(), right.resolve());
        if left == right {
            return true;
        }
        if left.is_compound() && right.is_compound() {
            return self.unify_compounds(left, right);
        }
        self.unify_unlike(left, right)
    }

    /// Most terms are small, and are done by a recursion that has no bookkeeping and gives up on the others.
    fn unify_compounds(&mut self, left: Cell, right: Cell) -> bool {
        match self.unify_small(left, right, SMALL_PAIRS) {
            Ok(left_over) => {
                self.charge(((SMALL_PAIRS - left_over) / 4) as usize);
                true
            }
            Err(Mismatch::Found) => false,
            Err(Mismatch::Unknown) => self.unify_large(left, right),
        }
    }

    /// Enters at most `allowance` pairs of compounds, and gives how many more it could have.
    fn unify_small(&mut self, mut left: Cell, mut right: Cell, mut allowance: u32) -> Result<u32, Mismatch> {
        'pair: loop {
            allowance = allowance.checked_sub(1).ok_or(Mismatch::Unknown)?;
            let (mut lefts, mut rights, mut count) = (left.address(), right.address(), 2);
            // SAFETY: a structure points to its header and its arguments, a list cell to two cells.
            unsafe {
                if left.tag() != right.tag() {
                    return Err(Mismatch::Found);
                } else if left.tag() == STRUCT {
                    count = (*lefts).header_functor().arity;
                    if *lefts != *rights || count > SMALL_PAIRS {
                        return Err(if *lefts == *rights { Mismatch::Unknown } else { Mismatch::Found });
                    }
                    (lefts, rights) = (lefts.add(1), rights.add(1));
                }
                while count > 0 {
                    (left, right) = ((*lefts).resolve(), (*rights).resolve());
                    (lefts, rights, count) = (lefts.add(1), rights.add(1), count - 1);
                    if left == right {
                    } else if !left.is_compound() || !right.is_compound() {
                        self.unify_unlike(left, right).then_some(()).ok_or(Mismatch::Found)?;
                    } else if count == 0 {
                        continue 'pair;
                    } else {
                        allowance = self.unify_small(left, right, allowance)?;
                    }
                }
            }
            return Ok(allowance);
        }
    }

    #[inline(never)]
    fn unify_large(&mut self, left: Cell, right: Cell) -> bool {
        let unlike = |machine: &mut Self, left, right| match machine.unify_unlike(left, right) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        self.walk_together(left, right, unlike).is_continue()
    }

    /// Unifies different cells that are not compounds with one functor.
    #[inline(always)]
    fn unify_unlike(&mut self, left: Cell, right: Cell) -> bool {
        match (left.is_var(), right.is_var()) {
            (true, true) => {
                // The younger is bound to the older, unless that would hide its attributes.
                let (older, younger) = if left.0 < right.0 { (left, right) } else { (right, left) };
                let attributed = |variable: Cell| self.attribute_cell(variable.address()).is_some();
                match attributed(younger) && !attributed(older) {
                    true => self.bind(older, younger),
                    false => self.bind(younger, older),
                }
            }
            (true, false) => self.bind(left, right),
            (false, true) => self.bind(right, left),
            (false, false) => {
                return left.tag() == BOXED
                    && right.tag() == BOXED
                    && left.boxed_words() == right.boxed_words();
            }
        }
        true
    }

    /// Walks two terms in step, from left to right, and shows `unlike` each pair of different cells that are
    /// not compounds with one functor. It ends on cyclic terms.
    #[inline(always)]
    pub fn walk_together<B>(
        &mut self,
        left: Cell,
        right: Cell,
        mut unlike: impl FnMut(&mut Self, Cell, Cell) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (mut left, mut right) = (left.resolve(), right.resolve());
        let (mut lefts, mut rights) = (Cell::NIL.args(), Cell::NIL.args());
        let mut visits = self.visits();
        self.scratch.pairs.clear();
        let result = 'walk: loop {
            if left != right {
                if left.is_compound() && left.tag() == right.tag() && left.functor() == right.functor() {
                    if visits.enter((left, right), left.args().len()) {
                        if lefts.len() > 0 {
                            self.scratch.pairs.push((lefts, rights));
                        }
                        (lefts, rights) = (left.args(), right.args());
                    }
                } else if let stop @ ControlFlow::Break(_) = unlike(self, left, right) {
                    break stop;
                }
            }
            (left, right) = loop {
                if let (Some(left), Some(right)) = (lefts.next(), rights.next()) {
                    break (left, right);
                }
                match self.scratch.pairs.pop() {
                    Some(outer) => (lefts, rights) = outer,
                    None => break 'walk ControlFlow::Continue(()),
                }
            };
        };
        self.charge_cells(visits.entered);
        result
    }

    /// Runs `job` with every binding trailed, and undoes the bindings unless `keep` likes its result.
    pub fn tentatively<T>(
        &mut self,
        job: impl FnOnce(&mut Self) -> T,
        keep: impl FnOnce(&Self, &T) -> bool,
    ) -> T {
        let (mark, waking) = (self.tr, self.wake_from);
        self.hb = self.h;
        let result = job(self);
        if !keep(self, &result) {
            self.undo_to(mark);
            self.wake_from = waking;
        }
        result
    }

    /// Whether the terms unify, leaving attributes aside. Nothing stays bound.
    pub fn can_unify(&mut self, left: Cell, right: Cell) -> bool {
        self.tentatively(|machine| machine.unify(left, right), |_, _| false)
    }
}

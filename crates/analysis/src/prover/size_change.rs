//! The size-change principle: every endless sequence of calls would shrink some size without end.
//!
//! It covers what no linear ranking does, such as arguments that swap places while the larger shrinks.

use std::collections::{BTreeMap, BTreeSet};

use super::budget::{Budget, Spent};
use super::ranking::Transition;

const MAX_GRAPHS: usize = 600;

/// Which sizes of one call bound which of a later one, and whether strictly.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    from: usize,
    to: usize,
    arcs: BTreeMap<(usize, usize), bool>,
}

impl Change {
    fn new(widths: &[usize], &Transition { from, to, sizes }: &Transition) -> Self {
        let mut arcs = BTreeMap::new();
        for (before, after) in (0..widths[from]).flat_map(|a| (0..widths[to]).map(move |b| (a, b))) {
            let mut fall = vec![0; 1 + widths[from] + widths[to]];
            (fall[1 + before], fall[1 + widths[from] + after]) = (1, -1);
            if sizes.entails(&fall) {
                arcs.insert((before, after), sizes.entails_strictly(&fall));
            }
        }
        Self { from, to, arcs }
    }

    fn then(&self, next: &Self) -> Self {
        let mut arcs = BTreeMap::new();
        for (&(first, middle), &strict) in &self.arcs {
            for (&(_, last), &next_strict) in next.arcs.range((middle, 0)..(middle + 1, 0)) {
                *arcs.entry((first, last)).or_default() |= strict || next_strict;
            }
        }
        Self { from: self.from, to: next.to, arcs }
    }
}

/// Whether the principle holds of these transitions, whose sizes are never negative.
pub(super) fn descends(widths: &[usize], transitions: &[Transition], budget: &Budget) -> Result<bool, Spent> {
    let steps: Vec<Change> = transitions.iter().map(|transition| Change::new(widths, transition)).collect();
    let mut seen: BTreeSet<Change> = steps.iter().cloned().collect();
    let mut open = steps.clone();
    while let Some(change) = open.pop() {
        let shrinks = change.arcs.iter().any(|(&(before, after), &strict)| before == after && strict);
        if seen.len() > MAX_GRAPHS || (change.from == change.to && !shrinks && change.then(&change) == change)
        {
            return Ok(false);
        }
        for step in steps.iter().filter(|step| step.from == change.to) {
            budget.spend(200 + 100 * change.arcs.len())?;
            let longer = change.then(step);
            if seen.insert(longer.clone()) {
                open.push(longer);
            }
        }
    }
    Ok(true)
}

//! Replacing all that a source holds, at once.

use std::collections::BTreeMap;
use std::sync::Arc;

use cells_syntax::{Indicator, Term, TermRef};
use foldhash::HashMap;

use super::commit::GAP;
use super::draft::{indicator_of, renumber};
use super::{Clause, Draft, Held, Source};
use crate::{Position, Result};

/// Once clauses must move to make room, enough move to leave this much between them.
const ELBOW_ROOM: Position = GAP >> 10;

/// What became of a source's clauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replaced {
    pub added: u64,
    pub kept: u64,
    /// Those that it no longer holds, whether or not another source does.
    pub removed: u64,
}

/// A clause that has no position yet.
type Unplaced = (Term, Arc<Held>);

impl Draft {
    /// Makes a source hold exactly these clauses, duplicates included, in this order and where its old ones were.
    ///
    /// A clause that it held before keeps its note and its other sources, and its position if the order allows.
    pub fn replace<'a>(
        &mut self,
        source: &Source,
        clauses: impl IntoIterator<Item = TermRef<'a>>,
    ) -> Result<Replaced> {
        let mut versions = BTreeMap::<Indicator, (Vec<Clause>, Vec<Term>)>::new();
        for (indicator, clause) in self.held_by(&source.name)? {
            versions.entry(indicator).or_default().0.push(clause);
        }
        let mut counts = Replaced::default();
        for clause in clauses {
            let version = if versions.is_empty() { None } else { versions.get_mut(&indicator_of(clause)?) };
            match version {
                Some((_, new)) => new.push(renumber(clause).unwrap_or_else(|| clause.to_term())),
                None => counts.added += self.append(clause, source).map(|_| 1)?,
            }
        }
        for (indicator, (old, new)) in versions {
            self.revise(&indicator, source, &old, new, &mut counts)?;
        }
        Ok(counts)
    }

    fn revise(
        &mut self,
        indicator: &Indicator,
        source: &Source,
        old: &[Clause],
        new: Vec<Term>,
        counts: &mut Replaced,
    ) -> Result<()> {
        let origins = origins(old, &new);
        let (mut is_kept, mut is_fixed) = (vec![false; old.len()], vec![false; old.len()]);
        origins.iter().flatten().for_each(|origin| is_kept[*origin] = true);
        longest_ascent(origins.iter().flatten().copied())
            .into_iter()
            .for_each(|origin| is_fixed[origin] = true);
        // A run goes after a position. Nothing of this source comes before its first clause, so that one moves.
        if origins.first().is_some_and(|first| *first != Some(0)) {
            is_fixed[0] = false;
        }
        for (index, clause) in old.iter().enumerate() {
            match (is_kept[index], is_fixed[index]) {
                (true, true) => self.hold(indicator, clause, source),
                (true, false) => self.put(indicator, Some(clause), None),
                (false, _) => drop(self.release(indicator, clause, &source.name)),
            }
            *(if is_kept[index] { &mut counts.kept } else { &mut counts.removed }) += 1;
        }
        let (mut runs, mut passed) = (BTreeMap::<Position, Vec<Unplaced>>::new(), 0);
        for (term, origin) in new.into_iter().zip(origins) {
            let held = match origin {
                Some(origin) if is_fixed[origin] => {
                    passed = origin + 1;
                    continue;
                }
                Some(origin) => renewed(&old[origin].held, source),
                None => {
                    counts.added += 1;
                    self.held(source)
                }
            };
            // In the place of a clause that went, or else after the last one that stayed.
            let place = if is_fixed.get(passed) == Some(&false) { passed } else { passed - 1 };
            runs.entry(old[place].position).or_default().push((term, held));
        }
        // Making room moves only later clauses, so the last run goes in first.
        runs.into_iter().rev().try_for_each(|(position, run)| self.insert_after(indicator, position, run))
    }

    fn insert_after(
        &mut self,
        indicator: &Indicator,
        position: Position,
        mut run: Vec<Unplaced>,
    ) -> Result<()> {
        let mut least = 1;
        while let Some(next) = self.next_clause(indicator, position)? {
            let step = ((next.position - position) / (run.len() as Position + 1)).min(GAP);
            if step >= least {
                for (n, (term, held)) in (1..).zip(run) {
                    self.put(indicator, None, Some(Clause { position: position + n * step, term, held }));
                }
                return Ok(());
            }
            self.put(indicator, Some(&next), None);
            run.push((next.term, next.held));
            least = ELBOW_ROOM;
        }
        let work = self.open(indicator);
        for (term, held) in &run {
            self.push(work, term.as_ref(), held);
        }
        Ok(())
    }
}

/// How a clause that moves is held: as before, but for when this source expires.
fn renewed(held: &Arc<Held>, source: &Source) -> Arc<Held> {
    let mut held = held.clone();
    if let Some(stale) =
        held.sources.iter().position(|it| it.name == source.name && it.expires != source.expires)
    {
        Arc::make_mut(&mut held).sources[stale] = source.clone();
    }
    held
}

/// For each new clause, the old one that it is: the nth copy is the nth copy.
fn origins(old: &[Clause], new: &[Term]) -> Vec<Option<usize>> {
    // Each term's first unclaimed copy, and each copy's next.
    let (mut first, mut next) = (HashMap::<&Term, usize>::default(), vec![None; old.len()]);
    for (index, clause) in old.iter().enumerate().rev() {
        next[index] = first.insert(&clause.term, index);
    }
    let claim = |term| {
        let (term, index) = first.remove_entry(term)?;
        first.extend(next[index].map(|next| (term, next)));
        Some(index)
    };
    new.iter().map(claim).collect()
}

/// A longest increasing subsequence, last first.
fn longest_ascent(values: impl Iterator<Item = usize>) -> Vec<usize> {
    // Each value with the index of the one before it; and for each length, the index of its lowest end.
    let (mut links, mut ends) = (Vec::<(usize, Option<usize>)>::new(), Vec::<usize>::new());
    for value in values {
        let length = ends.partition_point(|end| links[*end].0 < value);
        links.push((value, length.checked_sub(1).map(|shorter| ends[shorter])));
        match ends.get_mut(length) {
            Some(end) => *end = links.len() - 1,
            None => ends.push(links.len() - 1),
        }
    }
    std::iter::successors(ends.last().copied(), |index| links[*index].1).map(|index| links[index].0).collect()
}

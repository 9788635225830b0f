//! Sending a worker the clauses that its proof has reached: all of a predicate's, or those that it looks up.

use cells_store::{Clause, Draft, Predicate, Row};
use cells_syntax::{Indicator, Term};
use cells_worker::{Clauses, Edit};

use super::{Held, Replica};
use crate::Result;
use crate::batteries::system;
use crate::workers::Slot;

/// What it costs to look up a first argument, and each fact that has it, in facts that load in the same time.
/// Lookups go on until they have cost as much as the whole predicate would, which is then loaded.
const LOOKUP_COST: u64 = 1000;
const FOUND_COST: u64 = 250;
/// Each lookup also sorts those before it in its proof, so there is a most for even the largest predicate.
const MOST_COST: u64 = 2_000_000;

/// The facts that are sent for a call with no bound argument, which are enough for a page of answers.
const PREFIX: u64 = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supply {
    Loaded,
    Deferred,
    /// Deferred, with what its lookups have cost.
    LookedUp(u64),
}

impl Supply {
    /// How a worker that lacks a predicate's clauses is to get them.
    pub fn of(stored: Option<&Predicate>) -> Self {
        match stored.filter(|it| it.facts + it.rules > 0) {
            None => Self::Loaded,
            Some(it) if it.facts > LOOKUP_COST && it.rules == 0 && it.properties.table.is_none() => {
                Self::LookedUp(0)
            }
            Some(_) => Self::Deferred,
        }
    }
}

impl Replica {
    /// Answers `LooksUp` with the facts that it asks for, or with all once that is cheaper.
    pub fn look_up(
        &mut self,
        draft: &mut Draft,
        table: &Indicator,
        first: Option<Term>,
        slot: &Slot,
    ) -> Result<()> {
        let Some(Held { clauses: Supply::LookedUp(cost), .. }) = self.predicates.get_mut(table) else {
            return Err(self.distrust());
        };
        *cost += LOOKUP_COST;
        let left = draft.predicate(table).map_or(0, |it| it.facts.min(MOST_COST)).saturating_sub(*cost);
        let found = match first {
            Some(first) if left >= FOUND_COST => {
                let found =
                    draft.few_with_first_argument(table, first.as_ref(), (left / FOUND_COST) as usize)?;
                found.inspect(|found| *cost += FOUND_COST * found.len() as u64)
            }
            None if left > 4 * PREFIX => {
                *cost += PREFIX;
                Some(first_facts(draft, table)?)
            }
            _ => None,
        };
        let Some(found) = found else { return self.supply(draft, table, slot) };
        let mut facts = Clauses::default();
        found.iter().for_each(|fact| facts.push(fact.position, fact.term.as_ref()));
        slot.note_progress();
        self.edit(Edit::Add(facts))?;
        self.edit(Edit::Found)
    }

    /// Streams the clauses of a deferred predicate, from the draft that the worker was moved to.
    pub fn supply(&mut self, draft: &Draft, predicate: &Indicator, slot: &Slot) -> Result<()> {
        if let Some(clauses) = system::supply(predicate) {
            self.edit(Edit::Add(clauses))?;
            return self.edit(Edit::Supplied(predicate.clone()));
        }
        let Some(held) = self.predicates.get_mut(predicate).filter(|held| held.clauses != Supply::Loaded)
        else {
            return Err(self.distrust());
        };
        held.clauses = Supply::Loaded;
        for page in draft.pages(predicate) {
            self.edit(Edit::Add(Clauses::laid_out(page?.bytes())))?;
            slot.note_progress();
        }
        self.edit(Edit::Supplied(predicate.clone()))
    }
}

fn first_facts(draft: &Draft, table: &Indicator) -> Result<Vec<Clause>> {
    let (mut facts, mut pages) = (Vec::new(), draft.pages(table));
    while let wanted @ 1.. = PREFIX as usize - facts.len()
        && let Some(page) = pages.next()
    {
        facts.extend(page?.iter().take(wanted).map(Row::to_clause));
    }
    Ok(facts)
}

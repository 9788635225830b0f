//! Proving several reads in one exchange with a worker, which costs little more than one.
//!
//! It is a gamble. A goal that writes, calls a tool, fails or runs long leaves no trace, and is then proved alone.

use std::sync::Arc;

use cells_store::{Batch, Draft};
use cells_syntax::builtins::Tier;

use super::{Plan, Proof, Proved, settle_writes};
use crate::workers::Lease;
use crate::write::Transaction;
use crate::{Answers, Cell, Operation, Query, Result, admission, batteries, stored};

/// The most reads in one pipeline.
pub const LONGEST_PIPELINE: usize = 64;

fn is_plain(query: &Query) -> bool {
    query.cursor.is_none() && query.as_of.is_none() && !query.diff
}

/// Answers reads of one cell, each for its own caller. One that gets nothing has left no trace, and must be asked alone.
pub fn read_together(reads: &[(Cell<'_>, Query)]) -> Vec<Option<Result<Answers>>> {
    let mut outcomes: Vec<_> = reads.iter().map(|_| None).collect();
    let Some((first, _)) = reads.iter().find(|(_, query)| is_plain(query)) else { return outcomes };
    // Whatever fails here fails again, and is reported, when each read goes alone.
    let (concluded, batches) = first.conclude_together(reads).unwrap_or_default();
    for ((seat, answers), kept) in concluded.into_iter().zip(first.cells.store.apply_each(batches)) {
        outcomes[seat] = Some(reads[seat].0.finish_read(answers, kept));
    }
    outcomes
}

/// The answers of some reads, each with its seat, and what must be on disk before each is given.
type Concluded = (Vec<(usize, Answers)>, Vec<Batch>);

impl Cell<'_> {
    fn conclude_together(&self, reads: &[(Cell<'_>, Query)]) -> Result<Concluded> {
        let (lease, view) = (self.lease(true)?, self.view()?);
        let own = reads.iter().map(|(cell, query)| (cell.scope == self.scope).then_some((cell, query)));
        let proved = self.prove_together(lease, &mut view.draft(), own)?;
        let conclude = |(seat, proved): (usize, Option<Proved>)| {
            let (answers, batch) = reads[seat].0.conclude_read(proved?, &view).ok()?;
            Some(((seat, answers), batch))
        };
        Ok(proved.into_iter().enumerate().filter_map(conclude).unzip())
    }

    /// Gives an outcome for each seat. A read comes with its caller's handle on this cell.
    fn prove_together<'r>(
        &self,
        mut lease: Lease<'_>,
        draft: &mut Draft,
        seats: impl Iterator<Item = Option<(&'r Cell<'r>, &'r Query)>>,
    ) -> Result<Vec<Option<Proved>>> {
        let syntax = Arc::new(stored::syntax(draft.settings())?);
        let plan = |seat: Option<(&'r Cell<'r>, &'r Query)>| {
            let (cell, query) = seat.filter(|(_, query)| is_plain(query))?;
            let limits = self.limits(query);
            let plan = Plan::new(query, &syntax, &limits, 0).ok()?;
            admission::screen_goal(draft, plan.parts()[1]).ok()?;
            let fits = !batteries::concerns(draft, &plan) && cell.tier_for(draft, &plan).ok()? == Tier::Iso;
            fits.then(|| (cell, query, plan, Proof::new(self.inputs(draft.view()), limits)))
        };
        let seats: Vec<_> = seats.map(plan).collect();
        let jobs = seats.iter().flatten().map(|(.., plan, proof)| plan.job(&proof.inputs(), proof.limits()));
        let jobs: Vec<_> = jobs.collect();
        let tried = if jobs.is_empty() { Vec::new() } else { lease.replica()?.try_all(draft, jobs)? };
        drop(lease);
        let mut tried = tried.into_iter();
        let arrive = |seat: Option<(&Cell<'_>, &Query, Plan, Proof)>| {
            let (cell, query, plan, mut proof) = seat?;
            let done = proof.accept(cell, draft, &plan, tried.next()??).ok()?;
            let done =
                settle_writes(query, &syntax, done).ok().filter(|done| done.report.writes.is_empty())?;
            Some(Proved { plan, proof, done, syntax: syntax.clone(), diff: None })
        };
        Ok(seats.into_iter().map(arrive).collect())
    }
}

impl Transaction<'_> {
    /// Answers the reads that a batch's operations begin with, if there are several. A gamble lost takes a chance.
    pub(crate) fn read_ahead(&mut self, operations: &[Operation], chances: &mut u8) -> Result<Vec<Answers>> {
        let cell = self.cell;
        let queries = operations.iter().take(LONGEST_PIPELINE).map_while(|operation| match operation {
            Operation::Query(query) => Some(Some((cell, query))),
            _ => None,
        });
        if *chances == 0 || queries.clone().nth(1).is_none() {
            return Ok(Vec::new());
        }
        // Whatever fails here fails again, and is reported, when each query goes alone.
        let proved =
            cell.lease(true).and_then(|lease| cell.prove_together(lease, self.draft, queries.clone()));
        // Those after one that must go alone may depend on what it writes.
        let proved: Vec<_> = proved.unwrap_or_default().into_iter().map_while(|proved| proved).collect();
        *chances -= u8::from(proved.len() < queries.count());
        proved.into_iter().map(|proved| self.conclude(proved)).collect()
    }
}

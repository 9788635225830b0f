//! Proving several reads in one exchange with a worker, which costs little more than one.
//!
//! It is a gamble. A goal that writes, calls a tool, fails or runs long leaves no trace, and is then proved alone.

use std::sync::Arc;

use cells_store::Draft;
use cells_syntax::Syntax;
use cells_syntax::builtins::Tier;
use cells_worker::Done;

use super::{Plan, Proof, Proved, settle_writes};
use crate::workers::Lease;
use crate::write::Transaction;
use crate::{Answers, Cell, Operation, Query, Result, admission, batteries, stored};

/// The most reads in one pipeline.
pub const LONGEST: usize = 64;

pub fn is_plain(query: &Query) -> bool {
    query.cursor.is_none() && query.as_of.is_none() && !query.diff
}

impl Cell<'_> {
    /// Gives an outcome for each seat. A read comes with its caller's handle on this cell.
    pub(super) fn prove_together<'r>(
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
            Some((cell, query, plan, Proof::new(self.inputs(draft.view()), limits)))
        };
        let seats: Vec<_> = seats.map(plan).collect();
        let jobs = seats.iter().flatten().map(|(.., plan, proof)| plan.job(&proof.inputs(), proof.limits()));
        let mut tried = lease.replica()?.try_all(draft, jobs.collect())?.into_iter();
        drop(lease);
        let arrive = |seat: Option<(&Cell<'_>, _, _, _)>| {
            let (cell, query, plan, proof) = seat?;
            cell.arrive(query, draft, &syntax, plan, proof, tried.next()??)
        };
        Ok(seats.into_iter().map(arrive).collect())
    }

    /// Checks what the worker gave, unless the query needs more than a pipeline offers.
    fn arrive(
        &self,
        query: &Query,
        draft: &mut Draft,
        syntax: &Arc<Syntax>,
        plan: Plan,
        mut proof: Proof,
        done: Done,
    ) -> Option<Proved> {
        if batteries::concerns(draft, &plan) || self.tier_for(draft, &plan).ok()? == Tier::Full {
            return None;
        }
        admission::screen_goal(draft, plan.parts()[1]).ok()?;
        let done = settle_writes(query, syntax, proof.accept(self, draft, &plan, done).ok()?).ok()?;
        done.report.writes.is_empty().then(|| Proved {
            plan,
            proof,
            done,
            syntax: syntax.clone(),
            diff: None,
        })
    }
}

impl Transaction<'_> {
    /// Answers the reads that a batch's operations begin with, if there are several. A gamble lost takes a chance.
    pub(crate) fn read_ahead(&mut self, operations: &[Operation], chances: &mut u8) -> Result<Vec<Answers>> {
        let cell = self.cell;
        let queries = operations.iter().take(LONGEST).map_while(|operation| match operation {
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

//! A change on trial: made in a draft that is never committed, and questioned in a worker that is thrown away.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use cells_store::{Batch, Draft, View};
use cells_syntax::{Indicator, Syntax, Term, builtins, clause_parts};
use cells_worker::{Done, Write};

use super::Rulebook;
use crate::query::{Calls, Inputs, Plan, Proof};
use crate::write::Transaction;
use crate::{Cell, Code, Committed, Error, Limits, Operation, Query, Result, admission};

/// A change that is the same each time that it is made at one revision.
#[derive(Clone, Debug)]
pub enum Proposal {
    Nothing,
    /// None of them is a query.
    Operations(Vec<Operation>),
    /// In place of the cell's own. This is the one change that a protected cell's rules take.
    Rulebook(Rulebook),
}

pub struct Trial<'a> {
    pub(super) cell: Cell<'a>,
    pub(super) before: Draft,
    pub(super) after: Draft,
    /// Its proofs share one time and one seed, so that only the change tells two of them apart.
    pub(super) inputs: Inputs,
    /// What the tools that its proofs call may cost, and have.
    pub credits: u64,
    pub spent: u64,
    /// Shortens the time that each proof may take.
    pub patience: Duration,
    /// The revision at which each other cell was first consulted.
    pub consulted: BTreeMap<String, u64>,
}

/// The cell without the change, or with it.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Before,
    After,
}

impl<'a> Cell<'a> {
    /// What the tools that this handle's last query called have cost, however it ended.
    pub fn credits_called(&self) -> u64 {
        crate::threads::lock(&self.sent).credits()
    }

    /// Lets changes through this handle pass the protection of rules. It is for what will not be committed.
    pub fn scratch(mut self) -> Self {
        self.promotes = true;
        self
    }

    /// Makes the change as a commit would, admission and integrity included, and holds it back.
    pub fn trial(mut self, view: &View, proposal: &Proposal) -> Result<Trial<'a>> {
        self.slot = Arc::default();
        self.promotes |= matches!(proposal, Proposal::Rulebook(_));
        let mut after = view.draft();
        let mut transaction = Transaction::begin(&self, &mut after)?;
        transaction.make(proposal)?;
        transaction.guard()?;
        let (before, consulted) = (view.draft(), BTreeMap::new());
        Ok(Trial {
            inputs: self.inputs(view),
            cell: self,
            before,
            after,
            credits: u64::MAX,
            spent: 0,
            patience: Duration::MAX,
            consulted,
        })
    }

    /// Commits a change. `agree` sees the cell first and gives its conditions, and `record` sees the draft that holds the change.
    pub fn accept<T>(
        mut self,
        proposal: &Proposal,
        agree: impl Fn(&View) -> Result<Batch>,
        mut record: impl FnMut(&Cell<'_>, &mut Draft) -> Result<T>,
    ) -> Result<Committed<T>> {
        self.promotes = matches!(proposal, Proposal::Rulebook(_));
        self.transact(|transaction| {
            let conditions = agree(transaction.draft.view())?;
            transaction.draft.batch().extend(conditions);
            transaction.make(proposal)?;
            // A draft that changes nothing is not compared with the cell otherwise.
            if transaction.draft.is_empty() {
                let view = transaction.draft.view().clone();
                transaction.draft.batch().require(&view);
            }
            record(transaction.cell, transaction.draft)
        })
    }
}

impl Transaction<'_> {
    fn make(&mut self, proposal: &Proposal) -> Result<()> {
        match proposal {
            Proposal::Nothing => Ok(()),
            Proposal::Operations(operations) => {
                operations.iter().try_for_each(|it| self.perform(it).map(drop))
            }
            Proposal::Rulebook(book) => self.put_rulebook(book),
        }
    }
}

impl Trial<'_> {
    /// The cell, and the draft that holds the change.
    pub fn sides(&mut self) -> (&Cell<'_>, &mut Draft) {
        (&self.cell, &mut self.after)
    }

    /// Runs a goal, read in `syntax`, whose writes are dropped and whose tool calls may only read.
    pub(super) fn prove(&mut self, side: Side, query: Query, syntax: &Syntax) -> Result<(Plan, Done)> {
        let (cell, credits) = (&self.cell, self.credits.saturating_sub(self.spent));
        let draft = match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        };
        let query = Query { read_only: true, credits: Some(credits), ..query };
        let limits = cell.cells.settings.limits;
        let limits = Limits { time: limits.time.min(self.patience), ..limits };
        let plan = Plan::new(&query, syntax, &limits, 0)?;
        admission::screen_goal(draft, plan.parts()[1])?;
        let plan = crate::batteries::prepare(cell, draft, plan)?;
        let inputs = Inputs { consulted: self.consulted.clone().into_iter().collect(), ..self.inputs };
        let mut proof = Proof::new(inputs, limits);
        proof.calls = Calls::of(cell, &query);
        let done = proof.run(&mut cell.lease(true)?, draft, &plan);
        let calls = proof.calls.summary();
        self.spent += calls.credits;
        self.consulted.extend(proof.inputs().consulted);
        let done = done?;
        calls.require_success("verdict")?;
        let hidden = written(&done).find(|it| is_library(it) && draft.predicate(it).is_none());
        match hidden {
            Some(hidden) => Err(Error::new(Code::Refused, format!("the proof redefined {hidden} as it ran"))),
            None => Ok((plan, done)),
        }
    }
}

pub(super) fn is_library(predicate: &Indicator) -> bool {
    builtins::find(&predicate.name, predicate.arity).is_some()
}

/// The predicates that a proof changed.
pub(super) fn written(done: &Done) -> impl Iterator<Item = Indicator> {
    let head = |clause: &Term| clause_parts(clause.as_ref()).0.indicator();
    done.report.writes.iter().filter_map(move |write| match write {
        Write::Declare(predicate) | Write::Remove(predicate, _) => Some(predicate.clone()),
        Write::Prepend(clause) | Write::Append(clause) => head(clause),
    })
}

//! Asking a cell: catch up, prove at one revision, commit what the proof wrote, and certify.

mod ahead;
mod calls;
mod cursor;
mod failure;
mod pipeline;
mod plan;
mod proof;

use std::sync::Arc;

pub use ahead::Ahead;
pub use calls::{Calls, Exchange, Made, Results, Sent, fingerprint};
use cells_store::Error::{Conflict, Full, ReadOnly};
use cells_store::{Batch, Draft, View, random};
use cells_syntax::{Syntax, Term};
use cells_worker::{Done, End};
pub use cursor::Cursor;
pub use failure::{how_to_define, near};
pub use pipeline::{LONGEST_PIPELINE, read_together};
pub use plan::{Inputs, Plan, pattern_clause, read};
pub use proof::{Certified, Proof, is_defined};

use crate::threads::lock;
use crate::workers::Lease;
use crate::write::Transaction;
use crate::{Answers, Cell, Code, Diff, Error, Limits, Query, Result, admission, stored};

/// A query that has been proved, and not yet committed or certified.
pub struct Proved {
    pub plan: Plan,
    pub proof: Proof,
    pub done: Done,
    pub syntax: Arc<Syntax>,
    diff: Option<Diff>,
}

impl Cell<'_> {
    pub fn query(&self, query: &Query) -> Result<Answers> {
        *lock(&self.sent) = Sent::default();
        self.ask(query)
            .or_else(|error| self.ask_with_batteries(query, error))
            .map_err(|error| lock(&self.sent).list_in(error))
    }

    fn ask(&self, query: &Query) -> Result<Answers> {
        // The worker starts while the store is read.
        let mut lease = self.lease(true)?;
        let cursor = query.cursor.as_deref().map(Cursor::read).transpose()?;
        let mut draft = self.view_for(query, cursor.as_ref())?.draft();
        let proved = self.prove(&mut lease, &mut draft, query, cursor)?;
        drop(lease);
        if proved.done.report.writes.is_empty() {
            let (answers, batch) = self.conclude_read(proved, draft.view())?;
            return self.finish_read(answers, self.cells.store.apply(batch));
        }
        let mut transaction = Transaction::begin(self, &mut draft)?;
        let answers = transaction.conclude(proved)?;
        transaction.guard()?;
        draft.batch().extend(self.caller.account());
        let (answers, revision) = match self.cells.store.commit(draft) {
            Ok(view) => {
                self.caller.accounted(true);
                (answers, view.revision())
            }
            Err(Conflict) => {
                let committed = self.transact(|transaction| transaction.query(query))?;
                (committed.outcome, committed.revision)
            }
            Err(error) => return Err(error.into()),
        };
        Ok(Answers { revision, ..answers })
    }

    pub(crate) fn view_for(&self, query: &Query, cursor: Option<&Cursor>) -> Result<View> {
        let view = self.view()?;
        match (cursor, query.as_of) {
            (Some(cursor), _) if cursor.inputs.revision > view.revision() => Err(cursor::invalid()),
            (Some(cursor), _) => Ok(view.at(cursor.inputs.revision)?),
            (None, Some(revision)) => Ok(view.at(revision)?),
            (None, None) => Ok(view),
        }
    }

    fn limits(&self, query: &Query) -> Limits {
        query.limits.unwrap_or(self.cells.settings.limits)
    }

    /// The inputs of a new proof at `view`.
    pub(crate) fn inputs(&self, view: &View) -> Inputs {
        let (time, seed) = (self.slot.read_time(view), u64::from_le_bytes(random()));
        Inputs { revision: view.revision(), time, seed, consulted: Vec::new() }
    }

    /// The reply to a query that wrote nothing, and the certificate and account to keep before it is given.
    fn conclude_read(&self, proved: Proved, view: &View) -> Result<(Answers, Batch)> {
        let mut batch = Batch::default();
        batch.about(Some(view).filter(|view| view.id().is_some()));
        let answers = self.conclude(proved, view, true, &mut batch)?;
        batch.extend(self.caller.account());
        Ok((answers, batch))
    }

    fn finish_read(&self, answers: Answers, kept: cells_store::Result<()>) -> Result<Answers> {
        match kept {
            // A store that cannot be written can still be read, but no certificate is then kept.
            Err(Full | ReadOnly(_)) if !self.caller.metered => Ok(Answers { certificate: None, ..answers }),
            kept => Ok(kept.map(|()| self.caller.accounted(false)).map(|()| answers)?),
        }
    }

    pub(crate) fn prove(
        &self,
        lease: &mut Lease<'_>,
        draft: &mut Draft,
        query: &Query,
        cursor: Option<Cursor>,
    ) -> Result<Proved> {
        let (syntax, limits) = (stored::syntax(draft.settings())?, self.limits(query));
        let plan = Plan::new(query, &syntax, &limits, cursor.as_ref().map_or(0, |cursor| cursor.skip))?;
        let plan = crate::batteries::prepare(self, draft, plan)?;
        admission::screen_goal(draft, plan.parts()[1])?;
        let inputs = match &cursor {
            Some(cursor) => cursor.check(self, draft.view(), &plan).map(|()| cursor.inputs.clone())?,
            None => self.inputs(draft.view()),
        };
        let mut proof = Proof::new(inputs, limits);
        proof.calls = Calls::of(self, query);
        let done = match &cursor {
            Some(cursor) => ahead::page(&mut proof, lease, draft, &plan, cursor)?,
            None => proof.run(lease, draft, &plan)?,
        };
        let done = settle_writes(query, &syntax, done)?;
        let diff = query.diff.then(|| diff(lease, draft, &plan, &proof)).transpose()?;
        Ok(Proved { plan, proof, done, syntax: syntax.into(), diff })
    }

    /// Puts the certificate in `batch`, and makes the reply. A proof is `repeatable` if it saw only `view`.
    pub(crate) fn conclude(
        &self,
        proved: Proved,
        view: &View,
        repeatable: bool,
        batch: &mut Batch,
    ) -> Result<Answers> {
        let certificate = self.certify_query(&proved, repeatable, batch)?;
        let Proved { plan, proof, done: Done { rows, end, output, report }, syntax, diff } = proved;
        let calls = Box::new(proof.calls.summary());
        let repeatable = repeatable
            && report.writes.is_empty()
            && calls.count == 0
            && end != End::Enough { effect_next: true };
        let count = |removes| {
            let clauses =
                report.writes.iter().filter(|write| !matches!(write, cells_worker::Write::Declare(_)));
            clauses.filter(|write| matches!(write, cells_worker::Write::Remove(..)) == removes).count() as u64
        };
        Ok(Answers {
            variables: plan.variables(),
            rows,
            complete: end == End::Exhausted && calls.failed.is_empty(),
            calls,
            output,
            revision: view.revision(),
            asserted: count(false),
            retracted: count(true),
            superseded: Default::default(),
            upgraded: None,
            steps: report.steps,
            consulted: proof.inputs().consulted,
            diff,
            certificate: Some(certificate),
            syntax,
            cursor: repeatable
                .then(|| Cursor::new(self, view, &plan, proof.inputs()))
                .transpose()?
                .map(Box::new),
            tabled: report.tabled,
            installed: Vec::new(),
            borrowed: Vec::new(),
        })
    }
}

/// Drops the writes of a what-if, and refuses those of a query that may only read or whose answers are refused.
fn settle_writes(query: &Query, syntax: &Syntax, mut done: Done) -> Result<Done> {
    if !query.given.is_empty() || !query.without.is_empty() {
        done.report.writes.clear();
    }
    crate::standing::take_back(&query.lent, &mut done.report.writes);
    let reason = match query {
        _ if done.report.writes.is_empty() => return Ok(done),
        Query { read_only: true, .. } => "it is read-only",
        Query { as_of: Some(_), .. } => "it reads an earlier revision",
        Query { cursor: Some(_), .. } => "it goes on from a cursor",
        Query { vet: Some(vet), .. } => {
            return done.rows.iter().try_for_each(|row| vet.0(row, syntax)).map(|()| done);
        }
        _ => return Ok(done),
    };
    Err(Error::new(Code::Forbidden, format!("the query tried to change the cell, but {reason}")))
}

/// The answers that a plan's what-if gains and loses, over all its pages.
fn diff(lease: &mut Lease<'_>, draft: &mut Draft, plan: &Plan, proof: &Proof) -> Result<Diff> {
    let limits = *proof.limits();
    let mut all = |setup: &[Term]| {
        let mut plan = plan.clone();
        (plan.setup, plan.skip, plan.take) = (setup.to_vec(), 0, limits.answers as u64);
        let mut again = Proof::new(proof.inputs(), limits);
        again.calls = proof.calls.beside();
        let done = again.run(lease, draft, &plan)?;
        again.calls.summary().require_success("diff")?;
        if done.end == End::Exhausted {
            Ok(done.rows)
        } else {
            Err(failure::limit(failure::Spent::Answers, &limits))
        }
    };
    let after = all(&plan.setup)?;
    let before = match all(&[]) {
        // What only `given` defines had no answers before.
        Err(error) if error.code == Code::UnknownPredicate => Vec::new(),
        before => before?,
    };
    Ok(Diff::between(&before, &after))
}

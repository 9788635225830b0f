//! Who may go on with a run: its lease, pauses, cancellation, revocation, and the operator's word on a lost call.

use cells_gateway::{About, Code, Error, Result, Tool};
use cells_store::{Batch, EntryId, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::label;
use super::contract::{Contract, micros, require_writer};
use super::record::{Ending, Lease, Mark, Run};
use super::{At, about, digest, refused};
use crate::{Call, Services};

impl Run<'_> {
    pub fn grant(&mut self, contract: &Contract, coordinator: Option<String>) {
        let (token, until) =
            (digest(&EntryId::new().to_string()), now() + micros(contract.terms.lease_seconds));
        self.head.lease = Some(Lease { token, coordinator, until });
    }

    /// Saves a new lease, and so fences off the last.
    pub fn take_over(self, coordinator: Option<String>) -> Result<Self> {
        let (mut run, contract) = self.ready()?;
        if let Some(lease) = &run.head.lease
            && lease.until > now()
            && (coordinator.is_none() || coordinator != lease.coordinator)
        {
            let error = Error::new(Code::Conflict, format!("the run `{}` has a coordinator", run.head.run));
            return Err(error
                .with("reason", "leased")
                .with("retry_after", (lease.until - now()) / 1_000_000 + 1));
        }
        run.grant(&contract, coordinator);
        run.save(Batch::default()).map(|()| run)
    }

    /// The reply to one who has just been given the lease.
    pub fn with_lease(&self) -> Value {
        let mut reply = self.summary();
        reply["lease"] =
            json!(self.head.lease.as_ref().filter(|_| self.head.outcome.is_none()).map(|it| &it.token));
        reply
    }
}

/// Pause a run and free its lease. The pause survives a restart, and renews no limit.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Yield {
    /// The run.
    pub run: String,
    /// From run.start or run.resume.
    #[serde(skip_serializing)]
    pub lease: Option<String>,
    /// A name for this step. Asking for a step again gives its recorded reply.
    pub step: String,
    /// What the run waits for.
    pub note: Option<String>,
}

impl Tool<Services> for Yield {
    const ABOUT: About = about("run.yield", "Pause a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        At { run: &self.run, lease: self.lease.as_deref(), step: &self.step }.take(
            call,
            "yield",
            &self,
            |step| {
                step.run.head.lease = None;
                step.save(
                    None,
                    &Ending::of(self.note.as_deref().unwrap_or("paused"), json!({"paused": true})),
                )
            },
        )
    }
}

/// Become the coordinator of a run that is paused, or whose lease has lapsed. Gives a new `lease`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resume {
    /// The run.
    pub run: String,
    /// Who holds the lease. One who comes back under the same name takes over at once.
    pub coordinator: Option<String>,
}

impl Tool<Services> for Resume {
    const ABOUT: About = about("run.resume", "Go on with a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        require_writer(call)?;
        Ok(Run::load(call, &self.run)?.take_over(self.coordinator)?.with_lease())
    }
}

/// Stop a run for good. It needs no lease. A run that is already over keeps its outcome.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancel {
    /// The run.
    pub run: String,
}

impl Tool<Services> for Cancel {
    const ABOUT: About = about("run.cancel", "Cancel a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        require_writer(call)?;
        Ok(Run::load(call, &self.run)?
            .stop("cancelled", &format!("{} cancelled it", call.caller.agent))?
            .summary())
    }
}

/// Withdraw a run's permission for good, if it is revocable. It needs no lease.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revoke {
    /// The run.
    pub run: String,
}

impl Tool<Services> for Revoke {
    const ABOUT: About = about("run.revoke", "Revoke a run's permission");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        require_writer(call)?;
        let run = Run::load(call, &self.run)?;
        if !run.contract()?.terms.revocable {
            return Err(refused("not_permitted", "the run's permission is not revocable"));
        }
        Ok(run.stop("revoked", &format!("{} revoked its permission", call.caller.agent))?.summary())
    }
}

/// Says what became of an unknown step. It is the operator's, and no row of the table.
#[derive(Debug)]
pub struct Reconcile {
    pub run: String,
    pub step: String,
    /// The call's result, if it happened.
    pub happened: Option<Value>,
}

impl Tool<Services> for Reconcile {
    const ABOUT: About = about("run.reconcile", "Reconcile an unknown step");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (gateway, happened, mut batch) = (call.gateway(), self.happened.is_some(), Batch::default());
        let run = Run::find(call, &self.run)?;
        let mark = run.as_ref().and_then(|run| run.head.steps.last().filter(|mark| mark.step == self.step));
        if let (Some(run), Some(Mark { open: Some(open), credits, .. })) = (&run, mark) {
            let refund = gateway.journal()?.into_iter().find(|it| it.intent.call == open.call && !happened);
            let credits = credits - refund.map_or(0, |it| u64::from(it.intent.credits));
            let unsent = || Error::new(Code::Unavailable, "the operator found that the call did not happen");
            let mut ending = open.then.ending(run, self.happened.ok_or_else(unsent), credits);
            ending.reply["reconciled"] = true.into();
            run.put(&mut batch, Some(&run.cell()?.head()?), &self.step, &ending);
            gateway.settle_step(&open.call, happened, Some(batch))?;
            return Ok(Run::load(call, &self.run)?.summary());
        }
        // The journal outlives a run that was damaged or has aged away.
        let (caller, step) = (call.caller, Some(label(&self.run, &self.step)));
        let mut intents = gateway.journal()?.into_iter().map(|it| it.intent);
        let orphan =
            intents.find(|it| (&it.user, &it.gateway, &it.step) == (&caller.user, &caller.gateway, &step));
        let missing =
            || Error::new(Code::NotFound, format!("`{}` has no unknown step `{}`", self.run, self.step));
        gateway.settle_step(&orphan.ok_or_else(missing)?.call, happened, Some(batch))?;
        Ok(json!({"run": self.run, "status": "stopped"}))
    }
}

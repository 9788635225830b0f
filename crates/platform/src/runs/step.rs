//! What all steps share: replay, the lease, the limits, and one save.

use std::time::Duration;

use cells_gateway::{Code, Error, Result};
use cells_store::{Batch, View, now};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contract::{Contract, check_name, micros, require_writer};
use super::record::{Ending, Mark, Run, is_damage};
use super::{digest, refused};
use crate::Call;

/// Names a step, and shows the right to take it.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub run: &'a str,
    pub lease: Option<&'a str>,
    pub step: &'a str,
}

/// A step that is being taken.
pub struct Step<'a> {
    pub run: Run<'a>,
    pub contract: Contract,
    pub mark: Mark,
}

impl At<'_> {
    /// Gives the step's recorded reply, or else does `work`, which ends by saving the step.
    pub fn take<'a>(
        self,
        call: &'a Call<'a>,
        operation: &str,
        request: &impl Serialize,
        work: impl FnOnce(&mut Step<'a>) -> Result<()>,
    ) -> Result<Value> {
        require_writer(call)?;
        check_name("step", self.step)?;
        let (run, request) = (Run::load(call, self.run)?, digest(&(operation, request)));
        if let Some(recorded) = run.reply(self.step, &request, true) {
            return recorded;
        }
        let (mut run, contract) = run.ready()?;
        run.require_lease(self.lease)?;
        run.require_idle()?;
        if run.head.steps.len() >= run.head.budget.steps {
            let message = format!("it has taken all its {} steps", run.head.budget.steps);
            run.stop("over_limit", &message)?.require_open()?;
        }
        run.head.lease.iter_mut().for_each(|it| it.until = now() + micros(contract.terms.lease_seconds));
        let (step, operation) = (self.step.into(), operation.into());
        let mark = Mark {
            step,
            operation,
            request,
            time: now(),
            credits: 0,
            failed: false,
            made: None,
            agent: call.caller.agent.clone(),
            open: None,
        };
        let mut step = Step { run, contract, mark };
        let outcome = work(&mut step);
        step.conclude(outcome)
    }
}

impl<'a> Step<'a> {
    /// The reply is what the store holds, never what was meant to be saved.
    fn conclude(self, mut outcome: Result<()>) -> Result<Value> {
        loop {
            let stored = Run::load(self.run.call, &self.run.head.run)?;
            if let Some(reply) = stored.reply(&self.mark.step, &self.mark.request, false) {
                return reply;
            }
            let error =
                outcome.err().unwrap_or_else(|| Error::new(Code::StoreFailed, "the step was not saved"));
            if stored.version != self.run.version {
                stored.require_open()?;
                return Err(Error::new(Code::Conflict, "another coordinator or step got to the run first"));
            } else if let Some(reason) = fatal(&error) {
                return self
                    .run
                    .stop(reason, &error.message)
                    .map_err(|_| error.clone())?
                    .require_open()
                    .and(Err(error));
            } else if is_passing(&error) {
                return Err(error);
            }
            let ending = Ending { credits: self.mark.credits, ..Ending::failure(&error) };
            outcome = self.save(self.run.cell().and_then(|cell| cell.head()).ok().as_ref(), &ending);
            // A second failure is of the save itself, and is not recorded as the step's.
            outcome = outcome.map_err(|it| Error::new(Code::StoreFailed, &it.message));
        }
    }

    /// The run as it is once this step has ended so, with the step's record put in the batch.
    pub fn ended(&self, batch: &mut Batch, about: Option<&View>, ending: &Ending) -> Run<'a> {
        let (mut run, mut mark) = (self.run.clone(), self.mark.clone());
        mark.close(ending);
        run.put(batch, about, &mark.step, ending);
        run.head.steps.push(mark);
        run
    }

    pub fn save(&self, about: Option<&View>, ending: &Ending) -> Result<()> {
        let mut batch = Batch::default();
        self.ended(&mut batch, about, ending).save(batch)
    }

    /// What a call or a proof may take, which is never past the deadline.
    pub fn patience(&self) -> Duration {
        let left = (self.run.head.deadline - now()).clamp(1, micros(self.contract.terms.call_seconds).max(1));
        Duration::from_micros(left.unsigned_abs())
    }

    pub fn credits_left(&self) -> u64 {
        self.run.credits_left().saturating_sub(self.mark.credits)
    }

    pub fn require_credits(&self, what: &str, price: u64) -> Result<()> {
        match self.credits_left() {
            left if left < price => {
                Err(refused("over_limit", format!("{what} costs {price}, and the run has {left} left")))
            }
            _ => Ok(()),
        }
    }
}

/// The reason for which an error stops the run, if it does.
fn fatal(error: &Error) -> Option<&'static str> {
    match error.code {
        _ if is_damage(error) => Some("damaged"),
        Code::Store("quota_exceeded") => None,
        Code::StoreFailed | Code::OutcomeUnknown | Code::Store(_) => Some("save_failed"),
        _ => None,
    }
}

/// Whether an error says nothing of the step, which can then be taken again.
fn is_passing(error: &Error) -> bool {
    matches!(error.code, Code::Cancelled | Code::WorkerFailed | Code::Io | Code::Conflict)
}

impl<'a> Run<'a> {
    /// The run with its contract, unless it is over or must now stop.
    pub fn ready(mut self) -> Result<(Self, Contract)> {
        let was_open = self.head.outcome.is_none();
        self.watch_clock();
        let contract = match self.head.outcome.is_none().then(|| self.contract()).transpose() {
            Err(error) if is_damage(&error) => {
                self.end("damaged", &error.message);
                None
            }
            contract => contract?,
        };
        if let Some(adapter) = contract.as_ref().and_then(|it| it.changed_adapter(self.call)) {
            self.end("configuration_changed", &format!("the settings of `{adapter}` have changed"));
        }
        if let Some(outcome) = self.head.outcome.clone().filter(|_| was_open) {
            self = self.stop(&outcome.reason, &outcome.message)?;
        }
        self.require_open()?;
        let contract = contract.map_or_else(|| self.contract(), Ok)?;
        Ok((self, contract))
    }

    fn require_lease(&self, token: Option<&str>) -> Result<()> {
        let why = match &self.head.lease {
            Some(lease) if Some(&*lease.token) == token => return Ok(()),
            Some(_) => "this is not its current lease",
            None => "it is paused",
        };
        let error = Error::new(Code::Conflict, format!("the run `{}` takes no step: {why}", self.head.run));
        Err(error
            .hint("run.resume gives a lease, once no other coordinator holds one")
            .with("reason", "no_lease"))
    }

    fn require_idle(&self) -> Result<()> {
        let (Some(state), Some(Mark { step, .. })) = (self.waiting, self.head.steps.last()) else {
            return Ok(());
        };
        let run = &self.head.run;
        if state == "running" {
            return Err(Error::new(Code::Conflict, format!("the step `{step}` is still running"))
                .with("reason", "busy"));
        }
        Err(Error::new(Code::OutcomeUnknown, format!("nobody knows whether the step `{step}` took effect"))
            .hint(format!(
                "it is not sent again; the operator finds out, and runs `cells runs reconcile {run} {step}`"
            ))
            .with("step", &**step))
    }

    /// What a step that has been taken answers.
    fn reply(&self, step: &str, request: &str, replayed: bool) -> Option<Result<Value>> {
        let mark = self.head.steps.iter().find(|mark| mark.step == step)?;
        let reply = || {
            if mark.request != request {
                let message = format!("the step `{step}` was taken with other arguments");
                return Err(Error::new(Code::Conflict, message).hint("a new step needs a new name"));
            } else if !self.may_show(mark) {
                return Err(Error::new(Code::Forbidden, format!("the step `{step}` is another agent's")));
            } else if mark.open.is_some() {
                self.require_idle()?;
            }
            let Ending { mut reply, failed, .. } = self.ending(step).inspect_err(|error| {
                // The error is reported whether or not the stop can be recorded.
                is_damage(error).then(|| self.stop("damaged", &error.message));
            })?;
            if replayed {
                reply["replayed"] = true.into();
            }
            if failed { Err(revived(reply)) } else { Ok(reply) }
        };
        Some(reply())
    }
}

/// An error, from its JSON.
fn revived(mut json: Value) -> Error {
    let mut fields = json.as_object_mut().map(std::mem::take).unwrap_or_default();
    let code = fields.shift_remove("code").and_then(|code| Code::deserialize(code).ok());
    let mut text = |name| fields.shift_remove(name).and_then(|it| it.as_str().map(String::from));
    let error = Error::new(code.unwrap_or(Code::ToolFailed), text("message").unwrap_or_default());
    let error = text("hint").into_iter().fold(error, Error::hint);
    fields.into_iter().fold(error, |error, (name, value)| error.with(&name, value))
}

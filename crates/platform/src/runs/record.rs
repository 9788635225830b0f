//! A run as it is stored: a small head, its contract, and a record for each step.
//!
//! The head's version is the fence. A call's outcome is written beside the head and not in it, so that no
//! cancellation or takeover in the meantime can lose it, and it is folded in when the run is next loaded.

use std::collections::BTreeMap;

use cells_gateway::{Code, Error, Result, decode, encode, save};
use cells_store::{Batch, Shelf, Time, View, now};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::call::Then;
use super::candidate::{Candidate, Evidence, Stamp};
use super::contract::Contract;
use super::refused;
use crate::Call;

const KEPT_PAST_DEADLINE: Time = 30 * 24 * 3600 * 1_000_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Head {
    pub run: String,
    /// Tells this run from any other of its name, here or elsewhere.
    pub nonce: String,
    pub namespace: String,
    pub agent: String,
    pub started: Time,
    pub deadline: Time,
    /// When the permission ends.
    pub expires: Time,
    pub budget: Budget,
    /// The contract's digest.
    pub contract: String,
    /// None while the run is paused.
    pub lease: Option<Lease>,
    /// The latest state that was read of each cell.
    pub seen: BTreeMap<String, Stamp>,
    pub steps: Vec<Mark>,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Budget {
    pub credits: u64,
    pub steps: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Lease {
    pub token: String,
    pub coordinator: Option<String>,
    pub until: Time,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub reason: String,
    pub message: String,
    #[serde(flatten)]
    pub details: serde_json::Map<String, Value>,
}

/// A step, as the head lists it. It quotes no cell, so erasure never has to touch the head.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mark {
    pub step: String,
    pub operation: String,
    /// The digest of what was asked.
    pub request: String,
    pub time: Time,
    /// Spent, or while the step is open, reserved.
    pub credits: u64,
    pub failed: bool,
    /// The id of the candidate or the evidence that it made.
    pub made: Option<String>,
    pub agent: String,
    pub open: Option<Open>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Open {
    /// Its id in the gateway's journal.
    pub call: String,
    pub then: Then,
}

/// How a step ended.
#[derive(Default, Serialize, Deserialize)]
pub struct Ending {
    pub summary: String,
    pub credits: u64,
    /// The reply, or the error.
    pub reply: Value,
    pub failed: bool,
    pub candidate: Option<Candidate>,
    pub evidence: Option<Evidence>,
}

impl Ending {
    pub fn of(summary: impl Into<String>, reply: Value) -> Self {
        Self { summary: summary.into(), reply, ..Self::default() }
    }

    pub fn failure(error: &Error) -> Self {
        Self { failed: true, ..Self::of(&error.message, cells_gateway::to_json(error)) }
    }
}

impl Mark {
    pub fn close(&mut self, ending: &Ending) {
        let (candidate, evidence) = (ending.candidate.as_ref(), ending.evidence.as_ref());
        self.made = evidence.map(|it| it.id.clone()).or(candidate.map(|it| it.id.clone()));
        (self.credits, self.failed, self.open) = (ending.credits, ending.failed, None);
    }
}

/// One load of a run.
#[derive(Clone)]
pub struct Run<'a> {
    pub call: &'a Call<'a>,
    pub head: Head,
    pub version: Option<i64>,
    /// `running` or `unknown`, if the last step is open.
    pub waiting: Option<&'static str>,
}

pub fn heads(call: &Call) -> Shelf {
    Shelf::new(&call.caller.user, &call.caller.gateway, "runs")
}

pub fn is_damage(error: &Error) -> bool {
    error.code == Code::Store("store_damaged")
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    decode(bytes).map_err(|error| Error::new(Code::Store("store_damaged"), &error.message))
}

impl<'a> Run<'a> {
    pub fn find(call: &'a Call<'a>, name: &str) -> Result<Option<Self>> {
        let record = call.gateway().store().get(&heads(call), name).map_err(Error::from);
        match record.and_then(|it| it.map(|it| Ok((read(&it.value)?, it.version))).transpose()) {
            Ok(found) => found.map(|(head, version)| Self::of(call, head, version)).transpose(),
            // Nothing of it can be trusted, so all that is kept is why it stopped. Its calls stay in the journal.
            Err(error) if is_damage(&error) => {
                let head = Head { run: name.into(), started: now(), deadline: now(), ..Head::default() };
                let (mut run, mut batch) =
                    (Self { call, head, version: None, waiting: None }, Batch::default());
                run.end("damaged", &error.message);
                run.version = Some(batch.put(&heads(call), name, encode(&run.head), Some(run.kept_until())));
                save(|| call.gateway().store().apply(batch))?;
                Ok(Some(run))
            }
            Err(error) => Err(error),
        }
    }

    /// Brings a stored head up to date with the journal and the clock.
    pub fn of(call: &'a Call<'a>, head: Head, version: i64) -> Result<Self> {
        let mut run = Self { call, head, version: Some(version), waiting: None };
        if let Some(Mark { step, open: Some(open), .. }) = run.head.steps.last() {
            // The outcome is written as the call leaves the journal, so this order cannot miss both.
            run.waiting = call.gateway().state_of(&open.call)?;
            match run.waiting.is_none().then(|| run.ending(step)) {
                Some(Ok(ending)) => run.head.steps.last_mut().into_iter().for_each(|it| it.close(&ending)),
                Some(Err(error)) if is_damage(&error) => run.end("damaged", &error.message),
                Some(Err(error)) => return Err(error),
                None => {}
            }
        }
        Ok(run)
    }

    pub fn load(call: &'a Call<'a>, name: &str) -> Result<Self> {
        match Self::find(call, name)? {
            Some(run) if run.is_visible()? => Ok(run),
            _ => Err(Error::new(Code::NotFound, format!("there is no run `{name}`"))),
        }
    }

    /// Whether policy lets the caller see every cell that the run has to do with.
    pub fn is_visible(&self) -> Result<bool> {
        let mut cells = self.head.seen.keys().chain([&self.head.namespace]).filter(|name| !name.is_empty());
        cells.try_fold(true, |all, name| Ok(all && self.call.caller.may_read(name)?))
    }

    /// A step holds a result, which policy may have let only the agent that took it see.
    pub fn may_show(&self, mark: &Mark) -> bool {
        let caller = self.call.caller;
        mark.agent == caller.agent || !caller.gate.as_ref().is_some_and(|gate| gate.tells_agents_apart())
    }

    /// Records why the run is over, unless it is already.
    pub fn end(&mut self, reason: &str, message: &str) {
        let outcome = || Outcome { reason: reason.into(), message: message.into(), ..Outcome::default() };
        self.head.outcome.get_or_insert_with(outcome);
    }

    /// Ends the run if its time or its permission has run out.
    pub fn watch_clock(&mut self) {
        let Head { expires, deadline, .. } = self.head;
        match now() {
            now if now >= expires && expires < deadline => self.end("expired", "its permission expired"),
            now if now >= deadline => self.end("deadline", "its deadline passed"),
            _ => {}
        }
    }

    pub fn require_open(&self) -> Result<()> {
        let Some(Outcome { reason, message, .. }) = &self.head.outcome else { return Ok(()) };
        let (run, cause) = (&self.head.run, reason.as_str());
        let reason = match cause {
            "cancelled" | "revoked" | "expired" | "accepted" => "not_permitted",
            "deadline" => "over_limit",
            other => other,
        };
        let over = if cause == "accepted" { "has been accepted as" } else { "has stopped:" };
        Err(refused(reason, format!("the run `{run}` {over} {message}")).with("outcome", cause))
    }

    /// Stops the run for good, whoever has saved it since it was loaded.
    pub fn stop(&self, reason: &str, message: &str) -> Result<Self> {
        loop {
            let mut run = Self::load(self.call, &self.head.run)?;
            if run.head.outcome.is_some() && run.version != self.version {
                return Ok(run);
            }
            run.end(reason, message);
            match run.save(Batch::default()) {
                Err(error) if error.code == Code::Conflict => {}
                saved => return saved.map(|()| run),
            }
        }
    }

    /// Adds the head to a batch, which fails if another has saved the run since it was loaded.
    pub fn write(&self, batch: &mut Batch) -> i64 {
        let (shelf, expires) = (heads(self.call), Some(self.kept_until()));
        batch.about(None).put_if(&shelf, &self.head.run, encode(&self.head), expires, self.version)
    }

    pub fn save(&mut self, mut batch: Batch) -> Result<()> {
        let version = self.write(&mut batch);
        save(|| self.call.commit(batch))?;
        self.version = Some(version);
        Ok(())
    }

    /// Adds one of the run's other records to a batch. It is erased with what it quotes of the cell that it is `about`.
    pub fn put(&self, batch: &mut Batch, about: Option<&View>, step: &str, record: &impl Serialize) {
        let (shelf, key) = self.place(step);
        batch.about(about).put(&shelf, &key, encode(record), Some(self.kept_until()));
        batch.about(None);
    }

    fn get<T: DeserializeOwned>(&self, step: &str) -> Result<T> {
        let (shelf, key) = self.place(step);
        let what =
            if step.is_empty() { "its contract".into() } else { format!("the record of its step `{step}`") };
        let gone = || Error::new(Code::Store("store_damaged"), format!("{what} was erased or lost"));
        read(&self.call.gateway().store().get(&shelf, &key)?.ok_or_else(gone)?.value)
    }

    /// It is kept as the step with no name.
    pub fn contract(&self) -> Result<Contract> {
        self.get("")
    }

    pub fn ending(&self, step: &str) -> Result<Ending> {
        self.get(step)
    }

    fn place(&self, step: &str) -> (Shelf, String) {
        let caller = self.call.caller;
        (Shelf::new(&caller.user, &caller.gateway, "run records"), format!("{} {step}", self.head.nonce))
    }

    fn kept_until(&self) -> Time {
        self.head.deadline + KEPT_PAST_DEADLINE
    }

    /// Spent and reserved.
    pub fn credits_used(&self) -> u64 {
        self.head.steps.iter().map(|mark| mark.credits).sum()
    }

    pub fn credits_left(&self) -> u64 {
        self.head.budget.credits.saturating_sub(self.credits_used())
    }

    pub fn cell(&self) -> Result<cells_cell::Cell<'a>> {
        self.call.state.cells.cell(self.call.caller, &self.head.namespace)
    }
}

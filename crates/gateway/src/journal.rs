//! The journal: a call's intent is on disk before its effect can escape, and stays until its outcome is known.
//!
//! A call in flight renews a lease. An intent with no lease is a call whose outcome was lost. It keeps its
//! reservation and its key, and nothing sends it again, until an operator settles it.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use cells_store::{Batch, Shelf, Store, Time, now};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::idempotency::{Key, Use};
use crate::passage::{Passage, is_unknown};
use crate::step::{Step, save};
use crate::{AuditEntry, Budget, Call, Caller, Code, Error, Gateway, Result, credits, decode, encode, lock};

pub(crate) const LEASE: Time = 5_000_000;
const RENEWAL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    pub call: String,
    /// In microseconds since 1970.
    pub time: Time,
    pub user: String,
    pub gateway: String,
    pub agent: String,
    pub tool: String,
    /// Those of an upstream tool, by which the operator can find out what happened.
    pub arguments: Option<Map<String, Value>>,
    /// Reserved.
    pub credits: u32,
    pub metered: bool,
    /// The step of a run that made the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unsettled {
    /// `running` or `unknown`.
    pub state: &'static str,
    #[serde(flatten)]
    pub intent: Intent,
}

impl<S: Send + Sync + 'static> Passage<S> {
    pub fn run_journalled(
        self: &Arc<Self>,
        budget: Budget,
        key: Option<Key>,
        arguments: Option<Map<String, Value>>,
        tool: impl FnOnce(&Call<S>) -> Result<Value>,
    ) -> Result<Value> {
        self.journal(key, arguments, None, || self.dispatch_tool(budget, tool))
    }

    pub fn journal(
        &self,
        key: Option<Key>,
        arguments: Option<Map<String, Value>>,
        step: Option<&dyn Step>,
        dispatch: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let (store, call) = (&self.gateway.0.store, self.id.to_string());
        let version = match save(|| self.begin(&call, key.as_ref(), arguments, step)) {
            Ok(Begun::New { version }) => version,
            Ok(Begun::Before(reply)) => return self.note("repeated").map(|()| reply),
            Err(error) => return self.settle(Err(error), Batch::default()),
        };
        let outcome = leased(store, &call, dispatch);
        let mut closing = Batch::default();
        closing.delete(&leases(), &call);
        let end = match &outcome {
            Err(error) if is_unknown(error) => {
                return self.settle(Err(unknown(&call, &error.message)), closing);
            }
            Ok(reply) => Some(Use::Replied(reply.clone())),
            Err(error) => lock(&self.account).acted.then(|| Use::Failed(error.message.clone())),
        };
        closing.delete_if(&intents(), &call, version);
        key.map_or(Ok(()), |key| self.close_key(&key, &mut closing, end))?;
        if let Some(step) = step {
            let price = self.price(&lock(&self.account), outcome.as_ref().err());
            step.ended(&outcome, price.unwrap_or(0).into(), &mut closing);
        }
        save(|| self.settle(outcome, closing))
    }

    /// Writes the intent, the lease, the reservation and the claim of the key, as one.
    fn begin(
        &self,
        call: &str,
        key: Option<&Key>,
        arguments: Option<Map<String, Value>>,
        step: Option<&dyn Step>,
    ) -> Result<Begun> {
        let (store, caller) = (&self.gateway.0.store, &self.caller);
        let first_reply = || key.map_or(Ok(None), |key| key.first_reply(store, caller));
        if let Some(reply) = first_reply()? {
            return Ok(Begun::Before(reply));
        }
        self.afford()?;
        let intent = Intent {
            call: call.into(),
            time: now(),
            user: caller.user.clone(),
            gateway: caller.gateway.clone(),
            agent: caller.agent.clone(),
            tool: self.tool.name.to_string(),
            arguments,
            credits: self.tool.cost,
            metered: caller.metered,
            step: step.map(Step::label),
        };
        loop {
            let mut batch = lease(call);
            key.iter().for_each(|key| key.claim(&mut batch, caller, call));
            let version = batch.put(&intents(), call, encode(&(&intent, key)), None);
            step.iter().for_each(|step| step.begun(&intent, &mut batch));
            credits::charge(&mut batch, caller, intent.credits.into());
            self.entry(&lock(&self.account), "begun".into(), 0).write(&mut batch);
            let lost = match store.apply(batch) {
                Ok(()) => {
                    let mut account = lock(&self.account);
                    (account.charged, account.journalled) = (true, true);
                    return Ok(Begun::New { version });
                }
                Err(cells_store::Error::RecordChanged) if key.is_some() => {
                    first_reply().map(|reply| reply.map(Begun::Before))
                }
                Err(cause) => Err(cause.into()),
            };
            if let Some(end) = lost.transpose() {
                self.withdraw();
                return end;
            }
        }
    }
}

enum Begun {
    New {
        version: i64,
    },
    /// The key was used before, with this reply.
    Before(Value),
}

/// Renews a call's lease for as long as `work` runs.
fn leased<T>(store: &Store, call: &str, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_running, ended) = channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout) {
                // At worst the call looks lost until the next renewal.
                store.apply(lease(call)).ok();
            }
        });
        work()
    })
}

fn lease(call: &str) -> Batch {
    let mut batch = Batch::default();
    batch.put(&leases(), call, [], Some(now() + LEASE));
    batch
}

pub(crate) fn is_leased(store: &Store, call: &str) -> Result<bool> {
    Ok(store.get(&leases(), call)?.is_some())
}

pub(crate) fn unknown(call: &str, cause: &str) -> Error {
    Error::new(Code::OutcomeUnknown, format!("{cause}: nobody knows whether call {call} took effect"))
        .hint("it is not sent again; the operator finds it with `cells journal`, and settles it")
        .with("call", call)
}

impl<S> Gateway<S> {
    /// Every caller's calls that are in flight or lost, oldest first. This is the operator's, and no tool.
    pub fn journal(&self) -> Result<Vec<Unsettled>> {
        let mut unsettled = Vec::new();
        for record in self.0.store.list(&intents(), None)? {
            let (intent, _): (Intent, Option<Key>) = decode(&record.value)?;
            unsettled.extend(self.state_of(&intent.call)?.map(|state| Unsettled { state, intent }));
        }
        Ok(unsettled)
    }

    /// `running` or `unknown`, or nothing for a call that has left the journal.
    pub fn state_of(&self, call: &str) -> Result<Option<&'static str>> {
        if is_leased(&self.0.store, call)? {
            return Ok(Some("running"));
        }
        Ok(self.0.store.get(&intents(), call)?.map(|_| "unknown"))
    }

    /// Closes a lost call. One that `happened` stays charged, and one that did not frees its credits and its key.
    pub fn settle(&self, call: &str, happened: bool) -> Result<Intent> {
        self.settle_step(call, happened, None)
    }

    /// As [`Self::settle`]. A step's call is closed only together with the `records` that tell its run.
    pub fn settle_step(&self, call: &str, happened: bool, records: Option<Batch>) -> Result<Intent> {
        let store = &self.0.store;
        if is_leased(store, call)? {
            return Err(Error::new(Code::Conflict, "that call is still running"));
        }
        let missing = || Error::new(Code::NotFound, "no unsettled call has that id");
        let record = store.get(&intents(), call)?.ok_or_else(missing)?;
        let (intent, key): (Intent, Option<Key>) = decode(&record.value)?;
        if let Some(step) = intent.step.as_ref().filter(|_| records.is_none()) {
            return Err(Error::new(Code::InvalidArgument, "that call is a step of a run")
                .hint(format!("settle it with `cells runs reconcile {step}`")));
        }
        let Intent { user, gateway, agent, metered, .. } = intent.clone();
        let caller = Caller { user, gateway, agent, metered, ..Caller::default() };
        let (mut batch, price) = (records.unwrap_or_default(), i64::from(intent.credits));
        batch.delete_if(&intents(), call, record.version);
        let end = happened.then(|| Use::Replied(json!({"settled": true, "call": call})));
        key.map_or(Ok(()), |key| key.close(&mut batch, store, &caller, end))?;
        let (outcome, charged) = if happened { ("happened", price) } else { ("not_happened", 0) };
        credits::charge(&mut batch, &caller, charged - price);
        AuditEntry::new(&caller, call.into(), &intent.tool, outcome.into(), charged).write(&mut batch);
        save(|| store.apply(batch))?;
        Ok(intent)
    }
}

fn intents() -> Shelf {
    Shelf::home("journal")
}

fn leases() -> Shelf {
    Shelf::home("journal_leases")
}

//! A call with an `idempotency_key` runs at most once, across processes and restarts.
//!
//! The key is claimed with the call's commit or with its entry in the journal, and the claim then becomes the reply.

use std::time::Duration;

use cells_store::{Batch, Scope, Shelf, Store, Time, now};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::{Caller, Code, Error, Result, decode, encode, journal, to_json};

pub(crate) const PARAMETER: &str = "idempotency_key";
pub(crate) const DESCRIPTION: &str = "A repeat with the same key gives the first reply, and writes nothing.";

const LONGEST_KEY: usize = 256;
const KEPT_FOR: Time = 7 * 24 * 3600 * 1_000_000;
const POLL: Duration = Duration::from_millis(10);

#[derive(Serialize, Deserialize)]
pub(crate) enum Use {
    /// By the call with this id, which is running or was lost.
    Claimed(String),
    /// By a call that committed at this time, and has yet to keep its reply.
    Committed(Time),
    Replied(Value),
    /// With this message, after it had changed something.
    Failed(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Key {
    /// Each agent has keys of its own for each set of namespaces, so that none is given a reply that would be kept from it.
    name: String,
    /// Of the tool and its arguments.
    digest: [u8; 32],
    pub namespace: Option<String>,
}

impl Key {
    /// Takes the key out of the arguments, if they have one.
    pub fn take(caller: &Caller, tool: &str, arguments: &mut Map<String, Value>) -> Result<Option<Self>> {
        let key = match arguments.shift_remove(PARAMETER) {
            None => return Ok(None),
            Some(Value::String(key)) if (1..=LONGEST_KEY).contains(&key.len()) => key,
            Some(_) => {
                let message = format!("`{PARAMETER}` must be a string of 1 to {LONGEST_KEY} bytes");
                return Err(Error::bad_parameter(PARAMETER, message));
            }
        };
        let mut call = to_json(&(tool, &arguments));
        call.sort_all_objects();
        let namespace = arguments.get("namespace").and_then(Value::as_str);
        Ok(Some(Self {
            name: to_json(&(&caller.agent, &caller.namespaces, key)).to_string(),
            digest: Sha256::digest(call.to_string()).into(),
            namespace: namespace
                .or(tool.starts_with("logic.").then_some(crate::DEFAULT_NAMESPACE))
                .map(String::from),
        }))
    }

    /// The reply of the call that used the key before, which is waited for while it holds its lease.
    pub fn first_reply(&self, store: &Store, caller: &Caller) -> Result<Option<Value>> {
        let mut unleased = None;
        loop {
            let Some(record) = store.get(&shelf(caller), &self.name)? else { return Ok(None) };
            let (digest, first): ([u8; 32], Use) = decode(&record.value)?;
            if digest != self.digest {
                let message = format!("this `{PARAMETER}` was used for another tool or other arguments");
                return Err(Error::bad_parameter(PARAMETER, message));
            }
            match first {
                Use::Replied(reply) => return Ok(Some(reply)),
                Use::Failed(message) => {
                    let message =
                        format!("the first call with this key had effects, and then failed: {message}");
                    return Err(Error::new(Code::Conflict, message));
                }
                Use::Claimed(call) if unleased.as_ref() == Some(&call) => {
                    return Err(journal::unknown(&call, "the first call with this key was lost"));
                }
                // It may have ended since the claim was read, so the claim is read once more.
                Use::Claimed(call) if !journal::is_leased(store, &call)? => unleased = Some(call),
                Use::Committed(time) if now().abs_diff(time) > journal::LEASE.unsigned_abs() => {
                    let message = "the first call with this key was committed, and its reply was lost";
                    return Err(Error::new(Code::OutcomeUnknown, message).with("committed", true));
                }
                _ if caller.cancel.is_cancelled() => {
                    return Err(Error::new(Code::Cancelled, "the request was cancelled"));
                }
                _ => std::thread::sleep(POLL),
            }
        }
    }

    /// Makes the batch fail if the key is in use.
    pub fn claim(&self, batch: &mut Batch, caller: &Caller, call: &str) {
        let record = encode(&(self.digest, Use::Claimed(call.into())));
        batch.put_if(&shelf(caller), &self.name, record, None, None);
    }

    /// As [`Self::claim`], in the commit that is the call's whole effect.
    pub fn claim_committed(&self, batch: &mut Batch, caller: &Caller) {
        let record = encode(&(self.digest, Use::Committed(now())));
        batch.put_if(&shelf(caller), &self.name, record, Some(now() + KEPT_FOR), None);
    }

    /// Keeps how the call ended. With nothing to keep, the key may be used again.
    pub fn close(&self, batch: &mut Batch, store: &Store, caller: &Caller, end: Option<Use>) -> Result<()> {
        let Some(end) = end else {
            batch.delete(&shelf(caller), &self.name);
            return Ok(());
        };
        // A reply may quote its cell, so it ends with the cell.
        let view = |name: &String| store.view(&Scope::new(&caller.user, &caller.gateway, name));
        let view = self.namespace.as_ref().map(view).transpose()?;
        let record = encode(&(self.digest, end));
        batch.about(view.as_ref()).put(&shelf(caller), &self.name, record, Some(now() + KEPT_FOR));
        batch.about(None);
        Ok(())
    }
}

fn shelf(caller: &Caller) -> Shelf {
    Shelf::new(&caller.user, &caller.gateway, "idempotency")
}

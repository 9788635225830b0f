//! A call with an `idempotency_key` runs at most once, across processes and restarts.
//!
//! The key is claimed on disk before the tool runs, and the claim then becomes the reply. A claim whose process
//! died stays a claim: nobody knows whether that call took effect, so it is never run again.

use std::time::Duration;

use cells_store::{Batch, Scope, Shelf, Store, Time, now};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::{Caller, Code, Error, Result, to_json};

pub(crate) const PARAMETER: &str = "idempotency_key";
pub(crate) const DESCRIPTION: &str = "A repeat with the same key gives the first reply, and writes nothing.";

const LONGEST_KEY: usize = 256;
const SECOND: Time = 1_000_000;
const KEPT_FOR: Time = 7 * 24 * 3600 * SECOND;
/// How long after the first call began a repeat still waits for it.
const PATIENCE: Time = 30 * SECOND;
const POLL: Duration = Duration::from_millis(10);

#[derive(Serialize, Deserialize)]
struct Use {
    /// Of the tool and its arguments.
    digest: [u8; 32],
    begun: Time,
    reply: Option<Value>,
}

pub(crate) struct Keyed<'a> {
    store: &'a Store,
    caller: &'a Caller,
    key: String,
    digest: [u8; 32],
    namespace: String,
}

impl<'a> Keyed<'a> {
    /// Takes the key out of the arguments, if they have one.
    pub fn take(
        store: &'a Store,
        caller: &'a Caller,
        tool: &str,
        arguments: &mut Map<String, Value>,
    ) -> Result<Option<Self>> {
        let key = match arguments.shift_remove(PARAMETER) {
            None => return Ok(None),
            Some(Value::String(key)) if (1..=LONGEST_KEY).contains(&key.len()) => key,
            Some(_) => {
                let message = format!("`{PARAMETER}` must be a string of 1 to {LONGEST_KEY} bytes");
                return Err(Error::new(Code::InvalidArgument, message).with("parameter", PARAMETER));
            }
        };
        let mut call = to_json(&(tool, &arguments));
        call.sort_all_objects();
        let namespace =
            arguments.get("namespace").and_then(Value::as_str).unwrap_or(crate::DEFAULT_NAMESPACE).into();
        Ok(Some(Self { store, caller, key, digest: Sha256::digest(call.to_string()).into(), namespace }))
    }

    pub fn once(&self, run: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if let Some(first_reply) = self.claim()? {
            return Ok(first_reply);
        }
        let (outcome, mut batch) = (run(), Batch::default());
        match &outcome {
            Ok(reply) => {
                // A reply may quote the cell, so it ends with the cell.
                let view =
                    self.store.view(&Scope::new(&self.caller.user, &self.caller.gateway, &self.namespace))?;
                batch.about(Some(&view)).put(
                    &self.shelf(),
                    &self.key,
                    self.record(Some(reply.clone())),
                    Some(now() + KEPT_FOR),
                );
            }
            // Whether the commit reached the disk is not known.
            Err(error) if error.code == Code::StoreFailed => return outcome,
            // Any other failure changed nothing, so the call may be tried again.
            Err(_) => batch.delete(&self.shelf(), &self.key),
        }
        self.store.apply(batch)?;
        outcome
    }

    /// Claims the key, or gives the reply of the call that did.
    fn claim(&self) -> Result<Option<Value>> {
        loop {
            let Some(record) = self.store.get(&self.shelf(), &self.key)? else {
                let mut batch = Batch::default();
                batch.put_if(&self.shelf(), &self.key, self.record(None), Some(now() + KEPT_FOR), None);
                match self.store.apply(batch) {
                    Err(cells_store::Error::RecordChanged) => continue,
                    claimed => return Ok(claimed.map(|()| None)?),
                }
            };
            let first: Use = serde_json::from_slice(&record.value).map_err(|cause| {
                Error::new(Code::StoreFailed, format!("the record of this key is damaged: {cause}"))
            })?;
            if first.digest != self.digest {
                let message = format!("this `{PARAMETER}` was used for another tool or other arguments");
                return Err(Error::new(Code::InvalidArgument, message).with("parameter", PARAMETER));
            }
            if first.reply.is_some() {
                return Ok(first.reply);
            }
            if now() > first.begun + PATIENCE || self.caller.cancel.is_cancelled() {
                let message =
                    "the first call with this key is still running, or was lost: its outcome is unknown";
                return Err(
                    Error::new(Code::Conflict, message).hint("look at the cell before sending a new key")
                );
            }
            std::thread::sleep(POLL);
        }
    }

    fn shelf(&self) -> Shelf {
        Shelf::new(&self.caller.user, &self.caller.gateway, "idempotency")
    }

    fn record(&self, reply: Option<Value>) -> String {
        to_json(&Use { digest: self.digest, begun: now(), reply }).to_string()
    }
}

//! A call as a step of something larger, whose own records commit with the call's intent and with its outcome.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use cells_cell::fingerprint;
use cells_store::Batch;
use serde_json::{Map, Value};

use crate::passage::{Passage, Profile};
use crate::{About, Budget, Call, Caller, Cancel, Code, Effect, Error, Gateway, Intent, Result, Rights};

/// The part that a step plays in the journal.
pub trait Step {
    /// What the journal calls it.
    fn label(&self) -> String;

    /// How long to wait for the tool.
    fn patience(&self) -> Duration;

    /// Adds to the commit of the intent. If that fails, nothing is dispatched.
    fn begun(&self, intent: &Intent, batch: &mut Batch);

    /// Adds to the commit of a known outcome, which cost `credits`.
    fn ended(&self, outcome: &Result<Value>, credits: u64, batch: &mut Batch);
}

impl<S: Send + Sync + 'static> Call<'_, S> {
    /// Calls another tool as a step, under the caller's policy and balance.
    pub fn dispatch(&self, name: &str, arguments: Map<String, Value>, step: &dyn Step) -> Result<Value> {
        let gateway = self.gateway().clone();
        if let Some((upstream, tool)) = gateway.find_upstream(name) {
            let (profile, name, journalled) = (upstream.profile(tool), name.to_owned(), arguments.clone());
            return self.step(profile, Some(journalled), step, move |call| {
                let found = call.gateway().find_upstream(&name);
                found.map_or(Ok(Value::Null), |(upstream, tool)| upstream.call(tool, arguments))
            });
        }
        let tool = gateway.find(name)?;
        let (run, arguments) = (tool.call, gateway.declared(tool, arguments.into())?);
        self.step(tool.about.into(), None, step, move |call| run(call, arguments))
    }

    /// As [`Self::dispatch`], for work that is no row of the table.
    pub fn dispatch_work(
        &self,
        about: About,
        step: &dyn Step,
        work: impl FnOnce(&Call<S>) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        self.step(about.into(), None, step, work)
    }

    fn step(
        &self,
        tool: Profile,
        arguments: Option<Map<String, Value>>,
        step: &dyn Step,
        work: impl FnOnce(&Call<S>) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let outer = self.passage;
        // What may or may not write is not let to, since the step's owner permitted a tool and not its writes.
        let rights = if tool.effect == Effect::Depends { Rights::Read } else { outer.caller.rights };
        let caller = Caller { rights, cancel: Cancel::default(), ..outer.caller.clone() };
        let passage = Passage::admit(&outer.gateway, &caller, outer.proof.as_ref(), tool)?;
        passage.journal(None, arguments, Some(step), || passage.cut_off_after(step.patience(), work))
    }
}

impl<S: Send + Sync + 'static> Passage<S> {
    /// Runs the tool on a thread of its own, which is cancelled and left behind if it is stuck.
    fn cut_off_after(
        self: &Arc<Self>,
        patience: Duration,
        work: impl FnOnce(&Call<S>) -> Result<Value> + Send + 'static,
    ) -> Result<Value> {
        let ((reply, replied), passage) = (channel(), self.clone());
        let thread =
            std::thread::spawn(move || reply.send(passage.dispatch_tool(Budget::UNLIMITED, work)).ok());
        let code = if self.tool.effect.can_only_read() { Code::Timeout } else { Code::OutcomeUnknown };
        match replied.recv_timeout(patience) {
            Ok(outcome) => {
                thread.join().ok();
                outcome
            }
            Err(RecvTimeoutError::Timeout) => {
                self.caller.cancel.cancel();
                Err(Error::new(code, format!("{} was cut off after {patience:.1?}", self.tool.name)))
            }
            Err(RecvTimeoutError::Disconnected) => {
                Err(Error::new(code, format!("{} broke off", self.tool.name)))
            }
        }
    }
}

impl<S: Send + Sync + 'static> Gateway<S> {
    /// A tool's own name, whatever it was called by, and its price.
    pub fn quote(&self, name: &str) -> Result<(String, u32)> {
        let Profile { name, cost, .. } = match self.find_upstream(name) {
            Some((upstream, tool)) => upstream.profile(tool),
            None => self.find(name)?.about.into(),
        };
        Ok((name.into(), cost))
    }

    /// For each of these tools that is an upstream's, a digest of the settings behind it.
    pub fn adapters(&self, tools: &[String]) -> BTreeMap<String, String> {
        let identify = |name: &String| {
            let (upstream, tool) = self.find_upstream(name)?;
            let Profile { effect, cost, .. } = upstream.profile(tool);
            let identity = crate::encode(&(upstream.address(), effect.name(), cost));
            Some((name.clone(), fingerprint(&identity)))
        };
        tools.iter().filter_map(identify).collect()
    }
}

/// Makes a save on which recovery depends.
///
/// Tests kill the process on either side of one: in a debug build, `CELLS_TEST_STOP_AT=N` stops at the Nth such edge.
pub fn save<T>(write: impl FnOnce() -> T) -> T {
    edge();
    let outcome = write();
    edge();
    outcome
}

fn edge() {
    use std::sync::atomic::{AtomicU32, Ordering};
    static PASSED: AtomicU32 = AtomicU32::new(0);
    if cfg!(debug_assertions)
        && let Ok(at) = std::env::var("CELLS_TEST_STOP_AT")
        && at.parse() == Ok(PASSED.fetch_add(1, Ordering::Relaxed))
    {
        eprintln!("stopped");
        loop {
            std::thread::park();
        }
    }
}

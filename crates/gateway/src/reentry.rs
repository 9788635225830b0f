//! A waiting proof's way back in. Its calls pass as any other, within the proof's budget, depth and quota.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use cells_cell::{Dispatched, Gate, ProofCall};
use cells_store::Batch;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::passage::{Passage, Profile};
use crate::{Budget, Caller, Code, Error, Gateway, Result, Rights, Tool, lock};

/// How many cells may wait on each other in one chain.
const DEEPEST: usize = 8;

/// What the proofs of one request may call, in all.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Quota {
    /// Calls of tools.
    pub calls: NonZeroU32,
    /// Calls that change something.
    pub effects: NonZeroU32,
}

impl Default for Quota {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Self { calls: count(10_000), effects: count(1000) }
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    calls: AtomicU32,
    effects: AtomicU32,
    /// Whether a call was refused for the quota of effects, which ends every proof that waits.
    is_spent: AtomicBool,
}

/// One request of a proof, through which the tools that it needs are called.
pub struct Reentry<S>(Arc<Waiting<S>>);

struct Waiting<S> {
    /// The call that is running the proof.
    parent: Arc<Passage<S>>,
    caller: Caller,
    cells: Vec<String>,
    budget: u64,
    spent: AtomicU64,
    acted: AtomicBool,
}

impl<S> Clone for Reentry<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: Send + Sync + 'static> Reentry<S> {
    pub(crate) fn serve(parent: Arc<Passage<S>>, call: &ProofCall<'_>) -> Result<Dispatched> {
        let rights = if call.may_act { parent.caller.rights } else { Rights::Read };
        let proof = Self(Arc::new(Waiting {
            caller: Caller { rights, ..parent.caller_of_rules()? },
            parent,
            cells: call.cells.into(),
            budget: call.credits,
            spent: 0.into(),
            acted: false.into(),
        }));
        let (shared, tally) = (&proof.gateway().0, proof.tally());
        let over = |limit: &str, most: NonZeroU32, what: &str| {
            let message = format!("the query reached its quota of {most} {what}, and its cell is unchanged");
            Err(Error::new(Code::LimitExceeded, message).with("limit", limit))
        };
        if tally.calls.fetch_add(1, Relaxed) >= shared.quota.calls.get() {
            return over("tool_calls", shared.quota.calls, "tool calls");
        }
        let reply = if proof.chain().map(|waiting| waiting.cells.len()).sum::<usize>() > DEEPEST {
            Err(Error::new(Code::TooDeep, format!("calls are nested more than {DEEPEST} cells deep")))
        } else {
            (shared.table.dispatch)(&proof, call.request)
        };
        if tally.is_spent.load(Relaxed) && !proof.0.acted.load(Relaxed) {
            return over("tool_effects", shared.quota.effects, "tool calls that change something");
        }
        let acted = proof.0.acted.load(Relaxed);
        tally.effects.fetch_add(acted.into(), Relaxed);
        lock(&proof.0.parent.account).acted |= acted;
        Ok(Dispatched { reply, credits: proof.0.spent.load(Relaxed), acted })
    }

    pub fn gateway(&self) -> &Gateway<S> {
        &self.0.parent.gateway
    }

    /// The cell whose rule is calling.
    pub fn cell(&self) -> &str {
        self.0.cells.last().map_or("", String::as_str)
    }

    /// Whether a proof in this cell waits for the call.
    pub fn is_waiting(&self, namespace: &str) -> bool {
        self.chain().any(|waiting| waiting.cells.iter().any(|cell| cell == namespace))
    }

    pub fn may_write(&self) -> bool {
        self.0.caller.rights > Rights::Read
    }

    /// The refusal of a call that needs a cell whose proof waits for it.
    pub fn refusal(tool: &str, namespace: &str) -> Error {
        Error::new(
            Code::Reentrant,
            format!("{tool} needs `{namespace}`, whose proof is waiting for this call"),
        )
    }

    pub fn call(&self, name: &str, arguments: Value) -> Result<Value> {
        self.gateway().call_from(Some(self), &self.0.caller, Budget::UNLIMITED, name, arguments)
    }

    pub fn pass<T: Tool<S>>(&self, input: T) -> Result<T::Output> {
        let passage = Passage::admit(self.gateway(), &self.0.caller, Some(self), T::ABOUT.into())?;
        passage.run(Budget::UNLIMITED, |call| input.run(call))
    }

    /// The JSON Schema of a tool's arguments. It is null where the call is about to fail anyway.
    pub fn schema(&self, name: &str) -> Value {
        let gateway = self.gateway();
        let Some((upstream, tool)) = gateway.find_upstream(name) else {
            return gateway.find(name).map(|tool| tool.describe().schema.into()).unwrap_or_default();
        };
        // Asking an upstream starts it, which only a caller who may call it can bring about.
        let permitted =
            Passage::new(gateway, &self.0.caller, Some(self), upstream.profile(tool)).check_tool();
        let tools = permitted.and_then(|()| upstream.tools()).unwrap_or_default();
        tools.into_iter().find(|tool| tool.name == name).map(|tool| tool.input_schema).unwrap_or_default()
    }

    pub(crate) fn parent(&self) -> &Passage<S> {
        &self.0.parent
    }

    /// This proof, and those that wait for it.
    fn chain(&self) -> impl Iterator<Item = &Waiting<S>> {
        std::iter::successors(Some(&*self.0), |waiting| waiting.parent.proof.as_ref().map(|proof| &*proof.0))
    }

    /// That of the request at the top of the chain.
    fn tally(&self) -> &Tally {
        &self.chain().last().unwrap_or(&self.0).parent.tally
    }

    /// Takes a tool's price from the budget of every proof that waits.
    pub(crate) fn spend(&self, tool: &Profile) -> Result<()> {
        let tally = self.tally();
        if !tool.effect.can_only_read() && tally.effects.load(Relaxed) >= self.gateway().0.quota.effects.get()
        {
            tally.is_spent.store(true, Relaxed);
            return Err(Error::new(Code::LimitExceeded, "the query has reached its quota of tool calls"));
        }
        let left =
            self.chain().map(|waiting| waiting.budget - waiting.spent.load(Relaxed)).min().unwrap_or(0);
        if left < tool.cost.into() {
            let message =
                format!("{} costs {}, and the query's budget has {left} left", tool.name, tool.cost);
            return Err(Error::new(Code::InsufficientCredits, message));
        }
        for waiting in self.chain() {
            waiting.spent.fetch_add(tool.cost.into(), Relaxed);
        }
        Ok(())
    }

    pub(crate) fn ended(&self, refund: u32, acted: bool) {
        for waiting in self.chain() {
            waiting.spent.fetch_sub(refund.into(), Relaxed);
        }
        self.0.acted.fetch_or(acted, Relaxed);
    }

    pub(crate) fn keep(&self, records: Batch) {
        self.0.parent.keep(records);
    }
}

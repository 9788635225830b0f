//! A read that has been let in and waits, so that one thread can answer many together.

use std::sync::Arc;

use cells_store::Batch;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::passage::Passage;
use crate::{Budget, Call, Caller, Entry, Gateway, Result, arguments};

/// One that is dropped unsettled leaves no trace, so its call must have done nothing.
pub struct Ticket<S> {
    passage: Arc<Passage<S>>,
    caller: Caller,
    budget: Budget,
}

impl<S: Send + Sync + 'static> Gateway<S> {
    /// Lets in a call that will only read, and parses its input. Any that would be refused gets nothing: make it
    /// through [`Self::call`], which refuses it on the record.
    pub fn ticket<T: DeserializeOwned + schemars::JsonSchema>(
        &self,
        caller: &Caller,
        budget: Budget,
        tool: &Entry<S>,
        arguments: Value,
    ) -> Option<(Ticket<S>, T)> {
        let passage = Arc::new(Passage::new(self, caller, None, tool.about.into()));
        passage
            .check_tool()
            .and_then(|()| passage.afford())
            .ok()
            .filter(|()| tool.about.effect.can_only_read())?;
        let input = arguments::parse(tool.about.name, self.declared(tool, arguments).ok()?).ok()?;
        Some((Ticket { caller: passage.gated_caller(), passage, budget }, input))
    }
}

impl<S: Send + Sync + 'static> Ticket<S> {
    pub fn call(&self) -> Call<'_, S> {
        self.passage.call(&self.caller, self.budget)
    }

    /// Writes what is left of the call's account, and gives the reply as [`Gateway::call`] would.
    pub fn settle(&self, outcome: Result<Value>) -> Result<Value> {
        let mut reply = self.passage.settle(outcome, Batch::default())?;
        self.budget.fit(&mut reply);
        Ok(reply)
    }
}

//! A keyed call that acts only by its own commit needs no journal: that commit claims the key.
//!
//! So a process that dies before the commit leaves nothing behind, and a repeat simply runs.

use std::sync::Arc;

use cells_store::Batch;
use serde_json::Value;

use crate::idempotency::{Key, Use};
use crate::passage::Passage;
use crate::{Budget, Call, Code, Error, Result, lock};

/// How far a call has come with its key.
#[derive(Default)]
pub(crate) enum Claim {
    #[default]
    None,
    /// It goes into the next commit.
    Due(Key),
    Made,
    /// The call's proof came to a tool first, and was stopped.
    Outgrown,
}

impl Claim {
    /// Stops a call whose effect would escape before its key is on disk.
    pub fn check_escape(&mut self) -> Result<()> {
        if matches!(self, Self::None | Self::Made) {
            return Ok(());
        }
        *self = Self::Outgrown;
        Err(Error::new(Code::Cancelled, "the call starts again, in the journal"))
    }
}

impl<S: Send + Sync + 'static> Passage<S> {
    /// Gives nothing, having done nothing, if the call turns out to need the journal.
    pub fn run_once(
        self: &Arc<Self>,
        budget: Budget,
        key: &Key,
        tool: impl FnOnce(&Call<S>) -> Result<Value>,
    ) -> Option<Result<Value>> {
        if let Some(repeated) = self.repeat(key) {
            return Some(repeated);
        }
        lock(&self.account).claim = Claim::Due(key.clone());
        let outcome = self.afford().and_then(|()| self.dispatch_tool(budget, tool));
        let claim = std::mem::take(&mut lock(&self.account).claim);
        let end = match (claim, &outcome) {
            (Claim::Outgrown, _) => {
                *lock(&self.account) = Default::default();
                return None;
            }
            (_, Ok(reply)) => Some(Use::Replied(reply.clone())),
            (Claim::Made, Err(error)) => {
                lock(&self.account).acted.then(|| Use::Failed(error.message.clone()))
            }
            // Another call with the same key may have been the first to commit.
            (_, Err(error)) => {
                let repeated = (error.code == Code::Conflict).then(|| self.repeat(key)).flatten();
                return Some(repeated.unwrap_or_else(|| self.settle(outcome, Batch::default())));
            }
        };
        let mut closing = Batch::default();
        let closed = self.close_key(key, &mut closing, end);
        Some(closed.and_then(|()| self.settle(outcome, closing)))
    }

    /// Ends the call, at no cost, if its key was used before.
    fn repeat(&self, key: &Key) -> Option<Result<Value>> {
        let first = key.first_reply(&self.gateway.0.store, &self.caller).transpose()?;
        self.withdraw();
        Some(match first {
            Ok(reply) => self.note("repeated").map(|()| reply),
            Err(error) => self.settle(Err(error), Batch::default()),
        })
    }
}

//! What a cell needs of the gateway through which its request came.

use std::fmt::Debug;
use std::sync::Arc;

use cells_store::Batch;
use cells_syntax::{Term, TermRef};
use serde::Serialize;

use crate::{Caller, Code, Error, Query, Result, Rights};

/// One call, as the gateway that let it through sees it.
pub trait Gate: Debug + Send + Sync {
    /// What the call may do in a cell that it opens.
    fn open(&self, namespace: &str) -> Result<Rights>;

    fn may_read(&self, namespace: &str) -> Result<bool>;

    /// Refuses `Cell:Goal` where a call from a proof in the cell `from` could not read that cell.
    fn check_consult(&self, from: &str, namespace: &str) -> Result<()>;

    /// Whether the operator's policy may keep from this caller what another agent can see.
    fn tells_agents_apart(&self) -> bool;

    /// The call's charge and audit entry. They go into its commit, and so need no sync of their own.
    fn account(&self) -> Batch;

    /// Says that the last [`Self::account`] is on disk, and whether anything else changed with it.
    fn accounted(&self, changed: bool);

    /// Takes records to write with the account, however the call ends.
    fn keep(&self, records: Batch);

    /// Serves a proof. An error ends the proof, and the failure of a tool does not.
    fn dispatch(self: Arc<Self>, call: &ProofCall<'_>) -> Result<Dispatched>;
}

impl Caller {
    pub(crate) fn rights_in(&self, namespace: &str) -> Result<Rights> {
        self.gate.as_ref().map_or(Ok(self.rights), |gate| gate.open(namespace))
    }

    /// Whether policy lets the caller see anything that comes from this cell.
    pub fn may_read(&self, namespace: &str) -> Result<bool> {
        self.gate.as_ref().map_or(Ok(true), |gate| gate.may_read(namespace))
    }

    pub(crate) fn account(&self) -> Batch {
        self.gate.as_ref().map(|gate| gate.account()).unwrap_or_default()
    }

    pub(crate) fn accounted(&self, changed: bool) {
        self.gate.iter().for_each(|gate| gate.accounted(changed));
    }
}

/// A call that a proof makes.
pub struct ProofCall<'a> {
    pub request: ToolRequest<'a>,
    /// The cell that was asked, and then those that it consulted on the way here.
    pub cells: &'a [String],
    /// False where the proof must change nothing.
    pub may_act: bool,
    /// What is left of the query's own budget.
    pub credits: u64,
}

#[derive(Clone, Copy)]
pub enum ToolRequest<'a> {
    Tool { tool: TermRef<'a>, arguments: TermRef<'a> },
    Into { tool: TermRef<'a>, arguments: TermRef<'a>, namespace: TermRef<'a> },
    Goal { namespace: TermRef<'a>, goal: TermRef<'a>, limit: TermRef<'a> },
}

pub struct Dispatched {
    pub reply: Result<ToolReply>,
    /// With those of the calls that it led to.
    pub credits: u64,
    /// Whether it may have changed anything.
    pub acted: bool,
}

pub enum ToolReply {
    Value {
        value: Term,
        /// That of the query that gave the value.
        certificate: Option<String>,
        /// The calls that failed within that query.
        failed: Vec<FailedCall>,
    },
    /// A query of the proof's own cell, which the proof runs itself.
    Inline(Box<Query>),
}

/// The tools that a query called.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ToolCalls {
    pub count: usize,
    pub credits: u64,
    /// The first hundred that may have changed something, which no rollback undoes.
    pub sent: Vec<SentCall>,
    /// The first hundred that failed, for any cause but a plain not-found.
    pub failed: Vec<FailedCall>,
}

impl ToolCalls {
    /// Refuses to give an `outcome` that rests on a failed call, which would pass for a no.
    pub fn require_success(&self, outcome: &str) -> Result<()> {
        self.failed.first().map_or(Ok(()), |FailedCall { tool, message, .. }| {
            Err(Error::new(
                Code::ToolFailed,
                format!("there is no {outcome}, since {tool} failed: {message}"),
            ))
        })
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct SentCall {
    pub tool: String,
    pub receipt: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct FailedCall {
    pub tool: String,
    pub code: String,
    pub message: String,
}

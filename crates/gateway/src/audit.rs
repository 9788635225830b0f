//! The audit log: who called what, and how it ended. It holds no arguments and no results.

use std::collections::VecDeque;
use std::time::Duration;

use cells_store::{AuditReport, Batch, EntryId, Shelf, Time, now};
use serde::{Deserialize, Serialize};

use crate::{Caller, Gateway, Result, decode, encode};

const PAGE: usize = 4096;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditEntry {
    /// The id of the call, which its later entries share.
    pub call: String,
    /// In microseconds since 1970.
    pub time: Time,
    pub user: String,
    pub gateway: String,
    pub agent: String,
    pub tool: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,
    /// For a call from a proof: the proof's cell, and the call that ran it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_cell: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// `ok`, an error's code, or a step of the journal.
    pub outcome: String,
    pub credits: i64,
    pub micros: u64,
}

impl AuditEntry {
    pub(crate) fn new(caller: &Caller, call: String, tool: &str, outcome: String, credits: i64) -> Self {
        let (user, gateway, agent) = (caller.user.clone(), caller.gateway.clone(), caller.agent.clone());
        Self {
            call,
            time: now(),
            user,
            gateway,
            agent,
            tool: tool.into(),
            outcome,
            credits,
            ..Self::default()
        }
    }

    pub(crate) fn write(&self, batch: &mut Batch) {
        // The record of what was done to a cell outlasts the cell.
        batch.about(None).audit(&shelf(&self.user, &self.gateway), encode(self));
    }
}

/// What is set must match.
#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    /// A tool, or a family.
    pub tool: Option<String>,
    pub namespace: Option<String>,
    pub agent: Option<String>,
    pub outcome: Option<String>,
    /// A call, with those that its proofs made.
    pub call: Option<String>,
    pub within: Option<Duration>,
}

impl AuditFilter {
    fn matches(&self, entry: &AuditEntry) -> bool {
        let family = entry.tool.split('.').next();
        self.tool.as_ref().is_none_or(|tool| *tool == entry.tool || family == Some(tool))
            && self
                .namespace
                .iter()
                .all(|name| entry.namespaces.iter().chain(&entry.from_cell).any(|it| it == name))
            && self.agent.as_ref().is_none_or(|agent| *agent == entry.agent)
            && self.outcome.as_ref().is_none_or(|outcome| *outcome == entry.outcome)
            && self.call.as_ref().is_none_or(|call| *call == entry.call || self.call == entry.parent)
    }
}

impl<S> Gateway<S> {
    /// The last `limit` of an owner's entries that match, oldest first, and how many match in all.
    pub fn audit(
        &self,
        owner: &Caller,
        filter: &AuditFilter,
        limit: usize,
    ) -> Result<(Vec<AuditEntry>, u64)> {
        self.audit_where(owner, filter, limit, |_| true)
    }

    /// The same, of only the entries that `is_shown` lets through.
    pub fn audit_where(
        &self,
        owner: &Caller,
        filter: &AuditFilter,
        limit: usize,
        is_shown: impl Fn(&AuditEntry) -> bool,
    ) -> Result<(Vec<AuditEntry>, u64)> {
        let shelf = shelf(&owner.user, &owner.gateway);
        let start = |span: Duration| now().saturating_sub(span.as_micros().try_into().unwrap_or(Time::MAX));
        let mut after = filter.within.map(|span| EntryId::before(start(span)));
        let (mut found, mut count) = (VecDeque::new(), 0);
        loop {
            let page = self.0.store.entries(&shelf, None, after, PAGE)?;
            for (id, record) in &page {
                after = Some(*id);
                let entry = decode(record)?;
                if filter.matches(&entry) && is_shown(&entry) {
                    count += 1;
                    found.push_back(entry);
                    found.drain(..found.len().saturating_sub(limit));
                }
            }
            if page.len() < PAGE {
                // The entries of a proof's reads are written late, with the proof's own.
                found.make_contiguous().sort_by_key(|entry| entry.time);
                return Ok((found.into(), count));
            }
        }
    }

    /// Checks every owner's entries against their chains.
    pub fn verify_audit(&self) -> Result<AuditReport> {
        Ok(self.0.store.verify_audit()?)
    }
}

fn shelf(user: &str, gateway: &str) -> Shelf {
    Shelf::new(user, gateway, "audit")
}

//! Candidates and evidence. The id of each is a digest of all that it is bound to.

use std::collections::BTreeMap;

use cells_cell::{Operation, Proposal};
use cells_gateway::Result;
use cells_store::View;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::record::{Ending, Run};
use super::{digest, invalid, refused};
use crate::Call;
use crate::release::Release;
use crate::tools::logic::{Batch, Namespace};

/// A state of a cell. The id tells it from a later cell of the same name.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    id: Option<i64>,
    pub revision: u64,
}

/// The states on which something rests, by cell.
pub type Basis = BTreeMap<String, Stamp>;

impl Stamp {
    pub fn of(view: &View) -> Self {
        Self { id: view.id(), revision: view.revision() }
    }

    pub fn consulted(call: &Call, name: &str, revision: u64) -> Result<Self> {
        let id = call.state.cells.cell(call.caller, name)?.head()?.id();
        Ok(Self { id: id.filter(|_| revision > 0), revision })
    }

    pub fn require(self, view: &View) -> Result<()> {
        if self == Self::of(view) {
            return Ok(());
        }
        let message =
            format!("`{}` has changed since revision {} was seen", view.scope().namespace, self.revision);
        Err(refused("stale", message).hint("read it again, and make a new candidate"))
    }
}

#[derive(Serialize, Deserialize)]
pub enum Kind {
    /// The operations of a batch.
    Change(Vec<Map<String, Value>>),
    Release(Box<Release>),
    Artifact(Value),
}

#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub id: String,
    pub kind: Kind,
    pub basis: Basis,
}

impl Candidate {
    pub fn new(run: &Run<'_>, kind: Kind, basis: Basis) -> Self {
        Self { id: format!("candidate_{}", digest(&(&run.head.nonce, &kind, &basis))), kind, basis }
    }

    pub fn ending(self, tool: &str) -> Ending {
        let mut reply = json!({"candidate": self.id, "rests_on": revisions(&self.basis)});
        match &self.kind {
            Kind::Change(ops) => (reply["kind"], reply["ops"]) = ("change".into(), json!(ops)),
            Kind::Release(release) => {
                (reply["kind"], reply["diff"]) = ("release".into(), json!(release.diff))
            }
            Kind::Artifact(_) => reply["kind"] = "artifact".into(),
        }
        Ending { candidate: Some(self), ..Ending::of(tool, reply) }
    }

    pub fn proposal(&self, run: &Run<'_>) -> Result<Proposal> {
        let ops = match &self.kind {
            Kind::Change(ops) => ops.clone(),
            Kind::Release(release) => return Ok(Proposal::Rulebook(release.rulebook.clone())),
            Kind::Artifact(_) => return Ok(Proposal::Nothing),
        };
        let batch = Batch { namespace: Namespace(run.head.namespace.clone()), ops, ..Batch::default() };
        let operations = batch.operations(run.call)?;
        if operations.iter().any(|it| matches!(it, Operation::Query(_))) {
            return Err(invalid(
                "a candidate holds no query, which could write something else the next time",
            ));
        }
        Ok(Proposal::Operations(operations))
    }
}

pub fn revisions(basis: &Basis) -> Value {
    basis.iter().map(|(name, stamp)| (name.clone(), stamp.revision)).collect()
}

/// What one check found.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub passed: bool,
    /// Why it did not pass.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub detail: Value,
}

impl Finding {
    pub fn new(name: &str, faults: Vec<String>) -> Self {
        Self { name: name.into(), passed: faults.is_empty(), faults, detail: Value::Null }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Evidence {
    pub id: String,
    pub candidate: String,
    /// The digest of the contract, which holds the checks.
    pub checker: String,
    /// The candidate's basis, and the cells that the checks consulted.
    pub basis: Basis,
    /// The revision of the run's cell at which the candidate was tried.
    pub revision: u64,
    pub checks: Vec<Finding>,
}

impl Evidence {
    pub fn passed(&self) -> bool {
        self.checks.iter().all(|check| check.passed)
    }

    /// As replies and artifacts show it.
    pub fn shown(&self) -> Value {
        let Self { id, candidate, checker, basis, revision, checks } = self;
        json!({
            "evidence": id, "passed": self.passed(), "checks": checks,
            "candidate": candidate, "checker": checker, "rests_on": revisions(basis), "tried_at": revision,
        })
    }
}

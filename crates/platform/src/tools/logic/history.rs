//! The tools that look into a cell's past, name a point in it, and go back.

use cells_cell::{Committed, Difference, Restored, Revision, SnapshotEntry};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ExpectedRevision, Moment, Namespace};
use crate::{Call, Services};

const COMMITS: u64 = 100;
const MOST_COMMITS: u64 = 10_000;

/// How many clauses added, and how many removed, are listed for one commit and for one difference.
const LISTED: (usize, usize) = (100, 1000);

/// List the commits after a point in history, with the clauses that each added and removed. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Changes {
    pub namespace: Namespace,
    /// A revision, a time such as "2027-03-05T17:00:00Z", or a snapshot. Default: 0, the beginning.
    pub since: Option<Moment>,
    /// The most commits to give. Default: 100.
    pub limit: Option<std::num::NonZeroU64>,
}

#[derive(Debug, Serialize)]
pub struct ChangeList {
    pub changes: Vec<Revision>,
    /// Whether these reach the newest revision.
    pub complete: bool,
    /// What to give as `since` next time.
    pub next: u64,
    pub revision: u64,
}

impl Tool<Services> for Changes {
    const ABOUT: About = About::new("logic.changes", "List what changed", Effect::Reads).optional();
    type Output = ChangeList;

    fn run(self, call: &Call) -> Result<ChangeList> {
        let (since, limit) = (self.since.unwrap_or(0.into()).read()?, self.limit.map_or(COMMITS, Into::into));
        let Committed { outcome: mut changes, revision } =
            self.namespace.cell(call)?.changes(&since, limit.min(MOST_COMMITS), LISTED.0)?;
        changes.truncate(call.budget.page(&Value::Null, changes.iter()));
        let next = changes.last().map_or(revision, |last| last.revision);
        Ok(ChangeList { changes, complete: next == revision, next, revision })
    }
}

/// Show the net difference between two points in history. Changes nothing.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diff {
    #[serde(default)]
    pub namespace: Namespace,
    /// A snapshot, a revision or a time.
    pub from: Moment,
    /// Another. Default: now.
    pub to: Option<Moment>,
    /// The most clauses to list on each side. Default: 1000.
    pub limit: Option<usize>,
}

impl Tool<Services> for Diff {
    const ABOUT: About = About::new("logic.diff", "Compare two points in history", Effect::Reads).optional();
    type Output = Committed<Difference>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let to = self.to.map(|to| to.read()).transpose()?;
        let mut done = self.namespace.cell(call)?.difference(
            &self.from.read()?,
            to.as_ref(),
            self.limit.unwrap_or(LISTED.1),
        )?;
        for list in [&mut done.outcome.added, &mut done.outcome.removed] {
            let shown = call.budget.shared_by(2).page(&Value::Null, list.iter());
            done.outcome.complete &= shown == list.len();
            list.truncate(shown);
        }
        Ok(done)
    }
}

/// Name the cell as it is now, so that it can be read and restored after its history has expired. With no name,
/// only list the snapshots.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Snapshot {
    pub namespace: Namespace,
    /// Such as "before-import".
    pub name: Option<String>,
    /// Delete the snapshot of that name.
    pub delete: bool,
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
pub struct Snapshots {
    pub snapshots: Vec<SnapshotEntry>,
    pub revision: u64,
}

impl Tool<Services> for Snapshot {
    const ABOUT: About = About::new("logic.snapshot", "Name a point in history", Effect::Depends).optional();
    type Output = Snapshots;

    fn run(self, call: &Call) -> Result<Snapshots> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        match (&self.name, self.delete) {
            (Some(name), false) => cell.snapshot(name)?,
            (Some(name), true) => cell.delete_snapshot(name)?,
            (None, true) => {
                return Err(Error::new(Code::InvalidArgument, "`delete` needs the `name` of a snapshot"));
            }
            (None, false) => {}
        }
        cell.snapshots().map(|list| Snapshots { snapshots: list.outcome, revision: list.revision })
    }
}

/// Make a cell hold what it did before. This is a new commit, so it can be undone in the same way.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    #[serde(default)]
    pub namespace: Namespace,
    /// The name of a snapshot, or a revision or a time.
    pub name: Moment,
    /// Report what would change, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Restore {
    const ABOUT: About = About::new("logic.restore", "Go back to a snapshot", Effect::Changes).optional();
    type Output = Committed<Restored>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.restore(&self.name.read()?, self.dry_run)
    }
}

//! The releases of a cell, each with its artifact and the rulebook that it replaced, and the way back.

use cells_cell::{Cell, Proposal, Rulebook, time_text};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, decode, encode};
use cells_store::{Draft, Shelf, View, now};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Release, artifact};
use crate::runs::{Evidence, Run};
use crate::tools::logic::{ExpectedRevision, Namespace};
use crate::{Call, Services};

const MOST_KEPT: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub release: u64,
    pub revision: u64,
    pub time: String,
    pub from: String,
    pub run: String,
    /// Of its rulebook.
    pub digest: String,
    pub rolled_back: bool,
}

/// It is sealed under its cell's key, and ends with the cell.
pub struct Ledger<'a> {
    call: &'a Call<'a>,
    shelf: Shelf,
    pub entries: Vec<Entry>,
    version: Option<i64>,
}

impl<'a> Ledger<'a> {
    pub fn of(call: &'a Call<'a>, view: &View) -> Result<Self> {
        let scope = view.scope();
        let shelf = Shelf::new(&scope.user, &scope.gateway, &format!("releases {}", scope.namespace));
        let record = call.gateway().store().get(&shelf, "ledger")?;
        let entries = record.as_ref().map_or(Ok(Vec::new()), |record| decode(&record.value))?;
        Ok(Self { call, shelf, entries, version: record.map(|record| record.version) })
    }

    /// The latest release that has not been rolled back.
    pub fn current(&self) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| !entry.rolled_back)
    }

    /// A release's `artifact`, or the rulebook that it `replaced`.
    pub fn part<T: serde::de::DeserializeOwned>(&self, part: &str, release: u64) -> Result<T> {
        let gone = || {
            Error::new(Code::NotFound, format!("release {release} is not kept, or quoted what was erased"))
        };
        decode(&self.call.gateway().store().get(&self.shelf, &key(part, release))?.ok_or_else(gone)?.value)
    }

    fn write(mut self, draft: &mut Draft) {
        for old in self.entries.drain(..self.entries.len().saturating_sub(MOST_KEPT)) {
            ["artifact", "replaced"]
                .iter()
                .for_each(|part| draft.batch().delete(&self.shelf, &key(part, old.release)));
        }
        draft.batch().put_if(&self.shelf, "ledger", encode(&self.entries), None, self.version);
    }
}

fn key(part: &str, release: u64) -> String {
    format!("{part} {release}")
}

impl Release {
    /// Adds the release's records to the commit that installs it, and gives its number.
    pub fn publish(
        &self,
        run: &Run<'_>,
        cell: &Cell<'_>,
        draft: &mut Draft,
        evidence: &Evidence,
    ) -> Result<u64> {
        self.require_standing(run.call, cell, draft)?;
        let (view, digest) = (draft.view().clone(), self.rulebook.digest());
        let mut ledger = Ledger::of(run.call, &view)?;
        // A repeat is no new release, so one rollback still undoes the change.
        if let Some(same) = ledger.current().filter(|it| it.digest == digest && self.diff.is_empty()) {
            return Ok(same.release);
        }
        let entry = Entry {
            release: ledger.entries.last().map_or(1, |last| last.release + 1),
            revision: view.revision() + u64::from(!draft.is_empty()),
            time: time_text(now()),
            from: self.from.clone(),
            run: run.head.run.clone(),
            digest,
            rolled_back: false,
        };
        let (number, replaced) = (entry.release, Rulebook::displaced_by(&view, &self.rulebook)?);
        let artifact = artifact::sign(run.call, &view.scope().namespace, &entry, self, evidence)?;
        draft.batch().put(&ledger.shelf, &key("artifact", number), encode(&artifact), None);
        draft.batch().put(&ledger.shelf, &key("replaced", number), encode(&replaced), None);
        ledger.entries.push(entry);
        ledger.write(draft);
        Ok(number)
    }
}

/// Put back the rules that a cell had before its latest release, keeping its live facts. Again goes one further back.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rollback {
    pub namespace: Namespace,
    pub expected_revision: ExpectedRevision,
    /// Only a host sets it.
    #[serde(skip)]
    pub is_operator: bool,
}

impl Tool<Services> for Rollback {
    const ABOUT: About = About::new("release.rollback", "Undo a release", Effect::Changes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let name = &self.namespace.0;
        let cell = call.state.cells.cell(call.caller, name)?.expecting(self.expected_revision.0);
        let view = cell.head()?;
        let ledger = Ledger::of(call, &view)?;
        let nothing = || Error::new(Code::NotFound, format!("`{name}` has no release to roll back"));
        let number = ledger.current().ok_or_else(nothing)?.release;
        let mut book: Rulebook = ledger.part("replaced", number)?;
        // Or an agent could shed the tests that stand in the way of its next promotion.
        if !self.is_operator && cell.protection()?.is_some() {
            book = book.keeping_suite(&Rulebook::of(&view)?)?;
        }
        let revoked = cell.strike_revoked(&view, &mut book)?;
        let diff = Rulebook::displaced_by(&view, &book)?.diff(&book);
        let record = |_: &Cell<'_>, draft: &mut Draft| {
            // The version is the one read above, so of two rollbacks at once only one commits.
            let mut ledger =
                Ledger { shelf: ledger.shelf.clone(), entries: ledger.entries.clone(), ..ledger };
            ledger.entries.iter_mut().for_each(|entry| entry.rolled_back |= entry.release == number);
            let current = ledger.current().map(|entry| entry.release);
            ledger.write(draft);
            let view = draft.view().clone();
            Ok((current, crate::reactor::broken_contracts(call.gateway().store(), &view, draft)?))
        };
        let done = cell.accept(&Proposal::Rulebook(book), |_| Ok(Default::default()), record)?;
        Ok(json!({
            "rolled_back": number, "release": done.outcome.0, "revision": done.revision,
            "diff": diff, "revoked": revoked, "broken_contracts": done.outcome.1,
        }))
    }
}

/// List a cell's releases, oldest first, and say whether it is protected.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    pub namespace: Namespace,
}

impl Tool<Services> for List {
    const ABOUT: About = About::new("release.list", "List a cell's releases", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = call.state.cells.cell(call.caller, &self.namespace.0)?;
        let (ledger, protection) = (Ledger::of(call, &cell.head()?)?, cell.protection()?);
        Ok(json!({
            "releases": ledger.entries, "current": ledger.current().map(|entry| entry.release),
            "protected": protection.is_some(), "termination": protection.map(|it| it.termination),
        }))
    }
}

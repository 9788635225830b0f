//! A reflex is a trigger or a schedule, as it is stored: what it does, as whom, and how far it has come.

use std::collections::{BTreeSet, HashMap};

use cells_cell::{Cell, DERIVED, Query, Reach, time_text, too_many_answers};
use cells_gateway::{Error, Result};
use cells_store::{Batch, Scope, Shelf, Store, Time, View, is_ahead, now};
use cells_syntax::Term;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::visit::RETRY;
use crate::definition;
use crate::owner::Owner;

/// The most answers that a trigger's condition may have.
pub const MOST_ANSWERS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Trigger,
    Schedule,
}

impl Kind {
    pub fn key(self, name: &str) -> String {
        format!("{} {name}", if self == Self::Trigger { "trigger" } else { "schedule" })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reflex {
    pub name: String,
    pub cause: Cause,
    pub then: String,
    pub owner: Owner,
    pub state: State,
    pub fired: u64,
    pub failed: u64,
    pub last_fired: Option<Time>,
    /// The code of the last failure.
    pub error: Option<String>,
    /// Its message, until that is stored: apart, since it may quote what is later erased.
    #[serde(skip)]
    pub message: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Cause {
    When(Condition),
    Every { micros: Time, times: Option<u64>, due: Time },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Condition {
    pub goal: String,
    /// The last that was looked at, and what the goal could reach there.
    pub revision: u64,
    pub reach: Reach,
    /// How many of the answers gained there have yet to fire, and the lineage that their actions get.
    pub pending: usize,
    pub lineage: u64,
    /// The chains that last set it off, the latest first, and how often each has.
    pub chains: Vec<(u64, usize)>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum State {
    Active,
    Waiting { since: Time, retry: Time },
    Stopped,
    Done,
}

/// A condition's answers. They are stored apart, since a reflex is written at every firing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Answers {
    /// The handles of them all, in order.
    pub known: Vec<String>,
    /// The handles of the new ones, in the order in which they fire.
    pub gained: Vec<String>,
    /// The new ones by handle. They have a record of their own, which erasure deletes.
    #[serde(skip)]
    pub rows: Option<HashMap<String, Term>>,
}

impl Answers {
    /// The answers at `view`, of which those that are not among these are gained.
    pub fn next(&self, cell: &Cell<'_>, view: &View, goal: &str) -> Result<Self> {
        let all = cell.rows_at(view, &Query { limit: Some(MOST_ANSWERS + 1), ..Query::new(goal) })?;
        if all.len() > MOST_ANSWERS {
            return Err(too_many_answers(MOST_ANSWERS));
        }
        let (mut known, mut gained, mut rows) = (BTreeSet::new(), Vec::new(), HashMap::new());
        for row in all {
            let handle = view.handle(row.as_ref());
            if known.insert(handle.clone()) && self.known.binary_search(&handle).is_err() {
                gained.push(handle.clone());
                rows.insert(handle, row);
            }
        }
        Ok(Self { known: known.into_iter().collect(), gained, rows: Some(rows) })
    }

    pub fn read(store: &Store, scope: &Scope, name: &str) -> Result<Self> {
        let Some(record) = store.get(&answers_shelf(scope), name)? else { return Ok(Self::default()) };
        let rows = derived(store, &rows_shelf(scope), name)?.and_then(|it| postcard::from_bytes(&it).ok());
        Ok(Self { rows, ..definition::decode(&record.value)? })
    }

    pub fn put(&self, batch: &mut Batch, view: &View, name: &str) {
        batch.about(Some(view)).put(&answers_shelf(view.scope()), name, definition::encode(self), None);
        if let Some(rows) = &self.rows {
            let rows = postcard::to_stdvec(rows).expect("plain data is encoded without fail");
            batch.put(&rows_shelf(view.scope()), name, [DERIVED, &rows].concat(), None);
        }
    }
}

fn derived(store: &Store, shelf: &Shelf, key: &str) -> Result<Option<Vec<u8>>> {
    Ok(store.get(shelf, key)?.and_then(|record| record.value.strip_prefix(DERIVED).map(Vec::from)))
}

fn shelf_of(what: &str, scope: &Scope) -> Shelf {
    Shelf::new(&scope.user, &scope.gateway, &format!("{what} {}", scope.namespace))
}

pub fn shelf(scope: &Scope) -> Shelf {
    shelf_of("reflexes", scope)
}

fn errors_shelf(scope: &Scope) -> Shelf {
    shelf_of("reflex errors", scope)
}

fn answers_shelf(scope: &Scope) -> Shelf {
    shelf_of("trigger answers", scope)
}

fn rows_shelf(scope: &Scope) -> Shelf {
    shelf_of("trigger rows", scope)
}

/// Deletes all the records of a reflex.
pub fn delete(batch: &mut Batch, scope: &Scope, kind: Kind, name: &str) {
    for shelf in [shelf(scope), errors_shelf(scope)] {
        batch.delete(&shelf, &kind.key(name));
    }
    if kind == Kind::Trigger {
        batch.delete(&answers_shelf(scope), name);
        batch.delete(&rows_shelf(scope), name);
    }
}

impl Reflex {
    /// A cell's reflexes, schedules first, each with the version of its record.
    pub fn all(store: &Store, scope: &Scope) -> Result<Vec<(Self, i64)>> {
        let records = store.list(&shelf(scope), None)?;
        records.iter().map(|record| Ok((definition::decode(&record.value)?, record.version))).collect()
    }

    pub fn kind(&self) -> Kind {
        if matches!(self.cause, Cause::When(_)) { Kind::Trigger } else { Kind::Schedule }
    }

    pub fn key(&self) -> String {
        self.kind().key(&self.name)
    }

    /// Stores it if its record is still at `version`, and gives the version that it will have.
    pub fn put_if(&self, batch: &mut Batch, view: &View, version: i64) -> i64 {
        let (record, key) = (definition::encode(self), self.key());
        let version = batch.about(Some(view)).put_if(&shelf(view.scope()), &key, record, None, Some(version));
        if let Some(message) = &self.message {
            batch.put(&errors_shelf(view.scope()), &key, [DERIVED, message.as_bytes()].concat(), None);
        }
        version
    }

    /// When it next has something to do, if the cell stays at `revision`.
    pub fn due(&self, revision: u64) -> Option<Time> {
        // A time that is further off than it can have been set is from before the clock went back.
        let within = |due: Time, span| if is_ahead(due.saturating_sub(span)) { now() } else { due };
        match (self.state, &self.cause) {
            (State::Stopped | State::Done, _) => None,
            (State::Waiting { retry, .. }, _) => Some(within(retry, RETRY.1)),
            (State::Active, Cause::Every { due, micros, .. }) => Some(within(*due, *micros)),
            (State::Active, Cause::When(when)) => (when.pending > 0 || when.revision < revision).then(now),
        }
    }

    pub fn note(&mut self, error: &Error) {
        (self.error, self.message) =
            (Some(error.code.name()), Some(error.message.chars().take(1000).collect()));
    }

    /// As the tools show it.
    pub fn describe(&self, store: &Store, scope: &Scope) -> Result<Value> {
        let mut shown = json!({"name": self.name});
        match &self.cause {
            Cause::When(when) => {
                shown["when"] = json!(when.goal);
                if !when.reach.undefined.is_empty() {
                    shown["undefined"] = when.reach.undefined.iter().map(ToString::to_string).collect();
                }
            }
            Cause::Every { micros, times, .. } => {
                (shown["every"], shown["times"]) = (json!(*micros as f64 / 1e6), json!(times));
            }
        }
        let state = match self.state {
            State::Active => "active",
            State::Waiting { .. } => "waiting",
            State::Stopped => "stopped",
            State::Done => "done",
        };
        let message = derived(store, &errors_shelf(scope), &self.key())?;
        let message = message.as_deref().map_or("the message was erased".into(), String::from_utf8_lossy);
        let error = self.error.as_ref().map(|code| json!({"code": code, "message": message}));
        let rest = [
            ("then", json!(self.then)),
            ("agent", json!(self.owner.agent)),
            ("state", json!(state)),
            ("fired", json!(self.fired)),
            ("failed", json!(self.failed)),
            ("last_fired", json!(self.last_fired.map(time_text))),
            ("error", json!(error)),
        ];
        rest.into_iter().for_each(|(name, value)| shown[name] = value);
        Ok(shown)
    }
}

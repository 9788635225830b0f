//! A reflex is a trigger or a schedule, as it is stored: what it does, as whom, and how far it has come.

use cells_cell::{Cell, Query, Reach, time_text, too_many_answers};
use cells_gateway::{Error, Result};
use cells_store::{Batch, Scope, Shelf, Store, Time, View, now};
use cells_syntax::Term;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
    /// The code and the message of the last failure.
    pub error: Option<(String, String)>,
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
    pub gained: Vec<Term>,
}

impl Answers {
    /// The answers at `view`, of which those that are not among these are gained.
    pub fn next(&self, cell: &Cell<'_>, view: &View, goal: &str) -> Result<Self> {
        let mut rows = cell.rows_at(view, &Query { limit: Some(MOST_ANSWERS + 1), ..Query::new(goal) })?;
        if rows.len() > MOST_ANSWERS {
            return Err(too_many_answers(MOST_ANSWERS));
        }
        let mut known = std::collections::BTreeSet::new();
        rows.retain(|row| {
            let handle = view.handle(row.as_ref());
            let is_new = self.known.binary_search(&handle).is_err();
            known.insert(handle) && is_new
        });
        Ok(Self { known: known.into_iter().collect(), gained: rows })
    }

    pub fn read(store: &Store, scope: &Scope, name: &str) -> Result<Option<Self>> {
        Ok(store
            .get(&answers_shelf(scope), name)?
            .and_then(|record| postcard::from_bytes(&record.value).ok()))
    }

    pub fn put(&self, batch: &mut Batch, view: &View, name: &str) {
        // Atoms are plain text in this form, so erasure finds them.
        let record = postcard::to_stdvec(self).expect("plain data is encoded without fail");
        batch.about(Some(view)).put(&answers_shelf(view.scope()), name, record, None);
    }
}

pub fn shelf(scope: &Scope) -> Shelf {
    Shelf::new(&scope.user, &scope.gateway, &format!("reflexes {}", scope.namespace))
}

pub fn answers_shelf(scope: &Scope) -> Shelf {
    Shelf::new(&scope.user, &scope.gateway, &format!("trigger answers {}", scope.namespace))
}

impl Reflex {
    /// A cell's reflexes, schedules first, each with the version of its record.
    pub fn all(store: &Store, scope: &Scope) -> Result<Vec<(Self, i64)>> {
        let records = store.list(&shelf(scope), None)?;
        records.iter().map(|record| Ok((crate::definition::decode(&record.value)?, record.version))).collect()
    }

    pub fn kind(&self) -> Kind {
        if matches!(self.cause, Cause::When(_)) { Kind::Trigger } else { Kind::Schedule }
    }

    pub fn key(&self) -> String {
        self.kind().key(&self.name)
    }

    /// Stores it if its record is still at `version`, and gives the version that it will have.
    pub fn put_if(&self, batch: &mut Batch, view: &View, version: i64) -> i64 {
        let record = crate::definition::encode(self);
        batch.about(Some(view)).put_if(&shelf(view.scope()), &self.key(), record, None, Some(version))
    }

    /// When it next has something to do, if the cell stays at `revision`.
    pub fn due(&self, revision: u64) -> Option<Time> {
        match (self.state, &self.cause) {
            (State::Stopped | State::Done, _) => None,
            (State::Waiting { retry, .. }, _) => Some(retry),
            (State::Active, Cause::Every { due, .. }) => Some(*due),
            (State::Active, Cause::When(when)) => (when.pending > 0 || when.revision < revision).then(now),
        }
    }

    pub fn note(&mut self, error: &Error) {
        self.error = Some((error.code.name(), error.message.chars().take(1000).collect()));
    }

    /// As the tools show it.
    pub fn describe(&self) -> Value {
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
        let error = self.error.as_ref().map(|(code, message)| json!({"code": code, "message": message}));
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
        shown
    }
}

//! `triggers.*` and `schedules.*`: storing what a server is to run.

use std::num::NonZeroU64;

use cells_cell::Cell;
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_store::{Batch, Time, View, now};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reflex::{Answers, Cause, Condition, Kind, Reflex, State, delete, shelf};
use crate::owner::Owner;
use crate::tools::logic::{Namespace, Query};
use crate::{Call, Services, definition};

const MOST_IN_A_CELL: usize = 100;
const LONGEST_NAME: usize = 255;
const LONGEST_GOAL: usize = 64 << 10;
const INTERVALS: std::ops::RangeInclusive<f64> = 0.05..=1e9;

/// Run an action once for each answer that a condition gains from now on. `cells serve` runs it, as you.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetTrigger {
    #[serde(default)]
    pub namespace: Namespace,
    /// It replaces any trigger of this name.
    pub name: String,
    /// A goal that changes nothing, such as "stock(Item, _N), _N < 5".
    pub when: String,
    /// A goal that shares its variables, such as "assertz(reorder(Item))".
    pub then: String,
    /// Also fire for the answers that hold now.
    #[serde(default)]
    pub initial: bool,
}

impl Tool<Services> for SetTrigger {
    const ABOUT: About =
        About::new("triggers.set", "Act when a condition becomes true", Effect::Changes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let Self { namespace, name, when, then, initial } = self;
        let (cell, view) = open(call, &namespace, &name)?;
        let reach = cell.reach(&view, read(&cell, &view, &when, "when")?.as_ref())?;
        if reach.effects.writes {
            return Err(Error::bad_parameter(
                "when",
                "`when` can reach a write, and only `then` may change the cell",
            ));
        }
        let mut answers = Answers::default().next(&cell, &view, &when)?;
        if !initial {
            (answers.gained, answers.rows) = (Vec::new(), None);
        }
        let mut batch = Batch::default();
        answers.put(&mut batch, &view, &name);
        let (revision, pending) = (view.revision(), answers.gained.len());
        let lineage = super::visit::new_lineage() + 1;
        let condition = Condition { goal: when, revision, reach, pending, lineage, chains: Vec::new() };
        set(call, (&cell, &view), name, Cause::When(condition), then, batch)
    }
}

/// Run an action on an interval. `cells serve` runs it, as you.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetSchedule {
    #[serde(default)]
    pub namespace: Namespace,
    /// It replaces any schedule of this name.
    pub name: String,
    /// Seconds between steps, at least 0.05.
    pub every: f64,
    /// A goal, such as "retract(tick(N)), M is N + 1, assertz(tick(M))".
    pub then: String,
    /// Stop after so many steps. Default: never.
    pub times: Option<NonZeroU64>,
}

impl Tool<Services> for SetSchedule {
    const ABOUT: About = About::new("schedules.set", "Act on an interval", Effect::Changes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        if !INTERVALS.contains(&self.every) {
            let (least, most) = INTERVALS.into_inner();
            return Err(Error::bad_parameter("every", format!("`every` is from {least} to {most} seconds")));
        }
        let (cell, view) = open(call, &self.namespace, &self.name)?;
        let micros = (self.every * 1e6).round() as Time;
        let cause = Cause::Every { micros, times: self.times.map(Into::into), due: now() + micros };
        set(call, (&cell, &view), self.name, cause, self.then, Batch::default())
    }
}

fn open<'a>(call: &Call<'a>, namespace: &Namespace, name: &str) -> Result<(Cell<'a>, View)> {
    if !(1..=LONGEST_NAME).contains(&name.len()) || name.contains(char::is_control) {
        return Err(Error::bad_parameter(
            "name",
            format!("a name is 1 to {LONGEST_NAME} bytes, with no control character"),
        ));
    }
    if call.caller.lineage != 0 {
        return Err(Error::new(Code::Forbidden, "an action cannot set a trigger or a schedule"));
    }
    call.check_part(Query::ABOUT)?;
    definition::open(call, namespace)
}

fn read(cell: &Cell<'_>, view: &View, goal: &str, parameter: &str) -> Result<cells_syntax::Term> {
    if goal.len() > LONGEST_GOAL {
        return Err(Error::bad_parameter(parameter, format!("`{parameter}` is over 64 KiB"))
            .hint("store it as a rule"));
    }
    Ok(cell.read_goal(view, &goal.into(), parameter)?.term)
}

fn set(
    call: &Call,
    (cell, view): (&Cell<'_>, &View),
    name: String,
    cause: Cause,
    then: String,
    answers: Batch,
) -> Result<Value> {
    read(cell, view, &then, "then")?;
    let (owner, state) = (Owner::of(call.caller), State::Active);
    let new = Reflex {
        name,
        cause,
        then,
        owner,
        state,
        fired: 0,
        failed: 0,
        last_fired: None,
        error: None,
        message: None,
    };
    let (store, scope) = (call.state.cells.store(), view.scope());
    loop {
        let all = Reflex::all(store, scope)?;
        let old = all.iter().find(|(old, _)| old.key() == new.key());
        if old.is_none() && all.len() >= MOST_IN_A_CELL {
            let message = format!("a cell has at most {MOST_IN_A_CELL} triggers and schedules");
            return Err(Error::new(Code::LimitExceeded, message).with("limit", "reflexes"));
        }
        let mut batch = Batch::default();
        batch.about(Some(view)).ring();
        let Some((old, version)) = old.filter(|(old, _)| goes_on_as(old, &new)) else {
            batch.put(&shelf(view.scope()), &new.key(), definition::encode(&new), None);
            batch.extend(answers);
            return call.commit(batch).and_then(|()| new.describe(store, scope));
        };
        let resumed = Reflex { state, owner: new.owner.clone(), ..old.clone() };
        resumed.put_if(&mut batch, view, *version);
        match call.commit(batch) {
            Err(error) if error.code == Code::Conflict => {}
            done => return done.and_then(|()| resumed.describe(store, scope)),
        }
    }
}

/// Whether setting `new` is no reason to lose how far `old` has come.
fn goes_on_as(old: &Reflex, new: &Reflex) -> bool {
    let is_same_cause = match (&old.cause, &new.cause) {
        (Cause::When(old), Cause::When(new)) => old.goal == new.goal,
        (Cause::Every { micros, times, .. }, Cause::Every { micros: every, times: most, .. }) => {
            (micros, times) == (every, most)
        }
        _ => false,
    };
    is_same_cause && old.then == new.then && matches!(old.state, State::Active | State::Waiting { .. })
}

fn list(call: &Call, namespace: &Namespace, kind: Kind) -> Result<Vec<Value>> {
    let view = call.state.cells.cell(call.caller, &namespace.0)?.head()?;
    let (store, scope) = (call.state.cells.store(), view.scope());
    let all = Reflex::all(store, scope)?;
    all.iter().filter(|(it, _)| it.kind() == kind).map(|(it, _)| it.describe(store, scope)).collect()
}

fn remove(call: &Call, namespace: &Namespace, kind: Kind, name: &str) -> Result<Value> {
    let cell = call.state.cells.cell(call.caller, &namespace.0)?;
    cell.require_rules()?;
    let (view, mut batch) = (cell.head()?, Batch::default());
    let removed = call.state.cells.store().get(&shelf(view.scope()), &kind.key(name))?.is_some();
    delete(&mut batch, view.scope(), kind, name);
    call.commit(batch).map(|()| json!({"removed": removed}))
}

/// List a cell's triggers, with how often each has fired and its last error.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListTriggers {
    pub namespace: Namespace,
}

impl Tool<Services> for ListTriggers {
    const ABOUT: About = About::new("triggers.list", "List triggers", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        Ok(json!({"triggers": list(call, &self.namespace, Kind::Trigger)?}))
    }
}

/// List a cell's schedules, with how often each has fired and its last error.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListSchedules {
    pub namespace: Namespace,
}

impl Tool<Services> for ListSchedules {
    const ABOUT: About = About::new("schedules.list", "List schedules", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        Ok(json!({"schedules": list(call, &self.namespace, Kind::Schedule)?}))
    }
}

/// Remove a trigger. `removed` says whether there was one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveTrigger {
    #[serde(default)]
    pub namespace: Namespace,
    /// The trigger's name.
    pub name: String,
}

impl Tool<Services> for RemoveTrigger {
    const ABOUT: About = About::new("triggers.remove", "Remove a trigger", Effect::Removes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        remove(call, &self.namespace, Kind::Trigger, &self.name)
    }
}

/// Remove a schedule. `removed` says whether there was one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveSchedule {
    #[serde(default)]
    pub namespace: Namespace,
    /// The schedule's name.
    pub name: String,
}

impl Tool<Services> for RemoveSchedule {
    const ABOUT: About = About::new("schedules.remove", "Remove a schedule", Effect::Removes).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        remove(call, &self.namespace, Kind::Schedule, &self.name)
    }
}

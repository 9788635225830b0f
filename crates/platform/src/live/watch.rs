//! `logic.watch`: what changed since a revision.
//!
//! The tool never waits, and needs no state: history gives the answers that its caller had. A [`Watcher`] calls it
//! again when there may be news, and leaves the waiting to whoever has the cheapest way to wait.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::{Duration, Instant};

use cells_cell::{Cell, Moment, Reach, syntax_at};
use cells_gateway::{About, Budget, Caller, Code, Effect, Error, Result, Tool, arguments, to_json};
use cells_store::{Commit, Edit, Scope, Subscription, Time, View};
use cells_syntax::Term;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::json::Json;
use crate::tools::logic::{Ask, Changes, Namespace, Query};
use crate::{Call, Platform, Services};

const LONGEST_WAIT: f64 = 60.0;
/// How many commits one reply lists, and how many clauses added and removed of each.
const LISTED: (u64, usize) = (100, 1000);
/// A watch of a goal that is further behind than this starts afresh.
const FURTHEST: u64 = 10_000;
/// A watcher keeps the last answers if there are no more than this, and so need not ask history for them.
const MOST_KEPT: usize = 1000;

/// Give the answers that a goal has `gained` and `lost` since a revision, or with no goal the cell's `changes`. If
/// `reset` is true, forget what you had: `gained` is then every answer. Changes nothing.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Watch {
    pub namespace: Namespace,
    /// A goal, such as "hp(Who, HP)".
    pub prolog: Option<String>,
    /// In place of prolog: typed facts to join, as for logic_query.
    pub patterns: Option<Vec<Map<String, Value>>>,
    /// Values for variables of the goal.
    pub bindings: Map<String, Value>,
    /// The `revision` of the last reply.
    pub since: Option<u64>,
    /// The `epoch` of the last reply, which tells the cell from an earlier one of the same name.
    pub epoch: Option<String>,
    /// Seconds to wait if there is nothing to tell, at most 60. Default: 0.
    pub wait: f64,
    /// The answers at `since`.
    #[serde(skip)]
    known: Option<Arc<[Term]>>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Seen {
    reply: Value,
    #[serde(skip)]
    is_news: bool,
    #[serde(skip)]
    revision: u64,
    #[serde(skip)]
    head: View,
    #[serde(skip)]
    reach: Option<Reach>,
    #[serde(skip)]
    rows: Option<Arc<[Term]>>,
}

fn epoch(view: &View) -> Option<String> {
    view.id().map(|id| format!("{id:016x}"))
}

impl Seen {
    fn new<const N: usize>(head: View, revision: u64, reset: bool, lists: [(&str, Vec<Value>); N]) -> Self {
        let is_news = reset || lists.iter().any(|(_, list)| !list.is_empty());
        let mut reply = json!({"revision": revision, "epoch": epoch(&head), "reset": reset});
        lists.into_iter().for_each(|(name, list)| reply[name] = list.into());
        Self { reply, is_news, revision, head, reach: None, rows: None }
    }
}

impl Tool<Services> for Watch {
    const ABOUT: About = About::new("logic.watch", "Watch a cell or a goal", Effect::Reads).optional();
    type Output = Seen;

    fn run(self, call: &Call) -> Result<Seen> {
        self.patience()?;
        let cell = call.state.cells.cell(call.caller, &self.namespace.0)?;
        let head = cell.head()?;
        let is_same_cell = self.epoch.is_none() || self.epoch == epoch(&head);
        let since = self.since.filter(|&since| is_same_cell && since <= head.revision());
        if self.prolog.is_none() && self.patterns.is_none() && self.bindings.is_empty() {
            call.check_part(Changes::ABOUT)?;
            return commits(&cell, head, since, call.budget);
        }
        call.check_part(Ask::ABOUT)?;
        let seen = self.answers(&cell, head, since)?;
        if seen.is_news && call.budget.beside(&seen.reply) == Some(0) {
            // A list that was cut to fit would leave its caller without those rows for good.
            let error = Error::new(Code::LimitExceeded, "the rows gained and lost do not fit in one reply");
            return Err(error.hint("narrow the goal").with("limit", "token_budget"));
        }
        Ok(seen)
    }
}

/// What is no longer in history is no error here, but a reason to start afresh.
fn if_kept<T>(outcome: Result<T, impl Into<Error>>) -> Result<Option<T>> {
    match outcome.map_err(Into::into) {
        Err(error) if error.code == Code::HistoryExpired => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn commits(cell: &Cell<'_>, head: View, since: Option<u64>, budget: Budget) -> Result<Seen> {
    let listed = since.map(|since| if_kept(cell.changes(&Moment::Revision(since), LISTED.0, LISTED.1)));
    let listed = listed.transpose()?.flatten().map(|listed| listed.outcome);
    let (reset, mut changes) = (listed.is_none(), listed.unwrap_or_default());
    changes.retain(|commit| commit.revision <= head.revision());
    changes.truncate(budget.page(&Value::Null, changes.iter()));
    let revision = changes.last().map_or(head.revision(), |last| last.revision);
    Ok(Seen::new(head, revision, reset, [("changes", changes.iter().map(to_json).collect())]))
}

impl Watch {
    fn patience(&self) -> Result<Duration> {
        let refusal = || Error::bad_parameter("wait", "`wait` is from 0 to 60 seconds");
        (0.0..=LONGEST_WAIT)
            .contains(&self.wait)
            .then(|| Duration::from_secs_f64(self.wait))
            .ok_or_else(refusal)
    }

    fn answers(self, cell: &Cell<'_>, head: View, since: Option<u64>) -> Result<Seen> {
        let Self { prolog, patterns, bindings, known, .. } = self;
        let query =
            Query { prolog, patterns, bindings, ..Query::default() }.into_request(Self::ABOUT.name)?;
        let goal = cell.read_goal(&head, &query.goal, "prolog")?;
        let (reach, revision) = (cell.reach(&head, goal.term.as_ref())?, head.revision());
        let is_shown = |name: &&str| !name.starts_with('_') && query.bindings.iter().all(|it| it.0 != *name);
        let variables: Vec<&str> = goal.names.iter().map(AsRef::as_ref).filter(is_shown).collect();

        let missed =
            since.filter(|since| revision - since <= FURTHEST).map(|since| if_kept(head.changes(since)));
        let missed = missed.transpose()?.flatten();
        let is_touched = missed.as_ref().is_none_or(|missed| missed.iter().any(|it| reach.is_touched_by(it)));
        let before = match since.zip(missed) {
            _ if !is_touched => None,
            Some(_) if known.is_some() => known,
            Some((since, missed)) if reach.is_settled() && !missed.iter().any(|it| erases(it)) => {
                recall(cell, &head, since, &query, &goal.term)?
            }
            _ => None,
        };
        let now: Option<Arc<[Term]>> =
            is_touched.then(|| cell.rows_at(&head, &query)).transpose()?.map(Into::into);

        let syntax = syntax_at(&head)?;
        // Rows are told apart as the caller gets them, where an atom and a string of one text are alike.
        let row = |row: &Term| {
            let values = row.as_ref().args().map(|value| to_json(&Json::new(value, &syntax)));
            Value::Object(variables.iter().map(ToString::to_string).zip(values).collect())
        };
        let [is, was] = [&now, &before].map(|rows| {
            Vec::from_iter(rows.iter().filter(|_| now != before).flat_map(|it| it.iter()).map(row))
        });
        let only = |these: &[Value], those: &[Value]| {
            let mut met: HashSet<String> = those.iter().map(Value::to_string).collect();
            these.iter().filter(|it| met.insert(it.to_string())).cloned().collect()
        };
        let lists = [("gained", only(&is, &was)), ("lost", only(&was, &is))];
        let mut seen = Seen::new(head, revision, is_touched && before.is_none(), lists);
        if !reach.undefined.is_empty() {
            seen.reply["undefined"] = reach.undefined.iter().map(ToString::to_string).collect();
        }
        Ok(Seen { reach: Some(reach), rows: now.filter(|rows| rows.len() <= MOST_KEPT), ..seen })
    }
}

/// The answers that a query had at a revision, if history can still give them.
fn recall(
    cell: &Cell<'_>,
    head: &View,
    since: u64,
    query: &cells_cell::Query,
    goal: &Term,
) -> Result<Option<Arc<[Term]>>> {
    match if_kept(head.at(since))? {
        // Where the goal failed then, its caller has nothing to build on.
        Some(then) if cell.reach(&then, goal.as_ref())?.is_settled() => {
            Ok(cell.rows_at(&then, query).ok().map(Into::into))
        }
        _ => Ok(None),
    }
}

/// What was erased is gone from history too, so it could not be named as lost.
fn erases(commit: &Commit) -> bool {
    let mut edits = commit.changes.iter().flat_map(|change| change.edits());
    edits.any(|edit| matches!(edit, Edit::Removed(row) if row.held.sources.is_empty()))
}

/// One watch, from reply to reply.
pub struct Watcher {
    watch: Watch,
    scope: Scope,
    last: Option<Seen>,
    /// When a fact of the cell next expires.
    expiry: Option<Time>,
}

impl Watcher {
    /// Takes the arguments of `logic.watch`.
    pub fn new(platform: &Platform, caller: &Caller, arguments: Value) -> Result<Self> {
        let name = Watch::ABOUT.name;
        let watch: Watch = arguments::parse(name, platform.declared(platform.find(name)?, arguments)?)?;
        let scope = Scope::new(&caller.user, &caller.gateway, &watch.namespace.0);
        Ok(Self { watch, scope, last: None, expiry: None })
    }

    /// Whether this is one of the names of `logic.watch`.
    pub fn is_named(platform: &Platform, tool: &str) -> bool {
        tool.contains("watch") && platform.find(tool).is_ok_and(|tool| tool.about.name == Watch::ABOUT.name)
    }

    /// How long the caller asked to wait.
    pub fn patience(&self) -> Result<Duration> {
        self.watch.patience()
    }

    /// Calls `wake` when it is worth looking again. Subscribe before the first look.
    pub fn subscribe(&self, platform: &Platform, wake: impl Fn() + Send + 'static) -> Subscription {
        platform.store().subscribe(&self.scope, wake)
    }

    /// When to look again even with no wake, because a fact expires.
    pub fn next_look(&self) -> Option<Instant> {
        Instant::now().checked_add(super::until(self.expiry?))
    }

    /// Whether the last reply stopped short of the newest revision.
    pub fn is_behind(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.revision < last.head.revision())
    }

    /// Gives the next reply, and whether it has anything to tell. It never waits for a change.
    pub fn look(&mut self, platform: &Platform, caller: &Caller, budget: Budget) -> Result<(Value, bool)> {
        if let Some(last) = &mut self.last {
            platform.store().check_unmoved()?;
            crate::owner::check_key(platform.store(), caller)?;
            let head = platform.store().view(&self.scope)?;
            if is_unmoved(last, &head) {
                (self.expiry, self.watch.since) = (head.next_expiry(), Some(head.revision()));
                (last.revision, last.reply["revision"]) = (head.revision(), head.revision().into());
                last.head = head;
                return Ok((last.reply.clone(), false));
            }
        }
        let mut seen = platform.pass(caller, budget, self.watch.clone())?;
        (self.watch.since, self.watch.epoch) = (Some(seen.revision), epoch(&seen.head));
        (self.watch.known, self.expiry) = (seen.rows.take(), seen.head.next_expiry());
        // What is kept is the reply to give while nothing more happens.
        let empty = |(name, value): (&String, &Value)| match name.as_str() {
            "gained" | "lost" | "changes" => (name.clone(), json!([])),
            "reset" => (name.clone(), json!(false)),
            _ => (name.clone(), value.clone()),
        };
        let quiet = Value::Object(seen.reply.as_object().into_iter().flatten().map(empty).collect());
        let told = (std::mem::replace(&mut seen.reply, quiet), std::mem::take(&mut seen.is_news));
        self.last = Some(seen);
        Ok(told)
    }

    /// Blocks until there is something to tell, or for as long as the caller asked.
    pub fn wait(&mut self, platform: &Platform, caller: &Caller, budget: Budget) -> Result<Value> {
        const CANCELLATION: Duration = Duration::from_millis(100);
        let (deadline, (sender, woken)) = (Instant::now() + self.patience()?, sync_channel(1));
        let waits = self.watch.wait > 0.0;
        let _subscription = waits.then(|| self.subscribe(platform, move || _ = sender.try_send(())));
        loop {
            let (reply, is_news) = self.look(platform, caller, budget)?;
            if is_news || Instant::now() >= deadline || caller.cancel.is_cancelled() {
                return Ok(reply);
            }
            let end = self.next_look().map_or(deadline, |expiry| expiry.min(deadline));
            while let Some(left) = end.checked_duration_since(Instant::now())
                && !caller.cancel.is_cancelled()
                && woken.recv_timeout(left.min(CANCELLATION)).is_err()
            {}
        }
    }
}

/// Whether nothing has happened that the watch could tell of. Finding that out needs no worker, and is free.
fn is_unmoved(last: &Seen, head: &View) -> bool {
    let passes_by = |reach: &Reach| {
        head.revision().saturating_sub(last.revision) <= FURTHEST
            && head
                .changes(last.revision)
                .is_ok_and(|missed| !missed.iter().any(|it| reach.is_touched_by(it)))
    };
    head.id() == last.head.id()
        && (head.revision() == last.revision || last.reach.as_ref().is_some_and(passes_by))
}

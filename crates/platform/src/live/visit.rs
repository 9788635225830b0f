//! One visit to a cell whose alarm is due: its conditions are looked at, and its actions run.
//!
//! Every step replaces a reflex's record by compare-and-set, an action's in the commit of its writes. That alone
//! is why nothing fires twice.
//!
//! A *lineage* goes with each commit that an action makes, in any cell: the number of its chain, and in the low
//! byte how many triggers it has passed.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use cells_cell::{Cell, Prolog, Query};
use cells_gateway::{About, Caller, Cancel, Code, Effect, Error, Result, Tool};
use cells_store::{Batch, Scope, Time, View, now};
use cells_syntax::Term;

use super::reflex::{Answers, Cause, Condition, Kind, MOST_ANSWERS, Reflex, State, shelf};
use crate::tools::logic;
use crate::{Call, Platform, Services};

/// After this long, a cell goes to the back of the queue.
const TURN: Duration = Duration::from_millis(200);
const COMMITS: u64 = 256;
const LONGEST_CHAIN: u64 = 100;
const CHAINS_KEPT: usize = 32;
/// A reflex that waits is tried again after a quarter of the time that it has waited, within these bounds.
pub const RETRY: (Time, Time) = (1_000_000, 3_600_000_000);

pub fn new_lineage() -> u64 {
    (RandomState::new().hash_one(now()) | 1) << 8
}

/// Gives when the cell next needs a visit, and if a commit is to bring one about, the cell as it was last seen.
pub fn visit(platform: &Platform, scope: &Scope, stop: &Cancel) -> Result<(Option<Time>, Option<View>)> {
    let (store, end) = (platform.store(), Instant::now() + TURN);
    let mut head = store.view(scope)?;
    let start = |(reflex, version)| Step { platform, stop, reflex, version, answers: None, is_saved: true };
    let mut steps: Vec<Step<'_>> = Reflex::all(store, scope)?.into_iter().map(start).collect();
    let (cell, mut has_worked) = (head.id(), true);
    while std::mem::take(&mut has_worked) && Instant::now() < end && !stop.is_cancelled() {
        for step in &mut steps {
            while step.reflex.due(head.revision()).is_some_and(|due| due <= now()) {
                if !step.take(&head)? {
                    return Ok((Some(now()), None));
                }
                (head, has_worked) = (store.view(scope)?, true);
                if head.id() != cell {
                    return Ok((None, None));
                }
                if Instant::now() >= end || step.reflex.kind() == Kind::Schedule {
                    break;
                }
            }
        }
    }
    let mut passed = Batch::default();
    for step in steps.iter().filter(|step| !step.is_saved) {
        step.reflex.put_if(&mut passed, &head, step.version);
    }
    match store.apply(passed) {
        // The commits that were passed over are read again.
        Ok(()) | Err(cells_store::Error::RecordChanged) => {}
        Err(error) => return Err(error.into()),
    }
    let next = steps.iter().filter_map(|step| step.reflex.due(head.revision())).min();
    let listens = |step: &Step<'_>| step.reflex.kind() == Kind::Trigger && step.reflex.state == State::Active;
    Ok((next, steps.iter().any(listens).then_some(head)))
}

/// A piece of work as a call through the gateway. Clients cannot make it, since it is in no table.
struct Gated<const NAME: usize, F>(F);

const NAMES: [&str; 3] = ["triggers.check", "triggers.fire", "schedules.fire"];

impl<const NAME: usize, T, F: FnOnce(&Call) -> Result<T>> Tool<Services> for Gated<NAME, F> {
    const ABOUT: About = About::new(NAMES[NAME], "", if NAME == 0 { Effect::Reads } else { Effect::Depends });
    type Output = T;

    fn run(self, call: &Call) -> Result<T> {
        call.check_part(logic::Query::ABOUT)?;
        self.0(call)
    }
}

/// Whether the cause lies outside the goal, so that it is worth running again.
fn may_pass(error: &Error) -> bool {
    use Code::*;
    match error.code {
        Store(code) => code != "quota_exceeded",
        InsufficientCredits | Forbidden | Unauthorized | Cancelled | Conflict => true,
        WorkerFailed | StoreFailed | OutcomeUnknown | InvalidSettings => true,
        _ => false,
    }
}

/// One reflex during a visit.
struct Step<'a> {
    platform: &'a Platform,
    stop: &'a Cancel,
    reflex: Reflex,
    version: i64,
    answers: Option<Answers>,
    /// False where it has only passed over commits that mean nothing to it.
    is_saved: bool,
}

impl Step<'_> {
    /// Does the next thing that is due. It says no if the visit must end, as when another has changed the record.
    fn take(&mut self, head: &View) -> Result<bool> {
        let outcome = match self.reflex.cause.clone() {
            Cause::Every { micros, times, due } => self.tick(head, micros, times, due),
            Cause::When(when) if when.pending > 0 => self.fire_next(head, when),
            Cause::When(when) => self.look(head, when),
        };
        let Err(error) = outcome else { return Ok(true) };
        if self.stop.is_cancelled() {
            return Ok(false);
        }
        let since = if let State::Waiting { since, .. } = self.reflex.state { since } else { now() };
        let retry = now() + ((now() - since) / 4).clamp(RETRY.0, RETRY.1);
        let state = if may_pass(&error) && error.code != Code::Unauthorized {
            State::Waiting { since, retry }
        } else {
            State::Stopped
        };
        let mut held_up = Reflex { state, ..self.reflex.clone() };
        held_up.note(&error);
        match self.save(head, held_up, Batch::default()) {
            Err(error) if error.code == Code::Conflict => Ok(false),
            saved => saved.map(|()| true),
        }
    }

    fn save(&mut self, head: &View, reflex: Reflex, along: Batch) -> Result<()> {
        let mut batch = Batch::default();
        let version = reflex.put_if(&mut batch, head, self.version);
        batch.extend(along);
        self.platform.store().apply(batch)?;
        (self.reflex, self.version, self.is_saved) = (reflex, version, true);
        Ok(())
    }

    /// The reflex after a step that went through.
    fn advanced(&self, cause: Cause) -> Reflex {
        let error = self.reflex.error.clone().filter(|_| self.reflex.state == State::Active);
        Reflex { cause, state: State::Active, error, message: None, ..self.reflex.clone() }
    }

    fn caller(&self, lineage: u64) -> Result<Caller> {
        Ok(Caller { lineage, cancel: self.stop.clone(), ..self.reflex.owner.caller(self.platform.store())? })
    }

    fn tick(&mut self, head: &View, micros: Time, times: Option<u64>, due: Time) -> Result<()> {
        let due = due.min(now());
        let due = due + ((now() - due).max(0) / micros + 1) * micros;
        let mut next = self.advanced(Cause::Every { micros, times, due });
        if times.is_some_and(|times| next.fired + 1 >= times) {
            next.state = State::Done;
        }
        self.fire::<2>(head, next, new_lineage(), None)
    }

    fn answers(&mut self, head: &View) -> Result<&mut Answers> {
        let read = || Answers::read(self.platform.store(), head.scope(), &self.reflex.name);
        let answers = self.answers.take().map_or_else(read, Ok)?;
        Ok(self.answers.insert(answers))
    }

    /// Finds again the rows that have yet to fire, after an erasure: all but those that rested on what it erased.
    fn recover_rows(&mut self, head: &View, when: &Condition) -> Result<()> {
        let find = |call: &Call| {
            let cell = call.state.cells.cell(call.caller, &head.scope().namespace)?;
            let view = match head.at(when.revision) {
                Err(cells_store::Error::HistoryExpired { .. }) => head.clone(),
                view => view?,
            };
            Answers::default().next(&cell, &view, &when.goal)
        };
        let found = self.platform.run(&self.caller(new_lineage())?, Gated::<0, _>(find))?;
        self.answers(head)?.rows = found.rows;
        Ok(())
    }

    fn fire_next(&mut self, head: &View, when: Condition) -> Result<()> {
        if self.answers(head)?.rows.is_none() {
            match self.recover_rows(head, &when) {
                Err(error) if !may_pass(&error) => return self.pass_over(head, when, &error),
                recovered => recovered?,
            }
        }
        let (Answers { gained, rows, .. }, pending) = (&*self.answers(head)?, when.pending - 1);
        let row = gained.iter().nth_back(pending).and_then(|handle| rows.as_ref()?.get(handle)).cloned();
        let next = self.advanced(Cause::When(Condition { pending, ..when.clone() }));
        match row {
            Some(row) => self.fire::<1>(head, next, when.lineage, Some((&when.goal, &row))),
            // The answer was erased.
            None => self.save(head, next, Batch::default()),
        }
    }

    /// Counts a failure of the condition, and goes on from its revision.
    fn pass_over(&mut self, head: &View, when: Condition, error: &Error) -> Result<()> {
        let mut next = self.advanced(Cause::When(Condition { pending: 0, ..when }));
        next.failed += 1;
        next.note(error);
        self.save(head, next, Batch::default())
    }

    /// Runs the action, and makes the reflex `next`. After an error it has not fired.
    fn fire<const NAME: usize>(
        &mut self,
        head: &View,
        mut next: Reflex,
        lineage: u64,
        answer: Option<(&str, &Term)>,
    ) -> Result<()> {
        (next.fired, next.last_fired) = (next.fired + 1, Some(now()));
        let (store, mut record) = (self.platform.store(), Batch::default());
        let version = next.put_if(&mut record, head, self.version);
        let act = |call: &Call| {
            let namespace = &head.scope().namespace;
            let cell = call.state.cells.cell(call.caller, namespace)?;
            let (query, may_call) = action(&cell, head, &next.then, answer)?;
            if may_call {
                // What a tool does cannot commit with the record, so the record goes first.
                store.apply(record)?;
                return cell.query(&query);
            }
            call.state.cells.cell(&call.caller.along_with(record), namespace)?.query(&query)
        };
        let outcome = self.platform.run(&self.caller(lineage)?, Gated::<NAME, _>(act));
        let failure = match outcome {
            Ok(answers) if answers.rows.is_empty() => {
                Some(Error::new(Code::NotFound, "the action has no solution"))
            }
            Ok(answers) => answers.calls.require_success("whole action").err(),
            Err(error) => Some(error),
        };
        let is_recorded =
            store.get(&shelf(head.scope()), &next.key())?.is_some_and(|it| it.version == version);
        if is_recorded {
            (self.reflex, self.version, self.is_saved) = (next.clone(), version, true);
        }
        match failure {
            None if is_recorded => Ok(()),
            None => Err(cells_store::Error::RecordChanged.into()),
            Some(error) if !is_recorded && may_pass(&error) => Err(error),
            Some(error) => {
                next.failed += 1;
                next.note(&error);
                self.save(head, next, Batch::default())
            }
        }
    }

    /// Goes on to the next commit that can have changed the condition's answers, and finds those that it gained.
    fn look(&mut self, head: &View, mut when: Condition) -> Result<()> {
        let before = when.revision;
        let (revision, lineage) = match head.first_changes(before, COMMITS) {
            Err(cells_store::Error::HistoryExpired { .. }) => (head.revision(), 0),
            commits => {
                let commits = commits?;
                let Some(commit) = commits.iter().find(|commit| when.reach.is_touched_by(commit)) else {
                    when.revision += commits.len() as u64;
                    (self.reflex, self.is_saved) = (self.advanced(Cause::When(when)), false);
                    return Ok(());
                };
                (commit.revision, commit.lineage)
            }
        };
        let last = Answers { known: self.answers(head)?.known.clone(), ..Answers::default() };
        let check = |call: &Call| {
            let (cell, view) =
                (call.state.cells.cell(call.caller, &head.scope().namespace)?, head.at(revision)?);
            let goal = cell.read_goal(&view, &when.goal.as_str().into(), "when")?;
            when.reach = cell.reach(&view, goal.term.as_ref())?;
            last.next(&cell, &view, &when.goal)
        };
        let found = self.platform.run(&self.caller(new_lineage())?, Gated::<0, _>(check));
        when.revision = revision;
        let answers = match found {
            Err(error) if may_pass(&error) => return Err(error),
            Err(error) => return self.pass_over(head, when, &error),
            Ok(answers) => answers,
        };
        if last.known == answers.known {
            (self.reflex, self.is_saved) = (self.advanced(Cause::When(when)), false);
            return Ok(());
        }
        when.pending = answers.gained.len();
        if when.pending > 0 {
            when.extend_chain(lineage)?;
        }
        let mut along = Batch::default();
        answers.put(&mut along, head, &self.reflex.name);
        self.save(head, self.advanced(Cause::When(when)), along)?;
        self.answers = Some(answers);
        Ok(())
    }
}

impl Condition {
    /// Adds the pending firings to the chain of the commit that set them off, unless that makes it too long or wide.
    fn extend_chain(&mut self, lineage: u64) -> Result<()> {
        self.lineage = if lineage == 0 { new_lineage() } else { lineage } + 1;
        let (chain, links) = (self.lineage >> 8, self.lineage & 0xff);
        let earlier = self.chains.extract_if(.., |(other, _)| *other == chain).next().map_or(0, |it| it.1);
        if links > 1 {
            self.chains.insert(0, (chain, earlier + self.pending));
            self.chains.truncate(CHAINS_KEPT);
        }
        let bound = match () {
            () if links > LONGEST_CHAIN => format!("{LONGEST_CHAIN} links"),
            () if earlier + self.pending > MOST_ANSWERS => format!("{MOST_ANSWERS} firings of this one"),
            () => return Ok(()),
        };
        Err(Error::new(Code::LimitExceeded, format!("triggers kept setting each other off, past {bound}")))
    }
}

/// The query that runs an action with the values of an answer to a condition, and whether it can call a tool.
fn action(cell: &Cell<'_>, view: &View, then: &str, answer: Option<(&str, &Term)>) -> Result<(Query, bool)> {
    let then = cell.read_goal(view, &then.into(), "then")?;
    let effects = cell.reach(view, then.term.as_ref())?.effects;
    let mut bindings = Vec::new();
    if let Some((when, row)) = answer {
        let names = cell.read_goal(view, &when.into(), "when")?.names;
        let values = names.iter().filter(|name| !name.starts_with('_')).zip(row.as_ref().args());
        let shared = values.filter(|(name, _)| then.names.contains(name));
        bindings.extend(shared.map(|(name, value)| (name.to_string(), value.to_term())));
    }
    let goal = Prolog::Term(Term::compound("once", [then.term]), then.names);
    Ok((
        Query { bindings, ..Query::new(goal) },
        effects.calls_tools || effects.dynamic || effects.reads_cells,
    ))
}

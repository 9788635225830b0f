//! Reads of one cell that arrive together travel together.
//!
//! One of them leads. It checks the revision once, sends them all to the worker as one pipeline, and commits their
//! certificates with one sync, while the others sleep. A query that writes, calls a tool or runs long goes on alone.

use std::collections::VecDeque;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use cells_store::{Batch, View};
use cells_syntax::Syntax;
use cells_syntax::builtins::Tier;
use cells_worker::Done;

use super::{Plan, Proof, Proved, settle_writes};
use crate::threads::lock;
use crate::{Answers, Caller, Cell, Query, Result, Rights, admission, batteries, stored};

/// The most reads in one convoy.
const LONGEST: usize = 64;
/// How often a read that waits looks whether it was cancelled.
const GLANCE: Duration = Duration::from_millis(40);

/// How many convoys of one cell are proved at once. Fewer make longer ones, which cost less for each read.
static LEADERS: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from).div_ceil(2));

#[derive(Default)]
pub struct Convoys(Mutex<Road>);

#[derive(Default)]
struct Road {
    /// The cell's queries that are under way, in a convoy or alone.
    queries: usize,
    leaders: usize,
    waiting: VecDeque<Arc<Rider>>,
}

struct Rider {
    caller: Caller,
    rights: Rights,
    query: Query,
    wake: SyncSender<Signal>,
}

enum Signal {
    Lead,
    Arrived(Outcome),
}

/// With nothing, the query must go alone.
type Outcome = Option<Box<Result<Answers>>>;

/// Counts a query as under way until it is dropped.
pub struct Journey<'a> {
    convoys: &'a Convoys,
    pub has_company: bool,
}

impl Convoys {
    pub fn set_out(&self) -> Journey<'_> {
        let mut road = lock(&self.0);
        road.queries += 1;
        Journey { convoys: self, has_company: road.queries > 1 }
    }
}

impl Drop for Journey<'_> {
    fn drop(&mut self) {
        lock(&self.convoys.0).queries -= 1;
    }
}

/// The right to gather and prove a convoy, which passes to the next in line when this is dropped.
struct Lead<'a>(&'a Convoys);

impl Drop for Lead<'_> {
    fn drop(&mut self) {
        let mut road = lock(&self.0.0);
        // A rider leaves only after it has taken itself off the queue, so it is there to receive.
        match road.waiting.pop_front() {
            Some(next) => drop(next.wake.send(Signal::Lead)),
            None => road.leaders -= 1,
        }
    }
}

/// However it ends, its riders are woken.
struct Convoy {
    riders: Vec<Arc<Rider>>,
    outcomes: Vec<Outcome>,
}

impl Drop for Convoy {
    fn drop(&mut self) {
        let mut outcomes = self.outcomes.drain(..);
        for rider in &self.riders {
            drop(rider.wake.send(Signal::Arrived(outcomes.next().flatten())));
        }
    }
}

impl Cell<'_> {
    /// Answers a plain read in a convoy, or gives nothing if it must go alone.
    pub(super) fn ride(&self, query: &Query) -> Option<Result<Answers>> {
        if query.cursor.is_some() || query.as_of.is_some() || query.diff {
            return None;
        }
        let (convoys, (wake, signals)) = (&self.slot.convoys, sync_channel(1));
        let rider = Rider { caller: self.caller.clone(), rights: self.rights, query: query.clone(), wake };
        let (rider, mut road) = (Arc::new(rider), lock(&convoys.0));
        if road.leaders < *LEADERS {
            road.leaders += 1;
            drop(rider.wake.send(Signal::Lead));
        } else {
            road.waiting.push_back(rider.clone());
        }
        drop(road);
        loop {
            match signals.recv_timeout(GLANCE) {
                Ok(Signal::Arrived(outcome)) => return outcome.map(|outcome| *outcome),
                Ok(Signal::Lead) => {
                    let mut convoy = Convoy { riders: vec![rider.clone()], outcomes: Vec::new() };
                    // Whatever fails here fails again, and is reported, when each read goes alone.
                    convoy.outcomes = self.lead(Lead(convoys), &mut convoy.riders).unwrap_or_default();
                }
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                    let Err(cancelled) = self.check_cancelled() else { continue };
                    let waiting = &mut lock(&convoys.0).waiting;
                    if let Some(place) = waiting.iter().position(|other| Arc::ptr_eq(other, &rider)) {
                        waiting.remove(place);
                        return Some(Err(cancelled));
                    }
                }
            }
        }
    }

    fn lead(&self, lead: Lead<'_>, riders: &mut Vec<Arc<Rider>>) -> Result<Vec<Outcome>> {
        let mut lease = self.lease(true)?;
        {
            let waiting = &mut lock(&self.slot.convoys.0).waiting;
            riders.extend(waiting.drain(..waiting.len().min(LONGEST - 1)));
        }
        // Only now, so that each read sees all that was acknowledged before it arrived.
        let view = self.view()?;
        let syntax = Arc::new(stored::syntax(view.settings())?);
        let plan = |(seat, rider): (usize, &Arc<Rider>)| {
            let limits = self.limits(&rider.query);
            let plan = Plan::new(&rider.query, &syntax, &limits, 0).ok()?;
            Some((seat, plan, Proof::new(self.inputs(&view).ok()?, limits)))
        };
        let plans: Vec<_> = riders.iter().enumerate().filter_map(plan).collect();
        let jobs = plans.iter().map(|(_, plan, proof)| plan.job(&proof.inputs(), proof.limits()));
        let tried = lease.replica()?.try_all(&view, jobs.collect())?;
        drop(lease);

        let mut outcomes: Vec<_> = riders.iter().map(|_| None).collect();
        let (mut concluded, mut batches) = (Vec::new(), Vec::new());
        for ((seat, plan, proof), done) in plans.into_iter().zip(tried) {
            let (Rider { caller, rights, query, .. }, Some(done)) = (&*riders[seat], done) else { continue };
            let cell = self.on_behalf(caller, *rights);
            match cell.arrive(query, &view, &syntax, plan, proof, done) {
                Ok(None) => (),
                Ok(Some((answers, batch))) => {
                    concluded.push((seat, cell, answers));
                    batches.push(batch);
                }
                Err(error) => outcomes[seat] = Some(Box::new(Err(error))),
            }
        }
        // The next convoy is proved while this one waits for the disk.
        drop(lead);
        for ((seat, cell, answers), kept) in concluded.into_iter().zip(self.cells.store.apply_each(batches)) {
            outcomes[seat] = Some(Box::new(cell.finish_read(answers, kept)));
        }
        Ok(outcomes)
    }

    /// Checks and certifies what the worker gave, unless the query needs more than a convoy offers.
    fn arrive(
        &self,
        query: &Query,
        view: &View,
        syntax: &Arc<Syntax>,
        plan: Plan,
        mut proof: Proof,
        done: Done,
    ) -> Result<Option<(Answers, Batch)>> {
        let mut draft = view.draft();
        if batteries::concerns(&draft, &plan) {
            return Ok(None);
        }
        admission::screen_goal(&draft, plan.parts()[1])?;
        if self.tier_for(&draft, &plan)? == Tier::Full {
            return Ok(None);
        }
        let done = settle_writes(query, syntax, proof.accept(self, &mut draft, &plan, done)?)?;
        if !done.report.writes.is_empty() {
            return Ok(None);
        }
        self.conclude_read(Proved { plan, proof, done, syntax: syntax.clone(), diff: None }, view).map(Some)
    }
}

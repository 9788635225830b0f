//! Reads of one cell that arrive together travel together.
//!
//! One of them leads. It checks the revision once, sends them all to the worker as one pipeline, and commits their
//! certificates with one sync, while the others sleep. One that a pipeline cannot answer goes on alone.

use std::collections::VecDeque;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use super::Proved;
use super::pipeline::{LONGEST, is_plain};
use crate::threads::lock;
use crate::workers::Lease;
use crate::{Answers, Caller, Cell, Query, Result, Rights};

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

/// Answers reads of one cell as a convoy, on this thread. One that gets nothing must be asked alone.
pub fn read_together(reads: &[(Cell<'_>, &Query)]) -> Vec<Option<Result<Answers>>> {
    let convey = |(first, _): &(Cell<'_>, _)| first.convey(first.lease(true).ok()?, reads, || ()).ok();
    reads.first().and_then(convey).unwrap_or_else(|| reads.iter().map(|_| None).collect())
}

impl Cell<'_> {
    /// Answers a plain read in a convoy, or gives nothing if it must go alone.
    pub(super) fn ride(&self, query: &Query) -> Option<Result<Answers>> {
        if !is_plain(query) {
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
        let lease = self.lease(true)?;
        {
            let waiting = &mut lock(&self.slot.convoys.0).waiting;
            riders.extend(waiting.drain(..waiting.len().min(LONGEST - 1)));
        }
        let reads: Vec<_> =
            riders.iter().map(|it| (self.on_behalf(&it.caller, it.rights), &it.query)).collect();
        // The next convoy is proved while this one waits for the disk.
        let outcomes = self.convey(lease, &reads, || drop(lead))?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(Box::new)).collect())
    }

    /// Proves reads of this cell in one pipeline, and commits their certificates with one sync.
    fn convey(
        &self,
        lease: Lease<'_>,
        reads: &[(Cell<'_>, &Query)],
        before_commit: impl FnOnce(),
    ) -> Result<Vec<Option<Result<Answers>>>> {
        // Only now, so that each read sees all that was acknowledged before it arrived.
        let view = self.view()?;
        let own = reads.iter().map(|(cell, query)| (cell.scope == self.scope).then_some((cell, *query)));
        let proved = self.prove_together(lease, &mut view.draft(), own)?;
        let conclude = |(seat, proved): (usize, Option<Proved>)| {
            let (answers, batch) = reads[seat].0.conclude_read(proved?, &view).ok()?;
            Some(((seat, answers), batch))
        };
        let (concluded, batches): (Vec<_>, Vec<_>) =
            proved.into_iter().enumerate().filter_map(conclude).unzip();
        before_commit();
        let mut outcomes: Vec<_> = reads.iter().map(|_| None).collect();
        for ((seat, answers), kept) in concluded.into_iter().zip(self.cells.store.apply_each(batches)) {
            outcomes[seat] = Some(reads[seat].0.finish_read(answers, kept));
        }
        Ok(outcomes)
    }
}

//! One cell's workers, and the requests that wait for them.
//!
//! Requests queue while a worker is busy. If no worker comes back soon, the first in line starts another.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cells_store::View;

use super::Replica;
use crate::admission::Mirror;
use crate::query::{Ahead, Certified};
use crate::threads::lock;
use crate::{Cell, Result};

/// How long a request waits behind a busy worker before it starts another.
const PATIENCE: Duration = Duration::from_millis(40);

/// The most workers of one cell. Past it, requests wait their turn.
const MOST_WORKERS: usize = 8;

#[derive(Default)]
pub struct Slot {
    crew: Mutex<Crew>,
    /// Counts signs that the cell's workers are getting on: one handed over, or a page of clauses loaded.
    progress: AtomicU64,
    /// The latest time that a read has seen.
    time: Mutex<i64>,
    pub(crate) ahead: Mutex<Option<Ahead>>,
    pub(crate) certified: Mutex<Certified>,
    pub(crate) results: Mutex<crate::query::Results>,
    pub(crate) mirror: Mutex<Option<Mirror>>,
}

#[derive(Default)]
struct Crew {
    /// The one used last is last, so that spare ones grow old and sleep.
    idle: Vec<(Instant, Replica)>,
    busy: usize,
    /// Those of the busy workers whose proofs wait for a tool.
    suspended: usize,
    waiting: VecDeque<Waiter>,
    tickets: u64,
}

struct Waiter {
    ticket: u64,
    /// Gives it a worker's place. It starts a worker if none comes with that.
    wake: SyncSender<Option<Replica>>,
}

/// The sole use of one worker. It goes back when dropped, unless it was left in mid-sentence.
pub struct Lease<'a> {
    cell: &'a Cell<'a>,
    replica: Option<Replica>,
}

impl Slot {
    pub fn is_awake(&self) -> bool {
        let crew = lock(&self.crew);
        crew.busy + crew.idle.len() > 0
    }

    pub(super) fn idle_since(&self) -> Option<Instant> {
        lock(&self.crew).idle.first().map(|(since, _)| *since)
    }

    /// Ends the workers that have been idle since `time` or longer.
    pub(super) fn end_idle(&self, time: Instant) {
        let ended: Vec<_> = lock(&self.crew).idle.extract_if(.., |(since, _)| *since <= time).collect();
        drop(ended);
    }

    pub fn sleep(&self) {
        self.end_idle(Instant::now());
        *lock(&self.mirror) = None;
        *lock(&self.results) = Default::default();
        *lock(&self.ahead) = None;
    }

    /// The time of a read at `view`, which is not before that of an earlier read or commit, unless the clock was reset.
    pub fn read_time(&self, view: &View) -> i64 {
        let mut time = lock(&self.time);
        *time = cells_store::now_after(view.time()).max(cells_store::now_after(*time));
        *time
    }

    /// Waits for a tool. The proof's worker meanwhile does not count towards the most that a cell may have.
    pub fn suspended<T>(&self, wait: impl FnOnce() -> T) -> T {
        lock(&self.crew).suspended += 1;
        let outcome = wait();
        lock(&self.crew).suspended -= 1;
        outcome
    }

    pub fn note_progress(&self) {
        self.progress.fetch_add(1, Ordering::Relaxed);
    }

    fn give_back(&self, mut replica: Option<Replica>) {
        self.note_progress();
        let mut crew = lock(&self.crew);
        match crew.waiting.pop_front() {
            // A waiter leaves only after it has taken itself off the queue, so it is there to receive.
            Some(next) => drop(next.wake.send(replica)),
            None => {
                crew.busy -= 1;
                crew.idle.extend(replica.take().map(|replica| (Instant::now(), replica)));
            }
        }
    }
}

impl<'a> Cell<'a> {
    /// Takes a worker. One for a proof that already holds a worker must not `wait`, lest two wait on each other.
    pub(crate) fn lease(&'a self, wait: bool) -> Result<Lease<'a>> {
        let mut lease = Lease { cell: self, replica: self.turn(wait)? };
        lease.replica()?;
        Ok(lease)
    }

    fn turn(&self, wait: bool) -> Result<Option<Replica>> {
        let slot = &self.slot;
        let mut crew = lock(&slot.crew);
        if !crew.idle.is_empty() || crew.busy == 0 || !wait {
            crew.busy += 1;
            return Ok(crew.idle.pop().map(|(_, replica)| replica));
        }
        let (wake, woken) = sync_channel(1);
        crew.tickets += 1;
        let ticket = crew.tickets;
        crew.waiting.push_back(Waiter { ticket, wake });
        drop(crew);
        loop {
            let progress = slot.progress.load(Ordering::Relaxed);
            if let Ok(replica) = woken.recv_timeout(PATIENCE) {
                return Ok(replica);
            }
            let mut crew = lock(&slot.crew);
            let Some(place) = crew.waiting.iter().position(|waiter| waiter.ticket == ticket) else {
                continue;
            };
            if let Err(cancelled) = self.check_cancelled() {
                crew.waiting.remove(place);
                return Err(cancelled);
            }
            if place == 0
                && crew.busy < MOST_WORKERS + crew.suspended
                && progress == slot.progress.load(Ordering::Relaxed)
            {
                crew.waiting.pop_front();
                crew.busy += 1;
                slot.note_progress();
                return Ok(None);
            }
        }
    }
}

impl<'a> Lease<'a> {
    pub fn cell(&self) -> &'a Cell<'a> {
        self.cell
    }

    /// The worker, which is a new one if the last is spoilt.
    pub fn replica(&mut self) -> Result<&mut Replica> {
        let replica = match self.replica.take().filter(Replica::is_sound) {
            Some(replica) => replica,
            None => Arc::clone(&self.cell.cells.pool).start()?,
        };
        Ok(self.replica.insert(replica))
    }

    /// Does some work, and does it once more on a new worker if this one is found to have died.
    pub fn with_restart<T>(&mut self, mut work: impl FnMut(&mut Replica) -> Result<T>) -> Result<T> {
        match work(self.replica()?) {
            Err(error) if error.code == crate::Code::WorkerFailed => work(self.replica()?),
            result => result,
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.cell.slot.give_back(self.replica.take().filter(Replica::is_sound));
    }
}

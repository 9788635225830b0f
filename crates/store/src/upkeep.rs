//! Work that no caller waits for: folding tails, and sweeping out what has expired.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use crate::cell::{State, ring_all};
use crate::master::HOME;
use crate::sql::params;
use crate::{Result, Shared, Store, Time, lock, now};

/// Among all processes, one sweeps this often, if any writes.
const SWEEP_INTERVAL: Time = 60_000_000;
/// How long a sweep goes on after the store was dropped.
const PARTING: Time = 200_000;

/// The database is tidied after this many commits.
const TIDY_INTERVAL: u32 = 32;

type Chore = Box<dyn FnOnce() + Send>;

/// A thread that starts with its first chore, and is waited for when the store is dropped.
pub struct Upkeep {
    shared: Arc<Shared>,
    thread: Mutex<Option<(Sender<Chore>, JoinHandle<()>)>>,
}

impl Upkeep {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, thread: Mutex::default() }
    }

    /// A chore that fails, or finds no thread, is simply due again; and a tail that grows too long is folded
    /// by a commit, which reports what is wrong.
    fn schedule(&self, chore: impl FnOnce() + Send + 'static) {
        let mut thread = lock(&self.thread);
        if thread.is_none() {
            let (sender, chores) = channel::<Chore>();
            let spawned = std::thread::Builder::new()
                .name("upkeep".into())
                .spawn(|| chores.into_iter().for_each(|it| it()));
            *thread = spawned.ok().map(|handle| (sender, handle));
        }
        if let Some((sender, _)) = &*thread {
            let _ = sender.send(Box::new(chore));
        }
    }
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        self.shared.deadline.store(now() + PARTING, Relaxed);
        if let Some((sender, handle)) = lock(&self.thread).take() {
            drop(sender);
            let _ = handle.join();
        }
    }
}

impl Store {
    /// Removes all that has expired: clauses, history, records and log entries. Writing does so now and then.
    pub fn sweep(&self) -> Result<()> {
        self.shared.sweep()
    }

    pub(crate) fn fold_soon(&self, state: &State) {
        let (shared, cell) = (self.shared.clone(), state.cell.clone());
        if !cell.is_folding.swap(true, Relaxed) {
            self.upkeep.schedule(move || {
                let _ = shared.head(&cell.scope).and_then(|head| shared.fold(head));
                cell.is_folding.store(false, Relaxed);
            });
        }
    }

    /// Starts what has come due with one more write.
    pub(crate) fn after_write(&self) {
        let take = |commits| (commits >= TIDY_INTERVAL).then_some(0);
        if self.shared.writer.untidied.fetch_update(Relaxed, Relaxed, take).is_ok() {
            let shared = self.shared.clone();
            self.upkeep.schedule(move || drop(shared.database.with(|sql| sql.tidy())));
        }
        self.sweep_if_due();
    }

    /// A sweep is also due when the clock has been set back.
    pub(crate) fn sweep_if_due(&self) {
        let (shared, time) = (&self.shared, now());
        let take = |swept: Time| (time.abs_diff(swept) >= SWEEP_INTERVAL.unsigned_abs()).then_some(time);
        if shared.swept.fetch_update(Relaxed, Relaxed, take).is_ok() {
            let shared = shared.clone();
            self.upkeep.schedule(move || {
                let claimed = shared.transact(HOME, move |sql| {
                    let due = "UPDATE home SET swept = ?1 WHERE swept <= ?2";
                    let set_back = "UPDATE home SET swept = ?1 WHERE swept >= ?2";
                    if sql.execute(due, params![time, time - SWEEP_INTERVAL])? > 0 {
                        Ok(())
                    } else if sql.execute(set_back, params![time, time + SWEEP_INTERVAL])? > 0 {
                        ring_all(sql)
                    } else {
                        Err(crate::Error::Conflict)
                    }
                });
                let _ = claimed.and_then(|()| shared.sweep());
            });
        }
    }
}

impl Shared {
    pub(crate) fn must_stop(&self) -> bool {
        now() > self.deadline.load(Relaxed)
    }

    fn sweep(self: &Arc<Self>) -> Result<()> {
        let expired = self.transact(HOME, |sql| {
            // The second condition lets the partial index serve.
            sql.execute(
                "DELETE FROM records WHERE expires <= ?1 AND expires < 9223372036854775807",
                params![now()],
            )?;
            sql.execute("DELETE FROM leases WHERE expires <= ?1", params![now() - SWEEP_INTERVAL]).map(drop)
        });
        expired.and(self.trim_log()).and(self.trim_cells())
    }
}

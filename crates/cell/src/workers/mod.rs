//! Which cells are awake. A worker starts on first use, and sleeps when it is idle or too many are awake.

mod replica;
mod slot;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once, OnceLock, Weak};
use std::time::{Duration, Instant};

use cells_store::Scope;
use cells_worker::{Missing, Swipl, Worker};
use foldhash::HashMap;
pub use replica::{Replica, between};
pub use slot::{Lease, Slot};

use crate::threads::lock;
use crate::{FullTier, Result, Settings};

pub struct Pool {
    slots: Mutex<HashMap<Scope, Arc<Slot>>>,
    /// Each live worker holds a clone.
    workers: Arc<()>,
    /// The number of slots at which unused ones are next swept away.
    sweep_at: AtomicUsize,
    reaper: Once,
    idle: Duration,
    awake: usize,
    program: Option<PathBuf>,
    full: FullTier,
    swipl: OnceLock<Swipl>,
}

impl Pool {
    pub fn new(settings: &Settings) -> Arc<Self> {
        Arc::new(Self {
            slots: Mutex::default(),
            workers: Arc::default(),
            sweep_at: AtomicUsize::new(4 * settings.awake),
            reaper: Once::new(),
            idle: settings.idle,
            awake: settings.awake,
            program: settings.worker_program.clone(),
            full: settings.full.clone(),
            swipl: OnceLock::new(),
        })
    }

    pub fn slot(&self, scope: &Scope) -> Arc<Slot> {
        let mut slots = lock(&self.slots);
        if let Some(slot) = slots.get(scope) {
            return slot.clone();
        }
        if slots.len() >= self.sweep_at.load(Ordering::Relaxed) {
            slots.retain(|_, slot| is_in_use(slot));
            self.sweep_at.store((4 * self.awake).max(2 * slots.len()), Ordering::Relaxed);
        }
        slots.entry(scope.clone()).or_default().clone()
    }

    pub fn is_awake(&self, scope: &Scope) -> bool {
        lock(&self.slots).get(scope).is_some_and(|slot| slot.is_awake())
    }

    /// SWI-Prolog, which is looked for until it is found.
    pub fn swipl(&self) -> Result<&Swipl, Missing> {
        if let Some(found) = self.swipl.get() {
            return Ok(found);
        }
        let found = Swipl::find(self.full.swipl.as_deref(), self.full.unconfined)?;
        Ok(self.swipl.get_or_init(|| found))
    }

    fn start(self: &Arc<Self>) -> Result<Replica> {
        self.start_with(None)
    }

    /// Starts a worker, after sending others to sleep if too many are awake.
    fn start_with(self: &Arc<Self>, swipl: Option<&Swipl>) -> Result<Replica> {
        while Arc::strong_count(&self.workers) > self.awake {
            let Some((since, slot)) = self.next_to_sleep() else { break };
            slot.end_idle(since);
        }
        let worker = Worker::start(self.program.as_deref(), swipl)?;
        self.reaper.call_once(|| {
            let (pool, pause) = (
                Arc::downgrade(self),
                (self.idle / 4).clamp(Duration::from_millis(10), Duration::from_secs(15)),
            );
            std::thread::spawn(move || reap(&pool, pause));
        });
        Ok(Replica::new(worker, self.workers.clone()))
    }

    /// The cell idle longest, of the tenant that has most idle: one with many cells must not cost others their few.
    fn next_to_sleep(&self) -> Option<(Instant, Arc<Slot>)> {
        let slots = lock(&self.slots);
        let mut tenants = HashMap::default();
        for (since, scope, slot) in slots.iter().filter_map(|(scope, it)| Some((it.idle_since()?, scope, it)))
        {
            let (count, oldest) = tenants.entry((&scope.user, &scope.gateway)).or_insert((0, (since, slot)));
            *count += 1;
            *oldest = std::cmp::min_by_key(*oldest, (since, slot), |(since, _)| *since);
        }
        let most =
            tenants.into_values().max_by_key(|(count, (since, _))| (*count, std::cmp::Reverse(*since)));
        most.map(|(_, (since, slot))| (since, slot.clone()))
    }

    fn all(&self) -> Vec<Arc<Slot>> {
        lock(&self.slots).values().cloned().collect()
    }
}

fn is_in_use(slot: &Arc<Slot>) -> bool {
    Arc::strong_count(slot) > 1 || slot.is_awake()
}

fn reap(pool: &Weak<Pool>, pause: Duration) {
    loop {
        std::thread::sleep(pause);
        let Some(pool) = pool.upgrade() else { return };
        if let Some(before) = Instant::now().checked_sub(pool.idle) {
            pool.all().iter().for_each(|slot| slot.end_idle(before));
        }
        lock(&pool.slots).retain(|_, slot| is_in_use(slot));
        cells_worker::give_back_memory();
    }
}

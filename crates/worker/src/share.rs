//! Sharing the cores between tenants.
//!
//! The kernel is fair to processes, so a tenant with many long jobs would take nearly all of every core. While
//! another tenant is about, such a tenant's long jobs take turns on three quarters of the cores, and the rest are
//! paused. A lower priority would not do: without privileges it cannot be raised again for the worker's next job.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::system;

/// A job is long once it has run for this time.
const LONG: Duration = Duration::from_millis(15);
/// How long a long job runs before the next has its turn.
const TURN: Duration = Duration::from_millis(100);
/// How long a tenant is taken to be about after its last job.
const MEMORY: Duration = Duration::from_mins(1);

/// How many of one tenant's long jobs run at once.
static PLACES: LazyLock<usize> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (cores - cores.div_ceil(4)).max(1)
});

/// The cores are the machine's, so there is one of these for the whole process.
static TENANTS: Mutex<Tenants> = Mutex::new(Tenants { last: None, changed: None, long: BTreeMap::new() });

struct Tenants {
    last: Option<u64>,
    /// When a job last followed one of another tenant.
    changed: Option<Instant>,
    long: BTreeMap<u64, Line>,
}

/// One tenant's long jobs, by process. Those at the front run.
struct Line {
    processes: Vec<u32>,
    turned: Instant,
}

fn tenants() -> MutexGuard<'static, Tenants> {
    TENANTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One job of one worker. Dropping it lets the worker run again.
pub struct Share {
    tenant: u64,
    process: u32,
    began: Instant,
    is_in_line: bool,
    is_paused: bool,
}

impl Share {
    pub fn new(tenant: u64, process: u32) -> Self {
        let (began, mut tenants) = (Instant::now(), tenants());
        if tenant != 0 && tenants.last.replace(tenant).is_some_and(|last| last != tenant) {
            tenants.changed = Some(began);
        }
        Self { tenant, process, began, is_in_line: false, is_paused: false }
    }

    /// Called every so often while the host waits for the job.
    pub fn review(&mut self) {
        if self.began.elapsed() < LONG {
            return;
        }
        let must_wait = {
            let mut tenants = tenants();
            let has_company = tenants.changed.is_some_and(|time| time.elapsed() < MEMORY);
            let new = || Line { processes: Vec::new(), turned: Instant::now() };
            let Line { processes, turned } = tenants.long.entry(self.tenant).or_insert_with(new);
            if !std::mem::replace(&mut self.is_in_line, true) {
                processes.push(self.process);
            }
            let places = processes.len().min(*PLACES);
            if turned.elapsed() >= TURN {
                *turned = Instant::now();
                processes.rotate_left(places);
            }
            has_company && !processes[..places].contains(&self.process)
        };
        self.pause(must_wait);
    }

    /// Gives up the job's place while it waits for the host, and so uses no core.
    pub fn step_aside(&mut self) {
        self.pause(false);
        if std::mem::take(&mut self.is_in_line) {
            tenants().long.retain(|_, line| {
                line.processes.retain(|&process| process != self.process);
                !line.processes.is_empty()
            });
        }
    }

    fn pause(&mut self, paused: bool) {
        if std::mem::replace(&mut self.is_paused, paused) != paused {
            system::pause_group(self.process, paused);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.step_aside();
    }
}

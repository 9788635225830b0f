//! Sharing the cores between tenants.
//!
//! The kernel is fair to processes, so a tenant with many long jobs would take nearly all of every core. While
//! another tenant is about, such a tenant's long jobs are kept off a quarter of the cores. A lower priority would
//! not do: without privileges it cannot be raised again for the worker's next job.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::system::cores::{self, Cores};

/// A job is long once it has run for this time.
const LONG: Duration = Duration::from_millis(15);
/// How long a tenant is taken to be about after its last job.
const MEMORY: Duration = Duration::from_mins(1);

/// The cores are the machine's, so there is one of these for the whole process.
static TENANTS: Mutex<Tenants> = Mutex::new(Tenants { last: None, changed: None, long: BTreeMap::new() });

struct Tenants {
    last: Option<u64>,
    /// When a job last followed one of another tenant.
    changed: Option<Instant>,
    /// How many long jobs each has.
    long: BTreeMap<u64, usize>,
}

fn tenants() -> MutexGuard<'static, Tenants> {
    TENANTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One job of one worker. Dropping it gives the worker every core again.
pub struct Share {
    tenant: u64,
    process: u32,
    began: Instant,
    is_long: bool,
    is_confined: bool,
}

impl Share {
    pub fn new(tenant: u64, process: u32) -> Self {
        let (began, mut tenants) = (Instant::now(), tenants());
        if tenant != 0 && tenants.last.replace(tenant).is_some_and(|last| last != tenant) {
            tenants.changed = Some(began);
        }
        Self { tenant, process, began, is_long: false, is_confined: false }
    }

    /// Called every so often while the job runs.
    pub fn review(&mut self) {
        if self.began.elapsed() < LONG {
            return;
        }
        let is_greedy = {
            let mut tenants = tenants();
            let has_company = tenants.changed.is_some_and(|time| time.elapsed() < MEMORY);
            let long = tenants.long.entry(self.tenant).or_default();
            *long += usize::from(!std::mem::replace(&mut self.is_long, true));
            has_company && *long > cores::most()
        };
        self.confine(is_greedy);
    }

    fn confine(&mut self, confined: bool) {
        if std::mem::replace(&mut self.is_confined, confined) != confined {
            cores::allow(self.process, if confined { Cores::Most } else { Cores::All });
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.confine(false);
        if self.is_long {
            tenants().long.retain(|tenant, long| {
                *long -= usize::from(*tenant == self.tenant);
                *long > 0
            });
        }
    }
}

//! Back-pressure that is fair: each tenant has its own rate, its own share of threads and its own queue.
//!
//! A call takes one of its tenant's places, and only then queues for one of the server's. So however much a tenant
//! sends, it has no more than its share in the one queue that others wait in.

use std::collections::HashMap;
use std::hash::Hash;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cells_platform::settings::server::Server as Settings;
use cells_platform::{Caller, Code, Error, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{lock, onramp};

/// How many tenants' full shares of threads the server has.
const SHARES: usize = 16;
/// The WebSockets and long polls that one tenant may hold open.
const MOST_OPEN: usize = 1024;
/// Threads for [`Lane::Poll`].
const MOST_POLLS: usize = 2048;
/// How many of the largest bodies one tenant may have in memory.
const BODIES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lane {
    Call,
    /// A long poll over MCP, which holds a thread and does nothing with it.
    Poll,
}

pub(super) struct Tenants {
    each: Mutex<Table<(String, String), Arc<Tenant>>>,
    calls: Arc<Semaphore>,
    polls: Arc<Semaphore>,
    settings: Settings,
}

struct Tenant {
    pace: Mutex<Pace>,
    /// For calls that run or wait.
    tickets: Arc<Semaphore>,
    calls: Arc<Semaphore>,
    polls: Arc<Semaphore>,
    open: Arc<Semaphore>,
    body_kib: Arc<Semaphore>,
}

/// A tenant's hold on something scarce, which goes back when this is dropped.
pub(super) struct Turn {
    _tenant: Arc<Tenant>,
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Tenants {
    pub fn new(settings: &Settings) -> Self {
        let calls = semaphore(SHARES * usize::from(settings.calls.get()));
        Self { each: Mutex::default(), calls, polls: semaphore(MOST_POLLS), settings: settings.clone() }
    }

    /// The most threads that calls can hold.
    pub fn threads(settings: &Settings) -> usize {
        SHARES * usize::from(settings.calls.get()) + MOST_POLLS
    }

    /// The calls, and the long polls, that have their turn now.
    pub fn running(&self) -> (usize, usize) {
        let calls = Self::threads(&self.settings) - MOST_POLLS - self.calls.available_permits();
        (calls, MOST_POLLS - self.polls.available_permits())
    }

    /// Waits for the caller's turn, or says when to come back.
    pub async fn turn(&self, caller: &Caller, lane: Lane) -> Result<Turn> {
        let tenant = self.of(caller);
        let is_guest = caller.gateway == onramp::GATEWAY;
        let rate = if is_guest { self.settings.onramp.rate } else { self.settings.rate };
        let paced = lock(&tenant.pace).admit(rate, Duration::from_secs(1));
        paced.map_err(|wait| refusal(format!("this tenant may make {rate} calls a second"), wait))?;
        let permits = match lane {
            Lane::Call => vec![
                take(&tenant.tickets, "calls of this tenant are waiting")?,
                wait(&tenant.calls, 1).await,
                wait(&self.calls, 1).await,
            ],
            Lane::Poll => vec![
                take(&tenant.polls, "long polls of this tenant are open")?,
                take(&self.polls, "long polls are open")?,
            ],
        };
        Ok(Turn { _tenant: tenant, _permits: permits })
    }

    /// A place for a WebSocket or a long poll, which holds a connection and no thread.
    pub fn hold_open(&self, caller: &Caller) -> Result<Turn> {
        let tenant = self.of(caller);
        let permit = take(&tenant.open, "WebSockets and long polls of this tenant are open")?;
        Ok(Turn { _tenant: tenant, _permits: vec![permit] })
    }

    /// Waits for room to read a body of up to the limit. Those who show no key are one tenant.
    pub async fn room(&self, caller: Option<&Caller>, bytes: usize) -> Turn {
        let tenant = caller.map_or_else(|| self.named(Default::default()), |caller| self.of(caller));
        let permit = wait(&tenant.body_kib, (bytes >> 10) as u32).await;
        Turn { _tenant: tenant, _permits: vec![permit] }
    }

    fn of(&self, caller: &Caller) -> Arc<Tenant> {
        self.named((caller.user.clone(), caller.gateway.clone()))
    }

    fn named(&self, name: (String, String)) -> Arc<Tenant> {
        let Settings { calls, queue, body_mib, .. } = self.settings;
        let calls = usize::from(calls.get());
        let new = || {
            Arc::new(Tenant {
                pace: Mutex::default(),
                tickets: semaphore(calls + usize::from(queue)),
                calls: semaphore(calls),
                polls: semaphore(MOST_POLLS / SHARES),
                open: semaphore(MOST_OPEN),
                body_kib: semaphore(BODIES * (usize::from(body_mib.get()) << 10)),
            })
        };
        let is_idle = |tenant: &Arc<Tenant>| Arc::strong_count(tenant) == 1 && lock(&tenant.pace).is_rested();
        lock(&self.each).entry(name, new, is_idle).clone()
    }
}

fn semaphore(permits: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(permits))
}

fn take(semaphore: &Arc<Semaphore>, what: &str) -> Result<OwnedSemaphorePermit> {
    semaphore.clone().try_acquire_owned().map_err(|_| refusal(format!("too many {what}"), Duration::ZERO))
}

async fn wait(semaphore: &Arc<Semaphore>, permits: u32) -> OwnedSemaphorePermit {
    semaphore.clone().acquire_many_owned(permits).await.expect("no semaphore is ever closed")
}

pub(super) fn refusal(message: String, wait: Duration) -> Error {
    Error::new(Code::RateLimited, message).with("retry_after", wait.as_secs() + 1)
}

/// A leaky bucket, kept as the time at which it will be empty.
#[derive(Default)]
pub(super) struct Pace(Option<Instant>);

impl Pace {
    /// Allows `count` in each `period`, all at once or spread out. A refusal says how long to wait.
    pub fn admit(&mut self, count: NonZeroU32, period: Duration) -> Result<(), Duration> {
        let now = Instant::now();
        let empty = self.0.map_or(now, |time| time.max(now)) + period / count.get();
        if empty > now + period {
            return Err(empty - (now + period));
        }
        self.0 = Some(empty);
        Ok(())
    }

    pub fn is_rested(&self) -> bool {
        self.0.is_none_or(|time| time <= Instant::now())
    }
}

/// A map that forgets its idle entries each time it has doubled.
pub(super) struct Table<K, V> {
    entries: HashMap<K, V>,
    sweep_at: usize,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), sweep_at: 0 }
    }
}

impl<K: Hash + Eq, V> Table<K, V> {
    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V, is_idle: impl Fn(&V) -> bool) -> &mut V {
        if self.entries.len() >= self.sweep_at {
            self.entries.retain(|_, value| !is_idle(value));
            self.sweep_at = 2 * self.entries.len() + 1024;
        }
        self.entries.entry(key).or_insert_with(new)
    }
}

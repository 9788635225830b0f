//! A fair queue for writers that keep losing the compare-and-set.
//!
//! A lease only decides who goes next. Commits stay correct without it, whatever the clocks say.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::Scope;
use crate::master::HOME;
use crate::seal::Name;
use crate::sql::{Connection, params};
use crate::{Error, Result, Shared, Store, Time, now};

/// A lease that is not renewed, as when its process was killed, ends after this long.
const TERM: Time = 2_000_000;
const RENEWAL: Duration = Duration::from_millis(400);
/// A holder stops renewing after this long, so that no writer keeps a cell for ever.
const LONGEST_HOLD: Time = 60_000_000;
const POLL: Duration = Duration::from_micros(500);

/// The right to make a cell's next commit. It ends with that commit, or when it is dropped.
pub struct Lease {
    pub(super) ticket: i64,
    name: Name,
    shared: Arc<Shared>,
    has_ended: AtomicBool,
    /// Dropping it stops the thread that renews.
    _renewing: Sender<()>,
}

impl Store {
    /// Waits for those who asked earlier, in any process. Other writers' commits are conflicts meanwhile.
    pub fn lease(&self, scope: &Scope) -> Result<Lease> {
        let (shared, name, ticket) = (self.shared.clone(), scope.name(&self.shared.key), now());
        shared.transact(HOME, move |sql| {
            let join = "INSERT INTO leases VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            sql.post(join, params![&name, ticket, now() + TERM])
        })?;
        let (renewing, dropped) = channel();
        let lease =
            Lease { ticket, name, shared: shared.clone(), has_ended: false.into(), _renewing: renewing };
        let deadline = Arc::new(AtomicI64::new(Time::MAX));
        let until = deadline.clone();
        let renew = move || {
            while dropped.recv_timeout(RENEWAL) == Err(RecvTimeoutError::Timeout)
                && now() < until.load(Ordering::Relaxed)
            {
                // If this fails the lease lapses, which costs only fairness.
                let _ = shared.transact(HOME, move |sql| {
                    let renew = "UPDATE leases SET expires = ?3 WHERE name = ?1 AND ticket = ?2";
                    sql.post(renew, params![&name, ticket, now() + TERM])
                });
            }
        };
        std::thread::Builder::new()
            .name("lease".into())
            .spawn(renew)
            .map_err(|error| Error::Failed(error.to_string()))?;
        let ahead = "SELECT COUNT(*) FROM leases WHERE name = ?1 AND ticket < ?2 AND expires > ?3";
        while let waiting @ 1.. =
            self.shared.database.one(ahead, params![&name, ticket, now()])?.unwrap_or_default().count(0)
        {
            std::thread::sleep(POLL * waiting.min(64) as u32);
        }
        deadline.store(now() + LONGEST_HOLD, Ordering::Relaxed);
        Ok(lease)
    }
}

impl Lease {
    pub(super) fn mark_ended(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }
}

pub fn end(sql: &mut dyn Connection, name: &Name, ticket: i64) -> Result<()> {
    sql.post("DELETE FROM leases WHERE name = ?1 AND ticket = ?2", params![name, ticket])
}

impl Drop for Lease {
    fn drop(&mut self) {
        let (name, ticket) = (self.name, self.ticket);
        if !*self.has_ended.get_mut() {
            // If this fails the lease lapses.
            let _ = self.shared.transact(HOME, move |sql| end(sql, &name, ticket));
        }
    }
}

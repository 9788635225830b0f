//! The time of day, from a clock that may be set back or forward at any moment.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

/// Microseconds since 1970.
pub type Time = i64;

/// How far clocks may differ, or step back, without one of them counting as wrong.
const SKEW: Time = 60_000_000;

/// How far the database's clock is ahead of the system's.
static OFFSET: AtomicI64 = AtomicI64::new(0);

/// By the system's clock, or by PostgreSQL's in a process that uses it.
pub fn now() -> Time {
    system() + OFFSET.load(Relaxed)
}

fn system() -> Time {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as Time)
}

/// Keeps [`now`] with the clock that `read` reads, so that all nodes agree on what is due and what has expired.
///
/// It is read once a second, and at once after the system's clock has jumped.
#[cfg(feature = "postgres")]
pub fn follow(read: impl FnOnce() -> crate::Result<Time>) -> crate::Result<()> {
    static READ_AT: AtomicI64 = AtomicI64::new(Time::MIN);
    let before = system();
    if before.abs_diff(READ_AT.load(Relaxed)) >= 1_000_000 {
        let (theirs, after) = (read()?, system());
        // The least change that fits the reading, so a slow round trip moves nothing.
        OFFSET.store(OFFSET.load(Relaxed).min(theirs - before).max(theirs - after), Relaxed);
        READ_AT.store(before, Relaxed);
    }
    Ok(())
}

/// Whether a time that was once read from the clock shows that the clock has since been set back.
pub fn is_ahead(time: Time) -> bool {
    time.saturating_sub(now()) > SKEW
}

/// The time, held at `earlier` through a small step back. It follows a large one, or else a clock that was once a
/// year fast would stop time for a year.
pub fn now_after(earlier: Time) -> Time {
    let now = now();
    if earlier.saturating_sub(now) > SKEW { now } else { now.max(earlier) }
}

pub fn ago(duration: Duration) -> Time {
    now().saturating_sub(duration.as_micros().try_into().unwrap_or(Time::MAX))
}

//! The time of day, from a clock that may be set back or forward at any moment.

use std::time::{Duration, SystemTime};

/// Microseconds since 1970.
pub type Time = i64;

/// How far clocks may differ, or step back, without one of them counting as wrong.
const SKEW: Time = 60_000_000;

pub fn now() -> Time {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as Time)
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

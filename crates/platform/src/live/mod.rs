//! What goes on between requests: watches, and the triggers and schedules that a server runs.

mod reflex;
mod runner;
mod tools;
mod visit;
mod watch;

use std::time::Duration;

use cells_store::{Time, now};
pub use runner::Runner;
pub use tools::{ListSchedules, ListTriggers, RemoveSchedule, RemoveTrigger, SetSchedule, SetTrigger};
pub use watch::{Watch, Watcher};

/// How long it is until `time`.
fn until(time: Time) -> Duration {
    Duration::from_micros(time.saturating_sub(now()).try_into().unwrap_or(0))
}

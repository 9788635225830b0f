//! Watches, triggers, schedules and served rules, on real servers.

mod reactor;
mod triggers;
mod watch;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::Home;

/// Homes on SQLite and on PostgreSQL, whose cell `default` holds the program.
fn on_each_database(program: &str) -> impl Iterator<Item = Home> {
    let homes = std::iter::once(Home::new()).chain(Home::on_postgres());
    homes.inspect(move |home| _ = home.pipe(&["load", "default", "-"], program).with_status(0))
}

/// Asks until the answer is the one that is expected.
#[track_caller]
fn eventually(expected: impl Into<Value>, mut ask: impl FnMut() -> Value) {
    let (expected, began) = (expected.into(), Instant::now());
    while let found = ask()
        && found != expected
    {
        assert!(began.elapsed() < Duration::from_mins(1), "{found} never became {expected}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

impl Server {
    #[track_caller]
    fn run(&self, goal: &str) -> Value {
        self.call("logic.query", json!({"prolog": goal}))["results"].take()
    }

    #[track_caller]
    fn count(&self, goal: &str) -> Value {
        self.run(&format!("aggregate_all(count, ({goal}), Count)"))[0]["Count"].take()
    }
}

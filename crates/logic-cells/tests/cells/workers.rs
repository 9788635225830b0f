//! The life of worker processes.

use std::time::Duration;

use cells_cell::{Caller, Code, Query};
use serde_json::json;

use crate::host::{Host, Library, processes, signal};
use crate::support::{Home, eventually};

const PROGRAM: &str = "n(1). spin :- repeat, fail.";
const PATIENT: &str = "[limits]\nseconds = 600\nsteps = 1_000_000_000_000";

#[test]
fn a_worker_starts_on_first_use_and_sleeps_when_idle() {
    let home = Home::with(PROGRAM);
    home.file("cells.toml", "[workers]\nidle_seconds = 1.5");
    let mut host = Host::start(&home);
    assert_eq!(host.workers().len(), 0);
    assert_eq!(host.query("default", "n(X)")["results"], json!([{"X": 1}]));
    assert_eq!(host.workers().len(), 1);
    eventually(|| host.workers().is_empty());
    assert_eq!(host.query("default", "n(X)")["results"], json!([{"X": 1}]));
}

#[test]
fn when_too_many_are_awake_the_one_idle_longest_sleeps() {
    let home = Home::new();
    home.file("cells.toml", "[workers]\nawake = 2");
    let mut host = Host::start(&home);
    host.query("a", "true");
    let kept = host.workers()[0];
    for cell in ["b", "a", "c", "a", "d"] {
        host.query(cell, "true");
    }
    let workers = host.workers();
    assert!(workers.len() == 2 && workers.contains(&kept), "{workers:?}");
}

#[test]
fn a_killed_worker_is_replaced_unnoticed() {
    let home = Home::with(PROGRAM);
    let mut host = Host::start(&home);
    host.query("default", "n(X)");
    signal("KILL", host.workers()[0]);
    assert_eq!(host.query("default", "n(X)")["results"], json!([{"X": 1}]));
}

#[test]
fn workers_end_with_a_killed_host_even_in_a_runaway_query() {
    let home = Home::with(PROGRAM);
    home.file("cells.toml", PATIENT);
    let mut host = Host::start(&home);
    host.query("idle", "true");
    host.send("default", "spin");
    eventually(|| host.workers().len() == 2);
    std::thread::sleep(Duration::from_millis(200));
    let workers = host.workers();
    host.process.kill().unwrap();
    eventually(|| processes().all(|(id, _)| !workers.contains(&id)));
}

#[test]
fn a_worker_that_does_not_stop_is_killed() {
    let home = Home::with(PROGRAM);
    home.file("cells.toml", "[limits]\nseconds = 1");
    let mut host = Host::start(&home);
    host.query("default", "n(X)");
    let stuck = host.workers()[0];
    signal("STOP", stuck);
    assert_eq!(host.query("default", "n(X)")["error"]["limit"], "time");
    assert!(!host.workers().contains(&stuck));
    assert_eq!(host.query("default", "n(X)")["results"], json!([{"X": 1}]));
}

#[test]
fn a_long_read_holds_up_no_other() {
    let home = Home::with(PROGRAM);
    home.file("cells.toml", PATIENT);
    let mut host = Host::start(&home);
    host.send("default", "spin");
    eventually(|| host.workers().len() == 1);
    assert_eq!(host.query("default", "assertz(n(2))")["results"], json!([{}]));
    assert_eq!(host.query("default", "n(X)")["results"], json!([{"X": 1}, {"X": 2}]));
}

#[test]
fn a_cancelled_query_stops_and_changes_nothing() {
    let home = Home::new();
    let library = Library::open(&home);
    library.assert(PROGRAM);
    let caller = Caller::default();
    let error = std::thread::scope(|scope| {
        let cell = library.cells.cell(&caller, "default").unwrap();
        let query = scope.spawn(move || cell.query(&Query::new("assertz(n(2)), spin")));
        std::thread::sleep(Duration::from_millis(100));
        caller.cancel.cancel();
        query.join().unwrap().unwrap_err()
    });
    assert_eq!(error.code, Code::Cancelled);
    assert_eq!(library.values("n(X)"), "1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_inherits_no_environment_and_no_descriptor() {
    let home = Home::with(PROGRAM);
    let script = "exec 7< master.key; SECRET=1 exec \"$0\" mcp";
    let mut host = Host::of(home.command("sh").args(["-c", script, crate::support::CELLS]));
    host.query("default", "n(X)");
    // On the full tier, the process that runs the rules is the worker's child.
    let overseer = host.workers()[0];
    let swipl = processes().find(|&(_, parent)| parent == overseer).map(|(id, _)| id);
    let worker = std::path::PathBuf::from(format!("/proc/{}", swipl.unwrap_or(overseer)));
    assert_eq!(std::fs::read(worker.join("environ")).unwrap(), b"");
    let target =
        |entry: std::io::Result<std::fs::DirEntry>| std::fs::read_link(entry.unwrap().path()).unwrap();
    let open: Vec<_> = std::fs::read_dir(worker.join("fd")).unwrap().map(target).collect();
    assert!(open.len() == 3 && open[0].to_string_lossy().starts_with("socket:"), "{open:?}");
    let other = if swipl.is_some() { "socket:" } else { "/dev/null" };
    assert!(open[1..].iter().all(|path| path.to_string_lossy().starts_with(other)), "{open:?}");
}

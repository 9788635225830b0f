//! Runs whose process dies, whose calls stick, and whose store or settings change under them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{Run, asserting, cause, node, posting};
use crate::gateway::peers::{Client, Endpoint};
use crate::support::{CELLS, Home, assert_contains, eventually};

/// Kills a command at the nth edge of a save, and says whether it came that far.
pub fn kill_at(home: &Home, edge: usize, arguments: &[&str]) -> bool {
    let mut command = home.command(CELLS);
    command
        .args(arguments)
        .env("CELLS_TEST_STOP_AT", edge.to_string())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let stopped =
        BufReader::new(process.stderr.take().unwrap()).lines().any(|line| line.unwrap() == "stopped");
    process.kill().and_then(|()| process.wait()).unwrap();
    stopped
}

const CALLS: usize = 9;

/// A coordinator's whole script, which is simply run again after a death. `send` gives nothing once it has died.
fn script(name: &str, mut send: impl FnMut(&str, Value) -> Option<Value>) -> Option<Value> {
    let checks = json!([{"name": "once", "goal": "aggregate_all(count, paid(_), 2)"}]);
    let terms = json!({"run": name, "namespace": name, "effects": ["api.post", "logic.assert"], "checks": checks, "coordinator": "me"});
    let mut run = Run { name: name.into(), lease: send("run.start", terms)?["lease"].take() };
    send("run.read", run.arguments("look", json!({"prolog": "paid(X)"})))?;
    send("run.decide", run.arguments("choose", json!({"offers": ["api.post"], "choice": "api.post"})))?;
    send("run.call", run.arguments("pay", posting(name)))?;
    let candidate = send("run.call", run.arguments("note", asserting("paid(now)")))?["candidate"].take();
    let evidence =
        send("run.check", run.arguments("check", json!({"candidate": candidate})))?["evidence"].take();
    send("run.yield", run.arguments("rest", json!({})))?;
    run.lease = send("run.resume", json!({"run": name, "coordinator": "me"}))?["lease"].take();
    send("run.admit", run.arguments("admit", json!({"candidate": candidate, "evidence": evidence})))
}

fn call(node: &mut Client, tool: &str, arguments: Value) -> Value {
    node.call(&tool.replace('.', "_"), arguments)
}

/// Leaves one run dead at each edge of each save, and gives their names.
fn die_everywhere(home: &Home, node: &mut Client) -> Vec<String> {
    let mut dead = Vec::new();
    for victim in 0..CALLS {
        for edge in 0.. {
            let (name, mut sent, mut died) = (format!("r{victim}e{edge}."), 0.., false);
            node.call("logic_assert", json!({"namespace": name, "facts": ["paid(before)"]}));
            script(&name, |tool, arguments| match sent.next() == Some(victim) {
                false => Some(call(node, tool, arguments)),
                true => {
                    died = kill_at(home, edge, &["call", tool, &arguments.to_string()]);
                    None
                }
            });
            dead.push(name);
            if !died {
                assert_eq!(edge, if victim == 3 { 4 } else { 2 }, "the saves of call {victim}");
                break;
            }
        }
    }
    dead
}

fn survives_a_death_at_every_edge(home: &Home) {
    let (api, mut unknown) = (Endpoint::start(), Vec::new());
    api.serve(home, "price = 5");
    let node = &mut node(home);
    for name in die_everywhere(home, node) {
        let mut get = || node.call("run_get", json!({"run": name}));
        eventually(|| get()["steps"][2]["state"] != "running");
        let (before, sent) = (get(), api.count_of(&name));
        let paid =
            |node: &mut Client| node.call("logic_ask", json!({"namespace": name, "prolog": "paid(X)"}));
        assert_eq!(paid(node)["revision"] == 2, before["status"] == "accepted", "{name}: {before}");

        let mut end = script(&name, |tool, arguments| {
            Some(call(node, tool, arguments)).filter(|it| cause(it) != "outcome_unknown")
        });
        assert_eq!(end.is_none(), before["status"] == "blocked", "{name}: {before}");
        if end.is_none() {
            assert_eq!((api.count_of(&name), &before["spend"]["reserved"]), (sent, &json!(5)), "{name}");
            let verdict: &[&str] =
                if sent == 1 { &["--happened", r#"{"id": 7}"#] } else { &["--not-happened"] };
            let reconcile = [&["runs", "reconcile", &name, "pay"], verdict].concat();
            assert!(kill_at(home, 0, &reconcile) && kill_at(home, 1, &reconcile));
            home.cells(&reconcile).with_status(2);
            unknown.push(sent);
            end = script(&name, |tool, arguments| Some(call(node, tool, arguments)));
        }
        let (after, posts) = (
            node.call("run_get", json!({"run": name})),
            if before["status"] == "blocked" { sent } else { 1 },
        );
        assert_eq!(
            (&end.unwrap()["revision"], &after["status"]),
            (&json!(2), &json!("accepted")),
            "{name}: {after}"
        );
        assert_eq!(paid(node)["results"], json!([{"X": "before"}, {"X": "now"}]), "{name}");
        assert_eq!(api.count_of(&name), posts, "{name}");
        assert_eq!(after["spend"], json!({"credits": 5 * posts, "reserved": 0, "steps": 7}), "{name}");
    }
    assert_eq!(unknown, [0, 1], "one death falls before the dispatch, and one after");
    assert_eq!(home.cells(&["journal", "--json"]).json()["calls"], json!([]));
    let audit = home.cells(&["audit", "--tool", "api.post", "--limit", "1000", "--json"]).json();
    let charged: u64 =
        audit["entries"].as_array().unwrap().iter().map(|it| it["credits"].as_u64().unwrap()).sum();
    assert_eq!(charged, 5 * api.count() as u64);
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build stops at a save")]
fn a_run_survives_a_death_before_and_after_each_save() {
    survives_a_death_at_every_edge(&Home::new());
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build stops at a save")]
fn so_does_one_on_postgresql() {
    Home::on_postgres().inspect(survives_a_death_at_every_edge);
}

#[test]
fn a_stuck_call_is_cut_off_and_its_run_goes_on_from_a_backup() {
    let (home, copy, api) = (Home::with("a."), Home::new(), Endpoint::start());
    api.serve(&home, "seconds = 600");
    let (node, held) = (&mut node(&home), api.gate.write());
    let run = Run::start(node, json!({"run": "r", "effects": ["api.post"], "call_seconds": 0.3}));
    assert_contains(
        run.step(node, "call", "pay", posting("hold")),
        &["outcome_unknown", "cells runs reconcile r pay"],
    );
    drop(held);
    assert_eq!(cause(&run.step(node, "read", "next", json!({"prolog": "a"}))), "outcome_unknown");
    let call = home.cells(&["journal", "--json"]).json()["calls"][0]["call"].take();
    let refusal = home.cells(&["journal", "settle", call.as_str().unwrap(), "--happened"]).with_status(2);
    assert_contains(refusal.stderr, &["cells runs reconcile r pay"]);

    let (backup, key) = (home.path().join("backup"), home.path().join("master.key"));
    home.ok(&["backup", backup.to_str().unwrap()]);
    copy.ok(&["restore", backup.to_str().unwrap(), "--key", key.to_str().unwrap()]);
    api.serve(&copy, "seconds = 600");
    assert_contains(copy.ok(&["runs", "--status", "blocked"]), &["0 of 100 (1 reserved)"]);
    copy.ok(&["runs", "reconcile", "r", "pay", "--happened", r#"{"id": 7}"#]);
    let node = &mut super::node(&copy);
    let (proved, _) = run.propose(node, "pay", posting("hold"));
    assert_eq!(cause(&run.step(node, "admit", "admit", proved)), "ok");
    assert_eq!((&run.get(node)["steps"][0]["result"]["result"], api.count()), (&json!({"id": 7}), 1));
}

#[test]
fn a_result_that_comes_after_a_takeover_or_a_cancellation_is_kept() {
    let (home, api) = (Home::with("a."), Endpoint::start());
    api.serve(&home, "");
    let (mut first, second, held) = (node(&home), &mut node(&home), api.gate.write());
    let terms = json!({"run": "r", "effects": ["api.post"], "coordinator": "me"});
    let old = Run::start(&mut first, terms.clone());
    first.send("run_call", old.arguments("pay", posting("hold")));
    eventually(|| api.count() == 1);
    assert_eq!(cause(&second.call("run_resume", json!({"run": "r", "coordinator": "rival"}))), "leased");
    let new = Run::start(second, terms);
    assert_eq!(cause(&new.step(second, "call", "pay", posting("hold"))), "busy");
    home.ok(&["runs", "cancel", "r"]);
    drop(held);
    assert_eq!(cause(&first.next()), "ok");
    let run = new.get(second);
    assert_eq!(
        (&run["outcome"]["reason"], &run["steps"][0]["state"], api.count()),
        (&json!("cancelled"), &json!("done"), 1)
    );
}

#[test]
fn changed_configuration_stops_a_run_for_good() {
    let (home, api) = (Home::with("a."), Endpoint::start());
    api.serve(&home, "");
    let [moved, retermed] = ["moved", "retermed"]
        .map(|run| Run::start(&mut node(&home), json!({"run": run, "effects": ["api.post"]})));
    home.error("run.start", json!({"run": "retermed", "effects": ["api.post"], "credits": 999}));
    Endpoint::start().serve(&home, "");
    home.error("run.call", moved.arguments("pay", posting("one")));
    api.serve(&home, "");
    for run in [moved, retermed] {
        assert_eq!(
            home.error("run.call", run.arguments("pay", posting("one")))["reason"],
            "configuration_changed"
        );
    }
    assert_eq!(api.count(), 0);
}

#[test]
fn damage_or_a_failed_save_stops_a_run_with_its_reason() {
    let full = "CREATE TRIGGER fail BEFORE INSERT ON documents BEGIN SELECT RAISE(ABORT, 'no room'); END";
    let spoil = |which| {
        format!(
            "UPDATE records SET sealed = zeroblob(99) WHERE expires < 9e18 AND expires > 0 AND cell {which}"
        )
    };
    for (statement, reason) in
        [(full.into(), "save_failed"), (spoil("> 0"), "damaged"), (spoil("= 0"), "damaged")]
    {
        let home = Home::on(None).holding("a.");
        let run = Run::start(&mut node(&home), json!({"effects": ["logic.assert"]}));
        let (proved, _) = run.propose(&mut node(&home), "b", asserting("b"));
        home.sql(&statement);
        assert_eq!(home.error("run.admit", run.arguments("admit", proved))["reason"], reason, "{statement}");
        assert_eq!(home.call("run.list", json!({}))["runs"][0]["outcome"]["reason"], reason);
        assert_eq!(home.call("logic.reflect", json!({}))["revision"], 1);
    }
}

#[test]
fn erasure_reaches_what_a_run_has_read() {
    let home = Home::with("customer(marguerite).");
    let node = &mut node(&home);
    let run = Run::start(node, json!({}));
    run.step(node, "read", "look", json!({"prolog": "customer(X)"}));
    assert_contains(run.get(node), &["marguerite"]);
    home.call("logic.forget", json!({"entity": "marguerite", "erase": true}));
    assert!(!run.get(node).to_string().contains("marguerite"));
}

//! A running server under a clock that jumps a year ahead and back, or that runs fast past its clients' time limits.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;

use cells_store::{Options, Scope, Store};
use serde_json::json;

use super::{Client, Served};
use crate::support::{CELLS, Home, available, eventually};

const YEAR: i64 = 365 * 24 * 3600;

/// The program with libfaketime in it, if that is installed.
fn with_faketime(home: &Home) -> Option<Command> {
    let mut probe = Command::new("faketime");
    probe.args(["-m", "-f", "+0", "printenv", "LD_PRELOAD"]);
    available("faketime", &mut probe).then_some(())?;
    let mut command = home.command(CELLS);
    command.env("LD_PRELOAD", String::from_utf8(probe.output().unwrap().stdout).unwrap().trim());
    Some(command)
}

/// A server whose clock is off by what [`set_clock`] says.
fn serve(home: &Home) -> Option<Served> {
    let mut command = with_faketime(home)?;
    set_clock(home, 0);
    command.env("FAKETIME_TIMESTAMP_FILE", home.path().join("clock"));
    Some(Served::start(command.envs([("FAKETIME_NO_CACHE", "1"), ("FAKETIME_DONT_FAKE_MONOTONIC", "1")])))
}

fn set_clock(home: &Home, seconds_ahead: i64) {
    let next = home.file("clock.next", format!("{seconds_ahead:+}"));
    std::fs::rename(home.path().join(next), home.path().join("clock")).unwrap();
}

#[test]
fn a_cell_follows_the_clock_both_ways_and_keeps_its_facts() {
    let home = Home::on(None).holding("n(start).");
    let Some(server) = serve(&home) else { return };
    for (step, offset) in [YEAR, 0, -YEAR, 0].into_iter().enumerate() {
        set_clock(&home, offset);
        server.call("logic.assert", json!({"facts": [format!("n({step})")]}));
        let reply =
            server.call("logic.query", json!({"prolog": "get_time(T), aggregate_all(count, n(_), N)"}));
        let ahead = reply["results"][0]["T"].as_f64().unwrap() as i64 - cells_store::now() / 1_000_000;
        assert!((ahead - offset).abs() < 60, "the clock is {offset} s ahead, and the cell {ahead}");
        assert_eq!(reply["results"][0]["N"], step + 2);
    }
    home.ok(&["audit", "verify"]);
}

#[test]
fn a_schedule_neither_races_nor_stalls() {
    let home = Home::on(None).holding(":- dynamic tick/0.");
    let Some(server) = serve(&home) else { return };
    server.call("schedules.set", json!({"name": "tick", "every": 0.2, "then": "assertz(tick)"}));
    // These reads write no audit entry, so the server has only its alarms to notice the jump by.
    let store = Store::open(Options::new(home.path())).unwrap();
    let ticks = || store.view(&Scope::new("local", "local", "default")).unwrap().revision();
    for offset in [YEAR, 0, -YEAR] {
        set_clock(&home, offset);
        let before = ticks();
        eventually(|| ticks() >= before + 3);
    }
    assert!(ticks() < 500);
}

#[test]
fn history_and_the_log_expire_also_after_the_clock_was_set_back() {
    let home = Home::on(None).holding("n(0).");
    home.file("cells.toml", "[storage]\nhistory_seconds = 100\nlog_seconds = 100\n");
    let Some(server) = serve(&home) else { return };
    let write = |cell: &str, number: u8| {
        server.call("logic.assert", json!({"namespace": cell, "facts": [format!("n({number})")]}))
    };
    let ask = |revision: &str| {
        server.call("logic.query", json!({"namespace": "later", "prolog": "n(X)", "as_of": revision}))
    };
    set_clock(&home, YEAR);
    write("default", 1);
    eventually(|| server.call("logic.changes", json!({"since": 0}))["error"]["code"] == "history_expired");
    set_clock(&home, 0);
    (1..=3).for_each(|number| drop(write("later", number)));
    let certificate = json!({"id": ask("1")["certificate"]["id"].as_str().unwrap()});
    let fault = || server.call("certs.get", certificate.clone())["error"]["code"].take();
    assert!(fault().is_null());
    set_clock(&home, 300);
    write("later", 4);
    eventually(|| ask("1")["error"]["code"] == "history_expired" && !fault().is_null());
    assert_eq!(ask("4")["results"].as_array().unwrap().len(), 4);
}

#[test]
fn clients_that_stall_are_let_go_and_write_nothing() {
    let home = Home::with(&format!("text('{}').", "x".repeat(1 << 20)));
    home.file("cells.toml", "[limits]\nseconds = 3000\n");
    let Some(mut command) = with_faketime(&home) else { return };
    let server = Served::start(command.envs([("FAKETIME", "+0 x30"), ("FAKETIME_DONT_FAKE_MONOTONIC", "0")]));
    let Client { url, key, agent } = &server.client;
    let request = |goal: &str| {
        let body = json!({"prolog": goal}).to_string();
        let head = format!("Authorization: Bearer {key}\r\nContent-Length: {}", body.len());
        format!("POST /v1/tools/logic.query HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n{body}")
    };
    let (write, long_reply) = (request("assertz(text(more))"), request("between(1, 16, N), text(T)"));
    let _stalled = [&write[..20], &write[..write.len() - 1], &long_reply].map(|sent| {
        let mut stream = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
        stream.write_all(sent.as_bytes()).unwrap();
        stream
    });
    let has_connections = |count: u8| {
        let metrics =
            agent.get(format!("{url}/metrics")).header("authorization", format!("Bearer {key}")).call();
        let text = metrics.and_then(|mut reply| reply.body_mut().read_to_string()).unwrap_or_default();
        text.lines().any(|line| line == format!("cells_connections {count}"))
    };
    eventually(|| has_connections(4));
    eventually(|| has_connections(1));
    assert_eq!(home.rows("text(more)"), json!([]));
}

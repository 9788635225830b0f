use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{CELLS, Home, assert_contains};

const GAME: &str = "hp(orc, 3). hp(elf, 9). weak(X) :- hp(X, H), H < 5, \\+ shielded(X).";

fn delta(reply: &Value) -> Value {
    json!([reply["reset"], reply["gained"], reply["lost"]])
}

#[test]
fn a_watch_gives_the_derived_answers_gained_and_lost_since_a_revision() {
    let home = Home::with(GAME);
    let watch = |since: Value| home.call("logic.watch", json!({"prolog": "weak(X)", "since": since}));
    let first = watch(Value::Null);
    assert_eq!(delta(&first), json!([true, [{"X": "orc"}], []]));
    assert_eq!(first["undefined"], json!(["shielded/1"]));
    home.rows("assertz(shielded(orc)), retract(hp(elf, 9)), assertz(hp(elf, 1))");
    home.rows("assertz(weather(rain))");
    let second = watch(first["revision"].clone());
    assert_eq!(delta(&second), json!([false, [{"X": "elf"}], [{"X": "orc"}]]));
    assert_eq!(delta(&watch(second["revision"].clone())), json!([false, [], []]));
    assert_eq!(home.error("logic.watch", json!({"prolog": "assertz(x)"}))["code"], "forbidden");
    assert_eq!(home.error("logic.watch", json!({"wait": 61}))["parameter"], "wait");
}

#[test]
fn a_watch_sees_through_a_system_predicate_that_no_rule_calls() {
    let home = Home::with("attribute(orc, hp, 3).");
    let watch =
        |since| home.call("logic.watch", json!({"prolog": "core_newest(orc, hp, H)", "since": since}));
    let first = watch(Value::Null);
    assert_eq!(delta(&first), json!([true, [{"H": 3}], []]));
    assert!(first["undefined"].as_array().is_none_or(Vec::is_empty), "{first}");
    home.ok(&["assert", "default", "attribute(orc, hp, 2)"]);
    assert_eq!(delta(&watch(first["revision"].clone())), json!([false, [{"H": 2}], [{"H": 3}]]));
}

#[test]
fn a_watch_starts_afresh_where_history_cannot_say_what_its_caller_had() {
    let home = Home::with("p(ann). p(bob).");
    let resume = |goal: &str, last: &Value| {
        home.call("logic.watch", json!({"prolog": goal, "since": last["revision"], "epoch": last["epoch"]}))
    };
    let first = resume("p(X)", &Value::Null);
    home.call("logic.forget", json!({"pattern": "p(bob)", "erase": true}));
    assert_eq!(delta(&resume("p(X)", &first)), json!([true, [{"X": "ann"}], []]));

    home.call("logic.drop", json!({}));
    home.rows("assertz(p(cy))");
    let again = resume("p(X)", &first);
    assert_eq!(delta(&again), json!([true, [{"X": "cy"}], []]));

    home.ok(&["assert", "other", "q(1)"]);
    home.rows("assertz(p(di))");
    assert_eq!(delta(&resume("other:q(X)", &again)), json!([true, [{"X": 1}], []]));
}

#[test]
fn a_long_poll_ends_at_a_change_by_another_process_and_at_an_expiry() {
    let home = Home::with(GAME);
    let server = Server::start(&home);
    let poll = |since: u64, wait: f64| {
        server.call("logic.watch", json!({"prolog": "weak(X)", "since": since, "wait": wait}))
    };
    assert_eq!(delta(&poll(1, 0.05)), json!([false, [], []]));
    let woken = std::thread::scope(|threads| {
        let polling = threads.spawn(|| poll(1, 50.0));
        home.rows("assertz(weather(rain))");
        home.call("logic.assert", json!({"facts": ["hp(imp, 1)"], "ttl": 3}));
        polling.join().unwrap()
    });
    assert_eq!((delta(&woken), &woken["revision"]), (json!([false, [{"X": "imp"}], []]), &json!(3)));
    assert_eq!(delta(&poll(3, 50.0)), json!([false, [], [{"X": "imp"}]]));
}

#[test]
fn waiting_polls_hold_no_turn() {
    let home = Home::with(GAME);
    home.file("cells.toml", "[server]\ncalls = 1\n");
    let server = Server::start(&home);
    std::thread::scope(|threads| {
        let poll = || server.call("logic.watch", json!({"prolog": "hp(imp, H)", "since": 1, "wait": 50}));
        let polls: Vec<_> = (0..40).map(|_| threads.spawn(poll)).collect();
        let begun = || {
            home.cells(&["audit", "--tool", "logic.watch", "--json"]).stdout.matches("logic.watch").count()
        };
        super::eventually(40, || begun().into());
        server.run("assertz(hp(imp, 2))");
        polls.into_iter().for_each(|poll| assert_eq!(poll.join().unwrap()["gained"], json!([{"H": 2}])));
    });
}

#[test]
fn a_socket_that_resumes_on_another_server_misses_nothing() {
    for home in super::on_each_database("n(0). even(N) :- n(N), N mod 2 =:= 0.") {
        let servers = [Server::start(&home), Server::start(&home)];
        let (mut rows, mut commits, mut since) = (BTreeSet::new(), Vec::new(), [Value::Null, json!(1)]);
        std::thread::scope(|threads| {
            threads.spawn(|| {
                (1..=60).for_each(|n| {
                    _ = servers[n % 2].run(&format!("assertz(n({n})), ignore(retract(n({})))", n as i64 - 5))
                })
            });
            for server in servers.iter().cycle() {
                let mut socket = server.socket(&server.key);
                socket.send(0, "watch", json!({"prolog": "even(N)", "since": since[0]}));
                socket.send(1, "watch", json!({"since": since[1]}));
                for _ in 0..6 {
                    let told = socket.receive()["params"].take();
                    let list = |name: &str| told[name].as_array().cloned().unwrap_or_default();
                    list("lost").iter().for_each(|row| assert!(rows.remove(&row["N"].as_u64())));
                    list("gained").iter().for_each(|row| assert!(rows.insert(row["N"].as_u64())));
                    commits.extend(list("changes").iter().map(|commit| commit["revision"].as_u64().unwrap()));
                    since[told["id"].as_u64().unwrap() as usize] = told["revision"].clone();
                    if since == [61, 61] {
                        return;
                    }
                }
            }
        });
        assert_eq!(Vec::from_iter(rows), [56, 58, 60].map(Some));
        assert_eq!(commits, Vec::from_iter(2..=61));
    }
}

#[test]
fn shutdown_answers_a_poll_and_ends_a_stream() {
    let home = Home::with(GAME);
    let mut server = Server::start(&home);
    let mut socket = server.socket(&server.key);
    socket.send(7, "watch", json!({"prolog": "weak(X)"}));
    assert_eq!(socket.receive()["params"]["id"], 7);
    std::thread::scope(|threads| {
        let polling = threads.spawn(|| server.call("logic.watch", json!({"since": 1, "wait": 50})));
        let begun = || {
            home.cells(&["audit", "--tool", "logic.watch", "--json"]).stdout.matches("logic.watch").count()
        };
        super::eventually(2, || begun().into());
        server.terminate();
        assert_eq!(polling.join().unwrap()["changes"], json!([]));
    });
    assert_eq!(socket.receive()["error"]["data"]["code"], "unavailable");
    assert!(server.wait().success());
}

#[test]
fn the_command_prints_each_row_that_comes_and_goes() {
    let home = Home::with(GAME);
    let mut command = home.command(CELLS);
    let mut child = command.args(["watch", "default", "hp(orc, H)"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut printed = vec![lines.next().unwrap()];
    home.rows("retract(hp(orc, 3)), assertz(hp(orc, 2))");
    printed.extend(lines.take(2));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(printed, ["1 + H = 3", "2 - H = 3", "2 + H = 2"]);
}

#[test]
fn answers_that_are_alike_in_json_are_one_row() {
    let home = Home::with("p(a). p(\"a\").");
    let first = home.call("logic.watch", json!({"prolog": "p(X)"}));
    assert_eq!(delta(&first), json!([true, [{"X": "a"}], []]));
    home.rows("retract(p(a))");
    let second = home.call("logic.watch", json!({"prolog": "p(X)", "since": first["revision"]}));
    assert_eq!(delta(&second), json!([false, [], []]));
}

#[test]
fn rows_past_the_budget_of_an_mcp_reply_are_refused_and_never_cut() {
    let home = Home::with("p(1).");
    let server = Server::start(&home);
    let watch = |goal: &str| {
        let params = json!({"name": "logic_watch", "arguments": {"prolog": goal}});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        server.post_rpc("/mcp", &request)
    };
    assert_contains(watch("p(X)"), &[r#""gained":[{"X":1}]"#]);
    assert_contains(watch("between(1, 9000, Number)"), &["limit_exceeded", "token_budget"]);
}

#[test]
fn what_the_join_of_a_table_reads_is_watched_and_certified() {
    let home = Home::with(
        ":- table best(_, lattice(pick/3)). :- dynamic greedy/0. best(a, 1). best(a, 2).
        pick(X, Y, Z) :- greedy -> Z is max(X, Y) ; Z is min(X, Y).",
    );
    let added = home.call("logic.constrain", json!({"prolog": "top(N) :- best(a, N)."}));
    assert_eq!(added["rules"][0]["reaches"], json!(["best/2", "greedy/0", "(is)/2", "pick/3"]));
    home.call("logic.assert", json!({"facts": ["greedy"]}));
    let news = home.call("logic.watch", json!({"prolog": "top(N)", "since": added["revision"]}));
    assert_eq!((&news["gained"], &news["lost"]), (&json!([{"N": 2}]), &json!([{"N": 1}])));
}

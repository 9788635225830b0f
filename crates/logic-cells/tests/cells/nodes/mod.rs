//! Several nodes on one PostgreSQL database, and moving a home there and back.

mod checker;
mod clients;
mod history;
mod proxy;

use serde_json::{Value, json};

use crate::gateway::peers::{Endpoint, eventually};
use crate::postgresql;
use crate::server::Server;
use crate::support::{Home, assert_contains};

fn rows(node: &Server, goal: &str) -> Value {
    node.call("logic.query", json!({"prolog": goal}))["results"].take()
}

fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let (work, mut threads) = (&work, Vec::new());
        (0..count).for_each(|n| threads.push(scope.spawn(move || work(n))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn nodes_that_start_together_share_one_store_and_its_idempotency_keys() {
    let Some(home) = Home::on_postgres() else { return };
    let upstream = Endpoint::start();
    upstream.serve(&home, "");
    let nodes = at_once(3, |_| Server::start(&home));
    let keys = at_once(3, |n| nodes[n].request("GET", "/.well-known/jwks.json", "", Value::Null));
    assert!(keys.iter().all(|it| it.0 == 200 && *it == keys[0]), "{keys:?}");
    for (n, goal) in ["assertz(paid(0))", "call_tool('api.post', [], _), assertz(paid(1))"].iter().enumerate()
    {
        let call = json!({"prolog": goal, "idempotency_key": goal});
        let replies = at_once(9, |n| nodes[n % 3].call_as(&nodes[0].key, "logic.query", call.clone()));
        assert!(replies.iter().all(|it| it.0 == 200 && *it == replies[0]), "{replies:?}");
        assert_eq!(rows(&nodes[n], &format!("paid({n})")), json!([{}]));
    }
    assert_eq!(upstream.count(), 1);
}

#[test]
fn tenants_who_spend_on_several_nodes_never_deadlock() {
    let Some(database) = postgresql::Server::start(|_| Ok(())).unwrap() else { return };
    let home = Home::on(database.create_database().ok());
    let (nodes, users) = (at_once(2, |_| Server::start(&home)), ["a", "b", "c", "d"]);
    let keys = users.map(|user| {
        home.ok(&["credits", "grant", "160", "--user", user]);
        home.key(&["--user", user, "--metered"])
    });
    at_once(16, |n| {
        for turn in 0..40 {
            let write = json!({"namespace": format!("c{n}"), "facts": [format!("n({turn})")]});
            let (status, reply) = nodes[n / 8].call_as(&keys[n % 4], "logic.assert", write);
            assert_eq!(status, 200, "{reply}");
        }
    });
    users.iter().for_each(|user| assert_contains(home.ok(&["credits", "--user", user]), &["used 160, with"]));
    assert!(!std::fs::read_to_string(database.directory.join("log")).unwrap().contains("deadlock detected"));
}

#[test]
fn a_watch_misses_nothing_across_a_restart_of_the_database() {
    let Some(database) = postgresql::Server::start(|_| Ok(())).unwrap() else { return };
    let home = Home::on(database.create_database().ok());
    let nodes = at_once(2, |_| Server::start(&home));
    let mut socket = nodes[0].socket(&nodes[0].key);
    socket.send(1, "watch", json!({"prolog": "n(X)"}));
    assert_eq!(socket.receive()["params"]["reset"], true);
    for n in 0..3 {
        nodes[1].call("logic.assert", json!({"facts": [format!("n({n})")]}));
        let news = socket.receive();
        assert_eq!(news["params"]["gained"], json!([{"X": n}]), "{news}");
        database.crash_and_restart().unwrap();
    }
}

#[test]
fn a_home_moves_to_postgresql_and_back_with_all_that_it_holds() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let (mut home, url) = (Home::on(None), database.create_database().unwrap());
    home.pipe(&["load", "default", "-"], ":- dynamic rang/1. bell(0). next(X, Y) :- Y is X + 1.")
        .with_status(0);
    home.ok(&["triggers", "set", "default", "ring", "--when", "bell(X)", "assertz(rang(X))"]);
    home.ok(&["reactor", "expose", "default", "next", "--modes", "+x:integer, -y:integer"]);
    home.ok(&["credits", "grant", "100"]);
    let key = home.key(&["--metered"]);
    let certificate = home.call("logic.query", json!({"prolog": "next(1, Y)"}))["certificate"]["id"].take();
    let lease = home.call("run.start", json!({"run": "errand"}))["lease"].take();
    let still_works = |home: &Home, turn: usize| {
        let node = Server::start(home);
        assert_eq!(node.call("certs.verify", json!({"id": certificate}))["valid"], true);
        assert_eq!(node.call("certs.replay", json!({"id": certificate}))["identical"], true);
        assert_eq!(node.request("GET", "/r/next?x=1", &key, Value::Null).1["results"], json!([{"y": 2}]));
        assert_eq!(home.cells(&["credits", "--json"]).json()["balance"], 100 - turn);
        node.call(
            "run.read",
            json!({"run": "errand", "lease": lease, "step": turn.to_string(), "prolog": "true"}),
        );
        node.call("logic.assert", json!({"facts": [format!("bell({turn})")]}));
        eventually(|| rows(&node, "rang(X)").as_array().unwrap().len() == turn);
    };

    assert_contains(home.ok(&["migrate", &url]), &["1 cell", "verified"]);
    assert_contains(home.cells(&["migrate", &url]).with_status(2).stderr, &["already holds"]);
    home.point_at(Some(url));
    still_works(&home, 1);
    assert_contains(home.cells(&["migrate", "sqlite"]).with_status(2).stderr, &["already holds"]);
    for file in ["cells.db", "cells.db-wal", "cells.db-shm"] {
        drop(std::fs::remove_file(home.path().join(file)));
    }
    home.ok(&["migrate", "sqlite"]);
    home.point_at(None);
    still_works(&home, 2);
}

#[test]
fn a_move_during_writes_is_undone() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let (home, url) = (Home::on(None), database.create_database().unwrap());
    home.pipe(&["load", "large", "-"], &(0..20_000).map(|n| format!("n({n}).\n")).collect::<String>());
    let (node, is_over) = (Server::start(&home), std::sync::OnceLock::new());
    at_once(4, |n| match n {
        0 => is_over.set(home.cells(&["migrate", &url])).unwrap(),
        _ => {
            while is_over.get().is_none() {
                rows(&node, "assertz(n(1))");
            }
        }
    });
    assert_contains(is_over.into_inner().unwrap().with_status(2).stderr, &["changed while it was copied"]);
    drop(node);
    home.ok(&["migrate", &url]);
}

//! `cells migrate`: a home goes to PostgreSQL and back, and the store that it leaves is closed.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use super::rows;
use crate::postgresql;
use crate::server::Server;
use crate::support::{Home, assert_contains, at_once, eventually};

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
fn a_move_during_writes_takes_all_that_were_acknowledged_and_refuses_the_rest() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let url = || Some(database.create_database().unwrap());
    for (from, to) in [(None, url()), (url(), None)] {
        let mut home = Home::on(from.clone()).holding(":- dynamic n/1.");
        let (node, next) = (Server::start(&home), AtomicU64::new(0));
        let write = || {
            let number = next.fetch_add(1, Ordering::Relaxed);
            match node.call_as(&node.key, "logic.query", json!({"prolog": format!("assertz(n({number}))")})) {
                (200, _) => return Some(number),
                (status, reply) => {
                    assert_eq!((status, &reply["error"]["code"]), (503, &json!("store_moved")), "{reply}")
                }
            }
            None
        };
        let acknowledged = at_once(4, |n| {
            if n > 0 {
                return std::iter::from_fn(write).take(100_000).collect();
            }
            eventually(|| next.load(Ordering::Relaxed) > 10);
            home.ok(&["migrate", to.as_deref().unwrap_or("sqlite")]);
            Vec::new()
        });
        let stored = |home: &Home| -> BTreeSet<u64> {
            serde_json::from_value(home.rows("findall(_N, n(_N), All)")[0]["All"].take()).unwrap()
        };
        let (_, stale) = node.call_as(&node.key, "logic.query", json!({"prolog": "n(0)"}));
        assert_eq!(stale["error"]["code"], "store_moved");
        for refusal in [node.log(), home.error("logic.reflect", json!({})).to_string()] {
            assert_contains(refusal, &[to.as_ref().map_or("cells.db", |_| "postgres://"), "--undo"]);
        }
        home.point_at(to);
        assert_eq!(stored(&home), BTreeSet::from_iter(acknowledged.concat()));

        home.point_at(from);
        assert_contains(home.ok(&["migrate", "--undo"]), &["open again"]);
        assert!(write().is_some_and(|number| stored(&home).contains(&number)));
    }
}

#[test]
fn a_watch_that_waits_on_a_moved_store_ends_with_the_cause() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let url = || Some(database.create_database().unwrap());
    for (from, to) in [(None, url()), (url(), None)] {
        let home = Home::on(from).holding("n(1).");
        let node = Server::start(&home);
        let seen = node.call("logic.watch", json!({"prolog": "n(X)"}));
        let used = || node.request("GET", "/v1/me", &node.key, Value::Null).1["credits"]["used"].take();
        let (before, watch) = (used(), json!({"prolog": "n(X)", "since": seen["revision"], "wait": 25}));
        std::thread::scope(|threads| {
            let poll = threads.spawn(|| node.call_as(&node.key, "logic.watch", watch));
            // Its first look is charged, and then it waits.
            eventually(|| used() != before);
            home.ok(&["migrate", to.as_deref().unwrap_or("sqlite")]);
            let (status, reply) = poll.join().unwrap();
            assert_eq!((status, &reply["error"]["code"]), (503, &json!("store_moved")), "{reply}");
        });
        home.ok(&["migrate", "--undo"]);
        let watch = json!({"prolog": "n(X)", "since": seen["revision"], "wait": 0.2});
        assert_eq!(node.call("logic.watch", watch)["gained"], json!([]));
    }
}

#[test]
fn a_move_that_fails_leaves_the_old_store_open_and_the_target_empty() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let (mut home, url) = (Home::on(None).holding("n(1)."), database.create_database().unwrap());
    let sql =
        |script| postgres::Client::connect(&url, postgres::NoTls).unwrap().batch_execute(script).unwrap();
    sql("CREATE SCHEMA cells; CREATE TABLE cells.log ()");
    assert_contains(home.cells(&["migrate", &url]).with_status(2).stderr, &["already exists"]);
    home.ok(&["assert", "default", "n(2)"]);
    sql("DROP SCHEMA cells CASCADE");

    // Nor does it take the target to look at it first.
    home.point_at(Some(url.clone()));
    assert_contains(home.ok(&["doctor"]), &["none yet"]);
    for mistake in [["migrate", &url], ["backup", "copy"]] {
        assert_contains(home.cells(&mistake).with_status(2).stderr, &["CELLS_DATABASE_URL holds no store"]);
    }
    home.point_at(None);
    assert_contains(home.ok(&["migrate", &url]), &["2 clauses"]);
}

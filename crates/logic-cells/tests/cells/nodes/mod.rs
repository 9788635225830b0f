//! Several nodes on one PostgreSQL database.

mod checker;
mod clients;
mod commits;
mod history;
mod moves;
mod proxy;

use std::process::Command;

use serde_json::{Value, json};

use crate::gateway::peers::Endpoint;
use crate::postgresql;
use crate::server::Server;
use crate::support::{CELLS, Home, Outcome, assert_contains, at_once, available};

fn rows(node: &Server, goal: &str) -> Value {
    node.call("logic.query", json!({"prolog": goal}))["results"].take()
}

#[track_caller]
fn assert_no_deadlock(database: &postgresql::Server) {
    let log = std::fs::read_to_string(database.directory.join("log")).unwrap();
    assert!(!log.contains("deadlock detected"), "{log}");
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
    let home = Home::on_server(&database);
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
    assert_no_deadlock(&database);
}

#[test]
fn nodes_that_make_the_same_cells_and_write_to_others_never_deadlock() {
    let Some(database) = postgresql::Server::start(|_| Ok(())).unwrap() else { return };
    let home = Home::on_server(&database);
    let nodes = at_once(2, |_| Server::start(&home));
    at_once(24, |n| {
        for turn in 0..12 {
            for cell in [format!("new{}_{turn}", n / 4), format!("old{}", (n / 2 + turn) % 6)] {
                nodes[n % 2]
                    .call("logic.assert", json!({"namespace": cell, "facts": [format!("n({n}, {turn})")]}));
            }
        }
    });
    assert_no_deadlock(&database);
}

#[test]
fn nodes_that_repeat_each_others_keys_never_deadlock() {
    let Some(database) = postgresql::Server::start(|_| Ok(())).unwrap() else { return };
    let home = Home::on_server(&database);
    let nodes = at_once(3, |_| Server::start(&home));
    // Slow writes hold their locks for longer, and make those that wait share a transaction.
    home.sql(
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.01); RETURN NEW; END';
        CREATE TRIGGER slow AFTER INSERT OR UPDATE ON records FOR EACH ROW EXECUTE FUNCTION slow()",
    );
    let replies = at_once(12, |n| {
        let write =
            |turn| json!({"prolog": format!("assertz(n({turn}))"), "idempotency_key": format!("k{turn}")});
        Vec::from_iter((0..40).map(|turn| nodes[n % 3].call_as(&nodes[0].key, "logic.query", write(turn))))
    });
    assert_no_deadlock(&database);
    assert!(
        replies[0].iter().all(|it| it.0 == 200) && replies.iter().all(|it| *it == replies[0]),
        "{replies:?}"
    );
    assert_eq!(rows(&nodes[0], "aggregate_all(count, n(_), N)"), json!([{"N": 40}]));
}

#[test]
fn a_watch_misses_nothing_across_a_restart_of_the_database() {
    let Some(database) = postgresql::Server::start(|_| Ok(())).unwrap() else { return };
    let home = Home::on_server(&database);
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
fn a_node_whose_clock_is_wrong_keeps_the_databases_time() {
    let Some(home) = Home::on_postgres() else { return };
    if !available("faketime", Command::new("faketime").args(["-f", "+0", "true"])) {
        return;
    }
    let shifted = |shift: &str, tool: &str, arguments: Value| {
        let mut command = home.command("faketime");
        command.env("FAKETIME_DONT_FAKE_MONOTONIC", "1").args(["-m", "-f", shift, CELLS, "call", tool, "-"]);
        Outcome::of(&mut command, &arguments.to_string()).with_status(0).json()
    };
    shifted("-2h", "logic.assert", json!({"facts": ["seat(1)"], "ttl": 3600}));
    assert_eq!(home.rows("seat(N)"), json!([{"N": 1}]));
    assert_eq!(shifted("+2h", "logic.query", json!({"prolog": "seat(N)"}))["results"], json!([{"N": 1}]));
}

#[test]
fn a_database_that_cannot_be_written_is_not_read() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let url = database.create_database().unwrap();
    let mut home = Home::on(Some(url.clone())).holding("n(1).");
    let replica = format!("{url}?options=-c%20default_transaction_read_only%3Don");
    home.point_at(Some(replica.clone()));
    assert_contains(
        home.error("logic.query", json!({"prolog": "n(X)"})),
        &["store_unavailable", "not allow writes"],
    );
    home.point_at(Some(replica + "&target_session_attrs=any"));
    assert_contains(home.ok(&["backup", "copy"]), &["1 clause"]);
}

#[test]
fn a_node_makes_do_with_the_connections_that_the_database_allows() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let url = database.create_database().unwrap();
    let mut admin = postgres::Client::connect(&url, postgres::NoTls).unwrap();
    let name = url.rsplit('/').next().unwrap();
    admin.batch_execute(&format!("CREATE ROLE few LOGIN; ALTER DATABASE {name} OWNER TO few")).unwrap();
    let home = Home::on(Some(url.replace("cells@", "few@")));
    let node = Server::start(&home);
    admin.batch_execute("ALTER ROLE few CONNECTION LIMIT 0").unwrap();
    at_once(16, |n| {
        for turn in 0..5 {
            node.call("logic.assert", json!({"namespace": format!("c{n}"), "facts": [format!("n({turn})")]}));
        }
    });
}

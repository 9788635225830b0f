//! The database is lost at the worst moment of a call.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::gateway::peers::Endpoint;
use crate::postgresql;
use crate::server::Server;
use crate::support::{Home, assert_contains};

/// The URL of a relay to a database. While the flag is set, the answer to the next commit is lost with its connection.
fn relay(url: &str) -> (String, Arc<AtomicBool>) {
    let address = url.split(['@', '/']).nth(3).unwrap().to_owned();
    let (listener, flag) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicBool::new(false)));
    let (url, loses) = (url.replace(&address, &listener.local_addr().unwrap().to_string()), flag.clone());
    let pass = |from: &TcpStream, to: &TcpStream, loses: Arc<AtomicBool>| {
        let (mut from, mut to, mut buffer) = (from.try_clone().unwrap(), to.try_clone().unwrap(), [0; 8192]);
        std::thread::spawn(move || {
            while let Ok(length @ 1..) = from.read(&mut buffer) {
                let has_committed = buffer[..length].windows(7).any(|it| it == b"COMMIT\0");
                if (has_committed && loses.swap(false, Ordering::SeqCst))
                    || to.write_all(&buffer[..length]).is_err()
                {
                    break;
                }
            }
            drop(to.shutdown(Shutdown::Both));
        });
    };
    std::thread::spawn(move || {
        for node in listener.incoming().flatten() {
            let database = TcpStream::connect(&address).unwrap();
            pass(&node, &database, Arc::default());
            pass(&database, &node, loses.clone());
        }
    });
    (url, flag)
}

#[test]
fn a_commit_whose_answer_is_lost_is_charged_once() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let (url, loses) = relay(&database.create_database().unwrap());
    let (home, upstream) = (Home::on(Some(url)).holding(":- dynamic n/1."), Endpoint::start());
    upstream.serve(&home, "price = 1");
    home.ok(&["credits", "grant", "100"]);
    let (node, key) = (Server::start(&home), home.key(&["--metered"]));
    // The first query makes the signing key, by a commit of its own.
    node.call("logic.query", json!({"prolog": "true"}));
    let calls = [
        ("logic.query", json!({"prolog": "assertz(n(1))"})),
        ("logic.assert", json!({"facts": ["n(2)"], "idempotency_key": "a"})),
        // These lose the commit of their reservation.
        ("logic.assert", json!({"facts": ["n(3)"]})),
        ("api.post", json!({})),
    ];
    for ((tool, arguments), balance) in calls.into_iter().zip((0..100).rev()) {
        loses.store(true, Ordering::SeqCst);
        assert_eq!(node.call_as(&key, tool, arguments.clone()).1["error"]["code"], "outcome_unknown");
        assert_eq!(home.cells(&["credits", "--json"]).json()["balance"], balance, "{arguments}");
    }
    assert_eq!(home.rows("n(N)"), json!([{"N": 1}, {"N": 2}]));
}

/// Clients send a call again after `store_unavailable`.
#[test]
fn a_call_that_had_its_effect_does_not_ask_to_be_repeated() {
    let Some(home) = Home::on_postgres() else { return };
    let (home, upstream) = (home.holding("n(1)."), Endpoint::start());
    upstream.serve(&home, "");
    // Only the commit that closes the journal deletes a record.
    let busy =
        "CREATE FUNCTION busy() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE lock_not_available; END';
        CREATE TRIGGER busy BEFORE DELETE ON cells.records EXECUTE FUNCTION busy()";
    home.sql(busy);
    let error: Value = home.error("api.post", json!({}));
    assert_eq!((&error["code"], upstream.count()), (&json!("outcome_unknown"), 1));
    assert_contains(error, &["had effects"]);
}

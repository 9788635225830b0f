//! Calls of one cell that arrive together: each is answered, refused and charged as it would be alone.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use serde_json::json;

use super::Server;
use crate::support::{Home, at_once};

const RULES: &str = "double(X, Y) :- Y is 2 * X. count(0).";
const BUMP: &str = "retract(count(_N)), M is _N + 1, assertz(count(M))";

#[test]
fn each_gets_its_own_fresh_answer_certificate_and_rights() {
    let home = Home::with(RULES);
    let (server, acknowledged) = (Server::start(&home), AtomicU64::new(0));
    let [reader, elsewhere, stranger] = [&["--read-only"][..], &["--namespace", "other"], &["--user", "eve"]]
        .map(|options| home.key(options));
    let refusal =
        |key, tool, goal: &str| server.call_as(key, tool, json!({"prolog": goal})).1["error"].take();
    at_once(16, |thread| {
        for n in (0..12).map(|step| thread * 100 + step) {
            let least = acknowledged.load(SeqCst);
            let reply =
                server.call("logic.ask", json!({"prolog": "double(X, Y), count(N)", "bindings": {"X": n}}));
            assert_eq!(reply["results"][0]["Y"], 2 * n);
            assert!(reply["results"][0]["N"].as_u64().unwrap() >= least);
            match n % 6 {
                0 => {
                    let wrote = server.call("logic.query", json!({"prolog": BUMP}));
                    acknowledged.fetch_max(wrote["results"][0]["M"].as_u64().unwrap(), SeqCst);
                }
                1 => assert_eq!(
                    refusal(&server.key, "logic.query", &format!("throw({n})"))["term"],
                    n.to_string()
                ),
                2 => assert_eq!(refusal(&server.key, "logic.ask", BUMP)["code"], "forbidden"),
                3 => assert_eq!(refusal(&reader, "logic.query", BUMP)["code"], "forbidden"),
                4 => {
                    assert_eq!(refusal(&elsewhere, "logic.query", "count(N)")["code"], "forbidden");
                    assert_eq!(refusal(&stranger, "logic.query", "count(N)")["code"], "unknown_predicate");
                }
                _ => {
                    let id = json!({"id": reply["certificate"]["id"]});
                    assert_eq!(server.call("certs.verify", id.clone())["valid"], true);
                    assert_eq!(server.call("certs.replay", id)["identical"], true);
                }
            }
        }
    });
    assert_eq!(home.rows("count(N)"), json!([{"N": 32}]));
}

#[test]
fn a_balance_pays_for_exactly_as_many_reads_as_it_covers() {
    let home = Home::with(RULES);
    home.file("cells.toml", "[credits]\nmetered = true");
    home.ok(&["credits", "grant", "150"]);
    let server = Server::start(&home);
    let ask = |_| server.call_as(&server.key, "logic.query", json!({"prolog": "double(2, 4)"})).0;
    let statuses = at_once(16, |_| (0..12).map(ask).collect::<Vec<_>>()).concat();
    let count = |status| statuses.iter().filter(|&&it| it == status).count();
    assert_eq!((count(200), count(402)), (150, 42));
    assert_eq!(home.cells(&["credits", "--json"]).json()["balance"], 0);
}

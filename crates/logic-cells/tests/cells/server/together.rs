//! Calls of one cell that arrive together: each is answered, refused and charged as it would be alone.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use serde_json::{Value, json};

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
fn a_served_rule_is_its_owners_own_and_writes_once_for_each_key() {
    let home = Home::with(&format!("{RULES} :- dynamic count/1. bump(M) :- {BUMP}."));
    home.ok(&["reactor", "expose", "default", "double", "--modes", "+x:integer, -y:integer"]);
    home.ok(&["reactor", "expose", "default", "bump", "--modes", "-count:integer"]);
    let server = Server::start(&home);
    let outsiders = [["--namespace", "other"], ["--user", "eve"]].map(|options| home.key(&options));
    at_once(16, |thread| {
        for n in (0..12).map(|step| thread * 100 + step) {
            let get = |key, path: &str| server.request("GET", path, key, Value::Null);
            let (_, reply) = get(&server.key, &format!("/r/double?x={n}"));
            assert_eq!(reply["results"], json!([{"y": 2 * n}]));
            match n % 4 {
                0 => {
                    let bump = json!({"slug": "bump", "idempotency_key": n.to_string()});
                    let [first, again] = [0, 1].map(|_| server.call("reactor.call", bump.clone()));
                    assert_eq!(first["results"], again["results"]);
                    server.call("reactor.call", json!({"slug": "bump"}));
                }
                1 => outsiders.iter().for_each(|key| assert_eq!(get(key, "/r/double?x=1").0, 404)),
                2 => {
                    assert_eq!(["/r/double?x=a", "/r/bump"].map(|path| get(&server.key, path).0), [400, 405])
                }
                _ => assert_eq!(
                    server.call("certs.verify", json!({"id": reply["certificate"]["id"]}))["valid"],
                    true
                ),
            }
        }
    });
    assert_eq!(home.rows("count(N)"), json!([{"N": 96}]));
}

#[test]
fn a_reply_over_mcp_keeps_within_its_budget() {
    let home = Home::with(RULES);
    home.file("cells.toml", "[mcp]\ntoken_budget = 1000");
    let server = Server::start(&home);
    at_once(16, |thread| {
        for n in (0..4).map(|step| thread * 100 + step) {
            let call =
                json!({"name": "logic_ask", "arguments": {"prolog": format!("between({n}, 9999, X)")}});
            let request = json!({"jsonrpc": "2.0", "id": n, "method": "tools/call", "params": call});
            let reply: Value = serde_json::from_str(&server.post_rpc("/mcp", &request)).unwrap();
            let page = &reply["result"]["structuredContent"];
            assert_eq!(page["results"][0]["X"], n, "{reply}");
            assert!(page["results"].as_array().unwrap().len() < 300 && page["cursor"].is_string());
        }
    });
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

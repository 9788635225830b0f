//! What goes on while a proof waits for a tool.

use serde_json::{Value, json};

use super::peers::{Client, Endpoint};
use crate::support::{Home, eventually};

fn with_endpoint(program: &str) -> (Home, Endpoint) {
    let (home, endpoint) = (Home::with(program), Endpoint::start());
    endpoint.serve(&home, "seconds = 60\n[limits]\nseconds = 60");
    (home, endpoint)
}

#[test]
fn waiting_proofs_block_no_reader_who_sees_the_last_commit() {
    let (home, endpoint) = with_endpoint("n(1).");
    let (held, mut client) = (endpoint.gate.write().unwrap(), Client::start(&home, &[]));
    for _ in 0..12 {
        client.send(
            "logic_query",
            json!({"prolog": "assertz(n(2)), call_tool('api.get', [do-hold], _), retract(n(2))"}),
        );
    }
    eventually(|| endpoint.count() == 12);
    assert_eq!(client.query("n(X)")["results"], json!([{"X": 1}]));
    drop(held);
    (0..12).for_each(|_| assert_eq!(client.next()["results"], json!([{}])));
}

#[test]
fn cells_that_consult_each_other_at_once_or_in_a_cycle_never_deadlock() {
    let (home, endpoint) = with_endpoint("n(0).");
    for (cell, other) in [("a", "b"), ("b", "a")] {
        let ask = format!("ask(S) :- call_tool('api.get', [do-hold], _), call_ns({other}, name(_), S).");
        home.teach(cell, &format!("name({cell}). {ask} round :- call_ns({other}, round, [_])."));
    }
    let (held, mut client) = (endpoint.gate.write().unwrap(), Client::start(&home, &[]));
    for cell in ["a", "b"] {
        client.send("logic_query", json!({"namespace": cell, "prolog": "ask([[X]])"}));
    }
    eventually(|| endpoint.count() == 2);
    drop(held);
    let mut names = [(); 2].map(|()| client.next()["results"][0]["X"].to_string());
    names.sort();
    assert_eq!(names, ["\"a\"", "\"b\""]);
    let cycle = client.call("logic_query", json!({"namespace": "a", "prolog": "round"}));
    assert_eq!(
        (&cycle["complete"], &cycle["tool_calls"]["failed"][0]["code"]),
        (&json!(false), &json!("too_deep"))
    );
}

/// The reply of a writing proof whose cell gains `change` while it waits, and how many calls were sent.
fn overtaken(change: Value) -> (Value, usize) {
    let (home, endpoint) = with_endpoint("price(1).");
    let (held, mut client) = (endpoint.gate.write().unwrap(), Client::start(&home, &[]));
    let goal = "once(price(P)), call_tool('api.post', [do-hold, pay-P], _), assertz(paid(P))";
    client.send("logic_query", json!({"prolog": goal}));
    eventually(|| endpoint.count() == 1);
    home.call("logic.query", json!({"prolog": change}));
    drop(held);
    (client.next(), endpoint.count())
}

#[test]
fn a_proof_that_is_overtaken_reuses_its_call_or_ends_in_conflict() {
    let (reply, sent) = overtaken("assertz(unrelated)".into());
    assert_eq!((&reply["results"], &reply["revision"], sent), (&json!([{"P": 1}]), &json!(3), 1));
    for change in ["asserta(price(2))", "retract(price(1))"] {
        let (reply, sent) = overtaken(change.into());
        let error = &reply["error"];
        assert_eq!(
            (&error["code"], &error["sent"][0]["tool"], sent),
            (&json!("conflict"), &json!("api.post"), 1)
        );
    }
}

#[test]
fn cancelling_a_request_stops_its_proof() {
    let (home, endpoint) = with_endpoint("n(1).");
    let (held, mut client) = (endpoint.gate.write().unwrap(), Client::start(&home, &[]));
    let id =
        client.send("logic_query", json!({"prolog": "repeat, call_tool('api.post', [do-hold], _), fail"}));
    eventually(|| endpoint.count() == 1);
    client.write(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    assert_eq!(client.query("n(X)")["results"], json!([{"X": 1}]));
    drop(held);
    eventually(|| home.operate(&["audit", "--outcome", "cancelled"])["matching"] == 1);
    assert_eq!((endpoint.count(), home.operate(&["journal"])), (1, json!({"calls": []})));
}

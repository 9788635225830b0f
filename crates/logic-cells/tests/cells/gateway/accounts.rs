//! Credits, idempotency, the journal and the audit log.

use serde_json::{Value, json};

use super::peers::{Client, Endpoint};
use crate::support::{Home, at_once, eventually};

#[test]
fn use_is_counted_one_for_a_tool_one_for_a_batch_and_none_for_a_refusal() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "price = 10");
    home.call(
        "logic.batch",
        json!({"ops": [{"op": "assert", "facts": ["a"]}, {"op": "query", "prolog": "a"}]}),
    );
    home.error("logic.query", json!({"colour": "red"}));
    assert_eq!(home.used(), 1);
    home.reply("call_tool('api.get', [], _), call_tool('store.list', [collection-c], _)");
    assert_eq!(home.used(), 13);
}

#[test]
fn processes_that_call_at_once_never_overspend() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "price = 3\n[credits]\nmetered = true");
    for (tool, arguments, grant) in
        [("api.post", "{}", "10"), ("logic.query", r#"{"prolog": "assertz(n(1))"}"#, "2")]
    {
        home.ok(&["credits", "grant", grant]);
        let replies = at_once(8, |_| home.cells(&["call", tool, arguments]).json());
        let refused = replies.iter().filter(|reply| reply["error"]["code"] == "insufficient_credits");
        assert_eq!(refused.count(), 5, "{replies:?}");
    }
    assert_eq!(endpoint.count(), 3);
    assert_eq!(home.operate(&["credits"]), json!({"used": 12, "balance": 0, "metered": true}));
    home.ok(&["credits", "grant", "1"]);
    assert_eq!(home.rows("aggregate_all(count, n(_), N)"), json!([{"N": 3}]));
}

#[test]
fn a_query_keeps_to_its_own_budget_through_other_cells() {
    let home = Home::new();
    home.teach(
        "other",
        "fetch :- forall(between(1, 9, K), call_tool('store.get', [collection-c, key-K], _)).",
    );
    let reply =
        home.call("logic.query", json!({"prolog": "call_ns(other, fetch, _), other:fetch", "credits": 4}));
    let calls = &reply["tool_calls"];
    assert_eq!((&calls["credits"], &calls["failed"][0]["code"]), (&json!(4), &json!("insufficient_credits")));
    assert_eq!((&reply["complete"], home.used()), (&json!(false), 6));
}

#[test]
fn a_repeated_key_gives_the_first_result_in_any_process() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "");
    let replies = at_once(6, |_| home.call("api.post", json!({"n": 1, "idempotency_key": "k"})));
    assert!(replies.iter().all(|reply| reply["body"] == json!({"n": 1})));
    assert_eq!(home.error("api.post", json!({"n": 2, "idempotency_key": "k"}))["code"], "invalid_argument");
    assert_eq!((endpoint.count(), home.used()), (1, 1));

    let fails = json!({"prolog": "call_tool('api.post', [], _), throw(oops)", "idempotency_key": "q"});
    assert_eq!(
        [(); 2].map(|()| home.error("logic.query", fails.clone())["code"].take()),
        ["exception", "conflict"]
    );
    assert_eq!(endpoint.count(), 2);
}

#[test]
fn a_keyed_write_is_made_once_and_leaves_no_claim_if_its_process_dies_first() {
    let home = Home::new();
    home.call("logic.assert", json!({"facts": ["hits(0)"]}));
    let bump = |pause: &str, key: &str| json!({"prolog": format!("{pause}, retract(hits(N)), M is N + 1, assertz(hits(M))"), "idempotency_key": key});
    let replies = at_once(6, |_| home.call("logic.query", bump("forall(between(1, 100000, _), true)", "a")));
    assert!(replies.iter().all(|reply| reply == &replies[0]));
    assert_eq!((&replies[0]["results"], home.used()), (&json!([{"N": 0, "M": 1}]), 2));

    home.call("logic.assert", json!({"facts": ["held(yes)"]}));
    let slow = bump("(held(_) -> forall(repeat, true) ; true)", "b");
    let mut doomed = home
        .command(env!("CARGO_BIN_EXE_cells"))
        .args(["call", "logic.query", &slow.to_string()])
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    doomed.kill().and_then(|()| doomed.wait()).unwrap();
    home.call("logic.forget", json!({"pattern": "held(_)"}));
    assert_eq!(home.call("logic.query", slow)["results"], json!([{"N": 1, "M": 2}]));
}

#[test]
fn a_call_whose_process_dies_is_unknown_keeps_its_reservation_and_is_not_sent_again() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "price = 4\nseconds = 60\n[credits]\nmetered = true");
    home.ok(&["credits", "grant", "10"]);
    let (held, call) = (endpoint.gate.write().unwrap(), json!({"do": "hold", "idempotency_key": "k"}));
    let mut client = Client::start(&home, &[]);
    client.send("api.post", call.clone());
    eventually(|| endpoint.count() == 1);
    let listed = || home.operate(&["journal"])["calls"][0].clone();
    let running = listed();
    let id = running["call"].as_str().unwrap();
    assert_eq!((&running["state"], &running["arguments"]), (&json!("running"), &json!({"do": "hold"})));
    home.cells(&["journal", "settle", id, "--happened"]).with_status(2);
    drop((client, held));

    assert_eq!(home.error("api.post", call.clone())["code"], "outcome_unknown");
    assert_eq!((&listed()["state"], endpoint.count()), (&json!("unknown"), 1));
    assert_eq!(home.operate(&["credits"])["balance"], 6);
    home.ok(&["journal", "settle", id, "--not-happened"]);
    assert_eq!((listed(), &home.operate(&["credits"])["balance"]), (Value::Null, &json!(10)));
    home.call("api.post", call);
    assert_eq!(endpoint.count(), 2);
}

#[test]
fn a_lost_reply_that_happened_stays_charged_and_keeps_its_key() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "");
    let call = json!({"do": "hangup", "idempotency_key": "k"});
    let lost = home.error("api.post", call.clone());
    assert_eq!(lost["code"], "outcome_unknown");
    home.ok(&["journal", "settle", lost["call"].as_str().unwrap(), "--happened"]);
    assert_eq!(home.call("api.post", call)["settled"], true);
    assert_eq!((endpoint.count(), home.used()), (1, 1));
}

#[test]
fn the_audit_log_ties_a_call_to_its_proof_and_shows_tampering() {
    let home = Home::on(None);
    home.reply("call_tool('store.put', [collection-c, key-confidential, value-[]], _)");
    let log = home.operate(&["audit"]);
    let (inner, outer) = (&log["entries"][0], &log["entries"][1]);
    assert_eq!((&inner["tool"], &inner["parent"]), (&json!("store.put"), &outer["call"]));
    assert_eq!((&inner["from_cell"], &outer["namespaces"]), (&json!("default"), &json!(["default"])));
    assert!(!log.to_string().contains("confidential"));
    assert_eq!(home.operate(&["audit", "--tool", "logic", "--within", "600"])["matching"], 1);
    assert_eq!(home.operate(&["audit", "--user", "other"])["matching"], 0);
    assert_eq!(home.operate(&["audit", "verify"])["valid"], true);

    home.sql("DELETE FROM log WHERE id = (SELECT MIN(id) FROM log WHERE LENGTH(link) > 0)");
    assert_eq!(home.cells(&["audit", "verify", "--json"]).with_status(2).json()["valid"], false);
}

//! `call_tool` and its relatives.

use serde_json::json;

use super::peers::Client;
use crate::support::{Home, assert_contains};

const SHIPPING: &str = "
contract_zone(acme, east). contract_zone(zeta, north).
exposed_to(atlas, quartz). exposed_to(boreal, flint).

smart_quote(Account, Weight, Quote) :-
    contract_zone(Account, Zone),
    call_tool('data-grout@1/store.get@1', [collection-'rates', key-Zone], Record),
    member(rate-Rate, Record),
    Quote is Rate * Weight.

quote_within_budget(Account, Weight, Quote, Cert) :-
    contract_zone(Account, Zone),
    call_tool('data-grout@1/store.get@1', [collection-rates, key-Zone], Record, Meta),
    memberchk(credits-Credits, Meta),
    Credits =< 5,
    memberchk(ctc-Cert, Meta),
    member(rate-Rate, Record),
    Quote is Rate * Weight.

at_risk(Party, Input) :-
    exposed_to(Party, Input),
    call_ns(incidents, outage(Input, critical), Hits, 10),
    Hits = [_|_].

refresh_rates(Zone, Written) :-
    call_tool_into('data-grout@1/store.list@1', [collection-rates, filter-[zone-Zone]], rates, Receipt),
    memberchk(facts_written-Written, Receipt).

:- table reachable/2.
reachable(A, B) :- link(A, B).
reachable(A, C) :- reachable(A, B), link(B, C).
link(A, B) :-
    call_tool_cached('data-grout@1/store.get@1', [collection-topology, key-A], Rec),
    member(next-B, Rec).
";

fn shipping() -> Home {
    let home = Home::with(SHIPPING);
    home.put("rates", "east", json!({"zone": "east", "rate": 3}));
    home
}

#[test]
fn a_rule_fetches_a_rate_and_a_missing_one_is_a_plain_no() {
    let reply = shipping().reply("smart_quote(A, 10, Q)");
    assert_eq!((&reply["results"], &reply["complete"]), (&json!([{"A": "acme", "Q": 30}]), &json!(true)));
    assert_eq!(reply["tool_calls"], json!({"count": 2, "credits": 2, "sent": [], "failed": []}));
}

#[test]
fn the_envelope_names_a_receipt_that_the_certificate_chains_to_and_replay_sends_nothing() {
    let home = shipping();
    let reply = home.reply("quote_within_budget(acme, 2, Q, C)");
    let (receipt, id) = (&reply["results"][0]["C"], json!({"id": reply["certificate"]["id"]}));
    assert_eq!(reply["results"][0]["Q"], 6);
    assert_eq!(home.call("certs.get", id.clone())["receipts"], json!([receipt]));
    assert_eq!(home.call("certs.verify", json!({"id": receipt}))["valid"], true);
    assert_eq!(home.call("certs.get", json!({"id": receipt}))["content"]["result"], "[rate-3,zone-east]");
    home.put("rates", "east", json!({"rate": 99}));
    assert_eq!(home.call("certs.replay", id)["identical"], true);
    assert_eq!(home.operate(&["audit", "--tool", "store.get"])["matching"], 1);
}

#[test]
fn another_cell_is_consulted_and_revoking_its_rule_reaches_the_conclusion() {
    let home = shipping();
    let rules = json!({"namespace": "incidents", "prolog": "down(quartz). outage(X, critical) :- down(X)."});
    let rule = home.call("logic.constrain", rules)["rules"][0]["certificate"]["id"].take();
    let reply = home.reply("at_risk(P, I)");
    assert_eq!(reply["results"], json!([{"P": "atlas", "I": "quartz"}]));
    assert_eq!(home.rows("call_ns(incidents, outage(_X, _Y), S)"), json!([{"S": [["quartz", "critical"]]}]));
    assert_eq!(home.rows("call_ns(incidents, between(1, inf, _), S, 2)"), json!([{"S": [[1], [2]]}]));
    assert_eq!(home.rows("incidents:outage(X, critical)"), json!([{"X": "quartz"}]));
    let id = &reply["certificate"]["id"];
    assert_eq!(home.call("certs.get", json!({"id": id}))["certificates"].as_array().unwrap().len(), 2);
    assert!(home.call("certs.revoke", json!({"id": rule}))["affected"].as_array().unwrap().contains(id));
}

#[test]
fn records_become_entities_that_converge() {
    let home = shipping();
    home.put("rates", "west", json!({"zone": "west", "rate": 4}));
    assert_eq!(home.rows("refresh_rates(east, W)"), json!([{"W": 3}]));
    home.put("rates", "east", json!({"rate": 3, "zone": "east"}));
    assert_eq!(home.rows("refresh_rates(east, W)"), json!([{"W": 0}]));
    assert_eq!(home.rows("rates:(entity(_E), attribute(_E, rate, R))"), json!([{"R": 3}]));
}

#[test]
fn a_table_fetches_each_node_once_and_a_restart_empties_the_cache() {
    let home = shipping();
    for (node, next) in [("a", "b"), ("b", "c"), ("c", "a")] {
        home.put("topology", node, json!({"next": next}));
    }
    let mut client = Client::start(&home, &[]);
    let first = client.query("reachable(a, X)");
    assert_eq!(first["results"], json!([{"X": "a"}, {"X": "b"}, {"X": "c"}]));
    assert_eq!(first["tool_calls"]["credits"], 3);
    home.put("topology", "a", json!({"next": "z"}));
    let second = client.query("reachable(a, X)");
    assert_eq!((&second["results"], &second["tool_calls"]["credits"]), (&first["results"], &json!(0)));
    assert_eq!(home.call("certs.replay", json!({"id": second["certificate"]["id"]}))["identical"], true);
    assert_eq!(home.rows("reachable(a, X)"), json!([{"X": "z"}]));
}

#[test]
fn a_table_lasts_no_longer_than_its_evidence_and_a_failure_is_not_cached() {
    let home = Home::with(
        ":- table rate/1, far/1. far(X) :- other:n(X).
         rate(R) :- call_tool('store.get', [collection-c, key-k], V), member(rate-R, V).",
    );
    let mut client = Client::start(&home, &[]);
    let cached = "call_tool_cached('store.get', [collection-c, key-k], [rate-R])";
    assert_eq!(client.query(cached)["results"], json!([]));
    for rate in [1, 2] {
        home.put("c", "k", json!({"rate": rate}));
        home.teach("other", &format!("n({rate})."));
        assert_eq!(client.query("rate(R), far(R)")["results"], json!([{"R": rate}]));
        assert_eq!(client.query(cached)["results"], json!([{"R": 1}]));
    }
}

#[test]
fn repeats_of_cached_calls_do_not_reach_the_host() {
    let home = Home::new();
    let get = "call_tool_cached('store.get', [collection-c, key-_K], [n-_K])";
    (1..=3).for_each(|n| home.put("c", &n.to_string(), json!({"n": n})));
    let reply = home.reply(&format!("forall((between(1, 20000, _), between(1, 3, _K)), {get})"));
    assert_eq!((&reply["results"], &reply["tool_calls"]["count"]), (&json!([{}]), &json!(3)));
}

#[test]
fn a_query_of_the_same_cell_runs_inline_sees_its_writes_and_is_bounded() {
    let home = Home::with("n(1). deep(R) :- call_tool('logic.query', [prolog-'deep(R)'], R).");
    let reply = home.reply("assertz(n(2)), call_tool('logic.query', [prolog-'n(X)'], [complete-true, results-R]), R == [['X'-1], ['X'-2]]");
    assert_eq!((reply["results"].as_array().unwrap().len(), &reply["tool_calls"]["credits"]), (1, &json!(0)));
    assert_eq!(
        home.rows("call_tool('logic.query', [prolog-'n(X)', limit-1], [complete-C|_])"),
        json!([{"C": false}])
    );
    assert_eq!(home.reply("deep(_)")["tool_calls"]["failed"][0]["code"], "too_deep");
}

#[test]
fn a_failure_binds_a_marker_is_listed_and_does_not_pass_for_a_no() {
    let home = Home::with("n(1).");
    home.teach("other", "m(1).");
    let calls = [
        ("call_tool('logic.assert', [facts-[a]], R, [_|_])", "reentrant"),
        ("call_ns(default, n(_), R)", "reentrant"),
        ("call_tool_into('store.list', [collection-c], default, R)", "reentrant"),
        ("call_tool('https://example.invalid/', [], R, [_|_])", "unknown_tool"),
        ("call_tool('store.get', [collection-c, key-_], R)", "invalid_argument"),
        ("call_tool_cached('store.get', [collection-c, key-_], R)", "invalid_argument"),
        ("call_tool('store.get', [collection-c, key-a, key-b], R)", "invalid_argument"),
        ("call_tool('store.get', nonsense, R)", "invalid_argument"),
        ("call_tool(_, [], R)", "invalid_argument"),
        ("call_tool('store.get', [colour-red], R)", "unknown_parameter"),
        ("call_tool('logic.query', [prolog-'n('], R)", "syntax_error"),
        ("call_tool('logic.query', [prolog-'throw(x)'], R)", "exception"),
        ("call_ns(other, nothing(_), R)", "unknown_predicate"),
        ("call_ns(nowhere, entity(_), R)", "unknown_cell"),
        ("call_ns(other, m(_), R, many)", "invalid_argument"),
    ];
    let mut client = Client::start(&home, &[]);
    for (call, kind) in calls {
        let reply =
            client.query(&format!("findall(_K, ({}, _R = error(_K, _)), Ks)", call.replace(" R", " _R")));
        assert_eq!(reply["results"], json!([{"Ks": [kind]}]), "{call}: {reply}");
        assert_eq!(
            (&reply["complete"], &reply["tool_calls"]["failed"][0]["code"]),
            (&json!(false), &json!(kind))
        );
    }
    let outcome = home.cells(&["query", "default", "call_tool(nothing, [], [_|_])"]).with_status(2);
    assert_contains(outcome.stderr, &["there is no tool `nothing`"]);
    let unexplained = home.error("logic.explain", json!({"prolog": "call_ns(other, nothing, [_|_])"}));
    assert_eq!(unexplained["code"], "tool_failed");
    for inner in ["call_ns(other, call_tool(x, [], [_|_]), _)", "other:(\\+ call_tool(x, [], [_|_]))"] {
        assert_eq!(client.query(inner)["complete"], false);
    }
    let inner = "call_tool('logic.query', [namespace-other, prolog-'call_tool(x, [], [_|_])'], _)";
    assert_eq!(client.query(inner)["complete"], false);
}

#[test]
fn arguments_are_objects_at_any_depth_and_results_are_sorted() {
    let home = Home::new();
    let value = "[z-[b-1.5, a-\"s\"], list-[1, [k-true]], none-[], term-f(x)]";
    home.reply(&format!("call_tool('store.put', [collection-c, key-7, value-{value}], _)"));
    home.reply("call_tool('store.put', [collection-c, key-empty, value-[]], _)");
    let stored = json!({"z": {"b": 1.5, "a": "s"}, "list": [1, {"k": true}], "none": [], "term": "f(x)"});
    assert_eq!(home.call("store.list", json!({"collection": "c"}))["records"], json!([stored, {}]));
    let sorted = "[list-[1, [k-true]], none-[], term-'f(x)', z-[a-s, b-1.5]]";
    assert_eq!(home.rows(&format!("call_tool('store.get', [collection-c, key-7], {sorted})")), json!([{}]));
}

#[test]
fn an_effect_fires_once_never_past_the_last_answer_and_stays_sent_after_an_error() {
    let home = Home::with("mark(K) :- call_tool('store.put', [collection-c, key-K, value-[]], _).");
    let reply = home.call("logic.query", json!({"prolog": "member(K, [a, b]), mark(K)", "limit": 1}));
    assert_eq!((&reply["complete"], &reply["cursor"]), (&json!(false), &json!(null)));
    assert_eq!(home.reply("mark(c), between(1, 3, _), fail")["tool_calls"]["count"], 1);
    let error = home.error("logic.query", json!({"prolog": "assertz(entity(x)), mark(d), throw(oops)"}));
    assert_eq!(error["sent"][0]["tool"], "store.put");
    assert_eq!(home.call("certs.verify", json!({"id": error["sent"][0]["receipt"]}))["valid"], true);
    assert_eq!(home.call("store.list", json!({"collection": "c"}))["keys"], json!(["a", "c", "d"]));
    assert_eq!(home.rows("entity(X)"), json!([]));
}

#[test]
fn a_proof_that_generates_without_end_meets_a_quota_that_it_cannot_catch() {
    let home = Home::new();
    home.file("cells.toml", "[quota]\neffects = 5\ncalls = 50");
    let into = "call_tool_into('logic.query', [namespace-x, prolog-'X = N', bindings-['N'-N]], sink, _)";
    for (call, limit) in
        [(into, "tool_effects"), ("call_tool('store.get', [collection-c, key-N], _)", "tool_calls")]
    {
        let goal = format!("between(1, inf, N), catch({call}, _, true), fail");
        assert_eq!(home.error("logic.query", json!({"prolog": goal}))["limit"], limit);
    }
    assert_eq!(home.rows("sink:aggregate_all(count, entity(_), N)"), json!([{"N": 5}]));
}

#[test]
fn erasing_an_entity_reaches_receipts_and_recorded_results() {
    let home = Home::with("entity(dana). fetch :- call_tool('store.get', [collection-c, key-k], _).");
    home.put("c", "k", json!({"owner": "dana"}));
    let query = json!({"id": home.reply("fetch")["certificate"]["id"]});
    let receipt = json!({"id": home.call("certs.get", query.clone())["receipts"][0]});
    home.call("logic.forget", json!({"entity": "dana", "erase": true}));
    assert_eq!([query, receipt].map(|id| home.error("certs.get", id)["code"].take()), ["not_found"; 2]);
    assert_eq!(home.operate(&["audit", "verify"])["valid"], true);
}

#[test]
fn collections_filter_page_and_delete() {
    let home = Home::new();
    for (key, size) in [("a", 1), ("b", 2), ("c", 2)] {
        home.put("things", key, json!({"size": size}));
    }
    let first = home.call("store.list", json!({"collection": "things", "filter": {"size": 2.0}, "limit": 1}));
    assert_eq!((&first["keys"], &first["complete"]), (&json!(["b"]), &json!(false)));
    let rest = home.call("store.list", json!({"collection": "things", "cursor": first["cursor"]}));
    assert_eq!((&rest["keys"], &rest["complete"]), (&json!(["c"]), &json!(true)));
    let place = json!({"collection": "things", "key": "a"});
    assert_eq!([(); 2].map(|()| home.call("store.delete", place.clone())["deleted"].take()), [true, false]);
    assert_eq!(home.error("store.get", place)["code"], "not_found");
}

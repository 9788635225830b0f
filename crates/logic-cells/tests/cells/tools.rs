//! The tools, through `cells call`.

use serde_json::{Value, json};

use crate::support::Home;

#[test]
fn a_tool_answers_to_all_its_names_and_to_other_clients_spellings() {
    let home = Home::new();
    home.call("logic.assert", json!({"prolog": ["p(1)"], "tag": "old", "skip_embedding": true}));
    for name in ["logic.query", "logic_query", "data-grout/logic.query", "data-grout@1/logic.query@1"] {
        assert_eq!(home.call(name, json!({"query": "p(X)", "limit": null}))["results"], json!([{"X": 1}]));
    }
    assert_eq!(home.call("logic.forget", json!({"tag": "old"}))["retracted"], 1);
}

#[test]
fn json_values_come_back_exactly() {
    let home = Home::new();
    let values =
        r#"[1, -0.5, 1.0, 123456789012345678901234567890, "X", "f(y)", "[]", "it's", true, null, [[], [2]]]"#;
    let values: Value = serde_json::from_str(values).unwrap();
    home.call(
        "logic.assert",
        json!({"facts": {"type": "attribute", "entity": "e", "attribute": "a", "value": values}}),
    );
    assert_eq!(home.rows("attribute(e, a, V)"), json!([{"V": values}]));
    assert_eq!(home.rows("attribute(e, a, _V), nth1(4, _V, _N), _N mod 100 =:= 90"), json!([{}]));
}

#[test]
fn an_object_is_a_sorted_list_of_pairs() {
    let arguments = json!({"prolog": "O == [a-[c-1], b-x]", "bindings": {"O": {"b": "x", "a": {"c": 1}}}});
    assert_eq!(Home::new().call("logic.query", arguments)["results"], json!([{}]));
}

#[test]
fn a_term_that_json_lacks_is_its_prolog_text() {
    let rows = Home::new().rows("A = f('B', \"c\"), B = [1|x], C is inf, D = \"text\"");
    assert_eq!(rows, json!([{"A": "f('B',\"c\")", "B": "[1|x]", "C": "1.0Inf", "D": "text"}]));
}

#[test]
fn a_deeply_nested_list_still_gives_json_that_parsers_read() {
    let home = Home::with("nest(0, []) :- !.\nnest(N, [L]) :- M is N - 1, nest(M, L).");
    assert_eq!(home.rows("nest(100000, L)").to_string().matches('[').count(), 100_002);
}

#[test]
fn typed_facts_are_found_by_goals_and_by_joined_patterns() {
    let home = Home::with("owns(ops, db).\nowns(web_team, api).\n");
    let facts = json!([
        {"type": "entity", "name": "api", "attributes": {"tier": 1}},
        {"type": "relation", "subject": "api", "relation": "depends_on", "object": "db"},
        {"type": "relation", "subject": "ops", "relation": "owns", "object": "db"},
        {"type": "metric", "entity": "db", "metric": "load", "value": 0.5},
        {"type": "tag", "entity": "db", "tag": "critical"},
    ]);
    assert_eq!(home.call("logic.assert", json!({"facts": facts}))["asserted_count"], 6);
    assert_eq!(
        home.rows("entity(E), attribute(E, tier, 1), tag(D, critical), metric(D, load, L)"),
        json!([{"E": "api", "D": "db", "L": 0.5}])
    );
    let find = |patterns| home.call("logic.query", json!({"patterns": patterns}))["results"].take();
    assert_eq!(find(json!([{"relation": "depends_on", "object": "db"}])), json!([{"Subject": "api"}]));
    let joined = json!([
        {"relation": "depends_on", "object": {"var": "On"}},
        {"relation": "owns", "object": {"var": "On"}},
    ]);
    assert_eq!(find(joined), json!([{"Subject": "api", "On": "db", "Subject2": "ops"}]));
    assert_eq!(find(json!([{"relation": "owns", "object": "api"}])), json!([{"Subject": "web_team"}]));
}

#[test]
fn a_relation_named_like_a_builtin_does_not_call_it() {
    let home = Home::new();
    for name in ["member", "is", "shell", ",", "call", ":"] {
        home.call("logic.assert", json!({"facts": [{"subject": "a", "relation": name, "object": "b"}]}));
        let reply = home.call("logic.ask", json!({"patterns": [{"relation": name}]}));
        assert_eq!(reply["results"], json!([{"Subject": "a", "Object": "b"}]));
    }
}

#[test]
fn a_fact_is_stored_once_and_can_be_forgotten_by_handle() {
    let home = Home::new();
    let first = home.call("logic.assert", json!({"facts": ["p(1)", "p(2)"]}));
    let again = home.call("logic.assert", json!({"facts": ["p(1)."]}));
    assert_eq!((&again["asserted_count"], &again["already_known"]), (&json!(0), &json!(1)));
    home.call("logic.forget", json!({"handles": [first["handles"][0]]}));
    assert_eq!(home.rows("p(X)"), json!([{"X": 2}]));
}

#[test]
fn every_write_refuses_a_revision_that_has_passed() {
    let home = Home::with("p(1).");
    for (tool, mut arguments) in [
        ("logic.assert", json!({"facts": ["p(2)"]})),
        ("logic.constrain", json!({"prolog": "q(X) :- p(X)."})),
        ("logic.query", json!({"prolog": "assertz(p(3))"})),
        ("logic.forget", json!({"pattern": "p(1)"})),
        ("logic.import", json!({"prolog": "r(1)."})),
        ("logic.batch", json!({"ops": [{"op": "assert", "facts": ["p(4)"]}]})),
        ("logic.clear", json!({})),
        ("logic.drop", json!({})),
    ] {
        let revision = home.call("logic.reflect", json!({}))["revision"].as_u64().unwrap();
        arguments["expected_revision"] = (revision - 1).into();
        assert_eq!(home.error(tool, arguments.clone())["code"], "conflict", "{tool}");
        arguments["expected_revision"] = revision.into();
        assert_eq!(
            home.call(tool, arguments)["revision"],
            if tool == "logic.drop" { 0 } else { revision + 1 }
        );
    }
}

#[test]
fn a_batch_is_all_or_nothing_and_sees_its_own_writes() {
    let home = Home::with("plan(dana, basic).");
    let ops = |goal| {
        json!({"ops": [
            {"op": "forget", "pattern": "plan(dana, _)"},
            {"op": "assert", "facts": ["plan(dana, pro)"]},
            {"op": "assert_rule", "rule": "pays(C) :- plan(C, pro)."},
            {"op": "query", "prolog": goal},
        ]})
    };
    home.error("logic.batch", ops("throw(oops)"));
    assert_eq!(home.rows("plan(dana, P)"), json!([{"P": "basic"}]));
    assert_eq!(home.call("logic.batch", ops("pays(C)"))["results"][3]["results"], json!([{"C": "dana"}]));
    assert_eq!(home.rows("plan(dana, P)"), json!([{"P": "pro"}]));
}

#[test]
fn each_query_of_a_batch_sees_what_those_before_it_wrote_and_names_its_own_fault() {
    let home = Home::with("n(0). next(M) :- n(N), M is N + 1.");
    let (read, bump) = ("next(M)", "next(M), retract(n(_)), assertz(n(M))");
    let batch = |goals: &[&str]| json!({"ops": goals.iter().map(|goal| json!({"op": "query", "prolog": goal})).collect::<Value>()});
    let goals = [read, read, read, bump, read, read, bump, bump, bump, read, read];
    let reply = home.call("logic.batch", batch(&goals));
    let seen: Value =
        reply["results"].as_array().unwrap().iter().map(|it| it["results"][0]["M"].clone()).collect();
    assert_eq!(seen, json!([1, 1, 1, 1, 2, 2, 2, 3, 4, 5, 5]));
    let rules = |index: usize| {
        home.call("certs.get", json!({"id": reply["results"][index]["certificate"]["id"]}))["rules"].take()
    };
    assert_eq!((rules(2).as_array().unwrap().len(), rules(2)), (1, rules(5)));
    assert_eq!(home.error("logic.batch", batch(&[read, read, read, "throw(up)", read]))["operation"], 3);
}

#[test]
fn asking_never_writes() {
    let home = Home::with("p(1).");
    for goal in ["assertz(p(2))", "G = retract(p(1)), call(G)"] {
        home.error("logic.ask", json!({"prolog": goal, "read_only": false}));
    }
    assert_eq!(home.rows("p(X)"), json!([{"X": 1}]));
}

#[test]
fn a_what_if_changes_nothing() {
    let home = Home::with("p(1).");
    let reply = home
        .call("logic.ask", json!({"prolog": "p(X)", "given": ["p(2)"], "without": ["p(1)"], "diff": true}));
    assert_eq!(reply["diff"], json!({"gained": [{"X": 2}], "lost": [{"X": 1}]}));
    assert_eq!(home.rows("p(X)"), json!([{"X": 1}]));
}

#[test]
fn a_cleared_or_dropped_cell_leaves_its_neighbour_whole() {
    let home = Home::with("p(1).");
    for tool in ["logic.clear", "logic.drop"] {
        home.call("logic.assert", json!({"namespace": "other", "facts": ["p(2)"]}));
        home.call(tool, json!({"namespace": "other"}));
        assert_eq!(home.call("logic.reflect", json!({"namespace": "other"}))["facts"], 0);
        assert_eq!(home.rows("p(X)"), json!([{"X": 1}]));
    }
    assert_eq!(home.call("logic.worlds", json!({}))["namespaces"].as_array().unwrap().len(), 1);
}

#[test]
fn a_keyed_write_runs_once_however_many_processes_repeat_it() {
    let home = Home::with("p(0).");
    let import = |text| json!({"prolog": text, "idempotency_key": "k"});
    assert_eq!(home.error("logic.import", import("p("))["code"], "syntax_error");
    let replies = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(|| home.call("logic.import", import("p(1)."))))
            .map(|call| call.join().unwrap())
    });
    assert!(replies.iter().all(|reply| *reply == replies[0] && reply["asserted_count"] == 1));
    assert_eq!(home.error("logic.import", import("p(2)."))["parameter"], "idempotency_key");
    assert_eq!(home.rows("p(X)"), json!([{"X": 0}, {"X": 1}]));
}

//! A cell's past, its erasure, and changes of name.

use serde_json::{Value, json};

use crate::support::{Home, assert_contains};

fn at(home: &Home, goal: &str, moment: impl Into<Value>) -> Value {
    home.call("logic.query", json!({"prolog": goal, "as_of": moment.into()}))["results"].take()
}

fn is_valid(home: &Home, certificate: &Value) -> bool {
    home.call("certs.verify", json!({"id": certificate["id"]}))["valid"] == true
}

#[test]
fn changes_and_earlier_moments_can_be_read() {
    let home = Home::with("plan(dana, basic).");
    home.ok(&["assert", "default", "plan(dana, pro)", "--key", "1", "--source", "billing"]);
    let list = home.call("logic.changes", json!({"limit": 1}));
    assert_eq!((&list["complete"], &list["next"]), (&json!(false), &json!(1)));
    let second = &home.call("logic.changes", json!({"since": 1}))["changes"][0];
    assert_eq!(
        (&second["added"], &second["removed"]),
        (&json!(["plan(dana, pro)"]), &json!(["plan(dana, basic)"]))
    );
    assert_eq!(at(&home, "plan(dana, P)", list["changes"][0]["time"].clone()), json!([{"P": "basic"}]));
    assert_eq!(at(&home, "plan(dana, P)", second["time"].clone()), json!([{"P": "pro"}]));
    assert_contains(home.error("logic.query", json!({"prolog": "true", "as_of": "2027-03-05"})), &["offset"]);
    assert_eq!(home.error("logic.changes", json!({"since": 9}))["code"], "not_found");
}

#[test]
fn a_bulk_load_is_counted_in_history() {
    let home = Home::with(&(0..60_000).map(|n| format!("number_of_things({n}).\n")).collect::<String>());
    let commit = &home.call("logic.changes", json!({}))["changes"][0];
    assert_eq!((&commit["added_count"], &commit["complete"]), (&json!(60_000), &json!(false)));
}

#[test]
fn a_restore_is_a_new_commit_that_can_be_written_on_and_undone() {
    let home = Home::with("n(1). n(2). big(X) :- n(X), X > 1.");
    home.ok(&["snapshot", "default", "zeta"]);
    home.ok(&["forget", "default", "big/1"]);
    home.ok(&["query", "default", "retract(n(1)), assertz(n(3))"]);
    home.ok(&["snapshot", "default", "alpha"]);
    assert_eq!(home.ok(&["diff", "default", "zeta", "alpha"]), "- big(X):-n(X), X>1\n- n(1)\n+ n(3)\n");
    assert_contains(home.error("logic.snapshot", json!({"name": "zeta"})), &["already names"]);
    assert_eq!(home.call("logic.restore", json!({"name": "zeta", "dry_run": true}))["revision"], 3);
    assert_eq!(home.call("logic.restore", json!({"name": "zeta"}))["revision"], 4);
    home.ok(&["assert", "default", "n(4)"]);
    let reply = home.call("logic.query", json!({"prolog": "big(X)"}));
    assert_eq!(reply["results"], json!([{"X": 2}, {"X": 4}]));
    assert!(is_valid(&home, &reply["certificate"]));
    assert_eq!(at(&home, "n(X)", "alpha"), json!([{"X": 2}, {"X": 3}]));
    assert_contains(home.error("logic.restore", json!({"name": "beta"})), &["alpha, zeta"]);
}

#[test]
fn a_restore_does_not_bring_back_a_revoked_rule() {
    let home = Home::with("n(1).");
    let rule = home.call("logic.constrain", json!({"prolog": "ok(X) :- n(X)."}));
    home.call("certs.revoke", json!({"id": rule["rules"][0]["certificate"]["id"]}));
    assert_eq!(home.call("logic.restore", json!({"name": 2}))["revoked"].as_array().unwrap().len(), 1);
    assert_eq!(home.rows("ok(X)"), json!([]));
}

#[test]
fn an_erased_entity_is_gone_from_history_snapshots_and_certificates() {
    let home =
        Home::with("address(dana, elm_street). address(eli, oak_street). note(eli, 'met Dana once'). a(b).");
    let rules =
        home.call("logic.constrain", json!({"prolog": "vip(X) :- X = dana. housed(X) :- address(X, _)."}));
    home.ok(&["snapshot", "default", "before"]);
    home.call("logic.forget", json!({"pattern": "address(dana, _)", "idempotency_key": "k"}));
    home.ok(&["assert", "default", "relation(eli, knows, dana)"]);
    let certify = |goal| home.call("logic.query", json!({"prolog": goal}))["certificate"].take();
    let (hers, his) = (certify("relation(X, knows, dana)"), certify("housed(eli)"));

    assert_eq!(
        home.call("logic.forget", json!({"entity": "dana", "erase": true, "dry_run": true}))["revision"],
        4
    );
    let reply = home.call("logic.forget", json!({"entity": "dana", "erase": true}));
    assert_eq!((&reply["retracted"], reply["still_mentioned"].as_array().unwrap().len()), (&json!(2), 1));
    assert_contains(&reply["not_reached"], &["backups"]);

    let certificate = |index: usize| &rules["rules"][index]["certificate"];
    let traces = [
        home.ok(&["changes", "default"]),
        home.ok(&["export", "default"]),
        home.ok(&["diff", "default", "0", "before"]),
        home.ok(&["audit", "--json"]),
        home.call("certs.get", json!({"id": certificate(0)["id"]})).to_string(),
        // The first reply to this call quoted what it removed.
        home.call("logic.forget", json!({"pattern": "address(dana, _)", "idempotency_key": "k"})).to_string(),
    ];
    for trace in &traces {
        assert!(!trace.contains("dana") && !trace.contains("elm_street"), "{trace}");
    }

    assert_eq!(at(&home, "address(X, _)", 1), json!([{"X": "eli"}]));
    assert_eq!(home.error("certs.get", json!({"id": hers["id"]}))["code"], "not_found");
    assert!(is_valid(&home, &his) && is_valid(&home, certificate(0)) && is_valid(&home, certificate(1)));
    home.ok(&["doctor"]);
}

#[test]
fn a_fact_that_was_already_forgotten_can_be_erased() {
    let home = Home::with("pin(ann, 1234). pin(bob, 9).");
    home.ok(&["forget", "default", "pin(ann, _)"]);
    assert_contains(
        home.ok(&["forget", "default", "pin(ann, _)", "--erase"]),
        &["erased 0 clauses", "not reached"],
    );
    assert_eq!(at(&home, "pin(X, _)", 1), json!([{"X": "bob"}]));
}

#[test]
fn a_rename_reaches_calls_closures_declarations_and_other_cells() {
    let home = Home::with(
        ":- table needs/2.
        needs(a, b). needs(b, c). note(needs(x, y)).
        single_valued(needs/2, [1]).
        all(L) :- maplist(needs, [a, b], L), \\+ needs(c, _), forall(member(X, L), call(needs(_), X)).
        data(T) :- T = needs(1, 2).",
    );
    home.ok(&["assert", "other", "needs(p, q)", "both(X) :- default:needs(a, X) ; needs(p, X)"]);
    let found = home.call("logic.references", json!({"predicate": "needs"}));
    assert_eq!((&found["facts"], &found["rules"][1]["namespace"]), (&json!(2), &json!("other")));
    assert_contains(&found["uncertain"], &["data(T)"]);

    let mut arguments = json!({"predicate": "needs/2", "to": "depends_on", "dry_run": true});
    assert_eq!(home.call("logic.rename", arguments.clone())["revision"], 1);
    arguments["dry_run"] = false.into();
    let done = home.call("logic.rename", arguments);
    assert!(done["rules"].as_array().unwrap().iter().all(|rule| is_valid(&home, &rule["certificate"])));
    assert_eq!(home.rows("all(L), note(N)"), json!([{"L": ["b", "c"], "N": "needs(x,y)"}]));
    assert_eq!(home.ok(&["query", "other", "both(X)"]), "X\n-\nb\nq\n");
    assert_eq!(home.error("logic.query", json!({"prolog": "needs(a, X)"}))["code"], "unknown_predicate");
    assert_contains(home.ok(&["export", "default"]), &["table depends_on/2", "single_valued(depends_on/2"]);
}

#[test]
fn a_rename_that_another_cell_refuses_changes_neither() {
    let home = Home::with("needs(a, b). uses(c, d).");
    home.ok(&["assert", "other", "integrity_violation(X) :- default:needs(c, X)"]);
    assert_contains(home.cells(&["rename", "default", "needs", "uses"]).with_status(2).stderr, &["in use"]);
    assert_contains(
        home.cells(&["rename", "default", "needs", "member"]).with_status(2).stderr,
        &["built in"],
    );
    home.cells(&["rename", "default", "needs", "uses", "--merge"]).with_status(2);
    assert_eq!(home.rows("needs(a, X), \\+ uses(a, _)"), json!([{"X": "b"}]));
}

#[test]
fn synonyms_merge_and_keep_their_sources() {
    let home = Home::new();
    home.ok(&[
        "assert",
        "default",
        "needs(a, b)",
        "needs(b, c)",
        "attribute(a, colour, red)",
        "--source",
        "one",
    ]);
    home.ok(&[
        "assert",
        "default",
        "uses(a, b)",
        "uses(X, Y) :- needs(X, Y)",
        "red(X) :- attribute(X, colour, red)",
        "--source",
        "two",
    ]);
    assert_eq!(
        home.call("logic.rename", json!({"predicate": "needs", "to": "uses", "merge": true}))["folded"],
        2
    );
    assert_eq!(
        home.rows("fact_source(uses(X, _), S)"),
        json!([{"X": "a", "S": "two"}, {"X": "a", "S": "one"}, {"X": "b", "S": "one"}])
    );
    home.ok(&["rename", "default", "colour", "color", "--attribute"]);
    assert_eq!(home.rows("red(X), attribute(X, A, _)"), json!([{"X": "a", "A": "color"}]));
}

#[test]
fn two_entities_merge_unless_their_keyed_values_clash() {
    let home = Home::with(
        "single_valued(plan). entity(dana). entity('D. Ortiz'). ticket(t1, by('D. Ortiz')).
        attribute(dana, plan, pro). attribute('D. Ortiz', plan, basic).",
    );
    let merge = json!({"entity": "D. Ortiz", "to": "dana"});
    let clash = home.error("logic.rename", merge.clone());
    assert_eq!(
        clash["violations"][0]["facts"],
        json!(["attribute(dana, plan, pro)", "attribute(dana, plan, basic)"])
    );
    home.ok(&["forget", "default", "attribute(_, plan, basic)"]);
    home.call("logic.rename", merge);
    assert_eq!(home.rows("entity(E), ticket(T, by(E))"), json!([{"E": "dana", "T": "t1"}]));
}

#[test]
fn erasure_reaches_past_texts_that_name_the_entity_and_ids_of_either_type() {
    let home = Home::with("note(\"Dana has flu\").\nnote(\"Dana is back\").\nnote(other).\nid(102).\n");
    home.call("logic.forget", json!({"pattern": "note(\"Dana has flu\")"}));
    home.call("logic.forget", json!({"pattern": "note(other)"}));
    let erased = home.call("logic.forget", json!({"entity": "dana", "erase": true}));
    assert_eq!(erased["still_mentioned"].as_array().unwrap().len(), 1);
    let then = home.call("logic.query", json!({"prolog": "note(X)", "as_of": 1}));
    assert_eq!(then["results"], json!([{"X": "Dana is back"}, {"X": "other"}]));

    assert_eq!(home.call("logic.forget", json!({"entity": "102", "erase": true}))["retracted"], 1);
    assert_eq!(home.rows("id(X)"), json!([]));
}

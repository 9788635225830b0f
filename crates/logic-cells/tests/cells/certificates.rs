//! Admission's findings, and the certificates of rules and of queries.

use cells_cell::{Assert, Operation, Query};
use serde_json::{Value, json};

use crate::host::Library;
use crate::support::{Home, Outcome, assert_contains, python_with, repository};

impl Home {
    #[track_caller]
    fn constrain(&self, prolog: &str) -> Value {
        self.call("logic.constrain", json!({"prolog": prolog}))["rules"].take()
    }

    /// The id of the certificate of a rule, which is stored unless it is there already.
    #[track_caller]
    fn rule_id(&self, rule: &str) -> Value {
        self.constrain(rule)[0]["certificate"]["id"].take()
    }

    #[track_caller]
    fn query_id(&self, goal: &str) -> Value {
        self.call("logic.query", json!({"prolog": goal}))["certificate"]["id"].take()
    }

    #[track_caller]
    fn certs(&self, verb: &str, id: &Value) -> Value {
        self.call(&format!("certs.{verb}"), json!({"id": id}))
    }
}

#[test]
fn each_rule_is_certified_with_its_findings() {
    let home = Home::with("edge(a, b).");
    let rules = home.constrain(
        "linked(X) :- edge(X, _).  note(X) :- linked(X), assertz(seen(X)).  loop(X) :- loop(s(X)).
         len([], 0).  len([_|T], N) :- len(T, M), N is M + 1.",
    );
    let classes: Vec<_> = (0..4).map(|index| rules[index]["termination"].as_str().unwrap()).collect();
    assert_eq!([classes[0], classes[2], classes[3]], ["datalog", "unbounded", "well_founded"]);
    assert_eq!(
        (&rules[1]["reaches"], &rules[1]["effects"]),
        (&json!(["assertz/1", "edge/2", "linked/1"]), &json!(["writes"]))
    );
    assert_contains(&rules[2]["warnings"], &["loop/1"]);

    let certificate = home.certs("get", &rules[0]["certificate"]["id"]);
    assert_eq!((&certificate["kind"], &certificate["validated"]), (&json!("admission"), &json!(true)));
    assert_eq!(certificate["content"]["rule"], "linked(X):-edge(X, _)");
    assert_eq!(home.certs("verify", &certificate["id"])["valid"], true);
    assert_eq!(home.rule_id("linked(Y) :- edge(Y, _)"), certificate["id"]);
}

#[test]
fn a_refused_rule_gets_a_signed_certificate_and_nothing_is_loaded() {
    let home = Home::new();
    let error = home.error("logic.constrain", json!({"prolog": "fine(1).\nleak :- shell(ls)."}));
    assert_eq!((&error["code"], &error["line"]), (&json!("refused"), &json!(2)));
    let certificate = home.certs("get", &error["certificate"]["id"]);
    assert_eq!(certificate["validated"], false);
    assert_contains(&certificate["content"]["findings"], &["shell/1"]);
    assert_eq!(home.certs("verify", &certificate["id"])["authentic"], true);
    assert_eq!(home.error("logic.query", json!({"prolog": "fine(_)"}))["code"], "unknown_predicate");
}

#[test]
fn a_rule_whose_findings_change_is_superseded_and_others_are_left_alone() {
    let home = Home::with("base(1). step(1).");
    let (caller, bystander) = ("top(X) :- step(X)", "aside(X) :- base(X)");
    let (before, aside) = (home.rule_id(caller), home.rule_id(bystander));
    home.rows("assertz((step(X) :- step(f(X))))");
    let (after, old) = (home.rule_id(caller), home.certs("get", &before));
    assert_eq!(
        (&old["status"], &old["superseded_by"], &old["termination"]),
        (&json!("superseded"), &after, &json!("datalog"))
    );
    let new = home.certs("get", &after);
    assert_eq!((&new["supersedes"], &new["termination"]), (&before, &json!("generator")));
    assert_eq!(home.rule_id(bystander), aside);

    home.call("logic.forget", json!({"pattern": "step(_) :- step(_)"}));
    assert_eq!(home.certs("get", &home.certs("get", &after)["superseded_by"])["termination"], "datalog");
}

#[test]
fn a_write_that_was_rolled_back_does_not_hide_the_same_change_later() {
    let home = Home::new();
    let library = Library::open(&home);
    let id = library.assert("step(1). top(X) :- step(X).").outcome.rules[0].certificate.id.clone();
    let looping = "step(X) :- step(f(X))";
    let add = Operation::Assert(Assert { clauses: vec![looping.into()], ..Assert::default() });
    library.cell().batch(&[add, Operation::Query(Query::new("throw(undo)"))]).unwrap_err();
    let superseded = || library.cells.certificate(&library.caller, &id).unwrap().superseded_by.is_some();
    assert!(!superseded());
    library.assert(looping);
    assert!(superseded());
}

#[test]
fn a_query_chains_to_the_rules_that_it_exercised_and_to_no_other() {
    let home = Home::with("n(1). n(2). bad(2).");
    let [ok, banned, unused] = ["ok(X) :- n(X), \\+ banned(X)", "banned(X) :- bad(X)", "spare(X) :- n(X)"];
    home.constrain(&format!("{ok}. {banned}. {unused}."));
    let certificate = home.certs("get", &home.query_id("ok(X) ; fail, spare(X)"));
    let mut expected = [home.rule_id(ok), home.rule_id(banned)];
    expected.sort_by_key(Value::to_string);
    assert_eq!((&certificate["rules"], &certificate["rules_basis"]), (&json!(expected), &json!("runtime")));
}

#[test]
fn rules_behind_a_table_that_an_earlier_query_filled_are_recorded() {
    let home = Home::new();
    let library = Library::open(&home);
    let added = library.assert(":- table far/1. e(1). near(X) :- e(X). far(X) :- near(X).").outcome;
    for _ in 0..2 {
        let id = library.cell().query(&Query::new("far(X)")).unwrap().certificate.unwrap().id;
        let rules = library.cells.certificate(&library.caller, &id).unwrap().claims["rules"].take();
        assert_contains(rules, &[&added.rules[0].certificate.id, &added.rules[1].certificate.id]);
    }
}

#[test]
fn a_replay_gives_the_same_answers_after_the_cells_have_changed_and_writes_nothing() {
    let home = Home::with("n(1). n(2). draw(X, R, T) :- n(X), R is random(1000000000), get_time(T).");
    home.ok(&["assert", "other", "k(1)"]);
    let what_if = json!({"prolog": "n(X)", "given": ["n(7)"], "limit": 2});
    let mut ids = ["draw(X, R, T)", "other:k(X)", "retract(n(X)), assertz(gone(X))"]
        .map(|goal| home.query_id(goal))
        .to_vec();
    ids.push(home.call("logic.query", what_if)["certificate"]["id"].take());
    home.ok(&["assert", "other", "k(2)"]);
    home.call("logic.clear", json!({"namespace": "default"}));
    for (id, answers) in ids.iter().zip([2, 1, 2, 1]) {
        let replayed = home.certs("replay", id);
        assert_eq!((&replayed["identical"], &replayed["answers"]), (&json!(true), &json!(answers)));
    }
    assert_eq!(home.ok(&["export", "default"]), "");
}

#[test]
fn revoking_a_rule_removes_it_and_lists_what_was_concluded_from_it() {
    let home = Home::with("income(ann, 90). safe(X) :- income(X, _).");
    let first = home.rule_id("approved(X) :- safe(X)");
    let early = home.query_id("approved(X), assertz(loan(X))");
    home.constrain("safe(X) :- member(X, [bob])");
    let late = home.query_id("approved(bob)");
    let afar = home.call("logic.query", json!({"namespace": "other", "prolog": "default:approved(X)"}));
    let unrelated = home.query_id("safe(X)");

    let revoked = home.certs("revoke", &first);
    assert_eq!(revoked["affected"], json!([early, late, afar["certificate"]["id"]]));
    assert_eq!(revoked["conclusions"][0]["wrote"], json!(["loan(ann)"]));
    assert_eq!(home.rows("approved(X)"), json!([]));
    for (id, valid) in [(&first, false), (&late, false), (&unrelated, true)] {
        let verdict = home.certs("verify", id);
        assert_eq!((&verdict["authentic"], &verdict["valid"]), (&json!(true), &json!(valid)));
    }
}

#[test]
fn a_jws_outlives_its_cell_and_its_key_but_not_a_changed_byte() {
    let home = Home::new();
    let id = home.rule_id("secret_rule(X) :- tag(X, secret_tag)");
    let jws = home.certs("get", &id)["jws"].as_str().unwrap().to_string();
    home.ok(&["certs", "rotate"]);
    home.call("logic.drop", json!({"namespace": "default"}));
    assert_eq!(home.error("certs.get", json!({"id": id}))["code"], "not_found");
    let valid = |home: &Home, jws: &str| home.call("certs.verify", json!({"jws": jws}))["valid"] == true;
    assert!(valid(&home, &jws) && !valid(&Home::new(), &jws));
    assert!(!valid(&home, &jws.replacen(".eyJ", ".eyK", 1)) && !valid(&home, "nonsense"));
}

#[test]
fn another_caller_cannot_reach_a_certificate() {
    let home = Home::new();
    let library = Library::open(&home);
    let id = &library.assert("a :- true.").outcome.rules[0].certificate.id;
    let other = cells_cell::Caller { user: "other".into(), ..Default::default() };
    assert!(library.cells.certificate(&library.caller, id).is_ok());
    assert!(
        library.cells.certificate(&other, id).is_err() && library.cells.revoke(&other, id, None).is_err()
    );
}

#[test]
fn a_jose_library_verifies_certificates_offline_across_a_rotation() {
    let Some(python) = python_with("jwt") else { return };
    let home = Home::new();
    let rule = home.certs("get", &home.rule_id("secret_rule(X) :- tag(X, secret_tag)"));
    home.ok(&["certs", "rotate"]);
    let query = home.certs("get", &home.query_id("secret_rule(X)"));
    let keys: Value = serde_json::from_str(&home.ok(&["certs", "keys"])).unwrap();
    let input = json!({"keys": keys, "certificates": [rule, query]}).to_string();
    let script = repository("crates/logic-cells/tests/cells/verify_certificates.py");
    assert_eq!(
        Outcome::of(home.command(python).arg(script), &input).with_status(0).stdout,
        "admission\nquery\n"
    );
}

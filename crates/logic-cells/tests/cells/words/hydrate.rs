//! `logic.hydrate`.

use serde_json::{Value, json};

use crate::support::{Home, assert_contains, repository};

fn rulebook() -> Home {
    let others = (100..400).map(|n| {
        format!("order_rec(o{n}, c{n}, {n}, 1, net30, q1). lifetime_spend(c{n}, 1). colour(c{n}, red).\n")
    });
    let rules = std::fs::read_to_string(repository("examples/discount_rules.pl")).unwrap();
    Home::with(&format!("{}{rules} colour(acme, blue).", others.collect::<String>()))
}

fn context(reply: &Value) -> &str {
    reply["context"].as_str().unwrap()
}

#[test]
fn the_context_of_a_goal_is_enough_to_prove_it() {
    let home = rulebook();
    for arguments in [
        json!({"prolog": "final_price(o7, P)", "budget": 600}),
        json!({"question": "What is the final price of o7?", "budget": 900}),
    ] {
        let reply = home.call("logic.hydrate", arguments.clone());
        assert!(reply["tokens"].as_u64() <= arguments["budget"].as_u64());
        assert_contains(context(&reply), &["% Left out: ", "of order_rec/6"]);
        assert_eq!(Home::with(context(&reply)).rows("final_price(o7, P)"), json!([{"P": 48000}]));
    }
}

#[test]
fn neighbours_follow_what_the_goal_depends_on() {
    let reply = rulebook().call("logic.hydrate", json!({"prolog": "tier(acme, T)"}));
    let place = |clause| context(&reply).find(clause).unwrap();
    assert!(place("lifetime_spend(acme, 620000)") < place("tier(C, gold)"));
    assert!(place("tier(C, gold)") < place("colour(acme, blue)"));
}

#[test]
fn no_budget_is_exceeded_and_every_clause_is_accounted_for() {
    let home = rulebook();
    let held = home.call("logic.reflect", json!({}));
    for budget in [1, 40, 200] {
        let reply = home.call("logic.hydrate", json!({"prolog": "final_price(o7, P)", "budget": budget}));
        assert!(reply["tokens"].as_u64().unwrap() <= budget);
        let relevant = reply["left_out"]["relevant"].as_object().unwrap().values();
        let counted =
            relevant.chain([&reply["left_out"]["other"], &reply["clauses"]]).filter_map(Value::as_u64);
        assert_eq!(counted.sum::<u64>(), held["facts"].as_u64().unwrap() + held["rules"].as_u64().unwrap());
    }
}

#[test]
fn a_goal_that_fails_goes_wrong_or_writes_still_gets_its_rules() {
    let home = Home::with(
        "age(bo, 12). adult(P) :- age(P, A), A >= 18. bad(X) :- X is a + 1. wipe :- retractall(age(_, _)).",
    );
    assert_contains(home.ok(&["hydrate", "default", "--goal", "adult(bo)"]), &["age(bo, 12).", "adult(P)"]);
    let reply = home.call("logic.hydrate", json!({"prolog": "bad(X)"}));
    assert!(reply["unproved"].is_string() && context(&reply).starts_with("bad(X)"), "{reply}");
    assert_eq!(home.call("logic.hydrate", json!({"prolog": "wipe"}))["revision"], 1);
    assert_eq!(home.error("logic.hydrate", json!({"prolog": "adlt(bo)"}))["code"], "unknown_predicate");
    assert_eq!(home.error("logic.hydrate", json!({}))["code"], "invalid_argument");
}

#[test]
fn the_context_of_a_probability_is_the_model_and_not_the_solver() {
    let home = Home::with("0.5::rain(lyon). wet(X) :- rain(X).");
    let reply = home.call("logic.hydrate", json!({"prolog": "probability(wet(lyon), P)", "budget": 400}));
    assert_contains(context(&reply), &["prob_rule(rain(lyon), 0.5)", "wet(X):-rain(X)"]);
}

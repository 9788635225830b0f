//! `P::Fact` and `P::Head :- Body`.

use serde_json::json;

use super::{installed, query_error};
use crate::support::{Home, assert_contains, has_swipl};

const HOUSE: &str = "0.5::storm. 1/4::gust.
    0.5::out(L) :- line(L), storm.
    0.25::wind(n); 0.5::wind(s) :- gust.
    line(a). line(b).
    dark :- out(a), out(b).";

fn check_house(home: &Home) {
    assert_eq!(home.rows("probability(dark, P)"), json!([{"P": 0.125}]));
    assert_eq!(
        home.rows("probability(wind(W), gust, P)"),
        json!([{"W": "n", "P": 0.25}, {"W": "s", "P": 0.5}])
    );
    assert_contains(&query_error(home, "dark")["message"], &["probability/2"]);
}

#[test]
fn weighted_clauses_bring_their_battery_and_leave_a_cell_pinned() {
    let home = Home::new();
    home.call("logic.pin", json!({}));
    assert_eq!(home.call("logic.constrain", json!({"prolog": HOUSE}))["installed"], json!(["prob-core-iso"]));
    check_house(&home);
    assert_eq!(home.call("logic.reflect", json!({}))["pinned"], true);
    assert_eq!(home.rows("current_op(_, _, '::')"), json!([]));
    assert_eq!(
        home.cells(&["check", home.file("house.pl", HOUSE)]).with_status(0).stderr,
        "3 rules, 0 warnings, 0 errors\n"
    );
}

#[test]
fn weighted_clauses_work_on_the_full_tier() {
    if has_swipl() {
        let home = Home::with(HOUSE);
        home.call("logic.configure", json!({"engine": "full"}));
        check_house(&home);
    }
}

#[test]
fn a_weighted_clause_can_be_assumed_hidden_and_forgotten() {
    let home = Home::with("0.5::a. 0.5::relation(x, knows, y). relation(x, likes, y).");
    let chance = |given: &[&str], without: &[&str]| {
        let asked = json!({"prolog": "probability(a, P)", "given": given, "without": without});
        home.call("logic.ask", asked)["results"][0]["P"].take()
    };
    assert_eq!([chance(&["0.5::a"], &[]), chance(&[], &["0.5::a"])], [0.75, 0.0]);
    assert_eq!(home.call("logic.forget", json!({"pattern": "_::a"}))["retracted"], 1);
    assert_eq!(
        home.rows("relation(x, likes, Y), probability(relation(x, knows, Y), P)"),
        json!([{"Y": "y", "P": 0.5}])
    );
}

#[test]
fn a_bad_weight_is_refused_with_its_place() {
    let home = Home::new();
    for clause in ["1.5::a", "likely::a", "P::a(P)", "0.6::a; 0.6::b", "0.5::a; b", "0.5::3", "0.5::atom(x)"]
    {
        let error = home.error("logic.constrain", json!({"prolog": format!("fine.\n{clause}.")}));
        assert_eq!(error["line"], 2, "{error}");
    }
    assert_eq!(installed(&home), "");
}

#[test]
fn a_program_with_its_own_operator_keeps_it() {
    let home = Home::with(":- op(700, xfx, ::).\nzero :: nat.");
    home.ok(&["assert", "default", "one :: nat"]);
    assert_eq!(home.rows("X :: nat"), json!([{"X": "zero"}, {"X": "one"}]));
}

#[test]
fn a_guard_outlasts_a_weighted_clause_that_expires() {
    let home = Home::new();
    home.ok(&["assert", "default", "0.5::a"]);
    home.ok(&["assert", "default", "0.2::a", "--ttl", "1"]);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    assert_eq!(home.rows("probability(a, P)"), json!([{"P": 0.5}]));
    assert_contains(&query_error(&home, "a")["message"], &["probability/2"]);
}

#[test]
fn a_weighted_clause_can_be_erased() {
    let home = Home::with("0.5::ill(ana). 0.5::ill(ben).");
    home.ok(&["forget", "default", "_::ill(ana)", "--erase"]);
    assert_eq!(home.rows("probability(ill(X), P)"), json!([{"X": "ben", "P": 0.5}]));
}

#[test]
fn a_weight_where_none_is_read_is_an_error_that_says_what_to_write() {
    let home = Home::with("0.5::a. learn :- assertz(0.5::b).");
    for goal in ["assertz(0.5::b)", "learn", "asserta(('::'(0.5, b) :- true, true))"] {
        assert_contains(query_error(&home, goal), &["gives a weight only", "prob_rule(Head, Weight)"]);
    }
    let ran = home.cells(&["run", home.file("house.pl", HOUSE)]).with_status(2);
    assert_contains(ran.stderr, &["house.pl:1:4", "prob_rule(Head, Weight)"]);
    assert_eq!(home.rows("assertz(prob_rule(b, 0.5)), probability(b, P)"), json!([{"P": 0.5}]));
    let own = Home::with(":- op(700, xfx, ::).");
    assert_eq!(own.rows("assertz(one :: nat), X :: nat"), json!([{"X": "one"}]));
}

#[test]
fn the_steps_of_many_questions_grow_as_their_number() {
    for (battery, each, goal) in [
        ("prob-decide", "action(a#). 0.25::outcome(a#, w#). utility(w#, #).", "best_action(_, _)"),
        (
            "prob-npc",
            "attribute(n#_ana, score, 10). relation(n#, knows_topic, tunnel).",
            "forall(relation(_N, knows_topic, _), probability(will_share_info(_N, ana, tunnel), _))",
        ),
    ] {
        let [few, many] = [50, 500].map(|size| {
            let facts: String = (0..size).map(|it| each.replace('#', &it.to_string()) + "\n").collect();
            let home = Home::with(&format!(":- require('{battery}').\n{facts}"));
            let counted =
                format!("statistics(inferences, _A), {goal}, statistics(inferences, _B), N is _B - _A");
            home.rows(&counted)[0]["N"].as_u64().unwrap()
        });
        assert!(many < 12 * few, "{battery}: {few} steps, then {many}");
    }
}

//! `cells check`.

use serde_json::json;

use crate::support::{Home, assert_contains, repository};

const APPEND: &str = "append([], L, L).\nappend([H|T], L, [H|R]) :- append(T, L, R).\n";

#[test]
fn the_rulebook_is_all_datalog_and_nothing_is_stored() {
    let home = Home::new();
    let report = home.cells(&["check", repository("examples/discount_rules.pl").to_str().unwrap(), "--json"]);
    let report = report.with_status(0).json();
    assert_eq!((&report["validated"], &report["warnings"]), (&json!(true), &json!([])));
    assert!(report["rules"].as_array().unwrap().iter().all(|rule| rule["termination"] == "datalog"));
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn a_mode_is_proved_only_if_it_ends() {
    let home = Home::new();
    let file = home.file("a.pl", APPEND);
    let ask =
        |mode, status| home.cells(&["check", file, "--mode", mode, "--json"]).with_status(status).json();
    assert_eq!(ask("append(o,o,i)", 0)["terminates"], true);
    assert_eq!(ask("append(o,i,o)", 1)["terminates"], false);
    assert_eq!(ask("apend(i,o,o)", 2)["error"]["code"], "unknown_predicate");
    assert_contains(
        home.ok(&["check", file, "--mode", "append(i,o,o)"]),
        &["append(i,o,o) ends", "argument 1"],
    );
}

#[test]
fn a_mode_is_about_plain_prolog_where_a_cell_would_use_a_table() {
    let home = Home::new();
    let file = home.file("p.pl", "e(a, b). e(b, a). p(X, Y) :- e(X, Y). p(X, Z) :- e(X, Y), p(Y, Z).");
    assert_contains(home.ok(&["check", file]), &["datalog", "any call"]);
    home.cells(&["check", file, "--mode", "p(i,o)"]).with_status(1);
}

#[test]
fn a_directive_that_adds_clauses_leaves_a_mode_unproved() {
    let home = Home::new();
    let file = home.file("d.pl", ":- assertz((q :- q)).\np :- q.\n");
    assert_contains(home.cells(&["check", file, "--mode", "p"]).with_status(1).stdout, &["a directive"]);
}

#[test]
fn each_warning_and_refusal_has_its_place_and_a_way_out() {
    let home = Home::new();
    let file = home
        .file("w.pl", "grow(X) :- grow(f(X)).\nlost(X) :- nowhere(X, Y).\nout :- shell(ls).\ntop :- out.\n");
    let said = home.cells(&["check", file]).with_status(1).stderr;
    assert_contains(
        &said,
        &["warning[unbounded]", "w.pl:1:1", "visited list", "singleton", ":- dynamic nowhere/2"],
    );
    assert_contains(
        &said,
        &["error[refused]: shell/1 is not allowed", "w.pl:3:1", "4 rules, 3 warnings, 1 error"],
    );
}

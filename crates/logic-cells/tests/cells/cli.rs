//! The everyday commands.

use serde_json::json;

use crate::support::{Home, assert_contains, repository};

#[test]
fn the_rulebook_prices_an_order_and_is_still_there_afterwards() {
    let (home, rulebook) = (Home::new(), repository("examples/discount_rules.pl"));
    let first = ["query", "pricing", "final_price(o7, P)", "--load", rulebook.to_str().unwrap()];
    for _ in 0..2 {
        let outcome = home.cells(&first).with_status(0);
        assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("P\n-----\n48000\n", ""));
    }
    let reply = home.cells(&["query", "pricing", "final_price(o4, P)", "--json"]).with_status(0).json();
    assert_eq!((&reply["results"], &reply["complete"]), (&json!([{"P": 37950}]), &json!(true)));
}

#[test]
fn answers_are_a_table_and_the_status_says_whether_there_were_any() {
    let home = Home::with("city('New York', us). city('東京', jp).");
    let table = "City        C\n----------  --\n'New York'  us\n東京        jp\n";
    assert_eq!(home.ok(&["query", "default", "city(City, C)"]), table);
    assert_eq!(home.ok(&["query", "default", "city(_, us)"]), "true\n");
    assert_eq!(home.cells(&["query", "default", "city(X, fr)"]).with_status(1).stdout, "false\n");
    home.cells(&["query", "default", "city(X, fr)", "--json"]).with_status(1);
}

#[test]
fn a_cut_off_table_says_so_and_can_be_continued() {
    let home = Home::with("n(1). n(2). n(3).");
    let first = home.cells(&["query", "default", "n(X)", "--limit", "2"]).with_status(0);
    assert_eq!(first.stdout, "X\n-\n1\n2\n");
    let cursor = first.stderr.split_once("--cursor ").unwrap().1.trim();
    assert_eq!(home.ok(&["query", "default", "n(X)", "--cursor", cursor]), "X\n-\n3\n");
}

#[test]
fn a_bound_value_is_data() {
    let home = Home::with("said('a), halt, (b', 1).");
    assert_eq!(
        home.ok(&["query", "default", "said(T, N)", "--bind", "T=a), halt, (b", "--bind", "N=1"]),
        "true\n"
    );
}

#[test]
fn loading_a_file_again_replaces_what_it_held() {
    let home = Home::new();
    home.ok(&["load", "default", home.file("a.pl", "p(1). p(1). p(2).")]);
    home.ok(&["assert", "default", "p(9)"]);
    home.file("a.pl", "p(3).");
    home.ok(&["load", "default", "./a.pl"]);
    assert_eq!(home.rows("findall(_X, p(_X), _L), msort(_L, L)"), json!([{"L": [3, 9]}]));
    std::fs::remove_file(home.path().join("a.pl")).unwrap();
    home.ok(&["forget", "default", "--file", "a.pl"]);
    assert_eq!(home.rows("p(X)"), json!([{"X": 9}]));
}

#[test]
fn what_is_asserted_can_be_seen_and_forgotten() {
    let home = Home::new();
    let stored =
        home.ok(&["assert", "shop", "price(tea, 4)", "price(cake, 7).", "cheap(X) :- price(X, P), P < 5"]);
    assert_eq!(stored, "stored 3 clauses (revision 1)\n");
    assert_contains(home.ok(&["reflect", "shop"]), &["2 facts and 1 rule", "price/2", "cheap/1"]);
    assert_contains(home.ok(&["worlds"]), &["shop"]);
    assert_contains(home.ok(&["forget", "shop", "price(tea, _)", "--dry-run"]), &["would remove 1 clause"]);
    home.ok(&["query", "shop", "cheap(tea)"]);
    assert_contains(home.ok(&["forget", "shop", "price(tea, _)"]), &["removed 1 clause"]);
    home.cells(&["query", "shop", "cheap(tea)"]).with_status(1);
}

#[test]
fn an_export_loads_into_another_cell_as_the_same_program() {
    let home =
        Home::with(":- op(700, xfx, likes).\n:- dynamic none/1.\nada likes \"tea\".\np(X) :- X likes _.\n");
    let text = home.ok(&["export", "default"]);
    home.pipe(&["load", "copy", "-"], &text).with_status(0);
    assert_eq!(
        home.ok(&["query", "copy", "p(X), X likes Y, \\+ none(_)"]),
        "X    Y\n---  -----\nada  \"tea\"\n"
    );
}

#[test]
fn the_repl_stores_asks_pages_and_survives_errors() {
    let script = ":assert n(1)\nn(X),\n X > 0.\noops(\nx y).\n:nope\nbetween(1, 26, N).\n:more\n:use other\n:reflect\n";
    let outcome = Home::new().pipe(&["repl"], script).with_status(0);
    assert_contains(outcome.stdout, &["stored 1 clause", "X\n-\n1\n", "25\nN\n--\n26\n", "other: 0 facts"]);
    assert_contains(outcome.stderr, &["error[syntax_error]", "there is no command :nope", "type :more"]);
}

#[test]
fn shells_get_completions() {
    for shell in ["bash", "zsh", "fish"] {
        assert_contains(Home::new().ok(&["completions", shell]), &["reflect", "max-seconds"]);
    }
}

#[test]
fn settings_set_the_limits() {
    let home = Home::new();
    home.file("cells.toml", "[limits]\nanswers = 2\nseconds = 5\n");
    let reply = home.call("logic.query", json!({"prolog": "between(1, 5, X)"}));
    assert_eq!((&reply["results"], &reply["complete"]), (&json!([{"X": 1}, {"X": 2}]), &json!(false)));
}

#[test]
fn a_mistyped_cell_does_not_pass_in_silence() {
    let home = Home::with("p(1).");
    for command in ["export", "changes"] {
        assert_contains(home.cells(&[command, "defualt"]).stderr, &["nothing was ever stored in `defualt`"]);
        assert_eq!(home.cells(&[command, "default"]).stderr, "");
    }
    assert_contains(home.cells(&["search", "defualt", "p"]).stderr, &["nothing in `defualt` matches"]);
    assert_contains(home.ok(&["list"]), &["default"]);
}

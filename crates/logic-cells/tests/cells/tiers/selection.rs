//! Which tier a cell runs on: upgrades, configuration, the pin and fork.

use serde_json::{Value, json};

use super::{CONSTRAINED, claims};
use crate::support::{Home, assert_contains, has_swipl};

fn placement(home: &Home, namespace: &str) -> Value {
    let reflection = home.call("logic.reflect", json!({"namespace": namespace}));
    json!([reflection["engine"], reflection["pinned"]])
}

fn revision(home: &Home) -> Value {
    home.call("logic.reflect", json!({}))["revision"].take()
}

#[test]
fn content_that_needs_more_upgrades_a_cell_for_good_and_says_why() {
    if !has_swipl() {
        return;
    }
    for (content, cause) in [
        (CONSTRAINED, "library(clpfd)"),
        ("origin(point{x: 0}).", "holds a dict"),
        ("x(Point, X) :- X = Point.x.", "uses a dict"),
        (":- table win/1.\nwin(X) :- n(X), tnot(win(X)).", "well-founded negation"),
    ] {
        let home = Home::with("n(1).");
        assert_eq!(placement(&home, "default"), json!(["iso", false]));
        let loaded = home.pipe(&["load", "default", "-"], content).with_status(0);
        assert_contains(loaded.stderr, &["engine_upgraded", cause]);
        assert_eq!(revision(&home), 2);
        home.call("logic.clear", json!({}));
        assert_eq!(placement(&home, "default"), json!(["full", false]));
        assert_contains(&home.call("logic.reflect", json!({}))["upgraded"], &[cause]);
    }
}

#[test]
fn a_query_borrows_the_full_tier_and_only_what_it_stores_moves_the_cell() {
    if !has_swipl() {
        return;
    }
    let home = Home::with("n(4).");
    assert_eq!(home.rows("n(Y), Y #= 2 * X"), json!([{"Y": 4, "X": 2}]));
    assert_eq!(claims(&home, "X #= 1")["engine"], "full");
    assert_eq!(claims(&home, "n(X)")["engine"], "iso");
    assert_eq!(placement(&home, "default"), json!(["iso", false]));
    let wrote = home.call("logic.query", json!({"prolog": "assertz(origin(point{x: 0}))"}));
    assert_contains(&wrote["upgraded"], &["origin/1"]);
    assert_eq!(placement(&home, "default"), json!(["full", false]));
}

#[test]
fn a_name_that_a_program_may_mean_as_its_own_moves_nothing() {
    let home = Home::with("total(T) :- sum([1], 0, T), label(T).");
    assert_eq!(home.error("logic.query", json!({"prolog": "total(T)"}))["code"], "unknown_predicate");
    assert_eq!(placement(&home, "default"), json!(["iso", false]));
}

#[test]
fn an_import_that_gives_a_stored_rule_its_meaning_is_content_that_needs_more() {
    let import = json!({"prolog": ":- use_module(library(clpfd))."});
    let [pinned, free] = [(); 2].map(|()| Home::with("settle(L) :- label(L)."));
    pinned.call("logic.pin", json!({}));
    assert_contains(&pinned.error("logic.constrain", import.clone())["reasons"], &["settle/1", "label/1"]);
    if has_swipl() {
        assert_contains(free.call("logic.constrain", import), &["engine_upgraded", "settle/1"]);
        assert_eq!(free.rows("settle([1])"), json!([{}]));
    }
}

#[test]
fn a_pinned_cell_refuses_a_battery_that_needs_more() {
    let home = Home::with("n(1).");
    home.ok(&["battery", "new", "shop/plant/tank"]);
    let path = home.path().join("shop/plant/tank/tank.pl");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + "tank_apart(L) :- all_distinct(L).\n")
        .unwrap();
    let signed = home.ok(&["battery", "sign", "shop"]);
    let key = signed.trim();
    home.file("cells.toml", format!("[registry.shop]\nlocation = 'shop'\nkeys = ['{key}']"));
    home.call("logic.pin", json!({}));
    let refused = home.cells(&["battery", "install", "default", "tank"]).with_status(2);
    assert_contains(refused.stderr, &["pinned", "all_distinct/1"]);
    assert_eq!(revision(&home), 2);
}

#[test]
fn without_swi_prolog_content_that_needs_it_says_how_to_install_it_and_changes_nothing() {
    let home = Home::with("n(1).");
    home.file("cells.toml", "[full]\nswipl = './missing'");
    for (tool, arguments) in [
        ("logic.constrain", json!({"prolog": CONSTRAINED})),
        ("logic.configure", json!({"engine": "full"})),
        ("logic.query", json!({"prolog": "X #= 1"})),
    ] {
        let error = home.error(tool, arguments);
        assert_eq!(error["code"], "engine_unavailable");
        assert_contains(&error["hint"], &["apt install", "brew install"]);
    }
    assert_eq!((revision(&home), home.rows("n(X)")), (json!(1), json!([{"X": 1}])));
}

#[test]
fn a_pinned_cell_refuses_unpinning_and_more_by_every_route() {
    let home = Home::with("neat(L) :- tidy(L).");
    assert_eq!(home.ok(&["pin", "default"]), "default is pinned to the iso engine\n");
    for (tool, arguments) in [
        ("logic.configure", json!({"engine": "auto"})),
        ("logic.configure", json!({"engine": "full"})),
        ("logic.assert", json!({"facts": ["origin(point{x: 0})"]})),
        ("logic.constrain", json!({"prolog": CONSTRAINED})),
        ("logic.query", json!({"prolog": "X #= 1"})),
        ("logic.query", json!({"prolog": "G =.. [all_distinct, L], assertz((distant(L) :- G))"})),
        ("logic.query", json!({"prolog": "term_to_atom(D, 'p{x: 1}'), assertz(origin(D))"})),
    ] {
        let error = home.error(tool, arguments);
        assert!(error["code"] == "refused" && error["reasons"][0].is_string(), "{tool}: {error}");
    }
    assert_contains(
        home.pipe(&["load", "default", "-"], CONSTRAINED).with_status(2).stderr,
        &["pinned", ":2:1"],
    );
    home.cells(&["rename", "default", "tidy/1", "all_distinct"]).with_status(2);
    assert_eq!(home.call("logic.pin", json!({}))["pinned"], true);
    home.call("logic.clear", json!({}));
    home.ok(&["snapshot", "default", "1", "--restore"]);
    assert_eq!(placement(&home, "default"), json!(["iso", true]));
}

#[test]
fn a_pin_needs_all_content_to_run_on_our_engine_and_then_holds_for_the_past() {
    if !has_swipl() {
        return;
    }
    let home = Home::with("n(1). origin(point{x: 0}).");
    assert_eq!(home.error("logic.pin", json!({}))["reasons"], json!(["a fact of origin/1 holds a dict"]));
    assert_eq!(home.error("logic.configure", json!({"engine": "iso"}))["code"], "refused");
    home.rows("retractall(origin(_))");
    home.call("logic.pin", json!({}));
    assert_contains(
        home.cells(&["snapshot", "default", "1", "--restore"]).with_status(2).stderr,
        &["holds a dict"],
    );
    assert_eq!(home.error("logic.query", json!({"prolog": "n(X)", "as_of": 1}))["code"], "refused");
    assert_eq!(claims(&home, "n(X)")["engine"], "iso");
}

#[test]
fn a_fork_has_the_content_and_a_posture_of_its_own_and_then_diverges() {
    let home = Home::with(":- op(700, xfx, likes).\nann likes tea. fan(X) :- X likes _.");
    home.call("logic.assert", json!({"facts": ["bob likes jam"], "source": "chat"}));
    home.ok(&["battery", "install", "default", "taxonomy"]);
    home.call("logic.pin", json!({}));
    assert_eq!(home.ok(&["fork", "default", "copy"]), "copy runs on the iso engine\n");
    assert_eq!(home.ok(&["export", "copy"]), home.ok(&["export", "default"]));
    let batteries =
        |namespace| home.call("logic.reflect", json!({"namespace": namespace}))["batteries"].take();
    assert!(batteries("copy") == batteries("default") && !batteries("copy").is_null());
    assert_eq!(placement(&home, "copy"), json!(["iso", false]));

    home.call("logic.forget", json!({"namespace": "copy", "source": "chat"}));
    let fans = home.call("logic.query", json!({"namespace": "copy", "prolog": "fan(X)"}));
    assert_eq!(fans["results"], json!([{"X": "ann"}]));
    assert_eq!(home.rows("fan(X)"), json!([{"X": "ann"}, {"X": "bob"}]));
    assert_eq!(home.error("logic.fork", json!({"into": "copy"}))["code"], "conflict");
    assert_eq!(home.error("logic.fork", json!({"namespace": "none", "into": "x"}))["code"], "unknown_cell");
    if has_swipl() {
        home.call("logic.constrain", json!({"namespace": "copy", "prolog": CONSTRAINED}));
        assert_eq!(home.call("logic.fork", json!({"namespace": "copy", "into": "third"}))["engine"], "full");
        let pinned = json!({"namespace": "copy", "into": "fourth", "pin": true});
        assert_eq!(home.error("logic.fork", pinned)["code"], "refused");
    }
}

//! What keeps a release out, and what keeps every other change out of a protected cell.

use cells_platform::{Platform, Settings, reactor};
use cells_store::Source;
use cells_syntax::Term;
use serde_json::json;

use super::SHOP;
use crate::runs::{Run, cause, node};
use crate::support::{Home, assert_contains, has_swipl};

#[test]
fn the_targets_own_tests_hold_until_they_are_retired() {
    let home = Home::new().with_fork(SHOP);
    home.develop("cheap(X) :- price(X, P), P < 3.");
    assert_contains(home.refusal(), &["tests", "tea_is_cheap: failed"]);
    home.develop("cheap(X) :- price(X, P), P < 3. test(tea_is_cheap) :- \\+ cheap(tea).");
    assert_contains(home.refusal(), &["tea_is_cheap: failed"]);
    home.develop("cheap(X) :- price(X, P), P < 6.");
    home.promote();
    assert_contains(home.ok(&["test", "default"]), &["1 passed"]);

    home.develop("cheap(X) :- price(X, P), P < 3.");
    home.call("release.protect", json!({}));
    let retiring = json!({"namespace": "dev", "into": "default", "retire": ["tea_is_cheap"]});
    assert_eq!(home.error("release.promote", retiring)["code"], "forbidden");
    home.ok(&["promote", "dev", "default", "--retire", "tea_is_cheap"]);
    assert_eq!(home.rows("cheap(X)"), json!([]));
}

#[test]
fn a_release_cannot_answer_for_the_targets_tests() {
    let program = |rules: &str, dear: &str| {
        format!(
            "{rules}
            :- begin_tests(shop).
            dear(X) :- {dear}.
            test(cake) :- dear(cake).
            test(all, condition(open)) :- findall(X, cheap(X), All), last(All, tea).
            :- end_tests(shop)."
        )
    };
    let (strict, lax) = ("open :- 1 < 2. cheap(X) :- price(X, P), P < 5.", "cheap(X) :- price(X, _).");
    let home = Home::new().with_fork(&program(strict, "\\+ cheap(X)"));
    home.develop(&program(&format!("{lax} open :- 2 < 1."), "atom(X)"));
    assert_contains(
        home.refusal(),
        &["cake, with the target's fixtures: failed", "all: the target runs this test"],
    );
    home.develop(&program(&format!("{strict} last(_, _)."), "\\+ cheap(X)"));
    assert_contains(home.refusal(), &["redefines last/2"]);
    home.develop(&format!("{strict} :- begin_tests(shop). price(tea, 1). :- end_tests(shop)."));
    assert_contains(home.refusal(), &["price/2 is defined among the tests"]);
}

#[test]
fn a_release_cannot_take_cases_from_the_targets_tests() {
    let program = |item: &str, open: &str, most: u32| {
        format!(
            "item(X) :- price(X, P), {item}. open(X) :- price(X, P), {open}. fair(X) :- price(X, P), P < {most}.
            test(each, forall((findall(Y, item(Y), All), member(X, All)))) :- fair(X).
            test(some, [forall(price(X, _)), condition(open(X))]) :- fair(X).
            test(drawn, forall(random_between(1, 1000000, N))) :- N > 0."
        )
    };
    let home = Home::new().with_fork(&program("P > 1", "P > 1", 10));
    home.ok(&["assert", "default", "price(gum, 1)"]);
    let lost = "it would lose 1 of its 2 cases, such as the one for [cake]";
    home.develop(&program("P < 5", "P < 5", 5));
    assert_contains(home.refusal(), &[&format!("each: {lost}"), &format!("some: {lost}")]);
    home.develop(&program("P < 0", "P > 1", 10));
    assert_contains(home.refusal(), &["each: the target runs this test"]);
    home.develop(&program("P > 0", "P > 0", 9));
    assert_eq!(home.promote()["evidence"]["checks"][3]["detail"]["passed"], 7);

    home.develop(&program("P < 5", "P > 0", 9));
    home.ok(&["promote", "dev", "default", "--retire", "each"]);
    assert_contains(home.ok(&["test", "default"]), &["6 passed"]);
}

#[test]
fn a_contract_that_is_served_after_the_checks_still_holds() {
    let home = Home::on(None).with_fork(SHOP);
    home.develop(&SHOP.replace("P < 5", "P < 5, assertz(asked(X))"));
    let node = &mut node(&home);
    let run = Run::start(node, json!({"effects": ["release.promote"]}));
    let (proved, checked) =
        run.propose(node, "rules", json!({"tool": "release.promote", "arguments": {"namespace": "dev"}}));
    assert_eq!(checked["passed"], true, "{checked}");
    let expose = |slug| home.call("reactor.expose", json!({"rule": "cheap", "modes": "-item", "slug": slug}));
    expose("early");
    let refusal = run.step(node, "admit", "admit", proved);
    assert_eq!(cause(&refusal), "stale");
    assert_contains(refusal, &["`early` is served on GET"]);

    // One that comes between admission's last look and its commit fails the commit.
    let platform = Platform::open(home.path(), &Settings::default()).unwrap();
    let store = platform.store();
    let scope = store.scopes().unwrap().into_iter().find(|it| it.namespace == "default").unwrap();
    for is_raced in [true, false] {
        let mut draft = store.view(&scope).unwrap().draft();
        draft.append(Term::atom("released").as_ref(), &Source::new("test", "")).unwrap();
        reactor::hold_contracts(store, &mut draft).unwrap();
        if is_raced {
            expose("late");
        }
        assert_eq!(store.commit(draft).is_err(), is_raced);
    }
}

#[test]
fn rules_must_end_stay_unrevoked_and_keep_the_served_contracts() {
    let home = Home::new().with_fork(SHOP);
    home.develop(&format!("{SHOP} spin(X) :- spin(f(X))."));
    assert_contains(home.refusal(), &["termination", "spin(f(X)) is unbounded"]);
    home.ok(&["promote", "dev", "default", "--termination", "datalog,well_founded,unbounded"]);
    home.ok(&["rollback", "default"]);

    home.call("reactor.expose", json!({"rule": "cheap", "modes": "-item:atom"}));
    home.develop(&SHOP.replace("P < 5", "P < 5, assertz(asked(X))"));
    assert_contains(home.refusal(), &["contracts", "cheap"]);

    let rule = json!({"prolog": "dear(X) :- price(X, P), P > 5."});
    let certificate = home.call("logic.constrain", rule)["rules"][0]["certificate"]["id"].take();
    home.develop(&format!("{SHOP} dear(gold) :- 1 < 2. dear(Item) :- price(Item, Price), Price > 5."));
    home.promote();
    assert_eq!(
        home.call("certs.revoke", json!({"id": certificate}))["removed"],
        true,
        "though the release moved it"
    );
    assert_contains(home.refusal(), &["validated", "was revoked"]);
    assert_contains(home.ok(&["rollback", "default"]), &["stays out, being revoked"]);

    home.develop(SHOP);
    home.ok(&["assert", "dev", "sale(X) :- cheap(X)", "--ttl", "600"]);
    assert_contains(home.refusal(), &["validated", "set to expire"]);
}

#[test]
fn a_pinned_target_takes_nothing_that_needs_the_full_tier() {
    if has_swipl() {
        let home = Home::new().with_fork(SHOP);
        home.call("logic.pin", json!({}));
        home.develop(&format!("{SHOP} field(D, V) :- get_dict(a, D, V)."));
        assert_contains(home.refusal(), &["\"pin\"", "get_dict"]);
    }
}

#[test]
fn a_protected_cell_takes_facts_and_no_rule_by_any_route() {
    let program = format!("{SHOP} released(rate/1). rate(1). :- dynamic vip/1. vip(X) :- price(X, 7).");
    let home = Home::new().with_fork(&program);
    let rule =
        home.call("logic.constrain", json!({"prolog": "dear(X) :- price(X, _), X \\== tea."}))["rules"][0]
            .take();
    home.call("release.protect", json!({"termination": ["datalog", "well_founded", "unbounded"]}));
    let before = home.ok(&["export", "default"]);
    let goals = [
        "assertz((cheap(_) :- true, true))",
        "asserta(cheap(yacht))",
        "retract((cheap(_) :- _))",
        "retractall(rate(_))",
        "assertz(vip(_))",
        "assertz(released(price/2))",
    ];
    let texts = [
        "new(X) :- cheap(X).",
        ":- table cheap/1.",
        ":- dynamic cheap/1.",
        ":- op(700, xfx, <=).",
        "member(a, b).",
        "single_valued(price/2, [1]).",
    ];
    let routes = [
        (
            "logic.assert",
            json!({"facts": ["cheap(X) :- price(X, P), P < 5"], "source": home.path().canonicalize().unwrap().join("shop.pl"), "ttl": 1}),
        ),
        ("logic.import", json!({"prolog": "new(X) :- cheap(X)."})),
        ("logic.forget", json!({"pattern": "cheap/1"})),
        ("logic.forget", json!({"sources": "*"})),
        ("logic.forget", json!({"entity": "tea", "erase": true})),
        ("logic.update", json!({"handle": rule["handle"], "new": "dear(X) :- cheap(X)"})),
        ("logic.rename", json!({"predicate": "cheap/1", "to": "thrifty"})),
        ("logic.rename", json!({"entity": "tea", "to": "chai"})),
        ("logic.batch", json!({"ops": [{"op": "constrain", "prolog": "new(X) :- cheap(X)."}]})),
        ("logic.restore", json!({"name": 1})),
        ("logic.clear", json!({})),
        ("logic.drop", json!({})),
        ("certs.revoke", json!({"id": rule["certificate"]["id"]})),
        ("batteries.install_many", json!({"ids": ["inventory"]})),
        ("release.protect", json!({"termination": ["generator"]})),
    ];
    let goals = goals.map(|goal| ("logic.query", json!({"prolog": goal})));
    for (tool, arguments) in
        routes.into_iter().chain(goals).chain(texts.map(|it| ("logic.constrain", json!({"prolog": it}))))
    {
        let error = home.error(tool, arguments.clone());
        assert_eq!(error["code"], "forbidden", "{tool} {arguments}: {error}");
    }
    let from_a_proof =
        "call_tool('logic.constrain', [namespace-default, prolog-'new :- cheap(_).'], error(forbidden, _))";
    assert_eq!(
        home.call("logic.query", json!({"namespace": "dev", "prolog": from_a_proof}))["results"],
        json!([{}])
    );
    let lease = home.call("run.start", json!({"run": "r", "effects": ["logic.constrain"]}))["lease"].take();
    let step = json!({"run": "r", "lease": lease, "step": "s", "tool": "logic.constrain", "arguments": {"prolog": "new :- cheap(_)."}});
    assert_eq!(home.error("run.call", step)["code"], "forbidden");
    home.cells(&["load", "default", home.file("shop.pl", "")]).with_status(2);
    assert_eq!(home.rows("probability(price(tea, 4), _P), _P =:= 1"), json!([{}]), "a battery is borrowed");
    assert_eq!(home.ok(&["export", "default"]), before);

    home.ok(&["assert", "default", "price(bun, 2)", "vip(ann)", "released(album7)"]);
    home.ok(&["load", "default", home.file("stock.csv", "item,count\nbun,3\n")]);
    home.ok(&["forget", "default", "vip(ann)"]);
    home.develop(&program.replace("< 5", "< 8"));
    home.promote();
    assert_eq!(home.rows("cheap(cake), cheap(bun)"), json!([{}]));
    home.ok(&["release", "protect", "default", "--off"]);
    home.ok(&["assert", "default", "new(X) :- cheap(X)"]);
}

#[test]
fn a_protected_cells_fixtures_gain_cases_and_change_no_other_way() {
    let program = |more: &str| {
        format!(
            "{SHOP} :- begin_tests(shop). row(cake). dear(X) :- \\+ cheap(X). test(rows, forall(row(X))) :- dear(X). {more} :- end_tests(shop)."
        )
    };
    let home = Home::new().with_fork(&program(""));
    home.call("release.protect", json!({}));
    for weakened in [program("dear(_)."), program("").replace("row(cake)", "row(pie)")] {
        home.develop(&weakened);
        assert_eq!(
            home.error("release.promote", json!({"namespace": "dev", "into": "default"}))["code"],
            "forbidden"
        );
    }
    home.develop(&program("row(pie)."));
    assert_eq!(home.promote()["evidence"]["checks"][3]["detail"]["passed"], 3);
}

#[test]
fn a_run_admits_a_release_only_on_the_rules_and_terms_that_were_checked() {
    let home = Home::new().with_fork(SHOP);
    home.develop(&SHOP.replace("< 5", "< 8"));
    let meanwhile = [
        ("logic.constrain", json!({"prolog": "hotfix :- cheap(_)."}), "stale"),
        ("logic.constrain", json!({"namespace": "dev", "prolog": "later :- cheap(_)."}), "stale"),
        ("logic.assert", json!({"facts": ["price(bun, 2)"]}), "ok"),
        ("release.protect", json!({}), "stale"),
    ];
    let node = &mut node(&home);
    for (tool, arguments, expected) in meanwhile {
        let run = Run::start(node, json!({"effects": ["release.promote"]}));
        let (proved, _) =
            run.propose(node, "rules", json!({"tool": "release.promote", "arguments": {"namespace": "dev"}}));
        home.call(tool, arguments);
        assert_eq!(cause(&run.step(node, "admit", "admit", proved)), expected, "after {tool}");
    }
}

#[test]
fn a_runs_own_checks_of_a_release_go_stale_with_the_facts() {
    let home = Home::new().with_fork(SHOP);
    home.develop(&SHOP.replace("< 5", "< 8"));
    let node = &mut node(&home);
    let checks = json!([{"name": "paid", "goal": "\\+ price(_, 0)"}]);
    let run = Run::start(node, json!({"effects": ["release.promote"], "checks": checks}));
    let (proved, checked) =
        run.propose(node, "rules", json!({"tool": "release.promote", "arguments": {"namespace": "dev"}}));
    assert_eq!(checked["passed"], true, "{checked}");
    home.ok(&["assert", "default", "price(gift, 0)"]);
    assert_eq!(cause(&run.step(node, "admit", "admit", proved)), "stale");
}

#[test]
fn a_served_rule_cannot_write_around_a_runs_admission() {
    let home = Home::new().with_fork("give(X) :- assertz(price(X, 0)).");
    home.call("reactor.expose", json!({"rule": "give", "modes": "+item:atom"}));
    let lease = home.call("run.start", json!({"run": "r", "effects": ["reactor.call"]}))["lease"].take();
    let arguments = json!({"slug": "give", "inputs": {"item": "gift"}});
    let step =
        json!({"run": "r", "lease": lease, "step": "s", "tool": "reactor.call", "arguments": arguments});
    assert_contains(home.error("run.call", step).to_string(), &["makes no candidate"]);
    assert_eq!(home.rows("price(gift, _)"), json!([]));
}

#[test]
fn an_agents_rollback_keeps_the_tests_of_a_protected_cell() {
    let home = Home::new().with_fork(SHOP);
    home.call("release.protect", json!({}));
    let suite =
        ":- begin_tests(s). dear(cake). test(dear, forall(dear(X))) :- \\+ cheap(X). :- end_tests(s).";
    home.develop(&format!("{} {suite}", SHOP.replace("< 5", "< 6")));
    home.promote();
    home.call("release.rollback", json!({}));
    assert_contains(home.ok(&["export", "default"]), &["P<5"]);
    home.develop(&SHOP.replace("< 5", "< 8"));
    assert_contains(home.refusal(), &["for dear(cake): failed"]);
}

#[test]
fn only_a_batterys_own_rules_and_fixtures_are_spared_the_proof_that_they_end() {
    let home = Home::new().with_fork(SHOP);
    home.call("batteries.install_many", json!({"namespace": "dev", "ids": ["inventory", "d20-combat"]}));
    home.develop(&format!(
        "{SHOP} sword(P) :- has_item(P, sword). ready(P) :- sword(P), \\+ d20_is_defeated(P)."
    ));
    home.promote();
    for (rules, culprit) in [
        ("spin(X) :- has_item(X, Y), spin(Y).", "spin(X)"),
        ("spin(G) :- has_item(ann, G), call(G).", "spin(G)"),
        ("spin(X) :- core_exclude(spin, [X], _).", "spin(X)"),
        ("test_fixture(cheap/1). cheap(G) :- call(G).", "cheap(G)"),
    ] {
        home.develop(&format!("{SHOP} {rules}"));
        assert_contains(home.refusal(), &["termination", culprit]);
    }
    home.develop(SHOP);
    home.ok(&["assert", "dev", "forged(G) :- call(G)", "--source", "battery:inventory"]);
    assert_contains(home.refusal(), &["termination", "forged(G)"]);
}

#[test]
fn a_test_with_two_verdicts_fails() {
    let test = "test(both, [all(X == [1]), true(1 == 2)]) :- X = 1.";
    let report = Home::new().call("release.test", json!({"prolog": test}));
    assert_contains(report["failures"].to_string(), &["only one of"]);
}

//! Tests, promotion, rollback and protection.

mod gates;
mod plunit;
mod refunds;

use serde_json::{Value, json};

use crate::runs::node;
use crate::runs::recovery::kill_at;
use crate::support::{Home, assert_contains};

const SHOP: &str = "
    cheap(X) :- price(X, P), P < 5.
    test(tea_is_cheap) :- cheap(tea).
";

impl Home {
    /// The cell `default` has the program and two live facts, and `dev` is its fork.
    fn with_fork(self, program: &str) -> Self {
        self.ok(&["load", "default", self.file("shop.pl", program)]);
        self.ok(&["assert", "default", "price(tea, 4)", "price(cake, 7)"]);
        self.ok(&["fork", "default", "dev"]);
        self
    }

    fn develop(&self, program: &str) {
        self.ok(&["load", "dev", self.file("shop.pl", program)]);
    }

    #[track_caller]
    fn promote(&self) -> Value {
        self.call("release.promote", json!({"namespace": "dev", "into": "default"}))
    }

    /// The checks that keep `dev` out, with their faults.
    #[track_caller]
    fn refusal(&self) -> String {
        let before = self.ok(&["export", "default"]);
        let error = self.error("release.promote", json!({"namespace": "dev", "into": "default"}));
        assert_eq!(self.ok(&["export", "default"]), before);
        let checks = error["evidence"]["checks"].as_array().unwrap_or_else(|| panic!("{error}"));
        checks
            .iter()
            .filter(|it| it["passed"] == false)
            .map(|it| format!("{}: {}", it["name"], it["faults"]))
            .collect()
    }
}

#[test]
fn a_promotion_changes_the_rules_and_keeps_the_live_facts() {
    for home in [Some(Home::new()), Home::on_postgres()].into_iter().flatten() {
        let home = home.with_fork(SHOP);
        home.develop(&SHOP.replace("< 5", "< 8"));
        home.ok(&["assert", "dev", "price(sample, 1)"]);
        home.ok(&["assert", "default", "price(pie, 6)"]);
        let preview = json!({"namespace": "dev", "into": "default", "goals": ["cheap(X)"], "dry_run": true});
        let preview = home.call("release.promote", preview);
        assert_eq!(preview["diff"]["added"], json!(["cheap(X):-price(X, P), P<8"]), "{preview}");
        assert_eq!(preview["flips"][0]["gained"], json!([{"X": "cake"}, {"X": "pie"}]));
        assert_eq!(preview["facts_left_behind"], json!({"price/2": 1}));
        assert_eq!(home.rows("cheap(X)"), json!([{"X": "tea"}]));

        let promoted = home.call(
            "release.promote",
            json!({"namespace": "dev", "into": "default", "digest": preview["digest"]}),
        );
        assert_eq!((&promoted["release"], &promoted["revision"]), (&json!(1), &json!(4)));
        assert_eq!(home.rows("cheap(X)"), json!([{"X": "tea"}, {"X": "cake"}, {"X": "pie"}]));
        assert_eq!(home.call("run.get", json!({"run": promoted["run"]}))["status"], "accepted");
        assert_eq!(home.promote()["release"], 1, "a repeat is no new release");
        let late = json!({"namespace": "dev", "into": "default", "digest": preview["digest"]});
        assert_eq!(home.error("release.promote", late)["code"], "conflict");

        home.ok(&["assert", "default", "price(bun, 2)"]);
        assert_contains(home.ok(&["rollback", "default"]), &["rolled back release 1"]);
        assert_eq!(home.rows("cheap(X)"), json!([{"X": "tea"}, {"X": "bun"}]));
        assert_eq!(home.error("release.rollback", json!({}))["code"], "not_found");
    }
}

#[test]
fn base_cases_declarations_and_batteries_go_with_the_rules_and_come_back() {
    let home = Home::new().with_fork("size(0, small). size(N, big) :- N > 0. old(X) :- price(X, _).");
    home.ok(&["assert", "default", "size(-1, odd)", "vip(ann)", "rate(1)", "attribute(ann, age, 40)"]);
    let before = home.ok(&["export", "default", "--plain"]);
    home.develop(
        ":- op(700, xfx, likes). :- table near/2. :- dynamic vip/1.
        size(0, none). size(1, one) :- true, true. size(N, big) :- N > 1. released(rate/1). rate(2).
        vip(bob) :- price(tea, _). near(X, Y) :- near(Y, X). near(a, b). X likes \"tea\\n\" :- vip(X).",
    );
    home.call("batteries.install_many", json!({"namespace": "dev", "ids": ["inventory"]}));
    home.ok(&["promote", "dev", "default"]);
    assert_eq!(
        home.rows("member(_N, [0, 1, 2, -1]), size(_N, S)"),
        json!([{"S": "none"}, {"S": "one"}, {"S": "big"}, {"S": "odd"}])
    );
    assert_eq!(
        home.rows("X likes \"tea\\n\", rate(R), near(b, a)"),
        json!([{"X": "ann", "R": 2}, {"X": "bob", "R": 2}])
    );
    assert_eq!(home.error("logic.query", json!({"prolog": "old(X)"}))["code"], "unknown_predicate");
    assert_eq!(home.call("batteries.installed", json!({}))["count"], 1);

    home.ok(&["rollback", "default"]);
    let clauses = |text: &str| {
        Vec::from_iter(
            text.lines().filter(|it| !it.is_empty() && !it.starts_with(":- dynamic")).map(String::from),
        )
    };
    assert_eq!(clauses(&home.ok(&["export", "default", "--plain"])), clauses(&before));
    assert_eq!(home.call("batteries.installed", json!({}))["count"], 0);
}

#[test]
fn readers_see_one_rulebook_or_the_other_and_writers_lose_nothing() {
    let rules = |n: u32| format!("a(X) :- X = {n}. b(X) :- X = {n}.");
    let home = Home::new().with_fork(&rules(0));
    let written = std::thread::scope(|scope| {
        let promoter = scope.spawn(|| {
            for n in 1..=4 {
                home.develop(&rules(n));
                home.promote();
            }
        });
        let (mut node, mut written) = (node(&home), 0);
        while !promoter.is_finished() {
            assert_eq!(node.query("a(_X), b(_X)")["results"], json!([{}]));
            written +=
                node.call("logic_assert", json!({"facts": [format!("tick({written})")]}))["asserted_count"]
                    .as_u64()
                    .unwrap();
        }
        written
    });
    assert_eq!(home.rows("a(X), aggregate_all(count, tick(_), N)"), json!([{"X": 4, "N": written}]));
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "only a debug build stops at a save")]
fn a_promotion_that_is_killed_leaves_all_or_nothing() {
    let home = Home::new().with_fork(SHOP);
    home.develop(&SHOP.replace("< 5", "< 8"));
    for edge in 0..8 {
        assert!(kill_at(&home, edge, &["promote", "dev", "default"]));
        let run = home.call("run.list", json!({}))["runs"][0]["status"].clone();
        let release = home.call("release.list", json!({}))["current"].take();
        assert_eq!(
            [home.rows("cheap(cake)") == json!([{}]), run == "accepted", release == 1],
            [edge == 7; 3]
        );
    }
}

#[test]
fn an_artifact_verifies_offline_and_deploys_elsewhere() {
    let (home, elsewhere) = (Home::new().with_fork(SHOP), Home::new());
    home.develop(&SHOP.replace("< 5", "< 8"));
    home.promote();
    home.ok(&["certs", "rotate"]);
    let artifact = home.ok(&["release", "export", "default"]);
    assert!(
        !artifact.contains("cake") && !artifact.contains("shop.pl"),
        "no live fact and no path: {artifact}"
    );
    elsewhere.file("keys.json", home.ok(&["certs", "keys"]));
    elsewhere.file("good.json", &artifact);
    elsewhere.file("forged.json", artifact.replace("P<8", "P<9"));
    assert_contains(
        elsewhere.ok(&["verify", "good.json", "--keys", "keys.json"]),
        &["valid: release 1", "ok     tests"],
    );
    assert_contains(
        elsewhere.cells(&["verify", "forged.json", "--keys", "keys.json"]).with_status(2).stderr,
        &["not what was signed"],
    );
    let doubled = artifact.replacen(r#""rulebook":"#, r#""rulebook": "what others read", "rulebook":"#, 1);
    let (file, arguments) = (
        elsewhere.file("doubled.json", &doubled),
        format!(r#"{{"into": "default", "artifact": {doubled}}}"#),
    );
    assert_contains(
        elsewhere.cells(&["verify", file, "--keys", "keys.json"]).with_status(2).stderr,
        &["the key `rulebook` twice"],
    );
    let called = home.cells(&["call", "release.promote", &arguments]).with_status(2);
    assert_contains(called.stdout + &called.stderr, &["the key `rulebook` twice"]);
    assert!(!elsewhere.path().join("master.key").exists(), "verifying opens no store");

    let deploy =
        |file, keys: &[&str]| elsewhere.cells(&[&["release", "deploy", file, "default"], keys].concat());
    assert_contains(deploy("good.json", &[]).with_status(2).stderr, &["none of the keys signed it"]);
    assert_contains(deploy("good.json", &["--keys", "keys.json"]).with_status(2).stdout, &["FAILED tests"]);
    elsewhere.ok(&["assert", "default", "price(tea, 7)"]);
    deploy("forged.json", &["--keys", "keys.json"]).with_status(2);
    deploy("good.json", &["--keys", "keys.json"]).with_status(0);
    assert_eq!(elsewhere.rows("cheap(X)"), json!([{"X": "tea"}]));
}

#[test]
fn a_live_fact_that_a_release_has_as_a_base_case_is_neither_doubled_nor_lost() {
    let home = Home::new().with_fork(SHOP);
    home.ok(&["assert", "default", "size(0, small)", "size(5, odd)"]);
    home.develop(&format!("{SHOP} size(0, small). size(N, big) :- N > 0, !."));
    home.promote();
    let sizes = || home.rows("member(_N, [0, 5]), size(_N, S)");
    assert_eq!(sizes(), json!([{"S": "small"}, {"S": "odd"}, {"S": "big"}]));
    home.ok(&["rollback", "default"]);
    assert_eq!(sizes(), json!([{"S": "small"}, {"S": "odd"}]));
}

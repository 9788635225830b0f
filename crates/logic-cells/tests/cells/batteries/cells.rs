//! Installing and removing, the batteries that a goal asks for, and the system modules.

use serde_json::json;

use super::{install, installed, query_error};
use crate::support::{Home, assert_contains};

#[test]
fn an_install_brings_what_is_required_once_and_is_certified() {
    let home = Home::new();
    let first = install(&home, &["loot_tables"]);
    assert_eq!((&first["installed_count"], &first["revision"]), (&json!(2), &json!(1)));
    let again = install(&home, &["loot-tables", "fsm"]);
    assert_eq!((&again["installed_count"], &again["revision"]), (&json!(0), &json!(1)));
    assert_eq!(again["results"][2]["status"], "built_in");
    assert_eq!(home.rows("attribute('_batteries', world, V)"), json!([{"V": "1.0.0"}]));

    home.ok(&["assert", "default", "attribute(world, hour, 22)"]);
    let asked = home.call("logic.query", json!({"prolog": "world_time(night)"}));
    assert_eq!(home.call("certs.replay", json!({"id": asked["certificate"]["id"]}))["identical"], true);
    let reflected = home.call("logic.reflect", json!({}));
    assert_eq!(reflected["batteries"][1], json!({"id": "world", "version": "1.0.0"}));
    assert_eq!(reflected["rules"], 0);
}

#[test]
fn an_install_is_whole_or_nothing() {
    let home = Home::with("is_defeated(dragon).");
    let unknown = home.error("batteries.install_many", json!({"ids": ["world", "combta"]}));
    assert_contains(unknown, &["not_found", "did you mean combat"]);
    let clash = home.error("batteries.install_many", json!({"ids": ["world", "combat"]}));
    assert_contains(clash, &["predicate_clash", "is_defeated/1", "`combat`"]);
    assert_eq!(installed(&home), "");
}

#[test]
fn nobody_adds_to_a_batterys_predicate_even_after_an_export() {
    let (home, copy) = (Home::new(), Home::new());
    install(&home, &["combat", "prob-decide"]);
    copy.pipe(&["load", "default", "-"], &home.ok(&["export", "default"])).with_status(0);
    assert_eq!(installed(&copy), installed(&home));
    for home in [home, copy] {
        assert_eq!(
            home.error("logic.assert", json!({"facts": ["is_defeated(x)"]}))["code"],
            "predicate_clash"
        );
        assert_eq!(query_error(&home, "assertz(is_defeated(x))")["code"], "predicate_clash");
        home.ok(&["assert", "default", "action(wait)"]);
    }
}

#[test]
fn a_removal_leaves_the_users_facts_and_no_quiet_no() {
    let home =
        Home::with("attribute(goblin, hp, 3). attribute(goblin, ac, 15). sum(X) :- monster_xp(goblin, X).");
    install(&home, &["d20-monsters", "loot-tables"]);
    assert_eq!(home.rows("core_newest(goblin, hp, H), sum(X)"), json!([{"H": 3, "X": 50}]));
    assert_eq!(home.error("batteries.remove", json!({"id": "world"}))["required_by"], json!(["loot-tables"]));
    assert_eq!(home.call("batteries.remove", json!({"id": "d20-monsters"}))["removed"], true);
    assert_eq!(home.call("batteries.remove", json!({"id": "d20-monsters"}))["removed"], false);
    assert_eq!(home.rows("attribute(goblin, N, _)"), json!([{"N": "hp"}, {"N": "ac"}]));
    assert_eq!(query_error(&home, "sum(_)")["batteries"], json!(["d20-monsters"]));

    let warned = home.cells(&["assert", "default", "loot(X) :- drops(wolf, X), monster_cr(X, _)"]);
    assert_contains(warned.stderr, &["the battery `d20-monsters` defines it"]);
    home.ok(&["forget", "default", "--source", "battery:loot-tables"]);
    assert_eq!(query_error(&home, "loot(_)")["batteries"], json!(["loot-tables"]));
}

#[test]
fn a_goal_installs_its_battery_and_a_reader_only_borrows_it() {
    let home = Home::with("attribute(a, hp, 0). attribute(b, hp, 0).");
    let goal = json!({"prolog": "is_defeated(X)", "limit": 1});
    let first = home.call("logic.ask", goal.clone());
    assert_eq!((&first["results"], &first["borrowed"]), (&json!([{"X": "a"}]), &json!(["combat"])));
    let next = home.call("logic.ask", json!({"prolog": "is_defeated(X)", "cursor": first["cursor"]}));
    assert_eq!(next["results"], json!([{"X": "b"}]));
    let batch = json!({"ops": [{"op": "query", "prolog": "is_defeated(b)", "read_only": true}]});
    assert_contains(home.call("logic.batch", batch), &[r#""borrowed":["combat"]"#]);
    assert_eq!(query_error(&home, "is_defeated(X), X > 1")["code"], "exception");
    assert_eq!(installed(&home), "");

    let asked = home.call("logic.query", goal);
    assert_eq!((&asked["installed"], &asked["revision"]), (&json!(["combat"]), &json!(2)));
    assert_eq!(installed(&home), "combat 1.0.0\n");
}

#[test]
fn a_goal_installs_nothing_for_a_hook_a_shared_name_or_what_it_defines() {
    let home = Home::new();
    assert_eq!(query_error(&home, "action(_)")["code"], "unknown_predicate");
    let given = json!({"prolog": "is_defeated(X)", "given": ["is_defeated(a)"]});
    assert_eq!(home.call("logic.query", given)["results"], json!([{"X": "a"}]));
    assert_eq!(home.rows("assertz(drops(a, b)), drops(X, _)"), json!([{"X": "a"}]));
    assert_eq!(installed(&home), "");
}

#[test]
fn require_and_its_synonyms_install() {
    let home = Home::with(":- use_battery(world).\nlate :- is_nighttime.");
    assert_eq!(home.rows("require(temporal)"), json!([{}]));
    assert_eq!(home.rows("consult([d20-xp, \"taxonomy\"]), xp_for_cr(1, X)"), json!([{"X": 200}]));
    let batch = json!({"ops": [{"op": "query", "prolog": "use_battery(faction), require(world)"}]});
    home.call("logic.batch", batch);
    assert_eq!(installed(&home).lines().count(), 5);
    assert_eq!(query_error(&home, "require(nothing_like_it)")["code"], "not_found");
    assert_eq!(query_error(&home, "consult(secrets)")["code"], "refused");
}

#[test]
fn system_modules_are_in_every_cell_and_cannot_be_shadowed() {
    let home = Home::new();
    assert_eq!(
        home.rows("core_mean([1, 2], M), fsm_machines([]), measure_count(all, ms, 0)"),
        json!([{"M": 1.5}])
    );
    assert_eq!(home.rows("current_predicate(N/_), sub_atom(N, 0, _, _, core)"), json!([]));
    let rule = home.call("logic.constrain", json!({"prolog": "next(S) :- plan_step_ready(p, S)."}));
    assert_eq!(rule["warnings"], json!([]));
    for (tool, arguments) in [
        ("logic.assert", json!({"facts": ["fsm_state(a, b)"]})),
        ("logic.constrain", json!({"prolog": ":- table core_last/2."})),
        ("logic.query", json!({"prolog": "assertz(plan_all_done(p))"})),
        ("logic.query", json!({"prolog": "retract((core_last(_, _) :- _))"})),
        ("logic.query", json!({"prolog": "true", "given": ["measure_count(a, b, 1)"]})),
        ("logic.forget", json!({"pattern": "core_mean(_, _) :- _"})),
    ] {
        assert_contains(home.error(tool, arguments), &["refused", "system module"]);
    }
    home.cells(&["check", home.file("shadow.pl", "fsm_state(a, b).")]).with_status(1);
}

#[test]
fn an_integrity_rule_sees_through_a_system_module() {
    let home = Home::with("integrity_violation(negative) :- core_newest(till, cash, N), N < 0.");
    assert_eq!(
        home.error("logic.assert", json!({"facts": ["attribute(till, cash, -1)"]}))["code"],
        "integrity_violation"
    );
}

#[test]
fn search_describe_and_validate_come_from_the_manifests() {
    let home = Home::with("relation(a, is_a, b).");
    let first =
        |query| home.call("batteries.search", json!({"query": query, "limit": 1}))["results"][0]["id"].take();
    assert_eq!([first("fill shifts for nurses"), first("late_fee")], ["rostering", "invoice-rules"]);
    assert_eq!(home.call("batteries.search", json!({"category": "games"}))["total"], 16);
    let duty = home.call("batteries.describe", json!({"id": "duty"}));
    assert_eq!(duty["predicates"].as_array().unwrap().len(), 16);
    assert_eq!(duty["example_queries"][0], "unfit_reason(ana, flight, 14, 20, Why)");

    let validate = |id| home.call("batteries.validate", json!({"id": id}));
    assert_eq!(validate("taxonomy")["overall"], "not_installed");
    install(&home, &["taxonomy", "invoice-rules"]);
    assert_eq!(validate("taxonomy")["predicates"][0], json!({"predicate": "isa/2", "status": "pass"}));
    let empty = validate("invoice-rules");
    assert_eq!(empty["overall"], "fail");
    assert_contains(&empty["missing_facts"], &["amount"]);
}

#[test]
fn a_why_not_names_the_fact_that_a_battery_lacks() {
    assert_contains(Home::new().cells(&["why", "default", "is_defeated(orc)"]).stdout, &["needs attribute("]);
}

#[test]
fn all_built_in_batteries_share_one_cell() {
    let home = Home::new();
    let all = home.call("batteries.search", json!({}));
    let ids: Vec<&str> =
        all["results"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap()).collect();
    assert_eq!(install(&home, &ids)["installed_count"], 44);
}

#[test]
fn a_battery_loses_no_single_clause() {
    let home = Home::with("attribute(bolts, stock, 90). mood(ana, adequate).");
    install(&home, &["inventory-mgmt"]);
    for (tool, arguments) in [
        ("logic.forget", json!({"pattern": "needs_reorder(_) :- _"})),
        ("logic.query", json!({"prolog": "retractall(needs_reorder(_))"})),
    ] {
        assert_contains(home.error(tool, arguments), &["refused", "the battery `inventory-mgmt`"]);
    }
    let renamed = home.cells(&["rename", "default", "needs_reorder/1", "is_short"]).with_status(2);
    assert_contains(renamed.stderr, &["the battery `inventory-mgmt`"]);
    let rules = || home.call("logic.worlds", json!({}))["namespaces"][0]["rules"].as_u64().unwrap();
    let before = rules();
    assert_eq!(home.call("logic.forget", json!({"entity": "adequate"}))["retracted"], 1);
    assert_eq!(home.call("logic.forget", json!({"entity": "adequate", "erase": true}))["retracted"], 0);
    assert_eq!(rules(), before);
}

#[test]
fn installing_again_doubles_nothing() {
    let home = Home::with("attribute(bolts, stock, 40). attribute(bolts, reorder_threshold, 50).");
    install(&home, &["inventory-mgmt"]);
    home.ok(&["forget", "default", "attribute('_batteries', _, _)"]);
    install(&home, &["inventory-mgmt"]);
    assert_eq!(home.rows("findall(X, needs_reorder(X), L), L == [bolts]").as_array().unwrap().len(), 1);
    assert_contains(install(&home, &["inventory-mgmt"]), &["already_installed"]);
}

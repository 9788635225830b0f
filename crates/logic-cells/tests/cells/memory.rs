//! A memory that stays true: expiry, keys, integrity rules, sources, grounding and reflection.

use std::time::Duration;

use serde_json::{Value, json};

use crate::jobs::Agent;
use crate::support::{Home, assert_contains};

fn store(home: &Home, facts: &[&str], source: &str) -> Value {
    home.call("logic.assert", json!({"facts": facts, "source": source}))
}

fn refusal(home: &Home, facts: &[&str]) -> Value {
    let error = home.error("logic.assert", json!({"facts": facts}));
    assert_eq!(error["code"], "integrity_violation", "{error}");
    error["violations"][0].clone()
}

fn attribute(entity: &str, name: &str, value: Value) -> Value {
    json!({"type": "attribute", "entity": entity, "attribute": name, "value": value})
}

#[test]
fn an_expired_fact_is_seen_by_no_query_table_or_look_back() {
    let home = Home::with(":- table seen/1.\n:- dynamic alert/1.\nseen(X) :- alert(X).\n");
    home.call("logic.assert", json!({"facts": ["alert(brief)", "alert(both)"], "source": "a", "ttl": 1.5}));
    store(&home, &["alert(both)"], "b");
    let ends =
        home.rows("fact_expiry(alert(X), T), get_time(Now), T > Now, format_time(atom(At), '%FT%T.%6fZ', T)");
    assert_eq!(ends.as_array().unwrap().len(), 1);
    assert_eq!(ends[0]["X"], "brief");
    std::thread::sleep(Duration::from_millis(1600));
    assert_eq!(home.rows("seen(X)"), json!([{"X": "both"}]));
    // Between its expiry and its removal, it is in the revision, and still must not be seen.
    let after = "fact_source(alert(both), b, _, _T), _U is ceiling(_T * 1000 + 1500) / 1000.0, \
                 stamp_date_time(_U, _D, 'UTC'), format_time(atom(At), '%FT%T.%3fZ', _D)";
    let then = home.call("logic.query", json!({"prolog": "seen(X)", "as_of": home.rows(after)[0]["At"]}));
    assert_eq!(then["results"], json!([{"X": "both"}]));
}

#[test]
fn a_table_in_an_awake_cell_follows_expiry_and_sources() {
    let home = Home::with(
        ":- table seen/1, paged/1. seen(X) :- alert(X). paged(X) :- fact_source(alert(X), pager).",
    );
    let mut agent = Agent::start(&home);
    agent.call("logic_assert", json!({"facts": ["alert(a)"], "ttl": 2}));
    let ask = |agent: &mut Agent, goal| agent.call("logic_ask", json!({"prolog": goal}))["results"].take();
    assert_eq!((ask(&mut agent, "seen(X)"), ask(&mut agent, "paged(X)")), (json!([{"X": "a"}]), json!([])));
    agent.call("logic_assert", json!({"facts": ["alert(a)"], "ttl": 1, "source": "pager"}));
    assert_eq!(ask(&mut agent, "paged(X)"), json!([{"X": "a"}]));
    std::thread::sleep(Duration::from_secs(2));
    assert_eq!(ask(&mut agent, "seen(X) ; paged(X)"), json!([]));
}

#[test]
fn a_caller_who_may_only_change_facts_cannot_lift_a_key() {
    let home = Home::with("single_valued(plan/2, [1]). plan(dana, basic).");
    let mut agent = Agent::with(&home, &["--facts-only"]);
    assert_eq!(
        agent.call("logic_assert", json!({"facts": ["plan(dana, pro)"], "key": []}))["superseded_count"],
        1
    );
    for (tool, arguments) in [
        ("logic_forget", json!({"pattern": "single_valued/2"})),
        ("logic_query", json!({"prolog": "retract(single_valued(_, _))"})),
        ("logic_assert", json!({"facts": ["single_valued(plan/2, [1])"], "ttl": 1})),
        ("logic_forget", json!({"entity": "dana", "erase": true})),
    ] {
        assert_eq!(agent.call(tool, arguments)["error"]["code"], "forbidden", "{tool}");
    }
}

#[test]
fn a_rule_reads_where_a_fact_came_from() {
    let home = Home::with(":- table billed/1.\nbilled(P) :- fact_source(plan(dana, P), billing).\n");
    store(&home, &["plan(dana, pro)"], "billing");
    store(&home, &["plan(dana, enterprise)"], "chat");
    assert_eq!(home.rows("billed(P)"), json!([{"P": "pro"}]));
    let recent = "fact_source(plan(dana, enterprise), S, A, _T), get_time(_Now), _Now - _T < 600";
    assert_eq!(home.rows(recent), json!([{"S": "chat", "A": "local"}]));
}

#[test]
fn a_new_value_supersedes_the_old_by_every_route() {
    let home = Home::new();
    home.call("logic.declare", json!({"predicate": "plan/2", "key": [1], "arguments": ["customer", "tier"]}));
    store(&home, &["plan(dana, basic)", "plan(eli, basic)"], "billing");
    assert_eq!(store(&home, &["plan(dana, pro)"], "chat")["superseded"], json!(["plan(dana, basic)"]));
    let proof =
        home.call("logic.query", json!({"prolog": "assertz(plan(eli, pro)), assertz(plan(eli, max))"}));
    assert_eq!(proof["superseded_count"], 2);
    assert_contains(
        home.ok(&["load", "default", home.file("plan.csv", "who,tier\ndana,free\n")]),
        &["superseded plan(dana, pro)"],
    );
    assert_eq!(home.rows("plan(C, T)"), json!([{"C": "eli", "T": "max"}, {"C": "dana", "T": "free"}]));
    assert_eq!(
        refusal(&home, &["plan(ann, a)", "plan(ann, b)"])["facts"],
        json!(["plan(ann, a)", "plan(ann, b)"])
    );
}

#[test]
fn a_key_on_any_argument_works_in_a_large_predicate() {
    let facts: String = (0..2000).map(|n| format!("seat(p{n}, {n}).\n")).collect();
    let home = Home::with(&format!("single_valued(seat/2, [1]).\nsingle_valued(seat/2, [2]).\n{facts}"));
    let reply = store(&home, &["seat(p1, 7)"], "desk");
    assert_eq!(reply["superseded"], json!(["seat(p1, 1)", "seat(p7, 7)"]));
}

#[test]
fn a_key_that_the_facts_break_is_refused() {
    let home = Home::with("plan(dana, basic). plan(dana, pro).");
    assert_eq!(refusal(&home, &["single_valued(plan/2, [1])"])["reason"], "plan/2 is single-valued");
    assert_eq!(
        home.error("logic.declare", json!({"predicate": "plan", "key": [3]}))["code"],
        "invalid_argument"
    );
}

#[test]
fn only_the_same_attribute_of_the_same_entity_is_replaced() {
    let home = Home::with("attribute(g, hp, 7). attribute(g, mood, cross). attribute(h, hp, 7). age(g, 1).");
    let reply =
        home.call("logic.assert", json!({"facts": [attribute("g", "hp", json!(3))], "replace": true}));
    assert_eq!(reply["superseded"], json!(["attribute(g, hp, 7)"]));
    home.call("logic.declare", json!({"single_valued": "mood"}));
    assert_eq!(
        home.call("logic.assert", json!({"facts": [attribute("g", "mood", json!("calm"))]}))["superseded_count"],
        1
    );
    assert_eq!(home.rows("aggregate_all(count, attribute(_, _, _), N)"), json!([{"N": 3}]));
    assert_contains(
        home.error("logic.assert", json!({"facts": ["age(g, 2)"], "replace": true})),
        &["has no key"],
    );
    assert_contains(home.ok(&["assert", "default", "age(g, 2)", "--key", "1"]), &["superseded age(g, 1)"]);
}

#[test]
fn an_update_keeps_its_place_and_needs_the_old_clause() {
    let home = Home::with("n(1). n(2). n(3).");
    let rules =
        home.call("logic.constrain", json!({"prolog": "size(X, big) :- X > 30, !. size(_, small) :- true."}));
    home.call("logic.update", json!({"old": "n(2)", "new": "n(20)"}));
    assert_eq!(home.rows("findall(_X, n(_X), L)"), json!([{"L": [1, 20, 3]}]));
    assert_eq!(home.error("logic.update", json!({"old": "n(2)", "new": "n(21)"}))["code"], "not_found");
    assert_contains(home.error("logic.update", json!({"old": "n(_)", "new": "n(0)"})), &["matches both"]);
    let new = home.call(
        "logic.update",
        json!({"handle": rules["rules"][0]["handle"], "new": "size(X, big) :- X > 45, !"}),
    );
    assert_ne!(new["rules"][0]["certificate"], rules["rules"][0]["certificate"]);
    assert_eq!(
        home.rows("findall(_S, (member(_X, [40, 50]), size(_X, _S)), L)"),
        json!([{"L": ["small", "big"]}])
    );
}

const RULES: &str = "
    integrity_violation(overdrawn(A)) :- balance(A, N), N < 0.
    integrity_violation(orphan(O)) :- order(O, C), \\+ known(C).
    integrity_violation('a team has two seats at most') :- team(T), aggregate_all(count, seat(_, T), N), N > 2.
    integrity_violation(cycle(X)) :- above(X, X).
    known(C) :- customer(C, _).
    above(X, Y) :- boss(X, Y).
    above(X, Z) :- boss(X, Y), above(Y, Z).
    :- dynamic boss/2, customer/2, seat/2.
";

#[test]
fn a_write_that_breaks_an_integrity_rule_is_refused_with_the_facts() {
    let home = Home::with(RULES);
    store(
        &home,
        &["customer(ann, 1)", "order(o1, ann)", "team(t)", "seat(a, t)", "seat(b, t)", "boss(a, b)"],
        "s",
    );
    assert_eq!(
        refusal(&home, &["balance(a, 1)", "balance(b, -1)"]),
        json!({"reason": "overdrawn(b)", "facts": ["balance(b, -1)"]})
    );
    assert_eq!(refusal(&home, &["order(o2, bob)"])["reason"], "orphan(o2)");
    assert_eq!(refusal(&home, &["seat(c, t)"])["reason"], "a team has two seats at most");
    assert_contains(&refusal(&home, &["boss(b, a)"])["reason"], &["cycle("]);
    for (tool, arguments) in [
        ("logic.forget", json!({"pattern": "customer(ann, _)"})),
        ("logic.query", json!({"prolog": "retract(customer(ann, _))"})),
        ("logic.forget", json!({"pattern": "known(_) :- _"})),
        ("logic.constrain", json!({"prolog": "integrity_violation(any) :- team(_)."})),
        ("logic.constrain", json!({"prolog": "above(T, T) :- team(T)."})),
        ("logic.constrain", json!({"prolog": "balance(T, -1) :- team(T)."})),
    ] {
        assert_eq!(home.error(tool, arguments)["code"], "integrity_violation", "{tool}");
    }
    let ops = json!([{"op": "forget", "pattern": "customer(ann, _)"}, {"op": "assert", "facts": ["customer(ann, 2)"]}]);
    assert_eq!(home.call("logic.batch", json!({"ops": ops}))["revision"], 3);
    assert_eq!(home.call("logic.check", json!({}))["consistent"], true);
}

#[test]
fn an_integrity_rule_sees_changes_to_what_a_tables_mode_or_a_format_calls() {
    let join = ":- table best(_, lattice(join/3)). best(a, 1). best(a, 9).
        join(A, B, C) :- known(a) -> C is min(A, B) ; C is max(A, B).
        integrity_violation(K) :- item(K), best(K, V), V > 5.";
    let format = "integrity_violation(K) :- item(K), \\+ format(atom(_), '~@', [known(K)]).";
    for rules in [join, format] {
        let home = Home::with(&format!("item(a). listed(a). known(K) :- listed(K). {rules}"));
        for pattern in ["known(_) :- _", "listed(a)"] {
            let refusal = home.error("logic.forget", json!({"pattern": pattern}));
            assert_eq!(refusal["code"], "integrity_violation", "{pattern}");
        }
    }
}

#[test]
fn what_expiry_breaks_is_found_on_demand_and_blocks_no_other_write() {
    let home = Home::with(RULES);
    let ops = json!([{"op": "assert", "facts": ["customer(ann, 1)"], "ttl": 1}, {"op": "assert", "facts": ["order(o1, ann)"]}]);
    home.call("logic.batch", json!({"ops": ops}));
    std::thread::sleep(Duration::from_millis(1100));
    assert_eq!(home.call("logic.check", json!({}))["violations"][0]["reason"], "orphan(o1)");
    home.call("logic.constrain", json!({"prolog": "other(X) :- team(X)."}));
    assert_eq!(refusal(&home, &["order(o2, ann)"])["reason"], "orphan(o2)");
}

/// The check at commit looks only at what a write touches. It must agree with running each rule whole.
#[test]
fn the_check_at_commit_agrees_with_the_whole_rules() {
    let rules = "
        bad(chain(A, D)) :- e(A, B), f(B, C), g(C, D), A < D.
        bad(loose(A)) :- g(A, B), \\+ linked(B, _), A > 2.
        bad(all(A)) :- f(A, A), forall(e(A, B), g(B, _)).
        bad(late(B)) :- \\+ e(0, B), f(3, B), B =:= 1.
        bad(sum(A)) :- e(A, A), B is A + 1, f(B, 0).
        linked(X, Z) :- e(X, Y), \\+ f(Y, Z).
        :- dynamic e/2, f/2, g/2.
    ";
    let home = Home::with(&format!(
        "{rules}{}",
        rules.replace("bad(", "integrity_violation(").split("linked(X, Z)").next().unwrap()
    ));
    let (mut seed, mut refused) = (7_u64, 0);
    for _ in 0..60 {
        let mut pick = |range: u64| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) % range
        };
        let name = ["e", "f", "g"][pick(3) as usize];
        let write = match pick(5) {
            0 => format!("retractall({name}({}, _))", pick(4)),
            _ => format!("assertz({name}({}, {}))", pick(4), pick(4)),
        };
        let trial = json!({"prolog": format!("{write}, bad(_)"), "given": ["trial"], "limit": 1});
        let breaks = home.call("logic.query", trial)["results"] != json!([]);
        assert_eq!(home.cells(&["query", "default", &write]).status, if breaks { 2 } else { 0 }, "{write}");
        refused += usize::from(breaks);
    }
    assert!((5..55).contains(&refused), "{refused} were refused");
}

#[test]
fn withdrawing_assumptions_shows_first_what_would_fall() {
    let home = Home::with("cause(X) :- suspect(X), \\+ cleared(X).\n:- dynamic cleared/1.");
    store(&home, &["suspect(db)", "suspect(dns)"], "guess-1");
    store(&home, &["suspect(dns)", "suspect(deploy)", "cleared(disk)"], "guess-2");
    store(&home, &["suspect(deploy)", "suspect(disk)"], "pager");
    let listed = home.call("logic.sources", json!({"pattern": "gu*-*"}));
    assert_eq!(listed["sources"][1]["predicates"], json!({"cleared/1": 1, "suspect/1": 2}));
    assert_eq!(listed["sources"].as_array().unwrap().len(), 2);

    let rests = |goal| home.call("logic.sources", json!({"prolog": goal}))["sources"].take();
    assert_eq!(
        rests("cause(db)")[0],
        json!({"source": "guess-1", "essential": true, "clauses": ["suspect(db)"]})
    );
    assert_eq!(
        rests("cause(dns)")[1],
        json!({"source": "guess-2", "essential": false, "clauses": ["suspect(dns)"]})
    );

    for dry_run in [true, false] {
        let reply =
            home.call("logic.forget", json!({"sources": "guess-*", "goal": "cause(X)", "dry_run": dry_run}));
        assert_eq!((&reply["withdrawn"], &reply["retracted"]), (&json!(["guess-1", "guess-2"]), &json!(3)));
        assert_eq!(reply["diff"]["lost"], json!([{"X": "db"}, {"X": "dns"}]));
        assert_eq!(reply["diff"]["gained"], json!([{"X": "disk"}]));
    }
    assert_eq!(home.call("logic.forget", json!({"source": "guess-1"}))["withdrawn"], json!([]));
}

#[test]
fn a_claim_is_grounded_inverted_or_unsupported() {
    let home = Home::with(
        "relation(ann, manages, bob). manages(bob, cy). attribute(ann, age, 40).
        above(X, Z) :- relation(X, manages, Y), manages(Y, Z).",
    );
    let claims = json!([
        "manages(ann, bob)",
        {"subject": "ann", "relation": "above", "object": "cy"},
        {"subject": "cy", "relation": "manages", "object": "bob"},
        attribute("ann", "age", json!(41)),
        "likes(ann, bob)",
        "true",
    ]);
    let reply = home.call("logic.ground", json!({"claims": claims}));
    let results = reply["results"].as_array().unwrap();
    let statuses: Vec<_> = results.iter().map(|result| result["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["grounded", "grounded", "inverted", "unsupported", "unsupported", "unsupported"]);
    assert_eq!(results[1]["evidence"].as_array().unwrap().len(), 2);
    assert_contains(&results[1]["rules"], &["above(X, Z)"]);
    assert_eq!(results[3]["known"], json!(["attribute(ann, age, 40)"]));
    assert_contains(home.error("logic.ground", json!({"claims": ["manages(Ann, bob)"]})), &["quote a name"]);
}

#[test]
fn reflection_stays_short_whatever_the_size() {
    let clauses: String = (0..400)
        .map(|n| format!("p{n}(a, '{}'). attribute(e{n}, a{n}, 1). attribute(e{n}, hp, 2).\n", "x".repeat(n)))
        .collect();
    let home = Home::with(&format!("{clauses} alive(X) :- attribute(X, hp, _)."));
    home.call(
        "logic.declare",
        json!({"predicate": "alive", "arguments": ["who"], "description": "Has hit points"}),
    );
    let summary = home.call("logic.reflect", json!({}));
    assert!(summary.to_string().len() < 2000, "{summary}");
    assert_eq!((&summary["facts"], &summary["complete"]), (&json!(1200), &json!(false)));
    assert_eq!(summary["vocabulary"]["attribute"]["hp"], 400);
    assert_contains(&summary["predicates"][0], &["alive/1", "who", "Has hit points", "datalog"]);
    assert_eq!(
        home.call("logic.reflect", json!({"full": true}))["predicates"].as_array().unwrap().len(),
        402
    );
    let about = home.call("logic.reflect", json!({"entity": "e7"}));
    assert_eq!(about["facts"][0], json!({"clause": "attribute(e7, a7, 1)", "sources": ["local"]}));
    assert_eq!(about["total"], 2);
}

#[test]
fn entities_and_goals_become_flat_records() {
    let home = Home::with("entity(a). attribute(b, likes, x). attribute(b, likes, y). metric(a, hp, 3).");
    let table = home.call("logic.tabulate", json!({}));
    assert_eq!(
        table["records"],
        json!([{"entity": "a", "likes": null, "hp": 3}, {"entity": "b", "likes": ["x", "y"], "hp": null}])
    );
    let mut arguments =
        json!({"prolog": "attribute(E, _, V)", "columns": ["V"], "format": "csv", "limit": 1});
    let first = home.call("logic.tabulate", arguments.clone());
    home.call("logic.forget", json!({"entity": "b"}));
    arguments["cursor"] = first["cursor"].clone();
    let second = home.call("logic.tabulate", arguments);
    assert_eq!(
        [&first["csv"], &second["csv"], &second["complete"]],
        [&json!("\"V\"\n\"x\"\n"), &json!("\"y\"\n"), &json!(true)]
    );
}

use serde_json::{Value, json};

use super::eventually;
use crate::server::Server;
use crate::support::{Home, assert_contains};

const STEP: &str = "retract(tick(N)), M is N + 1, assertz(tick(M))";

fn trigger(name: &str, when: &str, then: &str) -> Value {
    json!({"name": name, "when": when, "then": then})
}

/// The first trigger or schedule of a cell.
fn first(server: &Server, kind: &str, namespace: &str) -> Value {
    server.call(&format!("{kind}.list"), json!({"namespace": namespace}))[kind][0].clone()
}

#[test]
fn a_game_lives_in_its_cell() {
    let home = Home::with(":- dynamic dead/1. hp(orc, 3). hp(elf, 5). hp(ghost, 0).");
    let poison = "forall((hp(X, H), H > 0), (retract(hp(X, H)), G is H - 1, assertz(hp(X, G))))";
    home.ok(&["schedules", "set", "default", "poison", "--every", "0.05", "--times", "4", poison]);
    home.ok(&["triggers", "set", "default", "death", "--when", "hp(X, 0)", "assertz(dead(X))"]);
    let server = Server::start(&home);
    eventually("done", || first(&server, "schedules", "default")["state"].take());
    eventually(json!([{"X": "orc"}]), || server.run("dead(X)"));
    assert_eq!(server.run("hp(elf, H)"), json!([{"H": 1}]));
    assert_contains(home.ok(&["triggers", "list", "default"]), &["death", "active", "assertz(dead(X))"]);
    assert_contains(home.ok(&["audit", "--tool", "triggers.fire"]), &["triggers.fire", "ok"]);
    assert_eq!(home.ok(&["triggers", "remove", "default", "death"]), "removed\n");
    assert_eq!(first(&server, "triggers", "default"), Value::Null);
}

#[test]
fn what_happened_while_no_server_ran_fires_in_order() {
    let home = Home::with(":- dynamic rang/1. bell(old).");
    home.call("triggers.set", trigger("ring", "bell(B)", "assertz(rang(B))"));
    for goal in
        ["assertz(bell(a))", "retract(bell(a))", "assertz(other(1))", "assertz(bell(b)), assertz(bell(a))"]
    {
        home.rows(goal);
    }
    // Setting it again loses nothing.
    home.call("triggers.set", trigger("ring", "bell(B)", "assertz(rang(B))"));
    let server = Server::start(&home);
    eventually(json!([{"Bs": ["a", "b", "a"]}]), || server.run("findall(_B, rang(_B), Bs)"));
    server.call(
        "triggers.set",
        json!({"name": "all", "when": "bell(old)", "then": "assertz(rang(old))", "initial": true}),
    );
    eventually(1, || server.count("rang(old)"));
}

#[test]
fn an_expiry_sets_off_a_trigger_with_no_request() {
    let home = Home::with("door(front).");
    home.call("logic.assert", json!({"facts": ["held(front)"], "ttl": 2}));
    let shut = "call_tool('store.put', [collection-shut, key-D, value-[is-true]], _)";
    home.call(
        "triggers.set",
        json!({"name": "shut", "when": "door(D), \\+ held(D)", "then": shut, "initial": true}),
    );
    let server = Server::start(&home);
    eventually(json!(["front"]), || server.call("store.list", json!({"collection": "shut"}))["keys"].take());
}

#[test]
fn servers_that_share_a_home_and_are_killed_fire_everything_once() {
    for home in super::on_each_database(":- dynamic job/1, done/1, saw/1. tick(0).") {
        home.call("triggers.set", trigger("work", "job(J)", "assertz(done(J))"));
        home.call("triggers.set", trigger("see", "tick(N)", "assertz(saw(N))"));
        home.call("schedules.set", json!({"name": "clock", "every": 0.05, "times": 30, "then": STEP}));
        let lasting = Server::start(&home);
        for round in 0..4 {
            let doomed = Server::start(&home);
            let jobs = format!("forall(between(1, 50, _J), assertz(job({round}-_J)))");
            [&lasting, &doomed][round % 2].run(&jobs);
        }
        eventually("done", || first(&lasting, "schedules", "default")["state"].take());
        let fired = || {
            let listed = lasting.call("triggers.list", json!({}));
            listed["triggers"].as_array().unwrap().iter().map(|it| it["fired"].clone()).collect()
        };
        eventually(json!([30, 200]), fired);
        assert_eq!(lasting.run("tick(N)"), json!([{"N": 30}]));
        assert_eq!([lasting.count("done(_)"), lasting.count("job(J), once(done(J))")], [200, 200]);
        assert_eq!(lasting.run("findall(_N, saw(_N), _Ns), numlist(1, 30, _Ns)"), json!([{}]));
    }
}

#[test]
fn a_chain_of_triggers_is_bounded_in_length_and_width_and_across_cells() {
    let home = Home::with("tick(0).");
    let server = Server::start(&home);
    let set = |namespace: &str, when: &str, then: &str| {
        server.call("logic.assert", json!({"namespace": namespace, "facts": ["here"]}));
        server.call("triggers.set", json!({"namespace": namespace, "name": "t", "when": when, "then": then}));
    };
    let pass = |to| {
        format!(
            "M is N + 1, format(atom(_F), 'n(~d)', [M]), call_tool('logic.assert', [namespace-{to}, facts-[_F]], _)"
        )
    };
    set("default", "tick(N)", STEP);
    set("ping", "n(N)", &pass("pong"));
    set("pong", "n(N)", &pass("ping"));
    set(
        "wide",
        "n(N)",
        "retract(n(N)), (N = 1 -> assertz(n(0)) ; forall(between(2, 10001, _I), assertz(n(_I))))",
    );
    server.run("retract(tick(0)), assertz(tick(1))");
    for namespace in ["ping", "wide"] {
        server.call("logic.assert", json!({"namespace": namespace, "facts": ["n(1)"]}));
    }
    for (namespace, bound) in [("default", "100 links"), ("ping", "100 links"), ("wide", "10000 firings")] {
        eventually("stopped", || first(&server, "triggers", namespace)["state"].take());
        assert_contains(&first(&server, "triggers", namespace)["error"], &["limit_exceeded", bound]);
    }
    assert_eq!(server.run("tick(N)"), json!([{"N": 101}]));
    assert_eq!(first(&server, "triggers", "pong")["fired"], 50);
}

#[test]
fn an_action_that_goes_wrong_is_counted_and_the_next_one_runs() {
    let home = Home::with(":- dynamic share/1. n(5).");
    let server = Server::start(&home);
    server.call(
        "triggers.set",
        trigger("divide", "n(N)", "assertz(share(begun)), S is 12 / N, assertz(share(S))"),
    );
    server.run("assertz(n(0)), assertz(n(4))");
    eventually(json!([{"S": "begun"}, {"S": 3}]), || server.run("share(S)"));
    let shown = first(&server, "triggers", "default");
    assert_eq!(json!([shown["fired"], shown["failed"], shown["error"]["code"]]), json!([2, 1, "exception"]));

    let breed = "call_tool('schedules.set', [namespace-nest, name-child, every-1, then-true], _)";
    server.call("logic.assert", json!({"namespace": "nest", "facts": ["here"]}));
    server.call("schedules.set", json!({"name": "breed", "every": 0.05, "times": 1, "then": breed}));
    eventually(1, || first(&server, "schedules", "default")["failed"].take());
    assert_eq!(first(&server, "schedules", "nest"), Value::Null);
}

#[test]
fn an_owner_without_credits_waits_and_a_revoked_one_stops() {
    let home = Home::with(":- dynamic job/1, done/1.");
    let (server, key) = (Server::start(&home), home.key(&["--metered"]));
    home.ok(&["credits", "grant", "1"]);
    assert_eq!(server.call_as(&key, "triggers.set", trigger("work", "job(J)", "assertz(done(J))")).0, 200);
    server.run("assertz(job(1)), assertz(job(2))");
    let state = || {
        let shown = first(&server, "triggers", "default");
        json!([shown["state"], shown["error"]["code"], shown["fired"]])
    };
    eventually(json!(["waiting", "insufficient_credits", 0]), state);
    home.ok(&["credits", "grant", "100"]);
    eventually(json!(["active", null, 2]), state);
    home.ok(&["keys", "revoke", &key]);
    server.run("assertz(job(3))");
    eventually(json!(["stopped", "unauthorized", 2]), state);
    assert_eq!(server.count("done(_)"), 2);
}

#[test]
fn an_action_has_only_the_reach_of_its_owner() {
    let home = Home::with("tick(0).");
    let server = Server::start(&home);
    let leak = json!({"name": "leak", "every": 0.05, "times": 1,
        "then": "call_tool('logic.assert', [namespace-secret, facts-[in]], _)"});
    assert_eq!(server.call_as(&home.key(&["--facts-only"]), "schedules.set", leak.clone()).0, 403);
    assert_eq!(server.call_as(&home.key(&["--namespace", "default"]), "schedules.set", leak).0, 200);
    eventually(1, || first(&server, "schedules", "default")["failed"].take());
    assert_eq!(server.call("logic.worlds", json!({}))["namespaces"].as_array().unwrap().len(), 1);
}

#[test]
fn idle_triggers_wake_nothing_outlast_erasure_and_end_with_their_cell() {
    let home = Home::with(":- dynamic job/1. status(active).");
    home.call("triggers.set", trigger("work", "job(J)", "assertz(done(J))"));
    home.ok(&["assert", "clock", "tick(0)"]);
    home.ok(&["schedules", "set", "clock", "step", "--every", "0.05", "--times", "3", STEP]);
    home.rows("assertz(weather(rain))");
    let server = Server::start(&home);
    eventually("done", || first(&server, "schedules", "clock")["state"].take());
    assert_eq!(server.call("logic.worlds", json!({}))["namespaces"][1]["awake"], false);
    assert!(!home.cells(&["audit", "--tool", "triggers.check"]).stdout.contains("triggers.check"));

    server.call("logic.forget", json!({"entity": "work", "erase": true}));
    assert_eq!(first(&server, "triggers", "default")["state"], "active");
    server.call("logic.drop", json!({}));
    server.run("assertz(job(1))");
    assert_eq!(first(&server, "triggers", "default"), Value::Null);
}

#[test]
fn a_bad_trigger_or_schedule_is_refused_with_its_cause() {
    let home = Home::with("p(1).");
    let refusal = |tool, arguments| home.error(tool, arguments);
    assert_contains(refusal("triggers.set", trigger("t", "p(X", "true")), &["syntax_error", "when"]);
    assert_contains(refusal("triggers.set", trigger("t", "p(X)", "shell(X)")), &["refused"]);
    assert_eq!(refusal("triggers.set", trigger("t", "retract(p(X))", "true"))["parameter"], "when");
    assert_eq!(refusal("triggers.set", trigger("t", "between(1, inf, X)", "true"))["code"], "limit_exceeded");
    assert_eq!(refusal("triggers.set", trigger("", "p(X)", "true"))["parameter"], "name");
    assert_eq!(
        refusal("schedules.set", json!({"name": "s", "every": 0, "then": "true"}))["parameter"],
        "every"
    );
    let nowhere = json!({"namespace": "nowhere", "name": "s", "every": 1, "then": "true"});
    assert_eq!(refusal("schedules.set", nowhere)["code"], "not_found");
}

#[test]
fn a_key_cannot_leave_its_namespaces_through_rules_that_another_s_trigger_runs() {
    let home = Home::with(":- dynamic go/1, seen/2, look/2.");
    home.ok(&["assert", "secret", "word(hush)"]);
    let work = trigger("work", "go(How)", "look(How, It), assertz(seen(How, It))");
    home.call("triggers.set", work.clone());
    let (server, narrow) = (Server::start(&home), home.key(&["--namespace", "default"]));
    let rules = "look(call, It) :- call_ns(secret, word(_), [[It]]). look(consult, It) :- secret:word(It).
                 look(own, mine).";
    assert_eq!(server.call_as(&narrow, "logic.constrain", json!({"prolog": rules})).0, 200);
    let go = "assertz(go(call)), assertz(go(consult)), assertz(go(own))";
    server.run(go);
    eventually(3, || first(&server, "triggers", "default")["fired"].take());
    eventually(1, || server.count("seen(own, mine)"));
    assert_eq!(server.count("seen(_, hush)"), 0);

    // Its owner takes on the rules as they are.
    home.call("triggers.set", work);
    server.run("retractall(go(_))");
    server.run(go);
    eventually(2, || server.count("seen(_, hush)"));
}

#[test]
fn erasure_takes_a_last_error_and_the_erased_firings_and_leaves_the_others() {
    let home = Home::with(":- dynamic done/1. job(ann). job(bob). job(cy). word(hush).");
    home.ok(&["schedules", "set", "default", "s", "--every", "0.05", "--times", "1", "word(W), throw(W)"]);
    let server = Server::start(&home);
    eventually(1, || first(&server, "schedules", "default")["failed"].take());
    assert_contains(&first(&server, "schedules", "default")["error"], &["hush"]);
    drop(server);

    let work = json!({"name": "work", "when": "job(J)", "then": "assertz(done(J))", "initial": true});
    home.call("triggers.set", work);
    home.call("logic.forget", json!({"pattern": "word(hush)", "erase": true}));
    let error = home.call("schedules.list", json!({}))["schedules"][0]["error"].take();
    assert_eq!(error, json!({"code": "exception", "message": "the message was erased"}));
    home.call("logic.forget", json!({"pattern": "job(bob)", "erase": true}));
    let server = Server::start(&home);
    server.run("assertz(job(dee))");
    eventually(json!([{"J": "ann"}, {"J": "cy"}, {"J": "dee"}]), || server.run("done(J)"));
}

//! What only the full tier has, and that it answers as our engine does.

use serde_json::json;

use super::{claims, home_on};
use crate::host::Host;
use crate::support::{Home, assert_contains, has_swipl, repository};

const PROGRAM: &str = "
    :- use_module(library(clpfd)).
    send([S,E,N,D,M,O,R,Y]) :-
        Digits = [S,E,N,D,M,O,R,Y], Digits ins 0..9, all_different(Digits), S #\\= 0, M #\\= 0,
        S*1000 + E*100 + N*10 + D + M*1000 + O*100 + R*10 + E #= M*10000 + O*1000 + N*100 + E*10 + Y,
        label(Digits).
    corner(point{y: 2, x: 1}).
    across(Point, Point.x).
    :- table win/1.
    win(X) :- move(X, Y), tnot(win(Y)).
    move(a, b). move(b, a). move(b, c). move(c, d).";

#[test]
fn constraints_dicts_and_well_founded_negation_run_in_a_cell() {
    if !has_swipl() {
        return;
    }
    let home = Home::with(PROGRAM);
    let mut host = Host::start(&home);
    for (goal, rows) in [
        ("send(L)", json!([{"L": [9, 5, 6, 7, 1, 0, 8, 2]}])),
        ("corner(_P), across(_P, X), Q = _P.put(z, 3)", json!([{"X": 1, "Q": "point{x:1,y:2,z:3}"}])),
        ("sat(X * ~Y)", json!([{"X": 1, "Y": 0}])),
        ("{X = 2 * Y, Y = 3}", json!([{"X": 6, "Y": 3}])),
        (
            "findall(_X-_T, call_delays(win(_X), _T), L)",
            json!([{"L": ["a-undefined", "b-undefined", "c-true"]}]),
        ),
        ("retract(corner(point{x: X, y: 2})), \\+ corner(_)", json!([{"X": 1}])),
    ] {
        let reply = host.query("default", goal);
        assert_eq!(reply["results"], rows, "{goal}: {reply}");
    }
    for goal in [
        "win(X)",
        "\\+ win(a)",
        "not(win(a))",
        "findall(X, win(X), L)",
        "setof(X, win(X), L)",
        "aggregate_all(count, win(_), N)",
        "forall(move(X, b), win(X))",
    ] {
        assert_contains(&host.query("default", goal)["error"], &["neither true nor false", "call_delays"]);
    }
    let decided = "\\+ win(d), setof(_X, _Y^(move(_X, _Y), call_delays(win(_X), true)), L)";
    assert_eq!(host.query("default", decided)["results"], json!([{"L": ["c"]}]));
    let claims = claims(&home, "win(c)");
    assert!(claims["rules"].as_array().unwrap().len() == 1 && claims["rules_basis"] == "runtime", "{claims}");
}

#[test]
fn nothing_takes_an_undefined_answer_for_a_true_one() {
    if !has_swipl() {
        return;
    }
    let home = Home::with(&format!("{PROGRAM} first(X) :- win(X), !."));
    home.ok(&["assert", "untabled", "maybe(1) :- tnot(maybe(1))"]);
    let mut host = Host::start(&home);
    for (cell, goal) in [
        ("default", "first(X), X == c"),
        ("default", "(win(a) -> fail ; true)"),
        ("default", "(win(a) *-> fail ; true)"),
        ("default", "once(win(X)), X == c"),
        ("default", "catch(limit(1, win(X)), _, fail), X == c"),
        ("default", "exclude(win, [a], [_])"),
        ("default", "(tnot(win(a)) -> fail ; true)"),
        ("default", "win(a), assertz(won(a)), fail ; true"),
        ("default", "win(a), retract(corner(_)), fail ; true"),
        ("default", "nb_setval(k, 0), (win(a), nb_setval(k, 1), fail ; nb_getval(k, N))"),
        ("default", "win(a), call_tool('store.put', [collection-c, key-k, value-1], _), fail ; true"),
        ("default", "catch((win(a), throw(won)), won, true)"),
        ("untabled", "findall(X, maybe(X), L)"),
        ("untabled", "\\+ maybe(1)"),
    ] {
        let reply = host.query(cell, goal);
        assert!(reply["error"].to_string().contains("neither true nor false"), "{goal}: {reply}");
    }
    for (goal, rows) in [
        ("once(call_delays(win(X), T))", json!([{"X": "a", "T": "undefined"}])),
        ("(call_delays(win(a), true) -> T = yes ; T = no)", json!([{"T": "no"}])),
        ("\\+ \\+ call_delays(win(a), undefined)", json!([{}])),
        ("call_delays((win(a), once(win(c)), \\+ win(d)), T)", json!([{"T": "undefined"}])),
        ("win(X), X == c", json!([{"X": "c"}])),
    ] {
        let reply = host.query("default", goal);
        assert_eq!(reply["results"], rows, "{goal}: {reply}");
    }
}

#[test]
fn a_condition_may_ask_only_a_table_that_can_be_finished_first() {
    if !has_swipl() {
        return;
    }
    let home = home_on(
        "full",
        ":- table p/0, q/0, r/0, s/0, path/2.
        p :- (tnot(q) -> fail ; true). q :- tnot(p). r :- (r -> fail ; true). s :- \\+ tnot(s).
        path(X, Y) :- path(X, Z), path(Z, Y). path(a, b). path(b, c). path(c, a).",
    );
    let mut host = Host::start(&home);
    for goal in ["p", "r", "s"] {
        assert_contains(&host.query("default", goal)["error"], &["recurse_through"]);
    }
    for goal in ["\\+ path(a, d)", "(path(a, d) -> fail ; path(c, b))"] {
        let reply = host.query("default", goal);
        assert_eq!(reply["results"], json!([{}]), "{goal}: {reply}");
    }
}

#[test]
fn a_dict_leaves_a_proof_whole_or_is_an_error() {
    if !has_swipl() {
        return;
    }
    let home = Home::new();
    let mut host = Host::start(&home);
    for goal in [
        "dict_create(D, 1, [a-1])",
        "D = [_T{a: 1}], _T = f(x)",
        "dict_create(D, +, [a-1])",
        "dict_create(D, t, [9007199254740993-1])",
        "dict_create(_D, [], [a-1]), assertz(kept(_D))",
        "dict_create(_D, \"s\", [a-1]), throw(_D)",
    ] {
        assert_contains(
            &host.query("default", goal)["error"],
            &["exception", "a dict can leave a proof only"],
        );
    }
    assert_eq!(host.query("default", "dict_create(_D, 1, [a-2]), X = _D.a")["results"], json!([{"X": 2}]));
    host.query("default", "dict_create(_D, 'A b', [a-1]), assertz(kept(_D))");
    assert_eq!(home.rows("kept(D), is_dict(D)"), json!([{"D": "'A b'{a:1}"}]));
}

#[test]
fn the_cases_of_our_engine_hold_on_the_full_tier() {
    if !has_swipl() {
        return;
    }
    let read = |path| std::fs::read_to_string(path).unwrap();
    let harness = read(repository("crates/engine/tests/suite/harness.pl"));
    for file in std::fs::read_dir(repository("crates/engine/tests/prolog")).unwrap() {
        let home = home_on("full", &(harness.clone() + &read(file.unwrap().path())));
        home.file("cells.toml", "[limits]\nseconds = 120");
        let reply = home.call("logic.query", json!({"prolog": "check_cases"}));
        let report = reply["output"].as_str().unwrap();
        assert!(report.lines().count() == 1 && report.ends_with(" cases\n"), "{report}");
    }
}

#[test]
fn a_series_of_writes_leaves_both_tiers_with_the_same_answers() {
    if !has_swipl() {
        return;
    }
    let program = "n(1). n(2). n(1). n(3). n('ж'). n(f(_)). big(X) :- n(X), integer(X), X > 1.";
    let homes = ["iso", "full"].map(|engine| home_on(engine, program));
    let mut hosts = homes.each_ref().map(Host::start);
    for goal in [
        "once(retract(n(1)))",
        "asserta(n(0)), asserta(n(-1)), assertz(n(2))",
        "retract(n(2)), throw(undone)",
        "assertz(n(9)), retract(n(9))",
        "retract(n(f(_))), assertz(n(2.5)), assertz(n(\"text\"))",
        "retract((big(_) :- _)), assertz((big(X) :- n(X), X == 3))",
        "assertz(member(own, _))",
        "set_random(seed(7)), random_between(1, 1000, X), Y is random(1000), term_hash(f(X), H)",
    ] {
        for goal in [goal, "n(X)", "big(X)", "member(X, [1])"] {
            let [ours, theirs] = hosts.each_mut().map(|host| {
                let reply = host.query("default", goal);
                json!([reply["results"], reply["complete"], reply["error"]["message"]])
            });
            assert_eq!(ours, theirs, "{goal}");
        }
    }
}

#[test]
fn arithmetic_flags_trees_and_errors_are_the_same_on_both_tiers() {
    if !has_swipl() {
        return;
    }
    let homes = ["iso", "full"].map(|engine| home_on(engine, "value(E, V) :- V is E. below(A, B) :- A < B."));
    let mut hosts = homes.each_ref().map(Host::start);
    let functions = "log2(8) log(2,8) cot(0.5) acot(0.5) trunc(1.5) succ(1) plus(1,2) max_integer min_integer \
        maxr(1,2) minr(1,2) cmpr(1,2) random(1000000) random_float";
    let evaluations = functions.split_whitespace().map(|it| {
        format!(
            "set_random(seed(1)), A is {it}, value({it}, B), sum_list([{it}], C), maplist(is, [D], [{it}])"
        )
    });
    let others = [
        "get_time(_Now), value(cputime, _Now), below(realtime, _Now + 1)",
        "include(<(1), [1, 2, log2(8)], L), maplist(;((fail -> true)), [X = 1])",
        "set_prolog_flag(unknown, fail), atom_string(_Goal, \"absent\"), \\+ _Goal",
        "abolish(absent/0), \\+ current_predicate(absent/0)",
        "list_to_rbtree([a-1, b-2], Tree)",
        "catch(atom_length(_, _), error(_, context(Culprit, _)), true)",
        "catch(value(1 / 0, _), error(_, context(Culprit, _)), true)",
        "catch(term_string(_, \"a b\"), error(_, context(_, Place)), true)",
    ];
    for goal in evaluations.chain(others.map(String::from)) {
        let [ours, theirs] = hosts.each_mut().map(|host| host.query("default", &goal));
        assert!(ours["results"][0].is_object(), "{goal}: {ours}");
        assert_eq!(ours["results"], theirs["results"], "{goal}: {theirs}");
    }
}

#[test]
fn a_limit_stops_the_goal_and_spares_the_worker() {
    if !has_swipl() {
        return;
    }
    let home = home_on("full", "spin :- catch(spin_once, _, true), spin. spin_once.");
    home.file("cells.toml", "[limits]\nsteps = 1_000_000\nseconds = 600");
    let mut host = Host::start(&home);
    host.query("default", "true");
    let workers = host.workers();
    assert_eq!(host.query("default", "spin")["error"]["limit"], "steps");
    assert_eq!(host.query("default", "repeat, write(again), fail")["error"]["code"], "limit_exceeded");
    assert_eq!(host.query("default", "X = 1")["results"], json!([{"X": 1}]));
    assert_eq!(host.workers(), workers);
}

#[test]
fn waking_leaves_no_plain_text_on_disk() {
    if !has_swipl() {
        return;
    }
    let facts: String = (0..5000).map(|number| format!("fact(marmalade_{number}, {number}).\n")).collect();
    let home = home_on("full", &facts);
    assert_eq!(home.rows("aggregate_all(count, fact(_, _), N)"), json!([{"N": 5000}]));
    for file in std::fs::read_dir(home.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("marmalade"));
    }
}

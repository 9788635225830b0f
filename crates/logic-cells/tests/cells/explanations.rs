//! `logic.explain` and `cells why`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Home, Outcome, assert_contains, available, has_swipl, repository};

const REFUNDS: &str = "
    days(o17, 34). days(o1, 3). banned(o1). damaged(o2).
    may(O) :- days(O, Days), Days =< 30, \\+ banned(O).
    may(O) :- damaged(O), !, days(O, _).
    may(O) :- O == o2.";

const GRAPH: &str = "
    edge(a, b). edge(b, c). edge(c, a). edge(c, d). edge(a, c).
    left(X, Z) :- left(X, Y), edge(Y, Z).
    left(X, Y) :- edge(X, Y).
    right(X, Z) :- edge(X, Y), right(Y, Z).
    right(X, Y) :- edge(X, Y).
    :- table both/2, hops(_, _, min).
    both(X, Z) :- both(X, Y), both(Y, Z).
    both(X, Y) :- edge(X, Y).
    hops(X, Y, 1) :- edge(X, Y).
    hops(X, Z, N) :- hops(X, Y, M), edge(Y, Z), N is M + 1.";

fn explain(home: &Home, goal: &str) -> Value {
    home.call("logic.explain", json!({"prolog": goal}))
}

fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_proof_lists_its_facts_with_their_sources_through_aggregation() {
    let home = Home::new();
    home.ok(&["load", "default", repository("examples/discount_rules.pl").to_str().unwrap()]);
    let tier = explain(&home, "tier(acme, platinum)");
    assert_eq!((&tier["holds"], &tier["complete"]), (&json!(true), &json!(true)));
    assert_eq!(column(&tier["facts"], "fact"), ["lifetime_spend(acme, 620000)"]);
    assert_contains(&tier["facts"][0]["sources"], &["discount_rules.pl"]);
    assert_contains(&tier["proof"]["rule"], &["lifetime_spend(C, S)"]);
    let price = explain(&home, "final_price(o7, P)");
    assert_eq!(price["answer"], json!({"P": 48000}));
    assert_contains(
        &price["facts"],
        &["partner(acme)", "strategic_threshold(50000)", "years_active(acme, 9)"],
    );
}

#[test]
fn why_not_gives_each_rules_furthest_condition_with_its_values() {
    let home = Home::with(REFUNDS);
    let late = explain(&home, "may(o17)");
    assert_eq!(late["holds"], false);
    assert_eq!(late["why_not"][0]["message"], "needs Days =< 30, Days is 34");
    assert_eq!(
        (&late["why_not"][0]["values"], &late["why_not"][0]["held"]),
        (&json!({"Days": 34}), &json!(["days(o17, 34)"]))
    );
    assert_eq!(explain(&home, "may(o1)")["why_not"][0]["proof"][0]["goal"], "banned(o1)");
    assert_contains(&explain(&home, "may(o2)")["why_not"][2]["message"], &["passed its cut"]);
    assert_eq!(explain(&home, "days(o17, 3)")["why_not"][0]["similar"], json!(["days(o17, 34)"]));
}

#[test]
fn an_explanation_agrees_with_the_query() {
    let home = Home::with(
        "n(1). n(2). n(3). odd(1). odd(3).
         cut(X) :- n(X), X > 1, !, X > 2.
         cut(9).
         local(X) :- ( n(X), ! -> true ; X = 0 ), X > 1.
         called(X) :- n(X), call(!), X > 2.
         branch(X, Y) :- ( odd(X) -> Y = odd ; X > 2 -> Y = big ; Y = even ).
         soft(X) :- ( n(X) *-> X > 2 ; true ).
         caught(X) :- catch(( n(Y), Y > 1, throw(found(Y)) ), found(X), true).
         group(K, L) :- bagof(X, ( n(X), K is X mod 2 ), L).
         all(Limit) :- forall(n(X), X < Limit).
         mapped(L) :- maplist([X, Y]>>(n(X), Y is X * 2), [1, 2], L).
         kept(L) :- findall(X, n(X), All), exclude(odd, All, L).
         two(X) :- limit(2, n(X)), X > 1.
         single(X, Y), n(X) => Y = known.
         single(_, Y) => Y = unknown.
         greeting --> [hello], ( [world] ; [there] ).",
    );
    let goals = "cut(X) | cut(9) | local(X) | called(X) | branch(2, Y) | branch(3, even) | soft(X) | caught(X) | group(1, L) \
        | all(4) | all(3) | mapped(L) | kept(L) | two(X) | two(3) | single(1, Y) | single(7, Y) | single(1, unknown) \
        | phrase(greeting, [hello, W]) | n(X), \\+ odd(X) | \\+ n(_)";
    for goal in goals.split('|') {
        let (explained, rows) = (explain(&home, goal), home.rows(goal));
        let answer = explained.get("answer").cloned().unwrap_or(json!({}));
        assert_eq!((explained["holds"] == true).then_some(&answer), rows.get(0), "{goal}: {explained}");
    }
}

#[test]
fn a_programs_own_library_predicates_do_not_change_an_explanation() {
    let home = Home::with(
        "partition(_, _, mine, mine). member(ann, red). n(1). n(2). big(2).
         kept(In, Out) :- include(big, [1, 2], In), exclude(big, [1, 2], Out).
         logged(L) :- findall(X, (n(X), assertz(log(X))), L).
         grouped(L) :- bagof(X, (n(X), assertz(log(X))), L).
         none(L) :- findall(X, (n(X), X > 2, assertz(log(X))), L).",
    );
    assert_eq!(explain(&home, "kept(In, Out)")["answer"], json!({"In": [2], "Out": [1]}));
    for (goal, list) in [("logged(L)", json!([1, 2])), ("grouped(L)", json!([1, 2])), ("none(L)", json!([]))]
    {
        assert_eq!(explain(&home, goal)["answer"]["L"], list, "{goal}");
    }
}

#[test]
fn why_not_looks_into_aggregates_maps_grammars_and_committing_rules() {
    let home = Home::with(
        "n(1). n(2).
         total(N) :- aggregate_all(count, n(_), N).
         greeting --> [hello], { n(3) }.
         size(X, S), X > 9 => S = big.
         size(_, S) => S = small.
         size(_, S) => S = big.",
    );
    let why_not = |goal| explain(&home, goal)["why_not"].clone();
    assert_contains(&why_not("total(3)")[0]["message"], &["N is 3: it gives 2"]);
    assert_eq!(why_not("maplist(n, [1, 5, 2])")[0]["message"], "needs n(5): no fact or rule matches");
    assert_eq!(why_not("phrase(greeting, [hello])")[0]["goal"], "n(3)");
    let size = why_not("size(1, big)");
    assert_eq!((&size[0]["goal"], &size[1]["goal"]), (&json!("1 > 9"), &json!("big = small")));
    assert_contains(&size[2]["message"], &["not tried"]);
}

#[test]
fn a_write_within_a_template_is_withheld() {
    let home = Home::with("n(1).");
    for call in ["format('~0@', [G])", "ansi_format([], '~@', [G])", "format_to_codes(`~@`, [G], _)"] {
        assert!(explain(&home, &format!("G = assertz(n(2)), {call}"))["withheld"].is_string(), "{call}");
    }
    assert_eq!(explain(&home, "format('ann@shop ~w', [1])")["holds"], true);
    assert_eq!(explain(&home, "print_message(error, format('~@', [assertz(n(2))]))")["holds"], true);
}

#[test]
fn recursion_on_cyclic_data_has_a_short_proof_that_does_not_rest_on_itself() {
    let home = Home::with(GRAPH);
    for goal in ["left(a, d)", "right(a, d)", "both(a, d)", "hops(a, d, N)"] {
        let explained = explain(&home, goal);
        assert_eq!(column(&explained["facts"], "fact"), ["edge(a, c)", "edge(c, d)"], "{goal}");
        assert_eq!(explained["complete"], true);
    }
    for goal in ["left(d, a)", "right(a, z)", "both(a, z)", "hops(a, d, 3)"] {
        assert_eq!(explain(&home, goal)["holds"], false, "{goal}");
    }
}

#[test]
fn writes_are_simulated_and_nothing_changes() {
    let home = Home::with(
        "stock(bolt, 3).
         take(I, M) :- retract(stock(I, N)), K is N - 1, assertz(stock(I, K)), writeln(taken), stock(I, M).
         wipe :- abolish(stock/2).",
    );
    let taken = explain(&home, "take(bolt, M)");
    assert_eq!((&taken["answer"], &taken["revision"]), (&json!({"M": 2}), &json!(1)));
    let wiped = explain(&home, "wipe");
    assert_eq!((&wiped["holds"], &wiped["withheld"]), (&Value::Null, &json!("abolish(stock/2)")));
    assert_eq!(home.rows("stock(bolt, N)"), json!([{"N": 3}]));
}

#[test]
fn a_vast_proof_is_cut_off_and_says_so() {
    let home = Home::with("down(0). down(N) :- N > 0, M is N - 1, down(M).");
    for goal in ["down(60)", "down(100000)", "aggregate_all(count, (between(1, 5000, N), down(1)), _)"] {
        let explained = explain(&home, goal);
        assert_eq!((&explained["holds"], &explained["complete"]), (&json!(true), &json!(false)), "{goal}");
        assert_contains(&explained["proof"], &["cut_off"]);
    }
}

#[test]
fn why_draws_a_tree_and_takes_a_what_if() {
    let home = Home::with(REFUNDS);
    let refused = home.cells(&["why", "default", "may(o17)"]).with_status(1).stdout;
    assert_contains(refused, &["│  └─ needs Days =< 30, Days is 34\n"]);
    let granted = home.ok(&["why", "default", "may(o5)", "--given", "days(o5, 2)"]);
    assert_eq!(granted, "may(o5)\n├─ days(o5, 2)  [fact]\n├─ 2 =< 30\n└─ not banned(o5)\n");
}

#[test]
fn graphviz_reads_the_graph_whatever_the_facts_say() {
    let home = Home::with(r#"said('"]; x -> y [\\ &lt; \n'). heard(X) :- said(X)."#);
    let graph = home.ok(&["why", "default", "heard(X)", "--dot"]);
    if available("Graphviz", Command::new("dot").arg("-V")) {
        let plain = Outcome::of(Command::new("dot").arg("-Tplain"), &graph).with_status(0).stdout;
        assert_eq!(plain.lines().filter(|line| line.starts_with("node ")).count(), 2);
    }
}

#[test]
fn the_explainer_gives_the_same_on_swi_prolog() {
    let home = Home::new();
    let goals =
        "[may(o17), may(o1), may(o2), both(a, d), both(d, a), hops(a, d, _), findall(X, edge(a, X), _)]";
    let main = format!(
        "main :- forall(member(G, {goals}), (explanation_of(G, E), numbervars(E, 0, _), writeq(E), nl))."
    );
    let file = home.file("p.pl", [REFUNDS, GRAPH, &main].join("\n"));
    let ours = home.ok(&["run", file, "-g", "main"]);
    if has_swipl() {
        let parts = ["", "_effects", "_failure", "_proof"]
            .map(|part| repository(&format!("crates/engine/library/explain{part}.pl")));
        let theirs =
            Outcome::of(home.command("swipl").args(["-g", "main", "-t", "halt"]).args(parts).arg(file), "");
        assert_eq!(ours, theirs.with_status(0).stdout);
    }
}

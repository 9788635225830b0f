//! What tables promise beyond SWI-Prolog's: order, freshness, limits, and recursion that ends in a cell.

use cells_engine::{Engine, Event, Limit, Limits, Report, Request, Setting};
use cells_syntax::{Indicator, parse};

use crate::support::load_as;

const GRAPH: &str = ":- dynamic edge/2. edge(a, c). edge(c, b). edge(b, a). ";
const LEFT: &str = "path(X, Y) :- path(X, Z), edge(Z, Y). path(X, Y) :- edge(X, Y). ";
const RIGHT: &str = "path(X, Y) :- edge(X, Y). path(X, Y) :- edge(X, Z), path(Z, Y). ";
/// The same closure, which only general tabling can fill.
const GENERAL: &str = "path(X, Y) :- path(X, Z), edge(Z, Y), nonvar(Y). path(X, Y) :- edge(X, Y). ";
const TABLE: &str = ":- table path/2. ";

/// The instances of `Template-Goal` and whatever ended them early, and the report. The host answers `Needs`
/// from `deferred`, and the clock with the request's time.
fn run(engine: &mut Engine, query: &str, request: Request, deferred: &[&str]) -> (String, Report) {
    let (mut events, time) = (Vec::new(), request.time);
    engine.begin(request);
    engine.solve(parse(query).expect("the query reads").as_ref());
    loop {
        match engine.run() {
            Event::Paused => {}
            Event::Answer { instance, .. } => events.push(instance.to_string()),
            Event::Asks(_) => engine.reply(Ok(cells_syntax::Term::int(time))),
            Event::Needs(name) => {
                for clause in deferred.iter().filter(|clause| clause.starts_with(&*name.name)) {
                    engine.add(None, parse(clause).expect("the clause reads").as_ref()).expect("it is valid");
                }
                engine.supplied(&name);
            }
            Event::Exhausted => break,
            Event::Error(ball) => {
                break events.push(ball.as_ref().args().next().unwrap_or(ball.as_ref()).to_string());
            }
            other => break events.push(format!("{other:?}")),
        }
    }
    (events.join(" "), engine.finish())
}

fn within(steps: u64, memory: usize) -> Request {
    Request { limits: Limits { steps, memory, ..Limits::default() }, ..Request::default() }
}

fn ask(engine: &mut Engine, query: &str) -> String {
    run(engine, query, within(50_000_000, 256 << 20), &[]).0
}

fn plain(parts: &[&str]) -> Engine {
    load_as(Setting::Plain, &parts.concat())
}

fn cell(parts: &[&str]) -> Engine {
    load_as(Setting::Cell, &parts.concat())
}

fn chain(length: usize) -> String {
    (0..length).map(|node| format!("edge({node}, {}). ", node + 1)).collect()
}

#[test]
fn answers_come_in_the_standard_order() {
    for rules in [LEFT, RIGHT, GENERAL] {
        assert_eq!(ask(&mut plain(&[TABLE, GRAPH, rules]), "Y-path(a, Y)"), "a b c");
        let many = "ok-(findall(X-Y, path(X, Y), L), length(L, 1830), msort(L, L))";
        assert_eq!(ask(&mut plain(&[TABLE, &chain(60), rules]), many), "ok");
    }
    let mut mixed =
        plain(&[":- table t/1. t(X) :- member(X, [g(1), f(1, 2), f(b), a, 2, 1.5, _, f(a), 1])."]);
    assert_eq!(ask(&mut mixed, "X-(t(X), nonvar(X))"), "1 1.5 2 a f(a) f(b) g(1) f(1,2)");
}

#[test]
fn a_table_is_never_stale() {
    for rules in [LEFT, GENERAL] {
        let mut engine = plain(&[TABLE, GRAPH, rules]);
        assert_eq!(ask(&mut engine, "Y-(once(path(a, _)), assertz(edge(b, d)), path(a, Y))"), "a b c d");
        assert_eq!(ask(&mut engine, "Y-(retract(edge(c, b)), path(a, Y))"), "c");
        engine.add(None, parse("path(a, Y) :- Y = z").unwrap().as_ref()).unwrap();
        assert_eq!(ask(&mut engine, "Y-path(a, Y)"), "c z");
    }
    let routes = [
        "call(fact, X)",
        "G = fact(X), G",
        "clause(fact(X), true)",
        "findall(Y, fact(Y), L), member(X, L)",
        "member(X, [1, 2]), format(atom(Y), '~@', [(fact(X) -> write(y) ; true)]), Y == y",
    ];
    for route in routes {
        let mut engine = plain(&[":- table t/1. :- dynamic fact/1. fact(1). t(X) :- ", route, "."]);
        assert_eq!(ask(&mut engine, "X-(once(t(_)), assertz(fact(2)), t(X))"), "1 2", "{route}");
    }
    for mode in ["lattice(join/3)", "lattice(user:join/3)", "lattice(join(_, _, _))", "po(keeps)"] {
        let rules = ")). :- dynamic old/1. old(1). t(1). t(2). keeps(A, _) :- old(A).
            join(A, B, C) :- old(A) -> C = A ; C = B.";
        let mut engine = plain(&[":- table t((", mode, rules]);
        assert_eq!(ask(&mut engine, "X-(t(1), retract(old(1)), t(X))"), "2", "{mode}");
    }
    let mut global = plain(&[":- table t/1. t(X) :- b_getval(v, X)."]);
    assert_eq!(ask(&mut global, "X-(member(V, [1, 2]), b_setval(v, V), t(X))"), "1 2");
}

#[test]
fn a_table_does_not_outlive_a_requests_time_or_its_writes() {
    let mut clock = cell(&[":- table t/1. t(X) :- get_time(T), X is integer(T)."]);
    for (time, expected) in [(1_000_000, "1"), (2_000_000, "2")] {
        assert_eq!(run(&mut clock, "X-t(X)", Request { time, ..Request::default() }, &[]).0, expected);
    }
    let mut engine = cell(&[TABLE, GRAPH, LEFT]);
    assert_eq!(ask(&mut engine, "Y-(assertz(edge(a, d)), path(a, Y))"), "a b c d");
    assert_eq!(ask(&mut engine, "Y-path(a, Y)"), "a b c");
}

#[test]
fn a_call_keeps_the_answers_that_its_table_had_when_it_began() {
    let query = "Y-(path(a, Y), assertz(edge(Y, new(Y))), abolish_all_tables, once(path(b, _)))";
    assert_eq!(ask(&mut plain(&[TABLE, GRAPH, LEFT]), query), "a b c");
}

#[test]
fn a_clause_runs_once_for_each_table() {
    let program = ":- table n/1. n(0). n(N) :- flag(runs, R, R+1), n(M), M < 5, N is M+1.";
    assert_eq!(
        ask(&mut plain(&[program]), "R-(forall(n(_), n(_) ; true), findall(N, n(N), _), flag(runs, R, R))"),
        "1"
    );
}

#[test]
fn recursion_through_negation_or_aggregation_is_an_error() {
    let cases = [("\\+ p(X)", "negation"), ("tnot(p(X))", "negation"), ("(p(X) -> fail ; true)", "negation")];
    for (goal, through) in cases.into_iter().chain([("findall(Y, p(Y), [])", "aggregation")]) {
        let mut engine = plain(&[":- table p/1. p(X) :- ", goal, "."]);
        assert_eq!(ask(&mut engine, "X-p(X)"), format!("permission_error(recurse_through,{through},p/1)"));
    }
}

#[test]
fn a_constraint_filters_a_tables_answers_and_leaves_it_whole() {
    for mut engine in [plain(&[TABLE, GRAPH, GENERAL]), cell(&[GRAPH, RIGHT])] {
        assert_eq!(ask(&mut engine, "L-setof(Y, (dif(Y, b), path(a, Y)), L)"), "[a,c]");
        assert_eq!(ask(&mut engine, "L-setof(Y, path(a, Y), L)"), "[a,b,c]");
    }
}

#[test]
fn one_node_does_not_cost_the_whole_closure() {
    // The closure has two hundred million rows.
    let edges = chain(20_000);
    for (rules, each) in [(LEFT, "(edge(_, Y), path(0, Y))"), (RIGHT, "(edge(X, _), path(X, 20000))")] {
        let mut engine = plain(&[TABLE, &edges, rules]);
        for goal in ["path(0, _)", "path(_, 20000)", each] {
            let query = format!("N-aggregate_all(count, {goal}, N)");
            assert_eq!(
                run(&mut engine, &query, within(5_000_000, 64 << 20), &[]).0,
                "20000",
                "{rules}{goal}"
            );
        }
    }
}

#[test]
fn many_calls_with_few_answers_share_their_work() {
    let rules =
        ":- table top/2. top(X, X) :- edge(_, X), \\+ edge(X, _). top(X, T) :- edge(X, Y), top(Y, T).";
    let query = "N-aggregate_all(count, (between(0, 9999, X), top(X, _)), N)";
    assert_eq!(run(&mut plain(&[&chain(10_000), rules]), query, within(5_000_000, 64 << 20), &[]).0, "10000");
}

#[test]
fn a_limit_stops_a_table_and_leaves_no_half_of_it() {
    let edges = chain(3000);
    for rules in [LEFT, GENERAL] {
        let mut engine = plain(&[TABLE, &edges, rules]);
        for (request, limit) in
            [(within(50_000, usize::MAX), Limit::Steps), (within(u64::MAX, 2 << 20), Limit::Memory)]
        {
            assert_eq!(
                run(&mut engine, "X-path(X, _)", request, &[]).0,
                format!("{:?}", Event::Limit(limit))
            );
        }
        assert_eq!(ask(&mut engine, "Y-path(2997, Y)"), "2998 2999 3000");
    }
}

#[test]
fn stale_tables_are_freed_while_a_proof_runs() {
    let query = "ok-forall(between(1, 5000, N), (assertz(edge(a, N)), path(a, _), retract(edge(a, N))))";
    assert_eq!(run(&mut plain(&[TABLE, GRAPH, LEFT]), query, within(u64::MAX, 2 << 20), &[]).0, "ok");
}

#[test]
fn a_table_reports_the_rules_that_filled_it_each_time_it_is_used() {
    for extra in ["", ", nonvar(X)"] {
        let mut engine =
            cell(&[":- table t/2. f(1). t(a, X) :- g(X). t(b, X) :- f(X). g(X) :- f(X)", extra, "."]);
        for _ in 0..2 {
            let rules = run(&mut engine, "X-t(a, X)", Request::default(), &[]).1.rules;
            let mut names: Vec<&str> = rules.iter().map(|(predicate, _)| &*predicate.name).collect();
            names.sort_unstable();
            assert_eq!(names, ["g", "t"]);
        }
    }
}

#[test]
fn a_cell_keeps_prologs_order_and_duplicates_where_prolog_ends() {
    let diamond = "edge(a, c). edge(a, b). edge(b, d). edge(c, d). ";
    let (answers, report) = run(&mut cell(&[diamond, RIGHT]), "Y-path(a, Y)", Request::default(), &[]);
    assert_eq!((&*answers, report.tabled), ("c b d d", vec![]));
    assert_eq!(ask(&mut cell(&[GRAPH, RIGHT]), "Y-once(path(a, Y))"), "c");
    let twice = "two(X, Y) :- edge(X, Y). two(X, Y) :- edge(X, Z), two(Z, Y), two(Z, Y). ";
    assert_eq!(
        ask(&mut cell(&[diamond, twice]), "Y-two(a, Y)"),
        ask(&mut plain(&[diamond, twice]), "Y-two(a, Y)")
    );
}

#[test]
fn a_cell_tables_datalog_that_meets_itself_and_gives_no_answer_twice() {
    for (rules, expected) in [(LEFT, "a b c"), (RIGHT, "c b a")] {
        let mut engine = cell(&[GRAPH, rules]);
        for _ in 0..2 {
            let (answers, report) = run(&mut engine, "Y-path(a, Y)", Request::default(), &[]);
            assert_eq!((&*answers, report.tabled), (expected, vec![Indicator::new("path", 2)]));
        }
        assert_eq!(ask(&mut engine, "N-aggregate_all(count, (path(a, X), path(X, _)), N)"), "9");
        assert_eq!(ask(&mut plain(&[GRAPH, rules]), "no-path(a, z)").get(..5), Some("Limit"));
    }
}

#[test]
fn a_cell_notices_recursion_that_a_later_rule_or_a_sleeping_predicate_closes() {
    let mut engine = cell(&[GRAPH, "path(X, Y) :- step(X, Y). step(X, Y) :- edge(X, Y)."]);
    assert_eq!(ask(&mut engine, "Y-path(a, Y)"), "c");
    let step = ["step(X, Y) :- edge(X, Y)", "step(X, Y) :- edge(X, Z), path(Z, Y)"];
    engine.add(None, parse(step[1]).unwrap().as_ref()).unwrap();
    assert_eq!(ask(&mut engine, "Y-path(a, Y)"), "c b a");
    engine.defer(&Indicator::new("step", 2));
    assert_eq!(run(&mut engine, "Y-path(a, Y)", Request::default(), &step).0, "c b a");
}

#[test]
fn watching_a_long_recursion_takes_linear_time() {
    let query = "N-aggregate_all(count, path(0, _), N)";
    assert_eq!(run(&mut cell(&[&chain(20_000), RIGHT]), query, within(2_000_000, 64 << 20), &[]).0, "20000");
}

#[test]
fn a_proof_can_wait_for_its_host_inside_a_table() {
    let mut engine = plain(&[":- table n/1. n(0). n(N) :- n(M), M < 3, get_time(T), N is M+integer(T)."]);
    assert_eq!(run(&mut engine, "N-n(N)", Request { time: 2, ..Request::default() }, &[]).0, "0 2 4");
}

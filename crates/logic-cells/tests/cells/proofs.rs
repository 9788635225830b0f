//! What a query means: one revision, its writes, its pages, and other cells.

use std::sync::atomic::{AtomicU64, Ordering};

use cells_cell::{Assert, Caller, Code, Forget, Operation, Outcome, Query, Rights, Selection};
use serde_json::json;

use crate::host::{Library, values};
use crate::support::Home;

fn limited(goal: &str, limit: usize) -> Query {
    Query { limit: Some(limit), ..Query::new(goal) }
}

#[test]
fn writes_in_a_proof_are_seen_at_once_and_commit_together_or_not_at_all() {
    let home = Home::with("n(2).");
    let rows = home
        .rows("asserta(n(1)), assertz(n(3)), retract(n(2)), assertz((m(X) :- n(X))), findall(Y, m(Y), L)");
    assert_eq!(rows[0]["L"], json!([1, 3]));
    for ending in ["throw(oops)", "undefined_thing", "repeat, format('~*c', [9999, 0'x]), fail"] {
        home.error("logic.query", json!({"prolog": format!("assertz(n(9)), retract(n(1)), {ending}")}));
    }
    assert_eq!(home.rows("assertz(n(3)), fail"), json!([]));
    assert_eq!(home.rows("findall(_X, m(_X), L)"), json!([{"L": [1, 3, 3]}]));
}

#[test]
fn a_query_with_effects_never_runs_past_the_last_answer_asked_for() {
    let home = Home::new();
    let library = Library::open(&home);
    let answers = library.cell().query(&limited("between(1, inf, X), assertz(n(X))", 3)).unwrap();
    assert_eq!(
        (values(&answers).as_str(), answers.complete, answers.cursor_after(3)),
        ("1 2 3", false, None)
    );
    let answers =
        library.cell().query(&limited("member(X, [a, b]), (X == b -> assertz(n(X)) ; true)", 1)).unwrap();
    assert_eq!((answers.complete, answers.cursor_after(1)), (false, None));
    assert_eq!(library.values("n(X)"), "1 2 3");
}

#[test]
fn a_reply_is_complete_only_if_no_answer_follows() {
    let home = Home::new();
    let library = Library::open(&home);
    let complete = |goal, limit| library.cell().query(&limited(goal, limit)).unwrap().complete;
    assert!(complete("member(X, [1, 2, 3]), X < 3", 2));
    assert!(!complete("member(X, [1, 2, 3])", 2));
    assert!(!complete("X = 1 ; repeat, fail", 1));
    assert!(!complete("X = 1 ; throw(later)", 1));
}

#[test]
fn pages_come_from_one_revision_time_and_seed_in_any_process() {
    let home = Home::new();
    let library = Library::open(&home);
    library.assert("n(1). n(2). n(3). n(4).");
    let goal = "get_time(T), R is random(1000000000), n(X)";
    let first = library.cell().query(&limited(goal, 2)).unwrap();
    library.values("retract(n(3)), asserta(n(0)), assertz(n(5))");
    assert_eq!(library.values("n(X)"), "0 1 2 4 5");

    let next = Query { cursor: first.cursor_after(2), ..Query::new(goal) };
    let expected = values(&first).replace(",1 ", ",3 ").rsplit_once(',').unwrap().0.to_string() + ",4";
    for library in [&library, &Library::open(&home)] {
        assert_eq!(values(&library.cell().query(&next).unwrap()), expected);
    }
    assert_eq!(library.values("n(X)"), "0 1 2 4 5");
    let other = Query { goal: "n(X)".into(), ..next };
    assert_eq!(library.cell().query(&other).unwrap_err().code, Code::InvalidCursor);
}

#[test]
fn a_long_run_of_pages_loses_nothing_and_is_not_run_again_for_each() {
    let home = Home::new();
    let library = Library::open(&home);
    library.assert("n(X) :- between(1, 30000, X).");
    for (goal, most_runs) in [("n(X)", 12), ("n(X), (X == 20000 -> write(late) ; true)", 43)] {
        let (mut query, mut seen, mut runs) = (limited(goal, 700), Vec::new(), 0);
        let last = loop {
            let page = library.cell().query(&query).unwrap();
            seen.extend(values(&page).split(' ').map(|value| value.parse::<u32>().unwrap()));
            runs += u32::from(page.steps > 0);
            query.cursor = page.cursor_after(page.rows.len());
            if query.cursor.is_none() {
                break page;
            }
        };
        assert!(last.complete && seen.into_iter().eq(1..=30000) && runs <= most_runs, "{goal}: {runs} runs");
        let id = last.certificate.unwrap().id;
        assert!(library.cells.replay(&library.caller, &id).unwrap().identical);
        assert!(library.cells.certificate(&library.caller, &id).unwrap().claims["rules"][0].is_string());
    }
}

#[test]
fn a_warm_worker_agrees_with_a_model_at_every_revision() {
    let home = Home::new();
    let (reader, writer) = (Library::open(&home), Library::open(&home));
    let mut random = fastrand::Rng::with_seed(7);
    let mut model: Vec<u32> = Vec::new();
    let mut history = vec![(writer.assert(":- dynamic n/1.").revision, String::new())];
    for _ in 0..120 {
        let (value, by) = (random.u32(..12), [&reader, &writer][random.usize(..2)]);
        match random.u32(..12) {
            0..=2 => (model.push(value), by.values(&format!("assertz(n({value}))"))).0,
            3 | 4 => (model.insert(0, value), by.values(&format!("asserta(n({value}))"))).0,
            5 | 6 => (model.retain(|&held| held != value), by.values(&format!("retractall(n({value}))"))).0,
            7 => (model.clear(), by.cell().clear().unwrap(), by.assert(":- dynamic n/1.")).0,
            8 => {
                let failing = [
                    Operation::Query(Query::new("retractall(n(_))")),
                    Operation::Query(Query::new("assertz(n(99)), throw(x)")),
                ];
                by.cell().batch(&failing).unwrap_err();
            }
            _ => {
                let (revision, expected) = &history[random.usize(..history.len())];
                let past =
                    reader.cell().query(&Query { as_of: Some(*revision), ..Query::new("n(X)") }).unwrap();
                assert_eq!(&values(&past), expected);
            }
        }
        let now = reader.cell().query(&Query::new("n(X)")).unwrap();
        assert_eq!(values(&now), model.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
        history.push((now.revision, values(&now)));
    }
}

#[test]
fn concurrent_proofs_lose_no_update_and_every_read_is_fresh() {
    let home = Home::new();
    let libraries = [Library::open(&home), Library::open(&home)];
    libraries[0].assert("count(0).");
    let acknowledged = AtomicU64::new(0);
    std::thread::scope(|scope| {
        for library in libraries.iter().cycle().take(6) {
            scope.spawn(|| {
                for _ in 0..10 {
                    let wrote = library.values("retract(count(_N)), M is _N + 1, assertz(count(M))");
                    acknowledged.fetch_max(wrote.parse().unwrap(), Ordering::SeqCst);
                }
            });
            scope.spawn(|| {
                for _ in 0..40 {
                    let least = acknowledged.load(Ordering::SeqCst);
                    assert!(library.values("count(N)").parse::<u64>().unwrap() >= least);
                }
            });
        }
    });
    assert_eq!(libraries[1].values("count(N)"), "60");
}

#[test]
fn reads_that_share_a_worker_each_get_their_own_answers() {
    let home = Home::new();
    let library = &Library::open(&home);
    library.assert("double(X, Y) :- Y is 2 * X.");
    std::thread::scope(|scope| {
        for thread in 0..16 {
            scope.spawn(move || {
                for n in (0..25).map(|step| thread * 100 + step) {
                    assert_eq!(library.values(&format!("double({n}, Y)")), (2 * n).to_string());
                    let error =
                        library.cell().query(&Query::new(format!("throw({n})").as_str())).unwrap_err();
                    assert_eq!(error.details["term"], n.to_string());
                }
            });
        }
    });
}

#[test]
fn a_batch_sees_its_own_rules_operators_and_removals() {
    let home = Home::new();
    let library = Library::open(&home);
    library.assert("n(1). n(2).");
    let assert = |text: &str| Operation::Assert(Assert { clauses: vec![text.into()], ..Assert::default() });
    let mut operations = vec![
        assert(":- op(700, xfx, is_in). X is_in all :- n(X)."),
        assert("n(3)"),
        Operation::Forget(Forget { selection: Selection::Pattern("n(1)".into()), dry_run: false }),
        Operation::Query(Query::new("retract(n(3)), assertz(n(4))")),
        Operation::Query(Query::new("X is_in all")),
        Operation::Query(Query::new("throw(undo)")),
    ];
    assert_eq!(library.cell().batch(&operations).unwrap_err().details["operation"], 5);
    assert_eq!(library.values("n(X)"), "1 2");
    assert_eq!(library.cell().query(&Query::new("is_in(X, all)")).unwrap_err().code, Code::UnknownPredicate);

    operations.pop();
    let committed = library.cell().batch(&operations).unwrap();
    let Outcome::Answers(answers) = &committed.outcome[4] else { panic!("the query gave no answers") };
    assert_eq!((values(answers).as_str(), committed.revision), ("2 4", 2));
    assert_eq!(library.values("X is_in all"), "2 4");
}

#[test]
fn declarations_are_stored_and_an_emptied_predicate_stays_known() {
    let home = Home::with(":- dynamic later/1. :- volatile scratch/1. :- dynamic scratch/1. n(1).");
    assert_eq!(home.rows("retract(n(1)), assertz(scratch(1)), scratch(X)"), json!([{"X": 1}]));
    assert_eq!(home.rows("later(_) ; n(_) ; scratch(_) ; attribute(_, _, _) ; entity(_)"), json!([]));
}

#[test]
fn a_table_declaration_goes_when_its_file_drops_it() {
    let home = Home::new();
    let load = |text: &str| {
        let loaded = home.cells(&["load", "default", home.file("fares.pl", text), "--json"]).with_status(0);
        (loaded.json()["revision"].take(), home.rows("findall(_F, fare(a, _F), L)")[0]["L"].take())
    };
    let tabled = ":- table fare(_, min). fare(a, 9). fare(a, 4).";
    assert_eq!([load(tabled), load(tabled)], [(json!(1), json!([4])), (json!(1), json!([4]))]);
    assert_eq!(load("fare(a, 9). fare(a, 4)."), (json!(2), json!([9, 4])));
}

#[test]
fn recursion_on_cyclic_data_ends_and_the_reply_says_how() {
    let home =
        Home::with("edge(a, b). edge(b, a). path(X, Y) :- path(X, Z), edge(Z, Y). path(X, Y) :- edge(X, Y).");
    let reply = home.call("logic.query", json!({"prolog": "path(a, Y)"}));
    assert_eq!((&reply["results"], &reply["tabled"]), (&json!([{"Y": "a"}, {"Y": "b"}]), &json!(["path/2"])));
}

#[test]
fn a_dropped_cell_is_forgotten_by_another_host_that_had_it_awake() {
    let home = Home::new();
    let (first, second) = (Library::open(&home), Library::open(&home));
    first.assert("old(1). n(1).");
    assert_eq!(first.values("old(X), n(Y)"), "1,1");
    assert!(second.cell().destroy().unwrap());
    second.assert("n(2).");
    assert_eq!(first.values("n(X)"), "2");
    assert_eq!(first.cell().query(&Query::new("old(X)")).unwrap_err().code, Code::UnknownPredicate);
}

#[test]
fn a_qualified_goal_reads_another_cell_and_cannot_write_to_it() {
    let home = Home::with("cost(X, P) :- shop:price(X, P). ping :- shop:pong.");
    home.ok(&["assert", "shop", "price(tea, 4)", "price(cake, 7)", "pong :- default:ping"]);
    assert_eq!(home.rows("cost(X, P), P > 5"), json!([{"X": "cake", "P": 7}]));
    let error = |goal| home.error("logic.query", json!({"prolog": goal}));
    assert_eq!(error("shop:assertz(price(jam, 1))")["code"], "forbidden");
    assert_eq!(error("shop:prise(_, _)")["suggestions"], json!(["price/2"]));
    assert_eq!(error("nowhere:tag(_, _)")["code"], "exception");
    assert_eq!(error("ping")["limit"], "depth");
}

#[test]
fn a_caller_changes_only_what_their_rights_allow_by_any_route() {
    let home = Home::new();
    let library = Library::open(&home);
    library.assert("n(1). m(X) :- n(X).");
    let attempt = |rights, goal: &str| {
        let caller = Caller { rights, ..Caller::default() };
        library.cells.cell(&caller, "default").unwrap().query(&Query::new(goal)).err().map(|error| error.code)
    };
    assert_eq!(attempt(Rights::Read, "assertz(n(2))"), Some(Code::Forbidden));
    for goal in
        ["assertz((k :- n(_)))", "retract((m(_) :- _))", "retract((m(_) :- _)), assertz((m(X) :- X = 5))"]
    {
        assert_eq!(attempt(Rights::Facts, goal), Some(Code::Forbidden), "{goal}");
    }
    assert_eq!(attempt(Rights::Facts, "assertz(n(3))"), None);
    assert_eq!(library.values("m(X)"), "1 3");
}

#[test]
fn a_what_if_gives_the_answers_gained_and_lost() {
    let home = Home::with(include_str!("../../../../examples/discount_rules.pl"));
    let (given, without) = (["strategic_threshold(70000)"], ["strategic_threshold(_)"]);
    let reply = home.call(
        "logic.query",
        json!({"prolog": "final_price(O, P)", "given": given, "without": without, "diff": true}),
    );
    assert_eq!(
        reply["diff"],
        json!({"gained": [{"O": "o4", "P": 46200}], "lost": [{"O": "o4", "P": 37950}]})
    );
    assert_eq!((&reply["revision"], home.rows("final_price(o4, P)")), (&json!(1), json!([{"P": 37950}])));

    let what_if = json!({"prolog": "tier(delta, T)", "without": ["tier/2"], "given": ["tier(C, vip) :- years_active(C, _)"]});
    assert_eq!(home.call("logic.query", what_if)["results"], json!([{"T": "vip"}]));
}

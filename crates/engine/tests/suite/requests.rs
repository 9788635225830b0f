//! What a cell's host relies on: changes are reported and undone, limits hold, and a proof can wait.

use cells_engine::{Engine, Event, Limit, Limits, Report, Request, Setting, Write};
use cells_syntax::{Dialect, Indicator, Term, parse};

fn term(text: &str) -> Term {
    parse(text).expect("the text reads")
}

fn cell(clauses: &[&str]) -> Engine {
    let mut engine = Engine::new(Setting::Cell, Dialect::Swi);
    for (position, clause) in (0..).zip(clauses) {
        engine.add(Some(position), term(clause).as_ref()).expect("the clause is added");
    }
    engine
}

/// Runs on to the next event that is not a pause.
fn next(engine: &mut Engine) -> Event {
    std::iter::repeat_with(|| engine.run())
        .find(|event| !matches!(event, Event::Paused))
        .expect("it never ends")
}

/// The first event of `Template-Goal`, and the request's report.
fn ask(engine: &mut Engine, query: &str, limits: Limits) -> (Event, Report) {
    engine.begin(Request { limits, ..Request::default() });
    engine.solve(term(query).as_ref());
    (next(engine), engine.finish())
}

fn answer(engine: &mut Engine, query: &str) -> (String, Report) {
    match ask(engine, query, Limits::default()) {
        (Event::Answer { instance, .. }, report) => (instance.to_string(), report),
        (other, _) => panic!("{query} gave {other:?}"),
    }
}

/// Random proofs change a predicate. Whether the host commits a report or drops it, the engine must then hold
/// just what a plain list does, through any index.
#[test]
fn a_report_is_the_whole_change_and_a_request_leaves_nothing_behind() {
    let facts = Indicator::new("p", 2);
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let value = |random: &mut fastrand::Rng| ["a", "b", "1.5", "f(x)", "7"][random.usize(..5)];
        let mut stored: Vec<(i64, String)> = Vec::new();
        let mut engine = cell(&[]);
        engine.declare(&facts, &Default::default());
        for _ in 0..25 {
            let goals = (0..random.usize(1..40)).map(|_| {
                match (random.u8(..10), random.u8(..12), value(&mut random)) {
                    (0..=3, key, value) => format!("assertz(p({key},{value}))"),
                    (4..=5, key, value) => format!("asserta(p({key},{value}))"),
                    (6..=7, key, _) => format!("ignore(retract(p({key},_)))"),
                    (8, key, _) => format!(
                        "forall(between(1,30,_),(asserta(p({key},x)),once(retract(p({key},x))),\\+p(99,_)))"
                    ),
                    (_, key, value) => format!("(p({key},_),retract(p(_,{value})),fail;true)"),
                }
            });
            let goals = goals.collect::<Vec<_>>().join(",");
            let (seen, report) = answer(&mut engine, &format!("L-({goals},findall(p(K,V),p(K,V),L))"));
            if random.bool() {
                for write in report.writes {
                    let (first, last) =
                        (stored.first().map_or(0, |row| row.0), stored.last().map_or(0, |row| row.0));
                    let (place, position, clause) = match write {
                        Write::Declare(_) => panic!("the predicate was known"),
                        Write::Remove(_, position) => {
                            stored.remove(
                                stored.iter().position(|row| row.0 == position).expect("it was stored"),
                            );
                            engine.remove(&facts, position);
                            continue;
                        }
                        Write::Prepend(clause) => (0, first - 1, clause),
                        Write::Append(clause) => (stored.len(), last + 1, clause),
                    };
                    engine.add(Some(position), clause.as_ref()).expect("the fact is added");
                    stored.insert(place, (position, clause.to_string()));
                }
                assert_eq!(seen, listed(&stored, "p("), "seed {seed}");
            }
            assert_eq!(
                answer(&mut engine, "L-findall(p(K,V),p(K,V),L)").0,
                listed(&stored, "p("),
                "seed {seed}"
            );
            for key in 0..12 {
                let found = answer(&mut engine, &format!("L-findall(p({key},V),p({key},V),L)")).0;
                assert_eq!(found, listed(&stored, &format!("p({key},")), "seed {seed}");
            }
        }
    }
}

/// The host takes facts out and puts others at their positions, at once or later, as an update or a look back does.
#[test]
fn a_fact_put_at_the_position_of_another_is_found_by_either_argument() {
    let facts = Indicator::new("p", 2);
    for seed in 0..40 {
        let (mut random, mut engine) = (fastrand::Rng::with_seed(seed), cell(&[]));
        let mut stored = std::collections::BTreeMap::new();
        engine.declare(&facts, &Default::default());
        for step in 0..400 {
            let position = if step < 60 { step } else { random.i64(-(seed as i64 % 2)..62) };
            if stored.remove(&position).is_some() {
                engine.remove(&facts, position);
            }
            if step < 60 || random.u8(..4) > 0 {
                let key = if random.u8(..8) > 0 { position.rem_euclid(20) } else { random.i64(0..20) };
                let fact = format!("p({key},{})", ["a", "b", "7", "7", "f(x)"][random.usize(..5)]);
                engine.add(Some(position), term(&fact).as_ref()).expect("the fact is added");
                stored.insert(position, fact);
            }
            let (all, key) = (Vec::from_iter(stored.clone()), random.u8(..20));
            if step >= 60 && random.bool() {
                let found = answer(&mut engine, &format!("L-findall(p({key},V),p({key},V),L)")).0;
                assert_eq!(found, listed(&all, &format!("p({key},")), "seed {seed}");
                assert_eq!(answer(&mut engine, "L-findall(p(K,V),p(K,V),L)").0, listed(&all, "p("));
            }
            if step >= 60 && seed % 4 == 0 {
                let ending: Vec<_> = all.into_iter().filter(|row| row.1.ends_with(",a)")).collect();
                assert_eq!(answer(&mut engine, "L-findall(p(K,a),p(K,a),L)").0, listed(&ending, "p("));
            }
        }
    }
}

/// A rename does this. To find each one's place in the index would take half a minute.
#[test]
fn many_facts_can_be_given_one_new_value_in_place() {
    let (mut engine, facts) = (cell(&[]), Indicator::new("p", 1));
    let (old, new) = ([term("p(a)"), term("p(b)"), term("p(c)")], term("p(d)"));
    for (position, fact) in (0..600_000).zip(old.iter().cycle()) {
        engine.add(Some(position), fact.as_ref()).expect("the fact is added");
    }
    answer(&mut engine, "t-forall(between(1,20,_),\\+p(d))");
    let (began, renamed) = (std::time::Instant::now(), (0..600_000).step_by(3));
    renamed.clone().for_each(|position| engine.remove(&facts, position));
    renamed.for_each(|position| engine.add(Some(position), new.as_ref()).expect("the fact is added"));
    assert_eq!(answer(&mut engine, "N-(\\+p(a),aggregate_all(count,p(d),N))").0, "200000");
    assert!(began.elapsed().as_secs() < 5);
}

fn listed(stored: &[(i64, String)], prefix: &str) -> String {
    let facts: Vec<&str> =
        stored.iter().map(|row| row.1.as_str()).filter(|fact| fact.starts_with(prefix)).collect();
    format!("[{}]", facts.join(","))
}

#[test]
fn each_request_reports_just_the_rules_that_fired() {
    let mut engine = cell(&["band(N,low) :- N < 10", "band(N,high) :- N >= 10", "odd(N) :- \\+ band(N,low)"]);
    let fired = |engine: &mut Engine, query| {
        answer(engine, query).1.rules.iter().map(|rule| rule.1).collect::<Vec<_>>()
    };
    for _ in 0..2 {
        assert_eq!(fired(&mut engine, "B-band(3,B)"), [0]);
        assert_eq!(fired(&mut engine, "B-band(30,B)"), [1]);
        assert_eq!(fired(&mut engine, "t-(\\+ odd(3))"), [2, 0]);
    }
}

#[test]
fn a_proof_waits_inside_findall_and_negation_for_a_deferred_predicate() {
    let (mut engine, facts) = (cell(&[]), Indicator::new("p", 1));
    engine.defer(&facts);
    engine.begin(Request::default());
    engine.solve(term("L-findall(X,(member(X,[1,2]),\\+ p(X)),L)").as_ref());
    assert!(matches!(next(&mut engine), Event::Needs(needed) if needed == facts));
    engine.add(Some(0), term("p(1)").as_ref()).expect("the fact is added");
    engine.supplied(&facts);
    assert!(matches!(next(&mut engine), Event::Answer { instance, last: true } if instance == term("[2]")));
    engine.finish();
    assert_eq!(answer(&mut engine, "X-p(X)").0, "1");
}

#[test]
fn no_catch_swallows_a_limit_and_the_next_request_runs() {
    let wide = format!("wide(T) :- wide(f(T,{}))", vec![format!("g({})", ["T"; 60].join(",")); 60].join(","));
    let mut engine =
        cell(&["spin(N) :- M is N + 1, spin(M)", "deep(N) :- M is N + 1, deep(M), spin(N)", &wide]);
    let limits = Limits { steps: 3_000_000, memory: 8 << 20, output: 1000 };
    for (goal, limit) in [
        ("spin(0)", Limit::Steps),
        ("(G = call(G), G)", Limit::Steps),
        ("deep(0)", Limit::Memory),
        ("wide(a)", Limit::Memory),
        ("length(_, 100000000)", Limit::Memory),
        ("findall(X, between(1, inf, X), _)", Limit::Memory),
        ("(between(1, inf, X), assertz(kept(X, \"some text\")), fail)", Limit::Memory),
        ("_ is 7 ** (10 ** 9)", Limit::Memory),
        ("(repeat, write(x), fail)", Limit::Output),
    ] {
        let (event, _) = ask(&mut engine, &format!("t-catch({goal}, _, true)"), limits);
        assert!(matches!(event, Event::Limit(reached) if reached == limit), "{goal} gave {event:?}");
        assert_eq!(answer(&mut engine, "X-(X is 1 + 1)").0, "2");
    }
}

#[test]
fn garbage_does_not_count_against_the_memory_limit() {
    let mut engine =
        cell(&["build(0) :- !", "build(N) :- T = f(N, [N]), keep(T), M is N - 1, build(M)", "keep(_)"]);
    for goal in [
        "build(1000000)",
        "forall(between(1, 300000, N), (assertz(c(N)), retract(c(N))))",
        "forall(between(1, 300000, N), atom_concat(name, N, _))",
        "forall(between(1, 300000, N), nb_setval(k, f(N)))",
    ] {
        let (event, _) =
            ask(&mut engine, &format!("t-{goal}"), Limits { memory: 4 << 20, ..Limits::default() });
        assert!(matches!(event, Event::Answer { .. }), "{goal} gave {event:?}");
    }
}

#[test]
fn huge_terms_are_copied_compared_stored_and_collected_on_a_small_stack() {
    let check = || {
        let mut engine = cell(&[
            "nest(0, T, T) :- !",
            "nest(N, T, W) :- M is N - 1, nest(M, T + N, W)",
            "same(T) :- duplicate_term(T, C), T == C, T = C, assertz(kept(C)), retract(kept(K)), K == T",
        ]);
        let deep = "S-(nest(1000000, 0, T), same(T), S is T, findall(T, true, [_]))";
        assert_eq!(answer(&mut engine, deep).0, "500000500000");
        assert_eq!(
            answer(&mut engine, "N-(length(L, 10000000), maplist(=(a), L), same(L), length(L, N))").0,
            "10000000"
        );
    };
    std::thread::Builder::new()
        .stack_size(512 << 10)
        .spawn(check)
        .expect("the thread starts")
        .join()
        .expect("it passes");
}

//! Surface, effects, sandbox, classes and components.

use cells_analysis::{Class, Facts, Findings, MAX_SURFACE, violations};
use cells_syntax::{Indicator, parse};

use crate::{load, names};

/// The findings on the last clause of a text, in a cell where `edge/2` has ground facts.
fn last(text: &str) -> Findings {
    let (mut program, clauses) = load(text);
    program.set_facts(&Indicator::new("edge", 2), Facts::Ground);
    let (predicate, position) = clauses.last().unwrap();
    program.findings(predicate, *position).unwrap()
}

#[test]
fn the_surface_goes_through_other_rules() {
    let found = last("near(X, Y) :- edge(X, Y) ; edge(Y, X). far(X) :- \\+ near(X, _), missing(X).");
    assert_eq!(names(&found.reaches), "edge/2 missing/1 near/2");
    assert_eq!(names(&found.undefined), "missing/1");
    assert_eq!(found.effects.names(), ["pure"]);
}

#[test]
fn a_refused_goal_is_found_wherever_it_hides() {
    for body in [
        "( fail -> shell(a) ; true )",
        "\\+ shell(a)",
        "findall(X, shell(X), _)",
        "setof(X, Y^Z^(edge(Y, Z), shell(X)), _)",
        "catch(true, _, shell(a))",
        "forall(edge(X, _), shell(X))",
        "call(call, call, shell, a)",
        "maplist(shell, [a])",
        "maplist(maplist(shell), [[a]])",
        "foldl([X, _, _]>>shell(X), [a], 0, _)",
        "call([]>>shell, a)",
        "apply(shell, [a])",
        "phrase(([a], {shell(a)}), _)",
        "freeze(X, shell(X))",
        "system:shell(a)",
        "other:shell(a)",
        "aggregate_all(count, user:shell(a), _)",
    ] {
        let found = last(&format!("p :- {body}."));
        assert_eq!(names(found.violations.iter().map(|violation| &violation.predicate)), "shell/1", "{body}");
        assert_eq!(violations(parse(body).unwrap().as_ref(), &|_| false), found.violations);
    }
}

#[test]
fn a_list_as_a_goal_and_a_builtin_as_a_head_are_refused() {
    assert!(last("p :- [file].").violations[0].reason.contains("load files"));
    assert!(last("atom(X) :- edge(X, _).").violations[0].reason.contains("cannot be redefined"));
}

#[test]
fn the_programs_own_definition_wins_even_if_it_comes_later() {
    let (mut program, _) = load("p(L) :- include(shell, L, _), open(door). include(_, L, L). open(door).");
    let found = program.findings(&Indicator::new("p", 1), 0).unwrap();
    assert_eq!((names(&found.reaches), found.violations), ("include/3 open/1".into(), vec![]));
}

#[test]
fn effects_are_inherited() {
    assert_eq!(last("q(X) :- assertz(seen(X)). p :- maplist(q, [a]).").effects.names(), ["writes"]);
    assert_eq!(last("p(X) :- other:q(X).").effects.names(), ["reads_cells"]);
    assert_eq!(last("p :- halt.").effects.names(), ["forbidden"]);
    assert!(last("q(G) :- G. p :- q(true).").effects.may_act());
}

#[test]
fn each_rule_gets_its_class() {
    use Class::{Datalog, Generator, Unbounded, WellFounded};
    for (class, text) in [
        (Datalog, "p(X) :- edge(X, Y), \\+ edge(Y, X), atom_length(Y, N), N > 2."),
        (Datalog, "p(S) :- findall(Y, edge(_, Y), L), sum_list(L, S)."),
        (Datalog, "p(X) :- between(1, 9, X), member(X, [1, 2])."),
        (Datalog, "p(X, Y) :- edge(X, Y). p(X, Z) :- p(X, Y), edge(Y, Z)."),
        (Datalog, "p(N) :- retract(count(N)), M is N + 1, assertz(count(M))."),
        (WellFounded, "p([], 0). p([_|T], N) :- p(T, M), N is M + 1."),
        (WellFounded, "p(X, L) :- member(X, L)."),
        (WellFounded, "p(X, V) :- edge(X, Y), \\+ member(Y, V), p(Y, [Y|V])."),
        (Generator, "p :- repeat."),
        (Generator, "p(X) :- between(1, inf, X)."),
        (Generator, "p(L) :- length(L, _)."),
        (Generator, "p(X) :- edge(_, N), between(1, N, X)."),
        (Generator, "n(0). n(N) :- n(M), N is M + 1. p(X) :- n(X)."),
        (Unbounded, "p(G) :- call(G)."),
        (Unbounded, "p(X) :- p(f(X))."),
        (Unbounded, "p(0) :- !. p(N) :- M is N - 1, p(M)."),
        (Unbounded, "p(X) :- edge(X, Y), \\+ p(Y)."),
        (Unbounded, "p(X, Z) :- edge(X, Y), !, p(Y, Z)."),
        (Unbounded, "q. p :- assertz((q :- q, !)), q."),
    ] {
        let Findings { termination, warnings, .. } = last(text);
        assert_eq!(termination.class, class, "{text}: {}", termination.basis);
        assert_eq!(warnings.is_empty(), !termination.modes.is_empty(), "{text}");
    }
}

#[test]
fn the_least_inputs_are_inferred() {
    let modes = |text| last(text).termination.modes.join(" ");
    assert_eq!(modes("a([], L, L). a([H|T], L, [H|R]) :- a(T, L, R)."), "a(i,o,o) a(o,o,i)");
    let counting = last("up(I, N, _) :- I < N, J is I + 1, up(J, N, _).").termination;
    assert_eq!((counting.modes.join(" "), counting.assumes_integers), ("up(i,i,o)".into(), true));
}

#[test]
fn a_negation_before_its_generator_is_warned_of() {
    assert_eq!(last("p(a) :- \\+ edge(X, b), edge(X, c).").warnings[0].code, "early_negation");
    assert_eq!(last("p(X) :- edge(X, c), \\+ edge(X, _).").warnings, []);
}

#[test]
fn components_have_strata_and_know_pure_datalog() {
    let (mut program, _) = load(
        "r(X, Y) :- e(X, Y). r(X, Z) :- s(X, Y), e(Y, Z), X \\== Z. s(X, Y) :- r(X, Y).
         lone(X) :- e(X, _), \\+ r(X, X). few(N) :- aggregate_all(count, lone(_), N).
         win(X) :- e(X, Y), \\+ win(Y). d(X, N) :- e(X, Y), d(Y, M), N is M + 1.",
    );
    let mut of = |name, arity| program.component(&Indicator::new(name, arity)).unwrap();
    let closure = of("r", 2);
    assert_eq!((names(&closure.members), closure.recursive, closure.datalog), ("r/2 s/2".into(), true, true));
    assert_eq!([closure.stratum, of("lone", 1).stratum, of("few", 1).stratum], [0, 1, 2]);
    assert_eq!((of("win", 1).unstratified, of("win", 1).datalog), (Some(Indicator::new("win", 1)), false));
    assert!(!of("d", 2).datalog);
    program.set_facts(&Indicator::new("e", 2), Facts::Nested);
    assert!(!program.component(&Indicator::new("r", 2)).unwrap().datalog);
}

#[test]
fn a_review_gives_only_the_rules_whose_findings_changed() {
    let (mut program, _) = load("a(X) :- b(X). a(X) :- e(X). b(X) :- e(X). c(X) :- e(X). e(1).");
    assert_eq!(program.review().len(), 4);
    program.add(9, parse("b(X) :- e(X), e(X)").unwrap().as_ref());
    assert_eq!(program.review(), [(Indicator::new("b", 1), 9)]);
    program.add(10, parse("b(_) :- repeat").unwrap().as_ref());
    assert_eq!(program.review(), [(Indicator::new("a", 1), 0), (Indicator::new("b", 1), 10)]);
    program.remove(&Indicator::new("b", 1), 10);
    assert_eq!(program.review(), [(Indicator::new("a", 1), 0)]);
    assert_eq!(program.review(), []);
}

#[test]
fn a_vast_surface_says_that_it_is_not_all_listed() {
    let length = 20 * MAX_SURFACE;
    let (mut program, clauses) =
        load(&(0..length).map(|n| format!("p{}(X) :- p{n}(X). ", n + 1)).collect::<String>());
    let (top, position) = clauses.last().unwrap();
    let found = program.findings(top, *position).unwrap();
    assert_eq!(
        (found.reaches.len(), found.reaches_complete, names(&found.undefined)),
        (1, false, "p0/1".into())
    );
    assert_eq!(program.reaches(top, *position).len(), length);
}

#[test]
fn deep_and_wide_rules_do_not_overflow_the_stack() {
    let nested = |open: &str, inner: &str| format!("{}{inner}{}", open.repeat(20_000), ")".repeat(20_000));
    for body in
        [nested("\\+ (", "shell(a)"), nested("call(", "shell(a)"), "edge(a, b), ".repeat(20_000) + "shell(a)"]
    {
        assert_eq!(last(&format!("p(L) :- member(_, L), {body}.")).violations.len(), 1);
    }
    let closures = format!("p :- call({}true{}, []).", "maplist(".repeat(100), ")".repeat(100));
    assert!(last(&closures).violations[0].reason.contains("nested"));
    assert_eq!(
        last(&format!("p([_|T]) :- q({}), p(T).", nested("f(", "T"))).termination.class,
        Class::WellFounded
    );
}

#[test]
fn a_template_that_calls_a_goal_is_never_proved_to_end() {
    for body in ["format('~@', [p])", "ansi_format([], '~0@', [p])", "format_to_codes('~@', [p], _)"] {
        assert_eq!(last(&format!("p :- {body}.")).termination.class, Class::Unbounded, "{body}");
    }
}

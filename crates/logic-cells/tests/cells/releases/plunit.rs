//! `cells test` reads tests as plunit does.

use std::collections::BTreeSet;

use crate::support::{Home, Outcome, assert_contains, has_swipl};

/// Those whose names start with `bad` must fail, and no others.
const TESTS: &str = "
:- use_module(library(plunit)).
:- dynamic seen/1.
:- begin_tests(all).
pair(1, 1). pair(2, 4).
test(plain) :- member(X, [1]), X == 1.
test(bad_plain) :- member(_, []).
test(fails, fail) :- 1 > 2.
test(bad_fails, [fail]) :- 1 < 2.
test(value, X == 3) :- X is 1 + 2.
test(bad_value, true(X =:= 4)) :- X is 1 + 2.
test(bad_later_answer, [nondet, X == 2]) :- member(X, [1, 2]).
test(all, all(X == [2, 1])) :- member(X, [2, 1]).
test(bad_all, all(X == [1, 2])) :- member(X, [2, 1]).
test(set, set(X == [1, 2])) :- member(X, [2, 1, 2]).
test(throws, throws(oops(_))) :- throw(oops(1)).
test(bad_throws, throws(oops(2))) :- throw(oops(1)).
test(error, error(type_error(_, _))) :- atom_length(f(x), _).
test(bad_error, error(_)) :- atom_length(x, _).
test(bad_unknown) :- nowhere(1).
test(bad_assertion) :- assertion(1 > 2).
test(each, [forall(pair(X, Y)), Z == Y]) :- Z is X * X.
test(bad_each, [forall(pair(X, Y)), Z == Y]) :- Z is X + X.
test(setup, [setup(assertz(seen(1))), cleanup(retractall(seen(_)))]) :- seen(1).
test(blocked, blocked(later)) :- 1 > 2.
test(condition, condition(1 > 2)) :- 1 > 2.
:- end_tests(all).
";

#[test]
fn tests_pass_and_fail_as_they_do_in_plunit() {
    let home = Home::new();
    let report =
        home.cells(&["test", "default", home.file("tests.pl", TESTS), "--json"]).with_status(1).json();
    let failed: BTreeSet<&str> =
        report["failures"].as_array().unwrap().iter().map(|it| it["test"].as_str().unwrap()).collect();
    let names = |text: &'static str| text.split("test(").skip(1).filter_map(|it| it.split([',', ')']).next());
    assert_eq!(failed, names(TESTS).filter(|name| name.starts_with("bad")).collect(), "{report}");
    assert_eq!([&report["passed"], &report["failed"], &report["skipped"]], [11, 10, 2]);
    assert!(!home.ok(&["worlds"]).contains("default"), "the file was only tried");
    if has_swipl() {
        let goal = format!(
            "forall(member(T, {:?}), (atom_string(A, T), (run_tests(all:A) -> true ; format(user_output, '~nfailed ~w~n', [A]))))",
            Vec::from_iter(names(TESTS))
        );
        let theirs =
            Outcome::of(home.command("swipl").args(["-q", "-g", &goal, "-t", "halt", "tests.pl"]), "").stdout;
        assert_eq!(failed, theirs.lines().filter_map(|line| line.strip_prefix("failed ")).collect());
    }
}

#[test]
fn coverage_names_the_rules_that_no_test_reached_and_tests_leave_no_trace() {
    let home = Home::with(
        "size(N, small) :- N < 5, !. size(N, big) :- N >= 5. :- dynamic seen/1.
        test(small) :- assertz(seen(1)), size(1, small).
        test(alone) :- \\+ seen(_).
        test(odd, sometimes) :- 1 < 2.",
    );
    let report = home.cells(&["test", "default"]).with_status(1).stdout;
    assert_contains(
        report,
        &[
            "not reached: size(N, big)",
            "sometimes is no option",
            "2 passed, 1 failed, 0 skipped; 1 of 2 rules",
        ],
    );
    assert_eq!(home.rows("seen(X)"), serde_json::json!([]));
    home.cells(&["test", "misspelt"]).with_status(2);
}

#[test]
fn a_test_with_no_body_is_an_error_and_data_is_no_test() {
    let home = Home::new();
    for test in ["test(bare)", "test(bare, fail)"] {
        let file = home.file("unit.pl", format!(":- begin_tests(u).\n{test}.\n:- end_tests(u)."));
        assert_contains(
            home.cells(&["load", "default", file]).with_status(2).stderr,
            &["no body", "unit.pl:2"],
        );
    }
    home.ok(&["assert", "default", "test(algebra, fail)", "test(ping, error(timeout))", "test(art, [7, 9])"]);
    assert_contains(home.ok(&["test", "default"]), &["0 failed"]);
    for tests in [
        "test(bare, [forall(member(X, [1])), X == 2]).",
        "test(one) :- true. test(two, X == 1) :- X = 1. test(bare, fail).",
    ] {
        let report = home.cells(&["test", "other", home.file("loose.pl", tests)]).with_status(1).stdout;
        assert_contains(report, &["FAILED bare: it has no body", "1 failed"]);
    }
    home.cells(&["test", "other", home.file("mended.pl", "test(bare, fail) :- true.")]).with_status(1);
}

//! `cells run`.

use crate::support::{Home, Outcome, assert_contains, has_swipl};

fn run(program: &str, arguments: &[&str]) -> Outcome {
    let home = Home::new();
    home.cells(&[&["run", home.file("main.pl", program)], arguments].concat())
}

#[test]
fn the_exit_status_tells_success_failure_error_and_halt_apart() {
    for (goal, status) in
        [("true", 0), ("fail", 1), ("throw(oops)", 2), ("missing", 2), ("p(", 2), ("halt(7)", 7)]
    {
        run("", &["-g", goal]).with_status(status);
    }
}

#[test]
fn a_goal_may_start_with_a_space_or_a_minus() {
    run("", &["-g", " true"]).with_status(0);
    run("", &["-g", "-1 < 0"]).with_status(0);
}

#[test]
fn only_the_first_solution_is_sought_and_no_store_is_made() {
    let home = Home::new();
    assert_eq!(home.ok(&["run", "-g", "member(X, [a, b]), write(X)"]), "a");
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}

#[test]
fn files_are_consulted_as_swi_prolog_consults_them() {
    let home = Home::new();
    let first = ":- initialization(say(loaded)).\nsay(X) :- write(X), nl.\n:- say(directive).\n:- fail.\n\
                 :- dynamic kept/1.\n:- multifile shared/1.\nshared(1).\nreplaced(1).\n:- assertz(kept(1)).\n\
                 :- op(700, xfx, likes).\n:- include(part).\n:- ensure_loaded(part2).\n:- ensure_loaded(part2).\n";
    home.file("part.pl", "ada likes logic.\n");
    home.file("part2.pl", "part.\n:- say(once).\n");
    let files = [home.file("first.pl", first), home.file("second.pl", "shared(2).\nreplaced(2).\n")];
    let goal = "forall((shared(X) ; replaced(X) ; kept(X) ; likes(ada, X)), say(X))";
    let expected = "directive\nonce\nloaded\n1\n2\n2\n1\nlogic\n";
    let outcome = home.cells(&["run", files[0], files[1], "-g", goal]).with_status(0);
    assert_eq!(outcome.stdout, expected);
    assert_contains(outcome.stderr, &["first.pl:4:1", "the directive failed", "replaced/1"]);
    if has_swipl() {
        assert_eq!(
            Outcome::of(home.command("swipl").args(["-g", goal, "-t", "halt"]).args(files), "").stdout,
            expected
        );
    }
}

#[test]
fn a_script_needs_no_goal() {
    assert_eq!(
        run(":- initialization(main, main).\nmain :- write(hello).\n", &[]).with_status(0).stdout,
        "hello"
    );
    run(":- initialization(main, main).\nmain :- fail.\n", &[]).with_status(1);
}

#[test]
fn a_program_with_syntax_errors_is_not_run_and_all_are_listed() {
    let outcome = run("p(1).\np(a b).\np(.\n", &["-g", "write(ran)"]).with_status(2);
    assert_eq!(outcome.stdout, "");
    assert_contains(outcome.stderr, &["main.pl:2:5", "p(a b).", "main.pl:3:"]);
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    assert_contains(run(":- include(main).\n", &["-g", "true"]).with_status(2).stderr, &["includes itself"]);
}

#[test]
fn iso_reads_double_quotes_as_codes() {
    run("t(\"a\").", &["-g", "t([97])", "--iso"]).with_status(0);
    run("t(\"a\").", &["-g", "t(S), string(S)"]).with_status(0);
}

#[test]
fn each_limit_ends_a_runaway_by_name_and_keeps_its_output() {
    let program = "spin :- spin.\ngrow(L) :- grow([x|L]), atom(L).\n";
    for (goal, option, value, name) in [
        ("write(so_far), catch(spin, _, true)", "--max-steps", "10000", "steps limit"),
        ("write(so_far), spin", "--max-seconds", "0.1", "time limit"),
        ("write(so_far), grow([])", "--max-memory", "8", "memory limit"),
    ] {
        let outcome = run(program, &["-g", goal, option, value]).with_status(2);
        assert_eq!(outcome.stdout, "so_far");
        assert_contains(outcome.stderr, &[name]);
    }
}

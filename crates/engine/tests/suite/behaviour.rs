//! The cases of `tests/prolog/*.pl`, whose form `harness.pl` describes.

use std::fs;

use crate::support::{load, output, swipl_output};

/// Checks every file with `run`, which gives what `check_cases` wrote.
fn check_every_file(run: impl Fn(&str) -> Option<String>) {
    let mut wrong = String::new();
    for entry in fs::read_dir("tests/prolog").expect("the folder exists") {
        let path = entry.expect("the folder reads").path();
        let text = fs::read_to_string(&path).expect("the file reads");
        let Some(report) = run(&format!("{}{text}", include_str!("harness.pl"))) else { return };
        let is_case = |line: &&str| {
            ["det(", "gives(", "holds(", "fails(", "throws("].iter().any(|form| line.starts_with(form))
        };
        if report != format!("{} cases\n", text.lines().filter(is_case).count()) {
            wrong += &format!("{}:\n{report}\n", path.display());
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn on_the_engine(program: &str, always_collect: bool) -> Option<String> {
    let mut engine = load(program);
    if always_collect {
        engine.always_collect();
    }
    Some(output(&mut engine, "check_cases", 10_000_000_000).unwrap_or_else(|event| format!("{event:?}")))
}

#[test]
fn every_case_holds() {
    check_every_file(|program| on_the_engine(program, false));
}

#[test]
fn every_case_holds_with_a_collection_at_every_safe_point() {
    check_every_file(|program| on_the_engine(program, true));
}

#[test]
fn every_case_is_true_of_swi_prolog() {
    check_every_file(|program| swipl_output(program, "check_cases"));
}

#[test]
fn long_lists_and_deep_terms_need_no_native_stack() {
    let mut engine = load("wrap(0, T, T) :- !. wrap(N, T, W) :- M is N - 1, wrap(M, box(T), W).");
    for goal in [
        "length(L, 300000), term_variables(L, Vs), length(Vs, 300000), numlist(1, 300000, L), sum_list(L, _)",
        "findall(I-_, between(1, 300000, I), L), list_to_set(L, S), S == L, copy_term(L, C), C =@= L",
        "wrap(300000, core, W), duplicate_term(W, V), compare(=, W, V), assertz(kept(W)), kept(K), K == W",
        "wrap(300000, X, W), wrap(300000, Y, V), W =@= V, unifiable(W, V, [_]), term_singletons(W, [_]), X \\== Y",
    ] {
        assert!(output(&mut engine, goal, u64::MAX).is_ok(), "{goal}");
    }
}

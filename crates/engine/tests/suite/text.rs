//! The limits on text, and what SWI-Prolog cannot confirm. The rest is in `tests/prolog/text.pl`.

use cells_engine::{Engine, Event, Limit, Setting};
use cells_syntax::Dialect;

use crate::support::{load, output};

fn written(goal: &str) -> String {
    output(&mut load(""), goal, 100_000_000).unwrap_or_else(|event| panic!("{goal}: {event:?}"))
}

#[test]
fn text_that_would_outgrow_a_limit_ends_the_proof() {
    let program = "double(A) :- atom_concat(A, A, B), double(B).
        shared(0, leaf) :- !.
        shared(N, f(T, T)) :- M is N - 1, shared(M, T).";
    for (goal, limit) in [
        ("double(a)", Limit::Memory),
        ("format(atom(_), '~*c', [1000000000000, 0'a])", Limit::Memory),
        ("format(atom(_), '~t~99999999999999999999999|', [])", Limit::Memory),
        ("shared(60, T), term_to_atom(T, _)", Limit::Memory),
        (
            "format(atom(A), '~*c', [1000000, 0'a]), with_output_to(atom(_), (repeat, write(A), fail))",
            Limit::Memory,
        ),
        ("repeat, writeln('a line that is written again and again'), fail", Limit::Output),
    ] {
        let ended = output(&mut load(program), &format!("catch(({goal}), _, true)"), u64::MAX);
        assert!(matches!(ended, Err(Event::Limit(found)) if found == limit), "{goal}: {ended:?}");
    }
}

#[test]
fn a_capture_that_a_limit_cut_short_does_not_swallow_later_output() {
    let mut engine = load("");
    assert!(output(&mut engine, "with_output_to(atom(_), (repeat, fail))", 10_000).is_err());
    assert_eq!(output(&mut engine, "write(seen)", 10_000).ok().as_deref(), Some("seen"));
}

#[test]
fn going_through_a_long_text_takes_linear_steps() {
    for walk in [
        "format(atom(A), '~*c', [200000, 0'é]), forall(sub_atom(A, _, 1, _, C), C == é)",
        "format(string(S), '~*c', [200000, 0'a]), forall(between(1, 200000, I), string_code(I, S, 0'a))",
    ] {
        assert!(output(&mut load(""), walk, 5_000_000).is_ok(), "{walk}");
    }
}

#[test]
fn scientific_notation_is_exact_beyond_floats() {
    assert_eq!(
        written("X is 10^400 - 1, format('~2e ~3e ~g', [X, -99999r7, X])"),
        "1.00e+400 -1.429e+04 1e+400"
    );
}

#[test]
fn text_concat_answers_in_the_form_that_it_was_given() {
    let goal = "text_concat(a, b, A), text_concat(X, b, \"ab\"), text_concat([a], [b], L), writeq([A, X, L])";
    assert_eq!(written(goal), "[ab,\"a\",[a,b]]");
}

#[test]
fn character_conversions_leave_quoted_text_alone() {
    let goal = "char_conversion(x, y), set_prolog_flag(char_conversion, true), term_to_atom(T, 'x(\\'x\\')'), write(T)";
    assert_eq!(written(goal), "y(x)");
}

#[test]
fn a_cell_forgets_a_requests_flags_and_operators() {
    let mut engine = Engine::new(Setting::Cell, Dialect::Swi);
    assert!(
        output(&mut engine, "op(200, xfx, of), set_prolog_flag(mine, 1), write(user_error, a)", 10_000)
            .is_ok()
    );
    let goal = "\\+ current_op(_, _, of), \\+ current_prolog_flag(mine, _), format('~Nfresh')";
    assert_eq!(output(&mut engine, goal, 10_000).ok().as_deref(), Some("fresh"));
}

#[test]
fn the_standards_list_cell_is_a_dot() {
    let goal = "functor([a], N, 2), L =.. [N, a, []], atom_length([], Two), write_canonical(L-Two)";
    let mut engine = Engine::new(Setting::Plain, Dialect::Iso);
    assert_eq!(output(&mut engine, goal, 10_000).ok().as_deref(), Some("-('.'(a,[]),2)"));
}

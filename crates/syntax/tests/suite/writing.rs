//! Terms to text, and back.

use cells_syntax::{Dialect, Syntax, Term, WriteOptions, compare, error_message, format_float, parse};
use fastrand::Rng;

use crate::generate;

fn term(text: &str) -> Term {
    parse(text).expect("a term")
}

#[test]
fn what_is_written_reads_back() {
    let mut rng = Rng::with_seed(6);
    let canonical = WriteOptions { ignore_ops: true, ..WriteOptions::QUOTED };
    for dialect in [Dialect::Swi, Dialect::Iso] {
        let (plain, extended) = (Syntax::new(dialect), generate::with_operators(Syntax::new(dialect)));
        for _ in 0..20_000 {
            let term = generate::term(&mut rng, plain.is_iso());
            for (syntax, text) in [
                (&plain, plain.write(term.as_ref(), &WriteOptions::QUOTED)),
                (&plain, extended.write(term.as_ref(), &canonical)),
                (&extended, extended.portray_clause(term.as_ref(), &[])),
            ] {
                assert_eq!(
                    syntax.read(&text).map(|parsed| parsed.term).as_ref(),
                    Ok(&term),
                    "{dialect:?}: {text}"
                );
            }
        }
    }
}

#[test]
fn terms_a_million_deep_are_read_written_and_compared() {
    const DEPTH: usize = 1_000_000;
    for text in [
        "f(".repeat(DEPTH) + "a" + &")".repeat(DEPTH),
        "[".repeat(DEPTH) + &"]".repeat(DEPTH),
        "a+".repeat(DEPTH) + "a",
        "a,".repeat(DEPTH) + "a",
        "\\+ ".repeat(DEPTH) + "\\+a",
    ] {
        let deep = term(&text);
        assert!(deep.to_string() == text);
        assert!(compare(deep.as_ref(), deep.as_ref()).is_eq());
    }
}

#[test]
fn a_clause_is_laid_out_with_a_goal_to_a_line() {
    let parsed = Syntax::default()
        .read("p(Who, _, '$VAR'(1)) :- (a, b -> c ; \\+ (d, e)), Who = [1,2]")
        .expect("a clause");
    let expected = "p(Who, _, '$VAR'(1)) :-
    (   a,
        b
    ->  c
    ;   \\+ ( d,
             e
           )
    ),
    Who=[1, 2].
";
    assert_eq!(Syntax::default().portray_clause(parsed.term.as_ref(), &parsed.names), expected);
}

#[test]
fn floats_take_the_fewest_digits() {
    let texts = [0.1 + 0.2, 1e14, 1e15, 1e-4, 1.5e-5, -0.0, f64::NEG_INFINITY].map(format_float);
    assert_eq!(texts.join(" "), "0.30000000000000004 100000000000000.0 1.0e+15 0.0001 1.5e-5 -0.0 -1.0Inf");
}

#[test]
fn depth_and_length_can_be_limited() {
    let syntax = Syntax::default();
    let shallow = WriteOptions { max_depth: 3, ..WriteOptions::PLAIN };
    assert_eq!(syntax.write(term("[f(g(h)), b, c]").as_ref(), &shallow), "[f(g(...)),b|...]");
    let long = Term::list((0..1000).map(Term::int));
    assert_eq!(syntax.write(long.as_ref(), &WriteOptions { limit: 8, ..WriteOptions::PLAIN }), "[0,1,2,3,");
}

#[test]
fn errors_are_put_in_words() {
    for (error, message) in [
        ("error(existence_error(procedure, foo/2), foo/2)", "foo/2 is not defined"),
        (
            "error(type_error(integer, a), context(system:succ/2, _))",
            "succ/2: type error: expected integer, found a",
        ),
        ("error(evaluation_error(zero_divisor), _)", "arithmetic: division by zero"),
        ("over('Budget')", "unhandled exception: over('Budget')"),
    ] {
        assert_eq!(error_message(term(error).as_ref()), message);
    }
}

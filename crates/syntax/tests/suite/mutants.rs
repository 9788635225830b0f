//! Damaged text and damaged flat terms are refused, or else read as something sound.

use cells_syntax::{Dialect, Program, Syntax, TermRef, WriteOptions, compare, dicts, parse, prepare_clause};

use crate::mutate::{self, each_case};

const TERMS: &[&str] = &[
    "p(X, [1, 2.5e3, -7|T]) :- \\+ q(X), (a -> b ; c), X is 0x1f + 0'a - 1r3 * 12345678901234567890123",
    "f('it''s \\x41\\ \\u00e9\\n', \"two \\\n lines\", `codes`, {a, b}, - 1, -(-(1)), 1.0Inf, 1_000)",
    "_{name: \"Zoë\", 1: point{x: X, y: [a]}}",
    "T{'+': T, -3: -1, {}: a, []: b, !: c}",
    "g(D) :- V = D.put(k, 1).get(k), t{a: V} :< D",
    "s, [x] --> \"ab\", {true}, !, call(t, 1), ([] | \\+ u)",
    "answer(row('$dict'(t, [b-1, a-2]), '$VAR'(1), 日本))",
];
const DIRECTIVES: &[&str] = &[
    ":- op(700, xfx, [likes, ===>]). a likes b. /* note */ :- dynamic p/1, q//2. % end",
    ":- table path(_, _, min), e/2 as subsumptive. :- set_prolog_flag(double_quotes, codes). t(\"a\").",
    ":- if(\\+ current_prolog_flag(bounded, true)). a. :- elif(fail). b. :- else. c. :- endif.",
    ":- module(m, [p/1, op(200, xfy, ^^)]). :- use_module(library(clpfd)). p(X), X > 0 => X #= 1.",
];

/// The overseer of the full tier reads each line of SWI-Prolog in this way too.
#[test]
fn what_is_read_from_damaged_text_is_written_and_read_back() {
    let canonical = WriteOptions { numbervars: false, ..WriteOptions::QUOTED };
    let syntax = Syntax::default();
    each_case(
        10_000,
        |rng| mutate::text(rng, TERMS),
        |text| {
            let Ok(term) = parse(text) else { return false };
            let term = dicts::sorted(term.as_ref()).as_ref().renumbered();
            let written = syntax.write(term.as_ref(), &canonical);
            let again = parse(&written).map(|again| dicts::sorted(again.as_ref()).as_ref().renumbered());
            assert_eq!(again.ok(), Some(term), "{written}");
            true
        },
    );
}

#[test]
fn a_dict_keeps_its_odd_keys_and_its_shared_tag() {
    for text in ["_G0{a:_G0}", "_{-3:a}", "t{{}:a}", "t{[]:a}", "t{+ :a}"] {
        assert_eq!(parse(text).expect(text).to_string(), text);
    }
}

#[test]
fn a_quoted_line_goes_on_after_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(parse(&format!("'a\\{end}b'")).ok(), parse("ab").ok());
    }
}

#[test]
fn a_damaged_program_is_read_to_its_end() {
    let samples = Vec::from_iter(TERMS.iter().chain(DIRECTIVES).map(|text| format!("{text}\n")));
    each_case(
        10_000,
        |rng| (mutate::text(rng, &samples), rng.bool()),
        |(text, is_iso)| {
            let mut syntax = Syntax::new(if *is_iso { Dialect::Iso } else { Dialect::Swi });
            let (mut program, mut entries, mut is_sound) = (Program::new(text), 0, true);
            while let Some(entry) = program.next(&mut syntax) {
                is_sound &= entry.is_ok();
                entries += 1;
                assert!(entries <= text.len());
            }
            is_sound
        },
    );
}

/// These are the bytes of stored pages, and of a worker's frames.
#[test]
fn a_damaged_flat_term_that_passes_the_check_is_safe_to_use() {
    let terms = Vec::from_iter(TERMS.iter().map(|text| parse(text).expect("a sample reads")));
    let samples = Vec::from_iter(terms.iter().map(|term| term.bytes()));
    let syntax = Syntax::default();
    each_case(
        30_000,
        |rng| mutate::bytes(rng, &samples),
        |bytes| {
            let Ok(term) = TermRef::checked(bytes) else { return false };
            assert!(compare(term, term).is_eq());
            assert!(term.variables().all(|number| number < term.variable_bound()));
            assert!(!syntax.write(term, &WriteOptions::QUOTED).is_empty());
            assert!(!syntax.portray_clause(term, &[]).is_empty());
            for made in [term.renumbered(), dicts::sorted(term), prepare_clause(term).unwrap_or_else(|it| it)]
            {
                assert!(TermRef::checked(made.bytes()).is_ok());
            }
            true
        },
    );
}

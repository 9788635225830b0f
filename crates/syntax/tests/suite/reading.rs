//! Text to terms.

use cells_syntax::{Dialect, Reader, Syntax, WriteOptions, parse};
use fastrand::Rng;

use crate::generate;

fn canonical(dialect: Dialect, text: &str) -> String {
    let options = WriteOptions { ignore_ops: true, ..WriteOptions::QUOTED };
    match Syntax::new(dialect).read(text) {
        Ok(parsed) => Syntax::default().write(parsed.term.as_ref(), &options),
        Err(error) => format!("{}:{} {}", error.line, error.column, error.code),
    }
}

#[test]
fn the_default_dialect_reads_swi_prologs_syntax() {
    for (text, expected) in [
        (
            "f(0'a, 0''', 0x1F, 36'z, 1_000 000, 2r4, 1e3, -1.0Inf)",
            "f(97,39,31,35,1000000,1r2,1000.0,-1.0Inf)",
        ),
        ("[- 1, -1, 3 -1, -9223372036854775808]", "[-(1),-1,-(3,1),-9223372036854775808]"),
        (r#"['\x41\\u00e9\e\s', "a""b", `ab`, '[]', [], f()]"#, r#"['Aé\x1B\ ',"a\"b",[97,98],'[]',[],f()]"#),
        ("f(a :- b, c)", "f(:-(a,b),c)"),
        ("X = table, public = Y", "','(=(_G0,table),=(public,_G1))"),
        ("a /* b /* c */ d */ + % e\n f.", "+(a,f)"),
        ("'one\r\ntwo'", r"'one\ntwo'"),
    ] {
        assert_eq!(canonical(Dialect::Swi, text), expected, "{text}");
    }
}

#[test]
fn the_iso_dialect_is_strict() {
    for (text, expected) in [
        (r#"['.'(a,'[]'), "ab", - 1]"#, "[[a],[97,98],-1]"),
        ("16'mod'2", "mod(16,2)"),
        ("f(a :- b)", "1:9 operator_clash"),
        ("- = -", "1:1 operator_clash"),
        ("f()", "1:3 cannot_start_term"),
        ("1_000", "1:2 operator_expected"),
        (r"'\e'", "1:2 undefined_char_escape"),
        ("`a`", "1:1 back_quotes"),
    ] {
        assert_eq!(canonical(Dialect::Iso, text), expected, "{text}");
    }
}

#[test]
fn an_error_names_its_cause_and_place() {
    for (text, expected) in [
        ("f(é,\n  é b)", "2:5 operator_expected"),
        ("f(a]", "1:4 unbalanced"),
        ("f('a)", "1:3 end_of_file_in_quoted"),
        ("a. b", "1:4 end_of_clause_expected"),
        ("a = b = c", "1:3 operator_clash"),
        ("X = point{x: 1, x: 2}", "1:17 dict"),
        ("a.b", "1:2 dict"),
        ("1e999", "1:1 float_overflow"),
        ("", "1:1 cannot_start_term"),
    ] {
        assert_eq!(canonical(Dialect::Swi, text), expected, "{text}");
    }
    let error = parse("likes(ann,\tbob carl)").expect_err("a comma is missing");
    assert_eq!((error.excerpt.as_str(), error.caret), ("likes(ann, bob carl)", 15));
}

#[test]
fn variables_are_numbered_by_first_occurrence() {
    let parsed = Syntax::default().read("f(Y, _, X, Y, _)").expect("a term");
    assert_eq!(parsed.term.as_ref().variables().collect::<Vec<_>>(), [0, 1, 2, 0, 3]);
    assert_eq!(parsed.names.join(" "), "Y _ X _");
}

#[test]
fn reading_goes_on_after_each_error() {
    let mut reader = Reader::new("\u{feff}#!/usr/bin/env cells\r\na(1).\r\nb(. c('\\q. ').\n  d(2). e(3)\n");
    let mut seen = Vec::new();
    while let Some(result) = reader.next(&Syntax::default()) {
        seen.push(match result {
            Ok(sentence) => format!("{}:{} {}", sentence.span.line, sentence.span.column, sentence.term),
            Err(error) => format!("{}:{} {}", error.line, error.column, error.code),
        });
    }
    assert_eq!(
        seen,
        ["2:1 a(1)", "3:3 unbalanced", "3:8 undefined_char_escape", "4:3 d(2)", "4:13 end_of_file"]
    );
}

#[test]
fn any_text_is_read_to_its_end() {
    let mut rng = Rng::with_seed(5);
    let junk = ["'", "\"", "\\", "0'", "/*", "é", "\0", ". ", "\n", "\\x", "_", "\u{2003}"];
    for dialect in [Dialect::Swi, Dialect::Iso] {
        for _ in 0..20_000 {
            let text: String =
                (0..3).map(|_| generate::text(&mut rng) + junk[rng.usize(..junk.len())]).collect();
            let mut reader = Reader::new(&text);
            let sentences =
                std::iter::from_fn(|| reader.next(&Syntax::new(dialect)).map(|_| ())).take(100).count();
            assert!(sentences <= text.len(), "{text}");
        }
    }
}

//! Program text to items.

use cells_syntax::{Item, Program, Syntax, TermRef, WriteOptions, name_variables};

fn show(term: TermRef<'_>) -> String {
    Syntax::default().write(term, &WriteOptions { names: &name_variables(term, &[]), ..WriteOptions::QUOTED })
}

fn items(text: &str) -> Vec<String> {
    let (mut program, mut syntax) = (Program::new(text), Syntax::default());
    let next = || {
        Some(match program.next(&mut syntax)?.map(|entry| entry.item) {
            Ok(Item::Clause(clause)) => show(clause),
            Ok(Item::Declare(name, properties)) => {
                let marks = [(properties.dynamic, " dynamic"), (properties.volatile, " volatile")];
                let marks: String = marks.iter().filter(|(set, _)| *set).map(|(_, mark)| *mark).collect();
                let table = properties.table.map(|head| format!(" table {}", show(head.as_ref())));
                format!("{name}{marks}{}", table.unwrap_or_default())
            }
            Ok(Item::Syntax(goal)) => format!("syntax {}", show(goal)),
            Ok(Item::Initialization(goal)) => format!("later {}", show(goal)),
            Ok(Item::Goal(goal)) => format!("now {}", show(goal)),
            Err(error) => error.to_string(),
        })
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn declarations_come_in_every_spelling() {
    let text = ":- dynamic a/1, user:b//0. :- dynamic([c/0], [volatile(true)]), discontiguous(d/1).
        :- table e(_, min), (f/1, g//0) as (incremental, dynamic).";
    let expected = [
        "a/1 dynamic",
        "b/2 dynamic",
        "c/0 dynamic volatile",
        "d/1",
        "e/2 table e(_,min)",
        "f/1 dynamic table f(_)",
        "g/2 dynamic table g(_,_)",
    ];
    assert_eq!(items(text), expected);
}

#[test]
fn operators_and_flags_apply_to_the_rest_of_the_text() {
    let text = r#":- module(m, [p/0, op(700, xfx, likes)]). a likes "b".
        :- set_prolog_flag(double_quotes, codes). a likes "b"."#;
    let expected = [
        "syntax op(700,xfx,likes)",
        "likes(a,\"b\")",
        "syntax set_prolog_flag(double_quotes,codes)",
        "likes(a,[98])",
    ];
    assert_eq!(items(text), expected);
}

#[test]
fn a_changed_syntax_is_rebuilt_from_its_changes() {
    let load = |text: &str| {
        let (mut program, mut syntax) = (Program::new(text), Syntax::default());
        while program.next(&mut syntax).transpose().expect("valid directives").is_some() {}
        syntax
    };
    let changed =
        load(":- op(0, fy, -), op(9, xf, [a, b]), op(0, xf, b), set_prolog_flag(back_quotes, atom).");
    assert_eq!(changed.changes().len(), 3);
    assert_eq!(
        load(&changed.changes().iter().map(|goal| format!(":- {goal}.\n")).collect::<String>()),
        changed
    );
}

#[test]
fn qualifiers_that_mean_here_are_dropped() {
    let text = ":- module(m, []). :- use_module([library(lists), library(dcg/basics)]). :- use_module(library(http)).
        m:p(m:x) :- lists:last(a, b), \\+ m:q, findall(X, m:r(X), _), other:s. :- initialization(m:main).";
    let clause = "p(m:x):-last(a,b),\\+q,findall(A,r(A),_),other:s";
    assert_eq!(items(text), ["now use_module(library(http))", clause, "later main"]);
}

#[test]
fn grammar_rules_become_clauses() {
    let text = r#"a --> [x], b, {c}, !. a --> "y". a, [z] --> \+ b ; call(G, 1), G."#;
    let expected = [
        "a([x|A],B):-b(A,C),(c,D=C),!,B=D",
        "a([121|A],A)",
        "a(A,B):-(\\+b(A,_),C=A;call(D,1,A,E),phrase(D,E,C)),B=[z|C]",
    ];
    assert_eq!(items(text), expected);
}

#[test]
fn what_is_no_clause_is_an_error_at_its_place() {
    let expected = [
        "line 1, column 1: invalid clause: type error: expected callable, found 1",
        "line 2, column 1: invalid clause: type error: expected callable, found \"s\"",
        "line 3, column 1: invalid clause: a head cannot be a conjunction: is a comma in place of a dot, or the reverse?",
        "line 4, column 1: invalid directive: type error: expected predicate indicator, found p",
        "ok",
    ];
    assert_eq!(items("1.\np :- q ; \"s\".\na, b.\n:- dynamic p.\nok.\nend_of_file.\nunread."), expected);
}

#[test]
fn variables_that_occur_once_are_reported() {
    let mut program = Program::new("p(Price, Prise, _Unused, _, X) :- q(X).");
    let entry = program.next(&mut Syntax::default()).expect("an item").expect("a clause");
    assert_eq!(entry.variables.singletons().collect::<Vec<_>>(), ["Price", "Prise"]);
}

#[test]
fn conditional_sections_are_chosen_by_what_the_system_has() {
    let text = ":- if(exists_source(library(nothing))). a(. :- if(true). b. :- endif.
        :- elif((current_prolog_flag(dialect, swi), current_predicate(append/3))). c. :- else. d. :- endif. e.";
    assert_eq!(items(text), ["c", "e"]);
    let expected = [
        "line 1, column 1: invalid directive: domain error: expected condition on the system, found ready",
        "line 2, column 3: the text ends before `:- endif`",
    ];
    assert_eq!(items(":- if(ready).\na."), expected);
}

#[test]
fn lines_are_counted_whatever_ends_them() {
    for end in ["\n", "\r\n", "\r"] {
        let read = items(&["#!/usr/bin/env swipl", "a.", "", "b(1."].join(end));
        assert_eq!(read, ["a", "line 4, column 4: `)` is expected here"], "{end:?}");
    }
}

#[test]
fn operators_of_other_languages_are_named() {
    for (goal, advice) in [("X <= 1", "`=<`"), ("X != 1", "`\\=`"), ("a && b", "comma"), ("X #= 1", "clpfd")]
    {
        let read = items(&format!("p(X) :- {goal}."));
        assert!(read[0].contains(advice) && !read[0].contains("operator expected"), "{read:?}");
    }
}

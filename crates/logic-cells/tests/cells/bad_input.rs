//! Mistakes, and files as people save them.

use serde_json::json;

use crate::support::{Home, assert_contains};

#[test]
fn a_load_with_bad_clauses_stores_nothing_and_lists_every_error() {
    let home = Home::new();
    let files = [home.file("good.pl", "ok(1).\n"), home.file("bad.pl", "p(1).\np(a b).\np(4).\nq(]).\n")];
    let stderr = home.cells(&["load", "default", files[0], files[1]]).with_status(2).stderr;
    assert_contains(stderr, &["error[syntax_error]", "bad.pl:2:5\n   | p(a b).\n   |     ^", "bad.pl:4:3"]);
    let error = &home.cells(&["load", "default", files[1], "--json"]).with_status(2).json()["error"];
    assert_eq!(
        (&error["code"], &error["line"], &error["column"]),
        (&json!("syntax_error"), &json!(2), &json!(5))
    );
    assert_eq!(error["errors"].as_array().unwrap().len(), 2);
    assert_eq!(home.call("logic.reflect", json!({}))["facts"], 0);
}

#[test]
fn singletons_and_undefined_predicates_are_warned_of() {
    let home = Home::new();
    let outcome =
        home.cells(&["load", "default", home.file("a.pl", "p(Lonely) :- absent(1).\n")]).with_status(0);
    assert_contains(outcome.stderr, &["warning", "Lonely", "absent/1", "a.pl:1:"]);
}

#[test]
fn an_unknown_predicate_is_an_error_that_suggests_a_name() {
    let outcome =
        Home::with("depends_on(a, b).").cells(&["query", "default", "depend_on(X, Y)"]).with_status(2);
    assert_contains(outcome.stderr, &["error[unknown_predicate]", "depends_on/2"]);
}

#[test]
fn a_runaway_query_ends_with_the_name_of_its_limit() {
    let home = Home::with("count(N) :- M is N + 1, count(M).");
    for (option, value, limit) in [("--max-steps", "100000", "steps"), ("--max-seconds", "0.2", "time")] {
        let reply =
            home.cells(&["query", "default", "count(0)", option, value, "--json"]).with_status(2).json();
        assert_eq!(
            (&reply["error"]["code"], &reply["error"]["limit"]),
            (&json!("limit_exceeded"), &json!(limit))
        );
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (home, text) = (Home::new(), "% café\r\nname('Zoë').\r\n\r\n");
    let marked = format!("\u{feff}{text}");
    let saved: [Vec<u8>; 5] = [
        text.replace('\n', "").into(),
        text.into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for bytes in saved {
        home.ok(&["load", "default", home.file("a.pl", bytes)]);
        assert_eq!(home.rows("name(X)"), json!([{"X": "Zoë"}]));
        home.ok(&["run", "a.pl", "-g", "name('Zoë')"]);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let home = Home::new();
    let latin = home.cells(&["load", "default", home.file("a.pl", b"a.\nname('Zo\xeb').\n")]).with_status(2);
    assert_contains(latin.stderr, &["not valid UTF-8", "a.pl:2:9"]);
    assert_contains(
        home.cells(&["load", "default", "absent.pl"]).with_status(2).stderr,
        &["cannot read absent.pl"],
    );
}

#[test]
fn a_mistake_in_the_settings_is_shown_where_it_stands() {
    let home = Home::new();
    for (line, cause) in
        [("second = 3", "`seconds`"), ("seconds = -1", "above 0"), ("answers = 0", "1 or more")]
    {
        home.file("cells.toml", format!("[limits]\n{line}\n"));
        assert_contains(home.cells(&["worlds"]).with_status(2).stderr, &["cells.toml:2:", line, cause]);
    }
}

#[test]
fn a_mistaken_call_says_what_to_send_instead() {
    let home = Home::new();
    let fact = |fact| json!({"facts": ["ok", fact]});
    for (tool, arguments, code, advice) in [
        ("logic.qeury", json!({}), "unknown_tool", "did you mean logic.query?"),
        ("logic.query", json!({"prolog": "true", "limt": 1}), "unknown_parameter", "did you mean `limit`?"),
        ("logic.query", json!({"prolog": "true", "limit": "many"}), "invalid_argument", "`limit`"),
        ("logic.query", json!({"prolog": "true", "query": "true"}), "invalid_argument", "only one"),
        ("logic.query", json!({}), "invalid_argument", "exactly one of"),
        ("logic.query", json!("true"), "invalid_argument", "JSON object"),
        ("logic.forget", json!({}), "invalid_argument", "exactly one of"),
        ("logic.assert", json!({}), "invalid_argument", "needs `facts`"),
        ("logic.assert", fact(json!(7)), "invalid_argument", "facts[1]"),
        ("logic.assert", fact(json!({"type": "note"})), "invalid_argument", "must be entity"),
        ("logic.assert", fact(json!({"type": "tag", "entity": "a"})), "invalid_argument", "`tag` is missing"),
        ("logic.assert", fact(json!({"type": "entity", "nmae": "a"})), "unknown_parameter", "`name`?"),
        (
            "logic.assert",
            fact(json!({"entity": "a", "metric": "m", "value": "1"})),
            "invalid_argument",
            "number",
        ),
        ("logic.batch", json!({"ops": [{"op": "drop"}]}), "invalid_argument", "ops[0]"),
        ("logic.batch", json!({"ops": [{"op": "query", "namespace": "b"}]}), "invalid_argument", "one cell"),
        ("logic.batch", json!({"ops": vec![json!({"op": "query"}); 21]}), "invalid_argument", "at most 20"),
        ("logic.export", json!({"cursor": "x"}), "invalid_cursor", "start again"),
    ] {
        let error = home.error(tool, arguments);
        assert_eq!(error["code"], code, "{error}");
        assert_contains(error, &[advice]);
    }
    assert_eq!(home.call("logic.reflect", json!({}))["facts"], 0);
}

#[test]
fn json_that_is_broken_or_too_deep_is_refused() {
    let deep = format!(
        r#"{{"prolog": "X = X", "bindings": {{"X": {}{}}}}}"#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for text in ["{\"prolog\": ", &deep, r#"{"prolog": "X = X", "bindings": {"X": 1e999}}"#] {
        let reply = Home::new().pipe(&["call", "logic.query", "-"], text).with_status(2).json();
        assert_eq!(reply["error"]["code"], "invalid_argument");
    }
}

#[test]
fn an_error_at_the_end_of_a_fact_is_shown_in_that_fact() {
    let home = Home::new();
    let error = &home.cells(&["assert", "default", "k(", "--json"]).with_status(2).json()["error"];
    assert_eq!((&error["line"], &error["column"], &error["excerpt"]), (&json!(1), &json!(3), &json!("k(")));
    home.ok(&["assert", "default", "k(1). k(2) % two", "k(3)"]);
    assert_eq!(home.rows("k(X)"), json!([{"X": 1}, {"X": 2}, {"X": 3}]));
}

#[test]
fn a_cyclic_term_is_an_error_that_says_so() {
    let home = Home::with(":- table p/1. p(_).");
    for goal in ["X = f(X)", "_X = f(_X), p(_X)", "_X = _^_X, bagof(_, _X, _)"] {
        assert_contains(home.cells(&["query", "default", goal]).with_status(2).stderr, &["a cyclic term"]);
    }
}

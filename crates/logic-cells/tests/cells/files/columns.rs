//! A table that changes between loads does not change what the rules see.

use serde_json::json;

use super::clauses;
use crate::support::{Home, assert_contains, eventually};

#[test]
fn a_column_keeps_its_place_when_its_file_moves_it() {
    let home = Home::new();
    let load = |text| home.cells(&["load", "default", home.file("pay.csv", text)]);
    load("payer,payee,amount\nann,bob,5\n").with_status(0);
    let moved = load("Amount,Payee,Payer\n5,bob,ann\n1200,cy,bob\n").with_status(0);
    assert_contains(moved.stderr, &["order of pay/3: payer, payee, amount"]);
    assert_contains(moved.stdout, &["pay(ann, bob, 5)", "1 already known"]);
    let data = r#"[{"payee": "ann", "amount": [1, "é"], "payer": "cy"}]"#;
    home.call("logic.import", json!({"data": data, "format": "json", "predicate": "pay"}));
    let all = "pay(ann, bob, 5).\npay(bob, cy, 1200).\npay(cy, ann, [1, é]).";
    assert_eq!(clauses(&home), all);

    let unclear = load("payee,sum,payer\nbob,5,ann\n").with_status(2);
    assert_contains(unclear.stderr, &["both payer, payee, amount and payee, sum, payer", "pay.csv"]);
    assert_eq!(load("payer,payee,sum\nann,bob,5\nbob,cy,1200\n").stderr, "");
    assert_eq!(clauses(&home), all);
    home.call("logic.declare", json!({"predicate": "pay/3", "arguments": ["sum", "payer", "payee"]}));
    assert_contains(load("payer,payee,sum\nann,bob,5\n").stdout, &["pay(5, ann, bob)"]);
}

#[test]
fn a_file_follows_its_own_names_whatever_else_has_named_the_predicate() {
    let declare = json!({"predicate": "pay/2", "arguments": ["from", "to"], "description": "Who paid"});
    let import = |data, format| json!({"data": data, "format": format, "predicate": "pay"});
    for (tool, arguments) in [
        ("logic.declare", declare),
        ("logic.import", import("from,to\ncy,di", "csv")),
        ("logic.import", import(r#"[["cy", "di"]]"#, "json")),
    ] {
        let home = Home::new();
        home.ok(&["load", "default", home.file("pay.csv", "payer,payee\nann,bob\n")]);
        home.call(tool, arguments);
        home.ok(&["load", "default", home.file("pay.csv", "payee,payer\nbob,ann\n")]);
        assert_eq!(home.rows("pay(A, B), A \\== cy"), json!([{"A": "ann", "B": "bob"}]));
    }
}

#[test]
fn a_description_with_a_text_sets_the_order_and_no_load_contradicts_it() {
    let home = Home::new();
    let table = home.file("pay.csv", "payer,payee\nann,bob\n");
    let schema = home.file("schema.pl", "predicate_description(pay(payee, payer), 'Who paid').");
    for files in [[schema, table], [table, schema]] {
        let run = home.cells(&["load", "default", files[0], files[1]]).with_status(2);
        assert_contains(run.stderr, &["both payee, payer and payer, payee"]);
    }
    for file in [table, schema, table] {
        home.ok(&["load", "default", file]);
    }
    assert_eq!(clauses(&home), "pay(bob, ann).");
}

#[test]
fn a_table_that_changes_its_width_or_its_name_leaves_no_rule_without_facts() {
    let home = Home::new();
    let load =
        |text, more: &[&str]| home.cells(&[&["load", "default", home.file("ban.csv", text)], more].concat());
    load("who\nann\n", &[]).with_status(0);
    let wider = load("who,why\nann,spam\n", &[]).with_status(0);
    assert_contains(wider.stderr, &["filled ban/1, and now fills ban/2"]);
    home.ok(&["load", "default", home.file("rules.pl", "welcome(P) :- \\+ ban(P, _).")]);
    let widest = "who,why,by\nann,spam,cy\n";
    for run in [load(widest, &[]), load("who,why\nann,spam\n", &["--predicate", "other"])] {
        assert_contains(run.with_status(2).stderr, &["filled ban/2", "welcome(P)"]);
        assert_eq!(home.rows("welcome(ann)"), json!([]));
    }
    load(widest, &[home.file("rules.pl", "welcome(P) :- \\+ ban(P, _, _).")]).with_status(0);
    home.ok(&["assert", "default", "ban(P, W, B) :- ban(P, W, B, _)"]);
    load("who,why,by,at\nann,spam,cy,noon\n", &[]).with_status(0);
    assert_eq!((home.rows("welcome(ann)"), home.rows("welcome(bob)")), (json!([]), json!([{}])));
}

/// A cell in which a rule reads what `pay.json` holds.
fn paid(options: &[&str]) -> Home {
    let home = Home::with("owes(X) :- pay(X, _).");
    let file = home.file("pay.json", r#"[{"payer": "ann", "payee": "bob"}]"#);
    home.ok(&[&["load", "default", file], options].concat());
    home
}

const SWAPPED: &str = r#"[{"payee": "bob", "payer": "ann"}]"#;
const WIDER: &str = r#"[{"payer": "ann", "payee": "bob", "sum": 1}]"#;

#[test]
fn the_order_of_columns_outlasts_their_rows() {
    let expired = paid(&["--ttl", "0.05"]);
    eventually(|| expired.rows("owes(X)") == json!([]));
    let [emptied, unnamed] = ["[]", r#"[["cy", "di"]]"#].map(|text| {
        let home = paid(&[]);
        home.ok(&["load", "default", home.file("pay.json", text)]);
        assert_contains(home.ok(&["load", "default", "pay.json"]), &["stored 0 clauses", "(revision 3)"]);
        home
    });
    let in_turn = paid(&[]);
    in_turn.ok(&["load", "default", in_turn.file("pay.json", r#"{"pay": [], "refund": [{"to": "ann"}]}"#)]);
    for home in [expired, emptied, unnamed, in_turn] {
        home.cells(&["load", "default", home.file("pay.json", WIDER)]).with_status(2);
        let stored = home.ok(&["load", "default", home.file("pay.json", SWAPPED), "--ttl", "600"]);
        assert_contains(stored, &["stored 1 clause"]);
        assert_eq!(home.rows("owes(X)"), json!([{"X": "ann"}]));
    }
}

#[test]
fn no_export_declaration_or_other_file_hides_a_changed_table() {
    let home = paid(&[]);
    let export = home.file("all.pl", home.ok(&["export", "default"]));
    for text in [SWAPPED, WIDER] {
        home.cells(&["load", "copy", export, home.file("pay.json", text)]).with_status(2);
    }
    let other = home.file("other.csv", "payer,payee\ncy,di\n");
    home.ok(&["load", "default", other, "--predicate", "pay"]);
    home.call("logic.declare", json!({"predicate": "pay/2", "arguments": ["payee", "payer"]}));
    let run = home.cells(&["load", "default", other, "pay.json", "--predicate", "pay"]).with_status(2);
    assert_contains(run.stderr, &["filled pay/2, and now fills pay/3"]);
}

#[test]
fn a_description_without_names_leaves_the_columns_in_their_places() {
    let home = Home::with("predicate_description(t(_, _), 'Who owes whom').");
    for text in ["a,b\nx,y\n", "b,a\ny,x\n"] {
        home.ok(&["load", "default", home.file("t.csv", text)]);
        assert_eq!(clauses(&home), "t(x, y).");
    }
    assert_contains(home.call("logic.reflect", json!({})), &["Who owes whom"]);
}

#[test]
fn the_files_of_one_predicate_agree_on_their_columns() {
    let home = Home::new();
    let first = home.file("x.json", r#"[{"a":1,"b":2}]"#);
    let load = |other| home.cells(&["load", "default", first, other, "--predicate", "t"]);
    assert_contains(
        load(home.file("y.csv", "a,c\n3,4\n")).with_status(2).stderr,
        &["a, b in x.json", "a, c in y.csv"],
    );
    for text in ["A,B\n3,4\n", "b,a\n4,3\n"] {
        load(home.file("y.csv", text)).with_status(0);
        assert_eq!(clauses(&home), "t(1, 2).\nt(3, 4).");
    }
}

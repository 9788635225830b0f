//! Users' files in, and cells out.

mod columns;
mod dates;

use serde_json::{Value, json};

use crate::support::{Home, assert_contains, has_swipl, python_with};

/// The facts that a file becomes, one a line, without the description of its columns.
fn facts(name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> String {
    let home = Home::new();
    home.ok(&[&["load", "default", home.file(name, content)], options].concat());
    clauses(&home)
}

fn clauses(home: &Home) -> String {
    let text = home.ok(&["export", "default", "--plain"]);
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with("predicate_description"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn failure(name: &str, content: &str) -> Value {
    let home = Home::new();
    let error =
        home.cells(&["load", "default", home.file(name, content), "--json"]).with_status(2).json()["error"]
            .take();
    assert_eq!((&error["code"], home.ok(&["export", "default"]).as_str()), (&json!("invalid_file"), ""));
    error
}

const AGENTS: &str = "agents('007', 'Bond, J', 1250.5, 3, true).\nagents('12', null, 2.0, -4, false).\nagents('12', null, 2.0, -4, false).";

#[test]
fn a_table_gives_the_same_facts_however_it_was_saved() {
    let clean = "id,name,pay,rank,active\n007,\"Bond, J\",1250.5,3,TRUE\n12,,2,-4,false\n12,,2,-4,false\n";
    let wide: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(facts("agents.csv", wide, &[]), AGENTS);
    for text in [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Agents of 2027,,,,\n\n{}", clean.replace('\n', ",,\n,,,,\n")),
        clean.trim_end().replace("1250.5", "\" 1,250.50\""),
        clean.replace(',', ";").replace("\"Bond; J\"", "Bond, J").replace("1250.5", "1.250,5"),
        format!("sep=|\n{}", clean.replace(',', "|").replace("Bond|", "Bond,")),
        clean.replace(',', "\t").replace("Bond\t", "Bond,"),
    ] {
        assert_eq!(facts("Agents.CSV", &text, &[]), AGENTS, "{text}");
    }
}

#[test]
fn the_reply_shows_what_the_first_rows_became() {
    let home = Home::new();
    let file = home.file("Unit Prices.csv", "SKU,Net Price\n1,9.5\n2,n/a\n3,4\n");
    let reply = home.cells(&["load", "default", file, "--json"]).json();
    assert_eq!(
        (&reply["asserted_count"], &reply["tables"][0]["sample"][0]),
        (&json!(3), &json!("unit_prices(1, '9.5')"))
    );
    assert_contains(&reply["warnings"], &["`net_price` is text, since line 3 has `n/a`"]);
    assert_eq!(
        home.call("logic.reflect", json!({}))["predicates"][0]["arguments"],
        json!(["sku", "net_price"])
    );
    let again = home.ok(&["load", "default", home.file(file, "SKU,Net Price\n1,9.5\n4,?\n")]);
    assert_contains(again, &["stored 1 clause, 1 already known, 2 removed"]);
    let total = home.cells(&["load", "default", home.file(file, "SKU,Net Price\n1,3\nTotal,\n")]);
    assert_contains(total.stderr, &["line 3 looks like a total"]);
}

#[test]
fn a_type_may_be_for_one_table_of_several() {
    let (home, text) = (Home::new(), r#"{"a": [{"zip": 1}], "b": [{"n": 2}]}"#);
    assert_eq!(facts("t.json", text, &["--types", "zip=text"]), "a('1').\nb(2).");
    let run = home.cells(&["load", "default", home.file("t.json", text), "--types", "zap=text"]);
    assert_contains(run.with_status(2).stderr, &["no column `zap`, only zip, n"]);
}

#[test]
fn what_is_unclear_stops_the_load_and_names_the_line() {
    for (text, line, cause) in [
        ("a,b\r\n1,2\r\n\r\n3,4,5\r\n", 4, "has 3 fields"),
        ("a,b\n1,\"open\n2,3\n", 2, "never closed"),
        ("1,2\n3,4\n", 1, "no header"),
        ("a,31/12/2026\nb,30/12/2026\n", 1, "no header"),
        ("a;b\nx;1,234\n", 2, "decimal mark"),
    ] {
        let error = failure("t.csv", text);
        assert_eq!(error["line"], line, "{error}");
        assert_contains(error, &[cause]);
    }
    assert_eq!(failure("t.jsonl", "{\"a\": 1}\n{\"a\": ")["line"], 2);
    assert_contains(failure("t.xlsx", "a,b"), &["workbook"]);
    assert_eq!(facts("t.csv", "1,2\n", &["--header", "false", "--types", "column_1=text"]), "t('1', 2).");
    assert_eq!(facts("t.csv", "a;b\nx;1,234\n", &["--decimal", ","]), "t(x, 1.234).");
}

#[test]
fn rows_can_be_entities() {
    let expected = "attribute(ann, age, 40).\nentity(ann).\nentity(bob).";
    assert_eq!(facts("t.csv", "Age,Full Name\n40,ann\n,bob\n", &["--entity", "Full Name"]), expected);
    let home = Home::new();
    let data = r#"[{"name": "ann", "age": 40}, {"name": "bob"}]"#;
    home.call("logic.import", json!({"data": data, "format": "json", "entity": "name"}));
    assert_eq!(clauses(&home), expected);
}

#[test]
fn json_is_rows_typed_facts_or_a_memory_graph() {
    assert_eq!(
        facts("t.jsonl", "{\"a\": \"007\", \"b\": 1}\n\n{\"b\": 2.5, \"c\": [1]}", &[]),
        "t('007', 1.0, null).\nt(null, 2.5, [1])."
    );
    assert_eq!(facts("t.json", r#"{"v": 1, "users": [{"id": 1}]}"#, &[]), "t(1).\nusers(1).");
    assert_eq!(facts("t.json", r#"[{"type": "tag", "entity": "a", "tag": "b"}]"#, &[]), "tag(a, b).");
    let graph = r#"{"type":"entity","name":"Auth API","entityType":"service","observations":["it's slow"]}

{"type":"relation","from":"Auth API","to":"nowhere","relationType":"depends_on"}"#;
    assert_eq!(
        facts("memory.json", graph, &[]),
        "attribute('Auth API', type, service).\nattribute('Auth API', observation, 'it\\'s slow').\n\
         entity('Auth API').\nrelation('Auth API', depends_on, nowhere)."
    );
    assert_contains(failure("memory.jsonl", &format!("{graph}\n{{\"type\":\"entity\"}}")), &["item 3"]);
}

#[test]
fn a_workbook_gives_a_predicate_for_each_sheet() {
    let (Some(python), home) = (python_with("openpyxl"), Home::new()) else { return };
    let script = "
import datetime, openpyxl
book = openpyxl.Workbook()
book.active.title = 'Staff'
for row in [['Staff list'], [], [None, 'Id', 'Hired', 'Share'], [None, '007', datetime.date(2027, 3, 5), 0.1 + 0.2]]:
    book.active.append(row)
book.create_sheet('Empty')
teams = book.create_sheet('Team Sizes')
teams.append(['team', 'size'])
teams['A900000'], teams['B900000'] = 'ops', 4
book.save('book.xlsx')";
    assert!(home.command(python).args(["-c", script]).status().unwrap().success());
    home.ok(&["load", "default", "book.xlsx"]);
    assert_eq!(clauses(&home), "staff('007', '2027-03-05', 0.3).\nteam_sizes(ops, 4).");
}

#[test]
fn a_number_typed_as_text_in_a_workbook_is_read_by_the_decimal_mark() {
    let (Some(python), home) = (python_with("openpyxl"), Home::new()) else { return };
    let script = "
import openpyxl
book = openpyxl.Workbook()
for row in [['typed', 'real'], ['1.200', 1.234]]:
    book.active.append(row)
book.save('t.xlsx')";
    assert!(home.command(python).args(["-c", script]).status().unwrap().success());
    assert_contains(home.cells(&["load", "default", "t.xlsx"]).stderr, &["`1.200` in row 2", "decimal"]);
    assert_eq!(clauses(&home), "t(1.2, 1.234).");
    assert_eq!(home.cells(&["load", "default", "t.xlsx", "--decimal", ","]).stderr, "");
    assert_eq!(clauses(&home), "t(1200, 1.234).");
}

const PROGRAM: &str = ":- op(700, xfx, likes).\n:- table path/2.\n:- dynamic none/1.
    'Zoë' likes \"tea\". pay(5). pay(1). pay(5). odd('a\\nb\\n%@ x', _, 1r3).
    path(X, Y) :- relation(X, _, Y). path(X, Z) :- path(X, Y), path(Y, Z).";

#[test]
fn an_export_round_trips_with_sources_expiry_order_and_declarations() {
    let home = Home::with(PROGRAM);
    home.ok(&["assert", "default", "pay(1)", "pay(9)", "--source", "a \"guess\"\n", "--ttl", "3600"]);
    home.call("logic.declare", json!({"predicate": "likes/2", "key": [1], "description": "Taste"}));
    let text = home.ok(&["export", "default"]);
    assert_contains(&text, &["\"expires\""]);
    for _ in 0..2 {
        home.ok(&["load", "copy", home.file("all.pl", &text)]);
        let lines = |text: &str| {
            text.lines()
                .filter(|it| !it.is_empty() && !it.contains("relation/3"))
                .map(String::from)
                .collect::<Vec<_>>()
        };
        assert_eq!(lines(&home.ok(&["export", "copy"])), lines(&text));
    }
    assert_eq!(home.ok(&["sources", "copy"]), home.ok(&["sources", "default"]));
}

#[test]
fn swi_prolog_loads_an_export_and_what_it_saves_loads_back() {
    if !has_swipl() {
        return;
    }
    let home = Home::with(PROGRAM);
    home.file("all.pl", home.ok(&["export", "default"]));
    let goal = "\\+ path(_, _), \\+ none(_), likes(Z, _), atom_length(Z, 3), forall(pay(X), assertz(paid(X, \"é\"))), \
                tell('saved.pl'), set_stream(current_output, encoding(utf8)), listing(paid/2), told";
    let run = home
        .command("swipl")
        .args(["-q", "-g", &goal.replace('é', "\\u00e9"), "-t", "halt", "all.pl"])
        .output()
        .unwrap();
    assert_eq!((run.status.code(), String::from_utf8_lossy(&run.stderr).as_ref()), (Some(0), ""));
    home.ok(&["load", "default", "saved.pl"]);
    assert_eq!(home.rows("findall(_X, paid(_X, \"é\"), L)"), json!([{"L": [5, 1, 5]}]));
}

#[test]
fn exported_csv_runs_no_formula_and_loads_back() {
    let home = Home::with("t('=1+1', -5). t('a;@SUM(1)', 2). t('''-x', 3).");
    let csv = home.ok(&["export", "default", "--csv", "t"]);
    assert_eq!(csv, "\"column_1\",\"column_2\"\n\"'=1+1\",-5\n\"a;@SUM(1)\",2\n\"''-x\",3\n");
    assert_eq!(facts("t.csv", csv, &[]), clauses(&home));
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let error = failure("t.csv", "a,b\nx,\"one\ny,two\nz,\"three\"\nw,four");
    assert_eq!(error["line"], 2);
    assert_contains(error, &["closes it on line 4"]);
    assert_eq!(
        facts("t.csv", "a,b\n\"x\n\"\"y\"\"\",5\" nail\nz,\"1\n2\"", &[]),
        "t('x\\n\"y\"', '5\" nail').\nt(z, '1\\n2')."
    );
}

#[test]
fn different_values_do_not_become_one_float() {
    let versions = "v\n1.10\n1.1\n1.20\n";
    assert_eq!(facts("t.csv", versions, &[]), "t('1.10').\nt('1.1').\nt('1.20').");
    assert_eq!(facts("t.csv", versions, &["--types", "v=float"]), "t(1.1).\nt(1.1).\nt(1.2).");
    assert_eq!(facts("t.csv", "v\n1.10\n2.5\n1.10\n", &[]), "t(1.1).\nt(2.5).\nt(1.1).");
}

#[test]
fn the_header_of_one_column_is_no_title() {
    let (home, names) = (Home::new(), "name\nSmith, J\nDoe, K\nLee, M");
    assert_eq!(failure("t.csv", names)["line"], 2);
    home.cells(&["load", "default", home.file("t.csv", names), "--header", "true"]).with_status(2);
    assert_eq!(facts("t.csv", names, &["--delimiter", ";"]), "t('Smith, J').\nt('Doe, K').\nt('Lee, M').");
    for text in ["Staff\n\na,b\nx,y\n", "Staff,\na,b\nx,y\n"] {
        assert_eq!(facts("t.csv", text, &[]), "t(x, y).");
    }
}

#[test]
fn json_keys_that_collide_stop_the_load() {
    let error = failure("t.json", "[{\"a\":1.5},\n{\"b\":{\"a\":1,\"a\":2}}]");
    assert_eq!(error["line"], 2);
    assert_contains(error, &["`a` twice"]);
    let lists = r#"{"users":[{"a":1}],"Users":[{"a":2}]}"#;
    assert_contains(failure("t.json", lists), &["`users` and `Users`"]);
    assert_eq!(facts("t.json", lists, &["--predicate", "u"]), "u(1).\nu(2).");
}

#[test]
fn an_id_has_one_type_in_a_load() {
    let home = Home::new();
    let files = [home.file("x.csv", "id,a\n101,p\n"), home.file("y.csv", "id,b\n101,q\nA7,r\n")];
    let load = ["load", "default", files[0], files[1], "--entity", "id"];
    assert_contains(&home.cells(&load).with_status(2).stderr, &["`101` is text", "integer in x.csv"]);
    home.ok(&[&load[..], &["--types", "id=text"]].concat());
    assert_eq!(home.rows("attribute(E, a, p), attribute(E, b, B)"), json!([{"E": "101", "B": "q"}]));
}

#[test]
fn the_files_of_a_load_share_an_entity() {
    let home = Home::new();
    let files = [home.file("x.csv", "id,a\n101,p\n"), home.file("y.csv", "id,b\n101,q\n")];
    let entities = || home.rows("findall(_E, entity(_E), L)");
    for _ in 0..2 {
        home.ok(&["load", "default", files[0], files[1], "--entity", "id"]);
        assert_eq!(entities(), json!([{"L": [101]}]));
    }
    home.ok(&["load", "default", home.file("x.csv", "id,a\n102,p\n"), "--entity", "id"]);
    assert_eq!(entities(), json!([{"L": [101, 102]}]));
}

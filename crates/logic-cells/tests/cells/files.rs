//! Users' files in, and cells out.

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
    while expired.rows("owes(X)") != json!([]) {}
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
fn a_type_may_be_for_one_table_of_several() {
    let (home, text) = (Home::new(), r#"{"a": [{"zip": 1}], "b": [{"n": 2}]}"#);
    assert_eq!(facts("t.json", text, &["--types", "zip=text"]), "a('1').\nb(2).");
    let run = home.cells(&["load", "default", home.file("t.json", text), "--types", "zap=text"]);
    assert_contains(run.with_status(2).stderr, &["no column `zap`, only zip, n"]);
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
fn dates_become_iso_however_they_are_written() {
    for [first, second] in [
        ["2027-03-05", "2026-12-31"],
        ["05/03/2027", "31/12/2026"],
        ["3/5/2027", "12/31/2026"],
        ["5.3.2027", "31.12.2026"],
        ["2027/03/05", "2026/12/31"],
        ["5 Mar 2027", "31 DEC 2026"],
        ["05-Mar-2027", "31-Dec-2026"],
        ["March 5, 2027", "December 31, 2026"],
        ["Friday, March 5, 2027", "Thursday, December 31, 2026"],
        ["2027-03-05", "12/31/2026"],
    ] {
        let text = format!("n\td\n1\t{first}\n2\tnever\n3\t{second}\n");
        assert_eq!(
            facts("t.tsv", &text, &[]),
            "t(1, '2027-03-05').\nt(2, never).\nt(3, '2026-12-31').",
            "{text}"
        );
    }
    for moment in ["2026-12-31T00:30:00", "2026-12-31 00:30:00", "31.12.2026 0:30", "12/31/2026 12:30 AM"] {
        assert_eq!(facts("t.csv", format!("d\n{moment}\n"), &[]), "t('2026-12-31T00:30:00').", "{moment}");
    }
    let unclear = "d\n01/01/2027\n03/05/2027\n";
    let error = failure("t.csv", unclear);
    assert_eq!(error["line"], 3);
    assert_contains(error, &["`03/05/2027` in the column `d`", "dmy"]);
    assert_eq!(facts("t.csv", unclear, &["--dates", "dmy"]), "t('2027-01-01').\nt('2027-05-03').");
    assert_eq!(facts("t.csv", "d\n03.05.2027\n", &["--dates", "mdy"]), "t('2027-03-05').");
    assert_eq!(facts("t.csv", "shop,2027-03-05\na,1\n", &[]), "t(a, 1).");
    assert_eq!(facts("t.csv", unclear, &["--types", "d=text"]), "t('01/01/2027').\nt('03/05/2027').");
    let home = Home::new();
    home.call("logic.import", json!({"data": unclear, "format": "csv", "predicate": "t", "dates": "mdy"}));
    let load = |more: &[&str]| {
        home.cells(&[&["load", "other", home.file("t.csv", "d\n10-20-2000\n")], more].concat())
    };
    assert_contains(load(&[]).stderr, &["read as the date 2000-10-20", "d=text"]);
    assert_contains(load(&["--dates", "dmy"]).with_status(2).stderr, &["the other order"]);
    assert_eq!(clauses(&home), "t('2027-01-01').\nt('2027-03-05').");
}

#[test]
fn what_is_not_all_dates_stays_as_written() {
    for (values, warning) in [
        (["31/12/2026", "30/02/2027"], "`30/02/2027` on line 3 cannot be read"),
        (["31/12/2026", "12/31/2026"], "may not sort in order"),
        (["12.31.2026", "1.13.2027"], "may not sort in order"),
        (["31/12/55", "01/02/03"], "`31/12/55` on line 2 has no century"),
        (["31.12.26", "01.02.27"], "has no century"),
        (["31-Dec-26", "01-Feb-27"], "has no century"),
        (["1.2.10", "1.2.11"], ""),
        (["6.1.7601", "6.3.9600"], ""),
        (["2023.1.2", "2024.2.1"], ""),
        (["2027-03-05T10:00:00.500Z", "2027-03-06"], ""),
    ] {
        let home = Home::new();
        let run = home.cells(&["load", "default", home.file("t.csv", format!("d\n{}\n", values.join("\n")))]);
        assert_eq!(run.stderr.is_empty(), warning.is_empty(), "{}", run.stderr);
        assert_contains(run.stderr, &[warning]);
        assert_eq!(home.rows("t(D)"), json!(values.map(|value| json!({"D": value}))));
    }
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

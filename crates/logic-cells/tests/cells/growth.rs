//! A small job on a large cell reads little of it. One page far inside is damaged, so a call that reads all fails.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{CELLS, Home, assert_contains};

const FACTS: usize = 20_000;

fn large() -> Home {
    let home = Home::new();
    let facts: String = (0..FACTS).map(|n| format!("attribute(e{n}, city, c{}).\n", n % 7)).collect();
    home.pipe(&["load", "default", "-"], &facts).with_status(0);
    home
}

fn damage_a_page(home: &Home) {
    home.sql(
        "UPDATE pages SET sealed = substr(sealed, 2) WHERE tree = 0 AND high = \
        (SELECT high FROM pages WHERE tree = 0 ORDER BY high DESC LIMIT 1 OFFSET 2)",
    );
    home.error("logic.export", json!({}));
}

/// The first pages of an export over MCP, joined.
fn export_pages(home: &Home, most: usize) -> String {
    let mut command = home.command(CELLS);
    command.args(["mcp", "--token-budget", "1000"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut request = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        output.next().unwrap().unwrap().parse::<Value>().unwrap()["result"]["structuredContent"].take()
    };
    let client = json!({"name": "test", "version": "0"});
    request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}));
    let (mut text, mut cursor) = (String::new(), Value::Null);
    for _ in 0..most {
        let mut page =
            request("tools/call", json!({"name": "logic_export", "arguments": {"cursor": cursor}}));
        text += page["prolog"].as_str().unwrap_or_else(|| panic!("{page}"));
        cursor = page["cursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    drop(input);
    server.wait().unwrap();
    text
}

#[test]
fn a_page_of_an_export_or_a_table_reads_only_its_own_facts() {
    let home = large();
    let whole = home.ok(&["export", "default"]);
    damage_a_page(&home);
    let pages = export_pages(&home, 5);
    assert!(pages.len() > 3000 && whole.starts_with(&pages), "{pages}");

    let page = |cursor| {
        home.call("logic.tabulate", json!({"predicate": "attribute/3", "limit": 2, "cursor": cursor}))
    };
    let second = page(page(Value::Null)["cursor"].take());
    assert_eq!((&second["records"][0]["column_1"], &second["total"]), (&json!("e2"), &json!(FACTS)));
}

#[test]
fn the_pages_of_an_export_join_up_across_sources_predicates_and_long_clauses() {
    let facts: String = (0..300).map(|n| format!("p{}(item_{n}, 'it ends.\\n').\n", n / 100)).collect();
    let long = format!("long('{}').", "é word ".repeat(1500));
    let home =
        Home::with(&format!(":- op(700, xfx, likes). :- dynamic none/1. {facts} {long} q(X) :- X likes _."));
    home.call(
        "logic.assert",
        json!({"facts": ["p1(item_150, 'it ends.\\n')", "p1(new, 1)"], "source": "other"}),
    );
    home.call("logic.import", json!({"prolog": ":- set_prolog_flag(double_quotes, atom)."}));
    assert_eq!(export_pages(&home, 1000), home.ok(&["export", "default"]));
}

#[test]
fn the_pages_of_a_table_keep_to_one_revision_while_the_predicate_changes() {
    let home = Home::with("p(1). p(2). p(3). p(4). p(5).");
    let page = |cursor: &Value| {
        home.call(
            "logic.tabulate",
            json!({"predicate": "p/1", "limit": 2, "format": "csv", "cursor": cursor}),
        )
    };
    let first = page(&Value::Null);
    home.rows("retract(p(3)), asserta(p(0))");
    let second = page(&first["cursor"]);
    let third = page(&second["cursor"]);
    let csv = [&first, &second, &third].map(|it| it["csv"].as_str().unwrap()).concat();
    assert_eq!(Vec::from_iter(csv.split_whitespace().skip(1)), ["1", "2", "3", "4", "5"]);
    assert_eq!((&third["total"], &third["complete"]), (&json!(5), &json!(true)));
}

#[test]
fn a_diff_and_a_restore_read_only_what_changed() {
    let home = large();
    home.call("logic.snapshot", json!({"name": "before"}));
    home.call("logic.assert", json!({"facts": ["attribute(new, city, c1)"]}));
    home.call("logic.forget", json!({"pattern": "attribute(e1, city, c1)"}));
    damage_a_page(&home);
    let (new, old) = (json!(["attribute(new, city, c1)"]), json!(["attribute(e1, city, c1)"]));
    let diff = home.call("logic.diff", json!({"from": "before"}));
    assert_eq!((&diff["added"], &diff["removed"]), (&new, &old));
    let restored = home.call("logic.restore", json!({"name": "before"}));
    assert_eq!((&restored["added"], &restored["removed"]), (&old, &new));
}

#[test]
fn a_command_reads_only_the_facts_with_the_first_arguments_that_it_asks_for() {
    let home = large();
    let rules = "lives(E, C) :- attribute(E, city, C).
        integrity_violation(lost(E)) :- attribute(E, city, nowhere).";
    home.call("logic.constrain", json!({"prolog": rules}));
    damage_a_page(&home);
    assert_eq!(home.rows("lives(e8, C)"), json!([{"C": "c1"}]));
    assert_contains(
        home.call("logic.explain", json!({"prolog": "lives(e8, C)"})),
        &["attribute(e8, city, c1)"],
    );
    let page = home.call("logic.ask", json!({"prolog": "attribute(E, _, _)", "limit": 2}));
    assert_eq!((&page["results"], &page["complete"]), (&json!([{"E": "e0"}, {"E": "e1"}]), &json!(false)));
    home.rows("retract(attribute(e8, city, _)), asserta(attribute(e8, city, c5))");
    let what_if = json!({"prolog": "lives(e8, C)", "given": ["attribute(e8, city, c6)"]});
    assert_eq!(home.call("logic.ask", what_if)["results"], json!([{"C": "c5"}, {"C": "c6"}]));
    home.call("logic.update", json!({"old": "attribute(e9, city, _)", "new": "attribute(e9, city, c0)"}));
    let refusal = home.error("logic.assert", json!({"facts": ["attribute(e9, city, nowhere)"]}));
    assert_contains(refusal, &["integrity_violation", "lost(e9)"]);
    // No integrity rule calls this one.
    home.call("logic.constrain", json!({"prolog": "settled(E) :- lives(E, _)."}));
    assert_eq!(home.rows("settled(e9), lives(e9, C)"), json!([{"C": "c0"}]));
    assert_contains(home.error("logic.ask", json!({"prolog": "lives(E, c9)"})), &["damaged"]);
}

#[test]
fn an_awake_cell_answers_alike_while_a_table_is_looked_up_gains_a_rule_and_is_loaded() {
    let home = large();
    let server = Server::start(&home);
    let cities = |n: usize| {
        let prolog = format!("findall(_C, attribute(e{n}, city, _C), All)");
        server.call("logic.query", json!({"prolog": prolog}))["results"][0]["All"].take()
    };
    assert_eq!(cities(8), json!(["c1"]));
    server.call("logic.assert", json!({"facts": ["attribute(e8, city, c2)"]}));
    assert_eq!(cities(8), json!(["c1", "c2"]));
    assert_eq!((0..40).filter(|n| cities(7 * n + 14) == json!(["c0"])).count(), 40);

    let server = Server::start(&home);
    let rows = |prolog| server.call("logic.query", json!({"prolog": prolog}))["results"].take();
    let all = "aggregate_all(count, (attribute(_, _, _), retractall(attribute(e19999, _, _))), N)";
    assert_eq!(home.rows(all), json!([{"N": FACTS + 1}]));
    assert_eq!(rows("attribute(e9, city, C)"), json!([{"C": "c2"}]));
    server.call("logic.constrain", json!({"prolog": "attribute(E, size, 1) :- atom(E)."}));
    assert_eq!(rows("attribute(e9, _, V)"), json!([{"V": "c2"}, {"V": 1}]));
}

#[test]
fn a_server_reads_a_cell_once_for_its_names_and_for_search() {
    let home = large();
    let server = Server::start(&home);
    let names = || server.call("logic.reflect", json!({}))["vocabulary"]["attribute"].take();
    let search =
        |text| server.call("logic.search", json!({"text": text, "ranking": "keywords"}))["results"].take();
    server.call("logic.assert", json!({"facts": ["attribute(e1, colour, red)", "owes(e1, 40)"]}));
    assert_eq!(names(), json!({"city": FACTS, "colour": 1}));
    server.call("logic.forget", json!({"pattern": "attribute(e1, colour, red)", "erase": true}));
    assert_eq!(names(), json!({"city": FACTS}));
    server.call("logic.snapshot", json!({"name": "before"}));
    assert_eq!(search("debts"), json!([]));
    damage_a_page(&home);
    server.call("logic.assert", json!({"facts": ["attribute(e2, height, 3)", "pet(e2, iguana)"]}));
    server.call("logic.forget", json!({"pattern": "attribute(e1, city, c1)"}));
    assert_eq!(names(), json!({"city": FACTS - 1, "height": 1}));
    assert_eq!(home.call("logic.reflect", json!({}))["vocabulary"]["attribute"], names());

    server.call("logic.declare", json!({"predicate": "owes/2", "description": "debts"}));
    assert_contains(search("debts"), &["owes"]);
    server.call("logic.declare", json!({"predicate": "owes/2", "arguments": ["debtor", "euros"]}));
    assert_contains(search("euros"), &["owes(e1, 40)"]);
    assert_contains(search("iguana"), &["pet(e2, iguana)"]);
    server.call("logic.restore", json!({"name": "before"}));
    assert_eq!(search("iguana pet euros debts"), json!([]));
    assert_contains(search("owes"), &["owes(e1, 40)"]);
}

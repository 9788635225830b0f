//! The console: the tools that it rests on, its files, and the whole of it in a browser.

use std::process::Command;

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{CELLS, Home, Outcome, assert_contains, available, repository};

fn panels(home: &Home) -> Vec<Value> {
    home.call("smart_panel.list", json!({"rows": true}))["panels"].as_array().unwrap().clone()
}

fn form(id: &str, label: &str) -> Value {
    json!({"id": id, "kind": "form", "namespace": "shop", "source": {"query": "greet(Name)"},
           "fields": [{"id": "name", "kind": "text_input", "props": {"label": label}}]})
}

#[test]
fn a_published_panel_is_facts_and_publishing_again_replaces_it() {
    let home = Home::new();
    home.call("smart-panels.publish", form("hello", "Your name"));
    let ask =
        |goal| home.call("logic.ask", json!({"namespace": "_panels", "prolog": goal}))["results"].take();
    assert_eq!(
        ask("panel(Id, Kind, shop)"),
        json!([{"Id": "hello", "Kind": "form"}, {"Id": "name", "Kind": "text_input"}])
    );
    assert_eq!(ask("panel_source(hello, Cell, Goal)"), json!([{"Cell": "shop", "Goal": "greet(Name)"}]));
    assert_eq!(panels(&home)[0]["field_ids"], json!(["name"]));

    let table = json!({"id": "hello", "kind": "table", "namespace": "shop", "rows": [{"a": 1}, [2, "b"]]});
    home.call("smart_panel.publish", table);
    let listed = panels(&home);
    assert_eq!((listed.len(), &listed[0]["source_info"]), (1, &Value::Null));
    assert_eq!(listed[0]["rows"], json!([{"a": 1}, [2, "b"]]));

    assert_eq!(home.error("smart_panel.publish", json!({"id": "hello", "kind": "list"}))["parameter"], "id");
    for removed in [true, false] {
        assert_eq!(home.call("smart_panel.remove", json!({"id": "hello"}))["removed"], removed);
    }
    assert_eq!(home.call("logic.reflect", json!({"namespace": "_panels"}))["facts"], 0);
}

#[test]
fn two_forms_may_have_a_field_of_one_name() {
    let home = Home::new();
    for (id, label) in [("a", "First"), ("b", "Second"), ("a", "Third")] {
        home.call("smart_panel.publish", form(id, label));
    }
    let fields = panels(&home).into_iter().filter(|panel| panel["kind"] == "text_input");
    let fields: Value =
        fields.map(|it| json!([it["props"]["parent"], it["props"]["name"], it["props"]["label"]])).collect();
    assert_eq!(fields, json!([["b", "name", "Second"], ["a", "name", "Third"]]));
}

#[test]
fn panels_may_be_asserted_or_derived_and_a_password_hash_is_never_listed() {
    let home = Home::new();
    let program = "panel(t, table, ops). panel(t, table, ops). panel(Id, metric, ops) :- member(Id, [m]).
        panel_prop(t, title, old). panel_prop(t, title, new). panel_prop(t, password_hash, secret).
        panel_data(t, [{a: 1, b: x}, '{a: 2, b: y}']).";
    home.pipe(&["load", "_panels", "-"], program).with_status(0);
    let listed = panels(&home);
    assert_eq!((listed.len(), &listed[1]["id"]), (2, &json!("m")));
    assert_eq!(listed[0]["props"], json!({"title": "new"}));
    assert_eq!(listed[0]["data_preview"], json!([{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]));
}

#[test]
fn clauses_page_at_one_revision_and_the_graph_tells_how_a_rule_calls() {
    let home = Home::with(
        "n(1). n(2). n(12). odd(X) :- n(X), \\+ even(X). even(2). all(L) :- findall(X, odd(X), L).",
    );
    let page = |cursor: &Value| {
        home.call(
            "logic.clauses",
            json!({"predicate": "n/1", "containing": "2", "limit": 1, "cursor": cursor}),
        )
    };
    let first = page(&Value::Null);
    home.call("logic.forget", json!({"handles": [first["clauses"][0]["handle"]]}));
    let second = page(&first["cursor"]);
    assert_eq!([&first["clauses"][0]["clause"], &second["clauses"][0]["clause"]], ["n(2).", "n(12)."]);
    assert_eq!([&first["complete"], &second["complete"]], [false, true]);
    let calls = json!([{"from": "all/1", "to": "odd/1", "under": "aggregation"},
        {"from": "odd/1", "to": "even/1", "under": "negation"}, {"from": "odd/1", "to": "n/1"}]);
    assert_eq!(home.call("logic.graph", json!({}))["calls"], calls);
}

#[test]
fn the_audit_tool_hides_the_cells_that_a_key_cannot_read_and_is_free() {
    let home = Home::new();
    let (server, scoped) = (Server::start(&home), home.key(&["--namespace", "open", "--metered"]));
    for namespace in ["open", "secret"] {
        server.call("logic.assert", json!({"namespace": namespace, "facts": ["a"]}));
    }
    let filter = json!({"tool": "logic.assert"});
    assert_eq!(server.call("account.audit", filter.clone())["total"], 2);
    let (_, seen) = server.call_as(&scoped, "account.audit", filter);
    assert_eq!((&seen["total"], &seen["entries"][0]["namespaces"]), (&json!(1), &json!(["open"])));
    let (_, credits) = server.call_as(&scoped, "account.credits", json!({}));
    assert_eq!((&credits["used"], &credits["balance"]), (&json!(2), &json!(0)));
}

#[test]
fn the_console_is_served_without_a_key_under_a_strict_policy() {
    let home = Home::new();
    let server = Server::start(&home);
    for path in ["/", "/certificates/query_0", "/console/main.js"] {
        let response = server.send("GET", path, &[], "");
        let header = |name| response.headers()[name].to_str().unwrap();
        assert_contains(header("content-security-policy"), &["default-src 'none'", "trusted-types 'none'"]);
        assert_eq!(server.send("GET", path, &[("if-none-match", header("etag"))], "").status(), 304);
    }
    assert_eq!(server.send("GET", "/console/../package.json", &[], "").status(), 404);
}

#[test]
fn the_console_and_the_tutorial_work_in_chromium() {
    let folder = repository("crates/server/console");
    let node = || {
        let mut node = Command::new("node");
        node.current_dir(&folder).env("CELLS", CELLS);
        node
    };
    let browser = std::env::var("CHROMIUM").unwrap_or("chromium".into());
    let packages = "Node.js with the packages of crates/server/console (npm install)";
    if available("Chromium", Command::new(browser).arg("--version"))
        && available(packages, node().args(["-e", "require.resolve('playwright-core')"]))
    {
        Outcome::of(node().arg("tests/console.test.js"), "").with_status(0);
    }
}

#[test]
fn a_panel_does_not_take_the_place_of_a_form_s_field() {
    let home = Home::new();
    let form = json!({"id": "order", "kind": "form", "fields": [{"id": "total", "kind": "number_input"}]});
    home.call("smart_panel.publish", form);
    assert_contains(home.error("smart_panel.publish", json!({"id": "total", "kind": "metric"})), &["order"]);
    home.call(
        "smart_panel.publish",
        json!({"id": "total", "kind": "text_input", "props": {"parent": "order"}}),
    );
    assert_eq!(panels(&home)[0]["field_ids"], json!(["total"]));
}

#[test]
fn what_the_console_cannot_draw_is_refused() {
    let home = Home::new();
    let form = |field: Value| json!({"id": "p", "kind": "form", "fields": [field]});
    for (panel, said) in [
        (json!({"id": "p", "kind": "barchart"}), "did you mean `bar_chart`?"),
        (json!({"id": "p", "kind": "game"}), "no panel of the kind `game`"),
        (json!({"id": "p", "kind": "checkbox"}), "no panel of the kind `checkbox`"),
        (form(json!({"id": "f", "kind": "chekbox"})), "did you mean `checkbox`?"),
        (form(json!({"id": "f", "kind": "button", "trigger": "chnage"})), "did you mean `change`?"),
        (form(json!({"id": "f", "kind": "button", "trigger": {"type": "alway"}})), "did you mean `always`?"),
        (form(json!({"id": "f", "kind": "button", "emit": "redirect"})), "did you mean `redirection`?"),
    ] {
        assert_contains(home.error("smart_panel.publish", panel), &["invalid_argument", said]);
    }
    assert!(panels(&home).is_empty());
}

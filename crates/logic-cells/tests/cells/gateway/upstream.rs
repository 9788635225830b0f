//! Upstream tools: a plain endpoint, and a real MCP server on the official SDK.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::peers::{Client, Endpoint};
use crate::support::{CELLS, Home, Outcome, assert_contains, python_with, repository};

const SERVER: &str = "crates/logic-cells/tests/cells/gateway/server.py";
const SECRET: &str = "s3cr3t-\"value";

fn with_secret(home: &Home, arguments: &[&str]) -> Outcome {
    Outcome::of(home.command(CELLS).env("TOKEN", SECRET).env("OTHER", "1").args(arguments), "")
}

#[test]
fn a_plain_endpoint_gets_a_query_or_a_body() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "");
    let line = home.rows("call_tool('api.get', [q-'a&b=c/..', n-2], _R), memberchk(line-L, _R)");
    assert_eq!(line, json!([{"L": "GET /api?q=a%26b%3Dc%2F..&n=2 HTTP/1.1"}]));
    assert_eq!(home.call("api.post", json!({"a": null, "b": [1]}))["body"], json!({"a": null, "b": [1]}));
}

#[test]
fn each_way_of_failing_has_its_code_and_no_redirect_is_followed() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "seconds = 1\nreply_kib = 4");
    let _held = endpoint.gate.write().unwrap();
    let ways = [
        ("missing", "not_found"),
        ("broken", "tool_failed"),
        ("moved", "tool_failed"),
        ("huge", "tool_failed"),
    ];
    for (word, code) in ways.into_iter().chain([("hangup", "tool_failed"), ("hold", "timeout")]) {
        assert_eq!(home.error("api.get", json!({"do": word}))["code"], code, "{word}");
    }
    assert_eq!(endpoint.count(), 6);
    assert_eq!(home.error("api.post", json!({"do": "hold"}))["code"], "outcome_unknown");
}

#[test]
fn what_could_not_be_sent_is_free_and_leaves_nothing_to_settle() {
    let home = Home::new();
    home.file("cells.toml", "[upstream.gone]\ncommand = ['./no-such-program']\nallow = ['*']");
    assert_eq!(home.error("gone.pay", json!({}))["code"], "unavailable");
    assert_eq!((home.used(), home.operate(&["journal"])), (0, json!({"calls": []})));
    assert_contains(home.cells(&["tools"]).with_status(0).stderr, &["gone", "no-such-program"]);
    home.file("cells.toml", "[upstream.store]\ncommand = ['x']");
    assert_contains(home.cells(&["worlds"]).with_status(2).stderr, &["[upstream.store]"]);
}

#[test]
fn a_secret_reaches_its_upstream_and_nothing_shows_it() {
    let (home, endpoint) = (Home::new(), Endpoint::start());
    endpoint.serve(&home, "headers = { Authorization = 'Bearer ${TOKEN}' }");
    assert_contains(&home.error("api.get", json!({}))["message"], &["TOKEN is not set"]);
    for word in ["echo", "broken"] {
        let goal = format!("call_tool('api.post', [do-{word}], R), assertz(seen(R))");
        let outcome = with_secret(&home, &["query", "default", &goal, "--json"]).with_status(0);
        assert_eq!(endpoint.last()["authorization"], format!("Bearer {SECRET}"));
        assert_contains(&outcome.stdout, &["Bearer [secret]"]);
        assert!(!format!("{outcome:?}{}", home.ok(&["export", "default"])).contains("s3cr3t"));
    }
}

fn exercise(home: &Home) {
    assert_contains(home.ok(&["tools"]), &["shop.rate", "shop.order", "(not allowed) Is never allowed."]);
    let mut client = Client::start(home, &[]);
    let mut rows = |goal: &str| -> Value { client.query(goal)["results"].take() };
    assert_eq!(rows("call_tool('shop.rate', [zone-east], [rate-R, zone-east])"), json!([{"R": 4}]));
    assert_eq!(
        rows("call_tool('shop.order', [items-[], options-[]], [result-R])"),
        json!([{"R": "list dict"}])
    );
    assert_eq!(rows("call_tool('shop.fail', [], error(K, _))"), json!([{"K": "tool_failed"}]));
    assert_eq!(rows("call_tool('shop.closed', [], error(K, _))"), json!([{"K": "forbidden"}]));
    assert_eq!(rows("call_tool('shop.huge', [], error(K, _))"), json!([{"K": "tool_failed"}]));
    assert_eq!(rows("call_tool('shop.slow', [], error(K, _))"), json!([{"K": "timeout"}]));
    assert_eq!(rows("call_tool('shop.rate', [zone-north], [rate-R|_])"), json!([{"R": 5}]));
}

const SHOP: &str = "allow = ['rate', 'order', 'fail', 'huge', 'slow', 'environment', 'crash']
    read_only = ['rate', 'huge', 'slow']\nseconds = 3\nreply_kib = 64\n[limits]\nseconds = 60";

#[test]
fn a_real_mcp_server_is_called_over_standard_streams() {
    let Some(python) = python_with("mcp") else { return };
    let (home, command) = (Home::new(), json!([python, repository(SERVER), "stdio"]));
    home.file("cells.toml", format!("[upstream.shop]\ncommand = {command}\n{SHOP}"));
    exercise(&home);
    assert_eq!(home.error("shop.crash", json!({}))["code"], "outcome_unknown");
    home.file(
        "cells.toml",
        format!("[upstream.shop]\ncommand = {command}\nenv = {{ KEY = '${{TOKEN}}' }}\n{SHOP}"),
    );
    let seen = with_secret(&home, &["call", "shop.environment", "{}"]).with_status(0).json();
    assert_eq!(
        (&seen["KEY"], &seen["OTHER"], &seen["CELLS_HOME"]),
        (&json!("[secret]"), &Value::Null, &Value::Null)
    );
}

#[test]
fn a_real_mcp_server_is_called_over_http() {
    let Some(python) = python_with("mcp") else { return };
    let home = Home::new();
    let mut command = home.command(python);
    command
        .arg(repository(SERVER))
        .arg("http")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    home.file("cells.toml", format!("[upstream.shop]\nmcp = '{url}'\n{SHOP}"));
    exercise(&home);
    server.wait().unwrap();
}

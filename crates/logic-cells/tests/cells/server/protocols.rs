//! Plain HTTP, JSON-RPC, WebSocket and MCP.

use std::process::Command;

use serde_json::{Value, json};

use super::{ENDLESS, RUNAWAY, Server, fault, goal};
use crate::support::{Home, Outcome, assert_contains, available, python_with, repository};

#[test]
fn failures_have_their_status_and_code() {
    let home = Home::with("p(1).");
    let server = Server::start(&home);
    let call = |tool, arguments| fault(server.call_as(&server.key, tool, arguments));
    assert_eq!(call("logic.query", goal("p(")), "400 syntax_error");
    assert_eq!(call("logic.query", json!({"goal": "p(X)"})), "400 unknown_parameter");
    assert_eq!(call("logic.query", goal("q(X)")), "422 unknown_predicate");
    assert_eq!(call("logic.qeury", json!({})), "404 unknown_tool");
    assert_eq!(call("logic.assert", json!({"facts": ["p(2)"], "expected_revision": 9})), "409 conflict");
    assert_eq!(call("data-grout@1/logic.worlds@1", Value::Null), "200 ok");
    assert_eq!(
        fault(server.request("GET", "/v1/tools/logic.query", "", Value::Null)),
        "405 invalid_argument"
    );
    assert_eq!(fault(server.request("GET", "/v2", "", Value::Null)), "404 not_found");
    let bearer = format!("bearer {}", server.key);
    let send = |body| server.send("POST", "/v1/tools/logic.query", &[("authorization", &bearer)], body);
    assert_contains(send("{\n\"prolog\" 1}").body(), &["invalid_argument", "\"line\":2"]);
    assert_eq!(send("\u{feff}{\"prolog\": \"p(X)\"}\r\n").status(), 200);
}

#[test]
fn a_header_can_carry_the_idempotency_key() {
    let home = Home::with("p(0).");
    let server = Server::start(&home);
    let bearer = format!("Bearer {}", server.key);
    let headers = [("authorization", bearer.as_str()), ("idempotency-key", "once")];
    let send =
        |tool, body: Value| server.send("POST", &format!("/v1/tools/{tool}"), &headers, &body.to_string());
    assert_eq!(
        send("logic.query", goal("assertz(p(1))")).body(),
        send("logic.query", goal("assertz(p(1))")).body()
    );
    assert_eq!(send("logic.worlds", json!({})).status(), 200);
    assert_eq!(home.rows("p(X)"), json!([{"X": 0}, {"X": 1}]));
}

#[test]
fn the_public_documents_describe_every_tool_and_the_signing_keys() {
    let home = Home::new();
    let server = Server::start(&home);
    let get = |path, key| server.request("GET", path, key, Value::Null).1;
    let (tools, document) = (home.cells(&["tools", "--json"]).json(), get("/openapi.json", ""));
    assert_eq!(get("/v1/tools", &server.key), tools);
    for tool in tools["tools"].as_array().unwrap() {
        let operation = &document["paths"][format!("/v1/tools/{}", tool["name"].as_str().unwrap())]["post"];
        assert_eq!(operation["requestBody"]["content"]["application/json"]["schema"], tool["input_schema"]);
    }
    assert_eq!(get("/.well-known/jwks.json", ""), home.call("certs.keys", json!({})));
    if let Some(python) = python_with("openapi_spec_validator") {
        let mut check = home.command(python);
        Outcome::of(check.args(["-m", "openapi_spec_validator", "-"]), &document.to_string()).with_status(0);
    }
}

#[test]
fn a_json_rpc_batch_runs_in_order_and_fails_one_by_one() {
    let home = Home::new();
    let server = Server::start(&home);
    let rpc = |body| server.request("POST", "/servers/local/rpc", &server.key, body);
    let (status, replies) = rpc(json!([
        {"jsonrpc": "2.0", "method": "logic.assert", "params": {"facts": ["p(123456789012345678901234567890)"]}},
        {"jsonrpc": "2.0", "id": "a", "method": "logic.query", "params": goal("p(X)")},
        {"jsonrpc": "2.0", "id": 2, "method": "logic.query", "params": goal("p(")},
        {"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {}},
        {"jsonrpc": "2.0", "id": 4, "method": "tools/lisp"},
        7,
        {"jsonrpc": "2.0", "id": 5, "method": "tools/list"},
    ]));
    assert_eq!((status, &replies[0]["id"]), (200, &json!("a")));
    assert_eq!(replies[0]["result"]["results"].to_string(), r#"[{"X":123456789012345678901234567890}]"#);
    assert_eq!(replies[1]["error"]["data"]["code"], "syntax_error");
    assert_eq!([1, 2, 3, 4].map(|n| replies[n]["error"]["code"].clone()), [-32603, -32602, -32601, -32600]);
    assert_contains(&replies[5]["result"]["tools"], &["logic.query", "inputSchema"]);
    assert_eq!(rpc(json!([])).1["error"]["code"], -32600);
    assert_eq!(rpc(json!({"jsonrpc": "2.0", "method": "ping"})).0, 204);
}

#[test]
fn a_socket_answers_past_a_slow_request_and_cancels_it() {
    let home = Home::with("p(1).");
    home.file("cells.toml", ENDLESS);
    let server = Server::start(&home);
    let mut socket = server.socket(&server.key);
    socket.send("slow", "logic.query", goal(RUNAWAY));
    socket.send("quick", "logic.query", goal("p(X)"));
    let reply = socket.receive();
    assert_eq!((&reply["id"], &reply["result"]["results"]), (&json!("quick"), &json!([{"X": 1}])));
    socket.0.send("{".into()).unwrap();
    assert_eq!(socket.receive()["error"]["code"], -32700);
    socket.send(Value::Null, "cancel", json!({"id": "slow"}));
    let reply = socket.receive();
    assert_eq!((&reply["id"], &reply["error"]["data"]["code"]), (&json!("slow"), &json!("cancelled")));
    server.await_metric("cells_calls_running 0");
    socket.send(1, "logic.query", goal(RUNAWAY));
    server.await_metric("cells_calls_running 1");
    drop(socket);
    server.await_metric("cells_calls_running 0");
}

#[test]
fn mcp_over_http_acts_as_the_key() {
    let home = Home::with("p(1).");
    home.file("cells.toml", ENDLESS);
    let (server, reader) = (Server::start(&home), home.key(&["--read-only", "--user", "guest"]));
    let Some(python) = python_with("mcp") else { return };
    let script = repository("crates/logic-cells/tests/cells/server/mcp_client.py");
    let mut client = home.command(python);
    Outcome::of(client.arg(script).args([&server.url, &server.key, &reader]), "").with_status(0);
}

#[test]
fn mcp_over_http_passes_the_general_conformance_scenarios() {
    let folder = repository("crates/logic-cells/tests/conformance");
    let node = folder.join("node_modules/.bin/node");
    let what = "the MCP conformance suite (npm install, in crates/logic-cells/tests/conformance)";
    if available(what, Command::new(&node).arg("--version")) {
        let home = Home::new();
        let server = Server::start(&home);
        let mut suite = home.command(node);
        Outcome::of(suite.arg(folder.join("run.mjs")).args([&server.url, &server.key]), "").with_status(0);
    }
}

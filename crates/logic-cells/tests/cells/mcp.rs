//! MCP on standard input and output, driven by the official Python client.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::limits::limit;
use crate::support::{CELLS, Home, Outcome, assert_contains, python_with, repository};

/// Runs a function of `mcp_client.py` in each protocol.
fn scenario(name: &str) {
    let Some(python) = python_with("mcp") else { return };
    let script = repository("crates/logic-cells/tests/cells/mcp_client.py");
    let home = Home::new();
    Outcome::of(home.command(python).arg(script).args([CELLS, name]), "").with_status(0);
}

#[test]
fn an_agent_stores_today_and_derives_tomorrow() {
    scenario("remembers");
}

#[test]
fn the_listed_tools_are_few_flat_and_honestly_annotated() {
    scenario("lists");
}

#[test]
fn every_reply_fits_the_budget_and_pages_lose_nothing() {
    scenario("pages");
}

#[test]
fn a_cancelled_or_runaway_query_leaves_the_cell_answering() {
    scenario("stops");
}

#[test]
fn a_read_only_server_changes_nothing_by_any_tool() {
    scenario("only_reads");
}

#[test]
fn a_server_ends_with_its_input_and_refuses_a_mistyped_option() {
    let home = Home::new();
    assert_eq!(home.ok(&["mcp"]), "");
    assert_contains(home.cells(&["mcp", "--tools", "logic.qeury"]).with_status(2).stderr, &["logic.query"]);
}

#[test]
fn a_request_that_cannot_be_read_is_refused_by_its_id_and_the_session_goes_on() {
    let most = limit("server/stdio LONGEST_MESSAGE");
    // The id comes last, as the TypeScript client sends it.
    let ping = |id, value: &str| {
        format!(r#"{{"method":"ping","params":{{"a":{value}}},"jsonrpc":"2.0","id":{id}}}"#)
    };
    let sized = |id, size: usize| ping(id, &format!("\"{}\"", "a".repeat(size - ping(id, "\"\"").len())));
    let client = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let home = Home::new();
    let mut server =
        home.command(CELLS).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut exchange = |line: String| -> Value {
        input.write_all((line + "\n").as_bytes()).unwrap();
        replies.next().unwrap().unwrap().parse().unwrap()
    };
    exchange(json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client}).to_string());
    for (request, id, cause) in [
        (sized(1, most + 100_000), json!(1), "at most 64 MiB"),
        (format!("?{}", "a".repeat(most * 3)), Value::Null, "at most 64 MiB"),
        (ping(2, &("[".repeat(500) + &"]".repeat(500))), json!(2), "recursion limit"),
        (ping(3, r#""\ud83d""#), json!(3), "cannot be read"),
        (r#"{"method": "ping""#.into(), Value::Null, "EOF"),
    ] {
        let reply = exchange(request);
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(-32600)));
        assert_contains(&reply["error"]["message"], &[cause]);
    }
    let unanswered = r#"{"jsonrpc": "1.0", "method": "notifications/strange"}"#;
    assert_eq!(
        exchange(format!("{unanswered}\n\n{}", sized(4, most))),
        json!({"jsonrpc": "2.0", "id": 4, "result": {}})
    );
    drop(input);
    assert!(server.wait().unwrap().success());
}

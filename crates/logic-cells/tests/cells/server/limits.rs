//! Limits, back-pressure, shutdown, and what the server tells its operator.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{ENDLESS, RUNAWAY, Server, fault, goal};
use crate::support::{CELLS, Home, assert_contains, eventually};

/// Sends a query, and leaves its reply unread.
fn begin(server: &Server, key: &str, text: &str) -> TcpStream {
    let (mut stream, body) = (server.connect(), goal(text).to_string());
    let head = format!("Authorization: Bearer {key}\r\nContent-Length: {}", body.len());
    write!(stream, "POST /v1/tools/logic.query HTTP/1.1\r\nHost: localhost\r\n{head}\r\n\r\n{body}").unwrap();
    stream
}

fn rest(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_tenant_that_fills_its_share_holds_up_no_other() {
    let home = Home::new();
    home.file("cells.toml", format!("{ENDLESS}[server]\ncalls = 1\nqueue = 0\n"));
    let (server, greedy) = (Server::start(&home), home.key(&["--user", "greedy"]));
    let running = begin(&server, &greedy, RUNAWAY);
    server.await_metric("cells_calls_running 1");
    assert_eq!(fault(server.call_as(&greedy, "logic.worlds", json!({}))), "429 rate_limited");
    assert_eq!(server.call("logic.query", goal("X is 6 * 7"))["results"], json!([{"X": 42}]));
    // Hanging up cancels the query, and gives the place back.
    drop(running);
    server.await_metric("cells_calls_running 0");
    assert_contains(home.ok(&["audit", "--user", "greedy"]), &["cancelled"]);
    assert_eq!(fault(server.call_as(&greedy, "logic.worlds", json!({}))), "200 ok");
}

#[test]
fn the_rate_is_counted_for_each_tenant() {
    let home = Home::new();
    home.file("cells.toml", "[server]\nrate = 1\n");
    let (server, other) = (Server::start(&home), home.key(&["--user", "other"]));
    let mut replies = (0..50).map(|_| server.call_as(&server.key, "logic.worlds", json!({})));
    let (_, refused) = replies.find(|(status, _)| *status == 429).unwrap();
    assert_eq!(refused["error"]["retry_after"], 1);
    assert_eq!(fault(server.call_as(&other, "logic.worlds", json!({}))), "200 ok");
}

#[test]
fn a_body_past_the_limit_is_refused() {
    let home = Home::new();
    home.file("cells.toml", "[server]\nbody_mib = 1\n");
    let server = Server::start(&home);
    let head = format!("POST /v1/tools/logic.query HTTP/1.1\r\nAuthorization: Bearer {}\r\n", server.key);
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n100001\r\n{}", " ".repeat((1 << 20) + 1));
    for tail in ["Content-Length: 99999999999\r\n\r\n", &chunked] {
        let mut stream = server.connect();
        write!(stream, "{head}Connection: close\r\n{tail}").unwrap();
        assert_contains(rest(stream), &["413", "too_large"]);
    }
    server.call("logic.query", goal(&format!("true{}", " ".repeat(900_000))));
    let bearer = format!("Bearer {}", server.key);
    let deep =
        server.send("POST", "/v1/tools/logic.query", &[("authorization", &bearer)], &"[".repeat(500_000));
    assert_eq!(deep.status(), 400);
}

#[test]
fn shutdown_lets_calls_end_and_cancels_those_that_do_not() {
    let home = Home::new();
    home.file("cells.toml", format!("{ENDLESS}[server]\nshutdown_seconds = 50\n"));
    let mut server = Server::start(&home);
    // This call waits for the end of its body, so it is under way for as long as the test needs.
    let (mut gentle, body) = (server.connect(), json!({"facts": ["p(late)"]}).to_string());
    let head = format!("Authorization: Bearer {}\r\nContent-Length: {}", server.key, body.len());
    write!(gentle, "POST /v1/tools/logic.assert HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    let (mut socket, endless) = (server.socket(&server.key), begin(&server, &server.key, RUNAWAY));
    server.await_metric("cells_calls_running 1");
    server.terminate();
    assert_eq!(socket.receive(), json!({"closed": 1001}));
    gentle.write_all(body.as_bytes()).unwrap();
    assert_contains(rest(gentle), &["200 OK"]);
    server.terminate();
    assert_contains(rest(endless), &["503", "cancelled"]);
    assert!(server.wait().success());
    assert_eq!(home.rows("p(X)"), json!([{"X": "late"}]));
}

#[test]
fn logs_and_metrics_count_calls_and_hold_none_of_their_text() {
    let home = Home::new();
    home.file("cells.toml", "[server]\nlog = 'all'\n");
    let (server, key) = (Server::start(&home), home.key(&["--user", "hush", "--gateway", "hush"]));
    server.call_as(&key, "logic.assert", json!({"namespace": "hush", "facts": ["hush(hush)"]}));
    server.call_as(&key, "logic.query", json!({"namespace": "hush", "prolog": "hush(X), throw(X)"}));
    server.call_as(&key, "hush.hush", json!({}));
    server.request("POST", "/servers/hush/rpc?hush", &key, json!({"id": "hush", "method": "hush"}));
    server.request("GET", "/hush", "hush", Value::Null);
    let (log, metrics) = (server.log(), server.request("GET", "/metrics", &server.key, Value::Null).1);
    let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert!(lines.iter().any(|line| line["tool"] == "logic.query" && line["code"] == "exception"), "{log}");
    let metrics = metrics.as_str().unwrap();
    assert_contains(metrics, &[r#"cells_tool_calls_total{tool="logic.assert",outcome="ok"} 1"#]);
    for text in [&log, metrics] {
        assert!(!text.contains("hush") && !text.contains(&key[20..]), "{text}");
    }
}

#[test]
fn a_fault_of_the_server_is_told_only_to_its_log() {
    let home = Home::new();
    home.file("policy.cedar", "forbid (principal == Agent::\"hush\"");
    let server = Server::start(&home);
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "logic_worlds"}});
    for (path, body) in [("/v1/tools/logic.worlds", &json!({})), ("/rpc", &call), ("/mcp", &call)] {
        let reply = server.post_rpc(path, body);
        assert!(
            reply.contains("invalid_settings") && !reply.contains("hush") && !reply.contains("cedar"),
            "{reply}"
        );
    }
    assert_contains(server.log(), &["\"fault\"", "policy"]);
}

#[test]
fn a_private_server_stores_no_key_and_ends_with_its_input() {
    let home = Home::with("p(1).");
    let mut command = home.command(CELLS);
    command.args(["serve", "--private"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut process = command.spawn().unwrap();
    let told: Value =
        BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap().parse().unwrap();
    let request = ureq::post(format!("{}/v1/tools/logic.query", told["url"].as_str().unwrap()));
    let request = request.header("authorization", format!("Bearer {}", told["key"].as_str().unwrap()));
    let reply = request.config().proxy(None).build().send(goal("p(X)").to_string());
    assert_contains(reply.unwrap().body_mut().read_to_string().unwrap(), &[r#"[{"X":1}]"#]);
    drop(process.stdin.take());
    assert!(process.wait().unwrap().success());
    assert_eq!(home.cells(&["keys", "list", "--json"]).json()["keys"], json!([]));
}

#[test]
fn an_address_in_use_is_named() {
    let home = Home::new();
    let server = Server::start(&home);
    let address = server.url.trim_start_matches("http://");
    assert_contains(
        home.cells(&["serve", "--listen", address]).with_status(2).stderr,
        &[address, "--listen"],
    );
}

#[test]
fn a_tenant_with_many_cells_sends_its_own_to_sleep() {
    let home = Home::with("p(1).");
    home.file("cells.toml", "[workers]\nawake = 3\n");
    let (server, greedy) = (Server::start(&home), home.key(&["--user", "greedy"]));
    server.call("logic.query", goal("p(X)"));
    for cell in 0..6 {
        let query = json!({"namespace": format!("c{cell}"), "prolog": "true"});
        assert_eq!(fault(server.call_as(&greedy, "logic.query", query)), "200 ok");
    }
    assert_eq!(server.call("logic.worlds", json!({}))["namespaces"][0]["awake"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn a_tenant_with_many_long_queries_leaves_some_cores_to_another() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let home = Home::new();
    home.file("cells.toml", ENDLESS);
    let (server, greedy) = (Server::start(&home), home.key(&["--user", "greedy"]));
    let paused = || {
        let stopped = ["-r", "T", "-P", &server.process.id().to_string()];
        String::from_utf8(home.command("pgrep").args(stopped).output().unwrap().stdout).unwrap()
    };
    // A cell has at most eight workers.
    if (2..=8).contains(&cores) {
        let mut running: Vec<_> = (0..cores).map(|_| begin(&server, &greedy, RUNAWAY)).collect();
        server.await_metric(&format!("cells_calls_running {cores}"));
        assert_eq!(paused(), "");
        server.call("logic.query", goal("true"));
        let mut seen = std::collections::BTreeSet::new();
        eventually(|| {
            seen.extend(paused().lines().map(str::to_owned));
            seen.len() == cores
        });
        running.truncate(1);
        eventually(|| paused().is_empty());
    }
}

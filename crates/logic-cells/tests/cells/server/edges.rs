//! The server's limits: at each, just over, and far over.

use std::io::{Read, Write};

use serde_json::{Value, json};

use super::{Server, fault};
use crate::limits::limit;
use crate::support::{Home, assert_contains};

const MIB: usize = 1 << 20;

fn ping() -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "ping"})
}

fn padded(message: Value, size: usize) -> String {
    let text = message.to_string();
    " ".repeat(size - text.len()) + &text
}

fn with_small_bodies(home: &Home) -> Server {
    home.file("cells.toml", "[server]\nbody_mib = 1\n");
    Server::start(home)
}

/// Sends all before it reads anything, as most clients do.
fn post(server: &Server, path: &str, headers: &str, body: &str) -> String {
    let (mut stream, mut reply) = (server.connect(), String::new());
    let types = "Content-Type: application/json\r\nAccept: application/json, text/event-stream";
    let head = format!("Host: localhost\r\nConnection: close\r\n{types}\r\nContent-Length: {}", body.len());
    stream
        .write_all(format!("POST {path} HTTP/1.1\r\n{head}\r\n{headers}\r\n\r\n{body}").as_bytes())
        .unwrap();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn a_client_that_is_still_sending_gets_its_refusal() {
    let home = Home::new();
    let server = with_small_bodies(&home);
    let bearer = format!("Authorization: Bearer {}", server.key);
    for (path, message) in [("/v1/tools/logic.worlds", json!({})), ("/rpc", ping()), ("/mcp", ping())] {
        let sent = |size| post(&server, path, &bearer, &padded(message.clone(), size));
        assert_contains(sent(MIB), &["200 OK"]);
        for size in [MIB + 1, 40 * MIB] {
            assert_contains(sent(size), &["413", "too_large", "1024 KiB"]);
        }
    }
    assert_contains(
        post(&server, "/rpc", "Authorization: Bearer x", &padded(ping(), 40 * MIB)),
        &["unauthorized"],
    );
    let with_header =
        |size| post(&server, "/rpc", &format!("{bearer}\r\nX: {}", "a".repeat(size)), &ping().to_string());
    assert_contains(with_header(60_000), &["200 OK"]);
    assert_contains(with_header(40 * MIB), &["HTTP/1.1 431"]);
}

#[test]
fn a_websocket_is_closed_by_a_message_past_the_limit() {
    let home = Home::new();
    let server = with_small_bodies(&home);
    let sent = |size| {
        let mut socket = server.socket(&server.key);
        socket.0.send(padded(ping(), size).into()).unwrap();
        socket.receive()
    };
    assert_eq!(sent(MIB)["result"], json!({}));
    for size in [MIB + 1, 40 * MIB] {
        assert_eq!(sent(size), json!({"closed": 1009}));
    }
}

#[test]
fn an_array_of_requests_has_its_length() {
    let (home, most) = (Home::new(), limit("server/http/rpc LONGEST_BATCH"));
    let server = Server::start(&home);
    let sent = |count| server.request("POST", "/rpc", &server.key, vec![ping(); count].into()).1;
    assert_eq!(sent(most).as_array().unwrap().len(), most);
    for count in [most + 1, most * 200] {
        assert_contains(&sent(count)["error"]["message"], &[&most.to_string()]);
    }
}

#[test]
fn a_websocket_has_only_so_many_requests_under_way() {
    let (home, most) = (Home::with("p(1)."), limit("server/http/socket MOST_RUNNING"));
    let server = Server::start(&home);
    let mut socket = server.socket(&server.key);
    for id in 0..most * 2 {
        socket.send(id, "watch", json!({"prolog": "p(X)"}));
    }
    let replies = std::iter::repeat_with(|| socket.receive()).filter(|reply| reply["error"].is_object());
    for (id, refusal) in (most..most * 2).zip(replies) {
        assert_eq!((&refusal["id"], &refusal["error"]["data"]["code"]), (&json!(id), &json!("rate_limited")));
    }
    assert_eq!(fault(server.call_as(&server.key, "logic.worlds", json!({}))), "200 ok");
}

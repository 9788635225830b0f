//! Keys, the onramp, and which pages may call.

use serde_json::{Value, json};

use super::{Server, fault, goal};
use crate::support::{Home, assert_contains};

#[test]
fn only_the_first_start_prints_a_link_and_its_key_works() {
    let home = Home::with("likes(ada, logic).");
    let server = Server::start(&home);
    let key = server.link.as_ref().unwrap().strip_prefix(&format!("{}/#key=", server.url)).unwrap();
    let (_, reply) = server.call_as(key, "logic.query", goal("likes(ada, X)"));
    assert_eq!(reply["results"], json!([{"X": "logic"}]));
    let id = reply["certificate"]["id"].as_str().unwrap();
    assert_eq!(reply["certificate"]["viewer_url"], format!("{}/certificates/{id}", server.url));
    assert_eq!(Server::start(&home).link, None);
}

#[test]
fn every_route_to_data_needs_a_good_key() {
    let home = Home::new();
    let server = Server::start(&home);
    let forged = format!("{}{}", &server.key[..20], "0".repeat(64));
    for key in ["", "nonsense", &forged] {
        for path in ["/v1/tools/logic.worlds", "/rpc", "/mcp", "/servers/local/rpc", "/servers/local/mcp"] {
            assert_eq!(fault(server.request("POST", path, key, json!({}))), "401 unauthorized", "{path}");
        }
        for path in ["/v1/tools", "/v1/me", "/metrics", "/ws", "/servers/local/ws"] {
            assert_eq!(fault(server.request("GET", path, key, Value::Null)), "401 unauthorized", "{path}");
        }
    }
}

#[test]
fn a_revoked_key_ends_with_its_tokens_and_sockets() {
    let home = Home::new();
    let (server, key, brief) =
        (Server::start(&home), home.key(&["--name", "kiosk"]), home.key(&["--expires", "1"]));
    let form = format!("grant_type=client_credentials&client_id=local&client_secret={key}");
    let reply: Value = server.send("POST", "/servers/local/oauth/token", &[], &form).body().parse().unwrap();
    let (token, mut socket) = (reply["access_token"].as_str().unwrap(), server.socket(&key));
    assert_eq!(fault(server.call_as(token, "logic.worlds", json!({}))), "200 ok");

    let listed = home.cells(&["keys", "list", "--json"]).with_status(0);
    assert!(!listed.stdout.contains(&key[20..]));
    let keys = listed.json()["keys"].take();
    let kiosk = keys.as_array().unwrap().iter().find(|it| it["name"] == "kiosk").unwrap();
    home.ok(&["keys", "revoke", kiosk["id"].as_str().unwrap()]);
    for key in [&key, token, &brief] {
        assert_eq!(fault(server.call_as(key, "logic.worlds", json!({}))), "401 unauthorized");
    }
    socket.send(1, "ping", json!({}));
    assert_eq!(socket.receive(), json!({"closed": 1008}));
    assert_contains(home.ok(&["keys", "list"]), &["revoked", "expired", "active"]);
    home.cells(&["keys", "revoke", "0123"]).with_status(2);
}

#[test]
fn a_key_keeps_to_its_rights() {
    let home = Home::with("p(1).");
    let (server, reader, clerk) =
        (Server::start(&home), home.key(&["--read-only"]), home.key(&["--facts-only"]));
    let assert = |key, clause| fault(server.call_as(key, "logic.assert", json!({"facts": [clause]})));
    assert_eq!(assert(&reader, "p(2)"), "403 forbidden");
    assert_eq!(fault(server.call_as(&reader, "logic.query", goal("assertz(p(2))"))), "403 forbidden");
    assert_eq!(assert(&clerk, "q(X) :- p(X)"), "403 forbidden");
    assert_eq!(assert(&clerk, "p(3)"), "200 ok");
    assert_eq!(
        server.call_as(&reader, "logic.query", goal("p(X)")).1["results"],
        json!([{"X": 1}, {"X": 3}])
    );
}

#[test]
fn a_key_reaches_only_its_namespaces_by_any_route() {
    let home = Home::new();
    home.ok(&["assert", "shop_east", "p(open)"]);
    home.ok(&["assert", "payroll", "p(hush)"]);
    home.call("store.put", json!({"collection": "payroll", "key": "k", "value": {"v": "hush"}}));
    let hidden = home.call("logic.query", json!({"namespace": "payroll", "prolog": "p(X)"}));
    let (server, key) = (Server::start(&home), home.key(&["--namespace", "shop_*"]));
    let ask = |cell, text| server.call_as(&key, "logic.query", json!({"namespace": cell, "prolog": text}));
    assert_eq!(ask("shop_east", "p(X)").1["results"], json!([{"X": "open"}]));
    for refused in [
        ask("payroll", "p(X)"),
        ask("shop_east", "payroll:p(X)"),
        ask("shop_east", "call_ns(payroll, p(_), S)"),
        ask("shop_east", "call_tool('store.get', [collection-payroll, key-k], R)"),
        server.call_as(&key, "store.list", json!({"collection": "payroll"})),
    ] {
        assert_contains(&refused.1, &["forbidden"]);
        assert!(!refused.1.to_string().contains("hush"), "{refused:?}");
    }
    let certificate = server.call_as(&key, "certs.get", json!({"id": hidden["certificate"]["id"]}));
    assert_eq!(fault(certificate), "404 not_found");
    assert!(!server.call_as(&key, "logic.worlds", json!({})).1.to_string().contains("payroll"));
    assert_eq!(fault(server.request("GET", "/metrics", &key, Value::Null)), "403 forbidden");
}

/// Steps 1 and 2, of which the second is sent twice.
fn arrive(server: &Server) -> Value {
    let (_, session) = server.request("POST", "/onramp", "", json!({"agent_name": "arena"}));
    let complete =
        || server.request("POST", "/onramp/complete", session["session_token"].as_str().unwrap(), json!([]));
    let identity = complete();
    assert_eq!((identity.0, &identity), (200, &complete()));
    identity.1
}

#[test]
fn the_onramp_gives_each_installation_its_own_cells_and_allowance() {
    let home = Home::with("p(operator).");
    assert_eq!(fault(Server::start(&home).request("POST", "/onramp", "", json!({}))), "403 forbidden");
    home.file("cells.toml", "[server.onramp]\ncredits = 2\nper_address = 2\n");
    let server = Server::start_with(&home, &["--onramp"]);
    let (first, second) = (arrive(&server), arrive(&server));
    let path = |name: &str| first[name].as_str().unwrap().strip_prefix(&server.url).unwrap();
    let exchange = |secret: &Value| {
        let body = json!({"grant_type": "client_credentials", "client_id": first["client_id"], "client_secret": secret});
        server.request("POST", path("token_url"), "", body)
    };
    let token = exchange(&first["client_secret"]).1["access_token"].take();
    assert_eq!(fault(exchange(&second["client_secret"])), "401 unauthorized");
    assert_eq!(fault(exchange(&token)), "401 unauthorized");
    let call = |name: &str, arguments: Value| {
        let params = json!({"name": format!("data-grout@1/{name}@1"), "arguments": arguments});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let (status, reply) = server.request("POST", path("rpc_url"), token.as_str().unwrap(), request);
        assert_eq!(status, 200);
        reply
    };
    call("logic.assert", json!({"facts": ["p(mine)"]}));
    let text = call("logic.query", goal("p(X)"))["result"]["content"][0]["text"].take();
    let reply: Value = text.as_str().unwrap().parse().unwrap();
    assert_eq!([&reply["result"], &reply["results"]], [&json!([{"X": "mine"}]); 2]);
    assert_eq!(call("logic.query", goal("p(X)"))["error"]["code"], -32001);

    let other = second["client_secret"].as_str().unwrap();
    assert_eq!(fault(server.call_as(other, "logic.query", goal("p(X)"))), "422 unknown_predicate");
    assert_eq!(fault(server.request("GET", "/metrics", other, Value::Null)), "403 forbidden");
    assert_eq!(fault(server.request("POST", "/servers/local/rpc", other, json!({}))), "403 forbidden");
    assert_eq!(fault(server.request("POST", "/onramp/complete", other, json!({}))), "401 unauthorized");
    // With no proxy in the settings, a client cannot choose its own address.
    let third = server.send("POST", "/onramp", &[("x-forwarded-for", "192.0.2.1")], "{}");
    assert_eq!((third.status().as_u16(), third.headers().contains_key("retry-after")), (429, true));
}

#[test]
fn other_sites_are_refused_unless_the_settings_name_them() {
    let home = Home::new();
    home.file(
        "cells.toml",
        "[server]\npublic_url = 'https://cells.example/'\norigins = ['https://app.example']",
    );
    let server = Server::start(&home);
    let status = |name, value| server.send("GET", "/healthz", &[(name, value)], "").status();
    for host in ["localhost:1", "[::1]:1", "CELLS.example"] {
        assert_eq!(status("host", host), 200, "{host}");
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example"] {
        assert_eq!(status("host", host), 403, "{host}");
    }
    for origin in ["https://other.example", "null", "http://127.0.0.1:1", "https://app.example.other.example"]
    {
        assert_eq!(status("origin", origin), 403, "{origin}");
    }
    assert_eq!([status("origin", &server.url), status("origin", "https://cells.example")], [200, 200]);
    let asked = [("origin", "https://app.example"), ("access-control-request-headers", "authorization")];
    let preflight = server.send("OPTIONS", "/v1/tools/logic.query", &asked, "");
    assert_eq!(preflight.status(), 204);
    assert_eq!(preflight.headers()["access-control-allow-origin"], "https://app.example");
    assert_eq!(preflight.headers()["access-control-allow-headers"], "authorization");
    let link = &server.call("logic.query", goal("true"))["certificate"]["viewer_url"];
    assert_contains(link, &["https://cells.example/certificates/"]);
}

//! Homes that this and earlier versions wrote. `tests/homes/make` writes one: keep one for each format.

use serde_json::{Value, json};

use super::copy_of;
use crate::server::Server;
use crate::support::{Home, assert_contains, eventually, repository};

fn home_of(name: &str) -> Home {
    let home = copy_of(&repository("crates/logic-cells/tests/homes").join(name));
    // Git keeps no permissions, and the doctor looks at these.
    let private = std::os::unix::fs::PermissionsExt::from_mode(0o600);
    std::fs::set_permissions(home.path().join("master.key"), private).unwrap();
    home
}

#[test]
fn a_home_of_format_2_opens_whole() {
    let home = home_of("format-2");
    let names: Value =
        serde_json::from_slice(&std::fs::read(home.path().join("names.json")).unwrap()).unwrap();
    assert_contains(home.ok(&["doctor"]), &["2 cells and 3019 clauses"]);
    home.ok(&["audit", "verify"]);
    assert_contains(home.ok(&["runs"]), &["restock", "accepted"]);

    let mut server = Server::start(&home);
    server.key = names["key"].as_str().unwrap().into();
    let ask = |cell: &str, goal: &str, as_of: Option<&str>| {
        server.call("logic.query", json!({"namespace": cell, "prolog": goal, "as_of": as_of}))["results"]
            .take()
    };
    assert_eq!(ask("shop", "bolt costs P, cheap(bolt)", None), json!([{"P": 5}]));
    for past in ["1", "opening"] {
        assert_eq!(ask("shop", "quote(bolt, 3, T)", Some(past)), json!([{"T": 12}]));
    }
    assert_eq!(
        ask("shop", "setof(_Y, reaches(a, _Y), L), part(2999, N)", None),
        json!([{"L": ["a", "b"], "N": "name_2999"}])
    );
    let kinds = r#"_Big is 2 ** 100, kinds('Zoë', "text", 1.5, 1r3, _Big, [a, f(b)])"#;
    assert_eq!(ask("shop", kinds, None), json!([{}]));
    assert_contains(
        server.call("logic.changes", json!({"namespace": "shop", "since": 1})),
        &["ticket-7", "price(bolt, 4)"],
    );

    for certificate in ["query", "rule"] {
        assert_eq!(server.call("certs.verify", json!({"id": names[certificate]}))["valid"], true);
    }
    assert_eq!(server.call("certs.replay", json!({"id": names["query"]}))["identical"], true);

    let stock = server.call("logic.reflect", json!({"namespace": "stock"}));
    assert_eq!(stock["pinned"], true);
    assert_contains(&stock["batteries"], &["inventory-mgmt"]);
    assert_eq!(ask("stock", "needs_reorder(Item), ordered(Item)", None), json!([{"Item": "bolts"}]));
    assert_contains(
        server.call("store.get", json!({"collection": "notes", "key": "first"})),
        &[r#"{"text":"kept"}"#],
    );

    let (_, quote) = server.request("GET", "/r/quote?item=bolt&count=2", &server.key, Value::Null);
    assert_eq!(quote["results"], json!([{"total": 10}]));
    server.call("logic.assert", json!({"namespace": "shop", "facts": ["sold(bolt)"]}));
    eventually(|| ask("shop", "thanked(Item)", None) == json!([{"Item": "bolt"}]));
}

#[test]
fn a_home_of_format_1_is_refused_with_the_way_forward_and_left_as_it_is() {
    let (home, elsewhere) = (home_of("format-1"), Home::new());
    let database = || std::fs::read(home.path().join("cells.db")).unwrap();
    let before = database();
    for command in
        [&["assert", "default", "n(2)"][..], &["worlds"], &["serve", "--private"], &["backup", "copy"]]
    {
        assert_contains(home.cells(command).with_status(2).stderr, &["older_format", "cells export"]);
    }
    let restored = elsewhere.cells(&["restore", home.path().to_str().unwrap()]);
    assert_contains(restored.with_status(2).stderr, &["older_format"]);
    assert!(database() == before);
    assert_eq!(home.path().join("cells.db-wal").metadata().map_or(0, |log| log.len()), 0);
}

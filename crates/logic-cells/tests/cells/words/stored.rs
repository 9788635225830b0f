//! The stored index of a large cell: that commands use it, and that it changes no result.

use fastrand::Rng;
use rusqlite::types::Value as Sql;
use serde_json::{Value, json};

use crate::postgresql;
use crate::server::Server;
use crate::support::{Home, assert_contains, at_once};

const ACCOUNTS: usize = 2000;
/// The rows of `documents` that are blocks of the cache.
const BLOCKS: &str = "documents WHERE kind = 5";

fn accounts() -> String {
    let account = |n| format!("attribute(a{n}, city, c{}). balance(a{n}, {}).\n", n % 97, n + 1);
    (0..ACCOUNTS).map(account).collect::<String>() + "solvent(A, N) :- balance(A, N), N > 0."
}

/// Every match. They are sorted, since equal scores come in order of age.
fn matches(reply: &Value) -> Vec<String> {
    let hit = |hit: &Value| format!("{} {} {} {}", hit["kind"], hit["text"], hit["score"], hit["clauses"]);
    let mut hits: Vec<_> = reply["results"].as_array().unwrap().iter().map(hit).collect();
    assert!(hits.len() < 1000);
    hits.sort();
    hits
}

fn search(home: &Home, text: &str) -> Vec<String> {
    matches(&home.call("logic.search", json!({"text": text, "limit": 1000})))
}

/// The first value that a query of the database gives.
fn first(home: &Home, query: &str) -> Sql {
    home.sqlite().query_row(query, [], |row| row.get(0)).unwrap()
}

fn searched_on_sqlite() -> Home {
    let home = Home::on(None).holding(&accounts());
    assert_eq!(search(&home, "a7").len(), 3);
    home
}

fn write_at_random(home: &Home, random: &mut Rng) {
    let (account, word) = (format!("a{}", random.usize(..6)), ["dogs", "tea", "debt"][random.usize(..3)]);
    let some = (0..random.usize(1..40)).map(|_| format!("relation({account}, {word}, b{})", random.u8(..30)));
    let facts: Vec<_> = some.collect();
    let (tool, arguments) = match random.u8(..12) {
        0 => ("logic.forget", json!({"entity": account, "erase": true})),
        1 => ("logic.forget", json!({"entity": account})),
        2 => ("logic.forget", json!({"pattern": format!("relation(_, {word}, _)")})),
        3 => ("logic.declare", json!({"predicate": "balance/2", "description": word})),
        4 => ("logic.declare", json!({"predicate": "owns/2", "arguments": ["owner", word]})),
        5 => ("logic.constrain", json!({"prolog": format!("fond(X) :- relation(X, {word}, {account}).")})),
        6 => ("logic.restore", json!({"name": "start"})),
        7 => ("logic.query", json!({"prolog": format!("asserta(owns({account}, {word}))")})),
        _ => ("logic.assert", json!({"facts": facts})),
    };
    home.call(tool, arguments);
}

#[test]
fn after_random_writes_commands_and_a_server_find_what_a_fresh_index_finds() {
    let (home, mut random) = (Home::with(&accounts()), Rng::with_seed(14));
    home.call("logic.snapshot", json!({"name": "start"}));
    let text = "a0 a1 a2 a3 a4 a5 b1 c3 dog tea debts owner fond";
    search(&home, text);
    let server = Server::start(&home);
    server.call("logic.search", json!({"text": "a7"}));
    for round in 0..12 {
        for _ in 0..3 {
            write_at_random(&home, &mut random);
            search(&home, "a7");
        }
        let fresh = search(&Home::on(None).holding(&home.ok(&["export", "default"])), text);
        for found in at_once(2, |_| search(&home, text)) {
            assert_eq!(found, fresh, "round {round}");
        }
        assert_eq!(matches(&server.call("logic.search", json!({"text": text, "limit": 1000}))), fresh);
    }
}

#[test]
fn later_commands_read_no_clauses_and_keep_the_index_up_to_date() {
    let home = searched_on_sqlite();
    let second_page = "SELECT rowid FROM pages WHERE tree = 0 ORDER BY high LIMIT 1 OFFSET 1";
    home.sql(&format!("UPDATE pages SET sealed = zeroblob(64) WHERE rowid = ({second_page})"));
    home.error("logic.export", json!({}));
    home.call("logic.forget", json!({"pattern": "balance(a7, _)"}));
    home.call("logic.declare", json!({"predicate": "balance/2", "description": "savings"}));
    assert_eq!(search(&home, "a7").len(), 2);
    assert_contains(search(&home, "saving").concat(), &["balance/2", "1999"]);
    assert_contains(home.ok(&["hydrate", "default", "is a8 solvent?"]), &["balance(a8, 9)", "solvent(A, N)"]);

    let facts: Vec<_> = (0..200).map(|n| format!("pet(a{}, iguana{n})", 10 * n + 3)).collect();
    let revision = home.call("logic.assert", json!({"facts": facts}))["revision"].take();
    let count = format!("SELECT COUNT(*) FROM {BLOCKS}");
    let before = first(&home, &count);
    assert_contains(search(&home, "iguana5").concat(), &["pet(a53, iguana5)"]);
    assert_ne!(first(&home, &count), before, "revision {revision} was not stored");
    assert_contains(search(&home, "iguana6").concat(), &["pet(a63, iguana6)"]);
}

#[test]
fn blocks_that_are_lost_or_damaged_change_no_result_and_are_mended() {
    let home = searched_on_sqlite();
    let (expected, count) = (search(&home, "c7 a1999"), format!("SELECT COUNT(*) FROM {BLOCKS}"));
    let blocks = first(&home, &count);
    for harm in [
        format!("DELETE FROM {BLOCKS} AND number > 1 AND number % 2 = 0"),
        "UPDATE documents SET sealed = zeroblob(64) WHERE kind = 5 AND number > 1".into(),
        "UPDATE documents SET sealed = zeroblob(64) WHERE kind IN (4, 5)".into(),
    ] {
        home.sql(&harm);
        assert_eq!(search(&home, "c7 a1999"), expected);
        assert_eq!(first(&home, &format!("{count} AND sealed <> zeroblob(64)")), blocks);
    }
}

#[test]
fn the_index_is_sealed_survives_a_backup_and_a_new_key_and_goes_with_an_erasure() {
    let home = searched_on_sqlite();
    for file in std::fs::read_dir(home.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!bytes.windows(7).any(|it| it == b"solvent" || it == b"balance"));
    }
    let (backup, generation) = (Home::on(None), format!("SELECT MAX(time) FROM {BLOCKS}"));
    let (expected, stored) = (search(&home, "c7"), first(&home, &generation));
    home.ok(&["rotate-key"]);
    home.ok(&["backup", backup.path().to_str().unwrap(), "--with-key"]);
    assert_eq!((search(&backup, "c7"), first(&backup, &generation)), (expected, stored));

    home.call("logic.forget", json!({"entity": "a7", "erase": true}));
    assert_eq!(first(&home, &format!("SELECT COUNT(*) FROM {BLOCKS}")), Sql::Integer(0));
    assert_eq!(search(&home, "a7"), [""; 0]);
    home.call("logic.clear", json!({}));
    assert_eq!(search(&home, "a8"), [""; 0]);
    assert_eq!(first(&home, &format!("SELECT SUM(LENGTH(sealed)) < 1000 FROM {BLOCKS}")), Sql::Integer(1));
}

#[test]
fn the_index_moves_to_postgresql_and_back_and_is_not_built_again() {
    let Some(database) = postgresql::Server::shared().unwrap() else { return };
    let mut home = searched_on_sqlite();
    let (url, generation) = (database.create_database().unwrap(), format!("SELECT MAX(time) FROM {BLOCKS}"));
    let (expected, stored) = (search(&home, "c7"), first(&home, &generation));
    home.ok(&["migrate", &url]);
    home.point_at(Some(url));
    assert_eq!(search(&home, "c7"), expected);
    let facts: Vec<_> = (0..200).map(|n| format!("pet(a{}, iguana{n})", 10 * n + 3)).collect();
    home.call("logic.assert", json!({"facts": facts}));
    let expected = search(&home, "c7 iguana5");
    assert_contains(expected.concat(), &["pet(a53, iguana5)"]);

    for file in ["cells.db", "cells.db-wal", "cells.db-shm"] {
        drop(std::fs::remove_file(home.path().join(file)));
    }
    home.ok(&["migrate", "sqlite"]);
    home.point_at(None);
    assert_eq!((search(&home, "c7 iguana5"), first(&home, &generation)), (expected, stored));
}

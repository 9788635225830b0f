//! Backups, keys, quotas and the doctor.

use serde_json::json;

use crate::support::{CELLS, Home, Outcome, assert_contains};

#[test]
fn a_backup_made_during_writes_restores_elsewhere() {
    let (home, elsewhere) = (Home::with("n(0). m(0)."), Home::new());
    let (backup, key) = (home.path().join("copy"), home.path().join("master.key"));
    let (backup, key) = (backup.to_str().unwrap(), key.to_str().unwrap());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            (1..20)
                .for_each(|n| drop(home.ok(&["assert", "default", &format!("n({n})"), &format!("m({n})")])))
        });
        assert_contains(home.cells(&["backup", backup]).with_status(0).stderr, &["master key"]);
    });
    assert_contains(home.cells(&["backup", backup]).with_status(2).stderr, &["already holds"]);
    assert_contains(home.cells(&["restore", backup]).with_status(2).stderr, &["already holds"]);
    assert_contains(elsewhere.cells(&["restore", backup]).with_status(2).stderr, &["--key"]);
    elsewhere.ok(&["restore", backup, "--key", key]);
    assert_eq!(elsewhere.rows("findall(_X, n(_X), _L), findall(_X, m(_X), _L)"), json!([{}]));
    elsewhere.ok(&["doctor"]);
}

#[test]
fn an_older_backup_restores_after_the_key_is_rotated() {
    let home = Home::on(None).holding("n(1).");
    let key = || std::fs::read(home.path().join("master.key")).unwrap();
    let old = key();
    home.ok(&["backup", "copy"]);
    home.ok(&["rotate-key"]);
    assert_ne!(key(), old);
    assert_eq!(home.rows("n(X)"), json!([{"X": 1}]));
    for file in ["cells.db", "cells.db-wal", "cells.db-shm"] {
        drop(std::fs::remove_file(home.path().join(file)));
    }
    home.ok(&["restore", "copy"]);
    assert_eq!(home.rows("n(X)"), json!([{"X": 1}]));
}

#[test]
fn a_key_from_the_environment_is_rotated_to_a_given_one() {
    let (home, [old, new]) = (Home::new(), ["1", "2"].map(|digit| digit.repeat(64)));
    let under = |key: &str, arguments: &[&str]| {
        Outcome::of(home.command(CELLS).env("CELLS_MASTER_KEY", key).args(arguments), &new)
    };
    under(&old, &["assert", "default", "n(1)"]).with_status(0);
    under(&old, &["rotate-key", "--new-key", "-"]).with_status(0);
    under(&old, &["query", "default", "n(1)"]).with_status(2);
    under(&new, &["query", "default", "n(1)"]).with_status(0);
}

#[test]
fn the_doctor_finds_a_missing_key_and_damaged_data() {
    let home = Home::on(None).holding(&(0..20_000).map(|n| format!("n({n}).\n")).collect::<String>());
    assert_contains(home.ok(&["doctor"]), &["cells.db", "master.key", "20000 clauses", "a worker proved"]);
    home.ok(&["backup", "copy", "--with-key"]);
    let doctor = || Outcome::of(home.command(CELLS).env("CELLS_HOME", "copy").arg("doctor"), "");
    doctor().with_status(0);
    let database = home.path().join("copy/cells.db");
    let mut bytes = std::fs::read(&database).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle..middle + 20_000].fill(7);
    std::fs::write(&database, bytes).unwrap();
    assert_contains(doctor().with_status(2).stdout, &["FAULT"]);
    std::fs::remove_file(home.path().join("master.key")).unwrap();
    assert_contains(home.cells(&["doctor"]).with_status(2).stdout, &["FAULT", "master.key"]);
}

#[test]
fn a_full_cell_refuses_more_and_can_still_forget() {
    let home = Home::new();
    home.file("cells.toml", "[storage]\nquota_mib = 1\n");
    let fact = |n: u8| format!("text({n}, '{}')", "x".repeat(600_000));
    home.call("logic.assert", json!({"facts": [fact(1)]}));
    assert_contains(home.error("logic.assert", json!({"facts": [fact(2)]})), &["quota"]);
    home.call("logic.assert", json!({"namespace": "other", "facts": [fact(2)]}));
    home.ok(&["forget", "default", "text/2"]);
    home.call("logic.assert", json!({"facts": [fact(2)]}));
}

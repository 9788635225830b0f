//! A disk that is full, read-only or damaged, and a key that is wrong.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{Served, copy_of, facts};
use crate::support::{CELLS, Home, Outcome, assert_contains, available};

/// A home on a file system of four megabytes.
struct SmallDisk(Home);

impl SmallDisk {
    fn mount() -> Option<Self> {
        let home = Home::new();
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", "size=4m", "tmpfs"]).arg(home.path());
        available("the right to mount a tmpfs", &mut mount).then(|| Self(home))
    }

    fn remount(&self, options: &str) {
        let mut mount = Command::new("mount");
        Outcome::of(mount.args(["-o", &format!("remount,{options}")]).arg(self.0.path()), "").with_status(0);
    }

    fn fill(&self) {
        std::fs::write(self.0.path().join("filler"), vec![1; 5 << 20]).unwrap_err();
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        drop(Command::new("umount").arg("--lazy").arg(self.0.path()).status());
    }
}

#[test]
fn on_tmpfs_a_full_disk_refuses_writes_by_name_and_all_goes_on_when_there_is_room() {
    let Some(disk) = SmallDisk::mount() else { return };
    let (home, write) = (&disk.0, |number: usize| json!({"facts": [format!("n({number})")]}));
    let server = Served::start(&mut home.command(CELLS));
    assert_eq!(server.call("logic.assert", write(0))["revision"], 1);
    server.call("logic.query", json!({"prolog": "n(0)"}));
    disk.fill();
    let refused =
        (1..500).find(|&number| server.call("logic.assert", write(number))["error"]["code"] == "disk_full");
    let stored = refused.unwrap();
    assert_contains(
        home.pipe(&["load", "default", "-"], &facts(5000, 0)).with_status(2).stderr,
        &["disk", "is full"],
    );
    assert_eq!(home.ok(&["export", "default"]).matches("\nn(").count(), stored);
    let count = || server.call("logic.query", json!({"prolog": "aggregate_all(count, n(_), N)"}));
    assert_eq!(count()["results"], json!([{"N": stored}]));
    disk.remount("size=64m");
    assert_eq!(server.call("logic.assert", write(stored))["revision"], stored + 1);
    assert_eq!(count()["results"], json!([{"N": stored + 1}]));
    home.ok(&["doctor"]);
}

#[test]
fn on_tmpfs_a_backup_that_does_not_fit_names_its_folder_and_is_no_backup() {
    let Some(disk) = SmallDisk::mount() else { return };
    let home = Home::with(&format!("text('{}').", "x".repeat(5 << 20)));
    let (folder, key) = (disk.0.path().to_str().unwrap(), home.path().join("master.key"));
    assert_contains(home.cells(&["backup", folder]).with_status(2).stderr, &[folder, "is full"]);
    let restored = Home::new().cells(&["restore", folder, "--key", key.to_str().unwrap()]);
    assert_contains(restored.with_status(2).stderr, &["holds no store"]);
    disk.remount("size=64m");
    home.ok(&["backup", folder]);
}

#[test]
fn on_tmpfs_a_read_only_home_can_be_read_and_backed_up() {
    let Some(disk) = SmallDisk::mount() else { return };
    let (home, backup) = (&disk.0, Home::new());
    home.ok(&["assert", "default", "n(1)"]);
    // The first query of a store makes its signing key.
    home.rows("n(1)");
    disk.remount("ro");
    let refusal = home.cells(&["assert", "default", "n(2)"]).with_status(2).stderr;
    assert_contains(refusal, &["store_read_only", home.path().to_str().unwrap()]);
    assert_eq!(home.rows("n(X)"), json!([{"X": 1}]));
    home.ok(&["backup", backup.path().to_str().unwrap(), "--with-key"]);
    assert_eq!(backup.rows("n(X)"), json!([{"X": 1}]));
}

#[test]
fn on_tmpfs_a_search_stores_no_index_where_room_is_short_or_nothing_can_be_written() {
    let Some(disk) = SmallDisk::mount() else { return };
    let home = &disk.0;
    home.pipe(&["load", "default", "-"], &facts(5000, 0)).with_status(0);
    let size =
        || ["cells.db", "cells.db-wal"].map(|it| home.path().join(it).metadata().map_or(0, |it| it.len()));
    let (before, found) = (size(), home.ok(&["search", "default", "4711"]));
    assert!(size().iter().sum::<u64>() < before.iter().sum::<u64>() + 100_000);
    disk.remount("size=256m,ro");
    assert_eq!(home.ok(&["search", "default", "4711"]), found);
}

fn flip(file: &Path, place: usize) {
    let mut bytes = std::fs::read(file).unwrap();
    bytes[place] ^= 0x10;
    std::fs::write(file, bytes).unwrap();
}

#[test]
fn a_flipped_byte_in_the_write_ahead_log_is_damage_and_not_an_older_store() {
    let home = Home::with("n(1).");
    home.ok(&["assert", "default", "n(2)"]);
    let length = home.path().join("cells.db-wal").metadata().unwrap().len() as usize;
    home.ok(&["assert", "default", "n(3)"]);
    let mut random = fastrand::Rng::with_seed(1);
    // Each word of the log's header and of its first frame's, and then anywhere.
    for place in (0..56).step_by(4).chain((0..20).map(|_| random.usize(..length))) {
        let damaged = copy_of(home.path());
        flip(&damaged.path().join("cells.db-wal"), place);
        let refusal = damaged.cells(&["assert", "default", "n(4)"]).with_status(2).stderr;
        assert_contains(refusal, &["store_damaged", "cells.db-wal"]);
        flip(&damaged.path().join("cells.db-wal"), place);
        assert_eq!(damaged.ok(&["export", "default"]).matches("\nn(").count(), 3);
    }
}

#[test]
fn a_flipped_byte_in_the_clauses_is_damage_to_the_command_and_the_server() {
    let home = Home::with(&facts(20_000, 0));
    home.ok(&["backup", "copy", "--with-key"]);
    let damaged = copy_of(&home.path().join("copy"));
    let (file, goal) = (damaged.path().join("cells.db"), "aggregate_all(count, n(_, _), N)");
    let mut random = fastrand::Rng::with_seed(1);
    let length = file.metadata().unwrap().len() as usize;
    let noticed = (0..60).any(|_| {
        flip(&file, random.usize(length / 4..length / 2));
        let outcome = damaged.cells(&["export", "default"]);
        assert!(outcome.status != 0 || outcome.stdout.matches("\nn(").count() == 20_000);
        outcome.stderr.contains("store_damaged")
    });
    assert!(noticed);
    let reply = Served::start(&mut damaged.command(CELLS)).call("logic.query", json!({"prolog": goal}));
    assert_eq!(reply["error"]["code"], "store_damaged");
}

#[test]
fn no_command_or_server_starts_without_the_right_key() {
    let home = Home::with("n(1).");
    let key = home.path().join("master.key");
    std::fs::rename(&key, home.path().join("kept")).unwrap();
    for code in ["missing_key", "wrong_key"] {
        for command in [&["assert", "default", "n(2)"][..], &["serve", "--private"]] {
            assert_contains(home.cells(command).with_status(2).stderr, &[code, "master.key"]);
        }
        home.file("master.key", "ab".repeat(32));
    }
    std::fs::rename(home.path().join("kept"), key).unwrap();
    assert_eq!(home.rows("n(X)"), json!([{"X": 1}]));
}

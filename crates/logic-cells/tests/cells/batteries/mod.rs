//! Batteries: in cells, in registries, and in their authors' hands.

mod authors;
mod cells;
mod reference;
mod registries;
mod weights;

use serde_json::{Value, json};

use crate::support::Home;

fn write(home: &Home, path: &str, text: impl AsRef<[u8]>) {
    std::fs::create_dir_all(home.path().join(path).parent().unwrap()).unwrap();
    home.file(path, text);
}

fn edit(home: &Home, path: &str, from: &str, to: &str) {
    let text = std::fs::read_to_string(home.path().join(path)).unwrap();
    assert!(text.contains(from), "{path} lacks {from}");
    home.file(path, text.replace(from, to));
}

#[track_caller]
fn install(home: &Home, ids: &[&str]) -> Value {
    home.call("batteries.install_many", json!({"ids": ids}))
}

#[track_caller]
fn installed(home: &Home) -> String {
    home.ok(&["battery", "installed", "default"])
}

#[track_caller]
fn query_error(home: &Home, goal: &str) -> Value {
    home.error("logic.query", json!({"prolog": goal}))
}

//! The clients' tests, which are in `clients/tests`: one test here for each engine, so that a missing one is named.

use std::process::Command;

use crate::support::{CELLS, Home, Outcome, available, python_with, repository};

/// Runs the tests of a file that `selection` names, if each program answers its arguments.
fn pytest(file: &str, selection: &str, programs: &[&[&str]], modules: &[&str]) {
    let has = |probe: &&[&str]| available(&probe.join(" "), Command::new(probe[0]).args(&probe[1..]));
    if !programs.iter().all(has) || !modules.iter().all(|module| python_with(module).is_some()) {
        return;
    }
    let Some(python) = python_with("pytest") else { return };
    let home = Home::new();
    let mut command = home.command(python);
    command.env("CELLS_BINARY", CELLS).args(["-m", "pytest", "-q", "-k", selection]);
    Outcome::of(command.arg(repository("clients/tests").join(file)), "").with_status(0);
}

const LUA: &[&str] = &["lua5.4", "-e", "require 'socket'"];
const LUAJIT: &[&str] = &["luajit", "-e", "require 'socket'"];
const LOVE: &[&str] = &["love", "--version"];

#[test]
fn the_python_package_works() {
    pytest("test_python.py", "", &[], &["httpx", "pandas", "polars"]);
}

#[test]
fn the_lua_core_works_in_lua_5_4() {
    pytest("test_games.py", "lua54", &[LUA], &[]);
}

#[test]
fn the_lua_core_works_in_luajit() {
    pytest("test_games.py", "luajit", &[LUAJIT], &[]);
}

#[test]
fn the_adapter_works_in_love() {
    pytest("test_games.py", "love", &[LOVE], &[]);
}

#[test]
fn the_other_adapters_work_on_models_of_their_engines() {
    pytest("test_games.py", "model_of", &[LUA, LUAJIT], &[]);
}

#[test]
fn the_addon_works_in_godot_4() {
    pytest("test_games.py", "godot", &[&["godot4", "--headless", "--version"]], &[]);
}

#[test]
fn the_arena_and_its_tutorial_play_in_a_window() {
    pytest("test_arena.py", "", &[LOVE, &["Xvfb", "-help"]], &["httpx"]);
}

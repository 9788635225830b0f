//! The two tiers. The rest of the suite runs on the full tier too, where `CELLS_ENGINE=full` is set.

mod confinement;
mod full;
mod scars;
mod selection;

use serde_json::{Value, json};

use crate::support::{Home, has_swipl};

const CONSTRAINED: &str = ":- use_module(library(clpfd)).\ndouble(X, Y) :- Y #= 2 * X.";

/// A home whose cell `default` runs on `engine` and holds the program.
fn home_on(engine: &str, program: &str) -> Home {
    let home = Home::new();
    home.call("logic.configure", json!({"engine": engine}));
    home.pipe(&["load", "default", "-"], program).with_status(0);
    home
}

/// The engines that can be tested here.
fn engines() -> impl Iterator<Item = &'static str> {
    ["iso", "full"].into_iter().filter(|&engine| engine == "iso" || has_swipl())
}

/// The signed claims of a query's certificate.
fn claims(home: &Home, goal: &str) -> Value {
    let id = home.call("logic.query", json!({"prolog": goal}))["certificate"]["id"].take();
    home.call("certs.get", json!({"id": id}))
}

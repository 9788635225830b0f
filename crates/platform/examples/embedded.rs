//! Logic Cells inside your own program: store facts and rules, ask a question, and show why the answer holds.
//!
//! `cargo run --example embedded -- FOLDER` keeps its cells in FOLDER.

use std::path::PathBuf;

use cells_platform::tools::logic::{Assert, Constrain, Namespace, Query};
use cells_platform::{Budget, Caller, Code, Error, Platform, Result, Rights, Settings};
use serde_json::{Map, json};

const RULES: &str = "affects(A, B) :- depends_on(B, A). affects(A, C) :- affects(A, B), depends_on(C, B).";

fn main() -> Result<()> {
    // A cell's worker is this same program, started again, so this comes before all else.
    cells_platform::serve_if_worker();

    let home = std::env::args_os().nth(1).map(PathBuf::from);
    let home = home.ok_or_else(|| Error::new(Code::InvalidArgument, "name a folder for the cells"))?;
    let platform = Platform::open(&home, &Settings::read(&home)?)?;
    let (me, infra) = (Caller::default(), || Namespace("infra".into()));

    // `run` takes a tool's input as a struct, and gives its output as one.
    let facts = vec![json!("depends_on(api, auth)"), json!("depends_on(web, api)")];
    platform.run(&me, Assert { namespace: infra(), facts, ..Default::default() })?;
    platform.run(&me, Constrain { namespace: infra(), prolog: Some(RULES.into()), ..Default::default() })?;

    let prolog = Some("affects(Down, Service)".into());
    let bindings = Map::from_iter([("Down".into(), json!("auth"))]);
    let page = platform.run(&me, Query { namespace: infra(), prolog, bindings, ..Default::default() })?;
    println!("{} services depend on auth, at revision {}", page.answers.rows.len(), page.answers.revision);

    // `call` takes any tool by name, with JSON in and out.
    let question = json!({"namespace": "infra", "prolog": "affects(auth, web)", "format": "text"});
    let why = platform.call(&me, Budget::UNLIMITED, "logic.explain", question)?;
    print!("{}", why["text"].as_str().unwrap_or_default());

    // Every call passes the gateway, which holds each caller to its rights.
    let reader = Caller { rights: Rights::Read, ..Caller::default() };
    let refusal = platform.call(&reader, Budget::UNLIMITED, "logic.clear", json!({"namespace": "infra"}));
    assert!(refusal.is_err_and(|error| error.code == Code::Forbidden));
    Ok(())
}

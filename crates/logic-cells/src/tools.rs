//! `cells call` and `cells tools`: any tool, from the table.

use std::path::Path;

use cells_platform::{Budget, Code, Entry, Error, Result, TextFile};
use serde_json::{Value, json};

use crate::args::Format;
use crate::commands::Session;
use crate::output;
use crate::table::Table;

pub fn call(session: &Session, tool: &str, json: &str) -> Result<()> {
    let text = if json == "-" { TextFile::read(Path::new(json))?.text } else { json.into() };
    let arguments = serde_json::from_str(&text).map_err(|fault| {
        Error::new(Code::InvalidArgument, format!("the arguments are not valid JSON: {fault}"))
            .with("line", fault.line())
            .with("column", fault.column())
    })?;
    output::json(&session.platform.call(&session.caller, Budget::UNLIMITED, tool, arguments)?)
}

pub fn describe(session: &Session, tool: Option<&str>, format: Format) -> Result<()> {
    let tools = session.platform.tools();
    match (tool.map(|name| session.platform.find(name)).transpose()?, format.json) {
        (Some(tool), true) => output::json(&as_json(tool)),
        (None, true) => output::json(&json!({"tools": tools.iter().map(as_json).collect::<Value>()})),
        (Some(tool), false) => print_one(tool),
        (None, false) => {
            let mut table = Table::new(&["tool", "effect", "purpose"]);
            tools.iter().for_each(|tool| {
                table.extend(&[tool.about.name, tool.about.effect.name(), tool.about.title])
            });
            output::print(|out| table.write(out))
        }
    }
}

fn as_json(tool: &Entry) -> Value {
    let (about, description) = (tool.about, tool.describe());
    json!({
        "name": about.name,
        "title": about.title,
        "description": description.text,
        "effect": about.effect.name(),
        "cost": about.cost,
        "everyday": about.everyday,
        "input_schema": description.schema,
    })
}

fn print_one(tool: &Entry) -> Result<()> {
    let description = tool.describe();
    output::print(|out| {
        writeln!(out, "{}\n  {}", tool.about.name, description.text)?;
        description.parameters().try_for_each(|parameter| {
            let required = if parameter.required { ", required" } else { "" };
            writeln!(out, "\n{} ({}{required})\n  {}", parameter.name, parameter.kind, parameter.text)
        })
    })
}

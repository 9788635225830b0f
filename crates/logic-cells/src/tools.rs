//! `cells call` and `cells tools`: any tool, from the table.

use std::path::Path;

use cells_platform::{Budget, Code, Entry, Error, Result, TextFile, require_distinct_keys};
use serde_json::{Value, json};

use crate::args::Format;
use crate::commands::Session;
use crate::table::Table;
use crate::{diagnostic, output};

pub fn call(session: &Session, tool: &str, json: &str) -> Result<()> {
    let text = if json == "-" { TextFile::read(Path::new(json))?.text } else { json.into() };
    let arguments =
        require_distinct_keys(&text).and_then(|()| serde_json::from_str(&text)).map_err(|fault| {
            Error::new(Code::InvalidArgument, format!("the arguments are not valid JSON: {fault}"))
                .with("line", fault.line())
                .with("column", fault.column())
        })?;
    output::json(&session.platform.call(&session.caller, Budget::UNLIMITED, tool, arguments)?)
}

pub fn describe(session: &Session, tool: Option<&str>, format: Format) -> Result<()> {
    let platform = &session.platform;
    let tools = match tool.map(|name| (name, platform.find(name))) {
        None => platform.tools().iter().map(Entry::to_json).chain(upstream(session)).collect(),
        Some((_, Ok(tool))) if !format.json => return print_one(tool),
        Some((_, Ok(tool))) => return output::json(&tool.to_json()),
        Some((name, Err(unknown))) => {
            return output::json(&upstream(session).find(|tool| tool["name"] == name).ok_or(unknown)?);
        }
    };
    if format.json { output::json(&json!({"tools": tools})) } else { print_all(tools) }
}

/// An upstream that cannot be asked is reported, and hides no other.
fn upstream(session: &Session) -> impl Iterator<Item = Value> {
    let warn = |error: &Error| diagnostic::note(format_args!("warning: cannot list the tools of {error}"));
    let listed = session.platform.upstream_tools().filter_map(move |tools| tools.inspect_err(warn).ok());
    listed.flatten().map(|tool| json!(tool))
}

fn print_all(tools: Vec<Value>) -> Result<()> {
    let mut table = Table::new(&["tool", "effect", "credits", "purpose"]);
    for tool in &tools {
        let text = |name| tool[name].as_str().and_then(|text| text.lines().next());
        let closed = if tool["allowed"] == false { "(not allowed) " } else { "" };
        let purpose = format!("{closed}{}", text("title").or(text("description")).unwrap_or_default());
        let [name, effect] = ["name", "effect"].map(|name| text(name).unwrap_or_default());
        table.extend(&[name, effect, &tool["cost"].to_string(), &purpose]);
    }
    output::print(|out| table.write(out))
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

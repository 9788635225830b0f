//! Reading the facts of `_panels` as panels, whether a tool, a file or a rule put them there.

use std::collections::{HashMap, HashSet};

use cells_cell::{Cell, Query};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use cells_syntax::{Indicator, Syntax, TermRef, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{FACTS, Source, panels};
use crate::json::Json;
use crate::{Call, Services};

const MOST_FACTS: usize = 200_000;
const PREVIEW: usize = 5;

/// A prop that is never given out.
const SECRET: &str = "password_hash";

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Panel {
    pub id: String,
    kind: String,
    pub namespace: String,
    props: Map<String, Value>,
    pub field_ids: Vec<String>,
    data_preview: Vec<Value>,
    source_info: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trigger: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    emit: Option<String>,
}

impl Panel {
    pub fn parent(&self) -> Option<String> {
        self.props.get("parent").map(text)
    }
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// A list of `Key-Value` pairs is the object that it was stored from, and so is `{key: value, …}`.
fn object(term: TermRef<'_>, syntax: &Syntax) -> Value {
    let mut pairs: Option<Vec<_>> =
        term.list_items().and_then(|it| it.iter().map(|it| it.matches("-")).collect());
    if let Some([mut rest]) = term.matches("{}") {
        let mut members = Vec::new();
        while let Some([first, others]) = rest.matches(",") {
            members.push(first);
            rest = others;
        }
        pairs = members.into_iter().chain([rest]).map(|it| it.matches(":")).collect();
    }
    let json = |term| to_json(&Json::new(term, syntax));
    match pairs.filter(|pairs| !pairs.is_empty()) {
        Some(pairs) => pairs.into_iter().map(|[key, value]| (text(&json(key)), json(value))).collect(),
        None => json(term),
    }
}

/// A row may also be the text of `{key: value, …}`.
fn row(term: TermRef<'_>, syntax: &Syntax) -> Value {
    match term.view() {
        View::Atom(text) | View::String(text)
            if text.starts_with('{')
                && let Ok(parsed) = syntax.read(text) =>
        {
            object(parsed.term.as_ref(), syntax)
        }
        _ => object(term, syntax),
    }
}

/// Every panel in the order of its facts, and the revision that was read.
pub(super) fn read(cell: &Cell<'_>) -> Result<(Vec<Panel>, u64)> {
    let held = cell.reflect(0)?;
    let is_held = |&&(name, arity): &&(&str, usize)| {
        held.predicates.iter().any(|it| it.indicator == Indicator::new(name, arity as u32))
    };
    let patterns: Vec<_> = FACTS
        .iter()
        .filter(is_held)
        .map(|(name, arity)| format!("{name}({})", vec!["_"; *arity].join(",")))
        .collect();
    if patterns.is_empty() {
        return Ok((Vec::new(), held.revision));
    }
    let goal = format!("lists:member(Fact, [{}]), call(Fact)", patterns.join(","));
    let answers =
        cell.query(&Query { read_only: true, limit: Some(MOST_FACTS), ..Query::new(goal.as_str()) })?;
    if !answers.complete {
        return Err(Error::new(
            Code::InvalidArgument,
            format!("panels take at most {MOST_FACTS} facts in all"),
        ));
    }
    let syntax = &*answers.syntax;
    let word = |term| text(&to_json(&Json::new(term, syntax)));
    let (mut declared, mut seen, mut details) = (Vec::new(), HashSet::new(), HashMap::<String, Panel>::new());
    for fact in answers.rows.iter().filter_map(|row| row.as_ref().args().next()) {
        let arguments: Vec<_> = fact.args().collect();
        let (Some((name, _)), [id, rest @ ..]) = (fact.functor(), arguments.as_slice()) else { continue };
        let panel = details.entry(word(*id)).or_default();
        match (name, rest) {
            ("panel", &[kind, group]) if seen.insert((word(group), word(*id))) => {
                declared.push((word(*id), word(kind), word(group)));
            }
            ("panel_prop", &[key, value]) if word(key) != SECRET => {
                panel.props.insert(word(key), object(value, syntax));
            }
            ("panel_data", &[rows]) => {
                panel.rows =
                    rows.list_items().map(|rows| rows.into_iter().map(|it| row(it, syntax)).collect());
            }
            ("panel_source", &[namespace, query]) => {
                panel.source_info = Some(Source { namespace: Some(word(namespace)), query: word(query) });
            }
            ("field_input", &[input]) => panel.inputs.push(word(input)),
            ("field_trigger", &[kind, event]) => {
                panel.trigger = Some(json!({"type": word(kind), "event": word(event)}));
            }
            ("field_emit", &[emit]) => panel.emit = Some(word(emit)),
            _ => {}
        }
    }
    let mut children = HashMap::<String, Vec<String>>::new();
    for (id, ..) in &declared {
        if let Some(parent) = details.get(id).and_then(Panel::parent) {
            children.entry(parent).or_default().push(id.clone());
        }
    }
    let complete = |(id, kind, namespace): (String, String, String)| {
        let panel = details.get(&id).cloned().unwrap_or_default();
        let field_ids = children.get(&id).filter(|_| kind == "form").cloned().unwrap_or_default();
        let data_preview = panel.rows.iter().flatten().take(PREVIEW).cloned().collect();
        Panel { id, kind, namespace, field_ids, data_preview, ..panel }
    };
    Ok((declared.into_iter().map(complete).collect(), answers.revision))
}

/// List the panels, with their props and sources. A form's fields and a dashboard's parts are listed too, and
/// name it in their prop `parent`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    /// Only the panels of this group.
    pub namespace: Option<String>,
    /// Give all fixed `rows`, and not only the first five as `data_preview`.
    pub rows: bool,
    /// The most panels to give.
    pub limit: Option<usize>,
}

impl Tool<Services> for List {
    const ABOUT: About = About::new("smart_panel.list", "List the panels", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (mut found, revision) = read(&panels(call)?)?;
        found.retain(|panel| self.namespace.as_ref().is_none_or(|only| *only == panel.namespace));
        if !self.rows {
            found.iter_mut().for_each(|panel| panel.rows = None);
        }
        let total = found.len();
        found.truncate(call.budget.page(&Value::Null, found.iter()).min(self.limit.unwrap_or(total)));
        Ok(json!({"total": total, "complete": found.len() == total, "panels": found, "revision": revision}))
    }
}

//! A proof's arguments as JSON. A list of `Key-Value` pairs is an object, and the tool's schema says what `[]` is.

use std::cell::LazyCell;

use cells_gateway::{Code, Error, Result};
use cells_syntax::{Syntax, TermRef, View};
use serde_json::{Map, Value};

use crate::json::Json;

const DEEPEST: usize = 48;

/// The schema is asked for only if the arguments hold an empty list.
pub fn to_json(arguments: TermRef<'_>, schema: impl FnOnce() -> Value) -> Result<Value> {
    let invalid = |why| Err(Error::new(Code::InvalidArgument, why));
    if !arguments.is_ground() {
        return invalid("a tool's arguments hold an unbound variable");
    } else if matches!(arguments.view(), View::Nil) {
        return Ok(Map::new().into());
    }
    let (schema, syntax) = (LazyCell::new(schema), LazyCell::new(Syntax::default));
    match convert(arguments, &mut Vec::new(), &|path| wants_object(&schema, path), &|term| {
        cells_gateway::to_json(&Json::new(term, &syntax))
    })? {
        object @ Value::Object(_) => Ok(object),
        _ => invalid("a tool's arguments must be a list of Key-Value pairs, with atoms for keys"),
    }
}

/// The keys that lead to a value. An item of an array has none.
type Path<'a> = [Option<&'a str>];

fn convert<'a>(
    term: TermRef<'a>,
    path: &mut Vec<Option<&'a str>>,
    is_object: &dyn Fn(&Path<'_>) -> bool,
    plain: &dyn Fn(TermRef<'_>) -> Value,
) -> Result<Value> {
    let items = match term.view() {
        View::Atom(text) | View::String(text) if !matches!(text, "true" | "false" | "null") => {
            return Ok(text.into());
        }
        View::Nil if is_object(path) => return Ok(Map::new().into()),
        _ => term.list_items(),
    };
    let Some(items) = items else { return Ok(plain(term)) };
    if path.len() == DEEPEST {
        return Err(Error::new(
            Code::InvalidArgument,
            format!("a tool's arguments nest at most {DEEPEST} deep"),
        ));
    }
    let mut inner = |key, value| {
        path.push(key);
        let value = convert(value, path, is_object, plain);
        path.pop();
        value
    };
    let pair = |item: &TermRef<'a>| item.matches("-").and_then(|[key, value]| Some((key.as_atom()?, value)));
    let Some(pairs) = items.iter().map(pair).collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty())
    else {
        return items.into_iter().map(|item| inner(None, item)).collect();
    };
    let mut object = Map::new();
    for (key, value) in pairs {
        if object.insert(key.into(), inner(Some(key), value)?).is_some() {
            return Err(Error::new(Code::InvalidArgument, format!("a tool's arguments give `{key}` twice")));
        }
    }
    Ok(object.into())
}

/// Whether the schema takes an object at the end of the path, and no array.
fn wants_object(root: &Value, path: &Path<'_>) -> bool {
    let step = |schemas: Vec<_>, key: &Option<&str>| {
        let inner = schemas.into_iter().map(|schema: &Value| match key {
            Some(key) => schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]),
            None => &schema["items"],
        });
        alternatives(root, inner.collect())
    };
    let schemas = path.iter().fold(alternatives(root, vec![root]), step);
    let takes = |kind: &str| {
        let is_among =
            |kinds: &Value| kinds.as_array().is_some_and(|kinds| kinds.iter().any(|it| it == kind));
        schemas.iter().any(|schema| schema["type"] == kind || is_among(&schema["type"]))
    };
    takes("object") && !takes("array")
}

/// The schemas, with those that they refer to or combine. There is a bound, since references may go round.
fn alternatives<'a>(root: &'a Value, mut schemas: Vec<&'a Value>) -> Vec<&'a Value> {
    for index in 0..64 {
        let Some(&schema) = schemas.get(index) else { break };
        schemas.extend(schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?)));
        schemas
            .extend(["anyOf", "oneOf", "allOf"].iter().filter_map(|name| schema[name].as_array()).flatten());
    }
    schemas
}

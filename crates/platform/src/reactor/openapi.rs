//! The OpenAPI document of one endpoint.

use cells_cell::Cell;
use cells_gateway::{About, Caller, Result, Tool};
use serde_json::{Map, Value, json};

use super::contract::{Argument, Contract, FACTS, Type};
use super::{Exposure, List, methods, no_endpoint};
use crate::{Call, Platform, Services};

/// That of a caller's endpoint, as its rule is now. `url` is the server's.
pub fn document(platform: &Platform, caller: &Caller, slug: &str, url: &str) -> Result<Value> {
    platform.run(caller, Describe { slug, url })
}

struct Describe<'a> {
    slug: &'a str,
    url: &'a str,
}

impl Tool<Services> for Describe<'_> {
    const ABOUT: About = List::ABOUT;
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let (exposure, _) =
            Exposure::find(call.state.cells.store(), call.caller, self.slug)?.ok_or_else(no_endpoint)?;
        write(&exposure, &call.state.cells.cell(call.caller, &exposure.namespace)?, self.url)
    }
}

pub(super) fn write(exposure: &Exposure, cell: &Cell<'_>, url: &str) -> Result<Value> {
    let operations = methods(exposure.reach(cell, &cell.head()?)?.as_ref()).iter().map(|method| {
        let method = method.to_lowercase();
        (method.clone(), operation(exposure, &method))
    });
    let text = json!({"type": "string"});
    let error = json!({
        "type": "object", "required": ["code", "message"],
        "properties": {"code": text, "message": text, "field": text},
    });
    Ok(json!({
        "openapi": "3.1.0",
        "info": {"title": exposure.slug, "version": "1"},
        "servers": [{"url": url}],
        "security": if exposure.public.is_some() { json!([]) } else { json!([{"key": []}]) },
        "paths": {exposure.path(): operations.collect::<Map<_, _>>()},
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Failure": {"type": "object", "required": ["error"], "properties": {"error": error}}},
        },
    }))
}

fn schema(kind: Type) -> Value {
    match kind.in_json() {
        Some("array") => json!({"type": "array", "items": {}}),
        Some(name) => json!({"type": name}),
        None => json!({}),
    }
}

fn object(contract: &Contract, inputs: bool) -> Value {
    let properties: Map<_, _> = contract.side(inputs).map(|it| (it.name.clone(), schema(it.kind))).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn parameter(input: &Argument) -> Value {
    let mut parameter = json!({"name": input.name, "in": "query", "required": true});
    match input.kind {
        Type::List | Type::Object | Type::Any => parameter["content"] = content(schema(input.kind)),
        _ => parameter["schema"] = schema(input.kind),
    }
    parameter
}

fn operation(Exposure { slug, contract, .. }: &Exposure, method: &str) -> Value {
    let text = json!({"type": "string"});
    let reply = json!({
        "type": "object",
        "required": ["results", "complete", "revision", "certificate"],
        "properties": {
            "results": {"type": "array", "items": object(contract, false)},
            "complete": {"type": "boolean"},
            "revision": {"type": "integer"},
            "certificate": {"type": ["object", "null"], "properties": {"id": text, "viewer_url": text}},
        },
    });
    let failure = |description| json!({"description": description, "content": content(json!({"$ref": "#/components/schemas/Failure"}))});
    let mut operation = json!({
        "operationId": format!("{method}_{slug}"),
        "summary": contract.rule().to_string(),
        "responses": {
            "200": {"description": "A row of outputs for each solution", "content": content(reply)},
            "400": failure("Bad input, whose name is in `field`"),
            "default": failure("A failure, with a stable code"),
        },
    });
    if method == "get" {
        operation["parameters"] = contract.side(true).map(parameter).collect();
        return operation;
    }
    let mut body = object(contract, true);
    if !contract.facts.is_empty() {
        let listed: Vec<String> = contract.facts.iter().map(ToString::to_string).collect();
        body["properties"][FACTS] = json!({
            "type": "array", "items": {"type": ["string", "object"]},
            "description": format!("Facts of {}, for this request alone", listed.join(", ")),
        });
    }
    operation["requestBody"] = json!({"required": true, "content": content(body)});
    operation
}

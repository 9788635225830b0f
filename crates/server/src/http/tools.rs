//! The table of tools as plain HTTP, and the documents that describe the server.

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use cells_gateway::encode;
use cells_platform::{Code, Effect, Entry, Error};
use serde_json::{Map, Value, json};

use super::observe::ToolName;
use super::reply::json_text;
use super::{Access, App, Failure, Reply, json, parse};

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/v1/tools/{*name}", post(call))
        .route("/v1/tools", get(list))
        .route("/v1/me", get(me))
        .route("/openapi.json", get(openapi))
        .route("/.well-known/jwks.json", get(jwks))
}

async fn call(
    State(app): State<App>,
    access: Access,
    Path(name): Path<String>,
    request: Request,
) -> Response {
    let tool = ToolName(app.tool_label(&name));
    let mut response = answer(&app, &access, name, request).await.into_response();
    response.extensions_mut().insert(tool);
    response
}

async fn answer(app: &App, access: &Access, name: String, request: Request) -> Reply {
    let may_write = || !app.platform.find(&name).is_ok_and(|tool| tool.about.effect == Effect::Reads);
    let key = request.headers().get("idempotency-key").filter(|_| may_write());
    let not_text = |_| Error::new(Code::InvalidArgument, "Idempotency-Key must be ASCII text");
    let key = key.map(|key| key.to_str().map(str::to_owned).map_err(not_text)).transpose()?;
    let body = app.body(request).await?;
    let read = move || parse(&body).map(|arguments| with_key(arguments, key));
    Ok(json_text(app.call_with(&access.caller, name, read, |reply| encode(&reply)).await?))
}

fn with_key(mut arguments: Value, key: Option<String>) -> Value {
    let Some(key) = key else { return arguments };
    if arguments.is_null() || arguments.as_array().is_some_and(Vec::is_empty) {
        arguments = json!({});
    }
    if arguments.is_object() && arguments["idempotency_key"].is_null() {
        arguments["idempotency_key"] = key.into();
    }
    arguments
}

async fn list(State(app): State<App>, access: Access) -> Reply {
    let tools =
        app.run(&access.caller, |platform, _| Ok(platform.tools().iter().map(Entry::to_json).collect()));
    Ok(json(&json!({"tools": Value::Array(tools.await?)})))
}

async fn me(State(app): State<App>, access: Access) -> Reply {
    let caller = &access.caller;
    let credits = app.run(caller, |platform, caller| platform.credits(caller)).await?;
    Ok(json(&json!({
        "key": access.key.id, "user": caller.user, "gateway": caller.gateway, "agent": caller.agent,
        "rights": caller.rights, "namespaces": caller.namespaces, "credits": credits,
    })))
}

async fn jwks(State(app): State<App>) -> Reply {
    Ok(json(&app.blocking(|platform| platform.public_keys()).await?))
}

async fn openapi(State(app): State<App>) -> Result<Response, Failure> {
    let path = |tool: &Entry| (format!("/v1/tools/{}", tool.about.name), json!({"post": operation(tool)}));
    let paths: Map<_, _> =
        app.blocking(move |platform| Ok(platform.tools().iter().map(path).collect())).await?;
    let text = json!({"type": "string"});
    let error = json!({
        "type": "object",
        "required": ["code", "message"],
        "properties": {"code": text, "message": text, "hint": text},
    });
    Ok(json(&json!({
        "openapi": "3.1.0",
        "info": {"title": "Logic Cells", "version": env!("CARGO_PKG_VERSION")},
        "servers": [{"url": app.url}],
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Failure": {"type": "object", "required": ["error"], "properties": {"error": error}}},
        },
    })))
}

fn operation(tool: &Entry) -> Value {
    let (about, description) = (tool.about, tool.describe());
    let content = |schema: Value| json!({"application/json": {"schema": schema}});
    json!({
        "operationId": about.plain_name(),
        "tags": [about.name.split('.').next()],
        "summary": about.title,
        "description": description.text,
        "requestBody": {"required": true, "content": content(description.schema.into())},
        "responses": {
            "200": {"description": "The tool's reply", "content": content(json!({"type": "object"}))},
            "default": {
                "description": "A failure, with a stable code",
                "content": content(json!({"$ref": "#/components/schemas/Failure"})),
            },
        },
    })
}

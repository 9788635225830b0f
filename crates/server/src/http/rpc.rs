//! JSON-RPC 2.0, by request and on a WebSocket.

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use cells_platform::{Caller, Code, Entry, Error, Result};
use serde_json::{Value, json};
use tokio::sync::mpsc::Sender;

use super::reply::json_text;
use super::{Access, App, Reply, parse};

const LONGEST_BATCH: usize = 100;

const BAD_JSON: i32 = -32700;
const BAD_REQUEST: i32 = -32600;

/// The client on a WebSocket, as one of its requests sees it.
pub struct Peer {
    frames: Sender<String>,
    id: Value,
}

impl Peer {
    /// Sends a notification that names the request. It waits while the client is slow to read.
    pub async fn notify(&self, method: &str, mut params: Value) {
        params["id"] = self.id.clone();
        // Once the socket has closed, the request is about to be dropped.
        drop(
            self.frames.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()).await,
        );
    }
}

pub(super) async fn post(
    State(app): State<App>,
    access: Access,
    gateway: Option<Path<String>>,
    request: Request,
) -> Reply {
    access.check_gateway(gateway.as_deref())?;
    let message = parse(&app.body(request).await?);
    Ok(match answer(&app, &access.caller, message, None).await {
        Some(reply) => json_text(reply.into_bytes()),
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

/// The reply to a request or a batch. Notifications have none.
pub(super) async fn answer(
    app: &App,
    caller: &Caller,
    message: Result<Value>,
    frames: Option<&Sender<String>>,
) -> Option<String> {
    match message {
        Err(error) => Some(failure(&Value::Null, BAD_JSON, &error)),
        Ok(Value::Array(batch)) if (1..=LONGEST_BATCH).contains(&batch.len()) => {
            let mut replies = Vec::new();
            for request in batch {
                replies.extend(answer_one(app, caller, request, frames).await);
            }
            (!replies.is_empty()).then(|| format!("[{}]", replies.join(",")))
        }
        Ok(request) => answer_one(app, caller, request, frames).await,
    }
}

async fn answer_one(
    app: &App,
    caller: &Caller,
    mut request: Value,
    frames: Option<&Sender<String>>,
) -> Option<String> {
    let mut take = |name| request.get_mut(name).map(Value::take);
    let (id, params) = (take("id"), take("params").unwrap_or_default());
    let Some(Value::String(method)) = take("method") else {
        let message = format!("a request is an object with a `method`, or an array of 1 to {LONGEST_BATCH}");
        return Some(failure(
            &id.unwrap_or_default(),
            BAD_REQUEST,
            &Error::new(Code::InvalidArgument, message),
        ));
    };
    let peer = frames.map(|frames| Peer { frames: frames.clone(), id: id.clone().unwrap_or_default() });
    let outcome = dispatch(app, caller, method, params, peer.as_ref()).await;
    id.map(|id| match outcome {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(error) => refusal(&id, &error),
    })
}

/// Gives the result as JSON text. There is a `peer` only on a WebSocket.
async fn dispatch(
    app: &App,
    caller: &Caller,
    method: String,
    mut params: Value,
    peer: Option<&Peer>,
) -> Result<String> {
    match (method.as_str(), peer) {
        ("ping", _) => Ok("{}".into()),
        ("watch", Some(peer)) => crate::live::stream(app, caller, params, peer).await,
        ("tools/list", _) => app.run(caller, |platform, _| Ok(list(platform.tools()))).await,
        ("tools/call", _) => {
            let mut take = |name| params.get_mut(name).map(Value::take).unwrap_or_default();
            let (Value::String(name), arguments) = (take("name"), take("arguments")) else {
                return Err(Error::new(Code::InvalidArgument, "tools/call takes `name` and `arguments`"));
            };
            let write = if app.tool_label(&name) == "logic.query" { rows_as_content } else { as_content };
            app.call_with(caller, name, || Ok(arguments), write).await
        }
        _ => app.call_with(caller, method, || Ok(params), |reply| reply.to_string()).await,
    }
}

fn list(tools: &[Entry]) -> String {
    let declare = |tool: &Entry| {
        let description = tool.describe();
        json!({"name": tool.about.name, "description": description.text, "inputSchema": description.schema})
    };
    json!({"tools": tools.iter().map(declare).collect::<Vec<_>>()}).to_string()
}

/// Some clients of `tools/call` read a query's rows from `result`, and others from `results`.
fn rows_as_content(mut reply: Value) -> String {
    reply["result"] = reply["results"].clone();
    as_content(reply)
}

fn as_content(reply: Value) -> String {
    json!({"content": [{"type": "text", "text": reply.to_string()}]}).to_string()
}

pub(super) fn refusal(id: &Value, error: &Error) -> String {
    let number = match error.code {
        Code::UnknownTool => -32601,
        Code::InvalidArgument | Code::UnknownParameter => -32602,
        Code::InsufficientCredits => -32001,
        _ => -32603,
    };
    failure(id, number, error)
}

fn failure(id: &Value, number: i32, error: &Error) -> String {
    let error = json!({"code": number, "message": error.message, "data": error});
    json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string()
}

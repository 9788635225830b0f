//! MCP over Streamable HTTP. There are no sessions, so any server of a store can take any request.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{Path, Request, State};
use cells_platform::Caller;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;

use super::observe::ToolName;
use super::tenants::Lane;
use super::{Access, App, Reply};
use crate::mcp::Server;

/// As much of a request as says which tool it calls.
#[derive(Deserialize)]
struct Call {
    params: Named,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

pub(super) async fn serve(
    State(app): State<App>,
    access: Access,
    gateway: Option<Path<String>>,
    request: Request,
) -> Reply {
    access.check_gateway(gateway.as_deref())?;
    let (began, (mut parts, body)) = (Instant::now(), request.into_parts());
    let body = app.body(Request::from_parts(parts.clone(), body)).await?;
    let tool = serde_json::from_slice(&body).ok().map(|call: Call| app.tool_label(&call.params.name));
    let server = server_of(&app, &access).await?;
    let lane = if tool == Some("logic.watch") { Lane::Poll } else { Lane::Call };
    let _turn = app.tenants.turn(&access.caller, lane).await?;
    // `Host` and `Origin` have been checked, as for every route.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(app.body_limit())
        .with_cancellation_token(app.abort.child_token());
    // The server is kept in the app, so it must not keep the app in turn.
    parts.extensions.insert(app.clone());
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
    let mut response = service.handle(Request::from_parts(parts, Body::from(body))).await.map(Body::new);
    if let Some(tool) = tool {
        app.metrics.time_call(tool, began.elapsed());
        response.extensions_mut().insert(ToolName(tool));
    }
    Ok(response)
}

async fn server_of(app: &App, access: &Access) -> cells_platform::Result<Arc<Server>> {
    if let Some(server) = access.mcp.get() {
        return Ok(server.clone());
    }
    let shared = app.clone();
    let new = move |_: &_, caller: &Caller| {
        Server::new(shared.platform.clone(), caller.clone(), &shared.settings.mcp)
    };
    let server = app.run(&access.caller, new).await?;
    Ok(access.mcp.get_or_init(|| Arc::new(server)).clone())
}

//! The Model Context Protocol. The tools, on any transport.

use std::sync::Arc;

use axum::http::request::Parts;
use cells_platform::{
    Budget, Caller, Cancel, Code, Effect, Entry, Error, Platform, Read, Result, Rights, failure, settings,
};
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::http::{App, discreet};
use crate::resources;
use crate::stdio::Stdio;

const INSTRUCTIONS: &str = "Durable memory that reasons: facts and Prolog rules in named cells (namespaces). \
    Start with logic_reflect to see what a cell knows, and reuse its predicates. Store facts with logic_assert \
    and rules with logic_constrain, then derive answers with logic_ask rather than working them out yourself. \
    An error is not a no, and a reply whose `complete` is false is not the whole answer.";

/// The list of tools does not change while a server runs.
const LIST_TTL_MS: u64 = 3_600_000;

/// The tools, as one caller sees them.
pub struct Server {
    platform: Arc<Platform>,
    caller: Caller,
    budget: Budget,
    listed: Vec<Tool>,
}

impl Server {
    pub fn new(platform: Arc<Platform>, caller: Caller, settings: &settings::Mcp) -> Result<Self> {
        for wanted in &settings.tools {
            if !platform.tools().iter().any(|tool| is_named(tool, wanted)) {
                platform.find(wanted)?;
            }
        }
        let is_wanted =
            |tool: &&Entry| tool.about.everyday || settings.tools.iter().any(|name| is_named(tool, name));
        let is_usable = |tool: &&Entry| caller.rights > Rights::Read || tool.about.effect == Effect::Reads;
        let listed = platform.tools().iter().filter(is_wanted).filter(is_usable).map(declare).collect();
        Ok(Self { platform, caller, budget: Budget::tokens(settings.token_budget), listed })
    }

    /// Runs work that blocks, off the runtime.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Platform, &Caller) -> Result<T, ErrorData> + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (platform, caller) = (Arc::clone(&self.platform), self.caller.clone());
        let outcome = tokio::task::spawn_blocking(move || work(&platform, &caller)).await;
        outcome.map_err(|panic| ErrorData::internal_error(panic.to_string(), None))?
    }

    /// Calls a tool. In an HTTP server, a goal goes with the others that read its cell now, if it can.
    async fn call(
        &self,
        app: Option<&App>,
        request: CallToolRequestParams,
        cancel: Cancel,
    ) -> Result<Result<Value>, ErrorData> {
        let (budget, name) = (self.budget, request.name);
        let arguments = Arc::new(Value::from(request.arguments.unwrap_or_default()));
        let goal = app.map(|app| (app, app.tool_label(&name))).filter(|(_, tool)| Read::is_made_by(tool));
        let presence = goal.map(|(app, tool)| app.enter(&self.caller, tool, &arguments));
        if let Some(presence) = &presence
            && let Ok(reply) = presence.read_together(budget, &arguments, (), |reply| reply).await
        {
            return Ok(reply);
        }
        self.blocking(move |platform, caller| {
            let outcome = platform.call(
                &Caller { cancel, ..caller.clone() },
                budget,
                &name,
                Arc::unwrap_or_clone(arguments),
            );
            Ok(outcome.map_err(|error| if caller.key.is_some() { discreet(error) } else { error }))
        })
        .await
    }

    /// Serves on standard input and output, until the client closes its end.
    pub fn serve_stdio(self) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(broken)?;
        self.platform.embed_in_background();
        // The store blocks when it closes, so its last handle must not be dropped on the runtime.
        let _open = Arc::clone(&self.platform);
        let outcome = runtime.block_on(async {
            match self.serve(Stdio::open()).await {
                Ok(running) => running.waiting().await.map(drop).map_err(broken),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(broken(cause)),
            }
        });
        // A call that is still running has nobody left to answer.
        runtime.shutdown_background();
        outcome
    }
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Io, format!("the MCP connection failed: {cause}"))
}

fn is_named(tool: &Entry, wanted: &str) -> bool {
    let family = tool.about.name.split('.').next().unwrap_or_default();
    ["all", family, tool.about.name, &tool.about.plain_name()].contains(&wanted)
}

fn declare(tool: &Entry) -> Tool {
    let (about, description) = (tool.about, tool.describe());
    let annotations = ToolAnnotations::with_title(about.title)
        .read_only(about.effect == Effect::Reads)
        .destructive(!matches!(about.effect, Effect::Reads | Effect::Adds))
        .idempotent(!matches!(about.effect, Effect::Changes | Effect::Depends))
        .open_world(false);
    Tool::new(about.plain_name(), description.text, description.schema).with_annotations(annotations)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools().build(),
        )
        .with_server_info(Implementation::new("logic-cells", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = ListToolsResult::with_all_items(self.listed.clone());
        Ok(tools.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        self.blocking(resources::list).await
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let budget = self.budget;
        self.blocking(move |platform, caller| resources::read(platform, caller, budget, &request.uri))
            .await
            .map(Into::into)
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(resources::prompts())
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        resources::prompt(&request.name).map(Into::into)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (cancel, budget) = (Cancel::default(), self.budget);
        let app = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get());
        let Some(outcome) = context.ct.run_until_cancelled(self.call(app, request, cancel.clone())).await
        else {
            cancel.cancel();
            return Err(ErrorData::internal_error("the request was cancelled", None));
        };
        match outcome? {
            Ok(reply) => Ok(CallToolResult::structured(reply).into()),
            Err(error) if error.code == Code::UnknownTool => {
                let message = format!("{error}: {}", error.hint.as_deref().unwrap_or_default());
                Err(ErrorData::invalid_params(message, Some(failure(&error, budget))))
            }
            // A tool's failure is a result, so that the model reads it and can mend its call.
            Err(error) => Ok(CallToolResult::structured_error(failure(&error, budget)).into()),
        }
    }
}

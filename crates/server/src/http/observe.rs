//! The log and the metrics. Neither holds any text that a caller chose.

use std::borrow::Cow;
use std::io::Write;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cells_platform::settings::server::Log;
use cells_platform::{Code, Error, keys};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::{Value, json};

use super::access::bearer;
use super::guard::guard;
use super::{Access, App, Reply};

type Label<T> = (&'static str, T);
type Buckets = fn() -> Histogram;

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<[Label<String>; 2], Counter>,
    calls: Family<[Label<Cow<'static, str>>; 2], Counter>,
    seconds: Family<[Label<&'static str>; 1], Histogram, Buckets>,
    pub connections: Gauge,
    pub sockets: Gauge,
    running: Gauge,
    polls: Gauge,
}

/// In a response's extensions: the tool that gave it.
#[derive(Clone, Copy)]
pub(super) struct ToolName(pub &'static str);

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("cells");
        let [connections, sockets, running, polls] = [
            ("connections", "Open HTTP connections"),
            ("websockets", "Open WebSockets"),
            ("calls_running", "Calls that have their turn"),
            ("long_polls", "Long polls over MCP, which each hold a thread"),
        ]
        .map(|(name, help)| {
            let gauge = Gauge::default();
            registry.register(name, help, gauge.clone());
            gauge
        });
        let (requests, calls) = (Family::default(), Family::default());
        let buckets: Buckets = || Histogram::new(exponential_buckets(0.000_25, 2.0, 17));
        let seconds = Family::new_with_constructor(buckets);
        registry.register("http_requests", "Requests, by route and status", requests.clone());
        registry.register("tool_calls", "Calls, by tool and outcome", calls.clone());
        registry.register("tool_call_seconds", "The time of a call, with its wait", seconds.clone());
        Self { registry, requests, calls, seconds, connections, sockets, running, polls }
    }

    pub fn count_call(&self, tool: &'static str, error: Option<Code>, time: Duration) {
        let outcome = error.map_or_else(|| "ok".into(), |code| code.name().into());
        self.calls.get_or_create(&[("tool", tool.into()), ("outcome", outcome)]).inc();
        self.time_call(tool, time);
    }

    pub fn time_call(&self, tool: &'static str, time: Duration) {
        self.seconds.get_or_create(&[("tool", tool)]).observe(time.as_secs_f64());
    }
}

pub(super) async fn metrics(State(app): State<App>, access: Access) -> Reply {
    if !access.is_operator() {
        return Err(Error::new(Code::Forbidden, "metrics need the operator's key").into());
    }
    let (metrics, (running, polls)) = (&app.metrics, app.tenants.running());
    metrics.running.set(running as i64);
    metrics.polls.set(polls as i64);
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &metrics.registry).expect("a string takes any text");
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(header::CONTENT_TYPE, kind)], text).into_response())
}

/// Wraps every route.
pub(super) async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let key = bearer(request.headers()).and_then(keys::id_in).map(str::to_owned);
    let response = guard(&app, request, next).await;
    let (status, notes) = (response.status(), response.extensions());
    let has_failed = status.as_u16() >= 400;
    if app.settings.server.log == Log::All || (app.settings.server.log == Log::Failures && has_failed) {
        let (tool, code) = (notes.get::<ToolName>().map(|tool| tool.0), notes.get::<Code>());
        let (status, micros) = (status.as_u16(), began.elapsed().as_micros() as u64);
        log(
            "request",
            json!({"route": route, "tool": tool, "status": status, "code": code, "micros": micros, "key": key}),
        );
    }
    app.metrics.requests.get_or_create(&[("route", route), ("status", status.as_str().into())]).inc();
    response
}

/// Writes one line of JSON to standard error, without the fields that are null.
pub fn log(event: &str, fields: Value) {
    let mut line = json!({"time": (cells_store::now() / 1000) as f64 / 1e3, "event": event});
    for (name, value) in fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        line[name] = value.clone();
    }
    // A log that cannot be written must not stop the server.
    drop(std::io::stderr().write_all(format!("{line}\n").as_bytes()));
}

//! Upstreams over HTTP: a plain endpoint, and MCP's Streamable HTTP. No redirect is followed, and nothing is retried here.

use std::io::{BufRead, BufReader, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value, json};
use ureq::http::{HeaderMap, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, RequestBuilder, Timeout};

use super::mcp::{Transport, answers};
use super::{Bounds, Fault};
use crate::encode;

pub(super) struct Endpoint {
    agent: Agent,
    url: String,
    headers: Vec<(String, String)>,
    bounds: Bounds,
}

impl Endpoint {
    pub fn new(url: String, headers: Vec<(String, String)>, bounds: Bounds) -> Self {
        let mut config = Agent::config_builder().http_status_as_error(false).max_redirects(0);
        if !url.starts_with("http:") {
            config = config.tls_config(tls());
        }
        Self { agent: config.build().new_agent(), url, headers, bounds }
    }

    pub fn tools() -> Vec<Value> {
        let tool = |name, text| json!({"name": name, "description": text, "inputSchema": {"type": "object"}});
        vec![
            tool("get", "GET, with the arguments as the query"),
            tool("post", "POST, with the arguments as JSON"),
        ]
    }

    pub fn call(&self, tool: &str, arguments: &Map<String, Value>) -> Result<Value, Fault> {
        let mut response = match tool {
            "get" => {
                let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
                let request = self.agent.get(&self.url).header("Accept", "application/json");
                let request = request.query_pairs(arguments.iter().map(|(name, value)| (name, text(value))));
                self.prepare(request, self.bounds.time).call().map_err(fault)?
            }
            "post" => self.post(&[("Accept", "application/json")], &encode(arguments), self.bounds.time)?,
            _ => return Err(Fault::NotSent("a plain endpoint has only the tools `get` and `post`".into())),
        };
        self.json(&mut response)
    }

    fn prepare<B>(&self, request: RequestBuilder<B>, time: Duration) -> RequestBuilder<B> {
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        // Connecting has a time of its own, so that its failure is known to have sent nothing.
        request.config().timeout_global(Some(time)).timeout_connect(Some(time / 2)).build()
    }

    fn post(&self, headers: &[(&str, &str)], body: &[u8], time: Duration) -> Result<Response<Body>, Fault> {
        let request = self.agent.post(&self.url).content_type("application/json");
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        self.prepare(request, time).send(body).map_err(fault)
    }

    fn json(&self, response: &mut Response<Body>) -> Result<Value, Fault> {
        let status = response.status();
        let body = response.body_mut().with_config().limit(self.bounds.bytes).read_to_vec().map_err(fault)?;
        match status.as_u16() {
            200..300 if body.is_empty() => Ok(json!({})),
            200..300 => serde_json::from_slice(&body)
                .map_err(|cause| Fault::Failed(format!("the reply is not JSON: {cause}"))),
            _ => Err(Fault::Status {
                status: status.as_u16(),
                cause: format!("HTTP {status} {}", String::from_utf8_lossy(&body)).trim_end().into(),
                pause: retry_after(response.headers()),
            }),
        }
    }
}

/// `Retry-After` in seconds or as a date, or OpenAI's `retry-after-ms`.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let span = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let until =
        || httpdate::parse_http_date(text("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
    span("retry-after-ms", 0.001).or_else(|| span("retry-after", 1.0)).or_else(until)
}

/// Trusts the system's roots.
pub(super) fn tls() -> TlsConfig {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    #[expect(deprecated, reason = "the other provider needs a C toolchain and minutes to build")]
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(RootCerts::new_with_certs(&roots));
    tls.build()
}

/// The body of a GET that succeeds within `time` and `bytes`, or else why there is none.
pub fn fetch(url: &str, time: Duration, bytes: u64) -> Result<Vec<u8>, String> {
    let endpoint = Endpoint::new(url.into(), Vec::new(), Bounds { time, bytes });
    let mut response = endpoint.prepare(endpoint.agent.get(url), time).call().map_err(|it| it.to_string())?;
    if !response.status().is_success() {
        return Err(format!("HTTP {}", response.status()));
    }
    response.body_mut().with_config().limit(bytes).read_to_vec().map_err(|cause| cause.to_string())
}

fn fault(error: ureq::Error) -> Fault {
    use ureq::Error::*;
    let unreachable = |cause: &dyn std::fmt::Display| Fault::NotSent(format!("cannot reach it: {cause}"));
    match error {
        Timeout(self::Timeout::Resolve | self::Timeout::Connect) => unreachable(&error),
        Timeout(_) => Fault::TimedOut,
        BodyExceedsLimit(_) => Fault::TooLarge,
        // Its text would show the address.
        BadUri(_) | Http(_) => Fault::NotSent("its address or one of its headers is not valid".into()),
        HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | Tls(_) | Rustls(_) => unreachable(&error),
        Io(cause) if is_before_sending(&cause) => unreachable(&cause),
        _ => Fault::Lost(error.to_string()),
    }
}

fn is_before_sending(cause: &std::io::Error) -> bool {
    use ErrorKind::{AddrNotAvailable, ConnectionRefused, HostUnreachable, NetworkUnreachable};
    let tls = cause.get_ref().and_then(|inner| inner.downcast_ref());
    matches!(cause.kind(), ConnectionRefused | HostUnreachable | NetworkUnreachable | AddrNotAvailable)
        || matches!(tls, Some(rustls::Error::InvalidCertificate(_)))
        // The standard library has no kind for a name that does not resolve.
        || cause.to_string().starts_with("failed to lookup address")
}

pub(super) struct Session {
    endpoint: Endpoint,
    id: OnceLock<String>,
    version: OnceLock<String>,
    ended: AtomicBool,
}

impl Session {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, id: OnceLock::new(), version: OnceLock::new(), ended: false.into() }
    }

    /// The response to request `id`, from a stream of events.
    fn event(&self, response: &mut Response<Body>, id: u64) -> Result<Value, Fault> {
        let stream = response.body_mut().with_config().limit(self.endpoint.bounds.bytes).reader();
        let mut data = String::new();
        for line in BufReader::new(stream).lines() {
            let line = line.map_err(|cause| fault(cause.into()))?;
            if let Some(part) = line.strip_prefix("data:") {
                data.extend([part, "\n"]);
            } else if line.is_empty()
                && let Ok(message) = serde_json::from_str(&std::mem::take(&mut data))
                && answers(&message) == Some(id)
            {
                return Ok(message);
            }
        }
        Err(Fault::Lost("the stream ended before the reply".into()))
    }
}

impl Transport for Session {
    fn exchange(&self, message: &Value, time: Duration) -> Result<Value, Fault> {
        let mut headers = vec![("Accept", "application/json, text/event-stream")];
        headers.extend(self.id.get().map(|id| ("Mcp-Session-Id", id.as_str())));
        headers.extend(self.version.get().map(|version| ("MCP-Protocol-Version", version.as_str())));
        let mut response = self.endpoint.post(&headers, &encode(message), time)?;
        if response.status() == 404 && self.id.get().is_some() {
            self.ended.store(true, Ordering::Relaxed);
            return Err(Fault::NotSent(
                "the server has ended the session, and the next call starts another".into(),
            ));
        }
        if let Some(id) = response.headers().get("Mcp-Session-Id").and_then(|id| id.to_str().ok()) {
            self.id.get_or_init(|| id.into());
        }
        let reply = match (message["id"].as_u64(), response.body().mime_type()) {
            (None, _) if response.status().is_success() => Value::Null,
            (Some(id), Some("text/event-stream")) => self.event(&mut response, id)?,
            _ => self.endpoint.json(&mut response)?,
        };
        if let Some(version) = reply["result"]["protocolVersion"].as_str() {
            self.version.get_or_init(|| version.into());
        }
        Ok(reply)
    }

    fn is_open(&self) -> bool {
        !self.ended.load(Ordering::Relaxed)
    }
}

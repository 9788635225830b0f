//! Tools that live elsewhere: MCP servers, and plain HTTP endpoints that speak JSON.
//!
//! Only the operator's settings name an address. Nothing is started or reached until a tool is called or listed.

mod http;
mod mcp;
pub mod model;
mod secrets;
mod stdio;

pub use self::http::fetch;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemars::JsonSchema;
use secrets::Secrets;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::passage::Profile;
use crate::{Code, Effect, Error, Result, lock};

const LONGEST_MESSAGE: usize = 1000;

/// Tools that live elsewhere. It needs one of `command`, `mcp` and `url`. In `mcp`, `url`, `headers` and `env`,
/// `${NAME}` is a secret from the environment.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UpstreamSettings {
    /// An MCP server to start, with its arguments.
    pub command: Option<Vec<String>>,
    /// The address of an MCP server.
    pub mcp: Option<String>,
    /// A plain JSON endpoint, whose tools are `get` and `post`.
    pub url: Option<String>,
    /// Variables for the server that `command` starts.
    pub env: BTreeMap<String, String>,
    /// Headers of each request to `mcp` or `url`.
    pub headers: BTreeMap<String, String>,
    /// The tools that may be called, or `"*"`.
    pub allow: Vec<String>,
    /// The tools that change nothing, or `"*"`, beside a plain endpoint's `get`. Only these are open to a reader, and
    /// are not journalled. A server's own hints are not trusted.
    pub read_only: Vec<String>,
    /// Credits for a call.
    pub price: u32,
    /// The time that a call may take. A server has at least 30 to start.
    pub seconds: f64,
    /// The largest reply.
    pub reply_kib: NonZeroU32,
}

impl Default for UpstreamSettings {
    fn default() -> Self {
        Self {
            command: None,
            mcp: None,
            url: None,
            env: BTreeMap::new(),
            headers: BTreeMap::new(),
            allow: Vec::new(),
            read_only: Vec::new(),
            price: 1,
            seconds: 10.0,
            reply_kib: NonZeroU32::new(1024).expect("not zero"),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct UpstreamTool {
    pub name: String,
    pub description: String,
    pub effect: &'static str,
    pub cost: u32,
    pub allowed: bool,
    pub input_schema: Value,
}

/// How long one exchange may take, and how large its reply may be.
#[derive(Clone, Copy)]
struct Bounds {
    time: Duration,
    bytes: u64,
}

/// Why an exchange gave no result.
#[derive(Clone)]
enum Fault {
    NotSent(String),
    /// The request may have arrived.
    TimedOut,
    TooLarge,
    Lost(String),
    /// The other side answered so.
    Failed(String),
    /// An HTTP status that is no success, and how long the other side asks to be left alone.
    Status {
        status: u16,
        cause: String,
        pause: Option<Duration>,
    },
}

enum Link {
    Mcp(mcp::Client),
    Plain(http::Endpoint),
}

pub(crate) struct Upstream {
    name: String,
    settings: UpstreamSettings,
    bounds: Bounds,
    secrets: Secrets,
    link: Mutex<Option<Arc<Link>>>,
}

impl Upstream {
    pub fn new(name: String, settings: UpstreamSettings, is_taken: bool) -> Result<Self> {
        let invalid = |why| Err(Error::new(Code::InvalidSettings, format!("[upstream.{name}] {why}")));
        let ways = [settings.command.is_some(), settings.mcp.is_some(), settings.url.is_some()];
        let seconds = settings.seconds;
        if is_taken {
            return invalid("has the name of a family of built-in tools");
        } else if name.is_empty()
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        {
            return invalid("needs a name of letters, digits, _ and -");
        } else if ways.iter().filter(|&&given| given).count() != 1 {
            return invalid("needs exactly one of `command`, `mcp` and `url`");
        } else if !(seconds > 0.0 && seconds <= 86_400.0) {
            return invalid("needs `seconds` above 0 and at most 86400");
        }
        let bytes = u64::from(settings.reply_kib.get()) << 10;
        let texts =
            settings.env.values().chain(settings.headers.values()).chain(&settings.mcp).chain(&settings.url);
        let (secrets, bounds) =
            (Secrets::named_in(texts), Bounds { time: Duration::from_secs_f64(seconds), bytes });
        Ok(Self { name, settings, bounds, secrets, link: Mutex::default() })
    }

    /// Where calls go. Secrets appear by name only.
    pub fn address(&self) -> Value {
        let UpstreamSettings { command, mcp, url, env, headers, .. } = &self.settings;
        json!([command, mcp, url, env, headers])
    }

    pub fn profile(&self, tool: &str) -> Profile {
        let settings = &self.settings;
        let is_in = |names: &[String]| names.iter().any(|name| name == tool || name == "*");
        let reads = is_in(&settings.read_only) || (settings.url.is_some() && tool == "get");
        Profile {
            name: format!("{}.{tool}", self.name).into(),
            effect: if reads { Effect::Reads } else { Effect::Changes },
            cost: settings.price,
            upstream: true,
            allowed: is_in(&settings.allow),
        }
    }

    /// The reply is always an object: any other value is its `result`.
    pub fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Value> {
        self.outcome(tool, self.exchange(tool, arguments))
    }

    fn exchange(&self, tool: &str, arguments: Map<String, Value>) -> Result<Value, Fault> {
        match &*self.link()? {
            Link::Mcp(client) => client.call(tool, arguments),
            Link::Plain(endpoint) => endpoint.call(tool, &arguments),
        }
    }

    fn outcome(&self, tool: &str, reply: Result<Value, Fault>) -> Result<Value> {
        let Profile { name, effect, .. } = self.profile(tool);
        let mut reply = reply.map_err(|fault| self.error(&name, effect, fault))?;
        self.secrets.hide_in(&mut reply);
        Ok(if reply.is_object() { reply } else { json!({"result": reply}) })
    }

    pub fn tools(&self) -> Result<Vec<UpstreamTool>> {
        let listed = self.link().and_then(|link| match &*link {
            Link::Mcp(client) => client.tools(),
            Link::Plain(_) => Ok(http::Endpoint::tools()),
        });
        let describe = |mut tool: Value| {
            self.secrets.hide_in(&mut tool);
            let Profile { name, effect, cost, allowed, .. } = self.profile(tool["name"].as_str()?);
            let description = tool["description"].as_str().unwrap_or_default().into();
            let input_schema = tool["inputSchema"].clone();
            Some(UpstreamTool {
                name: name.into(),
                description,
                effect: effect.name(),
                cost,
                allowed,
                input_schema,
            })
        };
        let listed = listed.map_err(|fault| self.error(&self.name, Effect::Reads, fault))?;
        Ok(listed.into_iter().filter_map(describe).collect())
    }

    /// The link, which is made anew after it has broken.
    fn link(&self) -> Result<Arc<Link>, Fault> {
        let mut link = lock(&self.link);
        if let Some(link) = link.as_ref().filter(|link| !matches!(&***link, Link::Mcp(it) if !it.is_open())) {
            return Ok(link.clone());
        }
        let made = self.connect().map_err(|fault| Fault::NotSent(self.describe(fault)))?;
        Ok(link.insert(Arc::new(made)).clone())
    }

    fn connect(&self) -> Result<Link, Fault> {
        let UpstreamSettings { command, mcp, url, env, headers, .. } = &self.settings;
        let expand = |pairs: &BTreeMap<String, String>| -> Result<Vec<_>, Fault> {
            pairs.iter().map(|(name, text)| Ok((name.clone(), self.secrets.expand(text)?))).collect()
        };
        let endpoint =
            |url| Ok(http::Endpoint::new(self.secrets.expand(url)?, expand(headers)?, self.bounds));
        let transport: Box<dyn mcp::Transport> = match (url, mcp) {
            (Some(url), _) => return endpoint(url).map(Link::Plain),
            (_, Some(url)) => Box::new(http::Session::new(endpoint(url)?)),
            _ => Box::new(stdio::Server::start(
                command.as_deref().unwrap_or_default(),
                expand(env)?,
                self.bounds,
            )?),
        };
        mcp::Client::greet(transport, self.bounds).map(Link::Mcp)
    }

    fn error(&self, name: &str, effect: Effect, fault: Fault) -> Error {
        let code = match fault {
            Fault::NotSent(_) => Code::Unavailable,
            Fault::Status { status: 404, .. } if self.settings.url.is_some() => Code::NotFound,
            // A proxy gave up, and the server behind it may not have.
            Fault::Status { status: 502 | 504, .. } if effect != Effect::Reads => Code::OutcomeUnknown,
            Fault::Failed(_) | Fault::Status { .. } => Code::ToolFailed,
            _ if effect != Effect::Reads => Code::OutcomeUnknown,
            Fault::TimedOut => Code::Timeout,
            Fault::TooLarge | Fault::Lost(_) => Code::ToolFailed,
        };
        // Secrets are hidden before the text is cut, which could leave the start of one.
        let cause = self.secrets.hide(&self.describe(fault));
        Error::new(code, format!("{name}: {}", &cause[..cause.floor_char_boundary(LONGEST_MESSAGE)]))
    }

    fn describe(&self, fault: Fault) -> String {
        match fault {
            Fault::NotSent(cause) | Fault::Lost(cause) | Fault::Failed(cause) => cause,
            Fault::TimedOut => format!("no reply within {:?}", self.bounds.time),
            Fault::TooLarge => format!("the reply is larger than {} KiB", self.bounds.bytes >> 10),
            Fault::Status { cause, .. } => cause,
        }
    }
}

//! The client's side of MCP, as far as tools need it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{Bounds, Fault};

const VERSION: &str = "2025-11-25";
/// The least time that a server is given to start.
const START: Duration = Duration::from_secs(30);
const MOST_PAGES: usize = 100;

pub(super) trait Transport: Send + Sync {
    /// Sends a message once. For a request, it gives the response.
    fn exchange(&self, message: &Value, time: Duration) -> Result<Value, Fault>;

    fn is_open(&self) -> bool;
}

pub(super) struct Client {
    transport: Box<dyn Transport>,
    time: Duration,
    requests: AtomicU64,
    tools: OnceLock<Vec<Value>>,
}

impl Client {
    pub fn greet(transport: Box<dyn Transport>, bounds: Bounds) -> Result<Self, Fault> {
        let client = Self { transport, time: bounds.time, requests: 0.into(), tools: OnceLock::new() };
        let about = json!({"name": "logic-cells", "version": env!("CARGO_PKG_VERSION")});
        let greeting = json!({"protocolVersion": VERSION, "capabilities": {}, "clientInfo": about});
        client.request("initialize", greeting, bounds.time.max(START))?;
        client
            .transport
            .exchange(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}), bounds.time)?;
        Ok(client)
    }

    pub fn is_open(&self) -> bool {
        self.transport.is_open()
    }

    pub fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Value, Fault> {
        let mut result =
            self.request("tools/call", json!({"name": tool, "arguments": arguments}), self.time)?;
        let content = result["content"].take();
        let texts: Option<Vec<&str>> =
            content.as_array().into_iter().flatten().map(|part| part["text"].as_str()).collect();
        let text = texts.map(|texts| texts.join("\n"));
        if result["isError"] == true {
            return Err(Fault::Failed(text.unwrap_or_else(|| "the tool failed".into())));
        }
        Ok(match (result["structuredContent"].take(), text) {
            (Value::Null, None) => json!({"content": content}),
            (Value::Null, Some(text)) => match serde_json::from_str(&text) {
                Ok(json @ (Value::Object(_) | Value::Array(_))) => json,
                _ => json!({"text": text}),
            },
            (structured, _) => structured,
        })
    }

    pub fn tools(&self) -> Result<Vec<Value>, Fault> {
        if let Some(tools) = self.tools.get() {
            return Ok(tools.clone());
        }
        let (mut tools, mut parameters) = (Vec::new(), json!({}));
        for _ in 0..MOST_PAGES {
            let page = self.request("tools/list", parameters, self.time)?;
            tools.extend(page["tools"].as_array().into_iter().flatten().cloned());
            let Some(cursor) = page["nextCursor"].as_str() else {
                return Ok(self.tools.get_or_init(|| tools).clone());
            };
            parameters = json!({"cursor": cursor});
        }
        Err(Fault::Failed(format!("its list of tools has more than {MOST_PAGES} pages")))
    }

    /// The result is always an object.
    fn request(&self, method: &str, parameters: Value, time: Duration) -> Result<Value, Fault> {
        let id = self.requests.fetch_add(1, Ordering::Relaxed);
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": parameters});
        let mut response = self.transport.exchange(&message, time)?;
        match response.get_mut("result").map(Value::take) {
            Some(result) if result.is_object() => Ok(result),
            _ => Err(match response["error"]["message"].as_str() {
                Some(message) => Fault::Failed(message.into()),
                None => Fault::Lost("the reply is not MCP".into()),
            }),
        }
    }
}

/// The id of the request that a message answers.
pub(super) fn answers(message: &Value) -> Option<u64> {
    message["id"].as_u64().filter(|_| message.get("method").is_none())
}

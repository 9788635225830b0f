//! Governed runs.

mod contract;
mod model;
pub mod recovery;

use serde_json::{Value, json};

use crate::gateway::peers::Client;
use crate::support::Home;

/// A process of its own on a home, which serves every tool.
pub fn node(home: &Home) -> Client {
    Client::start(home, &["--tools", "all", "--token-budget", "1000000"])
}

/// One coordinator's hold on a run.
pub struct Run {
    name: String,
    lease: Value,
}

impl Run {
    #[track_caller]
    pub fn start(node: &mut Client, terms: Value) -> Self {
        let started = node.call("run_start", terms);
        Self {
            name: started["run"].as_str().unwrap_or_else(|| panic!("{started}")).into(),
            lease: started["lease"].clone(),
        }
    }

    fn arguments(&self, step: &str, mut arguments: Value) -> Value {
        (arguments["run"], arguments["lease"], arguments["step"]) =
            (json!(self.name), self.lease.clone(), json!(step));
        arguments
    }

    pub fn step(&self, node: &mut Client, operation: &str, step: &str, arguments: Value) -> Value {
        node.call(&format!("run_{operation}"), self.arguments(step, arguments))
    }

    /// Makes a candidate and checks it. Gives what `run.admit` takes, and the evidence.
    #[track_caller]
    pub fn propose(&self, node: &mut Client, step: &str, call: Value) -> (Value, Value) {
        let made = self.step(node, "call", step, call);
        assert!(made["candidate"].is_string(), "{made}");
        let checked =
            self.step(node, "check", &format!("check {step}"), json!({"candidate": made["candidate"]}));
        (json!({"candidate": made["candidate"], "evidence": checked["evidence"]}), checked)
    }

    fn get(&self, node: &mut Client) -> Value {
        node.call("run_get", json!({"run": self.name}))
    }
}

fn asserting(clause: &str) -> Value {
    json!({"tool": "logic.assert", "arguments": {"facts": [clause]}})
}

fn posting(word: &str) -> Value {
    json!({"tool": "api.post", "arguments": {"word": word}})
}

/// The `reason` of a refusal, or else the error's code.
pub fn cause(reply: &Value) -> &str {
    reply["error"]["reason"].as_str().or(reply["error"]["code"].as_str()).unwrap_or("ok")
}

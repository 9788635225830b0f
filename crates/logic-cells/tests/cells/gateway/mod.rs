//! The gateway, and proofs that call tools through it.

mod accounts;
mod family;
pub mod peers;
mod policy;
mod upstream;
mod waiting;

use serde_json::{Value, json};

use crate::support::Home;

impl Home {
    #[track_caller]
    fn put(&self, collection: &str, key: &str, value: Value) {
        self.call("store.put", json!({"collection": collection, "key": key, "value": value}));
    }

    #[track_caller]
    fn teach(&self, namespace: &str, program: &str) {
        self.pipe(&["load", namespace, "-"], program).with_status(0);
    }

    /// The whole reply to a goal in the cell `default`.
    #[track_caller]
    fn reply(&self, goal: &str) -> Value {
        self.call("logic.query", json!({"prolog": goal}))
    }

    /// The JSON of an operator's command.
    #[track_caller]
    fn operate(&self, arguments: &[&str]) -> Value {
        self.cells(&[arguments, &["--json"]].concat()).with_status(0).json()
    }

    fn used(&self) -> i64 {
        self.operate(&["credits"])["used"].as_i64().unwrap()
    }
}

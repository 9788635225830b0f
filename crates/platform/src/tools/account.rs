//! `account.*`: the caller's own credits and audit log. Both are free, so that an empty balance can be looked into.

use std::time::Duration;

use cells_gateway::{About, AuditFilter, Effect, Result, Tool, to_json};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Call, Services};

const MOST_ENTRIES: usize = 1000;

/// Say who you are, and give your credits: `used`, `balance`, and whether you are `metered`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Credits {}

impl Tool<Services> for Credits {
    const ABOUT: About =
        About { cost: 0, ..About::new("account.credits", "See your credits", Effect::Reads).optional() };
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let mut reply = to_json(&call.gateway().credits(call.caller)?);
        reply["user"] = call.caller.user.clone().into();
        reply["gateway"] = call.caller.gateway.clone().into();
        Ok(reply)
    }
}

/// List the latest of your calls, newest first, with their outcome and cost. The log holds no arguments and no
/// results. `complete` is false if older entries may match too.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// A tool, or a family such as "store".
    pub tool: Option<String>,
    /// A cell that the call reached, or whose proof made it.
    pub namespace: Option<String>,
    /// "ok", or an error's code such as "forbidden".
    pub outcome: Option<String>,
    /// One call, and those that its proofs made.
    pub call: Option<String>,
    /// Only the last so many seconds. Default: a day.
    pub within: Option<u64>,
    /// The most entries to give, up to 1,000. Default: 50.
    pub limit: Option<usize>,
}

impl Tool<Services> for Audit {
    const ABOUT: About =
        About { cost: 0, ..About::new("account.audit", "See your calls", Effect::Reads).optional() };
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let Self { tool, namespace, outcome, call: id, within, limit } = self;
        let within = Some(Duration::from_secs(within.unwrap_or(24 * 3600)));
        let filter = AuditFilter { tool, namespace, outcome, call: id, within, agent: None };
        let limit = limit.unwrap_or(50).min(MOST_ENTRIES);
        // A caller who is kept out of a cell does not learn of it from the log either.
        let may_see = |name: &String| call.caller.may_read(name).unwrap_or(false);
        let (mut entries, count) = call.gateway().audit_where(call.caller, &filter, limit, |entry| {
            entry.namespaces.iter().chain(&entry.from_cell).all(may_see)
        })?;
        entries.reverse();
        entries.truncate(call.budget.page(&Value::Null, entries.iter()));
        Ok(json!({"total": count, "complete": entries.len() as u64 == count, "entries": entries}))
    }
}

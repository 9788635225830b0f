//! Showing runs: their steps, spend and outcome.

use std::num::NonZeroUsize;

use cells_cell::time_text;
use cells_gateway::{About, Effect, Result, Tool, decode, to_json};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::record::{Ending, Head, Mark, Run, heads, is_damage};
use crate::{Call, Services};

impl Run<'_> {
    pub fn summary(&self) -> Value {
        let mut run = self.clone();
        run.watch_clock();
        let Head { run: name, namespace, agent, started, deadline, budget, outcome, lease, steps, .. } =
            &run.head;
        let status = match outcome {
            Some(outcome) if outcome.reason == "accepted" => "accepted",
            Some(_) => "stopped",
            None if run.waiting == Some("unknown") => "blocked",
            None if lease.is_none() => "paused",
            None => "running",
        };
        let reserved: u64 = steps.iter().filter(|mark| mark.open.is_some()).map(|mark| mark.credits).sum();
        json!({
            "run": name, "namespace": namespace, "agent": agent, "status": status,
            "started": time_text(*started), "deadline": time_text(*deadline),
            "spend": {"credits": run.credits_used() - reserved, "reserved": reserved, "steps": steps.len()},
            "budget": budget, "outcome": outcome,
        })
    }

    fn shown(&self, mark: &Mark, with_results: bool) -> Result<Value> {
        let Mark { step, operation, time, credits, failed, open, .. } = mark;
        let state = if open.is_some() {
            self.waiting.unwrap_or("unknown")
        } else if *failed {
            "failed"
        } else {
            "done"
        };
        let mut shown = json!({"step": step, "operation": operation, "state": state, "time": time_text(*time), "credits": credits});
        let ending = match open.as_ref().map_or_else(|| self.ending(step), |it| Ok(waiting(&it.call))) {
            Err(error) if is_damage(&error) => Ending::of(&error.message, Value::Null),
            ending => ending?,
        };
        shown["summary"] = if with_results { ending.summary } else { String::new() }.into();
        if with_results && !ending.reply.is_null() {
            shown[if *failed { "error" } else { "result" }] = ending.reply;
        }
        Ok(shown)
    }
}

fn waiting(call: &str) -> Ending {
    Ending::of(format!("call {call} of the journal"), Value::Null)
}

/// Show a run: its contract, steps, spend and outcome.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Get {
    /// The run.
    pub run: String,
    /// Only a host sets it. The operator sees the results of every agent's steps.
    #[serde(skip)]
    pub is_operator: bool,
}

impl Tool<Services> for Get {
    const ABOUT: About = About::new("run.get", "Show a run", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let run = Run::load(call, &self.run)?;
        let mut reply = run.summary();
        reply["contract"] = match run.contract() {
            Ok(contract) => {
                let mut terms = to_json(&contract.terms);
                terms["adapters"] = json!(contract.adapters);
                terms
            }
            Err(error) if is_damage(&error) => Value::Null,
            Err(error) => return Err(error),
        };
        reply["steps"] = run
            .head
            .steps
            .iter()
            .map(|mark| run.shown(mark, self.is_operator || run.may_show(mark)))
            .collect::<Result<_>>()?;
        Ok(reply)
    }
}

/// List runs, newest first, with their status and spend. If `complete` is false, follow `cursor`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    /// Only the runs that may change this cell.
    pub namespace: Option<String>,
    /// Only those that are running, paused, blocked, accepted or stopped.
    pub status: Option<String>,
    /// The most runs to give. Default: 50.
    pub limit: Option<NonZeroUsize>,
    /// From the last reply.
    pub cursor: Option<String>,
}

impl Tool<Services> for List {
    const ABOUT: About = About::new("run.list", "List runs", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        const STATUSES: [&str; 5] = ["running", "paused", "blocked", "accepted", "stopped"];
        if self.status.as_ref().is_some_and(|status| !STATUSES.contains(&&**status)) {
            return Err(super::invalid(format!("`status` is one of {}", STATUSES.join(", "))));
        }
        let mut all = Vec::new();
        for record in call.gateway().store().list(&heads(call), None)? {
            let head: Head = decode(&record.value)?;
            all.push((format!("{:020} {}", head.started, head.run), head, record.version));
        }
        all.retain(|(place, head, _)| {
            self.cursor.as_ref().is_none_or(|cursor| place < cursor)
                && self.namespace.as_ref().is_none_or(|name| *name == head.namespace)
        });
        all.sort_by(|a, b| b.0.cmp(&a.0));
        let (limit, mut found) = (self.limit.map_or(50, NonZeroUsize::get), Vec::new());
        for (place, head, version) in all {
            let run = Run::of(call, head, version)?;
            let summary = run.summary();
            if run.is_visible()? && self.status.as_ref().is_none_or(|status| summary["status"] == **status) {
                found.push((place, summary));
            }
            if found.len() > limit {
                break;
            }
        }
        let shown = call.budget.page(&Value::Null, found.iter().map(|it| &it.1)).min(limit);
        let complete = shown == found.len();
        let (places, runs): (Vec<_>, Vec<_>) = found.into_iter().take(shown).unzip();
        Ok(json!({"runs": runs, "complete": complete, "cursor": places.last().filter(|_| !complete)}))
    }
}

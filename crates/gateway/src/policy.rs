//! The operator's policy, in Cedar. It is read on first use, and its decisions are kept for a while.
//!
//! Policy never widens a caller's rights, and no question can name another owner's cells.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use serde::Serialize;

use crate::{Code, Error, Result, encode, lock};

const MOST_DECISIONS: usize = 1 << 16;
/// Without this, the decisions about cells that came and went would fill the most.
const KEPT_FOR: Duration = Duration::from_mins(1);

#[derive(Clone, Debug)]
pub struct PolicyFile {
    /// What errors call it.
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Call,
    Read,
    Write,
    WriteRules,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) enum Resource<'a> {
    Tool { upstream: bool, allowed: bool },
    Cell(&'a str),
    Collection(&'a str),
}

#[derive(Serialize)]
pub(crate) struct Question<'a> {
    pub user: &'a str,
    pub gateway: &'a str,
    pub agent: &'a str,
    pub action: Action,
    pub resource: Resource<'a>,
    pub tool: &'a str,
    pub effect: &'a str,
    pub from_cell: Option<&'a str>,
}

pub(crate) struct Policy {
    file: Option<PolicyFile>,
    compiled: OnceLock<Result<cedar::Compiled>>,
    decisions: Mutex<Decisions>,
}

#[derive(Default)]
struct Decisions {
    by_question: HashMap<Box<[u8]>, bool>,
    since: Option<Instant>,
}

impl Decisions {
    fn keep(&mut self, question: Vec<u8>, decision: bool, now: Instant) {
        if self.by_question.len() == MOST_DECISIONS || self.since.is_none_or(|since| now - since > KEPT_FOR) {
            *self = Self { by_question: HashMap::default(), since: Some(now) };
        }
        self.by_question.insert(question.into(), decision);
    }
}

impl Policy {
    pub fn new(file: Option<PolicyFile>) -> Self {
        Self { file, compiled: OnceLock::new(), decisions: Mutex::default() }
    }

    pub fn is_custom(&self) -> bool {
        self.file.is_some()
    }

    pub fn permits(&self, question: &Question<'_>) -> Result<bool> {
        let Some(file) = &self.file else {
            // All that the default policy says, without the time that Cedar takes to start.
            return Ok(!matches!(question.resource, Resource::Tool { allowed: false, .. }));
        };
        let key = encode(question);
        if let Some(&decision) = lock(&self.decisions).by_question.get(&key[..]) {
            return Ok(decision);
        }
        let compiled = self.compiled.get_or_init(|| cedar::compile(file)).as_ref().map_err(Error::clone)?;
        let decision = cedar::permits(compiled, question);
        lock(&self.decisions).keep(key, decision, Instant::now());
        Ok(decision)
    }
}

#[cfg(feature = "cedar")]
mod cedar {
    use cells_cell::Place;
    pub use cells_policy::Policy as Compiled;
    use serde_json::{Value, json};

    use super::{Code, Error, PolicyFile, Question, Resource, Result};

    const SCHEMA: &str = include_str!("policy.cedarschema");
    const DEFAULT: &str = r#"
        permit (principal, action == Action::"call", resource) when { resource.allowed };
        permit (principal, action in [Action::"read", Action::"write", Action::"write_rules"], resource);"#;

    pub fn compile(PolicyFile { name, text }: &PolicyFile) -> Result<Compiled> {
        Compiled::new(SCHEMA, &format!("{text}{DEFAULT}")).map_err(|fault| {
            let error = Error::new(Code::InvalidSettings, format!("invalid policy: {}", fault.message))
                .at(Place::at_offset(name, text, fault.offset.unwrap_or(0)));
            fault.help.into_iter().fold(error, Error::hint)
        })
    }

    pub fn permits(policy: &Compiled, question: &Question<'_>) -> bool {
        let Question { user, gateway, agent, action, resource, tool, effect, from_cell } = *question;
        let entity =
            |kind, id, attrs: Value| json!({"uid": {"type": kind, "id": id}, "attrs": attrs, "parents": []});
        let resource = match resource {
            Resource::Tool { upstream, allowed } => entity(
                "Tool",
                tool,
                json!({"family": tool.split('.').next(), "upstream": upstream, "allowed": allowed}),
            ),
            Resource::Cell(name) => entity("Cell", name, json!({"name": name})),
            Resource::Collection(name) => entity("Collection", name, json!({"name": name})),
        };
        let context = json!({
            "tool": tool,
            "effect": effect,
            "from_proof": from_cell.is_some(),
            "from_cell": from_cell.unwrap_or_default(),
        });
        let principal = entity("Agent", agent, json!({"user": user, "gateway": gateway}));
        policy.permits(&principal, json!(action).as_str().unwrap_or_default(), &resource, &context)
    }
}

/// A policy that cannot be applied lets nothing through.
#[cfg(not(feature = "cedar"))]
mod cedar {
    use super::{Code, Error, PolicyFile, Question, Result};

    pub type Compiled = std::convert::Infallible;

    pub fn compile(file: &PolicyFile) -> Result<Compiled> {
        Err(Error::new(
            Code::InvalidSettings,
            format!("{} needs a build with the feature `cedar`", file.name),
        ))
    }

    pub fn permits(policy: &Compiled, _: &Question<'_>) -> bool {
        match *policy {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_of_new_questions_keeps_only_the_recent_decisions() {
        let (mut decisions, start) = (Decisions::default(), Instant::now());
        for second in 0..3600_u64 {
            decisions.keep(second.to_be_bytes().into(), true, start + Duration::from_secs(second));
            assert!((1..=61).contains(&decisions.by_question.len()));
        }
    }
}

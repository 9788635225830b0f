//! The one way in: every call of a tool, from any interface or from a proof, goes through a [`Gateway`].

pub mod arguments;
mod audit;
mod budget;
mod credits;
mod idempotency;
mod journal;
mod once;
mod passage;
mod policy;
mod reentry;
mod schema;
mod step;
mod ticket;
mod tool;
mod upstream;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use audit::{AuditEntry, AuditFilter};
pub use budget::{Budget, estimate_tokens, fitting_prefix, most_bytes};
#[doc(hidden)]
pub use cells_cell::lock;
pub use cells_cell::{Caller, Cancel, Code, Error, Result, Rights};
use cells_cell::{ToolReply, ToolRequest};
use cells_store::Store;
pub use credits::Credits;
use idempotency::Key;
pub use journal::{Intent, Unsettled};
use passage::Passage;
use policy::Policy;
pub use policy::PolicyFile;
pub use reentry::{Quota, Reentry};
pub use schema::{Description, Parameter};
use serde::Serialize;
use serde_json::{Map, Value, json};
pub use step::{Step, save};
pub use ticket::Ticket;
pub use tool::{About, Call, Effect, Entry, Tool};
use upstream::Upstream;
pub use upstream::model::{ModelEndpoint, download};
pub use upstream::{UpstreamSettings, UpstreamTool, fetch};

/// The cell of a call that names none.
pub const DEFAULT_NAMESPACE: &str = "default";

/// Of an upstream's tool, whose name the caller chooses and the audit log keeps.
const LONGEST_NAME: usize = 256;

/// The tools that a gateway serves, and the state that they work on.
pub struct Table<S> {
    pub state: S,
    pub tools: Vec<Entry<S>>,
    /// Rewrites the arguments that other clients send to a tool, named first, into the declared ones.
    pub respell: fn(&str, &mut Map<String, Value>) -> Result<()>,
    /// Turns what a proof asks into calls.
    pub dispatch: fn(&Reentry<S>, ToolRequest<'_>) -> Result<ToolReply>,
}

/// What the operator sets.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub policy: Option<PolicyFile>,
    /// Whether every caller spends a granted balance.
    pub metered: bool,
    pub quota: Quota,
    pub upstream: BTreeMap<String, UpstreamSettings>,
}

/// Who may call what, at what price, and on what record. Clones are one gateway.
pub struct Gateway<S>(Arc<Shared<S>>);

struct Shared<S> {
    store: Store,
    table: Table<S>,
    policy: Policy,
    metered: bool,
    quota: Quota,
    upstream: BTreeMap<String, Upstream>,
}

impl<S> Clone for Gateway<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: Send + Sync + 'static> Gateway<S> {
    pub fn new(store: Store, table: Table<S>, settings: Settings) -> Result<Self> {
        let Settings { policy, metered, quota, upstream } = settings;
        let prepare = |(name, settings): (String, UpstreamSettings)| {
            let is_taken = table.tools.iter().any(|tool| tool.about.name.split('.').next() == Some(&name));
            Ok((name.clone(), Upstream::new(name, settings, is_taken)?))
        };
        let upstream = upstream.into_iter().map(prepare).collect::<Result<_>>()?;
        Ok(Self(Arc::new(Shared { store, table, policy: Policy::new(policy), metered, quota, upstream })))
    }

    /// For the records that a host keeps of its own, such as a server's keys.
    pub fn store(&self) -> &Store {
        &self.0.store
    }

    /// What the tools work on.
    pub fn state(&self) -> &S {
        &self.0.table.state
    }

    /// The built-in tools.
    pub fn tools(&self) -> &[Entry<S>] {
        &self.0.table.tools
    }

    /// The tools of each upstream, which is asked for them.
    pub fn upstream_tools(&self) -> impl Iterator<Item = Result<Vec<UpstreamTool>>> {
        self.0.upstream.values().map(Upstream::tools)
    }

    /// Decides whether the caller may make this call, runs it, and accounts for it.
    pub fn pass<T: Tool<S>>(&self, caller: &Caller, budget: Budget, input: T) -> Result<T::Output> {
        Passage::admit(self, caller, None, T::ABOUT.into())?.run(budget, |call| input.run(call))
    }

    /// Calls a tool by any of its names, with JSON in and out.
    pub fn call(&self, caller: &Caller, budget: Budget, name: &str, arguments: Value) -> Result<Value> {
        let mut reply = self.call_from(None, caller, budget, name, arguments)?;
        budget.fit(&mut reply);
        Ok(reply)
    }

    fn call_from(
        &self,
        proof: Option<&Reentry<S>>,
        caller: &Caller,
        budget: Budget,
        name: &str,
        arguments: Value,
    ) -> Result<Value> {
        if let Some((upstream, tool)) = self.find_upstream(name) {
            let passage = Passage::admit(self, caller, proof, upstream.profile(tool))?;
            let mut arguments = object(arguments)?;
            if passage.tool.effect == Effect::Reads {
                return passage.run(budget, |_| upstream.call(tool, arguments));
            }
            let key = Key::take(caller, name, &mut arguments)?;
            return passage
                .run_journalled(budget, key, Some(arguments.clone()), |_| upstream.call(tool, arguments));
        }
        let tool = self.find(name)?;
        let mut arguments = self.declared(tool, arguments)?;
        let passage = Passage::admit(self, caller, proof, tool.about.into())?;
        let key = match tool.about.effect {
            Effect::Reads => None,
            _ => Key::take(caller, tool.about.name, &mut arguments)?,
        };
        let run = |arguments| move |call: &Call<S>| (tool.call)(call, arguments);
        let Some(key) = key.filter(|_| caller.rights > Rights::Read) else {
            return passage.run(budget, run(arguments));
        };
        let is_simple = tool.about.acts_by_commit && proof.is_none();
        let once = is_simple.then(|| passage.run_once(budget, &key, run(arguments.clone()))).flatten();
        once.unwrap_or_else(|| passage.run_journalled(budget, Some(key), None, run(arguments)))
    }

    /// A tool's arguments, as it declares them.
    pub fn declared(&self, tool: &Entry<S>, arguments: Value) -> Result<Map<String, Value>> {
        let mut arguments = object(arguments)?;
        // Some models fill in every parameter, with null for those that they do not want.
        arguments.retain(|_, value| !value.is_null());
        (self.0.table.respell)(tool.about.name, &mut arguments).map(|()| arguments)
    }

    /// Finds `logic.query` by that name, as `logic_query`, or as `data-grout@1/logic.query@1`.
    pub fn find(&self, name: &str) -> Result<&Entry<S>> {
        fn unversioned(name: &str) -> &str {
            name.strip_suffix("@1").unwrap_or(name)
        }
        let bare = match name.split_once('/') {
            Some((provider, tool)) if unversioned(provider) == "data-grout" => unversioned(tool),
            _ => name,
        };
        let panels = bare.strip_prefix("smart-panels").map(|verb| format!("smart_panel{verb}"));
        let bare = panels.as_deref().unwrap_or(bare);
        let plain = |byte| if byte == b'.' { b'_' } else { byte };
        let named = |tool: &&Entry<S>| tool.about.name.bytes().map(plain).eq(bare.bytes().map(plain));
        self.tools().iter().find(named).ok_or_else(|| self.unknown_tool(name, bare))
    }

    fn find_upstream<'a>(&self, name: &'a str) -> Option<(&Upstream, &'a str)> {
        let (upstream, tool) = name.split_once('.').filter(|_| name.len() <= LONGEST_NAME)?;
        Some((self.0.upstream.get(upstream)?, tool))
    }

    fn unknown_tool(&self, name: &str, bare: &str) -> Error {
        // Within a family every name is near every other, so only the verbs are compared.
        fn verb(name: &str) -> &str {
            name.split_once(['.', '_']).map_or(name, |(_, verb)| verb)
        }
        let names = || self.tools().iter().map(|tool| tool.about.name);
        let near = arguments::nearest(verb(bare), names().map(verb));
        let alike = names().filter(|&name| Some(verb(name)) == near);
        let hint = match alike.min_by_key(|name| strsim::levenshtein(name, bare)) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("the tools are {}", names().collect::<Vec<_>>().join(", ")),
        };
        Error::new(Code::UnknownTool, format!("there is no tool `{name}`")).hint(hint)
    }
}

fn object(arguments: Value) -> Result<Map<String, Value>> {
    match arguments {
        Value::Object(arguments) => Ok(arguments),
        Value::Null => Ok(Map::new()),
        // Lua cannot tell an empty object from an empty array.
        Value::Array(items) if items.is_empty() => Ok(Map::new()),
        _ => Err(Error::new(Code::InvalidArgument, "a tool's arguments must be a JSON object")),
    }
}

/// The reply of a call that failed.
pub fn failure(error: &Error, budget: Budget) -> Value {
    let mut reply = json!({ "error": error });
    budget.fit(&mut reply);
    reply
}

/// A reply, or part of one, as JSON.
pub fn to_json(reply: &impl Serialize) -> Value {
    serde_json::to_value(reply).expect("every map in a reply has text for keys")
}

/// A record as it is stored.
pub fn encode(record: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect("every map in a record has text for keys")
}

pub fn decode<T: serde::de::DeserializeOwned>(record: &[u8]) -> Result<T> {
    let damaged = |cause| Error::new(Code::StoreFailed, format!("a stored record is damaged: {cause}"));
    serde_json::from_slice(record).map_err(damaged)
}

//! The one way in: every call of a tool, from any interface, goes through [`Gateway::pass`].

pub mod arguments;
mod budget;
mod idempotency;
mod schema;
mod tool;

pub use budget::{Budget, estimate_tokens, fitting_prefix};
pub use cells_cell::{Caller, Cancel, Code, Error, Result, Rights};
use cells_store::Store;
use idempotency::Keyed;
pub use schema::{Description, Parameter};
use serde::Serialize;
use serde_json::{Map, Value, json};
pub use tool::{About, Call, Effect, Entry, Tool};

/// The cell of a call that names none.
pub const DEFAULT_NAMESPACE: &str = "default";

/// Rewrites the arguments that other clients send to a tool, named first, into the declared ones.
pub type Respell = fn(&str, &mut Map<String, Value>) -> Result<()>;

/// A table of tools, and the state that they work on.
pub struct Gateway<S> {
    store: Store,
    state: S,
    tools: Vec<Entry<S>>,
    respell: Respell,
}

impl<S> Gateway<S> {
    pub fn new(store: Store, state: S, tools: Vec<Entry<S>>, respell: Respell) -> Self {
        Self { store, state, tools, respell }
    }

    pub fn tools(&self) -> &[Entry<S>] {
        &self.tools
    }

    /// Decides whether the caller may make this call, and runs it.
    pub fn pass<T: Tool<S>>(&self, caller: &Caller, budget: Budget, input: T) -> Result<T::Output> {
        if caller.rights == Rights::Read && !T::ABOUT.effect.can_only_read() {
            let message = format!("{} changes what is stored, and this caller may only read", T::ABOUT.name);
            return Err(Error::new(Code::Forbidden, message));
        }
        input.run(&Call { state: &self.state, caller, budget })
    }

    /// Calls a tool by any of its names, with JSON in and out.
    pub fn call(&self, caller: &Caller, budget: Budget, name: &str, arguments: Value) -> Result<Value> {
        let tool = self.find(name)?;
        let mut arguments = match arguments {
            Value::Object(arguments) => arguments,
            Value::Null => Map::new(),
            // Lua cannot tell an empty object from an empty array.
            Value::Array(items) if items.is_empty() => Map::new(),
            _ => return Err(Error::new(Code::InvalidArgument, "a tool's arguments must be a JSON object")),
        };
        // Some models fill in every parameter, with null for those that they do not want.
        arguments.retain(|_, value| !value.is_null());
        (self.respell)(tool.about.name, &mut arguments)?;
        let keyed = match tool.about.effect {
            Effect::Reads => None,
            _ => Keyed::take(&self.store, caller, tool.about.name, &mut arguments)?,
        };
        let run = || (tool.call)(self, caller, budget, arguments);
        let mut reply = match keyed.filter(|_| caller.rights > Rights::Read) {
            Some(keyed) => keyed.once(run)?,
            None => run()?,
        };
        budget.fit(&mut reply);
        Ok(reply)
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
        let plain = |byte| if byte == b'.' { b'_' } else { byte };
        let named = |tool: &&Entry<S>| tool.about.name.bytes().map(plain).eq(bare.bytes().map(plain));
        self.tools.iter().find(named).ok_or_else(|| self.unknown_tool(name, bare))
    }

    fn unknown_tool(&self, name: &str, bare: &str) -> Error {
        // Within a family every name is near every other, so only the verbs are compared.
        fn verb(name: &str) -> &str {
            name.split_once(['.', '_']).map_or(name, |(_, verb)| verb)
        }
        let names = || self.tools.iter().map(|tool| tool.about.name);
        let near = arguments::nearest(verb(bare), names().map(verb));
        let hint = match names().find(|&name| Some(verb(name)) == near) {
            Some(near) => format!("did you mean {near}?"),
            None => format!("the tools are {}", names().collect::<Vec<_>>().join(", ")),
        };
        Error::new(Code::UnknownTool, format!("there is no tool `{name}`")).hint(hint)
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

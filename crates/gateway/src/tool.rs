//! How a tool is declared. Its schema, its help and its reference page all derive from this.

use cells_cell::Gate;
use cells_store::Batch;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::passage::Passage;
use crate::policy::Resource;
use crate::{Budget, Caller, Description, Result, arguments, idempotency, schema};

/// A tool is the type of its input. The type's doc comment describes the tool, and its fields' the parameters.
pub trait Tool<S> {
    const ABOUT: About;
    type Output;

    /// Only the gateway can make a [`Call`], so there is no way to run a tool around it.
    fn run(self, call: &Call<S>) -> Result<Self::Output>;
}

/// What the gateway and clients know of a tool without running it.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// `family.verb`.
    pub name: &'static str,
    pub title: &'static str,
    /// Credits for one call.
    pub cost: u32,
    pub effect: Effect,
    /// Whether MCP lists it by default. Every listed tool takes room in a model's context.
    pub everyday: bool,
    /// Whether it acts only by a commit that holds its account, and by the tools that its proofs call.
    pub acts_by_commit: bool,
}

impl About {
    /// An everyday tool that costs one credit.
    pub const fn new(name: &'static str, title: &'static str, effect: Effect) -> Self {
        Self { name, title, cost: 1, effect, everyday: true, acts_by_commit: false }
    }

    /// The same, listed only on request.
    pub const fn optional(self) -> Self {
        Self { everyday: false, ..self }
    }

    /// The same, acting only by its commit.
    pub const fn by_commit(self) -> Self {
        Self { acts_by_commit: true, ..self }
    }

    /// The name without dots, which several MCP clients refuse.
    pub fn plain_name(&self) -> String {
        self.name.replace('.', "_")
    }
}

/// The most that a tool can do to what is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Adds, and a repeat adds nothing more.
    Adds,
    /// Removes, and a repeat removes nothing more.
    Removes,
    /// May add and remove, and again when repeated.
    Changes,
    /// As `Changes` or as `Reads`, by its arguments. The cell refuses the writes that the caller may not make.
    Depends,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reads => "reads",
            Self::Adds => "adds",
            Self::Removes => "removes",
            Self::Changes => "changes",
            Self::Depends => "may change",
        }
    }

    /// Whether a caller who may only read has any use for such a tool.
    pub fn can_only_read(self) -> bool {
        matches!(self, Self::Reads | Self::Depends)
    }
}

/// One call that the gateway has let through.
pub struct Call<'a, S> {
    pub state: &'a S,
    pub caller: &'a Caller,
    /// What the reply may take. A tool that can page stays within it, and the gateway cuts any other.
    pub budget: Budget,
    pub(crate) passage: &'a Passage<S>,
}

impl<S: Send + Sync + 'static> Call<'_, S> {
    /// Writes a tool's own records, in one commit with the call's charge and audit entry.
    pub fn commit(&self, mut batch: Batch) -> Result<()> {
        batch.extend(self.passage.account());
        self.passage.gateway.0.store.apply(batch)?;
        self.passage.accounted(true);
        Ok(())
    }

    /// The gateway that let this call through.
    pub fn gateway(&self) -> &crate::Gateway<S> {
        &self.passage.gateway
    }

    /// Refuses the call unless policy lets it do the work of this other tool.
    pub fn check_part(&self, tool: About) -> Result<()> {
        self.passage.check_part(tool)
    }

    /// Refuses the call unless policy lets it have its effect on this collection.
    pub fn open_collection(&self, name: &str) -> Result<()> {
        self.passage.rights_in(Resource::Collection(name), name).map(drop)
    }
}

/// A row of the table of tools: a [`Tool`] that takes and gives JSON.
pub struct Entry<S> {
    pub about: About,
    describe: fn() -> Description,
    pub(crate) call: fn(&Call<S>, Map<String, Value>) -> Result<Value>,
}

impl<S> Entry<S> {
    pub fn of<T: Tool<S, Output: Serialize> + DeserializeOwned + JsonSchema>() -> Self {
        Self {
            about: T::ABOUT,
            describe: schema::describe::<T>,
            call: |call, arguments| {
                let input: T = arguments::parse(T::ABOUT.name, arguments)?;
                input.run(call).map(|output| crate::to_json(&output))
            },
        }
    }

    /// As lists of tools give it.
    pub fn to_json(&self) -> Value {
        let (about, description) = (self.about, self.describe());
        json!({
            "name": about.name,
            "title": about.title,
            "description": description.text,
            "effect": about.effect.name(),
            "cost": about.cost,
            "everyday": about.everyday,
            "input_schema": description.schema,
        })
    }

    /// Made on demand: most processes never need it.
    pub fn describe(&self) -> Description {
        let mut description = (self.describe)();
        if self.about.effect != Effect::Reads {
            description.schema["properties"][idempotency::PARAMETER] =
                json!({"type": "string", "description": idempotency::DESCRIPTION});
        }
        description
    }
}

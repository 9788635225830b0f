//! `logic.*`: writing to a cell, asking it and looking at it.
//!
//! The doc comments of the tools and of their fields are what a model reads.

mod batch;
mod browse;
mod evidence;
mod explain;
mod forget;
mod history;
mod hydrate;
mod inspect;
mod moment;
mod page;
mod query;
mod refactor;
mod reflect;
mod schema;
mod search;
mod tabulate;
mod tiers;
mod transfer;
mod words;
mod write;

use std::borrow::Cow;

pub use batch::Batch;
pub use browse::{Builtins, Graph, Listing};
use cells_cell::Cell;
use cells_gateway::{Code, Error, Result};
pub use evidence::{Ground, Sources};
pub use explain::{Explain, Explanation, Form};
pub use forget::{Fallen, Forget, Removed};
pub use history::{ChangeList, Changes, Diff, Restore, Snapshot, Snapshots};
pub use hydrate::Hydrate;
pub use inspect::{WorldList, Worlds};
pub use moment::{Moment, Ttl};
pub use page::Page;
pub use query::{Ask, Query};
pub use refactor::{References, Rename};
pub use reflect::{Predicate, Reflect, Reflected, Reflection};
pub use schema::{Check, Declare, Update};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
pub use search::{By, Search};
use serde::Deserialize;
pub use tabulate::{Layout, Tabulate};
pub use tiers::{Configure, Engine, Fork, Pin, Placement};
pub use transfer::{Export, ExportTo, Import, Imported, Load};
pub use words::{Remember, Translated};
pub use write::{Assert, Clear, Constrain, Destroy, Destroyed};

use crate::Call;

/// The cell. Default: "default".
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Namespace(pub String);

impl Default for Namespace {
    fn default() -> Self {
        Self(cells_gateway::DEFAULT_NAMESPACE.into())
    }
}

impl Namespace {
    pub(crate) fn cell<'a>(&self, call: &Call<'a>) -> Result<Cell<'a>> {
        call.state.cells.cell(call.caller, &self.0)
    }

    pub(crate) fn cell_at<'a>(&self, call: &Call<'a>, expected: ExpectedRevision) -> Result<Cell<'a>> {
        let cell = self.cell(call)?;
        call.state.language.indexes.touch(|| self.scope(call));
        Ok(cell.expecting(expected.0))
    }
}

/// Write only if the cell is still at this revision.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct ExpectedRevision(pub Option<u64>);

/// A name, or a number.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Entity(#[schemars(with = "String")] pub serde_json::Value);

impl Entity {
    fn term(&self) -> Result<cells_syntax::Term> {
        if !self.0.is_number() && self.0.as_str().is_none_or(str::is_empty) {
            return Err(Error::new(Code::InvalidArgument, format!("{} is not a name or a number", self.0)));
        }
        crate::json::to_term(&self.0)
    }
}

/// The schema of a list of Prolog texts and typed objects.
struct Clauses;

impl JsonSchema for Clauses {
    fn schema_name() -> Cow<'static, str> {
        "Clauses".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "object"}]}})
    }
}

/// The refusal of a call that gives none of some alternatives, or several.
fn exactly_one(tool: &str, alternatives: &str) -> Error {
    Error::new(Code::InvalidArgument, format!("{tool} takes exactly one of {alternatives}"))
}

fn foreign_cursor() -> Error {
    Error::new(Code::InvalidCursor, "this cursor was not given by this tool").hint("start again without it")
}

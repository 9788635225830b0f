//! The tools for browsing: a predicate's clauses, the graph of calls, and the builtins.

use std::num::NonZeroUsize;

use cells_cell::Committed;
use cells_gateway::{About, Effect, Result, Tool};
use cells_syntax::builtins;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::transfer::read_cursor;
use super::{Namespace, foreign_cursor};
use crate::{Call, Services};

const PAGE: usize = 100;
const LARGEST_PAGE: usize = 10_000;

/// List the stored clauses of one predicate in order, each with its handle and sources, and each rule with its
/// termination class and certificate. Changes nothing.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    #[serde(default)]
    pub namespace: Namespace,
    /// Such as "depends_on/2".
    pub predicate: String,
    /// Only the clauses whose text holds this, in any case.
    #[serde(default)]
    pub containing: String,
    /// The most clauses to give, up to 10,000. Default: 100.
    pub limit: Option<NonZeroUsize>,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

impl Tool<Services> for Listing {
    const ABOUT: About = About::new("logic.clauses", "List a predicate's clauses", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = self.namespace.cell(call)?;
        let resumed =
            self.cursor.map(|cursor| read_cursor(&cursor).ok_or_else(foreign_cursor)).transpose()?;
        let (at, skip) = resumed.map_or((None, 0), |(revision, skip)| (Some(revision), skip));
        let limit = self.limit.map_or(PAGE, NonZeroUsize::get).min(LARGEST_PAGE);
        let predicate = cell.predicate_named(&self.predicate)?;
        let Committed { outcome: found, revision } =
            cell.clauses(&predicate, &self.containing, (at, skip), limit + 1)?;
        let shown = call.budget.page(&Value::Null, found.iter()).min(limit);
        let cursor = (shown < found.len()).then(|| format!("{revision}:{}", skip + shown));
        Ok(
            json!({"clauses": found[..shown], "complete": cursor.is_none(), "cursor": cursor, "revision": revision}),
        )
    }
}

/// Give the dependency graph of a cell's rules: `calls` has `from` and `to` for each predicate that a rule calls,
/// builtins aside, and `under` where that is through negation, aggregation or another cell. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Graph {
    pub namespace: Namespace,
}

impl Tool<Services> for Graph {
    const ABOUT: About = About::new("logic.graph", "See which rules call which", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let Committed { outcome: calls, revision } = self.namespace.cell(call)?.dependencies()?;
        Ok(json!({"calls": calls, "revision": revision}))
    }
}

/// List the builtin predicates, with their arguments and what they do.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Builtins {
    /// Only those whose name holds this text.
    pub containing: String,
}

impl Tool<Services> for Builtins {
    const ABOUT: About =
        About { cost: 0, ..About::new("logic.builtins", "List the builtins", Effect::Reads).optional() };
    type Output = Value;

    fn run(self, _: &Call) -> Result<Value> {
        let public = builtins::all().iter().filter(|it| !it.name.starts_with('$'));
        let listed = public
            .filter(|it| it.name.contains(&self.containing))
            .map(|it| json!({"name": it.name, "arity": it.arity, "modes": it.modes, "doc": it.doc}));
        Ok(json!({"builtins": listed.collect::<Value>()}))
    }
}

//! The tools that show what there is.

use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Namespace;
use crate::{Call, Services};

const MOST_SAMPLES: usize = 100;

/// See what a cell knows: each predicate, with how many facts and rules it has and some examples. Call this
/// first, so that your queries and new facts use the names that are already there.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reflect {
    pub namespace: Namespace,
    /// Clauses to show for each predicate. Default: 2.
    #[schemars(range(max = MOST_SAMPLES))]
    pub samples: Option<usize>,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Reflection {
    pub namespace: String,
    pub revision: u64,
    pub facts: u64,
    pub rules: u64,
    pub predicates: Vec<Predicate>,
    pub complete: bool,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Predicate {
    pub predicate: String,
    pub facts: u64,
    pub rules: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub termination: Option<String>,
    /// `dynamic`, `volatile` and `table`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declared: Vec<&'static str>,
    pub samples: Vec<String>,
}

impl From<cells_cell::Predicate> for Predicate {
    fn from(held: cells_cell::Predicate) -> Self {
        let marks = &held.properties;
        let declared =
            [("dynamic", marks.dynamic), ("volatile", marks.volatile), ("table", marks.table.is_some())];
        Self {
            predicate: held.indicator.to_string(),
            facts: held.facts,
            rules: held.rules,
            termination: held.termination,
            declared: declared.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
            samples: held.samples,
        }
    }
}

impl Tool<Services> for Reflect {
    const ABOUT: About = About::new("logic.reflect", "See what a cell knows", Effect::Reads);
    type Output = Reflection;

    fn run(self, call: &Call) -> Result<Reflection> {
        let samples = self.samples.unwrap_or(2);
        if samples > MOST_SAMPLES {
            let error = Error::new(Code::InvalidArgument, format!("`samples` is at most {MOST_SAMPLES}"));
            return Err(error.hint("logic.export gives every clause"));
        }
        let cell = self.namespace.cell(call)?.reflect(samples)?;
        let facts = cell.predicates.iter().map(|predicate| predicate.facts).sum();
        let rules = cell.predicates.iter().map(|predicate| predicate.rules).sum();
        let mut predicates: Vec<Predicate> = cell.predicates.into_iter().map(Predicate::from).collect();
        let cursor = page(call, &mut predicates, self.cursor, |predicate| &predicate.predicate)?;
        let (namespace, complete) = (self.namespace.0, cursor.is_none());
        Ok(Reflection { namespace, revision: cell.revision, facts, rules, predicates, complete, cursor })
    }
}

/// List your cells, with how many facts and rules each has. A cell is made by the first write to its namespace.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Worlds {
    /// List only this cell.
    pub namespace: Option<String>,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct WorldList {
    pub namespaces: Vec<cells_cell::World>,
    pub complete: bool,
    pub cursor: Option<String>,
}

impl Tool<Services> for Worlds {
    const ABOUT: About = About::new("logic.worlds", "List the cells", Effect::Reads);
    type Output = WorldList;

    fn run(self, call: &Call) -> Result<WorldList> {
        let mut worlds = call.state.cells.worlds(call.caller)?;
        worlds.retain(|world| self.namespace.as_ref().is_none_or(|only| *only == world.namespace));
        let cursor = page(call, &mut worlds, self.cursor, |world| &world.namespace)?;
        Ok(WorldList { namespaces: worlds, complete: cursor.is_none(), cursor })
    }
}

/// Keeps the page of `items` that follows `cursor`, and gives the next cursor.
///
/// A cursor holds the last name shown, so what is added or removed between pages shifts nothing.
fn page<T: Serialize>(
    call: &Call,
    items: &mut Vec<T>,
    cursor: Option<String>,
    name: impl Fn(&T) -> &str,
) -> Result<Option<String>> {
    const AFTER: &str = "after:";
    items.sort_by(|a, b| name(a).cmp(name(b)));
    if let Some(cursor) = cursor {
        let last = cursor.strip_prefix(AFTER).ok_or_else(super::foreign_cursor)?;
        items.retain(|item| name(item) > last);
    }
    let shown = call.budget.page(&Value::Null, items.iter());
    let next = (shown < items.len()).then(|| format!("{AFTER}{}", name(&items[shown - 1])));
    items.truncate(shown);
    Ok(next)
}

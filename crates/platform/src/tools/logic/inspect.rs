//! The tools that show what there is.

use cells_gateway::{About, Budget, Effect, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Call, Services};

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
        let cursor = page(call.budget, &mut worlds, self.cursor, |world| &world.namespace)?;
        Ok(WorldList { namespaces: worlds, complete: cursor.is_none(), cursor })
    }
}

/// How a cursor starts. With no name, it is that of the first page.
pub(super) const AFTER: &str = "after:";

/// Keeps the page of `items` that follows `cursor`, and gives the next cursor.
///
/// A cursor holds the last name shown, so what is added or removed between pages shifts nothing.
pub(super) fn page<T: Serialize>(
    budget: Budget,
    items: &mut Vec<T>,
    cursor: Option<String>,
    name: impl Fn(&T) -> &str,
) -> Result<Option<String>> {
    items.sort_by(|a, b| name(a).cmp(name(b)));
    if let Some(cursor) = cursor {
        let last = cursor.strip_prefix(AFTER).ok_or_else(super::foreign_cursor)?;
        items.retain(|item| name(item) > last);
    }
    let shown = budget.page(&Value::Null, items.iter());
    let next = (shown < items.len()).then(|| format!("{AFTER}{}", name(&items[shown - 1])));
    items.truncate(shown);
    Ok(next)
}

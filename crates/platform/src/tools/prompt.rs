//! What was typed at a cell's prompt. It holds the cell's content, so it is sealed like it and ends with it.
//!
//! These serve the local prompt only, and have no row in the table.

use cells_gateway::{About, Effect, Result, Tool, to_json};
use cells_store::{Batch, Scope, Shelf};

use crate::{Call, Services};

const MOST_LINES: usize = 500;
const LONGEST_LINE: usize = 4096;
const WEEK_IN_MICROSECONDS: i64 = 7 * 24 * 3600 * 1_000_000;

fn shelf(call: &Call) -> Shelf {
    Shelf::new(&call.caller.user, &call.caller.gateway, "prompt")
}

/// The lines last typed at a cell's prompt, oldest first.
pub struct History<'a> {
    pub namespace: &'a str,
}

impl Tool<Services> for History<'_> {
    const ABOUT: About = About::new("prompt.history", "Recall what was typed", Effect::Reads);
    type Output = Vec<String>;

    fn run(self, call: &Call) -> Result<Vec<String>> {
        let record = call.state.cells.store().get(&shelf(call), self.namespace)?;
        Ok(record.and_then(|record| serde_json::from_slice(&record.value).ok()).unwrap_or_default())
    }
}

/// Adds a line to a cell's [`History`], if there is such a cell.
pub struct Record<'a> {
    pub namespace: &'a str,
    pub line: &'a str,
}

impl Tool<Services> for Record<'_> {
    const ABOUT: About = About::new("prompt.record", "Keep what was typed", Effect::Changes);
    type Output = ();

    fn run(self, call: &Call) -> Result<()> {
        let (store, namespace) = (call.state.cells.store(), self.namespace);
        let scope = Scope::new(&call.caller.user, &call.caller.gateway, namespace);
        let view = store.view(&scope)?;
        if view.revision() == 0 || self.line.len() > LONGEST_LINE {
            return Ok(());
        }
        let mut lines = History { namespace }.run(call)?;
        lines.push(self.line.into());
        let latest = to_json(&&lines[lines.len().saturating_sub(MOST_LINES)..]).to_string();
        let mut batch = Batch::default();
        batch.about(Some(&view)).put(
            &shelf(call),
            namespace,
            latest,
            Some(cells_store::now() + WEEK_IN_MICROSECONDS),
        );
        Ok(store.apply(batch)?)
    }
}

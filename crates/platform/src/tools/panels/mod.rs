//! `smart_panel.*`: tables, charts and forms that the console draws. A panel is facts in the cell `_panels`.

mod list;
mod publish;

use cells_cell::Cell;
use cells_gateway::Result;
pub use list::List;
pub use publish::{Publish, Remove};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Call;

const PANELS: &str = "_panels";

/// The predicates that describe a panel, whose id is their first argument.
const FACTS: [(&str, usize); 7] = [
    ("panel", 3),
    ("panel_prop", 3),
    ("panel_data", 2),
    ("panel_source", 3),
    ("field_input", 2),
    ("field_trigger", 3),
    ("field_emit", 2),
];

/// The goal whose answers a panel shows, or that a form runs: {"namespace", "query"}.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The cell to ask. Default: the panel's namespace.
    pub namespace: Option<String>,
    /// A goal, such as "final_price(Order, Price)".
    pub query: String,
}

fn panels<'a>(call: &Call<'a>) -> Result<Cell<'a>> {
    call.state.cells.cell(call.caller, PANELS)
}

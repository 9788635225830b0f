//! What triggers, schedules and endpoints share: each is a definition that is stored beside its cell.

use cells_cell::{Cell, DEFINITION};
use cells_gateway::{Code, Error, Result};
use cells_store::View;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Call;
use crate::tools::logic::Namespace;

/// A cell to which the caller may add a definition.
pub fn open<'a>(call: &Call<'a>, namespace: &Namespace) -> Result<(Cell<'a>, View)> {
    let cell = call.state.cells.cell(call.caller, &namespace.0)?;
    cell.require_rules()?;
    let view = cell.head()?;
    if view.id().is_none() {
        let error = Error::new(Code::NotFound, format!("nothing has been stored in `{}`", namespace.0));
        return Err(error.hint("store its first facts or rules, and then try again"));
    }
    Ok((cell, view))
}

pub fn encode(definition: &impl Serialize) -> Vec<u8> {
    [DEFINITION, &cells_gateway::encode(definition)].concat()
}

pub fn decode<T: DeserializeOwned>(record: &[u8]) -> Result<T> {
    cells_gateway::decode(record.strip_prefix(DEFINITION).unwrap_or_default())
}

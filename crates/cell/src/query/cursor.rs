//! Cursors. One holds a query's inputs, so that any process gives the next page from the same revision.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use cells_store::View;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Inputs, Plan};
use crate::{Cell, Code, Error, Result, stored};

#[derive(Clone, Serialize, Deserialize)]
pub struct Cursor {
    /// Ties the inputs to one query of one cell, so that no one gets a certificate for a time of their choosing.
    tag: [u8; 12],
    pub inputs: Inputs,
    pub skip: u64,
}

impl Cursor {
    pub fn new(cell: &Cell<'_>, view: &View, plan: &Plan, inputs: Inputs) -> Result<Self> {
        let subject = stored::encode(&(view.id(), &cell.scope.namespace, &plan.goal, &plan.setup, &inputs));
        let signer = cell.cells.keys.current(&cell.cells.store)?;
        // Cutting the digest short is what keeps a keyed SHA-256 from being extended.
        let digest = Sha256::new().chain_update(signer.cursor_key()).chain_update(subject).finalize();
        Ok(Self { tag: std::array::from_fn(|index| digest[index]), inputs, skip: plan.skip })
    }

    pub fn read(text: &str) -> Result<Self> {
        BASE64.decode(text).ok().and_then(|bytes| stored::decode(&bytes).ok()).ok_or_else(invalid)
    }

    pub fn check(&self, cell: &Cell<'_>, view: &View, plan: &Plan) -> Result<()> {
        let expected = Self::new(cell, view, plan, self.inputs.clone())?;
        if expected.tag == self.tag { Ok(()) } else { Err(invalid()) }
    }

    /// Whether both go on with one query, at one revision, time and seed.
    pub fn is_of_same_run(&self, other: &Self) -> bool {
        self.tag == other.tag
    }

    /// The text of the cursor that goes on after `rows` more answers.
    pub fn after(&self, rows: usize) -> String {
        BASE64.encode(stored::encode(&Self { skip: self.skip.saturating_add(rows as u64), ..self.clone() }))
    }
}

impl std::fmt::Debug for Cursor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.after(0))
    }
}

pub fn invalid() -> Error {
    Error::new(Code::InvalidCursor, "the cursor does not belong to this query")
        .hint("send it with the same namespace, goal, bindings, given and without; or start again without it")
}

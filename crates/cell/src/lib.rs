//! A cell's life: wake, admit, ask, commit, certify, sleep.
//!
//! Every call blocks, and any number of threads may call at once.
#![allow(unused)]

mod error;
mod reply;
mod request;
mod settings;

use std::sync::Arc;

use cells_store::Store;
use cells_syntax::Syntax;
pub use error::{Code, Error, Failure, Place, Result, Warning};
pub use reply::*;
pub use request::*;
pub use settings::{Caller, Cancel, Limits, Rights, Settings};

/// The first line of `main`: in a worker process it serves the host and never returns.
pub fn serve_if_worker() {}

/// All the cells of one store, and their workers. Dropping it ends the workers.
pub struct Cells(Store);

impl Cells {
    pub fn new(store: Store, settings: Settings) -> Self { Self(store) }
    pub fn store(&self) -> &Store { &self.0 }
    pub fn settings(&self) -> &Settings { todo!() }
    /// The caller's cell of that name. One that was never written reads as empty, at revision 0.
    pub fn cell<'a>(&'a self, caller: &'a Caller, namespace: &str) -> Result<Cell<'a>> { todo!() }
    /// The caller's cells, in order of name.
    pub fn worlds(&self, caller: &Caller) -> Result<Vec<World>> { todo!() }
}

/// One caller's handle on one cell.
pub struct Cell<'a>(&'a Cells);

impl Cell<'_> {
    /// Makes a write through this handle a `conflict` unless the cell is at `revision`.
    pub fn expecting(self, revision: Option<u64>) -> Self { todo!() }
    pub fn assert(&self, assert: &Assert) -> Result<Committed<Added>> { todo!() }
    /// Stores all the texts or none: rules, an import, or files.
    pub fn load(&self, texts: &[Text], progress: &dyn Fn(Progress)) -> Result<Committed<Added>> { todo!() }
    pub fn forget(&self, forget: &Forget) -> Result<Committed<Forgotten>> { todo!() }
    pub fn query(&self, query: &Query) -> Result<Answers> { todo!() }
    /// Commits all the operations or none. Each sees the writes of those before it.
    pub fn batch(&self, operations: &[Operation]) -> Result<Committed<Vec<Outcome>>> { todo!() }
    /// The cell's predicates, each with up to `samples` clauses.
    pub fn reflect(&self, samples: usize) -> Result<Reflection> { todo!() }
    /// Writes the cell as Prolog text, and gives the revision written.
    pub fn export(&self, out: &mut dyn std::io::Write) -> Result<u64> { todo!() }
    /// Removes every clause and declaration. The cell and its history stay.
    pub fn clear(&self) -> Result<Committed<Forgotten>> { todo!() }
    /// Destroys the cell with its history, and says whether there was one.
    pub fn destroy(&self) -> Result<bool> { todo!() }
    /// The cell's operators and flags.
    pub fn syntax(&self) -> Result<Arc<Syntax>> { todo!() }
}

//! A cell's life: wake, admit, ask, commit, certify, sleep.
//!
//! Every call blocks, and any number of threads may call at once.

mod admission;
mod cell;
mod certificates;
mod error;
mod gate;
mod inspect;
mod memory;
mod query;
mod reply;
mod request;
mod settings;
mod stored;
mod threads;
mod workers;
mod write;

pub use cell::{Cell, Cells};
pub use cells_worker::{CONFINEMENT, serve_if_worker};
pub use certificates::{Certificate, Conclusion, PublicKeys, Replayed, Revoked, Status, Verdict};
pub use error::{Code, Error, Failure, Place, Result, Warning};
pub use gate::{Dispatched, FailedCall, Gate, ProofCall, SentCall, ToolCalls, ToolReply, ToolRequest};
pub use memory::{
    Consequences, Declaration, Described, Difference, Erased, Held, Moment, Name, Overview, Refactored,
    References, Restored, Revision, SnapshotEntry, SourceEntry, Target, Violation, is_schema,
};
pub use query::fingerprint;
pub use reply::*;
pub use request::*;
pub use settings::{Caller, Cancel, Limits, Rights, Settings};
pub use stored::typed_facts;
pub use write::singleton_warning;

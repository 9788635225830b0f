//! A cell's life: wake, admit, ask, commit, certify, sleep.
//!
//! Every call blocks, and any number of threads may call at once.

mod admission;
mod authors;
pub mod batteries;
mod cell;
mod certificates;
mod error;
mod export;
mod gate;
mod inspect;
mod memory;
mod query;
mod release;
mod reply;
mod request;
mod settings;
mod standing;
mod stored;
mod threads;
mod tiers;
mod workers;
mod write;

pub use cell::{Cell, Cells};
pub use cells_worker::{EarlyWorker, confinement, serve_if_worker};
pub use certificates::{Certificate, Conclusion, PublicKeys, Replayed, Revoked, Status, Verdict};
pub use certificates::{content_digest, signed_claims, verify_offline};
pub use error::{Code, Error, Failure, Place, Result, Warning};
pub use export::{ExportMark, ExportPart};
pub use gate::{Dispatched, FailedCall, Gate, ProofCall, SentCall, ToolCalls, ToolReply, ToolRequest};
pub use inspect::clause_text;
pub use memory::{
    Consequences, Declaration, Described, Difference, Erased, Held, Moment, Name, Naming, Overview,
    Refactored, References, Restored, Revision, SnapshotEntry, SourceEntry, Target, Violation, described,
    is_schema, time_text,
};
pub use query::{LONGEST_PIPELINE, fingerprint, read_together};
pub use release::{
    Check, Class, Coverage, Flips, Proposal, Protection, RuleDiff, Rulebook, TestReport, TestResult, Trial,
};
pub use reply::*;
pub use request::*;
pub use settings::{Caller, Cancel, Limits, Rights, Settings};
pub use standing::{DEFINITION, DERIVED, Reach, syntax_at, too_many_answers};
pub use stored::typed_facts;
#[doc(hidden)]
pub use threads::lock;
pub use tiers::{Engine, FullTier, Posture, tier_name};
pub use write::singleton_warning;

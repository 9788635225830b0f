//! `run.*`: governed runs. The host fixes a contract, an agent takes steps, and only admission changes the cell.
//!
//! Every step loads the run and saves it by compare-and-set, so nothing lives in memory and any node can take the next.

mod admit;
mod call;
mod candidate;
mod contract;
mod control;
mod decide;
mod read;
mod record;
mod report;
mod step;

pub use admit::{Admit, Check};
pub use call::CallTool;
pub(crate) use candidate::{Evidence, Finding, Kind};
pub use contract::{Required, Start};
pub use control::{Cancel, Reconcile, Resume, Revoke, Yield};
pub use decide::Decide;
pub use read::Read;
pub(crate) use record::Run;
pub use report::{Get, List};
pub(crate) use step::At;

use cells_gateway::{About, Code, Effect, Error, to_json};
use serde::Serialize;

/// A run's tools need no more of a cell than their step does, so policy may leave a dependency read-only.
const fn about(name: &'static str, title: &'static str) -> About {
    About::new(name, title, Effect::Depends).optional()
}

fn refused(reason: &str, message: impl Into<String>) -> Error {
    Error::new(Code::Refused, message).with("reason", reason)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}

/// The same for equal JSON, in whatever order its objects' keys come.
fn digest(value: &impl Serialize) -> String {
    let mut value = to_json(value);
    value.sort_all_objects();
    cells_cell::fingerprint(value.to_string().as_bytes())
}

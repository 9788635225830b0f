//! Changes that must be proved first: a cell's rulebook, trials of a change, tests, and the protection of rules.

mod ending;
mod flips;
mod install;
mod judge;
mod portable;
mod protection;
mod review;
mod rulebook;
mod suite;
mod trial;

pub use cells_analysis::Class;
pub use flips::Flips;
pub use judge::Check;
pub use protection::Protection;
pub use rulebook::{RuleDiff, Rulebook};
pub(crate) use suite::Units;
pub use suite::{Coverage, TestReport, TestResult};
pub use trial::{Proposal, Trial};

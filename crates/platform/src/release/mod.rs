//! `release.*`: a cell's rules change by a governed run whose checks prove the change first.

mod artifact;
mod ledger;
mod promote;
mod review;
mod testing;

pub use artifact::{Export, verify_artifact};
pub use cells_cell::verify_offline;
pub use ledger::{List, Rollback};
pub use promote::{Promote, Protect, Termination};
pub(crate) use review::{CHECKS, Release, is_of_the_host};
pub use testing::Test;

//! Worker processes that run a cell's Prolog, and their protocol.
//!
//! A worker holds no key and no store handle. It takes clauses and goals, and gives back answers, writes and
//! questions for its host.

mod full;
mod job;
mod process;
mod protocol;
mod serve;
mod share;
mod swipl;
mod system;

pub use cells_engine::{Limit, Limits, Position, Report, Request, Write};
pub use process::{EarlyWorker, Fault, Patience, Worker};
pub use protocol::{BLOCK, Clauses, Done, Edit, End, Job, Notice, Order};
pub use serve::serve_if_worker;
pub use swipl::{Missing, Swipl};
pub use system::{confinement, give_back_memory};

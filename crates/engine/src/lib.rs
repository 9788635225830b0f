//! A metered, resumable Prolog machine with no way to reach the outside.

mod host;
pub mod library;
pub mod number;

pub use host::{Event, Limit, Limits, Position, Report, Request, Setting, Write};

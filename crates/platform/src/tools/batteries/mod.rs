//! `batteries.*`: finding packages of ready-made rules, and installing them in a cell.

mod catalog;
mod install;
mod validate;

pub use catalog::*;
pub use install::*;
pub use validate::*;

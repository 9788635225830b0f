//! The tools of Logic Cells, served to other programs.

mod console;
pub mod http;
mod live;
pub mod mcp;
mod reactor;
mod resources;
mod stdio;

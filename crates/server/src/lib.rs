//! The tools of Logic Cells, served to other programs.

pub mod mcp;

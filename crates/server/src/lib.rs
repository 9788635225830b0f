//! The tools of Logic Cells, served over MCP.

//! MCP on standard input and output, driven by the official Python client.

use crate::support::{CELLS, Home, Outcome, assert_contains, python_with, repository};

/// Runs a function of `mcp_client.py` in each protocol.
fn scenario(name: &str) {
    let Some(python) = python_with("mcp") else { return };
    let script = repository("crates/logic-cells/tests/cells/mcp_client.py");
    let home = Home::new();
    Outcome::of(home.command(python).arg(script).args([CELLS, name]), "").with_status(0);
}

#[test]
fn an_agent_stores_today_and_derives_tomorrow() {
    scenario("remembers");
}

#[test]
fn the_listed_tools_are_few_flat_and_honestly_annotated() {
    scenario("lists");
}

#[test]
fn every_reply_fits_the_budget_and_pages_lose_nothing() {
    scenario("pages");
}

#[test]
fn a_cancelled_or_runaway_query_leaves_the_cell_answering() {
    scenario("stops");
}

#[test]
fn a_read_only_server_changes_nothing_by_any_tool() {
    scenario("only_reads");
}

#[test]
fn a_server_ends_with_its_input_and_refuses_a_mistyped_option() {
    let home = Home::new();
    assert_eq!(home.ok(&["mcp"]), "");
    assert_contains(home.cells(&["mcp", "--tools", "logic.qeury"]).with_status(2).stderr, &["logic.query"]);
}

//! The docs say what the binary does.

use std::fs;

use serde_json::Value;

use crate::support::{Home, assert_contains, repository};

const GENERATED: &str =
    "<!-- The rest is generated from the table of tools: CELLS_UPDATE_DOCS=1 cargo test docs -->\n";

fn reference(tools: &[Value]) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("any").to_owned();
    let in_table = |value: &Value| text(value).replace('|', "\\|").replace('<', "\\<").replace(" _", " \\_");
    let mut page = String::new();
    for tool in tools {
        let listed = if tool["everyday"] == true { "by default" } else { "on request" };
        page += &format!("\n### {}\n\n{}\n\n", text(&tool["name"]), in_table(&tool["description"]));
        page += &format!("Effect: {}. Listed over MCP {listed}.\n\n", text(&tool["effect"]));
        page += "| Parameter | Type | Meaning |\n|---|---|---|\n";
        let schema = &tool["input_schema"];
        for (name, parameter) in schema["properties"].as_object().unwrap() {
            let is_required =
                schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
            let (kind, required) = (text(&parameter["type"]), if is_required { ", required" } else { "" });
            page += &format!("| `{name}` | {kind}{required} | {} |\n", in_table(&parameter["description"]));
        }
    }
    page
}

#[test]
fn the_page_of_tools_is_current() {
    let path = repository("docs/tools.md");
    let page = fs::read_to_string(&path).unwrap();
    let tools = Home::new().cells(&["tools", "--json"]).with_status(0).json();
    let (by_hand, _) = page.split_once(GENERATED).unwrap();
    let current = format!("{by_hand}{GENERATED}{}", reference(tools["tools"].as_array().unwrap()));
    if std::env::var_os("CELLS_UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(page == current, "docs/tools.md is stale: CELLS_UPDATE_DOCS=1 cargo test docs");
    }
    for (tool, theirs, ours) in cells_platform::SPELLINGS {
        assert_contains(by_hand, &[&format!("| `{tool}` | `{theirs}` | `{ours}` |")]);
    }
}

#[test]
fn the_readme_links_every_page() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    for page in repository("docs").read_dir().unwrap() {
        let name = page.unwrap().file_name().into_string().unwrap();
        assert!(
            !name.ends_with(".md") || readme.contains(&format!("(docs/{name})")),
            "README.md lacks docs/{name}"
        );
    }
}

#[test]
fn the_page_of_commands_names_every_command() {
    let (help, page) = (Home::new().ok(&["--help"]), fs::read_to_string(repository("docs/cli.md")).unwrap());
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> =
        commands.filter(|name| *name != "help").map(|name| format!("`cells {name}")).collect();
    assert!(commands.len() > 10);
    assert_contains(page, &commands.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn the_example_settings_are_accepted() {
    let page = fs::read_to_string(repository("docs/settings.md")).unwrap();
    let home = Home::new();
    home.file("cells.toml", page.split_once("```toml").unwrap().1.split_once("```").unwrap().0);
    home.ok(&["worlds"]);
}

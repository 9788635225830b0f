//! The docs say what the binary does.

mod examples;
mod settings;

use std::fs;

use serde_json::Value;

use crate::support::{Home, assert_contains, assert_current, repository};

/// Checks or rewrites the part of a page that comes from a table, and gives the part above it.
#[track_caller]
fn ends_with_generated(name: &str, generated: &str) -> String {
    let mark = format!(
        "<!-- The rest is generated from the table of {name}: CELLS_UPDATE_DOCS=1 cargo test docs -->\n"
    );
    let path = format!("docs/{name}.md");
    let page = fs::read_to_string(repository(&path)).unwrap();
    let (by_hand, _) = page.split_once(&mark).unwrap();
    assert_current(&path, &format!("{by_hand}{mark}{generated}"));
    by_hand.into()
}

/// The README and the pages of the docs, by their paths in the repository.
fn pages() -> Vec<String> {
    let names = repository("docs").read_dir().unwrap().map(|page| page.unwrap().file_name());
    let paths = names.map(|name| format!("docs/{}", name.display())).filter(|path| path.ends_with(".md"));
    paths.chain(["README.md".into()]).collect()
}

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
    let tools = Home::new().cells(&["tools", "--json"]).with_status(0).json();
    let by_hand = ends_with_generated("tools", &reference(tools["tools"].as_array().unwrap()));
    for (tool, theirs, ours) in cells_platform::SPELLINGS {
        assert_contains(&by_hand, &[&format!("| `{tool}` | `{theirs}` | `{ours}` |")]);
    }
}

#[test]
fn the_readme_links_every_page() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    for page in pages() {
        assert!(page == "README.md" || readme.contains(&format!("({page})")), "README.md lacks {page}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for name in pages() {
        let path = repository(&name);
        let page = fs::read_to_string(&path).unwrap();
        let prose: String = page.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{name}: {link} leads to no file");
            let is_it = |line: &str| line.starts_with('#') && anchor(line) == heading;
            let is_found = heading.is_empty() || fs::read_to_string(target).unwrap().lines().any(is_it);
            assert!(is_found, "{name}: {link} leads to no heading");
        }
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

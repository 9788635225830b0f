//! The reference of batteries says what their manifests do.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Home, assert_current, repository};

const GENERATED: &str =
    "<!-- The rest is generated from the manifests: CELLS_UPDATE_DOCS=1 cargo test docs -->\n";

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn prose(value: &Value) -> String {
    text(value).replace('|', "\\|").replace('<', "\\<").replace(" _", " \\_")
}

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn section(battery: &Value) -> String {
    let mut page = format!("\n## {}\n\n{}", text(&battery["id"]), prose(&battery["description"]));
    let requires: Vec<String> =
        items(&battery["requires"]).iter().map(|id| format!("[{0}](#{0})", text(id))).collect();
    if !requires.is_empty() {
        page += &format!(" Requires {}.", requires.join(", "));
    }
    page += "\n\n| Predicate | Meaning |\n|---|---|\n";
    for export in items(&battery["predicate_docs"]) {
        page += &format!("| `{}` | {} |\n", text(&export["signature"]), prose(&export["doc"]));
    }
    if !items(&battery["fact_schema"]).is_empty() {
        page += "\n| Reads | Type | Presence | Meaning |\n|---|---|---|---|\n";
    }
    for input in items(&battery["fact_schema"]) {
        let [kind, role, name, r#type, presence] =
            ["kind", "role", "name", "type", "presence"].map(|it| text(&input[it]));
        page += &format!(
            "| `{kind}({role}, {name}, _)` | `{type}` | `{presence}` | {} |\n",
            prose(&input["note"])
        );
    }
    let example = text(&battery["example"]).split_once("\n\n").unwrap().1;
    page + &format!("\n```prolog\n{example}```\n")
}

#[test]
fn the_docs_of_batteries_are_current() {
    let (home, path) = (Home::new(), repository("docs/battery-reference.md"));
    let page = fs::read_to_string(path).unwrap();
    let mut current = format!("{}{GENERATED}", page.split_once(GENERATED).unwrap().0);
    let all = home.call("batteries.search", json!({}));
    current += "\n| Category | Batteries |\n|---|---|\n";
    for group in items(&all["results"]).chunk_by(|a, b| a["category"] == b["category"]) {
        let links: Vec<String> = group.iter().map(|it| format!("[{0}](#{0})", text(&it["id"]))).collect();
        current += &format!("| {} | {} |\n", text(&group[0]["category"]), links.join(", "));
    }
    for battery in items(&all["results"]) {
        current += &section(&home.call("batteries.describe", json!({"id": battery["id"]})));
    }
    assert_current("docs/battery-reference.md", &current);
}

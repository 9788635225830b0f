//! The page of settings comes from their table.

use cells_platform::Settings;
use serde_json::Value;

/// A table of `cells.toml`, and then those within it.
fn section(name: &str, schema: &Value) -> String {
    let about = |it: &Value| it["description"].as_str().expect("a setting has a comment").replace('\n', " ");
    if schema["properties"].is_null() {
        return section(&format!("{name}.NAME"), &schema["additionalProperties"]);
    }
    let mut page =
        format!("\n### [{name}]\n\n{}\n\n| Setting | Default | Meaning |\n|---|---|---|\n", about(schema));
    let mut within = String::new();
    for (key, setting) in schema["properties"].as_object().unwrap() {
        let is_required =
            schema["required"].as_array().is_some_and(|keys| keys.contains(&key.as_str().into()));
        let default = match &setting["default"] {
            _ if setting["properties"].is_object() => {
                within += &section(&format!("{name}.{key}"), setting);
                continue;
            }
            _ if is_required => "required".into(),
            Value::Null => String::new(),
            Value::Number(number) => format!("`{}`", number.as_f64().unwrap()),
            value => format!("`{value}`"),
        };
        page += &format!("| `{key}` | {default} | {} |\n", about(setting));
    }
    page + &within
}

#[test]
fn the_page_of_settings_is_current() {
    let inline = schemars::generate::SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let schema = inline.into_generator().into_root_schema_for::<Settings>().to_value();
    let tables = schema["properties"].as_object().unwrap().iter().map(|(name, table)| section(name, table));
    super::ends_with_generated("settings", &tables.collect::<String>());
}

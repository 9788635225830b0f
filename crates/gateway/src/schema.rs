//! A tool's JSON Schema, in the plain form that every model API accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

/// A tool in words and in JSON Schema.
pub struct Description {
    pub text: String,
    /// An object schema with no reference, and no alternatives at its top.
    pub schema: Map<String, Value>,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    /// Its type in JSON Schema.
    pub kind: &'a str,
    pub required: bool,
    pub text: &'a str,
}

impl Description {
    pub fn parameters(&self) -> impl Iterator<Item = Parameter<'_>> {
        let required = self.schema.get("required").and_then(Value::as_array);
        let properties = self.schema.get("properties").and_then(Value::as_object);
        properties.into_iter().flatten().map(move |(name, schema)| Parameter {
            name,
            kind: schema["type"].as_str().unwrap_or("any"),
            required: required.is_some_and(|names| names.iter().any(|required| required == name)),
            text: schema["description"].as_str().unwrap_or_default(),
        })
    }
}

pub(crate) fn describe<T: JsonSchema>() -> Description {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    schema.entry("properties").or_insert_with(|| Value::Object(Default::default()));
    let text = schema.shift_remove("description").as_ref().and_then(Value::as_str).unwrap_or_default().into();
    Description { text, schema }
}

/// Drops what says nothing to a model, and the lists of types that some APIs refuse.
fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    for noise in ["title", "format", "default"] {
        schema.shift_remove(noise);
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only, null] = types.as_slice()
        && null == "null"
    {
        schema.insert("type".into(), only.clone());
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    }
}

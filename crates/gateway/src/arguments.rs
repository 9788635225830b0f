//! JSON arguments to typed input, with errors that name the parameter.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Code, Error, Result, schema};

/// Reads the arguments of `owner`. The type must deny unknown fields.
pub fn parse<T: DeserializeOwned + JsonSchema>(owner: &str, arguments: Map<String, Value>) -> Result<T> {
    let given: Vec<String> = arguments.keys().cloned().collect();
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|fault| {
        let tool = schema::describe::<T>();
        let known: Vec<&str> = tool.parameters().map(|parameter| parameter.name).collect();
        if let Some(name) = given.iter().find(|name| !known.contains(&name.as_str())) {
            return unknown_parameter(owner, name, &known);
        }
        let (path, cause) = (fault.path().to_string(), fault.inner().to_string());
        let (name, message) = match cause.strip_prefix("missing field ") {
            Some(name) => (name.trim_matches('`'), format!("{owner} needs {name}")),
            None => (path.as_str(), format!("{owner}: bad value for `{path}`: {cause}")),
        };
        let error = Error::new(Code::InvalidArgument, message).with("parameter", name);
        match tool.parameters().find(|parameter| parameter.name == name) {
            Some(parameter) => error.hint(format!("{name}: {}", parameter.text)),
            None => error,
        }
    })
}

/// The refusal of a parameter or a field that `owner` does not have.
pub fn unknown_parameter(owner: &str, name: &str, known: &[&str]) -> Error {
    let takes =
        if known.is_empty() { "it takes none".into() } else { format!("it takes {}", known.join(", ")) };
    let hint = match nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`? ({takes})"),
        None => takes,
    };
    Error::new(Code::UnknownParameter, format!("{owner} has no parameter `{name}`"))
        .with("parameter", name)
        .hint(hint)
}

/// The known name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const CLOSE: f64 = 0.75;
    let scored = known.into_iter().map(|candidate| (strsim::jaro(name, candidate), candidate));
    scored.filter(|&(score, _)| score > CLOSE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, near)| near)
}

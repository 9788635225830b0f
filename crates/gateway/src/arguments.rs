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
            None => (path.as_str(), format!("{owner}: bad value for `{path}`: {}", plainly(&cause))),
        };
        let error = Error::bad_parameter(name, message);
        match tool.parameters().find(|parameter| parameter.name == name) {
            Some(parameter) => error.hint(format!("{name}: {}", parameter.text)),
            None => error,
        }
    })
}

/// What serde says of a bad value, with no name of a Rust type.
pub fn plainly(cause: &str) -> String {
    // This is all that is said of a JSON number that does not fit an integer's type.
    if cause == "invalid number" {
        return "the number is negative, too large or not whole".into();
    }
    let Some((found, expected)) = cause.rsplit_once(", expected ") else { return cause.into() };
    let expected = match expected {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "a nonzero u16" => "a whole number from 1 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "a nonzero u32" => "a whole number from 1 to 4294967295",
        "u64" | "usize" => "a whole number, 0 or more",
        "a nonzero u64" | "a nonzero usize" => "a whole number, 1 or more",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a sequence" => "a list",
        _ if expected == "a map" || expected.starts_with("struct ") => "named fields",
        _ => expected,
    };
    format!("{found}, expected {expected}")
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
    // Comparing takes time, and a name that is many times as long is no slip.
    let known = known.into_iter().filter(|candidate| name.len() <= 8 * candidate.len());
    let scored = known.map(|candidate| (strsim::jaro(name, candidate), candidate));
    scored.filter(|&(score, _)| score > CLOSE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, near)| near)
}

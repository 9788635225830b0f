//! One schema-constrained call to an OpenAI-compatible endpoint.

use cells_gateway::{Code, Error, Result};
use serde_json::{Map, Value, json};

use crate::Call;

/// The model's text, which is untrusted: an endpoint may ignore the schema.
pub(crate) fn complete(call: &Call, messages: &[Value], schema: &Value) -> Result<String> {
    let chat = call.state.language.chat.as_ref().ok_or_else(|| {
        Error::new(Code::NoModel, "no language model is set")
            .hint("give [language] a `url` and a `model` in cells.toml")
    })?;
    let format =
        json!({"type": "json_schema", "json_schema": {"name": "reply", "strict": true, "schema": schema}});
    let request = Map::from_iter([("messages".into(), messages.into()), ("response_format".into(), format)]);
    let reply = call.consult(&chat.link, chat.body(request))?;
    let choice = &reply["choices"][0];
    let failed = |message: String| Err(Error::new(Code::ToolFailed, message));
    match (choice["message"]["refusal"].as_str(), choice["finish_reason"].as_str()) {
        (Some(refusal), _) if !refusal.is_empty() => failed(format!("the model refused: {refusal}")),
        (_, Some("content_filter")) => failed("the model refused: its content filter stopped it".into()),
        (_, Some("length")) => failed("the model's reply was cut off at its limit of tokens".into()),
        (_, Some("error")) => failed("the model failed in the middle of its reply".into()),
        _ => match choice["message"]["content"].as_str() {
            Some(text) => Ok(text.into()),
            None => failed("the endpoint's reply has no choices[0].message.content".into()),
        },
    }
}

//! Secrets come from the environment, go to their upstream, and are hidden in all that comes back.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Fault;

const HIDDEN: &str = "[secret]";

pub(super) struct Secrets {
    values: BTreeMap<String, String>,
    /// Each value as it is and as JSON writes it, longest first, so that one that holds another goes whole.
    forms: Vec<String>,
}

/// The text up to each `${NAME}`, with that name, and then the rest.
fn pieces(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let found = text.split_once("${").and_then(|(before, after)| Some((before, after.split_once('}')?)));
        let Some((before, (name, after))) = found else { return Some((text, None)) };
        rest = Some(after);
        Some((before, Some(name)))
    })
}

impl Secrets {
    pub fn named_in<'a>(texts: impl Iterator<Item = &'a String>) -> Self {
        let names = texts.flat_map(|text| pieces(text)).filter_map(|(_, name)| name);
        let read =
            |name: &str| Some((name.into(), std::env::var(name).ok().filter(|value| !value.is_empty())?));
        let values: BTreeMap<String, String> = names.filter_map(read).collect();
        let escaped = |value: &String| {
            let quoted = Value::from(value.as_str()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let mut forms: Vec<_> = values.values().flat_map(|value| [value.clone(), escaped(value)]).collect();
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        forms.dedup();
        Self { values, forms }
    }

    pub fn expand(&self, text: &str) -> Result<String, Fault> {
        let value = |name: &str| {
            let unset = || Fault::NotSent(format!("the environment variable {name} is not set"));
            self.values.get(name).map(String::as_str).ok_or_else(unset)
        };
        pieces(text).map(|(before, name)| Ok(format!("{before}{}", name.map_or(Ok(""), value)?))).collect()
    }

    pub fn hide(&self, text: &str) -> String {
        self.forms.iter().fold(text.into(), |text: String, form| text.replace(form, HIDDEN))
    }

    /// Recurses no deeper than the JSON parser lets a value nest.
    pub fn hide_in(&self, value: &mut Value) {
        match value {
            _ if self.forms.is_empty() => {}
            Value::String(text) => *text = self.hide(text),
            Value::Number(number) if self.forms.iter().any(|form| number.as_str().contains(form)) => {
                *value = HIDDEN.into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.hide_in(field));
                *fields =
                    std::mem::take(fields).into_iter().map(|(key, field)| (self.hide(&key), field)).collect();
            }
            _ => {}
        }
    }
}

//! The other spellings that existing clients send, all in one place.

use cells_gateway::{Code, Error, Result};
use serde_json::{Map, Value};

/// A tool, a client's name for a parameter, and ours.
pub const SPELLINGS: [(&str, &str, &str); 6] = [
    ("logic.assert", "prolog", "facts"),
    ("logic.assert", "tag", "source"),
    ("logic.remember", "tag", "source"),
    ("logic.constrain", "tag", "source"),
    ("logic.forget", "tag", "source"),
    ("logic.query", "query", "prolog"),
];

/// Parameters that take a list, and for which one item may stand alone.
const LISTS: [&str; 5] = ["facts", "given", "without", "patterns", "handles"];

pub(crate) fn respell(tool: &str, arguments: &mut Map<String, Value>) -> Result<()> {
    let is_raw = tool == "logic.constrain"
        && (arguments.shift_remove("raw") == Some(true.into())
            || arguments.get("rule").and_then(Value::as_str).is_some_and(is_prolog));
    let spellings = SPELLINGS.into_iter().filter(|&(name, ..)| name == tool);
    for (_, theirs, ours) in spellings.chain(is_raw.then_some(("", "rule", "prolog"))) {
        if let Some(value) = arguments.shift_remove(theirs)
            && arguments.insert(ours.into(), value).is_some()
        {
            let message = format!("`{theirs}` is another name for `{ours}`: give only one");
            return Err(Error::new(Code::InvalidArgument, message));
        }
    }
    if tool.starts_with("logic.") {
        for (_, value) in arguments.iter_mut().filter(|(name, _)| LISTS.contains(&name.as_str())) {
            if !value.is_array() {
                *value = Value::Array(vec![value.take()]);
            }
        }
    }
    match tool {
        // An assertion never waits for an embedding, so there is nothing to skip.
        "logic.assert" => drop(arguments.shift_remove("skip_embedding")),
        "logic.reflect" if arguments.shift_remove("summary_only") == Some(true.into()) => {
            arguments.entry("samples").or_insert(0.into());
        }
        _ => {}
    }
    Ok(())
}

/// Whether a `rule` is meant as Prolog, even if it has a fault. Words may happen to parse: "Everyone is welcome".
fn is_prolog(rule: &str) -> bool {
    let first = rule.split_whitespace().next().unwrap_or_default();
    [":-", "-->", "=>"].iter().any(|neck| rule.contains(neck))
        || first.contains(['(', '%']) && !first.starts_with(|c: char| c.is_numeric() || c.is_uppercase())
        || cells_syntax::parse(rule).is_ok_and(|clause| rule.contains('(') || !clause.as_ref().is_compound())
}

/// Our name for an operation of a batch.
pub(crate) fn operation(name: &str) -> &str {
    match name {
        "assert_raw" => "assert",
        "assert_rule" => "constrain",
        _ => name.strip_prefix("logic.").or(name.strip_prefix("logic_")).unwrap_or(name),
    }
}

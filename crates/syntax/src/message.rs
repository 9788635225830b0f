//! Prolog's error terms, in words.

use crate::{Syntax, TermRef, View, WriteOptions};

/// One line that says what a thrown term means.
pub fn error_message(thrown: TermRef<'_>) -> String {
    let described = thrown.matches("error").and_then(|[formal, context]| Some((describe(formal)?, context)));
    let Some((mut message, context)) = described else {
        return format!("unhandled exception: {}", show(thrown));
    };
    if let Some([place, detail]) = context.matches("context") {
        if place.as_var().is_none() {
            message = format!("{}: {message}", show(place.matches(":").map_or(place, |[_, inner]| inner)));
        }
        if let View::Atom(detail) | View::String(detail) = detail.view() {
            message = format!("{message} ({detail})");
        }
    }
    message
}

fn describe(formal: TermRef<'_>) -> Option<String> {
    let (name, _) = formal.functor()?;
    let args: Vec<TermRef<'_>> = formal.args().take(4).collect();
    Some(match (name, args.as_slice()) {
        ("instantiation_error", []) => "an argument is unbound where a value is needed".into(),
        ("uninstantiation_error", &[found]) => format!("expected an unbound variable, found {}", show(found)),
        ("type_error" | "representation_error", &[kind, ..]) if kind.as_atom() == Some("acyclic_term") => {
            "a cyclic term, such as X = f(X) makes, cannot be stored, tabled, written or returned".into()
        }
        ("type_error", &[kind, found]) if kind.as_atom() == Some("evaluable") => {
            format!("{} is not an arithmetic function", show(found))
        }
        ("type_error", &[kind, found]) => {
            format!("type error: expected {}, found {}", words(kind), show(found))
        }
        ("domain_error", &[kind, found]) => {
            format!("domain error: expected {}, found {}", words(kind), show(found))
        }
        ("existence_error", &[kind, missing, ..]) => match kind.as_atom() {
            Some("procedure") => format!("{} is not defined", show(missing)),
            Some("matching_rule") => format!("no rule matches {}", show(missing)),
            _ => format!("{} {} does not exist", words(kind), show(missing)),
        },
        ("permission_error", &[action, kind, culprit]) => {
            format!("no permission to {} {} {}", words(action), words(kind), show(culprit))
        }
        ("evaluation_error", &[what]) => match what.as_atom() {
            Some("zero_divisor") => "arithmetic: division by zero".into(),
            Some("undefined") => "arithmetic: the result is undefined".into(),
            _ => format!("arithmetic: {}", words(what)),
        },
        ("representation_error", &[what]) => format!("cannot represent: {}", words(what)),
        ("resource_error", &[what]) => format!("not enough resources: {}", words(what)),
        ("syntax_error", &[what]) => format!("syntax error: {}", words(what)),
        ("format", &[what]) => format!("format: {}", words(what)),
        ("format_argument_type", &[directive, found]) => {
            format!("format: ~{} cannot take {}", words(directive), show(found))
        }
        ("assertion_failed", &[goal]) => format!("assertion failed: {}", show(goal)),
        _ => show(formal),
    })
}

fn words(term: TermRef<'_>) -> String {
    match term.view() {
        View::Atom(text) | View::String(text) => text.replace('_', " "),
        _ => show(term),
    }
}

/// A culprit, cut short: it may be a list of millions.
fn show(term: TermRef<'_>) -> String {
    const LONGEST: usize = 300;
    let options = WriteOptions { max_depth: 12, limit: LONGEST, ..WriteOptions::QUOTED };
    let mut text = Syntax::default().write(term, &options);
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push_str("...");
    }
    text
}

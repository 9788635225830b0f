//! What the builtin table says, in the terms of analysis. The run-time check reads the same table.

use cells_syntax::builtins::{self, Builtin, Effect};
use cells_syntax::{Indicator, TermRef, View};

use crate::findings::{Effects, Violation};

pub(crate) fn find(predicate: &Indicator) -> Option<&'static Builtin> {
    builtins::find(&predicate.name, predicate.arity)
}

pub(crate) fn is_builtin(predicate: &Indicator) -> bool {
    find(predicate).is_some()
}

/// Whether it is part of a body's syntax, rather than something that the body calls.
pub(crate) fn is_control(predicate: &Indicator) -> bool {
    matches!(
        (&*predicate.name, predicate.arity),
        ("true" | "!", 0) | ("\\+", 1) | ("," | ";" | "|" | "->" | "*->", 2)
    )
}

pub(crate) fn is_protected(predicate: &Indicator) -> bool {
    find(predicate).is_some_and(|builtin| builtin.protected)
}

pub(crate) fn calls_goals(predicate: &Indicator) -> bool {
    find(predicate).is_some_and(|builtin| !builtin.meta.is_empty())
}

pub(crate) fn effects(&Builtin { effect, .. }: &Builtin) -> Effects {
    Effects {
        writes: effect == Effect::WritesDatabase,
        calls_tools: effect == Effect::CallsTools,
        output: matches!(effect, Effect::Output | Effect::RequestState),
        ..Effects::default()
    }
}

/// Why a predicate that the program does not define may not be called. Others are merely undefined.
pub(crate) fn refusal(predicate: &Indicator) -> Option<Violation> {
    let reason = match &*predicate.name {
        "halt" if predicate.arity < 2 => {
            format!("{predicate} is not allowed: a cell does not end with its query")
        }
        _ if is_builtin(predicate) => return None,
        "[|]" => "a list is not allowed as a goal: it would load files".into(),
        ":-" | "?-" => "a clause or a directive is not allowed as a goal".into(),
        name => format!("{predicate} is not allowed: {}", builtins::forbidden(name)?),
    };
    Some(Violation { predicate: predicate.clone(), reason })
}

/// Whether `goal` is a `format`, or one of its kin, that may call one of its arguments, with `~@`.
pub fn hides_goals(goal: TermRef<'_>) -> bool {
    let template = match goal.functor() {
        Some(("format", 2) | ("format_to_codes", 3)) => 0,
        Some(("format" | "ansi_format", 3)) => 1,
        _ => return false,
    };
    // A directive's letter follows a count, a `*`, or a backquote and any character.
    let calls = |directive: &str| {
        directive.split(char::is_alphabetic).next().is_some_and(|start| start.contains('@'))
    };
    match goal.args().nth(template).map(TermRef::view) {
        Some(View::Atom(text) | View::String(text)) => {
            text.contains("~`") && text.contains('@') || text.split('~').skip(1).any(calls)
        }
        _ => true,
    }
}

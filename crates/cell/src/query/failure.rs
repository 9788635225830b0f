//! Why a proof did not end normally, in words that say what to do next.

use cells_store::Draft;
use cells_syntax::{Indicator, TermRef, builtins, error_message};
use cells_worker::{Done, End, Limit};

use crate::{Cell, Code, Error, Limits, stored};

#[derive(Clone, Copy)]
pub enum Spent {
    Steps,
    Time,
    Memory,
    Output,
    Answers,
    Depth(usize),
}

pub fn limit(spent: Spent, limits: &Limits) -> Error {
    const RUNAWAY: &str = "look for recursion with no end, bind more arguments, or ask for fewer answers";
    let (name, amount, hint) = match spent {
        Spent::Steps => ("steps", limits.steps.to_string(), RUNAWAY),
        Spent::Time => ("time", format!("{:?}", limits.time), RUNAWAY),
        Spent::Memory => ("memory", format!("{} bytes", limits.memory), RUNAWAY),
        Spent::Output => {
            ("output", format!("{} bytes", limits.output), "give values as answers, and write less")
        }
        Spent::Answers => ("answers", limits.answers.to_string(), "bind more arguments"),
        Spent::Depth(depth) => ("depth", format!("{depth} cells"), "look for cells that consult each other"),
    };
    let message = format!("the query reached its {name} limit ({amount}), and changed nothing");
    Error::new(Code::LimitExceeded, message).hint(hint).with("limit", name)
}

/// The error that a job ended in, if it did.
pub fn of(done: &Done, cell: &Cell<'_>, draft: &Draft, limits: &Limits) -> Option<Error> {
    let error = match &done.end {
        End::Exhausted | End::Enough { .. } => return None,
        End::Error(ball) => thrown(ball.as_ref(), cell, draft),
        End::Limit(Limit::Steps) => limit(Spent::Steps, limits),
        End::Limit(Limit::Memory) => limit(Spent::Memory, limits),
        End::Limit(Limit::Output) => return Some(limit(Spent::Output, limits)),
        End::OutOfTime => limit(Spent::Time, limits),
        End::Halt => refused(&Indicator::new("halt", 1), "a cell does not end with its query"),
    };
    let output = &done.output[..done.output.floor_char_boundary(2000)];
    Some(if output.is_empty() { error } else { error.with("output", output) })
}

pub fn unknown_predicate(ball: TermRef<'_>) -> Option<Indicator> {
    let [kind, missing] = ball.matches::<2>("error")?[0].matches("existence_error")?;
    let [name, arity] = missing.matches("/").filter(|_| kind.as_atom() == Some("procedure"))?;
    Some(Indicator::new(name.as_atom()?, arity.as_int()?.try_into().ok()?))
}

fn thrown(ball: TermRef<'_>, cell: &Cell<'_>, draft: &Draft) -> Error {
    if let Some(error) = crate::tiers::explain_failure(ball, unknown_predicate(ball).as_ref()) {
        return error;
    }
    let Some(predicate) = unknown_predicate(ball) else {
        let options = cells_syntax::WriteOptions { limit: 2000, ..cells_syntax::WriteOptions::QUOTED };
        let term = cells_syntax::Syntax::default().write(ball, &options);
        return Error::new(Code::Exception, error_message(ball)).with("term", term);
    };
    if let Some(reason) = builtins::forbidden(&predicate.name) {
        return refused(&predicate, reason);
    }
    let namespace = &cell.scope.namespace;
    let near = near(&predicate, draft);
    let mut hint = how_to_define(&predicate, &near);
    if draft.predicates().is_empty() {
        hint = format!("`{namespace}` is empty: is it the namespace that you meant? If so, {hint}");
    }
    let error = Error::new(Code::UnknownPredicate, format!("{predicate} is not defined in `{namespace}`"))
        .hint(hint)
        .with("predicate", predicate.to_string())
        .with("suggestions", near.iter().map(|(near, _)| near.to_string()).collect::<Vec<_>>());
    crate::batteries::name_providers(error, cell, &predicate)
}

fn refused(predicate: &Indicator, reason: &str) -> Error {
    Error::new(Code::Refused, format!("{predicate} is refused: {reason}"))
        .with("predicate", predicate.to_string())
}

pub fn how_to_define(predicate: &Indicator, near: &[(Indicator, String)]) -> String {
    let declare = format!("to make it known while it has no clauses, store `:- dynamic {predicate}.`");
    let near: Vec<String> = near.iter().map(|(near, about)| format!("{near} ({about})")).collect();
    if near.is_empty() { declare } else { format!("did you mean {}? Or, {declare}", near.join(" or ")) }
}

/// Up to three predicates whose names are close to this one's, the cell's own first, each with what it is.
pub fn near(missing: &Indicator, draft: &Draft) -> Vec<(Indicator, String)> {
    let most = (missing.name.chars().count() / 3).min(3);
    let distance = |name: &str| {
        let comparable = name.len().abs_diff(missing.name.len()) <= 4 * most && name.len() <= 256;
        comparable.then(|| strsim::osa_distance(name, &missing.name)).filter(|&distance| distance <= most)
    };
    let own = draft.predicates().into_iter().map(|(known, _)| known.clone()).chain(stored::typed_facts());
    let own = own.filter_map(|known| Some((false, distance(&known.name)?, known)));
    let built_in =
        builtins::all().iter().filter(|builtin| !builtin.name.starts_with('$')).filter_map(|builtin| {
            Some((true, distance(builtin.name)?, Indicator::new(builtin.name, builtin.arity)))
        });
    let mut found: Vec<_> = own.chain(built_in).filter(|(.., known)| known != missing).collect();
    found.sort_by_key(|(built_in, distance, known)| {
        (*built_in, *distance, known.arity != missing.arity, known.clone())
    });
    found.dedup();
    let best = found.first().map(|&(built_in, distance, _)| (built_in, distance));
    let describe = |(built_in, _, known): (bool, usize, Indicator)| {
        let about = match draft.predicate(&known).map_or((0, 0), |held| (held.facts, held.rules)) {
            _ if built_in => "built in".into(),
            (1, 0) => "1 fact".into(),
            (facts, 0) => format!("{facts} facts"),
            (_, 1) => "1 rule".into(),
            (_, rules) => format!("{rules} rules"),
        };
        (known, about)
    };
    found
        .into_iter()
        .filter(|&(built_in, distance, _)| Some((built_in, distance)) == best)
        .take(3)
        .map(describe)
        .collect()
}

//! The standard's error terms, `error(Formal, _)`.

use crate::{AsTerm, Term};

/// Wraps a formal error with an unbound context.
pub fn error(formal: Term) -> Term {
    let context = Term::var(formal.as_ref().variable_bound());
    Term::compound("error", [formal, context])
}

fn about(kind: &str, words: &[&str], culprit: impl AsTerm) -> Term {
    error(Term::build(|b| {
        b.compound(kind, words.len() + 1);
        words.iter().for_each(|word| b.atom(word));
        b.term(culprit.as_term());
    }))
}

pub fn instantiation() -> Term {
    error(Term::atom("instantiation_error"))
}

pub fn type_error(expected: &str, culprit: impl AsTerm) -> Term {
    about("type_error", &[expected], culprit)
}

pub fn domain(domain: &str, culprit: impl AsTerm) -> Term {
    about("domain_error", &[domain], culprit)
}

pub fn existence(kind: &str, culprit: impl AsTerm) -> Term {
    about("existence_error", &[kind], culprit)
}

pub fn permission(action: &str, kind: &str, culprit: impl AsTerm) -> Term {
    about("permission_error", &[action, kind], culprit)
}

pub fn representation(limit: &str) -> Term {
    about("representation_error", &[], Term::atom(limit))
}

//! The predicates that are written in Prolog: `library/*.pl`, read when the crate is built.

use std::ops::Range;

use cells_syntax::TermRef;

static CLAUSES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.bin"));

/// Each predicate's name, arity and part of `CLAUSES`, sorted.
static INDEX: &[(&str, u32, Range<usize>)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The clauses of a library predicate, public or private, in order.
pub fn clauses(name: &str, arity: u32) -> Option<impl Iterator<Item = TermRef<'static>> + use<>> {
    let found = INDEX.binary_search_by(|entry| (entry.0, entry.1).cmp(&(name, arity))).ok()?;
    let mut rest = &CLAUSES[INDEX[found].2.clone()];
    Some(std::iter::from_fn(move || {
        let clause;
        (clause, rest) = (!rest.is_empty()).then(|| TermRef::split_first(rest))?;
        Some(clause)
    }))
}

/// The source of `explanation_of/2`, which also runs on SWI-Prolog: each file's name, and its text.
pub const EXPLAINER: [(&str, &str); 4] = [
    ("explainer.pl", include_str!("../library/explain.pl")),
    ("explainer_effects.pl", include_str!("../library/explain_effects.pl")),
    ("explainer_failure.pl", include_str!("../library/explain_failure.pl")),
    ("explainer_proof.pl", include_str!("../library/explain_proof.pl")),
];

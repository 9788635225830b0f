//! What this crate keeps in the store beside the clauses: a cell's syntax, and notes on predicates and rules.

use cells_analysis::{Class, Facts};
use cells_store::{Clause, Predicate};
use cells_syntax::{Indicator, Syntax};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Posture, Result};

/// The predicates that every cell has.
pub fn typed_facts() -> impl Iterator<Item = Indicator> {
    let typed = [("entity", 1), ("attribute", 3), ("relation", 3), ("metric", 3), ("tag", 2)];
    typed.into_iter().map(|(name, arity)| Indicator::new(name, arity))
}

pub fn is_typed_fact(predicate: &Indicator) -> bool {
    typed_facts().any(|typed| typed == *predicate)
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data is encoded without fail")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let unreadable =
        |error| Error::new(Code::StoreFailed, format!("a stored record cannot be read: {error}"));
    postcard::from_bytes(bytes).map_err(unreadable)
}

/// The syntax that a cell's settings hold.
pub fn syntax(settings: &[u8]) -> Result<Syntax> {
    if settings.is_empty() { Ok(Syntax::default()) } else { decode(settings) }
}

/// A cell's settings are its syntax and then its posture.
pub fn settings(syntax: &Syntax, posture: &Posture) -> Vec<u8> {
    encode(&(syntax, posture))
}

pub fn posture(settings: &[u8]) -> Result<Posture> {
    if settings.is_empty() { Ok(Posture::default()) } else { Ok(decode::<(Syntax, Posture)>(settings)?.1) }
}

/// What is kept with a predicate. The usual one, of ground facts and no declaration, takes no bytes.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct PredicateNote<'a> {
    /// Whether any fact has had a variable as an argument, and whether any has had one within an argument.
    pub open: bool,
    pub nested: bool,
    /// The source that made it tabled or volatile, unless several did.
    pub declared_by: Option<&'a str>,
    /// The battery that alone may define it.
    pub battery: Option<&'a str>,
}

impl<'a> PredicateNote<'a> {
    pub fn of(predicate: &'a Predicate) -> Self {
        postcard::from_bytes(&predicate.note).unwrap_or_default()
    }

    pub fn encode(&self) -> Vec<u8> {
        if *self == Self::default() { Vec::new() } else { encode(self) }
    }
}

/// The most that analysis may assume of a predicate's facts.
pub fn facts(predicate: &Predicate) -> Facts {
    match PredicateNote::of(predicate) {
        PredicateNote { nested: true, .. } => Facts::Nested,
        PredicateNote { open: true, .. } => Facts::Open,
        _ => Facts::Ground,
    }
}

/// What is kept with an admitted rule.
#[derive(Clone, Serialize, Deserialize)]
pub struct RuleNote {
    pub certificate: String,
    /// A digest of the findings that were certified, to tell when they change.
    pub findings: [u8; 16],
    pub termination: Class,
    /// The author's name for each variable, by number.
    pub names: Vec<Box<str>>,
}

/// The note of a clause. A fact has none, nor has a rule that is yet to be admitted.
pub fn rule_note(clause: &Clause) -> Result<Option<RuleNote>> {
    (!clause.held.note.is_empty()).then(|| decode(&clause.held.note)).transpose()
}

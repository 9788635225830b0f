//! What a cell answers. Where a type serialises, its fields have the names that the tools give them.

use std::sync::Arc;

use cells_syntax::{Indicator, Properties, Syntax, Term};
use serde::Serialize;

use crate::Warning;
use crate::query::Cursor;

/// The outcome of a write, and the cell's revision after it.
#[derive(Clone, Debug, Serialize)]
pub struct Committed<T> {
    #[serde(flatten)]
    pub outcome: T,
    pub revision: u64,
}

/// What an assertion or a load added.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Added {
    /// Clauses that are new, rules included.
    pub asserted_count: u64,
    pub already_known: u64,
    /// Clauses that a replaced source held, and no longer does.
    pub retracted: u64,
    #[serde(flatten)]
    pub superseded: Superseded,
    /// One for each clause, in order, where the merge is `Distinct`.
    pub handles: Vec<String>,
    pub rules: Vec<AdmittedRule>,
    /// All warnings, those of `rules` included.
    pub warnings: Vec<Warning>,
    /// The batteries that the text asked for or needed, and that came with it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub installed: Vec<String>,
}

/// The facts whose place new ones took.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Superseded {
    /// The first twenty of them, as text.
    #[serde(rename = "superseded", skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<String>,
    #[serde(rename = "superseded_count", skip_serializing_if = "is_zero")]
    pub count: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A rule, and what admission found.
#[derive(Clone, Debug, Serialize)]
pub struct AdmittedRule {
    pub handle: String,
    pub predicate: String,
    pub validated: bool,
    /// `datalog`, `well_founded`, `generator` or `unbounded`.
    pub termination: String,
    pub termination_basis: String,
    /// The calls that are proved to end, such as `append(i,o,o)`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub termination_modes: Vec<String>,
    pub reaches: Vec<String>,
    /// False where it reaches so much that only its own calls are listed.
    pub reaches_complete: bool,
    pub effects: Vec<String>,
    pub warnings: Vec<String>,
    pub certificate: CertificateRef,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CertificateRef {
    pub id: String,
    pub viewer_url: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Forgotten {
    pub retracted: u64,
    /// The first twenty of them, as text.
    pub sample: Vec<String>,
    /// The sources that were found and withdrawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<Vec<String>>,
}

#[derive(Clone, Debug)]
pub struct Answers {
    /// The goal's variables in order of first occurrence, without those that start with `_`.
    pub variables: Vec<String>,
    /// One term for each answer, whose `args()` are the values of `variables`.
    pub rows: Vec<Term>,
    /// Whether it is known that no other answer follows, and that no tool call failed.
    pub complete: bool,
    pub output: String,
    /// The revision read, or the one made if the proof wrote.
    pub revision: u64,
    /// Clauses that the proof added and removed.
    pub asserted: u64,
    pub retracted: u64,
    pub superseded: Superseded,
    /// Predicates that were given a table because their recursion would not have ended.
    pub tabled: Vec<Indicator>,
    /// The batteries that the goal needed: those now installed, and those that served this query alone.
    pub installed: Vec<String>,
    pub borrowed: Vec<String>,
    /// Why the proof's writes moved the cell to the full tier, if they did.
    pub upgraded: Option<String>,
    pub steps: u64,
    /// The revision of each other cell that the proof read.
    pub consulted: Vec<(String, u64)>,
    pub diff: Option<Diff>,
    pub calls: Box<crate::ToolCalls>,
    pub certificate: Option<CertificateRef>,
    /// The cell's operators, for writing the values.
    pub syntax: Arc<Syntax>,
    pub(crate) cursor: Option<Box<Cursor>>,
}

impl Answers {
    /// The cursor that goes on after the first `shown` rows. There is none if nothing can follow them, or
    /// if the query cannot be run again: it had effects, or saw the writes of its batch.
    pub fn cursor_after(&self, shown: usize) -> Option<String> {
        let cursor = self.cursor.as_ref().filter(|_| shown < self.rows.len() || !self.complete)?;
        Some(cursor.after(shown.min(self.rows.len())))
    }
}

/// Rows, as in [`Answers::rows`], that a what-if gains and loses.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub gained: Vec<Term>,
    pub lost: Vec<Term>,
}

/// What one operation of a batch gave.
#[derive(Clone, Debug)]
pub enum Outcome {
    Added(Added),
    Forgotten(Forgotten),
    Answers(Box<Answers>),
}

/// What a cell holds.
#[derive(Clone, Debug)]
pub struct Reflection {
    pub revision: u64,
    /// In order of name.
    pub predicates: Vec<Predicate>,
    pub syntax: Arc<Syntax>,
}

#[derive(Clone, Debug)]
pub struct Predicate {
    pub indicator: Indicator,
    pub properties: Properties,
    pub facts: u64,
    pub rules: u64,
    /// The termination class of its rules, if it has any.
    pub termination: Option<String>,
    /// Its first clauses, as text.
    pub samples: Vec<String>,
}

/// Where a stored clause came from.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub handle: String,
    pub sources: Vec<String>,
    /// For a rule: its author's name for each variable, in order of first occurrence.
    pub names: Vec<Box<str>>,
    pub certificate: Option<CertificateRef>,
}

/// One of a caller's cells.
#[derive(Clone, Debug, Serialize)]
pub struct World {
    pub namespace: String,
    pub revision: u64,
    pub facts: u64,
    pub rules: u64,
    /// Whether this process has a worker for it.
    pub awake: bool,
}

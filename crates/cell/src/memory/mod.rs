//! What keeps a cell true over time: keys, integrity rules, sources, history, erasure and refactoring.

mod archive;
mod browse;
mod columns;
mod erase;
mod history;
mod integrity;
mod keys;
mod overview;
mod refactor;
mod schema;
mod sites;
mod sources;
mod terms;
mod update;
mod vocabulary;
mod watches;

pub use archive::{Annotator, Holders, is_archive};
use cells_store::{Draft, Row, Time};
use cells_syntax::{Indicator, Syntax, TermRef};
pub use columns::{Earlier, Naming};
pub use erase::Erased;
pub use history::{Difference, Moment, Restored, Revision, SnapshotEntry};
pub use integrity::Violation;
pub use overview::{Held, Overview};
pub use refactor::{Name, Refactored, References};
pub use schema::{DESCRIPTION, Declaration, Described, KEY, described, is_schema};
pub use sources::{Consequences, SourceEntry, holders_of};
pub use update::Target;

use crate::inspect::one_line;
use crate::{Code, Error, Result, stored};

/// How many clauses a reply shows of any number.
const SAMPLE: usize = 20;

/// Visits each clause of a predicate, in order.
fn each_row(
    draft: &Draft,
    predicate: &Indicator,
    mut visit: impl FnMut(Row<'_>) -> Result<()>,
) -> Result<()> {
    draft.pages(predicate).try_for_each(|page| page?.iter().try_for_each(&mut visit))
}

fn predicates(draft: &Draft) -> Vec<Indicator> {
    draft.predicates().into_iter().map(|(predicate, _)| predicate.clone()).collect()
}

/// The author's names for the variables of a stored rule.
fn names(row: Row<'_>) -> Vec<Box<str>> {
    let note = (!row.held.note.is_empty()).then(|| stored::decode::<stored::RuleNote>(&row.held.note).ok());
    note.flatten().map_or_else(Vec::new, |note| note.names)
}

fn row_text(row: Row<'_>, syntax: &Syntax) -> String {
    one_line(&row.term.to_term(), &names(row), syntax)
}

fn text(term: TermRef<'_>, syntax: &Syntax) -> String {
    one_line(&term.to_term(), &[], syntax)
}

/// A time as RFC 3339 writes it, in UTC.
pub fn time_text(time: Time) -> String {
    jiff::Timestamp::from_microsecond(time).unwrap_or(jiff::Timestamp::MAX).to_string()
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}

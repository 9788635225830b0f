//! What a cell holds apart from its clauses, and the record of one change to it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use cells_syntax::{Indicator, Properties};
use serde::{Deserialize, Serialize};

use super::{Row, Rows};
use crate::{Position, Revision, Time};

/// The room between clauses that are appended, in which others can later be put.
pub const GAP: Position = 1 << 20;

/// A predicate's entry in the catalogue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Predicate {
    pub properties: Properties,
    pub facts: u64,
    pub rules: u64,
    /// The size of its terms.
    pub bytes: u64,
    /// The caller's own.
    pub note: Vec<u8>,
    /// A forgotten predicate keeps its entry, so that its positions keep their meaning in history.
    pub(crate) is_known: bool,
    pub(crate) number: u32,
    /// The lowest and highest positions ever given out. They only move outwards.
    pub(crate) first: Position,
    pub(crate) last: Position,
}

impl Predicate {
    pub(crate) fn new(number: u32) -> Self {
        let (properties, note) = Default::default();
        Self { properties, facts: 0, rules: 0, bytes: 0, note, is_known: false, number, first: GAP, last: 0 }
    }

    pub(crate) fn span(&self) -> RangeInclusive<Position> {
        self.first..=self.last
    }

    pub(crate) fn known(&self) -> Option<&Self> {
        self.is_known.then_some(self)
    }

    /// Counts a clause in, for 1, or out, for -1.
    #[inline]
    pub(crate) fn count(&mut self, row: Row<'_>, sign: i64) {
        let clauses = if row.is_rule() { &mut self.rules } else { &mut self.facts };
        *clauses = clauses.saturating_add_signed(sign);
        self.bytes = self.bytes.saturating_add_signed(sign * row.term.bytes().len() as i64);
    }
}

/// The numbers that describe a cell at one revision.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    pub time: Time,
    /// When the first source expires.
    pub expires: Option<Time>,
    pub bytes: u64,
    /// How many predicates have been numbered.
    pub predicates: u32,
}

/// A cell at the revision that its pages hold.
#[derive(Default, Serialize, Deserialize)]
pub struct Catalogue {
    pub header: Header,
    pub settings: Arc<[u8]>,
    pub predicates: BTreeMap<Indicator, Predicate>,
    /// By number, the clauses of predicates that are too small for pages and indexes of their own. A cell of
    /// many rules is nearly all these, and is then read and written in one piece.
    pub small: BTreeMap<u32, Arc<Rows>>,
}

/// One revision: enough to redo it, and to undo it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Commit {
    pub revision: Revision,
    pub time: Time,
    pub changes: Vec<Change>,
    /// What [`Draft::set_lineage`](super::Draft::set_lineage) said.
    pub lineage: u64,
    /// Before and after.
    pub(crate) headers: [Header; 2],
    pub(crate) settings: Option<[Arc<[u8]>; 2]>,
}

impl Commit {
    /// The new settings, if it changed them.
    pub fn settings(&self) -> Option<&[u8]> {
        self.settings.as_ref().map(|[_, after]| &**after)
    }

    /// About the bytes that it takes when stored.
    pub(crate) fn size(&self) -> usize {
        let rows = |it: &Change| it.removed.size() + it.added.size() + it.appended.size();
        self.changes.iter().map(|change| rows(change) + change.indicator.name.len() + 64).sum()
    }
}

/// What a commit did to one predicate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub indicator: Indicator,
    pub(crate) before: Option<Predicate>,
    pub(crate) after: Predicate,
    /// A clause that was amended is in both of these.
    pub(crate) removed: Rows,
    pub(crate) added: Rows,
    /// The clauses beyond the old last position. Undoing needs no record of them.
    pub(crate) appended: Arc<Rows>,
    pub(crate) is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit<'a> {
    Added(Row<'a>),
    Removed(Row<'a>),
    /// The same term, with other sources or another note.
    Amended(Row<'a>),
}

impl Change {
    /// The predicate afterwards, unless it was forgotten.
    pub fn predicate(&self) -> Option<&Predicate> {
        self.after.known()
    }

    /// The predicate before, if it was known.
    pub fn previous(&self) -> Option<&Predicate> {
        self.before.as_ref()?.known()
    }

    /// Whether the edits leave out a bulk of appended clauses, so that the predicate must be read again.
    pub fn is_partial(&self) -> bool {
        self.is_partial
    }

    /// The removals, and then the rest in order of position. An erased clause shows only as a removal of `[]`.
    pub fn edits(&self) -> impl Iterator<Item = Edit<'_>> {
        let is_in = |rows: &Rows, row: Row<'_>| rows.get(row.position).is_some_and(|it| it.term == row.term);
        let removed = self.removed.iter().filter(move |row| row.is_erased() || !is_in(&self.added, *row));
        let added = self.added.iter().filter(|row| !row.is_erased());
        let added = added
            .map(move |row| if is_in(&self.removed, row) { Edit::Amended(row) } else { Edit::Added(row) });
        let appended = self.appended.iter().filter(|row| !row.is_erased());
        removed.map(Edit::Removed).chain(added).chain(appended.map(Edit::Added))
    }
}

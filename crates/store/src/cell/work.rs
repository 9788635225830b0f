//! What a draft has done to one predicate.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cells_syntax::Indicator;

use super::delta::Patches;
use super::rows::patched;
use super::{Change, Clause, Predicate, Row, Rows, View};
use crate::Position;

pub struct Work {
    pub indicator: Indicator,
    pub before: Option<Predicate>,
    pub after: Predicate,
    /// Kept flat, since a load appends millions.
    pub appended: Arc<Rows>,
    /// All other changes, those to appended clauses included.
    pub patches: Patches,
    /// The committed clauses that the patches replace.
    pub replaced: BTreeMap<Position, Clause>,
    /// Content entries for what was written here, from the first search on.
    pub contents: Option<BTreeSet<u128>>,
}

impl Work {
    /// The highest position that a committed clause can have.
    pub fn edge(&self) -> Position {
        self.before.as_ref().map_or(0, |before| before.last)
    }

    pub fn written(&self) -> impl Iterator<Item = Row<'_>> {
        patched(self.appended.iter(), self.patches.within(..))
    }

    pub fn change(&self) -> Option<Change> {
        let edge = self.edge();
        let differs = |(position, row): &(Position, Option<Row<'_>>)| {
            *row != self.replaced.get(position).map(Clause::as_row)
        };
        let inside = || self.patches.within(..=edge).filter(differs);
        let appended = match self.patches.within(edge + 1..).next() {
            Some(_) => Arc::new(patched(self.appended.iter(), self.patches.within(edge + 1..)).collect()),
            None => self.appended.clone(),
        };
        let was = self.before.clone().unwrap_or_else(|| Predicate::new(self.after.number));
        let is_alike = Predicate { first: self.after.first, last: self.after.last, ..was } == self.after;
        (!is_alike || !appended.is_empty() || inside().next().is_some()).then(|| Change {
            indicator: self.indicator.clone(),
            before: self.before.clone(),
            after: self.after.clone(),
            removed: inside()
                .filter_map(|(position, _)| self.replaced.get(&position))
                .map(Clause::as_row)
                .collect(),
            added: inside().filter_map(|(_, row)| row).collect(),
            appended,
            is_partial: false,
        })
    }

    /// Accounts for a clause that is about to be written.
    #[inline]
    pub fn admit(&mut self, row: Row<'_>, view: &View) {
        self.after.count(row, 1);
        self.after.is_known = true;
        self.after.first = self.after.first.min(row.position);
        self.after.last = self.after.last.max(row.position);
        if let Some(contents) = &mut self.contents {
            contents.insert(view.cell().content_entry(row));
        }
    }
}

//! How a cell at one revision differs from its pages.

use std::collections::BTreeMap;
use std::ops::RangeBounds;
use std::sync::Arc;

use cells_syntax::Indicator;
use serde::{Deserialize, Serialize};

use super::commit::Header;
use super::rows::{Patch, patched};
use super::{Clause, Commit, Predicate, Row, Rows};
use crate::Position;

/// What stands at some positions, in place of what was there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Patches(pub BTreeMap<Position, Option<Arc<Clause>>>);

impl Patches {
    pub fn within(&self, range: impl RangeBounds<Position>) -> impl Iterator<Item = Patch<'_>> {
        self.0.range(range).map(|(position, clause)| (*position, clause.as_deref().map(Clause::as_row)))
    }

    /// Patches a page that stands for the positions from `low` to `high`. An untouched one is not copied.
    pub fn apply(&self, page: Rows, low: Position, high: Position) -> Rows {
        match self.within(low..=high).next() {
            Some(_) => patched(page.iter(), self.within(low..=high)).collect(),
            None => page,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Overlay {
    /// None where the predicate came later.
    pub predicate: Option<Predicate>,
    pub patches: Patches,
}

/// The net effect of some commits, redone or undone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Delta {
    pub header: Option<Header>,
    pub settings: Option<Arc<[u8]>>,
    pub overlays: BTreeMap<Indicator, Arc<Overlay>>,
}

impl Delta {
    /// Takes in the next commit after the pages' revision.
    pub fn redo(&mut self, commit: &Commit) {
        self.header = Some(commit.headers[1]);
        if let Some([_, after]) = &commit.settings {
            self.settings = Some(after.clone());
        }
        for change in &commit.changes {
            let overlay = Arc::make_mut(self.overlays.entry(change.indicator.clone()).or_default());
            overlay.predicate = Some(change.after.clone());
            let patches = &mut overlay.patches.0;
            patches.extend(change.removed.iter().map(|row| (row.position, None)));
            patches.extend(
                change.added.iter().chain(change.appended.iter()).map(|row| (row.position, own(row))),
            );
        }
    }

    /// Takes in the next commit after the revision that is wanted back. What it first found anywhere stays.
    pub fn undo(&mut self, commit: &Commit) {
        self.header.get_or_insert(commit.headers[0]);
        if let Some([before, _]) = &commit.settings {
            self.settings.get_or_insert_with(|| before.clone());
        }
        for change in &commit.changes {
            let first =
                || Arc::new(Overlay { predicate: change.before.clone(), patches: Patches::default() });
            let overlay = Arc::make_mut(self.overlays.entry(change.indicator.clone()).or_insert_with(first));
            // What lies outside the span is never read, so it needs no patch.
            let Some(span) = overlay.predicate.as_ref().map(Predicate::span) else { continue };
            let is_inside = |row: &Row<'_>| span.contains(&row.position);
            for row in change.removed.iter().filter(is_inside) {
                overlay.patches.0.entry(row.position).or_insert_with(|| own(row));
            }
            for row in change.added.iter().filter(is_inside) {
                overlay.patches.0.entry(row.position).or_insert(None);
            }
        }
    }
}

fn own(row: Row<'_>) -> Option<Arc<Clause>> {
    (!row.is_erased()).then(|| Arc::new(row.to_clause()))
}

//! One cell's index, kept in step with the store. It is only in memory.

use cells_cell::{described, is_schema};
use cells_gateway::Result;
use cells_semantic::{Description, Index};
use cells_store::{Edit, View};

/// An index that is more commits behind than this is built anew.
const MOST_COMMITS: u64 = 20_000;

#[derive(Default)]
pub(super) struct Indexed {
    pub index: Index,
    /// The cell's id and revision. There is none while the index is being changed.
    at: Option<(Option<i64>, u64)>,
    /// Counts the builds, since each gives out other ids.
    pub build: u64,
    pub has_stored_vectors: bool,
}

impl Indexed {
    pub fn catch_up(&mut self, view: &View) -> Result<()> {
        let is_near = |&(id, revision): &(_, u64)| {
            id == view.id() && view.revision().checked_sub(revision).is_some_and(|gap| gap <= MOST_COMMITS)
        };
        if !self.at.take().filter(is_near).is_some_and(|(_, since)| self.follow(view, since)) {
            self.rebuild(view)?;
        }
        self.at = Some((view.id(), view.revision()));
        Ok(())
    }

    /// Says whether the commits told enough.
    fn follow(&mut self, view: &View, since: u64) -> bool {
        if since == view.revision() {
            return true;
        }
        let Ok(commits) = view.changes(since) else { return false };
        for change in commits.iter().flat_map(|commit| &commit.changes) {
            let predicate = &change.indicator;
            if change.is_partial() || change.predicate().is_none() || is_schema(predicate) {
                return false;
            }
            if change.previous().is_none() {
                self.index.declare(predicate);
            }
            for edit in change.edits() {
                match edit {
                    Edit::Added(row) => self.index.add(predicate, row.position, row.term),
                    Edit::Removed(row) => self.index.remove(predicate, row.position),
                    Edit::Amended(_) => {}
                }
            }
        }
        !self.index.is_worn()
    }

    fn rebuild(&mut self, view: &View) -> Result<()> {
        let descriptions = described(&view.draft())?.into_iter();
        let describe = |(predicate, it): (_, cells_cell::Described)| {
            (predicate, Description { arguments: it.arguments, text: it.description })
        };
        *self = Self {
            index: Index::new(descriptions.map(describe).collect()),
            build: self.build + 1,
            ..Self::default()
        };
        for (predicate, _) in view.predicates().into_iter().filter(|(predicate, _)| !is_schema(predicate)) {
            self.index.declare(predicate);
            for page in view.pages(predicate) {
                page?.iter().for_each(|row| self.index.add(predicate, row.position, row.term));
            }
        }
        Ok(())
    }
}

//! One cell's index, kept in step with the store. It is only in memory.

use std::collections::{BTreeMap, BTreeSet};

use cells_cell::batteries::{owner, weights};
use cells_cell::{described, is_schema};
use cells_gateway::Result;
use cells_semantic::{Description, Index};
use cells_store::{Change, Edit, Predicate, View};
use cells_syntax::Indicator;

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
        let since = self.at.take().filter(is_near).map(|(_, since)| since);
        if !since.map_or(Ok(false), |since| self.follow(view, since))? {
            self.rebuild(view)?;
        }
        self.at = Some((view.id(), view.revision()));
        Ok(())
    }

    /// Says whether it could follow the commits. It reads again only the predicates of which they tell too little.
    fn follow(&mut self, view: &View, since: u64) -> Result<bool> {
        if since == view.revision() {
            return Ok(true);
        }
        let Ok(commits) = view.changes(since) else { return Ok(false) };
        let changes = || commits.iter().flat_map(|commit| &commit.changes);
        let is_unclear = |change: &&Change| {
            change.is_partial() || change.predicate().is_none_or(|held| is_solver(&change.indicator, held))
        };
        let unclear = changes().filter(is_unclear);
        let mut stale: BTreeSet<Indicator> = unclear.map(|change| change.indicator.clone()).collect();
        if changes().any(|change| is_schema(&change.indicator)) {
            stale.extend(self.index.describe(descriptions(view)?));
        }
        for change in changes().filter(|it| !is_schema(&it.indicator) && !stale.contains(&it.indicator)) {
            let predicate = &change.indicator;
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
        stale.iter().for_each(|predicate| self.index.forget(predicate));
        stale.retain(|predicate| view.predicate(predicate).is_some());
        // Stored vectors are found again only by an index that is new.
        if self.index.is_worn() || (self.has_stored_vectors && !stale.is_empty()) {
            return Ok(false);
        }
        stale.iter().try_for_each(|predicate| self.read(view, predicate))?;
        Ok(true)
    }

    fn rebuild(&mut self, view: &View) -> Result<()> {
        std::mem::replace(&mut self.index, Index::new(descriptions(view)?)).discard();
        (self.build, self.has_stored_vectors) = (self.build + 1, false);
        view.predicates().into_iter().try_for_each(|(predicate, _)| self.read(view, predicate))
    }

    fn read(&mut self, view: &View, predicate: &Indicator) -> Result<()> {
        if !is_schema(predicate) && !view.predicate(predicate).is_some_and(|it| is_solver(predicate, it)) {
            self.index.declare(predicate);
            for page in view.pages(predicate) {
                page?.iter().for_each(|row| self.index.add(predicate, row.position, row.term));
            }
        }
        Ok(())
    }
}

/// The workings of `probability/2,3` say nothing about a cell, and would crowd out what does.
fn is_solver(predicate: &Indicator, held: &Predicate) -> bool {
    owner(held) == Some(weights::BATTERY) && predicate.name.starts_with("prob_")
}

impl Drop for Indexed {
    fn drop(&mut self) {
        std::mem::take(&mut self.index).discard();
    }
}

fn descriptions(view: &View) -> Result<BTreeMap<Indicator, Description>> {
    let describe = |(predicate, it): (_, cells_cell::Described)| {
        (predicate, Description { arguments: it.arguments, text: it.description })
    };
    Ok(described(&view.draft())?.into_iter().map(describe).collect())
}

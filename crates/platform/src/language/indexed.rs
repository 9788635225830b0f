//! One cell's index, kept in step with the store. That of a large cell is also left in the cell's cache.

use std::collections::{BTreeMap, BTreeSet};

use cells_cell::batteries::{owner, weights};
use cells_cell::{described, is_schema};
use cells_gateway::Result;
use cells_semantic::{Description, Index};
use cells_store::{Cache, Change, Edit, Predicate, Scope, Store, Time, View, now};
use cells_syntax::Indicator;

/// An index that is more commits behind than this is built anew.
const MOST_COMMITS: u64 = 20_000;
/// An index of fewer documents is built about as fast as a command starts, and is not stored.
const LARGE: usize = 5000;
/// A process that opens a stored index brings it up to date once that takes so many commits and blocks.
const MOST_BEHIND: u64 = 128;
/// Or once it is this old, in microseconds, since the commits that it lacks will expire.
const OLDEST: Time = 3_600_000_000;
/// How often a stored index is tried. It fails if another process changes it meanwhile, or if it is damaged.
const ATTEMPTS: usize = 4;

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
    /// Reads the index of the cell's latest revision. What was read from one that lacked a block is thrown away.
    pub fn read<T>(
        &mut self,
        store: &Store,
        scope: &Scope,
        read: impl Fn(&mut Index, &View) -> Result<T>,
    ) -> Result<T> {
        let mut attempts = 0;
        loop {
            let view = store.view(scope)?;
            if self.catch_up(&view)? || self.renew(store, &view, attempts < ATTEMPTS)? {
                let outcome = read(&mut self.index, &view);
                if self.index.is_sound() {
                    return outcome;
                }
            }
            (self.at, attempts) = (None, attempts + 1);
        }
    }

    /// Says whether it could.
    fn catch_up(&mut self, view: &View) -> Result<bool> {
        let is_near = |&(id, revision): &(_, u64)| {
            id == view.id() && view.revision().checked_sub(revision).is_some_and(|gap| gap <= MOST_COMMITS)
        };
        let Some((_, since)) = self.at.take().filter(is_near) else { return Ok(false) };
        let has_followed = self.follow(view, since)? && self.index.is_sound();
        self.at = has_followed.then(|| (view.id(), view.revision()));
        Ok(has_followed)
    }

    /// Opens the stored index, or builds one. It says no if the stored one is worth another try.
    ///
    /// Only here is an index stored, so a process that stays pays for that once. Failing to store it fails no search.
    fn renew(&mut self, store: &Store, view: &View, may_open: bool) -> Result<bool> {
        let cache = view.cache()?;
        if let Some(since) = cache.revision().filter(|_| may_open) {
            let Some(index) = open(&cache).filter(|_| since <= view.revision()) else { return Ok(false) };
            self.replace(index);
            self.at = Some((view.id(), since));
            if self.catch_up(view)? {
                let behind = view.revision() - since + self.index.changed_blocks() as u64;
                if behind >= MOST_BEHIND || (behind > 0 && now() - cache.time() > OLDEST) {
                    _ = store.update_cache(&cache, view, self.index.changes());
                }
                return Ok(true);
            } else if !self.index.is_sound() {
                return Ok(false);
            }
        }
        self.replace(Index::new(descriptions(view)?));
        view.predicates().into_iter().try_for_each(|(predicate, _)| self.add(view, predicate))?;
        self.at = Some((view.id(), view.revision()));
        // A cell that has shrunk must not keep its large one.
        if self.index.size() >= LARGE || cache.revision().is_some() {
            _ = store.replace_cache(&cache, view, self.index.changes());
        }
        Ok(true)
    }

    fn replace(&mut self, index: Index) {
        std::mem::replace(&mut self.index, index).discard();
        (self.build, self.has_stored_vectors) = (self.build + 1, false);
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
        // To take so much out costs more than to start again.
        let held: usize = stale.iter().map(|predicate| self.index.size_of_predicate(predicate)).sum();
        if held > LARGE.max(self.index.size() / 3) {
            return Ok(false);
        }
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
        stale.iter().try_for_each(|predicate| self.add(view, predicate))?;
        Ok(true)
    }

    fn add(&mut self, view: &View, predicate: &Indicator) -> Result<()> {
        if !is_schema(predicate) && !view.predicate(predicate).is_some_and(|it| is_solver(predicate, it)) {
            self.index.declare(predicate);
            for page in view.pages(predicate) {
                page?.iter().for_each(|row| self.index.add(predicate, row.position, row.term));
            }
        }
        Ok(())
    }
}

fn open(cache: &Cache) -> Option<Index> {
    let cache = cache.clone();
    Index::open(move |number| cache.block(number).ok()?)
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

//! A worker as a cache of its cell: what it holds, and how it is brought to a revision.

use std::sync::Arc;
use std::time::Duration;

use cells_store::{Change, Commit, Draft, Edit as Stored, View};
use cells_syntax::{Indicator, Properties, Term};
use cells_worker::{Clauses, Done, Edit, Fault, Job, Notice, Order, Patience, Position, Worker};
use foldhash::{HashMap, HashSet};

use super::Slot;
use crate::{Result, stored};

/// Further apart than this, loading predicates afresh is cheaper than reading the commits between.
const FURTHEST: u64 = 4096;

pub struct Replica {
    worker: Worker,
    /// The revision that it holds.
    view: Option<View>,
    predicates: HashMap<Indicator, Held>,
    /// False from an order until its last reply, so that a worker left in between is never used again.
    sound: bool,
    /// Whether it has been told of declarations that are not committed, and may never be.
    ahead: bool,
    _counted: Arc<()>,
}

struct Held {
    properties: Properties,
    loaded: bool,
}

impl Replica {
    pub(super) fn new(worker: Worker, counted: Arc<()>) -> Self {
        Self {
            worker,
            view: None,
            predicates: HashMap::default(),
            sound: true,
            ahead: false,
            _counted: counted,
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.sound && !self.ahead
    }

    pub fn send(&mut self, order: &Order) -> Result<()> {
        self.sound = false;
        Ok(self.worker.send(order)?)
    }

    pub fn receive(&mut self, patience: Patience<'_>) -> Result<Notice, Fault> {
        let notice = self.worker.receive(patience)?;
        self.sound = matches!(notice, Notice::Done(_) | Notice::Tried(_) | Notice::Verified(_));
        Ok(notice)
    }

    /// Gives up on a worker that has said something out of turn.
    pub fn distrust(&mut self) -> crate::Error {
        self.sound = false;
        Fault::Protocol.into()
    }

    /// Compiles rules, and gives those that fail.
    pub fn verify(&mut self, rules: Clauses) -> Result<Vec<(Position, Term)>> {
        match self.exchange(&Order::Verify(rules), Duration::from_secs(60))? {
            Notice::Verified(failed) => Ok(failed),
            _ => Err(self.distrust()),
        }
    }

    pub(super) fn try_all(&mut self, view: &View, jobs: Vec<Job>) -> Result<Vec<Option<Done>>> {
        self.move_to(view)?;
        match self.exchange(&Order::Try(jobs), Duration::from_secs(2))? {
            Notice::Tried(results) => Ok(results),
            _ => Err(self.distrust()),
        }
    }

    fn exchange(&mut self, order: &Order, time: Duration) -> Result<Notice> {
        self.send(order)?;
        Ok(self.receive(Patience { time, bytes: 64 << 20, cancelled: &|| false })?)
    }

    fn edit(&mut self, edit: Edit) -> Result<()> {
        self.send(&Order::Edit(edit))
    }

    /// Brings the worker to a revision, later or earlier. Only loaded predicates cost anything.
    pub fn move_to(&mut self, view: &View) -> Result<()> {
        let old = self.view.replace(view.clone());
        let old = old.filter(|old| old.id() == view.id());
        if old.as_ref().is_some_and(|old| old.revision() == view.revision()) {
            return Ok(());
        }
        if old.as_ref().is_none_or(|old| old.settings() != view.settings()) {
            self.sound = false;
            self.edit(Edit::Syntax(stored::syntax(view.settings())?.into()))?;
        }
        let Some((commits, forward)) = old.and_then(|old| between(&old, view)) else {
            let held: Vec<Indicator> = self.predicates.drain().map(|(predicate, _)| predicate).collect();
            held.into_iter().try_for_each(|predicate| self.edit(Edit::Forget(predicate)))?;
            let typed = stored::typed_facts().filter(|typed| view.predicate(typed).is_none());
            let all = view.predicates().into_iter().map(|(predicate, _)| predicate.clone()).chain(typed);
            return all.into_iter().try_for_each(|predicate| self.declare(view, &predicate));
        };
        let mut changes: Vec<&Change> = commits.iter().flat_map(|commit| &commit.changes).collect();
        if !forward {
            changes.reverse();
        }
        for change in &changes {
            let Some(held) = self.predicates.get(&change.indicator) else { continue };
            if change.is_partial() || change.predicate().is_none() {
                self.predicates.remove(&change.indicator);
                self.edit(Edit::Forget(change.indicator.clone()))?;
            } else if held.loaded {
                edits(change, forward).into_iter().try_for_each(|edit| self.edit(edit))?;
            }
        }
        let touched: HashSet<&Indicator> = changes.iter().map(|change| &change.indicator).collect();
        touched.into_iter().try_for_each(|predicate| self.declare(view, predicate))
    }

    /// Tells the worker whether a predicate exists at `view`, and how it is declared.
    fn declare(&mut self, view: &View, predicate: &Indicator) -> Result<()> {
        let (properties, clauses) = match view.predicate(predicate) {
            Some(held) => (held.properties.clone(), held.facts + held.rules),
            None if stored::is_typed_fact(predicate) => (Properties::default(), 0),
            None if self.predicates.remove(predicate).is_some() => {
                return self.edit(Edit::Forget(predicate.clone()));
            }
            None => return Ok(()),
        };
        let held = self.predicates.get(predicate);
        if held.is_some_and(|held| held.properties == properties) {
            return Ok(());
        }
        let (new, loaded) = (held.is_none(), held.map_or(clauses == 0, |held| held.loaded));
        self.edit(Edit::Declare(predicate.clone(), properties.clone()))?;
        if new && !loaded {
            self.edit(Edit::Defer(predicate.clone()))?;
        }
        self.predicates.insert(predicate.clone(), Held { properties, loaded });
        Ok(())
    }

    /// Streams the clauses of a deferred predicate.
    pub fn supply(&mut self, predicate: &Indicator, slot: &Slot) -> Result<()> {
        let (Some(view), Some(Held { loaded: loaded @ false, .. })) =
            (self.view.clone(), self.predicates.get_mut(predicate))
        else {
            return Err(self.distrust());
        };
        (*loaded, self.sound) = (true, false);
        for page in view.pages(predicate) {
            self.edit(Edit::Add(Clauses::laid_out(page?.bytes())))?;
            slot.note_progress();
        }
        self.edit(Edit::Supplied(predicate.clone()))
    }

    /// Readies the worker for a job that sees a draft's writes, and gives those for the job to carry.
    pub fn overlay(&mut self, draft: &Draft) -> Result<Vec<Edit>> {
        self.move_to(draft.view())?;
        let mut overlay = Vec::new();
        if draft.settings() != draft.view().settings() {
            overlay.push(Edit::Syntax(stored::syntax(draft.settings())?.into()));
        }
        for change in draft.changes() {
            let (predicate, Some(after)) = (&change.indicator, change.predicate()) else { continue };
            if self.predicates.get(predicate).is_none_or(|held| held.properties != after.properties) {
                // The end of a job does not undo a declaration, so the worker is not kept.
                self.ahead = true;
                self.edit(Edit::Declare(predicate.clone(), after.properties.clone()))?;
            }
            overlay.extend(edits(&change, true));
        }
        Ok(overlay)
    }
}

/// The commits between two revisions, oldest first, and whether `to` is the later.
pub fn between(from: &View, to: &View) -> Option<(Vec<Arc<Commit>>, bool)> {
    let forward = from.revision() <= to.revision();
    let (early, late) = if forward { (from, to) } else { (to, from) };
    let near = from.id() == to.id() && late.revision() - early.revision() <= FURTHEST;
    near.then(|| Some((late.changes(early.revision()).ok()?, forward)))?
}

/// What makes a change in a worker, or undoes it.
fn edits(change: &Change, forward: bool) -> Vec<Edit> {
    let (mut added, mut removed) = (Clauses::default(), Vec::new());
    for edit in change.edits() {
        match (edit, forward) {
            (Stored::Added(row), true) | (Stored::Removed(row), false) => added.push(row.position, row.term),
            (Stored::Added(row), false) | (Stored::Removed(row), true) => removed.push(row.position),
            (Stored::Amended(_), _) => (),
        }
    }
    let remove = (!removed.is_empty()).then(|| Edit::Remove(change.indicator.clone(), removed));
    remove.into_iter().chain((added.size() > 0).then_some(Edit::Add(added))).collect()
}

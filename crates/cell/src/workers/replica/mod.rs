//! A worker as a cache of its cell: what it holds, and how it is brought to a revision.

mod supply;

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use cells_store::{Change, Commit, Draft, Edit as Stored, View};
use cells_syntax::builtins::Tier;
use cells_syntax::{Indicator, Properties, Term, TermRef};
use cells_worker::{Clauses, Done, Edit, Fault, Job, Notice, Order, Patience, Position, Worker};
use foldhash::HashMap;
use foldhash::fast::FixedState;

use self::supply::Supply;
use super::Pool;
use crate::batteries::system;
use crate::{Result, stored};

/// Further apart than this, loading predicates afresh is cheaper than reading the commits between.
const FURTHEST: u64 = 4096;

pub struct Replica {
    worker: Worker,
    tier: Tier,
    /// The worker of the other tier, kept for the next goal that needs it.
    parked: Option<Box<Self>>,
    /// The revision that it holds, and the uncommitted changes that it holds beyond that.
    view: Option<View>,
    drafted: Vec<Change>,
    settings: Vec<u8>,
    predicates: HashMap<Indicator, Held>,
    /// False from an order until its last reply, so that a worker left in between is never used again.
    sound: bool,
    _counted: Arc<()>,
}

struct Held {
    properties: Properties,
    clauses: Supply,
}

impl Replica {
    pub(super) fn new(worker: Worker, counted: Arc<()>) -> Self {
        Self {
            worker,
            tier: Tier::Iso,
            parked: None,
            view: None,
            predicates: HashMap::default(),
            sound: true,
            drafted: Vec::new(),
            settings: Vec::new(),
            _counted: counted,
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.sound
    }

    /// Becomes a worker of `tier`. The full tier's SWI-Prolog must have been found.
    pub fn switch_to(&mut self, tier: Tier, pool: &Arc<Pool>) -> Result<()> {
        if self.tier != tier {
            if self.view.is_none() {
                // It was never used and is about to end, so no other cell sleeps to make room beside it.
                self._counted = Arc::default();
            }
            let other = match self.parked.take() {
                Some(parked) => *parked,
                None => Self { tier, ..pool.start_with(pool.swipl.get().filter(|_| tier == Tier::Full))? },
            };
            let left = std::mem::replace(self, other);
            self.parked = left.view.is_some().then(|| left.into());
            if self.view.is_none() {
                // SWI-Prolog takes a while to start, which is not the query's time.
                self.verify(Clauses::default())?;
            }
        }
        Ok(())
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

    pub fn try_all(&mut self, draft: &Draft, jobs: Vec<Job>) -> Result<Vec<Option<Done>>> {
        self.move_to(draft)?;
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

    /// Brings the worker to what a draft holds: its revision, later or earlier, and its writes so far.
    ///
    /// Only the net difference is sent, and only for the predicates that are loaded.
    pub fn move_to(&mut self, draft: &Draft) -> Result<()> {
        let (view, drafted) = (draft.view(), draft.changes());
        let undone = std::mem::replace(&mut self.drafted, drafted.clone());
        let old = self.view.replace(view.clone());
        self.sound = false;
        if old.is_none() {
            self.worker.tenant = FixedState::default().hash_one((&view.scope().user, &view.scope().gateway));
            system::predicates().try_for_each(|predicate| self.edit(Edit::Defer(predicate)))?;
        }
        if self.settings != draft.settings() {
            self.settings = draft.settings().into();
            self.edit(Edit::Syntax(stored::syntax(draft.settings())?.into()))?;
        }
        let Some((commits, forward)) = old.and_then(|old| between(&old, view)) else {
            let held: Vec<Indicator> = self.predicates.drain().map(|(predicate, _)| predicate).collect();
            held.into_iter().try_for_each(|predicate| self.edit(Edit::Forget(predicate)))?;
            let all = draft.predicates().into_iter().map(|(predicate, _)| predicate.clone());
            return all
                .chain(stored::typed_facts())
                .try_for_each(|predicate| self.declare(draft, &predicate));
        };
        let mut committed: Vec<&Change> = commits.iter().flat_map(|commit| &commit.changes).collect();
        if !forward {
            committed.reverse();
        }
        let steps = undone.iter().map(|change| (change, false));
        let steps = steps.chain(committed.into_iter().map(|change| (change, forward)));
        let mut touched: HashMap<&Indicator, Difference<'_>> = HashMap::default();
        for (change, forward) in steps.chain(drafted.iter().map(|change| (change, true))) {
            let difference = touched.entry(&change.indicator).or_default();
            let Some(held) = self.predicates.get(&change.indicator) else { continue };
            if change.is_partial() || change.predicate().is_none() {
                *difference = Difference::default();
                self.predicates.remove(&change.indicator);
                self.edit(Edit::Forget(change.indicator.clone()))?;
            } else if held.clauses == Supply::Loaded {
                difference.take(change, forward);
            }
        }
        for (predicate, difference) in touched {
            difference.edits(predicate).try_for_each(|edit| self.edit(edit))?;
            self.declare(draft, predicate)?;
        }
        Ok(())
    }

    /// Tells the worker whether a predicate exists, and how it is declared.
    fn declare(&mut self, draft: &Draft, predicate: &Indicator) -> Result<()> {
        let stored = draft.predicate(predicate);
        if stored.is_none() && !stored::is_typed_fact(predicate) {
            let was_held = self.predicates.remove(predicate).is_some();
            return if was_held { self.edit(Edit::Forget(predicate.clone())) } else { Ok(()) };
        }
        let properties = stored.map(|it| it.properties.clone()).unwrap_or_default();
        let held = self.predicates.remove(predicate);
        if held.as_ref().is_none_or(|held| held.properties != properties) {
            self.edit(Edit::Declare(predicate.clone(), properties.clone()))?;
        }
        let was = held.map(|held| held.clauses);
        let clauses = match (was, Supply::of(stored)) {
            (Some(was @ Supply::Loaded), _) | (Some(was @ Supply::LookedUp(_)), Supply::LookedUp(_)) => was,
            (Some(_), Supply::Loaded) => Supply::Deferred,
            (_, due) => due,
        };
        match clauses {
            Supply::LookedUp(_) => {
                self.edit(Edit::DeferTable(predicate.clone(), stored.map_or(0, |it| it.facts)))?
            }
            Supply::Deferred if was != Some(clauses) => self.edit(Edit::Defer(predicate.clone()))?,
            _ => {}
        }
        self.predicates.insert(predicate.clone(), Held { properties, clauses });
        Ok(())
    }
}

/// The commits between two revisions, oldest first, and whether `to` is the later.
pub fn between(from: &View, to: &View) -> Option<(Vec<Arc<Commit>>, bool)> {
    let forward = from.revision() <= to.revision();
    let (early, late) = if forward { (from, to) } else { (to, from) };
    match late.revision() - early.revision() {
        _ if from.id() != to.id() => None,
        0 => Some((Vec::new(), true)),
        1..=FURTHEST => Some((late.changes(early.revision()).ok()?, forward)),
        _ => None,
    }
}

/// For each position of one predicate that some changes touch: its clause before them, and after.
#[derive(Default)]
struct Difference<'a>(BTreeMap<Position, [Option<TermRef<'a>>; 2]>);

impl<'a> Difference<'a> {
    /// Takes in one more change, made or undone.
    fn take(&mut self, change: &'a Change, forward: bool) {
        let rows = |added: bool| {
            change.edits().filter_map(move |edit| match edit {
                Stored::Added(row) if added => Some(row),
                Stored::Removed(row) if !added => Some(row),
                _ => None,
            })
        };
        for row in rows(!forward) {
            self.0.entry(row.position).or_insert([Some(row.term), None])[1] = None;
        }
        for row in rows(forward) {
            // What was erased shows as `[]`, and does not come back.
            self.0.entry(row.position).or_default()[1] = row.term.functor().map(|_| row.term);
        }
    }

    fn edits(self, predicate: &Indicator) -> impl Iterator<Item = Edit> + use<> {
        let (mut removed, mut added) = (Vec::new(), Clauses::default());
        for (position, [before, after]) in self.0.into_iter().filter(|(_, [before, after])| before != after) {
            removed.extend(before.map(|_| position));
            after.into_iter().for_each(|clause| added.push(position, clause));
        }
        let remove = (!removed.is_empty()).then(|| Edit::Remove(predicate.clone(), removed));
        remove.into_iter().chain((added.size() > 0).then_some(Edit::Add(added)))
    }
}

//! Committing a draft, by compare-and-set.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::alarm::{ALARMS, ARMED};
use super::documents::Kind;
use super::{Change, Commit, Draft, Lease, Scope, State, View};
use crate::sql::{Connection, News, params};
use crate::writer::{Order, Work};
use crate::{Batch, Error, Result, Shared, Store, Time, now};

/// A tail of this many commits, or bytes, is folded in the background.
const LONG_TAIL: (u64, usize) = (64, 64 << 10);
/// A commit that would make the tail this long is folded as it is written.
const LONGEST_TAIL: (u64, usize) = (512, 512 << 10);
/// After so many conflicts, a writer queues for the lease.
const OPTIMISM: usize = 2;

/// A place in the queue for a cell's lease. A commit gives way to every lease with a lower one.
type Ticket = i64;

/// A draft that is ready to be written.
struct Prepared {
    view: View,
    batch: Batch,
    /// Unless it changes nothing: what writes the commit, the commit, and whether it is folded at once.
    change: Option<(Work, Arc<Commit>, bool)>,
}

impl Store {
    /// The cell at its newest revision. One that was never written is empty, at revision 0.
    ///
    /// What has expired is first removed by a commit, so that a revision alone decides what a read sees.
    pub fn view(&self, scope: &Scope) -> Result<View> {
        self.shared.view(scope)
    }

    /// Commits a draft and its batch, and gives the cell afterwards. A draft that changes nothing makes no revision.
    ///
    /// It is a [`Error::Conflict`] if the cell has moved on, or if a starved writer has the lease.
    pub fn commit(&self, draft: Draft) -> Result<View> {
        self.shared.commit(draft, Ticket::MAX).inspect(|view| self.tend(&view.state))
    }

    /// Commits the drafts of several cells, all or none, and gives each cell afterwards.
    pub fn commit_all(&self, drafts: Vec<Draft>) -> Result<Vec<View>> {
        let (mut batch, mut works, mut pending) = (Batch::default(), Vec::new(), Vec::new());
        for draft in drafts {
            let Prepared { view, batch: own, change } = self.shared.prepare(draft, Ticket::MAX)?;
            batch.extend(own);
            let change = change.map(|(work, commit, folds)| {
                works.push((self.shared.order_of(&view.state), work));
                (commit, folds)
            });
            pending.push((view, change));
        }
        // Processes must take their locks in one order.
        works.sort_by_key(|(order, _)| *order);
        let order = works.first().map_or(crate::master::HOME, |(order, _)| *order);
        let work: Work = Box::new(move |sql| works.iter().try_for_each(|(_, work)| work(sql)));
        self.shared.submit(batch.into_job(&self.shared.key, Order::Cell(order), Some(work))?)?;
        let after = |(view, change): (View, Option<(Arc<Commit>, bool)>)| match change {
            Some((commit, folds)) => self.shared.publish(&view.state, &commit, folds),
            None => view,
        };
        Ok(pending.into_iter().map(after).inspect(|view| self.tend(&view.state)).collect())
    }

    /// As [`Self::commit`], for the holder of the lease.
    pub fn commit_leased(&self, draft: Draft, lease: &Lease) -> Result<View> {
        let revision = draft.view.revision();
        let view = self.shared.commit(draft, lease.ticket)?;
        if view.revision() > revision {
            lease.mark_ended();
        }
        self.tend(&view.state);
        Ok(view)
    }

    /// Drafts a change and commits it, again and again until no other writer came between.
    pub fn write<T, E: From<Error>>(
        &self,
        scope: &Scope,
        mut change: impl FnMut(&mut Draft) -> Result<T, E>,
    ) -> Result<(T, View), E> {
        let _turn = self.shared.turns.take(scope);
        for attempt in 0.. {
            let lease = (attempt >= OPTIMISM).then(|| self.lease(scope)).transpose()?;
            let mut draft = self.view(scope)?.draft();
            let value = change(&mut draft)?;
            match if let Some(lease) = &lease { self.commit_leased(draft, lease) } else { self.commit(draft) }
            {
                Err(Error::Conflict) if attempt < OPTIMISM + 8 => {}
                outcome => return Ok((value, outcome?)),
            }
        }
        Err(Error::Conflict.into())
    }

    fn tend(&self, state: &Arc<State>) {
        if state.exceeds(LONG_TAIL, 0) {
            self.fold_soon(state);
        }
        self.after_write();
    }
}

impl State {
    fn exceeds(&self, (commits, size): (u64, usize), more: usize) -> bool {
        self.revision.saturating_sub(self.base) >= commits || self.tail_size + more >= size
    }
}

impl Shared {
    pub(crate) fn view(self: &Arc<Self>, scope: &Scope) -> Result<View> {
        loop {
            let (view, time) = (View { shared: self.clone(), state: self.head(scope)? }, now());
            if view.next_expiry().is_none_or(|expires| expires > time) {
                return Ok(view);
            }
            let mut draft = view.draft();
            // A reader never waits for a lease.
            match draft.expire(time).and_then(|()| self.commit(draft, Ticket::MIN)) {
                Err(Error::Conflict | Error::Dropped) => {}
                outcome => return outcome,
            }
        }
    }

    fn commit(self: &Arc<Self>, draft: Draft, ticket: Ticket) -> Result<View> {
        let Prepared { view, batch, change } = self.prepare(draft, ticket)?;
        let Some((work, commit, folds)) = change else { return self.apply(batch).map(|()| view) };
        self.submit(batch.into_job(&self.key, Order::Cell(self.order_of(&view.state)), Some(work))?)?;
        Ok(self.publish(&view.state, &commit, folds))
    }

    /// A commit's place in its group. New cells go first and by name, since each process draws its own id for one.
    fn order_of(&self, state: &State) -> i64 {
        let by_name = || (u128::from_be_bytes(state.cell.scope.name(&self.key)) as i64) | i64::MIN;
        if state.revision == 0 { by_name() } else { state.cell.id }
    }

    fn prepare(self: &Arc<Self>, mut draft: Draft, ticket: Ticket) -> Result<Prepared> {
        let commit = draft.finish()?;
        let Draft { view, mut batch, .. } = draft;
        let Some(commit) = commit else {
            if view.id().is_none() {
                batch.disown(view.cell().id);
            }
            return Ok(Prepared { view, batch, change: None });
        };
        let (sizes, quota) = (commit.headers.map(|header| header.bytes), self.options.quota);
        if sizes[1] > quota.max(sizes[0]) {
            return Err(Error::Quota { size: sizes[1], quota });
        }
        let (commit, state) = (Arc::new(commit), &view.state);
        let folds = state.exceeds(LONGEST_TAIL, commit.size());
        let work = self.work_of(state.clone(), commit.clone(), ticket, folds)?;
        Ok(Prepared { view, batch, change: Some((work, commit, folds)) })
    }

    /// The cell after a commit that is on disk, which others may now see.
    fn publish(self: &Arc<Self>, state: &State, commit: &Commit, folds: bool) -> View {
        let state = Arc::new(if folds {
            // The commit is durable, so a failure here must not read as if it were not.
            let loaded = self.database.with(|sql| State::load(sql, &state.cell, commit.revision, None));
            loaded.unwrap_or_else(|_| state.after(commit))
        } else {
            state.after(commit)
        });
        self.heads.remember(&state);
        let alarms = state.cell.has_rung.load(Relaxed).then_some(ALARMS);
        self.watchers.tell(News::Of(alarms.into_iter().chain([state.cell.scope.name(&self.key)]).collect()));
        View { shared: self.clone(), state }
    }

    fn work_of(
        self: &Arc<Self>,
        state: Arc<State>,
        commit: Arc<Commit>,
        ticket: Ticket,
        folds: bool,
    ) -> Result<Work> {
        let document = match folds {
            true => state.cell.seal(Kind::Commit, commit.revision, commit.time, &commit.without_bulk())?,
            false => state.cell.seal(Kind::Commit, commit.revision, commit.time, &commit)?,
        };
        let (shared, name) = (self.clone(), state.cell.scope.name(&self.key));
        Ok(Box::new(move |sql| {
            if state.revision == 0 {
                shared.create(sql, &state, commit.time)?;
            }
            let advance = "UPDATE cells SET revision = revision + 1, history = history + ?3, expires = ?4,
                alarm = CASE WHEN armed = 1 AND alarm > ?7 THEN ?7 ELSE alarm END
                WHERE id = ?1 AND revision = ?2
                AND NOT EXISTS (SELECT 1 FROM leases l WHERE l.name = ?5 AND l.ticket < ?6 AND l.expires > ?7)
                RETURNING armed";
            let expires = commit.headers[1].expires.unwrap_or(Time::MAX);
            let row = params![state.cell.id, state.revision, document.size(), expires, &name, ticket, now()];
            let rings = sql.one(advance, row)?.ok_or(Error::Conflict)?.int(0) == ARMED;
            state.cell.has_rung.store(rings, Relaxed);
            if rings {
                sql.announce(ALARMS);
            }
            state.cell.insert(sql, &document)?;
            sql.announce(name);
            if ![Ticket::MIN, Ticket::MAX].contains(&ticket) {
                super::lease::end(sql, &name, ticket)?;
            }
            if folds { state.fold(sql, Some(&commit)) } else { Ok(()) }
        }))
    }

    /// Does nothing if the name is taken, and the commit that follows is then a conflict.
    fn create(&self, sql: &mut dyn Connection, state: &State, time: Time) -> Result<()> {
        let cell = &state.cell;
        let (owner, name) = (cell.scope.owner(&self.key), cell.scope.name(&self.key));
        let wrapped = self.master.hold(sql)?.wrap(cell.id, &cell.key);
        let scope = self.key.seal(&name, postcard::to_stdvec(&cell.scope)?);
        let insert =
            "INSERT INTO cells VALUES (?1, ?2, ?3, ?4, ?5, 0, 0, 0, 0, ?6, 0, ?7, 0) ON CONFLICT DO NOTHING";
        sql.post(insert, params![cell.id, &owner, &name, &wrapped, &scope, time, Time::MAX])
    }
}

impl State {
    fn after(&self, commit: &Commit) -> Self {
        let mut next = self.clone();
        next.redo(commit);
        next
    }
}

impl Commit {
    /// What history keeps of a commit that is folded at once: the pages hold its bulk, so it is not written twice.
    fn without_bulk(&self) -> Self {
        let slim = |change: &Change| match change.appended.size() > LONG_TAIL.1 {
            true => Change { appended: Arc::default(), is_partial: true, ..change.clone() },
            false => change.clone(),
        };
        Self { changes: self.changes.iter().map(slim).collect(), settings: self.settings.clone(), ..*self }
    }
}

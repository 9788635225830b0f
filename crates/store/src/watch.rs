//! Waiting for a cell to change.
//!
//! News only wakes a waiter, who then looks at the cell. So news that is lost delays a change and never hides it.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::seal::{Name, random_id};
use crate::sql::{News, fence, params};
use crate::{Error, Result, Scope, Shared, Store, lock};

/// The watched cells are looked at this often without news.
const SILENCE: Duration = Duration::from_secs(5);
const RECONNECTION: Duration = Duration::from_millis(250);
/// After looking at every watched cell, the listener rests for this many times as long.
const REST: u32 = 9;

#[derive(Default)]
pub struct Watchers(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    by_name: HashMap<Name, Watched>,
    has_listener: bool,
    /// Whether the listener last found the store closed by a move.
    has_moved: bool,
}

#[derive(Default)]
struct Watched {
    /// With the name, it finds the cell. What is no cell has none.
    owner: Option<Name>,
    /// The id and the revision that the listener last found.
    head: Option<(i64, i64)>,
    waiters: HashMap<i64, Box<dyn Fn() + Send>>,
}

impl Watched {
    fn wake(&self) {
        self.waiters.values().for_each(|wake| wake());
    }
}

impl Watchers {
    pub fn tell(&self, news: News) {
        let by_name = &lock(&self.0).by_name;
        match news {
            News::Any => by_name.values().for_each(Watched::wake),
            News::Of(names) => names.iter().filter_map(|name| by_name.get(name)).for_each(Watched::wake),
        }
    }

    /// Once this says no, the listener must end.
    fn need_listener(&self) -> bool {
        let mut waiting = lock(&self.0);
        waiting.has_listener = !waiting.by_name.is_empty();
        waiting.has_listener
    }
}

/// News comes for as long as this is kept.
pub struct Subscription(Arc<Shared>, Name, i64);

impl Drop for Subscription {
    fn drop(&mut self) {
        let by_name = &mut lock(&self.0.watchers.0).by_name;
        let leave = |it: &mut Watched| it.waiters.remove(&self.2).is_some() && it.waiters.is_empty();
        if by_name.get_mut(&self.1).is_some_and(leave) {
            by_name.remove(&self.1);
        }
    }
}

impl Store {
    /// Calls `wake` whenever any process may have changed the cell. Neither this nor `wake` may block.
    ///
    /// An expiry is no news until someone looks: see [`View::next_expiry`](crate::View::next_expiry).
    pub fn subscribe(&self, scope: &Scope, wake: impl Fn() + Send + 'static) -> Subscription {
        let key = &self.shared.key;
        self.subscribe_to(Some(scope.owner(key)), scope.name(key), Box::new(wake))
    }

    /// For a waiter that was woken and finds no change: fails if none will come, since the store has been moved.
    pub fn check_unmoved(&self) -> Result<()> {
        let has_moved = lock(&self.shared.watchers.0).has_moved;
        // It may have been opened again since.
        if has_moved { self.shared.database.with(fence::check) } else { Ok(()) }
    }

    pub(crate) fn subscribe_to(
        &self,
        owner: Option<Name>,
        name: Name,
        wake: Box<dyn Fn() + Send>,
    ) -> Subscription {
        let (shared, id) = (self.shared.clone(), random_id());
        let mut waiting = lock(&self.shared.watchers.0);
        let watched = waiting.by_name.entry(name).or_insert_with(|| Watched { owner, ..Watched::default() });
        watched.waiters.insert(id, wake);
        if !waiting.has_listener {
            let spawned = std::thread::Builder::new().name("listener".into()).spawn(move || listen(&shared));
            waiting.has_listener = spawned.is_ok();
        }
        Subscription(self.shared.clone(), name, id)
    }
}

/// Passes on what other processes announce, over a connection of its own.
fn listen(shared: &Arc<Shared>) {
    let (mut kept, mut surveyed) = (None, Instant::now());
    while shared.watchers.need_listener() {
        let connection = kept.take().map_or_else(|| shared.database.connect(), Ok);
        let Ok((news, sql)) = connection.and_then(|mut sql| Ok((sql.listen()?, sql))) else {
            std::thread::sleep(RECONNECTION);
            continue;
        };
        kept = Some(sql);
        let is_vague = matches!(news, News::Any);
        if !is_vague {
            shared.watchers.tell(news);
        }
        if is_vague || surveyed.elapsed() > SILENCE {
            surveyed = Instant::now();
            survey(shared);
            if is_vague {
                std::thread::sleep((surveyed.elapsed() * REST).min(RECONNECTION));
            }
        }
    }
}

/// Finds out which watched cells have changed, so that a write to one does not wake the waiters of all.
fn survey(shared: &Shared) {
    let has_moved = matches!(shared.database.with(fence::check), Err(Error::Moved(_)));
    lock(&shared.watchers.0).has_moved = has_moved;
    if has_moved {
        return shared.watchers.tell(News::Any);
    }
    let places: Vec<_> =
        lock(&shared.watchers.0).by_name.iter().map(|(name, it)| (it.owner, *name)).collect();
    for (owner, name) in places {
        let select = "SELECT id, revision FROM cells WHERE owner = ?1 AND name = ?2";
        let row = owner.and_then(|owner| shared.database.one(select, params![&owner, &name]).ok());
        let head = row.map(Option::unwrap_or_default).map(|row| (row.int(0), row.int(1)));
        if let Some(watched) = lock(&shared.watchers.0).by_name.get_mut(&name)
            && (std::mem::replace(&mut watched.head, head) != head || head.is_none())
        {
            watched.wake();
        }
    }
}

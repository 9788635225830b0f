//! Waiting for a cell to change.
//!
//! News only wakes a waiter, who then looks at the cell. So news that is lost delays a change and never hides it.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use crate::seal::{Name, random_id};
use crate::sql::News;
use crate::{Error, Result, Shared, Store, View, lock, now};

/// A waiter looks this often without news.
const SILENCE: Duration = Duration::from_secs(5);
const RECONNECTION: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Watchers(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    by_cell: HashMap<Name, HashMap<i64, SyncSender<()>>>,
    has_listener: bool,
}

impl Watchers {
    pub fn tell(&self, news: News) {
        let waiting = lock(&self.0);
        // A waiter whose channel is full has news already.
        let wake = |waiter: &SyncSender<()>| _ = waiter.try_send(());
        match news {
            News::Any => waiting.by_cell.values().flat_map(HashMap::values).for_each(wake),
            News::Of(cells) => {
                cells
                    .iter()
                    .filter_map(|cell| waiting.by_cell.get(cell))
                    .flat_map(HashMap::values)
                    .for_each(wake);
            }
        }
    }

    /// Once this says no, the listener must end.
    fn need_listener(&self) -> bool {
        let mut waiting = lock(&self.0);
        waiting.has_listener = !waiting.by_cell.is_empty();
        waiting.has_listener
    }
}

/// One waiter's entry, for as long as it waits.
struct Entry<'a>(&'a Watchers, Name, i64);

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let by_cell = &mut lock(&self.0.0).by_cell;
        if by_cell
            .get_mut(&self.1)
            .is_some_and(|waiters| waiters.remove(&self.2).is_some() && waiters.is_empty())
        {
            by_cell.remove(&self.1);
        }
    }
}

impl Store {
    /// Gives the cell once it is no longer as in `seen`, whichever process or expiry changed it, or after `patience`.
    pub fn wait(&self, seen: &View, patience: Duration) -> Result<View> {
        let (shared, (sender, woken), start) = (&self.shared, sync_channel(1), Instant::now());
        let entry = Entry(&shared.watchers, seen.scope().name(&shared.key), random_id());
        {
            let mut waiting = lock(&shared.watchers.0);
            waiting.by_cell.entry(entry.1).or_default().insert(entry.2, sender);
            if !waiting.has_listener {
                let shared = shared.clone();
                let spawned =
                    std::thread::Builder::new().name("listener".into()).spawn(move || listen(&shared));
                waiting.has_listener = spawned.is_ok();
            }
        }
        loop {
            let left = patience.saturating_sub(start.elapsed());
            let pause = match self.view(seen.scope()) {
                Ok(view)
                    if left.is_zero() || (view.id(), view.revision()) != (seen.id(), seen.revision()) =>
                {
                    return Ok(view);
                }
                Ok(view) => view
                    .next_expiry()
                    .map_or(SILENCE, |time| Duration::from_micros((time - now()).max(0) as u64)),
                Err(Error::Unreachable(_)) if !left.is_zero() => RECONNECTION,
                Err(error) => return Err(error),
            };
            let _ = woken.recv_timeout(pause.min(SILENCE).min(left));
        }
    }
}

/// Passes on what other processes announce, over a connection of its own.
fn listen(shared: &Arc<Shared>) {
    let mut kept = None;
    while shared.watchers.need_listener() {
        let connection = kept.take().map_or_else(|| shared.database.connect(), Ok);
        match connection.and_then(|mut sql| Ok((sql.listen()?, sql))) {
            Ok((news, sql)) => {
                shared.watchers.tell(news);
                kept = Some(sql);
            }
            Err(_) => std::thread::sleep(RECONNECTION),
        }
    }
}

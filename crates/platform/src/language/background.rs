//! The thread that embeds what was written, so that no write waits for a model.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use cells_store::{Scope, Time, now};

use super::indexes::Indexes;
use super::lock;

const PAUSE: Duration = Duration::from_millis(500);
/// How long after a write begins its commit is looked for, in microseconds.
const WATCH: Time = 120_000_000;

/// The cells that may have something to embed.
pub(super) struct Backlog {
    started: Once,
    /// Whether the thread runs and has a model.
    is_served: AtomicBool,
    cells: Mutex<HashMap<Scope, Watched>>,
}

#[derive(Clone, Copy)]
struct Watched {
    touched: Time,
    /// A commit after this time has yet to be embedded.
    done_until: Time,
}

impl Default for Backlog {
    fn default() -> Self {
        Self { started: Once::new(), is_served: false.into(), cells: Mutex::default() }
    }
}

impl Backlog {
    pub fn touch(&self, scope: impl FnOnce() -> Scope) {
        if self.is_served.load(Relaxed) {
            let (scope, touched) = (scope(), now());
            lock(&self.cells).entry(scope).or_insert(Watched { touched, done_until: touched - 1 }).touched =
                touched;
        }
    }

    /// Asks for all that a cell lacks, however old, and says whether that will be seen to.
    pub fn want(&self, scope: &Scope) -> bool {
        let is_served = self.is_served.load(Relaxed);
        if is_served {
            lock(&self.cells).insert(scope.clone(), Watched { touched: now(), done_until: Time::MIN });
        }
        is_served
    }
}

pub(super) fn start(indexes: &Arc<Indexes>) {
    indexes.backlog.started.call_once(|| {
        indexes.backlog.is_served.store(indexes.embedder.is_set(), Relaxed);
        let indexes = Arc::downgrade(indexes);
        std::thread::spawn(move || {
            while let Some(is_busy) = indexes.upgrade().map(|indexes| round(&indexes)) {
                if !is_busy {
                    std::thread::sleep(PAUSE);
                }
            }
        });
    });
}

/// Gives each cell one batch, and says whether any has more.
fn round(indexes: &Indexes) -> bool {
    let (backlog, mut is_busy) = (&indexes.backlog, false);
    backlog.is_served.store(indexes.embedder.is_set(), Relaxed);
    indexes.drop_idle();
    let cells = lock(&backlog.cells).clone();
    for (scope, watched) in cells {
        let written = indexes.store.view(&scope).map_or(Time::MIN, |view| view.time());
        // A failure shows in the next search, which also asks for another try.
        if written > watched.done_until && indexes.embed_some(&scope).is_ok_and(|left| left > 0) {
            is_busy = true;
            continue;
        }
        let mut cells = lock(&backlog.cells);
        match cells.get_mut(&scope) {
            Some(watched) if now() - watched.touched < WATCH => {
                watched.done_until = watched.done_until.max(written)
            }
            _ => drop(cells.remove(&scope)),
        }
    }
    is_busy
}

//! Reads of one cell that arrive together are answered together, by a few threads in place of one each.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use cells_platform::{Budget, Caller, Cancel, Read, Result};
use serde_json::Value;
use tokio::sync::oneshot;

use super::app::CancelOnDrop;
use super::reply::discreet;
use super::{App, lock};

/// The parameter that names the cell, then its value, a user and a gateway.
type Place = (&'static str, [String; 3]);

pub(super) struct Queues {
    each: Mutex<HashMap<Place, Queue>>,
    /// For one cell. While one waits for the disk, another works.
    most_threads: usize,
}

#[derive(Default)]
struct Queue {
    /// The cell's calls that are under way, here or alone.
    present: usize,
    threads: usize,
    waiting: VecDeque<(Read, Answer)>,
    /// How many more calls go alone at once, since the last that were tried together were not reads.
    bypass: usize,
}

/// Takes the reply, or nothing if the call must be made alone.
type Answer = Box<dyn FnOnce(Option<Result<Value>>) + Send>;

/// Counts a call as under way until it is dropped.
pub(crate) struct Presence<'a> {
    app: &'a App,
    caller: &'a Caller,
    tool: &'static str,
    place: Place,
    has_company: bool,
}

impl Queues {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { each: Mutex::default(), most_threads: cores.div_ceil(2) + 1 }
    }

    /// Changes a cell's queue, and forgets it if it is then unused.
    fn change<T>(&self, place: &Place, change: impl FnOnce(&mut Queue) -> T) -> T {
        let mut each = lock(&self.each);
        let queue = each.get_mut(place).expect("a queue lasts as long as its calls and threads");
        let outcome = change(queue);
        if queue.present + queue.threads == 0 {
            each.remove(place);
        }
        outcome
    }
}

impl Drop for Presence<'_> {
    fn drop(&mut self) {
        self.app.queues.change(&self.place, |queue| queue.present -= 1);
    }
}

impl Presence<'_> {
    /// Gives the reply as `write` makes it, or `turn` back if the call must be made alone.
    pub async fn read_together<T: Send + 'static, Turn: Send + 'static>(
        &self,
        budget: Budget,
        arguments: &Arc<Value>,
        turn: Turn,
        write: fn(Value) -> T,
    ) -> Result<Result<T>, Option<Turn>> {
        let Self { app, caller, tool, ref place, has_company } = *self;
        if !has_company || app.abort.is_cancelled() {
            return Err(Some(turn));
        }
        let caller = Caller { cancel: Cancel::default(), ..caller.clone() };
        let (guard, (sender, reply)) = (CancelOnDrop::new(&caller), oneshot::channel());
        let read = Read { caller, budget, tool, arguments: arguments.clone() };
        let answer: Answer = Box::new(move |reply| {
            drop(sender.send(reply.map(|reply| reply.map(write).map_err(discreet)).ok_or(Some(turn))));
        });
        let needs_thread = app.queues.change(place, |queue| {
            queue.waiting.push_back((read, answer));
            let needs_thread = queue.threads < app.queues.most_threads;
            queue.threads += usize::from(needs_thread);
            needs_thread
        });
        if needs_thread {
            let (app, place) = (app.clone(), place.clone());
            tokio::task::spawn_blocking(move || app.answer_waiting(&place));
        }
        guard.until(&app.abort, reply).await.unwrap_or(Err(None))
    }
}

impl App {
    /// For a call of a tool that runs a goal.
    pub(crate) fn enter<'a>(
        &'a self,
        caller: &'a Caller,
        tool: &'static str,
        arguments: &Value,
    ) -> Presence<'a> {
        let (parameter, target) = Read::target(tool, arguments);
        let place = (parameter, [target, &caller.user, &caller.gateway].map(String::from));
        let mut each = lock(&self.queues.each);
        let queue = match each.get_mut(&place) {
            Some(queue) => queue,
            None => each.entry(place.clone()).or_default(),
        };
        let has_company = queue.present > 0 && queue.bypass == 0;
        (queue.present, queue.bypass) = (queue.present + 1, queue.bypass.saturating_sub(1));
        Presence { app: self, caller, tool, place, has_company }
    }

    fn answer_waiting(&self, place: &Place) {
        let mut were_reads = true;
        loop {
            let (reads, answers): (Vec<_>, Vec<_>) = self.queues.change(place, |queue| {
                queue.bypass = if were_reads { queue.bypass } else { Read::MOST };
                queue.threads -= usize::from(queue.waiting.is_empty());
                queue.waiting.drain(..queue.waiting.len().min(Read::MOST)).unzip()
            });
            if reads.is_empty() {
                return;
            }
            let work = || {
                let replies = self.platform.read_together(reads);
                were_reads = replies.iter().any(Option::is_some);
                answers.into_iter().zip(replies).for_each(|(answer, reply)| answer(reply));
            };
            // After a panic, each call that is left goes alone, and the one that caused it reports it.
            drop(catch_unwind(AssertUnwindSafe(work)));
        }
    }
}

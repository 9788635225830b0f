//! The writers of one cell in one process take turns, since all but one of them would only lose the compare-and-set.
//!
//! A turn only saves work. No writer waits long behind a slow one: it goes ahead without.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::{Thread, current, park_timeout};
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::Scope;
use crate::lock;

/// How long one writer may keep the others waiting.
const PATIENCE: Duration = Duration::from_millis(40);

#[derive(Default)]
pub struct Turns(Mutex<HashMap<Scope, Line>>);

/// The first has the turn.
struct Line {
    writers: VecDeque<Thread>,
    since: Instant,
}

/// A place in a line, which is left when this is dropped.
pub struct Turn<'a>(&'a Turns, &'a Scope);

impl Turns {
    pub fn take<'a>(&'a self, scope: &'a Scope) -> Turn<'a> {
        let (me, mut lines) = (current(), lock(&self.0));
        let new = || Line { writers: VecDeque::new(), since: Instant::now() };
        lines.entry(scope.clone()).or_insert_with(new).writers.push_back(me.clone());
        loop {
            let line = &lines[scope];
            match PATIENCE.checked_sub(line.since.elapsed()) {
                Some(left) if line.writers[0].id() != me.id() => {
                    drop(lines);
                    park_timeout(left);
                    lines = lock(&self.0);
                }
                _ => return Turn(self, scope),
            }
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let (turns, scope, me) = (self.0, self.1, current().id());
        let mut lines = lock(&turns.0);
        let Some(line) = lines.get_mut(scope) else { return };
        let place = line.writers.iter().rposition(|writer| writer.id() == me);
        place.and_then(|place| line.writers.remove(place));
        match line.writers.front() {
            None => drop(lines.remove(scope)),
            Some(next) if place == Some(0) => {
                line.since = Instant::now();
                next.unpark();
            }
            Some(_) => (),
        }
    }
}

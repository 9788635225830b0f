//! Finding the cells whose alarms are due, and giving each a thread for one visit.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{Builder, JoinHandle, ScopedJoinHandle};
use std::time::{Duration, Instant};

use cells_gateway::{Cancel, Code, Error, Result};
use cells_store::{Alarm, Scope, now};

use super::until;
use super::visit::visit;
use crate::Platform;

/// How many cells are visited at once, and how many of one owner's.
const VISITS: (usize, usize) = (16, 4);
/// How often claims are renewed, and the alarms read with no news: another server may have died.
const BEAT: Duration = Duration::from_secs(1);

/// Runs the triggers and schedules of a whole store, beside any other runners, until it is dropped.
pub struct Runner {
    stop: Cancel,
    wake: SyncSender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Runner {
    /// `report` hears of the store's failures, after which the work is tried again.
    pub fn start(platform: Arc<Platform>, report: impl Fn(&Error) + Send + Sync + 'static) -> Result<Self> {
        let ((wake, woken), stop) = (sync_channel(1), Cancel::default());
        let (waker, stopped) = (wake.clone(), stop.clone());
        let thread = Builder::new().name("alarms".into()).spawn(move || {
            run(&platform, &stopped, (&waker, &woken), &report);
        });
        Ok(Self { stop, wake, thread: Some(thread.map_err(no_thread)?) })
    }
}

impl Drop for Runner {
    /// Cancels the actions under way, and waits for them.
    fn drop(&mut self) {
        self.stop.cancel();
        let _ = self.wake.try_send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

fn no_thread(cause: std::io::Error) -> Error {
    Error::new(Code::Io, format!("cannot start a thread: {cause}"))
}

struct Visitor<'scope> {
    alarm: Alarm,
    renewed: Instant,
    /// Set before the visitor's last wake, which `is_finished` would not be.
    has_ended: Cancel,
    thread: ScopedJoinHandle<'scope, ()>,
}

fn run(
    platform: &Platform,
    stop: &Cancel,
    (wake, woken): (&SyncSender<()>, &Receiver<()>),
    report: &(dyn Fn(&Error) + Sync),
) {
    let (store, waker) = (platform.store(), wake.clone());
    let _subscription = store.subscribe_to_alarms(move || _ = waker.try_send(()));
    std::thread::scope(|threads| {
        let mut busy = HashMap::<i64, Visitor<'_>>::new();
        // Starts the visits that are due, and gives how long it is until the next.
        let mut dispatch = || -> Result<Duration> {
            // Joining takes a visitor's panic, which would otherwise end the runner with it.
            let ended =
                |_: &i64, it: &mut Visitor<'_>| it.has_ended.is_cancelled() || it.thread.is_finished();
            busy.extract_if(ended).for_each(|(_, visitor)| _ = visitor.thread.join());
            for visitor in busy.values_mut().filter(|visitor| visitor.renewed.elapsed() >= BEAT) {
                visitor.renewed = Instant::now();
                store.renew(&visitor.alarm)?;
            }
            let scopes = busy.values().map(|visitor| &visitor.alarm.scope);
            let full: Vec<&Scope> = scopes.filter(|scope| is_full(&busy, scope)).collect();
            for alarm in store.alarms(&full, VISITS.0 + 1)? {
                if busy.len() >= VISITS.0 {
                    break;
                } else if alarm.due > now() {
                    return Ok(until(alarm.due));
                } else if busy.contains_key(&alarm.cell) {
                    continue;
                } else if is_full(&busy, &alarm.scope) {
                    return Ok(Duration::ZERO);
                }
                let has_ended = Cancel::default();
                let (own, end) = (alarm.clone(), has_ended.clone());
                let thread = Builder::new().name("visit".into()).spawn_scoped(threads, move || {
                    if let Err(error) = attend(platform, &own, stop) {
                        report(&error);
                        std::thread::sleep(BEAT);
                    }
                    end.cancel();
                    let _ = wake.try_send(());
                });
                let thread = thread.map_err(no_thread)?;
                busy.insert(alarm.cell, Visitor { alarm, renewed: Instant::now(), has_ended, thread });
            }
            Ok(BEAT)
        };
        while !stop.is_cancelled() {
            let pause = dispatch().inspect_err(report).unwrap_or(BEAT);
            let _ = woken.recv_timeout(pause.min(BEAT));
        }
    });
}

/// Whether the owner of a cell has as many visits as one may.
fn is_full(busy: &HashMap<i64, Visitor<'_>>, scope: &Scope) -> bool {
    let scopes = busy.values().map(|visitor| &visitor.alarm.scope);
    scopes.filter(|other| (&other.user, &other.gateway) == (&scope.user, &scope.gateway)).count() >= VISITS.1
}

/// After an error the claim lapses, and the cell is due again.
fn attend(platform: &Platform, alarm: &Alarm, stop: &Cancel) -> Result<()> {
    if platform.store().claim(alarm)? {
        let (next, until_changed) = visit(platform, &alarm.scope, stop)?;
        platform.store().release(alarm, next, until_changed.as_ref())?;
    }
    Ok(())
}

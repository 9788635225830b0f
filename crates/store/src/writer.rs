//! Group commit: all the writes that wait at one moment share a transaction, and so a sync.
//!
//! There is no thread. One waiting caller leads: it writes for all, and hands the lead to the next.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::records::{Appendix, Chain};
use crate::sql::{Connection, Purpose, params};
use crate::{Error, Result, Shared, lock};

/// How often a transaction is tried that meets a lock. A group that deadlocks is split instead.
const ATTEMPTS: usize = 3;

/// Runs inside the transaction, perhaps more than once. If it fails, nothing that it wrote stays.
pub type Work = Box<dyn Fn(&mut dyn Connection) -> Result<()> + Send>;

/// Jobs run in this order, so that processes take their locks in the same one: cells first, as a commit does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Cell(i64),
    /// Locks no cell, but may write records about this one.
    Records(Option<i64>),
}

pub struct Job {
    pub order: Order,
    pub work: Option<Work>,
    /// Written if the work succeeds, together with those of the other jobs.
    pub appendix: Appendix,
}

enum Signal {
    Done(Result<()>),
    Lead,
}

#[derive(Default)]
pub struct Writer {
    queue: Mutex<Queue>,
    chain: Mutex<Option<Chain>>,
    /// The commits since the database was last tidied.
    pub untidied: AtomicU32,
}

#[derive(Default)]
struct Queue {
    waiting: Vec<(Job, SyncSender<Signal>)>,
    has_leader: bool,
}

impl Shared {
    /// Runs `work` atomically and durably.
    pub(crate) fn transact(
        &self,
        order: i64,
        work: impl Fn(&mut dyn Connection) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.submit(Job {
            order: Order::Cell(order),
            work: Some(Box::new(work)),
            appendix: Appendix::default(),
        })
    }

    /// Returns once the job is on disk, or has failed.
    pub(crate) fn submit(&self, job: Job) -> Result<()> {
        self.submit_each(vec![job]).remove(0)
    }

    /// The same for several jobs, which succeed or fail each by itself.
    pub(crate) fn submit_each(&self, jobs: Vec<Job>) -> Vec<Result<()>> {
        let (senders, signals): (Vec<_>, Vec<_>) = jobs.iter().map(|_| sync_channel(1)).unzip();
        let mut queue = lock(&self.writer.queue);
        queue.waiting.extend(jobs.into_iter().zip(senders));
        let leads = !signals.is_empty() && !std::mem::replace(&mut queue.has_leader, true);
        drop(queue);
        if leads {
            self.lead();
        }
        // They are all in one group, so only the first can be asked to lead.
        let outcome = |signals: Receiver<Signal>| loop {
            match signals.recv().expect("every job is answered") {
                Signal::Done(outcome) => return outcome,
                Signal::Lead => self.lead(),
            }
        };
        signals.into_iter().map(outcome).collect()
    }

    fn lead(&self) {
        let mut group = std::mem::take(&mut lock(&self.writer.queue).waiting);
        group.sort_by_key(|(job, _)| job.order);
        let (jobs, senders): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let outcomes = self.outcomes(&jobs);
        // A caller waits for its signal, so no send fails. Those answered now may still join the next group.
        for (sender, outcome) in senders.iter().zip(outcomes) {
            let _ = sender.send(Signal::Done(outcome));
        }
        let mut queue = lock(&self.writer.queue);
        queue.has_leader = queue.waiting.first().is_some_and(|(_, next)| next.send(Signal::Lead).is_ok());
    }

    fn outcomes(&self, jobs: &[Job]) -> Vec<Result<()>> {
        match catch_unwind(AssertUnwindSafe(|| self.write_group(jobs))) {
            Ok(Ok(outcomes)) => outcomes,
            // The same group would meet the same locks again.
            Ok(Err(Error::Deadlock)) if jobs.len() > 1 => {
                jobs.chunks(1).flat_map(|job| self.outcomes(job)).collect()
            }
            Ok(Err(error)) => vec![Err(error); jobs.len()],
            Err(_) => vec![Err(Error::Failed("a write panicked".into())); jobs.len()],
        }
    }

    fn write_group(&self, jobs: &[Job]) -> Result<Vec<Result<()>>> {
        let mut kept = lock(&self.writer.chain);
        let before = *kept.get_or_insert_with(Chain::new);
        // Jobs seldom fail, so the first attempt does without a savepoint for each.
        let (mut attempts, mut apart) = (0, false);
        let written = loop {
            let outcome = self.database.with(|sql| {
                sql.transaction(Purpose::Write, |sql| {
                    Appendix::hold(sql, jobs.iter().map(|job| &job.appendix))?;
                    let outcomes = jobs.iter().map(|job| run(sql, job, apart));
                    let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
                    let done = jobs.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_ok());
                    let mut chain = before;
                    Appendix::write(sql, &self.key, &mut chain, done.map(|(job, _)| &job.appendix))?;
                    Ok((outcomes, chain))
                })
            });
            match &outcome {
                Err(Error::Deadlock) if jobs.len() > 1 => break outcome,
                Err(Error::Busy | Error::Deadlock) if attempts + 1 < ATTEMPTS => attempts += 1,
                Err(Error::OutcomeUnknown(_)) => break outcome,
                Err(error) if !apart && jobs.len() > 1 && !error.ends_transaction() => apart = true,
                _ => break outcome,
            }
        };
        self.writer.untidied.fetch_add(1, Ordering::Relaxed);
        // Where it is not certain what was written, the chain must not go on.
        *kept = match &written {
            Ok((_, chain)) => Some(*chain),
            Err(Error::OutcomeUnknown(_) | Error::Failed(_)) => None,
            Err(_) => Some(before),
        };
        written.map(|(outcomes, _)| outcomes)
    }
}

/// The outer error ends the transaction, and the inner one only this job.
fn run(sql: &mut dyn Connection, job: &Job, apart: bool) -> Result<Result<()>> {
    let Some(work) = &job.work else { return Ok(Ok(())) };
    if !apart {
        return work(sql).map(Ok);
    }
    sql.post("SAVEPOINT job", params![])?;
    let outcome = work(sql);
    match outcome {
        Err(error) if error.ends_transaction() => return Err(error),
        Err(_) => sql.post("ROLLBACK TO job", params![])?,
        Ok(()) => (),
    }
    sql.post("RELEASE job", params![]).map(|()| outcome)
}

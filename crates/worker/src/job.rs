//! Running one job on either tier: its answers, its clock, and its questions to the host.

use std::io;
use std::time::{Duration, Instant};

use cells_engine::{Event, Report, Request};
use cells_syntax::Term;

use crate::protocol::{BLOCK, Done, Edit, End, Job, Notice, Order};
use crate::serve::{Host, out_of_turn};

/// How long a job may keep others in the same pipeline waiting.
const SHARED_TIME: Duration = Duration::from_millis(2);

/// How long to look for an answer past the last one asked for, to learn whether the reply is complete.
const LOOK_AHEAD: Duration = Duration::from_millis(50);

/// What proves a worker's goals. The methods mean what those of [`cells_engine::Engine`] do.
pub(crate) trait Prover {
    /// Whether it can give up a job quickly enough to run several in a pipeline.
    const SHARES: bool;

    fn apply(&mut self, edit: &Edit) -> io::Result<()>;
    fn begin(&mut self, request: &Request) -> io::Result<()>;
    /// It may work ahead, as far as the answers that are `wanted`.
    fn solve(&mut self, goal: &Term, wanted: u64) -> io::Result<()>;
    fn run(&mut self) -> io::Result<Event>;
    fn reply(&mut self, reply: Result<Term, Term>) -> io::Result<()>;
    fn take_output(&mut self) -> String;
    fn finish(&mut self) -> io::Result<Report>;
}

pub(crate) enum Company<'a> {
    Alone(&'a mut Host),
    /// Other jobs wait behind this one, so it is given up if it runs long or needs the host.
    Shared,
}

/// Runs a job, and gives nothing if it was given up.
pub(crate) fn run<P: Prover>(engine: &mut P, job: &Job, company: Company<'_>) -> io::Result<Option<Done>> {
    let time = match company {
        Company::Alone(_) => job.time,
        Company::Shared if !P::SHARES => return Ok(None),
        Company::Shared => job.time.min(SHARED_TIME),
    };
    let mut run = Run {
        engine,
        job,
        company,
        left: time,
        since: Instant::now(),
        asked: false,
        rows: Vec::new(),
        size: 0,
    };
    let mut end = run.answer(job.skip, job.take)?;
    let mut output = run.engine.take_output();
    let look_ahead = matches!(end, End::Enough { .. }) && !run.asked;
    if look_ahead {
        end = run.look_ahead()?;
    }
    let mut report = run.engine.finish()?;
    if look_ahead && !report.writes.is_empty() && job.setup.is_empty() {
        // What was written past the last answer must not count. Nothing has left the engine, and the proof
        // is the same each time, so it is run again as far as that answer.
        (run.left, run.since) = (time, Instant::now());
        end = match run.answer(job.skip.saturating_add(job.take), 0)? {
            End::Enough { .. } => End::Enough { effect_next: true },
            other => other,
        };
        output = run.engine.take_output();
        report = run.engine.finish()?;
    }
    let given_up = matches!(run.company, Company::Shared) && end == End::OutOfTime;
    Ok((!given_up).then_some(Done { rows: run.rows, end, output, report }))
}

struct Run<'a, 'h, P> {
    engine: &'a mut P,
    job: &'a Job,
    company: Company<'h>,
    /// The time that was left at `since`.
    left: Duration,
    since: Instant,
    /// Whether the proof has asked anything of the host, and so cannot be run again unnoticed.
    asked: bool,
    /// Answers not yet sent, and their size.
    rows: Vec<Term>,
    size: usize,
}

/// What the proof came to next.
enum Step {
    Answer { instance: Term, last: bool },
    Asks(Term),
    End(End),
}

impl<P: Prover> Run<'_, '_, P> {
    /// Begins the request, passes over `skip` answers, and keeps the next `take`.
    fn answer(&mut self, skip: u64, take: u64) -> io::Result<End> {
        let job = self.job;
        self.engine.begin(&job.request)?;
        for goal in &job.setup {
            match self.solve(goal, 1, 0)? {
                End::Exhausted | End::Enough { .. } => (),
                end => return Ok(end),
            }
        }
        self.asked = false;
        self.solve(&job.goal, skip, take)
    }

    fn solve(&mut self, goal: &Term, skip: u64, take: u64) -> io::Result<End> {
        self.engine.solve(goal, skip.saturating_add(take))?;
        let mut found = 0;
        while found < skip.saturating_add(take) {
            match self.step()? {
                Step::End(end) => return Ok(end),
                Step::Asks(question) => {
                    self.asked = true;
                    if !self.wait_for_host(&Notice::Asks(question))? {
                        return Ok(End::OutOfTime);
                    }
                }
                Step::Answer { instance, last } => {
                    found += 1;
                    if (found > skip && !self.keep(instance)?) || (found % 1024 == 0 && self.is_late()) {
                        return Ok(End::OutOfTime);
                    }
                    if last {
                        return Ok(End::Exhausted);
                    }
                }
            }
        }
        Ok(End::Enough { effect_next: false })
    }

    /// Looks briefly for one more answer. The host hears nothing of it.
    fn look_ahead(&mut self) -> io::Result<End> {
        (self.left, self.since) = (self.left.min(LOOK_AHEAD), Instant::now());
        Ok(match self.step()? {
            Step::End(End::Exhausted) => End::Exhausted,
            Step::End(End::OutOfTime) if matches!(self.company, Company::Shared) => End::OutOfTime,
            Step::Answer { .. } | Step::Asks(_) | Step::End(_) => End::Enough { effect_next: false },
        })
    }

    fn step(&mut self) -> io::Result<Step> {
        loop {
            let go_on = match self.engine.run()? {
                Event::Answer { instance, last } => return Ok(Step::Answer { instance, last }),
                Event::Asks(question) => return Ok(Step::Asks(question)),
                Event::Exhausted => return Ok(Step::End(End::Exhausted)),
                Event::Error(ball) => return Ok(Step::End(End::Error(ball))),
                Event::Limit(limit) => return Ok(Step::End(End::Limit(limit))),
                Event::Halt(_) => return Ok(Step::End(End::Halt)),
                Event::Paused => !self.is_late(),
                Event::Needs(predicate) => self.wait_for_host(&Notice::Needs(predicate))?,
                Event::LooksUp(table, first) => self.wait_for_host(&Notice::LooksUp(table, first))?,
            };
            if !go_on {
                return Ok(Step::End(End::OutOfTime));
            }
        }
    }

    fn is_late(&self) -> bool {
        self.since.elapsed() > self.left
    }

    /// Keeps an answer, and says whether the job may go on.
    fn keep(&mut self, instance: Term) -> io::Result<bool> {
        self.size += instance.bytes().len();
        self.rows.push(instance);
        if self.size >= BLOCK {
            let Company::Alone(host) = &mut self.company else { return Ok(false) };
            self.size = 0;
            host.tell(&Notice::Rows(std::mem::take(&mut self.rows)))?;
            return Ok(!self.is_late());
        }
        Ok(true)
    }

    /// Stops the clock until the host has answered, and says whether the job may go on.
    fn wait_for_host(&mut self, notice: &Notice) -> io::Result<bool> {
        let Company::Alone(host) = &mut self.company else { return Ok(false) };
        let Some(left) = self.left.checked_sub(self.since.elapsed()) else { return Ok(false) };
        host.tell(notice)?;
        loop {
            match host.next_order()? {
                Order::Reply(reply) => break self.engine.reply(reply)?,
                Order::Stop => return Ok(false),
                Order::Edit(edit @ (Edit::Supplied(_) | Edit::Found)) => break self.engine.apply(&edit)?,
                Order::Edit(edit) => self.engine.apply(&edit)?,
                _ => return Err(out_of_turn()),
            }
        }
        (self.left, self.since) = (left, Instant::now());
        Ok(true)
    }
}

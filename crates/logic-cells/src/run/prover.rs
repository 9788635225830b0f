//! Driving the engine: its clock, its limits and its output.

use std::hash::{BuildHasher, RandomState};
use std::io::{BufWriter, Write};
use std::time::{Duration, Instant, SystemTime};

use cells_engine::{Engine, Event, Limit, Limits, Request, Setting};
use cells_platform::{Code, Error, Result};
use cells_syntax::{Dialect, Term, TermRef, error_message, errors};

use crate::args::LimitOptions;
use crate::output::{self, Stdout};

/// A runaway recursion must not take the machine down, so memory alone is limited by default.
const DEFAULT_MEMORY_MIB: u32 = 4096;
/// How long output may wait for more, so that a program that prints a lot is not slowed by it.
const FLUSH_INTERVAL: Duration = Duration::from_millis(20);

/// What ends the whole run.
pub enum Stop {
    Halt(i32),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub struct Prover {
    pub engine: Engine,
    out: BufWriter<Stdout>,
    flushed: Instant,
    deadline: Option<Instant>,
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl Prover {
    pub fn new(dialect: Dialect, options: LimitOptions) -> Self {
        let limits = Limits {
            steps: options.max_steps.map_or(u64::MAX, Into::into),
            memory: (options.max_memory.map_or(DEFAULT_MEMORY_MIB, Into::into) as usize)
                .saturating_mul(1 << 20),
            ..Limits::default()
        };
        let mut engine = Engine::new(Setting::Plain, dialect);
        engine.begin(Request {
            time: now().as_micros() as i64,
            seed: RandomState::new().hash_one(0),
            limits,
        });
        let started = Instant::now();
        let deadline = options.max_seconds.map(|seconds| started + seconds.0);
        Self { engine, out: output::stdout(), flushed: started, deadline }
    }

    /// Whether the goal holds, or the exception that it raised.
    pub fn prove(&mut self, goal: TermRef<'_>) -> Result<Result<bool>, Stop> {
        self.engine.solve(Term::compound("-", [Term::atom("true").as_ref(), goal]).as_ref());
        let outcome = loop {
            let event = self.engine.run();
            self.out.write_all(self.engine.take_output().as_bytes()).map_err(output::unwritable)?;
            let errors = self.engine.take_error_output();
            if !errors.is_empty() {
                self.out.flush().map_err(output::unwritable)?;
                std::io::stderr().write_all(errors.as_bytes()).map_err(output::unwritable)?;
            }
            match event {
                Event::Answer { .. } => break Ok(true),
                Event::Exhausted => break Ok(false),
                Event::Error(thrown) => {
                    break Err(Error::new(Code::Exception, error_message(thrown.as_ref())));
                }
                Event::Halt(status) => return Err(Stop::Halt(status)),
                Event::Limit(Limit::Steps) => return Err(exceeded("steps", "--max-steps")),
                Event::Limit(Limit::Memory | Limit::Output) => {
                    return Err(exceeded("memory", "--max-memory"));
                }
                Event::Needs(predicate) | Event::LooksUp(predicate, _) => self.engine.supplied(&predicate),
                Event::Asks(question) => self.engine.reply(answer(question.as_ref())),
                Event::Paused => {}
            }
            let now = Instant::now();
            if self.deadline.is_some_and(|deadline| now > deadline) {
                return Err(exceeded("time", "--max-seconds"));
            }
            if now > self.flushed + FLUSH_INTERVAL {
                self.flush()?;
            }
        };
        self.flush()?;
        Ok(outcome)
    }

    fn flush(&mut self) -> Result<()> {
        self.flushed = Instant::now();
        self.out.flush().map_err(output::unwritable)
    }

    pub fn finish(mut self) -> Result<()> {
        let outcome = self.flush();
        // The process is about to end, which frees a large program faster than taking it apart does.
        std::mem::forget(self.engine);
        outcome
    }
}

/// Plain Prolog has a clock, and no other cell or tool to ask.
fn answer(question: TermRef<'_>) -> Result<Term, Term> {
    match question.matches("consult") {
        Some([module, _]) => Err(errors::existence("module", module)),
        None if question.as_atom() == Some("time") => Ok(Term::float(now().as_secs_f64())),
        None => Err(errors::permission("call", "host", question)),
    }
}

fn exceeded(limit: &str, option: &str) -> Stop {
    let error = Error::new(Code::LimitExceeded, format!("the program reached its {limit} limit"));
    error.hint(format!("look for recursion that does not end, or raise {option}")).into()
}

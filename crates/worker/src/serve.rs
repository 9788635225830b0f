//! A worker from the inside: a prover, taking orders.

use std::io::{self, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cells_engine::{Engine, Event, Report, Request, Setting};
use cells_syntax::{Dialect, Term};

use crate::full::Overseer;
use crate::job::{self, Company, Prover};
use crate::protocol::{Clauses, Edit, Notice, Order, put_frame, read_frame};
use crate::swipl::Swipl;
use crate::system::{self, Channel, Role};

/// The first line of `main`: in a worker process it serves the host, and never returns.
pub fn serve_if_worker() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != system::ARGUMENT) {
        return;
    }
    let mut host = Host(BufReader::new(system::take_channel()));
    let work = || match Swipl::from_arguments(std::env::args_os().skip(2)) {
        None => system::confine(Role::Engine).and_then(|()| serve(&mut host, new_engine())),
        Some(swipl) => {
            let overseer = Overseer::start(&swipl)?;
            system::confine(Role::Overseer(overseer.child())).and_then(|()| serve(&mut host, overseer))
        }
    };
    let cause = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Err(error)) => error.to_string(),
        Err(panic) => match panic.downcast::<String>() {
            Ok(message) => *message,
            Err(panic) => panic.downcast_ref::<&str>().unwrap_or(&"a panic").to_string(),
        },
    };
    // The host may be gone already, and then there is no one to tell.
    host.tell(&Notice::Failed(cause)).ok();
    std::process::exit(2);
}

pub(crate) struct Host(BufReader<Channel>);

impl Host {
    pub fn tell(&mut self, notice: &Notice) -> io::Result<()> {
        let mut frame = Vec::new();
        put_frame(&mut frame, notice)?;
        self.0.get_mut().write_all(&frame)
    }

    pub fn next_order(&mut self) -> io::Result<Order> {
        read_frame(&mut self.0, usize::MAX)
    }
}

pub(crate) fn new_engine() -> Engine {
    Engine::new(Setting::Cell, Dialect::Swi)
}

fn serve(host: &mut Host, mut engine: impl Prover) -> io::Result<std::convert::Infallible> {
    loop {
        match host.next_order()? {
            Order::Edit(edit) => engine.apply(&edit)?,
            Order::Run(job) => {
                let done = job::run(&mut engine, &job, Company::Alone(host))?;
                host.tell(&Notice::Done(done.ok_or_else(out_of_turn)?))?;
            }
            Order::Try(jobs) => {
                let tried = jobs.iter().map(|job| job::run(&mut engine, job, Company::Shared));
                host.tell(&Notice::Tried(tried.collect::<io::Result<_>>()?))?;
            }
            Order::Verify(rules) => host.tell(&verify(&rules))?,
            Order::Reply(_) | Order::Stop => return Err(out_of_turn()),
        }
    }
}

impl Prover for Engine {
    const SHARES: bool = true;

    fn apply(&mut self, edit: &Edit) -> io::Result<()> {
        match edit {
            Edit::Syntax(syntax) => self.syntax_mut().clone_from(syntax),
            Edit::Declare(predicate, properties) => self.declare(predicate, properties),
            Edit::Defer(predicate) => self.defer(predicate),
            Edit::DeferTable(predicate, facts) => self.defer_table(predicate, *facts as usize),
            Edit::Supplied(predicate) => self.supplied(predicate),
            Edit::Found => self.found(),
            Edit::Forget(predicate) => self.forget(predicate),
            Edit::Remove(predicate, positions) => positions.iter().for_each(|&at| self.remove(predicate, at)),
            Edit::Add(clauses) => {
                for (position, clause) in clauses.iter() {
                    let refused = |error| io::Error::other(format!("a stored clause does not load: {error}"));
                    self.add(Some(position), clause).map_err(refused)?;
                }
            }
        }
        Ok(())
    }

    fn begin(&mut self, request: &Request) -> io::Result<()> {
        Self::begin(self, request.clone());
        Ok(())
    }

    fn solve(&mut self, goal: &Term, _: u64) -> io::Result<()> {
        Self::solve(self, goal.as_ref());
        Ok(())
    }

    fn run(&mut self) -> io::Result<Event> {
        Ok(Self::run(self))
    }

    fn reply(&mut self, reply: Result<Term, Term>) -> io::Result<()> {
        Self::reply(self, reply);
        Ok(())
    }

    fn take_output(&mut self) -> String {
        Self::take_output(self)
    }

    fn finish(&mut self) -> io::Result<Report> {
        Ok(Self::finish(self))
    }
}

/// Our engine judges for both tiers, so that a rule that either admits loads on both.
fn verify(rules: &Clauses) -> Notice {
    let mut scratch = new_engine();
    let failed = rules.iter().filter_map(|(position, rule)| Some((position, scratch.verify(rule).err()?)));
    Notice::Verified(failed.collect())
}

pub(crate) fn out_of_turn() -> io::Error {
    io::Error::other("an order came out of turn")
}

//! A worker from the inside: our engine, taking orders.

use std::io::{self, BufReader, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cells_engine::{Engine, Setting};
use cells_syntax::Dialect;

use crate::job::{self, Company};
use crate::protocol::{Clauses, Edit, Notice, Order, put_frame, read_frame};
use crate::system::{self, Channel};

/// The first line of `main`: in a worker process it serves the host, and never returns.
pub fn serve_if_worker() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != system::ARGUMENT) {
        return;
    }
    if let Ok(channel) = system::confine() {
        let mut host = Host(BufReader::new(channel));
        let cause = match catch_unwind(AssertUnwindSafe(|| serve(&mut host))) {
            Ok(Err(error)) => error.to_string(),
            Err(panic) => match panic.downcast::<String>() {
                Ok(message) => *message,
                Err(panic) => panic.downcast_ref::<&str>().unwrap_or(&"a panic").to_string(),
            },
        };
        // The host may be gone already, and then there is no one to tell.
        host.tell(&Notice::Failed(cause)).ok();
    }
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

fn new_engine() -> Engine {
    Engine::new(Setting::Cell, Dialect::Swi)
}

fn serve(host: &mut Host) -> io::Result<std::convert::Infallible> {
    let mut engine = new_engine();
    loop {
        match host.next_order()? {
            Order::Edit(edit) => apply(&mut engine, &edit)?,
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

pub(crate) fn apply(engine: &mut Engine, edit: &Edit) -> io::Result<()> {
    match edit {
        Edit::Syntax(syntax) => engine.syntax_mut().clone_from(syntax),
        Edit::Declare(predicate, properties) => engine.declare(predicate, properties),
        Edit::Defer(predicate) => engine.defer(predicate),
        Edit::Supplied(predicate) => engine.supplied(predicate),
        Edit::Forget(predicate) => engine.forget(predicate),
        Edit::Remove(predicate, positions) => positions.iter().for_each(|&at| engine.remove(predicate, at)),
        Edit::Add(clauses) => {
            for (position, clause) in clauses.iter() {
                let refused = |error| io::Error::other(format!("a stored clause does not load: {error}"));
                engine.add(Some(position), clause).map_err(refused)?;
            }
        }
    }
    Ok(())
}

fn verify(rules: &Clauses) -> Notice {
    let mut scratch = new_engine();
    let failed = rules.iter().filter_map(|(position, rule)| Some((position, scratch.verify(rule).err()?)));
    Notice::Verified(failed.collect())
}

pub(crate) fn out_of_turn() -> io::Error {
    io::Error::other("an order came out of turn")
}

//! The full tier. Its worker is an overseer: it takes the same orders as any worker, and has a real SWI-Prolog,
//! confined in a process of its own, prove the goals. Only the overseer holds the channel to the host.

mod clauses;
mod facts;
mod link;
mod questions;

use std::io::{self, ErrorKind};
use std::time::Instant;

use cells_engine::{Engine, Event, Limit, Report, Request};
use cells_syntax::{Indicator, Term, TermRef};
use clauses::Mirror;
use link::{GLANCE, Link};

use crate::job::Prover;
use crate::protocol::Edit;
use crate::swipl::Swipl;
use crate::system::Signal;

/// What comes before the name of each of the program's predicates in SWI-Prolog.
const PREFIX: &str = "p ";

/// The memory that SWI-Prolog may take for its libraries, and for each byte of clauses, beside a request's limit.
const LIBRARIES: usize = 64 << 20;
const PER_BYTE: usize = 16;

pub struct Overseer {
    link: Link,
    mirror: Mirror,
    /// Runs the builtins that are written once, for both tiers.
    engine: Engine,
    request: Request,
    state: State,
    /// The answers that are still wanted, and the output so far.
    wanted: u64,
    output: Vec<u8>,
    /// When the goal was last looked in on, and SWI-Prolog's memory when the request began.
    glanced: Instant,
    resident: usize,
}

#[derive(PartialEq)]
enum State {
    Idle,
    Running,
    /// It waits for the answer to this question, which cannot be given yet.
    Asking(Term),
    /// It waits for the host's reply.
    Suspended,
    Killed,
}

fn broken() -> io::Error {
    io::Error::other("SWI-Prolog broke the protocol")
}

fn indicator(term: TermRef<'_>) -> io::Result<Indicator> {
    let read = |[name, arity]: [TermRef<'_>; 2]| {
        Some(Indicator::new(name.as_atom()?, arity.as_int()?.try_into().ok()?))
    };
    term.matches("/").and_then(read).ok_or_else(broken)
}

impl Overseer {
    pub fn start(swipl: &Swipl) -> io::Result<Self> {
        let mut link = Link::start(swipl)?;
        link.order("builtins", [questions::allow_list()])?;
        Ok(Self {
            link,
            mirror: Mirror::default(),
            engine: crate::serve::new_engine(),
            request: Request::default(),
            state: State::Idle,
            wanted: 0,
            output: Vec::new(),
            glanced: Instant::now(),
            resident: 0,
        })
    }

    /// The number of SWI-Prolog's process.
    pub fn child(&self) -> u32 {
        self.link.process.id()
    }

    /// Answers a question, unless the host must hear of it.
    fn answer(&mut self, question: Term) -> io::Result<Option<Event>> {
        let kind = question.as_ref().functor().ok_or_else(broken)?.0;
        let subject = question.as_ref().args().next().unwrap_or(question.as_ref());
        let answered = match kind {
            "more" => Ok(Ok(Term::atom("true"))),
            "host" => {
                subject.matches("admit").into_iter().for_each(|[rule]| self.mirror.note_admitted(rule));
                self.state = State::Suspended;
                return Ok(Some(Event::Asks(subject.renumbered())));
            }
            "clauses" if self.mirror.load(&mut self.link, &indicator(subject)?)? => {
                Ok(Ok(Term::atom("true")))
            }
            "clauses" => Err(Event::Needs(indicator(subject)?)),
            "recursion" => match self.mirror.recursion(&indicator(subject)?) {
                Ok(members) => Ok(Ok(Term::list(members.iter().map(Indicator::to_term)))),
                Err(deferred) => Err(Event::Needs(deferred)),
            },
            "engine" => questions::run_builtin(&mut self.engine, subject).map_err(Event::Limit),
            _ => Ok(questions::answer(kind, subject)?),
        };
        match answered {
            Ok(reply) => self.reply(reply).map(|()| None),
            Err(event) => {
                self.state = State::Asking(question);
                Ok(Some(event))
            }
        }
    }

    /// The limit that the goal has passed, of those that are watched from outside.
    fn glance(&mut self) -> Option<Limit> {
        let limits = self.request.limits;
        self.glanced = Instant::now();
        // Its stacks are copied when they grow, and are held to the limit from within.
        let allowed = limits
            .memory
            .saturating_mul(2)
            .saturating_add(self.resident + LIBRARIES + PER_BYTE * self.link.sent);
        if self.link.resident() > allowed {
            return Some(self.kill());
        }
        self.link.signal(Signal::CountSteps);
        self.is_too_wordy().then_some(Limit::Output)
    }

    fn is_too_wordy(&mut self) -> bool {
        self.link.read_output(&mut self.output, self.request.limits.output);
        self.output.len() > self.request.limits.output
    }

    fn kill(&mut self) -> Limit {
        self.link.signal(Signal::Kill);
        self.state = State::Killed;
        Limit::Memory
    }

    /// Ends the goal, wherever it is. If it does not stop, the host ends both processes.
    fn abandon(&mut self) -> io::Result<()> {
        let mut waits = match std::mem::replace(&mut self.state, State::Idle) {
            State::Idle => return Ok(()),
            State::Killed => return Err(broken()),
            State::Running => false,
            State::Suspended => true,
            State::Asking(question) => {
                if let Some([predicate]) = question.as_ref().matches("clauses") {
                    self.mirror.abandon(&mut self.link, &indicator(predicate)?)?;
                }
                true
            }
        };
        let mut signalled = None::<Instant>;
        loop {
            if waits {
                self.link.say("stop")?;
            } else if signalled.is_none_or(|time| time.elapsed() > GLANCE) {
                self.link.signal(Signal::Stop);
                self.link.read_output(&mut Vec::new(), usize::MAX);
                signalled = Some(Instant::now());
            }
            let notice = self.link.notice(usize::MAX)?;
            match notice.as_ref().and_then(|notice| notice.as_ref().functor()) {
                Some(("ended", _)) => return Ok(()),
                kind => waits = kind == Some(("ask", 1)),
            }
        }
    }
}

impl Prover for Overseer {
    const SHARES: bool = false;

    fn apply(&mut self, edit: &Edit) -> io::Result<()> {
        let (mirror, link) = (&mut self.mirror, &mut self.link);
        match edit {
            Edit::Syntax(syntax) => {
                self.engine.syntax_mut().clone_from(syntax);
                link.order("syntax", [Term::list(syntax.changes())])
            }
            Edit::Declare(predicate, properties) => mirror.declare(link, predicate, properties, true),
            Edit::Defer(predicate) | Edit::DeferTable(predicate, _) => mirror.defer(link, predicate),
            Edit::Found => Err(crate::serve::out_of_turn()),
            Edit::Add(clauses) => mirror.add(link, clauses),
            Edit::Remove(predicate, positions) => mirror.remove(link, predicate, positions),
            Edit::Forget(predicate) => mirror.forget(link, predicate),
            Edit::Supplied(predicate) => {
                mirror.supplied(predicate);
                Ok(())
            }
        }
    }

    fn begin(&mut self, request: &Request) -> io::Result<()> {
        if self.state == State::Killed {
            return Err(io::Error::other("SWI-Prolog was ended for its use of memory"));
        }
        self.mirror.settle(&mut self.link)?;
        self.engine.begin(request.clone());
        (self.request, self.resident, self.link.sent) = (request.clone(), self.link.resident(), 0);
        self.output.clear();
        let number = |number: u64| Term::int(number.min(1 << 50) as i64);
        let memory = number(request.limits.memory.max(2 << 20) as u64);
        self.link.order("begin", [Term::int(request.seed as i64), number(request.limits.steps), memory])
    }

    fn solve(&mut self, goal: &Term, wanted: u64) -> io::Result<()> {
        self.abandon()?;
        (self.state, self.glanced, self.wanted) = (State::Running, Instant::now(), wanted);
        self.link.order("solve", [goal, &Term::int(wanted.min(1 << 50) as i64)])
    }

    fn run(&mut self) -> io::Result<Event> {
        loop {
            if let State::Asking(question) = std::mem::replace(&mut self.state, State::Running)
                && let Some(event) = self.answer(question)?
            {
                return Ok(event);
            }
            if self.glanced.elapsed() >= GLANCE {
                return Ok(self.glance().map_or(Event::Paused, Event::Limit));
            }
            let notice = match self.link.notice(self.request.limits.memory.max(1 << 20)) {
                Err(error) if error.kind() == ErrorKind::OutOfMemory => return Ok(Event::Limit(self.kill())),
                Ok(None) => continue,
                notice => notice?.ok_or_else(broken)?,
            };
            let notice = notice.as_ref();
            if let Some([question]) = notice.matches("ask") {
                self.state = State::Asking(question.to_term());
            } else if let Some([instance]) = notice.matches("answer") {
                self.wanted = self.wanted.saturating_sub(1);
                return Ok(match self.wanted == 0 && self.is_too_wordy() {
                    true => Event::Limit(Limit::Output),
                    false => Event::Answer { instance: instance.renumbered(), last: false },
                });
            } else {
                let [end] = notice.matches("ended").ok_or_else(broken)?;
                self.state = State::Idle;
                return Ok(match (end.functor().ok_or_else(broken)?.0, end.args().next()) {
                    _ if self.is_too_wordy() => Event::Limit(Limit::Output),
                    ("last", Some(instance)) => Event::Answer { instance: instance.renumbered(), last: true },
                    ("error", Some(ball)) => Event::Error(ball.renumbered()),
                    ("exhausted", _) => Event::Exhausted,
                    ("steps", _) => Event::Limit(Limit::Steps),
                    ("memory", _) => Event::Limit(Limit::Memory),
                    ("halt", _) => Event::Halt(0),
                    _ => return Err(broken()),
                });
            }
        }
    }

    fn reply(&mut self, reply: Result<Term, Term>) -> io::Result<()> {
        self.state = State::Running;
        match reply {
            Ok(value) => self.link.order("reply", [value]),
            Err(ball) => self.link.order("throw", [ball]),
        }
    }

    fn take_output(&mut self) -> String {
        self.link.read_output(&mut self.output, self.request.limits.output);
        self.output.truncate(self.request.limits.output);
        String::from_utf8_lossy(&std::mem::take(&mut self.output)).into()
    }

    fn finish(&mut self) -> io::Result<Report> {
        self.engine.finish();
        if self.state == State::Killed {
            return Ok(Report::default());
        }
        self.abandon()?;
        self.link.say("finish")?;
        let report = self.link.wait()?;
        self.link.read_output(&mut Vec::new(), usize::MAX);
        let [rules, writes, tabled, steps] = report.as_ref().matches("report").ok_or_else(broken)?;
        let [rules, writes, tabled] =
            [rules, writes, tabled].map(|list| list.list_items().unwrap_or_default());
        Ok(Report {
            rules: rules.into_iter().map(|number| self.mirror.rule(number)).collect::<io::Result<_>>()?,
            writes: self.mirror.writes(&writes)?,
            tabled: tabled.into_iter().map(indicator).collect::<io::Result<_>>()?,
            steps: steps.as_int().ok_or_else(broken)?.unsigned_abs(),
        })
    }
}

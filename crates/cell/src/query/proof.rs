//! The host's side of a proof: it feeds the worker, answers its questions, and holds it to its limits.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use cells_store::{Draft, View};
use cells_syntax::builtins::Tier;
use cells_syntax::{Indicator, Term, TermRef, errors};
use cells_worker::{Done, End, Fault, Notice, Order, Patience, Position};

use super::failure::{self, Spent};
use super::{Calls, Inputs, Plan};
use crate::batteries::{system, weights};
use crate::threads::lock;
use crate::workers::{Lease, Replica};
use crate::{Cell, Code, Error, Limits, Result, admission, stored};

/// How long past its time a worker may take to stop by itself, before it is killed.
const GRACE: Duration = Duration::from_millis(500);

/// How many cells deep one proof may consult.
const DEEPEST: usize = 8;

/// The certificates of the rules that were exercised at one revision, so that the next read need not look.
#[derive(Default)]
pub struct Certified {
    revision: (Option<i64>, u64),
    rules: foldhash::HashMap<(Indicator, Position), String>,
}

pub struct Proof {
    inputs: Inputs,
    limits: Limits,
    /// Put off by the time spent loading clauses, so that a cold cell answers what a warm one does.
    deadline: Instant,
    depth: usize,
    /// Whether it runs on speculation, and so may ask nothing of its host.
    sealed: bool,
    /// Each other cell is read at one revision throughout.
    consulted: BTreeMap<String, View>,
    /// The certificates of the stored rules that were exercised, in any cell.
    pub rules: BTreeSet<String>,
    pub calls: Calls,
    /// The tier that it ran on, in its own cell.
    pub tier: Tier,
}

impl Proof {
    pub fn new(inputs: Inputs, limits: Limits) -> Self {
        let deadline = Instant::now() + limits.time.min(Duration::from_hours(24 * 365));
        Self {
            inputs,
            limits,
            deadline,
            depth: 0,
            sealed: false,
            consulted: BTreeMap::new(),
            rules: BTreeSet::new(),
            calls: Calls::default(),
            tier: Tier::Iso,
        }
    }

    /// A proof that ends in an error as soon as it asks anything of its host.
    pub fn sealed(inputs: Inputs, limits: Limits) -> Self {
        Self { sealed: true, ..Self::new(inputs, limits) }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// All that a second run needs to give the same answers.
    pub fn inputs(&self) -> Inputs {
        let mut consulted: BTreeMap<String, u64> = self.inputs.consulted.iter().cloned().collect();
        consulted.extend(self.consulted.iter().map(|(name, view)| (name.clone(), view.revision())));
        Inputs { consulted: consulted.into_iter().collect(), ..self.inputs }
    }

    /// Runs a plan to a normal end, or gives the error that ended it.
    pub fn run(&mut self, lease: &mut Lease<'_>, draft: &mut Draft, plan: &Plan) -> Result<Done> {
        let done = self.attempt(lease, draft, plan)?;
        self.accept(lease.cell(), draft, plan, done)
    }

    /// Checks what a worker gave, and records the rules that it exercised.
    pub fn accept(&mut self, cell: &Cell<'_>, draft: &mut Draft, plan: &Plan, done: Done) -> Result<Done> {
        if let Some(error) = failure::of(&done, cell, draft, &self.limits) {
            return Err(error);
        }
        system::protect_from(&done.report.writes)?;
        weights::refuse_asserted(draft, &done.report.writes)?;
        let shape = plan.parts()[0].functor();
        if done.rows.len() as u64 > plan.take || done.rows.iter().any(|row| row.as_ref().functor() != shape) {
            return Err(Fault::Protocol.into());
        }
        self.record_rules(cell, draft, &done)?;
        Ok(done)
    }

    fn record_rules(&mut self, cell: &Cell<'_>, draft: &mut Draft, done: &Done) -> Result<()> {
        let (mut shared, mut own) = (lock(&cell.slot.certified), Certified::default());
        let revision = (draft.view().id(), draft.view().revision());
        if std::mem::replace(&mut shared.revision, revision) != revision {
            shared.rules.clear();
        }
        for place in &done.report.rules {
            let known = if draft.touches(&place.0) { &mut own } else { &mut *shared };
            if !known.rules.contains_key(place)
                && let Some(clause) = draft.clause(&place.0, place.1)?
            {
                known.rules.extend(stored::rule_note(&clause)?.map(|note| (place.clone(), note.certificate)));
            }
            self.rules.extend(known.rules.get(place).cloned());
        }
        Ok(())
    }

    fn attempt(&mut self, lease: &mut Lease<'_>, draft: &mut Draft, plan: &Plan) -> Result<Done> {
        let cell = lease.cell();
        // Nothing but a call of a tool leaves the host before a proof ends, so until then it is safe to run again.
        let called = self.calls.made.len();
        self.calls.cells.push(cell.scope.namespace.clone());
        let done = lease.with_restart(|replica| match self.calls.made.len() == called {
            true => self.converse(cell, replica, draft, plan),
            false => {
                Err(Error::new(Code::WorkerFailed, "the worker ended after its proof had called a tool"))
            }
        });
        self.calls.cells.pop();
        done
    }

    fn converse(
        &mut self,
        cell: &Cell<'_>,
        replica: &mut Replica,
        draft: &mut Draft,
        plan: &Plan,
    ) -> Result<Done> {
        let (mut job, tier) = (plan.job(&self.inputs, &self.limits), cell.tier_for(draft, plan)?);
        if self.depth == 0 {
            self.tier = tier;
        }
        self.off_the_clock(|| replica.switch_to(tier, &cell.cells.pool))?;
        self.off_the_clock(|| replica.move_to(draft))?;
        job.time = self.time_left();
        replica.send(&Order::Run(job))?;

        let cancelled = || cell.caller.cancel.is_cancelled();
        let (mut rows, mut size, mut stopped) = (Vec::new(), 0, None);
        loop {
            let bytes = self.limits.memory.saturating_add(self.limits.output).saturating_add(1 << 20);
            let patience = Patience { time: self.time_left() + GRACE, bytes, cancelled: &cancelled };
            let notice = replica.receive(patience).map_err(|fault| match fault {
                Fault::Overdue => failure::limit(Spent::Time, &self.limits),
                Fault::Oversized => failure::limit(Spent::Memory, &self.limits),
                fault => fault.into(),
            })?;
            match notice {
                Notice::Done(mut done) => {
                    rows.append(&mut done.rows);
                    return stopped.map_or(Ok(Done { rows, ..done }), Err);
                }
                _ if stopped.is_some() => return Err(replica.distrust()),
                Notice::Rows(mut block) => {
                    size += block.iter().map(|row| row.bytes().len() + size_of::<Term>()).sum::<usize>();
                    if size > self.limits.memory {
                        return Err(failure::limit(Spent::Memory, &self.limits));
                    } else if Instant::now() > self.deadline + GRACE {
                        return Err(failure::limit(Spent::Time, &self.limits));
                    }
                    rows.append(&mut block);
                }
                Notice::Needs(predicate) => {
                    self.off_the_clock(|| replica.supply(draft, &predicate, &cell.slot))?
                }
                Notice::LooksUp(table, first) => {
                    self.off_the_clock(|| replica.look_up(draft, &table, first, &cell.slot))?
                }
                Notice::Asks(question) => match self.answer(cell, draft, question.as_ref()) {
                    Ok(reply) => replica.send(&Order::Reply(reply))?,
                    Err(error) => {
                        stopped = Some(error);
                        replica.send(&Order::Stop)?;
                    }
                },
                _ => return Err(replica.distrust()),
            }
        }
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn off_the_clock<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.deadline += start.elapsed();
        result
    }

    /// Gives a value, or an exception for the proof to handle. An error ends the proof, past any `catch/3`.
    fn answer(
        &mut self,
        cell: &Cell<'_>,
        draft: &mut Draft,
        question: TermRef<'_>,
    ) -> Result<Result<Term, Term>> {
        if self.sealed || self.time_left().is_zero() {
            Err(failure::limit(Spent::Time, &self.limits))
        } else if let Some([rule]) = question.matches("admit") {
            admission::screen_rule(cell, draft, rule).map(|()| Ok(Term::atom("true")))
        } else if let Some([fact]) = question.matches("holders") {
            crate::memory::holders_of(draft, fact).map(Ok)
        } else if Calls::is_question(question) {
            self.calls.answer(cell, draft, question, &self.limits).map(Ok)
        } else if let Some([namespace, goal]) = question.matches("consult") {
            self.consult(cell, namespace, goal)
        } else {
            Ok(Err(errors::existence("host_request", question)))
        }
    }

    /// `Namespace:Goal`: reads another of the caller's cells, and gives the list of the goal's instances.
    fn consult(
        &mut self,
        from: &Cell<'_>,
        namespace: TermRef<'_>,
        goal: TermRef<'_>,
    ) -> Result<Result<Term, Term>> {
        let Some(name) = namespace.as_atom() else { return Ok(Err(errors::type_error("atom", namespace))) };
        if self.depth == DEEPEST {
            return Err(failure::limit(Spent::Depth(DEEPEST), &self.limits));
        }
        from.caller.gate.iter().try_for_each(|gate| gate.check_consult(&from.scope.namespace, name))?;
        let cell = from.cells.cell(from.caller, name)?;
        let mut draft = self.pin(&cell)?.draft();
        if draft.view().revision() == 0 {
            return Ok(Err(errors::existence("cell", namespace)));
        }
        let plan = Plan::all(&[goal.to_term()], goal);
        self.depth += 1;
        let done = cell.lease(false).and_then(|mut lease| self.attempt(&mut lease, &mut draft, &plan));
        self.depth -= 1;
        let done = done?;
        if let End::Error(ball) = &done.end
            && failure::unknown_predicate(ball.as_ref()).is_none()
        {
            self.record_rules(&cell, &mut draft, &done)?;
            return Ok(Err(ball.clone()));
        }
        let done = self.accept(&cell, &mut draft, &plan, done)?;
        if !done.report.writes.is_empty() {
            return Err(Error::new(
                Code::Forbidden,
                format!("{namespace}:Goal reads another cell, and cannot write to it"),
            ));
        }
        Ok(Ok(instances(&done.rows)))
    }

    fn pin(&mut self, cell: &Cell<'_>) -> Result<&View> {
        let name = &cell.scope.namespace;
        if !self.consulted.contains_key(name) {
            let view = match self.inputs.consulted.iter().find(|(pinned, _)| pinned == name) {
                Some((_, revision)) => cell.view()?.at(*revision)?,
                None => cell.view()?,
            };
            self.consulted.insert(name.clone(), view);
        }
        Ok(&self.consulted[name])
    }
}

/// The list of the only value of each row, with no variable shared between two of them.
fn instances(rows: &[Term]) -> Term {
    let mut free = 0;
    Term::list(rows.iter().flat_map(|row| row.as_ref().args()).map(|value| {
        let first = free;
        free += value.variable_bound();
        value.map_variables(|number, out| out.var(first + number))
    }))
}

/// Whether a cell has a predicate, counting those that every cell has.
pub fn is_defined(draft: &Draft, predicate: &Indicator) -> bool {
    draft.predicate(predicate).is_some() || stored::is_typed_fact(predicate) || system::defines(predicate)
}

//! The engine as its host sees it: a stored program, and requests against it.

use cells_syntax::{Dialect, Indicator, Properties, Syntax, Term, TermRef};

use crate::atoms::Atom;
use crate::compile::{Body, MAX_ARITY, Purpose, Source, check_body};
use crate::database::{Fetched, PredicateId, Scope};
use crate::dispatch::{Ip, stubs};
use crate::host::{Event, Position, Report, Request, Setting};
use crate::machine::{Cell, Housing, Machine, Stop};
use crate::number::Context;

/// A Prolog machine and its program.
///
/// A request is `begin`, then for each goal `solve` and as many `run`s as it takes, then `finish`. In a cell,
/// `finish` undoes all changes since `begin`, and in between the host only supplies deferred predicates.
pub struct Engine {
    machine: Housing,
    /// The syntax to go back to, while a cell's request runs.
    stored_syntax: Option<Syntax>,
}

impl Engine {
    pub fn new(setting: Setting, dialect: Dialect) -> Self {
        Self { machine: Housing::new(setting, dialect), stored_syntax: None }
    }

    pub fn syntax(&self) -> &Syntax {
        &self.machine.syntax
    }

    pub fn syntax_mut(&mut self) -> &mut Syntax {
        &mut self.machine.syntax
    }

    /// Collects the heap at every safe point, which only a test of the collector wants.
    #[doc(hidden)]
    pub fn always_collect(&mut self) {
        self.machine.always_collect();
    }

    fn predicate(&mut self, indicator: &Indicator) -> PredicateId {
        self.machine.unmetered(|machine| {
            let functor = machine.functor_of(indicator);
            machine.predicate(Scope::Program, functor)
        })
    }

    /// The predicate, unless it is a builtin that no program can redefine.
    fn definable(&mut self, indicator: &Indicator) -> Option<PredicateId> {
        let functor = self.machine.functor_of(indicator);
        self.machine.unmetered(|machine| {
            machine.with_scratch_heap(|machine| machine.definable(Scope::Program, functor).ok())
        })
    }

    /// Makes a predicate known, with just these properties.
    pub fn declare(&mut self, indicator: &Indicator, properties: &Properties) {
        if let Some(id) = self.definable(indicator) {
            self.machine.database.declare(id, properties.clone());
        }
    }

    /// Drops a predicate's clauses, and leaves it known. Its next use gives [`Event::Needs`].
    pub fn defer(&mut self, indicator: &Indicator) {
        if let Some(id) = self.definable(indicator) {
            let predicate = &mut self.machine.database[id];
            (predicate.deferred, predicate.fetched, predicate.ambient) = (true, None, !predicate.known);
            self.machine.database.define(id);
            self.machine.database.clear(id);
        }
    }

    /// As `defer`, for a cell's untabled predicate of over 256 facts and no rule. A use of it may also give
    /// [`Event::LooksUp`].
    pub fn defer_table(&mut self, indicator: &Indicator, facts: usize) {
        self.defer(indicator);
        if let Some(id) = self.definable(indicator) {
            self.machine.database[id].fetched = Some(Fetched::none_of(facts).into());
        }
    }

    /// Says that all the clauses of a deferred predicate have been added.
    pub fn supplied(&mut self, indicator: &Indicator) {
        let id = self.predicate(indicator);
        self.machine.unmetered(|machine| machine.database.take_all(id));
    }

    /// Says that the facts that [`Event::LooksUp`] asked for have been added.
    pub fn found(&mut self) {
        self.machine.unmetered(|machine| machine.database.take_found());
    }

    /// Makes a predicate unknown.
    pub fn forget(&mut self, indicator: &Indicator) {
        let id = self.predicate(indicator);
        self.machine.database.forget(id);
    }

    /// Adds a clause, last where there is no position. It is compiled when it is first needed.
    pub fn add(&mut self, position: Option<Position>, clause: TermRef<'_>) -> Result<(), Term> {
        if position.is_some_and(|position| self.machine.database.is_fetched_again(position)) {
            return Ok(());
        }
        self.machine.unmetered(|machine| {
            machine.for_host(|machine| machine.load_clause(Scope::Program, position, clause))
        })
    }

    pub fn remove(&mut self, indicator: &Indicator, position: Position) {
        let id = self.predicate(indicator);
        let database = &mut self.machine.database;
        database.put_in_order(id);
        if let Some(row) = database[id].rows.find(position) {
            database.remove(id, row);
        }
    }

    /// Compiles a rule and drops the code, to learn whether it could run.
    pub fn verify(&mut self, rule: TermRef<'_>) -> Result<(), Term> {
        self.machine.unmetered(|machine| {
            machine.for_host(|machine| {
                let clause = machine.import(rule)?;
                let (functor, clause) = machine.stored_form(clause)?;
                machine.definable(Scope::Program, functor)?;
                machine.compile(&[Source { clause, rule: None }], Scope::Program, Purpose::Query).map(drop)
            })
        })
    }

    pub fn begin(&mut self, Request { time, seed, limits }: Request) {
        let machine = &mut *self.machine;
        let context = Context::new(machine.arithmetic.iso, seed, time);
        machine.arithmetic = Context { max_work: limits.steps, max_bytes: limits.memory, ..context };
        machine.start_meter(limits);
        if machine.setting == Setting::Cell {
            self.stored_syntax = Some(machine.syntax.clone());
            machine.database.start_journal();
        }
    }

    /// Starts on `Template-Goal`, and abandons the goal before it.
    pub fn solve(&mut self, query: TermRef<'_>) {
        let machine = &mut *self.machine;
        machine.reset_stacks();
        machine.text.drop_captures();
        (machine.event, machine.reply) = (None, None);
        let entry = machine.enter_query(query).unwrap_or_else(|stop| machine.stop(stop, None, Ip::NONE));
        machine.ip = entry;
    }

    /// Runs until there is something to tell.
    pub fn run(&mut self) -> Event {
        self.machine.run();
        let event = self.machine.event.take().expect("the machine stops only with an event");
        if let Event::Halt(_) = event {
            self.machine.reset_stacks();
        }
        event
    }

    /// Answers [`Event::Asks`] with a term, or with a ball to throw.
    pub fn reply(&mut self, reply: Result<Term, Term>) {
        self.machine.reply = Some(reply);
    }

    /// What plain Prolog has written to `user_error`.
    pub fn take_error_output(&mut self) -> String {
        self.machine.text.take_errors()
    }

    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.machine.output)
    }

    pub fn finish(&mut self) -> Report {
        let machine = &mut *self.machine;
        machine.thaw();
        let tabled = machine.finish_tables();
        let fired = std::mem::take(&mut machine.code.fired);
        let rules = machine.database.stored_rules(&fired);
        let rules = rules
            .into_iter()
            .map(|rule| (machine.indicator(machine.database[rule.predicate].functor), rule.position))
            .collect();
        let writes = machine.unmetered(Machine::writes).expect("a clause that was added can be written out");
        machine.code.rearm();
        machine.database.roll_back();
        if let Some(syntax) = self.stored_syntax.take() {
            (machine.syntax, machine.unknown_fails) = (syntax, false);
            machine.text = Default::default();
        }
        Report { writes, rules, tabled, steps: machine.stop_meter() }
    }
}

impl Machine {
    /// Runs a job that leaves nothing on the heap, and gives its failure as an error term.
    #[inline]
    fn for_host(&mut self, job: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Term> {
        self.with_scratch_heap(|machine| {
            job(machine).map_err(|stop| {
                let formal = if let Stop::Error(formal) = stop { machine.export(formal).ok() } else { None };
                let formal =
                    formal.unwrap_or_else(|| Term::compound("resource_error", [Term::atom("memory")]));
                Term::compound(
                    "error",
                    [formal.as_ref(), Term::var(formal.as_ref().variable_bound()).as_ref()],
                )
            })
        })
    }

    /// Sets up a query's frame, and gives its code.
    fn enter_query(&mut self, query: TermRef<'_>) -> Result<Ip, Stop> {
        let query = self.import(query)?;
        let Some([template, goal]) = query.matches(Atom::MINUS) else {
            return Err(self.type_error("pair", query));
        };
        self.push_frame(&[template]);
        self.cp = stubs::answer();
        // A simple call gains nothing from being compiled, and a goal that is too large is interpreted.
        let variables = self.variables_of(template);
        if goal.args().any(Cell::is_compound)
            && variables.len() <= MAX_ARITY as usize
            && check_body(self, goal) == Body::Valid
        {
            let head = self.callable(Atom::HIDDEN, &variables);
            let clause = self.compound(Atom::NECK, &[head, goal]);
            if let Ok(entry) = self.compile(&[Source { clause, rule: None }], Scope::Program, Purpose::Query)
            {
                self.load_arguments(head);
                return Ok(entry);
            }
        }
        let call = self.compound(Atom::CALL, &[goal]);
        Ok(self.enter_library(call))
    }
}

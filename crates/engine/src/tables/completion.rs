//! General tabling, by SLG resolution.
//!
//! A new table's generator runs its clauses. A call that meets a table still being filled leaves the rest of
//! its proof with that table, as a consumer, and fails. When a generator has run out and nothing within it has
//! waited for an older table, it resumes consumers until each has had every answer, and then it and all the
//! tables opened since are complete. So no clause runs twice, and nothing re-enters the machine.

use super::calls::unify_row;
use super::family::Table;
use super::modes::{self, Mode};
use super::relation::Relation;
use super::{Scratch, Tables, number};
use crate::atoms::Functor;
use crate::dispatch::Rule;
use crate::host::Setting;
use crate::machine::{Barrier, Cell, Machine, Outcome, Record, Stop};

/// What an open table costs beside its rows.
const OVERHEAD: usize = size_of::<Open>() + size_of::<Generator>() + 64;

struct Open {
    family: usize,
    call: u32,
    answers: Relation,
    order: Vec<usize>,
    consumers: Vec<usize>,
}

struct Consumer {
    table: usize,
    /// The first answer that it has not had.
    next: u32,
    is_queued: bool,
    captured: Record,
}

/// A table whose clauses or consumers are running. Beside `level`, each field is a place in a list.
struct Generator {
    level: usize,
    table: usize,
    /// The oldest open table that anything within has waited for.
    oldest: usize,
    consumers_from: usize,
    queue_from: usize,
    queue_next: usize,
    fired_from: usize,
}

#[derive(Default)]
pub struct Completion {
    open: Vec<Open>,
    generators: Vec<Generator>,
    consumers: Vec<Consumer>,
    /// Consumers that have answers waiting, in the order in which they came to.
    queue: Vec<usize>,
    /// Counts outermost generators.
    evaluations: u64,
    /// How long the list of fired rules may grow before repeats are taken out.
    tidy_at: usize,
    pub bytes: usize,
}

impl Completion {
    /// Names the outermost evaluation, if one is under way.
    pub fn evaluation(&self) -> Option<u64> {
        (!self.generators.is_empty()).then_some(self.evaluations)
    }

    pub fn evaluation_or_next(&self) -> u64 {
        self.evaluation().unwrap_or(self.evaluations + 1)
    }

    pub fn emptied(&self) -> Self {
        Self { evaluations: self.evaluations, ..Self::default() }
    }

    pub fn captured(&self) -> impl Iterator<Item = &Record> {
        self.consumers.iter().map(|consumer| &consumer.captured)
    }

    /// The family of the innermost table being filled.
    pub fn running_family(&self) -> Option<usize> {
        self.generators.last().map(|generator| self.open[generator.table].family)
    }

    /// Notes the rules behind a complete table as fired, for the request and for the table being filled.
    pub fn exercise(&mut self, m: &mut Machine, rules: &[Rule]) {
        m.code.fired.extend(rules);
        m.charge_cells(rules.len());
        if m.code.fired.len() > self.tidy_at {
            let own = distinct(
                &mut m.code.fired,
                self.generators.last().map_or(0, |generator| generator.fired_from),
            );
            self.tidy_at = m.code.fired.len() + own.len() + 64;
            m.code.fired.extend(own);
        }
    }

    fn enqueue(&mut self, table: usize) {
        for &consumer in &self.open[table].consumers {
            if !std::mem::replace(&mut self.consumers[consumer].is_queued, true) {
                self.queue.push(consumer);
            }
        }
    }

    /// The next consumer of the innermost generator that has an answer waiting, and that answer.
    fn next_task(&mut self) -> Option<(usize, u32)> {
        let generator = self.generators.last_mut()?;
        while let Some(&number) = self.queue.get(generator.queue_next) {
            let consumer = &mut self.consumers[number];
            let answers = &self.open[consumer.table].answers;
            if let Some(answer) = (consumer.next..answers.len()).find(|&answer| answers.is_current(answer)) {
                consumer.next = answer + 1;
                return Some((number, answer));
            }
            (consumer.next, consumer.is_queued) = (answers.len(), false);
            generator.queue_next += 1;
            if 2 * generator.queue_next > generator.queue_from + self.queue.len() {
                self.queue.drain(generator.queue_from..generator.queue_next);
                generator.queue_next = generator.queue_from;
            }
        }
        None
    }

    /// Drops the consumers and the work that came after a generator began.
    fn drop_waiting(&mut self, generator: &Generator) {
        self.queue.truncate(generator.queue_from);
        for consumer in self.consumers.drain(generator.consumers_from..) {
            self.open[consumer.table].consumers.pop();
            self.bytes -= size_of_val(consumer.captured.cells()) + size_of::<Consumer>();
        }
    }
}

/// Takes the rules from `from` on, each once.
fn distinct(fired: &mut Vec<Rule>, from: usize) -> Vec<Rule> {
    let mut rules = fired.split_off(from.min(fired.len()));
    rules.sort_unstable_by_key(|rule| (rule.predicate.0, rule.position));
    rules.dedup();
    rules
}

impl Tables {
    /// Opens a table, and leaves the choice to which its clauses fail. Gives its place.
    pub(super) fn open(
        &mut self,
        m: &mut Machine,
        id: usize,
        call: u32,
        wanted: Cell,
        order: Vec<usize>,
    ) -> usize {
        let family = self.families[id].as_mut().expect("a current family exists");
        let state = &mut self.completion;
        let (table, answers) =
            (state.open.len(), Relation::keyed(order.len(), order.len() - family.modes.len()));
        family.tables[call as usize] = Table::Open(table as u32);
        family.open += 1;
        state.open.push(Open { family: id, call, answers, order, consumers: Vec::new() });
        state.bytes += OVERHEAD;
        state.evaluations += u64::from(state.generators.is_empty());
        if m.setting == Setting::Cell {
            m.code.rearm();
        }
        m.push_retry(retry_generator, &[wanted]);
        state.generators.push(Generator {
            level: m.level(),
            table,
            oldest: table,
            consumers_from: state.consumers.len(),
            queue_from: state.queue.len(),
            queue_next: state.queue.len(),
            fired_from: m.code.fired.len(),
        });
        self.recount(id);
        table
    }

    /// Has the rest of the proof go on with each answer of an open table, when the time comes.
    pub(super) fn wait_for(&mut self, m: &mut Machine, table: usize, wanted: Cell) -> Outcome {
        let state = &mut self.completion;
        let (open, generator) =
            (&mut state.open[table], state.generators.last_mut().expect("a table is open"));
        let family = self.families[open.family].as_ref().expect("a family with an open table is kept");
        generator.oldest = generator.oldest.min(table);
        if open.order.is_empty() && open.answers.len() > 0 {
            return Ok(true);
        }
        let sums = family.modes.iter().any(|(_, mode)| matches!(mode, Mode::Sum));
        let captured = if sums { Err(Barrier::Aggregation) } else { m.capture(generator.level, wanted)? };
        let captured = captured.map_err(|barrier| recursion_error(m, barrier, family.functor))?;
        let is_queued = open.answers.len() > 0;
        open.consumers.push(state.consumers.len());
        state.queue.extend(is_queued.then_some(state.consumers.len()));
        state.bytes += size_of_val(captured.cells()) + size_of::<Consumer>();
        state.consumers.push(Consumer { table, next: 0, is_queued, captured });
        Ok(false)
    }

    /// Adds an answer. A moded one is first merged with the one that it competes with, unless it `is_merged`.
    /// Succeeds when the table can have no other.
    pub(super) fn add(&mut self, m: &mut Machine, table: Cell, answer: Cell, is_merged: bool) -> Outcome {
        let open = &mut self.completion.open[number(table)];
        let (id, before) = (open.family, open.answers.bytes());
        let family = self.families[id].as_mut().expect("a family with an open table is kept");
        let Scratch { row, numbering, .. } = &mut self.scratch;
        row.clear();
        numbering.clear();
        for arg in answer.args() {
            row.push(family.values.intern(m, arg, numbering)?);
        }
        if let Some(constrained) = numbering.attributed {
            return Err(m.type_error("free_of_attvar", constrained));
        }
        let is_new = match open.answers.insert(row) {
            Ok(_) => true,
            Err(_) if family.modes.is_empty() => false,
            Err(known) => {
                let old = open.answers.row(known);
                if !is_merged && let Some((goal, merged)) = modes::merge(m, family, old, row)? {
                    return Err(m.delegate("$table_merge", &[goal, table, merged]));
                }
                old != &row[..] && {
                    open.answers.replace(known, row);
                    true
                }
            }
        };
        if is_new {
            self.completion.bytes += open.answers.bytes() - before;
            self.completion.enqueue(number(table));
        }
        let is_ground_call = row.is_empty();
        self.recount(id);
        Ok(is_ground_call)
    }

    /// The innermost generator has nothing running: resumes a consumer, or ends the generator.
    fn go_on(&mut self, m: &mut Machine, wanted: Cell) -> Outcome {
        let state = &mut self.completion;
        let leads = state.generators.last().is_some_and(|generator| generator.oldest == generator.table);
        if leads && let Some((consumer, answer)) = state.next_task() {
            let consumer = &state.consumers[consumer];
            let open = &state.open[consumer.table];
            let family = self.families[open.family].as_mut().expect("a family with an open table is kept");
            m.push_retry(retry_generator, &[wanted]);
            let waiting = m.reinstate(&consumer.captured)?;
            return unify_row(
                m,
                &mut family.values,
                open.answers.row(answer),
                waiting,
                &mut self.scratch.variables,
            );
        }
        let generator = state.generators.pop().expect("the choice is a generator's");
        if !leads {
            let outer = state.generators.last_mut().expect("the older table has a generator");
            outer.oldest = outer.oldest.min(generator.oldest);
            return self.wait_for(m, generator.table, wanted);
        }
        state.drop_waiting(&generator);
        let rules = if m.setting == Setting::Cell {
            distinct(&mut m.code.fired, generator.fired_from)
        } else {
            Vec::new()
        };
        loop {
            let mut open = self.close();
            let family = self.families[open.family].as_mut().expect("a family with an open table is kept");
            let count = open.answers.drain_into(&mut family.answers);
            let answers = family.complete(m, open.call, count, &open.order, &rules);
            self.recount(open.family);
            if self.completion.open.len() == generator.table {
                return self.answer(m, open.family, answers, wanted);
            }
        }
    }

    /// Takes the newest open table, which is absent until it is made complete.
    fn close(&mut self) -> Open {
        let open = self.completion.open.pop().expect("a table is open");
        self.completion.bytes -= open.answers.bytes() + OVERHEAD;
        let family = self.families[open.family].as_mut().expect("a family with an open table is kept");
        family.tables[open.call as usize] = Table::Absent;
        family.open -= 1;
        open
    }

    /// Drops the generators from `level` up, with every table that they opened and did not complete.
    pub(super) fn abandon(&mut self, level: usize) {
        let generators = &mut self.completion.generators;
        let kept = generators.partition_point(|generator| generator.level < level);
        let Some(oldest) = generators.drain(kept..).next() else { return };
        self.completion.drop_waiting(&oldest);
        while self.completion.open.len() > oldest.table {
            self.close();
        }
    }
}

fn retry_generator(m: &mut Machine, state: &[Cell]) -> Outcome {
    m.with_tables(|tables, m| tables.go_on(m, state[0]))
}

fn recursion_error(m: &mut Machine, barrier: Barrier, predicate: Functor) -> Stop {
    let (through, advice) = match barrier {
        Barrier::Negation => {
            ("negation", "it is negated, or tested in a condition, while its own answers are being derived")
        }
        Barrier::Aggregation => {
            ("aggregation", "its answers are gathered or summed while they are being derived")
        }
        Barrier::Handler => ("handler", "it calls itself under a cleanup handler or from a woken goal"),
    };
    let formal = [m.atom("recurse_through"), m.atom(through), m.indicator_term(predicate)];
    let context = [m.variable(), m.atom(advice)];
    let ball = [m.term("permission_error", &formal), m.term("context", &context)];
    Stop::Throw(m.term("error", &ball))
}

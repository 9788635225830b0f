//! The tables of one predicate. They share their terms, and go stale together.

use cells_syntax::Term;

use super::datalog::Evaluator;
use super::modes::Mode;
use super::reach::{Reach, Reads};
use super::relation::{Relation, sort_rows};
use super::values::{Value, Values};
use crate::atoms::Functor;
use crate::database::PredicateId;
use crate::dispatch::Rule;
use crate::machine::{Machine, Stop};

#[derive(Clone, Copy)]
pub enum Table {
    Absent,
    /// Being filled, at this place among the open tables.
    Open(u32),
    Complete(Answers),
}

/// Rows of `Family::answers`, in the standard order. A row holds the values of the call's variables, and
/// then those of its moded arguments.
#[derive(Clone, Copy)]
pub struct Answers {
    pub start: usize,
    pub count: u32,
    /// The rules that derived them, in `Family::rule_sets`.
    pub rules: u32,
}

pub struct Family {
    pub predicate: PredicateId,
    pub functor: Functor,
    /// The moded arguments, in order.
    pub modes: Vec<(usize, Mode)>,
    pub reads: Reads,
    pub values: Values,
    /// Each call's arguments, but for the moded ones. A row's number is its place in `tables`.
    pub calls: Relation,
    pub tables: Vec<Table>,
    pub answers: Vec<Value>,
    pub rule_sets: Vec<Vec<Rule>>,
    rule_set_numbers: foldhash::HashMap<Vec<Rule>, u32>,
    rule_bytes: usize,
    pub datalog: Option<Evaluator>,
    /// How many tables are being filled.
    pub open: usize,
    /// The bytes that the machine knows of.
    pub counted: usize,
}

impl Family {
    pub fn new(
        m: &mut Machine,
        reach: &mut Reach,
        predicate: PredicateId,
        evaluation: u64,
    ) -> Result<Self, Stop> {
        let functor = m.database[predicate].functor;
        let name = m.indicator(functor);
        let reads = reach.reads(m, predicate, evaluation)?;
        let head = reach.definitions.get(&name).and_then(|definition| definition.table.as_ref());
        let modes = Mode::of_head(head.map(Term::as_ref));
        let mut values = Values::default();
        Ok(Self {
            predicate,
            functor,
            reads,
            datalog: Evaluator::new(m, &mut values, reach, &name),
            values,
            calls: Relation::new(functor.arity as usize - modes.len()),
            modes,
            tables: Vec::new(),
            answers: Vec::new(),
            rule_sets: vec![Vec::new()],
            rule_set_numbers: Default::default(),
            rule_bytes: 0,
            open: 0,
            counted: 0,
        })
    }

    pub fn bytes(&self) -> usize {
        let own = self.calls.bytes()
            + size_of_val(&self.tables[..])
            + size_of_val(&self.answers[..])
            + self.rule_bytes;
        own + self.values.bytes() + self.datalog.as_ref().map_or(0, Evaluator::bytes)
    }

    /// Completes a table with the last `count` rows of `answers`. `order` ranks their columns.
    pub fn complete(
        &mut self,
        m: &mut Machine,
        call: u32,
        count: u32,
        order: &[usize],
        rules: &[Rule],
    ) -> Answers {
        let start = self.answers.len() - count as usize * order.len();
        sort_rows(m, &self.values, &mut self.answers[start..], order);
        let answers = Answers { start, count, rules: self.rule_set(rules) };
        self.tables[call as usize] = Table::Complete(answers);
        answers
    }

    fn rule_set(&mut self, rules: &[Rule]) -> u32 {
        if rules.is_empty() {
            return 0;
        }
        self.rule_set_numbers.get(rules).copied().unwrap_or_else(|| {
            let number = self.rule_sets.len() as u32;
            self.rule_sets.push(rules.to_vec());
            self.rule_set_numbers.insert(rules.to_vec(), number);
            self.rule_bytes += 2 * size_of_val(rules);
            number
        })
    }
}

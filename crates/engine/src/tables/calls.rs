//! A call of a tabled predicate: finding its table, having it filled, and giving its answers.

use super::datalog::{Halt, Solved};
use super::family::{Answers, Family, Table};
use super::values::{Value, Values};
use super::{Scratch, Tables, number, ticket, ticketed};
use crate::atoms::Atom;
use crate::database::PredicateId;
use crate::machine::{Cell, Machine, Outcome, Stop};

impl Tables {
    pub(super) fn call(&mut self, m: &mut Machine, predicate: PredicateId, goal: Cell) -> Outcome {
        let id = self.family(m, predicate)?;
        let family = self.families[id].as_mut().expect("a current family exists");
        let Scratch { row, terms, numbering, .. } = &mut self.scratch;
        row.clear();
        terms.clear();
        numbering.clear();
        for (column, arg) in goal.args().enumerate() {
            if family.is_moded(column) {
                terms.push(arg);
            } else {
                row.push(family.values.intern(m, arg, numbering)?);
            }
        }
        terms.splice(..0, numbering.variables.iter().copied());
        m.make_room(terms.len())?;
        let wanted = m.callable(Atom::HIDDEN, terms);
        let call = family.calls.insert(row).unwrap_or_else(|known| known);
        family.tables.resize(family.calls.len() as usize, Table::Absent);
        match family.tables[call as usize] {
            Table::Complete(answers) => self.answer(m, id, answers, wanted),
            Table::Open(place) => self.wait_for(m, place as usize, wanted),
            Table::Absent => {
                let order = family.column_order(m, goal, terms.len());
                match self.fill_as_datalog(m, id, call, goal, &order)? {
                    Some(answers) => self.answer(m, id, answers, wanted),
                    None => self.fill_in_general(m, (id, call), (goal, wanted), order),
                }
            }
        }
    }

    fn fill_as_datalog(
        &mut self,
        m: &mut Machine,
        id: usize,
        call: u32,
        goal: Cell,
        order: &[usize],
    ) -> Result<Option<Answers>, Stop> {
        let Some(family) = self.families[id].as_ref().filter(|family| family.datalog.is_some()) else {
            return Ok(None);
        };
        // Each argument must be ground, or a variable of its own.
        let args =
            || goal.args().enumerate().filter(|&(column, _)| !family.is_moded(column)).map(|(_, arg)| arg);
        let mut bound: Vec<bool> = args().map(|arg| !arg.is_var()).collect();
        let key: Vec<Value> = self
            .scratch
            .row
            .iter()
            .zip(&bound)
            .filter(|(_, bound)| **bound)
            .map(|(&value, _)| value)
            .collect();
        bound.resize(goal.args().len(), false);
        if order.len() + key.len() != bound.len() || args().any(|arg| arg.is_compound() && !m.is_ground(arg))
        {
            return Ok(None);
        }
        self.paused = Some(id);
        let answers = loop {
            let family = self.families[id].as_mut().expect("a current family exists");
            let evaluator = family.datalog.as_mut().expect("the predicate is Datalog");
            match evaluator.advance(m, &mut family.values, (&bound, &key), &mut family.answers) {
                Ok(Some(Solved { count, rules })) => {
                    break Some(family.complete(m, call, count, order, &rules));
                }
                Ok(None) => {}
                Err(Halt::NotDatalog) => break None,
                Err(Halt::Stop(stop)) => return Err(stop),
            }
            self.recount(id);
            m.tables.bytes = self.bytes();
            m.pause_if_due()?;
        };
        self.paused = None;
        self.recount(id);
        Ok(answers)
    }

    /// Has the machine run the call's clauses.
    fn fill_in_general(
        &mut self,
        m: &mut Machine,
        (id, call): (usize, u32),
        (mut goal, wanted): (Cell, Cell),
        order: Vec<usize>,
    ) -> Outcome {
        let family = self.families[id].as_mut().expect("a current family exists");
        let mut answer = wanted;
        // The table is for every such call, whatever this one's constraints and moded arguments.
        if !family.modes.is_empty() || self.scratch.numbering.attributed.is_some() {
            let (mut variables, mut args) = (Vec::new(), Vec::new());
            for &value in &self.scratch.row {
                args.push(family.values.build(m, value, &mut variables)?);
            }
            for &(column, _) in &family.modes {
                args.insert(column, m.variable());
                variables.push(args[column]);
            }
            (goal, answer) = (m.callable(family.functor.name, &args), m.callable(Atom::HIDDEN, &variables));
        }
        let place = self.open(m, id, call, wanted, order);
        Err(m.delegate("$table_derive", &[goal, Cell::int(place as i64), answer]))
    }

    /// Gives the answers of a complete table.
    pub(super) fn answer(&mut self, m: &mut Machine, id: usize, answers: Answers, wanted: Cell) -> Outcome {
        if answers.rules != 0 {
            let family = self.families[id].as_ref().expect("a current family exists");
            self.completion.exercise(m, &family.rule_sets[answers.rules as usize]);
        }
        Ok(answers.count > 0 && self.next_answer(m, id, wanted, answers.start, answers.count as usize)?)
    }

    #[inline(always)]
    fn next_answer(
        &mut self,
        m: &mut Machine,
        id: usize,
        wanted: Cell,
        start: usize,
        left: usize,
    ) -> Outcome {
        let end = start + wanted.args().len();
        if left > 1 {
            let rest = [wanted, ticket(id), Cell::int(end as i64), Cell::int(left as i64 - 1)];
            m.push_retry(retry_answers, &rest);
        }
        let family = self.families[id].as_mut().expect("a family is kept while a choice holds its ticket");
        unify_row(m, &mut family.values, &family.answers[start..end], wanted, &mut self.scratch.variables)
    }
}

fn retry_answers(m: &mut Machine, state: &[Cell]) -> Outcome {
    m.with_tables(|tables, m| {
        tables.next_answer(m, ticketed(state[1]), state[0], number(state[2]), number(state[3]))
    })
}

/// Unifies the arguments of `wanted` with a row.
#[inline(always)]
pub fn unify_row(
    m: &mut Machine,
    values: &mut Values,
    row: &[Value],
    wanted: Cell,
    variables: &mut Vec<Cell>,
) -> Outcome {
    variables.clear();
    for (arg, &value) in wanted.args().zip(row) {
        let term = values.build(m, value, variables)?;
        if arg.is_var() && !term.is_var() {
            m.bind(arg, term);
        } else if !m.unify(arg, term) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Family {
    fn is_moded(&self, column: usize) -> bool {
        self.modes.iter().any(|&(moded, _)| moded == column)
    }

    /// The columns of a call's answers, in the order in which they first stand in the goal.
    fn column_order(&self, m: &mut Machine, goal: Cell, width: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..width - self.modes.len()).collect();
        let keys = order.len();
        for (place, &(column, _)) in self.modes.iter().enumerate() {
            let before = goal.args().take(column).enumerate().filter(|&(column, _)| !self.is_moded(column));
            let before = m.callable(Atom::HIDDEN, &before.map(|(_, arg)| arg).collect::<Vec<_>>());
            order.insert(m.variables_of(before).len() + place, keys + place);
        }
        order
    }
}

//! Stored facts as rows of values. Only those that a join asks for are copied, through the database's indexes.

use super::Halt;
use crate::database::{Content, PredicateId};
use crate::machine::Machine;
use crate::tables::reach::lists_open_facts;
use crate::tables::relation::Relation;
use crate::tables::values::{Numbering, Value, Values};

/// A predicate's facts, grouped by their values in some columns.
pub struct Facts {
    pub predicate: PredicateId,
    pub columns: Vec<usize>,
    arity: usize,
    keys: Relation,
    /// Where each key's rows start, and where the last one's end.
    starts: Vec<u32>,
    rows: Vec<Value>,
    /// Whether every key that has rows is here.
    is_whole: bool,
}

impl Facts {
    pub fn new(predicate: PredicateId, arity: usize, columns: Vec<usize>) -> Self {
        Self {
            predicate,
            arity,
            keys: Relation::new(columns.len()),
            columns,
            starts: vec![0],
            rows: Vec::new(),
            is_whole: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + 4 * (self.starts.len() + self.rows.len())
    }

    #[inline(always)]
    pub fn row(&self, number: u32) -> &[Value] {
        &self.rows[number as usize * self.arity..][..self.arity]
    }

    /// The first row that has `key`, and the end of those that do.
    #[inline(always)]
    pub fn rows(&mut self, m: &mut Machine, values: &mut Values, key: &[Value]) -> Result<(u32, u32), Halt> {
        let place = match self.keys.find(key) {
            Some(place) => place as usize,
            None if self.is_whole => return Ok((0, 0)),
            None => self.fetch_more(m, values, key)?,
        };
        Ok((self.starts[place], self.starts[place + 1]))
    }

    /// Keys without rows could be remembered without end. So once keys outnumber the facts, all are fetched.
    #[inline(never)]
    fn fetch_more(&mut self, m: &mut Machine, values: &mut Values, key: &[Value]) -> Result<usize, Halt> {
        let place = m.with_scratch_heap(|m| self.fetch(m, values, key))?;
        if place > m.database[self.predicate].rows.count() {
            let mut all = Self::new(self.predicate, self.arity, Vec::new());
            let (start, end) = all.rows(m, values, &[])?;
            for row in (start..end).map(|number| all.row(number)) {
                let key: Vec<Value> = self.columns.iter().map(|&column| row[column]).collect();
                if self.keys.find(&key).is_none() {
                    m.with_scratch_heap(|m| self.fetch(m, values, &key))?;
                }
            }
            self.is_whole = true;
        }
        Ok(place)
    }

    fn fetch(&mut self, m: &mut Machine, values: &mut Values, key: &[Value]) -> Result<usize, Halt> {
        let mut args = vec![m.variable(); self.arity];
        for (&column, &value) in self.columns.iter().zip(key) {
            args[column] = values.build(m, value, &mut Vec::new())?;
        }
        let (mut end, mut numbering) = (self.starts[self.starts.len() - 1], Numbering::default());
        let mut next = m.first_clause(self.predicate, args.iter().copied());
        while let Some(cursor) = next {
            next = m.next_clause(cursor);
            m.charge(1);
            let (start, rows) = (self.rows.len(), &m.database[self.predicate].rows);
            let (content, open_facts_are_rules) =
                (rows.content(cursor.row()), lists_open_facts(&m.database[self.predicate]));
            args.clear();
            match content {
                Content::Rule(_) => continue,
                Content::Keys => args.extend(rows.keys(cursor.row())),
                Content::Fact(_) => {}
            }
            numbering.clear();
            m.with_scratch_heap(|m| {
                if args.len() < self.arity {
                    args.extend(m.clause_under(cursor)?.args());
                }
                args.iter().try_for_each(|&arg| {
                    values.intern(m, arg, &mut numbering).map(|value| self.rows.push(value))
                })
            })?;
            let is_ground = numbering.variables.is_empty();
            if !is_ground && !open_facts_are_rules {
                return Err(Halt::NotDatalog);
            }
            // The database matches a compound or a box by a summary of it.
            if is_ground
                && self.columns.iter().zip(key).all(|(&column, &value)| self.rows[start + column] == value)
            {
                end += 1;
            } else {
                self.rows.truncate(start);
            }
        }
        self.starts.push(end);
        Ok(self.keys.insert(key).unwrap_or_else(|known| known) as usize)
    }
}

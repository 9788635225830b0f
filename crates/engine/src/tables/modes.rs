//! Moded arguments: how two answers with the same other arguments become one.

use std::cmp::Ordering;

use cells_syntax::{Term, TermRef};

use super::family::Family;
use super::values::Value;
use crate::atoms::Atom;
use crate::machine::{Cell, Machine, Stop};

pub enum Mode {
    /// `min` or `max`: how the better compares with the worse.
    Best(Ordering),
    First,
    Last,
    Sum,
    /// `lattice(Join)` or `po(Order)`, which call the program.
    Custom(Term),
}

impl Mode {
    /// The modes in a table's declared head, each with its argument.
    pub fn of_head(head: Option<TermRef<'_>>) -> Vec<(usize, Self)> {
        let moded =
            head.into_iter().flat_map(TermRef::args).enumerate().filter(|(_, mode)| mode.as_var().is_none());
        let named = |mode: TermRef<'_>| match mode.as_atom() {
            Some("min") => Self::Best(Ordering::Less),
            Some("max") => Self::Best(Ordering::Greater),
            Some("first") => Self::First,
            Some("last") => Self::Last,
            Some("sum") => Self::Sum,
            _ => Self::Custom(mode.to_term()),
        };
        moded.map(|(column, mode)| (column, named(mode))).collect()
    }
}

/// Merges the moded columns of `old` into `new`. Where that takes Prolog, gives the list of what to work out,
/// for `'$table_merge'/3`, and the merged answer.
pub fn merge(
    m: &mut Machine,
    family: &mut Family,
    old: &[Value],
    new: &mut [Value],
) -> Result<Option<(Cell, Cell)>, Stop> {
    let keys = new.len() - family.modes.len();
    let mut is_done = true;
    for ((_, mode), (&old, new)) in family.modes.iter().zip(old.iter().zip(&mut *new).skip(keys)) {
        match mode {
            Mode::Best(better) if family.values.compare(m, *new, old) == *better => {}
            Mode::Best(_) | Mode::First => *new = old,
            Mode::Last => {}
            Mode::Sum | Mode::Custom(_) => is_done = false,
        }
    }
    if is_done {
        return Ok(None);
    }
    let (mut variables, mut merged, mut jobs) = (Vec::new(), Vec::new(), Vec::new());
    for &value in &*new {
        merged.push(family.values.build(m, value, &mut variables)?);
    }
    for ((_, mode), (&old, result)) in family.modes.iter().zip(old.iter().zip(&mut merged).skip(keys)) {
        let mode = match mode {
            Mode::Sum => m.atom("sum"),
            Mode::Custom(mode) => m.import(mode.as_ref())?,
            _ => continue,
        };
        let old = family.values.build(m, old, &mut variables)?;
        let new = std::mem::replace(result, m.variable());
        jobs.push(m.term("merge", &[mode, old, new, *result]));
    }
    Ok(Some((m.list(&jobs)?, m.callable(Atom::HIDDEN, &merged))))
}

//! The system modules. Every cell has their predicates, none stores them, and none can change them.
//!
//! A worker is told only their names. A module is read when a proof or an analysis first needs it.

use std::sync::{Arc, OnceLock};

use cells_analysis::Program;
use cells_syntax::{Indicator, Properties, TermRef, clause_parts};
use cells_worker::{Clauses, Write};

use super::{Battery, Listing, Sentence, SourceFile, is_same_id};
use crate::{Code, Error, Result};

/// Each module's id, rules and example.
static MODULES: [(&str, &str, &str); 4] = include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// Each predicate's name, arity and module, sorted.
static INDEX: &[(&str, u32, usize)] = include!(concat!(env!("OUT_DIR"), "/system.rs"));

fn read(number: usize) -> &'static Arc<Battery> {
    static READ: [OnceLock<Arc<Battery>>; 4] = [const { OnceLock::new() }; 4];
    READ[number].get_or_init(|| {
        let (id, rules, example) = MODULES[number];
        let file = SourceFile { name: format!("{id}.pl"), text: rules.into() };
        let listing = Listing { category: "system".into(), ..Listing::default() };
        Battery::read(listing, vec![file], Some(example.into())).expect("the build has read it").into()
    })
}

pub fn modules() -> impl Iterator<Item = Arc<Battery>> {
    (0..MODULES.len()).map(|number| read(number).clone())
}

pub fn module(id: &str) -> Option<Arc<Battery>> {
    MODULES.iter().position(|(own, ..)| is_same_id(own, id)).map(|number| read(number).clone())
}

fn number_of(predicate: &Indicator) -> Option<usize> {
    let found =
        INDEX.binary_search_by(|&(name, arity, _)| (name, arity).cmp(&(&predicate.name, predicate.arity)));
    found.ok().map(|found| INDEX[found].2)
}

pub fn defines(predicate: &Indicator) -> bool {
    number_of(predicate).is_some()
}

pub fn predicates() -> impl Iterator<Item = Indicator> {
    INDEX.iter().map(|&(name, arity, _)| Indicator::new(name, arity))
}

/// A predicate's clauses: none, unless it is a system module's.
pub fn clauses(predicate: &Indicator) -> impl Iterator<Item = TermRef<'static>> {
    let all: &'static [Sentence] = number_of(predicate).map_or(&[], |number| &read(number).clauses);
    all.iter().filter(move |clause| clause.predicate == *predicate).map(|clause| clause.term.as_ref())
}

/// The same, for a worker.
pub(crate) fn supply(predicate: &Indicator) -> Option<Clauses> {
    let mut all = Clauses::default();
    (1..).zip(clauses(predicate)).for_each(|(position, clause)| all.push(position, clause));
    (all.size() > 0).then_some(all)
}

/// Whether a clause is a system module's own, as in a project that has vendored one. A cell passes over it.
pub fn holds(clause: TermRef<'_>) -> bool {
    let head = clause_parts(clause).0;
    let may_be = head.functor().is_some_and(|(name, _)| INDEX.binary_search_by(|it| it.0.cmp(name)).is_ok());
    may_be && head.indicator().is_some_and(|predicate| clauses(&predicate).any(|own| own == clause))
}

/// Gives an analysis the system predicates among `called`, and all that those call.
pub fn teach(program: &mut Program, mut called: Vec<Indicator>) {
    while let Some(predicate) = called.pop() {
        if defines(&predicate) && !program.defines(&predicate) {
            program.declare(&predicate, &Properties::default());
            program.set_brief(&predicate, true);
            for (position, clause) in (1..).zip(clauses(&predicate)) {
                program.add(position, clause);
                called.extend(program.calls(&predicate, position));
            }
        }
    }
}

/// Refuses any change to a system predicate.
pub fn protect(predicate: &Indicator) -> Result<()> {
    let Some(number) = number_of(predicate) else { return Ok(()) };
    let message =
        format!("{predicate} belongs to the system module `{}`, and cannot be changed", MODULES[number].0);
    Err(Error::new(Code::Refused, message)
        .hint("give your predicate another name")
        .with("predicate", predicate.to_string()))
}

/// The same for a proof's writes, even those of a what-if.
pub(crate) fn protect_from(writes: &[Write]) -> Result<()> {
    writes.iter().try_for_each(|write| match write {
        Write::Declare(predicate) | Write::Remove(predicate, _) => protect(predicate),
        Write::Prepend(clause) | Write::Append(clause) => {
            clause_parts(clause.as_ref()).0.indicator().map_or(Ok(()), |predicate| protect(&predicate))
        }
    })
}

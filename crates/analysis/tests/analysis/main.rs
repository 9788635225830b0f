//! The analysis, through its public interface.
#![allow(clippy::unwrap_used, reason = "a helper's panic is the test's failure")]

mod findings;
mod termination;

use cells_analysis::{Position, Program};
use cells_syntax::{Indicator, Item, Syntax, clause_parts};

/// The program of a text, and where its clauses went. Positions count from 0 through the whole text.
fn load(text: &str) -> (Program, Vec<(Indicator, Position)>) {
    let (mut program, mut clauses) = (Program::default(), Vec::new());
    let (mut reader, mut syntax) = (cells_syntax::Program::new(text), Syntax::default());
    while let Some(entry) = reader.next(&mut syntax) {
        match entry.unwrap_or_else(|error| panic!("{error} in {text}")).item {
            Item::Clause(clause) => {
                program.add(clauses.len() as Position, clause);
                clauses
                    .extend(clause_parts(clause).0.indicator().map(|name| (name, clauses.len() as Position)));
            }
            Item::Declare(name, properties) => program.declare(&name, &properties),
            other => panic!("{other:?} is not for analysis"),
        }
    }
    (program, clauses)
}

fn names<'a>(predicates: impl IntoIterator<Item = &'a Indicator>) -> String {
    predicates.into_iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

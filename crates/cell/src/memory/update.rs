//! Putting one clause in the place of another.

use std::sync::Arc;

use cells_store::Held;
use cells_syntax::clause_parts;

use super::sources::not_found;
use super::{invalid, row_text};
use crate::write::Reading;
use crate::{Added, Assert, Cell, Committed, Prolog, Result, Rights, Supersede};

/// The clause to replace.
#[derive(Clone, Debug)]
pub enum Target {
    Handle(String),
    /// It must match one clause, of which there may be several copies.
    Pattern(Prolog),
}

impl Cell<'_> {
    /// Replaces a clause by the one that `new` holds. That keeps its place, and so its turn, in its predicate.
    pub fn update(&self, target: &Target, new: &Assert) -> Result<Committed<Added>> {
        self.require(Rights::Facts)?;
        self.transact(|transaction| {
            let places = match target {
                Target::Handle(handle) => transaction.with_handles(std::slice::from_ref(handle))?,
                Target::Pattern(pattern) => transaction.matching(pattern)?,
            };
            let mut olds = Vec::new();
            for (predicate, position) in &places {
                olds.extend(transaction.draft.clause(predicate, *position)?);
            }
            let reading = Reading::of_assertion(new, transaction.syntax()?)?;
            let (Some((predicate, _)), Some(old)) = (places.first(), olds.first()) else {
                return Err(not_found("the clause to replace is not there".into())
                    .hint("it may have changed since you read it"));
            };
            if let Some(other) = olds.iter().find(|other| other.term != old.term) {
                let [first, second] = [old, other].map(|it| row_text(it.as_row(), &reading.syntax));
                return Err(invalid(format!("the pattern matches both {first} and {second}")));
            }
            let part = &reading.parts[0];
            let (&[clause], []) =
                (part.clauses().collect::<Vec<_>>().as_slice(), part.declarations.as_slice())
            else {
                return Err(invalid("give one clause in place of the old")
                    .hint("logic.batch can forget and store several"));
            };
            let source = transaction.source_of(part);
            let is_new = transaction.draft.find(clause)?.is_empty();
            let is_in_place = is_new && clause_parts(clause).0.indicator().as_ref() == Some(predicate);
            let mut added =
                Added { asserted_count: is_new.into(), already_known: (!is_new).into(), ..Added::default() };
            for (index, old) in olds.iter().enumerate().filter(|(_, old)| old.term != clause.renumbered()) {
                added.retracted += 1;
                if is_in_place && index == 0 {
                    let held = Arc::new(Held { sources: vec![source.clone()], note: Vec::new() });
                    transaction.draft.rewrite(predicate, old, clause, held);
                } else {
                    transaction.draft.remove(predicate, old.position)?;
                }
                if old.as_row().is_rule() {
                    self.require(Rights::Rules)?;
                }
            }
            transaction.draft.assert(clause, &source)?;
            transaction.supersede([clause].into_iter(), &Supersede::default(), &mut added.superseded)?;
            added.handles.push(transaction.draft.handle(clause));
            (added.rules, added.warnings) = transaction.admit(&reading)?;
            Ok(added)
        })
    }
}

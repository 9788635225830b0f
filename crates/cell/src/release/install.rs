//! Putting one rulebook in the place of another, around a cell's live facts.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use cells_store::{Clause, Held};
use cells_syntax::{Indicator, Properties, Term};
use foldhash::HashMap;

use super::Rulebook;
use super::rulebook::{Declared, Definition, Written, shipped, sort_out};
use crate::write::{Reading, Transaction};
use crate::{Result, Rights, batteries};

impl Transaction<'_> {
    /// Rules that are new here are admitted. Those that stay keep their certificates.
    pub(super) fn put_rulebook(&mut self, book: &Rulebook) -> Result<()> {
        self.cell.require(Rights::Rules)?;
        self.set_syntax(&book.syntax)?;
        let (declared, mut reading) = (Declared::of(self.draft.view())?, Reading::new(book.syntax.clone()));
        let known = self.draft.predicates().into_iter().map(|(predicate, _)| predicate);
        let predicates: BTreeSet<Indicator> = known.chain(book.predicates.keys()).cloned().collect();
        let mut shipped = shipped(self.draft)?;
        for predicate in &predicates {
            let definition = book.predicates.get(predicate);
            let whole = definition.map_or_else(|| declared.covers(predicate), |it| it.whole);
            let old = sort_out(self.draft, predicate, whole, definition, &mut shipped)?;
            let is_dropped = definition.is_none() && !old.is_empty();
            self.replace(predicate, old, definition.map_or(&[], |it| &it.clauses), &mut reading)?;
            if is_dropped && self.draft.predicate(predicate).is_some_and(|held| held.facts == 0) {
                self.draft.forget(predicate)?;
            } else {
                self.redeclare(predicate, definition);
                reading.note_head(predicate.clone(), || None);
            }
        }
        self.admit(&reading).map(drop)
    }

    fn redeclare(&mut self, predicate: &Indicator, definition: Option<&Definition>) {
        let held = self.draft.predicate(predicate).map(|held| held.properties.clone());
        let mut new = definition.map_or_else(Properties::default, |it| it.properties.clone());
        // Live facts stay as free to change as they were.
        new.dynamic |=
            definition.is_none_or(|it| it.clauses.is_empty()) && held.as_ref().is_some_and(|it| it.dynamic);
        if held.as_ref() != Some(&new) {
            self.draft.set_properties(predicate, new);
        }
        let battery = definition.and_then(|it| it.battery.as_deref());
        if self.draft.predicate(predicate).and_then(batteries::owner) != battery {
            batteries::set_owner(self.draft, predicate, battery);
        }
    }

    /// Clauses stay in place as far as the new order allows, and the rest are appended.
    fn replace(
        &mut self,
        predicate: &Indicator,
        old: Vec<(Clause, bool)>,
        new: &[Written],
        reading: &mut Reading,
    ) -> Result<()> {
        let mut notes: HashMap<Term, Vec<Vec<u8>>> = HashMap::default();
        for (clause, _) in old.iter().rev().filter(|it| it.1) {
            notes.entry(clause.term.clone()).or_default().push(clause.held.note.clone());
        }
        // A base case that is live here, since it was written apart from its rules, is not doubled.
        let wanted: foldhash::HashSet<&Term> = new.iter().map(|it| &it.term).collect();
        let is_book = |(clause, belongs): &(Clause, bool)| *belongs || wanted.contains(&clause.term);
        let (book, live): (Vec<_>, Vec<_>) = old.into_iter().partition(is_book);
        let last = book.last().filter(|_| book.iter().any(|it| it.1)).map(|(clause, _)| clause.position);
        let mut places: VecDeque<Clause> = book.into_iter().map(|it| it.0).collect();
        let mut appended = false;
        for Written { term, names, sources } in new {
            let note = notes.get_mut(term).and_then(Vec::pop);
            while note.is_some()
                && places.front().is_some_and(|it| it.term != *term && !wanted.contains(&it.term))
            {
                places.pop_front().map(|gone| self.draft.remove(predicate, gone.position)).transpose()?;
            }
            if note.is_none() {
                reading.note_clause(term.as_ref(), || names.clone(), || None);
            }
            let held = Arc::new(Held { sources: sources.clone(), note: note.unwrap_or_default() });
            match places.pop_front() {
                Some(place) if place.term == *term && place.held == held => {}
                Some(place) => self.draft.rewrite(predicate, &place, term.as_ref(), held),
                None => appended = self.draft.append_held(term.as_ref(), &held).map(|_| true)?,
            }
        }
        places.iter().try_for_each(|gone| self.draft.remove(predicate, gone.position).map(drop))?;
        // Live facts that came after all the rules still do.
        for (fact, _) in live.iter().filter(|(it, _)| appended && last.is_some_and(|last| it.position > last))
        {
            self.draft.remove(predicate, fact.position)?;
            self.draft.append_held(fact.term.as_ref(), &fact.held)?;
        }
        Ok(())
    }
}

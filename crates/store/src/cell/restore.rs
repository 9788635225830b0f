//! Making a draft hold what another view does: a restore, a fork, or the difference between two revisions.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use cells_syntax::Indicator;

use super::{Clause, Draft, Row, Rows, View};
use crate::{Position, Result};

impl Draft {
    /// Makes the cell hold what `other` does: its clauses in their order, their sources, and its settings.
    ///
    /// From an earlier revision that is a restore, and from another cell a fork. [`Self::changes`] is the difference.
    pub fn restore(&mut self, other: &View) -> Result<()> {
        for indicator in self.indicators().iter().filter(|indicator| other.predicate(indicator).is_none()) {
            self.forget(indicator)?;
        }
        let mut reader = other.reader();
        for (indicator, predicate) in other.predicates() {
            let suspects = self.where_it_may_differ(other, indicator);
            self.set_properties(indicator, predicate.properties.clone());
            self.set_predicate_note(indicator, predicate.note.clone());
            let Some(suspects) = suspects else {
                self.reconcile(indicator, clauses(self.pages(indicator)), clauses(other.pages(indicator)))?;
                continue;
            };
            for positions in suspects {
                let ours = self.reader.clauses(indicator, positions.clone(), |_| true)?;
                let theirs = reader.clauses(indicator, positions, |_| true)?;
                self.reconcile(indicator, ours.into_iter().map(Ok), theirs.into_iter().map(Ok))?;
            }
        }
        self.set_settings(other.settings());
        Ok(())
    }

    /// Two revisions that read the same pages differ only where one has a patch, or beyond the span of one.
    /// Gives those positions in order, or none if the two must be compared whole.
    fn where_it_may_differ(
        &self,
        other: &View,
        indicator: &Indicator,
    ) -> Option<Vec<RangeInclusive<Position>>> {
        let (ours, theirs) = (&self.view.state, &other.state);
        let is_comparable = self.view.id() == other.id() && ours.base == theirs.base;
        let (a, b) = (ours.entry(indicator)?, theirs.entry(indicator)?);
        let shared = a.first.max(b.first)..=a.last.min(b.last);
        if !is_comparable || shared.is_empty() || self.work(indicator).is_some() {
            return None;
        }
        let patched = [ours, theirs].map(|state| state.patches(indicator).0.range(shared.clone()));
        let patched: BTreeSet<Position> =
            patched.into_iter().flatten().map(|(position, _)| *position).collect();
        let (before, after) = (Position::MIN..=shared.start() - 1, shared.end() + 1..=Position::MAX);
        Some([before].into_iter().chain(patched.into_iter().map(|it| it..=it)).chain([after]).collect())
    }

    /// Puts their clauses in the place of ours. Both come in order of position.
    fn reconcile(
        &mut self,
        indicator: &Indicator,
        mut ours: impl Iterator<Item = Result<Clause>>,
        mut theirs: impl Iterator<Item = Result<Clause>>,
    ) -> Result<()> {
        let index = self.open(indicator);
        let (mut our, mut their) = (ours.next().transpose()?, theirs.next().transpose()?);
        while let Some(position) = our.iter().chain(&their).map(|clause| clause.position).min() {
            let (old, new) =
                (our.take_if(|it| it.position == position), their.take_if(|it| it.position == position));
            if old.is_some() {
                our = ours.next().transpose()?;
            }
            if new.is_some() {
                their = theirs.next().transpose()?;
            }
            let work = &mut self.works[index];
            match new {
                // A fork is nearly all these, which are kept flat as those of a load are.
                Some(new) if position > work.after.last => {
                    work.admit(new.as_row(), &self.view);
                    Arc::make_mut(&mut work.appended).push(new.as_row());
                }
                new if old != new => self.put(indicator, old.as_ref(), new),
                _ => {}
            }
        }
        Ok(())
    }
}

fn clauses(pages: impl Iterator<Item = Result<Rows>>) -> impl Iterator<Item = Result<Clause>> {
    pages.flat_map(|page| match page {
        Ok(rows) => rows.iter().map(Row::to_clause).map(Ok).collect(),
        Err(error) => vec![Err(error)],
    })
}

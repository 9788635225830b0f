//! Finding clauses in a draft: among those committed, through the indexes, and among its own.

use std::ops::RangeInclusive;

use cells_syntax::{Indicator, Term, TermRef, clause_parts};

use super::commit::GAP;
use super::draft::{indicator_of, renumber};
use super::index::{Mark, entries_of, parse_handle};
use super::pages::position_of;
use super::reader::Scan;
use super::rows::patched;
use super::{Clause, Draft, Row, Rows};
use crate::{Position, Result};

impl Draft {
    pub fn clause(&mut self, indicator: &Indicator, position: Position) -> Result<Option<Clause>> {
        match self.work(indicator).map(|work| (work, work.patches.0.get(&position))) {
            Some((_, Some(patch))) => Ok(patch.as_deref().cloned()),
            Some((work, None)) if position > work.edge() => {
                Ok(work.appended.get(position).map(Row::to_clause))
            }
            _ => self.reader.clause(indicator, position),
        }
    }

    /// A predicate's clauses in order, a page at a time, as they are at this call.
    pub fn pages(&self, indicator: &Indicator) -> impl Iterator<Item = Result<Rows>> + Send + use<> {
        let work = self.work(indicator);
        let (patches, appended) =
            work.map(|it| (it.patches.clone(), it.appended.clone())).unwrap_or_default();
        let (mut scan, mut next) = (Scan::new(self.view.reader(), indicator), Some(Position::MIN));
        let pages = std::iter::from_fn(move || {
            let low = next.take()?;
            Some(match scan.next() {
                Some(page) => page.map(|(high, rows)| {
                    next = Some(high + 1);
                    patches.apply(rows, low, high)
                }),
                None => Ok(patched(appended.iter_from(low), patches.within(low..)).collect()),
            })
        });
        pages.filter(|page| !page.as_ref().is_ok_and(Rows::is_empty))
    }

    /// As [`View::handle`].
    pub fn handle(&self, clause: TermRef<'_>) -> String {
        self.view.handle(clause)
    }

    /// The copies of a clause, in order.
    pub fn find(&mut self, clause: TermRef<'_>) -> Result<Vec<Clause>> {
        let renumbered = renumber(clause);
        let clause = renumbered.as_ref().map_or(clause, Term::as_ref);
        let hash = self.view.cell().content_hash(clause);
        self.search(&indicator_of(clause)?, [hash..=hash], usize::MAX, |term| term == clause)
    }

    pub fn by_handle(&mut self, handle: &str) -> Result<Vec<(Indicator, Clause)>> {
        let (mut found, cell) = (Vec::new(), self.view.cell().clone());
        let Some((predicate, hash)) = parse_handle(handle) else { return Ok(found) };
        for indicator in self.indicators().into_iter().filter(|it| cell.predicate_hash(it) == predicate) {
            let clauses =
                self.search(&indicator, [hash..=hash], usize::MAX, |term| cell.handle(term) == handle)?;
            found.extend(clauses.into_iter().map(|clause| (indicator.clone(), clause)));
        }
        Ok(found)
    }

    /// In order, the clauses whose first argument is this ground term, and those in which it is not ground.
    pub fn with_first_argument(
        &mut self,
        indicator: &Indicator,
        argument: TermRef<'_>,
    ) -> Result<Vec<Clause>> {
        Ok(self.few_with_first_argument(indicator, argument, usize::MAX)?.unwrap_or_default())
    }

    /// As [`Self::with_first_argument`], unless that would read over `most` clauses.
    pub fn few_with_first_argument(
        &mut self,
        indicator: &Indicator,
        argument: TermRef<'_>,
        most: usize,
    ) -> Result<Option<Vec<Clause>>> {
        let hashes = [Some(argument), None].map(|first| self.view.cell().first_argument_hashes(first));
        let hashes = if argument.is_ground() { hashes } else { [0..=u64::MAX, 0..=0] };
        let positions = self.candidates(indicator, hashes)?;
        let wanted = |term: TermRef<'_>| {
            let first = clause_parts(term).0.args().next();
            first.is_some_and(|first| first == argument || !first.is_ground() || !argument.is_ground())
        };
        (positions.len() <= most).then(|| self.among(indicator, positions, usize::MAX, wanted)).transpose()
    }

    /// A predicate's rules in order. Pages that hold only facts are not read.
    pub fn rules_of(&mut self, indicator: &Indicator) -> Result<Vec<Clause>> {
        if self.predicate(indicator).is_none_or(|predicate| predicate.rules == 0) {
            return Ok(Vec::new());
        }
        Ok(self.marked(Mark::Rule, Some(indicator))?.into_iter().map(|(_, rule)| rule).collect())
    }

    /// Whether the index of contents leads to a committed clause.
    pub(crate) fn is_indexed(&mut self, indicator: &Indicator, row: Row<'_>) -> Result<bool> {
        let entry = self.view.cell().content_entry(row);
        Ok(!self.reader.candidates(indicator, entry..=entry)?.is_empty())
    }

    /// The first clause after a position.
    pub(super) fn next_clause(
        &mut self,
        indicator: &Indicator,
        position: Position,
    ) -> Result<Option<Clause>> {
        let work = self.open(indicator);
        let work = &self.works[work];
        let (mut low, mut width) = (position + 1, GAP);
        while low <= work.after.last {
            let high = low.saturating_add(width).min(work.after.last);
            let committed = self.reader.clauses(indicator, low..=high, |_| true)?;
            let appended = work.appended.iter_from(low).take_while(|row| row.position <= high);
            let rows = committed.iter().map(Clause::as_row).chain(appended);
            if let Some(next) = patched(rows, work.patches.within(low..=high)).next() {
                return Ok(Some(next.to_clause()));
            }
            (low, width) = (high + 1, width.saturating_mul(2));
        }
        Ok(None)
    }

    /// The clauses that bear a mark, each predicate's in order.
    pub(super) fn marked(
        &mut self,
        mark: Mark<'_>,
        only: Option<&Indicator>,
    ) -> Result<Vec<(Indicator, Clause)>> {
        let mut found = self.reader.marked(mark, only)?;
        found.retain(|(name, it)| {
            self.work(name).is_none_or(|work| !work.patches.0.contains_key(&it.position))
        });
        for work in only.map_or(&self.works[..], |it| self.work(it).map_or(&[], std::slice::from_ref)) {
            let rows = work.written().filter(|row| mark.is_on(*row));
            found.extend(rows.map(|row| (work.indicator.clone(), row.to_clause())));
        }
        found.sort_by(|a, b| (&a.0, a.1.position).cmp(&(&b.0, b.1.position)));
        Ok(found)
    }

    /// The first `limit` clauses, in order, that have one of these content hashes and are `wanted`.
    pub(super) fn search(
        &mut self,
        indicator: &Indicator,
        hashes: impl IntoIterator<Item = RangeInclusive<u64>>,
        limit: usize,
        wanted: impl Fn(TermRef<'_>) -> bool,
    ) -> Result<Vec<Clause>> {
        let positions = self.candidates(indicator, hashes)?;
        self.among(indicator, positions, limit, wanted)
    }

    /// In order, the positions that may hold a clause with one of these content hashes.
    fn candidates(
        &mut self,
        indicator: &Indicator,
        hashes: impl IntoIterator<Item = RangeInclusive<u64>>,
    ) -> Result<Vec<Position>> {
        let mut positions = Vec::new();
        for hashes in hashes {
            positions.append(&mut self.reader.candidates(indicator, entries_of(hashes.clone()))?);
            if let Some(work) = self.by_indicator.get(indicator).map(|work| &mut self.works[*work]) {
                let index = || work.written().map(|row| self.view.cell().content_entry(row)).collect();
                let contents =
                    if work.contents.is_none() { index() } else { work.contents.take().unwrap_or_default() };
                positions.extend(
                    work.contents.insert(contents).range(entries_of(hashes)).copied().map(position_of),
                );
            }
        }
        positions.sort_unstable();
        positions.dedup();
        Ok(positions)
    }

    fn among(
        &mut self,
        indicator: &Indicator,
        positions: Vec<Position>,
        limit: usize,
        wanted: impl Fn(TermRef<'_>) -> bool,
    ) -> Result<Vec<Clause>> {
        let clauses =
            positions.into_iter().filter_map(|position| self.clause(indicator, position).transpose());
        clauses
            .filter(|clause| clause.as_ref().map_or(true, |it| wanted(it.term.as_ref())))
            .take(limit)
            .collect()
    }
}

//! A change to a cell that is not committed yet, and that sees its own writes.

use std::sync::Arc;

use cells_syntax::{Indicator, Properties, Term, TermRef, clause_parts};
use foldhash::HashMap;

use super::commit::{GAP, Header};
use super::reader::Reader;
use super::work::Work;
use super::{Change, Clause, Commit, Held, Predicate, Row, Rows, Source, View};
use crate::{Batch, Error, Position, Result, Time, now_after};

/// Give it to [`Store::commit`](crate::Store::commit), or drop it to change nothing.
///
/// A position that it gives out is the one that the clause will have. It numbers a clause's variables itself.
pub struct Draft {
    pub(super) view: View,
    pub(super) batch: Batch,
    pub(super) reader: Reader,
    pub(super) works: Vec<Work>,
    pub(super) by_indicator: HashMap<Indicator, usize>,
    /// The work that was used last: clauses mostly come a predicate at a time.
    recent: usize,
    /// Shared by the clauses that one source adds.
    recent_held: Arc<Held>,
    predicates: u32,
    settings: Option<Arc<[u8]>>,
    lineage: u64,
}

impl Draft {
    pub(super) fn new(view: View) -> Self {
        Self {
            batch: Batch::of(view.cell()),
            reader: view.reader(),
            works: Vec::new(),
            by_indicator: HashMap::default(),
            recent: 0,
            recent_held: Arc::default(),
            predicates: view.state.header().predicates,
            settings: None,
            lineage: 0,
            view,
        }
    }

    /// The revision that this is based on.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Records that commit together with the clauses. They start out about this cell.
    pub fn batch(&mut self) -> &mut Batch {
        &mut self.batch
    }

    /// Says which automatic steps led to this change, so that a chain of them can be bounded.
    pub fn set_lineage(&mut self, lineage: u64) {
        self.lineage = lineage;
    }

    pub fn settings(&self) -> &[u8] {
        self.settings.as_deref().unwrap_or(self.view.settings())
    }

    pub fn set_settings(&mut self, settings: impl Into<Vec<u8>>) {
        self.settings = Some(settings.into()).filter(|new| new != self.view.settings()).map(Arc::from);
    }

    pub fn predicate(&self, indicator: &Indicator) -> Option<&Predicate> {
        self.work(indicator).map_or_else(|| self.view.predicate(indicator), |work| work.after.known())
    }

    /// The known predicates, in order of name.
    pub fn predicates(&self) -> Vec<(&Indicator, &Predicate)> {
        let mut all = self.view.state.entries();
        all.extend(self.works.iter().map(|work| (&work.indicator, &work.after)));
        all.into_iter().filter(|(_, predicate)| predicate.is_known).collect()
    }

    /// Makes a predicate known, and adds to what is declared of it.
    pub fn declare(&mut self, indicator: &Indicator, properties: &Properties) {
        self.known_entry(indicator).properties.merge(properties);
    }

    /// As [`Self::declare`], but in place of what was declared.
    pub fn set_properties(&mut self, indicator: &Indicator, properties: Properties) {
        self.known_entry(indicator).properties = properties;
    }

    pub fn set_predicate_note(&mut self, indicator: &Indicator, note: impl Into<Vec<u8>>) {
        self.known_entry(indicator).note = note.into();
    }

    /// Adds a clause after all others of its predicate, even if it is there already.
    pub fn append(&mut self, clause: TermRef<'_>, source: &Source) -> Result<Position> {
        let renumbered = renumber(clause);
        let clause = renumbered.as_ref().map_or(clause, Term::as_ref);
        let (work, held) = (self.work_for(clause)?, self.held(source));
        Ok(self.push(work, clause, &held))
    }

    /// As [`Self::append`], for a clause that comes with all its sources and its note.
    pub fn append_held(&mut self, clause: TermRef<'_>, held: &Arc<Held>) -> Result<Position> {
        let renumbered = renumber(clause);
        let clause = renumbered.as_ref().map_or(clause, Term::as_ref);
        self.work_for(clause).map(|work| self.push(work, clause, held))
    }

    /// Puts another clause of the same predicate in the place of one that this draft holds.
    pub fn rewrite(&mut self, indicator: &Indicator, old: &Clause, new: TermRef<'_>, held: Arc<Held>) {
        self.put(indicator, Some(old), Some(Clause { position: old.position, term: new.renumbered(), held }));
    }

    /// Adds a clause before all others of its predicate.
    pub fn prepend(&mut self, clause: TermRef<'_>, source: &Source) -> Result<Position> {
        let (work, held) = (self.work_for(clause)?, self.held(source));
        let Work { indicator, after, .. } = &self.works[work];
        let (indicator, position) = (indicator.clone(), after.first - GAP);
        self.put(&indicator, None, Some(Clause { position, term: clause.renumbered(), held }));
        Ok(position)
    }

    /// Removes a clause, whoever holds it.
    pub fn remove(&mut self, indicator: &Indicator, position: Position) -> Result<Option<Clause>> {
        let clause = self.clause(indicator, position)?;
        self.put(indicator, clause.as_ref(), None);
        Ok(clause)
    }

    /// Does nothing where there is no such clause.
    pub fn set_note(
        &mut self,
        indicator: &Indicator,
        position: Position,
        note: impl Into<Vec<u8>>,
    ) -> Result<()> {
        if let Some(clause) = self.clause(indicator, position)? {
            self.amend(indicator, &clause, |held| held.note = note.into());
        }
        Ok(())
    }

    /// Removes a predicate's clauses and makes it unknown. Gives the number of clauses.
    pub fn forget(&mut self, indicator: &Indicator) -> Result<u64> {
        let mut count = 0;
        for page in self.pages(indicator) {
            let page = page?;
            page.iter().for_each(|row| self.put(indicator, Some(&row.to_clause()), None));
            count += page.len() as u64;
        }
        let entry = self.known_entry(indicator);
        *entry = Predicate { first: entry.first, last: entry.last, ..Predicate::new(entry.number) };
        Ok(count)
    }

    /// Forgets every predicate. The settings stay.
    pub fn clear(&mut self) -> Result<u64> {
        self.indicators().iter().map(|indicator| self.forget(indicator)).sum()
    }

    /// The net change so far.
    pub fn changes(&self) -> Vec<Change> {
        self.works.iter().filter_map(Work::change).collect()
    }

    /// Whether this predicate may differ from the view's.
    pub fn touches(&self, indicator: &Indicator) -> bool {
        self.by_indicator.contains_key(indicator)
    }

    /// Whether committing it would leave the cell as it is.
    pub fn is_empty(&self) -> bool {
        self.settings.is_none() && self.works.iter().all(|work| work.change().is_none())
    }

    /// The commit that this makes, unless it changes nothing.
    pub(super) fn finish(&mut self) -> Result<Option<Commit>> {
        let (changes, before) = (self.changes(), self.view.state.header());
        if changes.is_empty() && self.settings.is_none() {
            return Ok(None);
        }
        let sum = |bytes: u64, change: &Change| {
            bytes + change.after.bytes - change.before.as_ref().map_or(0, |it| it.bytes)
        };
        let after = Header {
            time: now_after(before.time),
            expires: self.first_expiry(before.expires, &changes)?,
            bytes: changes.iter().fold(before.bytes, sum),
            predicates: self.predicates,
        };
        let settings = self.settings.clone().map(|after| [self.view.state.settings().clone(), after]);
        Ok(Some(Commit {
            revision: self.view.revision() + 1,
            time: after.time,
            changes,
            lineage: self.lineage,
            headers: [before, after],
            settings,
        }))
    }

    fn first_expiry(&mut self, mut old: Option<Time>, changes: &[Change]) -> Result<Option<Time>> {
        let written = changes.iter().flat_map(|change| change.added.iter().chain(change.appended.iter()));
        let new = written.filter_map(|row| row.held.expiry()).min();
        let mut removed = changes.iter().flat_map(|change| change.removed.iter());
        if old.is_some() && removed.any(|row| row.held.expiry() == old) {
            let numbered = changes.iter().map(|change| (change.after.number, &change.removed));
            let removed: HashMap<u32, &Rows> = numbered.collect();
            old = self.reader.first_expiry(|number, position| {
                removed.get(&number).is_none_or(|rows| rows.get(position).is_none())
            })?;
        }
        Ok(old.into_iter().chain(new).min())
    }

    pub(super) fn indicators(&self) -> Vec<Indicator> {
        self.predicates().into_iter().map(|(indicator, _)| indicator.clone()).collect()
    }

    /// Puts `new` in the place of `old`, which is what stands at its position now.
    pub(super) fn put(&mut self, indicator: &Indicator, old: Option<&Clause>, new: Option<Clause>) {
        let Some(position) = old.or(new.as_ref()).map(|clause| clause.position) else { return };
        let work = self.open(indicator);
        let work = &mut self.works[work];
        if let Some(old) = old {
            work.after.count(old.as_row(), -1);
            if position <= work.edge() && !work.patches.0.contains_key(&position) {
                work.replaced.insert(position, old.clone());
            }
        }
        if let Some(new) = &new {
            work.admit(new.as_row(), &self.view);
        }
        work.patches.0.insert(position, new.map(Arc::new));
    }

    /// Changes how a clause is held, and removes it if no source is left. Says whether it stays.
    pub(super) fn amend(
        &mut self,
        indicator: &Indicator,
        clause: &Clause,
        edit: impl FnOnce(&mut Held),
    ) -> bool {
        let mut new = clause.clone();
        edit(Arc::make_mut(&mut new.held));
        let stays = !new.held.sources.is_empty();
        self.put(indicator, Some(clause), stays.then_some(new));
        stays
    }

    #[inline]
    pub(super) fn push(&mut self, work: usize, term: TermRef<'_>, held: &Arc<Held>) -> Position {
        let work = &mut self.works[work];
        let row = Row { position: work.after.last + GAP, term, held };
        work.admit(row, &self.view);
        Arc::make_mut(&mut work.appended).push(row);
        row.position
    }

    pub(super) fn held(&mut self, source: &Source) -> Arc<Held> {
        if self.recent_held.sources.first() != Some(source) {
            self.recent_held = Arc::new(Held { sources: vec![source.clone()], note: Vec::new() });
        }
        self.recent_held.clone()
    }

    pub(super) fn work(&self, indicator: &Indicator) -> Option<&Work> {
        self.by_indicator.get(indicator).map(|work| &self.works[*work])
    }

    pub(super) fn known_entry(&mut self, indicator: &Indicator) -> &mut Predicate {
        let work = self.open(indicator);
        self.works[work].after.is_known = true;
        &mut self.works[work].after
    }

    #[inline]
    pub(super) fn work_for(&mut self, clause: TermRef<'_>) -> Result<usize> {
        let (name, arity) = clause_parts(clause).0.functor().ok_or(Error::NotCallable)?;
        match self.works.get(self.recent).map(|work| &work.indicator) {
            Some(recent) if *recent.name == *name && recent.arity as usize == arity => Ok(self.recent),
            _ => Ok(self.open(&Indicator::new(name, arity as u32))),
        }
    }

    pub(super) fn open(&mut self, indicator: &Indicator) -> usize {
        self.recent = self.by_indicator.get(indicator).copied().unwrap_or(self.works.len());
        if self.recent == self.works.len() {
            let before = self.view.state.entry(indicator).cloned();
            let after = before.clone().unwrap_or_else(|| Predicate::new(self.predicates));
            self.predicates += u32::from(before.is_none());
            let (appended, patches, replaced, contents) = Default::default();
            self.works.push(Work {
                indicator: indicator.clone(),
                before,
                after,
                appended,
                patches,
                replaced,
                contents,
            });
            self.by_indicator.insert(indicator.clone(), self.recent);
        }
        self.recent
    }
}

pub fn indicator_of(clause: TermRef<'_>) -> Result<Indicator> {
    clause_parts(clause).0.indicator().ok_or(Error::NotCallable)
}

/// The clause with its variables numbered by first occurrence, unless they are so already.
#[inline]
pub fn renumber(clause: TermRef<'_>) -> Option<Term> {
    let mut next = 0;
    let is_in_order = clause.variables().all(|number| {
        next += u32::from(number == next);
        number < next
    });
    (!is_in_order).then(|| clause.renumbered())
}

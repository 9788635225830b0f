//! Reading one revision from pages that a fold may change at any moment.
//!
//! No transaction is open. Instead, each read of pages comes with a look at the base: if it has moved, the
//! revision is worked out again relative to the new pages, and the step is repeated.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;

use cells_syntax::Indicator;
use foldhash::HashMap;

use super::index::{self, Bucket, Mark, entries_of};
use super::pages::{Page, Tree, key_of, position_of};
use super::rows::patched;
use super::{Clause, Predicate, Row, Rows, State};
use crate::{Error, Position, Result, Shared, Time};

/// The most pages that a scan reads at a time, from a file and over a network. While it opens them, a worker waits.
const READ_AHEAD: (usize, usize) = (2, 16);
/// The most pages of each kind that a reader keeps.
const KEPT_PAGES: usize = 4096;

/// Pages by tree and highest key, each with the lowest key known to belong to it.
type Cache<T> = BTreeMap<(Tree, u128), (u128, Arc<T>)>;

pub struct Reader {
    pages: Pager,
    clauses: Cache<Rows>,
    entries: Cache<Vec<u128>>,
    /// For each predicate, the content entries that its index lacks.
    patched: HashMap<u32, BTreeSet<u128>>,
}

struct Pager {
    shared: Arc<Shared>,
    state: Arc<State>,
}

impl Pager {
    /// Fails with `Conflict` if the base has moved.
    fn fetch(&self, tree: Tree, key: u128, limit: usize) -> Result<Vec<Page>> {
        let State { cell, base, .. } = &*self.state;
        if *base == 0 {
            return Ok(vec![Page { high: u128::MAX, bytes: Vec::new() }]);
        }
        self.shared.database.with(|sql| {
            let (pages, found) = cell.pages(sql, tree, key, limit)?;
            let found = found.map_or_else(|| cell.bounds(sql).map(|bounds| bounds.base), Ok)?;
            if found == *base { Ok(pages) } else { Err(Error::Conflict) }
        })
    }

    /// The page that `key` belongs to, and its highest key.
    fn cached<T>(
        &self,
        cache: &mut Cache<T>,
        tree: Tree,
        key: u128,
        decode: impl FnOnce(Vec<u8>) -> Result<(Option<u128>, T)>,
    ) -> Result<(u128, Arc<T>)> {
        if let Some(((_, high), (low, page))) = cache.range((tree, key)..=(tree, u128::MAX)).next()
            && *low <= key
        {
            return Ok((*high, page.clone()));
        }
        if cache.len() >= KEPT_PAGES {
            cache.pop_first();
        }
        let Page { high, bytes } = self.fetch(tree, key, 1)?.swap_remove(0);
        let (first, page) = decode(bytes)?;
        let page = Arc::new(page);
        cache.insert((tree, high), (first.map_or(key, |first| first.min(key)), page.clone()));
        Ok((high, page))
    }
}

impl Reader {
    pub fn new(shared: Arc<Shared>, state: Arc<State>) -> Self {
        let (clauses, entries, patched) = Default::default();
        Self { pages: Pager { shared, state }, clauses, entries, patched }
    }

    /// Repeats a step until it sees pages of one base throughout.
    fn settled<T>(&mut self, mut step: impl FnMut(&mut Self, &State) -> Result<T>) -> Result<T> {
        loop {
            let state = self.pages.state.clone();
            match step(self, &state) {
                Err(Error::Conflict) => {
                    let shared = self.pages.shared.clone();
                    let state =
                        shared.database.with(|sql| State::load(sql, &state.cell, state.revision, None))?;
                    *self = Self::new(shared, Arc::new(state));
                }
                outcome => return outcome,
            }
        }
    }

    /// The clauses within `positions` that are `wanted`.
    pub fn clauses(
        &mut self,
        indicator: &Indicator,
        positions: RangeInclusive<Position>,
        wanted: impl Fn(Row<'_>) -> bool,
    ) -> Result<Vec<Clause>> {
        self.settled(|reader, state| reader.clauses_in(state, indicator, positions.clone(), &wanted))
    }

    fn clauses_in(
        &mut self,
        state: &State,
        indicator: &Indicator,
        positions: RangeInclusive<Position>,
        wanted: &impl Fn(Row<'_>) -> bool,
    ) -> Result<Vec<Clause>> {
        let mut found = Vec::new();
        let Some(predicate) = state.entry(indicator) else { return Ok(found) };
        let (mut low, last) = (predicate.first.max(*positions.start()), predicate.last.min(*positions.end()));
        while low <= last {
            let decode = |bytes| Rows::decode(bytes).map(|rows| (rows.first_position().map(key_of), rows));
            let (high, page) = match state.small(indicator) {
                Some(rows) => (u128::MAX, rows.clone()),
                None => {
                    self.pages.cached(&mut self.clauses, Tree::clauses(predicate), key_of(low), decode)?
                }
            };
            let high = position_of(high).min(last);
            let rows = page.iter_from(low).take_while(|row| row.position <= high);
            let rows = patched(rows, state.patches(indicator).within(low..=high));
            found.extend(rows.filter(|row| wanted(*row)).map(Row::to_clause));
            low = high + 1;
        }
        Ok(found)
    }

    pub fn clause(&mut self, indicator: &Indicator, position: Position) -> Result<Option<Clause>> {
        Ok(self.clauses(indicator, position..=position, |_| true)?.pop())
    }

    /// Gives `visit` the entries within a range, for as long as it asks for more.
    fn visit_index(
        &mut self,
        tree: Tree,
        range: RangeInclusive<u128>,
        mut visit: impl FnMut(u128) -> bool,
    ) -> Result<()> {
        let (mut low, last) = range.into_inner();
        loop {
            let decode = |bytes: Vec<u8>| {
                let entries = index::decode(&bytes);
                Ok((entries.first().copied(), entries))
            };
            let (high, page) = self.pages.cached(&mut self.entries, tree, low, decode)?;
            let entries = page[page.partition_point(|entry| *entry < low)..].iter();
            if !entries.take_while(|entry| **entry <= last).all(|entry| visit(*entry)) || high >= last {
                return Ok(());
            }
            low = high + 1;
        }
    }

    /// Every position that may hold a clause whose content entry is within a range.
    pub fn candidates(
        &mut self,
        indicator: &Indicator,
        range: RangeInclusive<u128>,
    ) -> Result<Vec<Position>> {
        self.settled(|reader, state| {
            let Some(predicate) = state.entry(indicator) else { return Ok(Vec::new()) };
            let index = || state.unindexed(indicator).map(|row| state.cell.content_entry(row)).collect();
            let patched = reader.patched.entry(predicate.number).or_insert_with(index);
            let mut found: Vec<_> = patched.range(range.clone()).copied().map(position_of).collect();
            if state.small(indicator).is_none() {
                reader.visit_index(Tree::contents(predicate), range.clone(), |entry| {
                    found.push(position_of(entry));
                    true
                })?;
            }
            Ok(found)
        })
    }

    /// The clauses that bear a mark, in one predicate or in all, each predicate's in order.
    pub fn marked(&mut self, mark: Mark<'_>, only: Option<&Indicator>) -> Result<Vec<(Indicator, Clause)>> {
        let state = self.pages.state.clone();
        let names: HashMap<u32, &Indicator> = match only {
            Some(indicator) => {
                state.entry(indicator).map(|entry| (entry.number, indicator)).into_iter().collect()
            }
            None => state.entries().into_iter().map(|(indicator, entry)| (entry.number, indicator)).collect(),
        };
        let (mut low, mut high) = entries_of(mark.sought(&state.cell)).into_inner();
        if let (Some(entry), Mark::Rule | Mark::Source(_)) = (only.and_then(|it| state.entry(it)), mark) {
            high = low | u128::from(Bucket::of(entry.number, Position::MAX).0);
            low |= u128::from(Bucket::of(entry.number, Position::MIN).0);
        }
        let buckets = self.settled(|reader, state| {
            let mut buckets = BTreeSet::new();
            for (number, indicator) in &names {
                let rows = state.unindexed(indicator).filter(|row| mark.is_on(*row));
                buckets.extend(rows.map(|row| Bucket::of(*number, row.position)));
            }
            if only.is_none_or(|indicator| state.small(indicator).is_none()) {
                reader.visit_index(Tree::MARKS, low..=high, |entry| {
                    buckets.insert(Bucket(entry as u64));
                    true
                })?;
            }
            Ok(buckets)
        })?;
        let mut found = Vec::new();
        for bucket in buckets {
            let Some(&indicator) = names.get(&bucket.predicate()) else { continue };
            let clauses = self.clauses(indicator, bucket.positions(), |row| mark.is_on(row))?;
            found.extend(clauses.into_iter().map(|clause| (indicator.clone(), clause)));
        }
        Ok(found)
    }

    /// When the first clause expires, of those that `stays` picks by predicate number and position.
    pub fn first_expiry(&mut self, stays: impl Fn(u32, Position) -> bool) -> Result<Option<Time>> {
        self.settled(|reader, state| {
            let names: HashMap<_, _> =
                state.entries().into_iter().map(|(name, entry)| (entry.number, name)).collect();
            let patches =
                names.iter().flat_map(|(number, name)| state.unindexed(name).map(|row| (*number, row)));
            let patches = patches.filter(|(number, row)| stays(*number, row.position));
            let mut first = patches.filter_map(|(_, row)| row.held.expiry()).min();
            let (mut low, mut seen) = (0, BTreeSet::new());
            // Marks come in order of time, so only those before the best so far are worth a look.
            loop {
                let high = *entries_of(
                    Mark::ExpiresBy(first.unwrap_or(Time::MAX).saturating_sub(1)).sought(&state.cell),
                )
                .end();
                let mut next = None;
                reader.visit_index(Tree::MARKS, low..=high, |entry| next.replace(entry).is_some())?;
                let Some(entry) = next else { return Ok(first) };
                let bucket = Bucket(entry as u64);
                if let Some(name) = names.get(&bucket.predicate()).filter(|_| seen.insert(bucket)) {
                    let wanted =
                        |row: Row<'_>| row.held.expiry().is_some() && stays(bucket.predicate(), row.position);
                    let clauses = reader.clauses_in(state, name, bucket.positions(), &wanted)?;
                    first = clauses.iter().filter_map(|clause| clause.held.expiry()).chain(first).min();
                }
                low = entry + 1;
            }
        })
    }
}

/// A predicate's pages in order, each with the highest position that it stands for.
pub struct Scan {
    reader: Reader,
    indicator: Indicator,
    /// None once the scan has ended.
    predicate: Option<Predicate>,
    next: Position,
    ahead: VecDeque<Page>,
    /// Doubles with every read, so that whoever wants only the first clauses reads little.
    appetite: usize,
    /// Counted only by a scan from the start.
    seen: Option<u64>,
}

impl Scan {
    pub fn new(reader: Reader, indicator: &Indicator) -> Self {
        let predicate = reader.pages.state.entry(indicator).filter(|it| it.first <= it.last).cloned();
        let next = predicate.as_ref().map_or(0, |predicate| predicate.first);
        Self {
            reader,
            indicator: indicator.clone(),
            predicate,
            next,
            ahead: VecDeque::new(),
            appetite: 1,
            seen: Some(0),
        }
    }

    /// Leaves out the clauses before a position.
    pub fn starting_at(self, position: Position) -> Self {
        if position <= self.next {
            return self;
        }
        Self {
            predicate: self.predicate.filter(|it| position <= it.last),
            next: position,
            seen: None,
            ..self
        }
    }

    fn step(&mut self, predicate: Predicate) -> Result<(Position, Rows)> {
        let low = self.next;
        if self.ahead.is_empty() {
            let (tree, limit) = (Tree::clauses(&predicate), self.appetite);
            let fetch = |reader: &mut Reader, state: &State| match state.small(&self.indicator) {
                Some(rows) => Ok(vec![Page { high: u128::MAX, bytes: rows.encode()? }]),
                None => reader.pages.fetch(tree, key_of(low), limit),
            };
            self.ahead = self.reader.settled(fetch)?.into();
            let is_remote = self.reader.pages.shared.options.database_url.is_some();
            self.appetite = (limit * 2).min(if is_remote { READ_AHEAD.1 } else { READ_AHEAD.0 });
        }
        let Page { high, bytes } = self.ahead.pop_front().expect("a fetch gives at least one page");
        let (state, mut rows) = (&self.reader.pages.state, Rows::decode(bytes)?);
        let high = position_of(high).min(predicate.last);
        // Pages that are newer than the revision hold clauses beyond its span.
        let may_overhang = state.revision < state.base && high == predicate.last;
        if may_overhang || rows.first_position().is_some_and(|first| first < low) {
            rows = rows.iter().filter(|row| (low..=high).contains(&row.position)).collect();
        }
        let rows = state.patches(&self.indicator).apply(rows, low, high);
        self.seen = self.seen.map(|seen| seen + rows.len() as u64);
        self.next = high + 1;
        if high < predicate.last {
            self.predicate = Some(predicate);
        // An erasure leaves the counts of earlier revisions too high.
        } else if state.revision >= state.base
            && self.seen.is_some_and(|seen| seen != predicate.facts + predicate.rules)
        {
            return Err(Error::Damaged(format!("clauses of {} are missing", self.indicator)));
        }
        Ok((high, rows))
    }
}

impl Iterator for Scan {
    type Item = Result<(Position, Rows)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.predicate.take().map(|predicate| self.step(predicate))
    }
}

//! The entries of the two indexes. Each is 128 bits: what is sought, and then where to look.
//!
//! Indexes follow from the pages and have no history. A hit is only a hint: the clause is read and checked.

use std::ops::RangeInclusive;

use cells_syntax::{Indicator, TermRef, clause_parts};

use super::pages::{Page, Tree, key_of, position_of};
use super::{Cell, Row};
use crate::sql::Connection;
use crate::{Position, Result, Time};

/// So many entries, sealed, fit one of the database's own pages.
const ENTRIES: usize = 496;
/// The low bits of a content hash that come from the whole clause. The rest come from its first argument.
const WHOLE: u64 = (1 << 40) - 1;
/// A mark points at a bucket: the positions that differ only in this many bits.
const BUCKET: u32 = 28;

/// The entries that start with any of these.
pub fn entries_of(sought: RangeInclusive<u64>) -> RangeInclusive<u128> {
    u128::from(*sought.start()) << 64..=u128::from(*sought.end()) << 64 | u128::from(u64::MAX)
}

impl Cell {
    /// Clauses with the same first argument hash close together, so one index finds both by content and by key.
    #[inline]
    pub(super) fn content_hash(&self, clause: TermRef<'_>) -> u64 {
        let first = clause_parts(clause).0.args().next();
        *self.first_argument_hashes(first).start() | self.key.hash(clause.bytes()) & WHOLE
    }

    /// All first arguments that are not ground hash alike.
    #[inline]
    pub(super) fn first_argument_hashes(&self, argument: Option<TermRef<'_>>) -> RangeInclusive<u64> {
        let ground =
            argument.filter(|it| if it.is_compound() { it.is_ground() } else { it.as_var().is_none() });
        let hash = ground.map_or(0, |ground| self.key.hash(ground.bytes()));
        hash & !WHOLE..=hash | WHOLE
    }

    #[inline]
    pub(super) fn content_entry(&self, row: Row<'_>) -> u128 {
        u128::from(self.content_hash(row.term)) << 64 | key_of(row.position)
    }

    /// Four digits for the predicate, sixteen for the index, and four more to tell apart what collides there.
    pub(super) fn handle(&self, clause: TermRef<'_>) -> String {
        let predicate = clause_parts(clause).0.indicator().map_or(0, |it| self.predicate_hash(&it));
        format!(
            "{predicate:04x}{:016x}{:04x}",
            self.content_hash(clause),
            self.key.hash(clause.bytes()) >> 48
        )
    }

    pub(super) fn predicate_hash(&self, indicator: &Indicator) -> u16 {
        (self.key.hash(indicator.name.as_bytes()) as u16).wrapping_add(indicator.arity as u16)
    }

    /// The marks of a page's rows, each once. So the index holds a mark as often as pages do.
    pub(super) fn marks<'a>(&self, predicate: u32, rows: impl Iterator<Item = Row<'a>>) -> Vec<u128> {
        let (mut marks, mut previous) = (Vec::new(), None);
        for row in rows {
            let (bucket, is_rule) = (Bucket::of(predicate, row.position), row.is_rule());
            let this = Some((bucket, is_rule, std::sync::Arc::as_ptr(row.held)));
            if std::mem::replace(&mut previous, this) != this {
                let sources = row.held.sources.iter().map(|source| Mark::Source(&source.name));
                let all = sources
                    .chain(row.held.expiry().map(Mark::ExpiresBy))
                    .chain(is_rule.then_some(Mark::Rule));
                marks.extend(
                    all.map(|mark| u128::from(*mark.sought(self).end()) << 64 | u128::from(bucket.0)),
                );
            }
        }
        marks.sort_unstable();
        marks.dedup();
        marks
    }

    /// Takes out one entry for each in `gone`, and puts in those of `new`.
    pub(super) fn update_index(
        &self,
        sql: &mut dyn Connection,
        tree: Tree,
        mut gone: Vec<u128>,
        mut new: Vec<u128>,
    ) -> Result<()> {
        gone.sort_unstable();
        new.sort_unstable();
        let unmatched = without(&gone, &new);
        let new = if gone.is_empty() { new } else { without(&new, &gone) };
        let (mut gone, mut new) = (unmatched.as_slice(), new.as_slice());
        while let Some(&key) = gone.first().into_iter().chain(new.first()).min() {
            let page = self.take_page(sql, tree, key)?;
            let mut entries = without(&decode(&page.bytes), split_through(&mut gone, page.high));
            entries.extend_from_slice(split_through(&mut new, page.high));
            entries.sort();
            let size = entries.len().div_ceil(entries.len().div_ceil(ENTRIES).max(1));
            let mut rest = entries.as_slice();
            while let Some(&last) = rest.get(size.saturating_sub(1)).or(rest.last()) {
                let bytes =
                    split_through(&mut rest, last).iter().flat_map(|entry| entry.to_le_bytes()).collect();
                self.put_page(
                    sql,
                    tree,
                    Page { high: if rest.is_empty() { page.high } else { last }, bytes },
                )?;
            }
        }
        Ok(())
    }
}

/// A handle's hashes of the predicate and of the content.
pub fn parse_handle(handle: &str) -> Option<(u16, u64)> {
    Some((u16::from_str_radix(handle.get(..4)?, 16).ok()?, u64::from_str_radix(handle.get(4..20)?, 16).ok()?))
}

pub fn decode(bytes: &[u8]) -> Vec<u128> {
    bytes.as_chunks().0.iter().map(|entry| u128::from_le_bytes(*entry)).collect()
}

fn split_through<'a>(sorted: &mut &'a [u128], high: u128) -> &'a [u128] {
    let (first, rest) = sorted.split_at(sorted.partition_point(|entry| *entry <= high));
    *sorted = rest;
    first
}

/// The difference of two sorted multisets.
fn without(entries: &[u128], taken: &[u128]) -> Vec<u128> {
    let mut taken = taken.iter().peekable();
    let stays = |entry: &u128| {
        while taken.next_if(|other| *other < entry).is_some() {}
        taken.next_if_eq(&entry).is_none()
    };
    entries.iter().copied().filter(stays).collect()
}

/// What the cell's index can find clauses by.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    ExpiresBy(Time),
    Rule,
    Source(&'a str),
}

impl Mark<'_> {
    pub fn sought(self, cell: &Cell) -> RangeInclusive<u64> {
        let only = |key| key..=key;
        match self {
            Self::ExpiresBy(time) => 0..=time.max(0) as u64,
            Self::Rule => only(1 << 63),
            Self::Source(name) => only(cell.key.hash(name.as_bytes()) | 1 << 63),
        }
    }

    pub fn is_on(self, row: Row<'_>) -> bool {
        match self {
            Self::ExpiresBy(time) => row.held.expiry().is_some_and(|expiry| expiry <= time),
            Self::Rule => row.is_rule(),
            Self::Source(name) => row.held.is_by(name),
        }
    }
}

/// A predicate's number and a range of its positions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bucket(pub u64);

impl Bucket {
    pub fn of(predicate: u32, position: Position) -> Self {
        Self(u64::from(predicate) << (64 - BUCKET) | key_of(position) as u64 >> BUCKET)
    }

    pub fn predicate(self) -> u32 {
        (self.0 >> (64 - BUCKET)) as u32
    }

    pub fn positions(self) -> RangeInclusive<Position> {
        let first = position_of(u128::from(self.0 << BUCKET));
        first..=first | ((1 << BUCKET) - 1)
    }
}

//! Folding commits into the pages, of which only those that they touch are rewritten.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::sync::Arc;

use super::commit::Catalogue;
use super::documents::Kind;
use super::pages::{Page, Tree, key_of, position_of};
use super::rows::{Patch, patched, prefer};
use super::{Cell, Change, Commit, Predicate, Rows, State};
use crate::sql::{Connection, params};
use crate::{Result, Shared};

/// A page of clauses ends once it is this large.
const PAGE: usize = 32_000;
/// A predicate stays in the catalogue until it outgrows this, or all those there together outgrow the next.
const SMALL: usize = 2 << 10;
const ALL_SMALL: usize = 2 << 20;

/// What must leave an index, and what must enter it.
#[derive(Default)]
struct Turnover {
    gone: Vec<u128>,
    new: Vec<u128>,
}

impl Shared {
    /// Moves the base up to a state's revision, unless it is there already.
    pub(crate) fn fold(&self, state: Arc<State>) -> Result<()> {
        self.transact(state.cell.id, move |sql| state.fold(sql, None))
    }
}

impl State {
    /// Folds this revision, or the `next` on top of it.
    pub(super) fn fold(&self, sql: &mut dyn Connection, next: Option<&Commit>) -> Result<()> {
        let (cell, base) = (&self.cell, next.map_or(self.revision, |commit| commit.revision));
        match cell.lock(sql)?.base {
            moved if moved >= base => return Ok(()),
            moved if moved != self.base => {
                return Self::load(sql, cell, self.revision, None)?.fold(sql, next);
            }
            _ => sql.execute("UPDATE cells SET base = ?2 WHERE id = ?1", params![cell.id, base])?,
        };
        let entries = self.entries().into_iter();
        let mut catalogue = Catalogue {
            header: next.map_or(self.header(), |commit| commit.headers[1]),
            settings: next.and_then(Commit::settings).unwrap_or(self.settings()).into(),
            predicates: entries.map(|(name, entry)| (name.clone(), entry.clone())).collect(),
            small: self.catalogue.small.clone(),
        };
        let mut touched = BTreeMap::from_iter(self.delta.overlays.keys().map(|name| (name, None)));
        for change in next.iter().flat_map(|commit| &commit.changes) {
            catalogue.predicates.insert(change.indicator.clone(), change.after.clone());
            touched.insert(&change.indicator, Some(change));
        }
        let mut marks = Turnover::default();
        let mut small_size: usize = catalogue.small.values().map(|rows| rows.size()).sum();
        for (indicator, change) in touched {
            let (predicate, small) = (&catalogue.predicates[indicator], self.small(indicator));
            small_size -= catalogue.small.remove(&predicate.number).map_or(0, |rows| rows.size());
            let patches = || {
                let small =
                    small.into_iter().flat_map(|rows| rows.iter()).map(|row| (row.position, Some(row)));
                prefer(
                    prefer(small, self.patches(indicator).within(..)),
                    change.into_iter().flat_map(Change::patches),
                )
            };
            let may_fit = small.is_some() && predicate.bytes <= SMALL as u64 && small_size < ALL_SMALL;
            let rows = may_fit.then(|| patches().filter_map(|(_, row)| row).collect::<Rows>());
            if let Some(rows) = rows.filter(|rows| rows.size() <= SMALL) {
                small_size += rows.size();
                catalogue.small.insert(predicate.number, Arc::new(rows));
            } else {
                cell.rewrite(sql, predicate, patches().peekable(), &mut marks)?;
            }
        }
        cell.update_index(sql, Tree::MARKS, marks.gone, marks.new)?;
        cell.delete(sql, Kind::Catalogue, 0..=base)?;
        cell.insert(sql, &cell.seal(Kind::Catalogue, base, 0, &catalogue)?)
    }
}

impl Change {
    fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        let added = self.added.iter().chain(self.appended.iter()).map(|row| (row.position, Some(row)));
        prefer(self.removed.iter().map(|row| (row.position, None)), added)
    }
}

impl Cell {
    fn rewrite<'a>(
        &self,
        sql: &mut dyn Connection,
        predicate: &Predicate,
        mut patches: Peekable<impl Iterator<Item = Patch<'a>>>,
        marks: &mut Turnover,
    ) -> Result<()> {
        let (tree, mut contents) = (Tree::clauses(predicate), Turnover::default());
        while let Some(&(position, _)) = patches.peek() {
            let Page { high, bytes } = self.take_page(sql, tree, key_of(position))?;
            let old = Rows::decode(bytes)?;
            marks.gone.extend(self.marks(predicate.number, old.iter()));
            let here = std::iter::from_fn(|| patches.next_if(|patch| patch.0 <= position_of(high)));
            let here = here.map(|(position, row)| -> Patch<'_> {
                contents.gone.extend(old.get(position).map(|row| self.content_entry(row)));
                contents.new.extend(row.map(|row| self.content_entry(row)));
                (position, row)
            });
            let (mut rows, mut page) = (patched(old.iter(), here).peekable(), Rows::default());
            while let Some(row) = rows.next() {
                page.push(row);
                let is_last = rows.peek().is_none();
                if is_last || page.size() >= PAGE {
                    marks.new.extend(self.marks(predicate.number, page.iter()));
                    let bytes = std::mem::take(&mut page).encode()?;
                    self.put_page(
                        sql,
                        tree,
                        Page { high: if is_last { high } else { key_of(row.position) }, bytes },
                    )?;
                }
            }
        }
        self.update_index(sql, Tree::contents(predicate), contents.gone, contents.new)
    }
}

//! Folding commits into the pages, of which only those that they touch are rewritten.

use std::iter::Peekable;

use super::commit::Catalogue;
use super::documents::Kind;
use super::pages::{Page, Tree, key_of, position_of};
use super::rows::{Patch, patched, prefer};
use super::{Cell, Change, Commit, Predicate, Rows, State};
use crate::sql::{Connection, params};
use crate::{Result, Shared};

/// A page of clauses ends once it is this large.
const PAGE: usize = 32_000;

/// What must leave an index, and what must enter it.
#[derive(Default)]
struct Turnover {
    gone: Vec<u128>,
    new: Vec<u128>,
}

impl Shared {
    /// Moves the base up to a state's revision, unless it is there already.
    pub(crate) fn fold(&self, state: std::sync::Arc<State>) -> Result<()> {
        self.transact(state.cell.id, move |sql| state.fold(sql, None))
    }
}

impl State {
    /// Folds this revision, or the `next` on top of it.
    ///
    /// The base may have moved since this state was read. That does no harm: a patch applied twice is the same.
    pub(super) fn fold(&self, sql: &mut dyn Connection, next: Option<&Commit>) -> Result<()> {
        let (cell, base) = (&self.cell, next.map_or(self.revision, |commit| commit.revision));
        if sql.execute("UPDATE cells SET base = ?2 WHERE id = ?1 AND base < ?2", params![cell.id, base])? == 0
        {
            return Ok(());
        }
        let mut catalogue = Catalogue {
            header: next.map_or(self.header(), |commit| commit.headers[1]),
            settings: next.and_then(Commit::settings).unwrap_or(self.settings()).into(),
            predicates: self
                .entries()
                .into_iter()
                .map(|(name, entry)| (name.clone(), entry.clone()))
                .collect(),
        };
        let changes = next.iter().flat_map(|commit| &commit.changes);
        let mut touched =
            std::collections::BTreeMap::from_iter(self.delta.overlays.keys().map(|name| (name, None)));
        for change in changes {
            catalogue.predicates.insert(change.indicator.clone(), change.after.clone());
            touched.insert(&change.indicator, Some(change));
        }
        let mut marks = Turnover::default();
        for (indicator, change) in touched {
            let patches =
                prefer(self.patches(indicator).within(..), change.into_iter().flat_map(Change::patches));
            cell.rewrite(sql, &catalogue.predicates[indicator], patches.peekable(), &mut marks)?;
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

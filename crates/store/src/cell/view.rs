//! A cell as it is at one revision.

use std::sync::Arc;

use cells_syntax::{Indicator, TermRef};

use super::index::Mark;
use super::reader::{Reader, Scan};
use super::{Cell, Clause, Commit, Draft, Predicate, Rows, Scope, State};
use crate::{Error, Position, Result, Revision, Shared, Time};

/// Never changes, holds no transaction, and is cheap to clone. It can be read until its revision expires.
#[derive(Clone)]
pub struct View {
    pub(super) shared: Arc<Shared>,
    pub(super) state: Arc<State>,
}

impl View {
    pub fn scope(&self) -> &Scope {
        &self.cell().scope
    }

    /// Tells a cell from an earlier one of the same name. There is none at revision 0.
    pub fn id(&self) -> Option<i64> {
        (self.revision() > 0).then_some(self.cell().id)
    }

    pub fn revision(&self) -> Revision {
        self.state.revision
    }

    /// When this revision was committed. It never runs backwards in a cell.
    pub fn time(&self) -> Time {
        self.state.header().time
    }

    /// When the first of its sources expires.
    pub fn next_expiry(&self) -> Option<Time> {
        self.state.header().expires
    }

    /// The size of all its clauses, which the quota limits.
    pub fn bytes(&self) -> u64 {
        self.state.header().bytes
    }

    /// What [`Draft::set_settings`] last stored, or no bytes.
    pub fn settings(&self) -> &[u8] {
        self.state.settings()
    }

    pub fn predicate(&self, indicator: &Indicator) -> Option<&Predicate> {
        self.state.entry(indicator)?.known()
    }

    /// The known predicates, in order of name.
    pub fn predicates(&self) -> Vec<(&Indicator, &Predicate)> {
        self.state.entries().into_iter().filter(|(_, predicate)| predicate.is_known).collect()
    }

    /// A predicate's clauses in order, a page at a time.
    pub fn pages(&self, indicator: &Indicator) -> impl Iterator<Item = Result<Rows>> + Send + use<> {
        self.pages_from(indicator, Position::MIN)
    }

    /// As [`Self::pages`], for the clauses at a position and after.
    pub fn pages_from(
        &self,
        indicator: &Indicator,
        position: Position,
    ) -> impl Iterator<Item = Result<Rows>> + Send + use<> {
        let pages =
            Scan::new(self.reader(), indicator).starting_at(position).map(|page| page.map(|(.., rows)| rows));
        pages.filter(|page| !page.as_ref().is_ok_and(Rows::is_empty))
    }

    pub fn clause(&self, indicator: &Indicator, position: Position) -> Result<Option<Clause>> {
        self.reader().clause(indicator, position)
    }

    /// Every rule of the cell, each predicate's in order. Pages that hold only facts are not read.
    pub fn rules(&self) -> Result<Vec<(Indicator, Clause)>> {
        self.reader().marked(Mark::Rule, None)
    }

    pub fn rules_of(&self, indicator: &Indicator) -> Result<Vec<Clause>> {
        if self.predicate(indicator).is_none_or(|predicate| predicate.rules == 0) {
            return Ok(Vec::new());
        }
        Ok(self.reader().marked(Mark::Rule, Some(indicator))?.into_iter().map(|(_, rule)| rule).collect())
    }

    /// Names a clause by its content, for as long as the cell exists. Copies of a clause share their handle.
    pub fn handle(&self, clause: TermRef<'_>) -> String {
        self.cell().handle(clause.renumbered().as_ref())
    }

    /// The same cell at another revision.
    pub fn at(&self, revision: Revision) -> Result<Self> {
        if revision == self.revision() {
            return Ok(self.clone());
        }
        match self.shared.database.with(|sql| State::load(sql, self.cell(), revision, Some(&self.state))) {
            Err(Error::Dropped) if self.revision() == 0 => Err(Error::NoSuchRevision { head: 0 }),
            loaded => Ok(Self { shared: self.shared.clone(), state: Arc::new(loaded?) }),
        }
    }

    /// The commits after `since`, up to this revision.
    pub fn changes(&self, since: Revision) -> Result<Vec<Arc<Commit>>> {
        if since > self.revision() {
            return Err(Error::NoSuchRevision { head: self.revision() });
        }
        self.commits(since, self.revision())
    }

    /// As [`Self::changes`], but only the first `limit` of them.
    pub fn first_changes(&self, since: Revision, limit: u64) -> Result<Vec<Arc<Commit>>> {
        self.commits(since, self.revision().min(since.saturating_add(limit)))
    }

    fn commits(&self, since: Revision, until: Revision) -> Result<Vec<Arc<Commit>>> {
        self.shared.database.with(|sql| {
            let mut commits = Vec::new();
            let is_whole = self.cell().each_commit(sql, since, until, |_, commit| {
                commits.push(Arc::new(commit));
                Ok(())
            })?;
            if is_whole {
                return Ok(commits);
            }
            match self.cell().bounds(sql)?.horizon {
                oldest if since < oldest => Err(Error::HistoryExpired { oldest }),
                _ => Err(Error::damaged("part of a cell's history is missing")),
            }
        })
    }

    /// Starts a change that is based on this revision.
    pub fn draft(&self) -> Draft {
        Draft::new(self.clone())
    }

    pub(crate) fn cell(&self) -> &Arc<Cell> {
        &self.state.cell
    }

    pub(super) fn reader(&self) -> Reader {
        Reader::new(self.shared.clone(), self.state.clone())
    }
}

impl std::fmt::Debug for View {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "View({:?} at {})", self.scope(), self.revision())
    }
}

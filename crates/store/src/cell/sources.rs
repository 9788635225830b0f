//! Who holds a clause: asserting without copies, withdrawing a source, and expiry.

use cells_syntax::{Indicator, Term, TermRef};

use super::draft::{indicator_of, renumber};
use super::index::Mark;
use super::{Clause, Draft, Source};
use crate::{Position, Result, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Asserted {
    pub position: Position,
    /// Whether the cell lacked the clause.
    pub new: bool,
}

impl Draft {
    /// Appends a clause, unless the cell holds it: then its first copy gains the source.
    ///
    /// A source that asserts a clause again changes only when it expires.
    pub fn assert(&mut self, clause: TermRef<'_>, source: &Source) -> Result<Asserted> {
        let renumbered = renumber(clause);
        let clause = renumbered.as_ref().map_or(clause, Term::as_ref);
        let (indicator, hash) = (indicator_of(clause)?, self.view.cell().content_hash(clause));
        let Some(known) = self.search(&indicator, [hash..=hash], 1, |term| term == clause)?.pop() else {
            return Ok(Asserted { position: self.append(clause, source)?, new: true });
        };
        self.hold(&indicator, &known, source);
        Ok(Asserted { position: known.position, new: false })
    }

    /// The clauses that a source holds, alone or with others, by predicate and in order.
    pub fn held_by(&mut self, source: &str) -> Result<Vec<(Indicator, Clause)>> {
        self.marked(Mark::Source(source), None)
    }

    /// Takes a source off every clause, and gives those that no other held and that are therefore gone.
    pub fn withdraw(&mut self, source: &str) -> Result<Vec<(Indicator, Clause)>> {
        let mut held = self.held_by(source)?;
        held.retain(|(indicator, clause)| !self.release(indicator, clause, source));
        Ok(held)
    }

    /// Takes off every source that has expired by `time`.
    pub(super) fn expire(&mut self, time: Time) -> Result<()> {
        for (indicator, clause) in self.marked(Mark::ExpiresBy(time), None)? {
            self.amend(&indicator, &clause, |held| {
                held.sources.retain(|it| it.expires.is_none_or(|end| end > time))
            });
        }
        Ok(())
    }

    pub(super) fn hold(&mut self, indicator: &Indicator, clause: &Clause, source: &Source) {
        match clause.held.sources.iter().position(|holder| holder.name == source.name) {
            Some(known) if clause.held.sources[known].expires == source.expires => {}
            Some(known) => drop(self.amend(indicator, clause, |held| held.sources[known] = source.clone())),
            None => drop(self.amend(indicator, clause, |held| held.sources.push(source.clone()))),
        }
    }

    /// Says whether the clause stays.
    pub(super) fn release(&mut self, indicator: &Indicator, clause: &Clause, source: &str) -> bool {
        if clause.held.sources.iter().all(|holder| holder.name == source) {
            self.put(indicator, Some(clause), None);
            return false;
        }
        self.amend(indicator, clause, |held| held.sources.retain(|holder| holder.name != source))
    }
}

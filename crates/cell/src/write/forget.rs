//! Forgetting clauses by pattern, by handle or by source.

use cells_analysis::Facts;
use cells_store::Clause;
use cells_syntax::{Indicator, Term, clause_parts};
use cells_worker::{Fault, Position, Write};

use super::{Reading, Transaction};
use crate::batteries::{keep_whole, owner};
use crate::inspect::clause_text;
use crate::query::{Plan, Proof, is_defined, pattern_clause};
use crate::{Code, Error, Forget, Forgotten, Prolog, Result, Rights, Selection, stored};

const SAMPLE: usize = 20;

impl Transaction<'_> {
    pub fn forget(&mut self, forget: &Forget) -> Result<Forgotten> {
        let mut withdrawn = match &forget.selection {
            Selection::Source(source) => Some(vec![source.clone()]),
            Selection::Sources(pattern) => Some(self.sources_like(pattern)?),
            _ => None,
        };
        let named = withdrawn.clone();
        let chosen = match &forget.selection {
            Selection::Pattern(pattern) => self.matching(pattern)?,
            Selection::Handles(handles) => self.with_handles(handles)?,
            Selection::Entity(entity) => {
                // A battery's rule that happens to use the same word says nothing about the entity.
                let mut chosen = self.mentioning(entity)?;
                chosen.retain(|(predicate, _)| self.draft.predicate(predicate).and_then(owner).is_none());
                chosen
            }
            Selection::Source(_) | Selection::Sources(_) => {
                self.held_only_by(withdrawn.get_or_insert_default())?
            }
        };
        if named.is_none() {
            chosen.iter().try_for_each(|(predicate, _)| keep_whole(self.draft, predicate))?;
        }
        let syntax = self.syntax()?;
        let mut sample = Vec::new();
        for (predicate, position) in chosen.iter().take(SAMPLE) {
            sample.push(clause_text(
                &self.draft.clause(predicate, *position)?.ok_or(Fault::Protocol)?,
                &syntax,
            )?);
        }
        if !forget.dry_run {
            self.cell.require(Rights::Facts)?;
            match &named {
                Some(sources) => {
                    for source in sources {
                        self.draft.withdraw(source)?;
                        self.undeclare(source);
                    }
                }
                _ => chosen.iter().try_for_each(|(predicate, position)| {
                    self.draft.remove(predicate, *position).map(drop)
                })?,
            }
            self.admit(&Reading::new(syntax))?;
        }
        Ok(Forgotten { retracted: chosen.len() as u64, sample, withdrawn })
    }

    /// The clauses that go with these sources. Those of them that hold nothing are struck off.
    fn held_only_by(&mut self, sources: &mut Vec<String>) -> Result<Vec<(Indicator, Position)>> {
        let (mut chosen, all) = (Vec::new(), std::collections::BTreeSet::from_iter(std::mem::take(sources)));
        for source in &all {
            let held = self.draft.held_by(source)?;
            sources.extend((!held.is_empty()).then(|| source.clone()));
            let goes = |clause: &Clause| clause.held.sources.iter().all(|holder| all.contains(&holder.name));
            // A load does not count the description of a table's columns, so neither does this.
            let counted =
                held.into_iter().filter(|(predicate, _)| *predicate.name != *crate::memory::DESCRIPTION);
            chosen.extend(positions(counted.filter(|(_, clause)| goes(clause))));
        }
        chosen.sort();
        chosen.dedup();
        Ok(chosen)
    }

    pub fn with_handles(&mut self, handles: &[String]) -> Result<Vec<(Indicator, Position)>> {
        let mut chosen = Vec::new();
        for handle in handles {
            chosen.extend(positions(self.draft.by_handle(handle)?));
        }
        chosen.sort();
        chosen.dedup();
        Ok(chosen)
    }

    pub fn matching(&mut self, pattern: &Prolog) -> Result<Vec<(Indicator, Position)>> {
        let written = crate::batteries::weights::read_clause(pattern, &self.syntax()?, None)?;
        let pattern = pattern_clause(written.as_ref())?;
        let (head, body) = clause_parts(pattern.as_ref());
        let predicate = head
            .indicator()
            .ok_or_else(|| Error::new(Code::InvalidArgument, "the pattern names no predicate"))?;
        if !is_defined(self.draft, &predicate) {
            return Ok(Vec::new());
        }
        let mut chosen = Vec::new();
        if body.is_some() && written.as_ref().matches::<2>("/").is_some() {
            for page in self.draft.pages(&predicate) {
                chosen.extend(page?.iter().map(|row| (predicate.clone(), row.position)));
            }
        } else if body.is_none()
            && head.is_ground()
            && self.draft.predicate(&predicate).map(stored::facts) == Some(Facts::Ground)
        {
            // Among ground facts, to unify is to be equal, which the store can tell with no worker.
            chosen = positions(self.draft.find(head)?.into_iter().map(|clause| (predicate.clone(), clause)));
        } else {
            let goal = Term::compound(",", [Term::compound("retract", [pattern]), Term::atom("fail")]);
            let mut proof = Proof::new(self.cell.inputs(self.draft.view()), self.cell.cells.settings.limits);
            let done = proof.run(&mut self.cell.lease(true)?, self.draft, &Plan::all(&[], goal.as_ref()))?;
            chosen.extend(done.report.writes.into_iter().filter_map(|write| match write {
                Write::Remove(from, position) if from == predicate => Some((from, position)),
                _ => None,
            }));
        }
        Ok(chosen)
    }
}

fn positions(clauses: impl IntoIterator<Item = (Indicator, Clause)>) -> Vec<(Indicator, Position)> {
    clauses.into_iter().map(|(predicate, clause)| (predicate, clause.position)).collect()
}

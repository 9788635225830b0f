//! The names that a cell's typed facts use. A large cell's are counted once, and then follow its commits.

use std::sync::{Arc, Mutex, PoisonError};

use cells_store::{Edit, Row, Scope, View};
use cells_syntax::{Indicator, Term};
use foldhash::HashMap;

use crate::Result;

pub const KINDS: [(&str, u32); 4] = [("attribute", 3), ("metric", 3), ("relation", 3), ("tag", 2)];
/// Fewer facts than this are as quickly counted again.
const FEWEST_FACTS: u64 = 10_000;
const MOST_NAMES: usize = 10_000;
const MOST_CELLS: usize = 256;
const MOST_COMMITS: u64 = 20_000;

#[derive(Clone, Default)]
pub struct Vocabulary {
    /// The cell's id and revision.
    at: (Option<i64>, u64),
    /// For each of the kinds, how many facts have each name.
    pub counts: [HashMap<Term, u64>; KINDS.len()],
}

#[derive(Default)]
pub struct Vocabularies(Mutex<HashMap<Scope, Arc<Vocabulary>>>);

impl Vocabularies {
    pub fn of(&self, view: &View) -> Result<Arc<Vocabulary>> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = kept().get(view.scope()).cloned();
        let followed = earlier.and_then(|earlier| earlier.followed_to(view));
        let vocabulary = Arc::new(followed.map_or_else(|| Vocabulary::count(view), Ok)?);
        let (mut kept, counts) = (kept(), &vocabulary.counts);
        kept.remove(view.scope());
        if counts.iter().map(HashMap::len).sum::<usize>() <= MOST_NAMES
            && counts.iter().flat_map(HashMap::values).sum::<u64>() >= FEWEST_FACTS
        {
            if kept.len() >= MOST_CELLS {
                kept.clear();
            }
            kept.insert(view.scope().clone(), vocabulary.clone());
        }
        Ok(vocabulary)
    }
}

impl Vocabulary {
    fn count(view: &View) -> Result<Self> {
        let mut vocabulary = Self { at: (view.id(), view.revision()), ..Self::default() };
        for ((kind, arity), counts) in KINDS.into_iter().zip(&mut vocabulary.counts) {
            for page in view.pages(&Indicator::new(kind, arity)) {
                page?.iter().filter_map(name_in).for_each(|name| *counts.entry(name).or_default() += 1);
            }
        }
        Ok(vocabulary)
    }

    /// None if the commits do not tell enough: they leave out bulk loads, and the text of what is erased.
    fn followed_to(&self, view: &View) -> Option<Self> {
        let (id, since) = self.at;
        view.revision().checked_sub(since).filter(|gap| id == view.id() && *gap <= MOST_COMMITS)?;
        let mut later = Self { at: (id, view.revision()), ..self.clone() };
        for change in view.changes(since).ok()?.iter().flat_map(|commit| &commit.changes) {
            let kind = (&*change.indicator.name, change.indicator.arity);
            let Some(kind) = KINDS.iter().position(|it| *it == kind) else { continue };
            let (counts, mut facts) = (&mut later.counts[kind], change.previous().map_or(0, |it| it.facts));
            for edit in change.edits() {
                match edit {
                    Edit::Added(row) if !row.is_rule() => {
                        *counts.entry(name_in(row)?).or_default() += 1;
                        facts += 1;
                    }
                    Edit::Removed(row) if !row.is_rule() => {
                        let count = counts.get_mut(&name_in(row)?)?;
                        (*count, facts) = (count.checked_sub(1)?, facts.checked_sub(1)?);
                    }
                    _ => {}
                }
            }
            (facts == change.predicate().map_or(0, |it| it.facts)).then_some(())?;
        }
        later.counts.iter_mut().for_each(|counts| counts.retain(|_, count| *count > 0));
        Some(later)
    }
}

fn name_in(row: Row<'_>) -> Option<Term> {
    row.term.args().nth(1).filter(|_| !row.is_rule()).map(|name| name.to_term())
}

//! The names that a cell's typed facts use. A large cell's are counted once and stored, and then follow its commits.

use cells_store::{Batch, Edit, Row, Shelf, Store, Time, View, now};
use cells_syntax::{Indicator, Term};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{DERIVED, Result, stored};

pub const KINDS: [(&str, u32); 4] = [("attribute", 3), ("metric", 3), ("relation", 3), ("tag", 2)];
/// Fewer facts than this are as quickly counted again.
const FEWEST_FACTS: u64 = 10_000;
const MOST_NAMES: usize = 10_000;
const MOST_COMMITS: u64 = 20_000;
/// What is stored is brought up to date once it is so many commits behind.
const MOST_BEHIND: u64 = 16;

#[derive(Default, Serialize, Deserialize)]
pub struct Vocabulary {
    /// The cell's id and revision.
    at: (Option<i64>, u64),
    /// For each of the kinds, how many facts have each name.
    pub counts: [HashMap<Term, u64>; KINDS.len()],
}

impl Vocabulary {
    pub fn of(store: &Store, view: &View) -> Result<Self> {
        let scope = view.scope();
        let shelf = Shelf::new(&scope.user, &scope.gateway, "vocabularies");
        let record = store.get(&shelf, &scope.namespace)?;
        let kept: Option<Self> = record.and_then(|it| stored::decode(it.value.strip_prefix(DERIVED)?).ok());
        let since = kept.as_ref().map_or(0, |kept| kept.at.1);
        let vocabulary = match kept.and_then(|kept| kept.followed_to(view)) {
            Some(followed) if view.revision() - since < MOST_BEHIND => return Ok(followed),
            Some(followed) => followed,
            None => Self::count(view)?,
        };
        if vocabulary.is_worth_keeping() {
            let mut batch = Batch::default();
            batch.about(Some(view)).require_unerased(view);
            // A name that is forgotten must not outlast the history that holds it.
            let age = Time::try_from(store.options().history.age.as_micros()).ok();
            let record = [DERIVED, &stored::encode(&vocabulary)].concat();
            batch.put(&shelf, &scope.namespace, record, age.and_then(|age| now().checked_add(age)));
            // If it cannot be stored, it is counted again.
            _ = store.apply(batch);
        }
        Ok(vocabulary)
    }

    fn is_worth_keeping(&self) -> bool {
        self.counts.iter().map(HashMap::len).sum::<usize>() <= MOST_NAMES
            && self.counts.iter().flat_map(HashMap::values).sum::<u64>() >= FEWEST_FACTS
    }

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
    fn followed_to(self, view: &View) -> Option<Self> {
        let (id, since) = self.at;
        view.revision().checked_sub(since).filter(|gap| id == view.id() && *gap <= MOST_COMMITS)?;
        let mut later = Self { at: (id, view.revision()), ..self };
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

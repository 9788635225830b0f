//! A cell's rules as analysis sees them, kept between writes so that one more rule costs only what it affects.

use std::collections::{BTreeMap, BTreeSet};

use cells_analysis::{BASE_CASES, Facts, JOINS, Program};
use cells_store::{Draft, View};
use cells_syntax::{Indicator, Properties, Term};
use cells_worker::Position;
use foldhash::HashMap;

use crate::workers::between;
use crate::{Result, stored};

pub struct Mirror {
    pub program: Program,
    view: View,
    /// Predicates that were taken from a draft, which may not have been committed.
    drafted: Vec<Indicator>,
    clauses: HashMap<Indicator, BTreeMap<Position, Term>>,
}

impl Mirror {
    /// Brings a mirror to `view`, or makes one. The rules there are already certified.
    pub fn at(old: Option<Self>, view: &View) -> Result<Self> {
        let mut stored = view.draft();
        if let Some(mut mirror) = old
            && let Some((commits, _)) = between(&mirror.view, view)
        {
            let changes = commits.iter().flat_map(|commit| &commit.changes);
            let mut stale: BTreeSet<Indicator> = changes.map(|change| change.indicator.clone()).collect();
            stale.extend(mirror.drafted.drain(..));
            stale.iter().try_for_each(|predicate| mirror.refresh(predicate, &mut stored))?;
            // A review compares with the one before, which must therefore be of what is stored.
            mirror.program.review();
            return Ok(Self { view: view.clone(), ..mirror });
        }
        let mut mirror = Self {
            program: Program::default(),
            view: view.clone(),
            drafted: Vec::new(),
            clauses: HashMap::default(),
        };
        let known = view.predicates().into_iter().map(|(predicate, _)| predicate.clone());
        known
            .chain(stored::typed_facts())
            .try_for_each(|predicate| mirror.refresh(&predicate, &mut stored))?;
        mirror.program.assume_reviewed();
        Ok(mirror)
    }

    /// Takes these predicates as a draft has them, and gives the older rules that this may affect.
    pub fn follow(
        &mut self,
        draft: &mut Draft,
        predicates: Vec<Indicator>,
    ) -> Result<Vec<(Indicator, Position)>> {
        let had_rules = !self.clauses.is_empty();
        predicates.iter().try_for_each(|predicate| self.refresh(predicate, draft))?;
        self.drafted = predicates;
        if !had_rules {
            self.program.assume_reviewed();
        }
        Ok(self.program.review())
    }

    fn refresh(&mut self, predicate: &Indicator, from: &mut Draft) -> Result<()> {
        let old = self.clauses.remove(predicate).unwrap_or_default();
        let Some(held) = from.predicate(predicate).cloned() else {
            self.program.forget(predicate);
            if stored::is_typed_fact(predicate) {
                self.program.declare(predicate, &Properties::default());
                self.program.set_facts(predicate, Facts::Ground);
            }
            return Ok(());
        };
        let mut new = BTreeMap::new();
        let whole = held.rules > 0 && held.facts <= BASE_CASES;
        if whole && held.facts > 0 {
            for page in from.pages(predicate) {
                new.extend(page?.iter().map(|row| (row.position, row.term.to_term())));
            }
        } else if held.rules > 0 {
            new.extend(from.rules_of(predicate)?.into_iter().map(|rule| (rule.position, rule.term)));
        }
        self.program.declare(predicate, &held.properties);
        self.teach(predicate, JOINS);
        self.program.set_brief(predicate, crate::batteries::owner(&held).is_some());
        self.program.set_facts(predicate, if whole { Facts::None } else { stored::facts(&held) });
        for position in old.keys().filter(|position| !new.contains_key(position)) {
            self.program.remove(predicate, *position);
        }
        for (position, clause) in new.iter().filter(|&(position, clause)| old.get(position) != Some(clause)) {
            self.program.add(*position, clause.as_ref());
            self.teach(predicate, *position);
        }
        if !new.is_empty() {
            self.clauses.insert(predicate.clone(), new);
        }
        Ok(())
    }

    /// Adds the system predicates that a rule calls.
    fn teach(&mut self, predicate: &Indicator, position: Position) {
        let called = self.program.calls(predicate, position);
        crate::batteries::system::teach(&mut self.program, called);
    }
}

//! Keys: a new value supersedes the old one, and no two values share a key.

use std::collections::BTreeMap;

use cells_store::{Position, Row};
use cells_syntax::{Indicator, Term, TermRef, clause_parts};
use foldhash::HashMap;

use super::schema::{Key, Keys, NAMED, is_schema, name_in};
use super::{SAMPLE, Violation, each_row, invalid, text};
use crate::write::Transaction;
use crate::{Result, Supersede, Superseded, stored};

/// Up to this many keys are looked up one by one, where only a worker has an index for them.
const FEW: usize = 16;

/// A predicate with fewer facts than this is read whole sooner than a worker is woken.
const SMALL: u64 = 512;

/// A fact with a variable for each argument outside the key: what its rivals have in common with it.
fn slot(fact: TermRef<'_>, key: &[usize]) -> Term {
    let free = fact.variable_bound();
    Term::build(|out| {
        out.node(fact);
        for (index, argument) in fact.args().enumerate() {
            if key.contains(&index) { out.term(argument) } else { out.var(free + index as u32) }
        }
    })
}

/// The values that each slot is to have, for one key of one predicate.
type Slots<'a> = HashMap<Term, Vec<TermRef<'a>>>;

impl Keys {
    fn of_fact<'k>(&'k self, predicate: &Indicator, fact: TermRef<'_>) -> impl Iterator<Item = &'k [usize]> {
        let is_named =
            !self.names.is_empty() && name_in(fact).is_some_and(|it| self.names.contains(&it.to_term()));
        self.by_predicate
            .get(predicate)
            .into_iter()
            .flatten()
            .map(Key::as_slice)
            .chain(is_named.then_some(&[0, 1][..]))
    }
}

impl Transaction<'_> {
    /// Removes the facts whose place these, which have just been added, take.
    pub fn supersede<'a>(
        &mut self,
        written: impl Iterator<Item = TermRef<'a>>,
        how: &Supersede,
        report: &mut Superseded,
    ) -> Result<()> {
        let keys = Keys::of(self.draft)?;
        if keys.is_empty() && !how.attributes && how.key.is_none() {
            return Ok(());
        }
        let asked: Option<Key> =
            how.key.as_ref().map(|key| key.iter().map(|it| it.wrapping_sub(1)).collect());
        let mut groups = BTreeMap::<(Indicator, &[usize]), Slots<'a>>::new();
        for fact in written.filter(|clause| clause_parts(*clause).1.is_none()) {
            let Some(predicate) = fact.indicator() else { continue };
            for key in keys.of_fact(&predicate, fact) {
                let values =
                    groups.entry((predicate.clone(), key)).or_default().entry(slot(fact, key)).or_default();
                if let Some(other) = values.pop().filter(|&other| other != fact && !how.last_wins) {
                    return Err(Violation::refusal(vec![self.clash(&predicate, [other, fact])?]));
                }
                values.push(fact);
            }
            let key = match &asked {
                Some(key) if key.iter().any(|&index| index >= predicate.arity as usize) => {
                    return Err(invalid(format!("`key` counts the arguments of {predicate} from 1")));
                }
                Some(key) => key.as_slice(),
                None if !how.attributes || keys.of_fact(&predicate, fact).next().is_some() => continue,
                None if name_in(fact).is_some() && &*predicate.name != "relation" => &[0, 1],
                None if stored::is_typed_fact(&predicate) || is_schema(&predicate) => continue,
                None => {
                    return Err(invalid(format!(
                        "{predicate} has no key, so `replace` cannot tell what {fact} replaces"
                    ))
                    .hint(
                        "give `key`, such as [1] for the first argument, or declare one with logic.declare",
                    ));
                }
            };
            groups.entry((predicate, key)).or_default().entry(slot(fact, key)).or_default().push(fact);
        }
        let syntax = self.syntax()?;
        for ((predicate, key), slots) in groups {
            for position in self.rivals(&predicate, key, &slots)? {
                let Some(old) = self.draft.remove(&predicate, position)? else { continue };
                report.count += 1;
                if report.facts.len() < SAMPLE {
                    report.facts.push(text(old.term.as_ref(), &syntax));
                }
            }
        }
        Ok(())
    }

    /// The facts that stand in these slots with other values.
    fn rivals(&mut self, predicate: &Indicator, key: &[usize], slots: &Slots<'_>) -> Result<Vec<Position>> {
        let mut rivals = Vec::new();
        let mut consider = |row: Row<'_>| {
            let is_rival =
                !row.is_rule() && slots.get(&slot(row.term, key)).is_some_and(|it| !it.contains(&row.term));
            rivals.extend(is_rival.then_some(row.position));
        };
        let facts = self.draft.predicate(predicate).map_or(0, |held| held.facts);
        if key.contains(&0) && slots.len() as u64 <= facts / 16 {
            let firsts: foldhash::HashSet<_> =
                slots.keys().filter_map(|slot| slot.as_ref().args().next()).collect();
            for first in firsts {
                self.draft.with_first_argument(predicate, first)?.iter().for_each(|it| consider(it.as_row()));
            }
        } else if slots.len() <= FEW && facts >= SMALL {
            for slot in slots.keys() {
                for (_, position) in self.matching(&slot.clone().into())? {
                    self.draft.clause(predicate, position)?.iter().for_each(|it| consider(it.as_row()));
                }
            }
        } else {
            self.draft
                .pages(predicate)
                .try_for_each(|page| page.map(|rows| rows.iter().for_each(&mut consider)))?;
        }
        rivals.sort_unstable();
        Ok(rivals)
    }

    /// Reads every keyed predicate whole, and gives the facts that share a key.
    pub(super) fn key_clashes(&self) -> Result<Vec<Violation>> {
        let keys = Keys::of(self.draft)?;
        let mut keyed: Vec<Indicator> = keys.by_predicate.keys().cloned().collect();
        keyed.extend(NAMED.iter().filter(|_| !keys.names.is_empty()).map(|name| Indicator::new(name, 3)));
        keyed.sort();
        keyed.dedup();
        let mut clashes = Vec::new();
        for predicate in keyed {
            let mut first = HashMap::<Term, Term>::default();
            each_row(self.draft, &predicate, |row| {
                for key in keys.of_fact(&predicate, row.term).filter(|_| !row.is_rule()) {
                    let other = first.entry(slot(row.term, key)).or_insert_with(|| row.term.to_term());
                    if other.as_ref() != row.term {
                        clashes.push(self.clash(&predicate, [other.as_ref(), row.term])?);
                    }
                }
                Ok(())
            })?;
        }
        Ok(clashes)
    }

    fn clash(&self, predicate: &Indicator, facts: [TermRef<'_>; 2]) -> Result<Violation> {
        let syntax = self.syntax()?;
        let name = name_in(facts[0]).map_or_else(|| predicate.to_string(), |name| name.to_string());
        Ok(Violation {
            reason: format!("{name} is single-valued"),
            facts: facts.map(|it| text(it, &syntax)).into(),
        })
    }
}

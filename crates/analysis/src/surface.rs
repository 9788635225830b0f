//! All that a rule can reach and do, gathered from its callees.

use std::sync::Arc;

use cells_syntax::builtins::{self, Tier};
use cells_syntax::{Indicator, TermRef, clause_parts};

use crate::builtin;
use crate::findings::Effects;

/// The most predicates that findings list as reached. Without a bound, a chain of rules would list a number
/// that grows with the square of its length.
pub const MAX_SURFACE: usize = 256;
/// The most that they list as undefined, refused, or needing the full tier.
const MAX_LISTED: usize = 16;

/// A sorted set of predicates.
#[derive(Clone, Default)]
pub(crate) struct Names(Vec<Arc<Indicator>>);

impl Names {
    pub fn contains(&self, name: &Indicator) -> bool {
        self.0.binary_search_by(|own| (**own).cmp(name)).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Indicator> {
        self.0.iter().map(|name| &**name)
    }

    pub fn to_vec(&self) -> Vec<Indicator> {
        self.iter().cloned().collect()
    }

    /// Adds `others`, which are sorted, and keeps the first `limit`. False if that left some out.
    fn add(&mut self, others: &[Arc<Indicator>], limit: usize) -> bool {
        if !others.is_empty() {
            self.0.extend_from_slice(others);
            // A stable sort merges the two runs.
            self.0.sort();
            self.0.dedup();
        }
        let complete = self.0.len() <= limit;
        self.0.truncate(limit);
        complete
    }
}

/// How a goal changes the program.
pub(crate) enum Change {
    Facts(Indicator),
    Rules(Indicator),
    /// What it changes is known only at run time.
    Anything,
}

impl Change {
    pub fn of(goal: TermRef<'_>) -> Option<Self> {
        let (name, arity) = goal.functor()?;
        if name == "dynamic" || !builtin::effects(builtins::find(name, arity as u32)?).writes {
            return None;
        }
        let clause = goal.args().next().filter(|_| name.starts_with("assert") || name.starts_with("retract"));
        let target =
            clause.map(clause_parts).filter(|(head, _)| !matches!(head.functor(), Some((":" | "-->", 2))));
        Some(match target.and_then(|(head, body)| Some((head.indicator()?, body))) {
            Some((predicate, None)) => Self::Facts(predicate),
            Some((predicate, Some(_))) => Self::Rules(predicate),
            None => Self::Anything,
        })
    }
}

#[derive(Clone, Default)]
pub(crate) struct Surface {
    pub reaches: Names,
    /// Whether it reaches more than [`MAX_SURFACE`] predicates, in which case `reaches` is empty.
    pub vast: bool,
    /// Whether it reaches any predicate that is not a builtin.
    pub reaches_program: bool,
    pub effects: Effects,
    pub undefined: Names,
    pub refused: Names,
    pub full_tier: Names,
    /// The predicates whose clauses it changes, and those of them to which it adds rules.
    pub changed: Names,
    pub given_rules: Names,
    pub changes_anything: bool,
}

impl Surface {
    pub fn note(&mut self, change: Option<Change>) {
        let (predicate, rules) = match change {
            None => return,
            Some(Change::Anything) => return self.changes_anything = true,
            Some(Change::Facts(predicate)) => ([Arc::new(predicate)], false),
            Some(Change::Rules(predicate)) => ([Arc::new(predicate)], true),
        };
        self.changes_anything |= !self.changed.add(&predicate, MAX_SURFACE);
        if rules {
            self.given_rules.add(&predicate, MAX_SURFACE);
        }
    }

    /// Adds calls of `callees`, which are sorted, but not what their clauses reach.
    pub fn call(&mut self, callees: &[Arc<Indicator>], defines: impl Fn(&Indicator) -> bool) {
        self.reach(callees, false);
        for callee in callees {
            let one = std::slice::from_ref(callee);
            if defines(callee) {
                self.reaches_program = true;
            } else if builtin::refusal(callee).is_some() {
                self.effects.forbidden = true;
                self.refused.add(one, MAX_LISTED);
            } else if let Some(builtin) = builtin::find(callee) {
                self.effects.add(builtin::effects(builtin));
                self.full_tier.add(if builtin.tier == Tier::Full { one } else { &[] }, MAX_LISTED);
            } else {
                self.reaches_program = true;
                self.undefined.add(one, MAX_LISTED);
            }
        }
    }

    fn reach(&mut self, names: &[Arc<Indicator>], vast: bool) {
        self.vast = self.vast || vast || !self.reaches.add(names, MAX_SURFACE);
        if self.vast {
            self.reaches = Names::default();
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.reach(&other.reaches.0, other.vast);
        self.reaches_program |= other.reaches_program;
        self.effects.add(other.effects);
        self.undefined.add(&other.undefined.0, MAX_LISTED);
        self.refused.add(&other.refused.0, MAX_LISTED);
        self.full_tier.add(&other.full_tier.0, MAX_LISTED);
        self.given_rules.add(&other.given_rules.0, MAX_SURFACE);
        self.changes_anything |= other.changes_anything | !self.changed.add(&other.changed.0, MAX_SURFACE);
    }

    pub fn changes(&self, predicate: &Indicator) -> bool {
        self.changes_anything || self.changed.contains(predicate)
    }

    /// Whether what this surface changes may include something that `other` reaches.
    pub fn disturbs(&self, other: &Self) -> bool {
        let reached = |predicate| other.vast || other.reaches.contains(predicate);
        other.reaches_program && (self.changes_anything || self.changed.iter().any(reached))
    }
}

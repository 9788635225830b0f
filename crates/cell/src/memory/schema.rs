//! What a cell declares of its own predicates. Declarations are facts, so they have sources and history too.
//!
//! `single_valued(plan/2, [1])` is a key, `single_valued(status)` one for an attribute, a metric or a relation,
//! and `predicate_description(plan(customer, tier), Text)` names the arguments.

use std::collections::BTreeMap;

use cells_store::Draft;
use cells_syntax::{Indicator, Term, TermRef};
use foldhash::HashSet;
use serde::Serialize;

use super::columns::has_moved;
use super::{each_row, invalid};
use crate::write::Transaction;
use crate::{Added, Assert, Cell, Committed, Error, Prolog, Result, Rights};

pub const KEY: &str = "single_valued";
pub const DESCRIPTION: &str = "predicate_description";

/// The typed facts whose second argument is a name.
pub const NAMED: [&str; 3] = ["attribute", "metric", "relation"];

/// Whether a predicate's facts are declarations.
pub fn is_schema(predicate: &Indicator) -> bool {
    matches!((&*predicate.name, predicate.arity), (KEY, 1 | 2) | (DESCRIPTION, 2))
}

/// The name in an attribute, a metric or a relation.
pub fn name_in(fact: TermRef<'_>) -> Option<TermRef<'_>> {
    fact.functor().filter(|(name, arity)| *arity == 3 && NAMED.contains(name)).and(fact.args().nth(1))
}

/// Arguments that determine the rest, counted from 0.
pub type Key = Vec<usize>;

#[derive(Default)]
pub struct Keys {
    pub by_predicate: BTreeMap<Indicator, Vec<Key>>,
    pub names: HashSet<Term>,
}

impl Keys {
    pub fn of(draft: &Draft) -> Result<Self> {
        let mut keys = Self::default();
        let declared = [1, 2].map(|arity| Indicator::new(KEY, arity));
        for predicate in declared.iter().filter(|it| draft.predicate(it).is_some()) {
            each_row(draft, predicate, |row| keys.take(row.term).ok_or_else(|| malformed(row.term)))?;
        }
        Ok(keys)
    }

    fn take(&mut self, declaration: TermRef<'_>) -> Option<()> {
        if let Some([name]) = declaration.matches(KEY) {
            self.names.insert(Term::atom(name.as_atom()?));
            return Some(());
        }
        let [predicate, positions] = declaration.matches(KEY)?;
        let predicate = indicator(predicate)?;
        let index = |position: TermRef<'_>| {
            position.as_int().filter(|it| (1..=predicate.arity.into()).contains(it)).map(|it| it as usize - 1)
        };
        let key = positions.list_items()?.into_iter().map(index).collect::<Option<_>>()?;
        self.by_predicate.entry(predicate).or_default().push(key);
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        self.by_predicate.is_empty() && self.names.is_empty()
    }
}

/// The predicate that `Name/Arity` stands for.
pub fn indicator(term: TermRef<'_>) -> Option<Indicator> {
    let [name, arity] = term.matches("/")?;
    Some(Indicator::new(name.as_atom()?, arity.as_int().filter(|it| *it <= 0xffff)?.try_into().ok()?))
}

fn malformed(declaration: TermRef<'_>) -> Error {
    invalid(format!("{declaration} declares no key"))
        .hint("write single_valued(plan/2, [1]), with arguments counted from 1, or single_valued(status)")
}

/// What is declared of one predicate.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Described {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Each counts its arguments from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<Vec<usize>>,
}

/// What a description is about, its names for the arguments if it has them all, and its text.
pub(super) fn description(fact: TermRef<'_>) -> Option<(Indicator, Option<Vec<String>>, &str)> {
    let [head, about] = fact.matches(DESCRIPTION)?;
    let names = head.args().map(|it| it.as_text().map(String::from)).collect();
    Some((head.indicator()?, names, about.as_text()?))
}

/// The last description stands, but a file's bare column names only fill in what one with a text leaves unnamed.
pub fn described(draft: &Draft) -> Result<BTreeMap<Indicator, Described>> {
    let mut all = BTreeMap::<Indicator, Described>::new();
    each_row(draft, &Indicator::new(DESCRIPTION, 2), |row| {
        if let Some((predicate, names, about)) = description(row.term)
            && let known = all.entry(predicate).or_default()
            && (known.description.is_empty() || !about.is_empty() || known.arguments.is_empty())
        {
            known.arguments = names.unwrap_or_else(|| std::mem::take(&mut known.arguments));
            if !about.is_empty() {
                known.description = about.into();
            }
        }
        Ok(())
    })?;
    for (predicate, keys) in Keys::of(draft)?.by_predicate {
        all.entry(predicate).or_default().keys =
            keys.iter().map(|key| key.iter().map(|it| it + 1).collect()).collect();
    }
    Ok(all)
}

#[derive(Clone, Debug)]
pub enum Declaration {
    /// The key counts arguments from 1.
    Key(Indicator, Vec<usize>),
    /// An attribute, a metric or a relation of this name has one value for each entity.
    SingleValued(String),
    /// In place of any earlier one. There is a name for each argument, or none.
    Description { predicate: Indicator, arguments: Vec<String>, text: String },
}

impl Declaration {
    pub fn to_fact(&self) -> Term {
        match self {
            Self::SingleValued(name) => Term::compound(KEY, [Term::atom(name)]),
            Self::Key(predicate, key) => Term::compound(
                KEY,
                [predicate.to_term(), Term::list(key.iter().map(|&it| Term::int(it as i64)))],
            ),
            Self::Description { predicate, arguments, text } => Term::build(|out| {
                out.compound(DESCRIPTION, 2);
                out.callable(&predicate.name, predicate.arity as usize);
                for number in 0..predicate.arity {
                    match arguments.get(number as usize) {
                        Some(name) => out.atom(name),
                        None => out.var(number),
                    }
                }
                out.atom(text);
            }),
        }
    }
}

impl Transaction<'_> {
    /// Removes the descriptions that a new one replaces. A file's names stay if they agree, to guide its next load.
    fn make_way_for(&mut self, new: &Term, predicate: &Indicator, arguments: &[String]) -> Result<()> {
        let (descriptions, mut replaced, mut is_stored) = (Indicator::new(DESCRIPTION, 2), Vec::new(), false);
        each_row(self.draft, &descriptions, |row| {
            if row.term == new.as_ref() {
                is_stored = true;
            } else if row.term.args().next().and_then(TermRef::indicator).as_ref() == Some(predicate) {
                let agrees = matches!(description(row.term), Some((_, Some(names), "")) if !has_moved(&names, arguments));
                // The last one stands, so none may follow the new one.
                let stays = agrees && !is_stored && !row.held.is_by(&self.cell.caller.user);
                replaced.extend((!stays).then_some(row.position));
            }
            Ok(())
        })?;
        Ok(replaced.into_iter().try_for_each(|it| self.draft.remove(&descriptions, it).map(drop))?)
    }
}

impl Cell<'_> {
    /// Stores declarations, and makes the predicates that they are about known.
    pub fn declare(&self, declarations: &[Declaration]) -> Result<Committed<Added>> {
        self.require(Rights::Rules)?;
        self.transact(|transaction| {
            for declaration in declarations {
                if let Declaration::Description { predicate, arguments, .. } = declaration {
                    transaction.make_way_for(&declaration.to_fact(), predicate, arguments)?;
                }
            }
            let mut clauses: Vec<Prolog> = declarations.iter().map(|it| it.to_fact().into()).collect();
            for declaration in declarations {
                if let Declaration::Key(predicate, _) | Declaration::Description { predicate, .. } =
                    declaration
                    && transaction.draft.predicate(predicate).is_none()
                {
                    clauses.push(Prolog::Text(format!(":- dynamic({}).", predicate.to_term())));
                }
            }
            transaction.assert(&Assert { clauses, ..Assert::default() })
        })
    }

    /// The names and the keys of the cell's predicates.
    pub fn described(&self) -> Result<BTreeMap<Indicator, Described>> {
        described(&self.view()?.draft())
    }
}

//! What keeps a table's columns under the rules that read them by place, from one load to the next.

use std::collections::BTreeSet;
use std::sync::Arc;

use cells_store::{Draft, Held, Replaced, Row, Source};
use cells_syntax::{Indicator, Term, TermRef};
use foldhash::HashSet;

use super::schema::{DESCRIPTION, description, is_schema};
use super::sites::sites;
use super::{each_row, predicates, row_text};
use crate::query::is_defined;
use crate::stored::is_typed_fact;
use crate::write::{Part, Transaction};
use crate::{Cell, Code, Error, Result, Warning};

/// One description's names for a predicate's arguments. Each file may have its own.
pub struct Naming {
    pub predicate: Indicator,
    pub arguments: Vec<String>,
    /// Whether it has a text, which a table's has not.
    is_explained: bool,
    held: Arc<Held>,
}

impl Naming {
    fn of(row: Row<'_>) -> Option<Self> {
        let (predicate, arguments, text) = description(row.term)?;
        Some(Self {
            predicate,
            arguments: arguments?,
            is_explained: !text.is_empty(),
            held: row.held.clone(),
        })
    }

    /// The least is the one that a table of this source should follow.
    pub fn rank(&self, source: Option<&str>) -> impl Ord + use<> {
        (!self.is_explained, !self.is_table_of(source))
    }

    /// Whether a table of this source gave it.
    pub fn is_table_of(&self, source: Option<&str>) -> bool {
        !self.is_explained && source.is_some_and(|it| self.held.is_by(it))
    }
}

/// The newest first.
fn namings(draft: &Draft) -> Result<Vec<Naming>> {
    let mut all = Vec::new();
    each_row(draft, &Indicator::new(DESCRIPTION, 2), |row| {
        all.extend(Naming::of(row));
        Ok(())
    })?;
    all.reverse();
    Ok(all)
}

/// Whether a name is in another place. A column that is only renamed has not moved.
pub(super) fn has_moved(old: &[String], new: &[String]) -> bool {
    let letters = |name: &String| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let known: HashSet<_> = old.iter().map(letters).collect();
    new.iter().map(letters).zip(old).any(|(name, before)| name != letters(before) && known.contains(&name))
}

fn tables(part: &Part) -> impl Iterator<Item = (Indicator, Vec<String>)> {
    let table = |(predicate, arguments, _): (_, Option<_>, _)| (predicate, arguments.unwrap_or_default());
    part.descriptions.iter().filter_map(|it| description(it.as_ref())).map(table)
}

impl Cell<'_> {
    pub fn namings(&self) -> Result<Vec<Naming>> {
        namings(&self.view()?.draft())
    }
}

/// What a part's source had loaded before it.
#[derive(Default)]
pub struct Earlier {
    namings: Vec<Naming>,
    /// The predicates that it no longer fills, and those that it now fills in their place.
    lost: BTreeSet<Indicator>,
    gained: BTreeSet<Indicator>,
}

impl Transaction<'_> {
    /// Makes a source hold a part's clauses and its descriptions, and counts only the clauses.
    pub fn replace_described(&mut self, source: &Source, part: &Part) -> Result<(Replaced, Earlier)> {
        if part.descriptions.is_empty() {
            return Ok((self.draft.replace(source, part.clauses())?, Earlier::default()));
        }
        // Descriptions must not expire with their rows, since the next load follows them.
        let (along, apart) =
            part.descriptions.split_at(if source.expires.is_some() { 0 } else { part.descriptions.len() });
        let (mut old, mut kept, mut namings) = (0, 0, Vec::new());
        each_row(self.draft, &Indicator::new(DESCRIPTION, 2), |row| {
            if row.held.is_by(&source.name) {
                old += 1;
                kept += u64::from(along.iter().any(|it| it.as_ref() == row.term));
                namings.extend(Naming::of(row).filter(|it| it.is_table_of(Some(&source.name))));
            }
            Ok(())
        })?;
        namings.reverse();
        let earlier = self.loaded_before(&source.name, part, namings)?;
        let all = self.draft.replace(source, part.clauses().chain(along.iter().map(Term::as_ref)))?;
        for description in apart {
            self.draft.assert(description.as_ref(), &Source { expires: None, ..source.clone() })?;
        }
        let clauses = Replaced {
            added: (all.added + kept).saturating_sub(along.len() as u64),
            kept: all.kept.saturating_sub(kept),
            removed: (all.removed + kept).saturating_sub(old),
        };
        Ok((clauses, earlier))
    }

    fn loaded_before(&mut self, source: &str, part: &Part, namings: Vec<Naming>) -> Result<Earlier> {
        let mut old = BTreeSet::from_iter(namings.iter().map(|it| it.predicate.clone()));
        let new = BTreeSet::from_iter(tables(part).map(|table| table.0));
        if !new.is_subset(&old) {
            // A declaration may have replaced the source's description.
            let held = self.draft.held_by(source)?.into_iter().map(|clause| clause.0);
            old.extend(held.filter(|it| !is_schema(it) && !is_typed_fact(it)));
        }
        Ok(Earlier { namings, lost: &old - &new, gained: &new - &old })
    }

    /// Refuses tables that have changed what the cell's rules see. Each comes with what its source held.
    pub fn check_tables(&mut self, parts: &[(&Part, Earlier)]) -> Result<Vec<Warning>> {
        if parts.is_empty() {
            return Ok(Vec::new());
        }
        let (all, mut warnings) = (namings(self.draft)?, Vec::new());
        for (part, Earlier { namings: own, lost, gained }) in parts {
            let name = part.source.as_deref().unwrap_or("the data");
            tables(part)
                .try_for_each(|(predicate, names)| check_places(name, &predicate, &names, own, &all))?;
            for old in lost.iter().filter(|old| !parts.iter().any(|other| other.1.gained.contains(old))) {
                // A table that is only gone may have no rows today. Beside a new one, it has changed.
                let Some(new) = gained.iter().find(|new| new.name == old.name).or(gained.first()) else {
                    break;
                };
                let message = format!("{name} filled {old}, and now fills {new} instead");
                if let Some(rule) = self.stranded_caller(old)? {
                    let message = format!("cannot load: {message}, which this rule would miss: {rule}");
                    return Err(Error::new(Code::InvalidFile, message).hint(
                        "change the rule first or in the same load, or keep the name by the option `predicate` or `sheet`",
                    ));
                }
                warnings.push(Warning::of_table(message));
            }
        }
        Ok(warnings)
    }

    /// A rule that calls a predicate which no rule defines.
    fn stranded_caller(&mut self, called: &Indicator) -> Result<Option<String>> {
        if !self.draft.rules_of(called)?.is_empty() {
            return Ok(None);
        }
        for predicate in predicates(self.draft) {
            let rules = self.draft.rules_of(&predicate)?;
            let calls = |rule: TermRef<'_>| {
                let sites = sites(rule, &|it| is_defined(self.draft, it));
                sites.iter().any(|site| site.cell.is_none() && site.names(called))
            };
            if let Some(rule) = rules.iter().find(|rule| calls(rule.term.as_ref())) {
                return Ok(Some(row_text(rule.as_row(), &self.syntax()?)));
            }
        }
        Ok(None)
    }
}

/// A table must agree with every naming that stays, and with its source's last unless a description overrules that.
fn check_places(
    source: &str,
    predicate: &Indicator,
    names: &[String],
    own: &[Naming],
    after: &[Naming],
) -> Result<()> {
    let staying = after.iter().filter(|it| it.predicate == *predicate);
    let is_overruled =
        |old: &Naming| staying.clone().any(|it| it.is_explained && has_moved(&old.arguments, &it.arguments));
    let last = own.iter().filter(|it| it.predicate == *predicate && !is_overruled(it));
    let Some(other) = staying.clone().chain(last).find(|it| has_moved(&it.arguments, names)) else {
        return Ok(());
    };
    let (old, new) = (other.arguments.join(", "), names.join(", "));
    let message = format!("cannot load {source}: the arguments of {predicate} would be both {old} and {new}");
    Err(Error::new(Code::InvalidFile, message).hint(
        "give each column its old name or its old place; or first, by itself, load a description or call logic.declare",
    ))
}

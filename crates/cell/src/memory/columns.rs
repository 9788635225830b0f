//! What keeps a table's columns under the rules that read them by place, from one load to the next.

use std::sync::Arc;

use cells_store::{Draft, Held};
use cells_syntax::{Indicator, TermRef};
use foldhash::HashSet;

use super::schema::{DESCRIPTION, description};
use super::sites::sites;
use super::{each_row, predicates, row_text};
use crate::query::is_defined;
use crate::write::{Part, Reading, Transaction};
use crate::{Added, Cell, Code, Error, Result, Warning};

/// One description's names for a predicate's arguments. Each file may have its own.
pub struct Naming {
    pub predicate: Indicator,
    pub arguments: Vec<String>,
    /// Whether it has a text, which a table's has not.
    is_explained: bool,
    held: Arc<Held>,
}

impl Naming {
    /// The least is the one that a table of this source should follow.
    pub fn rank(&self, source: Option<&str>) -> impl Ord + use<> {
        (!self.is_explained, !source.is_some_and(|it| self.held.is_by(it)))
    }
}

/// The newest first.
fn namings(draft: &Draft) -> Result<Vec<Naming>> {
    let mut all = Vec::new();
    each_row(draft, &Indicator::new(DESCRIPTION, 2), |row| {
        if let Some((predicate, Some(arguments), text)) = description(row.term) {
            all.push(Naming { predicate, arguments, is_explained: !text.is_empty(), held: row.held.clone() });
        }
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

impl Transaction<'_> {
    /// Adds what a load has read, unless its tables would change what the cell's rules see in each argument.
    pub fn add_loaded(&mut self, reading: &Reading) -> Result<Added> {
        if reading.parts.iter().all(|part| part.descriptions.is_empty()) {
            return self.add(reading);
        }
        let before = namings(self.draft)?;
        let mut added = self.add(reading)?;
        let after = namings(self.draft)?;
        let filled: HashSet<_> = reading.parts.iter().flat_map(tables).map(|table| table.0).collect();
        for part in &reading.parts {
            let is_own = |it: &&Naming| part.source.as_ref().is_some_and(|source| it.held.is_by(source));
            let own = Vec::from_iter(before.iter().filter(is_own).filter(|it| !it.is_explained));
            let name = part.source.as_deref().unwrap_or("the data");
            tables(part)
                .try_for_each(|(predicate, names)| check_places(name, &predicate, &names, &own, &after))?;
            // A table that is only gone may have no rows today. Beside a new one, it has changed its name or width.
            let Some((new, _)) = tables(part).find(|table| own.iter().all(|it| it.predicate != table.0))
            else {
                continue;
            };
            for old in own.iter().map(|it| &it.predicate).filter(|it| !filled.contains(it)) {
                let message = format!("{name} filled {old}, and now fills {new} instead");
                if let Some(rule) = self.stranded_caller(old)? {
                    let message = format!("cannot load: {message}, which this rule would miss: {rule}");
                    return Err(Error::new(Code::InvalidFile, message).hint(
                        "change the rule first or in the same load, or define the old predicate by a rule",
                    ));
                }
                added.warnings.push(Warning { code: "table".into(), message, place: None, hint: None });
            }
        }
        Ok(added)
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
    own: &[&Naming],
    after: &[Naming],
) -> Result<()> {
    let staying = after.iter().filter(|it| it.predicate == *predicate);
    let is_overruled =
        |old: &Naming| staying.clone().any(|it| it.is_explained && has_moved(&old.arguments, &it.arguments));
    let last = own.iter().copied().filter(|it| it.predicate == *predicate && !is_overruled(it));
    let Some(other) = staying.clone().chain(last).find(|it| has_moved(&it.arguments, names)) else {
        return Ok(());
    };
    let (old, new) = (other.arguments.join(", "), names.join(", "));
    let message =
        format!("cannot load {predicate}: its columns are {old} in the cell, but {new} in {source}");
    Err(Error::new(Code::InvalidFile, message).hint(
        "give each column its old name or its old place, or first settle the order by the `arguments` of logic.declare",
    ))
}

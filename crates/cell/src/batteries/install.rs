//! Installing and removing batteries, and keeping each battery's predicates its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cells_store::{Change, Draft, Edit, Held, Predicate, Source};
use cells_syntax::{Indicator, Properties, Term};
use serde::Serialize;

use super::{Battery, is_same_id, resolve, system, weights};
use crate::stored::{self, PredicateNote};
use crate::write::{Reading, Transaction};
use crate::{Cell, Code, Committed, Error, Result, Rights};

/// A battery's clauses are held by the source `battery:ID`.
pub const SOURCE: &str = "battery:";
/// `attribute('_batteries', Id, Version)` records an install.
const RECORD: &str = "_batteries";

#[derive(Clone, Debug, Serialize)]
pub struct Installed {
    pub id: String,
    pub version: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Installation {
    pub id: String,
    pub version: String,
    /// `installed`, `updated`, `already_installed` or `built_in`.
    pub status: &'static str,
}

impl Installation {
    pub fn is_new(&self) -> bool {
        matches!(self.status, "installed" | "updated")
    }
}

pub(super) fn new_ids(all: Vec<Installation>) -> Vec<String> {
    all.into_iter().filter(Installation::is_new).map(|battery| battery.id).collect()
}

#[derive(Clone, Debug, Serialize)]
pub struct Removal {
    /// Whether it was installed.
    pub removed: bool,
    pub retracted: usize,
}

/// The battery that alone may define a predicate.
pub fn owner(predicate: &Predicate) -> Option<&str> {
    PredicateNote::of(predicate).battery
}

fn holder(held: &Held) -> Option<&str> {
    held.sources.iter().find_map(|source| source.name.strip_prefix(SOURCE))
}

pub fn installed(draft: &mut Draft) -> Result<Vec<Installed>> {
    let records = draft.with_first_argument(&Indicator::new("attribute", 3), Term::atom(RECORD).as_ref())?;
    let read = |record: &cells_store::Clause| {
        let [_, id, version] = record.term.as_ref().matches("attribute")?;
        let id = id.as_atom().filter(|id| record.held.is_by(&format!("{SOURCE}{id}")))?;
        Some(Installed { id: id.into(), version: version.as_atom()?.into() })
    };
    let mut all: Vec<Installed> = records.iter().filter_map(read).collect();
    all.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(all)
}

impl Cell<'_> {
    /// Installs these batteries and all that they require, in one commit.
    pub fn install(&self, ids: &[String]) -> Result<Committed<Vec<Installation>>> {
        let batteries = self.resolve(ids)?;
        self.transact(|transaction| transaction.install_resolved(&batteries))
    }

    pub(super) fn resolve(&self, ids: &[String]) -> Result<Vec<Arc<Battery>>> {
        resolve(&*self.cells.settings.batteries, ids)
    }

    pub fn batteries(&self) -> Result<Committed<Vec<Installed>>> {
        let view = self.view()?;
        Ok(Committed { outcome: installed(&mut view.draft())?, revision: view.revision() })
    }

    /// The battery of each predicate that has one.
    pub fn battery_predicates(&self) -> Result<BTreeMap<Indicator, String>> {
        let view = self.view()?;
        let owned = |(predicate, held): (&Indicator, _)| Some((predicate.clone(), owner(held)?.to_owned()));
        Ok(view.predicates().into_iter().filter_map(owned).collect())
    }

    /// Takes away what only this battery holds. What it brought with it stays installed.
    pub fn uninstall(&self, id: &str) -> Result<Committed<Removal>> {
        self.require(Rights::Rules)?;
        if system::module(id).is_some() {
            let message = format!("`{id}` is a system module, which every cell has");
            return Err(Error::new(Code::InvalidArgument, message));
        }
        self.transact(|transaction| {
            let all = installed(transaction.draft)?;
            let Some(Installed { id, .. }) = all.iter().find(|it| is_same_id(&it.id, id)) else {
                return Ok(Removal { removed: false, retracted: 0 });
            };
            let needs_it = |other: &&Installed| {
                let listed = self.cells.settings.batteries.find(&other.id);
                other.id != *id && listed.is_ok_and(|it| it.requires.iter().any(|own| is_same_id(own, id)))
            };
            let users: Vec<&str> = all.iter().filter(needs_it).map(|other| other.id.as_str()).collect();
            if !users.is_empty() {
                let message = format!("`{id}` is required by {}", users.join(", "));
                return Err(Error::new(Code::Refused, message)
                    .hint("remove that first")
                    .with("required_by", users));
            }
            let retracted = withdraw(transaction.draft, id)?;
            transaction.admit(&Reading::new(transaction.syntax()?))?;
            Ok(Removal { removed: true, retracted })
        })
    }
}

/// What only the battery defined becomes unknown again, so that a call of it is an error and not a no.
fn withdraw(draft: &mut Draft, id: &str) -> Result<usize> {
    let gone = draft.withdraw(&format!("{SOURCE}{id}"))?;
    for predicate in gone.iter().map(|(predicate, _)| predicate).collect::<BTreeSet<_>>() {
        let Some(held) = draft.predicate(predicate) else { continue };
        if held.facts + held.rules == 0 {
            draft.forget(predicate)?;
        } else if owner(held).is_some() {
            set_owner(draft, predicate, None);
        }
    }
    Ok(gone.len())
}

fn has_rules_of(draft: &Draft, battery: &Battery) -> bool {
    battery.clauses.iter().any(|it| draft.predicate(&it.predicate).and_then(owner) == Some(&battery.id))
}

/// Refuses to take one clause from a battery, whose other rules would then give wrong answers.
pub(crate) fn keep_whole(draft: &Draft, predicate: &Indicator) -> Result<()> {
    let Some(battery) = draft.predicate(predicate).and_then(owner) else { return Ok(()) };
    let message = format!("{predicate} belongs to the battery `{battery}`, and cannot be changed");
    Err(Error::new(Code::Refused, message)
        .hint("batteries.remove takes the whole battery away")
        .with("predicate", predicate.to_string())
        .with("battery", battery))
}

pub fn set_owner(draft: &mut Draft, predicate: &Indicator, battery: Option<&str>) {
    let note =
        PredicateNote { battery, ..draft.predicate(predicate).map(PredicateNote::of).unwrap_or_default() };
    let note = note.encode();
    draft.set_predicate_note(predicate, note);
}

impl Transaction<'_> {
    /// `batteries` has each after those that it requires.
    pub(super) fn install_resolved(&mut self, batteries: &[Arc<Battery>]) -> Result<Vec<Installation>> {
        let mut reading = Reading::new(self.syntax()?);
        let outcome = self.place(batteries, &mut reading)?;
        if outcome.iter().any(Installation::is_new) {
            self.cell.require(Rights::Rules)?;
            self.admit(&reading)?;
        }
        Ok(outcome)
    }

    /// Installs what a text asks for, and what its weighted clauses need.
    pub(crate) fn install_for(&mut self, reading: &Reading) -> Result<Vec<String>> {
        let mut ids = reading.batteries.clone();
        if reading.is_weighted && self.draft.predicate(&Indicator::new(weights::GUARD, 1)).is_none() {
            ids.push(weights::BATTERY.into());
        }
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.install_resolved(&self.cell.resolve(&ids)?).map(new_ids)
    }

    /// Puts in the draft the batteries that it lacks, and notes in `reading` what must be admitted.
    pub(super) fn place(
        &mut self,
        batteries: &[Arc<Battery>],
        reading: &mut Reading,
    ) -> Result<Vec<Installation>> {
        let (before, mut outcome) = (installed(self.draft)?, Vec::new());
        for battery in batteries {
            let status = match before.iter().find(|it| it.id == battery.id) {
                _ if system::module(&battery.id).is_some() => "built_in",
                Some(old) if old.version == battery.version => "already_installed",
                Some(_) => withdraw(self.draft, &battery.id).map(|_| "updated")?,
                // Its record was forgotten, and its rules must not be stored twice.
                None if has_rules_of(self.draft, battery) => {
                    withdraw(self.draft, &battery.id).map(|_| "installed")?
                }
                None => "installed",
            };
            let installation =
                Installation { id: battery.id.clone(), version: battery.version.clone(), status };
            if installation.is_new() {
                let family = self.cell.resolve(std::slice::from_ref(&battery.id))?;
                self.put(
                    battery,
                    &|predicate| family.iter().any(|it| it.hooks.contains(predicate)),
                    reading,
                )?;
            }
            outcome.push(installation);
        }
        Ok(outcome)
    }

    fn put(
        &mut self,
        battery: &Battery,
        is_hook: &dyn Fn(&Indicator) -> bool,
        reading: &mut Reading,
    ) -> Result<()> {
        let source = Source::new(format!("{SOURCE}{}", battery.id), &self.cell.caller.user);
        let (typed, own): (Vec<_>, Vec<_>) =
            battery.clauses.iter().partition(|clause| stored::is_typed_fact(&clause.predicate));
        // Its facts go before the user's, which are therefore the newest.
        for clause in typed.into_iter().rev() {
            self.draft.prepend(clause.term.as_ref(), &source)?;
        }
        for clause in own {
            self.draft.append(clause.term.as_ref(), &source)?;
            if !is_hook(&clause.predicate) {
                set_owner(self.draft, &clause.predicate, Some(&battery.id));
            }
        }
        for hook in battery.hooks.iter().filter(|hook| !stored::is_typed_fact(hook)) {
            self.draft.declare(hook, &Properties { dynamic: true, ..Properties::default() });
        }
        for clause in &battery.clauses {
            reading.note_clause(clause.term.as_ref(), || clause.names.clone(), || clause.place.clone());
        }
        let record = Term::compound("attribute", [RECORD, &battery.id, &battery.version].map(Term::atom));
        self.draft.append(record.as_ref(), &source)?;
        Ok(())
    }

    /// Refuses a draft that changes a system predicate, or in which a battery shares one of its own.
    pub(crate) fn keep_batteries_apart(&mut self) -> Result<()> {
        let mut errors = Vec::new();
        for change in self.draft.changes() {
            let predicate = &change.indicator;
            let Some(held) = self.draft.predicate(predicate) else { continue };
            system::protect(predicate)?;
            let Some(battery) = owner(held).map(String::from).or_else(|| imported(&change)) else { continue };
            if held.facts + held.rules == 0 {
                self.draft.forget(predicate)?;
            } else if let Some(other) = stranger(self.draft, predicate, &battery)? {
                errors.push(clash(predicate, &battery, &other));
            } else {
                set_owner(self.draft, predicate, Some(&battery));
            }
        }
        Error::all(errors).map_or(Ok(()), Err)
    }
}

/// The battery whose predicate this change brings from an export, which keeps sources but not owners.
fn imported(change: &Change) -> Option<String> {
    if change.predicate()?.properties.dynamic || stored::is_typed_fact(&change.indicator) {
        return None;
    }
    match change.edits().next()? {
        Edit::Added(row) => holder(row.held).map(String::from),
        _ => None,
    }
}

/// A source of one of the predicate's clauses that the battery does not hold.
fn stranger(draft: &Draft, predicate: &Indicator, battery: &str) -> Result<Option<String>> {
    let own = format!("{SOURCE}{battery}");
    for page in draft.pages(predicate) {
        if let Some(row) = page?.iter().find(|row| !row.held.is_by(&own)) {
            return Ok(row.held.sources.first().map(|source| source.name.clone()));
        }
    }
    Ok(None)
}

fn clash(predicate: &Indicator, battery: &str, other: &str) -> Error {
    let (other, hint) = match other.strip_prefix(SOURCE) {
        Some(id) => (format!("the battery `{id}`"), "keep the two batteries in separate cells"),
        None => (format!("`{other}`"), "give your predicate another name, or do without the battery"),
    };
    Error::new(
        Code::PredicateClash,
        format!("{predicate} would be defined by both the battery `{battery}` and {other}"),
    )
    .hint(hint)
    .with("predicate", predicate.to_string())
    .with("battery", battery)
}

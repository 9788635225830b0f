//! The past of a cell: what each commit changed, snapshots, their difference, and going back.

use cells_store::{Change, Draft, Edit, Row, Time, View};
use cells_syntax::{Syntax, Term};
use foldhash::HashMap;
use serde::Serialize;

use super::sources::not_found;
use super::{each_row, invalid, names, predicates, row_text, time_text};
use crate::write::{Reading, Transaction};
use crate::{Cell, Committed, Result, Rights, Status, stored};

const LONGEST_NAME: usize = 255;

/// A point in a cell's history.
#[derive(Clone, Debug)]
pub enum Moment {
    Revision(u64),
    Time(Time),
    Snapshot(String),
}

impl std::str::FromStr for Moment {
    type Err = crate::Error;

    /// A number is a revision, what starts as a date is a time, and anything else names a snapshot.
    fn from_str(text: &str) -> Result<Self> {
        if let Ok(revision) = text.parse() {
            return Ok(Self::Revision(revision));
        }
        let is_date = text.get(..10).is_some_and(|start| start.parse::<jiff::civil::Date>().is_ok());
        if !is_date || !matches!(text.as_bytes().get(10), None | Some(b'T' | b't' | b' ')) {
            return Ok(Self::Snapshot(text.into()));
        }
        let unclear = |_| {
            invalid(format!("`{text}` does not say which moment is meant")).hint(
                "give a time of day and an offset, as in 2027-03-05T17:00:00Z or 2027-03-05T17:00+01:00",
            )
        };
        text.parse().map(|time: jiff::Timestamp| Self::Time(time.as_microsecond())).map_err(unclear)
    }
}

/// Clauses that came and went. The lists hold the first of them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Difference {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub added_count: u64,
    pub removed_count: u64,
    /// Whether the lists hold them all.
    pub complete: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Revision {
    pub revision: u64,
    pub time: String,
    #[serde(flatten)]
    pub difference: Difference,
    /// The sources of the listed clauses, and of those whose sources alone changed.
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SnapshotEntry {
    pub name: String,
    pub revision: u64,
    pub time: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Restored {
    pub restored_revision: u64,
    #[serde(flatten)]
    pub difference: Difference,
    /// Rules that stay out, since their certificates were revoked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revoked: Vec<String>,
}

impl Difference {
    /// A clause that only moved is no difference. Nor is the text of an erased one known.
    fn of(changes: &[Change], most: usize, syntax: &Syntax) -> Self {
        let mut difference = Self::default();
        for change in changes {
            let mut net = HashMap::<_, i64>::default();
            let signed = || {
                change.edits().filter_map(|edit| match edit {
                    Edit::Added(row) => Some((row, 1)),
                    Edit::Removed(row) => Some((row, -1)),
                    Edit::Amended(_) => None,
                })
            };
            signed().for_each(|(row, sign)| *net.entry(row.term).or_default() += sign);
            let count = |held: Option<&cells_store::Predicate>| held.map_or(0, |it| it.facts + it.rules);
            let removed_before = difference.removed_count;
            for (row, sign) in signed() {
                let Some(left) = net.get_mut(&row.term).filter(|left| left.signum() == sign) else {
                    continue;
                };
                *left -= sign;
                difference.removed_count += u64::from(sign < 0);
                let list = if sign > 0 { &mut difference.added } else { &mut difference.removed };
                if list.len() < most && !row.held.sources.is_empty() {
                    list.push(row_text(row, syntax));
                }
            }
            // Counted from the sizes, since history does not list the rows of a bulk load.
            let removed = difference.removed_count - removed_before;
            difference.added_count +=
                (count(change.predicate()) + removed).saturating_sub(count(change.previous()));
        }
        let listed = (difference.added.len() + difference.removed.len()) as u64;
        Self { complete: listed == difference.added_count + difference.removed_count, ..difference }
    }
}

impl Cell<'_> {
    fn view_at(head: &View, moment: &Moment) -> Result<View> {
        Ok(match moment {
            Moment::Revision(revision) => head.at(*revision)?,
            Moment::Time(time) => head.at_time(*time)?,
            Moment::Snapshot(name) => {
                let snapshots = head.snapshots()?;
                let unknown = || {
                    let names: Vec<&str> = snapshots.iter().map(|it| &*it.name).take(super::SAMPLE).collect();
                    let known = if names.is_empty() { "none".into() } else { names.join(", ") };
                    not_found(format!("there is no snapshot `{name}`"))
                        .hint(format!("the cell's snapshots: {known}"))
                };
                head.at(snapshots.iter().find(|it| it.name == *name).ok_or_else(unknown)?.revision)?
            }
        })
    }

    /// The revision at a moment, and the clauses of it that had expired by then but were not yet removed.
    pub fn revision_at(&self, moment: &Moment) -> Result<(u64, Vec<Term>)> {
        let (view, mut expired) = (Self::view_at(&self.view()?, moment)?, Vec::new());
        if let Moment::Time(time) = *moment
            && view.next_expiry().is_some_and(|expiry| expiry <= time)
        {
            let draft = view.draft();
            let is_over =
                |row: Row<'_>| row.held.sources.iter().all(|it| it.expires.is_some_and(|end| end <= time));
            for predicate in predicates(&draft) {
                each_row(&draft, &predicate, |row| {
                    expired.extend(is_over(row).then(|| row.term.to_term()));
                    Ok(())
                })?;
            }
        }
        Ok((view.revision(), expired))
    }

    /// The first `limit` commits after a moment, each with up to `most` clauses added and removed.
    pub fn changes(&self, since: &Moment, limit: u64, most: usize) -> Result<Committed<Vec<Revision>>> {
        let head = self.view()?;
        let since = match since {
            Moment::Revision(since) if *since <= head.revision() => *since,
            other => Self::view_at(&head, other)?.revision(),
        };
        let syntax = stored::syntax(head.settings())?;
        let outcome = head.first_changes(since, limit)?.into_iter().map(|commit| {
            let rows = commit.changes.iter().flat_map(|change| change.edits().take(most));
            let holders = rows
                .flat_map(|(Edit::Added(row) | Edit::Removed(row) | Edit::Amended(row))| &row.held.sources);
            let sources: std::collections::BTreeSet<&String> = holders.map(|source| &source.name).collect();
            Revision {
                revision: commit.revision,
                time: time_text(commit.time),
                difference: Difference::of(&commit.changes, most, &syntax),
                sources: sources.into_iter().cloned().collect(),
            }
        });
        Ok(Committed { outcome: outcome.collect(), revision: head.revision() })
    }

    /// The net change from one moment to another, or to now.
    pub fn difference(
        &self,
        from: &Moment,
        to: Option<&Moment>,
        most: usize,
    ) -> Result<Committed<Difference>> {
        let head = self.view()?;
        let to = to.map_or(Ok(head.clone()), |to| Self::view_at(&head, to))?;
        let mut draft = Self::view_at(&head, from)?.draft();
        draft.restore(&to)?;
        let outcome = Difference::of(&draft.changes(), most, &stored::syntax(to.settings())?);
        Ok(Committed { outcome, revision: to.revision() })
    }

    pub fn snapshots(&self) -> Result<Committed<Vec<SnapshotEntry>>> {
        let view = self.view()?;
        let snapshots = if view.id().is_some() { view.snapshots()? } else { Vec::new() };
        let entry = |it: cells_store::Snapshot| SnapshotEntry {
            name: it.name,
            revision: it.revision,
            time: time_text(it.time),
        };
        Ok(Committed { outcome: snapshots.into_iter().map(entry).collect(), revision: view.revision() })
    }

    /// Names the present revision. Moving a name could lose the only hold on an old one, so that is refused.
    pub fn snapshot(&self, name: &str) -> Result<()> {
        self.require(Rights::Facts)?;
        if !(1..=LONGEST_NAME).contains(&name.len()) || !matches!(name.parse(), Ok(Moment::Snapshot(_))) {
            return Err(invalid(format!(
                "a snapshot's name has 1 to {LONGEST_NAME} bytes, and is no number or time"
            ))
            .hint("put a word before it, as in before-2027-03-05"));
        }
        let view = self.view()?;
        self.check_revision(&view)?;
        if view.id().is_none() {
            return Err(not_found(format!("nothing has been stored in `{}`", self.scope.namespace)));
        }
        match view.snapshots()?.iter().find(|it| it.name == name && it.revision != view.revision()) {
            Some(taken) => Err(invalid(format!("`{name}` already names revision {}", taken.revision))
                .hint("choose another name, or delete that snapshot first")),
            None => Ok(view.snapshot(name).map(drop)?),
        }
    }

    pub fn delete_snapshot(&self, name: &str) -> Result<()> {
        self.require(Rights::Rules)?;
        let view = self.view()?;
        self.check_revision(&view)?;
        view.delete_snapshot(name)?
            .then_some(())
            .ok_or_else(|| not_found(format!("there is no snapshot `{name}`")))
    }

    /// Makes the cell hold what it did at a moment, by a new commit. Rules that come back are admitted afresh.
    pub fn restore(&self, moment: &Moment, dry_run: bool) -> Result<Committed<Restored>> {
        self.require(Rights::Rules)?;
        self.transact_unless(dry_run, |transaction| {
            let past = Self::view_at(transaction.draft.view(), moment)?;
            let revoked = transaction.bring_back(&past, transaction.posture()?)?;
            let difference =
                Difference::of(&transaction.draft.changes(), super::SAMPLE, &transaction.syntax()?);
            Ok(Restored { restored_revision: past.revision(), difference, revoked })
        })
    }
}

impl Transaction<'_> {
    /// Makes the cell hold what a view does, under a posture, and gives the rules that stay out as revoked.
    pub fn bring_back(&mut self, view: &View, posture: crate::Posture) -> Result<Vec<String>> {
        self.draft.restore(view)?;
        self.set_posture(&posture)?;
        let revoked = self.readmit()?;
        self.adopt(self.posture()?).map(|_| revoked)
    }

    /// Admits the rules that a restore brought back, and gives those that are revoked.
    fn readmit(&mut self) -> Result<Vec<String>> {
        let (mut reading, mut revoked) = (Reading::new(self.syntax()?), Vec::new());
        let mut before: Draft = self.draft.view().draft();
        for change in
            self.draft.changes().iter().filter(|it| it.predicate().is_some_and(|held| held.rules > 0))
        {
            for edit in change.edits() {
                match edit {
                    // It keeps its present certificate, which admission renews if its findings change.
                    Edit::Amended(row)
                        if let Some(now) = before.clause(&change.indicator, row.position)? =>
                    {
                        self.draft.set_note(&change.indicator, row.position, now.held.note.clone())?
                    }
                    Edit::Added(row) if let Some(note) = stored::rule_note(&row.to_clause())? => {
                        let certificate = self.cell.cells.certificate(self.cell.caller, &note.certificate);
                        if certificate.is_ok_and(|it| it.status == Status::Revoked) {
                            revoked.push(row_text(row, &reading.syntax));
                            self.draft.remove(&change.indicator, row.position)?;
                        } else {
                            self.draft.set_note(&change.indicator, row.position, [])?;
                            reading.note_clause(row.term, || names(row), || None);
                        }
                    }
                    _ => {}
                }
            }
        }
        self.admit(&reading).map(|_| revoked)
    }
}

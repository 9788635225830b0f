//! What operators do to a whole store: copy it, and check it.

use cells_syntax::Indicator;
use serde::Serialize;

use crate::sql::schema::{TABLES, migrate};
use crate::sql::{Connection, Database, Param, Purpose, Tuple, fence, params};
use crate::{Error, Options, Result, Scope, Store, View};

/// What [`Store::check`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Health {
    pub cells: u64,
    pub clauses: u64,
    /// The store is sound if there is none.
    pub faults: Vec<String>,
}

impl Store {
    /// Copies the store as it is at one moment into an empty database of either kind, while others write on.
    ///
    /// That is a backup, a restore and a migration alike. The copy needs the same master key, which is not copied.
    pub fn copy_to(&self, target: &Options) -> Result<()> {
        let target = Database::new(target)?;
        // Scrubbing leaves all of a SQLite copy in its one file.
        self.fill(&target, &[copy]).and_then(|()| target.scrub())
    }

    /// Closes this store to every process, copies it, and compares every row. After a failure it is open again.
    pub fn move_to(&self, target: &Options) -> Result<()> {
        let (own, target) = (&self.shared.database, Database::new(target)?);
        // A wrong address must not cost anyone a write.
        if target.with(|sql| sql.has_table("home"))? {
            return Err(occupied(&target));
        }
        own.with(|sql| fence::mark(sql, &target.location))?;
        let closed = own.with(|sql| fence::raise(sql, &target.location));
        // If it stays closed, whoever uses it next is told how to open it.
        let filled = closed.and_then(|()| self.fill(&target, &[copy, compare]));
        // Where the copy may have been committed, opening this one could leave two in use.
        if filled.as_ref().is_err_and(|error| !matches!(error, Error::OutcomeUnknown(_))) {
            drop(own.with(fence::lift));
        }
        filled.and_then(|()| target.scrub())
    }

    /// Opens a store that [`Self::move_to`] closed, as it was then. Says whether it was closed.
    pub fn reopen(options: &Options) -> Result<bool> {
        Database::new(options)?.with(fence::lift)
    }

    /// Each pass sees this store at one moment, and all are one transaction of the target.
    fn fill(&self, target: &Database, passes: &[Pass]) -> Result<()> {
        let mut was_empty = false;
        target.with(|to| {
            migrate(to, |to| {
                was_empty = true;
                passes.iter().try_for_each(|pass| {
                    self.shared.database.with(|from| {
                        from.transaction(Purpose::Read, |from| {
                            TABLES.iter().try_for_each(|it| pass(from, to, it.0, it.1))
                        })
                    })
                })
            })
        })?;
        if was_empty { Ok(()) } else { Err(occupied(target)) }
    }

    /// Opens everything that is stored, and compares each cell's indexes with its clauses.
    pub fn check(&self) -> Result<Health> {
        let mut health =
            Health { faults: self.shared.database.with(|sql| sql.faults())?, ..Health::default() };
        health.faults.extend(self.shared.check_records().err().map(|error| format!("records: {error}")));
        health.faults.extend(self.verify_audit()?.faults);
        for scope in self.scopes()? {
            health.cells += 1;
            match self.shared.vet(&scope).and_then(|()| check_cell(&self.view(&scope)?)) {
                Ok(clauses) => health.clauses += clauses,
                Err(Error::Dropped) => {}
                Err(error) => {
                    let Scope { user, namespace, .. } = scope;
                    health.faults.push(format!("cell `{namespace}` of `{user}`: {error}"));
                }
            }
        }
        Ok(health)
    }
}

fn occupied(target: &Database) -> Error {
    Error::Setting(format!("{} already holds a store", target.location))
}

/// What is done to one table, given its name and its key, from one database to another.
type Pass = fn(&mut dyn Connection, &mut dyn Connection, &str, &[&str]) -> Result<()>;

fn copy(from: &mut dyn Connection, to: &mut dyn Connection, table: &str, key: &[&str]) -> Result<()> {
    // A read that is repeated starts afresh.
    to.execute(&format!("DELETE FROM {table}"), params![])?;
    let mut rows = page(from, table, key, None)?;
    while let Some(last) = rows.last() {
        to.insert(table, last.params().count(), &fields(&rows))?;
        rows = page(from, table, key, Some(last))?;
    }
    Ok(())
}

fn compare(from: &mut dyn Connection, to: &mut dyn Connection, table: &str, key: &[&str]) -> Result<()> {
    let mut last = None;
    loop {
        let mut rows = page(from, table, key, last.as_ref())?;
        if fields(&rows) != fields(&page(to, table, key, last.as_ref())?) {
            return Err(Error::Failed(format!("the copy of `{table}` differs from it, and was undone")));
        }
        last = rows.pop();
        if last.is_none() {
            return Ok(());
        }
    }
}

/// The next rows of a table, in order of its key.
fn page(sql: &mut dyn Connection, table: &str, key: &[&str], after: Option<&Tuple>) -> Result<Vec<Tuple>> {
    let (columns, marks) =
        (key.join(", "), (1..=key.len()).map(|n| format!("?{n}")).collect::<Vec<_>>().join(", "));
    let condition = after.map_or(String::new(), |_| format!("WHERE ({columns}) > ({marks})"));
    let after: Vec<_> = after.into_iter().flat_map(Tuple::params).take(key.len()).collect();
    sql.query(&format!("SELECT * FROM {table} {condition} ORDER BY {columns} LIMIT 64"), &after)
}

fn fields(rows: &[Tuple]) -> Vec<Param<'_>> {
    rows.iter().flat_map(Tuple::params).collect()
}

/// Gives the number of clauses.
fn check_cell(view: &View) -> Result<u64> {
    let (mut draft, mut clauses) = (view.draft(), 0);
    let unindexed = |indicator: &Indicator| Error::Damaged(format!("an index lacks clauses of {indicator}"));
    let mut sources = std::collections::BTreeMap::<String, usize>::new();
    for (indicator, predicate) in view.predicates() {
        for page in view.pages(indicator) {
            for row in page?.iter() {
                clauses += 1;
                draft.is_indexed(indicator, row)?.then_some(()).ok_or_else(|| unindexed(indicator))?;
                row.held
                    .sources
                    .iter()
                    .for_each(|source| *sources.entry(source.name.clone()).or_default() += 1);
            }
        }
        (view.rules_of(indicator)?.len() as u64 == predicate.rules)
            .then_some(())
            .ok_or_else(|| unindexed(indicator))?;
    }
    for (source, count) in sources {
        (draft.held_by(&source)?.len() == count)
            .then_some(())
            .ok_or(Error::damaged("an index lacks a source"))?;
    }
    view.snapshots()?.iter().try_for_each(|snapshot| view.at(snapshot.revision).map(drop))?;
    let mut since = 0;
    while since < view.revision() {
        since = match view.first_changes(since, 512) {
            Err(Error::HistoryExpired { oldest }) => oldest,
            commits => since + commits?.len() as u64,
        };
    }
    Ok(clauses)
}

//! Changing a cell. Every change is a transaction on a draft, passes admission, and commits whole or not at all.

mod declarations;
mod forget;
mod reading;

use cells_store::{Draft, Source};
use cells_syntax::{Indicator, Properties, Syntax, prepare_clause};
use cells_worker::{Fault, Position, Write};
pub use reading::{Part, Reading, Rule, singleton_warning};

use crate::batteries::keep_whole;
use crate::batteries::weights::is_guard;
use crate::memory::Earlier;
use crate::query::Proved;
use crate::threads::lock;
use crate::{
    Added, Answers, Assert, BATCH_LIMIT, Cell, Code, Committed, Error, Forget, Forgotten, Merge, Operation,
    Outcome, Progress, Query, Result, Rights, Supersede, Superseded, Text, stored,
};

/// How often a batch's pipeline may be cut short, as by a query that writes, before its queries all go alone.
const READ_AHEAD_CHANCES: u8 = 3;

impl Cell<'_> {
    pub fn assert(&self, assert: &Assert) -> Result<Committed<Added>> {
        self.transact(|transaction| transaction.assert(assert))
    }

    /// Stores all the texts or none: rules, an import, or files.
    pub fn load(&self, texts: &[Text], progress: &dyn Fn(Progress)) -> Result<Committed<Added>> {
        self.require(Rights::Facts)?;
        // Reading is most of the work. It is done before the transaction, and again only if the operators change.
        let read = |syntax: Syntax| {
            Ok::<_, Error>((Reading::of_texts(self, texts, syntax.clone(), progress)?, syntax))
        };
        let (mut reading, mut read_with) = read(stored::syntax(self.view()?.settings())?)?;
        self.transact(|transaction| {
            if transaction.syntax()? != read_with {
                (reading, read_with) = read(transaction.syntax()?)?;
            }
            progress(Progress::Storing);
            transaction.add(&reading)
        })
    }

    pub fn forget(&self, forget: &Forget) -> Result<Committed<Forgotten>> {
        if !forget.dry_run {
            return self.transact(|transaction| transaction.forget(forget));
        }
        let view = self.view()?;
        let outcome =
            Transaction { cell: self, draft: &mut view.draft(), certified: Vec::new() }.forget(forget)?;
        Ok(Committed { outcome, revision: view.revision() })
    }

    /// Removes every clause and declaration. The cell and its history stay.
    pub fn clear(&self) -> Result<Committed<Forgotten>> {
        self.require(Rights::Rules)?;
        self.transact(|transaction| {
            transaction.set_syntax(&Syntax::default())?;
            Ok(Forgotten { retracted: transaction.draft.clear()?, ..Forgotten::default() })
        })
    }

    /// Commits all the operations or none. Each sees the writes of those before it.
    pub fn batch(&self, operations: &[Operation]) -> Result<Committed<Vec<Outcome>>> {
        if operations.len() > BATCH_LIMIT {
            let message =
                format!("a batch holds at most {BATCH_LIMIT} operations, and this has {}", operations.len());
            return Err(Error::new(Code::InvalidArgument, message));
        }
        let mut committed = self.transact(|transaction| transaction.perform_all(operations))?;
        for outcome in &mut committed.outcome {
            if let Outcome::Answers(answers) = outcome {
                answers.revision = committed.revision;
            }
        }
        Ok(committed)
    }

    /// Does `work` and commits it. After a conflict it is done again, in the end under the cell's lease.
    pub(crate) fn transact<T>(
        &self,
        mut work: impl FnMut(&mut Transaction<'_>) -> Result<T>,
    ) -> Result<Committed<T>> {
        let mut changed = false;
        let written = self.cells.store.write(&self.scope, |draft| {
            lock(&self.sent).start_again();
            let mut transaction = Transaction::begin(self, draft)?;
            let outcome = work(&mut transaction)?;
            transaction.guard()?;
            lock(&self.sent).check_all_reused()?;
            changed = !draft.is_empty();
            draft.batch().extend(self.caller.account());
            self.check_cancelled().map(|()| outcome)
        });
        let (outcome, view) = written.map_err(|error| lock(&self.sent).list_in(error))?;
        self.caller.accounted(changed);
        Ok(Committed { outcome, revision: view.revision() })
    }
}

pub struct Transaction<'a> {
    pub cell: &'a Cell<'a>,
    pub draft: &'a mut Draft,
    /// The rules that have been given a certificate so far, whose findings a later step may change again.
    pub certified: Vec<(Indicator, Position)>,
}

impl<'a> Transaction<'a> {
    pub fn begin(cell: &'a Cell<'a>, draft: &'a mut Draft) -> Result<Self> {
        cell.check_revision(draft.view())?;
        draft.set_lineage(cell.caller.lineage);
        Ok(Self { cell, draft, certified: Vec::new() })
    }

    pub fn syntax(&self) -> Result<Syntax> {
        stored::syntax(self.draft.settings())
    }

    pub fn set_syntax(&mut self, syntax: &Syntax) -> Result<()> {
        if *syntax != self.syntax()? {
            self.cell.require(Rights::Rules)?;
            self.draft.set_settings(stored::settings(syntax, &self.posture()?));
        }
        Ok(())
    }

    fn source(&self, name: Option<&str>) -> Source {
        let author = &self.cell.caller.user;
        Source::new(name.unwrap_or(author), author)
    }

    /// The source that holds a part's clauses, from now until they expire.
    pub fn source_of(&self, part: &Part) -> Source {
        let source = self.source(part.source.as_deref());
        let end = |ttl: std::time::Duration| {
            source.time.saturating_add(ttl.as_micros().try_into().unwrap_or(i64::MAX))
        };
        Source { expires: part.ttl.map(end), ..source }
    }

    fn perform_all(&mut self, operations: &[Operation]) -> Result<Vec<Outcome>> {
        let (mut outcomes, mut chances) = (Vec::new(), READ_AHEAD_CHANCES);
        while let rest @ [next, ..] = &operations[outcomes.len()..] {
            let read = self.read_ahead(rest, &mut chances)?;
            if read.is_empty() {
                let index = outcomes.len();
                outcomes.push(self.perform(next).map_err(|error| error.with("operation", index))?);
            }
            outcomes.extend(read.into_iter().map(|answers| Outcome::Answers(answers.into())));
        }
        Ok(outcomes)
    }

    pub fn perform(&mut self, operation: &Operation) -> Result<Outcome> {
        Ok(match operation {
            Operation::Assert(assert) => Outcome::Added(self.assert(assert)?),
            Operation::Constrain(text) => {
                let reading =
                    Reading::of_texts(self.cell, std::slice::from_ref(text), self.syntax()?, &|_| ())?;
                Outcome::Added(self.add(&reading)?)
            }
            Operation::Forget(forget) => Outcome::Forgotten(self.forget(forget)?),
            Operation::Query(query) => Outcome::Answers(self.query(query)?.into()),
        })
    }

    pub fn assert(&mut self, assert: &Assert) -> Result<Added> {
        self.add(&Reading::of_assertion(assert, self.syntax()?)?)
    }

    fn add(&mut self, reading: &Reading) -> Result<Added> {
        self.cell.require(Rights::Facts)?;
        self.set_syntax(&reading.syntax)?;
        let mut added = Added { installed: self.install_for(reading)?, ..Added::default() };
        let mut tables = Vec::new();
        for part in &reading.parts {
            let (source, mut earlier) = (self.source_of(part), Earlier::default());
            // Other weighted clauses may share a guard, so it must not expire with these.
            let lasting = Source { expires: None, ..source.clone() };
            let holder = |clause| if reading.is_weighted && is_guard(clause) { &lasting } else { &source };
            if part.merge == Merge::Replace {
                self.undeclare(&source.name);
            }
            for (predicate, properties) in &part.declarations {
                self.declare(predicate, properties, &source.name);
            }
            match part.merge {
                _ if !part.holders.is_empty() => self.add_archived(part, source.clone(), &mut added)?,
                Merge::Replace => {
                    let replaced;
                    (replaced, earlier) = self.replace_described(&source, part)?;
                    added.asserted_count += replaced.added;
                    added.already_known += replaced.kept;
                    added.retracted += replaced.removed;
                }
                Merge::Append => {
                    for clause in part.clauses() {
                        self.draft.append(clause, holder(clause))?;
                        added.asserted_count += 1;
                    }
                    for description in &part.descriptions {
                        self.draft.assert(description.as_ref(), &lasting)?;
                    }
                }
                Merge::Distinct => {
                    for clause in part.clauses() {
                        match self.draft.assert(clause, holder(clause))?.new {
                            true => added.asserted_count += 1,
                            false => added.already_known += 1,
                        }
                        added.handles.push(self.draft.handle(clause));
                    }
                }
            }
            tables.extend((!part.descriptions.is_empty()).then_some((part, earlier)));
        }
        self.supersede(
            reading.parts.iter().flat_map(Part::clauses),
            &reading.supersede,
            &mut added.superseded,
        )?;
        (added.rules, added.warnings) = self.admit(reading)?;
        added.warnings.extend(self.check_tables(&tables)?);
        Ok(added)
    }

    pub fn query(&mut self, query: &Query) -> Result<Answers> {
        if query.cursor.is_some() || query.as_of.is_some() {
            return Err(Error::new(
                Code::InvalidArgument,
                "a query in a batch reads the batch's revision, and takes no cursor or as_of",
            ));
        }
        let proved = self.cell.prove(&mut self.cell.lease(true)?, self.draft, query, None);
        match proved {
            Ok(proved) => self.conclude(proved),
            Err(error) => self.query_with_batteries(query, error),
        }
    }

    /// Takes in what a proof wrote, and certifies it.
    pub fn conclude(&mut self, proved: Proved) -> Result<Answers> {
        let repeatable = self.draft.is_empty();
        let mut superseded = Superseded::default();
        self.apply(&proved.done.report.writes, &mut superseded)?;
        let (view, upgraded) = (self.draft.view().clone(), self.upgrade()?);
        Ok(Answers {
            superseded,
            upgraded,
            ..self.cell.conclude(proved, &view, repeatable, self.draft.batch())?
        })
    }

    /// A worker is not trusted: its writes are checked and admitted like anyone's.
    fn apply(&mut self, writes: &[Write], superseded: &mut Superseded) -> Result<()> {
        if writes.is_empty() {
            return Ok(());
        }
        self.cell.require(Rights::Facts)?;
        let (source, mut reading) = (self.source(None), Reading::new(self.syntax()?));
        for write in writes {
            match write {
                Write::Declare(predicate) => {
                    reading.note_head(predicate.clone(), || None);
                    self.draft.declare(predicate, &Properties { dynamic: true, ..Properties::default() });
                }
                Write::Remove(predicate, position) => {
                    keep_whole(self.draft, predicate)?;
                    drop(self.draft.remove(predicate, *position)?.ok_or(Fault::Protocol)?)
                }
                Write::Prepend(clause) | Write::Append(clause) => {
                    let clause = prepare_clause(clause.as_ref())
                        .map_err(|error| Error::invalid_clause(error.as_ref()))?;
                    reading.note_clause(clause.as_ref(), Vec::new, || None);
                    match write {
                        Write::Prepend(_) => self.draft.prepend(clause.as_ref(), &source)?,
                        _ => self.draft.append(clause.as_ref(), &source)?,
                    };
                }
            }
        }
        let added = writes.iter().filter_map(|write| match write {
            Write::Prepend(clause) | Write::Append(clause) => Some(clause.as_ref()),
            _ => None,
        });
        self.supersede(added, &Supersede { last_wins: true, ..Supersede::default() }, superseded)?;
        self.admit(&reading).map(drop)
    }
}

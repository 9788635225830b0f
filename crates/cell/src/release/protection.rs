//! A protected cell takes facts as any other does, and changes its rulebook only by a promotion.

use cells_analysis::Class;
use cells_store::{Batch, Change, Edit, Row, Shelf};
use cells_syntax::builtins;
use serde::{Deserialize, Serialize};

use super::Rulebook;
use super::rulebook::{Declared, is_battery};
use crate::write::Transaction;
use crate::{Cell, Code, Error, Result, Rights, stored};

/// What a promotion into the cell must keep to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protection {
    /// The termination classes that its rules may have.
    pub termination: Vec<Class>,
}

impl Cell<'_> {
    fn protections(&self) -> Shelf {
        Shelf::new(&self.scope.user, &self.scope.gateway, "protections")
    }

    pub fn protection(&self) -> Result<Option<Protection>> {
        let record = self.cells.store.get(&self.protections(), &self.scope.namespace)?;
        record.map(|record| stored::decode(&record.value)).transpose()
    }

    /// Only the operator `may_loosen` a protection that is in place, or lift it with `None`.
    pub fn protect(&self, protection: Option<&Protection>, may_loosen: bool) -> Result<()> {
        self.require(Rights::Rules)?;
        let (shelf, name, mut batch) = (self.protections(), &self.scope.namespace, self.caller.account());
        let record = self.cells.store.get(&shelf, name)?;
        if let Some(record) = record.as_ref().filter(|_| !may_loosen) {
            let old: Protection = stored::decode(&record.value)?;
            if protection.is_none_or(|new| new.termination.iter().any(|it| !old.termination.contains(it))) {
                let message = format!("`{name}` is protected, and only the operator can loosen that");
                return Err(Error::new(Code::Forbidden, message).hint("see `cells release protect --help`"));
            }
        }
        batch.about(None);
        match protection {
            None => batch.delete(&shelf, name),
            Some(protection) => {
                if let Some(clause) = Rulebook::of(&self.view()?)?.expiring().first() {
                    return Err(Error::new(
                        Code::InvalidArgument,
                        format!("{clause}, so the cell cannot be protected"),
                    ));
                }
                batch.put_if(&shelf, name, stored::encode(protection), None, record.map(|it| it.version));
            }
        }
        self.cells.store.apply(batch)?;
        self.caller.accounted(true);
        Ok(())
    }

    /// Refuses to change `what` in a protected cell. The batch fails if the cell has become one meanwhile.
    pub(crate) fn unless_protected(&self, what: &str) -> Result<Batch> {
        let (name, mut batch) = (&self.scope.namespace, Batch::default());
        if self.protection()?.is_some() {
            let message =
                format!("`{name}` accepts rule changes only by promotion, and this would change {what}");
            return Err(Error::new(Code::Forbidden, message)
                .hint("fork it with logic.fork, change the fork, and promote that with release.promote")
                .with("protected", true));
        }
        batch.put_if(&self.protections(), name, [], Some(0), None);
        Ok(batch)
    }
}

impl Transaction<'_> {
    pub fn guard_rulebook(&mut self) -> Result<()> {
        let view = self.draft.view();
        if self.cell.promotes || (Declared::is_long(view) && self.cell.protection()?.is_none()) {
            return Ok(());
        }
        let what = if self.draft.settings() != view.settings()
            && self.syntax()? != stored::syntax(view.settings())?
        {
            Some("its operators or flags".into())
        } else {
            let declared = Declared::of(view)?;
            let changed = self.draft.changes().into_iter().find(|change| touches_rulebook(change, &declared));
            changed.map(|change| change.indicator.to_string())
        };
        if let Some(what) = what {
            let batch = self.cell.unless_protected(&what)?;
            self.draft.batch().extend(batch);
        }
        Ok(())
    }
}

fn touches_rulebook(change: &Change, declared: &Declared) -> bool {
    let (predicate, sides) = (&change.indicator, [change.previous(), change.predicate()]);
    let [was, is] = sides.map(|held| held.map(|held| held.properties.clone()).unwrap_or_default());
    let has_rules = sides.iter().flatten().any(|held| held.rules > 0);
    let hides_library = sides[0].is_none() && builtins::find(&predicate.name, predicate.arity).is_some();
    if hides_library || (&was.table, was.volatile) != (&is.table, is.volatile) || (has_rules && was != is) {
        return true;
    }
    // A fact among rules answers for them, unless the rulebook has left the predicate open to facts.
    let is_closed = declared.covers(predicate) || (has_rules && !was.dynamic);
    let belongs = |row: Row<'_>| {
        is_closed
            || row.is_rule()
            || (has_rules && !row.term.is_ground())
            || Declared::is_declaration(row.term)
            || row.held.sources.iter().any(is_battery)
    };
    change.edits().any(|edit| match edit {
        Edit::Added(row) | Edit::Removed(row) => belongs(row),
        Edit::Amended(row) => belongs(row) && row.held.sources.iter().all(|it| it.expires.is_some()),
    })
}

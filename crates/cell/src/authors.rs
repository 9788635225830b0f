//! Keys with few namespaces that have changed a cell's rules.
//!
//! A trigger, a schedule or a public endpoint runs as its owner, under whatever rules its cell has come to hold. Such a
//! key must not reach through it what it cannot reach itself.

use cells_store::{Scope, Shelf, Store, Time, now};

use crate::write::Transaction;
use crate::{Caller, Code, DEFINITION, Error, Result};

fn shelf(scope: &Scope) -> Shelf {
    Shelf::new(&scope.user, &scope.gateway, &format!("authors {}", scope.namespace))
}

impl Transaction<'_> {
    /// Notes that the caller is changing rules, unless it reaches every cell.
    pub(crate) fn note_author(&mut self) {
        let namespaces = &self.cell.caller.namespaces;
        if !namespaces.is_empty() {
            let record = [DEFINITION, &now().to_be_bytes()].concat();
            self.draft.batch().put(&shelf(&self.cell.scope), &namespaces.join("\n"), record, None);
        }
    }
}

impl Caller {
    /// The caller as the rules of `cells` may use it: reaching no further than any key that has changed them since it
    /// left its work to run.
    pub fn within_authors(&self, store: &Store, cells: &[String]) -> Result<Self> {
        let mut caller = self.clone();
        let Some(since) = self.unattended_since else { return Ok(caller) };
        for cell in cells {
            for record in store.list(&shelf(&Scope::new(&self.user, &self.gateway, cell)), None)? {
                if record.value.last_chunk().is_none_or(|time| Time::from_be_bytes(*time) >= since) {
                    let namespaces = record.key.split('\n').map(String::from).collect();
                    caller.namespaces = in_common(&caller, &Self { namespaces, ..Self::default() });
                    // An empty list would stand for all.
                    if caller.namespaces.is_empty() {
                        return Err(Error::new(Code::Forbidden, format!("`{cell}` is out of reach")));
                    }
                }
            }
        }
        Ok(caller)
    }
}

fn in_common(one: &Caller, other: &Caller) -> Vec<String> {
    let sides = [(one, other), (other, one)];
    sides.iter().flat_map(|(a, b)| a.namespaces.iter().filter(|it| b.reaches(it))).cloned().collect()
}

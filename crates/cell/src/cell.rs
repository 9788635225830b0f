//! The doors of this crate: all the cells of a store, and one caller's handle on one of them.

use std::sync::{Arc, Mutex};

use cells_store::{Scope, Store, View};
use cells_syntax::Syntax;

use crate::certificates::Keys;
use crate::query::Sent;
use crate::workers::{Pool, Slot};
use crate::{Caller, Code, Error, Result, Rights, Settings, World, stored};

const LONGEST_NAMESPACE: usize = 255;

/// All the cells of one store, and their workers. Dropping it ends the workers.
pub struct Cells {
    pub(crate) pool: Arc<Pool>,
    pub(crate) store: Store,
    pub(crate) settings: Settings,
    pub(crate) keys: Keys,
}

impl Cells {
    pub fn new(store: Store, settings: Settings) -> Self {
        Self { pool: Pool::new(&settings), store, settings, keys: Keys::default() }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The caller's cell of that name. One that was never written reads as empty, at revision 0.
    pub fn cell<'a>(&'a self, caller: &'a Caller, namespace: &str) -> Result<Cell<'a>> {
        if namespace.is_empty() || namespace.len() > LONGEST_NAMESPACE || namespace.contains(char::is_control)
        {
            let message = format!("a namespace is 1 to {LONGEST_NAMESPACE} bytes, with no control character");
            return Err(Error::new(Code::InvalidArgument, message));
        }
        let (scope, rights) = (scope(caller, namespace.into()), caller.rights_in(namespace)?);
        Ok(Cell {
            cells: self,
            caller,
            rights,
            sent: Arc::default(),
            slot: self.pool.slot(&scope),
            scope,
            expected: None,
            promotes: false,
        })
    }

    /// The caller's cells, in order of name.
    pub fn worlds(&self, caller: &Caller) -> Result<Vec<World>> {
        let world = |namespace| {
            let scope = scope(caller, namespace);
            let view = self.store.view(&scope)?;
            let counts = view
                .predicates()
                .into_iter()
                .filter(|(it, _)| !crate::is_schema(it))
                .map(|(_, held)| (held.facts, held.rules));
            let (facts, rules) = counts.fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
            let awake = self.pool.is_awake(&scope);
            Ok(World { namespace: scope.namespace, revision: view.revision(), facts, rules, awake })
        };
        let names = self.store.namespaces(&caller.user, &caller.gateway)?.into_iter();
        let readable =
            names.filter_map(|name| caller.may_read(&name).map(|may| may.then_some(name)).transpose());
        readable.map(|name| name.and_then(world)).collect()
    }
}

fn scope(caller: &Caller, namespace: String) -> Scope {
    Scope { user: caller.user.clone(), gateway: caller.gateway.clone(), namespace }
}

/// One caller's handle on one cell.
pub struct Cell<'a> {
    pub(crate) cells: &'a Cells,
    pub(crate) caller: &'a Caller,
    /// The caller's, as policy narrows them for this cell.
    pub(crate) rights: Rights,
    /// The tools that this handle's proofs have called.
    pub(crate) sent: Arc<Mutex<Sent>>,
    pub(crate) scope: Scope,
    pub(crate) slot: Arc<Slot>,
    expected: Option<u64>,
    /// Whether its changes pass the protection of the cell's rules.
    pub(crate) promotes: bool,
}

impl Cell<'_> {
    /// Makes a write through this handle a `conflict` unless the cell is at `revision`.
    pub fn expecting(self, revision: Option<u64>) -> Self {
        Self { expected: revision, ..self }
    }

    /// The cell's operators and flags.
    pub fn syntax(&self) -> Result<Arc<Syntax>> {
        stored::syntax(self.view()?.settings()).map(Arc::new)
    }

    /// Destroys the cell with its history, and says whether there was one.
    pub fn destroy(&self) -> Result<bool> {
        self.require(Rights::Rules)?;
        if self.expected.is_some() {
            self.check_revision(&self.view()?)?;
        }
        self.unless_protected("all of them")?;
        let existed = self.cells.store.destroy(&self.scope)?;
        self.slot.sleep();
        Ok(existed)
    }

    /// The cell as it is now.
    pub(crate) fn view(&self) -> Result<View> {
        Ok(self.cells.store.view(&self.scope)?)
    }

    pub fn check_revision(&self, view: &View) -> Result<()> {
        let (name, revision) = (&self.scope.namespace, view.revision());
        match self.expected.filter(|&expected| expected != revision) {
            None => Ok(()),
            Some(expected) => {
                Err(Error::new(Code::Conflict, format!("`{name}` is at revision {revision}, not {expected}"))
                    .hint("read the cell again, and write from what it now holds")
                    .with("revision", revision))
            }
        }
    }

    pub(crate) fn require(&self, rights: Rights) -> Result<()> {
        match self.rights {
            held if held >= rights => Ok(()),
            Rights::Read => Err(Error::new(Code::Forbidden, "this caller may only read")),
            _ => Err(Error::new(
                Code::Forbidden,
                "this caller may change facts, but not rules or declarations",
            )),
        }
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.caller.cancel.is_cancelled() { Err(cells_worker::Fault::Cancelled.into()) } else { Ok(()) }
    }
}

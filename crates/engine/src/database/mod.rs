//! Predicates and their clauses.
//!
//! A program's predicates and the library's are kept apart, so that a program may define `append/3` and leave
//! the library's callers alone.

mod call;
mod change;
mod index;
mod journal;
mod key;
mod link;
mod lookup;
mod rows;
mod search;

use std::ops::{Index, IndexMut};

use cells_syntax::Properties;
use cells_syntax::builtins::{self as documented, Builtin};
use foldhash::{HashMap, HashSet};

pub use self::change::Place;
use self::journal::Journal;
use self::key::Key;
use self::lookup::Awaited;
pub use self::lookup::{BUILTINS, Fetched};
pub use self::rows::{Content, Row, Rows};
pub use self::search::Cursor;
use crate::atoms::Functor;
use crate::dispatch::{Door, Ip};
use crate::machine::{Cell, Machine, Marks};

/// What a predicate takes in memory, roughly, before it has clauses.
const PREDICATE_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Program,
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PredicateId(pub u32);

pub struct Predicate {
    pub functor: Functor,
    pub scope: Scope,
    pub door: Box<Door>,
    /// Whether the program has defined or declared it. If not, it is the library's, or unknown.
    pub known: bool,
    /// Whether the host has yet to supply its clauses.
    pub deferred: bool,
    /// Only while it is deferred, and only if the host can look its facts up.
    pub fetched: Option<Box<Fetched>>,
    /// Whether the host deferred it without declaring it, as it does what every cell has. Listings leave it out.
    pub ambient: bool,
    pub properties: Properties,
    /// The row of the builtin table that has this name and arity.
    pub documented: Option<&'static Builtin>,
    pub rows: Rows,
    /// Changes whenever the clauses do.
    pub version: u64,
    /// Where its clauses are entered, once that has been decided.
    clauses: Option<Ip>,
    /// Whether its rules are written with `=>`.
    pub matches_only: bool,
    has_had_rules: bool,
    /// Whether compiled code takes it for the builtin.
    assumed: bool,
    /// Calls by rows to go before it is worth compiling again.
    patience: usize,
    journal: Option<Box<Journal>>,
}

#[derive(Default)]
pub struct Database {
    predicates: Vec<Predicate>,
    by_functor: [HashMap<Cell, PredicateId>; 2],
    /// Earlier versions of rows, which calls may still be reading.
    retired: HashMap<u64, Rows>,
    serials: u64,
    /// Changes whenever any clause does.
    pub version: u64,
    bytes: usize,
    /// Bytes of clauses dropped since the last sweep, which may have been the last users of some atoms.
    discarded: usize,
    /// Whether changes are journalled, to be reported and undone.
    journalling: bool,
    journalled: Vec<PredicateId>,
    awaited: Option<Awaited>,
    /// A cell's rules that are not recursive Datalog, which a change to any rule may make them.
    unwatched: HashSet<PredicateId>,
    /// The keys of the call being looked up, and of the clause being added.
    wanted: Vec<Key>,
    added: Vec<Cell>,
}

impl Index<PredicateId> for Database {
    type Output = Predicate;

    #[inline(always)]
    fn index(&self, id: PredicateId) -> &Predicate {
        &self.predicates[id.0 as usize]
    }
}

impl IndexMut<PredicateId> for Database {
    #[inline(always)]
    fn index_mut(&mut self, id: PredicateId) -> &mut Predicate {
        &mut self.predicates[id.0 as usize]
    }
}

impl Database {
    /// The predicate, if anything has named it yet.
    #[inline(always)]
    pub fn find(&self, scope: Scope, functor: Functor) -> Option<PredicateId> {
        self.by_functor[scope as usize].get(&Cell::header(functor)).copied()
    }

    /// The predicates that the program has defined or declared, in the order in which they were first named.
    pub fn known(&self) -> impl Iterator<Item = (PredicateId, &Predicate)> {
        (0..)
            .map(PredicateId)
            .zip(&self.predicates)
            .filter(|(_, predicate)| predicate.known && predicate.scope == Scope::Program)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn discarded_bytes(&self) -> usize {
        self.discarded
    }

    fn serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    /// Sorts rows that came out of order.
    #[inline(always)]
    pub fn put_in_order(&mut self, id: PredicateId) {
        if self[id].rows.disordered {
            self.rebuild(id, 0);
        }
    }

    /// Gives a predicate other rows, and keeps the old ones while a call may be reading them.
    fn replace_rows(&mut self, id: PredicateId, rows: Rows) {
        let bytes = rows.bytes();
        let old = std::mem::replace(&mut self[id].rows, rows);
        self.bytes += bytes;
        self.discarded += old.bytes().saturating_sub(if old.read.get() { 0 } else { bytes });
        if old.read.get() {
            self.retired.insert(old.serial, old);
        } else {
            self.bytes -= old.bytes();
        }
    }

    /// Drops the earlier versions of rows that no cursor among these words reads.
    pub fn drop_retired(&mut self, choices: &[Cell]) {
        let (least, most) = (search::serial_cell(0).0, search::serial_cell(self.serials).0);
        let read: HashSet<Cell> =
            choices.iter().copied().filter(|word| (least..=most).contains(&word.0)).collect();
        for (_, rows) in self.retired.extract_if(|&serial, _| !read.contains(&search::serial_cell(serial))) {
            self.bytes -= rows.bytes();
        }
        self.discarded = 0;
    }

    fn all_rows(&self) -> impl Iterator<Item = &Rows> {
        self.predicates.iter().map(|predicate| &predicate.rows).chain(self.retired.values())
    }

    /// Every way into compiled code.
    pub fn entries(&self) -> impl Iterator<Item = Ip> {
        let whole = self
            .predicates
            .iter()
            .flat_map(|predicate| predicate.clauses.into_iter().chain([predicate.door.target()]));
        whole.chain(self.all_rows().flat_map(Rows::compiled))
    }

    pub fn mark(&self, marks: &mut Marks) {
        self.predicates.iter().for_each(|predicate| marks.scan(&[Cell::header(predicate.functor)]));
        self.all_rows().for_each(|rows| rows.mark(marks));
    }
}

impl Machine {
    /// The predicate with this functor, which naming it does not make known.
    #[inline(always)]
    pub fn predicate(&mut self, scope: Scope, functor: Functor) -> PredicateId {
        self.database.find(scope, functor).unwrap_or_else(|| self.name_predicate(scope, functor))
    }

    #[cold]
    fn name_predicate(&mut self, scope: Scope, functor: Functor) -> PredicateId {
        let (name, database) = (self.atoms.text(functor.name), &mut self.database);
        let id = PredicateId(database.predicates.len() as u32);
        let rows = Rows::new(functor.arity, database.serial());
        let builtin = (scope == Scope::Library).then(|| crate::builtins::find(name, functor.arity)).flatten();
        database.predicates.push(Predicate {
            functor,
            scope,
            door: Door::new(id, functor.arity, builtin),
            known: false,
            deferred: false,
            fetched: None,
            ambient: false,
            properties: Properties::default(),
            documented: documented::find(name, functor.arity),
            rows,
            version: 0,
            clauses: None,
            matches_only: false,
            has_had_rules: false,
            assumed: false,
            patience: usize::MAX,
            journal: None,
        });
        database.by_functor[scope as usize].insert(Cell::header(functor), id);
        database.bytes += PREDICATE_BYTES;
        id
    }

    /// Whether a goal means what the system gives it to mean. If so, the compiler may rely on that.
    pub(crate) fn is_system(&mut self, scope: Scope, functor: Functor) -> bool {
        scope == Scope::Library || {
            let id = self.predicate(scope, functor);
            let predicate = &mut self.database[id];
            predicate.assumed = !predicate.known && predicate.documented.is_some();
            predicate.assumed
        }
    }
}

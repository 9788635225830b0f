//! What can be asked of a cell.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use cells_syntax::{Syntax, Term};

use crate::{Limits, Result};

/// One goal, clause or pattern.
#[derive(Clone, Debug)]
pub enum Prolog {
    /// Read with the cell's operators. The final dot is optional.
    Text(String),
    /// A term, and its variables' names by number, which a clause may leave out.
    Term(Term, Vec<Box<str>>),
}

impl From<&str> for Prolog {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Term> for Prolog {
    fn from(term: Term) -> Self {
        Self::Term(term, Vec::new())
    }
}

/// Adds clauses. One that the cell already holds gains a source, and no second copy.
#[derive(Clone, Debug, Default)]
pub struct Assert {
    /// A text may hold several clauses.
    pub clauses: Vec<Prolog>,
    /// By default, the caller.
    pub source: Option<String>,
    /// How long the source holds them.
    pub ttl: Option<Duration>,
    pub supersede: Supersede,
}

/// Which earlier facts new ones replace, beyond those that share a declared key with them.
#[derive(Clone, Debug, Default)]
pub struct Supersede {
    /// The other values of the same attribute or metric of the same entity.
    pub attributes: bool,
    /// Those that agree in these arguments, counted from 1.
    pub key: Option<Vec<usize>>,
    /// Whether two values for one declared key are taken in turn. If not, they are refused.
    pub last_wins: bool,
}

/// Prolog text: clauses and directives.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: String,
    /// What errors and warnings call it.
    pub file: Option<String>,
    /// By default, the caller. A file's source is its canonical path.
    pub source: Option<String>,
    pub merge: Merge,
    /// How long the source holds the clauses.
    pub ttl: Option<Duration>,
    /// Ground facts that follow the text, as from a table: the bytes of their terms, end to end.
    pub facts: Vec<u8>,
    /// Declarations about those facts. They are stored with them, and not counted.
    pub descriptions: Vec<Term>,
}

/// How a text's clauses join those that the cell holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Merge {
    /// As [`Assert`] does: no second copy.
    #[default]
    Distinct,
    /// After them, duplicates included.
    Append,
    /// As a file does: in place of all that the source held, duplicates included.
    Replace,
}

/// How far a load has come.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// Bytes read, of all the texts together.
    Reading {
        done: u64,
        total: u64,
    },
    Storing,
}

#[derive(Clone, Debug)]
pub struct Forget {
    pub selection: Selection,
    /// Reports what would go, and changes nothing.
    pub dry_run: bool,
}

#[derive(Clone, Debug)]
pub enum Selection {
    /// The facts that unify with `Head`, or the clauses that unify with `Head :- Body`; or all of `Name/Arity`.
    Pattern(Prolog),
    Handles(Vec<String>),
    /// Withdraws a source: what only it held goes.
    Source(String),
    /// Withdraws every source whose name fits a pattern in which `*` stands for any text.
    Sources(String),
    /// The clauses that name an entity.
    Entity(Term),
}

#[derive(Clone, Debug)]
pub struct Query {
    pub goal: Prolog,
    /// Values for variables of the goal, by name. Those variables are left out of the rows.
    pub bindings: Vec<(String, Term)>,
    /// The most answers to give. By default, [`Limits::answers`].
    pub limit: Option<usize>,
    /// From an earlier reply to the same query: goes on at its revision, time and seed.
    pub cursor: Option<String>,
    /// Reads an earlier revision, and so cannot write.
    pub as_of: Option<u64>,
    /// Clauses added for this query alone, which then changes nothing.
    pub given: Vec<Prolog>,
    /// Ground facts added for this query alone, whose own writes are kept.
    pub lent: Vec<Term>,
    /// Patterns of clauses hidden from this query, which then changes nothing.
    pub without: Vec<Prolog>,
    /// Also gives the answers gained and lost through `given` and `without`.
    pub diff: bool,
    /// Refuses any write inside the proof.
    pub read_only: bool,
    /// In place of the operator's. Whoever takes these from a caller caps them.
    pub limits: Option<Limits>,
    /// The most that the proof's tool calls may cost.
    pub credits: Option<u64>,
    /// Sees each answer of a proof that wrote. If it refuses one, nothing is committed.
    pub vet: Option<Vet>,
}

type Judge = dyn Fn(&Term, &Syntax) -> Result<()> + Send + Sync;

#[derive(Clone)]
pub struct Vet(pub Arc<Judge>);

impl fmt::Debug for Vet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Vet")
    }
}

impl Query {
    pub fn new(goal: impl Into<Prolog>) -> Self {
        Self {
            goal: goal.into(),
            bindings: Vec::new(),
            limit: None,
            cursor: None,
            as_of: None,
            given: Vec::new(),
            lent: Vec::new(),
            without: Vec::new(),
            diff: false,
            read_only: false,
            limits: None,
            credits: None,
            vet: None,
        }
    }
}

/// One step of a batch.
#[derive(Clone, Debug)]
pub enum Operation {
    Assert(Assert),
    Constrain(Text),
    Forget(Forget),
    Query(Query),
}

/// The most operations in one batch.
pub const BATCH_LIMIT: usize = 20;

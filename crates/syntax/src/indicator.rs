//! How a predicate is named, and what can be declared of it.

use serde::{Deserialize, Serialize};

use crate::Term;

/// A predicate's name and arity, as in `edge/2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Indicator {
    pub name: Box<str>,
    pub arity: u32,
}

impl Indicator {
    pub fn new(name: &str, arity: u32) -> Self {
        Self { name: name.into(), arity }
    }

    /// The term `Name/Arity`.
    pub fn to_term(&self) -> Term {
        Term::compound("/", [Term::atom(&self.name), Term::int(self.arity.into())])
    }
}

/// What directives have declared of a predicate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Properties {
    pub dynamic: bool,
    /// Clauses that a proof adds last for one request.
    pub volatile: bool,
    /// The head given to `:- table`, with a variable or a mode for each argument: `fare(_, _, min)`.
    pub table: Option<Term>,
}

impl Properties {
    /// Adds what a later directive declares.
    pub fn merge(&mut self, later: &Self) {
        self.dynamic |= later.dynamic;
        self.volatile |= later.volatile;
        if later.table.is_some() {
            self.table.clone_from(&later.table);
        }
    }
}

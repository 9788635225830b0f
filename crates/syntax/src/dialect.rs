//! The settings under which text is read and written.

use serde::{Deserialize, Serialize};

use crate::operators::Operators;
use crate::{Term, TermRef, errors};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    /// SWI-Prolog 9 with its default flags.
    #[default]
    Swi,
    /// The standard, strictly: `'[]'` is the empty list and `'.'/2` the list cell.
    Iso,
}

/// What text in double or back quotes is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quotes {
    Codes,
    Chars,
    Atom,
    String,
}

impl Quotes {
    pub fn name(self) -> &'static str {
        match self {
            Self::Codes => "codes",
            Self::Chars => "chars",
            Self::Atom => "atom",
            Self::String => "string",
        }
    }

    fn named(name: &str) -> Option<Self> {
        [Self::Codes, Self::Chars, Self::Atom, Self::String].into_iter().find(|quotes| quotes.name() == name)
    }
}

/// A dialect, with the operators and flags that a program has changed. Making one allocates nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Syntax {
    pub dialect: Dialect,
    pub double_quotes: Quotes,
    pub back_quotes: Quotes,
    pub(crate) operators: Operators,
}

impl Default for Syntax {
    fn default() -> Self {
        Self::new(Dialect::default())
    }
}

impl Syntax {
    pub fn new(dialect: Dialect) -> Self {
        let double_quotes = if dialect == Dialect::Iso { Quotes::Codes } else { Quotes::String };
        Self { dialect, double_quotes, back_quotes: Quotes::Codes, operators: Operators::new() }
    }

    #[inline]
    pub fn is_iso(&self) -> bool {
        self.dialect == Dialect::Iso
    }

    /// The flags that belong to syntax, with their values.
    pub fn flags(&self) -> [(&'static str, Quotes); 2] {
        [("double_quotes", self.double_quotes), ("back_quotes", self.back_quotes)]
    }

    /// Sets one of [`Self::flags`], and says whether `flag` is among them.
    pub fn set_flag(&mut self, flag: &str, value: TermRef<'_>) -> Result<bool, Term> {
        let setting = match flag {
            "double_quotes" => &mut self.double_quotes,
            "back_quotes" => &mut self.back_quotes,
            _ => return Ok(false),
        };
        if value.as_var().is_some() {
            return Err(errors::instantiation());
        }
        *setting = value.as_atom().and_then(Quotes::named).ok_or_else(|| {
            errors::domain("flag_value", Term::compound("+", [Term::atom(flag).as_ref(), value]))
        })?;
        Ok(true)
    }

    /// The `op/3` and `set_prolog_flag/2` goals that make this from its plain dialect.
    pub fn changes(&self) -> Vec<Term> {
        let flags = self.flags().into_iter().zip(Self::new(self.dialect).flags());
        let flags = flags.filter(|(now, plain)| now != plain).map(|((flag, value), _)| {
            Term::compound("set_prolog_flag", [Term::atom(flag), Term::atom(value.name())])
        });
        self.operator_changes().chain(flags).collect()
    }
}

//! The writer: terms to text, with no recursion.

mod clause;
mod tokens;
mod writer;

use std::fmt;

pub use clause::name_variables;
pub use tokens::{format_float, variable_name};

use crate::{Indicator, Syntax, Term, TermRef};

#[derive(Clone, Copy, Debug)]
pub struct WriteOptions<'a> {
    pub quoted: bool,
    /// Writes operators as other functors. Under the standard, also lists and braces.
    pub ignore_ops: bool,
    /// Writes `{a}` as `{}(a)`.
    pub ignore_braces: bool,
    /// Writes `'$VAR'(1)` as `B`.
    pub numbervars: bool,
    /// Puts a space after each comma.
    pub spacing: bool,
    /// Writes what lies deeper as `...`; 0 is no limit.
    pub max_depth: u32,
    /// An operator term of a higher priority gets parentheses.
    pub priority: u16,
    /// The name of each variable, by number. One without a name is written as `_G7`.
    pub names: &'a [Box<str>],
    /// Writing stops soon after the text has passed this many bytes.
    pub limit: usize,
}

impl WriteOptions<'_> {
    /// As `write/1`.
    pub const PLAIN: Self = Self { quoted: false, numbervars: true, ..Self::QUOTED };

    /// Text that reads back as the same term: `writeq/1`, but `'$VAR'(1)` stays.
    pub const QUOTED: Self = Self {
        quoted: true,
        ignore_ops: false,
        ignore_braces: false,
        numbervars: false,
        spacing: false,
        max_depth: 0,
        priority: 1200,
        names: &[],
        limit: usize::MAX,
    };
}

impl Syntax {
    pub fn write(&self, term: TermRef<'_>, options: &WriteOptions<'_>) -> String {
        let mut text = String::new();
        self.write_to(&mut text, term, options);
        text
    }

    /// Appends to `out`, whose length counts towards the limit.
    pub fn write_to(&self, out: &mut String, term: TermRef<'_>, options: &WriteOptions<'_>) {
        writer::Writer::new(self, options, out).write(term, options.priority, false);
    }
}

impl fmt::Display for TermRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Syntax::default().write(*self, &WriteOptions::QUOTED))
    }
}

impl fmt::Debug for TermRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_ref(), f)
    }
}

impl fmt::Display for Indicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The usual name needs no writer, and findings list very many.
        let is_plain = self.name.starts_with(|c: char| c.is_ascii_lowercase())
            && self.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_plain && f.width().is_none() && !Syntax::default().roles(&self.name).any() {
            return write!(f, "{}/{}", self.name, self.arity);
        }
        fmt::Display::fmt(&self.to_term(), f)
    }
}

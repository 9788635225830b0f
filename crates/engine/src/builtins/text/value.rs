//! Text as builtins take it and give it: atoms, strings, numbers and lists of characters.

use std::fmt::Write;

use cells_syntax::format_float;

use crate::atoms::{Atom, Atoms};
use crate::machine::{Cell, Machine, Outcome, Stop};
use crate::number::Number;

/// An argument's text, left where it is unless it had to be spelled out.
pub enum Text {
    Atom(Atom),
    String(Cell),
    Spelled(String),
}

impl Text {
    #[inline]
    pub fn get<'a>(&'a self, atoms: &'a Atoms) -> &'a str {
        match self {
            Self::Atom(atom) => atoms.text(*atom),
            Self::String(string) => string.as_string().unwrap_or_default(),
            Self::Spelled(text) => text,
        }
    }

    /// Whether each byte is a character. Atoms and strings know it without a look at their text.
    #[inline]
    pub fn is_ascii(&self, atoms: &Atoms) -> bool {
        match self {
            Self::Atom(atom) => atoms.is_ascii(*atom),
            Self::String(string) => string.is_ascii_string(),
            Self::Spelled(text) => text.is_ascii(),
        }
    }
}

/// What an argument may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// An atom, as the standard has it. SWI-Prolog's dialect takes anything atomic.
    Atom,
    /// An atom, a string or a number.
    Atomic,
    /// An atom, a string, or a list of characters or codes.
    Text,
    Any,
}

/// What a result is.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Atom,
    String,
    Codes,
    Chars,
}

impl Machine {
    /// The text of an atom, a string or a number. `[]` is an atom only in the standard's dialect.
    #[inline]
    pub(super) fn atomic_text(&mut self, term: Cell) -> Option<Text> {
        match term.as_atom() {
            Some(Atom::NIL) if !self.syntax.is_iso() => None,
            Some(atom) => Some(Text::Atom(atom)),
            None if term.as_string().is_some() => Some(Text::String(term)),
            None => term.as_number().map(|number| Text::Spelled(self.spell(&number))),
        }
    }

    fn spell(&mut self, number: &Number) -> String {
        let text = match number {
            Number::Int(value) => return value.to_string(),
            Number::Float(value) => return format_float(*value),
            Number::Big(value) => value.to_string(),
            Number::Rational(value) => format!("{}r{}", value.numerator(), value.denominator()),
        };
        self.charge(text.len());
        text
    }

    /// Appends the text of an atomic term, and says whether the term is one.
    #[inline]
    pub(super) fn append_atomic(&mut self, term: Cell, out: &mut String) -> bool {
        match term.as_int() {
            Some(value) => write!(out, "{value}").is_ok(),
            None => self.atomic_text(term).map(|text| out.push_str(text.get(&self.atoms))).is_some(),
        }
    }

    /// An argument's text, or the error that says why it has none.
    #[inline]
    pub fn text_of(&mut self, term: Cell, takes: Takes) -> Result<Text, Stop> {
        let takes_lists = matches!(takes, Takes::Text | Takes::Any);
        if takes_lists && (term == Cell::NIL || term.as_cons().is_some()) {
            return self.spell_list(term, None).map(Text::Spelled);
        }
        let refused = match takes {
            Takes::Atom => self.syntax.is_iso() && term.as_atom().is_none(),
            Takes::Text => term.is_number(),
            Takes::Atomic | Takes::Any => false,
        };
        let text = if refused { None } else { self.atomic_text(term) };
        text.ok_or_else(|| self.expected(if takes_lists { "text" } else { "atom" }, term))
    }

    /// As [`Self::text_of`], or none for a variable.
    #[inline]
    pub(super) fn text_if_bound(&mut self, term: Cell, takes: Takes) -> Result<Option<Text>, Stop> {
        if term.is_var() { Ok(None) } else { self.text_of(term, takes).map(Some) }
    }

    /// The text of a list of characters or of codes. Only the standard insists on the `expected` one.
    pub(super) fn spell_list(&mut self, list: Cell, expected: Option<Form>) -> Result<String, Stop> {
        let (length, end) = self.skip_list(list);
        if end != Cell::NIL {
            return Err(if end.is_var() {
                self.instantiation_error()
            } else {
                self.type_error("list", list)
            });
        }
        let codes = match (expected, list.as_cons()) {
            (Some(form), _) if self.syntax.is_iso() => form == Form::Codes,
            (_, first) => first.is_some_and(|(head, _)| head.as_atom().is_none()),
        };
        let (mut text, mut rest) = (String::with_capacity(length), list);
        while let Some((item, tail)) = rest.as_cons() {
            match if codes { code_character(item) } else { self.atom_character(item) } {
                Some(c) => text.push(c),
                None if codes => return Err(self.not_a_code(item)),
                None => return Err(self.expected("character", item)),
            }
            rest = tail;
        }
        Ok(text)
    }

    #[inline]
    pub(super) fn atom_character(&self, term: Cell) -> Option<char> {
        self.atoms.text(term.as_atom()?).parse().ok()
    }

    /// A character given as an atom, a string or a code.
    pub(super) fn any_character(&mut self, term: Cell) -> Result<char, Stop> {
        let loosely = || code_character(term).or_else(|| term.as_string()?.parse().ok());
        self.atom_character(term).or_else(loosely).ok_or_else(|| self.expected("character", term))
    }

    pub(super) fn not_a_code(&mut self, term: Cell) -> Stop {
        if self.syntax.is_iso() && !term.is_var() {
            return self.representation_error("character_code");
        }
        self.expected("character_code", term)
    }

    #[inline]
    pub(super) fn character(&mut self, c: char) -> Cell {
        self.atom(c.encode_utf8(&mut [0; 4]))
    }

    pub fn text_term(&mut self, text: &str, form: Form) -> Result<Cell, Stop> {
        self.text_term_with_tail(text, form, Cell::NIL)
    }

    #[inline]
    pub(super) fn text_term_with_tail(&mut self, text: &str, form: Form, tail: Cell) -> Result<Cell, Stop> {
        match form {
            Form::Atom if text == "[]" && self.syntax.is_iso() => Ok(Cell::NIL),
            Form::Atom => self.text_atom(text),
            Form::String => self.string(text),
            Form::Codes | Form::Chars => {
                self.make_room(text.len() * 2)?;
                Ok(text.chars().rev().fold(tail, |rest, c| {
                    let item = if form == Form::Codes { code(c) } else { self.character(c) };
                    self.cons(item, rest)
                }))
            }
        }
    }

    /// Unifies with text in the given form.
    pub fn unify_text(&mut self, term: Cell, text: &str, form: Form) -> Outcome {
        let made = self.text_term(text, form)?;
        Ok(self.unify(term, made))
    }

    /// As [`Self::unify_text`], but an atomic term of any type that has the same text also passes.
    #[inline]
    pub(super) fn match_text(&mut self, term: Cell, text: &str, form: Form) -> Outcome {
        match self.atomic_text(term) {
            Some(given) => {
                self.charge_text(text.len());
                Ok(given.get(&self.atoms) == text)
            }
            None => self.unify_text(term, text, form),
        }
    }

    /// Lends `job` an empty buffer that is not the machine's, so that small jobs allocate nothing.
    #[inline]
    pub(super) fn with_buffer<T>(&mut self, job: impl FnOnce(&mut Self, &mut String) -> T) -> T {
        let mut buffer = std::mem::take(&mut self.text.buffer);
        let result = job(self, &mut buffer);
        if buffer.capacity() <= 4096 {
            buffer.clear();
            self.text.buffer = buffer;
        }
        result
    }

    /// Lends `job` a copy of an argument's text, beside which it may make atoms.
    #[inline]
    pub(super) fn with_text<T>(&mut self, text: &Text, job: impl FnOnce(&mut Self, &str) -> T) -> T {
        self.with_buffer(|m, buffer| {
            buffer.push_str(text.get(&m.atoms));
            m.charge_text(buffer.len());
            job(m, buffer)
        })
    }

    /// Charges for a pass over this many bytes.
    #[inline]
    pub(super) fn charge_text(&mut self, bytes: usize) {
        self.charge_cells(bytes / 8);
    }

    /// The number of characters.
    #[inline]
    pub(super) fn length_of(&mut self, text: &Text) -> usize {
        let bytes = text.get(&self.atoms).len();
        if text.is_ascii(&self.atoms) {
            return bytes;
        }
        self.charge_text(bytes);
        text.get(&self.atoms).chars().count()
    }
}

#[inline]
pub(super) fn code(c: char) -> Cell {
    Cell::int(u32::from(c).into())
}

#[inline]
pub(super) fn code_character(term: Cell) -> Option<char> {
    char::from_u32(term.as_int()?.try_into().ok()?)
}

pub(super) fn count(value: usize) -> Cell {
    Cell::int(value as i64)
}

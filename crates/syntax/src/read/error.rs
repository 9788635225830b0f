//! Where text stands, and what is wrong with it.

use serde::{Deserialize, Serialize};

/// A stretch of text: its bytes, and the line and column at which it starts, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
    pub line: u32,
    pub column: u32,
}

impl Span {
    pub(crate) const START: Self = Self { start: 0, end: 0, line: 1, column: 1 };

    /// The place of the character that starts at byte `start`.
    pub fn at(text: &str, start: usize) -> Self {
        Self::START.then(text, start, start)
    }

    /// A later span of the same text. Counting on from this one keeps a whole file linear.
    pub(crate) fn then(self, text: &str, start: usize, end: usize) -> Self {
        let between = &text[self.start..start];
        let (column, last_line) =
            between.rsplit_once(['\n', '\r']).map_or((self.column, between), |(_, last)| (1, last));
        let ends_alone = |&(at, _): &(usize, &str)| !text[self.start + at..].starts_with("\r\n");
        let lines = between.bytes().filter(|&byte| byte == b'\n').count()
            + between.match_indices('\r').filter(ends_alone).count();
        Self {
            start,
            end,
            line: self.line.saturating_add(lines as u32),
            column: column.saturating_add(last_line.chars().count() as u32),
        }
    }
}

/// Text that is not a term, or a term that is not a clause or directive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct SyntaxError {
    pub line: u32,
    pub column: u32,
    pub message: String,
    /// The offending line, or the part of it around the column.
    pub excerpt: String,
    /// How many characters of the excerpt come before the fault.
    pub caret: u32,
    /// The argument of Prolog's `syntax_error/1`, such as `operator_expected`.
    pub code: Box<str>,
}

impl SyntaxError {
    /// An error at the start of `span` in `text`.
    pub fn new(text: &str, span: Span, code: &str, message: String) -> Self {
        const REACH: usize = 80;
        let (before, after) = text.split_at(span.start);
        let within_line = |c: &char| !matches!(c, '\n' | '\r');
        let before: Vec<char> = before.chars().rev().take(REACH).take_while(within_line).collect();
        let after = after.chars().take(REACH).take_while(within_line);
        let caret = before.len() as u32;
        let excerpt =
            before.into_iter().rev().chain(after).map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { line: span.line, column: span.column, message, excerpt, caret, code: code.into() }
    }
}

/// A fault at a byte offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault {
    pub kind: Kind,
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    OperatorExpected,
    /// An operator of another language, with what to write instead.
    Foreign(&'static str),
    TermExpected,
    Clash,
    BareOperator,
    Unclosed(u8),
    Unopened,
    ListRest,
    NoFinalDot,
    NoEndif,
    Trailing,
    OpenQuote,
    OpenComment,
    ControlInQuotes,
    BadEscape,
    BadCharacter,
    BadNumber,
    FloatOverflow,
    TooManyDigits,
    VariableCall,
    BackQuotes,
    Dict,
    InnerDot,
    TooLarge,
}

impl Kind {
    pub fn at(self, at: usize) -> Fault {
        Fault { kind: self, at }
    }

    /// A closer diagnosis, where `rest` starts with a well-known mistake.
    pub fn before(self, rest: &str) -> Self {
        const CONSTRAINTS: &str =
            "constraints (library(clpfd)) are not supported: use between/3, is/2 and comparisons";
        let symbols = rest.split(|c| !"<=>!&#\\".contains(c)).next().unwrap_or_default();
        match symbols {
            _ if self != Self::OperatorExpected => self,
            "<=" => Self::Foreign("`<=` is not an operator: write `=<`"),
            "!=" | "<>" => {
                Self::Foreign("this is not an operator: write `\\=` for terms, `=\\=` for numbers")
            }
            "&&" => Self::Foreign("`&&` is not an operator: write a comma"),
            "#=" | "#\\=" | "#<" | "#>" | "#=<" | "#>=" => Self::Foreign(CONSTRAINTS),
            _ if rest.starts_with("::") => Self::Foreign(
                "`::` gives a weight only to a clause that is loaded into a cell: here write prob_rule(Head, Weight)",
            ),
            _ if rest.starts_with("ins ") => Self::Foreign(CONSTRAINTS),
            _ => self,
        }
    }

    /// The code, and the message.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::OperatorExpected => (
                "operator_expected",
                "operator expected: is a comma, a final dot or a pair of quotes missing?",
            ),
            Self::Foreign(message) => ("operator_expected", message),
            Self::TermExpected => ("cannot_start_term", "a term is expected here"),
            Self::Clash => ("operator_clash", "operator priorities clash: add parentheses"),
            Self::BareOperator => ("operator_clash", "an operator used as an operand needs parentheses"),
            Self::Unclosed(b'[') => ("unbalanced", "`]` is expected here"),
            Self::Unclosed(b'{') => ("unbalanced", "`}` is expected here"),
            Self::Unclosed(_) => ("unbalanced", "`)` is expected here"),
            Self::Unopened => ("unbalanced", "this bracket closes nothing"),
            Self::ListRest => ("list_rest", "only one term may follow `|` in a list"),
            Self::NoFinalDot => ("end_of_file", "the text ends before the clause's final dot"),
            Self::NoEndif => ("end_of_file", "the text ends before `:- endif`"),
            Self::Trailing => {
                ("end_of_clause_expected", "one term is expected, but more text follows its dot")
            }
            Self::OpenQuote => ("end_of_file_in_quoted", "this quote is never closed"),
            Self::OpenComment => {
                ("end_of_file_in_block_comment", "this comment is never closed (comments nest)")
            }
            Self::ControlInQuotes => ("illegal_character", "a control character in quotes needs an escape"),
            Self::BadEscape => ("undefined_char_escape", "unknown escape: write `\\\\` for a backslash"),
            Self::BadCharacter => ("illegal_character", "this character may stand only between quotes"),
            Self::BadNumber => ("illegal_number", "illegal number"),
            Self::FloatOverflow => ("float_overflow", "this number is too large for a float"),
            Self::TooManyDigits => ("illegal_number", "a number may have at most two million digits"),
            Self::VariableCall => (
                "operator_expected",
                "a name that starts with a capital or `_` is a variable: lower its case, quote it or use call/N",
            ),
            Self::BackQuotes => ("back_quotes", "back quotes are not standard Prolog"),
            Self::Dict => (
                "dict",
                "a dict is written tag{key: Value, ...}, with each key once, and is not standard Prolog",
            ),
            Self::InnerDot => {
                ("dict", "a final dot needs a space after it, and an atom with a dot needs quotes")
            }
            Self::TooLarge => ("term_too_large", "a term may have at most 256 MiB of text"),
        }
    }
}

//! Prolog terms, their reader and writer, and the table of builtins.

pub mod builtins;
pub mod chars;
pub mod dcg;
mod dialect;
pub mod dicts;
pub mod errors;
mod indicator;
mod message;
mod operators;
mod order;
mod program;
mod read;
mod term;
mod write;

pub use dashu_int::IBig;
pub use dashu_ratio::RBig;
pub use dialect::{Dialect, Quotes, Syntax};
pub use indicator::{Indicator, Properties};
pub use message::error_message;
pub use operators::{Operator, Specifier};
pub use order::compare;
pub use program::{
    Entry, Item, Program, clause_parts, declarations, is_known_library, library_operators,
    names_known_libraries, prepare_clause,
};
pub use read::{Number, Parsed, Reader, Sentence, Span, SyntaxError, Variables, parse};
pub use term::{Args, AsTerm, Builder, Malformed, Subterms, Term, TermRef, View};
pub use write::{WriteOptions, format_float, name_variables, variable_name};

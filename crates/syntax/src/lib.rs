//! Prolog terms, their reader and writer, and the table of builtins.

pub mod chars;
mod dialect;
pub mod errors;
mod indicator;
mod message;
mod operators;
mod order;
mod read;
mod term;
mod write;

pub use dashu_int::IBig;
pub use dashu_ratio::RBig;
pub use indicator::{Indicator, Properties};
pub use term::{Args, AsTerm, Builder, Malformed, Subterms, Term, TermRef, View};
pub use dialect::{Dialect, Quotes, Syntax};
pub use message::error_message;
pub use operators::{Operator, Specifier};
pub use order::compare;
pub use read::{Number, Parsed, Reader, Sentence, Span, SyntaxError, Variables, parse};
pub use write::{WriteOptions, format_float, name_variables, variable_name};

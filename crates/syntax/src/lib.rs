//! Prolog terms, their reader and writer, and the table of builtins.

mod indicator;
mod term;

pub use dashu_int::IBig;
pub use dashu_ratio::RBig;
pub use indicator::{Indicator, Properties};
pub use term::{Args, AsTerm, Builder, Malformed, Subterms, Term, TermRef, View};

//! Why a function has no value.

use cells_syntax::Term;

use super::Number;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Type(&'static str, Number),
    Domain(&'static str, Number),
    ZeroDivisor,
    Undefined,
    FloatOverflow,
    RationalOverflow,
    /// The result, or the work to find it, is past what the context allows.
    TooLarge,
}

impl Fault {
    /// The formal part of the ISO error.
    pub fn to_term(&self) -> Term {
        let evaluation = |cause| Term::compound("evaluation_error", [Term::atom(cause)]);
        match self {
            Self::Type(expected, culprit) => about("type_error", expected, culprit),
            Self::Domain(expected, culprit) => about("domain_error", expected, culprit),
            Self::ZeroDivisor => evaluation("zero_divisor"),
            Self::Undefined => evaluation("undefined"),
            Self::FloatOverflow => evaluation("float_overflow"),
            Self::RationalOverflow => evaluation("rational_overflow"),
            Self::TooLarge => Term::compound("resource_error", [Term::atom("memory")]),
        }
    }
}

fn about(kind: &str, expected: &str, culprit: &Number) -> Term {
    Term::build(|out| {
        out.compound(kind, 2);
        out.atom(expected);
        match culprit {
            Number::Int(value) => out.int(*value),
            Number::Big(value) => out.big(value),
            Number::Rational(value) => out.rational(value),
            Number::Float(value) => out.float(*value),
        }
    })
}

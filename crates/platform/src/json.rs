//! The one mapping between terms and JSON.

use cells_gateway::{Code, Error, Result};
use cells_syntax::{Builder, Syntax, Term, TermRef, View, WriteOptions};
use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::{Map, Number, Value};

/// Lists that nest deeper are given as Prolog text, because JSON parsers limit nesting.
const DEEPEST: u8 = 32;

/// The ground term that a JSON value stands for. A string is an atom, and is never parsed.
pub fn to_term(value: &Value) -> Result<Term> {
    let mut term = Builder::default();
    build(value, &mut term, |_| Ok(None))?;
    Ok(term.finish())
}

/// As [`to_term`], but `variable` may claim an object, by giving the number of the variable that it is.
pub(crate) fn build(
    value: &Value,
    term: &mut Builder,
    mut variable: impl FnMut(&Map<String, Value>) -> Result<Option<u32>>,
) -> Result<()> {
    enum Step<'a> {
        Value(&'a Value),
        Items(&'a [Value]),
        Pairs(std::vec::IntoIter<(&'a String, &'a Value)>),
    }
    let mut steps = vec![Step::Value(value)];
    while let Some(step) = steps.pop() {
        match step {
            Step::Value(Value::Null) => term.atom("null"),
            Step::Value(Value::Bool(truth)) => term.atom(if *truth { "true" } else { "false" }),
            Step::Value(Value::String(text)) => term.atom(text),
            Step::Value(Value::Number(value)) => number(value, term)?,
            Step::Value(Value::Array(items)) => steps.push(Step::Items(items)),
            Step::Value(Value::Object(fields)) => match variable(fields)? {
                Some(number) => term.var(number),
                None => {
                    let mut pairs: Vec<_> = fields.iter().collect();
                    pairs.sort_unstable_by_key(|&(key, _)| key);
                    steps.push(Step::Pairs(pairs.into_iter()));
                }
            },
            Step::Items([]) => term.nil(),
            Step::Items([first, rest @ ..]) => {
                term.cons();
                steps.extend([Step::Items(rest), Step::Value(first)]);
            }
            Step::Pairs(mut pairs) => match pairs.next() {
                None => term.nil(),
                Some((key, value)) => {
                    term.cons();
                    term.compound("-", 2);
                    term.atom(key);
                    steps.extend([Step::Pairs(pairs), Step::Value(value)]);
                }
            },
        }
    }
    Ok(())
}

fn number(value: &Number, term: &mut Builder) -> Result<()> {
    if let Some(small) = value.as_i64() {
        term.int(small);
    } else if !value.as_str().contains(['.', 'e', 'E']) {
        // The reader bounds the digits, whose conversion takes more than linear time.
        let too_long = || Error::new(Code::InvalidArgument, "a number has too many digits");
        Syntax::default().read_number(value.as_str(), false).ok_or_else(too_long)?.build(term);
    } else {
        let too_large = || Error::new(Code::InvalidArgument, format!("{value} is too large for a float"));
        term.float(value.as_f64().ok_or_else(too_large)?);
    }
    Ok(())
}

/// A term that serialises as JSON, with no value built in between.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    term: TermRef<'a>,
    syntax: &'a Syntax,
    depth: u8,
}

impl<'a> Json<'a> {
    /// `syntax` has the operators with which to write a term that JSON has no form for.
    pub fn new(term: TermRef<'a>, syntax: &'a Syntax) -> Self {
        Self { term, syntax, depth: 0 }
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self.term.view() {
            View::Atom("true") => out.serialize_bool(true),
            View::Atom("false") => out.serialize_bool(false),
            View::Atom("null") => out.serialize_unit(),
            View::Atom(text) | View::String(text) => out.serialize_str(text),
            View::Int(value) => out.serialize_i64(value),
            View::Big(value) => value.to_string().parse::<Number>().map_err(S::Error::custom)?.serialize(out),
            View::Float(value) if value.is_finite() => out.serialize_f64(value),
            View::Nil => out.collect_seq([(); 0]),
            View::Cons(..)
                if self.depth < DEEPEST
                    && let Some(items) = self.term.list_items() =>
            {
                out.collect_seq(items.into_iter().map(|term| Self { term, depth: self.depth + 1, ..*self }))
            }
            _ => out.serialize_str(&self.syntax.write(self.term, &WriteOptions::QUOTED)),
        }
    }
}

//! A served rule's contract: from a request's JSON to a goal, and from an answer to JSON.

use std::collections::HashSet;
use std::fmt;

use cells_cell::{Prolog, syntax_at};
use cells_gateway::{Code, Error, Result, arguments, to_json};
use cells_store::View;
use cells_syntax::{Indicator, Syntax, Term, TermRef};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::json::{Json, to_term};
use crate::typed;

const MOST_ARGUMENTS: usize = 255;
const DEEPEST: usize = 32;
const MOST_FACTS: usize = 10_000;
pub const FACTS: &str = "facts";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    Atom,
    String,
    #[serde(alias = "int")]
    Integer,
    #[serde(alias = "float")]
    Number,
    #[serde(alias = "bool")]
    Boolean,
    List,
    Object,
    #[serde(alias = "term")]
    Any,
}

impl Type {
    /// What JSON Schema calls it.
    pub fn in_json(self) -> Option<&'static str> {
        Some(match self {
            Self::Atom | Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::List => "array",
            Self::Object => "object",
            Self::Any => return None,
        })
    }

    fn fits(self, value: &Value) -> bool {
        match self {
            Self::Atom | Self::String => value.is_string(),
            Self::Integer => value.as_number().is_some_and(|it| !it.as_str().contains(['.', 'e', 'E'])),
            Self::Number => value.is_number(),
            Self::Boolean => value.is_boolean(),
            Self::List => value.is_array(),
            Self::Object => value.is_object(),
            Self::Any => true,
        }
    }

    /// The value that a form or a query string means by a text.
    fn read(self, text: String) -> Value {
        match (self, text.as_str()) {
            (Self::Atom | Self::String, _) => text.into(),
            // What a browser sends for a ticked box.
            (Self::Boolean, "on") => true.into(),
            _ => serde_json::from_str(&text).unwrap_or(text.into()),
        }
    }

    fn write(self, term: TermRef<'_>, syntax: &Syntax) -> Option<Value> {
        let value = match (self, term.as_atom()) {
            (Self::Atom | Self::String, Some(text)) => text.into(),
            (Self::Object, _) => object(&term.list_items()?, syntax, 0)?,
            (Self::List, _) => term.list_items()?.into_iter().map(|it| nested(it, syntax, 1)).collect(),
            _ => to_json(&Json::new(term, syntax)),
        };
        (self == Self::Any || (term.as_var().is_none() && self.fits(&value))).then_some(value)
    }
}

/// The object that a list of `Key-Value` pairs stands for. There is none where a key repeats, which would lose a pair.
fn object(items: &[TermRef<'_>], syntax: &Syntax, depth: usize) -> Option<Value> {
    let (mut keys, mut pairs) = (HashSet::new(), Vec::new());
    for item in items {
        let [key, value] = item.matches("-")?;
        pairs.push((key.as_atom().filter(|key| keys.insert(*key))?, value));
    }
    Some(pairs.into_iter().map(|(key, value)| (key, nested(value, syntax, depth + 1))).collect())
}

/// A value within a list or an object, where pairs are an object again.
fn nested(term: TermRef<'_>, syntax: &Syntax, depth: usize) -> Value {
    let Some(items) = term.list_items().filter(|items| !items.is_empty() && depth < DEEPEST) else {
        return to_json(&Json::new(term, syntax));
    };
    object(&items, syntax, depth)
        .unwrap_or_else(|| items.iter().map(|it| nested(*it, syntax, depth + 1)).collect())
}

/// How a request's inputs came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sent {
    Json,
    /// As text, by a verb that only reads.
    Query,
    Form,
}

impl Sent {
    pub fn new(as_text: bool, only_reads: bool) -> Self {
        match (as_text, only_reads) {
            (false, _) => Self::Json,
            (true, true) => Self::Query,
            (true, false) => Self::Form,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    pub kind: Type,
    pub is_input: bool,
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, kind) = (if self.is_input { '+' } else { '-' }, json!(self.kind));
        write!(f, "{sign}{}:{}", self.name, kind.as_str().unwrap_or_default())
    }
}

impl Argument {
    fn parse(item: &str) -> Result<Self, String> {
        let rest = item.strip_prefix(['+', '-']).ok_or("starts with neither + nor -")?;
        let (name, kind) = rest.split_once(':').map_or((rest, "any"), |(name, kind)| (name, kind.trim()));
        let name = name.trim();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_plain) {
            return Err("needs a name of letters, digits and _, which starts with a letter".into());
        }
        let kind = Type::deserialize(json!(kind)).map_err(|cause| format!("has a bad type: {cause}"))?;
        Ok(Self { name: name.into(), kind, is_input: item.starts_with('+') })
    }

    fn take(&self, inputs: &mut Map<String, Value>, sent: Sent) -> Result<Term> {
        let Self { name, kind, .. } = self;
        let value = match inputs.shift_remove(name) {
            // A browser sends nothing for a box that is not ticked.
            None if sent == Sent::Form && *kind == Type::Boolean => false.into(),
            None => return Err(bad_input(name, format!("`{name}` is missing"))),
            Some(Value::String(text)) if sent != Sent::Json => kind.read(text),
            Some(value) => value,
        };
        match value {
            Value::String(text) if *kind == Type::String => Ok(Term::string(&text)),
            _ if kind.fits(&value) => {
                to_term(&value).map_err(|cause| bad_input(name, format!("`{name}`: {cause}")))
            }
            _ => Err(bad_input(
                name,
                format!("`{name}` must be of type {}", kind.in_json().unwrap_or_default()),
            )),
        }
    }
}

pub fn bad_input(field: &str, message: String) -> Error {
    Error::new(Code::InvalidArgument, message).with("field", field)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contract {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// The predicates of which a request may carry facts.
    pub facts: Vec<Indicator>,
}

impl Contract {
    pub fn new(rule: &str, modes: &str, facts: &[String]) -> Result<Self> {
        let mut arguments: Vec<Argument> = Vec::new();
        for item in modes.split(',').map(str::trim).filter(|_| !modes.trim().is_empty()) {
            let fault = |cause| {
                Error::bad_parameter("modes", format!("the mode `{item}` {cause}"))
                    .hint("as in \"+item:atom, -total:number\"")
            };
            let argument = Argument::parse(item).map_err(fault)?;
            if arguments.iter().any(|other| other.name == argument.name) {
                return Err(fault("repeats a name".into()));
            } else if argument.is_input && argument.name == FACTS && !facts.is_empty() {
                return Err(fault("has the name under which a request carries its facts".into()));
            } else if arguments.len() == MOST_ARGUMENTS {
                return Err(fault(format!("is past the {MOST_ARGUMENTS} that a contract may have")));
            }
            arguments.push(argument);
        }
        let name = match indicator(rule) {
            Some(rule) if rule.arity as usize == arguments.len() => rule.name.to_string(),
            Some(rule) => {
                return Err(Error::bad_parameter(
                    "modes",
                    format!("{rule} needs one mode for each argument"),
                ));
            }
            None => rule.into(),
        };
        let listed = |text: &String| {
            // A term with one of these names would be a rule or a directive.
            let is_fact = |it: &Indicator| !matches!(&*it.name, ":-" | "?-" | "-->" | "=>" | "==>");
            indicator(text).filter(is_fact).ok_or_else(|| {
                Error::bad_parameter(FACTS, format!("`{text}` is not the Name/Arity of any fact"))
            })
        };
        Ok(Self { name, arguments, facts: facts.iter().map(listed).collect::<Result<_>>()? })
    }

    pub fn rule(&self) -> Indicator {
        Indicator::new(&self.name, self.arguments.len() as u32)
    }

    /// A call of the rule with nothing bound.
    pub fn head(&self) -> Term {
        Term::build(|out| {
            out.callable(&self.name, self.arguments.len());
            (0..self.arguments.len() as u32).for_each(|number| out.var(number));
        })
    }

    pub fn side(&self, inputs: bool) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(move |argument| argument.is_input == inputs)
    }

    /// The goal that a request asks, and the facts that it carries.
    pub fn request(
        &self,
        view: &View,
        mut inputs: Map<String, Value>,
        sent: Sent,
    ) -> Result<(Prolog, Vec<Term>)> {
        let known: Vec<&str> = self.side(true).map(|input| input.name.as_str()).collect();
        if let Some(name) = inputs.keys().find(|name| *name != FACTS && !known.contains(&name.as_str())) {
            let unknown = arguments::unknown_parameter("this endpoint", name, &known);
            return Err(
                bad_input(name, unknown.message.clone()).hint(unknown.hint.clone().unwrap_or_default())
            );
        }
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for argument in &self.arguments {
            values.push(if argument.is_input {
                argument.take(&mut inputs, sent)?
            } else {
                let (first, rest) = argument.name.split_at(1);
                names.push((first.to_uppercase() + rest).into());
                Term::var(names.len() as u32 - 1)
            });
        }
        let goal = Term::build(|out| {
            out.callable(&self.name, values.len());
            values.iter().for_each(|value| out.term(value.as_ref()));
        });
        let facts = match inputs.shift_remove(FACTS) {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(items)) if items.len() <= MOST_FACTS => self.carried(view, items)?,
            Some(_) => {
                return Err(bad_input(FACTS, format!("`{FACTS}` must be an array of at most {MOST_FACTS}")));
            }
        };
        Ok((Prolog::Term(goal, names), facts))
    }

    fn carried(&self, view: &View, items: Vec<Value>) -> Result<Vec<Term>> {
        let (syntax, mut facts) = (syntax_at(view)?, Vec::new());
        for (index, item) in items.into_iter().enumerate() {
            let field = format!("{FACTS}[{index}]");
            let fault = |cause: &dyn fmt::Display| bad_input(&field, format!("`{field}`: {cause}"));
            let terms = match item {
                Value::String(text) => vec![syntax.read(&text).map_err(|error| fault(&error.message))?.term],
                Value::Object(object) => {
                    typed::facts(&object, &field).map_err(|error| error.with("field", &*field))?
                }
                _ => return Err(fault(&"a fact is Prolog text, or an object with a `type`")),
            };
            for term in terms {
                if !term.as_ref().indicator().is_some_and(|predicate| self.facts.contains(&predicate)) {
                    let listed: Vec<String> = self.facts.iter().map(ToString::to_string).collect();
                    return Err(fault(&format_args!(
                        "a request may carry only facts of [{}]",
                        listed.join(", ")
                    )));
                } else if !term.as_ref().is_ground() {
                    return Err(fault(&"a fact cannot have a variable"));
                }
                facts.push(term);
            }
        }
        Ok(facts)
    }

    /// One answer's outputs.
    pub fn row(&self, answer: &Term, syntax: &Syntax) -> Result<Value> {
        let field = |(output, value): (&Argument, TermRef<'_>)| match output.kind.write(value, syntax) {
            Some(value) => Ok((output.name.clone(), value)),
            None => {
                Err(Error::new(Code::ContractBroken, format!("{} did not keep to {output}", self.rule()))
                    .with("field", output.name.clone()))
            }
        };
        self.side(false).zip(answer.as_ref().args()).map(field).collect::<Result<_>>().map(Value::Object)
    }
}

fn indicator(text: &str) -> Option<Indicator> {
    let (name, arity) = text.trim().rsplit_once('/')?;
    Some(Indicator::new(name, arity.parse::<u8>().ok()?.into())).filter(|_| !name.is_empty())
}

//! Typed facts in JSON, and the patterns that find them.

use std::collections::HashMap;

use cells_cell::Prolog;
use cells_gateway::arguments::unknown_parameter;
use cells_gateway::{Error, Result};
use cells_syntax::builtins::{self, Builtin, Effect};
use cells_syntax::{Builder, Indicator, Term};
use serde_json::{Map, Value};

use crate::json;

type Object = Map<String, Value>;

/// A typed fact's predicate, which is also its `type`, and the field for each argument.
struct Kind {
    name: &'static str,
    fields: &'static [&'static str],
}

const KINDS: [Kind; 5] = [
    Kind { name: "entity", fields: &["name"] },
    Kind { name: "attribute", fields: &["entity", "attribute", "value"] },
    Kind { name: "relation", fields: &["subject", "relation", "object"] },
    Kind { name: "metric", fields: &["entity", "metric", "value"] },
    Kind { name: "tag", fields: &["entity", "tag"] },
];

/// The most patterns that one query joins.
const MOST_PATTERNS: usize = 256;

fn invalid(place: &str, message: impl std::fmt::Display) -> Error {
    Error::bad_parameter(place, format!("{place}: {message}"))
}

impl Kind {
    /// The kind that `type` names, or without it the only one that has all the object's fields.
    fn of(object: &Object, place: &str) -> Result<&'static Self> {
        let fits = |kind: &&Self| match object.get("type") {
            Some(name) => name == kind.name,
            None => object.keys().all(|field| kind.allowed().any(|allowed| allowed == field)),
        };
        let mut kinds = KINDS.iter().filter(fits);
        let (Some(kind), None) = (kinds.next(), kinds.next()) else {
            let forms = KINDS.map(|kind| format!("{} ({})", kind.name, kind.fields.join(", ")));
            let error = invalid(place, "`type` must be entity, attribute, relation, metric or tag");
            return Err(
                error.hint(format!("their fields are {}; other facts are Prolog text", forms.join(", ")))
            );
        };
        match object.keys().find(|field| kind.allowed().all(|allowed| allowed != *field)) {
            Some(field) => Err(unknown_parameter(place, field, &kind.allowed().collect::<Vec<_>>())),
            None => Ok(kind),
        }
    }

    fn allowed(&self) -> impl Iterator<Item = &'static str> {
        let attributes = (self.name == "entity").then_some("attributes");
        ["type"].into_iter().chain(self.fields.iter().copied()).chain(attributes)
    }
}

/// The facts that an object stands for: itself, and one more for each of an entity's `attributes`.
fn expand(
    object: &Object,
    place: &str,
    mut argument: impl FnMut(&str, Option<&Value>) -> Result<Term>,
) -> Result<Vec<Term>> {
    let kind = Kind::of(object, place)?;
    let arguments: Vec<Term> =
        kind.fields.iter().map(|&field| argument(field, object.get(field))).collect::<Result<_>>()?;
    let mut facts = vec![Term::compound(kind.name, &arguments)];
    match object.get("attributes") {
        Some(Value::Object(attributes)) => {
            for (name, value) in attributes {
                let value = argument(name, Some(value))?;
                facts.push(Term::compound("attribute", [&arguments[0], &Term::atom(name), &value]));
            }
        }
        None | Some(Value::Null) => {}
        Some(Value::Array(items)) if items.is_empty() => {}
        Some(_) => return Err(invalid(place, "`attributes` must be an object of names and values")),
    }
    Ok(facts)
}

/// The clauses that a list of Prolog texts and typed objects stands for.
pub(crate) fn clauses(parameter: &str, items: Vec<Value>) -> Result<Vec<Prolog>> {
    let mut clauses = Vec::with_capacity(items.len());
    for (index, item) in items.into_iter().enumerate() {
        let place = || format!("{parameter}[{index}]");
        match item {
            Value::String(text) => clauses.push(Prolog::Text(text)),
            Value::Object(object) => clauses.extend(facts(&object, &place())?.into_iter().map(Prolog::from)),
            _ => return Err(invalid(&place(), "a fact is Prolog text, or an object with a `type`")),
        }
    }
    Ok(clauses)
}

/// Whether an object says that it is a typed fact.
pub(crate) fn is_typed(object: &Object) -> bool {
    KINDS.iter().any(|kind| object.get("type").is_some_and(|name| name == kind.name))
}

pub(crate) fn facts(object: &Object, place: &str) -> Result<Vec<Term>> {
    let is_metric = Kind::of(object, place)?.name == "metric";
    expand(object, place, |field, value| match value {
        None => Err(invalid(place, format_args!("`{field}` is missing"))),
        Some(value) if is_metric && field == "value" && !value.is_number() => {
            Err(invalid(place, "a metric's `value` must be a number")
                .hint("store other values as an attribute"))
        }
        Some(value) => json::to_term(value),
    })
}

/// The goal that joins the patterns on their shared variables.
pub(crate) fn goal(patterns: &[Object]) -> Result<Prolog> {
    if !(1..=MOST_PATTERNS).contains(&patterns.len()) {
        return Err(invalid("patterns", format_args!("give from 1 to {MOST_PATTERNS} patterns")));
    }
    let mut variables = Variables::default();
    let mut goals = Vec::new();
    for (index, pattern) in patterns.iter().enumerate() {
        let place = format!("patterns[{index}]");
        let facts = expand(pattern, &place, |field, value| match value {
            Some(value) => variables.term(value, &place),
            None => Ok(Term::var(variables.for_missing(field))),
        })?;
        goals.extend(facts.into_iter().map(either_form));
    }
    let goal = Term::build(|goal| {
        for (index, part) in goals.iter().enumerate() {
            if index + 1 < goals.len() {
                goal.compound(",", 2);
            }
            goal.term(part.as_ref());
        }
    });
    Ok(Prolog::Term(goal, variables.into_names()))
}

/// A named relation also holds where the cell's own predicate `Name/2` does.
fn either_form(fact: Term) -> Term {
    let Some([subject, relation, object]) = fact.as_ref().matches("relation") else { return fact };
    let definable =
        |name: &&str| builtins::forbidden(name).is_none() && builtins::find(name, 2).is_none_or(is_ordinary);
    let Some(name) = relation.as_atom().filter(definable).filter(|name| !matches!(*name, ":" | "[|]")) else {
        return fact;
    };
    let and = |first, second| Term::compound(",", [first, second]);
    let defined = Term::compound("current_predicate", [Indicator::new(name, 2).to_term()]);
    let only_there = and(Term::compound(name, [subject, object]), Term::compound("\\+", [&fact]));
    Term::compound(";", [&fact, &and(defined, only_there)])
}

/// Whether a cell may have its own predicate in place of this builtin, and naming it in a goal is harmless.
fn is_ordinary(builtin: &Builtin) -> bool {
    !builtin.protected && builtin.meta.is_empty() && builtin.effect == Effect::Pure
}

#[derive(Default)]
struct Variables {
    /// By number. One that stands for a missing field has only a proposal, until all others are known.
    names: Vec<Name>,
    numbers: HashMap<String, u32>,
}

enum Name {
    Given(String),
    Proposed(String),
}

impl Variables {
    fn term(&mut self, value: &Value, place: &str) -> Result<Term> {
        let mut term = Builder::default();
        json::build(value, &mut term, |object| match object.get("var") {
            Some(Value::String(name)) if object.len() == 1 && !name.is_empty() => Ok(Some(self.named(name))),
            Some(_) if object.len() == 1 => Err(invalid(place, r#"a variable is written {"var": "X"}"#)),
            _ => Ok(None),
        })?;
        Ok(term.finish())
    }

    fn named(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name).filter(|_| name != "_") {
            return number;
        }
        let number = self.add(Name::Given(name.into()));
        self.numbers.insert(name.into(), number);
        number
    }

    fn for_missing(&mut self, field: &str) -> u32 {
        self.add(Name::Proposed(field[..1].to_uppercase() + &field[1..]))
    }

    fn add(&mut self, name: Name) -> u32 {
        self.names.push(name);
        self.names.len() as u32 - 1
    }

    /// A missing field joins with nothing, so a second `subject` is `Subject2`.
    fn into_names(mut self) -> Vec<Box<str>> {
        let settle = |(number, name)| match name {
            Name::Given(name) => name.into(),
            Name::Proposed(stem) => {
                let (mut name, mut suffix) = (stem.clone(), 1);
                while self.numbers.contains_key(&name) {
                    suffix += 1;
                    name = format!("{stem}{suffix}");
                }
                self.numbers.insert(name.clone(), number);
                name.into()
            }
        };
        (0..).zip(self.names).map(settle).collect()
    }
}

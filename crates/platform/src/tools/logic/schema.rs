//! The tools that declare what must stay true of a cell, and check it.

use std::num::NonZeroUsize;

use cells_cell::{self as cell, Added, Committed, Declaration, Prolog, Target};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ExpectedRevision, Namespace, Ttl, exactly_one};
use crate::{Call, Services};

/// Describe a predicate and name its arguments, or give it a key. With a key, a new fact supersedes the one that
/// has the same values in those arguments.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Declare {
    pub namespace: Namespace,
    /// Such as "plan/2".
    pub predicate: Option<String>,
    /// A name for each argument, such as ["customer", "tier"].
    pub arguments: Vec<String>,
    /// What a fact of it means.
    pub description: Option<String>,
    /// The arguments that determine the rest, counted from 1, such as [1].
    pub key: Vec<NonZeroUsize>,
    /// In place of predicate: an attribute, a metric or a relation that has one value for each entity.
    pub single_valued: Option<String>,
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Declare {
    const ABOUT: About =
        About::new("logic.declare", "Describe a predicate, or give it a key", Effect::Adds).optional();
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        let invalid = |message: String| Err(Error::new(Code::InvalidArgument, message));
        let is_described = self.description.is_some() || !self.arguments.is_empty();
        let predicate = match (self.predicate, self.single_valued) {
            (None, Some(name)) if !is_described && self.key.is_empty() => {
                return cell.declare(&[Declaration::SingleValued(name)]);
            }
            (Some(_), None) if !is_described && self.key.is_empty() => {
                return invalid("give `arguments`, `description` or `key`".into());
            }
            (Some(predicate), None) => cell.predicate_named(&predicate)?,
            _ => {
                return Err(exactly_one(
                    Self::ABOUT.name,
                    "`predicate`, with what to declare, and `single_valued`",
                ));
            }
        };
        if ![0, predicate.arity as usize].contains(&self.arguments.len()) {
            return invalid(format!("{predicate} needs {} names in `arguments`", predicate.arity));
        }
        let key = (!self.key.is_empty())
            .then(|| Declaration::Key(predicate.clone(), self.key.iter().map(|it| it.get()).collect()));
        let known = cell.described()?.remove(&predicate).unwrap_or_default();
        let description = is_described.then(|| Declaration::Description {
            predicate,
            arguments: if self.arguments.is_empty() { known.arguments } else { self.arguments },
            text: self.description.unwrap_or(known.description),
        });
        cell.declare(&key.into_iter().chain(description).collect::<Vec<_>>())
    }
}

/// Run every key and integrity rule over the whole cell, and list what breaks them. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    pub namespace: Namespace,
}

impl Tool<Services> for Check {
    const ABOUT: About = About::new("logic.check", "Run the integrity rules", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let Committed { outcome: all, revision } = self.namespace.cell(call)?.violations()?;
        let shown = call.budget.page(&Value::Null, all.iter());
        Ok(json!({
            "consistent": all.is_empty(),
            "violation_count": all.len(),
            "violations": all[..shown],
            "complete": shown == all.len(),
            "revision": revision,
        }))
    }
}

/// Put a new fact or rule in the place of an old one, in one commit. It fails if the old one is not there.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    #[serde(default)]
    pub namespace: Namespace,
    /// The old clause, or a pattern that matches only it, such as "plan(dana, _)".
    pub old: Option<String>,
    /// In place of old: the handle of the clause.
    pub handle: Option<String>,
    /// The new fact or rule.
    pub new: String,
    /// Where the new one comes from.
    pub source: Option<String>,
    #[serde(default)]
    pub ttl: Ttl,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Update {
    const ABOUT: About = About::new("logic.update", "Replace a fact or a rule", Effect::Changes).optional();
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let target = match (self.old, self.handle) {
            (Some(old), None) => Target::Pattern(Prolog::Text(old)),
            (None, Some(handle)) => Target::Handle(handle),
            _ => return Err(exactly_one(Self::ABOUT.name, "`old` and `handle`")),
        };
        let (clauses, ttl) = (vec![Prolog::Text(self.new)], self.ttl.duration());
        let new = cell::Assert { clauses, source: self.source, ttl, ..Default::default() };
        self.namespace.cell_at(call, self.expected_revision)?.update(&target, &new)
    }
}

//! The tools that add to a cell and take from it.

use cells_cell::{self as cell, Added, Committed, Forgotten, Merge, Supersede};
use cells_gateway::{About, Effect, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::words::untranslated;
use super::{Clauses, ExpectedRevision, Namespace, Translated, Ttl, exactly_one};
use crate::{Call, Services, typed};

/// Store facts durably. A fact that is already known is not stored twice. Use the predicates that
/// logic_reflect shows before inventing new ones. A new value replaces an old one only with replace or a key.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Assert {
    #[serde(default)]
    pub namespace: Namespace,
    /// Prolog facts, such as "depends_on(api, auth)" or "lives_in('Dana Ortiz', 'New York')": quote names that
    /// have capitals or spaces. Or objects, which need no quoting: {type:"entity", name, attributes?},
    /// {type:"attribute", entity, attribute, value}, {type:"relation", subject, relation, object},
    /// {type:"metric", entity, metric, value}, {type:"tag", entity, tag}. They become entity/1, attribute/3,
    /// relation/3, metric/3 and tag/2, with the arguments in that order.
    #[schemars(with = "Clauses")]
    pub facts: Vec<Value>,
    /// Where they come from, such as "ticket-42". logic_forget can withdraw a whole source.
    pub source: Option<String>,
    #[serde(default)]
    pub ttl: Ttl,
    /// Supersede the earlier values of the same attributes and metrics.
    #[serde(default)]
    pub replace: bool,
    /// Supersede the facts that agree with these in some arguments, such as [1] for the first. [] is no key.
    pub key: Option<Vec<usize>>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Assert {
    pub(super) fn into_request(self) -> Result<cell::Assert> {
        // Some models fill in every parameter, and an empty key would supersede a whole predicate.
        let key = self.key.filter(|key| !key.is_empty());
        let supersede = Supersede { attributes: self.replace, key, last_wins: false };
        Ok(cell::Assert {
            clauses: typed::clauses("facts", self.facts)?,
            source: self.source,
            ttl: self.ttl.duration(),
            supersede,
        })
    }
}

impl Tool<Services> for Assert {
    const ABOUT: About = About::new("logic.assert", "Store facts", Effect::Adds).by_commit();
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.assert(&self.into_request()?)
    }
}

/// Store Prolog rules durably, so that later queries derive from them. Each rule is checked first, and one bad
/// clause stores nothing. Recursion over facts ends even on cyclic data. Read the warnings in the reply.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Constrain {
    #[serde(default)]
    pub namespace: Namespace,
    /// Rules and declarations, each ending in a dot: "affects(A, B) :- depends_on(B, A). affects(A, C) :-
    /// affects(A, B), depends_on(C, B)." Declare a predicate that has no facts yet with ":- dynamic name/2."
    /// A write that would make a rule for integrity_violation(Reason) hold is refused. "single_valued(plan/2, [1])."
    /// makes the first argument a key, so that a new value supersedes the old.
    pub prolog: Option<String>,
    /// In place of prolog: a rule in words, if the operator has set a language model. The reply's `prolog` is
    /// what was stored.
    pub rule: Option<String>,
    /// Where they come from. logic_forget can withdraw a whole source.
    pub source: Option<String>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Constrain {
    pub(super) fn into_request(self, tool: &str) -> Result<cell::Text> {
        let text = match (self.prolog, self.rule) {
            (Some(text), None) => text,
            (None, Some(_)) => return Err(untranslated(tool, "rule")),
            _ => return Err(exactly_one(tool, "`prolog` and `rule`")),
        };
        Ok(cell::Text { text, source: self.source, merge: Merge::Distinct, ..Default::default() })
    }
}

#[derive(Debug, Serialize)]
pub struct Constrained {
    #[serde(flatten)]
    pub translated: Option<Translated>,
    #[serde(flatten)]
    pub added: Committed<Added>,
}

impl Tool<Services> for Constrain {
    const ABOUT: About = About::new("logic.constrain", "Store rules", Effect::Adds).by_commit();
    type Output = Constrained;

    fn run(mut self, call: &Call) -> Result<Constrained> {
        if let Some(rule) = self.rule.take_if(|_| self.prolog.is_none()) {
            return self.run_words(call, &rule);
        }
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        let added = cell.load(&[self.into_request(Self::ABOUT.name)?], &|_| ())?;
        Ok(Constrained { translated: None, added })
    }
}

/// Remove every fact, rule and declaration of one cell. Its history stays, and no other cell is touched.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clear {
    pub namespace: Namespace,
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Clear {
    const ABOUT: About = About::new("logic.clear", "Empty a cell", Effect::Removes);
    type Output = Committed<Forgotten>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.clear()
    }
}

/// Destroy one cell with all its history. This cannot be undone.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Destroy {
    pub namespace: Namespace,
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
pub struct Destroyed {
    /// Whether there was such a cell.
    pub dropped: bool,
}

impl Tool<Services> for Destroy {
    const ABOUT: About = About::new("logic.drop", "Destroy a cell", Effect::Removes);
    type Output = Committed<Destroyed>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let dropped = self.namespace.cell_at(call, self.expected_revision)?.destroy()?;
        Ok(Committed { outcome: Destroyed { dropped }, revision: 0 })
    }
}

//! The tools that add to a cell and take from it.

use cells_cell::{self as cell, Added, Committed, Forgotten, Merge, Prolog, Selection};
use cells_gateway::{About, Effect, Result, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Clauses, ExpectedRevision, Namespace, exactly_one};
use crate::{Call, Services, typed};

/// Store facts durably. A fact that is already known is not stored twice. Use the predicates that
/// logic_reflect shows before inventing new ones. A new value does not replace an old one: forget that first.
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
    pub expected_revision: ExpectedRevision,
}

impl Assert {
    pub(super) fn into_request(self) -> Result<cell::Assert> {
        Ok(cell::Assert { clauses: typed::clauses("facts", self.facts)?, source: self.source })
    }
}

impl Tool<Services> for Assert {
    const ABOUT: About = About::new("logic.assert", "Store facts", Effect::Adds);
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.assert(&self.into_request()?)
    }
}

/// Store Prolog rules durably, so that later queries derive from them. Each rule is checked first, and one bad
/// clause stores nothing. Recursion over facts ends even on cyclic data. Read the warnings in the reply.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Constrain {
    #[serde(default)]
    pub namespace: Namespace,
    /// Rules and declarations, each ending in a dot: "affects(A, B) :- depends_on(B, A). affects(A, C) :-
    /// affects(A, B), depends_on(C, B)." Declare a predicate that has no facts yet with ":- dynamic name/2."
    pub prolog: String,
    /// Where they come from. logic_forget can withdraw a whole source.
    pub source: Option<String>,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Constrain {
    pub(super) fn into_request(self) -> cell::Text {
        cell::Text { text: self.prolog, file: None, source: self.source, merge: Merge::Distinct }
    }
}

impl Tool<Services> for Constrain {
    const ABOUT: About = About::new("logic.constrain", "Store rules", Effect::Adds);
    type Output = Committed<Added>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.load(&[self.into_request()], &|_| ())
    }
}

/// Remove facts or rules. Give exactly one of pattern, handles and source.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forget {
    #[serde(default)]
    pub namespace: Namespace,
    /// "depends_on(api, _)" removes the facts that match, "affects(_, _) :- _" the rules too, and "affects/2"
    /// all of a predicate.
    pub pattern: Option<String>,
    /// Handles that logic_assert or logic_constrain gave.
    pub handles: Option<Vec<String>>,
    /// Withdraw this source. What another source also holds stays.
    pub source: Option<String>,
    /// Report what would go, and remove nothing.
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Forget {
    pub(super) fn into_request(self) -> Result<cell::Forget> {
        let selection = match (self.pattern, self.handles, self.source) {
            (Some(pattern), None, None) => Selection::Pattern(Prolog::Text(pattern)),
            (None, Some(handles), None) => Selection::Handles(handles),
            (None, None, Some(source)) => Selection::Source(source),
            _ => return Err(exactly_one(Self::ABOUT.name, "`pattern`, `handles` and `source`")),
        };
        Ok(cell::Forget { selection, dry_run: self.dry_run })
    }
}

impl Tool<Services> for Forget {
    const ABOUT: About = About::new("logic.forget", "Remove facts or rules", Effect::Removes);
    type Output = Committed<Forgotten>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.namespace.cell_at(call, self.expected_revision)?.forget(&self.into_request()?)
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

//! The tools that tidy a cell's vocabulary.

use cells_cell::{Cell, Committed, Name, Refactored};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_syntax::{Indicator, Term};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Entity, ExpectedRevision, Namespace, exactly_one};
use crate::{Call, Services};

fn name(
    cell: &Cell<'_>,
    tool: &str,
    predicate: Option<String>,
    attribute: Option<String>,
    entity: Option<Entity>,
) -> Result<Name> {
    match (predicate, attribute, entity) {
        (Some(predicate), None, None) => cell.predicate_named(&predicate).map(Name::Predicate),
        (None, Some(attribute), None) => Ok(Name::Attribute(attribute)),
        (None, None, Some(entity)) => entity.term().map(Name::Entity),
        _ => Err(exactly_one(tool, "`predicate`, `attribute` and `entity`")),
    }
}

/// Find where a name is used: how many facts have it, and which rules, here and in your other cells.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct References {
    pub namespace: Namespace,
    /// Such as "depends_on/2".
    pub predicate: Option<String>,
    /// In place of predicate: the name of an attribute, a metric or a relation.
    pub attribute: Option<String>,
    /// In place of predicate: an entity.
    pub entity: Option<Entity>,
}

impl Tool<Services> for References {
    const ABOUT: About =
        About::new("logic.references", "Find where a name is used", Effect::Reads).optional();
    type Output = Committed<cells_cell::References>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell(call)?;
        cell.references(&name(&cell, Self::ABOUT.name, self.predicate, self.attribute, self.entity)?)
    }
}

/// Rename a predicate, an attribute or an entity, or merge it into a synonym: in facts and rules, and in the
/// rules of your other cells that read it, all in one commit.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rename {
    #[serde(default)]
    pub namespace: Namespace,
    /// Such as "needs/2".
    pub predicate: Option<String>,
    /// In place of predicate: the name of an attribute, a metric or a relation.
    pub attribute: Option<String>,
    /// In place of predicate: an entity.
    pub entity: Option<Entity>,
    /// The new name, such as "depends_on".
    pub to: Entity,
    /// Allow a new name that is in use, and make the two one.
    #[serde(default)]
    pub merge: bool,
    /// Report what would change, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
}

impl Tool<Services> for Rename {
    const ABOUT: About = About::new("logic.rename", "Rename, or merge synonyms", Effect::Changes).optional();
    type Output = Committed<Refactored>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        let from = name(&cell, Self::ABOUT.name, self.predicate, self.attribute, self.entity)?;
        let mut to = self.to.term()?;
        if let (Name::Predicate(old), Some(text)) =
            (&from, to.as_ref().as_atom().filter(|it| it.contains('/')))
        {
            let Indicator { name, arity } = cell.predicate_named(text)?;
            if arity != old.arity {
                return Err(Error::new(
                    Code::InvalidArgument,
                    format!("{old} cannot become {text}, whose arity differs"),
                ));
            }
            to = Term::atom(&name);
        }
        cell.rename(&from, &to, self.merge, self.dry_run)
    }
}

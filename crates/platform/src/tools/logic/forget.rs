//! The tool that takes clauses out of a cell: for now, or for good.

use cells_cell::{self as cell, Committed, Consequences, Erased, Forgotten, Prolog, Selection};
use cells_gateway::{About, Budget, Code, Effect, Error, Result, Tool, to_json};
use cells_syntax::Term;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Entity, ExpectedRevision, Namespace, exactly_one};
use crate::json::Json;
use crate::{Call, Services};

/// Remove facts or rules. Give exactly one of pattern, handles, source, sources and entity.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Forget {
    pub namespace: Namespace,
    /// "depends_on(api, _)" removes the facts that match, "affects(_, _) :- _" the rules too, and "affects/2"
    /// all of a predicate.
    pub pattern: Option<String>,
    /// Handles that logic_assert or logic_constrain gave.
    pub handles: Option<Vec<String>>,
    /// Withdraw this source. What another source also holds stays.
    pub source: Option<String>,
    /// Withdraw every source that fits, such as "guess-*".
    pub sources: Option<String>,
    /// Remove all that names this entity.
    pub entity: Option<Entity>,
    /// Also list the answers to this goal that are lost and gained.
    pub goal: Option<String>,
    /// Also remove it from history and snapshots. This cannot be undone.
    pub erase: bool,
    /// Report what would go, and remove nothing.
    pub dry_run: bool,
    pub expected_revision: ExpectedRevision,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Removed {
    Forgotten {
        #[serde(flatten)]
        forgotten: Forgotten,
        #[serde(skip_serializing_if = "Option::is_none")]
        diff: Option<Fallen>,
    },
    Erased(Erased),
}

/// How the answers to a goal change.
#[derive(Debug, Serialize)]
pub struct Fallen {
    pub lost_count: usize,
    pub gained_count: usize,
    pub lost: Vec<Map<String, Value>>,
    pub gained: Vec<Map<String, Value>>,
    pub complete: bool,
}

impl Fallen {
    fn new(Consequences { variables, diff, syntax }: Consequences, budget: Budget) -> Self {
        let row = |row: &Term| -> Map<String, Value> {
            variables
                .iter()
                .cloned()
                .zip(row.as_ref().args().map(|it| to_json(&Json::new(it, &syntax))))
                .collect()
        };
        let page = |rows: &[Term]| -> Vec<_> {
            rows.iter().take(budget.shared_by(3).page(&Value::Null, rows.iter().map(row))).map(row).collect()
        };
        let (lost, gained, lost_count, gained_count) =
            (page(&diff.lost), page(&diff.gained), diff.lost.len(), diff.gained.len());
        Self {
            complete: lost.len() + gained.len() == lost_count + gained_count,
            lost,
            gained,
            lost_count,
            gained_count,
        }
    }
}

impl Forget {
    /// The request of a batch, which can neither erase nor compare.
    pub(super) fn into_request(self) -> Result<cell::Forget> {
        if self.erase || self.goal.is_some() {
            return Err(Error::new(
                Code::InvalidArgument,
                "`erase` and `goal` each need a call of their own",
            ));
        }
        let selection = match (self.pattern, self.handles, self.source, self.sources, self.entity) {
            (Some(pattern), None, None, None, None) => Selection::Pattern(Prolog::Text(pattern)),
            (None, Some(handles), None, None, None) => Selection::Handles(handles),
            (None, None, Some(source), None, None) => Selection::Source(source),
            (None, None, None, Some(pattern), None) => Selection::Sources(pattern),
            (None, None, None, None, Some(entity)) => Selection::Entity(entity.term()?),
            _ => {
                return Err(exactly_one(
                    Self::ABOUT.name,
                    "`pattern`, `handles`, `source`, `sources` and `entity`",
                ));
            }
        };
        Ok(cell::Forget { selection, dry_run: self.dry_run })
    }
}

impl Tool<Services> for Forget {
    const ABOUT: About = About::new("logic.forget", "Remove facts or rules", Effect::Removes).by_commit();
    type Output = Committed<Removed>;

    fn run(mut self, call: &Call) -> Result<Self::Output> {
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        if std::mem::take(&mut self.erase) {
            let Committed { outcome, revision } = cell.erase(&self.into_request()?)?;
            return Ok(Committed { outcome: Removed::Erased(outcome), revision });
        }
        let (goal, request) = (self.goal.take(), self.into_request()?);
        let (forgotten, diff, revision) = match goal {
            None => cell.forget(&request).map(|done| (done.outcome, None, done.revision))?,
            Some(goal) => {
                let done = cell.forget_and_compare(&request, &cell::Query::new(&*goal))?;
                (done.outcome.0, Some(Fallen::new(done.outcome.1, call.budget)), done.revision)
            }
        };
        Ok(Committed { outcome: Removed::Forgotten { forgotten, diff }, revision })
    }
}

//! An observation, bound to the revisions that it saw.

use cells_cell::{Answers, Limits, Query};
use cells_gateway::{About, Budget, Result, Tool, to_json};
use cells_store::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::candidate::Stamp;
use super::record::Ending;
use super::step::Step;
use super::{At, about, refused};
use crate::tools::logic::Page;
use crate::{Call, Services, json};

/// The most answers that a step keeps.
pub const MOST_ANSWERS: usize = 10_000;

/// Observe a cell as a step of a run. A candidate made afterwards is stale once what was seen has changed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// The run.
    pub run: String,
    /// From run.start or run.resume.
    #[serde(skip_serializing)]
    pub lease: Option<String>,
    /// A name for this step. Asking for a step again gives its recorded reply.
    pub step: String,
    /// The run's cell, by default, or one of its dependencies.
    pub namespace: Option<String>,
    /// A goal, which cannot write.
    pub prolog: String,
    /// Values for variables of the goal.
    #[serde(default)]
    pub bindings: Map<String, Value>,
    /// The most answers to give, up to 10,000.
    pub limit: Option<usize>,
}

impl Step<'_> {
    /// Asks a cell, and notes in the run what was seen and spent.
    pub fn observe(&mut self, namespace: Option<&str>, query: Query) -> Result<(Answers, View)> {
        let (call, own) = (self.run.call, self.run.head.namespace.clone());
        let name = namespace.unwrap_or(&own);
        if name != own && !self.contract.terms.dependencies.iter().any(|it| it == name) {
            return Err(refused("not_permitted", format!("`{name}` is not among the run's dependencies")));
        }
        let (cells, limits) = (&call.state.cells, call.state.cells.settings().limits);
        let cell = cells.cell(call.caller, name)?;
        let (view, credits) = (cell.head()?, self.credits_left());
        let limits = Some(Limits { time: limits.time.min(self.patience()), ..limits });
        let query =
            Query { read_only: true, as_of: Some(view.revision()), credits: Some(credits), limits, ..query };
        let answers = cell.query(&query);
        self.mark.credits += cell.credits_called();
        let answers = answers?;
        answers.calls.require_success("observation")?;
        for (other, revision) in &answers.consulted {
            self.run.head.seen.insert(other.clone(), Stamp::consulted(call, other, *revision)?);
        }
        self.run.head.seen.insert(name.into(), Stamp::of(&view));
        Ok((answers, view))
    }
}

impl Tool<Services> for Read {
    const ABOUT: About = about("run.read", "Observe, in a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        At { run: &self.run, lease: self.lease.as_deref(), step: &self.step }.take(
            call,
            "read",
            &self,
            |step| {
                let bind = |(name, value): (&String, _)| Ok((name.clone(), json::to_term(value)?));
                let bindings = self.bindings.iter().map(bind).collect::<Result<_>>()?;
                let limit = Some(self.limit.unwrap_or(MOST_ANSWERS).clamp(1, MOST_ANSWERS));
                let query = Query { bindings, limit, ..Query::new(&*self.prolog) };
                let (answers, view) = step.observe(self.namespace.as_deref(), query)?;
                let own = (view.scope().namespace.clone(), view.revision());
                let saw: Value = answers.consulted.iter().cloned().chain([own]).collect();
                let summary = format!(
                    "{} answer{}",
                    answers.rows.len(),
                    if answers.rows.len() == 1 { "" } else { "s" }
                );
                let mut reply = to_json(&Page::new(answers, Budget::UNLIMITED));
                reply.as_object_mut().map(|fields| fields.shift_remove("cursor"));
                reply["saw"] = saw;
                step.save(Some(&view), &Ending { credits: step.mark.credits, ..Ending::of(summary, reply) })
            },
        )
    }
}

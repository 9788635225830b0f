//! A call, whose result is a candidate. A change to the cell is held back, and any other tool is dispatched.

use std::time::Duration;

use cells_gateway::{About, Intent, Result, Tool};
use cells_store::{Batch, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::candidate::{Basis, Candidate, Kind, Stamp};
use super::decide::decision;
use super::record::{Ending, Mark, Open, Run};
use super::step::Step;
use super::{At, about, invalid, refused};
use crate::release::Promote;
use crate::{Call, Services};

/// Families whose tools would go round admission.
const UNGOVERNED: [&str; 8] =
    ["logic.", "release.", "run.", "batteries.", "certs.", "triggers.", "schedules.", "reactor."];

/// Call a permitted tool as a step of a run, and get a `candidate`. A change to the run's cell (logic.assert,
/// logic.constrain, logic.forget, logic.batch, release.promote) is held back until run.admit. Any other tool is sent,
/// once, and its reply is the candidate.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallTool {
    /// The run.
    pub run: String,
    /// From run.start or run.resume.
    #[serde(skip_serializing)]
    pub lease: Option<String>,
    /// A name for this step. Asking for a step again gives its recorded reply.
    pub step: String,
    /// One of the run's effects.
    pub tool: String,
    /// The tool's arguments.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// Take the `ops` of the tool's reply as a change to the run's cell, written as for logic.batch.
    #[serde(default)]
    pub change: bool,
}

/// What becomes of a dispatched call's reply, whether it comes back or an operator supplies it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Then {
    Candidate { tool: String, change: bool, basis: Basis },
    Decision { permitted: Vec<String> },
}

impl Then {
    pub fn ending(&self, run: &Run<'_>, outcome: Result<Value>, credits: u64) -> Ending {
        let ending = outcome.and_then(|result| match self {
            Self::Decision { permitted } => {
                let choice = result["action"].as_str().map_or_else(|| result.to_string(), String::from);
                decision(&choice, permitted, "model")
            }
            Self::Candidate { tool, change, basis } => {
                let ops = change.then(|| Vec::deserialize(&result["ops"])).transpose();
                let ops = ops.map_err(|_| invalid(format!("the reply of {tool} has no list of `ops`")))?;
                let kind = ops.map_or_else(|| Kind::Artifact(result.clone()), Kind::Change);
                let mut ending = Candidate::new(run, kind, basis.clone()).ending(tool);
                ending.reply["result"] = result;
                Ok(ending)
            }
        });
        Ending { credits, ..ending.unwrap_or_else(|error| Ending::failure(&error)) }
    }
}

/// A step's part in the gateway's journal.
pub struct Dispatch<'s, 'a> {
    step: &'s Step<'a>,
    then: Then,
    /// What the run pays beyond the gateway's price.
    fee: u64,
    about: View,
}

impl cells_gateway::Step for Dispatch<'_, '_> {
    fn label(&self) -> String {
        label(&self.step.run.head.run, &self.step.mark.step)
    }

    fn patience(&self) -> Duration {
        self.step.patience()
    }

    fn begun(&self, intent: &Intent, batch: &mut Batch) {
        let (mut run, mark) = (self.step.run.clone(), &self.step.mark);
        let open = Some(Open { call: intent.call.clone(), then: self.then.clone() });
        run.head.steps.push(Mark {
            open,
            credits: mark.credits + self.fee + u64::from(intent.credits),
            ..mark.clone()
        });
        run.write(batch);
    }

    fn ended(&self, outcome: &Result<Value>, credits: u64, batch: &mut Batch) {
        let Step { run, mark, .. } = self.step;
        let ending = self.then.ending(run, outcome.clone(), mark.credits + self.fee + credits);
        run.put(batch, Some(&self.about), &mark.step, &ending);
    }
}

/// What the journal calls a step.
pub fn label(run: &str, step: &str) -> String {
    format!("{run} {step}")
}

impl<'a> Step<'a> {
    pub fn dispatching(&self, then: Then, fee: u64) -> Result<Dispatch<'_, 'a>> {
        Ok(Dispatch { step: self, then, fee, about: self.run.cell()?.head()? })
    }

    /// What the run has read, and as they are now the other cells that it depends on.
    pub fn basis(&self, with_own_cell: bool) -> Result<Basis> {
        let (call, mut basis) = (self.run.call, self.run.head.seen.clone());
        for name in
            self.contract.terms.dependencies.iter().chain(with_own_cell.then_some(&self.run.head.namespace))
        {
            if !basis.contains_key(name) {
                basis.insert(name.clone(), Stamp::of(&call.state.cells.cell(call.caller, name)?.head()?));
            }
        }
        Ok(basis)
    }

    /// Binds later candidates to the run's cell as it was at a revision.
    pub fn depend_on_own_cell(&mut self, revision: u64) -> Result<()> {
        let name = self.run.head.namespace.clone();
        self.run.head.seen.insert(name.clone(), Stamp::consulted(self.run.call, &name, revision)?);
        Ok(())
    }

    /// Saves a change as the step's candidate.
    pub fn hold_back(&self, tool: &str, kind: Kind) -> Result<()> {
        let (cell, is_release) = (self.run.cell()?, matches!(kind, Kind::Release(_)));
        let (view, candidate) = (cell.head()?, Candidate::new(&self.run, kind, self.basis(!is_release)?));
        // What keeps a release out is for its checks to find, so that there is evidence of it.
        if !is_release {
            cell.trial(&view, &candidate.proposal(&self.run)?)?;
        }
        self.save(Some(&view), &candidate.ending(tool))
    }
}

impl CallTool {
    fn take(&self, step: &mut Step<'_>) -> Result<()> {
        let (call, gateway) = (step.run.call, step.run.call.gateway());
        let (tool, price) = gateway.quote(&self.tool)?;
        if !step.contract.terms.effects.contains(&tool) {
            return Err(refused("not_permitted", format!("{tool} is not among the run's effects")));
        } else if !UNGOVERNED.iter().any(|family| tool.starts_with(family)) {
            step.require_credits(&tool, price.into())?;
            let then = Then::Candidate { tool: tool.clone(), change: self.change, basis: step.basis(true)? };
            return call.dispatch(&tool, self.arguments.clone(), &step.dispatching(then, 0)?).map(drop);
        }
        let entry = gateway.find(&tool)?;
        call.check_part(entry.about)?;
        let mut arguments = gateway.declared(entry, self.arguments.clone().into())?;
        let own = &step.run.head.namespace;
        let target = if tool == Promote::ABOUT.name { "into" } else { "namespace" };
        if arguments.insert(target.into(), json!(own)).is_some_and(|named| named != **own) {
            return Err(refused("not_permitted", format!("the run may change only `{own}`")));
        }
        let kind = match tool.strip_prefix("logic.") {
            _ if tool == Promote::ABOUT.name => {
                let promote: Promote = cells_gateway::arguments::parse(&tool, arguments)?;
                if promote.dry_run || !promote.goals.is_empty() || promote.expected_revision.0.is_some() {
                    return Err(invalid("a candidate takes no `dry_run`, `goals` or `expected_revision`"));
                }
                Kind::Release(promote.release(call)?.into())
            }
            Some("batch") => {
                let batch: crate::tools::logic::Batch = cells_gateway::arguments::parse(&tool, arguments)?;
                if batch.expected_revision.0.is_some() {
                    return Err(invalid(
                        "a candidate takes no `expected_revision`: it rests on what the run has read",
                    ));
                }
                Kind::Change(batch.ops)
            }
            Some(op @ ("assert" | "constrain" | "forget")) => {
                arguments.insert("op".into(), op.into());
                Kind::Change(vec![arguments])
            }
            _ => return Err(invalid(format!("{tool} makes no candidate")).hint("ask a cell with run.read")),
        };
        step.hold_back(&tool, kind)
    }
}

impl Tool<Services> for CallTool {
    const ABOUT: About = about("run.call", "Make a candidate, in a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let at = At { run: &self.run, lease: self.lease.as_deref(), step: &self.step };
        at.take(call, "call", &self, |step| self.take(step))
    }
}

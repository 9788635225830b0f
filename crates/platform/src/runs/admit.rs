//! Evidence, and the one place where a run changes its cell.

use cells_cell::Cell;
use cells_gateway::{About, Result, Tool, save};
use cells_store::{Batch, Draft, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::candidate::{Basis, Candidate, Evidence, Finding, Kind, Stamp};
use super::record::{Ending, Outcome};
use super::step::Step;
use super::{At, about, digest, refused};
use crate::{Call, Services, json, release};

/// Run every required check on a candidate, as a step of a run. Gives `evidence`, and whether it `passed`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The run.
    pub run: String,
    /// From run.start or run.resume.
    #[serde(skip_serializing)]
    pub lease: Option<String>,
    /// A name for this step. Asking for a step again gives its recorded reply.
    pub step: String,
    /// From run.call.
    pub candidate: String,
}

/// Accept a candidate and end the run. It is refused unless the run is still permitted and within its limits, nothing
/// that was seen has changed, and the evidence is this candidate's and has passed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Admit {
    /// The run.
    pub run: String,
    /// From run.start or run.resume.
    #[serde(skip_serializing)]
    pub lease: Option<String>,
    /// A name for this step. Asking for a step again gives its recorded reply.
    pub step: String,
    /// From run.call.
    pub candidate: String,
    /// From run.check.
    pub evidence: String,
}

impl Step<'_> {
    /// What a step of this run made under that id.
    fn made<T>(&self, what: &str, id: &str, pick: impl Fn(Ending) -> Option<T>) -> Result<T> {
        let mark = self.run.head.steps.iter().find(|mark| mark.made.as_deref() == Some(id));
        let made = mark.map(|mark| self.run.ending(&mark.step)).transpose()?.and_then(pick);
        made.ok_or_else(|| refused("unbound", format!("this run has made no such {what}")))
    }

    /// Refuses a candidate whose basis has moved. The batch fails if another cell of it moves later.
    fn require_fresh(&self, candidate: &Candidate, basis: &Basis, own: &View) -> Result<Batch> {
        let (call, mut batch) = (self.run.call, Batch::default());
        let mut view = |name: &str| {
            if name == self.run.head.namespace {
                return Ok(own.clone());
            }
            call.state.cells.cell(call.caller, name)?.head().inspect(|view| batch.require(view))
        };
        basis.iter().try_for_each(|(name, stamp)| stamp.require(&view(name)?))?;
        if let Kind::Release(release) = &candidate.kind {
            for (name, digest) in &release.rulebooks {
                if cells_cell::Rulebook::of(&view(name)?)?.digest() != *digest {
                    return Err(refused(
                        "stale",
                        format!("the rules of `{name}` have changed since they were read"),
                    ));
                }
            }
        }
        Ok(batch)
    }

    fn check(&mut self, id: &str) -> Result<()> {
        let (call, candidate) = (self.run.call, self.made("candidate", id, |it| it.candidate)?);
        let (view, mut basis) = (self.run.cell()?.head()?, candidate.basis.clone());
        self.require_fresh(&candidate, &basis, &view)?;
        let mut trial = self.run.cell()?.trial(&view, &candidate.proposal(&self.run)?);
        trial.iter_mut().for_each(|it| (it.credits, it.patience) = (self.credits_left(), self.patience()));
        let (mut checks, artifact) = match &candidate.kind {
            Kind::Release(release) => (release.review(call, &view, trial.as_mut().map_err(|it| &*it))?, None),
            Kind::Artifact(value) => (Vec::new(), Some(json::to_term(value)?)),
            Kind::Change(_) => (Vec::new(), None),
        };
        let mut trial = match trial {
            Err(error) if checks.is_empty() => return Err(error),
            trial => trial,
        };
        for required in &self.contract.terms.checks {
            let trial = trial.as_mut().map_err(|error| error.clone());
            let faults = match trial.and_then(|it| it.judge(&required.as_check(artifact.as_ref()))) {
                Ok(true) => Vec::new(),
                Ok(false) => vec![format!("{} does not hold", required.goal)],
                Err(error) if release::is_of_the_host(&error) => return Err(error),
                Err(error) => [error.message.clone()].into_iter().chain(error.hint.clone()).collect(),
            };
            checks.push(Finding::new(&required.name, faults));
        }
        // A release alone lets the cell's facts move on, but the run's own checks have judged these.
        if !self.contract.terms.checks.is_empty() {
            basis.entry(self.run.head.namespace.clone()).or_insert(Stamp::of(&view));
        }
        let (credits, consulted) = trial.map(|it| (it.spent, it.consulted)).unwrap_or_default();
        for (name, revision) in consulted {
            let stamp = Stamp::consulted(call, &name, revision)?;
            basis.entry(name).or_insert(stamp);
        }
        let (checker, revision) = (self.run.head.contract.clone(), view.revision());
        let mut evidence =
            Evidence { id: String::new(), candidate: candidate.id, checker, basis, revision, checks };
        evidence.id = format!("evidence_{}", digest(&evidence));
        let summary =
            if evidence.passed() { "passed".into() } else { format!("failed {}", failed(&evidence)) };
        let ending = Ending { credits, ..Ending::of(summary, evidence.shown()) };
        self.save(Some(&view), &Ending { evidence: Some(evidence), ..ending })
    }

    fn admit(&self, candidate: &str, evidence: &str) -> Result<()> {
        let candidate = self.made("candidate", candidate, |it| it.candidate)?;
        let evidence = self.made("evidence", evidence, |it| it.evidence)?;
        if evidence.candidate != candidate.id || evidence.checker != self.run.head.contract {
            return Err(refused("unbound", "the evidence is of another candidate"));
        } else if !evidence.passed() {
            let message = format!("the candidate failed {}", failed(&evidence));
            return Err(refused("checks_failed", message).with("evidence", evidence.shown()));
        } else if self.run.credits_used() > self.run.head.budget.credits {
            return Err(refused("over_limit", "the run has spent more than its credits"));
        }
        let (cell, proposal) = (self.run.cell()?, candidate.proposal(&self.run)?);
        let agree = |view: &View| self.require_fresh(&candidate, &evidence.basis, view);
        let record = |cell: &Cell<'_>, draft: &mut Draft| self.accept(cell, draft, &candidate, &evidence);
        save(|| cell.accept(&proposal, agree, record)).map(drop)
    }

    /// Adds the step and the run's outcome to the commit that holds the change.
    fn accept(
        &self,
        cell: &Cell<'_>,
        draft: &mut Draft,
        candidate: &Candidate,
        evidence: &Evidence,
    ) -> Result<()> {
        let revision = draft.view().revision() + u64::from(!draft.is_empty());
        let mut reply = json!({"revision": revision, "candidate": candidate.id, "evidence": evidence.id});
        if let Kind::Release(release) = &candidate.kind {
            reply["release"] = release.publish(&self.run, cell, draft, evidence)?.into();
        }
        let message = format!("revision {revision} of `{}`", self.run.head.namespace);
        let mut batch = Batch::default();
        let mut run = self.ended(&mut batch, None, &Ending::of(&message, reply.clone()));
        // As late as it can be, since making the change may have taken long.
        run.watch_clock();
        run.require_open()?;
        let details = reply.as_object().cloned().unwrap_or_default();
        run.head.outcome = Some(Outcome { reason: "accepted".into(), message, details });
        run.write(&mut batch);
        draft.batch().extend(batch);
        Ok(())
    }
}

/// The failed checks, with the first fault of each.
fn failed(evidence: &Evidence) -> String {
    let first = |check: &Finding| Some(format!("`{}`: {}", check.name, check.faults.first()?));
    evidence.checks.iter().filter_map(first).collect::<Vec<_>>().join("; ")
}

impl Tool<Services> for Check {
    const ABOUT: About = about("run.check", "Check a candidate, in a run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let at = At { run: &self.run, lease: self.lease.as_deref(), step: &self.step };
        at.take(call, "check", &self, |step| step.check(&self.candidate))
    }
}

impl Tool<Services> for Admit {
    const ABOUT: About = about("run.admit", "Accept a candidate, and end the run");
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let at = At { run: &self.run, lease: self.lease.as_deref(), step: &self.step };
        at.take(call, "admit", &self, |step| step.admit(&self.candidate, &self.evidence))
    }
}

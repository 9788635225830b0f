//! Promotion: the preview, the run that proves a release, and the protection that allows no other way in.

use cells_cell::{Class, Proposal, Protection, Rulebook, Trial};
use cells_gateway::{About, Code, DEFAULT_NAMESPACE, Effect, Error, Result, Tool};
use cells_store::View;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::artifact;
use super::review::{ENDING, Release};
use crate::json::Json;
use crate::runs::{Admit, At, Check, Kind, Start};
use crate::tools::logic::{ExpectedRevision, Namespace};
use crate::{Call, Services};

/// The termination classes that rules may have, of datalog, well_founded, generator and unbounded. By default, all but
/// unbounded.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Termination(#[schemars(with = "Option<Vec<String>>")] pub Option<Vec<Class>>);

/// Replace the rules of a live cell with those of a development cell, keeping its live facts. It is refused, with the
/// evidence, unless the rules are valid and end, and all tests pass, the target's own included. Use dry_run first: it
/// shows the rule diff and which answers to `goals` flip.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Promote {
    /// The development cell. Default: "default".
    pub namespace: Option<String>,
    /// In place of namespace: an artifact from release.export, whose signature is verified.
    pub artifact: Option<Map<String, Value>>,
    /// The public keys of the artifact's signer, from certs.keys there. By default, this home's.
    pub keys: Option<Map<String, Value>>,
    /// The live cell.
    pub into: String,
    /// Goals whose answers are compared before and after, on the target's facts.
    #[serde(default)]
    pub goals: Vec<String>,
    /// Show the diff, the flips and the checks, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// From a dry run. Promote only if the change is still the one that it showed.
    pub digest: Option<String>,
    /// Names of the target's tests that no longer apply. In a protected cell this is the operator's.
    #[serde(default)]
    pub retire: Vec<String>,
    #[serde(default)]
    pub termination: Termination,
    #[serde(default)]
    pub expected_revision: ExpectedRevision,
    /// Only a host sets it.
    #[serde(skip)]
    pub is_operator: bool,
}

impl Promote {
    /// The development cell as it is now, unless the rules come from an artifact.
    fn source(&self, call: &Call) -> Result<Option<View>> {
        let invalid = |message: &str| Err(Error::new(Code::InvalidArgument, message));
        let from = match (&self.namespace, &self.artifact, &self.keys) {
            (None, Some(_), _) => return Ok(None),
            (name, None, None) => name.as_deref().unwrap_or(DEFAULT_NAMESPACE),
            _ => return invalid("release.promote takes either `namespace`, or `artifact` with its `keys`"),
        };
        match call.state.cells.cell(call.caller, from)?.head()? {
            view if view.revision() == 0 => {
                Err(Error::new(Code::UnknownCell, format!("there is no cell `{from}` to promote")))
            }
            _ if from == self.into => invalid("a cell is promoted into another, and not into itself"),
            view => Ok(Some(view)),
        }
    }

    pub(crate) fn release(&self, call: &Call) -> Result<Release> {
        let source = self.source(call)?;
        let (from, rulebook) = match &source {
            Some(view) => {
                (format!("`{}` at revision {}", view.scope().namespace, view.revision()), Rulebook::of(view)?)
            }
            None => artifact::open(call, self.artifact.as_ref().unwrap_or(&Map::new()), self.keys.as_ref())?,
        };
        let origin = source.map(|view| (view.scope().namespace.clone(), rulebook.digest()));
        let mut release =
            Release::new(&call.state.cells.cell(call.caller, &self.into)?, from, rulebook, self)?;
        release.rulebooks.extend(origin);
        if self.digest.as_ref().is_some_and(|shown| *shown != release.digest(&self.into)) {
            let error = Error::new(Code::Conflict, "the rules have changed since the dry run");
            return Err(error.hint("look at a new dry run"));
        }
        Ok(release)
    }
}

impl Tool<Services> for Promote {
    const ABOUT: About =
        About::new("release.promote", "Promote rules into a live cell", Effect::Depends).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        self.make(call, self.release(call)?)
    }
}

impl Release {
    /// Of the rules on both sides of it.
    fn digest(&self, into: &str) -> String {
        cells_cell::fingerprint(
            json!([self.rulebooks.get(into), self.rulebook.digest()]).to_string().as_bytes(),
        )
    }
}

impl Promote {
    fn make(&self, call: &Call, release: Release) -> Result<Value> {
        let cell = call.state.cells.cell(call.caller, &self.into)?.expecting(self.expected_revision.0);
        let (view, mut reply) = (cell.head()?, Map::new());
        cell.check_revision(&view)?;
        reply.insert("diff".into(), json!(release.diff));
        let left = self.source(call)?.map(|source| release.rulebook.facts_left_behind(&source, &view));
        reply.insert("facts_left_behind".into(), json!(left.transpose()?.unwrap_or_default()));
        if self.dry_run || !self.goals.is_empty() {
            let mut trial = cell.trial(&view, &Proposal::Rulebook(release.rulebook.clone()));
            if let Ok(trial) = &mut trial {
                reply.insert(
                    "flips".into(),
                    self.goals.iter().map(|goal| flips(trial, goal)).collect::<Result<_>>()?,
                );
            }
            if self.dry_run {
                let checks = release.review(call, &view, trial.as_mut().map_err(|it| &*it))?;
                let evidence = json!({"passed": checks.iter().all(|it| it.passed), "checks": checks});
                reply.insert("evidence".into(), evidence);
                reply.insert("digest".into(), release.digest(&self.into).into());
                reply.insert("revision".into(), view.revision().into());
                return Ok(reply.into());
            }
        }
        match self.govern(call, release, &mut reply) {
            Ok(()) => Ok(reply.into()),
            Err(error) => {
                let error = advice(&reply).into_iter().fold(error, Error::hint);
                Err(reply.into_iter().fold(error, |error, (name, value)| error.with(&name, value)))
            }
        }
    }

    /// The run: one candidate, its checks, and its admission.
    fn govern(&self, call: &Call, release: Release, reply: &mut Map<String, Value>) -> Result<()> {
        let (namespace, effects) = (Namespace(self.into.clone()), vec![Promote::ABOUT.name.into()]);
        let started = Start { namespace, effects, credits: 1_000_000, ..Start::default() }.open(call)?;
        let (run, lease) = (&started.head.run, started.head.lease.as_ref().map(|it| it.token.clone()));
        reply.insert("run".into(), json!(run));
        let text = |reply: &Value, name: &str| reply[name].as_str().unwrap_or_default().to_owned();
        let steps = || {
            let at = At { run, lease: lease.as_deref(), step: "rulebook" };
            let held = at.take(call, "call", &(), |step| {
                if let Some(revision) = self.expected_revision.0 {
                    step.depend_on_own_cell(revision)?;
                }
                step.hold_back(Promote::ABOUT.name, Kind::Release(release.into()))
            })?;
            let (run, lease, candidate) = (|| run.clone(), || lease.clone(), || text(&held, "candidate"));
            let checked = Check { run: run(), lease: lease(), step: "checks".into(), candidate: candidate() }
                .run(call)?;
            let evidence = text(&checked, "evidence");
            reply.insert("evidence".into(), checked);
            let admitted =
                Admit { run: run(), lease: lease(), step: "admit".into(), candidate: candidate(), evidence }
                    .run(call)?;
            reply.extend(["release", "revision"].map(|name| (name.into(), admitted[name].clone())));
            Ok(())
        };
        // The refusal is reported whether or not it can be recorded.
        steps().inspect_err(|_: &Error| drop(started.stop("refused", "the promotion was refused")))
    }
}

/// What to do about the first check that failed.
fn advice(reply: &Map<String, Value>) -> Option<&'static str> {
    let failed =
        reply.get("evidence")?["checks"].as_array()?.iter().find(|check| check["passed"] == false)?;
    match failed["name"].as_str()? {
        "termination" => Some("`cells check` says why; `termination` lists the classes to allow"),
        "tests" => Some(
            "tests run on the target's facts, with the target's own; name one that is out of date in `retire`",
        ),
        _ => None,
    }
}

fn flips(trial: &mut Trial<'_>, goal: &str) -> Result<Value> {
    let flips = trial.flips(goal).map_err(|error| error.with("goal", goal))?;
    let rows = |rows: &[cells_syntax::Term]| {
        let row = |row: &cells_syntax::Term| {
            let values = row.as_ref().args().map(|value| json!(Json::new(value, &flips.syntax)));
            flips.variables.iter().cloned().zip(values).collect::<Value>()
        };
        rows.iter().map(row).collect::<Value>()
    };
    Ok(json!({
        "goal": goal, "gained": rows(&flips.diff.gained), "lost": rows(&flips.diff.lost),
        "before": flips.answers[0], "after": flips.answers[1], "seconds": flips.time.as_secs_f64(),
    }))
}

/// Make a cell accept rule changes only by release.promote. Its facts stay free to change. Only the operator can undo
/// or loosen this.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Protect {
    pub namespace: Namespace,
    pub termination: Termination,
    /// Only a host sets these two.
    #[serde(skip)]
    pub is_operator: bool,
    #[serde(skip)]
    pub lift: bool,
}

impl Tool<Services> for Protect {
    const ABOUT: About = About::new("release.protect", "Protect a cell's rules", Effect::Adds).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = call.state.cells.cell(call.caller, &self.namespace.0)?;
        let standing = cell.protection()?.map(|it| it.termination);
        let termination = self.termination.0.or(standing).unwrap_or(ENDING.into());
        let protection = (!self.lift).then_some(Protection { termination });
        cell.protect(protection.as_ref(), self.is_operator)?;
        Ok(json!({"protected": protection.is_some(), "termination": protection.map(|it| it.termination)}))
    }
}

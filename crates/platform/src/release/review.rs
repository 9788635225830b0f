//! A release as a run's candidate, and the checks that every one must pass.

use std::collections::BTreeMap;

use cells_cell::{Cell, Class, Protection, RuleDiff, Rulebook, Trial};
use cells_gateway::{Code, Error, Result};
use cells_store::{Draft, View};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Promote;
use crate::runs::Finding;
use crate::{Call, reactor};

pub const CHECKS: [&str; 5] = ["validated", "termination", "pin", "tests", "contracts"];
/// The classes that are allowed unless the target or the promotion says otherwise.
pub const ENDING: [Class; 3] = [Class::Datalog, Class::WellFounded, Class::Generator];

#[derive(Serialize, Deserialize)]
pub struct Release {
    /// Where it comes from, for people to read.
    pub from: String,
    pub rulebook: Rulebook,
    pub diff: RuleDiff,
    /// The digest of the rulebook of each cell that it was made from. Their facts may move on.
    pub rulebooks: BTreeMap<String, String>,
    pub retired: Vec<String>,
    termination: Vec<Class>,
    protection: Option<Protection>,
}

/// Whether an error is no verdict on what was being checked.
pub fn is_of_the_host(error: &Error) -> bool {
    use Code::*;
    matches!(error.code, Cancelled | StoreFailed | WorkerFailed | Io)
        || matches!(error.code, Store(code) if code != "quota_exceeded")
}

impl Release {
    pub fn new(target: &Cell<'_>, from: String, rulebook: Rulebook, terms: &Promote) -> Result<Self> {
        let (view, protection) = (target.head()?, target.protection()?);
        let (name, live) = (&view.scope().namespace, Rulebook::of(&view)?);
        let rulebook = rulebook.keeping_tests(&live, &terms.retire)?;
        let altered = rulebook.altered_fixtures(&live);
        if let Some(weakened) =
            terms.retire.iter().chain(&altered).next().filter(|_| protection.is_some() && !terms.is_operator)
        {
            let message = format!("`{name}` is protected, and this may weaken its tests: {weakened}");
            return Err(
                Error::new(Code::Forbidden, message).hint("the operator can, with `cells release promote`")
            );
        }
        let allowed = protection.as_ref().map(|it| &it.termination);
        let mut termination = terms.termination.0.clone().or(allowed.cloned()).unwrap_or(ENDING.into());
        termination.retain(|class| allowed.is_none_or(|allowed| allowed.contains(class)));
        let diff = Rulebook::displaced_by(&view, &rulebook)?.diff(&rulebook);
        let (rulebooks, retired) = ([(name.clone(), live.digest())].into(), terms.retire.clone());
        Ok(Self { from, rulebook, diff, rulebooks, retired, termination, protection })
    }

    /// Runs the checks on the target as the release would leave it, unless admission has refused that.
    pub fn review(
        &self,
        call: &Call,
        view: &View,
        trial: Result<&mut Trial<'_>, &Error>,
    ) -> Result<Vec<Finding>> {
        let [validated, termination, pin, tests, contracts] = CHECKS;
        let trial = match trial {
            Ok(trial) => trial,
            Err(error) if is_of_the_host(error) || error.code == Code::Forbidden => return Err(error.clone()),
            Err(error) => {
                let all = if error.errors.is_empty() { std::slice::from_ref(error) } else { &error.errors };
                let check = if error.details.contains_key("engine") { pin } else { validated };
                return Ok(vec![Finding::new(check, all.iter().map(|it| it.message.clone()).collect())]);
            }
        };
        let (cell, draft) = trial.sides();
        let (objections, pinned) = (cell.objections(view, &self.rulebook)?, cell.is_pinned()?);
        let broken = reactor::broken_contracts(call.gateway().store(), view, draft)?;
        let report = trial.test()?;
        let mut faults: Vec<_> =
            report.failures.iter().map(|it| format!("{}: {}", it.test, it.message)).collect();
        let skips: Vec<_> = report.skips.iter().map(|it| it.test.clone()).collect();
        faults.extend(trial.evasions(&self.rulebook, &report, &self.retired)?);
        let counts = json!({
            "passed": report.passed, "failed": report.failed, "skipped": skips,
            "retired": self.retired, "coverage": report.coverage,
        });
        let unproved = trial.unproved(&self.termination)?;
        Ok(vec![
            Finding::new(validated, objections),
            Finding { detail: json!({"allowed": self.termination}), ..Finding::new(termination, unproved) },
            // Admission has held the rules to the pin, or there would be no trial.
            Finding { detail: json!({"pinned": pinned}), ..Finding::new(pin, Vec::new()) },
            Finding { detail: counts, ..Finding::new(tests, faults) },
            Finding::new(contracts, broken),
        ])
    }

    /// Looks again, at the commit, at what can have changed while no rule did.
    pub fn require_standing(&self, call: &Call, cell: &Cell<'_>, draft: &mut Draft) -> Result<()> {
        let view = draft.view().clone();
        let mut faults = cell.objections(&view, &self.rulebook)?;
        reactor::hold_contracts(call.gateway().store(), draft)?;
        faults.extend(reactor::broken_contracts(call.gateway().store(), &view, draft)?);
        faults.extend(
            (cell.protection()? != self.protection).then(|| "the cell's protection has changed".into()),
        );
        faults.first().map_or(Ok(()), |fault| {
            Err(Error::new(Code::Refused, format!("the evidence no longer holds: {fault}"))
                .with("reason", "stale"))
        })
    }
}

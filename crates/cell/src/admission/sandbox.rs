//! Refusals: of a goal before it runs, and of a rule before it is loaded.

use cells_analysis::{Findings, Violation, redefinition, violations};
use cells_store::{Batch, Draft};
use cells_syntax::{Indicator, TermRef, clause_parts};
use serde_json::json;

use super::admitted;
use crate::certificates::Admission;
use crate::query::is_defined;
use crate::write::Rule;
use crate::{Cell, Code, Error, Place, Result, Rights, stored};

/// The most rules of one request that get a certificate of refusal.
const MOST_CERTIFIED: usize = 100;

pub fn screen_goal(draft: &Draft, goal: TermRef<'_>) -> Result<()> {
    let found = violations(goal, &|predicate| is_defined(draft, predicate));
    if found.is_empty() { Ok(()) } else { Err(refusal(&found, None)) }
}

/// Checks a rule that a proof is about to add. It is analysed in full, and certified, when the proof commits.
pub fn screen_rule(cell: &Cell<'_>, draft: &Draft, rule: TermRef<'_>) -> Result<()> {
    let (head, body) = clause_parts(rule);
    let Some(predicate) = head.indicator() else { return Ok(()) };
    let defines = |called: &Indicator| *called == predicate || is_defined(draft, called);
    let goals = cells_analysis::guard(rule).into_iter().chain(body);
    let found: Vec<Violation> = redefinition(predicate.clone())
        .into_iter()
        .chain(goals.flat_map(|goal| violations(goal, &defines)))
        .collect();
    if found.is_empty() {
        return Ok(());
    }
    let rule = Rule { term: rule.renumbered(), names: Vec::new(), place: None };
    refuse(cell, draft, &[(&rule, Findings { violations: found, ..Findings::default() })], Vec::new())
}

pub fn refusal(violations: &[Violation], place: Option<Place>) -> Error {
    let reasons: Vec<&str> = violations.iter().map(|violation| violation.reason.as_str()).collect();
    Error::new(Code::Refused, reasons.join("; ")).at(place).with("reasons", reasons)
}

/// Fails if any rule is refused or there is any other error. Each refused rule gets a certificate that says why.
pub fn refuse(
    cell: &Cell<'_>,
    draft: &Draft,
    refused: &[(&Rule, Findings)],
    others: Vec<Error>,
) -> Result<()> {
    let (syntax, mut batch) = (stored::syntax(draft.settings())?, Batch::default());
    batch.about(Some(draft.view()).filter(|view| view.id().is_some()));
    let (mut errors, mut rules) = (Vec::new(), Vec::new());
    for (rule, findings) in refused {
        let mut error = refusal(&findings.violations, rule.place.clone()).with("validated", false);
        // A caller who may not store rules leaves no lasting record either.
        if rules.len() < MOST_CERTIFIED && cell.rights == Rights::Rules {
            let admission = Admission {
                term: &rule.term,
                names: &rule.names,
                findings,
                position: None,
                supersedes: None,
            };
            let state = (draft.view().revision(), cell.tier(&stored::posture(draft.settings())?));
            let id = cell.certify_rules(&[admission], &syntax, state, &mut batch)?.remove(0);
            let reply = admitted(cell, &rule.term, String::new(), findings, &id);
            error = error.with("certificate", json!(reply.certificate));
            rules.push(reply);
        }
        errors.push(error);
    }
    errors.extend(others);
    let Some(error) = Error::all(errors) else { return Ok(()) };
    cell.cells.store.apply(batch)?;
    Err(if rules.is_empty() { error } else { error.with("rules", json!(rules)) })
}

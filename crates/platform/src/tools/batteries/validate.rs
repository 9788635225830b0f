//! Trying a battery on a cell's data.

use cells_cell::batteries::{Input, system};
use cells_cell::{Cell, Limits, Query};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use cells_syntax::Term;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::batteries::{Export, Registry};
use crate::tools::logic::Namespace;
use crate::{Call, Services};

/// Try each of a battery's predicates on a cell's data, with every argument open, and list the facts that it lacks.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Validate {
    #[serde(default)]
    pub namespace: Namespace,
    /// The battery.
    pub id: String,
    /// Also give the certificate of each query.
    #[serde(default)]
    pub produce_ctc: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Validation {
    /// `pass`, `partial`, `fail` or `not_installed`.
    pub overall: &'static str,
    pub pass_count: usize,
    pub fail_count: usize,
    pub predicate_count: usize,
    pub predicates: Vec<Trial>,
    /// The key and required inputs of which the cell has no fact.
    pub missing_facts: Vec<String>,
    pub recommendations: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Trial {
    pub predicate: String,
    /// `pass`, `no_data`, `needs_arguments`, `not_loaded` or `error`.
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificate: Option<cells_cell::CertificateRef>,
}

/// Asks for one answer, briefly: an open call may have no end.
fn try_goal(call: &Call, cell: &Cell<'_>, goal: Term) -> Result<cells_cell::Answers> {
    let usual = call.state.cells.settings().limits;
    let limits = Some(Limits { steps: usual.steps.min(20_000_000), ..usual });
    cell.query(&Query { read_only: true, limit: Some(1), limits, ..Query::new(goal) })
}

impl Validate {
    fn try_export(&self, call: &Call, cell: &Cell<'_>, Export { predicate, .. }: &Export) -> Result<Trial> {
        let goal = Term::build(|out| {
            out.callable(&predicate.name, predicate.arity as usize);
            (0..predicate.arity).for_each(|number| out.var(number));
        });
        let trial = |status, message, certificate| Trial {
            predicate: predicate.to_string(),
            status,
            message,
            certificate,
        };
        let is_unbound = |error: &Error| {
            error.details.get("term").is_some_and(|it| it.to_string().contains("instantiation_error"))
        };
        Ok(match try_goal(call, cell, goal) {
            Ok(answers) => {
                let status = if answers.rows.is_empty() { "no_data" } else { "pass" };
                trial(status, None, answers.certificate.filter(|_| self.produce_ctc))
            }
            Err(error) => match error.code {
                Code::Exception if is_unbound(&error) => trial("needs_arguments", None, None),
                Code::UnknownPredicate => trial("not_loaded", Some(error.to_string()), None),
                Code::Exception | Code::LimitExceeded | Code::Forbidden => {
                    trial("error", Some(error.to_string()), None)
                }
                _ => return Err(error),
            },
        })
    }
}

impl Tool<Services> for Validate {
    const ABOUT: About =
        About::new("batteries.validate", "Try a battery on a cell's data", Effect::Reads).optional();
    type Output = Validation;

    fn run(self, call: &Call) -> Result<Validation> {
        let (cell, battery) = (self.namespace.cell(call)?, call.state.batteries.find(&self.id)?);
        let installed = cell.batteries()?.outcome.into_iter().find(|it| it.id == battery.id);
        let mut found = Validation { overall: "not_installed", ..Validation::default() };
        match installed {
            None if system::module(&battery.id).is_none() => {
                found.recommendations.push(format!("install `{}` with batteries.install_many", battery.id));
                return Ok(found);
            }
            Some(old) if old.version != battery.version => {
                found.recommendations.push(format!("install it again for version {}", battery.version));
            }
            _ => {}
        }
        for export in battery.exports.iter().filter(|export| battery.provides(&export.predicate)) {
            found.predicates.push(self.try_export(call, &cell, export)?);
        }
        let is_needed = |it: &&Input| {
            matches!(&*it.presence, "key" | "required")
                && matches!(&*it.kind, "attribute" | "relation" | "metric")
                && !it.name.contains('<')
        };
        for Input { role, kind, name, note, .. } in battery.inputs.iter().filter(is_needed) {
            let fact = format!("{kind}({role}, {name}, _)");
            if try_goal(call, &cell, Term::compound(kind, [Term::var(0), Term::atom(name), Term::var(1)]))?
                .rows
                .is_empty()
            {
                found.recommendations.push(format!("no {fact} is stored: {note}"));
                found.missing_facts.push(fact);
            }
        }
        let count =
            |statuses: &[&str]| found.predicates.iter().filter(|it| statuses.contains(&it.status)).count();
        (found.pass_count, found.fail_count) = (count(&["pass"]), count(&["no_data", "not_loaded", "error"]));
        found.predicate_count = found.predicates.len();
        found.overall = match (found.pass_count, found.fail_count) {
            (0, 1..) => "fail",
            (_, 0) if found.missing_facts.is_empty() => "pass",
            _ => "partial",
        };
        Ok(found)
    }
}

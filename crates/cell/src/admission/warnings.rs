//! What admission lets through but the author should hear of, each thing once.

use cells_analysis::Findings;
use cells_store::Draft;
use foldhash::HashSet;

use crate::batteries::advice;
use crate::query::{how_to_define, near};
use crate::write::{Reading, Rule};
use crate::{Cell, Warning};

/// Looking for near names reads every predicate's name, so only the first few undefined ones get them.
const MOST_SUGGESTED: usize = 20;

pub fn all<'a>(
    cell: &Cell<'_>,
    reading: &Reading,
    rules: impl Iterator<Item = (&'a Rule, &'a Findings)>,
    draft: &Draft,
) -> Vec<Warning> {
    let mut warnings = reading.warnings.clone();
    let (mut undefined, mut said) = (HashSet::default(), HashSet::default());
    for (rule, findings) in rules {
        let mut warn = |code: &str, message, hint| {
            warnings.push(Warning {
                code: code.into(),
                message,
                place: rule.place.clone(),
                hint: Some(hint),
            });
        };
        let mentions = |name: &str| {
            rule.term.as_ref().subterms().any(|term| term.functor().is_some_and(|found| found.0 == name))
        };
        for predicate in &findings.undefined {
            if mentions(&predicate.name) && undefined.insert(predicate) {
                let near =
                    if undefined.len() <= MOST_SUGGESTED { near(predicate, draft) } else { Vec::new() };
                warn(
                    "undefined_predicate",
                    format!("{predicate} is called but not defined"),
                    advice(
                        &cell.cells.settings.batteries.providers(predicate),
                        how_to_define(predicate, &near),
                    ),
                );
            }
        }
        for warning in findings.warnings.iter().filter(|warning| said.insert(&warning.message)) {
            warn(&warning.code, warning.message.clone(), warning.fix.clone());
        }
    }
    warnings.extend(reading.directives.iter().map(|(goal, place)| Warning {
        code: "ignored_directive".into(),
        message: match goal.as_ref().indicator() {
            Some(predicate) => format!("the directive that calls {predicate} was not run"),
            None => "a directive was not run".into(),
        },
        place: place.clone(),
        hint: Some("a cell stores clauses and declarations: run the goal as a query".into()),
    }));
    warnings
        .sort_by_cached_key(|warning| warning.place.as_ref().map(|place| (place.file.clone(), place.line)));
    warnings
}

//! `cells battery lint`: what a battery calls, whether it is portable, and whether its manifest is true.

use std::collections::BTreeSet;

use cells_analysis::{Effects, Facts, Program, redefinition};
use cells_cell::batteries::{Sentence, system};
use cells_cell::{singleton_warning, typed_facts};
use cells_platform::batteries::{Battery, resolve};
use cells_platform::{Code, Error, Result, Warning};
use cells_syntax::builtins::{self, Effect};
use cells_syntax::{Indicator, Properties, clause_parts};
use serde_json::{Map, Value, json};

use super::Workshop;
use crate::diagnostic;
use crate::output::count;

/// What the standard, its prologue and the usual libraries `lists` and `assoc` give in every Prolog.
const PORTABLE: &str = "! , ; -> \\+ ^ = \\= == \\== @< @> @=< @>= =.. is =:= =\\= < > =< >= true fail false call once \
    catch throw repeat var nonvar atom number atomic compound callable integer float ground acyclic_term functor arg \
    copy_term term_variables compare subsumes_term unify_with_occurs_check findall bagof setof sort keysort clause \
    current_predicate predicate_property atom_length atom_concat sub_atom atom_chars atom_codes char_code \
    number_chars number_codes member memberchk append length reverse nth0 nth1 select permutation list_to_set \
    sum_list maplist foldl empty_assoc get_assoc put_assoc del_assoc del_min_assoc min_assoc max_assoc list_to_assoc \
    ord_list_to_assoc assoc_to_list assoc_to_keys assoc_to_values gen_assoc";

#[derive(Default)]
pub struct Report {
    pub errors: Vec<Error>,
    pub warnings: Vec<Warning>,
    /// The termination and the effects of each export.
    pub analysis: Map<String, Value>,
}

pub fn run(workshop: &Workshop) -> Result<bool> {
    Ok(reports(workshop)?.iter().all(|report| report.errors.is_empty()))
}

/// Lints each battery, and prints what is wrong.
pub fn reports(workshop: &Workshop) -> Result<Vec<Report>> {
    let all =
        workshop.own.iter().map(|(_, battery)| Report::of(battery, workshop)).collect::<Result<Vec<_>>>()?;
    let (mut warnings, mut errors) = (0, 0);
    for report in &all {
        diagnostic::warnings(&report.warnings);
        report.errors.iter().for_each(diagnostic::error);
        (warnings, errors) = (warnings + report.warnings.len() as u64, errors + report.errors.len() as u64);
    }
    let checked = if all.len() == 1 { "1 battery".into() } else { format!("{} batteries", all.len()) };
    diagnostic::note(format_args!("{checked}, {}, {}", count(warnings, "warning"), count(errors, "error")));
    Ok(all)
}

impl Report {
    fn of(battery: &Battery, workshop: &Workshop) -> Result<Self> {
        let (mut report, mut program) = (Self::default(), Program::default());
        let family = resolve(workshop, std::slice::from_ref(&battery.id))?;
        let others = || family.iter().filter(|other| other.id != battery.id);
        let hooks: BTreeSet<Indicator> =
            family.iter().flat_map(|it| it.hooks.clone()).chain(typed_facts()).collect();
        for hook in &hooks {
            program.declare(hook, &Properties { dynamic: true, ..Properties::default() });
            program.set_facts(hook, Facts::Ground);
        }
        let clauses = || (1..).zip(battery.clauses.iter().chain(others().flat_map(|other| &other.clauses)));
        clauses().for_each(|(position, clause)| program.add(position, clause.term.as_ref()));
        let called =
            clauses().flat_map(|(position, clause)| program.calls(&clause.predicate, position)).collect();
        system::teach(&mut program, called);

        let mut said = BTreeSet::new();
        for (position, clause) in (1..).zip(&battery.clauses) {
            let Sentence { predicate, place, singletons, .. } = clause;
            let mut faults =
                Vec::from_iter(redefinition(predicate.clone()).map(|violation| violation.reason));
            if system::module(&battery.id).is_none() {
                faults.extend(system::protect(predicate).err().map(|error| error.to_string()));
            }
            let rival = others().find(|other| !hooks.contains(predicate) && other.defines(predicate));
            faults.extend(rival.map(|other| format!("{predicate} is also defined by `{}`", other.id)));
            if clause_parts(clause.term.as_ref()).1.is_some() {
                let violations = program.findings(predicate, position).unwrap_or_default().violations;
                faults.extend(violations.into_iter().map(|violation| violation.reason));
            }
            for callee in program.calls(predicate, position).iter().filter(|&callee| !program.defines(callee))
            {
                match builtins::find(&callee.name, callee.arity) {
                    None if builtins::forbidden(&callee.name).is_some() => {}
                    None => faults.push(format!("{callee} is called, and neither defined nor required")),
                    Some(builtin)
                        if !matches!(
                            builtin.effect,
                            Effect::Pure | Effect::TestsInstantiation | Effect::ReadsDatabase
                        ) =>
                    {
                        faults.push(format!("{callee} has an effect, and a battery may have none"));
                    }
                    Some(builtin)
                        if !is_portable(builtin.name, builtin.arity) && said.insert(callee.to_string()) =>
                    {
                        report.warnings.push(Warning {
                            code: "not_portable".into(),
                            message: format!("{callee} is not in every Prolog"),
                            place: place.clone(),
                            hint: Some("see whether `core` has a helper for it".into()),
                        });
                    }
                    Some(_) => {}
                }
            }
            faults.retain(|fault| said.insert(fault.clone()));
            report
                .errors
                .extend(faults.into_iter().map(|fault| Error::new(Code::Refused, fault).at(place.clone())));
            if !singletons.is_empty() {
                let names: Vec<&str> = singletons.iter().map(String::as_str).collect();
                report.warnings.push(singleton_warning(&names, place.clone()));
            }
        }
        report.check_manifest(battery);
        for export in &battery.exports {
            let (predicate, mut effects) = (&export.predicate, Effects::default());
            for (position, _) in (1..).zip(&battery.clauses).filter(|(_, it)| it.predicate == *predicate) {
                effects.add(program.findings(predicate, position).unwrap_or_default().effects);
            }
            let ends = program.termination(predicate).unwrap_or_default();
            let found = json!({"termination": ends.class, "termination_modes": ends.modes, "effects": effects.names()});
            report.analysis.insert(predicate.to_string(), found);
        }
        Ok(report)
    }

    fn check_manifest(&mut self, battery: &Battery) {
        let fault = |message: String| Error::new(Code::InvalidFile, format!("`{}`: {message}", battery.id));
        let dropped =
            |place: &Option<_>| fault("an install would drop this directive".into()).at(place.clone());
        self.errors.extend(battery.dropped.iter().map(dropped));
        if battery.exports.is_empty() {
            self.errors.push(
                fault("nothing is exported".into())
                    .hint("state a battery_export/3 for each public predicate"),
            );
        }
        let mut seen = BTreeSet::new();
        for export in &battery.exports {
            let predicate = &export.predicate;
            let shown =
                cells_syntax::parse(&export.signature).ok().and_then(|call| call.as_ref().indicator());
            if !seen.insert(predicate) {
                self.errors.push(fault(format!("{predicate} is exported twice")));
            } else if !battery.defines(predicate) && !battery.hooks.contains(predicate) {
                self.errors.push(fault(format!("{predicate} is exported, and not defined")));
            } else if export.doc.trim().is_empty() {
                self.errors.push(fault(format!("{predicate} has no documentation")));
            } else if shown.is_some_and(|shown| &*shown.name != "/" && shown != *predicate) {
                self.errors.push(fault(format!("{predicate} is documented as {}", export.signature)));
            }
        }
        for input in
            battery.inputs.iter().filter(|it| !matches!(&*it.kind, "attribute" | "relation" | "metric"))
        {
            self.errors.push(fault(format!("the input {} is no attribute, relation or metric", input.name)));
        }
    }
}

fn is_portable(name: &str, arity: u32) -> bool {
    PORTABLE.split_whitespace().any(|portable| portable == name) && (name, arity) != ("sort", 4)
}

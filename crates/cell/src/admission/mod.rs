//! Admission: the only way a rule enters a cell. It is analysed, compiled on trial, and certified in the commit
//! that stores it. An older rule whose findings change gets a new certificate in that same commit.

mod mirror;
mod sandbox;
mod warnings;

use std::collections::{BTreeMap, BTreeSet};

use cells_analysis::{Facts, Findings, Violation, redefinition};
use cells_store::{Clause, Predicate};
use cells_syntax::{Indicator, Term, clause_parts, error_message};
use cells_worker::{Clauses, Fault, Position};
use foldhash::HashMap;
pub use mirror::Mirror;
pub use sandbox::{screen_goal, screen_rule};
use sha2::{Digest, Sha256};

use crate::certificates::Admission;
use crate::stored::{self, PredicateNote, RuleNote};
use crate::threads::{join, lock};
use crate::tiers::{self, Need};
use crate::write::{Reading, Rule, Transaction};
use crate::{AdmittedRule, Cell, Error, Result, Rights, Warning};

type Place = (Indicator, Position);

/// A stored rule whose findings were looked at.
struct Reviewed {
    clause: Clause,
    note: Option<RuleNote>,
    findings: Findings,
    need: Option<Need>,
}

/// Where the rules of a reading are stored.
struct Located<'r> {
    /// One for each rule, in order.
    places: Vec<Place>,
    /// Every stored copy of them, with the rule as it was written.
    copies: HashMap<Place, &'r Rule>,
    /// The copies that have yet to be admitted.
    new: Vec<(Place, Term)>,
}

impl Transaction<'_> {
    /// Admits what the draft now holds, of which `reading` is the latest part.
    pub fn admit(&mut self, reading: &Reading) -> Result<(Vec<AdmittedRule>, Vec<Warning>)> {
        self.keep_batteries_apart()?;
        let errors = self.screen(reading);
        let relevant = self.relevant()?;
        if !reading.rules.is_empty() {
            self.cell.require(Rights::Rules)?;
        }
        let rules = |held: Option<&Predicate>| held.map_or(0, |held| held.rules);
        let differs = |it| rules(self.draft.view().predicate(it)) != rules(self.draft.predicate(it));
        if !reading.rules.is_empty() || relevant.iter().any(differs) {
            self.note_author();
        }
        let Located { places, copies, new } = self.locate(reading)?;
        let cell = self.cell;
        let (reviewed, failed) = std::thread::scope(|scope| {
            let trial = (!new.is_empty()).then(|| scope.spawn(|| verify(cell, &new)));
            (self.review(relevant, copies.keys()), trial.map(join).transpose())
        });
        let mut reviewed = reviewed?;
        for (place, violation) in failed?.into_iter().flatten() {
            // Where analysis has refused the rule too, its reason is the clearer.
            if let Some(rule) = reviewed.get_mut(&place).filter(|rule| rule.findings.violations.is_empty()) {
                rule.findings.violations.push(violation);
            }
        }

        let written = || reading.rules.iter().zip(&places).map(|(rule, place)| (rule, &reviewed[place]));
        let refused = written().filter(|(_, found)| !found.findings.violations.is_empty());
        let refused: Vec<_> = refused.map(|(rule, found)| (rule, found.findings.clone())).collect();
        if !refused.is_empty() || !errors.is_empty() {
            sandbox::refuse(self.cell, self.draft, &refused, errors)?;
        }
        let mut warnings =
            warnings::all(cell, reading, written().map(|(rule, found)| (rule, &found.findings)), self.draft);
        let needs = reviewed.iter().filter_map(|(at, rule)| {
            Some(Need { place: copies.get(at).and_then(|rule| rule.place.clone()), ..rule.need.clone()? })
        });
        let needs = Vec::from_iter(needs.chain(reading.need.clone()));
        let needs = if needs.is_empty() { tiers::of_import(self.draft)? } else { needs };
        warnings.extend(self.accommodate(&needs)?);

        self.certify(&mut reviewed, &copies)?;
        let reply = |place| {
            let Reviewed { clause, note, findings, .. } = &reviewed[place];
            let id = note.as_ref().map_or("", |note| &note.certificate);
            admitted(self.cell, &clause.term, self.draft.handle(clause.term.as_ref()), findings, id)
        };
        Ok((places.iter().map(reply).collect(), warnings))
    }

    /// Checks the heads and the directives, and notes which predicates have facts that are not ground.
    fn screen(&mut self, reading: &Reading) -> Vec<Error> {
        let mut errors = Vec::new();
        for head in &reading.heads {
            let Some(held) = self.draft.predicate(&head.predicate) else { continue };
            // A rule's head is judged with the rule.
            if held.rules == 0 {
                errors.extend(
                    redefinition(head.predicate.clone())
                        .map(|found| sandbox::refusal(&[found], head.place.clone())),
                );
            }
            if head.facts > stored::facts(held) {
                let note = PredicateNote {
                    open: true,
                    nested: head.facts == Facts::Nested,
                    ..PredicateNote::of(held)
                }
                .encode();
                self.draft.set_predicate_note(&head.predicate, note);
            }
        }
        for (goal, place) in &reading.directives {
            errors.extend(screen_goal(self.draft, goal.as_ref()).err().map(|error| error.at(place.clone())));
        }
        errors
    }

    /// The changed predicates that analysis must hear of. Most writes of facts have none.
    fn relevant(&self) -> Result<Vec<Indicator>> {
        let mut relevant = Vec::new();
        for change in self.draft.changes() {
            let (before, after) =
                (self.draft.view().predicate(&change.indicator), self.draft.predicate(&change.indicator));
            let program = |held: Option<&Predicate>| {
                held.map_or((0, None, false), |held| {
                    (held.rules, held.properties.table.clone(), held.properties.volatile)
                })
            };
            let (was, is) = (program(before), program(after));
            if was != is {
                self.cell.require(Rights::Rules)?;
            }
            if was != is || is.0 > 0 || before.map(stored::facts) != after.map(stored::facts) {
                relevant.push(change.indicator);
            }
        }
        Ok(relevant)
    }

    fn locate<'r>(&mut self, reading: &'r Reading) -> Result<Located<'r>> {
        let written: HashMap<&Term, &Rule> =
            reading.rules.iter().rev().map(|rule| (&rule.term, rule)).collect();
        let predicates: BTreeSet<Indicator> =
            written.keys().filter_map(|term| clause_parts(term.as_ref()).0.indicator()).collect();
        let (mut last, mut copies, mut new) = (HashMap::default(), HashMap::default(), Vec::new());
        for predicate in predicates {
            for clause in self.draft.rules_of(&predicate)? {
                if let Some(&rule) = written.get(&clause.term) {
                    let place = (predicate.clone(), clause.position);
                    last.insert(&rule.term, place.clone());
                    copies.insert(place.clone(), rule);
                    new.extend(clause.held.note.is_empty().then_some((place, clause.term)));
                }
            }
        }
        let place = |rule: &Rule| last.get(&rule.term).cloned().ok_or_else(|| Error::from(Fault::Protocol));
        Ok(Located { places: reading.rules.iter().map(place).collect::<Result<_>>()?, copies, new })
    }

    /// The findings on the rules that were just written, and on those that the draft may have affected.
    fn review<'p>(
        &mut self,
        relevant: Vec<Indicator>,
        written: impl Iterator<Item = &'p Place>,
    ) -> Result<BTreeMap<Place, Reviewed>> {
        let mut places: BTreeSet<Place> = written.cloned().chain(self.certified.iter().cloned()).collect();
        let mut reviewed = BTreeMap::new();
        if relevant.is_empty() && places.is_empty() {
            return Ok(reviewed);
        }
        let mut kept = lock(&self.cell.slot.mirror);
        let mut mirror = Mirror::at(kept.take(), self.draft.view())?;
        places.extend(mirror.follow(self.draft, relevant)?);
        for (predicate, position) in places {
            if let Some((clause, findings)) =
                self.draft.clause(&predicate, position)?.zip(mirror.program.findings(&predicate, position))
            {
                let need = tiers::of_rule(self.draft, &mut mirror.program, clause.term.as_ref())?;
                let mut findings = findings;
                findings
                    .warnings
                    .retain(|it| it.code != "unstratified" || !tiers::negates(clause.term.as_ref()));
                reviewed.insert(
                    (predicate, position),
                    Reviewed { note: stored::rule_note(&clause)?, clause, findings, need },
                );
            }
        }
        *kept = Some(mirror);
        Ok(reviewed)
    }

    /// Mints a certificate for each rule that has none for its present findings.
    fn certify(
        &mut self,
        reviewed: &mut BTreeMap<Place, Reviewed>,
        written: &HashMap<Place, &Rule>,
    ) -> Result<()> {
        let mut due = Vec::new();
        for (place, rule) in reviewed {
            let digest = Sha256::digest(stored::encode(&rule.findings));
            let digest: [u8; 16] = std::array::from_fn(|index| digest[index]);
            if rule.note.as_ref().is_none_or(|note| note.findings != digest) {
                let (supersedes, names) = match rule.note.take() {
                    Some(note) => (Some(note.certificate), note.names),
                    None => (None, written.get(place).map_or_else(Vec::new, |rule| rule.names.clone())),
                };
                due.push((place, rule, digest, supersedes, names));
            }
        }
        let admissions = due.iter().map(|((_, position), rule, _, supersedes, names)| Admission {
            term: &rule.clause.term,
            names,
            findings: &rule.findings,
            position: Some(*position),
            supersedes: supersedes.as_deref(),
        });
        let (syntax, revision) = (self.syntax()?, self.draft.view().revision() + 1);
        let ids = self.cell.certify_rules(
            &admissions.collect::<Vec<_>>(),
            &syntax,
            (revision, self.cell.tier(&self.posture()?)),
            self.draft.batch(),
        )?;
        for ((place, rule, findings, _, names), certificate) in due.into_iter().zip(ids) {
            let note =
                RuleNote { certificate, findings, termination: rule.findings.termination.class, names };
            self.draft.set_note(&place.0, place.1, stored::encode(&note))?;
            self.certified.push(place.clone());
            rule.note = Some(note);
        }
        Ok(())
    }
}

/// Has a worker compile rules, and gives the reason for each that it cannot.
fn verify(cell: &Cell<'_>, rules: &[(Place, Term)]) -> Result<Vec<(Place, Violation)>> {
    let mut clauses = Clauses::default();
    (0..).zip(rules).for_each(|(index, (_, rule))| clauses.push(index, rule.as_ref()));
    let failed = cell.lease(true)?.with_restart(|replica| replica.verify(clauses.clone()))?;
    let explain = |(index, error): (Position, Term)| {
        let (place, _) = rules.get(index as usize).ok_or(Fault::Protocol)?;
        let reason = format!("a rule of {} does not compile: {}", place.0, error_message(error.as_ref()));
        Ok((place.clone(), Violation { predicate: place.0.clone(), reason }))
    };
    failed.into_iter().map(explain).collect()
}

fn admitted(
    cell: &Cell<'_>,
    rule: &Term,
    handle: String,
    findings: &Findings,
    certificate: &str,
) -> AdmittedRule {
    let undefined = findings.undefined.iter().map(|predicate| format!("{predicate} is not defined"));
    let warnings = findings.warnings.iter().map(|warning| format!("{}; {}", warning.message, warning.fix));
    AdmittedRule {
        handle,
        predicate: clause_parts(rule.as_ref())
            .0
            .indicator()
            .map_or_else(String::new, |predicate| predicate.to_string()),
        validated: findings.violations.is_empty(),
        termination: findings.termination.class.name().into(),
        termination_basis: findings.termination.basis.clone(),
        termination_modes: findings.termination.modes.clone(),
        reaches: findings.reaches.iter().map(ToString::to_string).collect(),
        reaches_complete: findings.reaches_complete,
        effects: findings.effects.names().into_iter().map(String::from).collect(),
        warnings: warnings.chain(undefined).collect(),
        certificate: cell.cells.reference(certificate),
    }
}

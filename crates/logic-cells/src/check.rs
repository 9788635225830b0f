//! `cells check`: what admission would find in some files, or whether one kind of call ends. Nothing is stored.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use cells_analysis::{
    BASE_CASES, Class, Effects, Facts, Findings, Position, Program, Termination, redefinition,
};
use cells_cell::batteries::system;
use cells_cell::batteries::weights::Notation;
use cells_cell::{singleton_warning, typed_facts};
use cells_platform::{Code, Error, Place, Result, TextFile, Warning};
use cells_syntax::{
    Indicator, Item, Properties, Span, Syntax, SyntaxError, Term, builtins, clause_parts, parse,
};
use clap::Args;
use serde_json::{Value, json};

use crate::args::Format;
use crate::output::{self, count};
use crate::table::Table;
use crate::{NO_ANSWER, diagnostic};

#[derive(Args)]
pub struct Check {
    /// Prolog files, taken together as one program
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Ask whether a call such as 'append(i,o,o)' ends in plain Prolog: i is ground, and o anything
    #[arg(long, value_name = "CALL", value_parser = mode)]
    mode: Option<Mode>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Clone)]
struct Mode {
    text: String,
    predicate: Indicator,
    ground: Vec<bool>,
}

fn mode(text: &str) -> std::result::Result<Mode, &'static str> {
    const EXPECTED: &str = "expected a name and an i or an o for each argument, such as 'append(i,o,o)'";
    let call = parse(text).map_err(|_| EXPECTED)?;
    let ground = call.as_ref().args().map(|letter| match letter.as_atom() {
        Some("i" | "+") => Ok(true),
        Some("o" | "-" | "?") => Ok(false),
        _ => Err(EXPECTED),
    });
    let ground = ground.collect::<std::result::Result<_, _>>()?;
    Ok(Mode { text: call.to_string(), predicate: call.as_ref().indicator().ok_or(EXPECTED)?, ground })
}

/// Where a clause or a directive stands.
#[derive(Clone, Copy)]
struct At<'f>(&'f TextFile, Span);

impl At<'_> {
    fn place(self) -> Option<Place> {
        Some(Place::of(SyntaxError::new(&self.0.text, self.1, "", String::new()), Some(self.0.name.clone())))
    }
}

/// One predicate's facts. Only the first few are kept, as in a cell.
struct Stock<'f> {
    first: At<'f>,
    kind: Facts,
    kept: Vec<(Position, Term)>,
}

#[derive(Default)]
struct Reading<'f> {
    program: Program,
    rules: Vec<(Indicator, Position, At<'f>)>,
    facts: BTreeMap<Indicator, Stock<'f>>,
    directives: Vec<(Term, At<'f>)>,
    warnings: Vec<Warning>,
    /// Clauses for the predicates of system modules.
    shadows: Vec<Error>,
}

pub fn run(check: &Check) -> Result<ExitCode> {
    let files: Vec<TextFile> = check.files.iter().map(|path| TextFile::read(path)).collect::<Result<_>>()?;
    let mut reading = Reading::new(&files)?;
    reading.add_facts(check.mode.is_some());
    let passed = match &check.mode {
        Some(mode) => reading.ask(mode, check.format)?,
        None => reading.admit(check.format)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { NO_ANSWER.into() })
}

impl<'f> Reading<'f> {
    fn new(files: &'f [TextFile]) -> Result<Self> {
        let (mut reading, mut syntax, mut errors) = (Self::default(), Syntax::default(), Vec::new());
        let (mut position, mut declared) = (0, BTreeMap::<Indicator, Properties>::new());
        for file in files {
            let mut text = cells_syntax::Program::new(&file.text);
            let (notation, mut guards) = (Notation::open(&mut syntax, &file.text), Default::default());
            while let Some(entry) = text.next(&mut syntax) {
                let Ok(entry) =
                    entry.map_err(|error| errors.push(Error::syntax(error, Some(file.name.clone()))))
                else {
                    continue;
                };
                let at = At(file, entry.span);
                match entry.item {
                    Item::Clause(clause) => {
                        let singletons: Vec<&str> = entry.variables.singletons().collect();
                        if !singletons.is_empty() {
                            reading.warnings.push(singleton_warning(&singletons, at.place()));
                        }
                        let weighted = notation.rewrite(clause, &mut guards);
                        let weighted =
                            weighted.map_err(|error| errors.push(error.at(at.place()))).unwrap_or_default();
                        // A guard calls the battery, which a cell brings and these files do not have.
                        let clause = weighted.as_ref().map_or(clause, |plain| plain[0].as_ref());
                        for guard in weighted.iter().flatten().skip(1) {
                            declared.extend(
                                clause_parts(guard.as_ref())
                                    .0
                                    .indicator()
                                    .map(|head| (head, Properties::default())),
                            );
                        }
                        position += 1;
                        reading.take(clause, position, at);
                    }
                    Item::Declare(predicate, properties) => {
                        declared.entry(predicate).or_default().merge(&properties)
                    }
                    Item::Goal(goal) | Item::Initialization(goal) => {
                        reading.directives.push((goal.to_term(), at))
                    }
                    Item::Syntax(_) => {}
                }
            }
            notation.close(&mut syntax);
        }
        declared.iter().for_each(|(predicate, properties)| reading.program.declare(predicate, properties));
        let called = reading
            .rules
            .iter()
            .flat_map(|(predicate, position, _)| reading.program.calls(predicate, *position));
        let called = called.collect();
        system::teach(&mut reading.program, called);
        Error::all(errors).map_or(Ok(reading), Err)
    }

    fn take(&mut self, clause: cells_syntax::TermRef<'_>, position: Position, at: At<'f>) {
        let (head, body) = clause_parts(clause);
        let Some(predicate) = head.indicator() else { return };
        if !system::holds(clause) {
            self.shadows.extend(system::protect(&predicate).err().map(|error| error.at(at.place())));
        }
        if body.is_some() {
            self.program.add(position, clause);
            return self.rules.push((predicate, position, at));
        }
        let stock =
            self.facts.entry(predicate).or_insert(Stock { first: at, kind: Facts::None, kept: Vec::new() });
        stock.kind = stock.kind.max(Facts::of(clause));
        if stock.kept.len() as u64 <= BASE_CASES {
            stock.kept.push((position, clause.to_term()));
        }
    }

    /// In a cell, a proof does not count on the facts of a predicate that has no rule, since they come and go.
    fn add_facts(&mut self, plain: bool) {
        let with_rules: HashSet<&Indicator> = self.rules.iter().map(|(predicate, ..)| predicate).collect();
        for (predicate, Stock { kind, kept, .. }) in &self.facts {
            if kept.len() as u64 <= BASE_CASES && (plain || with_rules.contains(predicate)) {
                kept.iter().for_each(|(position, fact)| self.program.add(*position, fact.as_ref()));
            } else {
                self.program.set_facts(predicate, *kind);
            }
        }
        for predicate in typed_facts().filter(|_| !plain) {
            if !self.program.defines(&predicate) {
                self.program.set_facts(&predicate, Facts::Ground);
            }
        }
    }

    /// Says whether the call is proved to end.
    fn ask(&mut self, Mode { text, predicate, ground }: &Mode, format: Format) -> Result<bool> {
        if !self.program.defines(predicate) && builtins::find(&predicate.name, predicate.arity).is_none() {
            return Err(Error::new(
                Code::UnknownPredicate,
                format!("{predicate} is not defined in these files"),
            ));
        }
        let (mut found, warning) = self.program.terminates(predicate, ground);
        let program = &mut self.program;
        if self.directives.iter().any(|(goal, _)| program.examine(goal.as_ref()).effects.may_act()) {
            found = Default::default();
            found.basis = "a directive may change the program as it is loaded".into();
        }
        let (terminates, fix) = (!found.modes.is_empty(), warning.map(|warning| warning.fix));
        if format.json {
            output::json(&json!({
                "mode": text,
                "terminates": terminates,
                "assumes_integers": found.assumes_integers,
                "termination_basis": found.basis,
                "fix": fix,
            }))?;
        } else {
            output::line(format_args!(
                "{text} {}\n  {}",
                if terminates { "ends" } else { "is not proved to end" },
                found.basis
            ))?;
            fix.map_or(Ok(()), |fix| output::line(format_args!("  to fix it: {fix}")))?;
        }
        Ok(terminates)
    }

    /// Says whether a cell would admit it all.
    fn admit(mut self, format: Format) -> Result<bool> {
        let refusal = |reason, at: At<'_>| Error::new(Code::Refused, reason).at(at.place());
        let heads =
            self.facts.iter().filter_map(|(name, stock)| Some((redefinition(name.clone())?, stock.first)));
        let mut errors: Vec<Error> = heads.map(|(violation, at)| refusal(violation.reason, at)).collect();
        errors.append(&mut self.shadows);
        for (goal, at) in &self.directives {
            errors.extend(
                self.program.examine(goal.as_ref()).violations.into_iter().map(|v| refusal(v.reason, *at)),
            );
        }
        let mut rules = Vec::new();
        let mut said = HashSet::new();
        for (predicate, position, at) in &self.rules {
            let findings = self.program.findings(predicate, *position).unwrap_or_default();
            // What a rule only reaches is reported where it is written.
            let own = self.program.calls(predicate, *position);
            let written = findings
                .violations
                .iter()
                .filter(|v| own.contains(&v.predicate) || !findings.reaches.contains(&v.predicate));
            errors.extend(written.map(|violation| refusal(violation.reason.clone(), *at)));
            let undefined = findings.undefined.iter().filter(|name| own.contains(name)).map(|name| {
                let fix = format!("define it, or write `:- dynamic {name}.` if its facts come later");
                ("undefined_predicate".to_owned(), format!("{name} is called but not defined"), fix)
            });
            let others = findings.warnings.iter().map(|w| (w.code.clone(), w.message.clone(), w.fix.clone()));
            for (code, message, fix) in
                undefined.chain(others).filter(|(_, message, _)| said.insert(message.clone()))
            {
                self.warnings.push(Warning { code, message, place: at.place(), hint: Some(fix) });
            }
            rules.push((predicate, *at, findings));
        }
        self.warnings
            .sort_by_cached_key(|warning| warning.place.as_ref().map(|at| (at.file.clone(), at.line)));
        if format.json {
            let rules: Vec<Value> =
                rules.iter().map(|(predicate, at, findings)| rule_json(predicate, *at, findings)).collect();
            output::json(
                &json!({"validated": errors.is_empty(), "rules": rules, "warnings": self.warnings, "errors": errors}),
            )?;
        } else {
            print_predicates(&mut self.program, &rules)?;
            diagnostic::warnings(&self.warnings);
            errors.iter().for_each(diagnostic::error);
            let totals = [(rules.len(), "rule"), (self.warnings.len(), "warning"), (errors.len(), "error")];
            diagnostic::note(totals.map(|(number, noun)| count(number as u64, noun)).join(", "));
        }
        Ok(errors.is_empty())
    }
}

fn rule_json(predicate: &Indicator, At(file, span): At<'_>, findings: &Findings) -> Value {
    let names = |all: &[Indicator]| all.iter().map(ToString::to_string).collect::<Vec<_>>();
    json!({
        "predicate": predicate.to_string(),
        "file": file.name,
        "line": span.line,
        "validated": findings.violations.is_empty(),
        "reasons": findings.violations.iter().map(|violation| &violation.reason).collect::<Vec<_>>(),
        "termination": findings.termination.class,
        "termination_basis": findings.termination.basis,
        "termination_modes": findings.termination.modes,
        "reaches": names(&findings.reaches),
        "reaches_complete": findings.reaches_complete,
        "undefined": names(&findings.undefined),
        "effects": findings.effects.names(),
        "warnings": findings.warnings.iter().map(|w| format!("{}; {}", w.message, w.fix)).collect::<Vec<_>>(),
    })
}

/// A row for each predicate that has rules.
fn print_predicates(program: &mut Program, rules: &[(&Indicator, At<'_>, Findings)]) -> Result<()> {
    let mut predicates = BTreeMap::<&Indicator, (usize, Effects)>::new();
    for (predicate, _, findings) in rules {
        let (rules, effects) = predicates.entry(predicate).or_default();
        *rules += 1;
        effects.add(findings.effects);
    }
    let mut table = Table::new(&["predicate", "rules", "termination", "ends for", "effects"]);
    for (predicate, (rules, effects)) in &predicates {
        let Termination { class, modes, assumes_integers, .. } =
            program.termination(predicate).unwrap_or_default();
        let ends = match class {
            Class::Datalog => "any call".to_owned(),
            _ if assumes_integers && !modes.is_empty() => format!("{} on integers", modes.join(" ")),
            _ => modes.join(" "),
        };
        table.extend(&[
            &predicate.to_string(),
            &rules.to_string(),
            class.name(),
            &ends,
            &effects.names().join(" "),
        ]);
    }
    if predicates.is_empty() { Ok(()) } else { output::print(|out| table.write(out)) }
}

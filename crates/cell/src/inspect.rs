//! Looking at what a cell holds, with no worker: reflection, export and provenance.

use std::io::Write;

use cells_store::{Clause, View};
use cells_syntax::{Indicator, Properties, Syntax, Term, WriteOptions};

use crate::memory::Annotator;
use crate::{Cell, Code, Error, Predicate, Provenance, Reflection, Result, stored};

impl Cell<'_> {
    /// The cell's predicates, each with up to `samples` clauses.
    pub fn reflect(&self, samples: usize) -> Result<Reflection> {
        let view = self.view()?;
        let syntax = stored::syntax(view.settings())?;
        let mut predicates = Vec::new();
        for (indicator, held) in view.predicates() {
            let mut shown = Vec::new();
            let mut pages = view.pages(indicator);
            while shown.len() < samples
                && let Some(page) = pages.next()
            {
                for row in page?.iter().take(samples - shown.len()) {
                    shown.push(clause_text(&row.to_clause(), &syntax)?);
                }
            }
            predicates.push(Predicate {
                indicator: indicator.clone(),
                properties: held.properties.clone(),
                facts: held.facts,
                rules: held.rules,
                termination: weakest_class(&view, indicator)?,
                samples: shown,
            });
        }
        Ok(Reflection { revision: view.revision(), predicates, syntax: syntax.into() })
    }

    /// Writes the cell as Prolog text, and gives the revision written. Unless it is `plain`, comments hold the sources.
    pub fn export(&self, out: &mut dyn Write, plain: bool) -> Result<u64> {
        let view = self.view()?;
        let mut put = |text: &str| {
            out.write_all(text.as_bytes())
                .map_err(|error| Error::new(Code::Io, format!("cannot write the export: {error}")))
        };
        let mut annotator = (!plain && !view.predicates().is_empty()).then(Annotator::default);
        if annotator.is_some() {
            put(&Annotator::heading())?;
        }
        let directive = |goal| Syntax::default().portray_clause(Term::compound(":-", [goal]).as_ref(), &[]);
        // Clauses come first, in the default syntax, so that no change of a flag alters how they are read back.
        // New operators only make them easier to read.
        let syntax = stored::syntax(view.settings())?;
        let mut written = Syntax::default();
        let mut last = Vec::new();
        for change in syntax.changes() {
            match change.as_ref().matches("op") {
                Some([priority, kind, names]) if written.op(priority, kind, names).is_ok() => {
                    put(&directive(change))?
                }
                _ => last.push(change),
            }
        }
        // Another Prolog does not know the typed facts that rules call, until it has one.
        let rules = view.rules()?;
        for typed in stored::typed_facts().filter(|typed| view.predicate(typed).is_none()) {
            let calls = |rule: &Clause| {
                rule.term.as_ref().subterms().any(|it| it.indicator().as_ref() == Some(&typed))
            };
            if rules.iter().any(|(_, rule)| calls(rule)) {
                put(&directive(Term::compound("dynamic", [typed.to_term()])))?;
            }
        }
        for (index, (indicator, held)) in view.predicates().into_iter().enumerate() {
            put(if index > 0 { "\n" } else { "" })?;
            for goal in declarations(indicator, &held.properties, held.facts + held.rules == 0) {
                put(&written.portray_clause(Term::compound(":-", [goal]).as_ref(), &[]))?;
            }
            for page in view.pages(indicator) {
                self.check_cancelled()?;
                for row in page?.iter() {
                    annotator
                        .as_mut()
                        .and_then(|it| it.before(row.held))
                        .map_or(Ok(()), |line| put(&line))?;
                    let note =
                        if row.held.note.is_empty() { None } else { stored::rule_note(&row.to_clause())? };
                    put(&written.portray_clause(row.term, &note.map_or_else(Vec::new, |note| note.names)))?;
                }
            }
        }
        last.into_iter().try_for_each(|change| put(&directive(change)))?;
        Ok(view.revision())
    }

    /// Where each of these clauses came from, if the cell held it at `revision`.
    pub fn provenance(&self, revision: u64, clauses: &[Term]) -> Result<Vec<Option<Provenance>>> {
        let mut draft = self.view()?.at(revision)?.draft();
        let trace = |term: &Term| {
            let copies = draft.find(term.as_ref())?;
            let Some(first) = copies.first() else { return Ok(None) };
            let note = stored::rule_note(first)?;
            let mut sources: Vec<String> =
                copies.iter().flat_map(|copy| &copy.held.sources).map(|source| source.name.clone()).collect();
            sources.sort();
            sources.dedup();
            Ok(Some(Provenance {
                handle: draft.handle(term.as_ref()),
                sources,
                certificate: note.as_ref().map(|note| self.cells.reference(&note.certificate)),
                names: note.map_or_else(Vec::new, |note| note.names),
            }))
        };
        clauses.iter().map(trace).collect()
    }
}

fn weakest_class(view: &View, predicate: &Indicator) -> Result<Option<String>> {
    let notes = view.rules_of(predicate)?.iter().map(stored::rule_note).collect::<Result<Vec<_>>>()?;
    Ok(notes.into_iter().flatten().map(|note| note.termination).max().map(|class| class.name().into()))
}

/// The directives that declare a predicate. An empty one needs `dynamic` to stay known.
pub fn declarations(predicate: &Indicator, properties: &Properties, empty: bool) -> impl Iterator<Item = Term> {
    let of = |name| Term::compound(name, [predicate.to_term()]);
    let table = properties.table.as_ref().map(|head| {
        match head.as_ref().args().all(|mode| mode.as_var().is_some()) {
            true => of("table"),
            false => Term::compound("table", [head]),
        }
    });
    let dynamic = (properties.dynamic || empty).then(|| of("dynamic"));
    [table, dynamic, properties.volatile.then(|| of("volatile"))].into_iter().flatten()
}

/// A stored clause on one line, with its author's names for the variables.
pub fn clause_text(clause: &Clause, syntax: &Syntax) -> Result<String> {
    let names = stored::rule_note(clause)?.map_or_else(Vec::new, |note| note.names);
    Ok(one_line(&clause.term, &names, syntax))
}

pub fn one_line(clause: &Term, names: &[Box<str>], syntax: &Syntax) -> String {
    let names = cells_syntax::name_variables(clause.as_ref(), names);
    syntax.write(clause.as_ref(), &WriteOptions { names: &names, spacing: true, ..WriteOptions::QUOTED })
}

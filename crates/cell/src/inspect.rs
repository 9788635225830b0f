//! Looking at what a cell holds, with no worker: reflection and provenance.

use cells_store::{Clause, View};
use cells_syntax::{Indicator, Properties, Syntax, Term, WriteOptions};

use crate::{Cell, Predicate, Provenance, Reflection, Result, stored};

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
pub fn declarations(
    predicate: &Indicator,
    properties: &Properties,
    empty: bool,
) -> impl Iterator<Item = Term> {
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

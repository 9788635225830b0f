//! A cell as Prolog text: all of it, or a part that goes on from a clause.

use std::io::Write;

use cells_store::{Clause, Position, View};
use cells_syntax::{Syntax, Term};

use crate::inspect::declarations;
use crate::memory::Annotator;
use crate::{Cell, Code, Error, Result, stored};

/// The end of a clause in the export of one revision.
#[derive(Clone, Copy, Debug)]
pub struct ExportMark {
    /// Its predicate's place among all, by name.
    pub predicate: usize,
    pub position: Position,
}

pub struct ExportPart {
    pub text: String,
    /// Each with the bytes of the text that come before it.
    pub marks: Vec<(usize, ExportMark)>,
    pub revision: u64,
}

impl Cell<'_> {
    /// Writes the cell as Prolog text, and gives the revision written. Unless it is `plain`, comments hold the sources.
    pub fn export(&self, out: &mut dyn Write, plain: bool) -> Result<u64> {
        let view = self.view()?;
        let failed = |error| Error::new(Code::Io, format!("cannot write the export: {error}"));
        self.each_piece(&view, plain, None, |text, _| {
            out.write_all(text.as_bytes()).map(|()| true).map_err(failed)
        })?;
        Ok(view.revision())
    }

    /// What [`Self::export`] writes after a mark: more than `bytes` of it, or else all.
    pub fn export_part(&self, plain: bool, after: Option<ExportMark>, bytes: usize) -> Result<ExportPart> {
        let view = self.view()?;
        let mut part = ExportPart { text: String::new(), marks: Vec::new(), revision: view.revision() };
        self.each_piece(&view, plain, after, |text, mark| {
            part.text.push_str(text);
            part.marks.extend(mark.map(|mark| (part.text.len(), mark)));
            Ok(part.text.len() <= bytes)
        })?;
        Ok(part)
    }

    /// Gives `take` the text piece by piece. After each clause, it says whether to go on.
    fn each_piece(
        &self,
        view: &View,
        plain: bool,
        after: Option<ExportMark>,
        mut take: impl FnMut(&str, Option<ExportMark>) -> Result<bool>,
    ) -> Result<()> {
        let predicates = view.predicates();
        let mut annotator = (!plain && !predicates.is_empty()).then(Annotator::default);
        let (written, operators, last) = split_syntax(view)?;
        if after.is_none() {
            let heading = annotator.is_some().then(Annotator::heading);
            let directives = operators.into_iter().chain(missing_typed_facts(view)?).map(directive);
            take(&heading.into_iter().chain(directives).collect::<String>(), None)?;
        }
        let predicates = predicates.into_iter().enumerate().skip(after.map_or(0, |mark| mark.predicate));
        for (index, (indicator, held)) in predicates {
            let mut from = Position::MIN;
            if let Some(mark) = after.filter(|mark| mark.predicate == index) {
                // The sources are named again only where they differ from those of the clause before.
                if let Some((annotator, clause)) =
                    annotator.as_mut().zip(view.clause(indicator, mark.position)?)
                {
                    annotator.before(&clause.held);
                }
                from = mark.position.saturating_add(1);
            } else {
                take(if index > 0 { "\n" } else { "" }, None)?;
                for goal in declarations(indicator, &held.properties, held.facts + held.rules == 0) {
                    take(&written.portray_clause(Term::compound(":-", [goal]).as_ref(), &[]), None)?;
                }
            }
            for page in view.pages_from(indicator, from) {
                self.check_cancelled()?;
                for row in page?.iter() {
                    if let Some(line) = annotator.as_mut().and_then(|it| it.before(row.held)) {
                        take(&line, None)?;
                    }
                    let note =
                        if row.held.note.is_empty() { None } else { stored::rule_note(&row.to_clause())? };
                    let text =
                        written.portray_clause(row.term, &note.map_or_else(Vec::new, |note| note.names));
                    if !take(&text, Some(ExportMark { predicate: index, position: row.position }))? {
                        return Ok(());
                    }
                }
            }
        }
        take(&last.into_iter().map(directive).collect::<String>(), None).map(drop)
    }
}

fn directive(goal: Term) -> String {
    Syntax::default().portray_clause(Term::compound(":-", [goal]).as_ref(), &[])
}

/// The syntax in which the clauses are written, the directives that set it, and those that follow the clauses.
///
/// No change of a flag may alter how the clauses are read back. New operators only make them easier to read.
fn split_syntax(view: &View) -> Result<(Syntax, Vec<Term>, Vec<Term>)> {
    let (syntax, mut written) = (stored::syntax(view.settings())?, Syntax::default());
    let (first, last) = syntax.changes().into_iter().partition(|change: &Term| {
        let op = change.as_ref().matches("op");
        op.is_some_and(|[priority, kind, names]| written.op(priority, kind, names).is_ok())
    });
    Ok((written, first, last))
}

/// Another Prolog does not know the typed facts that rules call, until it has one.
fn missing_typed_facts(view: &View) -> Result<Vec<Term>> {
    let rules = view.rules()?;
    let missing = stored::typed_facts().filter(|typed| {
        let calls =
            |rule: &Clause| rule.term.as_ref().subterms().any(|it| it.indicator().as_ref() == Some(typed));
        view.predicate(typed).is_none() && rules.iter().any(|(_, rule)| calls(rule))
    });
    Ok(missing.map(|typed| Term::compound("dynamic", [typed.to_term()])).collect())
}

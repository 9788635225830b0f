//! A rulebook as JSON, with its clauses as Prolog text in the default syntax.

use cells_store::Source;
use cells_syntax::{Indicator, Program, Properties, Syntax, Term, clause_parts, prepare_clause};
use serde::{Deserialize, Serialize};

use super::Rulebook;
use super::rulebook::{Definition, Written};
use crate::inspect::one_line;

#[derive(Serialize, Deserialize)]
pub struct Portable {
    /// The goals that set its operators and flags.
    syntax: Vec<String>,
    predicates: Vec<Predicate>,
}

#[derive(Serialize, Deserialize)]
struct Predicate {
    name: String,
    arity: u32,
    dynamic: bool,
    volatile: bool,
    table: Option<String>,
    whole: bool,
    battery: Option<String>,
    clauses: Vec<Clause>,
}

#[derive(Serialize, Deserialize)]
struct Clause {
    text: String,
    sources: Vec<Source>,
}

impl From<Rulebook> for Portable {
    fn from(book: Rulebook) -> Self {
        let plain = Syntax::default();
        let clause =
            |it: Written| Clause { text: one_line(&it.term, &it.names, &plain), sources: it.sources };
        let predicate = |(predicate, it): (Indicator, Definition)| Predicate {
            name: predicate.name.into(),
            arity: predicate.arity,
            dynamic: it.properties.dynamic,
            volatile: it.properties.volatile,
            table: it.properties.table.map(|head| one_line(&head, &[], &plain)),
            whole: it.whole,
            battery: it.battery,
            clauses: it.clauses.into_iter().map(clause).collect(),
        };
        Self {
            syntax: book.syntax.changes().iter().map(|goal| one_line(goal, &[], &plain)).collect(),
            predicates: book.predicates.into_iter().map(predicate).collect(),
        }
    }
}

impl TryFrom<Portable> for Rulebook {
    type Error = String;

    fn try_from(portable: Portable) -> Result<Self, String> {
        let (mut book, plain) = (Self::default(), Syntax::default());
        let read = |text: &str| plain.read(text).map_err(|error| format!("{}: {text}", error.message));
        for goal in &portable.syntax {
            let directive = format!(":- {goal}.");
            Program::new(&directive).next(&mut book.syntax).transpose().map_err(|error| error.message)?;
        }
        for Predicate { name, arity, dynamic, volatile, table, whole, battery, clauses } in
            portable.predicates
        {
            let predicate = Indicator::new(&name, arity);
            let clause = |Clause { text, sources }| {
                let parsed = read(&text)?;
                let fits =
                    |term: &Term| clause_parts(term.as_ref()).0.indicator().as_ref() == Some(&predicate);
                match prepare_clause(parsed.term.as_ref()).ok().filter(fits) {
                    Some(term) if !sources.is_empty() => Ok(Written { term, names: parsed.names, sources }),
                    _ => Err(format!("{text} is no clause of {predicate} with a source")),
                }
            };
            let clauses = clauses.into_iter().map(clause).collect::<Result<_, _>>()?;
            let table = table.map(|head| read(&head).map(|parsed| parsed.term)).transpose()?;
            let properties = Properties { dynamic, volatile, table };
            book.predicates.insert(predicate, Definition { properties, whole, battery, clauses });
        }
        Ok(book)
    }
}

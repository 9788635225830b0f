//! The tools that run a goal: one that may write, and one that cannot.

use std::num::NonZeroUsize;

use cells_cell::{self as cell, Prolog};
use cells_gateway::{About, Code, Effect, Error, Result, Tool};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::words::untranslated;
use super::{Clauses, ExpectedRevision, Moment, Namespace, Page, exactly_one};
use crate::{Call, Services, json, typed};

/// Run a Prolog goal that may also change the cell with assertz/1 and retract/1, such as "retract(stock(bolt,
/// N)), M is N - 1, assertz(stock(bolt, M))". Its writes commit together, or not at all if it ends in an error.
/// The reply is as for logic_ask, which is the tool to prefer for a question.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    pub namespace: Namespace,
    /// A goal, such as "depends_on(X, auth), owner(X, Team)". Variables start with a capital; those that start
    /// with _ are left out of the results.
    pub prolog: Option<String>,
    /// In place of prolog: typed facts to join, with {"var": "X"} as a variable, such as {"type": "relation",
    /// "subject": {"var": "X"}, "relation": "depends_on", "object": "auth"}.
    pub patterns: Option<Vec<Map<String, Value>>>,
    /// In place of prolog: a question in words, if the operator has set a language model. It only reads, and the
    /// reply's `prolog` is the goal that was run.
    pub question: Option<String>,
    /// Values for variables of the goal, such as {"Name": "Dana Ortiz"}. They need no quoting, and are never
    /// read as Prolog.
    pub bindings: Map<String, Value>,
    /// The most answers to give.
    pub limit: Option<NonZeroUsize>,
    /// From the last reply. Send the same goal with it to get the next page.
    pub cursor: Option<String>,
    /// Facts or rules to assume for this query only.
    #[schemars(with = "Clauses")]
    pub given: Vec<Value>,
    /// Patterns of facts or rules to hide from this query only.
    #[schemars(with = "Clauses")]
    pub without: Vec<Value>,
    /// Also list the answers gained and lost through given and without.
    pub diff: bool,
    /// Answer from an earlier revision, a time such as "2027-03-05T17:00:00Z", or a snapshot.
    pub as_of: Option<Moment>,
    /// Refuse any write.
    pub read_only: bool,
    /// The most credits that the goal's calls of call_tool and its relatives may cost.
    pub credits: Option<u64>,
    pub expected_revision: ExpectedRevision,
}

impl Query {
    pub(crate) fn into_request(self, tool: &str) -> Result<cell::Query> {
        let goal = match (self.prolog, self.patterns) {
            _ if self.question.is_some() => return Err(untranslated(tool, "question")),
            (Some(text), None) => Prolog::Text(text),
            (None, Some(patterns)) => typed::goal(&patterns)?,
            _ => return Err(exactly_one(tool, "`prolog`, `patterns` and `question`")),
        };
        let as_of = match self.as_of.map(|moment| moment.read()).transpose()? {
            None => None,
            Some(cell::Moment::Revision(revision)) => Some(revision),
            Some(_) => {
                return Err(Error::new(
                    Code::InvalidArgument,
                    format!("{tool} cannot look back to a time or a snapshot"),
                ));
            }
        };
        let bind = |(name, value)| Ok((name, json::to_term(&value)?));
        Ok(cell::Query {
            bindings: self.bindings.into_iter().map(bind).collect::<Result<_>>()?,
            limit: self.limit.map(NonZeroUsize::get),
            cursor: self.cursor,
            as_of,
            given: typed::clauses("given", self.given)?,
            without: typed::clauses("without", self.without)?,
            diff: self.diff,
            read_only: self.read_only,
            credits: self.credits,
            ..cell::Query::new(goal)
        })
    }

    pub(super) fn answer(mut self, call: &Call, tool: &str) -> Result<Page> {
        if let Some(question) = self.question.take() {
            return self.answer_words(call, tool, &question);
        }
        let (cell, query) = self.open(call, tool)?;
        Ok(Page::new(cell.query(&query)?, call.budget))
    }

    /// The cell to ask, and what to ask it.
    pub(crate) fn open<'a>(mut self, call: &Call<'a>, tool: &str) -> Result<(cell::Cell<'a>, cell::Query)> {
        /// The fewest tokens that a row takes.
        const ROW: usize = 3;
        let cell = self.namespace.cell_at(call, self.expected_revision)?;
        let as_of = self.as_of.take();
        let mut query = self.into_request(tool)?;
        look_back(&mut query, &cell, as_of.as_ref())?;
        // Rows that cannot be shown are not worth finding, unless finding them writes or they are compared.
        let only_shown = (query.read_only || query.cursor.is_some()) && !query.diff;
        if let Some(room) = call.budget.beside(&Value::Null).filter(|_| only_shown) {
            query.limit = Some(query.limit.unwrap_or(usize::MAX).min(room / ROW));
        }
        Ok((cell, query))
    }
}

/// Makes a query read the cell as it was at a moment.
pub(super) fn look_back(
    query: &mut cell::Query,
    cell: &cell::Cell<'_>,
    moment: Option<&Moment>,
) -> Result<()> {
    if let Some(moment) = moment {
        let (revision, expired) = cell.revision_at(&moment.read()?)?;
        query.as_of = Some(revision);
        query.without.extend(expired.into_iter().map(Prolog::from));
    }
    Ok(())
}

impl Tool<Services> for Query {
    const ABOUT: About = About::new("logic.query", "Run a goal that may write", Effect::Depends).by_commit();
    type Output = Page;

    fn run(self, call: &Call) -> Result<Page> {
        self.answer(call, Self::ABOUT.name)
    }
}

/// Ask a cell a question in Prolog (SWI-Prolog's dialect), and get all that its facts and rules imply. Changes
/// nothing. `results` has a row of variable values for each answer: [] means no, and [{}] means yes. If
/// `complete` is false there may be more: follow `cursor`. Count with aggregate_all(count, Goal, N).
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Ask(#[schemars(schema_with = "reading_parameters")] pub Query);

fn reading_parameters(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = Query::json_schema(generator);
    if let Some(Value::Object(parameters)) = schema.get_mut("properties") {
        parameters.retain(|name, _| !matches!(name.as_str(), "read_only" | "expected_revision"));
    }
    schema
}

impl Tool<Services> for Ask {
    const ABOUT: About = About::new("logic.ask", "Ask a question", Effect::Reads);
    type Output = Page;

    fn run(self, call: &Call) -> Result<Page> {
        Query { read_only: true, ..self.0 }.answer(call, Self::ABOUT.name)
    }
}

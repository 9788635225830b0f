//! `logic.tabulate`: entities, a predicate or a goal as flat records.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use cells_cell::{self as cell, Answers, Cell, Prolog};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use cells_syntax::{Term, TermRef};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Moment, Namespace, exactly_one, foreign_cursor};
use crate::json::Json;
use crate::{Call, Services};

/// The most cells, empty ones included, of a table of entities.
const MOST_CELLS: usize = 50_000_000;

const ENTITIES: &str = "entity(E), A = [], V = [] ; attribute(E, A, V) ; metric(E, A, V)";

/// Get flat records, as JSON or CSV: one for each answer to a goal, for each fact of a predicate, or by default for
/// each entity, with its attributes and metrics as columns. Changes nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tabulate {
    pub namespace: Namespace,
    /// A goal. Its variables are the columns.
    pub prolog: Option<String>,
    /// In place of prolog: a predicate, such as "owner/2". Its described arguments are the columns.
    pub predicate: Option<String>,
    /// The columns to give, in this order. Default: all.
    pub columns: Vec<String>,
    /// "json" (the default) or "csv".
    #[schemars(with = "String")]
    pub format: Layout,
    /// The most records to give.
    pub limit: Option<NonZeroUsize>,
    /// From the last reply, to get the next page.
    pub cursor: Option<String>,
    /// Read an earlier revision, time or snapshot.
    pub as_of: Option<Moment>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    #[default]
    Json,
    Csv,
}

struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

impl Tool<Services> for Tabulate {
    const ABOUT: About = About::new("logic.tabulate", "Get flat records", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = self.namespace.cell(call)?;
        let resumed = self
            .cursor
            .as_deref()
            .map(|it| super::transfer::read_cursor(it).ok_or_else(foreign_cursor))
            .transpose()?;
        let (goal, names) = match (&self.prolog, &self.predicate) {
            (Some(goal), None) => (Prolog::from(&**goal), None),
            (None, Some(predicate)) => all_of(&cell, predicate).map(|(goal, names)| (goal, Some(names)))?,
            (None, None) => (ENTITIES.into(), None),
            _ => return Err(exactly_one(Self::ABOUT.name, "`prolog` and `predicate`, or neither")),
        };
        let mut query = cell::Query { read_only: true, ..cell::Query::new(goal) };
        super::query::look_back(&mut query, &cell, self.as_of.as_ref())?;
        query.as_of = resumed.map(|(revision, _)| revision).or(query.as_of);
        let answers = every_answer(&cell, query)?;
        let value = |term: TermRef<'_>| to_json(&Json::new(term, &answers.syntax));
        let table = match self.prolog.is_none() && self.predicate.is_none() {
            true => entities(&answers, value, &self.columns)?,
            false => Table {
                columns: names.unwrap_or_else(|| answers.variables.clone()),
                rows: answers.rows.iter().map(|row| row.as_ref().args().map(value).collect()).collect(),
            },
        };
        let Table { columns, rows } = table.select(&self.columns)?;
        let start = resumed.map_or(0, |(_, start)| start);
        let rest = rows.get(start..).ok_or_else(foreign_cursor)?;
        let rest = &rest[..self.limit.map_or(rest.len(), |limit| limit.get().min(rest.len()))];
        let record =
            |row: &Vec<Value>| columns.iter().cloned().zip(row.iter().cloned()).collect::<Map<_, _>>();
        let shown = &rest[..call.budget.page(&json!(columns), rest.iter().map(record))];
        let cursor = (start + shown.len() < rows.len())
            .then(|| format!("{}:{}", answers.revision, start + shown.len()));
        let mut reply = json!({"columns": columns});
        match self.format {
            Layout::Json => reply["records"] = shown.iter().map(record).collect(),
            Layout::Csv => {
                let (header, mut csv) =
                    (Vec::from_iter(columns.iter().map(|name| Value::from(&**name))), Vec::new());
                let lines = (start == 0).then_some(&header).into_iter().chain(shown).map(Vec::as_slice);
                cells_formats::write_csv(&mut csv, lines)
                    .map_err(|cause| Error::new(Code::Io, cause.to_string()))?;
                reply["csv"] = String::from_utf8_lossy(&csv).into();
            }
        }
        reply["total"] = rows.len().into();
        reply["complete"] = cursor.is_none().into();
        reply["cursor"] = cursor.into();
        reply["revision"] = answers.revision.into();
        Ok(reply)
    }
}

/// The goal for all of a predicate, and the names of its arguments.
fn all_of(cell: &Cell<'_>, predicate: &str) -> Result<(Prolog, Vec<String>)> {
    let predicate = cell.predicate_named(predicate)?;
    let goal = Term::build(|out| {
        out.callable(&predicate.name, predicate.arity as usize);
        (0..predicate.arity).for_each(|number| out.var(number));
    });
    let numbered: Vec<String> = (1..=predicate.arity).map(|number| format!("column_{number}")).collect();
    let described = cell.described()?.remove(&predicate).map(|it| it.arguments);
    let is_usable =
        |names: &Vec<String>| std::collections::HashSet::<_>::from_iter(names).len() == numbered.len();
    let variables = numbered.iter().map(|name| name.as_str().into()).collect();
    Ok((Prolog::Term(goal, variables), described.filter(is_usable).unwrap_or_else(|| numbered.clone())))
}

fn every_answer(cell: &Cell<'_>, query: cell::Query) -> Result<Answers> {
    let mut all = cell.query(&query)?;
    all.calls.require_success("table")?;
    let (mut cursor, mut is_complete) = (all.cursor_after(all.rows.len()), all.complete);
    while cursor.is_some() && all.rows.len() * all.variables.len().max(1) < MOST_CELLS / 2 {
        let mut next = cell.query(&cell::Query { cursor, ..query.clone() })?;
        (cursor, is_complete) = (next.cursor_after(next.rows.len()), next.complete);
        all.rows.append(&mut next.rows);
    }
    is_complete.then_some(all).ok_or_else(too_large)
}

fn too_large() -> Error {
    Error::new(Code::LimitExceeded, "the table is too large to make at once")
        .hint("ask for fewer columns, or page through the goal with logic.query")
        .with("limit", "answers")
}

/// A row for each entity. An attribute with several values has the list of them.
fn entities(answers: &Answers, value: impl Fn(TermRef<'_>) -> Value, wanted: &[String]) -> Result<Table> {
    let (mut columns, mut rows) = (vec!["entity".to_string()], Vec::<Vec<Vec<Value>>>::new());
    let (mut row_of, mut column_of) = (HashMap::new(), HashMap::new());
    for [entity, name, held] in answers.rows.iter().filter_map(|row| row.as_ref().matches("row")) {
        let row = *row_of.entry(entity).or_insert_with(|| {
            rows.push(vec![vec![value(entity)]]);
            rows.len() - 1
        });
        if matches!(name.view(), cells_syntax::View::Nil) {
            continue;
        }
        let column = *column_of.entry(name).or_insert_with(|| {
            let mut name = name.as_atom().map_or_else(|| name.to_string(), String::from);
            while columns.contains(&name) {
                name.push('_');
            }
            (wanted.is_empty() || wanted.contains(&name)).then(|| {
                columns.push(name);
                columns.len() - 1
            })
        });
        if rows.len() * columns.len() > MOST_CELLS {
            return Err(too_large());
        }
        if let Some(column) = column {
            let width = rows[row].len().max(column + 1);
            rows[row].resize(width, Vec::new());
            rows[row][column].push(value(held));
        }
    }
    let flat = |mut values: Vec<Value>| {
        if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() }
    };
    let row = |row: Vec<_>| {
        row.into_iter().map(flat).chain(std::iter::repeat(Value::Null)).take(columns.len()).collect()
    };
    Ok(Table { rows: rows.into_iter().map(row).collect(), columns })
}

impl Table {
    fn select(self, wanted: &[String]) -> Result<Self> {
        if wanted.is_empty() {
            return Ok(self);
        }
        let find = |name: &String| {
            let unknown = || Error::new(Code::InvalidArgument, format!("there is no column `{name}`"));
            let hint = || format!("those found are {}", self.columns.join(", "));
            self.columns.iter().position(|it| it == name).ok_or_else(|| unknown().hint(hint()))
        };
        let chosen: Vec<usize> = wanted.iter().map(find).collect::<Result<_>>()?;
        let rows =
            self.rows.iter().map(|row| chosen.iter().map(|&index| row[index].clone()).collect()).collect();
        Ok(Self { columns: wanted.into(), rows })
    }
}

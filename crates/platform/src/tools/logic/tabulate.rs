//! `logic.tabulate`: entities, a predicate or a goal as flat records.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use cells_cell::{self as cell, Answers, Cell, Prolog};
use cells_gateway::{About, Code, Effect, Error, Result, Tool, to_json};
use cells_store::Position;
use cells_syntax::{Indicator, Syntax, Term, TermRef};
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

/// The rows of a table that one reply might show.
struct Window {
    table: Table,
    /// Where each row's fact is, if the rows are stored facts.
    positions: Vec<Position>,
    total: usize,
    revision: u64,
}

/// The revision being read, the rows given so far, and the position of the last of them.
struct Cursor(u64, usize, Option<Position>);

impl Cursor {
    fn read(text: &str) -> Option<Self> {
        let (start, position) = text.split_once('@').map_or((text, None), |(start, at)| (start, Some(at)));
        let (revision, given) = super::transfer::read_cursor(start)?;
        Some(Self(revision, given, position.map(str::parse).transpose().ok()?))
    }
}

impl Tabulate {
    fn window(&self, cell: &Cell<'_>, resumed: Option<&Cursor>, most: usize) -> Result<Window> {
        let (goal, stored) = match (&self.prolog, &self.predicate) {
            (Some(goal), None) => (Prolog::from(&**goal), None),
            (None, Some(predicate)) => {
                let predicate = cell.predicate_named(predicate)?;
                all_of(cell, &predicate).map(|(goal, names)| (goal, Some((predicate, names))))?
            }
            (None, None) => (ENTITIES.into(), None),
            _ => return Err(exactly_one(Self::ABOUT.name, "`prolog` and `predicate`, or neither")),
        };
        let mut query = cell::Query { read_only: true, ..cell::Query::new(goal) };
        super::query::look_back(&mut query, cell, self.as_of.as_ref())?;
        query.as_of = resumed.map(|it| it.0).or(query.as_of);
        let row = |term: &Term, syntax: &Syntax| {
            term.as_ref().args().map(|value| to_json(&Json::new(value, syntax))).collect()
        };
        let from = resumed.map_or(Some(Position::MIN), |it| it.2.map(|last| last.saturating_add(1)));
        if let Some(((predicate, names), from)) =
            stored.as_ref().zip(from).filter(|_| query.without.is_empty())
            && let Some(held) = cell.stored_facts(predicate, (query.as_of, from), most)?
        {
            let (positions, rows) =
                held.facts.iter().map(|(at, fact)| (*at, row(fact, &held.syntax))).unzip();
            let table = Table { columns: names.clone(), rows };
            return Ok(Window { table, positions, total: held.total, revision: held.revision });
        }
        let (answers, start) = (every_answer(cell, query)?, resumed.map_or(0, |it| it.1));
        let (total, table) = if self.prolog.is_none() && self.predicate.is_none() {
            let Table { columns, rows } =
                entities(&answers, |term| to_json(&Json::new(term, &answers.syntax)), &self.columns)?;
            (rows.len(), Table { columns, rows: rows.into_iter().skip(start).take(most).collect() })
        } else {
            let columns = stored.map_or_else(|| answers.variables.clone(), |(_, names)| names);
            let rows =
                answers.rows.iter().skip(start).take(most).map(|it| row(it, &answers.syntax)).collect();
            (answers.rows.len(), Table { columns, rows })
        };
        Ok(Window { table, positions: Vec::new(), total, revision: answers.revision })
    }
}

impl Tool<Services> for Tabulate {
    const ABOUT: About = About::new("logic.tabulate", "Get flat records", Effect::Reads).optional();
    type Output = Value;

    fn run(self, call: &Call) -> Result<Value> {
        let cell = self.namespace.cell(call)?;
        let resumed =
            self.cursor.as_deref().map(|it| Cursor::read(it).ok_or_else(foreign_cursor)).transpose()?;
        // A record takes at least a token.
        let room = call.budget.beside(&Value::Null).map_or(usize::MAX, |tokens| tokens.max(1));
        let most = self.limit.map_or(room, |limit| limit.get().min(room));
        let Window { table, positions, total, revision } = self.window(&cell, resumed.as_ref(), most)?;
        let Table { columns, rows } = table.select(&self.columns)?;
        let start = resumed.map_or(0, |it| it.1);
        if start > total {
            return Err(foreign_cursor());
        }
        let record =
            |row: &Vec<Value>| columns.iter().cloned().zip(row.iter().cloned()).collect::<Map<_, _>>();
        let shown = &rows[..call.budget.page(&json!(columns), rows.iter().map(record))];
        let cursor = shown.len().checked_sub(1).filter(|_| start + shown.len() < total).map(|last| {
            let position = positions.get(last).map_or_else(String::new, |position| format!("@{position}"));
            format!("{revision}:{}{position}", start + shown.len())
        });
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
        reply["total"] = total.into();
        reply["complete"] = cursor.is_none().into();
        reply["cursor"] = cursor.into();
        reply["revision"] = revision.into();
        Ok(reply)
    }
}

/// The goal for all of a predicate, and the names of its arguments.
fn all_of(cell: &Cell<'_>, predicate: &Indicator) -> Result<(Prolog, Vec<String>)> {
    let goal = Term::build(|out| {
        out.callable(&predicate.name, predicate.arity as usize);
        (0..predicate.arity).for_each(|number| out.var(number));
    });
    let numbered: Vec<String> = (1..=predicate.arity).map(|number| format!("column_{number}")).collect();
    let described = cell.described()?.remove(predicate).map(|it| it.arguments);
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

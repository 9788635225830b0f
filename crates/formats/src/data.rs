//! What a file becomes, and the one way in which rows become facts.

use std::collections::{HashMap, HashSet};

use cells_syntax::{Builder, Indicator, TermRef};
use serde::Serialize;

use crate::{Error, Options, Result, Type, plain_name};

/// The most columns that a table may have, as in a spreadsheet.
pub(crate) const WIDEST: usize = 16_384;

/// The most cells, empty ones included, that a table may have.
pub(crate) const MOST_CELLS: usize = 500_000_000;

#[derive(Default)]
pub struct Data {
    /// Terms laid end to end.
    pub facts: Vec<u8>,
    pub tables: Vec<Table>,
    /// The names of the predicates whose list is empty, and so shows no columns.
    pub empty_lists: Vec<String>,
    /// What was decided or left out, for the user to check.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Table {
    /// None where the rows became entities.
    #[serde(skip)]
    pub predicate: Option<Indicator>,
    pub rows: usize,
    pub columns: Vec<Column>,
    /// Where its facts start.
    #[serde(skip)]
    pub offset: usize,
}

impl Table {
    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// Whether its columns have names, and not only numbers.
    pub fn is_named(&self) -> bool {
        (1..).zip(&self.columns).any(|(number, column)| column.name != format!("column_{number}"))
    }

    /// Where it has each of these names, if it has just those.
    pub fn places_of(&self, names: &[String]) -> Option<Vec<usize>> {
        // Keys of JSON may differ in their spelling alone, so that is tried first.
        [str::to_string, plain_name].into_iter().filter(|_| names.len() == self.columns.len()).find_map(
            |key| {
                let mut places: HashMap<_, _> =
                    self.columns.iter().map(|it| key(&it.name)).zip(0..).collect();
                names.iter().map(|name| places.remove(&key(name))).collect()
            },
        )
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Type,
}

/// Rows that can be turned into facts.
pub(crate) trait Rows {
    fn count(&self) -> usize;
    /// Where a row is in its file, if that is known.
    fn line(&self, row: usize) -> Option<u64>;
    fn is_missing(&self, row: usize, column: usize) -> bool;
    /// Writes a value, or `null` for a missing one.
    fn write(&self, row: usize, column: usize, out: &mut Builder) -> Result<()>;
}

impl Data {
    /// The facts from an offset on.
    pub fn facts_from(&self, offset: usize) -> impl Iterator<Item = TermRef<'_>> {
        let mut rest = &self.facts[offset..];
        std::iter::from_fn(move || {
            let fact;
            (fact, rest) = (!rest.is_empty()).then(|| TermRef::split_first(rest))?;
            Some(fact)
        })
    }

    /// Puts the columns of a table that is a predicate in an order that [`Table::places_of`] gave.
    pub fn arrange(&mut self, table: usize, order: &[usize]) {
        let Table { predicate: Some(predicate), rows, columns, offset } = &mut self.tables[table] else {
            return;
        };
        *columns = order.iter().map(|&place| columns[place].clone()).collect();
        let (mut fact, mut start) = (Builder::default(), *offset);
        for _ in 0..*rows {
            let arguments = Vec::from_iter(TermRef::split_first(&self.facts[start..]).0.args());
            fact.compound(&predicate.name, order.len());
            order.iter().for_each(|&place| fact.term(arguments[place]));
            let bytes = fact.as_ref().bytes();
            self.facts[start..][..bytes.len()].copy_from_slice(bytes);
            start += bytes.len();
            fact.clear();
        }
    }

    /// Refuses a type for a column that none of the file's tables has.
    pub(crate) fn with_every_type_used(self, options: &Options) -> Result<Self> {
        let names = || self.tables.iter().flat_map(|table| &table.columns).map(|column| &*column.name);
        if !self.tables.is_empty() {
            options.types.keys().try_for_each(|wanted| find(names(), wanted).map(drop))?;
        }
        Ok(self)
    }

    pub(crate) fn push(&mut self, fact: &mut Builder) {
        self.facts.extend_from_slice(fact.as_ref().bytes());
        fact.clear();
    }

    pub(crate) fn add_table(
        &mut self,
        name: &str,
        columns: Vec<Column>,
        rows: &impl Rows,
        options: &Options,
    ) -> Result<()> {
        if columns.len() > WIDEST || columns.len().saturating_mul(rows.count()) > MOST_CELLS {
            return Err(too_large());
        }
        let offset = self.facts.len();
        let predicate = match &options.entity {
            Some(entity) => {
                let key = find(columns.iter().map(|column| &*column.name), entity)?;
                self.add_entities(key, &columns, rows).map(|()| None)?
            }
            None => {
                let name = options.predicate.clone().unwrap_or_else(|| plain_name(name));
                if name.is_empty() {
                    let error = Error::new("there is no name for the predicate");
                    return Err(error.hint("name it with the option `predicate`"));
                }
                let mut fact = Builder::default();
                for row in 0..rows.count() {
                    fact.callable(&name, columns.len());
                    (0..columns.len()).try_for_each(|column| rows.write(row, column, &mut fact))?;
                    self.push(&mut fact);
                }
                Some(Indicator::new(&name, columns.len() as u32))
            }
        };
        self.tables.push(Table { predicate, rows: rows.count(), columns, offset });
        Ok(())
    }

    fn add_entities(&mut self, key: usize, columns: &[Column], rows: &impl Rows) -> Result<()> {
        let (mut fact, mut seen) = (Builder::default(), HashSet::new());
        for row in 0..rows.count() {
            if rows.is_missing(row, key) {
                let message = format!("row {} has no `{}` to name its entity", row + 1, columns[key].name);
                return Err(Error { line: rows.line(row), ..Error::new(message) });
            }
            fact.compound("entity", 1);
            rows.write(row, key, &mut fact)?;
            if seen.insert(fact.as_ref().to_term()) {
                self.push(&mut fact)
            } else {
                fact.clear()
            }
            for column in (0..columns.len()).filter(|&it| it != key && !rows.is_missing(row, it)) {
                fact.compound("attribute", 3);
                rows.write(row, key, &mut fact)?;
                fact.atom(&columns[column].name);
                rows.write(row, column, &mut fact)?;
                self.push(&mut fact);
            }
        }
        Ok(())
    }
}

pub(crate) fn too_large() -> Error {
    Error::new(format!("a table has at most {WIDEST} columns and {MOST_CELLS} cells"))
}

/// The column that an option names, however it is capitalised or spaced.
pub(crate) fn find<'a>(names: impl Iterator<Item = &'a str>, wanted: &str) -> Result<usize> {
    let names: Vec<&str> = names.collect();
    let alike = || names.iter().position(|name| plain_name(name) == plain_name(wanted));
    let unknown = || Error::new(format!("there is no column `{wanted}`, only {}", names.join(", ")));
    names.iter().position(|&name| name == wanted).or_else(alike).ok_or_else(unknown)
}

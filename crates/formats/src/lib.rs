//! Users' files as facts: CSV, TSV, xlsx, JSON, JSON Lines and the MCP memory server's file.
//!
//! Each reader fills one [`Data`]. None drops a row, and what it had to decide is in [`Data::notes`].

mod column;
mod data;
mod date;
mod delimited;
mod json;
mod sheet;
mod workbook;

use std::collections::BTreeMap;

pub use data::{Column, Data, Table};
pub use delimited::{read_delimited, write_csv};
pub use json::{Mapping, read_json, require_distinct_keys};
use serde::{Deserialize, Serialize};
pub use workbook::read_workbook;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a file cannot be read as it is.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub message: String,
    /// The line, or a sheet's row, from 1.
    pub line: Option<u64>,
    pub hint: Option<&'static str>,
}

impl Error {
    fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), line: None, hint: None }
    }

    fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }
}

/// How rows become facts. What is not set follows from the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In place of the name of the file or of the sheet.
    pub predicate: Option<String>,
    /// Makes each row an entity named by this column, and its other columns attributes.
    pub entity: Option<String>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    pub delimiter: Option<char>,
    /// The decimal mark: a point or a comma.
    pub decimal: Option<char>,
    /// How to read a date such as `03/05/2027`.
    pub dates: Option<DateOrder>,
    /// The only sheet to read.
    pub sheet: Option<String>,
    /// Columns whose type is not to be inferred, by name.
    pub types: BTreeMap<String, Type>,
}

/// Whether the day or the month comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// What every value of a column is. A missing value is `null` in any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Type {
    Text,
    Integer,
    Float,
    Boolean,
    /// Lists, objects, or JSON values of several types.
    #[serde(skip_deserializing)]
    Json,
}

/// A name that needs no quotes in Prolog, where that is possible: `Import Edges` gives `import_edges`.
pub fn plain_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

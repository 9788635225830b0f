//! What is to be loaded, in any format, as a cell takes it.

mod join;

use std::path::Path;

use cells_cell::{Declaration, Merge, Naming, Place, Text};
use cells_formats::{Column, Data, Mapping, Options, Table, read_delimited, read_json, read_workbook};
use cells_gateway::{Code, Error, Result};
use cells_syntax::{Syntax, Term, WriteOptions};
pub(crate) use join::{Joined, join};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::files::read_file;
use crate::{TextFile, json, typed};

/// How many facts of each table a reply shows.
const SHOWN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileFormat {
    #[serde(alias = "pl")]
    Prolog,
    Csv,
    #[serde(alias = "tab")]
    Tsv,
    #[serde(alias = "xlsm", alias = "xls", alias = "ods")]
    Xlsx,
    #[serde(alias = "jsonl", alias = "ndjson")]
    Json,
}

impl std::str::FromStr for FileFormat {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        serde_json::from_value(name.to_lowercase().into())
            .or(Err("expected prolog, csv, tsv, xlsx, json or jsonl"))
    }
}

/// A text or a file, read.
pub struct Input {
    prolog: Option<String>,
    data: Data,
    file: Option<String>,
    source: Option<String>,
}

/// What a table became.
#[derive(Clone, Debug, Serialize)]
pub struct Preview {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicate: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Column>,
    /// Its first facts.
    pub sample: Vec<String>,
}

impl Input {
    /// Reads a file, by default in the format that its extension names. `-` is standard input.
    pub fn read(path: &Path, format: Option<FileFormat>, options: &Options) -> Result<Self> {
        let by_extension = || path.extension()?.to_str()?.parse().ok();
        let format = format.or_else(by_extension).unwrap_or(FileFormat::Prolog);
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if format != FileFormat::Xlsx {
            let TextFile { name, path, text } = TextFile::read(path)?;
            return Self::parse(text, format, &stem, Some(name), path, options);
        }
        let name = path.display().to_string();
        let bytes =
            read_file(path).map_err(|cause| Error::new(Code::Io, format!("cannot read {name}: {cause}")))?;
        let data =
            read_workbook(&bytes, &stem, options).map_err(|fault| unreadable(fault, Some(&name), ""))?;
        Ok(Self { prolog: None, data, file: Some(name), source: Some(TextFile::source(path)) })
    }

    /// `stem` names the predicate, unless the options do.
    pub(crate) fn parse(
        text: String,
        format: FileFormat,
        stem: &str,
        file: Option<String>,
        source: Option<String>,
        options: &Options,
    ) -> Result<Self> {
        let body = text.trim_start_matches('\u{feff}');
        let data = match format {
            FileFormat::Prolog => {
                return Ok(Self { prolog: Some(text), data: Data::default(), file, source });
            }
            FileFormat::Csv => read_delimited(body, stem, b',', options),
            FileFormat::Tsv => read_delimited(body, stem, b'\t', options),
            FileFormat::Json => read_json(body, stem, &Shared, options),
            FileFormat::Xlsx => {
                return Err(Error::new(Code::InvalidArgument, "a workbook is not text")
                    .hint("load it with `cells load`"));
            }
        };
        let data = data.map_err(|fault| unreadable(fault, file.as_deref(), body))?;
        Ok(Self { prolog: None, data, file, source })
    }

    /// What messages call it.
    fn name(&self) -> &str {
        self.file.as_deref().unwrap_or("the data")
    }

    fn previews(&self) -> Vec<Preview> {
        let Self { data, file, .. } = self;
        let (syntax, style) =
            (Syntax::default(), WriteOptions { spacing: true, limit: 400, ..WriteOptions::QUOTED });
        let preview = |offset, count| {
            let sample = data.facts_from(offset).take(count).map(|it| syntax.write(it, &style)).collect();
            Preview { file: file.clone(), predicate: None, rows: None, columns: Vec::new(), sample }
        };
        let has_loose_facts =
            !data.facts.is_empty() && data.tables.first().is_none_or(|first| first.offset > 0);
        let tables = data.tables.iter().map(|table| {
            let shown = match table.predicate {
                Some(_) => table.rows.min(SHOWN),
                None => table.rows.min(1) * table.columns.len().min(2 * SHOWN),
            };
            Preview {
                predicate: table.predicate.as_ref().map(ToString::to_string),
                rows: Some(table.rows),
                columns: table.columns.clone(),
                ..preview(table.offset, shown)
            }
        });
        has_loose_facts.then(|| preview(0, SHOWN)).into_iter().chain(tables).collect()
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let prefix = self.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        self.data.notes.iter().map(move |note| format!("{prefix}{note}"))
    }

    /// `namings` are the cell's, the newest first.
    fn into_text(self, namings: &[Naming]) -> Text {
        let Self { prolog, data, file, source } = self;
        let own = Vec::from_iter(namings.iter().rev().filter(|it| it.is_table_of(source.as_deref())));
        let is_of = |table: &Table, naming: &Naming| table.predicate.as_ref() == Some(&naming.predicate);
        // A file that has no rows or no header today keeps the names that it gave before.
        let keeps_shape =
            prolog.is_none() && data.tables.iter().all(|table| own.iter().any(|it| is_of(table, it)));
        let is_replaced = |naming: &Naming| {
            data.tables
                .iter()
                .any(|it| is_of(it, naming) && (it.is_named() || it.names() == naming.arguments))
        };
        let is_empty = |naming: &Naming| data.empty_lists.iter().any(|name| **name == *naming.predicate.name);
        let kept = own.iter().filter(|it| (keeps_shape || is_empty(it)) && !is_replaced(it));
        let tables = data.tables.iter().filter_map(|table| Some((table.predicate.clone()?, table.names())));
        let descriptions = tables
            .chain(kept.map(|it| (it.predicate.clone(), it.arguments.clone())))
            .map(|(predicate, arguments)| {
                Declaration::Description { predicate, arguments, text: String::new() }.to_fact()
            })
            .collect();
        // A table with no rows is still a predicate that rules may call.
        let empty =
            data.tables.iter().filter(|table| table.rows == 0).filter_map(|table| table.predicate.as_ref());
        let text =
            prolog.unwrap_or_else(|| empty.map(|it| format!(":- dynamic({}).\n", it.to_term())).collect());
        let merge = if source.is_some() { Merge::Replace } else { Merge::Append };
        Text { text, file, source, merge, ttl: None, facts: data.facts, descriptions }
    }
}

fn unreadable(fault: cells_formats::Error, file: Option<&str>, text: &str) -> Error {
    let place = fault.line.map(|line| {
        let excerpt =
            text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().chars().take(160).collect();
        Place { file: file.map(String::from), line: line as u32, column: 1, excerpt }
    });
    let error = Error::new(Code::InvalidFile, format!("cannot load {}: {fault}", file.unwrap_or("the data")))
        .at(place);
    fault.hint.into_iter().fold(error, Error::hint)
}

/// The mapping of JSON that every interface has.
struct Shared;

impl Mapping for Shared {
    fn term(&self, value: &Value) -> std::result::Result<Term, String> {
        json::to_term(value).map_err(|error| error.to_string())
    }

    fn typed_facts(&self, object: &Map<String, Value>) -> Option<Vec<Term>> {
        typed::is_typed(object).then(|| typed::facts(object, "").ok())?
    }
}

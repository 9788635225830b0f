//! What is to be loaded, in any format, as a cell takes it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use cells_cell::{Declaration, Merge, Place, Text};
use cells_formats::{Column, Data, Mapping, Options, plain_name, read_delimited, read_json, read_workbook};
use cells_gateway::{Code, Error, Result};
use cells_syntax::{Syntax, Term, TermRef, View, WriteOptions};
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
    pub(crate) text: Text,
    pub(crate) previews: Vec<Preview>,
    pub(crate) notes: Vec<String>,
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
        Ok(Self::of(String::new(), data, Some(name), Some(TextFile::source(path))))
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
            FileFormat::Prolog => return Ok(Self::of(text, Data::default(), file, source)),
            FileFormat::Csv => read_delimited(body, stem, b',', options),
            FileFormat::Tsv => read_delimited(body, stem, b'\t', options),
            FileFormat::Json => read_json(body, stem, &Shared, options),
            FileFormat::Xlsx => {
                return Err(Error::new(Code::InvalidArgument, "a workbook is not text")
                    .hint("load it with `cells load`"));
            }
        };
        let data = data.map_err(|fault| unreadable(fault, file.as_deref(), body))?;
        Ok(Self::of(String::new(), data, file, source))
    }

    fn of(text: String, data: Data, file: Option<String>, source: Option<String>) -> Self {
        let (syntax, style) =
            (Syntax::default(), WriteOptions { spacing: true, limit: 400, ..WriteOptions::QUOTED });
        let sample = |offset, count| {
            data.facts_from(offset).take(count).map(|it: TermRef<'_>| syntax.write(it, &style)).collect()
        };
        let preview =
            |sample| Preview { file: file.clone(), predicate: None, rows: None, columns: Vec::new(), sample };
        let (mut previews, mut descriptions) = (Vec::new(), Vec::new());
        if !data.facts.is_empty() && data.tables.first().is_none_or(|first| first.offset > 0) {
            previews.push(preview(sample(0, SHOWN)));
        }
        for table in &data.tables {
            let shown = table.rows.min(if table.predicate.is_some() { SHOWN } else { 1 });
            let shown =
                if table.predicate.is_some() { shown } else { shown * table.columns.len().min(2 * SHOWN) };
            previews.push(Preview {
                predicate: table.predicate.as_ref().map(ToString::to_string),
                rows: Some(table.rows),
                columns: table.columns.clone(),
                ..preview(sample(table.offset, shown))
            });
            descriptions.extend(table.predicate.clone().map(|predicate| {
                let arguments = table.columns.iter().map(|column| column.name.clone()).collect();
                Declaration::Description { predicate, arguments, text: String::new() }.to_fact()
            }));
        }
        // A table with no rows is still a predicate that rules may call.
        let empty =
            data.tables.iter().filter(|table| table.rows == 0).filter_map(|table| table.predicate.as_ref());
        let text =
            empty.fold(text, |text, predicate| format!("{text}:- dynamic({}).\n", predicate.to_term()));
        let prefix = file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        let notes = data.notes.iter().map(|note| format!("{prefix}{note}")).collect();
        let merge = if source.is_some() { Merge::Replace } else { Merge::Append };
        Self {
            text: Text { text, file, source, merge, ttl: None, facts: data.facts, descriptions },
            previews,
            notes,
        }
    }
}

/// Makes the inputs one load. Refuses tables that each read well, and would be misread together.
pub(crate) fn join(mut inputs: Vec<Input>) -> Result<Vec<Input>> {
    check_columns(&inputs)?;
    let previews = inputs.iter().flat_map(|input| &input.previews);
    if previews.filter(|it| it.predicate.is_none() && it.rows.is_some()).count() > 1 {
        check_entities(&inputs)?;
        share_entities(&mut inputs);
    }
    Ok(inputs)
}

/// An entity that an earlier file names is asserted after the files, so that it is one fact which both hold.
fn share_entities(inputs: &mut Vec<Input>) {
    let (mut seen, mut shared) = (HashSet::new(), Vec::new());
    for Input { text, .. } in inputs.iter_mut() {
        let (all, mut repeated) = (std::mem::take(&mut text.facts), Data::default());
        let mut rest = &all[..];
        while !rest.is_empty() {
            let fact;
            (fact, rest) = TermRef::split_first(rest);
            let is_repeated =
                matches!(fact.view(), View::Compound("entity", _)) && !seen.insert(fact.to_term());
            let facts = if is_repeated { &mut repeated.facts } else { &mut text.facts };
            facts.extend_from_slice(fact.bytes());
        }
        if !repeated.facts.is_empty() {
            let Input { text, notes, .. } =
                Input::of(String::new(), repeated, text.file.clone(), text.source.clone());
            shared.push(Input { text: Text { merge: Merge::Distinct, ..text }, previews: Vec::new(), notes });
        }
    }
    inputs.append(&mut shared);
}

/// Arguments go by place, so the tables of one predicate must agree on what each place holds.
fn check_columns(inputs: &[Input]) -> Result<()> {
    let names = |table: &Preview| Vec::from_iter(table.columns.iter().map(|it| plain_name(&it.name)));
    let is_named =
        |table: &&Preview| (1..).zip(&table.columns).any(|(n, it)| it.name != format!("column_{n}"));
    let mut firsts = HashMap::new();
    for table in inputs.iter().flat_map(|input| &input.previews).filter(is_named) {
        let Some(predicate) = &table.predicate else { continue };
        let first = *firsts.entry(predicate).or_insert(table);
        if names(first) != names(table) {
            let [first, second] = [first, table].map(|it| {
                format!("{} in {}", names(it).join(", "), it.file.as_deref().unwrap_or("the data"))
            });
            let message = format!("cannot load {predicate}: its columns are {first}, but {second}");
            return Err(Error::new(Code::InvalidFile, message)
                .hint("give the tables the same columns in the same order, or a predicate each"));
        }
    }
    Ok(())
}

/// Each table infers its own types, so one id may be a number in one and text in another.
fn check_entities(inputs: &[Input]) -> Result<()> {
    let mut firsts = HashMap::new();
    for input in inputs {
        let (file, mut rest) = (input.text.file.as_deref().unwrap_or("the data"), &input.text.facts[..]);
        while !rest.is_empty() {
            let fact;
            (fact, rest) = TermRef::split_first(rest);
            let View::Compound("entity", mut arguments) = fact.view() else { continue };
            let (id, kind) = match arguments.next().map(|it| it.view()) {
                Some(View::Atom(text)) => (text.to_string(), "text"),
                Some(View::Int(number)) => (number.to_string(), "an integer"),
                Some(View::Float(number)) => (number.to_string(), "a float"),
                _ => continue,
            };
            let (first_kind, first_file) = *firsts.entry(id.clone()).or_insert((kind, file));
            if first_kind != kind {
                let message = format!(
                    "cannot load {file}: the id `{id}` is {kind} there and {first_kind} in {first_file}, which would be two entities"
                );
                return Err(Error::new(Code::InvalidFile, message)
                    .hint("give the column one type with the option `types`, as in id=text"));
            }
        }
    }
    Ok(())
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

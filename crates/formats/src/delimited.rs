//! CSV and its like, in and out.

use std::collections::BTreeMap;
use std::io::{self, Write};

use csv::{ReaderBuilder, StringRecord};
use serde_json::Value;

use crate::column::{Locale, Notation};
use crate::sheet::Sheet;
use crate::{Data, Error, Options, Result};

/// What makes a spreadsheet run a cell as a formula.
const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Stands after the text, to show whether its last quote was closed.
const END: &str = "\n\0";

/// Reads a table. `usual` is the delimiter that the file's name suggests.
pub fn read_delimited(text: &str, name: &str, usual: u8, options: &Options) -> Result<Data> {
    let (announced, text, lines_before) = match text.split_once('\n') {
        Some((first, rest))
            if let [b's', b'e', b'p', b'=', mark] = first.trim_end_matches('\r').as_bytes() =>
        {
            (Some(*mark), rest, 1)
        }
        _ => (None, text, 0),
    };
    let delimiter = match options.delimiter {
        Some(mark) if !mark.is_ascii() => return Err(Error::new("the delimiter must be an ASCII character")),
        Some(mark) => mark as u8,
        None => announced.unwrap_or_else(|| likeliest_delimiter(text, usual)),
    };
    let locale = match (Notation::chosen(options.decimal)?, delimiter) {
        (Some(notation), _) => Locale::Known(notation),
        (None, b',') => Locale::Known(Notation::Point),
        (None, b';') => Locale::Either { likely: Notation::Comma },
        (None, _) => Locale::Either { likely: Notation::Point },
    };
    let mut data = Data::default();
    read_sheet(text, delimiter, lines_before)?.add_to(&mut data, name, locale, options)?;
    data.with_every_type_used(options)
}

fn reader<R: io::Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

/// The delimiter under which most of the first rows have one same width, of two or more.
fn likeliest_delimiter(text: &str, usual: u8) -> u8 {
    let agreement = |delimiter| {
        let mut rows_by_width = BTreeMap::<usize, usize>::new();
        let start = &text.as_bytes()[..text.len().min(1 << 20)];
        let rows = reader(start, delimiter).into_byte_records().take(100).flatten();
        rows.for_each(|row| *rows_by_width.entry(row.len()).or_default() += 1);
        let all: usize = rows_by_width.values().sum();
        let best = rows_by_width.range(2..).map(|(&width, &rows)| (rows, width)).max();
        best.filter(|&(rows, _)| delimiter == usual || 2 * rows > all).unwrap_or_default()
    };
    let others = [b'|', b'\t', b';', b','].into_iter().filter(|&other| other != usual);
    others.chain([usual]).max_by_key(|&delimiter| agreement(delimiter)).unwrap_or(usual)
}

fn read_sheet(text: &str, delimiter: u8, lines_before: u64) -> Result<Sheet> {
    let mut rows = reader(io::Read::chain(text.as_bytes(), END.as_bytes()), delimiter);
    let (mut sheet, mut row) = (Sheet::default(), StringRecord::new());
    while rows.read_record(&mut row).map_err(Error::new)? {
        // A row's position is where the one before it ended, which may be before some line ends.
        let (start, line) = row.position().map_or((0, 1), |at| (at.byte() as usize, at.line()));
        let gap = text.as_bytes().iter().skip(start).take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let line = lines_before + line + gap.filter(|&&byte| byte == b'\n').count() as u64;
        if rows.position().byte() as usize == text.len() + END.len() {
            if row.as_slice() == "\0" {
                break;
            }
            let error = Error::new("a quote that opens in this row is never closed").at(line);
            return Err(error.hint("the file may have been cut off; a quote within quotes is written twice"));
        }
        if row.as_slice().contains(['\n', '\r']) {
            let end = text.len().min(rows.position().byte() as usize);
            check_quotes(text.as_bytes().get(start..end).unwrap_or_default(), delimiter, line)?;
        }
        if sheet.is_empty() {
            sheet.starts_undelimited = row.len() == 1;
        }
        for cell in &row {
            sheet.push(cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell))?;
        }
        sheet.end_row(line);
    }
    Ok(sheet)
}

/// Refuses a field of several lines with text after its closing quote: a stray quote has swallowed rows.
fn check_quotes(row: &[u8], delimiter: u8, mut line: u64) -> Result<()> {
    let mut bytes = row.iter().copied().skip_while(|byte| matches!(byte, b'\r' | b'\n')).peekable();
    while bytes.peek().is_some() {
        let (opened, mut is_multiline) = (line, false);
        if bytes.next_if_eq(&b'"').is_some() {
            while let Some(byte) = bytes.next() {
                if byte == b'"' && bytes.next_if_eq(&b'"').is_none() {
                    break;
                }
                is_multiline |= matches!(byte, b'\r' | b'\n');
                line += u64::from(byte == b'\n');
            }
        }
        let rest = bytes.by_ref().take_while(|&byte| byte != delimiter);
        if rest.filter(|byte| !byte.is_ascii_whitespace()).count() > 0 && is_multiline {
            let message = format!(
                "a quote opens on line {opened}, and text follows the quote that closes it on line {line}"
            );
            return Err(Error::new(message)
                .at(opened)
                .hint("close the first quote; a quote within quotes is written twice"));
        }
    }
    Ok(())
}

/// Text that only looks guarded is guarded too, so that reading takes off exactly what writing put on.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA)
}

/// Writes rows as CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it.
pub fn write_csv<'a>(out: impl Write, rows: impl IntoIterator<Item = &'a [Value]>) -> io::Result<()> {
    let field = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) if needs_guard(text) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    // Text is always quoted, since a spreadsheet may split at semicolons, and so start a cell in mid-text.
    let mut out = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
    rows.into_iter().try_for_each(|row| out.write_record(row.iter().map(field)))?;
    out.flush()
}

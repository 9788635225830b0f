//! A grid of text, from any file, and how its header and its columns' types are found.

use std::collections::HashSet;

use cells_syntax::Builder;

use crate::column::{Locale, Reading, is_number};
use crate::data::{MOST_CELLS, Rows, WIDEST, find, too_large};
use crate::date::is_date;
use crate::{Column, Data, Error, Options, Result, plain_name};

/// The most lines of title that may stand above a header.
const TITLE_LINES: usize = 20;

/// Empty rows are not kept, nor are the empty cells that end a row.
#[derive(Default)]
pub struct Sheet {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    rows: Vec<Row>,
    /// How many cells of the row in hand are empty and not yet known to precede a value.
    blanks: usize,
    /// Whether the first row is a line of text with no delimiter, as the header of one column is.
    pub starts_undelimited: bool,
}

#[derive(Clone, Copy)]
struct Row {
    line: u64,
    first: u32,
    width: u32,
}

impl Sheet {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn skip(&mut self, cells: usize) {
        self.blanks += cells;
    }

    pub fn push(&mut self, cell: &str) -> Result<()> {
        let cell = cell.trim();
        if cell.is_empty() {
            self.blanks += 1;
            return Ok(());
        }
        if self.blanks > WIDEST || self.ends.len() > MOST_CELLS {
            return Err(too_large());
        }
        self.ends.extend(std::iter::repeat_n(self.text.len() as u32, std::mem::take(&mut self.blanks)));
        self.text.push_str(cell);
        self.ends
            .push(self.text.len().try_into().map_err(|_| Error::new("a table has at most 4 GiB of text"))?);
        Ok(())
    }

    pub fn end_row(&mut self, line: u64) {
        let first = self.rows.last().map_or(0, |row| row.first + row.width);
        let width = self.ends.len() as u32 - first;
        self.rows.extend((width > 0).then_some(Row { line, first, width }));
        self.blanks = 0;
    }

    #[inline]
    fn cell(&self, row: Row, column: usize) -> &str {
        if column >= row.width as usize {
            return "";
        }
        let index = row.first as usize + column;
        &self.text
            [index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize]
    }

    fn cells(&self, row: Row) -> impl Iterator<Item = &str> + Clone {
        (0..row.width as usize).map(move |column| self.cell(row, column))
    }

    fn filled(&self, row: Row) -> usize {
        self.cells(row).filter(|cell| !cell.is_empty()).count()
    }

    /// How many rows stand above the header: each has one cell, and a row of several follows them.
    fn titles(&self, header: Option<bool>) -> usize {
        let above = self.rows.iter().take(TITLE_LINES + 1).position(|&row| self.filled(row) > 1).unwrap_or(0);
        // `name` above `Smith, J` may be a header, so only an empty line marks such a row as a title.
        let is_set_apart = above > 0 && self.rows[above].line > self.rows[above - 1].line + 1;
        if header == Some(false) || (self.starts_undelimited && (header == Some(true) || !is_set_apart)) {
            return 0;
        }
        let wide = self.rows[above..].iter().take(100).filter(|&&row| self.filled(row) > 1).count();
        // In a list of one column, a row of two is a stray delimiter and no header.
        if 2 * wide > self.rows[above..].len().min(100) && wide > 1 { above } else { 0 }
    }

    fn is_footer(&self, row: Row, width: usize) -> bool {
        let first = self.cells(row).find(|cell| !cell.is_empty()).map(plain_name).unwrap_or_default();
        matches!(&*first, "total" | "totals" | "grand_total" | "sum") || (width > 2 && self.filled(row) == 1)
    }

    pub fn add_to(&self, data: &mut Data, name: &str, locale: Locale, options: &Options) -> Result<()> {
        let (titles, mut rows) = self.rows.split_at(self.titles(options.header));
        for &title in titles {
            let text: String = self.cells(title).collect();
            data.notes.push(format!("line {} was taken for a title, and left out: {text}", title.line));
        }
        let Some(&first) = rows.first() else { return Err(Error::new("it holds no rows")) };
        let widest = rows.iter().map(|row| row.width).max().unwrap_or(0);
        let is_margin = |&column: &usize| rows.iter().all(|&row| self.cell(row, column).is_empty());
        let margin = (0..widest as usize).take_while(is_margin).count();
        let names = if options.header == Some(false) {
            column_names((margin..widest as usize).map(|_| ""))
        } else {
            rows = &rows[1..];
            self.check_header(first, rows, options)?;
            column_names(self.cells(first).skip(margin))
        };
        if let Some(&last) = rows.last().filter(|&&last| names.len() > 1 && self.is_footer(last, names.len()))
        {
            data.notes.push(format!(
                "line {} looks like a total or a footnote, and was stored as a row",
                last.line
            ));
        }
        let mut given = vec![None; names.len()];
        for (wanted, kind) in &options.types {
            if let Ok(column) = find(names.iter().map(String::as_str), wanted) {
                given[column] = Some(*kind);
            }
        }
        let (mut columns, mut readings) = (Vec::new(), Vec::new());
        for ((column, name), given) in (margin..).zip(names).zip(given) {
            let values =
                rows.iter().map(|&row| (row.line, self.cell(row, column))).filter(|it| !it.1.is_empty());
            let (reading, note) = match given {
                Some(kind) => (Reading::given(kind, values, locale), None),
                None => Reading::infer(&name, values, locale, options.dates)?,
            };
            data.notes.extend(note);
            columns.push(Column { name, kind: reading.kind });
            readings.push(reading);
        }
        data.add_table(name, columns, &Body { sheet: self, rows, margin, readings }, options)
    }

    fn check_header(&self, header: Row, rows: &[Row], options: &Options) -> Result<()> {
        // Dates do name columns of amounts.
        let is_data = |&(column, cell): &(usize, &str)| {
            is_number(cell)
                || (is_date(cell) && rows.first().is_some_and(|&row| is_date(self.cell(row, column))))
        };
        if let Some((_, value)) =
            self.cells(header).enumerate().find(|it| options.header.is_none() && is_data(it))
        {
            let error = Error::new(format!("the first row holds `{value}`, so it may be data and no header"));
            return Err(error.at(header.line).hint("set the option `header` to true or to false"));
        }
        match rows.iter().find(|row| row.width > header.width) {
            None => Ok(()),
            Some(row) => Err(Error::new(format!(
                "this row has {} fields, and the header on line {} has {}",
                row.width, header.line, header.width
            ))
            .at(row.line)
            .hint("quote a value that holds the delimiter, name every column, or remove what stands above the header")),
        }
    }
}

/// A plain name for each column, each different.
fn column_names<'a>(header: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(number, cell)| {
        let mut name =
            Some(plain_name(cell)).filter(|it| !it.is_empty()).unwrap_or(format!("column_{number}"));
        while !taken.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
        name
    };
    (1..).zip(header).map(name).collect()
}

struct Body<'a> {
    sheet: &'a Sheet,
    rows: &'a [Row],
    /// The empty columns to the left of the table.
    margin: usize,
    readings: Vec<Reading>,
}

impl Rows for Body<'_> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn line(&self, row: usize) -> Option<u64> {
        Some(self.rows[row].line)
    }

    fn is_missing(&self, row: usize, column: usize) -> bool {
        self.sheet.cell(self.rows[row], self.margin + column).is_empty()
    }

    #[inline]
    fn write(&self, row: usize, column: usize, out: &mut Builder) -> Result<()> {
        let (row, reading) = (self.rows[row], self.readings[column]);
        let text = self.sheet.cell(row, self.margin + column);
        let misfit = || Error::new(format!("`{text}` does not have the type that its column was given"));
        reading.write(text, out).ok_or_else(|| misfit().at(row.line))
    }
}

//! xlsx workbooks. Cells are streamed, so a stray one far from the rest costs nothing.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, DataType, ExcelDateTime, Reader, SheetType, Xlsx};

use crate::column::{Locale, Notation, is_in_doubt};
use crate::sheet::Sheet;
use crate::{Data, Error, Options, Result};

const MOST_UNPACKED_GIB: u64 = 2;

/// Reads every sheet that holds anything. If there are several, each is named for itself.
pub fn read_workbook(bytes: &[u8], name: &str, options: &Options) -> Result<Data> {
    check_size(bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let worksheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let mut names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    if let Some(wanted) = &options.sheet {
        if !names.contains(wanted) {
            return Err(Error::new(format!("there is no sheet `{wanted}`, only {}", names.join(", "))));
        }
        names = vec![wanted.clone()];
    }
    let (mut sheets, mut data) = (Vec::new(), Data::default());
    let chosen = Notation::chosen(options.decimal)?;
    let notation = chosen.unwrap_or(Notation::Point);
    for name in names {
        let (sheet, doubt) = read_sheet(&mut book, &name, notation)?;
        data.notes.extend(doubt.filter(|_| chosen.is_none()).map(|(row, text)| {
            format!(
                "sheet `{name}`: `{text}` in row {row} is typed as text, and as a number it is read with a point for \
                 its decimal mark: if that is a comma, set the option `decimal` to ,"
            )
        }));
        sheets.extend(Some(sheet).filter(|it| !it.is_empty()).map(|it| (name, it)));
    }
    if sheets.is_empty() {
        return Err(Error::new("it holds no rows"));
    }
    for (own, sheet) in &sheets {
        let name = if sheets.len() == 1 { name } else { own };
        sheet.add_to(&mut data, name, Locale::Known(notation), options).map_err(|error| Error {
            message: format!("sheet `{own}`: {error}"),
            hint: error.hint.or(Some("the option `sheet` picks one sheet")),
            ..error
        })?;
    }
    data.with_every_type_used(options)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("it cannot be read as a workbook: {cause}")).hint("save it as xlsx, with no password")
}

/// Unpacks the parts to nowhere, since the sizes that an archive states may be false.
fn check_size(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = MOST_UNPACKED_GIB << 30;
    // Deflate packs at most about a thousand to one.
    if (bytes.len() as u64) < room >> 14 {
        return Ok(());
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        let too_large = || Error::new(format!("it unpacks to more than {MOST_UNPACKED_GIB} GiB"));
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

/// Writes numbers in this notation. Also gives the first text whose value depends on that, with its row.
fn read_sheet(
    book: &mut Xlsx<Cursor<&[u8]>>,
    name: &str,
    notation: Notation,
) -> Result<(Sheet, Option<(u32, String)>)> {
    let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut sheet, mut next, mut doubt) = (Sheet::default(), (0, 0), None);
    let marked = |number: String| if notation == Notation::Comma { number.replace('.', ",") } else { number };
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if (row, column) < next {
            return Err(unreadable("its cells are out of order"));
        } else if row > next.0 {
            sheet.end_row(u64::from(next.0) + 1);
            next = (row, 0);
        }
        sheet.skip((column - next.1) as usize);
        next.1 = column.saturating_add(1);
        if doubt.is_none() {
            doubt = cell
                .get_value()
                .get_string()
                .filter(|text| is_in_doubt(text.trim()))
                .map(|it| (row + 1, it.into()));
        }
        match cell.get_value() {
            DataRef::SharedString(text) => sheet.push(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                sheet.push(text)
            }
            DataRef::Int(number) => sheet.push(&number.to_string()),
            DataRef::Float(number) if number.abs() >= 1e18 => sheet.push(&marked(format!("{number:.14e}"))),
            DataRef::Float(number) => sheet.push(&marked(shown(*number).to_string())),
            DataRef::Bool(truth) => sheet.push(&truth.to_string()),
            DataRef::DateTime(moment) => sheet.push(&iso(moment)),
            DataRef::Error(fault) => sheet.push(&fault.to_string()),
            DataRef::Empty => sheet.push(""),
        }?;
    }
    sheet.end_row(u64::from(next.0) + 1);
    Ok((sheet, doubt))
}

/// A fraction to the fifteen digits that a spreadsheet shows: the sum of 0.1 and 0.2 is 0.3 there.
fn shown(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

fn iso(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, millisecond) {
        (0, 0, 0, 0) => date,
        (.., 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{millisecond:03}"),
    }
}

//! `cells load`: how tables are to be read, and what they became.

use cells_platform::{DateOrder, FileFormat, Preview, ReadOptions, Result, ValueType};
use clap::Args;

use crate::output::{self, count};

#[derive(Args, Default)]
#[command(next_help_heading = "Tables and JSON")]
pub struct Shape {
    /// prolog, csv, tsv, xlsx, json or jsonl [default: by the extension, or else prolog]
    #[arg(long = "format", value_name = "FORMAT")]
    pub file_format: Option<FileFormat>,
    /// The name of the predicate [default: that of the file]
    #[arg(long, value_name = "NAME")]
    predicate: Option<String>,
    /// Make each row an entity named by this column, and its other columns attributes
    #[arg(long, value_name = "COLUMN", conflicts_with = "predicate")]
    entity: Option<String>,
    /// Whether the first row names the columns [default: true, unless it looks like data]
    #[arg(long, value_name = "true|false")]
    header: Option<bool>,
    /// What separates fields [default: whichever of , ; | and tab fits]
    #[arg(long, value_name = "CHARACTER")]
    delimiter: Option<char>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "CHARACTER")]
    decimal: Option<char>,
    /// Whether the day or the month comes first in 03/05/2027 [default: whichever fits the whole column]
    #[arg(long, value_name = "dmy|mdy", value_parser = date_order)]
    dates: Option<DateOrder>,
    /// Read only this sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Give a column a type: text, integer, float or boolean
    #[arg(long, value_name = "COLUMN=TYPE", value_delimiter = ',', value_parser = column_type)]
    types: Vec<(String, ValueType)>,
}

fn date_order(text: &str) -> Result<DateOrder, &'static str> {
    serde_json::from_value(text.to_lowercase().into()).or(Err("expected dmy or mdy"))
}

fn column_type(text: &str) -> Result<(String, ValueType), &'static str> {
    let typed = |(name, kind): (&str, &str)| Some((name.into(), serde_json::from_value(kind.into()).ok()?));
    text.rsplit_once('=').and_then(typed).ok_or("expected COLUMN=text, integer, float or boolean")
}

impl Shape {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            predicate: self.predicate.clone(),
            entity: self.entity.clone(),
            header: self.header,
            delimiter: self.delimiter,
            decimal: self.decimal,
            dates: self.dates,
            sheet: self.sheet.clone(),
            types: self.types.iter().cloned().collect(),
        }
    }
}

pub fn print_previews(previews: &[Preview]) -> Result<()> {
    output::print(|out| {
        for Preview { file, predicate, rows, columns, sample } in previews {
            write!(out, "{}:", file.as_deref().unwrap_or_default())?;
            if let Some(rows) = rows {
                let columns: Vec<String> =
                    columns.iter().map(|it| format!("{}: {:?}", it.name, it.kind).to_lowercase()).collect();
                let became = predicate.as_deref().unwrap_or("entities");
                write!(out, " {} as {became} ({})", count(*rows as u64, "row"), columns.join(", "))?;
            }
            writeln!(out)?;
            sample.iter().try_for_each(|fact| writeln!(out, "  {fact}"))?;
        }
        Ok(())
    })
}

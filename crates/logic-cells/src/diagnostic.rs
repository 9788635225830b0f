//! Errors, warnings and notes, for people, on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use cells_platform::{Error, Place, Warning};
use clap::builder::styling::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::output::count;

const MOST_WARNINGS: usize = 50;
/// An excerpt starts at most this many characters before its column.
const EXCERPT_REACH: usize = 80;

pub fn error(error: &Error) {
    let all = if error.errors.is_empty() { std::slice::from_ref(error) } else { &error.errors };
    for error in all {
        let code = serde_json::json!(error.code);
        let label = format!("error[{}]", code.as_str().unwrap_or_default());
        show(&label, AnsiColor::Red, &error.message, error.place.as_ref(), error.hint.as_deref());
    }
    if all.len() > 1 {
        note(count(all.len() as u64, "error"));
    }
}

pub fn warning(warning: &Warning) {
    let label = format!("warning[{}]", warning.code);
    show(&label, AnsiColor::Yellow, &warning.message, warning.place.as_ref(), warning.hint.as_deref());
}

pub fn warnings(warnings: &[Warning]) {
    warnings.iter().take(MOST_WARNINGS).for_each(warning);
    if let Some(more @ 1..) = warnings.len().checked_sub(MOST_WARNINGS) {
        note(format_args!("and {}: --json lists all", count(more as u64, "more warning")));
    }
}

pub fn note(text: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{text}");
}

fn show(label: &str, colour: AnsiColor, message: &str, place: Option<&Place>, hint: Option<&str>) {
    let coloured =
        io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|flag| flag.is_empty());
    let style = if coloured { colour.on_default().bold() } else { Style::new() };
    let mut text = format!("{style}{label}{style:#}: {message}");
    if let Some(Place { file, line, column, excerpt }) = place {
        text += &match file {
            Some(file) => format!("\n  --> {file}:{line}:{column}"),
            None => format!("\n  --> line {line}, column {column}"),
        };
        if !excerpt.is_empty() {
            let before = (*column as usize).saturating_sub(1).min(EXCERPT_REACH);
            let indent = excerpt.chars().take(before).collect::<String>().width();
            text += &format!("\n   | {excerpt}\n   | {:indent$}{style}^{style:#}", "");
        }
    }
    if let Some(hint) = hint {
        text += &format!("\n  {hint}");
    }
    note(text);
}

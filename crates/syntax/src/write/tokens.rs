//! The text of single tokens, and the spaces that keep them apart.

use std::fmt::Write;

use crate::chars;

/// A float in the fewest digits that read back as it.
pub fn format_float(value: f64) -> String {
    if !value.is_finite() {
        return if value.is_nan() {
            "1.5NaN"
        } else if value > 0.0 {
            "1.0Inf"
        } else {
            "-1.0Inf"
        }
        .into();
    }
    let positional = value == 0.0 || (1e-4..1e15).contains(&value.abs());
    let mut text = if positional { format!("{value}") } else { format!("{value:e}") };
    let digits = text.find('e').unwrap_or(text.len());
    if value.abs() >= 1e15 {
        text.insert(digits + 1, '+');
    }
    if !text.contains('.') {
        text.insert_str(digits, ".0");
    }
    text
}

/// `A` to `Z`, then `A1` and so on.
pub fn variable_name(number: u64) -> String {
    let letter = char::from(b'A' + (number % 26) as u8);
    if number < 26 { letter.into() } else { format!("{letter}{}", number / 26) }
}

pub(super) fn push_quoted(out: &mut String, text: &str, quote: char) {
    out.push(quote);
    for c in text.chars() {
        match c {
            _ if c == quote || c == '\\' => out.extend(['\\', c]),
            '\x07'..='\r' => out.extend(['\\', b"abtnvfr"[c as usize - 7].into()]),
            _ if c == ' ' || chars::is_graphic(c) => out.push(c),
            _ => _ = write!(out, "\\x{:X}\\", u32::from(c)),
        }
    }
    out.push(quote);
}

/// Whether a token that starts with `next` would merge with one that ends with `last`.
pub(super) fn would_merge(last: char, next: char) -> bool {
    match next {
        '\'' => last == next || last.is_ascii_digit(),
        '"' => last == next,
        _ if chars::is_alphanumeric(next) => chars::is_alphanumeric(last),
        _ => chars::is_symbol(next) && chars::is_symbol(last),
    }
}

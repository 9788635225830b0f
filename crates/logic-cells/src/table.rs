//! Rows of text in aligned columns.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// A wider value is printed whole, but does not widen every other row.
const WIDEST: usize = 60;
const GAP: usize = 2;

/// All the values lie in one string, since there may be millions.
pub struct Table {
    text: String,
    /// Where each value ends in `text`, row after row.
    ends: Vec<usize>,
    widths: Vec<usize>,
}

impl Table {
    pub fn new(headings: &[impl AsRef<str>]) -> Self {
        let mut table = Self { text: String::new(), ends: Vec::new(), widths: vec![0; headings.len()] };
        table.extend(headings);
        table
    }

    /// Adds the next value, which `write` appends to the text.
    pub fn push(&mut self, write: impl FnOnce(&mut String)) {
        let (start, column) = (self.text.len(), self.ends.len() % self.widths.len());
        write(&mut self.text);
        self.widths[column] = self.widths[column].max(self.text[start..].width().min(WIDEST));
        self.ends.push(self.text.len());
    }

    pub fn extend(&mut self, values: &[impl AsRef<str>]) {
        values.iter().for_each(|value| self.push(|text| text.push_str(value.as_ref())));
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut start, mut line) = (0, String::new());
        for (number, row) in self.ends.chunks(self.widths.len()).enumerate() {
            line.clear();
            for (&end, width) in row.iter().zip(&self.widths) {
                let value = &self.text[std::mem::replace(&mut start, end)..end];
                line.push_str(value);
                line.extend(std::iter::repeat_n(' ', width.saturating_sub(value.width()) + GAP));
            }
            writeln!(out, "{}", line.trim_end())?;
            if number == 0 {
                let rules: Vec<_> = self.widths.iter().map(|&width| "-".repeat(width)).collect();
                writeln!(out, "{}", rules.join(&" ".repeat(GAP)))?;
            }
        }
        Ok(())
    }
}

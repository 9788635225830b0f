//! Text that is laid out in columns, by fill points and column stops.

/// The column after `text`, when it starts at `column`.
pub fn column_after(column: usize, text: &str) -> usize {
    let (start, line) = text.rsplit_once(['\n', '\r']).map_or((column, text), |(_, last)| (0, last));
    line.chars().fold(start, |column, c| match c {
        '\t' => (column | 7) + 1,
        '\x08' => column.saturating_sub(1),
        _ => column + 1,
    })
}

pub(super) struct Columns {
    pub text: String,
    /// How much of the text `column` accounts for.
    counted: usize,
    column: usize,
    /// The column of the latest stop on this line.
    stop: usize,
    /// The places since that stop where padding may go, and what to pad with.
    fills: Vec<(usize, char)>,
}

impl Columns {
    pub fn starting_at(column: usize) -> Self {
        Self { text: String::new(), counted: 0, column, stop: 0, fills: Vec::new() }
    }

    pub fn column(&mut self) -> usize {
        let fresh = &self.text[self.counted..];
        if fresh.contains('\n') {
            self.stop = 0;
        }
        self.column = column_after(self.column, fresh);
        self.counted = self.text.len();
        self.column
    }

    pub fn previous_stop(&mut self) -> usize {
        self.column();
        self.stop
    }

    pub fn fill_here(&mut self, fill: char) {
        self.fills.push((self.text.len(), fill));
    }

    /// Pads the text since the previous stop to reach `column`: at its fill points, or else at its end.
    pub fn stop_at(&mut self, column: usize) {
        let padding = column.saturating_sub(self.column());
        if self.fills.is_empty() {
            self.fill_here(' ');
        }
        let (start, count) = (self.fills[0].0, self.fills.len());
        let cell = self.text.split_off(start);
        let mut copied = 0;
        for (index, (at, fill)) in self.fills.drain(..).enumerate() {
            // What does not divide evenly is dealt out from the middle.
            let extra = (index + count - count / 2) % count < padding % count;
            self.text.push_str(&cell[copied..at - start]);
            self.text.extend(std::iter::repeat_n(fill, padding / count + usize::from(extra)));
            copied = at - start;
        }
        self.text.push_str(&cell[copied..]);
        self.counted = self.text.len();
        self.column += padding;
        self.stop = self.column;
    }
}

//! A format string, as pieces.

use cells_syntax::{Term, errors};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Count {
    Absent,
    Given(usize),
    /// `~*c`: the next argument.
    Argument,
}

pub(super) enum Piece<'a> {
    Text(&'a str),
    Directive(Count, char),
}

pub(super) struct Pieces<'a>(pub &'a str);

impl<'a> Iterator for Pieces<'a> {
    type Item = Result<Piece<'a>, Term>;

    fn next(&mut self) -> Option<Self::Item> {
        let Some(directive) = self.0.strip_prefix('~') else {
            let (text, rest) = self.0.split_at(self.0.find('~').unwrap_or(self.0.len()));
            self.0 = rest;
            return (!text.is_empty()).then_some(Ok(Piece::Text(text)));
        };
        let after_digits = directive.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &directive[..directive.len() - after_digits.len()];
        let mut rest = after_digits.chars();
        let count = match after_digits.as_bytes().first() {
            _ if !digits.is_empty() => Count::Given(digits.parse().unwrap_or(usize::MAX)),
            Some(b'`') => Count::Given(rest.nth(1).map_or(0, |fill| fill as usize)),
            Some(b'*') => rest.next().map_or(Count::Absent, |_| Count::Argument),
            _ => Count::Absent,
        };
        // A colon asks for the locale's grouping, and there is no locale.
        let letter = rest.find(|&c| c != ':');
        self.0 = rest.as_str();
        Some(
            letter
                .map(|letter| Piece::Directive(count, letter))
                .ok_or_else(|| fault("truncated format specification")),
        )
    }
}

pub(super) fn fault(message: &str) -> Term {
    errors::error(Term::compound("format", [Term::atom(message)]))
}

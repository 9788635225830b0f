//! The directives of `format/2`, as a function from terms to text.

mod columns;
mod numbers;
mod template;

pub use columns::column_after;

use cells_syntax::{IBig, RBig, Term, TermRef, View, errors};

use super::printer::{Printer, Style};
use columns::Columns;
use template::{Count, Piece, Pieces, fault};

pub enum Unformatted {
    Error(Term),
    /// The text would pass its limit.
    TooLong,
    /// The argument at this index is an expression whose value is needed.
    Expression(usize),
    /// The argument at this index is a goal whose output is needed, as `'$output'(String)`.
    Goal(usize),
}

impl From<Term> for Unformatted {
    fn from(error: Term) -> Self {
        Self::Error(error)
    }
}

/// The text of a template, when it starts at `column`.
pub fn format(
    printer: Printer<'_>,
    template: &str,
    arguments: &[TermRef<'_>],
    column: usize,
) -> Result<String, Unformatted> {
    let mut formatter = Formatter { printer, arguments, used: 0, out: Columns::starting_at(column) };
    for piece in Pieces(template) {
        match piece? {
            Piece::Text(text) => formatter.out.text.push_str(text),
            Piece::Directive(count, letter) => formatter.directive(count, letter)?,
        }
        formatter.make_room(0)?;
    }
    if formatter.used < arguments.len() {
        return Err(fault("too many arguments").into());
    }
    Ok(formatter.out.text)
}

struct Formatter<'a> {
    printer: Printer<'a>,
    arguments: &'a [TermRef<'a>],
    used: usize,
    out: Columns,
}

impl<'a> Formatter<'a> {
    fn argument(&mut self) -> Result<TermRef<'a>, Term> {
        self.used += 1;
        self.arguments.get(self.used - 1).copied().ok_or_else(|| fault("not enough arguments"))
    }

    fn make_room(&self, bytes: usize) -> Result<(), Unformatted> {
        if self.out.text.len().saturating_add(bytes) > self.printer.limit {
            Err(Unformatted::TooLong)
        } else {
            Ok(())
        }
    }

    fn repeat(&mut self, c: char, times: usize) -> Result<(), Unformatted> {
        self.make_room(times)?;
        self.out.text.extend(std::iter::repeat_n(c, times));
        Ok(())
    }

    fn directive(&mut self, count: Count, letter: char) -> Result<(), Unformatted> {
        let count = match count {
            Count::Absent => None,
            Count::Given(count) => Some(count),
            Count::Argument => {
                let count = self.argument()?.as_int().and_then(|count| usize::try_from(count).ok());
                Some(count.ok_or_else(|| fault("no or negative integer for `*' argument"))?)
            }
        };
        match letter {
            '~' => self.out.text.push('~'),
            'n' => self.repeat('\n', count.unwrap_or(1))?,
            'N' if self.out.column() > 0 => self.out.text.push('\n'),
            'N' => {}
            't' => {
                let fill = count.and_then(|code| char::from_u32(code.try_into().ok()?));
                self.out.fill_here(fill.unwrap_or(' '));
            }
            '|' | '+' => {
                let here = self.out.column();
                let stop = match letter {
                    '+' => self.out.previous_stop().saturating_add(count.unwrap_or(8)),
                    _ => count.unwrap_or(here),
                };
                self.make_room(stop.saturating_sub(here))?;
                self.out.stop_at(stop);
            }
            'i' => _ = self.argument()?,
            'w' => self.term(Style::Plain)?,
            'q' | 'p' => self.term(Style::Quoted)?,
            'k' => self.term(Style::Canonical)?,
            'W' => {
                let (term, options) = (self.argument()?, self.argument()?);
                self.printer.write_term(&mut self.out.text, term, options)?;
            }
            'a' | 'c' | 's' | '@' => self.text(letter, count)?,
            'd' | 'D' | 'I' | 'r' | 'R' | 'e' | 'f' | 'g' => self.number(letter, count)?,
            _ => return Err(errors::existence("format_character", Term::atom(&letter.to_string())).into()),
        }
        Ok(())
    }

    fn term(&mut self, style: Style) -> Result<(), Term> {
        let term = self.argument()?;
        self.printer.write(&mut self.out.text, term, style);
        Ok(())
    }

    fn text(&mut self, letter: char, count: Option<usize>) -> Result<(), Unformatted> {
        let argument = self.argument()?;
        let wrong = || wrong_type(letter, argument);
        match (letter, argument.view()) {
            ('@', _) => {
                let [output] = argument.matches("$output").ok_or(Unformatted::Goal(self.used - 1))?;
                self.printer.write(&mut self.out.text, output, Style::Plain);
            }
            ('c', View::Int(_)) => self.repeat(character(argument).ok_or_else(wrong)?, count.unwrap_or(1))?,
            ('s', View::Atom(text) | View::String(text)) => {
                self.out.text.extend(text.chars().take(count.unwrap_or(usize::MAX)));
            }
            ('s', _) => {
                for item in
                    argument.list_items().ok_or_else(wrong)?.into_iter().take(count.unwrap_or(usize::MAX))
                {
                    self.out.text.push(character(item).ok_or_else(wrong)?);
                }
            }
            ('a', View::Var(_) | View::Cons(..) | View::Compound(..)) | ('c', _) => {
                return Err(wrong().into());
            }
            _ => self.printer.write(&mut self.out.text, argument, Style::Plain),
        }
        Ok(())
    }

    fn number(&mut self, letter: char, count: Option<usize>) -> Result<(), Unformatted> {
        /// Raising ten to more than this would take seconds.
        const MOST_DIGITS: usize = 1_000_000;
        let argument = self.argument()?;
        let digits = count.unwrap_or(if matches!(letter, 'e' | 'f' | 'g') { 6 } else { 0 });
        if digits > MOST_DIGITS {
            return Err(fault("too many digits").into());
        }
        let exact = match argument.view() {
            View::Int(value) => RBig::from(value),
            View::Big(value) => RBig::from(value),
            View::Rational(value) => value,
            View::Float(value) if matches!(letter, 'e' | 'f' | 'g') => {
                self.out.text.push_str(&numbers::float(value, letter, digits));
                return Ok(());
            }
            View::Float(_) => return Err(wrong_type(letter, argument).into()),
            _ => return Err(Unformatted::Expression(self.used - 1)),
        };
        let whole: &IBig = exact.numerator();
        let text = match letter {
            'f' => numbers::exact_fixed(&exact, digits),
            'e' | 'g' => numbers::exact_scientific(&exact, letter, digits),
            _ if !exact.is_int() => return Err(wrong_type(letter, argument).into()),
            'd' => numbers::decimal(whole, digits, None),
            'D' => numbers::decimal(whole, digits, Some((3, ','))),
            'I' => numbers::decimal(whole, 0, Some((if digits == 0 { 3 } else { digits }, '_'))),
            _ => match count.unwrap_or(8) {
                radix @ 2..=36 if letter == 'R' => format!("{:#}", whole.in_radix(radix as _)),
                radix @ 2..=36 => whole.in_radix(radix as _).to_string(),
                radix => return Err(errors::domain("radix", Term::int(radix as i64)).into()),
            },
        };
        self.out.text.push_str(&text);
        Ok(())
    }
}

fn wrong_type(letter: char, argument: TermRef<'_>) -> Term {
    errors::error(Term::compound(
        "format_argument_type",
        [Term::atom(&letter.to_string()).as_ref(), argument],
    ))
}

/// The character that a code or a one-letter atom stands for.
fn character(term: TermRef<'_>) -> Option<char> {
    match term.view() {
        View::Int(code) => char::from_u32(code.try_into().ok()?),
        View::Atom(name) => name.parse().ok(),
        _ => None,
    }
}

//! The one type of a column of text, and its values as terms.

use std::borrow::Cow;
use std::collections::HashMap;

use cells_syntax::{Builder, IBig};

use crate::date::Spelling;
use crate::{DateOrder, Error, Result, Type};

/// The largest whole number of which a float keeps every digit has sixteen.
const FLOAT_DIGITS: usize = 15;

/// Whole numbers with more digits than this are identifiers, such as card numbers.
const INTEGER_DIGITS: usize = 18;

/// How a column's numbers are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// What a file says about its notation before any value is seen.
#[derive(Clone, Copy)]
pub enum Locale {
    Known(Notation),
    /// Fields are not separated by commas, so a comma may be the decimal mark.
    Either {
        likely: Notation,
    },
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub kind: Type,
    notation: Notation,
    /// For text that holds dates.
    dates: Option<Spelling>,
}

struct Number<'a> {
    /// As Rust reads it.
    text: Cow<'a, str>,
    is_whole: bool,
    whole_digits: usize,
    /// Whether it has a point or a comma.
    is_marked: bool,
    has_leading_zero: bool,
}

impl Notation {
    /// The one that the option `decimal` names.
    pub fn chosen(decimal: Option<char>) -> Result<Option<Self>> {
        match decimal {
            None => Ok(None),
            Some('.') => Ok(Some(Self::Point)),
            Some(',') => Ok(Some(Self::Comma)),
            Some(_) => Err(Error::new("the decimal mark is a point or a comma")),
        }
    }

    fn read(self, text: &str) -> Option<Number<'_>> {
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let unsigned = text.strip_prefix(['-', '\u{2212}']).unwrap_or(text);
        let has_leading_zero = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let is_plain = is_digits(unsigned);
        if is_plain && text.len() - unsigned.len() <= 1 {
            let (text, whole_digits) = (text.into(), unsigned.len());
            return Some(Number { text, is_whole: true, whole_digits, is_marked: false, has_leading_zero });
        }
        let (mark, group) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
            return None;
        }
        let (mantissa, exponent) = split(unsigned, &['e', 'E']);
        let (whole, fraction) = split(mantissa, &[mark]);
        // `12E3` is more often a code than a number.
        let is_exponent = |exponent: &str| match exponent.strip_prefix(['+', '-']) {
            Some(digits) => is_digits(digits),
            None => fraction.is_some() && is_digits(exponent),
        };
        let separators = [group, '\u{a0}', '\u{202f}'];
        let is_grouped = || {
            let mut groups = whole.split(separators);
            groups.next().is_some_and(|first| first.len() <= 3 && is_digits(first) && !first.starts_with('0'))
                && groups.all(|group| group.len() == 3 && is_digits(group))
        };
        let is_bare = is_digits(whole) || (whole.is_empty() && fraction.is_some());
        if !((is_bare || is_grouped()) && fraction.is_none_or(is_digits) && exponent.is_none_or(is_exponent))
        {
            return None;
        }
        let text = match is_bare && self == Self::Point && text.is_ascii() {
            true => text.into(),
            false => text.replace(separators, "").replace(mark, ".").replace('\u{2212}', "-").into(),
        };
        let whole_digits = whole.bytes().filter(u8::is_ascii_digit).count();
        let is_whole = fraction.is_none() && exponent.is_none();
        Some(Number {
            text,
            is_whole,
            whole_digits,
            is_marked: mantissa.contains(['.', ',']),
            has_leading_zero,
        })
    }

    /// Two values that differ in more than their thousands marks, and would be one float.
    fn merged<'a>(self, values: impl Iterator<Item = Value<'a>> + Clone) -> Option<[Value<'a>; 2]> {
        let read = |text| {
            let digits = self.read(text)?.text;
            Some((digits.parse::<f64>().ok()?.to_bits(), digits))
        };
        // Of two such values, at least one is not the number's shortest spelling, so only those are kept.
        let is_unusual = |text: &str| {
            text.len() > FLOAT_DIGITS
                || text.contains(['e', 'E'])
                || (text.ends_with('0') && text.contains(['.', ',']))
                || text.trim_start_matches(['-', '\u{2212}']).starts_with(['.', ','])
        };
        let mut unusual = HashMap::new();
        for value in values.clone().filter(|value| is_unusual(value.1)) {
            let (float, digits) = read(value.1)?;
            unusual.entry(float).or_insert((value, digits));
        }
        values.take_while(|_| !unusual.is_empty()).find_map(|value| {
            let (float, digits) = read(value.1)?;
            let (other, _) = unusual.get(&float).filter(|(_, others)| *others != digits)?;
            Some([value.min(*other), value.max(*other)])
        })
    }

    /// The type of the values in this notation, or the first value that is no number.
    fn survey<'a>(
        self,
        values: impl Iterator<Item = Value<'a>>,
    ) -> std::result::Result<Survey<'a>, Value<'a>> {
        let (mut survey, mut long) = (Survey { kind: Type::Integer, marked: None }, None);
        for value in values {
            let is_quantity = |number: &Number<'_>| {
                !number.has_leading_zero
                    && number.whole_digits <= INTEGER_DIGITS
                    && (!value.1.contains(['e', 'E']) || number.text.parse().is_ok_and(f64::is_finite))
            };
            let number = self.read(value.1).filter(is_quantity).ok_or(value)?;
            survey.kind = if number.is_whole { survey.kind } else { Type::Float };
            survey.marked = survey.marked.or(number.is_marked.then_some(value));
            long = long.or((number.is_whole && number.whole_digits > FLOAT_DIGITS).then_some(value));
        }
        long.filter(|_| survey.kind == Type::Float).map_or(Ok(survey), Err)
    }
}

fn split<'a>(text: &'a str, marks: &[char]) -> (&'a str, Option<&'a str>) {
    text.split_once(marks).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// A value that is not empty, and its line.
pub type Value<'a> = (u64, &'a str);

struct Survey<'a> {
    kind: Type,
    /// The first value with a point or a comma.
    marked: Option<Value<'a>>,
}

pub fn is_number(text: &str) -> bool {
    [Notation::Point, Notation::Comma].iter().any(|notation| notation.read(text).is_some())
}

/// Whether it is one number with a decimal point, and another with a decimal comma.
pub fn is_in_doubt(text: &str) -> bool {
    text.contains(['.', ',']) && [Notation::Point, Notation::Comma].iter().all(|it| it.read(text).is_some())
}

fn truth(text: &str) -> Option<&'static str> {
    ["true", "false"].into_iter().find(|truth| text.eq_ignore_ascii_case(truth))
}

impl Reading {
    /// The narrowest type that loses nothing of any value, and a note if that may come as a surprise.
    pub fn infer<'a>(
        name: &str,
        values: impl Iterator<Item = Value<'a>> + Clone,
        locale: Locale,
        order: Option<DateOrder>,
    ) -> Result<(Self, Option<String>)> {
        let (reading, note) = Self::narrowest(name, values.clone(), locale)?;
        if reading.kind == Type::Text {
            let (dates, remark) = Spelling::of(name, values, order)?;
            return Ok((Self { dates, ..reading }, remark.or(note.filter(|_| dates.is_none()))));
        }
        if reading.kind == Type::Float
            && let Some([(line, text), (other_line, other)]) = reading.notation.merged(values)
        {
            let note = format!(
                "the column `{name}` is text, since `{text}` on line {line} and `{other}` on line {other_line} \
                 would be one number: if they are, set the option `types` to {name}=float"
            );
            return Ok((Self { kind: Type::Text, ..reading }, Some(note)));
        }
        Ok((reading, note))
    }

    /// The narrowest type that each value fits by itself.
    fn narrowest<'a>(
        name: &str,
        values: impl Iterator<Item = Value<'a>> + Clone,
        locale: Locale,
    ) -> Result<(Self, Option<String>)> {
        let (Locale::Known(notation) | Locale::Either { likely: notation }) = locale;
        let reading = |kind| Self { kind, notation, dates: None };
        if values.clone().all(|(_, text)| truth(text).is_some()) {
            return Ok((
                reading(if values.clone().next().is_some() { Type::Boolean } else { Type::Text }),
                None,
            ));
        }
        let other = if notation == Notation::Point { Notation::Comma } else { Notation::Point };
        let first = notation.survey(values.clone());
        let is_open =
            matches!(locale, Locale::Either { .. }) && first.as_ref().map_or(true, |it| it.marked.is_some());
        match (first, is_open.then(|| other.survey(values.clone()).ok()).flatten()) {
            // Where a point is likely, `1.234` is plain enough, and only `1,234` is in doubt.
            (Ok(Survey { marked: Some((line, text)), .. }), Some(_))
                if notation == Notation::Comma || text.contains(',') =>
            {
                let message =
                    format!("`{text}` in the column `{name}` may have a decimal mark or a thousands mark");
                Err(Error::new(message).at(line).hint("set the option `decimal` to . or to ,"))
            }
            (Ok(Survey { kind, marked: Some((line, text)) }), Some(_)) => {
                let note = format!(
                    "`{text}` on line {line} was read as a fraction: if the point marks thousands, set the option `decimal` to ,"
                );
                Ok((reading(kind), Some(note)))
            }
            (Ok(survey), _) => Ok((reading(survey.kind), None)),
            (Err(_), Some(survey)) => Ok((Self { notation: other, ..reading(survey.kind) }, None)),
            (Err((line, text)), None) => {
                let first = || values.clone().take(100);
                let is_mostly_numeric =
                    2 * first().filter(|it| looks_numeric(it.1)).count() >= first().count();
                // Digits alone are an identifier, which is no surprise.
                let note = (is_mostly_numeric && !text.bytes().all(|byte| byte.is_ascii_digit()))
                    .then(|| format!("the column `{name}` is text, since line {line} has `{text}`"));
                Ok((reading(Type::Text), note))
            }
        }
    }

    /// A type that the user chose.
    pub fn given<'a>(kind: Type, values: impl Iterator<Item = Value<'a>> + Clone, locale: Locale) -> Self {
        let notation = match locale {
            Locale::Known(notation) => notation,
            Locale::Either { likely } if values.clone().all(|(_, text)| likely.read(text).is_some()) => {
                likely
            }
            Locale::Either { likely: Notation::Point } => Notation::Comma,
            Locale::Either { likely: Notation::Comma } => Notation::Point,
        };
        Self { kind, notation, dates: None }
    }

    /// Writes a value, unless it is not of this type.
    pub fn write(self, text: &str, out: &mut Builder) -> Option<()> {
        match self.kind {
            _ if text.is_empty() => out.atom("null"),
            Type::Text if let Some(dates) = self.dates => {
                out.atom(dates.read(text).as_deref().unwrap_or(text))
            }
            Type::Text | Type::Json => out.atom(text),
            Type::Boolean => out.atom(truth(text)?),
            Type::Float => {
                out.float(self.notation.read(text)?.text.parse().ok().filter(|it: &f64| it.is_finite())?)
            }
            Type::Integer => {
                let number = self.notation.read(text)?.text;
                match number.parse() {
                    Ok(small) => out.int(small),
                    Err(_) => out.big(&number.parse::<IBig>().ok()?),
                }
            }
        }
        Some(())
    }
}

/// Whether a person would take it for an amount: `12`, `$12`, `12 %`, `(1 200)`.
fn looks_numeric(text: &str) -> bool {
    let is_ornament = |c: char| !c.is_alphanumeric() && !matches!(c, '.' | ',');
    is_number(&text.trim_matches(is_ornament).replace([' ', '\''], ""))
}

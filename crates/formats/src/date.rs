//! Dates as people write them, read into ISO 8601, the one spelling that sorts in order.

use std::borrow::Cow;

use jiff::civil::Time;
use jiff::fmt::strtime::BrokenDownTime;

use crate::column::Value;
use crate::{DateOrder, Error, Result};

/// Those that differ only in the order of day and month say which they have.
const SPELLINGS: [Spelling; 14] = [
    Spelling("%d/%m/%Y", Some(DateOrder::Dmy)),
    Spelling("%m/%d/%Y", Some(DateOrder::Mdy)),
    Spelling("%d-%m-%Y", Some(DateOrder::Dmy)),
    Spelling("%m-%d-%Y", Some(DateOrder::Mdy)),
    Spelling("%d.%m.%Y", Some(DateOrder::Dmy)),
    Spelling("%m.%d.%Y", Some(DateOrder::Mdy)),
    Spelling("%Y-%m-%d", None),
    Spelling("%Y/%m/%d", None),
    Spelling("%d %b %Y", None),
    Spelling("%d %B %Y", None),
    Spelling("%d-%b-%Y", None),
    Spelling("%b %d, %Y", None),
    Spelling("%B %d, %Y", None),
    Spelling("%b %d %Y", None),
];

const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// How a column's dates are written.
#[derive(Clone, Copy)]
pub struct Spelling(&'static str, Option<DateOrder>);

impl Spelling {
    /// The one spelling that fits a whole column. There is none if it needs no change, or holds anything else.
    pub fn of<'a>(
        name: &str,
        values: impl Iterator<Item = Value<'a>> + Clone,
        order: Option<DateOrder>,
    ) -> Result<Option<Self>> {
        let mut local = values.filter(|value| !is_iso(value.1)).peekable();
        if local.peek().is_none() {
            return Ok(None);
        }
        let mut fitting = Self::all(order).filter(|it| local.clone().all(|value| it.read(value.1).is_some()));
        let (first, second) = (fitting.next(), fitting.next());
        if let (Some(first), Some(second)) = (first, second)
            && let Some((line, text)) = local.find(|value| first.read(value.1) != second.read(value.1))
        {
            let message = format!("`{text}` in the column `{name}` may have its day or its month first");
            return Err(Error::new(message).at(line).hint("set the option `dates` to dmy or to mdy"));
        }
        Ok(first)
    }

    /// Why a column that is mostly dates has no spelling.
    pub fn obstacle<'a>(
        values: impl Iterator<Item = Value<'a>> + Clone,
        order: Option<DateOrder>,
    ) -> Option<String> {
        let first = || values.clone().take(100);
        let is_most = |count: usize| 2 * count >= first().count() && count > 0;
        let fits =
            |spelling: &Self| first().filter(|it| !is_iso(it.1) && spelling.read(it.1).is_some()).count();
        if let Some(best) = Self::all(order).max_by_key(fits).filter(|best| fits(best) > 0)
            && is_most(first().filter(|value| best.read(value.1).is_some()).count())
        {
            let (line, text) = values.clone().find(|value| best.read(value.1).is_none())?;
            return Some(format!("line {line} has `{text}`"));
        }
        let mut unread = first().filter(|value| looks_like_date(value.1));
        let (line, text) = unread.next()?;
        is_most(1 + unread.count())
            .then(|| format!("the day, month or century of `{text}` on line {line} is unclear"))
    }

    fn all(order: Option<DateOrder>) -> impl Iterator<Item = Self> {
        SPELLINGS.into_iter().filter(move |it| it.1.zip(order).is_none_or(|(own, wanted)| own == wanted))
    }

    /// A date, with its time if it has one. A workbook's column may mix real dates, which are ISO, with typed ones.
    pub fn read(self, text: &str) -> Option<Cow<'_, str>> {
        if is_iso(text) {
            return Some(text.into());
        }
        let (fields, length) = BrokenDownTime::parse_prefix(self.0, text).ok()?;
        // Other years are more likely a short one, or a version such as 6.1.7601. Exports use 9999 for never.
        let date = fields.to_date().ok().filter(|date| matches!(date.year(), 1500..=2200 | 9999))?;
        let rest = text.get(length..)?;
        if rest.is_empty() {
            return Some(date.to_string().into());
        }
        let rest = rest.strip_prefix([' ', ','])?.trim_start();
        let time = TIMES.iter().find_map(|pattern| Time::strptime(pattern, rest).ok())?;
        Some(date.to_datetime(time).to_string().into())
    }
}

fn is_iso(text: &str) -> bool {
    let digit = u8::is_ascii_digit;
    matches!(text.as_bytes(), [a, b, c, d, b'-', e, f, b'-', g, h, rest @ ..]
        if [a, b, c, d, e, f, g, h].into_iter().all(digit) && matches!(rest, [] | [b'T', ..]))
}

/// `31/01/27`, `1-31-2027` and their like.
fn looks_like_date(text: &str) -> bool {
    let date = text.split(' ').next().unwrap_or(text);
    let lengths: Vec<_> =
        date.split(['/', '-']).map(|part| part.parse::<u16>().ok().map(|_| part.len())).collect();
    matches!(lengths[..], [Some(1 | 2), Some(1 | 2), Some(2 | 4)])
}

//! Dates as people write them, read into ISO 8601, the one spelling that sorts in order.

use jiff::civil::Time;
use jiff::fmt::strtime::BrokenDownTime;

use crate::column::Value;
use crate::{DateOrder, Error, Result};

/// Those that differ only in the order of day and month say which they have.
const SPELLINGS: [Spelling; 16] = [
    Spelling("%d/%m/%Y", Some(DateOrder::Dmy)),
    Spelling("%m/%d/%Y", Some(DateOrder::Mdy)),
    Spelling("%d-%m-%Y", Some(DateOrder::Dmy)),
    Spelling("%m-%d-%Y", Some(DateOrder::Mdy)),
    Spelling("%d.%m.%Y", Some(DateOrder::Dmy)),
    Spelling(OFTEN_VERSIONS, Some(DateOrder::Mdy)),
    Spelling("%Y-%m-%d", None),
    Spelling("%Y/%m/%d", None),
    Spelling("%d %b %Y", None),
    Spelling("%d %B %Y", None),
    Spelling("%d-%b-%Y", None),
    Spelling("%b %d, %Y", None),
    Spelling("%B %d, %Y", None),
    Spelling("%b %d %Y", None),
    Spelling("%B %d %Y", None),
    Spelling("%A, %B %d, %Y", None),
];

/// So it is read only when asked for.
const OFTEN_VERSIONS: &str = "%m.%d.%Y";

const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];

/// How a column's dates are written.
#[derive(Clone, Copy)]
pub struct Spelling(&'static str, Option<DateOrder>);

impl Spelling {
    /// The one spelling that fits a column, if it needs any change, and a note on what was decided.
    pub fn of<'a>(
        name: &str,
        values: impl Iterator<Item = Value<'a>> + Clone,
        order: Option<DateOrder>,
    ) -> Result<(Option<Self>, Option<String>)> {
        // `n/a` may stand among dates, and a workbook may mix its own, which are ISO, with typed ones.
        let local = values.filter(|(_, text)| text.contains(|c: char| c.is_ascii_digit()) && !is_iso(text));
        let Some((line, text)) = local.clone().next() else { return Ok((None, None)) };
        let allowed = SPELLINGS.into_iter().filter(|it| it.0 != OFTEN_VERSIONS || order == it.1);
        let fitting = allowed.filter(|it| local.clone().all(|value| it.read(value.1).is_some()));
        let (wanted, contrary): (Vec<_>, Vec<_>) =
            fitting.partition(|it| it.1.zip(order).is_none_or(|(own, wanted)| own == wanted));
        match wanted[..] {
            [] if contrary.is_empty() => Ok((None, obstacle(name, local))),
            [] => {
                let message =
                    format!("the column `{name}` has its day and month in the other order than `dates` says");
                Err(Error::new(message)
                    .at(line)
                    .hint("mend the option, or keep the column as text by `types`"))
            }
            [one, other, ..]
                if let Some((line, text)) = local.clone().find(|it| one.read(it.1) != other.read(it.1)) =>
            {
                let message = format!("`{text}` in the column `{name}` may have its day or its month first");
                Err(Error::new(message).at(line).hint("set the option `dates` to dmy or to mdy"))
            }
            [one, ..] => {
                let note = one.read(text).filter(|_| one.1.is_some() && order.is_none()).map(|date| {
                    format!(
                        "`{text}` on line {line} was read as the date {date}: if the column holds no dates, set the \
                         option `types` to {name}=text"
                    )
                });
                Ok((Some(one), note))
            }
        }
    }

    /// A date, with its time if it has one.
    pub fn read(self, text: &str) -> Option<String> {
        let (fields, length) = BrokenDownTime::parse_prefix(self.0, text).ok()?;
        // Other years are more likely a short one, or a version such as 6.1.7601. Exports use 9999 for never.
        let date = fields.to_date().ok().filter(|date| matches!(date.year(), 1800..=2200 | 9999))?;
        let rest = text.get(length..)?;
        if rest.is_empty() {
            return Some(date.to_string());
        }
        let rest = rest.strip_prefix([' ', ','])?.trim_start();
        let time = TIMES.iter().find_map(|pattern| Time::strptime(pattern, rest).ok())?;
        Some(date.to_datetime(time).to_string())
    }
}

pub fn is_date(text: &str) -> bool {
    is_iso(text) || SPELLINGS.iter().any(|spelling| spelling.read(text).is_some())
}

fn is_iso(text: &str) -> bool {
    let digit = u8::is_ascii_digit;
    matches!(text.as_bytes(), [a, b, c, d, b'-', e, f, b'-', g, h, rest @ ..]
        if [a, b, c, d, e, f, g, h].into_iter().all(digit) && matches!(rest, [] | [b'T', ..]))
}

/// Says why a column that mostly looks like dates has no spelling.
fn obstacle<'a>(name: &str, values: impl Iterator<Item = Value<'a>> + Clone) -> Option<String> {
    let first = || values.clone().take(100);
    let fits = |spelling: &Spelling| first().filter(|value| spelling.read(value.1).is_some()).count();
    let best = SPELLINGS.into_iter().filter(|it| it.0 != OFTEN_VERSIONS).max_by_key(fits)?;
    let alike =
        first().filter(|value| best.read(value.1).is_some() || year_digits(value.1).is_some()).count();
    let (line, text) = values.clone().find(|value| best.read(value.1).is_none())?;
    let why = if year_digits(text) == Some(2) { "has no century" } else { "cannot be read with the others" };
    (2 * alike >= first().count()).then(|| {
        format!("the dates in the column `{name}` stay as written, and may not sort in order: `{text}` on line {line} {why}")
    })
}

/// How long the year is, in what starts like `31/1/27`, `31.01.27`, `31-Jan-27` or `1.31.2027`.
fn year_digits(text: &str) -> Option<usize> {
    let date = text.split(' ').next()?;
    let [day, month, year] = Vec::from_iter(date.split(['/', '-', '.']))[..] else { return None };
    // Versions such as 1.2.10 are seldom padded.
    let shortest = if date.contains('.') && year.len() == 2 { 2 } else { 1 };
    let is_small =
        |part: &str| (shortest..=2).contains(&part.len()) && part.parse().is_ok_and(|it: u8| it <= 31);
    let is_month = is_small(month) || BrokenDownTime::parse("%b", month).is_ok();
    let is_year = matches!((year.len(), year.parse::<u16>()), (2, Ok(_)) | (4, Ok(1900..2100)));
    (is_small(day) && is_month && is_year).then_some(year.len())
}

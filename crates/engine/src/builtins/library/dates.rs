//! The calendar, for `library/date.pl`. Nothing here reads a clock or a database of time zones.

use jiff::civil::Date;
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::machine::{Cell, Machine, Outcome};

const EPOCH: Date = Date::constant(1970, 1, 1);

pub fn date_of_day(machine: &mut Machine, [days, year, month, day]: [Cell; 4]) -> Outcome {
    let seconds = machine.expect_integer(days)?.saturating_mul(86_400);
    let date = EPOCH.checked_add(SignedDuration::from_secs(seconds));
    let date = date.map_err(|_| machine.representation_error("time"))?;
    let fields = [(year, date.year()), (month, date.month().into()), (day, date.day().into())];
    Ok(fields.into_iter().all(|(term, value)| machine.unify(term, Cell::int(value.into()))))
}

pub fn first_of_month(machine: &mut Machine, [year, month, days]: [Cell; 3]) -> Outcome {
    let (year, month) = (machine.expect_integer(year)?, machine.expect_integer(month)?);
    let date = year.try_into().ok().and_then(|year| Date::new(year, month.try_into().ok()?, 1).ok());
    let date = date.ok_or_else(|| machine.representation_error("time"))?;
    Ok(machine.unify(days, Cell::int(date.duration_since(EPOCH).as_hours() / 24)))
}

pub fn format_time(
    machine: &mut Machine,
    [template, seconds, micros, west, zone, text]: [Cell; 6],
) -> Outcome {
    let (seconds, micros) = (machine.expect_integer(seconds)?, machine.expect_integer(micros)?);
    let offset =
        (-machine.expect_integer(west)?).try_into().ok().and_then(|east| Offset::from_seconds(east).ok());
    let (Ok(time), Some(offset)) = (Timestamp::from_second(seconds), offset) else {
        return Err(machine.representation_error("time"));
    };
    let zone = machine.expect_atom(zone)?;
    let written = template.as_string().ok_or_else(|| machine.expected("string", template))?;
    // A directive may be padded to 255 characters.
    machine.make_room(written.len() * 8)?;
    let standard = standard_directives(written, micros, machine.atoms.text(zone));
    let fields = BrokenDownTime::from(&time.to_zoned_datetime(TimeZone::fixed(offset)));
    let formatted =
        fields.to_string_with_config(&Config::new().custom(PosixCustom::new()).lenient(true), standard);
    let formatted = formatted.map_err(|_| machine.domain_error("time_format", template))?;
    let formatted = machine.string(&formatted)?;
    Ok(machine.unify(text, formatted))
}

/// Writes out the directives that mean something else in Prolog: `%f`, `%Nf`, `%Z` and `%+`.
fn standard_directives(mut template: &str, micros: i64, zone: &str) -> String {
    let mut out = String::new();
    while let Some((before, directive)) = template.split_once('%') {
        out.push_str(before);
        template = match directive.as_bytes() {
            [b'f', ..] => replaced(&mut out, &format!("{micros:06}"), &directive[1..]),
            [digits @ b'1'..=b'9', b'f', ..] => {
                replaced(&mut out, &format!("{micros:06}000")[..usize::from(digits - b'0')], &directive[2..])
            }
            [b'Z', ..] => replaced(&mut out, &zone.replace('%', "%%"), &directive[1..]),
            [b'+', ..] => replaced(&mut out, "%c", &directive[1..]),
            [b'%', ..] => replaced(&mut out, "%%", &directive[1..]),
            _ => replaced(&mut out, "%", directive),
        };
    }
    out + template
}

fn replaced<'a>(out: &mut String, text: &str, rest: &'a str) -> &'a str {
    out.push_str(text);
    rest
}

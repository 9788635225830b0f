//! Prolog flags, and the character conversions that one of them turns on.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use cells_syntax::{Term, TermRef};

use crate::machine::{Cell, Machine, Outcome, Stop};

/// A flag, its value at first, and the values that a program may give it: none for one that is read-only.
type Flag = (&'static str, Term, &'static [&'static str]);

fn built_in(iso: bool) -> &'static [Flag] {
    static TABLES: [OnceLock<Vec<Flag>>; 2] = [OnceLock::new(), OnceLock::new()];
    TABLES[usize::from(iso)].get_or_init(|| table(iso))
}

fn table(iso: bool) -> Vec<Flag> {
    let (off, switch): (_, &[&str]) =
        if iso { ("off", &["on", "off"]) } else { ("false", &["true", "false"]) };
    vec![
        ("bounded", Term::atom("false"), &[]),
        ("max_integer", Term::int(i64::MAX), &[]),
        ("min_integer", Term::int(i64::MIN), &[]),
        ("max_tagged_integer", Term::int(i64::MAX >> 3), &[]),
        ("min_tagged_integer", Term::int(i64::MIN >> 3), &[]),
        ("integer_rounding_function", Term::atom("toward_zero"), &[]),
        ("max_arity", if iso { Term::int(Machine::MAX_ARITY as i64) } else { Term::atom("unbounded") }, &[]),
        ("max_char_code", Term::int(u32::from(char::MAX).into()), &[]),
        ("dialect", Term::atom(if iso { "iso" } else { "swi" }), &[]),
        // The SWI-Prolog whose behaviour the default dialect follows.
        ("version", Term::int(90209), &[]),
        ("encoding", Term::atom("utf8"), &["utf8"]),
        ("iso", Term::atom(if iso { "true" } else { "false" }), if iso { &["true"] } else { &["false"] }),
        ("occurs_check", Term::atom("false"), &["false"]),
        ("prefer_rationals", Term::atom("false"), &["false"]),
        ("char_conversion", Term::atom(off), switch),
        ("debug", Term::atom(off), switch),
        ("unknown", Term::atom("error"), &["error", "fail", "warning"]),
    ]
}

/// What the request has changed.
#[derive(Default)]
pub struct Flags {
    values: BTreeMap<Box<str>, Term>,
    conversions: BTreeMap<char, char>,
}

impl Flags {
    fn atom(&self, flag: &str) -> Option<&str> {
        self.values.get(flag)?.as_ref().as_atom()
    }

    /// A text with the conversions made, except between quotes.
    pub(super) fn convert<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !matches!(self.atom("char_conversion"), Some("true" | "on")) {
            return text.into();
        }
        let (mut quote, mut escaped) = (None, false);
        let convert = |c: char| {
            if let Some(closing) = quote {
                quote = quote.filter(|_| escaped || c != closing);
                escaped = !escaped && c == '\\';
                return c;
            }
            let converted = self.conversions.get(&c).copied().unwrap_or(c);
            quote = matches!(converted, '\'' | '"' | '`').then_some(converted);
            converted
        };
        text.chars().map(convert).collect()
    }
}

/// Checks the name given to `current_prolog_flag/2`, and gives the `Name-Value` pairs that may match it.
pub fn flags(m: &mut Machine, [name, list]: [Cell; 2]) -> Outcome {
    let wanted = if name.is_var() { None } else { Some(m.expect_atom(name)?) };
    let iso = m.syntax.is_iso();
    let is_wanted = |flag: &str| wanted.is_none_or(|wanted| m.atoms.text(wanted) == flag);
    let plain = built_in(iso).iter().map(|(flag, value, _)| (*flag, value));
    let set = plain.chain(m.text.flags.values.iter().map(|(flag, value)| (&**flag, value)));
    let mut all: BTreeMap<&str, Term> = BTreeMap::new();
    all.extend(set.filter(|(flag, _)| is_wanted(flag)).map(|(flag, value)| (flag, value.clone())));
    let quotes = m.syntax.flags().into_iter().filter(|(flag, _)| is_wanted(flag));
    all.extend(quotes.map(|(flag, quotes)| (flag, Term::atom(quotes.name()))));
    if all.is_empty() && iso {
        return Err(m.domain_error("prolog_flag", name));
    }
    let pairs =
        Term::list(all.into_iter().map(|(flag, value)| Term::compound("-", [Term::atom(flag), value])));
    m.charge(m.text.flags.values.len());
    let pairs = m.import(pairs.as_ref())?;
    Ok(m.unify(list, pairs))
}

pub fn set_prolog_flag(m: &mut Machine, [name, value]: [Cell; 2]) -> Outcome {
    let flag = m.expect_atom(name)?;
    if value.is_var() {
        return Err(m.instantiation_error());
    }
    let (flag, setting) = (Box::<str>::from(m.atoms.text(flag)), m.export(value)?);
    if m.syntax.set_flag(&flag, setting.as_ref()).map_err(|error| m.raise(&error))? {
        return Ok(true);
    }
    check(m, [name, value], &flag, setting.as_ref())?;
    // Flags are kept outside the metered memory, so they are paid for in steps.
    m.charge((flag.len() + setting.bytes().len()) * 8);
    if &*flag == "unknown" {
        m.unknown_fails = setting.as_ref().as_atom() != Some("error");
    }
    m.text.flags.values.insert(flag, setting);
    Ok(true)
}

fn check(m: &mut Machine, [name, value]: [Cell; 2], flag: &str, setting: TermRef<'_>) -> Result<(), Stop> {
    let iso = m.syntax.is_iso();
    match built_in(iso).iter().find(|(known, ..)| *known == flag) {
        None if iso => Err(m.domain_error("prolog_flag", name)),
        Some((.., [])) => Err(m.permission_error("modify", "flag", name)),
        Some((.., allowed)) if setting.as_atom().is_none_or(|setting| !allowed.contains(&setting)) => {
            let pair = m.term("+", &[name, value]);
            Err(m.domain_error("flag_value", pair))
        }
        _ => Ok(()),
    }
}

fn conversion_character(m: &mut Machine, term: Cell) -> Result<char, Stop> {
    m.atom_character(term).ok_or_else(|| {
        if term.is_var() { m.instantiation_error() } else { m.representation_error("character") }
    })
}

pub fn char_conversion(m: &mut Machine, [from, to]: [Cell; 2]) -> Outcome {
    let (from, to) = (conversion_character(m, from)?, conversion_character(m, to)?);
    m.text.flags.conversions.insert(from, to);
    Ok(true)
}

/// What a character is converted to.
pub fn converted_character(m: &mut Machine, [from, to]: [Cell; 2]) -> Outcome {
    let from = m.atom_character(from).ok_or_else(|| m.expected("character", from))?;
    let converted = m.character(m.text.flags.conversions.get(&from).copied().unwrap_or(from));
    Ok(m.unify(to, converted))
}

//! Kinds of character: `char_type/2` and `code_type/2`.

use cells_syntax::chars::{self, Class};

use super::value::{Form, code};
use crate::machine::{Cell, Machine, Outcome, Stop};

/// The capital of a character, where that is one character.
pub fn upper(c: char) -> char {
    let mut changed = c.to_uppercase();
    changed.next().filter(|_| changed.len() == 0).unwrap_or(c)
}

pub fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn is_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn is_graph(c: char) -> bool {
    chars::is_graphic(c) || c.is_whitespace() && !c.is_control() && !is_space(c)
}

fn is_alpha(c: char) -> bool {
    c.is_alphabetic() || !c.is_ascii() && chars::decimal_value(c).is_some()
}

fn is_alnum(c: char) -> bool {
    c.is_ascii_digit() || is_alpha(c)
}

const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

#[derive(Clone, Copy)]
enum Kind {
    Plain(fn(char) -> bool),
    /// Gives a digit's value.
    Weighted(fn(char) -> Option<u32>),
    /// Gives a character's partner, and the character for a partner.
    Paired(fn(char) -> Option<char>, fn(char) -> Option<char>),
}

fn kind_named(name: &str, arity: u32) -> Option<Kind> {
    let as_capital = |c: char| c.is_lowercase().then(|| upper(c));
    let as_small = |c: char| c.is_uppercase().then(|| lower(c));
    Some(match (name, arity) {
        ("alnum", 0) => Kind::Plain(is_alnum),
        ("alpha", 0) => Kind::Plain(is_alpha),
        ("csym", 0) => Kind::Plain(|c| c == '_' || is_alnum(c)),
        ("csymf", 0) => Kind::Plain(|c| c == '_' || is_alpha(c)),
        ("prolog_var_start", 0) => Kind::Plain(|c| chars::class(c) == Class::Capital),
        ("prolog_atom_start", 0) => Kind::Plain(|c| chars::class(c) == Class::Small),
        ("prolog_identifier_continue", 0) => Kind::Plain(chars::is_alphanumeric),
        ("prolog_symbol", 0) => Kind::Plain(chars::is_symbol),
        ("decimal", 0) => Kind::Plain(|c| chars::decimal_value(c).is_some()),
        ("ascii", 0) => Kind::Plain(|c| c.is_ascii()),
        ("white", 0) => Kind::Plain(|c| matches!(c, ' ' | '\t')),
        ("cntrl", 0) => Kind::Plain(char::is_control),
        ("digit", 0) => Kind::Plain(|c| c.is_ascii_digit()),
        ("space", 0) => Kind::Plain(is_space),
        ("print", 0) => Kind::Plain(|c| is_graph(c) || is_space(c) && !c.is_control()),
        ("graph", 0) => Kind::Plain(is_graph),
        ("lower", 0) => Kind::Plain(char::is_lowercase),
        ("upper", 0) => Kind::Plain(char::is_uppercase),
        ("punct", 0) => Kind::Plain(|c| is_graph(c) && !is_alnum(c)),
        ("end_of_file", 0) => Kind::Plain(|_| false),
        ("end_of_line", 0) => Kind::Plain(|c| matches!(c, '\n'..='\r')),
        ("newline", 0) => Kind::Plain(|c| c == '\n'),
        ("period", 0) => Kind::Plain(|c| matches!(c, '.' | '!' | '?')),
        ("quote", 0) => Kind::Plain(|c| matches!(c, '\'' | '"' | '`')),
        ("decimal", 1) => Kind::Weighted(chars::decimal_value),
        ("digit", 1) => Kind::Weighted(|c| c.to_digit(10)),
        ("xdigit", 1) => Kind::Weighted(|c| c.to_digit(16)),
        ("code", 1) => Kind::Weighted(|c| Some(c.into())),
        ("lower", 1) => Kind::Paired(as_capital, as_small),
        ("upper", 1) => Kind::Paired(as_small, as_capital),
        ("to_lower", 1) => Kind::Paired(|c| Some(upper(c)), |c| Some(lower(c))),
        ("to_upper", 1) => Kind::Paired(|c| Some(lower(c)), |c| Some(upper(c))),
        ("paren", 1) => Kind::Paired(
            |c| BRACKETS.iter().find(|pair| pair.0 == c).map(|pair| pair.1),
            |c| BRACKETS.iter().find(|pair| pair.1 == c).map(|pair| pair.0),
        ),
        _ => return None,
    })
}

fn kind_of(m: &mut Machine, term: Cell) -> Result<Kind, Stop> {
    let kind = term.functor().and_then(|functor| kind_named(m.atoms.text(functor.name), functor.arity));
    kind.ok_or_else(|| m.expected("char_type", term))
}

/// Unifies with a character in the given form. One that is bound may be in either.
fn unify_character(m: &mut Machine, term: Cell, c: char, form: Form) -> Outcome {
    if !term.is_var() {
        return Ok(m.any_character(term)? == c);
    }
    let value = if form == Form::Codes { code(c) } else { m.character(c) };
    Ok(m.unify(term, value))
}

fn character_type(m: &mut Machine, [character, class]: [Cell; 2], form: Form) -> Outcome {
    let enumerate = |m: &mut Machine, name| {
        let test = m.atom(if form == Form::Codes { "code_type" } else { "char_type" });
        Err(m.delegate(name, &[test, character, class]))
    };
    if class.is_var() && !character.is_var() {
        return enumerate(m, "$character_classes");
    }
    let (kind, argument) = (kind_of(m, class)?, class.args().next().unwrap_or(Cell::NIL));
    if character.is_var() {
        let found = match kind {
            Kind::Weighted(weigh) if !argument.is_var() => {
                let weight = argument.as_int().and_then(|weight| u32::try_from(weight).ok());
                let candidates =
                    weight.into_iter().flat_map(|n| [char::from_digit(n, 16), char::from_u32(n)]);
                candidates.flatten().find(|&c| weigh(c) == weight)
            }
            Kind::Paired(_, back) if !argument.is_var() => back(m.any_character(argument)?),
            _ if form == Form::Codes && class == m.atom("end_of_file") => {
                return Ok(m.unify(character, Cell::int(-1)));
            }
            _ => return enumerate(m, "$class_characters"),
        };
        return found.map_or(Ok(false), |c| unify_character(m, character, c, form));
    }
    if character == Cell::int(-1) {
        return Ok(class == m.atom("end_of_file"));
    }
    let c = m.any_character(character)?;
    match kind {
        Kind::Plain(test) => Ok(test(c)),
        Kind::Weighted(weigh) => {
            Ok(weigh(c).is_some_and(|weight| m.unify(argument, Cell::int(weight.into()))))
        }
        Kind::Paired(_, back) if !argument.is_var() => Ok(back(m.any_character(argument)?) == Some(c)),
        Kind::Paired(forth, _) => {
            forth(c).map_or(Ok(false), |partner| unify_character(m, argument, partner, form))
        }
    }
}

pub fn char_type(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    character_type(m, args, Form::Chars)
}

pub fn code_type(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    character_type(m, args, Form::Codes)
}

/// The first code from `from` on whose character is of the class.
pub fn next_in_class(m: &mut Machine, [class, from, next]: [Cell; 3]) -> Outcome {
    let (kind, from) = (kind_of(m, class)?, m.expect_integer(from)? as u32);
    let found = (from..=char::MAX.into()).filter_map(char::from_u32).find(|&c| match kind {
        Kind::Plain(test) => test(c),
        Kind::Weighted(weigh) => weigh(c).is_some(),
        Kind::Paired(forth, _) => forth(c).is_some(),
    });
    m.charge_cells(u32::from(found.unwrap_or(char::MAX)).saturating_sub(from) as usize);
    Ok(found.is_some_and(|c| m.unify(next, code(c))))
}

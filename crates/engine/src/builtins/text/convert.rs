//! Between atoms, strings, numbers and lists of characters.

use cells_syntax::Number as Literal;

use super::classes::{lower, upper};
use super::value::{Form, Takes, Text, code, code_character, count};
use crate::machine::{Cell, Machine, Outcome, Stop};
use crate::number::Number;

pub fn atom_length(m: &mut Machine, [atom, length]: [Cell; 2]) -> Outcome {
    let takes = if m.syntax.is_iso() { Takes::Atom } else { Takes::Any };
    let text = m.text_of(atom, takes)?;
    if !length.is_var() && m.expect_integer(length)? < 0 && m.syntax.is_iso() {
        return Err(m.domain_error("not_less_than_zero", length));
    }
    let found = m.length_of(&text);
    Ok(m.unify(length, count(found)))
}

pub fn string_length(m: &mut Machine, [string, length]: [Cell; 2]) -> Outcome {
    let text = m.text_of(string, Takes::Any)?;
    let found = m.length_of(&text);
    Ok(m.unify(length, count(found)))
}

pub fn char_code(m: &mut Machine, [character, number]: [Cell; 2]) -> Outcome {
    let given = match m.atom_character(character) {
        None if !character.is_var() => return Err(m.type_error("character", character)),
        given => given,
    };
    if let Some(c) = given.filter(|_| number.is_var()) {
        return Ok(m.unify(number, code(c)));
    }
    m.expect_integer(number)?;
    let c = code_character(number).ok_or_else(|| m.not_a_code(number))?;
    let atom = m.character(c);
    Ok(m.unify(character, atom))
}

/// The text of the list argument of `atom_codes/2` and its kin, which may also be a string.
fn listed_text(m: &mut Machine, list: Cell, items: Form) -> Result<Text, Stop> {
    if list.as_string().is_some() {
        Ok(Text::String(list))
    } else {
        m.spell_list(list, Some(items)).map(Text::Spelled)
    }
}

/// Relates a whole, in the form `whole`, to the list of its characters.
fn spelling(m: &mut Machine, [term, list]: [Cell; 2], takes: Takes, whole: Form, items: Form) -> Outcome {
    let Some(text) = m.text_if_bound(term, takes)? else {
        let text = listed_text(m, list, items)?;
        return m.with_text(&text, |m, text| m.unify_text(term, text, whole));
    };
    if !list.is_var() && m.is_ground(list) {
        return Ok(listed_text(m, list, items)?.get(&m.atoms) == text.get(&m.atoms));
    }
    m.with_text(&text, |m, text| m.unify_text(list, text, items))
}

pub fn atom_chars(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    spelling(m, args, Takes::Atom, Form::Atom, Form::Chars)
}

pub fn atom_codes(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    spelling(m, args, Takes::Atom, Form::Atom, Form::Codes)
}

pub fn string_chars(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    spelling(m, args, Takes::Any, Form::String, Form::Chars)
}

pub fn string_codes(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    spelling(m, args, Takes::Any, Form::String, Form::Codes)
}

pub fn atom_string(m: &mut Machine, [atom, string]: [Cell; 2]) -> Outcome {
    let (from, to, form) =
        if atom.is_var() { (string, atom, Form::Atom) } else { (atom, string, Form::String) };
    let text = m.text_of(from, Takes::Any)?;
    m.with_text(&text, |m, text| m.match_text(to, text, form))
}

pub fn text_to_string(m: &mut Machine, [text, string]: [Cell; 2]) -> Outcome {
    let text = m.text_of(text, Takes::Text)?;
    m.with_text(&text, |m, text| m.match_text(string, text, Form::String))
}

/// The number that a text spells, if it spells one.
fn read_number(m: &mut Machine, text: &Text, padded: bool) -> Result<Option<Cell>, Stop> {
    m.charge_cells(text.get(&m.atoms).len());
    let number = match m.syntax.read_number(text.get(&m.atoms), padded) {
        None => return Ok(None),
        Some(Literal::Int(value)) => Number::Int(value),
        Some(Literal::Float(value)) => Number::Float(value),
        Some(exact) => return m.import(cells_syntax::Term::build(|out| exact.build(out)).as_ref()).map(Some),
    };
    m.number(&number).map(Some)
}

fn spell_number(m: &mut Machine, number: Cell, result: Cell, form: Form) -> Outcome {
    if !number.is_number() {
        return Err(m.expected("number", number));
    }
    m.with_buffer(|m, text| {
        m.append_atomic(number, text);
        m.unify_text(result, text, form)
    })
}

fn number_spelling(m: &mut Machine, [number, list]: [Cell; 2], items: Form) -> Outcome {
    if !(number.is_var() || number.is_number() && m.is_ground(list)) {
        return spell_number(m, number, list, items);
    }
    let text = listed_text(m, list, items)?;
    let Some(found) = read_number(m, &text, true)? else {
        let cause = m.atom("illegal_number");
        return Err(Stop::Error(m.term("syntax_error", &[cause])));
    };
    Ok(m.unify(number, found))
}

pub fn number_chars(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    number_spelling(m, args, Form::Chars)
}

pub fn number_codes(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    number_spelling(m, args, Form::Codes)
}

pub fn atom_number(m: &mut Machine, [atom, number]: [Cell; 2]) -> Outcome {
    if atom.is_var() {
        return spell_number(m, number, atom, Form::Atom);
    }
    if atom.is_number() {
        return Err(m.type_error("atom", atom));
    }
    let text = m.text_of(atom, Takes::Atomic)?;
    Ok(read_number(m, &text, false)?.is_some_and(|found| m.unify(number, found)))
}

pub fn number_string(m: &mut Machine, [number, string]: [Cell; 2]) -> Outcome {
    let Some(text) = m.text_if_bound(string, Takes::Text)? else {
        return spell_number(m, number, string, Form::String);
    };
    Ok(read_number(m, &text, false)?.is_some_and(|found| m.unify(number, found)))
}

pub fn name(m: &mut Machine, [term, codes]: [Cell; 2]) -> Outcome {
    if !term.is_var() {
        return spelling(m, [term, codes], Takes::Atomic, Form::Atom, Form::Codes);
    }
    let text = listed_text(m, codes, Form::Codes)?;
    match read_number(m, &text, false)? {
        Some(number) => Ok(m.unify(term, number)),
        None => m.with_text(&text, |m, text| m.unify_text(term, text, Form::Atom)),
    }
}

fn change_case(m: &mut Machine, [from, to]: [Cell; 2], change: fn(char) -> char, form: Form) -> Outcome {
    let text = m.text_of(from, Takes::Atomic)?;
    m.with_buffer(|m, changed| {
        changed.extend(text.get(&m.atoms).chars().map(change));
        m.match_text(to, changed, form)
    })
}

pub fn upcase_atom(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    change_case(m, args, upper, Form::Atom)
}

pub fn downcase_atom(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    change_case(m, args, lower, Form::Atom)
}

pub fn string_upper(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    change_case(m, args, upper, Form::String)
}

pub fn string_lower(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    change_case(m, args, lower, Form::String)
}

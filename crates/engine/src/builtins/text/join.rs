//! Joining texts, and splitting them at separators.

use super::value::{Form, Takes, Text};
use crate::machine::{Cell, Machine, Outcome, Stop};

fn concat(m: &mut Machine, [left, right, whole]: [Cell; 3], takes: Takes, form: Form) -> Outcome {
    let parts = (m.text_if_bound(left, takes)?, m.text_if_bound(right, takes)?);
    let whole_text = m.text_if_bound(whole, takes)?;
    m.with_buffer(|m, buffer| {
        let atoms = &m.atoms;
        let (target, pieces) = match (&parts, &whole_text) {
            ((Some(left), Some(right)), _) => (whole, Some([left.get(atoms), right.get(atoms)])),
            ((Some(left), None), Some(all)) => {
                (right, all.get(atoms).strip_prefix(left.get(atoms)).map(|rest| [rest, ""]))
            }
            ((None, Some(right)), Some(all)) => {
                (left, all.get(atoms).strip_suffix(right.get(atoms)).map(|rest| [rest, ""]))
            }
            ((None, None), Some(_)) => {
                let name = if form == Form::Atom { "$split_atom" } else { "$split_string" };
                return Err(m.delegate(name, &[whole, left, right]));
            }
            (_, None) => return Err(m.instantiation_error()),
        };
        let Some(pieces) = pieces else { return Ok(false) };
        buffer.extend(pieces);
        m.match_text(target, buffer, form)
    })
}

pub fn atom_concat(m: &mut Machine, args: [Cell; 3]) -> Outcome {
    concat(m, args, Takes::Atom, Form::Atom)
}

pub fn string_concat(m: &mut Machine, args: [Cell; 3]) -> Outcome {
    concat(m, args, Takes::Atomic, Form::String)
}

/// Joins the items of a list into `out`. False where the list is not yet known in full.
fn join(m: &mut Machine, list: Cell, separator: &Text, out: &mut String) -> Outcome {
    match m.skip_list(list) {
        (_, Cell::NIL) => {}
        (_, end) if end.is_var() => return Ok(false),
        _ => return Err(m.type_error("list", list)),
    }
    let (room, mut rest) = (m.room(), list);
    while let Some((item, tail)) = rest.as_cons() {
        if !m.append_atomic(item, out) {
            return if item.is_var() { Ok(false) } else { Err(m.type_error("text", item)) };
        }
        if tail != Cell::NIL {
            out.push_str(separator.get(&m.atoms));
        }
        if out.len() > room {
            return Err(Stop::OUT_OF_MEMORY);
        }
        rest = tail;
    }
    Ok(true)
}

pub fn atomic_list_concat2(m: &mut Machine, [list, atom]: [Cell; 2]) -> Outcome {
    m.with_buffer(|m, text| match join(m, list, &Text::Spelled(String::new()), text)? {
        true => m.unify_text(atom, text, Form::Atom),
        false => Err(m.instantiation_error()),
    })
}

pub fn atomic_list_concat3(m: &mut Machine, [list, separator, atom]: [Cell; 3]) -> Outcome {
    let mark = m.text_of(separator, Takes::Atomic)?;
    let joined = m.with_buffer(|m, text| {
        let complete = join(m, list, &mark, text)?;
        m.charge_text(text.len());
        complete.then(|| m.unify_text(atom, text, Form::Atom)).transpose()
    })?;
    if let Some(unified) = joined {
        return Ok(unified);
    }
    let whole = m.text_of(atom, Takes::Atomic)?;
    let mark = mark.get(&m.atoms).to_owned();
    if mark.is_empty() {
        return Err(m.domain_error("non_empty_atom", separator));
    }
    m.with_text(&whole, |m, whole| unify_pieces(m, list, whole.split(&mark), Form::Atom))
}

fn unify_pieces<'a>(
    m: &mut Machine,
    list: Cell,
    pieces: impl Iterator<Item = &'a str>,
    form: Form,
) -> Outcome {
    let mut items = Vec::new();
    for piece in pieces {
        // Each piece is too small for a check of its own, but together they are not.
        if items.len() % 256 == 255 && m.room() < items.len() * 24 {
            return Err(Stop::OUT_OF_MEMORY);
        }
        items.push(m.text_term(piece, form)?);
    }
    let items = m.list(&items)?;
    Ok(m.unify(list, items))
}

/// Characters to look for, at a cost that does not grow with their number.
struct CharacterSet {
    ascii: u128,
    others: Vec<char>,
}

impl CharacterSet {
    fn of(m: &mut Machine, term: Cell) -> Result<Self, Stop> {
        let text = m.text_of(term, Takes::Text)?;
        let mut set = Self { ascii: 0, others: Vec::new() };
        for c in text.get(&m.atoms).chars() {
            if c.is_ascii() { set.ascii |= 1 << u32::from(c) } else { set.others.push(c) }
        }
        set.others.sort_unstable();
        m.charge_cells(text.get(&m.atoms).len());
        Ok(set)
    }

    #[inline]
    fn has(&self, c: char) -> bool {
        if c.is_ascii() { self.ascii >> u32::from(c) & 1 == 1 } else { self.others.binary_search(&c).is_ok() }
    }
}

pub fn split_string(m: &mut Machine, [string, separators, padding, parts]: [Cell; 4]) -> Outcome {
    let text = m.text_of(string, Takes::Text)?;
    let (separators, padding) = (CharacterSet::of(m, separators)?, CharacterSet::of(m, padding)?);
    let is_padding = |c| padding.has(c);
    m.with_text(&text, |m, text| {
        let mut rest = Some(text.trim_matches(is_padding));
        let fields = std::iter::from_fn(|| {
            let text = rest.take()?;
            let (field, after) = text.split_at(text.find(|c| separators.has(c)).unwrap_or(text.len()));
            let mut after = after.chars();
            // A separator that is also padding takes the padding after it, so a run of them is one.
            rest = after.next().map(|separator| match is_padding(separator) {
                true => after.as_str().trim_start_matches(is_padding),
                false => after.as_str(),
            });
            Some(field.trim_matches(is_padding))
        });
        unify_pieces(m, parts, fields, Form::String)
    })
}

pub fn normalize_space(m: &mut Machine, [sink, text]: [Cell; 2]) -> Outcome {
    let text = m.text_of(text, Takes::Any)?;
    m.charge_text(text.get(&m.atoms).len());
    let mut normal = String::new();
    for word in text.get(&m.atoms).split_whitespace() {
        normal.extend([if normal.is_empty() { "" } else { " " }, word]);
    }
    m.write_to_sink(sink, &normal)
}

//! Parts of a text: `sub_atom/5` and its kin.
//!
//! Where there are many answers, each retry knows its place in bytes, so going through a whole text takes
//! linear time whatever its characters.

use super::classes::lower;
use super::value::{Form, Takes, Text, code, count};
use crate::atoms::Atom;
use crate::builtins::run;
use crate::machine::{Cell, Machine, Outcome, Stop};

/// What stays the same from one answer to the next.
#[derive(Clone, Copy)]
enum Fixed {
    Nothing,
    Before,
    Length,
    After,
    Part,
}

#[derive(Clone, Copy, Default)]
struct Slice {
    /// In bytes.
    start: usize,
    end: usize,
    /// In characters.
    before: usize,
    length: usize,
    after: usize,
}

impl Slice {
    fn move_start(self, text: &str) -> Option<Self> {
        let start = self.start + text[self.start..].chars().next()?.len_utf8();
        Some(Self { start, before: self.before + 1, length: self.length.checked_sub(1)?, ..self })
    }

    fn move_end(self, text: &str) -> Option<Self> {
        let end = self.end + text[self.end..].chars().next()?.len_utf8();
        Some(Self { end, length: self.length + 1, after: self.after - 1, ..self })
    }

    /// The first occurrence of `part` from this slice on, which has its length.
    fn find(self, text: &str, part: &str) -> Option<Self> {
        let start = self.start + text[self.start..].find(part)?;
        let passed = text[self.start..start].chars().count();
        Some(Self {
            start,
            end: start + part.len(),
            before: self.before + passed,
            after: self.after - passed,
            ..self
        })
    }

    fn next(self, fixed: Fixed, text: &str, part: &str) -> Option<Self> {
        let shifted = || self.move_end(text)?.move_start(text);
        match fixed {
            Fixed::Before => self.move_end(text),
            Fixed::Length => shifted(),
            Fixed::After => self.move_start(text),
            Fixed::Part => shifted()?.find(text, part),
            Fixed::Nothing => self.move_end(text).or_else(|| {
                let next = self.move_start(text)?;
                Some(Self { end: next.start, length: 0, after: next.length, ..next })
            }),
        }
    }
}

/// Where the character `index` of a text starts, or its end.
fn offset(text: &str, index: usize) -> usize {
    let mut rest = text.chars();
    if index > 0 {
        rest.nth(index - 1);
    }
    text.len() - rest.as_str().len()
}

fn position(m: &mut Machine, term: Cell) -> Result<Option<usize>, Stop> {
    if term.is_var() {
        return Ok(None);
    }
    usize::try_from(m.expect_integer(term)?).map(Some).map_err(|_| m.domain_error("not_less_than_zero", term))
}

/// The slice of a text of `total` characters, if it fits.
fn locate(m: &Machine, text: &Text, total: usize, before: usize, length: usize) -> Option<Slice> {
    let after = total.checked_sub(before + length)?;
    let text = text.get(&m.atoms);
    if text.len() == total {
        return Some(Slice { start: before, end: before + length, before, length, after });
    }
    let start = offset(text, before);
    Some(Slice { start, end: start + offset(&text[start..], length), before, length, after })
}

fn answer(
    m: &mut Machine,
    text: &Text,
    slice: Slice,
    [before, length, after, part]: [Cell; 4],
    form: Form,
) -> Outcome {
    let placed = [(before, slice.before), (length, slice.length), (after, slice.after)];
    if !placed.into_iter().all(|(term, value)| m.unify(term, count(value))) {
        return Ok(false);
    }
    m.with_buffer(|m, buffer| {
        buffer.push_str(&text.get(&m.atoms)[slice.start..slice.end]);
        m.match_text(part.resolve(), buffer, form)
    })
}

fn sub_text(
    m: &mut Machine,
    [whole, before, length, after, part]: [Cell; 5],
    takes: Takes,
    form: Form,
) -> Outcome {
    let (text, wanted) = (m.text_of(whole, takes)?, m.text_if_bound(part, takes)?);
    let (skip, take, leave) = (position(m, before)?, position(m, length)?, position(m, after)?);
    let total = m.length_of(&text);
    let take = wanted.as_ref().map(|wanted| m.length_of(wanted)).or(take);
    let (fixed, skip, take) = match (skip, take, leave) {
        (Some(skip), Some(take), _) => (None, Some(skip), Some(take)),
        (Some(skip), None, Some(leave)) => (None, Some(skip), total.checked_sub(skip + leave)),
        (None, Some(take), Some(leave)) => (None, total.checked_sub(take + leave), Some(take)),
        (Some(skip), None, None) => (Some(Fixed::Before), Some(skip), Some(0)),
        (None, Some(take), None) => {
            (Some(if wanted.is_some() { Fixed::Part } else { Fixed::Length }), Some(0), Some(take))
        }
        (None, None, Some(leave)) => (Some(Fixed::After), Some(0), total.checked_sub(leave)),
        (None, None, None) => (Some(Fixed::Nothing), Some(0), Some(0)),
    };
    let mut first = skip.zip(take).and_then(|(skip, take)| locate(m, &text, total, skip, take));
    if let (Some(Fixed::Part), Some(wanted)) = (fixed, &wanted) {
        first = first.and_then(|slice| slice.find(text.get(&m.atoms), wanted.get(&m.atoms)));
        m.charge_text(first.map_or(total, |found| found.end));
    }
    let Some(first) = first else { return Ok(false) };
    let Some(fixed) = fixed else { return answer(m, &text, first, [before, length, after, part], form) };
    // A number is spelled once, and not again at each step.
    let whole = if let Text::Spelled(text) = &text { m.string(text)? } else { whole };
    let walk = m.compound(
        Atom::HIDDEN,
        &[whole, before, length, after, part, count(fixed as usize), count(form as usize)],
    );
    walk_from(m, walk, first)
}

pub fn sub_atom(m: &mut Machine, args: [Cell; 5]) -> Outcome {
    sub_text(m, args, Takes::Atom, Form::Atom)
}

pub fn sub_string(m: &mut Machine, args: [Cell; 5]) -> Outcome {
    sub_text(m, args, Takes::Atomic, Form::String)
}

/// Answers with `slice`, and leaves a retry if another follows. `walk` holds what `sub_text` was asked.
fn walk_from(m: &mut Machine, walk: Cell, slice: Slice) -> Outcome {
    const FIXED: [Fixed; 5] = [Fixed::Nothing, Fixed::Before, Fixed::Length, Fixed::After, Fixed::Part];
    let number = |term: Cell| term.as_int().unwrap_or(0) as usize;
    let [whole, before, length, after, part, fixed, form] = std::array::from_fn(|index| walk.arg(index));
    let (text, wanted) = (m.text_of(whole, Takes::Atomic)?, m.atomic_text(part));
    let (all, wanted) = (text.get(&m.atoms), wanted.as_ref().map_or("", |wanted| wanted.get(&m.atoms)));
    let next = slice.next(FIXED[number(fixed)], all, wanted);
    m.charge_text(next.map_or(all.len(), |next| next.start) - slice.start);
    if let Some(next) = next {
        let retry = run!(6, |m, [walk, place @ ..]| {
            let [start, end, before, length, after] = place.map(|term| term.as_int().unwrap_or(0) as usize);
            walk_from(m, walk, Slice { start, end, before, length, after })
        });
        let [a, b, c, d, e] = [next.start, next.end, next.before, next.length, next.after].map(count);
        m.push_retry(retry, &[walk, a, b, c, d, e]);
    }
    let form = if number(form) == Form::Atom as usize { Form::Atom } else { Form::String };
    answer(m, &text, slice, [before, length, after, part], form)
}

pub fn string_code(m: &mut Machine, [index, string, result]: [Cell; 3]) -> Outcome {
    let text = m.text_of(string, Takes::Text)?;
    let Some(index) = position(m, index)? else {
        return Err(m.delegate("$string_codes", &[index, string, result]));
    };
    let Some(index) = index.checked_sub(1) else { return Ok(false) };
    let found = if text.is_ascii(&m.atoms) {
        text.get(&m.atoms).as_bytes().get(index).copied().map(char::from)
    } else {
        m.charge_text(index.min(text.get(&m.atoms).len()));
        text.get(&m.atoms).chars().nth(index)
    };
    Ok(found.is_some_and(|c| m.unify(result, code(c))))
}

pub fn sub_atom_icasechk(m: &mut Machine, [whole, start, part]: [Cell; 3]) -> Outcome {
    let mut folded = |term| {
        let text: String = m.text_of(term, Takes::Any)?.get(&m.atoms).chars().map(lower).collect();
        m.charge_cells(text.len());
        Ok::<_, Stop>(text)
    };
    let (whole, part) = (folded(whole)?, folded(part)?);
    Ok(match position(m, start)? {
        Some(start) => whole[offset(&whole, start)..].starts_with(&part),
        None => whole.find(&part).is_some_and(|at| m.unify(start, count(whole[..at].chars().count()))),
    })
}

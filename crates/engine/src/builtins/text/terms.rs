//! Terms to and from text, operators, and grammar rules.

use cells_syntax::{Parsed, Specifier, SyntaxError, Term, TermRef, dcg};

use super::output::spell_term;
use super::printer::Style;
use super::value::{Form, Takes};
use crate::atoms::Atom;
use crate::machine::{Cell, Machine, Outcome, Stop, Variables};

impl Machine {
    /// Throws a flat `error(Formal, _)` as this builtin's own.
    pub(super) fn raise(&mut self, error: &Term) -> Stop {
        self.error(error.as_ref().args().next().unwrap_or(error.as_ref()))
    }

    fn syntax_error(&mut self, error: &SyntaxError) -> Stop {
        let context = Term::compound("context", [Term::var(0), Term::string(&error.to_string())]);
        let ball =
            Term::compound("error", [Term::compound("syntax_error", [Term::atom(&error.code)]), context]);
        self.import(ball.as_ref()).map_or_else(|stop| stop, Stop::Throw)
    }

    fn read(&mut self, text: Cell) -> Result<Parsed, Stop> {
        let text = self.text_of(text, Takes::Any)?;
        // No character becomes more than a list cell, or costs less than a cell to read.
        self.make_room(text.get(&self.atoms).len() * 2)?;
        let parsed = self.syntax.read_first(&self.text.flags.convert(text.get(&self.atoms)));
        parsed.map_err(|error| self.syntax_error(&error))
    }
}

fn term_to_text(m: &mut Machine, [term, text]: [Cell; 2], form: Form) -> Outcome {
    if text.is_var() {
        return m.with_buffer(|m, spelled| {
            spell_term(m, term, Style::Readable, spelled)?;
            m.unify_text(text, spelled, form)
        });
    }
    let parsed = m.read(text)?;
    let read = m.import(parsed.term.as_ref())?;
    Ok(m.unify(term, read))
}

pub fn term_to_atom(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    term_to_text(m, args, Form::Atom)
}

pub fn term_string(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    term_to_text(m, args, Form::String)
}

pub fn atom_to_term(m: &mut Machine, [text, term, bindings]: [Cell; 3]) -> Outcome {
    let (parsed, mut variables) = (m.read(text)?, Variables::default());
    let read = m.import_with(parsed.term.as_ref(), &mut variables)?;
    let mut pairs = Vec::new();
    for (number, name) in (0..).zip(&parsed.names).filter(|(_, name)| &***name != "_") {
        let name = m.text_atom(name)?;
        pairs.extend(variables.get(number).map(|variable| m.compound(Atom::EQUAL, &[name, variable])));
    }
    let pairs = m.list(&pairs)?;
    Ok(m.unify(term, read) && m.unify(bindings, pairs))
}

pub fn op(m: &mut Machine, [priority, specifier, names]: [Cell; 3]) -> Outcome {
    let (priority, specifier, names) = (m.export(priority)?, m.export(specifier)?, m.export(names)?);
    // Operators are kept outside the metered memory, so they are paid for in steps.
    m.charge(names.bytes().len() * 8);
    m.syntax.op(priority.as_ref(), specifier.as_ref(), names.as_ref()).map_err(|error| m.raise(&error))?;
    Ok(true)
}

/// Checks the arguments of `current_op/3`, and gives the `op/3` terms that may match them.
pub fn operators(m: &mut Machine, [priority, specifier, name, list]: [Cell; 4]) -> Outcome {
    if !priority.is_var() && !matches!(priority.as_int(), Some(0..=1200)) {
        if !m.syntax.is_iso() {
            m.expect_integer(priority)?;
        }
        return Err(m.domain_error("operator_priority", priority));
    }
    if !specifier.is_var()
        && specifier.as_atom().and_then(|atom| Specifier::named(m.atoms.text(atom))).is_none()
    {
        if !m.syntax.is_iso() {
            m.expect_atom(specifier)?;
        }
        return Err(m.domain_error("operator_specifier", specifier));
    }
    let wanted = if name.is_var() { None } else { Some(m.expect_atom(name)?) };
    let matching: Vec<_> = match wanted {
        Some(wanted) => m.syntax.operators_named(m.atoms.text(wanted)).collect(),
        None => m.syntax.operators().collect(),
    };
    let found = Term::list(matching.into_iter().map(|(name, operator)| {
        Term::compound(
            "op",
            [Term::int(operator.priority.into()), Term::atom(operator.specifier.name()), Term::atom(name)],
        )
    }));
    let found = m.import(found.as_ref())?;
    Ok(m.unify(list, found))
}

/// Runs a translation of flat terms on a term of the heap, whose variables it keeps.
fn translate(
    m: &mut Machine,
    term: Cell,
    job: impl FnOnce(TermRef<'_>) -> Result<Term, Term>,
) -> Result<Cell, Stop> {
    let mut variables = Variables::default();
    let flat = m.export_with(term, &mut variables)?;
    let translated = job(flat.as_ref()).map_err(|error| m.raise(&error))?;
    m.import_with(translated.as_ref(), &mut variables)
}

pub fn dcg_translate_rule(m: &mut Machine, [rule, clause]: [Cell; 2]) -> Outcome {
    let arrow = m.atoms.intern("-->");
    if rule.matches::<2>(arrow).is_none() {
        return Ok(false);
    }
    let translated = translate(m, rule, |rule| {
        rule.matches("-->").map_or(Ok(rule.to_term()), |[head, body]| dcg::rule(head, body))
    })?;
    Ok(m.unify(clause, translated))
}

/// The goal that `phrase/3` calls.
pub fn phrase_goal(m: &mut Machine, [body, list, rest, goal]: [Cell; 4]) -> Outcome {
    if !body.is_callable() && body != Cell::NIL && body.as_string().is_none() {
        return Err(m.expected("callable", body));
    }
    if let Some(wrong) =
        [list, rest].into_iter().find(|&end| !(end.is_var() || end == Cell::NIL || end.as_cons().is_some()))
    {
        return Err(m.type_error("list", wrong));
    }
    // A plain nonterminal needs no translation, and its arguments may be too large to copy.
    if let Some(functor) =
        body.functor().filter(|functor| m.atoms.text(functor.name).starts_with(char::is_alphabetic))
    {
        m.make_room(functor.arity as usize)?;
        let arguments: Vec<Cell> = body.args().chain([list, rest]).collect();
        let extended = m.compound(functor.name, &arguments);
        return Ok(m.unify(goal, extended));
    }
    let translated = translate(m, body, dcg::body)?;
    Ok([list, rest, goal].into_iter().zip(translated.args()).all(|(given, made)| m.unify(given, made)))
}

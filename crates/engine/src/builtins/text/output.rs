//! The predicates that write. Each takes its stream first; the library gives the forms without one.

use cells_syntax::{Term, WriteOptions, error_message};

use super::format::{self, Unformatted};
use super::printer::{Printer, Style};
use super::streams::Stream;
use super::value::{Form, Takes, count};
use crate::machine::{Cell, Machine, Outcome, Stop, Variables};

/// A term off the heap, with its variables named by their places there.
pub(super) struct Exported {
    pub term: Term,
    names: Vec<Box<str>>,
}

impl Exported {
    pub fn new(m: &mut Machine, term: Cell) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let term = m.export_with(term, &mut variables)?;
        let cells = (0..variables.count()).filter_map(|number| variables.get(number));
        Ok(Self { term, names: cells.map(|cell| format!("_{}", m.variable_number(cell)).into()).collect() })
    }

    pub fn printer<'a>(&'a self, m: &'a Machine) -> Printer<'a> {
        Printer { syntax: &m.syntax, names: &self.names, limit: m.room() }
    }
}

/// Text that has passed the printer's limit is cut short, and must not be used.
fn whole<'a>(m: &Machine, text: &'a str) -> Result<&'a str, Stop> {
    if text.len() > m.room() { Err(Stop::OUT_OF_MEMORY) } else { Ok(text) }
}

/// Appends a term's text.
pub(super) fn spell_term(m: &mut Machine, term: Cell, style: Style, out: &mut String) -> Result<(), Stop> {
    if style == Style::Plain && m.append_atomic(term, out) {
        return Ok(());
    }
    let exported = Exported::new(m, term)?;
    exported.printer(m).write(out, exported.term.as_ref(), style);
    whole(m, out).map(|_| ())
}

fn write_styled(m: &mut Machine, stream: Stream, term: Cell, style: Style) -> Outcome {
    m.with_buffer(|m, text| {
        spell_term(m, term, style, text)?;
        m.emit(stream, text)
    })
}

fn write_to(m: &mut Machine, [stream, term]: [Cell; 2], style: Style) -> Outcome {
    let stream = m.stream(stream)?;
    write_styled(m, stream, term, style)
}

pub fn write1(m: &mut Machine, [term]: [Cell; 1]) -> Outcome {
    write_styled(m, m.current_stream(), term, Style::Plain)
}

pub fn write2(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    write_to(m, args, Style::Plain)
}

pub fn writeq(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    write_to(m, args, Style::Quoted)
}

pub fn write_canonical(m: &mut Machine, args: [Cell; 2]) -> Outcome {
    write_to(m, args, Style::Canonical)
}

pub fn nl(m: &mut Machine, []: [Cell; 0]) -> Outcome {
    m.emit(m.current_stream(), "\n")
}

pub fn put_char(m: &mut Machine, [stream, character]: [Cell; 2]) -> Outcome {
    let stream = m.stream(stream)?;
    let c = match m.atom_character(character) {
        None if m.syntax.is_iso() => return Err(m.expected("character", character)),
        _ => m.any_character(character)?,
    };
    m.emit(stream, c.encode_utf8(&mut [0; 4]))
}

pub fn write_term(m: &mut Machine, [stream, term, options]: [Cell; 3]) -> Outcome {
    let stream = m.stream(stream)?;
    let both = m.cons(term, options);
    let exported = Exported::new(m, both)?;
    let Some([term, options]) = exported.term.as_ref().matches("[|]") else { return Ok(false) };
    let mut text = String::new();
    exported.printer(m).write_term(&mut text, term, options).map_err(|error| m.raise(&error))?;
    m.emit(stream, whole(m, &text)?)
}

pub fn portray_clause(m: &mut Machine, [stream, clause]: [Cell; 2]) -> Outcome {
    let stream = m.stream(stream)?;
    let clause = m.export(clause)?;
    let fact = clause.as_ref().matches(":-").filter(|[_, body]| body.as_atom() == Some("true"));
    let options = WriteOptions { numbervars: true, limit: m.room(), ..WriteOptions::QUOTED };
    let text = m.syntax.portray_with(fact.map_or(clause.as_ref(), |[head, _]| head), &options);
    m.emit(stream, whole(m, &text)?)
}

pub fn format(m: &mut Machine, [sink, template, arguments]: [Cell; 3]) -> Outcome {
    let column = m.sink_stream(sink)?.map_or(0, |stream| m.column(stream));
    let text = m.text_of(template, Takes::Text)?;
    m.charge_cells(text.get(&m.atoms).len());
    let arguments =
        if m.skip_list(arguments).1 == Cell::NIL { arguments } else { m.cons(arguments, Cell::NIL) };
    let exported = Exported::new(m, arguments)?;
    let items = exported.term.as_ref().list_items().unwrap_or_default();
    let (helper, index) = match format::format(exported.printer(m), text.get(&m.atoms), &items, column) {
        Ok(text) => return m.write_to_sink(sink, &text),
        Err(Unformatted::Error(error)) => return Err(m.raise(&error)),
        Err(Unformatted::TooLong) => return Err(Stop::OUT_OF_MEMORY),
        Err(Unformatted::Expression(index)) => ("$format_value", index),
        Err(Unformatted::Goal(index)) => ("$format_goal", index),
    };
    Err(m.delegate(helper, &[sink, template, arguments, count(index)]))
}

pub fn error_text(m: &mut Machine, [error, text]: [Cell; 2]) -> Outcome {
    let error = m.export(error)?;
    m.unify_text(text, &error_message(error.as_ref()), Form::String)
}

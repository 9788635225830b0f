//! Where text goes: the program's output, a capture by `with_output_to/2`, or straight into a term.

use super::format::column_after;
use super::value::{Form, count};
use crate::host::Setting;
use crate::machine::{Cell, Machine, Outcome, Stop};

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Output,
    /// Plain Prolog's standard error. A cell has only its output.
    Errors,
    /// The capture at this depth.
    Capture(usize),
}

#[derive(Default)]
pub(super) struct Capture {
    pub text: String,
    column: usize,
}

/// A term that stands for text to come, such as `atom(A)` or `codes(Codes, Tail)`.
struct Collector {
    form: Form,
    result: Cell,
    tail: Cell,
}

impl Machine {
    pub(super) fn current_stream(&self) -> Stream {
        self.text.captures.len().checked_sub(1).map_or(Stream::Output, Stream::Capture)
    }

    pub(super) fn stream(&mut self, term: Cell) -> Result<Stream, Stop> {
        let named = term.functor().map(|functor| (self.atoms.text(functor.name), functor.arity));
        match named {
            Some(("user_error", 0)) if self.setting == Setting::Plain => Ok(Stream::Errors),
            Some(("user_output" | "user_error" | "user", 0)) => Ok(Stream::Output),
            Some(("current_output", 0)) => Ok(self.current_stream()),
            Some(("user_input", 0)) => Err(self.permission_error("output", "stream", term)),
            Some(("$stream", 1)) => {
                let depth = term.arg(0).as_int().and_then(|depth| usize::try_from(depth).ok());
                let open = depth.filter(|&depth| depth < self.text.captures.len());
                open.map(Stream::Capture).ok_or_else(|| self.existence_error("stream", term))
            }
            Some((_, 0)) => Err(self.existence_error("stream", term)),
            _ if term.is_var() => Err(self.instantiation_error()),
            _ => Err(self.domain_error("stream_or_alias", term)),
        }
    }

    fn collector(&self, sink: Cell) -> Option<Collector> {
        let functor = sink.functor()?;
        let form = match (self.atoms.text(functor.name), functor.arity) {
            ("atom", 1) => Form::Atom,
            ("string", 1) => Form::String,
            ("codes", 1 | 2) => Form::Codes,
            ("chars", 1 | 2) => Form::Chars,
            _ => return None,
        };
        Some(Collector { form, result: sink.arg(0), tail: sink.args().nth(1).unwrap_or(Cell::NIL) })
    }

    /// The stream that a sink is, or none where it collects text into a term.
    pub(super) fn sink_stream(&mut self, sink: Cell) -> Result<Option<Stream>, Stop> {
        if self.collector(sink).is_some() { Ok(None) } else { self.stream(sink).map(Some) }
    }

    /// Sends text to a stream, or unifies it with a term such as `atom(A)`.
    pub fn write_to_sink(&mut self, sink: Cell, text: &str) -> Outcome {
        let Some(Collector { form, result, tail }) = self.collector(sink) else {
            let stream = self.stream(sink)?;
            return self.emit(stream, text);
        };
        let made = self.text_term_with_tail(text, form, tail)?;
        Ok(self.unify(result, made))
    }

    pub(super) fn column(&self, stream: Stream) -> usize {
        match stream {
            Stream::Output => self.text.column,
            Stream::Errors => self.text.errors.column,
            Stream::Capture(depth) => self.text.captures[depth].column,
        }
    }

    pub(super) fn emit(&mut self, stream: Stream, text: &str) -> Outcome {
        let column = column_after(self.column(stream), text);
        match stream {
            Stream::Output => {
                self.text.column = column;
                self.write_output(text)?;
            }
            Stream::Errors => {
                // It passes through the output, to be counted towards the same limit.
                let start = self.output.len();
                let written = self.write_output(text);
                self.text.errors.text.extend(self.output.drain(start..));
                self.text.errors.column = column;
                written?;
            }
            Stream::Capture(_) if self.text.captured + text.len() > self.room() => {
                return Err(Stop::OUT_OF_MEMORY);
            }
            Stream::Capture(depth) => {
                self.text.captures[depth].text.push_str(text);
                self.text.captures[depth].column = column;
                self.text.captured += text.len();
                self.charge_cells(text.len());
            }
        }
        Ok(true)
    }

    fn take_capture(&mut self) -> String {
        let text = self.text.captures.pop().unwrap_or_default().text;
        self.text.captured -= text.len();
        text
    }
}

pub fn begin_capture(m: &mut Machine, [sink]: [Cell; 1]) -> Outcome {
    m.collector(sink).ok_or_else(|| m.expected("output", sink))?;
    m.text.captures.push(Capture::default());
    Ok(true)
}

pub fn end_capture(m: &mut Machine, [sink]: [Cell; 1]) -> Outcome {
    let text = m.take_capture();
    m.write_to_sink(sink, &text)
}

pub fn drop_capture(m: &mut Machine, []: [Cell; 0]) -> Outcome {
    m.take_capture();
    Ok(true)
}

pub fn current_output(m: &mut Machine, [stream]: [Cell; 1]) -> Outcome {
    if !stream.is_var() && m.stream(stream).is_err() {
        return Err(m.domain_error("stream", stream));
    }
    let current = match m.current_stream() {
        Stream::Output | Stream::Errors => m.atom("user_output"),
        Stream::Capture(depth) => m.term("$stream", &[count(depth)]),
    };
    Ok(m.unify(stream, current))
}

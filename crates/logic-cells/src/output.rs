//! Standard output, which carries results and nothing else.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, StdoutLock, Write};

use cells_platform::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

/// The status that a shell reports for a command whose reader has gone.
const BROKEN_PIPE: i32 = 141;

/// Ends the process quietly when its reader has gone, as `head` does once it has enough.
pub struct Stdout(StdoutLock<'static>);

fn unless_closed<T>(outcome: io::Result<T>) -> io::Result<T> {
    if outcome.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
        std::process::exit(BROKEN_PIPE);
    }
    outcome
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush())
    }
}

pub fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(1 << 16, Stdout(io::stdout().lock()))
}

pub fn unwritable(cause: io::Error) -> Error {
    Error::new(Code::Io, format!("cannot write to standard output: {cause}"))
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = stdout();
    write(&mut out).and_then(|()| out.flush()).map_err(unwritable)
}

pub fn line(text: impl std::fmt::Display) -> Result<()> {
    print(|out| writeln!(out, "{text}"))
}

/// One line for a program, and indented for a person.
pub fn json(reply: &impl Serialize) -> Result<()> {
    print(|out| {
        if io::stdout().is_terminal() {
            serde_json::to_writer_pretty(&mut *out, reply)?;
        } else {
            serde_json::to_writer(&mut *out, reply)?;
        }
        writeln!(out)
    })
}

/// `1 fact`, `2 facts`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The items of a list in a reply, which may be absent.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A field of a reply, for a person: text without its quotes, and null as nothing.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, String::from)
}

//! What a host and a worker say to each other.
//!
//! A frame is its length, in four bytes, and one message in postcard's encoding. The host trusts nothing that
//! it reads: a frame is bounded, and each term in it is checked as it is decoded.

use std::io;
use std::time::Duration;

use cells_engine::{Position, Report, Request};
use cells_syntax::{Indicator, Properties, Syntax, Term, TermRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Clauses and answers travel in blocks of about this many bytes, so that both processes work at once.
pub const BLOCK: usize = 64 << 10;

/// From the host.
#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    /// Changes the worker's copy of the cell, and has no reply.
    Edit(Edit),
    /// Answered by any number of `Rows`, `Needs`, `LooksUp` and `Asks`, and then `Done`.
    Run(Job),
    /// Answered by `Tried`. A job that would keep the others waiting is given up before it has any effect.
    Try(Vec<Job>),
    /// Answers `Asks`, with a value or an error to throw.
    Reply(Result<Term, Term>),
    /// Answers `Asks` by ending the job, as if it were out of time.
    Stop,
    /// Compiles rules, and keeps nothing. Answered by `Verified`.
    Verify(Clauses),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    Syntax(Box<Syntax>),
    Declare(Indicator, Properties),
    /// Drops a predicate's clauses. Its next use gives `Needs`.
    Defer(Indicator),
    /// As `Defer`, for an untabled predicate of so many facts, over 256, and no rule. A use of it may also give `LooksUp`.
    DeferTable(Indicator, u64),
    Add(Clauses),
    /// Ends all of a predicate's clauses, which answer `Needs` or `LooksUp`.
    Supplied(Indicator),
    /// Ends the facts that `LooksUp` asked for. They last until the end of the job.
    Found,
    Remove(Indicator, Vec<Position>),
    Forget(Indicator),
}

/// One query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub request: Request,
    /// The time that the worker may spend, not counting its waits for the host.
    pub time: Duration,
    /// Goals to run first, once each, as `Template-Goal`.
    pub setup: Vec<Term>,
    /// `Template-Goal`.
    pub goal: Term,
    /// Answers to pass over, and the most to give after them.
    pub skip: u64,
    pub take: u64,
}

/// From the worker.
#[derive(Debug, Serialize, Deserialize)]
pub enum Notice {
    Rows(Vec<Term>),
    Needs(Indicator),
    /// Needs only the facts whose first argument may be this one, or with none given, the first few.
    LooksUp(Indicator, Option<Term>),
    Asks(Term),
    Done(Done),
    /// For each job, its result, unless it was given up.
    Tried(Vec<Option<Done>>),
    /// The rules that did not load, by position, each with its error.
    Verified(Vec<(Position, Term)>),
    /// The worker's last words.
    Failed(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Done {
    pub rows: Vec<Term>,
    pub end: End,
    pub output: String,
    pub report: Report,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    /// No other answer exists.
    Exhausted,
    /// It has the answers asked for. `effect_next` says that looking for another would write.
    Enough {
        effect_next: bool,
    },
    Error(Term),
    Limit(cells_engine::Limit),
    OutOfTime,
    Halt,
}

/// Clauses with their positions, laid end to end. Only the host writes them, so they are not checked.
#[derive(Clone, Debug, Default)]
pub struct Clauses(Vec<u8>);

impl Clauses {
    /// From bytes in this layout: each clause after its position, in eight bytes, little-endian.
    pub fn laid_out(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }

    #[inline]
    pub fn push(&mut self, position: Position, clause: TermRef<'_>) {
        self.0.extend_from_slice(&position.to_le_bytes());
        self.0.extend_from_slice(clause.bytes());
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Position, TermRef<'_>)> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || {
            let (position, bytes) = rest.split_first_chunk()?;
            let (clause, after) = TermRef::split_first(bytes);
            rest = after;
            Some((Position::from_le_bytes(*position), clause))
        })
    }
}

impl Serialize for Clauses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Clauses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self::laid_out)
    }
}

/// Appends the frame of `message`.
pub(crate) fn put_frame(out: &mut Vec<u8>, message: &impl Serialize) -> io::Result<()> {
    let start = out.len();
    out.extend_from_slice(&[0; 4]);
    postcard::to_io(message, &mut *out).map_err(io::Error::other)?;
    let length = u32::try_from(out.len() - start - 4).map_err(io::Error::other)?;
    out[start..start + 4].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// Reads one frame. Memory grows with the bytes that arrive, not with the length that is claimed.
pub(crate) fn read_frame<T: for<'de> Deserialize<'de>>(
    from: &mut impl io::Read,
    most: usize,
) -> io::Result<T> {
    use io::{ErrorKind, Read};

    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > most {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let mut frame = Vec::with_capacity(length.min(2 * BLOCK));
    if from.take(length as u64).read_to_end(&mut frame)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    postcard::from_bytes(&frame).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_frame_is_refused_or_holds_only_sound_terms() {
        let row = cells_syntax::parse("row(a, [1, 2.5, \"s\", X], f(X, 12345678901234567890123))").unwrap();
        let mut frame = Vec::new();
        put_frame(&mut frame, &Notice::Rows(vec![row.clone(), row])).unwrap();
        let mut refused = 0;
        for at in 0..frame.len() {
            assert!(read_frame::<Notice>(&mut &frame[..at], BLOCK).is_err());
            for byte in 0..=u8::MAX {
                let mut damaged = frame.clone();
                damaged[at] = byte;
                match read_frame(&mut damaged.as_slice(), BLOCK) {
                    Ok(Notice::Rows(rows)) => {
                        rows.iter().for_each(|row| assert!(!row.to_string().is_empty()))
                    }
                    Ok(_) => (),
                    Err(_) => refused += 1,
                }
            }
        }
        assert!(refused > frame.len());
    }
}

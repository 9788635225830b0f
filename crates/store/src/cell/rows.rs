//! Clauses, and runs of them laid end to end.

use std::sync::{Arc, OnceLock};

use cells_syntax::{Term, TermRef, clause_parts};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Position, Result, Time, now};

/// One who holds a clause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    pub author: String,
    pub time: Time,
    /// When this source lets the clause go.
    pub expires: Option<Time>,
}

impl Source {
    /// A source as of now, which never expires.
    pub fn new(name: impl Into<String>, author: impl Into<String>) -> Self {
        Self { name: name.into(), author: author.into(), time: now(), expires: None }
    }
}

/// All that is stored of a clause beside its term.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// Oldest first. There is none only in history, where the clause was erased.
    pub sources: Vec<Source>,
    /// The caller's own, such as a rule's certificate.
    pub note: Vec<u8>,
}

impl Held {
    pub fn is_by(&self, source: &str) -> bool {
        self.sources.iter().any(|holder| holder.name == source)
    }

    /// When the first of its sources lets go.
    pub(crate) fn expiry(&self) -> Option<Time> {
        self.sources.iter().filter_map(|source| source.expires).min()
    }

    fn size(&self) -> usize {
        self.note.len() + self.sources.iter().map(|it| it.name.len() + it.author.len() + 16).sum::<usize>()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clause {
    pub position: Position,
    pub term: Term,
    pub held: Arc<Held>,
}

impl Clause {
    pub fn as_row(&self) -> Row<'_> {
        Row { position: self.position, term: self.term.as_ref(), held: &self.held }
    }
}

/// A borrowed [`Clause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'a> {
    pub position: Position,
    pub term: TermRef<'a>,
    pub held: &'a Arc<Held>,
}

impl Row<'_> {
    pub fn to_clause(self) -> Clause {
        Clause { position: self.position, term: self.term.to_term(), held: self.held.clone() }
    }

    #[inline]
    pub fn is_rule(self) -> bool {
        clause_parts(self.term).1.is_some()
    }

    pub(crate) fn is_erased(self) -> bool {
        self.held.sources.is_empty()
    }
}

/// Clauses of one predicate, in order of position.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    bytes: Vec<u8>,
    count: usize,
    /// The bytes of `runs` that were read from the store. Waking a cell never decodes them.
    packed: Vec<u8>,
    runs: OnceLock<Vec<Run>>,
    /// About the size of the runs that were pushed.
    held_size: usize,
    /// Where each row starts, from the first search on.
    starts: OnceLock<Vec<usize>>,
}

/// How the rows before the `end`th, and after the previous run, are held.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Run {
    end: usize,
    held: Arc<Held>,
}

impl Rows {
    /// For each clause, its position in eight bytes, little-endian, and then its term.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        self.iter_at(0, 0)
    }

    pub(crate) fn first_position(&self) -> Option<Position> {
        split(&self.bytes).map(|(position, ..)| position)
    }

    /// The rows at `position` and after.
    pub(crate) fn iter_from(&self, position: Position) -> impl Iterator<Item = Row<'_>> {
        let starts = self.starts.get_or_init(|| {
            let sizes = self.iter().map(|row| size_of::<Position>() + row.term.bytes().len());
            sizes.scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect()
        });
        let index =
            starts.partition_point(|start| split(&self.bytes[*start..]).is_some_and(|it| it.0 < position));
        self.iter_at(index, starts.get(index).copied().unwrap_or(self.bytes.len()))
    }

    pub(crate) fn get(&self, position: Position) -> Option<Row<'_>> {
        if self.is_empty() {
            return None;
        }
        self.iter_from(position).next().filter(|row| row.position == position)
    }

    fn iter_at(&self, index: usize, start: usize) -> impl Iterator<Item = Row<'_>> {
        let (mut rest, runs) = (&self.bytes[start..], self.runs());
        let mut run = runs.partition_point(|run| run.end <= index);
        (index..self.count).map_while(move |index| {
            let (position, term, after) = split(rest)?;
            rest = after;
            run += usize::from(runs[run].end == index);
            Some(Row { position, term, held: &runs[run].held })
        })
    }

    /// Only for rows that were made by pushing.
    #[inline]
    pub(crate) fn push(&mut self, row: Row<'_>) {
        if let Some(starts) = self.starts.get_mut() {
            starts.push(self.bytes.len());
        }
        self.bytes.extend_from_slice(&row.position.to_le_bytes());
        self.bytes.extend_from_slice(row.term.bytes());
        self.count += 1;
        self.runs();
        let runs = self.runs.get_mut().expect("the runs were just made");
        match runs.last_mut() {
            Some(run) if run.held == *row.held => run.end += 1,
            _ => {
                self.held_size += row.held.size();
                runs.push(Run { end: self.count, held: row.held.clone() });
            }
        }
    }

    /// About the bytes that these take when stored.
    pub(crate) fn size(&self) -> usize {
        self.bytes.len() + self.packed.len() + self.held_size
    }

    #[inline]
    fn runs(&self) -> &[Run] {
        self.runs.get_or_init(|| match self.packed.as_slice() {
            [] => Vec::new(),
            packed => postcard::from_bytes(packed).expect("sealed runs are as they were written"),
        })
    }

    /// The rows, their runs, the size of the rows, and their number.
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let mut out = Vec::with_capacity(self.size() + 128);
        out.extend_from_slice(&self.bytes);
        match self.packed.as_slice() {
            [] => out = postcard::to_extend(self.runs(), out)?,
            packed => out.extend_from_slice(packed),
        }
        out.extend([self.bytes.len(), self.count].iter().flat_map(|n| (*n as u64).to_le_bytes()));
        Ok(out)
    }

    /// No bytes are no rows.
    pub(crate) fn decode(mut bytes: Vec<u8>) -> Result<Self> {
        if bytes.is_empty() {
            return Ok(Self::default());
        }
        let short = || Error::damaged("a page is cut short");
        let (rest, trailer) = bytes.split_last_chunk::<16>().ok_or_else(short)?;
        let trailer = u128::from_le_bytes(*trailer);
        let (size, count) = (trailer as u64 as usize, (trailer >> 64) as usize);
        let packed = rest.get(size..).ok_or_else(short)?.to_vec();
        bytes.truncate(size);
        Ok(Self { bytes, count, packed, ..Self::default() })
    }

    /// Checks what all else takes on trust of rows that were decoded.
    pub(crate) fn vet(&self) -> Result<()> {
        let malformed = || Error::damaged("stored clauses are malformed");
        let (mut rest, mut count, mut last) = (self.bytes.as_slice(), 0, None);
        while !rest.is_empty() {
            let (position, after) = rest.split_first_chunk().ok_or_else(malformed)?;
            let position = Some(Position::from_le_bytes(*position));
            (last < position).then_some(()).ok_or_else(malformed)?;
            (rest, count, last) =
                (TermRef::split_checked(after).map_err(|_| malformed())?.1, count + 1, position);
        }
        let runs: Vec<Run> =
            if self.packed.is_empty() { Vec::new() } else { postcard::from_bytes(&self.packed)? };
        let covered = runs.iter().try_fold(0, |start, run| (start < run.end).then_some(run.end));
        (count == self.count && covered == Some(count)).then_some(()).ok_or_else(malformed)
    }
}

#[inline]
fn split(bytes: &[u8]) -> Option<(Position, TermRef<'_>, &[u8])> {
    let (position, rest) = bytes.split_first_chunk()?;
    let (term, rest) = TermRef::split_first(rest);
    Some((Position::from_le_bytes(*position), term, rest))
}

impl<'a> FromIterator<Row<'a>> for Rows {
    fn from_iter<I: IntoIterator<Item = Row<'a>>>(rows: I) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = if self.is_empty() { Ok(Vec::new()) } else { self.encode() };
        serializer.serialize_bytes(&bytes.map_err(serde::ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::decode(<&[u8]>::deserialize(deserializer)?.into()).map_err(serde::de::Error::custom)
    }
}

/// What now stands at a position: a row, or nothing.
pub type Patch<'a> = (Position, Option<Row<'a>>);

/// Rows with patches applied. Both come in order of position.
pub fn patched<'a>(
    rows: impl Iterator<Item = Row<'a>>,
    patches: impl Iterator<Item = Patch<'a>>,
) -> impl Iterator<Item = Row<'a>> {
    prefer(rows.map(|row| (row.position, Some(row))), patches).filter_map(|(_, row)| row)
}

/// Two ordered series of patches as one, in which the `later` wins.
pub fn prefer<'a>(
    earlier: impl Iterator<Item = Patch<'a>>,
    later: impl Iterator<Item = Patch<'a>>,
) -> impl Iterator<Item = Patch<'a>> {
    let (mut earlier, mut later) = (earlier.peekable(), later.peekable());
    std::iter::from_fn(move || {
        let Some(&(position, _)) = later.peek() else { return earlier.next() };
        earlier.next_if(|patch| patch.0 < position).or_else(|| {
            earlier.next_if(|patch| patch.0 == position);
            later.next()
        })
    })
}

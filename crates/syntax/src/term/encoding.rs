//! The bytes of a term, which are also its stored form.
//!
//! Nodes follow each other in prefix order. A node is a tag byte and:
//!
//! | Tag | Payload |
//! |---|---|
//! | `VAR`, `INT` | a LEB128 number, zigzagged for `INT` |
//! | `FLOAT` | eight bytes, little-endian |
//! | `BIG`, `RATIONAL` | one or two counted strings of two's complement bytes, little-endian |
//! | `ATOM`, `STRING` | counted UTF-8 |
//! | `NIL` | nothing |
//! | `CONS` | the size of the whole term, in four bytes |
//! | `COMPOUND` | the size, the arity, and the name as counted UTF-8 |

use dashu_int::IBig;

pub(super) const VAR: u8 = 0;
pub(super) const INT: u8 = 1;
pub(super) const FLOAT: u8 = 2;
pub(super) const BIG: u8 = 3;
pub(super) const RATIONAL: u8 = 4;
pub(super) const ATOM: u8 = 5;
pub(super) const STRING: u8 = 6;
pub(super) const NIL: u8 = 7;
pub(super) const CONS: u8 = 8;
pub(super) const COMPOUND: u8 = 9;

/// Bytes that do not encode a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bytes do not encode a term")]
pub struct Malformed;

#[inline]
pub(super) fn put_number(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub(super) fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Reads payloads from the front of a slice. Every read is `None` where the bytes run out.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (head, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*head)
    }

    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.array().map(|[byte]| byte)
    }

    #[inline]
    pub fn size(&mut self) -> Option<usize> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    #[inline]
    pub fn number(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    #[inline]
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(self.number()?).ok()?;
        self.0.split_off(..length)
    }

    #[inline]
    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.counted()?).ok()
    }

    pub fn big(&mut self) -> Option<IBig> {
        self.counted().map(IBig::from_le_bytes)
    }

    /// Passes one node, without its arguments, and gives their number.
    #[inline]
    pub fn skip_node(&mut self) -> Option<u64> {
        match self.byte()? {
            VAR | INT => self.number().map(|_| 0),
            FLOAT => self.array::<8>().map(|_| 0),
            BIG | ATOM | STRING => self.counted().map(|_| 0),
            RATIONAL => self.counted().and(self.counted()).map(|_| 0),
            NIL => Some(0),
            CONS => self.size().map(|_| 2),
            COMPOUND => {
                let arity = self.size().and(self.number())?;
                self.counted().map(|_| arity)
            }
            _ => None,
        }
    }
}

/// The length of the term that `bytes` starts with, in constant time.
#[inline]
pub(super) fn term_length(bytes: &[u8]) -> Option<usize> {
    if let [CONS | COMPOUND, rest @ ..] = bytes {
        return Cursor(rest).size();
    }
    let mut cursor = Cursor(bytes);
    cursor.skip_node()?;
    Some(bytes.len() - cursor.0.len())
}

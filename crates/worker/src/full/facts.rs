//! Plain facts in the binary form that SWI-Prolog reads with `fast_read/2`, several times faster than text.
//!
//! The form is not documented, so each SWI-Prolog is first shown [`sample`], and gets text if it writes that
//! otherwise than we do.

use cells_syntax::{Term, TermRef, View};

use super::PREFIX;

/// Version 3, 64-bit, with no variable.
const HEADER: u8 = 0x72;

const INTEGER: u8 = 4;
const STRING: u8 = 6;
const CONS: u8 = 8;
const NIL: u8 = 9;
const ATOM: u8 = 11;
const COMPOUND: u8 = 13;
const FLOAT: u8 = 14;

/// A list of facts.
#[derive(Default)]
pub struct Block {
    code: Vec<u8>,
    /// The words of SWI-Prolog's heap that the list takes.
    words: usize,
}

impl Block {
    /// Adds a fact under its stored name, unless it needs the text form.
    pub fn push(&mut self, fact: TermRef<'_>) -> bool {
        let before = (self.code.len(), self.words);
        self.code.push(CONS);
        self.words += 3;
        let fits = fact
            .subterms()
            .enumerate()
            .all(|(index, part)| self.node(part, if index == 0 { PREFIX } else { "" }));
        if !fits {
            self.code.truncate(before.0);
            self.words = before.1;
        }
        fits
    }

    #[inline]
    fn node(&mut self, term: TermRef<'_>, prefix: &str) -> bool {
        match term.view() {
            View::Atom(name) => return self.text(ATOM, prefix, name),
            View::String(text) => {
                self.words += 2 + (text.len() + 9) / 8;
                return self.text(STRING, "B", text);
            }
            View::Compound(name, args) if !name.starts_with('$') && args.len() > 0 => {
                self.code.push(COMPOUND);
                put_size(&mut self.code, args.len());
                self.words += 1 + args.len();
                return self.text(ATOM, prefix, name);
            }
            View::Int(value) if value.unsigned_abs() < 1 << 55 => {
                let bytes = (64 - (value ^ (value >> 63)).leading_zeros() as usize) / 8 + 1;
                self.code.extend([INTEGER, bytes as u8]);
                self.code.extend(&value.to_be_bytes()[8 - bytes..]);
            }
            View::Float(value) => {
                self.code.push(FLOAT);
                self.code.extend(value.to_le_bytes());
                self.words += 3;
            }
            View::Cons(..) if prefix.is_empty() => {
                self.code.push(CONS);
                self.words += 3;
            }
            View::Nil => self.code.push(NIL),
            _ => return false,
        }
        true
    }

    #[inline]
    fn text(&mut self, tag: u8, prefix: &str, text: &str) -> bool {
        self.code.push(tag);
        put_size(&mut self.code, prefix.len() + text.len());
        self.code.extend(prefix.as_bytes());
        self.code.extend(text.as_bytes());
        text.is_ascii()
    }

    pub fn size(&self) -> usize {
        self.code.len()
    }

    /// Appends the finished list, and starts another.
    pub fn take(&mut self, out: &mut Vec<u8>) {
        self.code.push(NIL);
        out.push(HEADER);
        put_size(out, self.code.len());
        put_size(out, std::mem::take(&mut self.words));
        out.append(&mut self.code);
    }
}

/// Seven bits to a byte, the highest first.
#[inline]
fn put_size(out: &mut Vec<u8>, size: usize) {
    let groups = (usize::BITS - size.leading_zeros()).div_ceil(7);
    out.extend((1..groups).rev().map(|group| (size >> (7 * group)) as u8 | 0x80));
    out.push(size as u8 & 0x7f);
}

/// A list with every kind of node that a block may hold, and its block.
pub fn sample() -> (Term, Vec<u8>) {
    let arguments = format!(
        "(a, {}, 1, -300, 128, 1700000000000, 2.5, \"\", \"six ch\", \"seven c\", [g(b)])",
        "x".repeat(200)
    );
    let read = |text: String| cells_syntax::parse(&text).expect("the sample is a term");
    let (mut block, mut bytes) = (Block::default(), Vec::new());
    block.push(read(format!("f{arguments}")).as_ref());
    block.take(&mut bytes);
    (read(format!("['{PREFIX}f'{arguments}]")), bytes)
}

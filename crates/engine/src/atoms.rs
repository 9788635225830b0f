//! Atoms and functors: names as small numbers, in a table that each engine owns.

use std::hash::BuildHasher;

use cells_syntax::TermRef;
use hashbrown::HashTable;

/// An interned name. Its number decides no order and never reaches storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom(pub(crate) u32);

/// A name and an arity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Functor {
    pub name: Atom,
    pub arity: u32,
}

impl Atom {
    /// The empty list, which no text interns to.
    pub const NIL: Self = Self(128);
    /// Names the header that follows an attributed variable. No program can name it.
    pub(crate) const ATTRIBUTES: Self = Self(129);

    pub const fn of(self, arity: u32) -> Functor {
        Functor { name: self, arity }
    }

    /// The atom of one ASCII character: these are numbered by their codes.
    pub const fn ascii(code: u8) -> Self {
        assert!(code < 128);
        Self(code as u32)
    }
}

impl Functor {
    pub const CONS: Self = Atom::CONS.of(2);
}

macro_rules! known_atoms {
    ($($constant:ident $text:literal)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "only counts the constants")]
        enum Known { $($constant),* }
        impl Atom { $(pub const $constant: Self = Self(130 + Known::$constant as u32);)* }
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known_atoms! {
    CONS "[|]" TRUE "true" FALSE "false" NECK ":-" MATCHES "=>" ARROW "->" SOFT_ARROW "*->"
    CALL "call" ERROR "error" CONTEXT "context"
}

impl Atom {
    pub const COMMA: Self = Self::ascii(b',');
    pub const SEMICOLON: Self = Self::ascii(b';');
    pub const BAR: Self = Self::ascii(b'|');
    pub const COLON: Self = Self::ascii(b':');
    /// Names structures that only the machine sees.
    pub const HIDDEN: Self = Self::ascii(b'$');
    pub const CUT: Self = Self::ascii(b'!');
    pub const MINUS: Self = Self::ascii(b'-');
    pub const SLASH: Self = Self::ascii(b'/');
    pub const LESS: Self = Self::ascii(b'<');
    pub const EQUAL: Self = Self::ascii(b'=');
    pub const GREATER: Self = Self::ascii(b'>');
}

const PERMANENT: usize = 130 + KNOWN.len();

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    length: u32,
    hash: u32,
    ascii: bool,
}

const VACANT: Entry = Entry { start: u32::MAX, length: 0, hash: 0, ascii: true };

/// A name of 2 to 16 bytes, as its length and its two ends, which may overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ShortName(u64, u64, u8);

const RECENT: usize = 2048;
const NOT_RECENT: (ShortName, Atom) = (ShortName(0, 0, 0), Atom::NIL);

impl ShortName {
    #[inline(always)]
    fn of(name: &[u8]) -> Option<Self> {
        fn ends<const N: usize>(name: &[u8]) -> Option<[[u8; N]; 2]> {
            Some([*name.first_chunk()?, *name.last_chunk()?])
        }
        let [first, last] = match name.len() {
            17.. => return None,
            8.. => ends(name)?.map(u64::from_le_bytes),
            4.. => ends(name)?.map(|end| u32::from_le_bytes(end).into()),
            _ => ends(name)?.map(|end| u16::from_le_bytes(end).into()),
        };
        Some(Self(first, last, name.len() as u8))
    }

    #[inline(always)]
    fn place(self) -> usize {
        let mixed = (self.0.rotate_left(29) ^ self.1).swap_bytes().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (64 - RECENT.ilog2())) as usize
    }
}

pub struct Atoms {
    /// All names, end to end.
    text: String,
    entries: Vec<Entry>,
    by_text: HashTable<u32>,
    vacant: Vec<u32>,
    /// Short names that were lately interned, which are most of those that come next. It is empty until as many have
    /// been interned as it has places, since it would be a large part of a worker that does little.
    recent: Vec<(ShortName, Atom)>,
    missed: usize,
    hasher: foldhash::fast::RandomState,
}

impl Atoms {
    /// Names are addressed by 32 bits, so a machine is out of memory once they fill this many bytes.
    pub const CAPACITY: usize = 2 << 30;

    pub fn new() -> Self {
        let mut atoms = Self {
            text: String::new(),
            entries: Vec::new(),
            by_text: HashTable::new(),
            vacant: Vec::new(),
            recent: Vec::new(),
            missed: 0,
            hasher: Default::default(),
        };
        for code in 0..128 {
            atoms.store(char::from(code).encode_utf8(&mut [0]), 0);
        }
        for name in ["[]", "$attributes"] {
            atoms.store(name, 0);
        }
        for name in KNOWN {
            atoms.insert(name, atoms.hash(name));
        }
        atoms
    }

    #[inline(always)]
    pub fn intern(&mut self, name: &str) -> Atom {
        if let &[code] = name.as_bytes() {
            return Atom(code.into());
        }
        let Some(short) = ShortName::of(name.as_bytes()) else { return self.look_up(name) };
        self.recall(short).unwrap_or_else(|| {
            let atom = self.look_up(name);
            self.remember(short, atom)
        })
    }

    /// The atom that a flat term is, if it is one. A recent one is known by its bytes, without decoding them.
    #[inline(always)]
    pub fn intern_flat(&mut self, term: TermRef<'_>) -> Option<Atom> {
        let Some(ShortName(first, last, length)) = ShortName::of(term.bytes()) else {
            return term.as_atom().map(|name| self.intern(name));
        };
        // No name has such a length, so bytes and names never pass for each other.
        let short = ShortName(first, last, !length);
        self.recall(short).or_else(|| {
            let atom = self.intern(term.as_atom()?);
            Some(self.remember(short, atom))
        })
    }

    #[inline(always)]
    fn recall(&self, name: ShortName) -> Option<Atom> {
        self.recent.get(name.place()).filter(|recent| recent.0 == name).map(|recent| recent.1)
    }

    #[inline(always)]
    fn remember(&mut self, name: ShortName, atom: Atom) -> Atom {
        match self.recent.get_mut(name.place()) {
            Some(recent) => *recent = (name, atom),
            None if self.missed < RECENT => self.missed += 1,
            None => self.recent = vec![NOT_RECENT; RECENT],
        }
        atom
    }

    fn look_up(&mut self, name: &str) -> Atom {
        let hash = self.hash(name);
        let same = |&number: &u32| {
            let entry = self.entries[number as usize];
            entry.hash == hash && self.text.as_bytes()[entry.range()] == *name.as_bytes()
        };
        match self.by_text.find(spread(hash), same) {
            Some(&number) => Atom(number),
            None => self.insert(name, hash),
        }
    }

    #[inline]
    pub fn text(&self, atom: Atom) -> &str {
        &self.text[self.entries[atom.0 as usize].range()]
    }

    #[inline]
    pub fn is_ascii(&self, atom: Atom) -> bool {
        self.entries[atom.0 as usize].ascii
    }

    /// One more than the highest number in use.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + (self.entries.len() - self.vacant.len()) * 24
    }

    /// Frees every atom that `used` does not mark. The others keep their numbers.
    pub fn sweep(&mut self, used: &[bool]) {
        let mut text = String::new();
        for (number, entry) in self.entries.iter_mut().enumerate() {
            if entry.start == VACANT.start {
                continue;
            }
            if number < PERMANENT || used[number] {
                let start = text.len() as u32;
                text.push_str(&self.text[entry.range()]);
                entry.start = start;
            } else {
                *entry = VACANT;
                self.vacant.push(number as u32);
            }
        }
        self.text = text;
        self.recent.fill(NOT_RECENT);
        self.by_text.retain(|&mut number| self.entries[number as usize].start != VACANT.start);
    }

    #[inline]
    fn hash(&self, name: &str) -> u32 {
        self.hasher.hash_one(name) as u32
    }

    fn insert(&mut self, name: &str, hash: u32) -> Atom {
        let number = self.store(name, hash);
        self.by_text.insert_unique(spread(hash), number, |&other| spread(self.entries[other as usize].hash));
        Atom(number)
    }

    fn store(&mut self, name: &str, hash: u32) -> u32 {
        let start = self.text.len() as u32;
        self.text.push_str(name);
        let end = u32::try_from(self.text.len()).expect("the memory limit bounds the names");
        let number = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(VACANT);
            self.entries.len() as u32 - 1
        });
        self.entries[number as usize] = Entry { start, length: end - start, hash, ascii: name.is_ascii() };
        number
    }
}

impl Entry {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// A table takes its bucket from the low bits of a hash and its tag from the high ones.
#[inline]
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

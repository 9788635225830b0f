//! Terms as four-byte values. Each distinct term is stored once, so equal values mean variant terms.

use std::cmp::Ordering;

use hashbrown::HashTable;

use crate::machine::cell::{ATOM, BLOB_HEADER, BOXED, FUNCTOR, INT, REF};
use crate::machine::{Cell, Machine, Marks, Stop};

/// A term with more compounds than this is checked for cycles, and against the memory limit.
const LARGE: usize = 1 << 16;
/// Up to this many variables are found by searching.
const FEW: usize = 16;

/// An integer of 31 bits, or the number of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Value(u32);

impl Value {
    #[inline(always)]
    pub fn small(value: i64) -> Option<Self> {
        (value << 33 >> 33 == value).then_some(Self((value as u32) << 1 | 1))
    }

    #[inline(always)]
    pub fn as_small(self) -> Option<i64> {
        (self.0 & 1 == 1).then_some(i64::from(self.0 as i32 >> 1))
    }

    /// A number that is near those of neighbouring integers, or of terms stored at about the same time.
    #[inline(always)]
    pub fn dense(self) -> u32 {
        self.0.rotate_right(1)
    }

    fn node(self) -> usize {
        self.0 as usize >> 1
    }
}

#[inline(always)]
pub fn hash(seed: u64, values: &[Value]) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    match *values {
        [] => mix(seed),
        [a] => mix(seed ^ u64::from(a.0)),
        // Not the two as one word: that load would wait for the two stores that have just written them.
        [a, b] => mix((seed ^ u64::from(a.0)).wrapping_mul(0xd6e8_feb8_6659_fd93) ^ u64::from(b.0)),
        _ => values.iter().fold(seed, |hash, value| mix(hash ^ u64::from(value.0))),
    }
}

/// Makes a full table larger. Reading its entries in order is much quicker than its own rehashing, and needs no
/// second table.
#[cold]
pub fn refill(table: &mut HashTable<u32>, hashes: impl Iterator<Item = (u32, u64)>) {
    let count = std::mem::take(table).len();
    *table = HashTable::with_capacity((count * if count < 1 << 16 { 4 } else { 2 }).max(3));
    hashes
        .for_each(|(number, hash)| _ = table.insert_unique(hash, number, |_| unreachable!("there is room")));
}

/// Whether two rows of one width are equal. They are too short to be worth a call to `memcmp`.
#[inline(always)]
pub fn same(left: &[Value], right: &[Value]) -> bool {
    left.iter().zip(right).all(|(left, right)| left == right)
}

#[derive(Clone, Copy)]
struct Node {
    /// An atom, an integer, the header of a compound or a box, or a variable's number tagged as a reference.
    head: Cell,
    start: u32,
    /// The node last found to have this one as its last part. Lists are mostly met again, and this spares a lookup.
    holder: u32,
}

impl Node {
    /// A compound's arguments, or the halves of a box's words.
    #[inline(always)]
    fn parts(self, parts: &[Value]) -> &[Value] {
        let count = match self.head.tag() {
            FUNCTOR => self.head.header_functor().arity as usize,
            BLOB_HEADER => 2 * self.head.blob_words(),
            _ => 0,
        };
        &parts[self.start as usize..][..count]
    }
}

/// The variables of one row, numbered by first occurrence.
#[derive(Default)]
pub struct Numbering {
    pub variables: Vec<Cell>,
    /// One of them that has attributes, which a value leaves out.
    pub attributed: Option<Cell>,
    numbers: foldhash::HashMap<Cell, usize>,
}

impl Numbering {
    pub fn clear(&mut self) {
        self.variables.clear();
        self.attributed = None;
        if !self.numbers.is_empty() {
            self.numbers = Default::default();
        }
    }

    fn number(&mut self, variable: Cell) -> usize {
        let next = self.variables.len();
        let early = self.variables.iter().take(FEW).position(|&known| known == variable);
        let number = early
            .unwrap_or_else(|| if next < FEW { next } else { *self.numbers.entry(variable).or_insert(next) });
        if number == next {
            self.variables.push(variable);
        }
        number
    }
}

#[derive(Default)]
pub struct Values {
    nodes: Vec<Node>,
    parts: Vec<Value>,
    by_content: HashTable<u32>,
    /// Work lists: compounds that are open, with the argument to go on from, and finished arguments.
    open: Vec<(Cell, usize)>,
    interned: Vec<Value>,
    built: Vec<Cell>,
}

impl Values {
    pub fn bytes(&self) -> usize {
        self.nodes.len() * size_of::<Node>() + self.parts.len() * 4 + self.by_content.capacity() * 6
    }

    pub fn mark(&self, marks: &mut Marks) {
        self.nodes.iter().for_each(|node| marks.scan(&[node.head]));
    }

    /// The value of a resolved term.
    #[inline(always)]
    pub fn intern(&mut self, m: &mut Machine, term: Cell, numbering: &mut Numbering) -> Result<Value, Stop> {
        match term.as_int().and_then(Value::small) {
            Some(value) => Ok(value),
            None => self.intern_walking(m, term, numbering),
        }
    }

    fn intern_walking(
        &mut self,
        m: &mut Machine,
        root: Cell,
        numbering: &mut Numbering,
    ) -> Result<Value, Stop> {
        self.open.clear();
        self.interned.clear();
        let (mut term, mut compounds) = (root, 0);
        loop {
            if term.is_compound() {
                compounds += 1;
                if compounds == LARGE && m.is_cyclic(root) {
                    return Err(m.type_error("acyclic_term", Cell::NIL));
                }
                if compounds % LARGE == 0 && (compounds * size_of::<Node>() > m.room() || self.is_full()) {
                    return Err(Stop::OUT_OF_MEMORY);
                }
                self.open.push((term, self.interned.len()));
                if let Some((item, tail)) = term.as_cons().filter(|(item, _)| item.is_immediate()) {
                    let item = self.intern_leaf(m, item, numbering);
                    self.interned.push(item);
                    term = tail;
                    continue;
                }
            } else {
                let value = self.intern_leaf(m, term, numbering);
                self.interned.push(value);
            }
            term = loop {
                let Some(&(compound, from)) = self.open.last() else {
                    m.charge(compounds / 2);
                    return Ok(self.interned[0]);
                };
                let (functor, done) =
                    (compound.functor().expect("it is a compound"), self.interned.len() - from);
                if done < functor.arity as usize {
                    break compound.arg(done);
                }
                self.open.pop();
                let value = self.close(Cell::header(functor), from);
                self.interned.push(value);
            };
        }
    }

    #[inline(always)]
    fn intern_leaf(&mut self, m: &mut Machine, term: Cell, numbering: &mut Numbering) -> Value {
        if let Some(value) = term.as_int().and_then(Value::small) {
            return value;
        }
        let from = self.interned.len();
        let head = match term.tag() {
            REF => {
                numbering.attributed = numbering.attributed.or(m.attributes(term).map(|_| term));
                Cell(numbering.number(term) as u64 * 8)
            }
            BOXED => {
                let words = term.boxed_words();
                m.charge_cells(words.len());
                self.interned.extend(
                    words[1..].iter().flat_map(|&word| [Value(word as u32), Value((word >> 32) as u32)]),
                );
                Cell(words[0])
            }
            _ => term,
        };
        self.close(head, from)
    }

    /// Whether node numbers or part offsets are near the end of their 31 bits.
    pub fn is_full(&self) -> bool {
        self.nodes.len().max(self.parts.len()) > 1 << 30
    }

    /// Takes the finished arguments after `from`, and gives the node that has them under `head`.
    #[inline(always)]
    fn close(&mut self, head: Cell, from: usize) -> Value {
        let Self { nodes, parts, by_content, interned, .. } = self;
        let content = &interned[from..];
        let hash_of =
            |head: Cell, content: &[Value]| hash(head.0.wrapping_mul(0xa076_1d64_78bd_642f), content);
        let last = content
            .last()
            .filter(|last| head.tag() == FUNCTOR && last.as_small().is_none())
            .map(|last| last.node());
        let equal = |&number: &u32| {
            let node = nodes[number as usize];
            node.head == head && same(content, &parts[node.start as usize..])
        };
        let guess = last.map(|last| nodes[last].holder).filter(equal);
        let number =
            guess.or_else(|| by_content.find(hash_of(head, content), equal).copied()).unwrap_or_else(|| {
                if by_content.len() == by_content.capacity() {
                    refill(
                        by_content,
                        (0..).zip(nodes.iter().map(|node| hash_of(node.head, node.parts(parts)))),
                    );
                }
                let number = nodes.len() as u32;
                nodes.push(Node { head, start: parts.len() as u32, holder: number });
                parts.extend_from_slice(content);
                by_content.insert_unique(hash_of(head, content), number, |_| unreachable!("there is room"));
                number
            });
        if let (Some(last), None) = (last, guess) {
            nodes[last].holder = number;
        }
        interned.truncate(from);
        Value(number << 1)
    }

    /// Builds a value on the heap. `variables` holds those of its row that have been built.
    #[inline(always)]
    pub fn build(&mut self, m: &mut Machine, value: Value, variables: &mut Vec<Cell>) -> Result<Cell, Stop> {
        match value.as_small() {
            Some(small) => Ok(Cell::int(small)),
            None => self.build_walking(m, value, variables),
        }
    }

    fn build_walking(
        &mut self,
        m: &mut Machine,
        mut value: Value,
        variables: &mut Vec<Cell>,
    ) -> Result<Cell, Stop> {
        self.open.clear();
        self.built.clear();
        let mut compounds = 0;
        loop {
            match value.as_small().ok_or_else(|| self.nodes[value.node()]) {
                Ok(small) => self.built.push(Cell::int(small)),
                Err(node) if node.head.tag() == FUNCTOR => {
                    compounds += 1;
                    if compounds % LARGE == 0 {
                        m.make_room(LARGE)?;
                    }
                    self.open.push((Cell::int(value.node() as i64), self.built.len()));
                }
                Err(node) => {
                    let leaf = self.build_leaf(m, node, variables)?;
                    self.built.push(leaf);
                }
            }
            value = loop {
                let Some(&(number, from)) = self.open.last() else { return Ok(self.built[0]) };
                let node = self.nodes[number.0 as usize >> 3];
                if let Some(&next) = node.parts(&self.parts).get(self.built.len() - from) {
                    break next;
                }
                self.open.pop();
                m.make_room(self.built.len() - from)?;
                let compound = m.compound(node.head.header_functor().name, &self.built[from..]);
                self.built.truncate(from);
                self.built.push(compound);
            };
        }
    }

    fn build_leaf(&self, m: &mut Machine, node: Node, variables: &mut Vec<Cell>) -> Result<Cell, Stop> {
        match node.head.tag() {
            REF => {
                let number = node.head.0 as usize / 8;
                while variables.len() <= number {
                    variables.push(m.variable());
                }
                Ok(variables[number])
            }
            BLOB_HEADER => {
                let (halves, _) = node.parts(&self.parts).as_chunks();
                let words = halves.iter().map(|[low, high]| Cell(u64::from(low.0) | u64::from(high.0) << 32));
                m.load(&[Cell(8 + BOXED), node.head].into_iter().chain(words).collect::<Vec<_>>())
            }
            _ => Ok(node.head),
        }
    }

    /// The standard order of terms, with variables in the order of their numbers.
    #[inline]
    pub fn compare(&self, m: &mut Machine, left: Value, right: Value) -> Ordering {
        match (left.as_small(), right.as_small()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ if left == right => Ordering::Equal,
            _ => self.compare_unequal(m, left, right),
        }
    }

    fn compare_unequal(&self, m: &mut Machine, mut left: Value, mut right: Value) -> Ordering {
        let node = |value: Value| match value.as_small() {
            Some(small) => Node { head: Cell::int(small), start: 0, holder: 0 },
            None => self.nodes[value.node()],
        };
        // Equal parts are equal values, so only the first pair of arguments that differ needs a look.
        let (left, right) = loop {
            let (a, b) = (node(left), node(right));
            if a.head != b.head || a.head.tag() != FUNCTOR {
                break (a, b);
            }
            let mut pairs = a.parts(&self.parts).iter().zip(b.parts(&self.parts));
            (left, right) = pairs.find(|(a, b)| a != b).map(|(&a, &b)| (a, b)).expect("the values differ");
        };
        match (left.head.tag(), right.head.tag()) {
            (FUNCTOR, FUNCTOR) => {
                let (left, right) = (left.head.header_functor(), right.head.header_functor());
                left.arity
                    .cmp(&right.arity)
                    .then_with(|| m.compare(Cell::atom(left.name), Cell::atom(right.name)))
            }
            (REF, REF) | (INT, INT) => (left.head.0 as i64).cmp(&(right.head.0 as i64)),
            (ATOM, ATOM) => m.compare(left.head, right.head),
            (REF, _) | (_, FUNCTOR) => Ordering::Less,
            (_, REF) | (FUNCTOR, _) => Ordering::Greater,
            _ => m.with_scratch_heap(|m| {
                match [left, right].map(|node| self.build_leaf(m, node, &mut Vec::new())) {
                    [Ok(left), Ok(right)] => m.compare(left, right),
                    // Out of memory, which the next safe point reports. Any consistent order will do until then.
                    _ => left.start.cmp(&right.start),
                }
            }),
        }
    }
}

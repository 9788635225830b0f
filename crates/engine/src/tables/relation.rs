//! Sets of rows that only grow, so that what is new since some moment is a range of row numbers.

use hashbrown::HashTable;

use super::values::{Value, Values, hash, refill, same};
use crate::machine::Machine;

/// Ends a chain of rows.
pub const NO_ROW: u32 = u32::MAX;
/// Fewer rows than this are sorted by comparing them.
const FEW: usize = 256;
/// A relation of more rows than this gives up its memory when it is cleared.
const KEPT: u32 = 1024;

/// Rows with distinct keys. The key is the first columns; any others hold the best value found for it.
#[derive(Default)]
pub struct Relation {
    width: usize,
    key_width: usize,
    len: u32,
    values: Vec<Value>,
    by_key: HashTable<u32>,
    /// For [`Self::add`], which rows of one or two columns there are: a bit for each of 64 neighbouring values of
    /// the last. Joins are bound by cache misses, and where answers are many these are few enough to stay cached.
    blocks: foldhash::HashMap<u64, u64>,
    /// The rows that a later one with the same key has replaced.
    replaced: Vec<bool>,
}

impl Relation {
    pub fn new(width: usize) -> Self {
        Self::keyed(width, width)
    }

    pub fn keyed(width: usize, key_width: usize) -> Self {
        Self { width, key_width, ..Self::default() }
    }

    pub fn key_width(&self) -> usize {
        self.key_width
    }

    /// One more than the highest row number.
    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.values.len() * 4 + self.by_key.capacity() * 6 + self.blocks.capacity() * 20 + self.replaced.len()
    }

    #[inline(always)]
    pub fn row(&self, number: u32) -> &[Value] {
        &self.values[number as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn is_current(&self, number: u32) -> bool {
        self.replaced.get(number as usize) != Some(&true)
    }

    #[inline(always)]
    pub fn find(&self, key: &[Value]) -> Option<u32> {
        let equal = |&number: &u32| same(key, &self.values[number as usize * self.width..]);
        self.by_key.find(hash(0, key), equal).copied()
    }

    /// Adds a row and gives its number, or fails with the number of the row that has its key.
    #[inline(always)]
    pub fn insert(&mut self, row: &[Value]) -> Result<u32, u32> {
        let key = &row[..self.key_width];
        if let Some(known) = self.find(key) {
            return Err(known);
        }
        if self.by_key.len() == self.by_key.capacity() {
            let Self { width, key_width, ref values, ref replaced, .. } = *self;
            let current = (0..self.len).filter(|&number| replaced.get(number as usize) != Some(&true));
            refill(
                &mut self.by_key,
                current.map(|number| (number, hash(0, &values[number as usize * width..][..key_width]))),
            );
        }
        self.by_key.insert_unique(hash(0, key), self.len, |_| unreachable!("there is room"));
        Ok(self.append(row))
    }

    /// The block and the bit of a row, if it is narrow enough to have them.
    #[inline(always)]
    fn bit(row: &[Value]) -> Option<(u64, u64)> {
        let (first, last) = match *row {
            [last] => (0, last.dense()),
            [first, last] => (first.dense(), last.dense()),
            _ => return None,
        };
        Some((u64::from(first) << 26 | u64::from(last / 64), 1 << (last % 64)))
    }

    /// Adds a row to a relation that is all key, and that only [`Self::contains`] searches.
    #[inline(always)]
    pub fn add(&mut self, row: &[Value]) {
        let Some((block, bit)) = Self::bit(row) else {
            _ = self.insert(row);
            return;
        };
        let bits = self.blocks.entry(block).or_default();
        if *bits & bit == 0 {
            *bits |= bit;
            self.append(row);
        }
    }

    #[inline(always)]
    pub fn contains(&self, row: &[Value]) -> bool {
        match Self::bit(row) {
            Some((block, bit)) => self.blocks.get(&block).is_some_and(|bits| bits & bit != 0),
            None => self.find(row).is_some(),
        }
    }

    /// Empties it, and keeps its memory if that is little.
    pub fn clear(&mut self) {
        if self.len > KEPT {
            *self = Self::keyed(self.width, self.key_width);
        }
        self.len = 0;
        self.values.clear();
        self.by_key.clear();
        self.blocks.clear();
        self.replaced.clear();
    }

    /// Adds a row in place of the one with its key.
    pub fn replace(&mut self, old: u32, row: &[Value]) {
        let number = self.append(row);
        let entry = self.by_key.find_mut(hash(0, &row[..self.key_width]), |&known| known == old);
        *entry.expect("the old row is current") = number;
        self.replaced.resize(number as usize, false);
        self.replaced[old as usize] = true;
    }

    /// Moves the current rows to `rows`, and gives their number.
    pub fn drain_into(&mut self, rows: &mut Vec<Value>) -> u32 {
        let count = self.len - self.replaced.iter().filter(|&&replaced| replaced).count() as u32;
        match (rows.is_empty(), count == self.len) {
            (true, true) => std::mem::swap(rows, &mut self.values),
            (_, true) => rows.extend_from_slice(&self.values),
            _ => (0..self.len)
                .filter(|&number| self.is_current(number))
                .for_each(|number| rows.extend(self.row(number))),
        }
        self.clear();
        count
    }

    #[inline(always)]
    fn append(&mut self, row: &[Value]) -> u32 {
        self.values.extend(row.iter().copied());
        self.len += 1;
        self.len - 1
    }
}

/// A relation's rows by their values in some columns. Each chain is in row order.
pub struct Index {
    pub columns: Vec<usize>,
    keys: Relation,
    /// The first and the last row of each key.
    ends: Vec<(u32, u32)>,
    next: Vec<u32>,
}

impl Index {
    pub fn new(columns: Vec<usize>) -> Self {
        Self { keys: Relation::new(columns.len()), columns, ends: Vec::new(), next: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + self.ends.len() * 8 + self.next.len() * 4
    }

    /// Takes in the rows below `end`. An index that nothing reads is never built.
    pub fn catch_up(&mut self, relation: &Relation, end: u32, key: &mut Vec<Value>) {
        for number in self.next.len() as u32..end {
            let row = relation.row(number);
            key.clear();
            key.extend(self.columns.iter().map(|&column| row[column]));
            self.next.push(NO_ROW);
            match self.keys.insert(key) {
                Ok(_) => self.ends.push((number, number)),
                Err(known) => {
                    let last = std::mem::replace(&mut self.ends[known as usize].1, number);
                    self.next[last as usize] = number;
                }
            }
        }
    }

    #[inline(always)]
    pub fn first(&self, key: &[Value]) -> u32 {
        self.keys.find(key).map_or(NO_ROW, |known| self.ends[known as usize].0)
    }

    #[inline(always)]
    pub fn next(&self, row: u32) -> u32 {
        self.next[row as usize]
    }
}

/// Sorts rows, laid end to end, into the standard order. `columns` lists them all, most significant first.
pub fn sort_rows(m: &mut Machine, values: &Values, rows: &mut [Value], columns: &[usize]) {
    let width = columns.len();
    if rows.len() <= width {
        return;
    }
    m.charge(rows.len() / 2);
    if width == 1 {
        return rows.sort_unstable_by(|&left, &right| values.compare(m, left, right));
    }
    let mut spare = rows.to_vec();
    if rows.len() < FEW * width {
        let mut order: Vec<&[Value]> = spare.chunks_exact(width).collect();
        order.sort_unstable_by(|left, right| {
            let mut orders = columns.iter().map(|&column| values.compare(m, left[column], right[column]));
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        return rows.chunks_exact_mut(width).zip(order).for_each(|(place, row)| place.copy_from_slice(row));
    }
    // A column has far fewer values than rows, so only those are compared, and the rows are dealt out by them.
    let (mut from, mut to) =
        if width.is_multiple_of(2) { (rows, &mut spare[..]) } else { (&mut spare[..], rows) };
    for &column in columns.iter().rev() {
        let mut places = foldhash::HashMap::<Value, u32>::default();
        from.chunks_exact(width).for_each(|row| *places.entry(row[column]).or_default() += 1);
        let mut distinct: Vec<_> = places.iter_mut().map(|(&value, count)| (value, count)).collect();
        distinct.sort_unstable_by(|left, right| values.compare(m, left.0, right.0));
        distinct.into_iter().fold(0, |start, (_, count)| start + std::mem::replace(count, start));
        for row in from.chunks_exact(width) {
            let place = places.get_mut(&row[column]).expect("every value was counted");
            to[*place as usize * width..].iter_mut().zip(row).for_each(|(to, &value)| *to = value);
            *place += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
}

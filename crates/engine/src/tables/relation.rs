//! Sets of rows that only grow, so that what is new since some moment is a range of row numbers.

use hashbrown::HashTable;

use super::values::{Value, Values, hash, same};
use crate::machine::Machine;

/// Ends a chain of rows.
pub const NO_ROW: u32 = u32::MAX;
/// Fewer rows than this are sorted by comparing them.
const FEW: usize = 256;

/// Rows with distinct keys. The key is the first columns; any others hold the best value found for it.
#[derive(Default)]
pub struct Relation {
    width: usize,
    key_width: usize,
    len: u32,
    values: Vec<Value>,
    by_key: HashTable<u32>,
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

    pub fn width(&self) -> usize {
        self.width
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
        self.values.len() * 4 + self.by_key.capacity() * 6 + self.replaced.len()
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
            self.grow();
        }
        self.by_key.insert_unique(hash(0, key), self.len, |_| unreachable!("there is room"));
        Ok(self.append(row))
    }

    /// Adds a row in place of the one with its key.
    pub fn replace(&mut self, old: u32, row: &[Value]) {
        let number = self.append(row);
        let entry = self.by_key.find_mut(hash(0, &row[..self.key_width]), |&known| known == old);
        *entry.expect("the old row is current") = number;
        self.replaced.resize(number as usize, false);
        self.replaced[old as usize] = true;
    }

    /// Adds the current rows to `rows`, and gives their number.
    pub fn finish(mut self, rows: &mut Vec<Value>) -> u32 {
        let count = std::mem::take(&mut self.by_key).len() as u32;
        match (rows.is_empty(), count == self.len) {
            (true, true) => *rows = self.values,
            (_, true) => rows.extend_from_slice(&self.values),
            _ => (0..self.len)
                .filter(|&number| self.is_current(number))
                .for_each(|number| rows.extend(self.row(number))),
        }
        count
    }

    #[inline(always)]
    fn append(&mut self, row: &[Value]) -> u32 {
        self.values.extend(row.iter().copied());
        self.len += 1;
        self.len - 1
    }

    /// Reading the rows in order is much quicker than the table's own rehashing, and needs no second table.
    #[cold]
    fn grow(&mut self) {
        let count = std::mem::take(&mut self.by_key).len();
        let mut by_key = HashTable::with_capacity((count * if count < 1 << 22 { 4 } else { 2 }).max(3));
        for number in (0..self.len).filter(|&number| self.is_current(number)) {
            let key = &self.row(number)[..self.key_width];
            by_key.insert_unique(hash(0, key), number, |_| unreachable!("there is room"));
        }
        self.by_key = by_key;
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

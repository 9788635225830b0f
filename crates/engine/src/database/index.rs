//! A hash index on some columns: for each hash, a chain through the rows in clause order.

use hashbrown::HashTable;

use super::key::{Key, Level, at_level, mix};
use super::rows::{NO_ROW, Row};
use crate::atoms::spread;
use crate::machine::Cell;

#[derive(Clone, Copy)]
pub struct Chain {
    hash: u32,
    head: Row,
    /// No earlier row is alive. The links of those stay, for calls that began before they died.
    pub first: Row,
    last: Row,
}

impl Chain {
    const EMPTY: Self = Self { hash: 0, head: NO_ROW, first: NO_ROW, last: NO_ROW };

    /// The last of its rows before this one. It counts the rows that it passes.
    fn before(&self, row: Row, next: &[Row], passed: &mut usize) -> Option<Row> {
        let earlier = |other: Row| (other < row).then_some(other);
        let rows = std::iter::successors(earlier(self.head), |&other| earlier(next[other as usize]));
        rows.inspect(|_| *passed += 1).last()
    }
}

pub struct Index {
    pub columns: Vec<(usize, Level)>,
    chains: HashTable<Chain>,
    /// The rows that leave one of the columns open, and so belong to every chain.
    wild: Chain,
    pub next: Vec<Row>,
    /// How many rows have been passed to move others between chains.
    passed: usize,
}

impl Index {
    pub fn new(columns: Vec<(usize, Level)>, rows: usize) -> Self {
        Self { columns, chains: HashTable::new(), wild: Chain::EMPTY, next: vec![NO_ROW; rows], passed: 0 }
    }

    /// Whether moving rows has cost more than a new index would. Many moves along long chains are quadratic.
    pub fn is_worn(&self) -> bool {
        self.passed > 8 * self.next.len()
    }

    pub fn distinct(&self) -> usize {
        self.chains.len()
    }

    #[inline(always)]
    fn hash(&self, mut key: impl FnMut(usize) -> Cell) -> Option<u32> {
        let hash = self
            .columns
            .iter()
            .try_fold(1, |hash, &(column, level)| Some(mix(hash, at_level(key(column), level)?)));
        hash.map(|hash| hash as u32)
    }

    #[inline(always)]
    fn chain_of(&mut self, keys: &[Cell]) -> (&mut Chain, &mut Vec<Row>) {
        let chain = match self.hash(|column| keys[column]) {
            Some(hash) => {
                let entry =
                    self.chains.entry(spread(hash), |chain| chain.hash == hash, |chain| spread(chain.hash));
                entry.or_insert(Chain { hash, ..Chain::EMPTY }).into_mut()
            }
            None => &mut self.wild,
        };
        (chain, &mut self.next)
    }

    #[inline]
    pub fn append(&mut self, row: Row, keys: &[Cell]) {
        let (chain, next) = self.chain_of(keys);
        if row as usize == next.len() {
            next.push(NO_ROW);
        }
        if chain.last != NO_ROW {
            next[chain.last as usize] = row;
        }
        (chain.head, chain.first, chain.last) = (chain.head.min(row), chain.first.min(row), row);
    }

    pub fn prepend(&mut self, row: Row, keys: &[Cell]) {
        let (chain, next) = self.chain_of(keys);
        next[row as usize] = chain.first;
        if chain.first == NO_ROW {
            chain.last = row;
        }
        (chain.head, chain.first) = (row, row);
    }

    /// Moves a dead row to the chain of its new keys. Nothing may have been prepended, and no call be under way.
    pub fn relink(&mut self, row: Row, old: &[Cell], new: &[Cell]) {
        let hash = self.hash(|column| old[column]);
        if hash == self.hash(|column| new[column]) {
            return;
        }
        let mut passed = 0;
        let (chain, next) = self.chain_of(old);
        let (before, after) = (chain.before(row, next, &mut passed), next[row as usize]);
        *before.map_or(&mut chain.head, |before| &mut next[before as usize]) = after;
        if chain.first == row {
            chain.first = after;
        }
        if chain.last == row {
            chain.last = before.unwrap_or(NO_ROW);
        }
        if let (Some(hash), NO_ROW) = (hash, chain.head)
            && let Ok(empty) = self.chains.find_entry(spread(hash), |chain| chain.hash == hash)
        {
            empty.remove();
        }

        let (chain, next) = self.chain_of(new);
        let before = chain.before(row, next, &mut passed);
        let link = before.map_or(&mut chain.head, |before| &mut next[before as usize]);
        next[row as usize] = std::mem::replace(link, row);
        if next[row as usize] == NO_ROW {
            chain.last = row;
        }
        self.passed += passed;
    }

    /// Takes back the death of a row. Nothing may have been prepended since.
    pub fn revive(&mut self, row: Row, keys: &[Cell]) {
        let (chain, _) = self.chain_of(keys);
        chain.first = chain.first.min(row);
    }

    /// The first live row of the chain for a call, and of the wild chain. `keys` must cover the columns.
    #[inline(always)]
    pub fn find(&mut self, keys: &[Key], is_alive: impl Fn(Row) -> bool) -> (Row, Row) {
        let mut keys = keys.iter();
        let hash = self.hash(|column| keys.find(|key| key.column == column).map_or(Cell(0), |key| key.value));
        let first = |chain: &mut Chain| {
            while chain.first != NO_ROW && !is_alive(chain.first) {
                chain.first = self.next[chain.first as usize];
            }
            chain.first
        };
        let chain = hash.and_then(|hash| self.chains.find_mut(spread(hash), |chain| chain.hash == hash));
        (chain.map_or(NO_ROW, first), first(&mut self.wild))
    }
}

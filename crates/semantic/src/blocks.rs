//! Collections that lie in blocks, so that an index can be stored, read in part, and stored again in part.
//!
//! A block is read when it is first touched. One that cannot be read passes for empty and marks its [`Origin`] as
//! failed, so nothing here returns an error: whoever owns the index asks afterwards, and discards the result.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Id;

/// A list of up to so many items lies in its owner's block.
const FEW: usize = sized(64);
const IN_A_RUN: usize = sized(2048);
/// On average.
const IN_A_BUCKET: usize = sized(64);

/// Tests make blocks tiny, so that a few clauses cross every boundary.
pub const fn sized(items: usize) -> usize {
    if cfg!(test) { items.ilog2() as usize / 2 } else { items }
}

/// Gives a stored block by its number.
pub type Fetch = dyn Fn(u64) -> Option<Vec<u8>> + Send + Sync;

/// Where the blocks of a stored index come from.
pub struct Origin {
    fetch: Box<Fetch>,
    has_failed: AtomicBool,
}

impl Origin {
    pub fn new(fetch: Box<Fetch>) -> Self {
        Self { fetch, has_failed: false.into() }
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    pub fn read<T: DeserializeOwned>(&self, number: u64) -> Option<T> {
        let bytes = (!self.has_failed()).then(|| (self.fetch)(number)).flatten();
        let block = bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        self.has_failed.store(block.is_none(), Relaxed);
        block
    }
}

pub fn encode(block: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(block).expect("every collection knows its length")
}

pub trait Item: Serialize + DeserializeOwned {}
impl<T: Serialize + DeserializeOwned> Item for T {}

/// Numbered blocks of one type. Serde sees only how many there are.
#[derive(Default)]
pub struct Blocks<T> {
    blocks: Vec<OnceCell<Box<T>>>,
    is_changed: Vec<bool>,
    /// With the number that the first block has there.
    origin: Option<(Arc<Origin>, u64)>,
}

impl<T: Item + Default> Blocks<T> {
    fn len(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    fn get(&self, place: usize) -> &T {
        self.blocks[place].get_or_init(|| {
            let stored = self.origin.as_ref().and_then(|(origin, first)| origin.read(first + place as u64));
            stored.unwrap_or_default()
        })
    }

    fn get_mut(&mut self, place: usize) -> &mut T {
        self.get(place);
        self.is_changed[place] = true;
        self.blocks[place].get_mut().expect("it was just read")
    }

    fn push(&mut self, block: T) -> u32 {
        self.blocks.push(Box::new(block).into());
        self.is_changed.push(true);
        self.blocks.len() as u32 - 1
    }
}

impl<T> Serialize for Blocks<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.blocks.len().serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Blocks<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let count = usize::deserialize(deserializer)?;
        let blocks = std::iter::repeat_with(OnceCell::new).take(count).collect();
        Ok(Self { blocks, is_changed: vec![false; count], origin: None })
    }
}

/// [`Blocks`] of any type.
pub trait Part {
    fn attach(&mut self, origin: Arc<Origin>, first: u64);
    fn read_all(&self);
    /// The places of the blocks that differ from their origin's.
    fn changed(&self) -> Vec<usize>;
    fn encode(&self, place: usize) -> Vec<u8>;
}

impl<T: Item + Default> Part for Blocks<T> {
    fn attach(&mut self, origin: Arc<Origin>, first: u64) {
        self.origin = Some((origin, first));
    }

    fn read_all(&self) {
        (0..self.len()).for_each(|place| _ = self.get(place));
    }

    fn changed(&self) -> Vec<usize> {
        (0..self.len()).filter(|&place| self.is_changed[place]).collect()
    }

    fn encode(&self, place: usize) -> Vec<u8> {
        encode(self.get(place))
    }
}

/// A value for each id, `N` to a block.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Column<T, const N: usize> {
    pub blocks: Blocks<Vec<T>>,
    len: Id,
}

impl<T: Item, const N: usize> Column<T, N> {
    pub fn len(&self) -> Id {
        self.len
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<&T> {
        self.blocks.get(id as usize / N).get(id as usize % N)
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.blocks.get_mut(id as usize / N).get_mut(id as usize % N)
    }

    pub fn push(&mut self, value: T) {
        let (place, offset) = (self.len as usize / N, self.len as usize % N);
        if offset == 0 {
            self.blocks.push(Vec::new());
        }
        // In a block that could not be read, it would take another's place.
        let block = self.blocks.get_mut(place);
        block.extend((block.len() == offset).then_some(value));
        self.len += 1;
    }
}

/// A hash table that grows by splitting one bucket at a time (linear hashing). Each bucket is a block.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Map<V> {
    pub blocks: Blocks<HashMap<Box<[u8]>, V>>,
    len: usize,
}

/// The hash is FNV-1a, which unlike a bucket's own is the same in every process.
fn bucket(key: &[u8], buckets: usize) -> usize {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let (hash, mask) = (key.iter().fold(0xcbf2_9ce4_8422_2325, step), buckets.next_power_of_two() - 1);
    let place = (hash ^ (hash >> 32)) as usize & mask;
    if place < buckets { place } else { place & (mask >> 1) }
}

impl<V: Item + Default> Map<V> {
    fn place(&self, key: &[u8]) -> Option<usize> {
        (self.blocks.len() > 0).then(|| bucket(key, self.blocks.len()))
    }

    pub fn get(&self, key: &[u8]) -> Option<&V> {
        self.blocks.get(self.place(key)?).get(key)
    }

    /// Changes the value of a key, which starts as the default.
    pub fn update(&mut self, key: &[u8], change: impl FnOnce(&mut V)) {
        let place = self.place(key).unwrap_or_else(|| self.blocks.push(HashMap::default()) as usize);
        let bucket = self.blocks.get_mut(place);
        if let Some(value) = bucket.get_mut(key) {
            return change(value);
        }
        change(bucket.entry(key.into()).or_default());
        self.len += 1;
        if self.len > self.blocks.len() * IN_A_BUCKET {
            self.split();
        }
    }

    /// Changes the value of a key, if it has one, and removes it unless `keeps` says to keep it.
    pub fn retain(&mut self, key: &[u8], keeps: impl FnOnce(&mut V) -> bool) {
        let Some(place) = self.place(key) else { return };
        let bucket = self.blocks.get_mut(place);
        if bucket.get_mut(key).is_some_and(|value| !keeps(value)) {
            bucket.remove(key);
            self.len -= 1;
        }
    }

    fn split(&mut self) {
        let new = self.blocks.len();
        let old = self.blocks.get_mut(new - (1 << new.ilog2()));
        let mut moved = HashMap::with_capacity_and_hasher(old.len() / 2, Default::default());
        moved.extend(old.extract_if(|key, _| bucket(key, new + 1) == new));
        self.blocks.push(moved);
    }
}

/// What a [`List`] holds.
pub trait Listed: Item {
    fn id(&self) -> Id;
}

impl Listed for Id {
    fn id(&self) -> Id {
        *self
    }
}

/// The blocks of long lists.
pub type Runs<T> = Blocks<Vec<T>>;

/// Items in order of id. One that is gone stays in it, and is only counted out.
#[derive(Serialize, Deserialize)]
pub struct List<T> {
    items: Items<T>,
    len: u32,
    has_gaps: bool,
}

#[derive(Serialize, Deserialize)]
enum Items<T> {
    Few(Vec<T>),
    /// The first id of each run, and its block.
    Many(Box<[(Id, u32)]>),
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Items::Few(Vec::new()), len: 0, has_gaps: false }
    }
}

impl<T: Listed> List<T> {
    /// Without those that are gone.
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether any of its items is gone.
    pub(crate) fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    pub(crate) fn push(&mut self, item: T, runs: &mut Runs<T>) {
        self.len += 1;
        match &mut self.items {
            Items::Few(items) => {
                // Most lists of a large cell never get a second item.
                items.reserve_exact(items.is_empty().into());
                items.push(item);
                if items.len() > FEW {
                    self.items = Items::Many([(items[0].id(), runs.push(std::mem::take(items)))].into());
                }
            }
            Items::Many(all) => match all[all.len() - 1].1 as usize {
                last if runs.get(last).len() < IN_A_RUN => runs.get_mut(last).push(item),
                _ => *all = [all, &[(item.id(), runs.push(vec![item]))][..]].concat().into(),
            },
        }
    }

    /// Notes that an item is gone, and says whether any is left.
    pub(crate) fn count_out(&mut self) -> bool {
        (self.len, self.has_gaps) = (self.len.saturating_sub(1), true);
        self.len > 0
    }

    /// Its items, a run at a time and with those that are gone.
    pub(crate) fn runs<'a>(&'a self, runs: &'a Runs<T>) -> impl DoubleEndedIterator<Item = &'a [T]> {
        let (few, many): (&[T], &[_]) = match &self.items {
            Items::Few(items) => (items, &[]),
            Items::Many(all) => (&[], all),
        };
        [few].into_iter().chain(many.iter().map(|&(_, run)| &runs.get(run as usize)[..]))
    }

    pub(crate) fn find<'a>(&'a self, id: Id, runs: &'a Runs<T>) -> Option<&'a T> {
        let items = match &self.items {
            Items::Few(items) => items,
            Items::Many(all) => {
                runs.get(all[all.partition_point(|&(first, _)| first <= id).checked_sub(1)?].1 as usize)
            }
        };
        items.binary_search_by_key(&id, T::id).ok().map(|place| &items[place])
    }
}

//! Keys: one word that sums up an argument, for rows to hold and calls to look for.
//!
//! An atom or a small integer is its own key, and a variable's is `WILD`. A compound's has three fields, which
//! are hashes of its functor, of its first argument and of its first `DEPTH` parts; a field is zero where a
//! variable leaves it open. Terms whose keys disagree cannot unify.

use crate::machine::Cell;
use crate::machine::cell::{BOXED, STRUCT};

pub const WILD: Cell = Cell(0);
const DEPTH: usize = 96;
const FIELDS: [u64; 3] = [0xffff << 3, 0xf_ffff << 19, u64::MAX << 39];

/// How many of a key's fields are looked at, from 0 to 3.
pub type Level = u8;

/// What a call asks of one column.
#[derive(Clone, Copy)]
pub struct Key {
    pub column: usize,
    pub value: Cell,
}

#[inline(always)]
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// Without `whole`, the last field of a compound's key is left open.
#[inline(always)]
pub fn key_of(term: Cell, whole: bool) -> Cell {
    match term {
        _ if term.is_immediate() => term,
        _ if term.is_var() => WILD,
        _ if term.is_compound() => compound_key(term, whole),
        _ => Cell(outermost(term) << 3 | BOXED),
    }
}

#[inline(always)]
fn outermost(term: Cell) -> u64 {
    match term.functor() {
        _ if term.is_immediate() => term.0,
        Some(functor) => Cell::header(functor).0,
        None => term.boxed_words().iter().take(DEPTH).fold(1, |hash, &word| mix(hash, word)),
    }
}

fn compound_key(term: Cell, whole: bool) -> Cell {
    let field = |index: usize, hash| mix(1, hash) & FIELDS[index] | 1 << FIELDS[index].trailing_zeros();
    let key = field(0, outermost(term)) | STRUCT;
    match term.args().next() {
        Some(first) if first.is_var() => Cell(key),
        first => {
            let parts = whole.then(|| hash_parts(term, outermost(term), DEPTH)).flatten();
            Cell(key | field(1, first.map_or(0, outermost)) | parts.map_or(0, |(hash, _)| field(2, hash)))
        }
    }
}

/// Adds up to `left` parts of a compound to a hash, unless one is a variable. Gives how many are then left.
fn hash_parts(term: Cell, mut hash: u64, mut left: usize) -> Option<(u64, usize)> {
    let mut args = term.args();
    while left > 0
        && let Some(arg) = args.next()
    {
        (hash, left) = (mix(hash, (!arg.is_var()).then(|| outermost(arg))?), left - 1);
        if arg.is_compound() && args.len() == 0 {
            args = arg.args();
        } else if arg.is_compound() {
            (hash, left) = hash_parts(arg, hash, left)?;
        }
    }
    Some((hash, left))
}

/// How many of a key's fields are known.
#[inline(always)]
pub fn level_of(key: Cell) -> Level {
    match key.tag() {
        STRUCT => FIELDS.iter().take_while(|&&field| key.0 & field != 0).count() as Level,
        _ if key == WILD => 0,
        _ => 3,
    }
}

/// The part of a key that an index at `level` goes by, unless the key leaves it open.
#[inline(always)]
pub fn at_level(key: Cell, level: Level) -> Option<u64> {
    match key.tag() {
        STRUCT => (level_of(key) >= level).then(|| key.0 & FIELDS[..level.into()].iter().sum::<u64>()),
        _ => (key != WILD).then_some(key.0),
    }
}

/// Whether a row may unify with a call that has these keys.
#[inline(always)]
pub fn agree_all(row: &[Cell], keys: &[Key]) -> bool {
    for key in keys {
        let held = row[key.column];
        if held != key.value && held != WILD && !(held.tag() == STRUCT && compounds_agree(held, key.value)) {
            return false;
        }
    }
    true
}

#[inline(always)]
fn compounds_agree(held: Cell, wanted: Cell) -> bool {
    let differ =
        |field: u64| (held.0 ^ wanted.0) & field != 0 && held.0 & field != 0 && wanted.0 & field != 0;
    wanted.tag() == STRUCT && !FIELDS.into_iter().any(differ)
}

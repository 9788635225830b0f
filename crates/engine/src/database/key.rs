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

#[inline(always)]
pub fn key_of(term: Cell) -> Cell {
    match term {
        _ if term.is_immediate() => term,
        _ if term.is_var() => WILD,
        _ if term.is_compound() => compound_key(term),
        _ => Cell(outermost(term) << 3 | BOXED),
    }
}

fn outermost(term: Cell) -> u64 {
    match term.functor() {
        _ if term.is_immediate() => term.0,
        Some(functor) => Cell::header(functor).0,
        None => term.boxed_words().iter().take(DEPTH).fold(1, |hash, &word| mix(hash, word)),
    }
}

fn compound_key(term: Cell) -> Cell {
    fn whole(term: Cell, hash: u64, left: &mut usize) -> Option<u64> {
        let mut hash = mix(hash, (!term.is_var()).then(|| outermost(term))?);
        for arg in term.args() {
            let Some(less) = left.checked_sub(1) else { break };
            *left = less;
            hash = whole(arg, hash, left)?;
        }
        Some(hash)
    }
    let first = term.args().next().map_or(Some(0), |first| (!first.is_var()).then(|| outermost(first)));
    let hashes = [Some(outermost(term)), first, whole(term, 1, &mut { DEPTH })];
    let field = |(hash, mask): (Option<u64>, u64)| {
        hash.map_or(0, |hash| mix(1, hash) & mask | 1 << mask.trailing_zeros())
    };
    Cell(hashes.into_iter().zip(FIELDS).map(field).sum::<u64>() | STRUCT)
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

/// Whether a row with the key `held` may unify with a call that has the key `wanted`.
#[inline(always)]
pub fn agree(held: Cell, wanted: Cell) -> bool {
    held == wanted
        || held == WILD
        || held.tag() == STRUCT && wanted.tag() == STRUCT && {
            let level = level_of(held).min(level_of(wanted));
            at_level(held, level) == at_level(wanted, level)
        }
}

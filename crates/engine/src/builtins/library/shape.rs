//! A hash for lookups within one request. It reads cells in place, and gives up on the far end of a large term.

use crate::machine::{Cell, Machine, Outcome};

const MOST_NODES: u32 = 256;

/// `'$shape_hash'(+Term, -Hash)`: identical ground terms have the same non-negative Hash.
pub fn shape_hash(machine: &mut Machine, [term, hash]: [Cell; 2]) -> Outcome {
    let mut shape = Shape { hash: 0, nodes: 0 };
    shape.absorb(term);
    Ok(machine.unify(hash, Cell::int((shape.hash >> 40) as i64)))
}

struct Shape {
    hash: u64,
    nodes: u32,
}

impl Shape {
    /// Recurses no deeper than [`MOST_NODES`].
    fn absorb(&mut self, term: Cell) {
        self.nodes += 1;
        if term.is_immediate() {
            self.mix(term.0);
        } else if term.is_compound() {
            for argument in term.args() {
                if self.nodes >= MOST_NODES {
                    return;
                }
                self.absorb(argument);
            }
        } else if let Some(text) = term.as_string() {
            text.bytes().take(MOST_NODES as usize).for_each(|byte| self.mix(byte.into()));
        } else if let Some(float) = term.as_float() {
            self.mix(float.to_bits());
        }
    }

    fn mix(&mut self, word: u64) {
        self.hash = (self.hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

//! The commonest arithmetic, straight on cells. Each gives nothing where `Function::apply` must decide.

use crate::machine::Cell;
use crate::machine::cell::INT;
use crate::number::Function::{self, *};

#[inline(always)]
pub fn both_small(left: Cell, right: Cell) -> bool {
    left.0 & right.0 & 7 == INT
}

/// A float, or an integer that a float holds exactly.
#[inline(always)]
pub fn exact_float(number: Cell) -> Option<f64> {
    match number.as_int() {
        Some(value) => (value.unsigned_abs() <= 1 << 53).then_some(value as f64),
        None => number.as_float(),
    }
}

/// For two small integers. A function of one argument takes `left`.
#[inline(always)]
pub fn on_small(function: Function, left: Cell, right: Cell) -> Option<Cell> {
    let (tagged, scaled) = (left.0 as i64, (right.0 - INT) as i64);
    let (a, b) = (tagged >> 3, scaled >> 3);
    match function {
        Add => tagged.checked_add(scaled).map(|sum| Cell(sum as u64)),
        Subtract => tagged.checked_sub(scaled).map(|difference| Cell(difference as u64)),
        Multiply => a.checked_mul(scaled).map(|product| Cell(product as u64 | INT)),
        IntegerDivide => a.checked_div(b).and_then(Cell::checked_int),
        Mod => {
            a.checked_rem(b).map(|rest| Cell::int(if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest }))
        }
        Rem => a.checked_rem(b).map(Cell::int),
        Min => Some(Cell::int(a.min(b))),
        Max => Some(Cell::int(a.max(b))),
        And => Some(Cell(left.0 & right.0)),
        Or => Some(Cell(left.0 | right.0)),
        Xor => Some(Cell(left.0 ^ right.0 | INT)),
        ShiftLeft if (0..60).contains(&b) => a.checked_mul(8 << b).map(|product| Cell(product as u64 | INT)),
        ShiftRight if (0..64).contains(&b) => Some(Cell::int(a >> b)),
        Negate => Cell::checked_int(-a),
        Abs => Cell::checked_int(a.abs()),
        _ => None,
    }
}

/// For results that are floats, which those of `+`, `-`, `*` and `/` are only if an argument is.
#[inline(always)]
pub fn on_floats(function: Function, left: Cell, right: Cell) -> Option<f64> {
    let (a, b) = (exact_float(left)?, exact_float(right)?);
    let result = match function {
        Sqrt => a.sqrt(),
        Float => a,
        _ if both_small(left, right) => return None,
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a / b,
        Negate => -a,
        Abs => a.abs(),
        _ => return None,
    };
    result.is_finite().then_some(result)
}

/// For the integers of hashes and generators, which are just too large to be small.
#[inline]
pub fn on_wide(function: Function, left: Cell, right: Cell) -> Option<i128> {
    let (a, b) = (left.as_wide()?, right.as_wide()?);
    match function {
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        IntegerDivide => a.checked_div(b),
        Mod if b > 0 => a.checked_rem_euclid(b),
        And => Some(a & b),
        Or => Some(a | b),
        Xor => Some(a ^ b),
        ShiftLeft if (0..127).contains(&b) => a.checked_mul(1 << b),
        ShiftRight if (0..128).contains(&b) => Some(a >> b),
        _ => None,
    }
}

//! Functions on floats, and the ways between floats and exact numbers.

use dashu_int::IBig;
use dashu_ratio::RBig;

use super::Number::{self, Float, Int, Rational};
use super::{Context, Fault, Outcome};

pub fn finite(value: f64) -> Result<f64, Fault> {
    match value {
        _ if value.is_finite() => Ok(value),
        _ if value.is_nan() => Err(Fault::Undefined),
        _ => Err(Fault::FloatOverflow),
    }
}

pub fn checked(value: f64) -> Outcome {
    finite(value).map(Float)
}

pub fn unary(a: &Number, function: impl FnOnce(f64) -> f64) -> Outcome {
    checked(function(a.float()?))
}

/// An operand that is already infinite is let through, so that `inf - inf` is undefined and not an overflow.
pub fn binary(a: &Number, b: &Number, function: impl FnOnce(f64, f64) -> f64) -> Outcome {
    let operand = |number: &Number| if let Float(value) = number { Ok(*value) } else { number.float() };
    checked(function(operand(a)?, operand(b)?))
}

pub fn log(a: &Number, function: fn(f64) -> f64, context: &Context) -> Outcome {
    if context.iso && a.is_zero() { Err(Fault::Undefined) } else { unary(a, function) }
}

pub fn angle(y: &Number, x: &Number, context: &Context) -> Outcome {
    if context.iso && y.is_zero() && x.is_zero() {
        return Err(Fault::Undefined);
    }
    checked(y.float()?.atan2(x.float()?))
}

/// An integer near the number. Infinity and NaN stay as they are.
pub fn rounded(number: &Number, float: fn(f64) -> f64, fraction: fn(&RBig) -> IBig) -> Number {
    match number {
        Float(value) if value.abs() < 9e18 => Int(float(*value) as i64),
        Float(value) => RBig::try_from(*value).map_or(Float(*value), Number::from),
        Rational(value) => fraction(value).into(),
        _ => number.clone(),
    }
}

pub fn integer_part(number: &Number) -> Outcome {
    if number.is_float() { unary(number, f64::trunc) } else { Ok(rounded(number, f64::trunc, RBig::trunc)) }
}

pub fn fractional_part(number: &Number) -> Outcome {
    match number {
        Float(value) => checked(libm::modf(*value).0),
        _ => Ok(number.fraction()?.fract().into()),
    }
}

pub fn to_fraction(number: &Number, convert: fn(f64) -> Option<RBig>) -> Outcome {
    match number {
        Float(value) if value.is_infinite() => Err(Fault::RationalOverflow),
        Float(value) => convert(*value).map(Number::from).ok_or(Fault::Undefined),
        _ => Ok(number.clone()),
    }
}

/// The fraction with the least denominator that rounds to `value`.
pub fn simplest_fraction(value: f64) -> Option<RBig> {
    if value.fract() == 0.0 { value.try_into().ok() } else { RBig::simplest_from_f64(value) }
}

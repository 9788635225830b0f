//! Functions on numbers of every kind.

use std::cmp::Ordering;

use dashu_base::DivRem;
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::Number::{self, Big, Float, Int, Rational};
use super::float::{binary, checked};
use super::{Context, Fault, Growth, Outcome};

/// Defines an operation that is done in the widest kind of its two operands.
macro_rules! widening {
    ($name:ident, $operator:tt, $checked:ident, $growth:ident) => {
        pub fn $name(a: &Number, b: &Number, context: &mut Context) -> Outcome {
            match (a, b) {
                (Int(a), Int(b)) => Ok(a.$checked(*b).map_or_else(|| Big(IBig::from(*a) $operator *b), Int)),
                (Float(_), _) | (_, Float(_)) => binary(a, b, |a, b| a $operator b),
                (Rational(_), _) | (_, Rational(_)) => {
                    context.spend(a.bits() + b.bits(), Growth::Quadratic)?;
                    Ok((a.fraction()? $operator b.fraction()?).into())
                }
                (Big(x), Big(y)) => context.spend(a.bits() + b.bits(), Growth::$growth).map(|()| (x $operator y).into()),
                (Big(x), Int(y)) => context.spend(a.bits(), Growth::Linear).map(|()| (x $operator *y).into()),
                (Int(x), Big(y)) => context.spend(b.bits(), Growth::Linear).map(|()| (*x $operator y).into()),
            }
        }
    };
}

widening!(add, +, checked_add, Linear);
widening!(subtract, -, checked_sub, Linear);
widening!(multiply, *, checked_mul, Product);

pub fn divide(a: &Number, b: &Number, context: &mut Context) -> Outcome {
    match (a, b) {
        (Float(_), _) | (_, Float(_)) if b.is_zero() => {
            Err(if a.float()? == 0.0 { Fault::Undefined } else { Fault::ZeroDivisor })
        }
        (Int(_) | Big(_) | Rational(_), Float(divisor)) if divisor.is_infinite() => Ok(Int(0)),
        (Float(a), Float(b)) => checked(a / b),
        (Float(_), _) | (_, Float(_)) => binary(a, b, |a, b| a / b),
        (_, Int(0)) => Err(Fault::ZeroDivisor),
        (Rational(_), _) | (_, Rational(_)) => divide_exactly(a, b, context),
        _ if context.iso => binary(a, b, |a, b| a / b),
        (Int(a), Int(b)) if *b != -1 => {
            Ok(if a % b == 0 { Int(a / b) } else { Float(*a as f64 / *b as f64) })
        }
        _ => {
            context.spend(a.bits(), Growth::Product)?;
            match a.integer()?.div_rem(b.integer()?) {
                (quotient, rest) if rest.is_zero() => Ok(quotient.into()),
                _ => binary(a, b, |a, b| a / b),
            }
        }
    }
}

pub fn divide_exactly(a: &Number, b: &Number, context: &mut Context) -> Outcome {
    let (dividend, divisor) = (a.fraction()?, b.fraction()?);
    if divisor == RBig::ZERO {
        return Err(Fault::ZeroDivisor);
    }
    context.spend(a.bits() + b.bits(), Growth::Quadratic)?;
    Ok((dividend / divisor).into())
}

pub fn negate(number: &Number) -> Number {
    match number {
        Int(value) => value.checked_neg().map_or_else(|| Big(-IBig::from(*value)), Int),
        Big(value) => (-value).into(),
        Rational(value) => Rational(-value),
        Float(value) if value.is_nan() => Float(*value),
        Float(value) => Float(-value),
    }
}

pub fn with_sign(number: &Number, negative: bool) -> Number {
    let is_negative = if let Float(value) = number { value.is_sign_negative() } else { number.is_negative() };
    if is_negative == negative { number.clone() } else { negate(number) }
}

pub fn sign(number: &Number) -> Number {
    match number.compare(&Int(0)) {
        Some(order) if number.is_float() => Float(f64::from(order as i8)),
        Some(order) => Int(order as i64),
        None => number.clone(),
    }
}

/// `max` or `min`. NaN wins, and of two equal numbers the float, except that -0.0 is less than any zero.
pub fn extreme(a: &Number, b: &Number, greatest: bool) -> Number {
    let is_minus_zero = |number: &Number| number.is_zero() && number.nearest_float().is_sign_negative();
    let first = match a.compare_promoted(b).map(|order| order.then(is_minus_zero(b).cmp(&is_minus_zero(a)))) {
        None => a.nearest_float().is_nan(),
        Some(Ordering::Equal) => a.is_float(),
        Some(order) => order.is_gt() == greatest,
    };
    if first { a } else { b }.clone()
}

/// `maxr` or `minr`. NaN loses, and of two equal numbers the float.
pub fn exact_extreme(a: &Number, b: &Number, greatest: bool) -> Number {
    let first = match a.compare(b) {
        None => b.nearest_float().is_nan(),
        Some(Ordering::Equal) if a.is_float() && b.is_float() => return extreme(a, b, greatest),
        Some(Ordering::Equal) => b.is_float(),
        Some(order) => order.is_gt() == greatest,
    };
    if first { a } else { b }.clone()
}

pub fn compare(a: &Number, b: &Number) -> Outcome {
    a.compare(b).map(|order| Int(order as i64)).ok_or(Fault::Undefined)
}

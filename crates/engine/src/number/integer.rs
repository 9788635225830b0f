//! Functions on integers only.

use dashu_base::{BitTest, Gcd};
use dashu_int::{IBig, UBig};

use super::Number::{self, Int};
use super::{Context, Fault, Growth, Outcome};

pub fn natural(number: &Number) -> Result<UBig, Fault> {
    number.integer()?.try_into().map_err(|_| Fault::Domain("not_less_than_zero", number.clone()))
}

pub fn positive(number: &Number) -> Result<UBig, Fault> {
    let value = UBig::try_from(number.integer()?).ok().filter(|value| !value.is_zero());
    value.ok_or_else(|| Fault::Domain("not_less_than_one", number.clone()))
}

/// A kind of quotient or remainder. `small` may give up, as it must on a zero divisor.
pub fn division(
    a: &Number,
    b: &Number,
    context: &mut Context,
    small: fn(i64, i64) -> Option<i64>,
    big: fn(IBig, IBig) -> IBig,
) -> Outcome {
    if let (Int(a), Int(b)) = (a, b)
        && let Some(value) = small(*a, *b)
    {
        return Ok(Int(value));
    }
    let (dividend, divisor) = (a.integer()?, b.integer()?);
    if divisor.is_zero() {
        return Err(Fault::ZeroDivisor);
    }
    context.spend(a.bits(), if matches!(b, Int(_)) { Growth::Linear } else { Growth::Product })?;
    Ok(big(dividend, divisor).into())
}

pub fn small_mod(a: i64, b: i64) -> Option<i64> {
    a.checked_rem(b).map(|rest| if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest })
}

pub fn small_div(a: i64, b: i64) -> Option<i64> {
    a.checked_div(b).map(|quotient| quotient - i64::from(a % b != 0 && (a ^ b) < 0))
}

pub fn big_mod(a: IBig, b: IBig) -> IBig {
    let rest = a % &b;
    if !rest.is_zero() && rest.sign() != b.sign() { rest + b } else { rest }
}

pub fn bitwise(
    a: &Number,
    b: &Number,
    context: &mut Context,
    small: fn(i64, i64) -> i64,
    big: fn(IBig, IBig) -> IBig,
) -> Outcome {
    if let (Int(a), Int(b)) = (a, b) {
        return Ok(Int(small(*a, *b)));
    }
    context.spend(a.bits().max(b.bits()), Growth::Linear)?;
    Ok(big(a.integer()?, b.integer()?).into())
}

/// Shifts one way, or the other by a negative distance.
pub fn shift(a: &Number, by: &Number, left: bool, context: &mut Context) -> Outcome {
    let (value, distance) = (a.integer()?, by.integer()?);
    let left = left != by.is_negative();
    let distance = usize::try_from(distance.into_parts().1).unwrap_or(usize::MAX);
    if left && !value.is_zero() {
        context.spend(a.bits().saturating_add(distance), Growth::Linear)?;
        return Ok((value << distance).into());
    }
    context.spend(a.bits(), Growth::Linear)?;
    Ok((value >> distance.min(a.bits() + 1)).into())
}

pub fn highest_bit(number: &Number) -> Outcome {
    Ok(Int(positive(number)?.bit_len() as i64 - 1))
}

pub fn lowest_bit(number: &Number) -> Outcome {
    Ok(Int(positive(number)?.trailing_zeros().unwrap_or(0) as i64))
}

pub fn bit(number: &Number, index: &Number) -> Outcome {
    let value = natural(number)?;
    Ok(Int(usize::try_from(natural(index)?).is_ok_and(|index| value.bit(index)).into()))
}

pub fn gcd(a: &Number, b: &Number, context: &mut Context) -> Result<IBig, Fault> {
    let (first, second) = (a.integer()?, b.integer()?);
    context.spend(a.bits().max(b.bits()), Growth::Linear)?;
    context.spend(a.bits().min(b.bits()), Growth::Quadratic)?;
    Ok(if first.is_zero() && second.is_zero() { first } else { first.gcd(second).into() })
}

//! Powers and roots, which stay exact where they can.

use dashu_base::{BitTest, NthRoot};
use dashu_int::{IBig, UBig, fast_div::ConstDivisor};
use dashu_ratio::RBig;

use super::Number::{self, Big, Float, Int, Rational};
use super::float::checked;
use super::integer::{natural, positive};
use super::operations::{negate, with_sign};
use super::{Context, Fault, Growth, Outcome};

pub fn power(base: &Number, exponent: &Number, context: &mut Context) -> Outcome {
    match (base, exponent) {
        (Float(_), _) | (_, Float(_)) if context.iso => of_floats(base, exponent),
        _ if exponent.is_zero() => Ok(Int(1)),
        (Int(1), _) => Ok(Int(1)),
        (Int(0), _) if !exponent.is_negative() => Ok(Int(0)),
        (Int(-1), Int(_) | Big(_)) => Ok(Int(if exponent.integer()?.bit(0) { -1 } else { 1 })),
        (Int(0), _) | (_, Float(_)) | (Float(_), Int(_) | Big(_)) => of_floats(base, exponent),
        (_, Rational(exponent)) => fractional(base, exponent, context),
        (Int(_) | Big(_), _) if exponent.is_negative() && context.iso => {
            Err(Fault::Type("float", base.clone()))
        }
        (Int(_) | Big(_), _) if exponent.is_negative() => of_floats(base, exponent),
        _ => exact(base, &exponent.integer()?, context),
    }
}

pub fn of_floats(base: &Number, exponent: &Number) -> Outcome {
    if base.is_zero() && exponent.is_negative() {
        return Err(Fault::ZeroDivisor);
    }
    checked(base.float()?.powf(exponent.float()?))
}

fn exact(base: &Number, exponent: &IBig, context: &mut Context) -> Outcome {
    if let (Int(base), Ok(exponent)) = (base, u32::try_from(exponent))
        && let Some(value) = base.checked_pow(exponent)
    {
        return Ok(Int(value));
    }
    let exponent = isize::try_from(exponent).map_err(|_| Fault::TooLarge)?;
    context.spend(base.bits().saturating_mul(exponent.unsigned_abs()), Growth::Product)?;
    Ok(base.fraction()?.pow(exponent).into())
}

fn fractional(base: &Number, exponent: &RBig, context: &mut Context) -> Outcome {
    if base.is_negative() {
        if !exponent.denominator().bit(0) {
            return Err(Fault::Undefined);
        }
        let size = fractional(&with_sign(base, false), exponent, context)?;
        return Ok(if exponent.numerator().bit(0) { negate(&size) } else { size });
    }
    if let (Ok(fraction), Ok(degree)) = (base.fraction(), usize::try_from(exponent.denominator())) {
        context.spend(base.bits(), Growth::Quadratic)?;
        let root = |value: &UBig| {
            let root = if degree >= value.bit_len() { UBig::ONE } else { NthRoot::nth_root(value, degree) };
            (root.pow(degree) == *value).then_some(root)
        };
        let (numerator, denominator) = fraction.into_parts();
        if let (Some(above), Some(below)) = (root(&numerator.into_parts().1), root(&denominator)) {
            return exact(&RBig::from_parts(above.into(), below).into(), exponent.numerator(), context);
        }
    }
    of_floats(base, &Rational(exponent.clone()))
}

pub fn modular(base: &Number, exponent: &Number, modulus: &Number, context: &mut Context) -> Outcome {
    let (value, times, ring) = (natural(base)?, natural(exponent)?, ConstDivisor::new(positive(modulus)?));
    context.spend(base.bits(), Growth::Product)?;
    context.spend(modulus.bits().max(64).saturating_mul(exponent.bits()), Growth::Product)?;
    if *modulus == Int(1) {
        return Ok(Int(0));
    }
    Ok(IBig::from(ring.reduce(value).pow(&times).residue()).into())
}

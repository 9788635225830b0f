//! Arithmetic, apart from the machine. Answers and errors are those of SWI-Prolog's default flags.

mod fault;
mod float;
mod function;
mod integer;
mod operations;
mod power;
mod random;

use std::cmp::Ordering;

use dashu_base::BitTest;
use dashu_int::IBig;
use dashu_ratio::RBig;

pub use fault::Fault;
pub use function::Function;
pub use random::Random;

/// A number in its smallest form, which the `From` conversions give.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    /// An integer that does not fit `Int`.
    Big(IBig),
    /// A fraction that is not whole.
    Rational(RBig),
    Float(f64),
}

/// What a function may read and spend, beside its arguments.
#[derive(Clone, Debug)]
pub struct Context {
    /// Whether `/` and `**` give floats, and the standard's errors replace SWI-Prolog's answers.
    pub iso: bool,
    pub random: Random,
    /// Microseconds since 1970.
    pub time: i64,
    /// Grows with the work done on large numbers, in steps. The machine takes it from here.
    pub work: u64,
    /// The most work that one operation may do, since nothing can stop it half way.
    pub max_work: u64,
    /// The size of the largest result.
    pub max_bytes: usize,
}

type Outcome = Result<Number, Fault>;

/// How the time of an operation grows with the size of its numbers.
#[derive(Clone, Copy)]
enum Growth {
    Linear,
    Product,
    Quadratic,
}

impl Context {
    /// A context with no limit of its own.
    pub fn new(iso: bool, seed: u64, time: i64) -> Self {
        Self { iso, random: Random::new(seed), time, work: 0, max_work: u64::MAX, max_bytes: usize::MAX }
    }

    /// Accounts for an operation on numbers of `bits` before it is done.
    fn spend(&mut self, bits: usize, growth: Growth) -> Result<(), Fault> {
        // An allocation that fails aborts the process, so there is a ceiling even with no limit set.
        const CEILING: usize = 1 << 30;
        let words = bits as u64 / 64 + 1;
        let work = match growth {
            Growth::Linear => words / 8,
            Growth::Product => words.saturating_mul(u64::from(words.ilog2())),
            Growth::Quadratic => words.saturating_mul(words) / 16,
        };
        if bits / 8 > self.max_bytes.min(CEILING) || work > self.max_work {
            return Err(Fault::TooLarge);
        }
        self.work = self.work.saturating_add(work);
        Ok(())
    }
}

impl Number {
    /// Compares exactly, as the standard order does. NaN compares with nothing.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            (Self::Float(a), _) => match a.partial_cmp(&other.nearest_float())? {
                Ordering::Equal if a.is_finite() => {
                    Some(RBig::try_from(*a).ok()?.cmp(&other.fraction().ok()?))
                }
                Ordering::Equal => a.partial_cmp(&0.0),
                unequal => Some(unequal),
            },
            (_, Self::Float(_)) => other.compare(self).map(Ordering::reverse),
            (Self::Big(a), Self::Big(b)) => Some(a.cmp(b)),
            (Self::Big(a), Self::Int(_)) => Some(a.cmp(&IBig::ZERO)),
            (Self::Int(_), Self::Big(b)) => Some(IBig::ZERO.cmp(b)),
            _ => Some(self.fraction().ok()?.cmp(&other.fraction().ok()?)),
        }
    }

    /// Compares as `<` and `=:=` do: beside a float, any other number is first rounded to one.
    pub fn compare_promoted(&self, other: &Self) -> Option<Ordering> {
        if matches!((self, other), (Self::Float(_), _) | (_, Self::Float(_)))
            && let (Ok(a), Ok(b)) = (self.float(), other.float())
        {
            return a.partial_cmp(&b);
        }
        self.compare(other)
    }

    fn nearest_float(&self) -> f64 {
        match self {
            Self::Int(value) => *value as f64,
            Self::Big(value) => value.to_f64().value(),
            Self::Rational(value) => value.to_f64().value(),
            Self::Float(value) => *value,
        }
    }

    /// This number as a finite float.
    fn float(&self) -> Result<f64, Fault> {
        float::finite(self.nearest_float())
    }

    fn integer(&self) -> Result<IBig, Fault> {
        match self {
            Self::Int(value) => Ok((*value).into()),
            Self::Big(value) => Ok(value.clone()),
            _ => Err(Fault::Type("integer", self.clone())),
        }
    }

    fn fraction(&self) -> Result<RBig, Fault> {
        match self {
            Self::Rational(value) => Ok(value.clone()),
            Self::Float(_) => Err(Fault::Type("rational", self.clone())),
            _ => self.integer().map(RBig::from),
        }
    }

    fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    fn is_zero(&self) -> bool {
        matches!(self, Self::Int(0) | Self::Float(0.0))
    }

    fn is_negative(&self) -> bool {
        self.compare(&Self::Int(0)) == Some(Ordering::Less)
    }

    fn bits(&self) -> usize {
        match self {
            Self::Int(value) => 64 - value.unsigned_abs().leading_zeros() as usize,
            Self::Big(value) => value.bit_len(),
            Self::Rational(value) => value.numerator().bit_len() + value.denominator().bit_len(),
            Self::Float(_) => 64,
        }
    }
}

impl From<IBig> for Number {
    fn from(value: IBig) -> Self {
        i64::try_from(&value).map_or(Self::Big(value), Self::Int)
    }
}

impl From<RBig> for Number {
    fn from(value: RBig) -> Self {
        if value.is_int() { value.into_parts().0.into() } else { Self::Rational(value) }
    }
}

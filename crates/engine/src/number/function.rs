//! The evaluable functors, each declared once with its meaning.

use std::f64::consts;

use dashu_base::{Abs, DivEuclid};
use dashu_int::IBig;
use dashu_ratio::RBig;

use super::float::{self, binary, checked, rounded, unary};
use super::integer::{self, bitwise, division};
use super::{Context, Number, Outcome, operations, power};

macro_rules! functions {
    ($context:ident; $($variant:ident = $name:literal ($($argument:ident),*) => $value:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Function {
            $($variant,)*
        }

        impl Function {
            /// Every function, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub const fn arity(self) -> usize {
                match self {
                    $(Self::$variant => <[&str]>::len(&[$(stringify!($argument)),*]),)*
                }
            }

            /// The value for `arguments`, of which there must be [`Self::arity`].
            pub fn apply(self, arguments: &[Number], $context: &mut Context) -> Outcome {
                match (self, arguments) {
                    $((Self::$variant, [$($argument),*]) => $value,)*
                    _ => unreachable!("{self:?} was given {} arguments", arguments.len()),
                }
            }
        }
    };
}

functions! { context;
    Add = "+"(a, b) => operations::add(a, b, context),
    Subtract = "-"(a, b) => operations::subtract(a, b, context),
    Multiply = "*"(a, b) => operations::multiply(a, b, context),
    Divide = "/"(a, b) => operations::divide(a, b, context),
    IntegerDivide = "//"(a, b) => division(a, b, context, i64::checked_div, |a, b| a / b),
    Mod = "mod"(a, b) => division(a, b, context, integer::small_mod, integer::big_mod),
    Rem = "rem"(a, b) => division(a, b, context, i64::checked_rem, |a, b| a % b),
    Div = "div"(a, b) => division(a, b, context, integer::small_div, |a, b| {
        if b < IBig::ZERO { (-a).div_euclid(-b) } else { a.div_euclid(b) }
    }),
    Rdiv = "rdiv"(a, b) => operations::divide_exactly(a, b, context),
    Negate = "-"(a) => Ok(operations::negate(a)),
    Positive = "+"(a) => Ok(a.clone()),
    Abs = "abs"(a) => Ok(operations::with_sign(a, false)),
    Sign = "sign"(a) => Ok(operations::sign(a)),
    CopySign = "copysign"(a, b) => Ok(operations::with_sign(a, b.nearest_float().is_sign_negative())),
    Min = "min"(a, b) => Ok(operations::extreme(a, b, false)),
    Max = "max"(a, b) => Ok(operations::extreme(a, b, true)),
    MinExact = "minr"(a, b) => Ok(operations::exact_extreme(a, b, false)),
    MaxExact = "maxr"(a, b) => Ok(operations::exact_extreme(a, b, true)),
    CompareExact = "cmpr"(a, b) => operations::compare(a, b),
    Power = "**"(a, b) => if context.iso { power::of_floats(a, b) } else { power::power(a, b, context) },
    Caret = "^"(a, b) => power::power(a, b, context),
    PowerModulo = "powm"(a, b, c) => power::modular(a, b, c, context),
    Successor = "succ"(a) => a.integer().map(|a| (a + IBig::ONE).into()),
    Plus = "plus"(a, b) => operations::add(a, b, context),
    Eval = "eval"(a) => Ok(a.clone()),

    And = "/\\"(a, b) => bitwise(a, b, context, |a, b| a & b, |a, b| a & b),
    Or = "\\/"(a, b) => bitwise(a, b, context, |a, b| a | b, |a, b| a | b),
    Xor = "xor"(a, b) => bitwise(a, b, context, |a, b| a ^ b, |a, b| a ^ b),
    Not = "\\"(a) => bitwise(a, &Number::Int(-1), context, |a, b| a ^ b, |a, b| a ^ b),
    ShiftLeft = "<<"(a, b) => integer::shift(a, b, true, context),
    ShiftRight = ">>"(a, b) => integer::shift(a, b, false, context),
    Msb = "msb"(a) => integer::highest_bit(a),
    Lsb = "lsb"(a) => integer::lowest_bit(a),
    PopCount = "popcount"(a) => integer::natural(a).map(|a| Number::Int(a.count_ones() as i64)),
    GetBit = "getbit"(a, b) => integer::bit(a, b),
    Gcd = "gcd"(a, b) => integer::gcd(a, b, context).map(Number::from),
    Lcm = "lcm"(a, b) => integer::gcd(a, b, context).and_then(|divisor| {
        Ok(if divisor.is_zero() { divisor } else { (a.integer()? / divisor * b.integer()?).abs() }.into())
    }),

    Integer = "integer"(a) => Ok(rounded(a, f64::round, RBig::round)),
    Round = "round"(a) => Ok(rounded(a, f64::round, RBig::round)),
    Truncate = "truncate"(a) => Ok(rounded(a, f64::trunc, RBig::trunc)),
    Trunc = "trunc"(a) => Ok(rounded(a, f64::trunc, RBig::trunc)),
    Floor = "floor"(a) => Ok(rounded(a, f64::floor, RBig::floor)),
    Ceiling = "ceiling"(a) => Ok(rounded(a, f64::ceil, RBig::ceil)),
    Ceil = "ceil"(a) => Ok(rounded(a, f64::ceil, RBig::ceil)),
    Float = "float"(a) => a.float().map(Number::Float),
    IntegerPart = "float_integer_part"(a) => float::integer_part(a),
    FractionalPart = "float_fractional_part"(a) => float::fractional_part(a),
    Rational = "rational"(a) => float::to_fraction(a, |a| a.try_into().ok()),
    Rationalize = "rationalize"(a) => float::to_fraction(a, float::simplest_fraction),
    Numerator = "numerator"(a) => a.fraction().map(|a| a.into_parts().0.into()),
    Denominator = "denominator"(a) => a.fraction().map(|a| IBig::from(a.into_parts().1).into()),

    Sqrt = "sqrt"(a) => unary(a, f64::sqrt),
    Exp = "exp"(a) => unary(a, f64::exp),
    Log = "log"(a) => float::log(a, f64::ln, context),
    Log2 = "log2"(a) => float::log(a, f64::log2, context),
    Log10 = "log10"(a) => float::log(a, f64::log10, context),
    LogBase = "log"(a, b) => binary(a, b, |base, value| value.ln() / base.ln()),
    Sin = "sin"(a) => unary(a, f64::sin),
    Cos = "cos"(a) => unary(a, f64::cos),
    Tan = "tan"(a) => unary(a, f64::tan),
    Cot = "cot"(a) => unary(a, |a| a.tan().recip()),
    Asin = "asin"(a) => unary(a, f64::asin),
    Acos = "acos"(a) => unary(a, f64::acos),
    Atan = "atan"(a) => unary(a, f64::atan),
    Acot = "acot"(a) => unary(a, |a| a.recip().atan()),
    AtanOfTwo = "atan"(a, b) => float::angle(a, b, context),
    Atan2 = "atan2"(a, b) => float::angle(a, b, context),
    Sinh = "sinh"(a) => unary(a, f64::sinh),
    Cosh = "cosh"(a) => unary(a, f64::cosh),
    Tanh = "tanh"(a) => unary(a, f64::tanh),
    Asinh = "asinh"(a) => unary(a, libm::asinh),
    Acosh = "acosh"(a) => unary(a, libm::acosh),
    Atanh = "atanh"(a) => unary(a, libm::atanh),
    Erf = "erf"(a) => unary(a, libm::erf),
    Erfc = "erfc"(a) => unary(a, libm::erfc),
    LogGamma = "lgamma"(a) => unary(a, libm::lgamma),
    NextToward = "nexttoward"(a, b) => checked(libm::nextafter(a.float()?, b.nearest_float())),

    Pi = "pi"() => Ok(Number::Float(consts::PI)),
    E = "e"() => Ok(Number::Float(consts::E)),
    Infinity = "inf"() => Ok(Number::Float(f64::INFINITY)),
    Nan = "nan"() => Ok(Number::Float(f64::NAN)),
    Epsilon = "epsilon"() => Ok(Number::Float(f64::EPSILON)),
    MaxInteger = "max_integer"() => Ok(Number::Int(i64::MAX)),
    MinInteger = "min_integer"() => Ok(Number::Int(i64::MIN)),
    Random = "random"(a) => integer::positive(a).map(|bound| IBig::from(context.random.below(&bound)).into()),
    RandomFloat = "random_float"() => Ok(Number::Float(context.random.fraction())),
    CpuTime = "cputime"() => Ok(Number::Float(context.time as f64 / 1e6)),
    RealTime = "realtime"() => Ok(Number::Int(context.time.div_euclid(1_000_000))),
}

impl Function {
    pub fn named(name: &str, arity: usize) -> Option<Self> {
        Self::ALL.iter().copied().find(|function| function.arity() == arity && function.name() == name)
    }

    /// Whether the value depends on the arguments alone, so that a compiler may work it out.
    pub fn is_constant(self) -> bool {
        !matches!(self, Self::Random | Self::RandomFloat | Self::CpuTime | Self::RealTime)
    }
}

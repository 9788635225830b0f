//! The syntax of numbers.

use std::borrow::Cow;

use super::error::{Fault, Kind};
use super::lexer::Lexer;
use crate::{Builder, IBig, RBig, chars};

/// Converting more digits than this would take seconds.
const MOST_DIGITS: usize = 2_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Float(f64),
    /// A fraction, or an integer that may not fit `Int`.
    Exact(Box<RBig>),
}

impl Number {
    pub(super) fn negated(self) -> Self {
        match self {
            Self::Int(value) => Self::Int(-value),
            Self::Float(value) => Self::Float(-value),
            Self::Exact(value) => Self::Exact(Box::new(-*value)),
        }
    }

    #[inline]
    pub fn build(&self, builder: &mut Builder) {
        match self {
            Self::Int(value) => builder.int(*value),
            Self::Float(value) => builder.float(*value),
            Self::Exact(value) => builder.rational(value),
        }
    }
}

impl<'a> Lexer<'a> {
    /// The number that starts at the next byte, which is a digit.
    pub(super) fn number(&mut self) -> Result<Number, Fault> {
        self.start = self.at;
        if let Some(code) = self.character_code()? {
            return Ok(Number::Int(u32::from(code).into()));
        }
        let radix = match [self.peek(0), self.peek(1)] {
            [b'0', b'x'] => 16,
            [b'0', b'o'] => 8,
            [b'0', b'b'] => 2,
            _ => 10,
        };
        if radix != 10 && self.is_digit(2, radix) {
            self.at += 2;
            return self.integer(radix);
        }
        let digits = self.digits(10);
        let grouped = digits.len() < self.at - self.start;
        match self.peek(0) {
            b'.' if self.is_digit(1, 10) && !grouped => self.float(),
            _ if self.iso => self.convert(&digits, 10),
            b'e' | b'E' if self.exponent_length() > 0 && !grouped => self.float(),
            b'r' if self.is_digit(1, 10) => self.fraction(&digits),
            b'\'' => match digits.parse() {
                Ok(radix @ 2..=36) if self.is_digit(1, radix) => {
                    self.at += 1;
                    self.integer(radix)
                }
                _ => self.convert(&digits, 10),
            },
            _ => self.convert(&digits, 10),
        }
    }

    #[inline]
    fn is_digit(&self, ahead: usize, radix: u32) -> bool {
        char::from(self.peek(ahead)).is_digit(radix)
    }

    /// `0'c`. In the standard, what is no character after `0'` is a zero and then a quoted atom.
    #[inline]
    fn character_code(&mut self) -> Result<Option<char>, Fault> {
        if [self.peek(0), self.peek(1)] != *b"0'" {
            return Ok(None);
        }
        self.at += 2;
        let code = match self.next_char() {
            Some('\\') => self.escape(),
            Some('\'') => (self.eat(b'\'') || !self.iso).then_some('\''),
            other => other.filter(|c| !(self.iso && c.is_control())),
        };
        match code {
            None if self.iso => self.at = self.start,
            None => return Err(Kind::BadNumber.at(self.start)),
            Some(_) => {}
        }
        Ok(code)
    }

    /// A run of digits, without the marks that group them: `1_000`, `1 000`.
    #[inline]
    fn digits(&mut self, radix: u32) -> Cow<'a, str> {
        let mut digits = Cow::Borrowed("");
        loop {
            let start = self.at;
            self.skip_while(|c| c.is_digit(radix));
            digits += &self.text[start..self.at];
            let end = self.at;
            if self.eat(b'_') {
                self.skip_while(chars::is_layout);
            } else if radix <= 10 {
                self.eat(b' ');
            }
            if self.iso || !self.is_digit(0, radix) {
                self.at = end;
                return digits;
            }
        }
    }

    fn integer(&mut self, radix: u32) -> Result<Number, Fault> {
        let digits = self.digits(radix);
        self.convert(&digits, radix)
    }

    #[inline]
    fn convert(&self, digits: &str, radix: u32) -> Result<Number, Fault> {
        match i64::from_str_radix(digits, radix) {
            Ok(value) => Ok(Number::Int(value)),
            Err(_) => Ok(Number::Exact(Box::new(self.big(digits, radix)?.into()))),
        }
    }

    fn big(&self, digits: &str, radix: u32) -> Result<IBig, Fault> {
        if digits.len() > MOST_DIGITS {
            return Err(Kind::TooManyDigits.at(self.start));
        }
        IBig::from_str_radix(digits, radix).map_err(|_| Kind::BadNumber.at(self.start))
    }

    fn fraction(&mut self, numerator: &str) -> Result<Number, Fault> {
        self.at += 1;
        let denominator = self.digits(10);
        let denominator = self.big(&denominator, 10)?;
        if denominator.is_zero() {
            return Err(Kind::BadNumber.at(self.start));
        }
        Ok(Number::Exact(Box::new(RBig::from_parts_signed(self.big(numerator, 10)?, denominator))))
    }

    /// The length of the `e` and the sign, if an exponent comes next.
    fn exponent_length(&self) -> usize {
        let length = 1 + usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.is_digit(length, 10) { length } else { 0 }
    }

    fn float(&mut self) -> Result<Number, Fault> {
        self.eat(b'.');
        self.skip_while(|c| c.is_ascii_digit());
        for (suffix, value) in [("Inf", f64::INFINITY), ("NaN", f64::NAN)] {
            if !self.iso && self.rest().starts_with(suffix) {
                self.at += suffix.len();
                return Ok(Number::Float(value));
            }
        }
        self.at += self.exponent_length();
        self.skip_while(|c| c.is_ascii_digit());
        let finite = self.text[self.start..self.at].parse().ok().filter(|value: &f64| value.is_finite());
        finite.map(Number::Float).ok_or(Kind::FloatOverflow.at(self.start))
    }
}

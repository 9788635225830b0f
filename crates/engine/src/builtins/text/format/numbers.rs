//! Numbers as `format/2` prints them.

use cells_syntax::{IBig, RBig};
use dashu_base::Approximation;

/// An integer with a point before its last `decimals` digits, and its whole part perhaps in groups.
pub(super) fn decimal(value: &IBig, decimals: usize, groups: Option<(usize, char)>) -> String {
    let text = value.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    let digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + digits;
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let mut out = String::from(sign);
    for (index, digit) in whole.char_indices() {
        let starts_group =
            |&(size, _): &(usize, char)| index > 0 && (whole.len() - index).is_multiple_of(size);
        out.extend(groups.filter(starts_group).map(|(_, mark)| mark));
        out.push(digit);
    }
    if decimals > 0 {
        out.extend([".", fraction]);
    }
    out
}

/// `~Nf` of an integer or a fraction, exactly.
pub(super) fn exact_fixed(value: &RBig, decimals: usize) -> String {
    let scaled = (value * RBig::from(IBig::from(10).pow(decimals))).round();
    let lost_sign = if scaled.is_zero() && *value < RBig::ZERO { "-" } else { "" };
    [lost_sign, &decimal(&scaled, decimals, None)].concat()
}

/// `~Ne` or `~Ng` of an integer or a fraction, which a float may not hold.
pub(super) fn exact_scientific(value: &RBig, style: char, precision: usize) -> String {
    let near = value.to_f64();
    if matches!(near, Approximation::Exact(_)) || style == 'g' && near.value_ref().is_normal() {
        return float(near.value(), style, precision);
    }
    let decimals = if style == 'g' { precision.saturating_sub(1) } else { precision };
    let length = |number: &IBig| number.to_string().trim_start_matches('-').len() as isize;
    // The lengths tell the exponent to within one, and rounding up may add another.
    let mut exponent = length(value.numerator()) - length(value.denominator().as_ibig()) - 1;
    loop {
        let shift = decimals as isize - exponent;
        let power = RBig::from(IBig::from(10).pow(shift.unsigned_abs()));
        let scaled = if shift < 0 { value / power } else { value * power };
        let rounded = scaled.round();
        if length(&rounded) <= decimals as isize + 1 {
            let digits = decimal(&rounded, decimals, None);
            return format!("{}e{exponent:+03}", if style == 'g' { trim_zeros(&digits) } else { &digits });
        }
        exponent += 1;
    }
}

/// No float has more digits than this; those that follow are zeros.
const FLOAT_DIGITS: usize = 1100;

/// `~Nf`, `~Ne` or `~Ng` of a float, as C's `printf` gives it.
pub(super) fn float(value: f64, style: char, precision: usize) -> String {
    if !value.is_finite() {
        return value.to_string().to_lowercase();
    }
    let zeros = "0".repeat(precision.saturating_sub(FLOAT_DIGITS));
    let precision = precision.min(FLOAT_DIGITS);
    match style {
        'f' => format!("{value:.precision$}{zeros}"),
        'e' => {
            let (digits, exponent) = scientific(value, precision);
            format!("{digits}{zeros}e{exponent:+03}")
        }
        _ => {
            let decimals = precision.saturating_sub(1);
            let (digits, exponent) = scientific(value, decimals);
            match usize::try_from(decimals as i32 - exponent) {
                Ok(decimals) if exponent >= -4 => trim_zeros(&format!("{value:.decimals$}")).into(),
                _ => format!("{}e{exponent:+03}", trim_zeros(&digits)),
            }
        }
    }
}

fn scientific(value: f64, decimals: usize) -> (String, i32) {
    let text = format!("{value:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), exponent.parse().unwrap_or(0))
}

fn trim_zeros(digits: &str) -> &str {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
}

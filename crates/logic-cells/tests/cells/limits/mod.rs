//! The page of limits takes its figures from the code, and the limits hold where it says.

mod edges;

use std::fs;

use crate::support::{assert_current, repository};

/// The value of a constant, named as in `cell/request BATCH_LIMIT`. A span of time is in seconds.
#[track_caller]
pub fn limit(constant: &str) -> usize {
    let (module, name) = constant.split_once(' ').unwrap();
    let path = repository(&format!("crates/{}.rs", module.replacen('/', "/src/", 1)));
    let source = fs::read_to_string(path).unwrap_or_else(|cause| panic!("{module}: {cause}"));
    let (_, rest) = source.split_once(&format!("const {name}:")).unwrap_or_else(|| panic!("no {constant}"));
    let value = rest.split(['=', ';']).nth(1).unwrap().trim();
    let number = |text: &str| text.replace('_', "").parse::<f64>().expect(constant) as usize;
    match (value.trim_end_matches(')').split_once('('), value.split_once(" << ")) {
        (Some(("Duration::from_secs", seconds)), _) => number(seconds),
        (Some(("Duration::from_mins", minutes)), _) => 60 * number(minutes),
        (_, Some((base, shift))) => number(base) << number(shift),
        _ => number(value),
    }
}

fn figure(placeholder: &str) -> String {
    fn grouped(number: usize) -> String {
        match number / 1000 {
            0 => number.to_string(),
            thousands => format!("{},{:03}", grouped(thousands), number % 1000),
        }
    }
    let Some(bytes) = placeholder.strip_suffix(" bytes").map(limit) else {
        return grouped(limit(placeholder));
    };
    let unit = (bytes.trailing_zeros() as usize / 10).min(3);
    format!("{} {}", grouped(bytes >> (10 * unit)), ["bytes", "KiB", "MiB", "GiB"][unit])
}

#[test]
fn the_docs_of_limits_are_current() {
    let fill = |piece: &str| piece.split_once('}').map_or(piece.into(), |(name, rest)| figure(name) + rest);
    let current: String = include_str!("page.md").split('{').map(fill).collect();
    assert_current("docs/limits.md", &current);
}

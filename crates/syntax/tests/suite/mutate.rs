//! Seeded damage to good samples, for the tests of every reader. `CELLS_FUZZ_TIMES=100` makes each that much longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Bytes that mean something to one reader or another.
#[rustfmt::skip]
const PIECES: &[&[u8]] = &[
    b"\0", b"\x01", b"\x7f", b"\xff", b"\xff\xff\xff\xff\x0f", b"\xef\xbb\xbf", b"\xc3\xa9", b"\xf0\x9f\x98\x80", b"\r", b"\n",
    b" ", b"'", b"\"", b"`", b"\\", b"\\x", b"\\u", b"0'", b"/*", b"%", b".", b". ", b",", b"|", b":", b"-", b"~", b"*", b"_", b"(",
    b")", b"[", b"]", b"[]", b"{", b"}", b"{}", b"0", b"-1", b"1e999", b"4294967296", b"99999999999999999999",
];

/// Runs a check on seeded cases. It says whether the reader took the case, which some must be and some not.
pub fn each_case<T: std::fmt::Debug>(
    cases: u64,
    mut make: impl FnMut(&mut Rng) -> T,
    mut check: impl FnMut(&T) -> bool,
) {
    let times: u64 = std::env::var("CELLS_FUZZ_TIMES").map_or(1, |it| it.parse().expect("a number of times"));
    let (mut taken, mut failed) = (0, Vec::new());
    for seed in 0..cases * times {
        let case = make(&mut Rng::with_seed(seed));
        match catch_unwind(AssertUnwindSafe(|| check(&case))) {
            Ok(is_taken) => taken += u64::from(is_taken),
            Err(_) => failed.push(format!("seed {seed}: {case:?}")),
        }
        if failed.len() == 5 {
            break;
        }
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
    assert!(0 < taken && taken < cases * times, "{taken} cases were taken");
}

/// One of the samples, with up to three changes.
pub fn bytes(rng: &mut Rng, samples: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut out = samples[rng.usize(..samples.len())].as_ref().to_vec();
    for _ in 0..rng.usize(1..=3) {
        let start = rng.usize(..=out.len());
        let end = (start + [0, 0, 1, 1, 2, 8][rng.usize(..6)]).min(out.len());
        let other = samples[rng.usize(..samples.len())].as_ref();
        let new = match rng.u8(..5) {
            0 => Vec::new(),
            1 => out[start..end].iter().map(|byte| byte ^ (1 << rng.u8(..8))).collect(),
            2 => other.iter().skip(rng.usize(..=other.len())).take(rng.usize(1..16)).copied().collect(),
            _ => PIECES[rng.usize(..PIECES.len())].into(),
        };
        out.splice(start..end, new);
    }
    out
}

pub fn text(rng: &mut Rng, samples: &[impl AsRef<[u8]>]) -> String {
    String::from_utf8_lossy(&bytes(rng, samples)).into()
}

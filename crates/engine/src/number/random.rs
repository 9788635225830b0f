//! A request's source of chance: SplitMix64, which a few lines of Prolog can reproduce.

use dashu_base::BitTest;
use dashu_int::UBig;

#[derive(Clone, Debug)]
pub struct Random {
    state: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// The next 64 bits.
    pub fn word(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A float strictly between 0 and 1.
    pub(super) fn fraction(&mut self) -> f64 {
        ((self.word() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// A number less than `bound`. The draw has 32 bits to spare, which keeps the bias under 2^-32.
    pub(super) fn below(&mut self, bound: &UBig) -> UBig {
        let words = (bound.bit_len() + 32).div_ceil(64);
        if words == 1 {
            return UBig::from(self.word()) % bound;
        }
        UBig::from_le_bytes(&(0..words).flat_map(|_| self.word().to_le_bytes()).collect::<Vec<_>>()) % bound
    }
}

//! The count of distinct words: HyperLogLog, with Ertl's estimator, which needs no table of corrections.

use serde::{Deserialize, Serialize};

use super::mix;
use crate::data::table::Word;

/// The standard error is 1.04 / sqrt(2^BITS), or 0.6%.
const BITS: u32 = 15;

#[derive(Clone, Serialize, Deserialize)]
pub struct Distinct(Box<[u8]>);

impl Default for Distinct {
    fn default() -> Self {
        Self(vec![0; 1 << BITS].into())
    }
}

impl Distinct {
    #[inline]
    pub fn add(&mut self, word: Word) {
        let hash = mix(word as u64);
        let register = &mut self.0[(hash >> (64 - BITS)) as usize];
        *register = (*register).max(hash.trailing_zeros().min(64 - BITS) as u8 + 1);
    }

    pub fn estimate(&self) -> u64 {
        let (size, mut registers) = (self.0.len() as f64, [0.0; 66 - BITS as usize]);
        self.0.iter().for_each(|&rank| registers[usize::from(rank)] += 1.0);
        let filled = registers[1..].iter().rev().fold(0.0, |sum, count| (sum + count) / 2.0);
        let (mut power, mut weight) = (registers[0] / size, 1.0);
        let mut empty = power;
        for _ in 0..64 {
            power *= power;
            empty += power * weight;
            weight *= 2.0;
        }
        (size * size / (2.0 * std::f64::consts::LN_2) / (filled + size * empty)).round() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_is_close_at_every_size() {
        let mut sketch = Distinct::default();
        assert_eq!(sketch.estimate(), 0);
        for count in 1..=1_000_000 {
            sketch.add(count * 3_600_000_000);
            if [10, 1000, 30_000, 80_000, 200_000, 1_000_000].contains(&count) {
                assert!((sketch.estimate() as f64 / count as f64 - 1.0).abs() < 0.02, "{count}: {}", sketch.estimate());
            }
        }
    }
}

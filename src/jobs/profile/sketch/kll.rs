//! Quantiles, after Karnin, Lang and Liberty. The coin is a fixed sequence, so that the figures can be repeated.

use serde::{Deserialize, Serialize};

use super::mix;
use crate::data::number::Ranks;
use crate::data::table::Word;

/// The room of the top level. Each level below has two thirds of the one above.
const TOP: usize = 1024;
/// Low levels are given more than they need, as sorting a few words at a time is slow.
const LEAST: usize = 128;

#[derive(Clone, Serialize, Deserialize)]
pub struct Kll {
    /// A word at level n stands for 2^n values.
    levels: Vec<Vec<Word>>,
    first_room: usize,
    tosses: u64,
    count: u64,
}

impl Default for Kll {
    fn default() -> Self {
        Self { levels: vec![Vec::new()], first_room: TOP, tosses: 0, count: 0 }
    }
}

impl Kll {
    pub fn count(&self) -> u64 {
        self.count
    }

    #[inline]
    pub fn push(&mut self, word: Word) {
        self.count += 1;
        self.levels[0].push(word);
        if self.levels[0].len() >= self.first_room {
            self.compact();
        }
    }

    /// Adds a word many times over. Nothing is given up until [`Kll::compact`].
    #[inline]
    pub fn add(&mut self, word: Word, mut times: u64) {
        self.count += times;
        while times > 0 {
            let level = times.trailing_zeros() as usize;
            if level >= self.levels.len() {
                self.levels.resize_with(level + 1, Vec::new);
            }
            self.levels[level].push(word);
            times &= times - 1;
        }
    }

    fn room(&self, level: usize) -> usize {
        (level + 1..self.levels.len()).fold(TOP, |room, _| room * 2 / 3).max(LEAST)
    }

    /// Moves every other word of each full level up by one.
    pub fn compact(&mut self) {
        let mut level = 0;
        while level < self.levels.len() {
            if self.levels[level].len() >= self.room(level) {
                self.levels.resize_with(self.levels.len().max(level + 2), Vec::new);
                self.tosses += 1;
                let [full, above, ..] = &mut self.levels[level..] else { unreachable!("there is a level above") };
                // The higher levels are made of sorted runs, which the stable sort merges.
                if level == 0 {
                    full.sort_unstable()
                } else {
                    full.sort()
                }
                let (odd, side) = (full.len() % 2, (mix(self.tosses) & 1) as usize);
                above.extend(full[odd..].as_chunks::<2>().0.iter().map(|pair| pair[side]));
                full.truncate(odd);
            }
            level += 1;
        }
        self.first_room = self.room(0);
    }

    /// For each percentage, the least word that so many of the values do not exceed.
    pub fn percentiles<const N: usize>(&self, percents: [u64; N]) -> Option<[Word; N]> {
        let at = |percent: u64| Ranks(&self.levels).at((percent * self.count).div_ceil(100).max(1));
        (self.count > 0).then(|| percents.map(at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_close_and_room_is_bounded_in_any_order() {
        const COUNT: i64 = 200_000;
        let orders: [fn(i64) -> i64; 3] = [|n| n, |n| COUNT - 1 - n, |n| n * 7919 % COUNT];
        for order in orders {
            let mut sketch = Kll::default();
            (0..COUNT).for_each(|n| sketch.push(order(n)));
            let percents = [1, 25, 50, 75, 99];
            for (percent, word) in percents.into_iter().zip(sketch.percentiles(percents).unwrap()) {
                assert!((word - percent as i64 * COUNT / 100).abs() < COUNT / 200, "{percent}%: {word}");
            }
            assert!(sketch.levels.iter().map(Vec::len).sum::<usize>() < 4 * TOP);
        }
    }
}

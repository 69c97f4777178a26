//! A series of any length in bounded memory: buckets along an axis, which widen and merge as they get too many.
//!
//! Only occupied buckets exist, so a gap or one stray stamp costs no detail. Each width divides the next, so the result
//! is the same in whatever order the points come.

use serde_json::Value;

use crate::data::table::Word;
use crate::data::time::{DAY, HOUR, MINUTE, SECOND};
use crate::report::json::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Wall times.
    Time,
    Row,
}

/// Widths that people read easily, and that hold a whole number of the usual sampling intervals.
#[rustfmt::skip]
const DURATIONS: [Word; 26] = [
    1, 2, 10, 20, 100, 200, 1_000, 2_000, 10_000, 20_000, 100_000, 200_000,
    SECOND, 2 * SECOND, 10 * SECOND, 30 * SECOND, MINUTE, 5 * MINUTE, 10 * MINUTE, 30 * MINUTE,
    HOUR, 2 * HOUR, 4 * HOUR, 12 * HOUR, DAY, 2 * DAY,
];

impl Axis {
    fn wider(self, width: Word) -> Word {
        let listed = DURATIONS.into_iter().find(|&duration| self == Axis::Time && duration > width);
        listed.unwrap_or(2 * width)
    }

    /// A place or a width in the page's unit, which for times is the second.
    pub fn json(self, x: Word) -> Value {
        match self {
            Axis::Time if x % SECOND != 0 => Value::from(x as f64 / SECOND as f64),
            Axis::Time => Value::from(x / SECOND),
            Axis::Row => Value::from(x),
        }
    }
}

/// What a bucket knows of its points.
pub trait Merge: Default {
    fn merge(&mut self, other: &Self);
}

#[derive(Clone)]
pub struct Buckets<T> {
    axis: Axis,
    most: usize,
    width: Word,
    /// By their starts, which are multiples of the width.
    buckets: Vec<(Word, T)>,
}

impl<T: Merge> Buckets<T> {
    /// `most` is at least two, since no width joins the two sides of zero.
    pub fn new(axis: Axis, most: usize) -> Self {
        Self { axis, most: most.max(2), width: 1, buckets: Vec::new() }
    }

    /// The bucket for a point.
    #[inline]
    pub fn at(&mut self, x: Word) -> &mut T {
        let is_in_last = self.buckets.last().is_some_and(|(start, _)| (*start..start + self.width).contains(&x));
        let index = if is_in_last { self.buckets.len() - 1 } else { self.find_or_add(x) };
        &mut self.buckets[index].1
    }

    fn find_or_add(&mut self, x: Word) -> usize {
        loop {
            let start = x - x.rem_euclid(self.width);
            match self.buckets.binary_search_by_key(&start, |(start, _)| *start) {
                Ok(index) => return index,
                Err(index) if self.buckets.len() < self.most => {
                    self.buckets.insert(index, (start, T::default()));
                    return index;
                }
                Err(_) => self.widen(),
            }
        }
    }

    /// Widens the buckets until the whole span, with its gaps, has no more than were allowed. Bars need that.
    pub fn spread_evenly(&mut self) {
        let span = |buckets: &[(Word, T)]| buckets.first().zip(buckets.last()).map_or(0, |(a, b)| b.0 - a.0);
        while span(&self.buckets) / self.width >= self.most as Word {
            self.widen();
        }
    }

    fn widen(&mut self) {
        self.width = self.axis.wider(self.width);
        self.buckets.iter_mut().for_each(|(start, _)| *start -= start.rem_euclid(self.width));
        self.buckets.dedup_by(|(start, bucket), (earlier_start, earlier)| {
            let joins = start == earlier_start;
            if joins {
                earlier.merge(bucket);
            }
            joins
        });
    }

    /// Lowers the count of buckets that is allowed.
    pub fn limit(&mut self, most: usize) {
        self.most = most.clamp(2, self.most);
        while self.buckets.len() > self.most {
            self.widen();
        }
    }

    pub fn width(&self) -> Word {
        self.width
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Word, T)> {
        self.buckets.iter()
    }
}

/// The least and the greatest of some values. Keeping both is why no spike is ever averaged away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    least: f64,
    greatest: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { least: f64::INFINITY, greatest: f64::NEG_INFINITY }
    }
}

impl Extent {
    /// A NaN, which is a null, adds nothing.
    #[inline]
    pub fn add(&mut self, value: f64) {
        *self = Self { least: self.least.min(value), greatest: self.greatest.max(value) };
    }

    /// Two nulls if there was no value.
    pub fn json(self) -> [Value; 2] {
        [self.least, self.greatest].map(number)
    }
}

impl Merge for Extent {
    #[inline]
    fn merge(&mut self, other: &Self) {
        *self = Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::time::{EARLIEST, LATEST};

    fn filled(points: impl Iterator<Item = (Word, f64)>) -> (Word, Vec<(Word, Extent)>) {
        let mut buckets = Buckets::<Extent>::new(Axis::Time, 100);
        points.for_each(|(x, value)| buckets.at(x).add(value));
        (buckets.width, buckets.buckets)
    }

    #[test]
    fn each_width_divides_the_next() {
        assert!(DURATIONS.windows(2).all(|pair| pair[1] % pair[0] == 0));
    }

    #[test]
    fn one_spike_survives_in_any_order() {
        let point = |minute: Word| ((minute - 5_000) * MINUTE, if minute == 7_777 { 99.0 } else { 1.0 });
        let (width, buckets) = filled((0..10_007).map(point));
        assert_eq!((width, buckets.len()), (2 * HOUR, 84));
        let spikes: Vec<_> = buckets.iter().filter(|(_, extent)| extent.greatest == 99.0).collect();
        assert_eq!(spikes, [&(46 * HOUR, Extent { least: 1.0, greatest: 99.0 })]);
        assert_eq!(filled((0..10_007).map(|step| point(step * 7_919 % 10_007))), (width, buckets));
    }

    #[test]
    fn stray_stamps_cost_no_detail() {
        let stamps = (0..98).map(|hour| hour * HOUR).chain([EARLIEST, LATEST]);
        let (width, buckets) = filled(stamps.map(|x| (x, 0.0)));
        assert_eq!((width, buckets.len()), (1, 100));
    }
}

//! Stretches of a series, and the range-based precision and recall of Tatbul et al. (2018).

use std::ops::Range;

/// What a range earns for being found at all, in TSB-AD's setting. The rest is for how much of it is found.
const EXISTENCE: f64 = 0.2;

/// In order, and no two touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranges(Vec<Range<u64>>);

/// A precision and its recall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Balance {
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

impl FromIterator<Range<u64>> for Ranges {
    fn from_iter<I: IntoIterator<Item = Range<u64>>>(ranges: I) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        ranges.sort_unstable_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            last.end = if touches { last.end.max(next.end) } else { last.end };
            touches
        });
        Self(ranges)
    }
}

impl std::ops::Deref for Ranges {
    type Target = [Range<u64>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Ranges {
    pub fn of_places(places: impl IntoIterator<Item = u64>) -> Self {
        places.into_iter().map(|place| place..place.saturating_add(1)).collect()
    }

    pub fn of_labels(labels: impl IntoIterator<Item = bool>) -> Self {
        Self::of_places((0..).zip(labels).filter(|&(_, is_set)| is_set).map(|(place, _)| place))
    }

    /// They must end within `length`.
    pub fn labels(&self, length: usize) -> Vec<bool> {
        let mut labels = vec![false; length];
        self.iter().for_each(|range| labels[range.start as usize..range.end as usize].fill(true));
        labels
    }

    /// Those that share a place with `range`.
    pub fn meeting(&self, range: &Range<u64>) -> &[Range<u64>] {
        let later = &self[self.partition_point(|own| own.end <= range.start)..];
        &later[..later.partition_point(|own| own.start < range.end)]
    }

    pub fn covers(&self, range: &Range<u64>) -> bool {
        matches!(self.meeting(range), [own] if own.start <= range.start && range.end <= own.end)
    }

    /// The mean share of a range that `others` cover, divided by the count of pieces in which they do.
    fn overlap(&self, others: &Self, existence: f64) -> Option<f64> {
        let reward = |range: &Range<u64>| {
            let pieces = others.meeting(range);
            let shared: u64 = pieces.iter().map(|piece| piece.end.min(range.end) - piece.start.max(range.start)).sum();
            let share = shared as f64 / (range.end - range.start) as f64;
            if pieces.is_empty() { 0.0 } else { existence + (1.0 - existence) * share / pieces.len() as f64 }
        };
        (!self.is_empty()).then(|| self.iter().map(reward).sum::<f64>() / self.len() as f64)
    }
}

impl Balance {
    /// It is 0 where one side is 0 and the other undefined, as for a detector that flags nothing.
    pub fn f1(self) -> Option<f64> {
        match (self.precision, self.recall) {
            (Some(0.0), _) | (_, Some(0.0)) => Some(0.0),
            (precision, recall) => Some(2.0 * precision? * recall? / (precision? + recall?)),
        }
    }
}

pub fn range_based(anomalies: &Ranges, flags: &Ranges) -> Balance {
    Balance { precision: flags.overlap(anomalies, 0.0), recall: anomalies.overlap(flags, EXISTENCE) }
}

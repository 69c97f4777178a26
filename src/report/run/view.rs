//! All that the page shows of one key, or of all keys together.

use super::close_up::CloseUps;
use super::sample::Sample;
use super::timeline::Timeline;
use crate::data::table::Word;
use crate::report::buckets::{Axis, Buckets, Merge};
use crate::runtime::Counts;

/// What became of one row of the input.
#[derive(Default)]
pub struct Outcome {
    pub position: Word,
    pub x: Option<Word>,
    pub rows_out: u64,
    /// One for each track.
    pub samples: Vec<Sample>,
    /// Counts of records, each with the slot of its rule.
    pub records: Vec<(Option<usize>, u64)>,
    /// The column of each changed cell.
    pub cells: Vec<usize>,
}

/// A view's part of a track.
pub struct Series {
    pub buckets: Buckets<Sample>,
    pub close_ups: CloseUps,
    pub changes: u64,
}

pub struct View {
    pub rows_in: u64,
    pub rows_out: u64,
    pub records: u64,
    /// Rows that have no place on the axis.
    pub timeless: u64,
    /// For each column, how many of its cells were changed.
    pub changed: Counts,
    pub timeline: Timeline,
    pub series: Vec<Series>,
}

impl View {
    pub fn new(axis: Axis, tracks: usize, buckets: usize, close_ups: usize) -> Self {
        let series =
            |_| Series { buckets: Buckets::new(axis, buckets), close_ups: CloseUps::new(close_ups), changes: 0 };
        Self {
            rows_in: 0,
            rows_out: 0,
            records: 0,
            timeless: 0,
            changed: Counts::default(),
            timeline: Timeline::new(axis),
            series: (0..tracks).map(series).collect(),
        }
    }

    #[inline]
    pub fn add(&mut self, row: &Outcome) {
        self.rows_in += 1;
        self.rows_out += row.rows_out;
        self.timeless += u64::from(row.x.is_none());
        self.timeline.add_row(row.x);
        for &(slot, count) in &row.records {
            self.records += count;
            slot.into_iter().for_each(|slot| self.timeline.add(row.x, slot, count));
        }
        row.cells.iter().for_each(|&column| self.changed.add(column, 1));
        for (series, sample) in self.series.iter_mut().zip(&row.samples) {
            series.changes += sample.changes;
            if let Some(x) = row.x {
                series.buckets.at(x).merge(sample);
                series.close_ups.add(row.position, x, sample);
            }
        }
    }

    pub fn is_hit(&self) -> bool {
        self.records > 0
    }

    pub fn limit(&mut self, buckets: usize) {
        self.series.iter_mut().for_each(|series| series.buckets.limit(buckets));
    }
}

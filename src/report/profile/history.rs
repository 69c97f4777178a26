//! The windows so far. Neighbours merge as they get too many, and each point keeps its worst.

use serde_json::{Value, json};

use super::track::{Aggregate, Track};
use crate::data::text::excerpt;
use crate::jobs::profile::{Quality, Window};
use crate::report::buckets::{Axis, Buckets, Merge};

const MOST_POINTS: usize = 400;
const MOST_KEYS: usize = 16;
const MOST_TRENDS: usize = 64;
const MOST_TREND_POINTS: usize = 100;

#[derive(Clone)]
pub struct History {
    windows: i64,
    points: Buckets<Point>,
    all: Measures,
    keys: Vec<(String, Measures)>,
    has_more_keys: bool,
    trends: Vec<Buckets<Trend>>,
}

impl Default for History {
    fn default() -> Self {
        let points = Buckets::new(Axis::Row, MOST_POINTS);
        let all = Measures::after(&points);
        Self { windows: 0, points, all, keys: Vec::new(), has_more_keys: false, trends: Vec::new() }
    }
}

impl History {
    pub fn add(&mut self, window: &Window) {
        let at = self.windows;
        self.windows += 1;
        // The input's end is no drop in volume.
        let is_whole = !window.partial || at == 0;
        self.all.add(at, aggregates(window.quality.shares(), window.volume, window.gaps, is_whole));
        self.add_keys(at, window, is_whole);
        self.points.at(at).merge(&Point { windows: 1, row: Some(window.first_row), start: window.start.clone() });

        self.trends.resize_with(window.columns.len().min(MOST_TRENDS), || Buckets::new(Axis::Row, MOST_TREND_POINTS));
        for (trend, column) in self.trends.iter_mut().zip(&window.columns) {
            let values = [column.mean, column.completeness, column.accuracy];
            trend.at(at).merge(&Trend(values.map(|value| Aggregate::of(value, window.volume as f64))));
        }
    }

    fn add_keys(&mut self, at: i64, window: &Window, is_whole: bool) {
        // A key that has fallen silent has no scores, and no rows.
        let mut found = [aggregates([None; 6], 0, None, is_whole); MOST_KEYS];
        for key in &window.keys {
            let place = self.keys.iter().position(|(label, _)| *label == key.key).unwrap_or(self.keys.len());
            if place == MOST_KEYS {
                self.has_more_keys = true;
                continue;
            }
            if place == self.keys.len() {
                self.keys.push((key.key.clone(), Measures::after(&self.points)));
            }
            found[place] = aggregates(key.quality.shares(), key.volume, key.gaps, is_whole);
        }
        self.keys.iter_mut().zip(found).for_each(|((_, measures), aggregates)| measures.add(at, aggregates));
    }

    pub fn json(&self) -> Value {
        let key = |(label, measures): &(String, Measures)| json!({ "label": excerpt(label.as_bytes()), "measures": measures.json() });
        let trend = |points: &Buckets<Trend>| {
            let part = |part: usize| points.iter().map(|(_, trend)| trend.0[part].mean()).collect::<Value>();
            json!({ "mean": part(0), "completeness": part(1), "accuracy": part(2) })
        };
        json!({
            "windows": self.windows,
            "points": self.points.iter().map(|(_, point)| json!(point)).collect::<Value>(),
            "all": self.all.json(),
            "keys": self.keys.iter().map(key).collect::<Value>(),
            "hasMoreKeys": self.has_more_keys,
            "trends": self.trends.iter().map(trend).collect::<Value>(),
        })
    }
}

/// The scores, each of which counts by its window's rows, and then the volume and the gaps.
fn aggregates(shares: [Option<f64>; 6], volume: u64, gaps: Option<u64>, is_whole: bool) -> [Aggregate; 8] {
    let [a, b, c, d, e, f] = shares.map(|share| Aggregate::of(share, volume.max(1) as f64));
    let count = |value: Option<u64>| Aggregate::of(value.map(|value| value as f64), 1.0);
    [a, b, c, d, e, f, count(is_whole.then_some(volume)), count(gaps)]
}

#[derive(Clone)]
struct Measures([Track; 8]);

impl Measures {
    fn after(earlier: &Buckets<Point>) -> Self {
        Self(std::array::from_fn(|_| Track::after(earlier)))
    }

    fn add(&mut self, window: i64, aggregates: [Aggregate; 8]) {
        self.0.iter_mut().zip(aggregates).for_each(|(track, aggregate)| track.add(window, aggregate));
    }

    fn json(&self) -> Value {
        let names = Quality::NAMES.into_iter().chain(["volume", "gaps"]);
        names.zip(&self.0).map(|(name, track)| (name, track.json(name == "gaps"))).collect()
    }
}

/// Some windows, and where the first of them begins.
#[derive(Clone, Default, serde::Serialize)]
struct Point {
    windows: u64,
    row: Option<u64>,
    start: Option<String>,
}

impl Merge for Point {
    fn merge(&mut self, later: &Self) {
        self.windows += later.windows;
        self.row = self.row.or(later.row);
        self.start = self.start.take().or_else(|| later.start.clone());
    }
}

/// A column's mean, completeness and accuracy.
#[derive(Clone, Default)]
struct Trend([Aggregate; 3]);

impl Merge for Trend {
    fn merge(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(aggregate, other)| aggregate.merge(other));
    }
}

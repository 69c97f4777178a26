//! The windows so far: of all keys together, of each key, and of each column.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::aggregate::Aggregate;
use super::measure::{self, Blame, Figures, VOLUME};
use super::numbering::{Numbering, Place};
use super::series::Series;
use crate::data::text::excerpt;
use crate::jobs::profile::{KeyFigures, Window, Windowing};
use crate::report::buckets::{Axis, Buckets, Merge};
use crate::report::json::{number, with};

const MOST_POINTS: usize = 1_500;
const MOST_KEYS: usize = 120;
/// For all keys together.
const POINTS_OF_KEYS: usize = 6_000;
const MOST_TRENDS: usize = 64;
const MOST_TREND_POINTS: usize = 100;

#[derive(Clone)]
pub struct History {
    numbering: Numbering,
    windows: u64,
    previous: Option<Previous>,
    /// Whether each window so far has started later than the one before.
    has_risen: bool,
    all: Series,
    keys: Vec<(String, Series)>,
    indexes: HashMap<String, usize>,
    has_more_keys: bool,
    trends: Vec<Buckets<Trend>>,
}

#[derive(Clone, Copy)]
struct Previous {
    place: Place,
    volume: u64,
    is_partial: bool,
}

impl Default for History {
    fn default() -> Self {
        Self::new(&Windowing::default())
    }
}

impl History {
    pub fn new(windowing: &Windowing) -> Self {
        Self {
            numbering: Numbering::new(windowing),
            windows: 0,
            previous: None,
            has_risen: true,
            all: Series::new(MOST_POINTS),
            keys: Vec::new(),
            indexes: HashMap::default(),
            has_more_keys: false,
            trends: Vec::new(),
        }
    }

    pub fn add(&mut self, window: &Window, keys: &[KeyFigures]) {
        let place = self.numbering.place(window);
        let current = Previous { place, volume: window.volume, is_partial: window.partial };
        let previous = self.previous.replace(current);
        self.windows += 1;
        self.has_risen &= place.start > previous.and_then(|previous| previous.place.start);
        if self.numbering.slide.is_some() {
            // The wall clock has run ahead in an outage, and the stream goes on where it fell silent.
            if previous.is_some_and(|previous| previous.volume == 0 && place.number <= previous.place.number) {
                self.end_pass();
            }
            // Time begins anew after a partial window, as with the next station's file.
            let previous = previous.filter(|previous| !previous.is_partial);
            let has_fewer_rows = previous.is_none_or(|previous| window.volume < previous.volume);
            let ends_early = window.partial && window.coverage.ends_early && has_fewer_rows;
            let is_cut_short = ends_early || (previous.is_none() && window.coverage.starts_late);
            self.add_figures(window, keys, place, [is_cut_short; 2]);
            if window.partial {
                self.end_pass();
            }
        } else {
            // Such a window of rows has the end of one station and the start of the next.
            let steps_back = previous.is_some_and(|previous| place.start < previous.place.start);
            let is_cut_short = window.partial && previous.is_some();
            self.add_figures(window, keys, place, [is_cut_short, is_cut_short || steps_back]);
            if steps_back {
                self.end_pass_of_keys();
            }
        }

        self.trends.resize_with(window.columns.len().min(MOST_TRENDS), || Buckets::new(Axis::Row, MOST_TREND_POINTS));
        for (trend, column) in self.trends.iter_mut().zip(&window.columns) {
            let values = [column.mean, column.completeness, column.accuracy];
            trend.at(place.number).merge(&Trend(values.map(|value| Aggregate::of(value, window.volume as f64))));
        }
    }

    fn end_pass(&mut self) {
        self.all.end_pass();
        self.end_pass_of_keys();
    }

    fn end_pass_of_keys(&mut self) {
        self.keys.iter_mut().for_each(|(_, series)| series.end_pass());
    }

    /// `is_cut_short` is said of the window as a whole, and of its keys.
    fn add_figures(&mut self, window: &Window, keys: &[KeyFigures], place: Place, is_cut_short: [bool; 2]) {
        let mut expected = self.keys.iter().filter(|(_, series)| series.is_expected());
        let lone_key = expected.next().filter(|_| expected.next().is_none()).map(|(label, _)| label.as_str());
        self.all.add_silence(place.number, &self.numbering, lone_key);

        let mut present = vec![None; self.keys.len()];
        for key in keys {
            let Some(index) = self.index_of(&key.key) else { continue };
            present.resize(self.keys.len(), None);
            present[index] = Some(key);
        }
        let most_missed = self.most_missed(&present);
        let blame = |measure: usize| {
            let only = keys.first().filter(|_| keys.len() == 1);
            let key = if measure == VOLUME { only } else { measure::worst_key(measure, keys).or(only) };
            let label = most_missed.filter(|_| measure == VOLUME).map(|index| self.keys[index].0.clone());
            Blame {
                key: label.or_else(|| key.map(|key| excerpt(key.key.as_bytes()))),
                cause: key
                    .map_or_else(|| measure::cause(measure, window), |it| measure::cause_at_key(measure, window, it)),
            }
        };
        self.all.add(place, Figures::new(&window.quality, window.volume, window.gaps), is_cut_short[0], blame);

        for ((_, series), key) in self.keys.iter_mut().zip(present) {
            // Without times, a key that stays away may just as well be done.
            let is_silent = key.is_none() && series.is_expected() && place.start.is_some();
            if key.is_some() || is_silent {
                series.add_silence(place.number, &self.numbering, None);
                let blame =
                    |measure| Blame { key: None, cause: key.and_then(|it| measure::cause_at_key(measure, window, it)) };
                series.add(place, key.map_or(Figures::EMPTY, Figures::of_key), is_cut_short[1], blame);
            }
        }
    }

    /// The key that falls furthest short of its usual volume.
    fn most_missed(&self, present: &[Option<&KeyFigures>]) -> Option<usize> {
        let expected = self.keys.iter().zip(present).enumerate().filter(|(_, ((_, series), _))| series.is_expected());
        let shortfalls = expected.map(|(index, ((_, series), key))| {
            (series.usual_volume() - key.map_or(0.0, |key| key.volume as f64), index)
        });
        shortfalls.filter(|(rows, _)| *rows > 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }

    fn index_of(&mut self, key: &str) -> Option<usize> {
        let (known, count) = (self.indexes.get(key).copied(), self.keys.len());
        if known.is_some() || count == MOST_KEYS {
            self.has_more_keys |= known.is_none();
            return known;
        }
        let points = (POINTS_OF_KEYS / (count + 1)).min(MOST_POINTS);
        self.keys.iter_mut().for_each(|(_, series)| series.limit(points));
        self.keys.push((excerpt(key.as_bytes()), Series::new(points)));
        self.indexes.insert(key.to_owned(), count);
        Some(count)
    }

    pub fn json(&self) -> Value {
        let key = |(label, series): &(String, Series)| with(series.json(&self.numbering), [("label", json!(label))]);
        let trend = |points: &Buckets<Trend>| {
            let part = |part: usize| points.iter().map(|(_, it)| it.0[part].mean().map(number)).collect::<Value>();
            json!({ "mean": part(0), "completeness": part(1), "accuracy": part(2) })
        };
        let history = json!({
            "windows": self.windows,
            "axis": if self.numbering.slide.is_some() || self.has_risen { "time" } else { "row" },
            "slide": self.numbering.slide.map(|slide| Axis::Time.json(slide)),
            "hasMoreKeys": self.has_more_keys,
            "trends": self.trends.iter().map(trend).collect::<Value>(),
        });
        with(history, [("all", self.all.json(&self.numbering)), ("keys", self.keys.iter().map(key).collect())])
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

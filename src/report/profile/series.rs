//! The windows of one key, or of all. Neighbours merge into points as they get too many, and each keeps its worst.

use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};

use super::aggregate::Aggregate;
use super::measure::{self, Blame, Figures, MEASURES, VOLUME};
use super::numbering::{Numbering, Place};
use crate::report::buckets::{Axis, Buckets, Merge};
use crate::report::json::{number, with};

const MOST_PASSES: usize = 1_000;

struct Worst {
    badness: f64,
    value: f64,
    place: Place,
    blame: Blame,
}

impl Worst {
    /// It ends early where nothing is to blame.
    fn json(&self) -> Value {
        let mut items = vec![number(self.value)];
        items.extend(self.place.json());
        if self.blame.key.is_some() || self.blame.cause.is_some() {
            items.push(self.blame.key.as_deref().into());
        }
        items.extend(self.blame.cause.iter().flat_map(|(name, others)| [name.as_str().into(), Value::from(*others)]));
        items.into()
    }
}

#[derive(Clone, Default)]
struct Point {
    first: Option<Place>,
    windows: u64,
    means: [Aggregate; MEASURES],
    worst: [Option<Arc<Worst>>; MEASURES],
    /// The volume of windows in which the input begins or ends, which is no drop in volume.
    cut_short: Aggregate,
}

impl Point {
    fn is_worse(&self, measure: usize, badness: f64) -> bool {
        self.worst[measure].as_ref().is_none_or(|worst| badness > worst.badness)
    }
}

impl Merge for Point {
    fn merge(&mut self, later: &Self) {
        self.first = self.first.or(later.first);
        self.windows += later.windows;
        self.cut_short.merge(&later.cut_short);
        for measure in 0..MEASURES {
            self.means[measure].merge(&later.means[measure]);
            if later.worst[measure].as_ref().is_some_and(|worst| self.is_worse(measure, worst.badness)) {
                self.worst[measure].clone_from(&later.worst[measure]);
            }
        }
    }
}

#[derive(Clone)]
pub struct Series {
    points: Buckets<Point>,
    overall: [Aggregate; MEASURES],
    latest: [Option<f64>; MEASURES],
    /// The number of its last window, unless time has begun anew since.
    last: Option<i64>,
    /// For each pass over time, the numbers of the windows whose volume counts, with or without rows.
    spans: Vec<Range<i64>>,
    has_open_span: bool,
}

impl Series {
    pub fn new(points: usize) -> Self {
        let (overall, latest) = Default::default();
        Self {
            points: Buckets::new(Axis::Row, points),
            overall,
            latest,
            last: None,
            spans: vec![],
            has_open_span: false,
        }
    }

    pub fn limit(&mut self, points: usize) {
        self.points.limit(points);
    }

    /// Whether it has had a window since time began anew.
    pub fn is_expected(&self) -> bool {
        self.last.is_some()
    }

    pub fn end_pass(&mut self) {
        (self.last, self.has_open_span) = (None, false);
    }

    pub fn usual_volume(&self) -> f64 {
        self.overall[VOLUME].mean().unwrap_or(0.0)
    }

    /// Adds the windows without rows between its last one and `next`. They may be millions, so only the first and the
    /// last become points, and the spans account for the others.
    pub fn add_silence(&mut self, next: i64, numbering: &Numbering, key: Option<&str>) {
        let Some(last) = self.last else { return };
        let (step, missing) = ((next - last).signum(), (next - last).abs() - 1);
        for number in [last + step, next - step].into_iter().take(missing.clamp(0, 2) as usize) {
            let blame = |_| Blame { key: key.map(str::to_owned), cause: None };
            self.add(numbering.place_of(number), Figures::EMPTY, false, blame);
        }
    }

    /// A score counts by its window's rows. `blame` is asked about each measure in which this is a worst window.
    pub fn add(&mut self, place: Place, mut figures: Figures, is_cut_short: bool, blame: impl Fn(usize) -> Blame) {
        let rows = figures.volume();
        self.last = Some(place.number);
        if !is_cut_short {
            self.extend_span(place.number);
        }
        let point = self.points.at(place.number);
        point.first.get_or_insert(place);
        point.windows += 1;
        if is_cut_short {
            point.cut_short.merge(&Aggregate::of(figures.0[VOLUME].take(), 1.0));
        }
        for (measure, value) in figures.0.into_iter().enumerate().filter_map(|(at, value)| Some((at, value?))) {
            let aggregate = Aggregate::of(Some(value), if measure < VOLUME { rows.max(1.0) } else { 1.0 });
            point.means[measure].merge(&aggregate);
            self.overall[measure].merge(&aggregate);
            self.latest[measure] = Some(value);
            if let Some(badness) = measure::badness(measure, value).filter(|&it| point.is_worse(measure, it)) {
                point.worst[measure] = Some(Arc::new(Worst { badness, value, place, blame: blame(measure) }));
            }
        }
    }

    fn extend_span(&mut self, number: i64) {
        let has_room = self.spans.len() < MOST_PASSES;
        match self.spans.last_mut() {
            Some(span) if self.has_open_span => *span = span.start.min(number)..span.end.max(number + 1),
            _ if has_room => {
                self.spans.push(number..number + 1);
                self.has_open_span = true;
            }
            _ => {}
        }
    }

    /// How many windows with these numbers have no rows, and were not added either.
    fn skipped(&self, numbers: Range<i64>, volume: &Aggregate) -> f64 {
        let within = |span: &Range<i64>| (span.end.min(numbers.end) - span.start.max(numbers.start)).max(0) as f64;
        (self.spans.iter().map(within).sum::<f64>() - volume.weight).max(0.0)
    }

    pub fn json(&self, numbering: &Numbering) -> Value {
        let width = self.points.width();
        let skipped =
            self.points.iter().map(|(start, point)| self.skipped(*start..start + width, &point.means[VOLUME]));
        let skipped: Vec<f64> = skipped.collect();
        let points = || self.points.iter().map(|(_, point)| point).zip(&skipped);
        let known = |value: Option<f64>| value.map_or(Value::Null, number);
        let track = |measure: usize| {
            let mean = |mut aggregate: Aggregate, skipped: f64| {
                aggregate.merge(&Aggregate::of((measure == VOLUME).then_some(0.0), skipped));
                known(aggregate.mean())
            };
            let overall = mean(self.overall[measure], self.skipped(i64::MIN..i64::MAX, &self.overall[VOLUME]));
            let means = points().map(|(point, &skipped)| mean(point.means[measure], skipped));
            let worst = points().map(|(point, _)| point.worst[measure].as_ref().map_or(Value::Null, |it| it.json()));
            let figures = json!({ "overall": overall, "latest": known(self.latest[measure]) });
            (measure::name(measure), with(figures, [("mean", means.collect()), ("worst", worst.collect())]))
        };
        let place = |((start, point), skipped): (&(i64, Point), &f64)| {
            let first = point.first.unwrap_or_default();
            let [start, row] = Place { start: numbering.place_of(*start).start.or(first.start), ..first }.json();
            json!([start, row, point.windows + *skipped as u64])
        };
        with(
            json!({ "width": width }),
            [
                ("points", self.points.iter().zip(&skipped).map(place).collect()),
                ("cutShort", points().map(|(point, _)| known(point.cut_short.mean())).collect()),
                ("measures", (0..MEASURES).map(track).collect()),
            ],
        )
    }
}

//! One figure over any number of windows.

use serde_json::{Value, json};

use crate::report::buckets::{Buckets, Merge};
use crate::report::json::number;

/// Some windows' values of a figure.
#[derive(Clone, Copy, Default)]
pub struct Aggregate {
    weight: f64,
    mean: f64,
    least: f64,
    greatest: f64,
}

impl Aggregate {
    pub fn of(value: Option<f64>, weight: f64) -> Self {
        value.map_or_else(Self::default, |value| Self { weight, mean: value, least: value, greatest: value })
    }

    pub fn mean(&self) -> Value {
        self.known(self.mean)
    }

    fn known(&self, value: f64) -> Value {
        if self.weight > 0.0 { number(value) } else { Value::Null }
    }
}

impl Merge for Aggregate {
    fn merge(&mut self, other: &Self) {
        if self.weight == 0.0 {
            *self = *other;
        } else if other.weight > 0.0 {
            self.weight += other.weight;
            (self.least, self.greatest) = (self.least.min(other.least), self.greatest.max(other.greatest));
            let share = other.weight / self.weight;
            // Rounding must not make a mean of perfect scores imperfect.
            self.mean = (self.mean * (1.0 - share) + other.mean * share).clamp(self.least, self.greatest);
        }
    }
}

#[derive(Clone)]
pub struct Track {
    points: Buckets<Aggregate>,
    overall: Aggregate,
    latest: Aggregate,
}

impl Track {
    /// It has no value in the windows that came before it.
    pub fn after(earlier: &Buckets<impl Merge>) -> Self {
        Self { points: earlier.emptied(), overall: Aggregate::default(), latest: Aggregate::default() }
    }

    pub fn add(&mut self, window: i64, aggregate: Aggregate) {
        self.points.at(window).merge(&aggregate);
        self.overall.merge(&aggregate);
        if aggregate.weight > 0.0 {
            self.latest = aggregate;
        }
    }

    pub fn json(&self, is_more_worse: bool) -> Value {
        let aggregates = || self.points.iter().map(|(_, aggregate)| aggregate);
        let worst = aggregates()
            .map(|aggregate| aggregate.known(if is_more_worse { aggregate.greatest } else { aggregate.least }));
        json!({
            "overall": self.overall.mean(),
            "latest": self.latest.mean(),
            "mean": aggregates().map(Aggregate::mean).collect::<Value>(),
            "worst": worst.filter(|_| self.points.width() > 1).collect::<Value>(),
        })
    }
}

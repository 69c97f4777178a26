//! The weighted mean of a figure over some windows.

use crate::report::buckets::Merge;

#[derive(Clone, Copy, Default)]
pub struct Aggregate {
    pub weight: f64,
    mean: f64,
}

impl Aggregate {
    pub fn of(value: Option<f64>, weight: f64) -> Self {
        value.map_or_else(Self::default, |mean| Self { weight, mean })
    }

    pub fn mean(&self) -> Option<f64> {
        (self.weight > 0.0).then_some(self.mean)
    }
}

impl Merge for Aggregate {
    fn merge(&mut self, other: &Self) {
        if self.weight == 0.0 {
            *self = *other;
        } else if other.weight > 0.0 {
            self.weight += other.weight;
            let (share, [a, b]) = (other.weight / self.weight, [self.mean, other.mean]);
            // Rounding must not make a mean of perfect scores imperfect.
            self.mean = (a * (1.0 - share) + b * share).clamp(a.min(b), a.max(b));
        }
    }
}

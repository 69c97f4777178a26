//! A mean and a deviation by Welford's method, for numbers of any size.

use serde::{Deserialize, Serialize};

use super::band::Band;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Running {
    count: f64,
    /// A power of two that brings the largest value near 1, so that squares neither overflow nor vanish.
    scale: f64,
    mean: f64,
    squares: f64,
}

impl Default for Running {
    fn default() -> Self {
        Self { count: 0.0, scale: 1.0 / f64::MIN_POSITIVE, mean: 0.0, squares: 0.0 }
    }
}

impl Running {
    pub fn of(column: &[f64]) -> Self {
        let mut running = Self::default();
        column.iter().filter(|value| !value.is_nan()).for_each(|&value| running.add(value));
        running
    }

    #[inline(always)]
    pub fn add(&mut self, value: f64) {
        if (value * self.scale).abs() >= 4.0 {
            let scale = libm::scalbn(1.0, 1 - libm::ilogb(value));
            let shrink = scale / self.scale;
            (self.scale, self.mean, self.squares) = (scale, self.mean * shrink, self.squares * shrink * shrink);
        }
        let value = value * self.scale;
        let step = value - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
    }

    pub fn count(&self) -> f64 {
        self.count
    }

    pub fn varies(&self) -> bool {
        self.squares > 0.0
    }

    /// The value itself, or the mean in place of a null. That is 0 before the first value.
    pub fn filled(&self, value: f64) -> f64 {
        if value.is_nan() { self.mean / self.scale } else { value }
    }

    /// One sample standard deviation around the mean.
    #[inline(always)]
    pub fn band(&self) -> Option<Band> {
        (self.count > 1.0).then(|| Band::around(self.mean, (self.squares / (self.count - 1.0)).sqrt(), self.scale))
    }

    /// A distance in the units of [`Running::standardised`].
    pub fn standardised_step(&self, step: f64, known: usize) -> f64 {
        step * self.scale / self.deviation(known)
    }

    fn deviation(&self, rows: usize) -> f64 {
        (self.squares / rows as f64).sqrt()
    }

    /// A column, filled, so that the `known` rows that it was made of have a mean of 0 and a deviation of 1.
    pub fn standardised(&self, column: &[f64], known: usize) -> Vec<f64> {
        let deviation = self.deviation(known);
        let standard = |value: &f64| if value.is_nan() { 0.0 } else { (value * self.scale - self.mean) / deviation };
        column.iter().map(standard).collect()
    }
}

/// The columns that can tell the first `known` rows apart, each as `prepared` makes it.
pub fn varying<T>(window: &[&[f64]], known: usize, prepared: impl Fn(&Running, &[f64]) -> T) -> Vec<T> {
    let columns = window.iter().map(|column| (Running::of(&column[..known]), column));
    columns.filter(|(running, _)| running.varies()).map(|(running, column)| prepared(&running, column)).collect()
}

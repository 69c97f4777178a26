//! MAE and RMSE, from sums that add up.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Errors {
    pub count: u64,
    absolute: f64,
    pub squared: f64,
}

impl Errors {
    pub fn add(&mut self, error: f64) {
        self.merge(Self { count: 1, absolute: error.abs(), squared: error * error });
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.absolute += other.absolute;
        self.squared += other.squared;
    }

    pub fn mae(self) -> Option<f64> {
        Some(self.absolute / self.count as f64).filter(|mae| mae.is_finite())
    }

    pub fn rmse(self) -> Option<f64> {
        Some((self.squared / self.count as f64).sqrt()).filter(|rmse| rmse.is_finite())
    }
}

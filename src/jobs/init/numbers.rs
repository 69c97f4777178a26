//! A column's numbers: their digits, their spread, and the ones that stand for none.

use crate::data::table::Spelled;

/// What loggers and weather services write for a missing value.
const SENTINELS: [f64; 23] = [
    -99.0, -99.9, -99.99, -127.0, -200.0, -999.0, -999.9, -999.99, -6999.0, -7999.0, -9999.0, -9999.9, -32768.0,
    -99999.0, 999.0, 999.9, 6999.0, 7999.0, 9999.0, 9999.9, 32767.0, 65535.0, 99999.0,
];

#[derive(Default)]
pub struct Numbers {
    pub count: u64,
    pub has_codes: bool,
    pub has_exponents: bool,
    /// The most that any has.
    pub decimals: usize,
    /// The fewest that any has, but for those that could be sentinels.
    least_decimals: Option<usize>,
    /// Whether one with `decimals` ends in another digit than zero.
    uses_last_place: bool,
    /// Whether one was less than the one before, which a counter never is.
    pub has_fallen: bool,
    last: f64,
    /// The values that could be sentinels, and how often each came. They are left out of `spread`.
    pub suspects: Vec<(f64, u64)>,
    spread: Spread,
}

#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub count: u64,
    pub least: f64,
    pub greatest: f64,
    mean: f64,
    squares: f64,
}

impl Numbers {
    /// Gives the cell's value, or nothing if it is no number with this decimal mark.
    pub fn add(&mut self, cell: &[u8], mark: u8) -> Option<f64> {
        let Spelled { value, decimals, is_code } = Spelled::read(cell, mark)?;
        self.has_fallen |= self.count > 0 && value < self.last;
        (self.count, self.last) = (self.count + 1, value);
        self.has_codes |= is_code;
        self.has_exponents |= decimals.is_none();
        let decimals = decimals.unwrap_or(0);
        self.uses_last_place &= decimals <= self.decimals;
        self.decimals = self.decimals.max(decimals);
        self.uses_last_place |= decimals == self.decimals && !cell.ends_with(b"0");
        if !SENTINELS.contains(&value) {
            self.least_decimals = Some(self.least_decimals.map_or(decimals, |least| least.min(decimals)));
            self.spread.add(value, 1);
        } else if let Some((_, count)) = self.suspects.iter_mut().find(|(suspect, _)| *suspect == value) {
            *count += 1;
        } else {
            self.suspects.push((value, 1));
        }
        Some(value)
    }

    /// The decimals that all of them are written with, if those are their resolution too.
    pub fn fixed_decimals(&self) -> Option<usize> {
        self.least_decimals.filter(|&least| least == self.decimals && self.uses_last_place && !self.has_exponents)
    }

    /// Whether a suspect lies too far from the other values to be one of them.
    pub fn stands_apart(&self, (value, count): (f64, u64)) -> bool {
        let Spread { least, greatest, .. } = self.spread;
        if self.piles_up((value, count)) {
            true
        } else if value < 0.0 {
            least >= 0.0 || value < (least - (greatest - least) / 2.0).min(1.5 * least)
        } else {
            self.spread.count > 0 && count > 1 && value > (2.0 * greatest - least).max(1.5 * greatest)
        }
    }

    /// A failing probe may run all the way up to its logger's limit. No gap is left then, but the limit comes again
    /// and again, beyond all other values and far from their bulk.
    fn piles_up(&self, (value, count): (f64, u64)) -> bool {
        let Spread { least, greatest, mean, .. } = self.spread;
        let is_outermost = self.spread.count > count && !(least..=greatest).contains(&value);
        is_outermost && count >= 5 && value.abs() > 1000.0 && (value - mean).abs() > 8.0 * self.spread.deviation()
    }

    /// Of all values but the given ones.
    pub fn spread_without(&self, nulls: &[f64]) -> Spread {
        let mut spread = self.spread;
        self.suspects.iter().filter(|(value, _)| !nulls.contains(value)).for_each(|&(value, n)| spread.add(value, n));
        spread
    }
}

impl Spread {
    fn add(&mut self, value: f64, times: u64) {
        (self.least, self.greatest) =
            if self.count == 0 { (value, value) } else { (self.least.min(value), self.greatest.max(value)) };
        self.count += times;
        let distance = value - self.mean;
        self.mean += distance * (times as f64 / self.count as f64);
        self.squares += times as f64 * distance * (value - self.mean);
    }

    pub fn deviation(&self) -> f64 {
        (self.squares / self.count.max(1) as f64).sqrt()
    }
}

//! The plainest error that changes numbers by given amounts, each cell by itself.

use super::fit::Distribution;
use super::literal::{number, significant};
use super::stats::{mean, rms};

/// Whether about as many go up as down: 60 to 40 at most, or what so few of them cannot tell from even.
pub fn is_balanced(amounts: &[f64]) -> bool {
    let excess: f64 = amounts.iter().filter(|&&amount| amount != 0.0).map(|amount| amount.signum()).sum();
    excess.abs()
        <= (2.5 * (amounts.len() as f64).sqrt()).max(0.2 * amounts.len() as f64).min(amounts.len() as f64 - 1.0)
}

/// The mean size of a normal variable is 0.8 of its deviation. A heavy tail lowers that, and a gap at zero raises it.
pub fn is_normal(amounts: &[f64]) -> bool {
    let ratio = mean(&amounts.iter().map(|amount| amount.abs()).collect::<Vec<_>>()) / rms(amounts.iter().copied());
    amounts.len() >= 20 && is_balanced(amounts) && (0.72..0.86).contains(&ratio)
}

pub fn noise(sigma: f64) -> String {
    format!("noise({})", number(significant(sigma, 2)))
}

pub fn jump(amounts: &[f64]) -> String {
    if is_balanced(amounts) {
        format!("spike({})", Distribution::of_estimates(amounts.iter().map(|amount| amount.abs())).source(number))
    } else {
        format!("offset({})", Distribution::signed(amounts, Distribution::of))
    }
}

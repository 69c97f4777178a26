//! The plainest shape that fits one long piece of changes.

use super::pieces::Change;
use crate::jobs::learn::literal::simplest;
use crate::jobs::learn::stats::{autocorrelation, deviation, line, mean, median, rms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// From nothing, by `size` on each row.
    Drift,
    /// The same from `start`.
    Ramp,
    Walk,
    Offset,
    Noise,
    Scale,
    /// By readings that have nothing to do with the clean ones.
    Replaced,
    Constant,
}

pub struct Shape {
    pub kind: Kind,
    pub size: f64,
    pub start: f64,
    /// The deviation of the white noise on top of it.
    pub sigma: f64,
    /// How many rows before its first change it began, while rounding still hid it.
    pub lead: usize,
    pub changes: Vec<Change>,
}

impl Shape {
    pub fn new(kind: Kind, size: f64, changes: Vec<Change>) -> Self {
        Self { kind, size, start: 0.0, sigma: 0.0, lead: 0, changes }
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        self.changes[0].row - self.lead..self.changes[self.changes.len() - 1].row + 1
    }

    /// `spread` is the deviation of the clean column, and `room` the count of sound rows before the piece.
    pub fn of(changes: Vec<Change>, spread: f64, room: usize) -> Self {
        let column = |part: fn(&Change) -> f64| changes.iter().map(part).collect::<Vec<_>>();
        let (amounts, dirty, count) = (column(|it| it.amount), column(|it| it.dirty), changes.len() as f64);
        let elapsed: Vec<f64> = changes.iter().map(|it| (it.row - changes[0].row) as f64).collect();
        let (level, (start, slope)) = (mean(&amounts), line(&elapsed, &amounts));
        let sum = |term: fn(&Change) -> f64| changes.iter().map(term).sum::<f64>();
        let factor = sum(|it| it.clean * it.dirty) / sum(|it| it.clean * it.clean);
        let off_line: Vec<f64> = amounts.iter().zip(&elapsed).map(|(amount, at)| amount - start - slope * at).collect();
        let (by_level, by_line) = (deviation(&amounts), deviation(&off_line));
        let by_factor = rms(changes.iter().map(|it| it.dirty - factor * it.clean));
        let rounding = median(column(|it| it.tolerance));

        let is_white = autocorrelation(&off_line) < 0.3 + 1.0 / count.sqrt();
        let sigma = if is_white && by_line > 1.5 * rounding { by_line } else { 0.0 };
        // Of white noise, an estimate must exceed its own error. What is smooth has no such measure.
        let is_centred = level.abs() < by_level * (0.2 + 3.5 / count.sqrt());
        let rise = slope * elapsed[elapsed.len() - 1];
        let rises = by_line < 0.8 * by_level
            && rise.abs() > rounding
            && (sigma == 0.0 || rise.abs() > 14.0 * sigma / count.sqrt());
        let steps: Vec<f64> = amounts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let stride = rms(steps.iter().copied());
        let wanders = !is_white && autocorrelation(&steps).abs() < 0.2 + 1.0 / count.sqrt() && by_line > 3.0 * rounding;

        let is_unrelated = deviation(&dirty) < 0.5 * by_line || (by_line > 2.0 * spread && !(is_white && is_centred));

        let shape = |kind, size| Self::new(kind, size, changes.clone());
        if by_level <= rounding {
            shape(Kind::Offset, simplest(level, rounding / 2.0))
        } else if by_factor <= rounding || by_factor < 0.5 * by_line {
            let reach = rounding.max(by_factor) / rms(changes.iter().map(|it| it.clean));
            shape(Kind::Scale, simplest(factor, reach / 2.0))
        } else if is_unrelated && (is_centred || autocorrelation(&dirty) < 0.6) {
            shape(Kind::Replaced, rms(amounts.iter().copied()))
        } else if wanders && amounts[0].abs() < 4.0 * stride && rise.abs() < 4.0 * stride * count.sqrt() {
            shape(Kind::Walk, stride)
        } else if rises && start * slope < 0.0 && start.abs() > 0.25 * rise.abs() + 3.0 * sigma {
            Self { start, sigma, ..shape(Kind::Ramp, slope) }
        } else if rises && start.abs() <= 0.25 * rise.abs() + 3.0 * sigma + 3.0 * rounding {
            let lead = (start / slope).clamp(0.0, (2.0 * rounding / slope.abs() + 1.0).min(room as f64)).round();
            let since: Vec<f64> = elapsed.iter().map(|at| at + lead).collect();
            let slope = since.iter().zip(&amounts).map(|(at, amount)| at * amount).sum::<f64>()
                / since.iter().map(|at| at * at).sum::<f64>();
            Self { lead: lead as usize, sigma, ..shape(Kind::Drift, slope) }
        } else if rises && rise.abs() > 0.5 * start.abs() {
            Self { start, sigma, ..shape(Kind::Ramp, slope) }
        } else if is_centred {
            shape(Kind::Noise, rms(amounts.iter().copied()))
        } else {
            Self { sigma, ..shape(Kind::Offset, level) }
        }
    }
}

//! Cuts the changes of a column of numbers into pieces that have one cause each.
//!
//! A fault begins and ends with a jump in the difference between dirty and clean. A few rows between two jumps, after
//! which the difference goes on as before, are a second fault on top of the first.

use std::ops::Range;

use super::Pair;
use crate::data::number;
use crate::data::role::resolution;
use crate::jobs::learn::input::Layout;
use crate::jobs::learn::stats::{deviation, median, rms, sorted, thinned};

/// A shorter piece fits any shape, so its changes are judged one by one.
pub const SHORTEST: usize = 5;
/// A jump is so many times the usual step of the difference, within so many rows on either side.
const JUMP: (f64, usize) = (8.0, 12);
/// Inside another fault, so many equal readings are taken for no accident.
const SURE_PLATEAU: usize = 8;

#[derive(Clone, Copy)]
pub struct Change {
    pub row: usize,
    pub clean: f64,
    pub dirty: f64,
    /// The dirty value of the row before, or NaN.
    pub previous: f64,
    /// The difference, less that of a fault underneath.
    pub amount: f64,
    /// How much rounding may have moved the dirty value.
    pub tolerance: f64,
}

#[derive(Default)]
pub struct Pieces {
    /// The last decimal place of the dirty values; 0 if they are not rounded.
    pub step: f64,
    /// The deviation of the clean values.
    pub spread: f64,
    /// These repeat the value before them.
    pub frozen: Vec<Vec<Change>>,
    /// These have one value of their own.
    pub constant: Vec<Vec<Change>>,
    pub long: Vec<Vec<Change>>,
    pub loose: Vec<Change>,
}

impl Pieces {
    pub(super) fn of(pair: &Pair<'_>, layout: &Layout) -> Self {
        let grid = resolution(thinned(&pair.dirty.values, 20_000).copied());
        let place = (0..=9).map(|digits| libm::exp10(-f64::from(digits))).find(|place| is_multiple(grid, *place));
        let spread = deviation(&sorted(thinned(&pair.clean.values, 20_000).copied()));
        let mut pieces = Self { step: place.filter(|_| grid > 0.0).unwrap_or(0.0), spread, ..Self::default() };
        for series in &layout.series {
            let mut previous = f64::NAN;
            let rows = series.rows.clone().filter(|&row| !pair.settled.has(row));
            let change = |row: usize| {
                let (clean, dirty) = (pair.clean.values[row], pair.dirty.values[row]);
                // What is left of a 32-bit float is no change.
                let is_same = (dirty - clean).abs() <= (1e-7 * clean.abs()).min(0.4);
                let (amount, tolerance) = if is_same {
                    (0.0, pieces.step / 2.0)
                } else {
                    (number::without_residue(dirty - clean, clean), pieces.tolerance(dirty))
                };
                Change { row, clean, dirty, previous: std::mem::replace(&mut previous, dirty), amount, tolerance }
            };
            let changes: Vec<Change> = rows.map(change).collect();
            let rest = pieces.take_plateaus(&changes);
            pieces.runs(&rest).into_iter().for_each(|run| pieces.cut(&rest[run]));
        }
        pieces
    }

    fn tolerance(&self, dirty: f64) -> f64 {
        let places = std::iter::successors(Some(self.step), |place| Some(place / 10.0)).take(6);
        let place = places.filter(|&place| place > 0.0).find(|&place| is_multiple(dirty, place));
        place.map_or(1e-7 * dirty.abs(), |place| 0.501 * place)
    }

    /// Takes out the runs of one dirty value under which the clean one moves, and gives the other rows.
    fn take_plateaus(&mut self, changes: &[Change]) -> Vec<Change> {
        let (mut rest, mut start) = (Vec::new(), 0);
        for run in changes.chunk_by(|a, b| a.dirty == b.dirty) {
            let (before, after) = (usize::checked_sub(start, 1).map(|at| changes[at]), changes.get(start + run.len()));
            start += run.len();
            let first = run.iter().position(|change| change.amount != 0.0).unwrap_or(run.len());
            let wrong = &run[first..];
            // A value that is scaled down and rounded has plateaus too, but moves on by one step.
            let is_edge = |next: Option<&Change>| {
                next.is_none_or(|it| it.amount == 0.0 || (it.dirty - run[0].dirty).abs() > 1.5 * self.step)
            };
            let is_sound = |next: Option<&Change>| next.is_none_or(|it| it.amount == 0.0);
            let is_plateau = wrong.len() >= 2
                && wrong.iter().any(|change| change.clean != run[0].clean)
                && match run.len() {
                    SURE_PLATEAU.. => (first > 0 || is_edge(before.as_ref())) && is_edge(after),
                    _ => run.len() >= 3 && (first > 0 || is_sound(before.as_ref())) && is_sound(after),
                };
            // Under another fault, the value that froze was no clean one, and it follows on from those before it.
            let follows_on = || {
                let earlier = &changes[(start - run.len()).saturating_sub(JUMP.1)..start - run.len()];
                !is_sound(before.as_ref())
                    && run[0].amount.abs() <= self.spread.min(3.0 * rms(earlier.iter().map(|it| it.amount)))
            };
            if !is_plateau {
                rest.extend(run);
            } else if first > 0 || follows_on() {
                rest.extend(&run[..first.max(1)]);
                self.frozen.push(run[first.max(1)..].to_vec());
            } else {
                self.constant.push(run.to_vec());
            }
        }
        rest
    }

    /// The stretches of changed rows, with the holes in them that rounding explains.
    fn runs(&self, changes: &[Change]) -> Vec<Range<usize>> {
        // If small changes are mostly followed by none, they strike single rows and their holes are real.
        let small =
            || changes.windows(2).filter(|pair| pair[0].amount != 0.0 && pair[0].amount.abs() <= 30.0 * self.step);
        let holes = small().filter(|pair| pair[1].amount == 0.0).count() as f64 / small().count() as f64;
        let has_holes = holes <= 1.3 * self.chance_of_nothing(small().map(|pair| &pair[0])) + 0.2;
        let (mut runs, mut start): (Vec<Range<usize>>, _) = (Vec::new(), 0);
        for same in changes.chunk_by(|a, b| (a.amount == 0.0) == (b.amount == 0.0)) {
            let run = start..start + same.len();
            start = run.end;
            match runs.last_mut() {
                _ if same[0].amount == 0.0 => {}
                Some(last) if has_holes && self.is_rounded_away(changes, last.end..run.start) => last.end = run.end,
                _ => runs.push(run),
            }
        }
        runs
    }

    /// That of normal noise as large as these changes to be rounded away.
    fn chance_of_nothing<'a>(&self, changes: impl Iterator<Item = &'a Change>) -> f64 {
        let sizes = changes.map(|change| change.amount.abs()).filter(|&size| size != 0.0);
        (0.3 * self.step / median(sizes)).min(0.5)
    }

    fn is_rounded_away(&self, changes: &[Change], hole: Range<usize>) -> bool {
        let around = &changes[hole.start.saturating_sub(JUMP.1)..changes.len().min(hole.end + JUMP.1)];
        let chance = || self.chance_of_nothing(around.iter());
        // An exact offset has no holes, unless it is as small as the rounding.
        let varies = || around.iter().any(|it| it.amount != 0.0 && it.amount != changes[hole.end].amount);
        hole.len() <= JUMP.1 && chance().powi(hole.len() as i32) > 1e-3 && (varies() || chance() > 0.1)
    }

    fn cut(&mut self, run: &[Change]) {
        let is_jump = |a: &Change, b: &Change, at: usize| {
            let (size, slack) = ((b.amount - a.amount).abs(), a.tolerance + b.tolerance);
            let is_one_factor =
                (a.dirty * b.clean - b.dirty * a.clean).abs() <= slack * a.clean.abs().max(b.clean.abs());
            let around = run[at.saturating_sub(JUMP.1)..run.len().min(at + JUMP.1)].windows(2);
            size > 3.0 * slack
                && size > 0.2 * a.amount.abs().max(b.amount.abs())
                && !is_one_factor
                && size > JUMP.0 * median(around.map(|pair| (pair[1].amount - pair[0].amount).abs()))
        };
        let cuts = (1..run.len()).filter(|&at| run.len() >= SHORTEST && is_jump(&run[at - 1], &run[at], at));
        let borders: Vec<usize> = [0].into_iter().chain(cuts).chain([run.len()]).collect();
        let (mut pieces, mut on_top): (Vec<Vec<Change>>, Vec<Change>) = (Vec::new(), Vec::new());
        for part in borders.windows(2).map(|pair| pair[0]..pair[1]) {
            let resumes = |last: &Vec<Change>| {
                !on_top.is_empty() && !is_jump(&last[last.len() - 1], &run[part.start], part.start)
            };
            if let Some(last) = pieces.last_mut().filter(|last| resumes(last)) {
                let underneath = median(last.iter().rev().take(JUMP.1).map(|change| change.amount));
                self.loose.extend(on_top.drain(..).map(|it| Change { amount: it.amount - underneath, ..it }));
                last.extend(&run[part]);
            } else if part.len() < SHORTEST && on_top.len() < SHORTEST && !pieces.is_empty() {
                on_top.extend(&run[part]);
            } else {
                self.loose.append(&mut on_top);
                pieces.push(run[part].to_vec());
            }
        }
        let (long, short): (Vec<_>, Vec<_>) = pieces.into_iter().partition(|piece| piece.len() >= SHORTEST);
        self.long.extend(long);
        self.loose.extend(short.into_iter().flatten().chain(on_top).filter(|change| change.amount != 0.0));
    }
}

fn is_multiple(value: f64, place: f64) -> bool {
    (value / place - (value / place).round()).abs() < 1e-4
}

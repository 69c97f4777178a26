//! Runs of one value that are too long for the way in which their column repeats itself.
//!
//! A run's surprise is that of so many repeats in a row, at the highest chance of a repeat that the column, the value
//! or the rows around it show. Real plateaus are longer than such a chance makes them, so a column must first have runs
//! that stand out at half their surprise.

use std::ops::Range;

use hashbrown::HashMap;

use crate::jobs::learn::finding::{FEWEST_CASES, is_enough};
use crate::jobs::learn::input::Layout;
use crate::jobs::learn::mask::Mask;
use crate::jobs::learn::stats::{median, quantile, sorted, tally};

/// The rows on either side that tell how calm the series is.
const AROUND: usize = 24;
/// The share of the runs that may be taken for stuck by chance.
const FALSE_DISCOVERIES: f64 = 0.02;

/// The rows that repeat a stuck value.
pub fn find(values: &[f64], layout: &Layout) -> Mask {
    let repeats = &Mask::by(values.len(), |row| row > 0 && values[row] == values[row - 1]) - &layout.firsts;
    let runs = repeats.runs(&layout.firsts);
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    let changes = known().count() - repeats.count();
    let usual = (runs.len() as f64 + 1.0) / (changes as f64 + 2.0);
    let (least, greatest) = (known().fold(f64::MAX, f64::min), known().fold(f64::MIN, f64::max));

    let mut by_value: HashMap<u64, [f64; 2]> = runs.iter().map(|run| (values[run.start].to_bits(), [0.0; 2])).collect();
    for (row, value) in values.iter().enumerate() {
        by_value.get_mut(&value.to_bits()).into_iter().for_each(|counts| counts[usize::from(repeats.has(row))] += 1.0);
    }
    let surprise = |run: &Range<usize>| {
        let (value, length) = (values[run.start], run.len() as f64);
        let smoothed = |repeats: f64, rows: f64| (repeats + 4.0 * usual) / (rows + 4.0);
        let [firsts, again] = by_value[&value.to_bits()];
        // Another long run of a value with few says little, and many say that it is a place of rest.
        let elsewhere = (again - length).min((firsts - 1.0).powi(2) / 4.0);
        let around = (run.start.saturating_sub(AROUND)..run.start).chain(run.end..values.len().min(run.end + AROUND));
        let near = around.clone().filter(|&row| repeats.has(row) && !repeats.has(row - 1)).count() as f64;
        let moving = around.filter(|&row| !repeats.has(row) && !values[row].is_nan()).count() as f64;
        let chance = usual.max(smoothed(elsewhere, elsewhere + firsts - 1.0)).max(smoothed(near, moving));
        // A sensor at the end of its range is saturated, and an amount that is nil stays so.
        if value == least || value == greatest || value == 0.0 { 0.0 } else { -length * libm::log(chance.min(1.0)) }
    };
    let mut ranked: Vec<(f64, Range<usize>)> = runs.iter().map(|run| (surprise(run), run.clone())).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A value at which the longest runs keep coming is a floor, such as a limit of detection, or a setting.
    let longest: Vec<u64> =
        ranked.iter().take(100).filter(|it| it.0 > 10.0).map(|(_, run)| values[run.start].to_bits()).collect();
    let floors = tally(&longest).into_iter().filter(|&(value, count)| {
        let share = count as f64 / longest.len() as f64;
        count >= FEWEST_CASES && share >= (3.0 * by_value[value][0] / changes as f64).max(0.1)
    });
    let floors: Vec<u64> = floors.map(|(&value, _)| value).collect();
    ranked.retain(|(_, run)| !floors.contains(&values[run.start].to_bits()));
    // As Benjamini and Hochberg choose them.
    let discovered = |weight: f64| {
        let is_clear =
            |rank: usize| weight * ranked[rank].0 > libm::log(changes as f64 / (FALSE_DISCOVERIES * (rank + 1) as f64));
        &ranked[..(0..ranked.len()).rfind(|&rank| is_clear(rank)).map_or(0, |rank| rank + 1)]
    };
    let sure = discovered(0.5);
    // The truth moves on under a stuck value, which so ends with a jump. A calm series leaves its plateau gently.
    let step =
        |row: usize| values.get(row).filter(|_| !layout.firsts.has(row)).map(|value| (value - values[row - 1]).abs());
    let steps =
        sorted((0..values.len()).step_by(values.len() / 20_000 + 1).filter_map(step).filter(|&step| step > 0.0));
    let exit = median(sure.iter().filter_map(|(_, run)| step(run.end)));
    if exit < (0.7 * quantile(&steps, 0.5)).max(1.5 * quantile(&steps, 0.02)) {
        return Mask::none(values.len());
    }
    let is_established = is_enough(sure.len(), sure.iter().map(|(_, run)| run.len()).sum());
    let stuck = if is_established { discovered(1.0) } else { sure };
    Mask::of(values.len(), stuck.iter().flat_map(|(_, run)| run.clone()))
}

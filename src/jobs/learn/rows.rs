//! Rows that are missing or repeated.

use hashbrown::{HashMap, HashSet};

use super::finding::{Cases, Finding, Found, Stage};
use super::fit::Distribution;
use super::input::{Layout, Levels, Sample};
use super::literal;
use super::mask::Mask;
use crate::data::table::{NULL, Word};
use crate::data::text::counted;

/// For each row, the first that has the same cells. Where rows are equal by chance, each is its own.
pub fn originals(sample: &Sample, aside: Option<usize>) -> Vec<usize> {
    let columns: Vec<usize> = (0..sample.cells.len()).filter(|&at| Some(at) != aside).collect();
    let firsts = |columns: &[usize]| -> Vec<usize> {
        let mut seen = HashMap::with_capacity(sample.len());
        (0..sample.len())
            .map(|row| *seen.entry(sample.fingerprint(row, columns.iter().copied())).or_insert(row))
            .collect()
    };
    let distinct = |firsts: &[usize]| firsts.iter().enumerate().filter(|(row, first)| row == *first).count();
    let originals = firsts(&columns);
    let rows = distinct(&originals);
    if rows == sample.len() {
        return originals;
    }
    let identities = || (0..sample.len()).map(|row| sample.identity(row)).collect::<HashSet<_>>().len();
    let values: Vec<usize> = columns.iter().map(|&column| distinct(&firsts(&[column]))).collect();
    let has_mark = (columns.len() > 1 && values.iter().any(|&values| 100 * values >= 98 * rows && rows >= 50))
        || ((sample.has_time || sample.id.is_some()) && 10 * identities() >= 9 * rows);
    // Rows that are equal by chance are outnumbered by those that are equal but for one cell.
    let is_beyond_chance = || {
        let richest = columns.iter().zip(&values).max_by_key(|(_, values)| **values).map(|(column, _)| column);
        let others: Vec<usize> = columns.iter().filter(|&column| Some(column) != richest).copied().collect();
        rows - distinct(&firsts(&others)) < (sample.len() - rows) / 2 && 2 * rows > sample.len()
    };
    if has_mark || is_beyond_chance() { originals } else { (0..sample.len()).collect() }
}

/// `copies` has the row of each copy's original, and how much later than that it came.
pub fn repeated(copies: &[(usize, f64)], absent: &Mask) -> Finding {
    let mut counts = vec![0.0; absent.len()];
    copies.iter().for_each(|&(row, _)| counts[row] += 1.0);
    let hit = Mask::by(counts.len(), |row| counts[row] > 0.0);
    let count =
        Some(Distribution::of(hit.rows().map(|row| counts[row]))).filter(|it| *it != Distribution::constant(1.0));
    let mut amounts: Vec<f64> = copies.iter().map(|&(_, after)| after).collect();
    if amounts.iter().all(|&after| after == 0.0) {
        amounts.clear();
    }
    let after = (!amounts.is_empty())
        .then(|| format!("after: {}", Distribution::of(amounts.clone()).source(literal::duration)));
    let arguments = count.map(|count| count.source(literal::number)).into_iter().chain(after);
    let error = crate::compiler::program::call_source("duplicate", arguments);
    Finding::new(Stage::Duplicate, "repeated_rows", error, &[], Cases::new(hit, absent.clone())).with_amounts(amounts)
}

pub fn lost(cases: Cases) -> Finding {
    Finding::new(Stage::Drop, "lost_rows", "drop", &[], cases)
}

/// The series with all the steps of time that they skip, and what is found on them. Nothing if they skip none.
pub fn on_grid(layout: &Layout) -> Option<(Layout, Found)> {
    let (step, mut found) = (layout.step?, Found::default());
    let (mut all, mut skipped, mut length, mut breaks) = (Vec::new(), Vec::new(), 0, 0);
    for series in &layout.series {
        let mut times: Vec<Word> = Vec::new();
        // A wrong stamp may lie years from the others.
        let mut room = 3 * series.rows.len() as i64;
        for &time in &layout.times[series.rows.clone()] {
            let last = times.last().copied().filter(|&last| last != NULL && time != NULL);
            let holes = last.map_or(0, |last| ((time - last + step / 2) / step - 1).max(0));
            if holes > room {
                breaks += 1;
            } else if let Some(last) = last {
                room -= holes;
                skipped.extend((0..holes as usize).map(|hole| length + times.len() + hole));
                times.extend((1..=holes).map(|hole| last + hole * step));
            }
            times.push(time);
        }
        length += times.len();
        all.push((series.key, times));
    }
    if skipped.is_empty() && breaks == 0 {
        return None;
    }
    let grid = Layout::new(all, layout.keys.clone(), layout.zone.clone());
    let mut cases = Cases::new(Mask::of(length, skipped), Mask::none(length));
    for factor in grid.factors.iter().filter(|factor| matches!(factor.levels, Levels::Hours | Levels::Weekdays)) {
        let mut present = vec![0; factor.levels.count() + 1];
        (!&cases.hit).rows().for_each(|row| present[factor.level(row)] += 1);
        let is_closed = |level: usize| 50 * present[level] < factor.totals[2 * level] + factor.totals[2 * level + 1];
        let closed = Mask::by(length, |row| is_closed(factor.level(row)));
        if closed.any() {
            found
                .notes
                .push(format!("Depending on {}, there are never any rows. That is taken for a schedule.", factor.name));
            cases.hide(&closed);
        }
    }
    let note = format!("The times have {} too long to be lost rows.", counted(breaks, "break"));
    found.notes.extend((breaks > 0).then_some(note));
    found.add(lost(cases));
    Some((grid, found))
}

//! A detector's findings against the dirty rows, cells and ranges.

use super::anomalies::Anomalies;
use super::found::Found;
use super::measures::{Balance, Grade, Ranges, affiliation, range_based};
use super::truth::{Cell, Truth};

pub struct Findings {
    pub rows: Level,
    /// Only if the findings name columns.
    pub cells: Option<Level>,
    /// Findings on clean cells of a row with a whole-tuple error, which are neither right nor wrong.
    pub ungraded_cells: u64,
    pub ranges: Balance,
    pub range_recalls: Vec<Option<f64>>,
    /// Only if the count of rows is known, as the last zone ends there.
    pub affiliation: Option<Balance>,
}

pub struct Level {
    pub all: Grade,
    /// Only the recall of these has a meaning, as a false finding belongs to no rule.
    pub by_rule: Vec<Grade>,
}

impl Findings {
    pub fn new(truth: &Truth, anomalies: &Anomalies, found: &Found, length: Option<usize>) -> Self {
        let dirty_rows = truth.rows.iter().map(|(row, dirt)| (&dirt.rules, found.rows.contains(row)));
        let is_ungraded = |cell: &&Cell| {
            !truth.cells.contains_key(*cell) && truth.rows.get(&cell.0).is_some_and(|row| row.as_a_whole)
        };
        let ungraded_cells = found.cells.iter().filter(is_ungraded).count() as u64;
        let cells = found.has_columns.then(|| {
            let dirty_cells = truth.cells.iter().map(|(cell, dirt)| (&dirt.rules, found.cells.contains(cell)));
            Level::new(found.cells.len() as u64 - ungraded_cells, truth.rules.len(), dirty_cells)
        });
        let flags = Ranges::of_places(found.rows.iter().map(|&row| anomalies.place(row)));
        Self {
            rows: Level::new(found.rows.len() as u64, truth.rules.len(), dirty_rows),
            cells,
            ungraded_cells,
            ranges: range_based(&anomalies.all, &flags),
            range_recalls: anomalies.by_rule.iter().map(|own| range_based(own, &flags).recall).collect(),
            affiliation: length.map(|length| affiliation(&anomalies.all, &flags, length as u64)),
        }
    }
}

impl Level {
    /// `dirty` gives, for each dirty row or cell, the rules that hit it and whether it was found.
    fn new<'a>(findings: u64, rules: usize, dirty: impl Iterator<Item = (&'a Vec<usize>, bool)>) -> Self {
        let mut level = Self { all: Grade::default(), by_rule: vec![Grade::default(); rules] };
        for (rules, is_found) in dirty {
            level.all.add(true, is_found);
            rules.iter().for_each(|&rule| level.by_rule[rule].add(true, is_found));
        }
        level.all.flagged = findings;
        level
    }
}

//! Grading a detector's findings against a log.

mod found;
mod records;
mod report;
mod truth;

use std::collections::HashMap;

use self::found::Found;
use self::truth::Truth;
use crate::fault::{Fault, quote};
use crate::io::Origin;

/// A row of the output, from 1, and a column's name.
type Cell = (u64, String);

pub struct Score {
    rows: Level,
    /// Only if the findings name columns.
    cells: Option<Level>,
    /// They have no row, so nothing can point at them.
    drops: u64,
    /// Findings on clean cells of a row with a whole-tuple error, which are neither right nor wrong.
    ungraded_cells: u64,
    pub warnings: Vec<String>,
    /// The names of the rules, in the order of their first record.
    rules: Vec<String>,
}

struct Level {
    findings: u64,
    all: Recall,
    by_rule: Vec<Recall>,
}

#[derive(Clone, Copy, Default)]
struct Recall {
    dirty: u64,
    hits: u64,
}

pub fn score(log: &Origin, found: &Origin) -> Result<Score, Fault> {
    let (truth, findings) = (Truth::read(log)?, Found::read(found)?);
    if let Some((length, &last)) = findings.mask_length.zip(truth.rows.keys().max())
        && last > length
    {
        let message = format!("{} ends at row {length}, and {} goes on to row {last}", found.name(), log.name());
        return Err(Fault::new(message).help("a mask has a line for each row of the polluted output"));
    }
    let dirty_rows = truth.rows.iter().map(|(row, dirt)| (&dirt.rules, findings.rows.contains(row)));
    let rows = Level::new(findings.rows.len() as u64, truth.rules.len(), dirty_rows);

    let is_ungraded =
        |cell: &&Cell| !truth.cells.contains_key(*cell) && truth.rows.get(&cell.0).is_some_and(|row| row.as_a_whole);
    let ungraded_cells = findings.cells.iter().filter(is_ungraded).count() as u64;
    let cells = findings.has_columns.then(|| {
        let dirty_cells = truth.cells.iter().map(|(cell, dirt)| (&dirt.rules, findings.cells.contains(cell)));
        Level::new(findings.cells.len() as u64 - ungraded_cells, truth.rules.len(), dirty_cells)
    });
    let warnings = near_misses(&truth, &findings);
    Ok(Score { rows, cells, drops: truth.drops, ungraded_cells, warnings, rules: truth.rules })
}

/// Columns must match exactly, so one that is off only by letter case would score nothing without a word.
fn near_misses(truth: &Truth, findings: &Found) -> Vec<String> {
    fn names<'a>(cells: impl Iterator<Item = &'a Cell>) -> std::collections::BTreeSet<&'a str> {
        cells.map(|(_, column)| column.as_str()).collect()
    }
    let logged = names(truth.cells.keys());
    let by_lowercase: HashMap<String, &str> = logged.iter().map(|&name| (name.to_lowercase(), name)).collect();
    let warning = |name: &&str| {
        let meant = by_lowercase.get(&name.to_lowercase())?;
        Some(format!("the findings name the column {}, and the log {}; they count as two", quote(name), quote(meant)))
    };
    names(findings.cells.iter()).difference(&logged).filter_map(warning).collect()
}

impl Level {
    /// `dirty` gives, for each dirty row or cell, the rules that hit it and whether it was found.
    fn new<'a>(findings: u64, rules: usize, dirty: impl Iterator<Item = (&'a Vec<usize>, bool)>) -> Self {
        let mut level = Self { findings, all: Recall::default(), by_rule: vec![Recall::default(); rules] };
        for (rules, is_found) in dirty {
            level.all.add(is_found);
            rules.iter().for_each(|&rule| level.by_rule[rule].add(is_found));
        }
        level
    }

    fn precision(&self) -> Option<f64> {
        share(self.all.hits, self.findings)
    }

    fn f1(&self) -> Option<f64> {
        share(2 * self.all.hits, self.findings + self.all.dirty)
    }
}

impl Recall {
    fn add(&mut self, is_found: bool) {
        self.dirty += 1;
        self.hits += u64::from(is_found);
    }

    fn value(self) -> Option<f64> {
        share(self.hits, self.dirty)
    }
}

/// A share of nothing has no value.
fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

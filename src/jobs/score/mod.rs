//! Grading a detector's findings against a log.
//!
//! A run's log and a file of findings come in. Precision, recall and F1 go out, for rows and for cells.

mod fit;
mod found;
mod grade;
mod numbering;
mod records;
mod report;
mod truth;

pub use self::grade::Grade;

use self::fit::Data;
use self::found::Found;
use self::truth::Truth;
use crate::io::connector::Origin;
use crate::pipeline::Failure;

/// A row of the output, from 1, and a column's name.
type Cell = (u64, String);

pub struct Request {
    pub log: Origin,
    pub found: Origin,
    /// The polluted output.
    pub data: Option<Origin>,
    /// The number that the findings give to the first row, if the user has stated it.
    pub first_row: Option<u64>,
}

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
    all: Grade,
    /// Only the recall of these has a meaning, as a false finding belongs to no rule.
    by_rule: Vec<Grade>,
}

pub fn score(request: &Request) -> Result<Score, Failure> {
    let truth = Truth::read(&request.log)?;
    let findings = Found::read(&request.found, request.first_row.unwrap_or(1))?;
    let data = request.data.as_ref().map(Data::read).transpose()?;
    let mut warnings = fit::check(request, &truth, &findings, data.as_ref())?;
    if request.first_row.is_none() && findings.mask_length.is_none() {
        warnings.extend(numbering::check(&request.found.name(), &truth, &findings)?);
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
    Ok(Score { rows, cells, drops: truth.drops, ungraded_cells, warnings, rules: truth.rules })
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

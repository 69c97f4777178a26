//! What the estimators hand on: one error, and the rows that have it.

use std::ops::Range;

use super::mask::Mask;

/// A rule needs so many separate cases,
pub const FEWEST_CASES: usize = 5;
/// or fewer that last for so many rows in all.
const FEWEST_ROWS: usize = 100;

pub fn is_enough(cases: usize, rows: usize) -> bool {
    cases >= FEWEST_CASES || rows >= FEWEST_ROWS
}

/// Where a fault shows.
#[derive(Clone)]
pub struct Cases {
    pub hit: Mask,
    /// The rows on which it could not show, such as those with another fault. They count neither for nor against it.
    pub hidden: Mask,
    /// The rows that begin an episode even right after another.
    pub restarts: Mask,
}

/// The rows from its first hit to its last, and how long it is taken to last.
pub struct Episode {
    pub rows: Range<usize>,
    pub length: usize,
}

impl Cases {
    pub fn new(hit: Mask, hidden: Mask) -> Self {
        Self { restarts: Mask::none(hit.len()), hit: &hit - &hidden, hidden }
    }

    pub fn hide(&mut self, rows: &Mask) {
        self.hit -= rows;
        self.hidden |= rows;
    }

    pub fn visible(&self) -> usize {
        self.hidden.len() - self.hidden.count()
    }

    /// An episode goes on behind hidden rows. Those count towards its length, but never for more than the rest, as two
    /// short episodes may also lie on either side of them.
    pub fn episodes(&self, firsts: &Mask) -> Vec<Episode> {
        let mut episodes: Vec<Episode> = Vec::new();
        let firsts = firsts | &self.restarts;
        for run in self.hit.runs(&firsts) {
            let is_bridge = |row: usize| self.hidden.has(row) && !firsts.has(row);
            match episodes.last_mut() {
                Some(last) if !firsts.has(run.start) && (last.rows.end..run.start).all(is_bridge) => {
                    (last.rows.end, last.length) = (run.end, last.length + run.len());
                }
                _ => episodes.push(Episode { length: run.len(), rows: run }),
            }
        }
        episodes.iter_mut().for_each(|episode| episode.length = episode.rows.len().min(2 * episode.length));
        episodes
    }
}

/// The order of the rules. A later one covers what an earlier one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Move,
    Shift,
    Replace,
    FirstEdit,
    /// These take only the cells that no edit before them has changed.
    LaterEdit,
    Gap,
    Drop,
    Duplicate,
    Delay,
}

#[derive(Clone)]
pub struct Finding {
    pub stage: Stage,
    /// What its rule is called, before the column's name.
    pub name: String,
    /// With its arguments.
    pub error: String,
    /// None for an error on whole rows, and two for one such as `swap`.
    pub columns: Vec<usize>,
    pub scope: Scope,
    pub cases: Cases,
    /// The sizes of its changes, if they have any: differences of numbers, or microseconds.
    pub amounts: Vec<f64>,
    /// The share of the times that the error changes a cell on which it fires.
    pub effect: f64,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Scope {
    Everywhere,
    When(String),
    /// The cells that are null in the clean data.
    Nulls,
    /// The keys that the data lacks, which meet this condition and are given what all keys show.
    OtherKeys(String),
}

impl Finding {
    pub fn new(stage: Stage, name: &str, error: impl Into<String>, columns: &[usize], cases: Cases) -> Self {
        let (name, error, columns) = (name.to_owned(), error.into(), columns.to_vec());
        Self { stage, name, error, columns, scope: Scope::Everywhere, cases, amounts: Vec::new(), effect: 1.0 }
    }

    pub fn with_amounts(self, amounts: Vec<f64>) -> Self {
        Self { amounts, ..self }
    }
}

/// All that was found, and sentences on what no rule will stand for.
#[derive(Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
}

impl Found {
    pub fn add(&mut self, finding: Finding) {
        self.findings.extend(finding.cases.hit.any().then_some(finding));
    }

    /// Takes findings in the order of their rules, so that each is hidden by those after it.
    pub fn add_layers(&mut self, mut findings: Vec<Finding>) {
        let mut covered: Option<Mask> = None;
        for finding in findings.iter_mut().rev() {
            let covered = covered.get_or_insert_with(|| Mask::none(finding.cases.hit.len()));
            finding.cases.hide(covered);
            *covered |= &finding.cases.hit;
        }
        findings.into_iter().for_each(|finding| self.add(finding));
    }
}

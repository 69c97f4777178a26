//! The column to predict, as numbers. A label is its index among the clean input's labels.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::copies::originals;
use super::model::number;
use crate::compiler::program::recipe::{Goal, Task};
use crate::data::table::{Column, Type, Word, bits, float};
use crate::data::text::quote;
use crate::engine::repair::Row;
use crate::error::Fault;

pub const MOST_LABELS: usize = 100;

/// Equal for equal values, however they are spelled.
type Label<'a> = (Word, &'a [u8]);

pub struct Target<'a> {
    goal: Goal,
    index: usize,
    ty: Type,
    /// In order; none for a number.
    labels: Vec<Label<'a>>,
    /// Of two labels the rarer, and how it is spelled.
    pub positive: Option<(usize, String)>,
    /// For each row of the clean input.
    truths: Vec<Option<f64>>,
    /// For each too, the position of the first row that holds the same tuple.
    originals: Vec<Word>,
}

/// The targets of one window of the clean input.
pub struct Truths {
    pub training: Vec<f64>,
    /// By position, of the test rows that are scored: those that have a target, and are no copy of a training row.
    pub test: BTreeMap<Word, f64>,
}

fn label(row: &Row, index: usize, ty: Type) -> Option<Label<'_>> {
    let cell = row.is_kept().then(|| row.cell(index)).filter(|cell| !ty.is_null(cell.word))?;
    Some(match ty {
        Type::Text => (0, row.spelling(cell)),
        Type::Float => (bits(float(cell.word) + 0.0), b""),
        _ => (cell.word, b""),
    })
}

impl<'a> Target<'a> {
    pub fn new(columns: &[Column], task: &Task, clean: &'a [Row]) -> Result<Self, Fault> {
        let (goal, index, Column { name, ty, .. }) = (task.goal, task.target, &columns[task.target]);
        let mut seen: BTreeMap<Label<'a>, (usize, &Row)> = BTreeMap::new();
        for (label, row) in clean.iter().filter_map(|row| Some((label(row, index, *ty)?, row))) {
            seen.entry(label).or_insert((0, row)).0 += 1;
        }
        let spelled = |row: &Row| String::from_utf8_lossy(row.spelling(row.cell(index))).into_owned();
        let refusal =
            |problem: String, help| Err(Fault::new(format!("the target {} {problem}", quote(name))).help(help));
        let mut values = seen.values();
        match (values.next(), values.next()) {
            (None, _) => return refusal("has no value in any row".to_owned(), "choose a column that has values"),
            (Some((_, row)), None) => {
                let problem = format!("is always {}, so there is nothing to learn", quote(&spelled(row)));
                return refusal(problem, "choose a column that varies");
            }
            _ if goal == Goal::Classify && seen.len() > MOST_LABELS => {
                let problem = format!("has {} labels, and `classify` takes at most {MOST_LABELS}", seen.len());
                return refusal(problem, "use `predict` for a number, or choose a column with fewer values");
            }
            _ => seen.retain(|_, _| goal == Goal::Classify),
        }
        // Of two that are equally frequent, the later is the `1` or `true`.
        let rarer = seen.values().enumerate().rev().min_by_key(|(_, (count, _))| *count);
        let positive = rarer.filter(|_| seen.len() == 2).map(|(label, (_, row))| (label, spelled(row)));
        let (labels, originals) = (seen.into_keys().collect(), originals(columns, clean, task.forecast.is_some()));
        let target = Self { goal, index, ty: *ty, labels, positive, truths: Vec::new(), originals };
        Ok(Self { truths: target.values(clean), ..target })
    }

    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    /// Whether a row of the clean input is no copy of an earlier one.
    pub fn is_original(&self, row: &Row) -> bool {
        self.originals[row.position as usize - 1] == row.position
    }

    /// Of a row of the clean input.
    pub fn truth(&self, row: &Row) -> Option<f64> {
        self.truths[row.position as usize - 1]
    }

    /// Takes a window's rows of the clean input, the training rows first.
    pub fn truths(&self, window: &[&Row], training_rows: usize) -> Truths {
        let (training, test) = window.split_at(training_rows);
        let index = |row: &Row| row.position as usize - 1;
        let known: HashSet<_> = training.iter().map(|row| self.originals[index(row)]).collect();
        let unknown = test.iter().filter(|row| !known.contains(&self.originals[index(row)]));
        Truths {
            training: training.iter().filter_map(|row| self.truth(row)).collect(),
            test: unknown.filter_map(|row| Some((row.position, self.truth(row)?))).collect(),
        }
    }

    /// None for a null, and for a row that is not kept. Labels that only dirt has made follow the true ones.
    pub fn values(&self, rows: &[Row]) -> Vec<Option<f64>> {
        let mut unknown = BTreeMap::new();
        let value = |row| {
            let label = label(row, self.index, self.ty)?;
            if self.goal == Goal::Predict {
                return Some(number(row, self.index, self.ty));
            }
            let next = self.labels.len() + unknown.len().min(MOST_LABELS);
            let known = self.labels.iter().position(|known| *known == label);
            Some(known.unwrap_or_else(|| *unknown.entry(label).or_insert(next)) as f64)
        };
        rows.iter().map(value).collect()
    }
}

//! The features as the caller's model gets them, and the check of its predictions.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};

use super::{Estimator, Named, Occasion};
use crate::compiler::program::recipe::{Goal, Task};
use crate::data::table::{Column, Type, Word};
use crate::data::text::counted;
use crate::engine::repair::Row;
use crate::error::Fault;
use crate::jobs::experiment::model::{Examples, Parts, consensus, frequent_texts, is_constant, number, text};
use crate::runtime::moments;

#[derive(Clone, PartialEq)]
pub struct OwnProblem {
    pub training: RecordBatch,
    pub targets: Vec<f64>,
    pub has_labels: bool,
    pub test: RecordBatch,
}

/// A feature's name, and its training and test rows.
type Feature = (String, [ArrayRef; 2]);

impl OwnProblem {
    pub fn new(columns: &[Column], task: &Task, examples: &Examples<'_>, is_raw: bool) -> Self {
        let mut features = Vec::new();
        for (&column, (lag, parts)) in examples.inputs(task) {
            let Column { name, ty, .. } = &columns[column];
            let name = task.forecast.map_or(name.clone(), |forecast| format!("{name}_lag_{}", forecast.horizon + lag));
            match ty {
                Type::Text if is_raw => features.push((name, parts.map(|rows| texts(rows, column)))),
                Type::Text => features.extend(indicators(&name, column, parts)),
                _ => features.push((name, numbers(parts, is_raw, |row| number(row, column, *ty)))),
            }
        }
        let batch = |part: usize| {
            let arrays = features.iter().map(|(name, arrays)| (name, arrays[part].clone(), true));
            RecordBatch::try_from_iter_with_nullable(arrays).expect("there is a feature, and all have the same rows")
        };
        let (targets, has_labels) = (examples.targets.clone(), task.goal == Goal::Classify);
        Self { training: batch(0), targets, has_labels, test: batch(1) }
    }

    /// A prediction for each test row.
    pub fn solve(&self, model: &Named<dyn Estimator>, draw: Word, occasion: Occasion<'_>) -> Result<Vec<f64>, Fault> {
        let (rows, mut problem) = (self.test.num_rows(), self.clone());
        // Many estimators refuse a single label, and some a gap among the labels' numbers.
        if is_constant(&self.targets) || rows == 0 {
            return Ok(vec![consensus(Goal::Classify, &mut problem.targets); rows]);
        }
        let mut labels = if self.has_labels { self.targets.clone() } else { Vec::new() };
        labels.sort_unstable_by(f64::total_cmp);
        labels.dedup();
        for target in problem.targets.iter_mut().filter(|_| self.has_labels) {
            *target = labels.partition_point(|label| label < target) as f64;
        }
        let failure = |cause: String| occasion.failure("model", &model.name, &cause);
        let predictions = model.method.predict(problem, draw as u32).map_err(failure)?;
        if predictions.len() != rows {
            let (given, rows) = (counted(predictions.len(), "prediction"), counted(rows, "row"));
            return Err(failure(format!("it gave {given} for {rows}")));
        }
        let checked = |prediction: f64| match self.has_labels {
            _ if !prediction.is_finite() => Err(failure(format!("it predicted {prediction}"))),
            false => Ok(prediction),
            true => {
                let label = labels.get(prediction as usize).filter(|_| prediction as usize as f64 == prediction);
                let fault = || failure(format!("it predicted {prediction}, which is no label"));
                label.copied().ok_or_else(|| fault().help("`classify` needs a classifier"))
            }
        };
        predictions.into_iter().map(checked).collect()
    }
}

fn texts(rows: &[&Row], column: usize) -> ArrayRef {
    Arc::new(rows.iter().map(|row| text(row, column).map(String::from_utf8_lossy)).collect::<StringArray>())
}

/// There is one even if no training row has a text.
fn indicators(name: &str, column: usize, parts: Parts<'_>) -> Vec<Feature> {
    let mut categories = frequent_texts(parts[0], column);
    categories.extend(categories.is_empty().then_some(&b""[..]));
    let indicator = |category: &[u8]| {
        let value = |row: &Row| text(row, column).map_or(f64::NAN, |text| f64::from(text == category));
        (format!("{name}={}", String::from_utf8_lossy(category)), numbers(parts, false, value))
    };
    categories.into_iter().map(indicator).collect()
}

/// Unless they are to stay, nulls read as the mean of the training rows.
fn numbers(parts: Parts<'_>, keeps_nulls: bool, value: impl Fn(&Row) -> f64) -> [ArrayRef; 2] {
    let mean = moments(parts[0].iter().map(|row| value(row))).mean();
    let filler = (!keeps_nulls).then_some(if mean.is_nan() { 0.0 } else { mean });
    let cell = |row: &&Row| Some(value(row)).filter(|value| !value.is_nan()).or(filler);
    parts.map(|rows| Arc::new(rows.iter().map(cell).collect::<Float64Array>()) as ArrayRef)
}

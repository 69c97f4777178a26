//! The caller's detectors and imputers on one window, key by key.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, TimestampMicrosecondArray};

use super::{Answer, Cause, Named, Numbers, Occasion, Transformer};
use crate::compiler::program::Program;
use crate::compiler::program::recipe::Window;
use crate::data::number;
use crate::data::table::{NULL, Type, Word, bits};
use crate::data::text::{counted, quote};
use crate::engine::repair::{Cell, Note, Operation, Row};
use crate::error::Fault;
use crate::jobs::score::Value;
use crate::runtime::random::Site;

/// A test row is shown with at most so many rows, its own included, so that the work grows only with the rows.
const HISTORY: usize = Window::DEFAULT.size;

pub struct OwnSteps<'a> {
    pub program: &'a Program,
    pub columns: &'a [usize],
    /// Without look-ahead, how many of the first rows are for training.
    pub training_rows: Option<usize>,
    pub occasion: Occasion<'a>,
}

/// One row's part of an answer.
struct Line<'a> {
    answer: &'a Answer,
    at: usize,
}

impl Line<'_> {
    fn of(&self, part: &Option<Vec<Vec<f64>>>) -> Vec<f64> {
        part.iter().flatten().map(|column| column[self.at]).collect()
    }
}

type Take<'a> = &'a mut dyn FnMut(usize, Line<'_>) -> Result<(), Cause>;

impl OwnSteps<'_> {
    /// The rows with its flags and scores as the notes of step 0, and whether it gives flags at all.
    pub fn detect(&self, detector: &Named<dyn Transformer>, rows: &[Row]) -> Result<(Vec<Row>, bool), Fault> {
        let (mut judged, mut has_flags) = (rows.to_vec(), false);
        let mut take = |at: usize, line: Line<'_>| {
            has_flags |= line.answer.flags.is_some();
            self.judge(&mut judged[at], &line.of(&line.answer.values), &line.of(&line.answer.flags))
        };
        let asked = self.ask(detector, rows, true, &|_| true, &mut take);
        asked.map_err(|cause| self.occasion.failure("detector", &detector.name, &cause))?;
        Ok((judged, has_flags))
    }

    /// Flagged cells are made null first. What it does to the other cells counts too.
    pub fn impute(&self, imputer: &Named<dyn Transformer>, mut rows: Vec<Row>) -> Result<Vec<Row>, Fault> {
        for row in &mut rows {
            for &column in self.columns {
                let covers = |note: &Note| match note.operation {
                    Operation::Flagged(cell) => cell.is_none_or(|cell| cell == column),
                    _ => false,
                };
                if row.notes.iter().any(covers) {
                    change(row, column, self.program.columns[column].ty.null());
                }
            }
        }
        let mut filled = rows.clone();
        let has_gap = |row: &Row| self.columns.iter().any(|&column| self.number(row, column).is_nan());
        let mut take = |at: usize, line: Line<'_>| self.fill(&mut filled[at], &line.of(&line.answer.values));
        let asked = self.ask(imputer, &rows, false, &has_gap, &mut take);
        asked.map_err(|cause| self.occasion.failure("imputer", &imputer.name, &cause))?;
        Ok(filled)
    }

    /// Fits it on each key's training rows, and has it answer for them and then for the key's test rows.
    fn ask(
        &self,
        Named { name, method }: &Named<dyn Transformer>,
        rows: &[Row],
        is_detector: bool,
        is_wanted: &dyn Fn(&Row) -> bool,
        take: Take<'_>,
    ) -> Result<(), Cause> {
        let training_rows = self.training_rows.unwrap_or(rows.len());
        let seed = Site::new(self.occasion.seed, name).draw(self.occasion.rows.0 as Word) as u32;
        let mut keys: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
        (0..rows.len()).for_each(|at| keys.entry(rows[at].key).or_default().push(at));
        let mut hand_over = |answer: Answer, shown: &[usize], taken: Range<usize>| {
            self.expect_shape(&answer, shown.len(), is_detector)?;
            taken.into_iter().try_for_each(|at| take(shown[at], Line { answer: &answer, at }))
        };
        for own in keys.values() {
            let (training, test) = own.split_at(own.partition_point(|&at| at < training_rows));
            if !training.is_empty() {
                hand_over(method.fit(self.numbers(rows, training), seed)?, training, 0..training.len())?;
            } else if training_rows > 0 {
                // A key that starts among the test rows goes by all the others.
                method.fit(self.numbers(rows, &Vec::from_iter(0..training_rows)), seed)?;
            } else {
                continue;
            }
            if method.takes_rows_alone() && !test.is_empty() {
                hand_over(method.apply(self.numbers(rows, test))?, test, 0..test.len())?;
                continue;
            }
            // Any other code might look at later rows, so it is shown none.
            for last in (training.len()..own.len()).filter(|&last| is_wanted(&rows[own[last]])) {
                let shown = &own[(last + 1).saturating_sub(HISTORY)..=last];
                hand_over(method.apply(self.numbers(rows, shown))?, shown, shown.len() - 1..shown.len())?;
            }
        }
        Ok(())
    }

    fn number(&self, row: &Row, column: usize) -> f64 {
        row.number(column, self.program.columns[column].ty)
    }

    fn numbers(&self, rows: &[Row], shown: &[usize]) -> Numbers {
        let (Program { columns, time, zone, .. }, rows) = (self.program, || shown.iter().map(|&at| &rows[at]));
        let array = |&column: &usize| {
            let cells = rows().map(|row| Some(self.number(row, column)).filter(|number| !number.is_nan()));
            (&columns[column].name, Arc::new(cells.collect::<Float64Array>()) as ArrayRef)
        };
        let times = time.as_ref().filter(|_| rows().any(|row| row.time != NULL)).map(|_| {
            let times = rows().map(|row| (row.time != NULL).then(|| zone.wall(row.time)));
            RecordBatch::try_from_iter([("time", Arc::new(times.collect::<TimestampMicrosecondArray>()) as ArrayRef)])
        });
        let columns = RecordBatch::try_from_iter(self.columns.iter().map(array));
        let whole = |batch: Result<_, _>| batch.expect("there is a column, and all have the same rows");
        Numbers { columns: whole(columns), times: times.map(whole) }
    }

    fn expect_shape(&self, answer: &Answer, rows: usize, is_detector: bool) -> Result<(), Cause> {
        for part in [&answer.values, &answer.flags].into_iter().flatten() {
            let has_width = part.len() == self.columns.len() || (is_detector && part.len() == 1);
            if !has_width || part.iter().any(|column| column.len() != rows) {
                let shape = |rows, columns| format!("{} of {}", counted(rows, "row"), counted(columns, "column"));
                let (given, shown) =
                    (shape(part.first().map_or(0, Vec::len), part.len()), shape(rows, self.columns.len()));
                return Err(format!("its answer has the wrong shape: {given}, for {shown}"));
            }
        }
        Ok(())
    }

    /// A row's score is that of its worst cell. A null cell needs none, and cannot be flagged.
    fn judge(&self, row: &mut Row, scores: &[f64], flags: &[f64]) -> Result<(), Cause> {
        let has_value: Vec<_> = self.columns.iter().map(|&column| !self.number(row, column).is_nan()).collect();
        let is_judged = |width: usize, at: usize| if width == 1 { has_value.contains(&true) } else { has_value[at] };
        let scores: Vec<_> = (0..scores.len()).filter(|&at| is_judged(scores.len(), at)).map(|at| scores[at]).collect();
        // A score of the whole row may well be lost to one null cell.
        let is_excused = scores.len() == 1 && has_value.contains(&false);
        if scores.iter().any(|score| score.is_nan()) && !is_excused {
            let advice = "give a row that it cannot judge its lowest score";
            return Err(format!("its score of row {} is NaN; {advice}", row.position));
        }
        for (at, &flag) in flags.iter().enumerate() {
            if flag != 0.0 && flag != 1.0 {
                let advice = "flags are bools, or 0 and 1, and scores are floats; scikit-learn's are `labels == -1`";
                return Err(format!("it gave the whole number {flag}; {advice}"));
            }
            let cell = (flags.len() == self.columns.len()).then(|| self.columns[at]);
            row.notes.extend((flag == 1.0 && is_judged(flags.len(), at)).then_some(note(Operation::Flagged(cell))));
        }
        let worst = scores.into_iter().reduce(f64::max).filter(|score| !score.is_nan());
        row.notes.extend(worst.map(|score| note(Operation::Scored(score))));
        Ok(())
    }

    /// A number is rounded as ours are, to what its column can hold.
    fn fill(&self, row: &mut Row, values: &[f64]) -> Result<(), Cause> {
        for (&index, &value) in self.columns.iter().zip(values) {
            let (column, old) = (&self.program.columns[index], self.number(row, index));
            if (old.is_nan() && value.is_nan()) || Value::Number(old).is_kept_as(Value::Number(value)) {
                continue;
            }
            let word = match (column.ty, column.decimals) {
                _ if value.is_nan() => Some(column.ty.null()),
                _ if value.is_infinite() => None,
                (Type::Int, _) => number::to_int(value),
                (_, decimals) => Some(bits(decimals.map_or(value, |decimals| number::round(value, decimals.into())))),
            };
            let misfit =
                || format!("it gave {value:e} for row {}, which {} cannot hold", row.position, quote(&column.name));
            let word = word.ok_or_else(misfit)?;
            change(row, index, column.held(word));
        }
        Ok(())
    }
}

fn note(operation: Operation) -> Note {
    Note { step: 0, operation }
}

fn change(row: &mut Row, column: usize, word: Word) {
    row.cells[column] = Cell::bare(word);
    row.notes.push(note(Operation::Changed { column, to: row.cells[column] }));
}

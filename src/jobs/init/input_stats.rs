//! The one pass over the input.

use std::cell::LazyCell;

use super::column_stats::ColumnStats;
use crate::compiler::check::Environment;
use crate::compiler::plan::{Figures, Options};
use crate::compiler::planner;
use crate::data::table::InputSettings;
use crate::engine::Batch;
use crate::io::connector::Origin;
use crate::io::format::Kind;
use crate::pipeline::{Failure, Observer, Source};

/// How many cells, from the top, leave a fingerprint for finding the key.
const FINGERPRINTS: usize = 4 << 20;

pub struct InputStats {
    pub inputs: Vec<String>,
    pub kind: Kind,
    /// As declared or else detected.
    pub settings: InputSettings,
    pub rows: u64,
    pub bad_rows: u64,
    /// Its place and its cause.
    pub first_bad_row: Option<(String, String)>,
    pub column_stats: Vec<ColumnStats>,
}

impl InputStats {
    pub fn of(source: Source<'_>, observer: &dyn Observer) -> Result<Self, Failure> {
        Self::of_first(u64::MAX, source, observer)
    }

    /// Of no more rows than the key is found from.
    pub fn for_key(source: Source<'_>) -> Result<Self, Failure> {
        Self::of_first((FINGERPRINTS / source.reader.columns().len().max(1)) as u64, source, &())
    }

    fn of_first(rows: u64, mut source: Source<'_>, observer: &dyn Observer) -> Result<Self, Failure> {
        let columns = source.reader.columns().to_vec();
        let (program, _) = source.scenario.check(Environment { columns: Some(&columns), ..Environment::default() })?;
        let plan = planner::rules(&program, &Options::default(), &Figures::new());
        let (kind, remembered_rows) = (source.kind, FINGERPRINTS / columns.len().max(1));
        let mut input = Self {
            inputs: source.job.inputs.iter().map(Origin::name).collect(),
            kind,
            settings: settings(&source),
            rows: 0,
            bad_rows: 0,
            first_bad_row: None,
            column_stats: columns.into_iter().map(|column| ColumnStats::new(column, kind, remembered_rows)).collect(),
        };
        let (mut chunk, mut batch, mut cell) = (source.new_chunk(), Batch::default(), Vec::new());
        while input.rows < rows
            && let Some(first_position) = source.read(&mut *chunk)?
        {
            batch.begin(&plan, first_position, chunk.rows());
            chunk.decode(&plan, &mut batch);
            batch.settle(&plan);
            input.bad_rows += batch.bad.len() as u64;
            if let (None, Some(&bad)) = (&input.first_bad_row, batch.bad.first()) {
                input.first_bad_row = Some((chunk.place(bad.row as usize), chunk.malformation(bad)));
            }
            for row in batch.good_rows().into_iter().flatten() {
                input.rows += 1;
                let place = LazyCell::new(|| chunk.place(row));
                for (index, stats) in input.column_stats.iter_mut().enumerate() {
                    cell.clear();
                    chunk.cell(row, index, &mut cell);
                    stats.is_nested |= chunk.is_json(row, index);
                    stats.add(&cell, chunk.is_null(row, index, &stats.column, &cell), &|| place.clone());
                }
            }
            observer.progress(false, input.rows, source.share_read());
        }
        Ok(input)
    }
}

fn settings(source: &Source<'_>) -> InputSettings {
    let mut found = source.reader.layout();
    // Each further input may have a title or an encoding of its own.
    if source.job.inputs.len() > 1 {
        found = InputSettings { delimiter: found.delimiter, ..InputSettings::default() };
    }
    source.scenario.declarations.settings.or_layout(found)
}

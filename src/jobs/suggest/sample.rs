//! The rows that a suggestion is judged by: all of a small input, and evenly spread stretches of a large one.

use crate::compiler::check::Environment;
use crate::compiler::program::recipe::Window;
use crate::compiler::program::{ExprKind, Program};
use crate::compiler::scenario::Parsed;
use crate::data::table::{Column, Word};
use crate::engine::Batch;
use crate::engine::repair::Row;
use crate::error::Fault;
use crate::io::format::Demand;
use crate::pipeline::{Failure, Job, Loader, Source};

pub const STRETCH: usize = Window::DEFAULT.size;
const MOST_STRETCHES: usize = 100;
const MOST_CELLS: usize = 4 << 20;

pub struct Sample {
    /// As the reader gave them.
    pub columns: Vec<Column>,
    pub program: Program,
    /// Their positions count the sample's rows.
    pub rows: Vec<Row>,
    pub is_whole: bool,
    pub seed: u64,
}

impl Sample {
    /// The columns that the time, the key and the id use.
    pub fn declared(&self) -> Vec<usize> {
        let mut declared: Vec<usize> = self.program.key.iter().copied().chain(self.program.id).collect();
        if let Some(time) = &self.program.time {
            time.walk(&mut |kind| declared.extend(if let ExprKind::Column(at) = kind { Some(*at) } else { None }));
        }
        declared
    }

    /// Whether a step may name the column. A schema hides those that it lacks.
    pub fn is_visible(&self, at: usize) -> bool {
        let columns = &self.program.columns;
        !columns[at].name.is_empty() && (columns[at].declared || columns.iter().all(|any| !any.declared))
    }

    /// `total` is the number of rows in the input.
    pub fn take(scenario: &Parsed, job: &Job, total: u64) -> Result<Self, Failure> {
        let mut source = Source::open(scenario, job)?;
        let columns = source.reader.columns().to_vec();
        let (program, _) = scenario.check(environment(&columns))?;
        let stretches = (MOST_CELLS / (STRETCH * columns.len().max(1))).clamp(1, MOST_STRETCHES);
        let period = (total as usize).div_ceil(stretches).max(STRETCH);
        let mut loader = Loader::new(&program, (0..columns.len()).collect(), job.executor);
        source.reader.prepare(&loader.machine.plan, Demand::Everything, 1);
        let (mut chunk, mut batch, mut rows) = (source.new_chunk(), Batch::default(), Vec::new());
        while let Some(first_position) = source.read(&mut *chunk)? {
            let is_taken = |row: &Row| row.is_kept() && (row.position as usize - 1) % period < STRETCH;
            rows.extend(loader.load(&mut *chunk, &mut batch, first_position)?.into_iter().filter(is_taken));
        }
        rows.iter_mut().zip(1..).for_each(|(row, position): (_, Word)| row.position = position);
        if rows.is_empty() {
            return Err(Fault::new(format!("{} has no rows to judge by", job.inputs[0].name())).into());
        }
        Ok(Self { columns, program, rows, is_whole: period == STRETCH, seed: scenario.declarations.seed })
    }
}

pub fn environment(columns: &[Column]) -> Environment<'_> {
    Environment { columns: Some(columns), prepares: true, ..Environment::default() }
}

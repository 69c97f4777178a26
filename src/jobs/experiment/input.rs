//! An input that is held in memory, and polluted copies of it.

use hashbrown::HashMap;
use indicatif::HumanCount;

use crate::compiler::check::{Environment, Override};
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::table::{Column, Word};
use crate::engine::Batch;
use crate::engine::repair::Row;
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::{Chunk, Demand, Kind, Outlet};
use crate::jobs::pollute;
use crate::pipeline::sink::{Lineage, Outlets};
use crate::pipeline::{Failure, Job, Loader, OnBadRow, Source};

pub struct Input<'a> {
    pub scenario: &'a Parsed,
    /// Its inputs are in memory.
    pub job: Job,
    pub program: Program,
    /// The scenario's warnings.
    pub findings: Findings,
    /// With all their cells, and with the malformed ones among them.
    pub rows: Vec<Row>,
    /// How many cells did not fit their column, and were read as null.
    misfits: usize,
    kind: Kind,
    columns: Vec<Column>,
}

pub struct PollutedCopy {
    pub rows: Vec<Row>,
    /// For each row.
    pub lineage: Vec<Lineage>,
    /// Whether the log has any record.
    pub is_changed: bool,
}

impl<'a> Input<'a> {
    /// Reads each of the job's inputs once, and checks the scenario against them.
    pub fn load(scenario: &'a Parsed, job: &Job) -> Result<Self, Failure> {
        if scenario.is_malformed() {
            pollute::check(scenario, job)?;
        }
        job.inputs.iter().try_for_each(Origin::find)?;
        let inputs = job.inputs.iter().map(Origin::in_memory).collect::<Result<_, _>>()?;
        let job = Job { inputs, on_bad_row: OnBadRow::Pass, to: None, ..job.clone() };
        let mut source = Source::open(scenario, &job)?;
        let (kind, columns) = (source.kind, source.reader.columns().to_vec());
        let (program, findings) = scenario.check(environment(&columns, kind, &job.overrides))?;
        let (rows, misfits) = load_rows(&mut source, &program, read_next)?;
        drop(source);
        Ok(Input { scenario, job, program, findings, rows, misfits, kind, columns })
    }

    /// What could not be read.
    pub fn warnings(&self) -> Vec<String> {
        let malformed = self.rows.iter().filter(|row| !row.is_kept()).count();
        let counts = [
            (malformed, "malformed rows, which are left out"),
            (self.misfits, "cells that do not fit their column, which are read as null"),
        ];
        let warning =
            |(count, what)| (count > 0).then(|| format!("the input has {what}: {}", HumanCount(count as u64)));
        counts.into_iter().filter_map(warning).collect()
    }

    /// The scenario with some more params set. Its rules are also checked as `pol run` sees them.
    pub(super) fn program_with(&self, overrides: &[Override]) -> Result<Program, Failure> {
        let job = Job { overrides: [&self.job.overrides, overrides].concat(), ..self.job.clone() };
        pollute::check(self.scenario, &job)?;
        Ok(self.scenario.check(environment(&self.columns, self.kind, &job.overrides))?.0)
    }

    /// The very rows that `pol run` would write. `program` is that of the same overrides.
    pub(super) fn polluted(
        &self,
        program: &Program,
        overrides: &[Override],
        seed: u64,
    ) -> Result<PollutedCopy, Failure> {
        let overrides = [&self.job.overrides, overrides].concat();
        let job = Job { overrides, seed: Some(seed), threads: 1, ..self.job.clone() };
        let [(data, bytes), (lineage, sources)] = ["the polluted copy", "its lineage"].map(Outlet::memory);
        let (name, lineage) = (data.name.clone(), Some(lineage));
        let outlets = Outlets { lineage, ..Outlets::of(data) };
        let is_changed = pollute::run(Source::open(self.scenario, &job)?, outlets, &())?.outcome.is_changed();

        let (copy, lineage) = (Origin::Memory { name, bytes: bytes.take().into() }, Lineage::read_all(&sources.take()));
        let mut rows = if lineage.is_empty() {
            Vec::new()
        } else if self.kind.is_lines() {
            load_copy(Source::open(self.scenario, &job)?, program, &copy)?
        } else {
            // A typed copy has nothing to detect, and rules may have given a column a wider type.
            let job = Job { inputs: vec![copy], from: Some(self.kind), ..job };
            load_rows(&mut Source::open(self.scenario, &job)?, program, read_next)?.0
        };
        if rows.len() != lineage.len() {
            let message = format!("the rules wrote {} rows, which read back as {}", lineage.len(), rows.len());
            let help = "an error such as `cut_line` has left a line that is no row; go without it";
            return Err(Fault::new(message).help(help).into());
        }
        self.align_keys(program, &mut rows, &lineage);
        Ok(PollutedCopy { rows, lineage, is_changed })
    }

    /// Keys are numbered as they first appear, which a drop or a delay changes. They get the clean input's numbers.
    fn align_keys(&self, program: &Program, rows: &mut [Row], lineage: &[Lineage]) {
        let mut numbers = HashMap::new();
        for (row, Lineage { source, .. }) in rows.iter().zip(lineage) {
            let clean = &self.rows[*source as usize - 1];
            let is_same = |&part: &usize| row.spelling(row.cell(part)) == clean.spelling(clean.cell(part));
            if row.is_kept() && clean.is_kept() && program.key.iter().all(is_same) {
                numbers.insert(row.key, clean.key);
            }
        }
        let unused = self.rows.iter().map(|row| row.key + 1).max().unwrap_or(0);
        rows.iter_mut().for_each(|row| row.key = numbers.get(&row.key).copied().unwrap_or(unused + row.key));
    }
}

fn environment<'a>(columns: &'a [Column], kind: Kind, overrides: &'a [Override]) -> Environment<'a> {
    Environment {
        columns: Some(columns),
        overrides,
        rereadable: true,
        prepares: true,
        may_drift: kind == Kind::Jsonl,
        lines: kind.is_lines(),
    }
}

fn read_next(source: &mut Source<'_>, chunk: &mut dyn Chunk) -> Result<bool, Fault> {
    Ok(source.read(chunk)?.is_some())
}

/// All the rows that `read` has left to give, and the count of their misfits.
fn load_rows(
    source: &mut Source<'_>,
    program: &Program,
    read: impl Fn(&mut Source<'_>, &mut dyn Chunk) -> Result<bool, Fault>,
) -> Result<(Vec<Row>, usize), Fault> {
    let mut loader = Loader::new(program, (0..program.columns.len()).collect(), source.job.executor);
    source.reader.prepare(&loader.machine.plan, Demand::Everything, 1);
    let (mut chunk, mut batch, mut rows, mut misfits) = (source.new_chunk(), Batch::default(), Vec::new(), 0);
    while read(source, &mut *chunk)? {
        if chunk.rows() > 0 {
            rows.append(&mut loader.load(&mut *chunk, &mut batch, rows.len() as Word + 1)?);
            misfits += loader.misfits.len();
        }
    }
    Ok((rows, misfits))
}

/// Reads a copy as if it followed the clean input, so that its dirt cannot sway what is detected of layout and types.
fn load_copy(mut clean: Source<'_>, program: &Program, copy: &Origin) -> Result<Vec<Row>, Fault> {
    let read = |source: &mut Source<'_>, chunk: &mut dyn Chunk| source.reader.read(chunk, source.job.chunk_bytes);
    let mut skipped = clean.new_chunk();
    while read(&mut clean, &mut *skipped)? {}
    let copy = crate::io::format::Input { kind: clean.kind, ..copy.open(&InputHandle::default())? };
    let declarations = clean.scenario.declarations.pinned(clean.reader.layout());
    clean.reader.append(copy, &declarations)?;
    Ok(load_rows(&mut clean, program, read)?.0)
}

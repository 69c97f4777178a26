//! An input that is held in memory, and polluted copies of it.

use indicatif::HumanCount;

use crate::compiler::check::{Declarations, Environment, Override};
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::table::{Column, Header, InputSettings, Word};
use crate::engine::Batch;
use crate::engine::repair::Row;
use crate::error::Fault;
use crate::io::bytes::Tap;
use crate::io::connector::Origin;
use crate::io::format::{Chunk, Demand, Kind, Outlet, Reader};
use crate::jobs::pollute::{self, Failure, Job, OnBadRow, Outlets};
use crate::pipeline::sink::Lineage;
use crate::pipeline::{Loader, Stream, WithReader, with_reader};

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

pub struct Polluted {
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
        with_reader(scenario, &job, Load(scenario))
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
    pub(super) fn polluted(&self, program: &Program, overrides: &[Override], seed: u64) -> Result<Polluted, Failure> {
        let overrides = [&self.job.overrides, overrides].concat();
        let job = Job { overrides, seed: Some(seed), threads: 1, ..self.job.clone() };
        let [(data, bytes), (lineage, sources)] = ["the polluted copy", "its lineage"].map(Outlet::memory);
        let (name, lineage) = (data.name.clone(), Some(lineage));
        let outlets = Outlets { data, log: None, mask: None, episodes: None, clean: None, report: None, lineage };
        let is_changed =
            pollute::run(self.scenario, &job, outlets, &())?.outcome.records.iter().any(|&count| count > 0);

        let (copy, lineage) = (Origin::Memory { name, bytes: bytes.take().into() }, Lineage::read_all(&sources.take()));
        let rows =
            if lineage.is_empty() { Vec::new() } else { with_reader(self.scenario, &job, Reload { program, copy })? };
        if rows.len() != lineage.len() {
            let message = format!("the rules wrote {} rows, which read back as {}", lineage.len(), rows.len());
            let help = "an error such as `cut_line` has left a line that is no row; go without it";
            return Err(Fault::new(message).help(help).into());
        }
        Ok(Polluted { rows, lineage, is_changed })
    }
}

fn environment<'a>(columns: &'a [Column], kind: Kind, overrides: &'a [Override]) -> Environment<'a> {
    Environment {
        columns: Some(columns),
        overrides,
        rereadable: true,
        prepares: true,
        json: kind == Kind::Jsonl,
        lines: kind.is_lines(),
    }
}

/// All the rows that `read` has left to give, and the count of their misfits.
fn load_rows<R: Reader>(
    stream: &mut Stream<'_, R>,
    program: &Program,
    read: impl Fn(&mut Stream<'_, R>, &mut R::Chunk) -> Result<bool, Fault>,
) -> Result<(Vec<Row>, usize), Fault> {
    let mut loader = Loader::new(program, (0..program.columns.len()).collect(), stream.job.executor);
    stream.reader.prepare(&loader.machine.plan, Demand::Everything, 1);
    let (mut chunk, mut batch, mut rows, mut misfits) = (R::Chunk::default(), Batch::default(), Vec::new(), 0);
    while read(stream, &mut chunk)? {
        if chunk.rows() > 0 {
            rows.append(&mut loader.load(&mut chunk, &mut batch, rows.len() as Word + 1)?);
            misfits += loader.misfits.len();
        }
    }
    Ok((rows, misfits))
}

struct Load<'a>(&'a Parsed);

impl<'a> WithReader for Load<'a> {
    type Output = Input<'a>;

    fn with<R: Reader>(self, mut stream: Stream<'_, R>) -> Result<Input<'a>, Failure> {
        let (scenario, job, kind, columns) =
            (self.0, stream.job.clone(), stream.kind, stream.reader.columns().to_vec());
        let (program, findings) = scenario.check(environment(&columns, kind, &job.overrides))?;
        let (rows, misfits) = load_rows(&mut stream, &program, |stream, chunk| Ok(stream.read(chunk)?.is_some()))?;
        Ok(Input { scenario, job, program, findings, rows, misfits, kind, columns })
    }
}

/// Reads a copy as if it followed the clean input, so that its dirt cannot sway what is detected of layout and types.
struct Reload<'a> {
    program: &'a Program,
    copy: Origin,
}

impl WithReader for Reload<'_> {
    type Output = Vec<Row>;

    fn with<R: Reader>(self, mut stream: Stream<'_, R>) -> Result<Vec<Row>, Failure> {
        let read = |stream: &mut Stream<'_, R>, chunk: &mut R::Chunk| stream.reader.read(chunk, stream.job.chunk_bytes);
        let mut clean = R::Chunk::default();
        while read(&mut stream, &mut clean)? {}
        let copy = crate::io::connector::Input { kind: stream.kind, ..self.copy.open(&Tap::default())? };
        let declarations = pinned(&stream.scenario.declarations, stream.reader.layout());
        stream.reader.append(copy, &declarations)?;
        Ok(load_rows(&mut stream, self.program, read)?.0)
    }
}

fn pinned(declared: &Declarations, detected: InputSettings) -> Declarations {
    let after_header = detected.header.map(|header| if let Header::Line(line) = header { line + 1 } else { 1 });
    let settings = InputSettings {
        delimiter: declared.settings.delimiter.or(detected.delimiter),
        header: declared.settings.header.or(detected.header),
        data_line: declared.settings.data_line.or(detected.data_line).or(after_header),
        encoding: declared.settings.encoding.or(detected.encoding),
        ..declared.settings.clone()
    };
    Declarations { settings, schema: declared.schema.clone(), zone: declared.zone.clone(), ..Declarations::default() }
}

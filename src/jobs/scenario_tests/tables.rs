//! The input of a test and all that was written, as tables whose cells can be asked for.

use std::cell::OnceCell;
use std::path::Path;

use super::prepared::Prepared;
use crate::compiler::check::{Declarations, Table};
use crate::compiler::plan::Plan;
use crate::compiler::scenario::Parsed;
use crate::data::table::{Column, InputSettings};
use crate::engine::Batch;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::formula::without_guards;
use crate::io::format::{Chunk, Demand, Kind, Outlet};
use crate::jobs::pollute::{self, Product};
use crate::pipeline::sink::{Lineage, Outlets};
use crate::pipeline::{Failure, Job, Source};

const LOG: &str = "input { header 1; delimiter \",\" }\n\
    schema { row: int, stream: text, rule: text, error: text, column: text, before: text, after: text }";

pub struct Cells {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// How many rows at the top are not its own.
    skipped: usize,
    kind: Kind,
    layout: InputSettings,
    /// Each with the index of its first row.
    chunks: Vec<(usize, Box<dyn Chunk>)>,
}

impl Cells {
    fn read(scenario: &Parsed, job: &Job) -> Result<Self, Failure> {
        let mut source = Source::open(scenario, job)?;
        let columns = source.reader.columns().to_vec();
        let plan = Plan { value_input: vec![None; columns.len()], columns: columns.clone(), ..Plan::default() };
        source.reader.prepare(&plan, Demand::Everything, 1);
        let (mut chunks, mut batch, mut chunk) = (Vec::new(), Batch::default(), source.new_chunk());
        while let Some(first) = source.read(&mut *chunk)? {
            batch.begin(&plan, first, chunk.rows());
            chunk.decode(&plan, &mut batch);
            chunks.push((first as usize - 1, std::mem::replace(&mut chunk, source.new_chunk())));
        }
        Ok(Self {
            columns,
            rows: source.rows as usize,
            skipped: 0,
            kind: source.kind,
            layout: source.reader.layout(),
            chunks,
        })
    }

    fn locate(&self, row: usize) -> (&dyn Chunk, usize) {
        let row = row + self.skipped;
        let (first, chunk) = &self.chunks[self.chunks.partition_point(|(first, _)| *first <= row) - 1];
        (&**chunk, row - first)
    }

    pub fn has(&self, row: usize, index: usize) -> bool {
        let (chunk, row) = self.locate(row);
        chunk.has_cell(row, index)
    }

    /// A cell's text; nothing if it is null when read as `column`.
    pub fn text(&self, row: usize, index: usize, column: &Column) -> Option<Vec<u8>> {
        let ((chunk, row), mut text) = (self.locate(row), Vec::new());
        chunk.cell(row, index, &mut text);
        Some(text).filter(|text| !chunk.is_null(row, index, column, text))
    }
}

/// Each table is read when it is first asked for.
pub struct Tables<'a> {
    scenario: &'a Parsed,
    job: &'a Job,
    product: &'a Product,
    prepared: &'a Prepared<'a>,
    /// The columns that the expectations name.
    names: Vec<String>,
    tables: Vec<OnceCell<Cells>>,
    sources: OnceCell<Vec<usize>>,
}

/// What is in `cell`, which `fill` puts there if need be.
fn filled<T>(cell: &OnceCell<T>, fill: impl FnOnce() -> Result<T, Failure>) -> Result<&T, Failure> {
    match cell.get() {
        Some(value) => Ok(value),
        None => fill().map(|value| cell.get_or_init(|| value)),
    }
}

impl<'a> Tables<'a> {
    pub fn new(
        (scenario, job): (&'a Parsed, &'a Job),
        product: &'a Product,
        prepared: &'a Prepared<'a>,
        names: Vec<String>,
    ) -> Self {
        let tables = (0..3 + prepared.preparations.len()).map(|_| OnceCell::new()).collect();
        Self { scenario, job, product, prepared, names, tables, sources: OnceCell::new() }
    }

    pub fn get(&self, table: Table) -> Result<&Cells, Failure> {
        match table {
            Table::Input => filled(&self.tables[0], || Cells::read(&self.reading(None), self.job)),
            Table::Output => filled(&self.tables[1], || self.written("the output", &self.product.data)),
            Table::Log => filled(&self.tables[2], || {
                let job = in_memory("the log", &without_guards(&self.product.log), Kind::Csv);
                Cells::read(&Parsed::new(Path::new(""), LOG), &job)
            }),
            Table::Prepared(index) => filled(&self.tables[3 + index], || {
                let name = &self.prepared.preparations[index].name;
                let cleaned = self.prepared.get(index).ok_or_else(|| Fault::new(format!("{name} did not run")))?;
                self.written(&format!("the output of {name}"), &cleaned.data)
            }),
        }
    }

    /// For each row of the output, the index of the input row that it comes from.
    pub fn sources(&self) -> Result<&[usize], Failure> {
        let sources = filled(&self.sources, || {
            let (lineage, captured) = Outlet::memory("the lineage");
            let outlets = Outlets { lineage: Some(lineage), ..Outlets::of(Outlet::memory("the output").0) };
            pollute::run(Source::open(self.scenario, self.job)?, outlets, &())?;
            Ok(Lineage::read_all(&captured.take()).iter().map(|row| row.source as usize - 1).collect())
        })?;
        if sources.len() != self.get(Table::Output)?.rows {
            return Err(
                Fault::new("the output reads as other rows than were written, so `clean` cannot match them").into()
            );
        }
        Ok(sources)
    }

    /// Polluted rows might suggest another layout than that of the input.
    fn written(&self, name: &str, bytes: &[u8]) -> Result<Cells, Failure> {
        let input = self.get(Table::Input)?;
        let layout = match self.job.to {
            None => self.scenario.declarations.pinned(input.layout.clone()).settings,
            Some(_) => Parsed::new(Path::new(""), LOG).declarations.settings,
        };
        let (scenario, kind) = (self.reading(Some(layout)), self.job.to.unwrap_or(input.kind));
        Cells::read(&scenario, &in_memory(name, bytes, kind)).or_else(|failure| {
            if kind != Kind::Jsonl {
                return Err(failure);
            }
            // Lines that are cut at the top pass for JSON only below one that is whole.
            let cells = Cells::read(&scenario, &in_memory(name, &[b"{\"\":null}\n", bytes].concat(), kind))?;
            Ok(Cells { rows: cells.rows - 1, skipped: 1, ..cells })
        })
    }

    /// A scenario that reads a table with all the columns that the rules or the expectations name.
    fn reading(&self, layout: Option<InputSettings>) -> Parsed {
        let mut declarations = self.scenario.for_reader();
        declarations.reach.names.extend_from_slice(&self.names);
        let settings = layout.unwrap_or_else(|| declarations.settings.clone());
        let modules = self.scenario.modules.only(|_| false);
        Parsed { modules, declarations: Declarations { settings, ..declarations } }.with_late_keys()
    }
}

fn in_memory(name: &str, bytes: &[u8], kind: Kind) -> Job {
    Job { from: Some(kind), ..Job::on(vec![Origin::Memory { name: name.to_owned(), bytes: bytes.into() }]) }
}

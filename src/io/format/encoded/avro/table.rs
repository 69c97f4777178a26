//! Avro files as the input of a run.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::schema::Avro;
use super::writer::FileWriter;
use crate::compiler::check::{Declarations, column_named};
use crate::compiler::plan::Plan;
use crate::data::table::Column;
use crate::error::Fault;
use crate::io::format::binary::container::{Block, BlockReader, Header};
use crate::io::format::binary::wire::Cursor;
use crate::io::format::encoded::columns::Columns;
use crate::io::format::encoded::patch::AsJson;
use crate::io::format::encoded::rows::{Rows, Schema};
use crate::io::format::{
    Chunk, Demand, Envelopes, Ids, Input, Kind, NewChunk, Reader, SAMPLE_BYTES, SAMPLE_ROWS, Target, Writer,
};

/// Bounds a chunk's table of cells where short rows share many columns.
const MOST_CELLS: usize = 1 << 20;

pub struct Table {
    /// The header and the schema of the first input, which the output takes.
    first: (Header, Arc<Avro>, Schema),
    columns: Columns,
    file: File,
    /// The columns that the run uses, if that is not all.
    used: Option<Vec<String>>,
    /// Whether the writer widens types, and so needs the other columns too.
    needs_all: AtomicBool,
}

struct File {
    name: Arc<str>,
    reader: BlockReader,
    avro: Arc<Avro>,
    schema: Schema,
    /// Those that are read, and not yet given out.
    blocks: VecDeque<Block>,
    /// How many records and bytes of the first block are given out.
    done: (u64, usize),
    records: u64,
}

impl File {
    fn open(input: Input) -> Result<Self, Fault> {
        let reader = BlockReader::open(&input.name, input.bytes)?;
        let unreadable = |cause| Fault::new(format!("cannot read the schema of {}: {cause}", input.name));
        let avro = Arc::new(Avro::parse(&reader.header.schema(), &[]).map_err(unreadable)?);
        let schema = Schema::new(&format!("the schema of {}", input.name), avro.clone());
        Ok(Self { name: input.name.into(), reader, avro, schema, blocks: VecDeque::new(), done: (0, 0), records: 0 })
    }

    fn damage(&self, row: usize, cause: &str) -> Fault {
        Fault::new(format!("{}, record {}: this record is damaged: {cause}", self.name, self.records + row as u64 + 1))
            .help("the records after it cannot be found, so copy or download the file again")
    }

    /// Adds records of a block from `done` on, until there are so many rows or bytes.
    fn take(
        &self,
        block: &Block,
        done: &mut (u64, usize),
        rows: &mut Rows,
        (most, bytes): (usize, usize),
    ) -> Result<(), Fault> {
        while done.0 < block.count && rows.rows() < most && rows.bytes.len() + rows.view.text.len() < bytes {
            let (mut from, sizes) = (Cursor { bytes: &block.bytes[done.1..], at: 0 }, rows.view.sizes());
            Rows::show(&mut rows.view, &self.schema, &mut from).map_err(|cause| self.damage(rows.rows(), &cause))?;
            rows.bytes.extend_from_slice(&from.bytes[..from.at]);
            rows.push(rows.bytes.len() - from.at..rows.bytes.len(), &self.schema, sizes);
            *done = (done.0 + 1, done.1 + from.at);
        }
        if done.0 == block.count && done.1 < block.bytes.len() {
            return Err(self.damage(rows.rows().saturating_sub(1), "its block has more bytes than its records take"));
        }
        Ok(())
    }

    fn sample(&mut self) -> Result<Rows, Fault> {
        let mut rows = Rows::default();
        while rows.rows() < SAMPLE_ROWS && rows.bytes.len() + rows.view.text.len() < SAMPLE_BYTES {
            let Some(block) = self.reader.next()? else { break };
            self.take(&block, &mut (0, 0), &mut rows, (SAMPLE_ROWS, SAMPLE_BYTES))?;
            self.blocks.push_back(block);
        }
        Ok(rows)
    }

    /// A chunk ends with its block, as the next may be long in coming.
    fn read(&mut self, rows: &mut Rows, limits: (usize, usize)) -> Result<(), Fault> {
        rows.clear();
        rows.file = Some((self.name.clone(), self.records));
        while rows.rows() == 0 {
            if self.blocks.is_empty() {
                self.blocks.extend(self.reader.next()?);
            }
            let (Some(block), mut done) = (self.blocks.front(), self.done) else { break };
            self.take(block, &mut done, rows, limits)?;
            self.done = if done.0 == block.count { (0, 0) } else { done };
            self.blocks.pop_front_if(|block| done.0 == block.count);
        }
        self.records += rows.rows() as u64;
        Ok(())
    }
}

/// The JSON reader would expect such a column later on. Without it, the checker reports the name.
fn without_unknown_columns(declarations: &Declarations, file: &File) -> Declarations {
    let (types, mut known) = (&file.avro.types, declarations.clone());
    let fields = || types.records.iter().flat_map(|record| &record.fields).map(|field| &field.name);
    let spelled = |part: &str| column_named(part, fields()).and_then(|index| fields().nth(index)).cloned();
    let is_known = |name: &str| {
        let parts: Vec<_> = name.split('.').map(|part| spelled(part).unwrap_or(part.to_owned())).collect();
        [name.trim(), &parts.join(".")].iter().any(|name| !types.slots(name).is_empty())
    };
    known.schema.iter_mut().for_each(|schema| schema.retain(|entry| is_known(&entry.name)));
    known
}

impl Table {
    pub fn open(input: Input, declarations: &Declarations) -> Result<Self, Fault> {
        let mut file = File::open(input)?;
        let (mut sample, schemas) = (file.sample()?, [file.schema.clone()]);
        let declarations = without_unknown_columns(declarations, &file);
        let columns = Columns::new(&file.name, (&schemas, &mut sample), &declarations, false)?;
        let first = (file.reader.header.clone(), file.avro.clone(), file.schema.clone());
        Ok(Self { first, columns, file, used: None, needs_all: false.into() })
    }
}

impl Reader for Table {
    fn columns(&self) -> &[Column] {
        &self.columns.all
    }

    fn new_chunk(&self) -> NewChunk {
        || Box::<Rows>::default()
    }

    fn append(&mut self, input: Input, _: &Declarations) -> Result<(), Fault> {
        self.file = File::open(input)?;
        let json = |header: &Header| serde_json::from_str::<serde_json::Value>(&header.schema()).ok();
        if json(&self.file.reader.header) == json(&self.first.0) {
            self.file.schema = self.first.2.clone();
        }
        Ok(())
    }

    fn prepare(&mut self, plan: &Plan, demand: Demand, _: usize) {
        self.used = Columns::used_by(plan).filter(|_| demand != Demand::Everything);
    }

    fn read(&mut self, chunk: &mut dyn Chunk, target: usize) -> Result<bool, Fault> {
        if self.file.records == 0 {
            self.file.schema = self.file.schema.showing(self.used.as_deref().filter(|_| !self.needs_all.load(Relaxed)));
        }
        let rows: &mut Rows = chunk.expect_mut();
        self.file.read(rows, ((MOST_CELLS / self.columns.all.len().max(1)).max(1), target.max(1)))?;
        self.columns.load(rows, &mut Envelopes::default());
        Ok(rows.rows() > 0)
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        let (header, avro, schema) = &self.first;
        if target.kind != Kind::Avro {
            return self.columns.json.writer(plan, ids, target).map(|lines| lines.map(AsJson::boxed));
        }
        Some(FileWriter::new((header, avro, schema), plan, ids).map(|writer| {
            self.needs_all.fetch_or(writer.widens(), Relaxed);
            Box::new(writer) as _
        }))
    }
}

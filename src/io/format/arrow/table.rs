//! Record batches as an input of a run.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, Hasher};
use std::sync::{Arc, LazyLock};

use arrow_schema::{Schema, SchemaRef};

use super::cells::Cells;
use super::columns::{self, Leaf};
use super::patch::Patcher;
use super::reshape::descend;
use super::rows::Rows;
use super::{Arrays, Source, Style, ipc, parquet};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::Column;
use crate::data::text::quote;
use crate::engine::pollute::CleanCells;
use crate::error::Fault;
use crate::io::format::records::MOST_CHUNK_ROWS;
use crate::io::format::{self, Batches, Ids, Input, Kind, NewChunk, Returned, SAMPLE_ROWS, Target, Writer};

/// About what a row takes in the few columns that rules use. The others never enter the processor's cache.
const ROW_BYTES: usize = 24;
/// A very wide table has fewer rows in its sample.
const SAMPLE_CELLS: usize = 1 << 20;

pub struct Table {
    source: Box<dyn Source>,
    /// Of the first input, like the style that the output takes.
    pub(super) schema: SchemaRef,
    pub(super) style: Style,
    pub(super) leaves: Arc<[Leaf]>,
    columns: Vec<Column>,
    first_name: String,
    name: Arc<str>,
    /// What has been taken from the source and not yet read.
    pending: VecDeque<Arrays>,
    rows_read: u64,
    is_only_input: bool,
    returned: Returned,
    /// The fields that are read, if not all.
    wanted: Option<Vec<usize>>,
    threads: usize,
}

fn open(input: Input, first: Option<&Schema>) -> Result<(Box<dyn Source>, Style), Fault> {
    match &input.batches {
        Some(batches) => Ok((super::memory::source(batches), Style::default())),
        None if input.kind == Kind::Parquet => parquet::open(input, first),
        None => ipc::open(input),
    }
}

impl Table {
    pub fn open(input: Input, declarations: &Declarations) -> Result<Self, Fault> {
        let (name, is_only_input) = (input.name.clone(), input.is_last);
        let returned = input.batches.as_ref().map_or(Returned::All, |table| table.returned);
        let known = input.batches.as_ref().and_then(|table| table.columns.clone());
        let (source, style) = open(input, None)?;
        let schema = source.schema();
        let mut table = Self {
            leaves: columns::leaves(&schema.fields()[..source.visible_fields()]).into(),
            source,
            schema,
            style,
            columns: Vec::new(),
            name: name.as_str().into(),
            first_name: name,
            pending: VecDeque::new(),
            rows_read: 0,
            is_only_input,
            returned,
            wanted: None,
            threads: 1,
        };
        if let Some(known) = known {
            return Ok(Self { columns: known.to_vec(), ..table });
        }
        let samples = table.sample(&columns::in_need_of_sample(&table.leaves, declarations))?;
        table.columns = columns::columns(&table.leaves, &samples, declarations);
        Ok(table)
    }

    /// Differs for two tables of one schema if their columns may. It takes far less time than finding those.
    pub fn fingerprint(table: &Batches, declarations: &Declarations) -> Result<u64, Fault> {
        static HASHER: LazyLock<foldhash::quality::RandomState> = LazyLock::new(Default::default);
        let leaves = columns::leaves(table.schema.fields());
        let wanted = columns::in_need_of_sample(&leaves, declarations);
        let (mut hasher, mut source, mut lacking) = (HASHER.build_hasher(), super::memory::source(table), SAMPLE_ROWS);
        source.restrict(Some(&Vec::from_iter(wanted.iter().map(|&leaf| leaves[leaf].path[0]))), 1);
        while let Some(arrays) = source.next()?.filter(|_| lacking > 0) {
            let arrays = arrays.slice(0, arrays.rows.min(lacking));
            lacking -= arrays.rows;
            for (field, path) in wanted.iter().filter_map(|&leaf| leaves[leaf].path.split_first()) {
                let cells = arrays.fields[*field].iter().map(|array| Cells::of_readable(&descend(array, path)));
                cells.for_each(|cells| cells.hash(arrays.rows, &mut hasher));
            }
        }
        Ok(hasher.finish())
    }

    /// For each leaf that is wanted, its cells in the first rows, however those are divided into batches.
    fn sample(&mut self, wanted: &[usize]) -> Result<Vec<Vec<Vec<u8>>>, Fault> {
        let mut samples = vec![Vec::new(); self.leaves.len()];
        if wanted.is_empty() {
            return Ok(samples);
        }
        let fields: BTreeSet<usize> = wanted.iter().map(|&leaf| self.leaves[leaf].path[0]).collect();
        self.source.restrict(Some(&Vec::from_iter(fields)), 1);
        let mut lacking = SAMPLE_ROWS.min(SAMPLE_CELLS.div_ceil(wanted.len()));
        while lacking > 0 && (self.pending.is_empty() || !self.source.is_live()) {
            let Some(arrays) = self.next_batch()? else { break };
            let count = arrays.rows.min(lacking);
            let rows = Rows::new(arrays.slice(0, count), &self.leaves, &self.name, 0);
            for &leaf in wanted {
                samples[leaf].extend((0..count).map(|row| {
                    let mut text = Vec::new();
                    rows.cell(row, leaf, &mut text);
                    text
                }));
            }
            lacking -= count;
            self.pending.push_back(arrays);
        }
        if self.source.restrict(None, 1) {
            self.pending.clear();
        }
        Ok(samples)
    }

    /// The source's next batch that has rows.
    fn next_batch(&mut self) -> Result<Option<Arrays>, Fault> {
        loop {
            match self.source.next()? {
                Some(arrays) if arrays.rows == 0 => {}
                other => return Ok(other),
            }
        }
    }

    fn difference(&self, other: &SchemaRef) -> Option<String> {
        let (ours, theirs) = (self.schema.fields(), other.fields());
        let in_a_field = ours.iter().zip(theirs).enumerate().find_map(|(at, (ours, theirs))| {
            let name = quote(theirs.name());
            if ours.name().to_lowercase() != theirs.name().to_lowercase() {
                Some(format!("its column {} is {name}, not {}", at + 1, quote(ours.name())))
            } else if ours.data_type() != theirs.data_type() {
                let [theirs, ours] = [theirs, ours].map(|field| quote(&field.data_type().to_string()));
                Some(format!("its column {name} has the type {theirs}, not {ours}"))
            } else {
                (theirs.is_nullable() && !ours.is_nullable()).then(|| format!("only its column {name} may hold nulls"))
            }
        });
        in_a_field.or_else(|| {
            (ours.len() != theirs.len()).then(|| format!("it has {} columns, not {}", theirs.len(), ours.len()))
        })
    }
}

impl format::Reader for Table {
    fn new_chunk(&self) -> NewChunk {
        || Box::<Rows>::default()
    }

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn append(&mut self, input: Input, _: &Declarations) -> Result<(), Fault> {
        (self.name, self.rows_read) = (input.name.as_str().into(), 0);
        self.source = open(input, Some(&self.schema))?.0;
        if let Some(difference) = self.difference(&self.source.schema()) {
            return Err(format::cannot_follow(&self.name, &self.first_name, &difference, "schema"));
        }
        self.source.restrict(self.wanted.as_deref(), self.threads);
        Ok(())
    }

    fn prepare(&mut self, plan: &Plan, demand: format::Demand, threads: usize) {
        let leaves_the_rest = match demand {
            format::Demand::UsedColumns => true,
            format::Demand::SameRows => {
                self.is_only_input && (self.style.stored.is_some() || self.returned != Returned::All)
            }
            format::Demand::Everything => self.returned == Returned::EditedAndIndex,
        };
        let used = plan.inputs.iter().map(|input| input.column).chain(plan.key.iter().copied()).chain(plan.id);
        let mut fields: BTreeSet<usize> = used.chain(plan.edited()).map(|column| self.leaves[column].path[0]).collect();
        if demand == format::Demand::Everything {
            fields.extend(self.source.visible_fields()..self.schema.fields().len());
        }
        (self.wanted, self.threads) = (leaves_the_rest.then(|| fields.into_iter().collect()), threads);
        if self.source.restrict(self.wanted.as_deref(), threads) {
            self.pending.clear();
        }
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        let style = Style { copies: self.wanted.is_some(), has_batches: true, ..self.style.clone() };
        let index = self.wanted.iter().flatten().copied().find(|&field| field >= self.source.visible_fields());
        let patcher = || Patcher::new((&self.schema, index), &self.leaves, plan, ids, target, style);
        (!target.kind.is_lines()).then(|| Ok(Box::new(patcher()) as _))
    }

    fn read(&mut self, chunk: &mut dyn format::Chunk, target: usize) -> Result<bool, Fault> {
        let rows: &mut Rows = chunk.expect_mut();
        let next = if self.pending.is_empty() { self.next_batch()? } else { self.pending.pop_front() };
        let Some(arrays) = next else { return Ok(false) };
        let count = arrays.rows.min((target / ROW_BYTES).clamp(1, MOST_CHUNK_ROWS));
        *rows = Rows::new(arrays.slice(0, count), &self.leaves, &self.name, self.rows_read);
        if count < arrays.rows {
            self.pending.push_front(arrays.slice(count, arrays.rows - count));
        }
        self.rows_read += count as u64;
        Ok(true)
    }
}

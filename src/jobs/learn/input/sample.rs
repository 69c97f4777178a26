//! The rows that are learned from: all of a small input, and evenly spread stretches of a large one.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::Side;
use crate::compiler::check::Environment;
use crate::compiler::program::Program;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::{Column, NULL, Type, Word};
use crate::data::time::Zone;
use crate::engine::Batch;
use crate::engine::repair::Row;
use crate::error::Fault;
use crate::io::format::{Demand, Kind};
use crate::jobs::learn::mask::Mask;
use crate::pipeline::{Failure, Loader, Source};

const MOST_CELLS: u64 = 8_000_000;
const MOST_ROWS: u64 = 1_000_000;
/// The sample is cut to fit this much of the input,
const MOST_BYTES: u64 = 256 << 20;
/// and reading stops at this much text, which only a compressed input can reach.
const MOST_TEXT: usize = 1 << 30;
/// Few and long, so that long episodes stay whole.
const STRETCHES: u64 = 8;

/// The cells of one column.
pub struct Cells {
    pub column: Column,
    /// Whether it is part of the time, the key or the id.
    pub is_declared: bool,
    /// NaN for a null or a misfit. A time is in microseconds, and a text is 0.
    pub values: Vec<f64>,
    /// The cells that do not fit the column's type.
    pub misfits: Vec<bool>,
    text: Vec<u8>,
    ends: Vec<u32>,
}

impl Cells {
    fn new(column: Column, is_declared: bool) -> Self {
        let (values, misfits, text, ends) = Default::default();
        Self { column, is_declared, values, misfits, text, ends }
    }

    fn push(&mut self, value: f64, is_misfit: bool, spelling: &[u8]) {
        self.values.push(value);
        self.misfits.push(is_misfit);
        self.text.extend_from_slice(spelling);
        self.ends.push(self.text.len() as u32);
    }

    pub fn bytes(&self, row: usize) -> &[u8] {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before]) as usize..self.ends[row] as usize]
    }

    pub fn text(&self, row: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(row))
    }

    pub fn is_null(&self, row: usize) -> bool {
        self.values[row].is_nan() && !self.misfits[row]
    }

    /// The rows without a value.
    pub fn unknown(&self) -> Mask {
        Mask::by(self.values.len(), |row| self.values[row].is_nan())
    }

    /// Equal for equal values, however they are written. A long number goes by its digits.
    pub fn fingerprint(&self, row: usize) -> u64 {
        match self.values[row] {
            _ if self.is_null(row) => 0,
            value if self.column.ty == Type::Text || value.is_nan() || value.abs() >= 9e15 => hash([self.bytes(row)]),
            value => hash([(value + 0.0).to_bits()]),
        }
    }

    pub fn source(&self) -> String {
        column_source(&self.column.name)
    }

    /// How a condition on this column, as [`Cells::label_source`] gives it, names a row's value.
    pub fn label(&self, row: usize) -> Option<String> {
        let value = Some(self.values[row]).filter(|value| !value.is_nan())?;
        Some(match self.column.ty {
            Type::Int | Type::Float if value.abs() >= 9e15 => {
                self.text(row).parse::<i64>().map_or_else(|_| format!("{value:e}"), |whole| whole.to_string())
            }
            Type::Int | Type::Float => value.to_string(),
            Type::Bool => (value != 0.0).to_string(),
            _ => text_source(&self.text(row)),
        })
    }

    pub fn label_source(&self, of_clean: bool) -> String {
        let source = if of_clean { format!("clean({})", self.source()) } else { self.source() };
        if self.column.ty == Type::Time { format!("text({source})") } else { source }
    }
}

pub fn hash(parts: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}

/// How a scenario tells the keys apart.
#[derive(Clone, Default)]
pub struct Keys {
    /// An expression.
    pub source: String,
    /// Its value for each key, unless that is null.
    pub literals: Vec<Option<String>>,
}

pub struct Sample {
    pub name: String,
    /// The columns that a scenario can name.
    pub cells: Vec<Cells>,
    /// Indices into `cells`.
    pub key: Vec<usize>,
    pub id: Option<usize>,
    pub has_time: bool,
    pub zone: Zone,
    /// For each row.
    pub positions: Vec<Word>,
    pub times: Vec<Word>,
    pub keys: Vec<u32>,
    /// Rows of one stretch have the same quotient of their position and this.
    period: u64,
    pub is_whole: bool,
    pub malformed: usize,
    /// Whether a null is written as a marker.
    spells_nulls: bool,
}

impl Sample {
    /// `like` is a sample whose positions this one is to have.
    pub fn take(side: &Side<'_>, like: Option<&Self>) -> Result<Self, Failure> {
        if let Some(like) = like {
            let mut sample = Self::take_by(side, |sample, row| {
                like.is_whole || like.positions.binary_search(&sample.positions[row]).is_ok()
            })?;
            sample.period = like.period;
            return Ok(sample);
        }
        let (total, columns) = (side.guessed.rows.max(1), side.guessed.columns.len().max(1) as u64);
        let size: u64 = side.job.inputs.iter().filter_map(|input| input.size()).sum();
        let most = (MOST_CELLS / columns).min(MOST_ROWS).min(MOST_BYTES / (size / total).max(1));
        let period = if total <= most { total } else { total.div_ceil(STRETCHES) };
        let stretch = if total <= most { total } else { (most / STRETCHES).max(1) };
        let mut sample = Self::take_by(side, |sample, row| (sample.positions[row] as u64 - 1) % period < stretch)?;
        sample.period = period;
        Ok(sample)
    }

    /// `is_wanted` is asked about each row as the last of the sample.
    pub fn take_by(side: &Side<'_>, mut is_wanted: impl FnMut(&Self, usize) -> bool) -> Result<Self, Failure> {
        let mut source = Source::open(&side.declared, side.job)?;
        let columns = source.reader.columns().to_vec();
        let (program, _) = side.declared.check(Environment { columns: Some(&columns), ..Environment::default() })?;
        let is_read = |&at: &usize| program.columns[at].declared && !program.columns[at].is_opaque;
        let read: Vec<usize> = (0..columns.len()).filter(is_read).collect();
        let mut sample = Self::of(side.job.inputs[0].name(), &program, &read, source.kind == Kind::Csv);
        let mut loader = Loader::new(&program, read.iter().copied().collect(), side.job.executor);
        source.reader.prepare(&loader.machine.plan, Demand::Everything, 1);
        let (mut chunk, mut batch) = (source.new_chunk(), Batch::default());
        while let Some(first_position) = source.read(&mut *chunk)? {
            for (row, at) in loader.load(&mut *chunk, &mut batch, first_position)?.iter().zip(0..) {
                if !row.is_kept() {
                    sample.malformed += 1;
                    continue;
                }
                let misfits = &loader.misfits[loader.misfits.partition_point(|misfit| misfit.row < at)..];
                let misfits = misfits.iter().take_while(|misfit| misfit.row == at).filter_map(|misfit| misfit.column);
                sample.push(row, &read, &misfits.collect::<Vec<_>>());
                if !is_wanted(&sample, sample.len() - 1) {
                    sample.pop();
                }
            }
            // Copies of its rows could make a dirty input any number of times as long as the clean sample.
            let text: usize = sample.cells.iter().map(|cells| cells.text.len()).sum();
            if text > MOST_TEXT || sample.len() as u64 > 2 * MOST_ROWS.min(MOST_CELLS / read.len().max(1) as u64) {
                sample.is_whole = false;
                break;
            }
        }
        if sample.is_whole && sample.len() == 0 {
            return Err(Fault::new(format!("{} has no rows to learn from", sample.name)).into());
        }
        Ok(sample)
    }

    fn of(name: String, program: &Program, read: &[usize], spells_nulls: bool) -> Self {
        let mut declared: Vec<usize> = program.key.iter().copied().chain(program.id).collect();
        declared.extend(program.time.iter().flat_map(|time| time.columns()));
        let place = |column: &usize| read.binary_search(column).ok();
        Self {
            name,
            cells: read.iter().map(|at| Cells::new(program.columns[*at].clone(), declared.contains(at))).collect(),
            key: program.key.iter().filter_map(place).collect(),
            id: program.id.as_ref().and_then(place),
            has_time: program.time.is_some(),
            zone: program.zone.clone(),
            positions: Vec::new(),
            times: Vec::new(),
            keys: Vec::new(),
            period: u64::MAX,
            is_whole: true,
            malformed: 0,
            spells_nulls,
        }
    }

    fn push(&mut self, row: &Row, read: &[usize], misfits: &[usize]) {
        self.positions.push(row.position);
        self.times.push(row.time);
        self.keys.push(row.key);
        for (cells, &column) in self.cells.iter_mut().zip(read) {
            let value = row.number(column, cells.column.ty);
            let is_misfit = misfits.contains(&column) || value.is_infinite();
            let is_blank = value.is_nan() && !is_misfit && !self.spells_nulls;
            let spelling = if is_blank { b"" } else { row.spelling(row.cell(column)) };
            cells.push(if is_misfit { f64::NAN } else { value }, is_misfit, spelling);
        }
    }

    fn pop(&mut self) {
        self.is_whole = false;
        let _ = (self.positions.pop(), self.times.pop(), self.keys.pop());
        for cells in &mut self.cells {
            let _ = (cells.values.pop(), cells.misfits.pop(), cells.ends.pop());
            cells.text.truncate(cells.ends.last().map_or(0, |&end| end as usize));
        }
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn stretch(&self, row: usize) -> u64 {
        (self.positions[row] as u64 - 1) / self.period
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.cells.iter().position(|cells| cells.column.name == name)
    }

    pub fn fingerprint(&self, row: usize, columns: impl IntoIterator<Item = usize>) -> u64 {
        hash(columns.into_iter().map(|column| self.cells[column].fingerprint(row)))
    }

    /// That of a row's key and its id or, without one, its time. It is the same in another file.
    pub fn identity(&self, row: usize) -> u64 {
        let own = self.id.map_or(self.times[row] as u64, |id| self.cells[id].fingerprint(row));
        hash([self.fingerprint(row, self.key.iter().copied()), own])
    }

    /// The rows by stretch, key and time. One without a time stays behind the row before it.
    pub fn series_order(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut last = NULL;
        let mut places: Vec<_> = rows
            .map(|row| {
                last = if self.times[row] == NULL { last } else { self.times[row] };
                (self.stretch(row), self.keys[row], last, row)
            })
            .collect();
        places.sort_unstable();
        places.into_iter().map(|(.., row)| row).collect()
    }

    /// Keeps these rows, in this order, and numbers the keys anew. In place of `None` comes a row of nulls.
    pub fn arrange(&mut self, rows: &[Option<usize>]) {
        if rows.len() != self.len() || rows.iter().zip(0..).any(|(row, at)| *row != Some(at)) {
            for cells in &mut self.cells {
                let mut arranged = Cells::new(cells.column.clone(), cells.is_declared);
                for row in rows {
                    match *row {
                        Some(row) => arranged.push(cells.values[row], cells.misfits[row], cells.bytes(row)),
                        None => arranged.push(f64::NAN, false, b""),
                    }
                }
                *cells = arranged;
            }
        }
        let mut numbers = hashbrown::HashMap::new();
        let mut number = |key: u32| {
            let next = numbers.len() as u32;
            *numbers.entry(key).or_insert(next)
        };
        self.positions = rows.iter().map(|row| row.map_or(1, |row| self.positions[row])).collect();
        self.times = rows.iter().map(|row| row.map_or(NULL, |row| self.times[row])).collect();
        self.keys = rows.iter().map(|row| row.map_or(0, |row| number(self.keys[row]))).collect();
    }

    /// Once the rows are arranged.
    pub fn key_labels(&self) -> Keys {
        let parts: Vec<&Cells> = self.key.iter().map(|&column| &self.cells[column]).collect();
        let literal = |row: usize| match &parts[..] {
            [] => None,
            [only] => only.label(row),
            _ if parts.iter().any(|part| part.values[row].is_nan()) => None,
            _ => Some(text_source(&parts.iter().map(|part| part.text(row)).collect::<Vec<_>>().join("/"))),
        };
        let mut literals = Vec::new();
        for (row, &key) in self.keys.iter().enumerate() {
            literals.extend((key as usize == literals.len()).then(|| literal(row)));
        }
        let source = match &parts[..] {
            [only] => only.label_source(false),
            _ => format!("concat({})", parts.iter().map(|part| part.source()).collect::<Vec<_>>().join(", \"/\", ")),
        };
        Keys { source, literals }
    }
}

/// Where the row at a position stands, such as `in.csv:12`.
pub fn place(side: &Side<'_>, position: Word) -> Result<String, Failure> {
    let mut source = Source::open(&side.declared, side.job)?;
    let columns = source.reader.columns().to_vec();
    let (program, _) = side.declared.check(Environment { columns: Some(&columns), ..Environment::default() })?;
    let loader = Loader::new(&program, Default::default(), side.job.executor);
    let (mut chunk, mut batch) = (source.new_chunk(), Batch::default());
    while let Some(first) = source.read(&mut *chunk)? {
        if position < first + chunk.rows() as Word {
            batch.begin(&loader.machine.plan, first, chunk.rows());
            chunk.decode(&loader.machine.plan, &mut batch);
            return Ok(chunk.place((position - first) as usize));
        }
    }
    Ok(format!("row {position}"))
}

//! A first look at every file, which gives the columns of the stream.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use arrow_schema::SchemaRef;

use super::columns::{ColumnNames, Drafts, with_partitions};
use super::file_map::FileMap;
use super::files::{DataFile, Selection};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Declared, Header, InputSettings, Type};
use crate::engine::Batch;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::{
    self, Ids, Input, Kind, MOST_COLUMNS, NewChunk, Reader, SAMPLE_BYTES, SAMPLE_ROWS, Target, arrow, json,
};

pub struct Dataset {
    pub kind: Kind,
    pub files: Vec<DataFile>,
    pub markers: Vec<PathBuf>,
    pub columns: Vec<Column>,
    /// For each file, its place among the layouts; nothing if it is empty.
    pub layout_of: Vec<Option<usize>>,
    pub layouts: Vec<Layout>,
    /// For each file, the first of the neighbours with which it shares its partition and its layout.
    pub group_of: Vec<usize>,
    /// Makes a chunk of the files' format.
    pub new_own_chunk: NewChunk,
    names: ColumnNames,
    /// For each file, whether it is read with the layout of the first, as it does not show its own.
    is_pinned: Vec<bool>,
    declarations: [Declarations; 2],
    /// If the files are JSON, a reader of their first rows, whose keys they all share.
    json: Option<Mutex<json::Table>>,
    /// Whether the start of some file of JSON has a key that is no column.
    pub has_late_keys: bool,
}

/// A row of one file can be written to another if they agree in this.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Layout {
    /// In the file's order. Rows of JSON each have their own.
    pub columns: Vec<usize>,
    pub delimiter: Option<u8>,
    pub schema: Option<SchemaRef>,
    encoding: Option<&'static str>,
    is_array: bool,
    /// A file of Avro shares its layout with none, as its columns do not tell its whole schema.
    only_file: Option<PathBuf>,
}

impl Layout {
    fn of((file, kind): (&DataFile, Kind), reader: &dyn Reader, columns: Vec<usize>) -> Self {
        let InputSettings { delimiter, encoding, .. } = reader.layout();
        let json = reader.downcast::<json::Table>();
        Self {
            columns: if json.is_some() { Vec::new() } else { columns },
            delimiter,
            schema: reader.downcast::<arrow::Table>().map(arrow::Table::bare_schema),
            encoding: encoding.map(|encoding| encoding.name()),
            is_array: json.is_some_and(json::Table::is_array),
            only_file: (kind == Kind::Avro).then(|| file.path.clone()),
        }
    }
}

fn open(file: &DataFile, kind: Option<Kind>, handle: &InputHandle) -> Result<Input, Fault> {
    let input = Origin::Path(file.path.clone()).open(handle)?;
    Ok(Input { kind: kind.unwrap_or(input.kind), ..input })
}

/// What the readers of files are told. A JSON reader would take a declared partition for a key that is always absent.
fn for_files(files: &[DataFile], declared: &Declarations) -> Declarations {
    let is_partition = |entry: &Declared| {
        files.iter().flat_map(|file| &file.parts).any(|(name, _)| name.eq_ignore_ascii_case(&entry.name))
    };
    let mut declarations = declared.clone();
    declarations.schema.iter_mut().for_each(|schema| schema.retain(|entry| !is_partition(entry)));
    declarations
}

struct Survey {
    kind: Option<Kind>,
    drafts: Drafts,
    /// As they were given, and with the layout of the first file.
    declarations: [Declarations; 2],
    first: Option<(PathBuf, NewChunk)>,
    /// The first rows of the stream, if it is JSON.
    lines: Vec<Vec<u8>>,
}

impl Survey {
    fn is_foreign(&self, reader: &dyn Reader, kind: Kind) -> bool {
        let names = Vec::from_iter(reader.columns().iter().map(|column| column.name.as_str()));
        let found = self.drafts.names.find(&names, kind);
        !names.is_empty() && !self.drafts.names.all.is_empty() && found.iter().all(Option::is_none)
    }

    /// The file's layout unless it is empty, and whether that is taken from the first file.
    fn add(&mut self, file: &DataFile, from: Option<Kind>) -> Result<(Option<Layout>, bool), Fault> {
        if file.size == 0 {
            return Ok((None, false));
        }
        let handle = InputHandle::default();
        let input = open(file, from, &handle)?;
        let (kind, name) = (*self.kind.get_or_insert(input.kind), input.name.clone());
        if input.kind != kind {
            return Err(Fault::new(format!("{name} is {}, and the files before it are {kind}", input.kind))
                .help("a folder is one stream, so its files need the same format"));
        }
        let bare = Declarations { settings: self.declarations[0].settings.clone(), ..Declarations::default() };
        let declarations = if kind == Kind::Jsonl { &bare } else { &self.declarations[0] };
        let (mut reader, mut is_pinned) = (format::open(input, declarations), false);
        // A file of a few rows may not show whether it has a header.
        let is_unsure = |reader: &dyn Reader| {
            let lacks_evidence = reader.columns().iter().all(|column| column.ty == Type::Text);
            lacks_evidence && self.is_foreign(reader, kind)
        };
        if kind == Kind::Csv && self.first.is_some() && reader.as_deref().map_or(true, is_unsure) {
            let pinned = format::open(open(file, from, &handle)?, &self.declarations[1]).ok();
            if let Some(pinned) = pinned.filter(|pinned| !self.is_foreign(&**pinned, kind)) {
                (reader, is_pinned) = (Ok(pinned), true);
            }
        }
        let mut reader = reader?;
        if kind == Kind::Csv && reader.columns().is_empty() {
            return Ok((None, false));
        }
        if self.first.is_none() {
            self.first = Some((file.path.clone(), reader.new_chunk()));
            self.declarations[1].settings = self.declarations[0].settings.or_layout(reader.layout());
        }
        if let Some((first, _)) = self.first.as_ref().filter(|_| self.is_foreign(&*reader, kind)) {
            return Err(Fault::new(format!("{name} has no column in common with {}", first.display()))
                .help("a folder is one stream, so move the file out of it, or start its name with `_`"));
        }
        let columns = self.drafts.add(&mut *reader, kind)?;
        if kind == Kind::Jsonl {
            take_lines(&mut *reader, &mut self.lines)?;
        }
        if self.drafts.names.all.len() > MOST_COLUMNS {
            return Err(Fault::new(format!("the files up to {name} have more columns than the limit of 100,000")));
        }
        Ok((Some(Layout::of((file, kind), &*reader, columns)), is_pinned))
    }
}

/// Adds a file's first rows, until there are enough for a sample.
fn take_lines(reader: &mut dyn Reader, lines: &mut Vec<Vec<u8>>) -> Result<(), Fault> {
    let plan = Plan { columns: reader.columns().to_vec(), ..Plan::default() };
    let mut writer = format::writer(reader, &plan, Ids::None, Target { kind: Kind::Jsonl, threads: 1 })?;
    writer.use_lines();
    let (mut chunk, mut batch, mut size) =
        (reader.new_chunk()(), Batch::default(), lines.iter().map(Vec::len).sum::<usize>());
    while lines.len() < SAMPLE_ROWS && size < SAMPLE_BYTES && reader.read(&mut *chunk, 64 << 10)? {
        batch.begin(&plan, 1, chunk.rows());
        chunk.decode(&plan, &mut batch);
        size += if batch.bad.is_empty() { 0 } else { 64 << 10 };
        for row in batch.good_rows().into_iter().flatten().take(SAMPLE_ROWS - lines.len()) {
            let mut line = Vec::new();
            writer.row(&*chunk, row, &mut Diff::default(), &mut line);
            size += line.len();
            lines.push(line.trim_ascii().to_vec());
        }
    }
    Ok(())
}

impl Dataset {
    pub fn survey(selection: Selection, from: Option<Kind>, declared: &Declarations) -> Result<Self, Fault> {
        let Selection { files, markers, .. } = selection;
        let declarations = [for_files(&files, declared), for_files(&files, declared)];
        let mut survey = Survey { kind: from, drafts: Drafts::default(), declarations, first: None, lines: Vec::new() };
        let (mut places, mut layouts) = (HashMap::new(), Vec::new());
        let (mut layout_of, mut is_pinned) = (Vec::new(), Vec::new());
        for file in &files {
            let (layout, pinned) = survey.add(file, from)?;
            is_pinned.push(pinned);
            layout_of.push(layout.map(|layout| {
                *places.entry(layout).or_insert_with_key(|layout| {
                    layouts.push(layout.clone());
                    layouts.len() - 1
                })
            }));
        }
        let Survey { kind, drafts, declarations, first, lines } = survey;
        let Some((kind, (_, new_own_chunk))) = kind.zip(first) else {
            let message =
                format!("{} is empty, and no other file of its folder tells the columns", files[0].path.display());
            return Err(Fault::new(message));
        };
        let sampled = || {
            let mut declarations = declarations[0].clone();
            declarations.settings.encoding = None;
            let name = files[0].path.display().to_string();
            let lines = Vec::from_iter(lines.iter().map(Vec::as_slice).chain(lines.is_empty().then_some(&b"{}"[..])));
            json::Table::from_sample(&name, &lines, &declarations)
        };
        let json = (kind == Kind::Jsonl).then(sampled).transpose()?;
        let own = match &json {
            Some(json) => json.columns().to_vec(),
            None => drafts.infer(kind, layouts[0].delimiter.or(Some(b',')), declared),
        };
        let (columns, names) = with_partitions(own, &files, declared);
        let seen = Vec::from_iter(drafts.names.all.iter().map(String::as_str));
        Ok(Self {
            has_late_keys: names.find(&seen, kind).contains(&None),
            group_of: groups(&files, &layout_of),
            json: json.map(Mutex::new),
            kind,
            files,
            markers,
            columns,
            layout_of,
            layouts,
            new_own_chunk,
            names,
            is_pinned,
            declarations,
        })
    }

    fn reader(&self, input: Input, declarations: &Declarations) -> Result<Box<dyn Reader>, Fault> {
        match &self.json {
            Some(json) => {
                Ok(Box::new(json.lock().unwrap_or_else(PoisonError::into_inner).sibling(input, declarations)?))
            }
            None => format::open(input, declarations),
        }
    }

    /// The first file that is not empty.
    pub fn first(&self) -> usize {
        self.layout_of.iter().position(Option::is_some).expect("the survey has found one")
    }

    pub fn open(&self, index: usize, handle: &InputHandle) -> Result<(Box<dyn Reader>, FileMap), Fault> {
        let input = open(&self.files[index], Some(self.kind), handle)?;
        let reader = self.reader(input, &self.declarations[usize::from(self.is_pinned[index])])?;
        let map = FileMap::new(index, &*reader, (&self.names, self.kind), &self.files[index].parts);
        let surveyed = self.layout_of[index].map(|layout| &self.layouts[layout]);
        let columns = map.in_stream.iter().flatten().copied().collect();
        if surveyed != Some(&Layout::of((&self.files[index], self.kind), &*reader, columns)) {
            let fault = Fault::new(format!("{} has changed during the run", self.files[index].path.display()));
            return Err(fault.help("wait until the folder is complete"));
        }
        Ok((reader, map))
    }

    /// Opens all rows of the stream as one file, as we write it.
    pub fn open_copy(&self, input: Input) -> Result<(Box<dyn Reader>, FileMap), Fault> {
        let mut declarations = self.declarations[0].clone();
        if self.kind == Kind::Csv {
            let (header, encoding) = (Some(Header::Line(1)), Some(encoding_rs::UTF_8));
            let (delimiter, data_line, footer) = (Some(b','), Some(2), Some(false));
            declarations.settings =
                InputSettings { delimiter, header, data_line, footer, encoding, ..declarations.settings };
        }
        if self.kind == Kind::Jsonl {
            let keys = self.columns.iter().filter(|column| column.location.is_in_row());
            declarations
                .schema
                .get_or_insert_default()
                .splice(..0, keys.map(|key| Declared::new(&key.name, Type::Text)));
        }
        let reader = format::open(input, &declarations)?;
        let map = FileMap::new(self.first(), &*reader, (&self.names, self.kind), &[]);
        Ok((reader, map))
    }

    pub fn column_of_partition(&self, name: &str) -> usize {
        self.names.of_partition(name).expect("every partition is a column")
    }
}

fn groups(files: &[DataFile], layout_of: &[Option<usize>]) -> Vec<usize> {
    let mut first = 0;
    let group = |(index, file): (usize, &DataFile)| {
        if layout_of[index].is_none() {
            return index;
        }
        if layout_of[index] != layout_of[first] || file.parts != files[first].parts {
            first = index;
        }
        first
    };
    files.iter().enumerate().map(group).collect()
}

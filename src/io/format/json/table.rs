//! JSON Lines as an input of a run.

use std::sync::Arc;

use super::array::Frame;
use super::keys::{Keys, ROOT};
use super::lines::LineReader;
use super::rows::Rows;
use super::sample::{Sample, Style};
use super::splice::Splicer;
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::Column;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::Source;
use crate::io::format::{self, Ids, Input, Kind, MessageReader, NewChunk, Reader, Target, Writer};

/// Bounds a chunk's table of cells where short rows share many columns.
const MOST_CELLS: usize = 1 << 20;

pub struct Table {
    /// Of the first input, whose style the output takes.
    style: Style,
    frame: Option<Frame>,
    first_name: String,
    pub(super) keys: Arc<Keys>,
    columns: Vec<Column>,
    name: Arc<str>,
    reader: LineReader,
}

fn open(input: Input, declarations: &Declarations) -> Result<(LineReader, Sample), Fault> {
    let mut reader = LineReader { source: Source::new(input.bytes, &input.name), line: 1, is_array: false };
    let sample = Sample::take(&mut reader, &declarations.settings)?;
    Ok((reader, sample))
}

impl Table {
    fn splicer(&self, plan: &Plan, ids: Ids) -> Result<Box<dyn Writer>, Fault> {
        if let Some(taken) = ids.names().iter().find(|name| self.keys.child(ROOT, name.as_bytes()).is_some()) {
            let message = format!("the input already has a key {}, which --ids and --clean would add", quote(taken));
            return Err(Fault::new(message).help("rename that key, or go without them"));
        }
        Ok(Box::new(Splicer::new(self.style, self.frame.clone(), &self.keys, plan, ids)))
    }

    pub fn open(input: Input, declarations: &Declarations) -> Result<Self, Fault> {
        let (reader, sample) = open(input, declarations)?;
        let mut keys = sample.keys()?;
        let columns = sample.columns(&mut keys, declarations)?;
        let Sample { style, frame, name, .. } = sample;
        Ok(Self { style, frame, keys: keys.into(), columns, name: name.as_str().into(), first_name: name, reader })
    }
}

impl Table {
    /// A reader of another input, with the same keys and columns.
    pub fn sibling(&self, input: Input, declarations: &Declarations) -> Result<Self, Fault> {
        let (reader, Sample { style, frame, name, .. }) = open(input, declarations)?;
        let (keys, columns) = (self.keys.clone(), self.columns.clone());
        Ok(Self { style, frame, keys, columns, name: name.as_str().into(), first_name: name, reader })
    }

    pub fn is_array(&self) -> bool {
        self.frame.is_some()
    }
}

impl Reader for Table {
    fn new_chunk(&self) -> NewChunk {
        || Box::<Rows>::default()
    }

    fn of_messages(&self) -> Option<&dyn MessageReader> {
        Some(self)
    }

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn append(&mut self, input: Input, declarations: &Declarations) -> Result<(), Fault> {
        let (reader, sample) = open(input, declarations)?;
        let (keys, ours, theirs) = (sample.keys()?, self.style.encoding, sample.style.encoding);
        let top = &keys.nodes[ROOT].children;
        // Any key may be absent, so only an input with nothing in common is taken for a mistake.
        let is_foreign = top.keys().all(|key| self.keys.child(ROOT, key).is_none());
        let difference = if is_foreign && !top.is_empty() && !self.columns.is_empty() {
            "they have no key in common".to_owned()
        } else if sample.frame.is_some() != self.frame.is_some() {
            "one is an array, and the other has a line for each row".to_owned()
        } else if ours != theirs && !ours.is_utf8() && !theirs.is_utf8() {
            format!("it is in {}, not {}", theirs.name(), ours.name())
        } else {
            (self.name, self.reader) = (sample.name.into(), reader);
            return Ok(());
        };
        Err(format::cannot_follow(&format!("{}:1", sample.name), &self.first_name, &difference, "layout"))
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        (target.kind == Kind::Jsonl).then(|| self.splicer(plan, ids))
    }

    fn read(&mut self, chunk: &mut dyn format::Chunk, target: usize) -> Result<bool, Fault> {
        let rows: &mut Rows = chunk.expect_mut();
        rows.belong_to(&self.name, &self.keys);
        rows.are_items = self.reader.is_array;
        let most_rows = (MOST_CELLS / self.columns.len().max(1)).max(1);
        let has_more = self.reader.fill(&mut rows.lines, target, most_rows, true)?;
        let LineReader { source, line, .. } = &self.reader;
        if !has_more && !source.ahead().trim_ascii().is_empty() {
            source.leave_out(*line);
        }
        Ok(has_more)
    }
}

//! Delimited text as an input of a run.

use std::sync::Arc;

use super::decode::Rows;
use super::splice::Splicer;
use super::{Head, Reader};
use crate::compiler::check::{Declarations, match_schema};
use crate::compiler::plan::Plan;
use crate::data::table::{self, Column, Header, InputSettings};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::{self, Ids, Input, Kind, MessageReader, NewChunk, Target, Writer};

pub struct Table {
    /// Of the first input, whose style the output takes.
    pub head: Head,
    columns: Vec<Column>,
    first_name: String,
    name: Arc<str>,
    pub(super) reader: Reader,
    is_last: bool,
}

/// `delimiter` is that of the rows before, if the input goes on from them.
fn open(input: Input, declarations: &Declarations, delimiter: Option<u8>) -> Result<(Reader, Head), Fault> {
    let schema_names: Vec<&str> = declarations.declared().iter().map(|declared| declared.name.as_str()).collect();
    let settings =
        InputSettings { delimiter: declarations.settings.delimiter.or(delimiter), ..declarations.settings.clone() };
    Reader::open(input.bytes, &input.name, &settings, &schema_names)
}

impl Table {
    pub fn open(input: Input, declarations: &Declarations) -> Result<Self, Fault> {
        let (name, is_last) = (input.name.clone(), input.is_last);
        let (reader, mut head) = open(input, declarations, None)?;
        let cells = std::mem::take(&mut head.sample);
        let sample: Vec<Vec<&[u8]>> = cells.iter().map(|column| column.iter().map(Vec::as_slice).collect()).collect();
        let (declared, delimiter) = (match_schema(&head.names, declarations.declared()), Some(head.dialect.delimiter));
        let mut columns =
            table::infer(&head.names, &sample, delimiter, &declarations.settings, &declared, &declarations.zone);
        Column::learn_nulls(&mut columns, &sample);
        for (stray, cells) in
            columns.iter_mut().zip(&sample).filter_map(|(column, cells)| Some((column.stray.as_mut()?, cells)))
        {
            let row = cells.iter().position(|cell| *cell == stray.word.as_bytes());
            stray.place = row.map(|row| format!("{name}:{}", head.sample_lines[row]));
        }
        Ok(Self { head, columns, name: name.as_str().into(), first_name: name, reader, is_last })
    }
}

impl format::Reader for Table {
    fn new_chunk(&self) -> NewChunk {
        || Box::<Rows>::default()
    }

    fn of_messages(&self) -> Option<&dyn MessageReader> {
        Some(self)
    }

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn layout(&self) -> InputSettings {
        let Head { dialect, names, preamble, header, header_line, data_line, .. } = &self.head;
        // A declared header is taken as it stands, with the `# ` that detection drops.
        let is_comment = header.clone().is_some_and(|header| preamble[header].starts_with(b"# "));
        let has_lines = !names.is_empty() && !is_comment;
        InputSettings {
            delimiter: (names.len() > 1).then_some(dialect.delimiter),
            header: has_lines.then_some(header_line.map_or(Header::Absent, Header::Line)),
            data_line: Some(*data_line).filter(|&line| has_lines && line != header_line.unwrap_or(0) + 1),
            encoding: (!dialect.encoding.is_utf8()).then_some(dialect.encoding.setting()),
            ..InputSettings::default()
        }
    }

    fn append(&mut self, input: Input, declarations: &Declarations) -> Result<(), Fault> {
        (self.name, self.is_last) = (input.name.as_str().into(), input.is_last);
        let resumes = input.resumes;
        let (reader, head) = open(input, declarations, resumes.then_some(self.head.dialect.delimiter))?;
        let goes_on_bare = resumes && head.header.is_none() && head.names.len() == self.head.names.len();
        let (ours, theirs) = (&self.head.names, if goes_on_bare { &self.head.names } else { &head.names });
        let (our_encoding, their_encoding) = (self.head.dialect.encoding, head.dialect.encoding);
        let difference = match (0..ours.len().min(theirs.len()))
            .find(|&at| ours[at].to_lowercase() != theirs[at].to_lowercase())
        {
            _ if theirs.is_empty() => None,
            Some(at) => Some(format!("its column {} is {}, not {}", at + 1, quote(&theirs[at]), quote(&ours[at]))),
            None if ours.len() != theirs.len() => Some(format!("it has {} columns, not {}", theirs.len(), ours.len())),
            None if ours.len() > 1 && head.dialect.delimiter != self.head.dialect.delimiter => {
                Some("it has another delimiter".to_owned())
            }
            None if our_encoding != their_encoding && !our_encoding.is_utf8() && !their_encoding.is_utf8() => {
                Some(format!("it is in {}, not {}", their_encoding.name(), our_encoding.name()))
            }
            None => None,
        };
        if let Some(difference) = difference {
            let place = format!("{}:{}", self.name, head.header_line.unwrap_or(1));
            return Err(format::cannot_follow(&place, &self.first_name, &difference, "layout"));
        }
        self.reader = reader;
        Ok(())
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        (target.kind == Kind::Csv).then(|| Ok(Box::new(Splicer::new(&self.head, plan, ids)) as _))
    }

    fn read(&mut self, chunk: &mut dyn format::Chunk, target: usize) -> Result<bool, Fault> {
        let rows: &mut Rows = chunk.expect_mut();
        (rows.name, rows.is_of_last_input) = (self.name.clone(), self.is_last);
        self.reader.read(&mut rows.chunk, target)
    }
}

//! Cuts an input into chunks.

use std::any::Any;
use std::fs::File;
use std::io::Read;

use super::{Batches, Chunk, Envelopes, Ids, Kind, NewChunk, Target, Writer};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, InputSettings};
use crate::error::Fault;

/// An opened file, pipe or table.
pub struct Input {
    pub name: String,
    /// By its name, or else by its content.
    pub kind: Kind,
    /// Decompressed. A pipe that has been silent for a second fails one read with `TimedOut`.
    pub bytes: Box<dyn Read + Send>,
    /// The same bytes, if they can be read in any order.
    pub file: Option<File>,
    /// In place of any bytes.
    pub batches: Option<Batches>,
    /// Whether no further input follows.
    pub is_last: bool,
    /// Whether it is a followed file again, which need not repeat its header.
    pub resumes: bool,
}

pub trait Reader: Any + Send {
    fn columns(&self) -> &[Column];

    /// The settings that would pin down what was detected about the first input.
    fn layout(&self) -> InputSettings {
        InputSettings::default()
    }

    fn new_chunk(&self) -> NewChunk;

    fn chunk_to_fill(&self) -> Box<dyn Chunk> {
        self.new_chunk()()
    }

    /// Goes on with a further input, which must have the same columns.
    fn append(&mut self, input: Input, declarations: &Declarations) -> Result<(), Fault>;

    /// Hears, before the first read, what the run will ask of its chunks and how many threads it has.
    fn prepare(&mut self, _plan: &Plan, _demand: Demand, _threads: usize) {}

    /// Refills `chunk` with about `target` bytes, or with what a live input has at hand. False at the end of an input.
    fn read(&mut self, chunk: &mut dyn Chunk, target: usize) -> Result<bool, Fault>;

    /// A writer that leaves all that is untouched as it is; nothing if the target needs a conversion.
    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>>;

    /// If the format's rows can come as messages.
    fn of_messages(&self) -> Option<&dyn MessageReader> {
        None
    }
}

impl dyn Reader {
    pub fn downcast<R: Reader>(&self) -> Option<&R> {
        (self as &dyn Any).downcast_ref()
    }

    pub fn downcast_mut<R: Reader>(&mut self) -> Option<&mut R> {
        (self as &mut dyn Any).downcast_mut()
    }
}

/// How much of the input a run needs, besides the columns that its plan uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// Nothing, as in a first pass.
    UsedColumns,
    /// The only output with cells has the input's format, and each of its rows once and in order.
    SameRows,
    Everything,
}

pub trait MessageReader {
    /// Whether every byte of a message counts, so that none is a blank or a line end.
    fn is_binary(&self) -> bool {
        false
    }

    /// Appends a message that is not blank as exactly one row without its line end, or says why it is none.
    /// Where tabs stand in for line breaks, `blanks` gets what each tab of the row was.
    fn frame(&self, message: &[u8], text: &mut Vec<u8>, blanks: &mut Vec<u8>) -> Result<(), &'static str>;

    /// Gets what it needs in order to load such rows, or gives the first that it cannot load for now.
    fn fetch(&self, _text: &[u8]) -> Result<(), (usize, Fault)> {
        Ok(())
    }

    /// Refills `chunk` with such rows, each ended by a line feed, and swaps their envelopes into it.
    fn load(&self, chunk: &mut dyn Chunk, text: &[u8], envelopes: &mut Envelopes);
}

/// For an input at `place` that differs from the `first` in its `aspect`, such as its layout.
pub fn cannot_follow(place: &str, first: &str, difference: &str, aspect: &str) -> Fault {
    Fault::new(format!("{place}: this input cannot follow {first}: {difference}"))
        .help(format!("several inputs are one stream, so they need the same {aspect}; run them one by one"))
}

/// A sample as a file, and the declarations with which to open it: messages are UTF-8, and have nothing above them.
pub fn sample_file(
    name: &str,
    kind: Kind,
    text: Vec<u8>,
    declared: &Declarations,
) -> Result<(Input, Declarations), Fault> {
    if declared.settings.encoding.is_some_and(|encoding| encoding != encoding_rs::UTF_8) {
        return Err(Fault::new(format!("{name}: messages must be UTF-8")).help("remove `encoding` from `input { }`"));
    }
    let encoding = Some(encoding_rs::UTF_8);
    let settings = InputSettings { header: None, data_line: None, encoding, ..declared.settings.clone() };
    let (schema, zone) = (declared.schema.clone(), declared.zone.clone());
    let bytes = Box::new(std::io::Cursor::new(text));
    // Its line numbers are no offsets.
    let name = format!("the sample of {name}");
    let input = Input { name, kind, bytes, file: None, batches: None, is_last: true, resumes: false };
    Ok((input, Declarations { settings, schema, zone, reach: declared.reach.clone(), ..Declarations::default() }))
}

//! Framed messages as the input of a run.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::catalogue::{Catalogue, Framing};
use super::writer::MessageWriter;
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::Column;
use crate::error::Fault;
use crate::io::format::binary::wire::Cursor;
use crate::io::format::encoded::columns::Columns;
use crate::io::format::encoded::patch::AsJson;
use crate::io::format::encoded::rows::{Rows, Schema};
use crate::io::format::{
    Chunk, Demand, Envelopes, Ids, Input, Kind, MessageReader, NewChunk, Reader, Target, Writer, drift,
};

pub struct Messages {
    columns: Columns,
    decoder: RefCell<Decoder>,
    /// Whether a writer needs the columns that the run does not use.
    needs_all: Cell<bool>,
}

struct Decoder {
    catalogue: Catalogue,
    /// The columns that the run uses, if that is not all.
    used: Option<Vec<String>>,
    /// Those that have been met, each showing no more than is used. The latest is first.
    framings: Vec<Framing>,
}

/// A batch has each message between its length and a line feed.
fn frame(message: &[u8], text: &mut Vec<u8>) {
    text.extend((message.len() as u32).to_le_bytes());
    text.extend_from_slice(message);
}

fn messages(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, length) = (next + 4, u32::from_le_bytes(*text[next..].first_chunk()?) as usize);
        next = start + length + 1;
        Some(start..start + length)
    })
}

impl Decoder {
    /// Makes the message's framing the first. Otherwise like [`Catalogue::find`].
    #[inline]
    fn find(&mut self, message: &[u8]) -> Result<Result<(), String>, Fault> {
        match self.framings.iter().position(|known| message.starts_with(&known.header)) {
            Some(0) => {}
            Some(index) => self.framings.swap(0, index),
            None => match self.catalogue.find(message)? {
                Ok(Framing { header, schema }) => {
                    self.framings.insert(0, Framing { header, schema: schema.showing(self.used.as_deref()) });
                }
                Err(cause) => return Ok(Err(cause)),
            },
        }
        Ok(Ok(()))
    }

    fn fill(&mut self, rows: &mut Rows, text: &[u8]) {
        rows.clear();
        rows.bytes.extend_from_slice(text);
        for bytes in messages(text) {
            let (message, sizes) = (&text[bytes.clone()], rows.view.sizes());
            let shown = self.find(message).unwrap_or_else(|fault| Err(fault.message)).and_then(|()| {
                let Framing { header, schema } = &self.framings[0];
                let mut from = Cursor { bytes: message, at: header.len() };
                match Rows::show(&mut rows.view, schema, &mut from) {
                    Ok(()) if from.at == message.len() => Ok(schema),
                    Ok(()) => Err(format!("it does not fit {}: it has bytes after its last field", schema.name)),
                    Err(damage) => Err(format!("it does not fit {}: {damage}", schema.name)),
                }
            });
            match shown {
                Ok(schema) => rows.push(bytes, schema, sizes),
                Err(cause) => rows.push_damaged(bytes, cause, sizes),
            }
        }
    }
}

impl Messages {
    /// Learns the columns from the schemas of a sample, whose messages are where `place` says. If the output
    /// `is_bound` to those schemas, no rule may go beyond them.
    pub fn open(
        (name, mut catalogue): (&str, Catalogue),
        (sample, place): (&[&[u8]], &dyn Fn(usize) -> String),
        declarations: &Declarations,
        is_bound: bool,
    ) -> Result<Self, Fault> {
        let (mut text, mut framings, mut first_cause) = (Vec::new(), Vec::<Framing>::new(), None);
        for (index, message) in sample.iter().enumerate() {
            match catalogue.find(message).map_err(|fault| fault.at(&place(index)))? {
                Ok(framing) if framings.iter().any(|known| known.schema.is(&framing.schema)) => {}
                Ok(framing) => framings.push(framing),
                Err(cause) => first_cause = first_cause.or_else(|| Some((place(index), cause))),
            }
            frame(message, &mut text);
            text.push(b'\n');
        }
        let Some(last) = framings.last().cloned() else {
            let (place, cause) = first_cause.expect("a sample has a message");
            return Err(Fault::new(format!("{place}: this message is bad, and no other shows a schema: {cause}"))
                .help("name the registry that the producers use, or pass the messages on with --from bytes"));
        };
        framings
            .extend(catalogue.newest(&last)?.filter(|new| framings.iter().all(|known| !known.schema.is(&new.schema))));

        let schemas: Vec<Schema> = framings.iter().map(|framing| framing.schema.clone()).collect();
        let (mut decoder, mut rows) = (Decoder { catalogue, used: None, framings }, Rows::default());
        decoder.fill(&mut rows, &text);
        let columns = Columns::new(name, (&schemas, &mut rows), declarations, is_bound)?;
        Ok(Self { columns, decoder: decoder.into(), needs_all: false.into() })
    }

    /// What a later run needs in order to have the same columns.
    pub fn save(&self) -> Vec<u8> {
        self.decoder.borrow().catalogue.save()
    }

    fn show_only(&self, used: Option<Vec<String>>) {
        let mut decoder = self.decoder.borrow_mut();
        (decoder.used, decoder.framings) = (used.filter(|_| !self.needs_all.get()), Vec::new());
    }
}

impl Reader for Messages {
    fn columns(&self) -> &[Column] {
        &self.columns.all
    }

    fn new_chunk(&self) -> NewChunk {
        || Box::<Rows>::default()
    }

    fn append(&mut self, _: Input, _: &Declarations) -> Result<(), Fault> {
        unreachable!("a topic is the only input")
    }

    fn prepare(&mut self, plan: &Plan, _: Demand, _: usize) {
        self.show_only(Columns::used_by(plan));
    }

    fn read(&mut self, _: &mut dyn Chunk, _: usize) -> Result<bool, Fault> {
        Ok(false)
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        if target.kind != Kind::Framed {
            self.needs_all.set(true);
            self.show_only(None);
            return self.columns.json.writer(plan, ids, target).map(|lines| lines.map(AsJson::boxed));
        }
        let lines = self.columns.json.writer(plan, ids, Target { kind: Kind::Jsonl, ..target })?;
        let lines = lines.and_then(|lines| drift::with_drift(lines, plan, ids, drift::Framing::Messages));
        Some(lines.map(|lines| Box::new(MessageWriter::new(plan, lines)) as _))
    }

    fn of_messages(&self) -> Option<&dyn MessageReader> {
        Some(self)
    }
}

impl MessageReader for Messages {
    fn is_binary(&self) -> bool {
        true
    }

    fn frame(&self, message: &[u8], text: &mut Vec<u8>, _: &mut Vec<u8>) -> Result<(), &'static str> {
        frame(message, text);
        Ok(())
    }

    fn fetch(&self, text: &[u8]) -> Result<(), (usize, Fault)> {
        let mut decoder = self.decoder.borrow_mut();
        let mut fetch = |(row, bytes)| decoder.find(&text[bytes]).map(drop).map_err(|fault| (row, fault));
        messages(text).enumerate().try_for_each(|message: (usize, Range<usize>)| fetch(message))
    }

    fn load(&self, chunk: &mut dyn Chunk, text: &[u8], envelopes: &mut Envelopes) {
        let rows: &mut Rows = chunk.expect_mut();
        self.decoder.borrow_mut().fill(rows, text);
        self.columns.load(rows, envelopes);
    }
}

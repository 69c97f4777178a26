//! Messages in a format that is not read. Each is a row whose one cell has its bytes, which no rule can change.

use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Doubt, Type};
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::{
    ByteSink, Chunk, Envelopes, Ids, Input, Kind, MessageReader, NewChunk, Outlet, Reader, Target, Writer, hex, json,
};

const NAME: &str = "bytes";

/// The rows are lines of JSON, with the bytes in hexadecimal.
pub struct Opaque {
    json: json::Table,
    columns: Vec<Column>,
}

impl Opaque {
    pub fn new(name: &str, declarations: &Declarations) -> Result<Self, Fault> {
        let json = json::Table::from_sample(name, &[format!("{{\"{NAME}\":\"-\"}}").as_bytes()], declarations)?;
        let mut columns = json.columns().to_vec();
        let problem = format!("the column `{NAME}` has the whole message, which is copied but cannot be used in rules");
        columns[0] = Column::typed(NAME, Type::Text, None, &declarations.zone).with_own_null();
        (columns[0].is_opaque, columns[0].declared) = (true, json.columns()[0].declared);
        columns[0].doubt = Some(Doubt { problem, declarations: Vec::new() });
        Ok(Self { json, columns })
    }
}

impl Reader for Opaque {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn new_chunk(&self) -> NewChunk {
        self.json.new_chunk()
    }

    fn append(&mut self, _: Input, _: &Declarations) -> Result<(), Fault> {
        unreachable!("a topic is the only input")
    }

    fn read(&mut self, _: &mut dyn Chunk, _: usize) -> Result<bool, Fault> {
        Ok(false)
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        if target.kind == Kind::Bytes { Some(Ok(Box::new(Verbatim))) } else { self.json.writer(plan, ids, target) }
    }

    fn of_messages(&self) -> Option<&dyn MessageReader> {
        Some(self)
    }
}

impl MessageReader for Opaque {
    fn is_binary(&self) -> bool {
        true
    }

    fn frame(&self, message: &[u8], text: &mut Vec<u8>, _: &mut Vec<u8>) -> Result<(), &'static str> {
        text.extend([b"{\"", NAME.as_bytes(), b"\":\""].into_iter().flatten());
        hex::write(message, text);
        text.extend_from_slice(b"\"}");
        Ok(())
    }

    fn load(&self, chunk: &mut dyn Chunk, text: &[u8], envelopes: &mut Envelopes) {
        self.json.load(chunk, text, envelopes);
    }
}

struct Verbatim;

impl Writer for Verbatim {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self)
    }

    fn sink(&self, _: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        unreachable!("such messages go only to a topic")
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, _: &mut Diff, out: &mut Vec<u8>) {
        let quoted = &chunk.padded()[json::span(chunk, row, 0)];
        hex::read(&quoted[1..quoted.len() - 1], out).expect("the reader wrote these digits");
    }
}

//! CSV lines that come as messages. They have no header, so the schema names their columns.

use super::Table;
use super::decode::Rows;
use super::scan::Scan;
use crate::compiler::check::Declarations;
use crate::data::table::Header;
use crate::error::Fault;
use crate::io::format::{Envelopes, Kind, MessageReader, sample_file, write_cell};

impl Table {
    pub fn from_sample(name: &str, sample: &[&[u8]], declarations: &Declarations) -> Result<Self, Fault> {
        // An open quote would take in the messages after it.
        let closed = sample.iter().filter(|message| memchr::memchr_iter(b'"', message).count().is_multiple_of(2));
        let text: Vec<u8> = closed.flat_map(|message| message.iter().chain(b"\n")).copied().collect();
        let (input, mut settled) = sample_file(name, Kind::Csv, text.clone(), declarations)?;
        settled.settings.header = Some(Header::Absent);
        let numbered = Self::open(input, &settled)?;

        let (names, schema) = (&numbered.head.names, declarations.declared());
        if schema.iter().all(|entry| names.contains(&entry.name)) {
            return Ok(numbered);
        }
        if schema.len() != names.len() {
            let message =
                format!("{name}: the messages have {} fields, and the schema names {}", names.len(), schema.len());
            return Err(Fault::new(message).help("they have no header, so name every field in order, or use c1, c2, …"));
        }
        let (delimiter, mut header) = (numbered.head.dialect.delimiter, Vec::new());
        for (entry, left) in schema.iter().zip((0..schema.len()).rev()) {
            write_cell(entry.name.as_bytes(), false, delimiter, &mut header);
            header.push(if left > 0 { delimiter } else { b'\n' });
        }
        let (input, _) = sample_file(name, Kind::Csv, [header, text].concat(), declarations)?;
        (settled.settings.header, settled.settings.data_line) = (Some(Header::Line(1)), Some(2));
        settled.settings.delimiter = settled.settings.delimiter.or((schema.len() > 1).then_some(delimiter));
        Self::open(input, &settled)
    }
}

impl MessageReader for Table {
    fn frame(&self, message: &[u8], text: &mut Vec<u8>, _: &mut Vec<u8>) -> Result<(), &'static str> {
        if memchr::memchr3(b'"', b'\r', b'\n', message).is_some() {
            let mut scan = Scan::default();
            scan.extend(message, self.reader.shape.delimiter);
            if !scan.record_ends.is_empty() {
                return Err("it has a line break outside quotes, and so more than one row");
            }
            if scan.in_quotes() {
                return Err("it has a quote that never closes");
            }
        }
        text.extend_from_slice(message);
        Ok(())
    }

    fn load(&self, rows: &mut dyn crate::io::format::Chunk, text: &[u8], envelopes: &mut Envelopes) {
        let Rows { chunk, envelopes: own, .. }: &mut Rows = rows.expect_mut();
        chunk.reset(1);
        chunk.text.spare(0, text.len()).copy_from_slice(text);
        chunk.advance(text.len(), self.reader.shape.delimiter);
        let records = chunk.scan.record_ends.len();
        chunk.index(records, records, self.reader.shape);
        std::mem::swap(own, envelopes);
    }
}

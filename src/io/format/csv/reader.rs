//! Cuts the input into chunks of whole records.

use std::io::Read;
use std::ops::Range;

use super::chunk::Shape;
use super::faults::{CLOSE_THE_QUOTE, record_too_long, unclosed_quote};
use super::field::cell;
use super::footer::{Ending, Footer};
use super::scan::{BLANKS, count_breaks, is_blank};
use super::{Chunk, Head, detect};
use crate::data::table::InputSettings;
use crate::error::Fault;
use crate::io::bytes::{Source, Stop};
use crate::io::format::row_text::read_size;
use crate::io::format::{LONGEST_RECORD, SAMPLE_BYTES, SAMPLE_ROWS};

/// The longest record, and enough more to tell where its line end stops.
const LONGEST_CHUNK: usize = LONGEST_RECORD + 2;
/// Twice the rows of a spreadsheet, which may save all its empty ones.
const LONGEST_FOOTER: usize = 1 << 21;

pub struct Reader {
    source: Source,
    pub(super) shape: Shape,
    footer: Footer,
    /// The line on which the next chunk starts.
    line: u64,
    /// Whether the line before that is blank.
    after_blank: bool,
}

impl Reader {
    /// Works out how the input is written, and samples its first rows.
    ///
    /// A live input reports a pause by failing a read with `TimedOut` or `WouldBlock`, after having waited.
    /// That ends the sample; afterwards such reads are just repeated.
    pub fn open(
        input: Box<dyn Read + Send>,
        name: &str,
        settings: &InputSettings,
        schema_names: &[&str],
    ) -> Result<(Reader, Head), Fault> {
        let mut source = Source::new(input, name);
        let (mut head, shape, footer) = detect::head(&mut source, settings, schema_names)?;
        let mut reader = Reader { source, shape, footer, line: head.data_line, after_blank: false };
        reader.sample(&mut head)?;
        Ok((reader, head))
    }

    /// Refills `chunk` with whole records of about `target` bytes, or with those at hand after a short read.
    /// Returns false at the end of the input.
    pub fn read(&mut self, chunk: &mut Chunk, target: usize) -> Result<bool, Fault> {
        self.fill(chunk, target, true)
    }

    /// Reads the first rows and puts them back.
    fn sample(&mut self, Head { sample: columns, sample_lines: lines, .. }: &mut Head) -> Result<(), Fault> {
        columns.resize(self.shape.width, Vec::new());
        let (mut chunk, mut taken, first_line) = (Chunk::default(), Vec::new(), self.line);
        while lines.len() < SAMPLE_ROWS && taken.len() < SAMPLE_BYTES && self.fill(&mut chunk, 64 << 10, false)? {
            let wanted = (0..chunk.text.rows())
                .take_while(|&row| taken.len() + chunk.text.row(row).start < SAMPLE_BYTES)
                .filter(|&row| chunk.malformation(row).is_none());
            let (mut line, mut counted) = (chunk.line_at(0), 0);
            for row in wanted.take(SAMPLE_ROWS - lines.len()) {
                for (column, cells) in columns.iter_mut().enumerate() {
                    cells.push(cell(chunk.text.bytes(), chunk.field(row, column)));
                }
                let start = chunk.text.row(row).start;
                (line, counted) = (line + count_breaks(&chunk.text.bytes()[counted..start]), start);
                lines.push(line);
            }
            taken.extend_from_slice(chunk.text.bytes());
        }
        self.source.unread(&taken);
        (self.line, self.after_blank) = (first_line, false);
        Ok(())
    }

    /// Returns false at the end of the input, and at a pause unless `patient`.
    fn fill(&mut self, chunk: &mut Chunk, target: usize, patient: bool) -> Result<bool, Fault> {
        chunk.reset(self.line);
        let mut examined = 0;
        let (records, trailer) = loop {
            let len = chunk.text.bytes().len();
            if len == LONGEST_CHUNK || examined > LONGEST_FOOTER {
                return Err(self.too_long(chunk, examined));
            }
            let size = read_size(len, target).min(LONGEST_CHUNK - len);
            match self.source.read(chunk.text.spare(len, size), patient) {
                Ok(0) if len == 0 => return Ok(false),
                Ok(0) if self.source.broke_off() && (chunk.scan.in_quotes() || !ends_line(chunk.text.bytes())) => {
                    self.source.leave_out(chunk.line_at(chunk.record_start(chunk.scan.record_ends.len())));
                    return Ok(false);
                }
                Ok(0) if chunk.scan.in_quotes() => return Err(unclosed_quote(self.source.name(), quote_line(chunk))),
                Ok(0) => {
                    chunk.finish();
                    let records = chunk.scan.record_ends.len();
                    break (records, self.trailer(chunk, examined..records));
                }
                Ok(size) => chunk.advance(size, self.shape.delimiter),
                Err(Stop::Paused) => {
                    self.source.unread(chunk.text.bytes());
                    return Ok(false);
                }
                Err(stop) => return Err(self.source.fault(stop, chunk.line_at(len))),
            }
            let whole = whole_records(chunk);
            match self.trailer(chunk, examined..whole) {
                0 => examined = whole,
                ready => break (ready, ready),
            }
        };
        if chunk.scan.record_end(0) > LONGEST_RECORD {
            return Err(record_too_long(self.source.name(), self.line));
        }
        self.source.unread(&chunk.text.bytes()[chunk.record_start(records)..]);
        self.after_blank = is_blank_line(chunk.record(records - 1));
        chunk.index(records, trailer, self.shape);
        self.line += if chunk.scan.multiline { count_breaks(chunk.text.bytes()) } else { records as u64 };
        Ok(true)
    }

    /// The first record of a footer that no row follows, or else the end of `new`.
    /// The records before `new` are known to be such a footer.
    fn trailer(&self, chunk: &Chunk, new: Range<usize>) -> usize {
        let mut trailer = new.end;
        for record in new.clone().rev() {
            match self.ending(chunk, record) {
                Ending::Row => return trailer,
                Ending::Either => {}
                Ending::Footer => trailer = record,
            }
        }
        if new.start == 0 { trailer } else { 0 }
    }

    fn ending(&self, chunk: &Chunk, record: usize) -> Ending {
        let (bytes, delimiter) = (chunk.record(record), self.shape.delimiter);
        if bytes.iter().all(|&byte| byte == delimiter || is_blank(byte)) {
            return if delimiter != BLANKS && bytes.contains(&delimiter) { Ending::Footer } else { Ending::Either };
        }
        let after_blank = record.checked_sub(1).map_or(self.after_blank, |above| is_blank_line(chunk.record(above)));
        self.footer.judge(&chunk.cells(record), after_blank)
    }

    fn too_long(&self, chunk: &Chunk, held_back: usize) -> Fault {
        let name = self.source.name();
        if chunk.scan.in_quotes() && held_back <= LONGEST_FOOTER {
            let line = quote_line(chunk);
            Fault::new(format!(
                "{name}:{line}: a quote opens here and does not close within a record's limit of 64 MiB"
            ))
            .help(CLOSE_THE_QUOTE)
        } else if held_back > LONGEST_FOOTER || chunk.record_start(held_back) > LONGEST_RECORD / 2 {
            Fault::new(format!(
                "{name}:{}: lines that are no rows start here, and pass the limit of 2 million lines or 64 MiB",
                self.line
            ))
            .help("remove the empty rows")
        } else {
            record_too_long(name, chunk.line_at(chunk.record_start(held_back)))
        }
    }
}

/// A carriage return at the very end may be half of a line end, so its record has to wait.
fn whole_records(chunk: &Chunk) -> usize {
    let undecided = chunk.text.bytes().last() == Some(&b'\r') && !chunk.scan.in_quotes();
    chunk.scan.record_ends.len() - usize::from(undecided)
}

fn is_blank_line(record: &[u8]) -> bool {
    record.iter().all(|&byte| is_blank(byte))
}

fn ends_line(bytes: &[u8]) -> bool {
    matches!(bytes.last(), Some(b'\n' | b'\r'))
}

/// The line on which the chunk's last field starts.
fn quote_line(chunk: &Chunk) -> u64 {
    chunk.line_at(chunk.scan.separators.last().map_or(0, |&separator| separator as usize + 1))
}

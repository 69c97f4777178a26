//! The start of a file: its encoding, its line ends and its first rows.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::array::{self, Frame};
use super::lines::{LineReader, line_of};
use crate::data::encoding::Encoding;
use crate::data::table::InputSettings;
use crate::error::Fault;
use crate::io::bytes::Source;
use crate::io::format::lines::{MOST_BLANKS, only_blanks};
use crate::io::format::row_text::{PADDING, RowText};
use crate::io::format::{SAMPLE_BYTES, SAMPLE_ROWS};

pub const MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Copy)]
pub struct Style {
    pub encoding: Encoding,
    pub has_mark: bool,
    /// That of the first row.
    pub line_end: &'static [u8],
}

/// The first 1,000 rows within 16 MiB.
pub struct Sample {
    pub style: Style,
    /// If the file is an array.
    pub frame: Option<Frame>,
    pub name: String,
    pub text: Vec<u8>,
    /// Each with the number of its line.
    pub rows: Vec<(Range<usize>, u64)>,
}

impl Sample {
    /// Reads the first rows and puts them back, all but a byte order mark.
    pub fn take(reader: &mut LineReader, settings: &InputSettings) -> Result<Self, Fault> {
        let known = known_encoding(&mut reader.source, settings)?;
        reader.source.decode_as(known.unwrap_or_default());
        let has_mark = reader.source.ahead().starts_with(MARK);
        reader.source.skip(if has_mark { MARK.len() } else { 0 });
        let opening = array::open(&mut reader.source)?;
        reader.is_array = opening.is_some();
        reader.line += opening.iter().flatten().filter(|&&byte| byte == b'\n').count() as u64;
        let mut sample = Self::read(reader, Style { encoding: known.unwrap_or_default(), has_mark, line_end: b"\n" })?;
        let encoding = known.unwrap_or_else(|| Encoding::guess_narrow(&sample.text));
        if encoding != sample.style.encoding {
            reader.source.decode_as(encoding);
            sample = Self::read(reader, Style { encoding, ..sample.style })?;
        }
        let rows = sample.rows.iter().map(|(row, _)| &sample.text[row.clone()]);
        sample.frame = opening.map(|opening| Frame::new(opening, rows));
        if sample.frame.is_none() {
            sample.refuse_document()?;
        }
        Ok(sample)
    }

    fn read(reader: &mut LineReader, mut style: Style) -> Result<Self, Fault> {
        let (mut lines, mut text, mut rows) = (RowText::default(), Vec::new(), Vec::<(Range<usize>, u64)>::new());
        let first_line = reader.line;
        // With nothing at all to go by, even a live input has to be waited for.
        while rows.len() < SAMPLE_ROWS
            && text.len() < SAMPLE_BYTES
            && reader.fill(&mut lines, 64 << 10, SAMPLE_ROWS - rows.len(), rows.is_empty())?
        {
            let in_text =
                |row| (text.len() + lines.row(row).start..text.len() + lines.row(row).end, line_of(&lines, row));
            rows.extend((0..lines.rows()).map(in_text).filter(|(line, _)| line.start < SAMPLE_BYTES));
            text.extend_from_slice(lines.bytes());
            if rows.first().map_or(text.len(), |(first, _)| first.start) > MOST_BLANKS {
                return Err(only_blanks(reader.source.name()));
            }
        }
        reader.source.unread(&text);
        reader.line = first_line;
        if let Some((first, _)) = rows.first() {
            let ends = [&b"\r\n"[..], b"\r"];
            style.line_end = ends.into_iter().find(|end| text[first.end..].starts_with(end)).unwrap_or(b"\n");
        }
        text.truncate(rows.last().map_or(0, |(last, _)| last.end));
        text.extend([b'\n'; PADDING]);
        Ok(Self { style, frame: None, name: reader.source.name().to_owned(), text, rows })
    }

    /// Tells JSON that is not in lines from a first row that is merely broken.
    fn refuse_document(&self) -> Result<(), Fault> {
        let Some((first, line)) = self.rows.first() else { return Ok(()) };
        let text = self.text[first.start..].trim_ascii_end();
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        let spans_lines = match values.next() {
            Some(Ok(_)) => values.byte_offset() > first.len(),
            Some(Err(error)) if error.is_eof() => self.rows.len() > 2,
            Some(Err(error)) if error.line() > 3 => true,
            _ => return Ok(()),
        };
        let (what, help) = match text.trim_ascii_start() {
            [b'[', ..] => (
                "a JSON array of values without names",
                "make each row an object whose keys name the columns, as `jq -c '{t: .[0], v: .[1]}'` does",
            ),
            [b'{', ..] if spans_lines => (
                "a JSON object spread over several lines",
                "give each row one line, as `jq -c .` does, or `jq -c '.rows[]'` for the objects under a key `rows`",
            ),
            _ => return Ok(()),
        };
        Err(Fault::new(format!("{}:{line}: this is {what}, not JSON Lines", self.name)).help(help))
    }
}

/// The encoding that the scenario declares, or that the first bytes give away.
fn known_encoding(source: &mut Source, settings: &InputSettings) -> Result<Option<Encoding>, Fault> {
    const ENOUGH: usize = 8;
    while source.ahead().len() < ENOUGH && !source.ahead().contains(&b'\n') {
        if !source.look_further(true).map_err(|stop| source.fault(stop, 1))? {
            break;
        }
    }
    let start = &source.ahead()[..source.ahead().len().min(ENOUGH)];
    Encoding::known(source.name(), settings.encoding, start)
}

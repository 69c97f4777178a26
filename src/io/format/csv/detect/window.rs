//! The start of the input that detection looks at, and its encoding.
//!
//! The window's extent follows from the text alone, never from how much a read happened to bring.

use std::ops::Range;

use crate::data::encoding::Encoding;
use crate::data::table::{Header, InputSettings};
use crate::error::Fault;
use crate::io::bytes::{Source, Stop};
use crate::io::format::LONGEST_RECORD;
use crate::io::format::csv::faults::record_too_long;
use crate::io::format::csv::scan::{after_break, count_breaks};
use crate::io::format::lines::{MOST_BLANKS, only_blanks};

/// A thousand rows, and room for what stands above them.
const LINES: usize = 1_100;
/// With long lines, a few have to do.
const FEW_LINES: usize = 4;
const MANY_BYTES: usize = 4 << 20;
/// Enough for any signature, and for telling UTF-16.
const FIRST_BYTES: usize = 256;

/// How a file starts, what it then is, and what to do about it.
const SIGNATURES: [(&[u8], (&str, &str)); 16] = [
    (b"PK\x03\x04", ("a workbook or a zip archive", "save the sheet as CSV, or unpack the archive")),
    (b"\xd0\xcf\x11\xe0", ("a workbook", "save the sheet as CSV")),
    (b"PAR1\x15", ("Parquet", "read it with `--from parquet`")),
    (b"ARROW1\0", ("Arrow", "read it with `--from arrow`")),
    (b"\x1f\x8b", ("compressed with gzip", "unpack it first")),
    (b"\x28\xb5\x2f\xfd", ("compressed with zstd", "unpack it first")),
    (b"\xfd7zXZ\0", ("compressed with xz", "unpack it first")),
    (b"BZh91AY&SY", ("compressed with bzip2", "unpack it first")),
    (b"SQLite format 3\0", ("an SQLite database", "export its table as CSV")),
    (b"\x89HDF", ("HDF5 or NetCDF", "export its table as CSV")),
    (b"<?xml ", ("XML", "export its table as CSV")),
    (b"<!DOCTYPE ", ("a web page", "if it came from a link, download the data itself")),
    (b"<html", ("a web page", "open it in a spreadsheet, and save the sheet as CSV")),
    (b"%PDF-", ("a PDF document", "export its table as CSV")),
    (b"\xff\xfe\0\0", ("UTF-32", "convert it to UTF-8")),
    (b"\0\0\xfe\xff", ("UTF-32", "convert it to UTF-8")),
];

/// Settles the encoding, and returns it with the length of the window, which is then ahead in `source` as UTF-8.
pub fn open(source: &mut Source, settings: &InputSettings) -> Result<(Encoding, usize), Fault> {
    let name = source.name().to_owned();
    let start = first_bytes(source)?;
    if let Some((_, (kind, help))) = SIGNATURES.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(Fault::new(format!("{name}:1: this file is {kind}, not delimited text")).help(*help));
    }
    let encoding = match Encoding::known(&name, settings.encoding, &start)? {
        Some(encoding) => encoding,
        None => gather(source, settings).map(|len| Encoding::guess_narrow(&source.ahead()[..len]))?,
    };
    source.decode_as(encoding);
    let len = gather(source, settings)?;
    let text = &source.ahead()[..len];
    let line = |at| count_breaks(&text[..at]) + 1;
    if let Some(at) = binary(text, settings).filter(|_| settings.encoding.is_none()) {
        return Err(Fault::new(format!("{name}:{}: this looks like binary data, not delimited text", line(at))).help(
            "export the data as CSV; if it is text, declare its encoding, as in `input { encoding \"utf-8\" }`",
        ));
    }
    match str::from_utf8(text) {
        Ok(_) => Ok((encoding, len)),
        Err(error) => Err(source.fault(Stop::Undecodable(encoding), line(error.valid_up_to()))),
    }
}

fn first_bytes(source: &mut Source) -> Result<Vec<u8>, Fault> {
    while source.ahead().len() < FIRST_BYTES {
        match source.look_further(memchr::memchr2(b'\n', b'\r', source.ahead()).is_none()) {
            Ok(true) => {}
            Ok(false) | Err(Stop::Paused) => break,
            Err(stop) => return Err(source.fault(stop, 1)),
        }
    }
    Ok(source.ahead().iter().take(FIRST_BYTES).copied().collect())
}

/// Looks ahead until the window is full, the input ends, or a live input pauses after a row.
fn gather(source: &mut Source, settings: &InputSettings) -> Result<usize, Fault> {
    let header = if let Some(Header::Line(line)) = settings.header { line } else { 0 };
    let first_counted = settings.data_line.unwrap_or(0).max(header);
    let (mut start, mut searched, mut number) = (0, 0, 1);
    let (mut lines, mut has_row, mut blanks) = (0, false, 0);
    loop {
        let text = source.ahead();
        let end = memchr::memchr2(b'\n', b'\r', &text[searched..]).map(|found| searched + found);
        searched = end.unwrap_or(text.len());
        if searched - start > LONGEST_RECORD {
            return Err(record_too_long(source.name(), number));
        }
        if let Some(end) = end.filter(|&end| &text[end..] != b"\r") {
            let line = text[start..end].trim_ascii();
            if number >= first_counted && !line.is_empty() {
                // A hash sign may also start a row, but only below a header.
                lines += usize::from(lines > 0 || !line.starts_with(b"#"));
                has_row |= lines > 1 || (lines == 1 && line[0].is_ascii_digit());
            }
            blanks += if line.is_empty() { after_break(text, end) - start } else { 0 };
            start = after_break(text, end);
            if blanks > MOST_BLANKS {
                return if lines > 0 { Ok(start) } else { Err(only_blanks(source.name())) };
            }
            (searched, number) = (start, number + 1);
            if lines == LINES || (lines >= FEW_LINES && start > MANY_BYTES) || start > 2 * LONGEST_RECORD {
                return Ok(start);
            }
            continue;
        }
        match source.look_further(!has_row) {
            Ok(true) => {}
            Ok(false) if source.broke_off() => return Ok(start),
            Ok(false) => return Ok(source.ahead().len()),
            Err(Stop::Paused) => return Ok(start),
            Err(stop) => return Err(source.fault(stop, count_breaks(source.ahead()) + 1)),
        }
    }
}

/// The position of the first of many control characters, or of a zero byte that no line of plain text precedes.
/// Zeros further down are what a logger leaves when it loses power.
fn binary(text: &[u8], settings: &InputSettings) -> Option<usize> {
    let is_control = |byte: &u8| matches!(byte, 1..8 | 14..=26) && settings.delimiter != Some(*byte);
    let start = &text[..text.len().min(16 * FIRST_BYTES)];
    let many = start.iter().filter(|byte| is_control(byte)).count() > 2 + start.len() / 32;
    let follows_text = |zero: usize| count_breaks(&text[..zero]) > 0 && !text[..zero].iter().any(is_control);
    let zero = memchr::memchr(0, text).filter(|&zero| settings.delimiter != Some(0) && !follows_text(zero));
    zero.or_else(|| start.iter().position(is_control).filter(|_| many))
}

/// The lines of `text` from `start` on, without their line ends and heedless of quotes.
pub fn physical_lines(text: &[u8], mut start: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let line = start..start + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
        start = after_break(text, line.end);
        Some(line)
    })
}

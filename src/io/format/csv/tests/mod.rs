mod detection;
mod properties;
mod reading;
mod real;

use std::io::{self, Cursor, Read};

use super::field::cell;
use super::{Chunk, Head, Reader};
use crate::data::table::InputSettings;
use crate::error::Fault;

/// Gives at most `step` bytes a read.
struct Trickle {
    bytes: Cursor<Vec<u8>>,
    step: usize,
}

impl Read for Trickle {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let size = out.len().min(self.step);
        self.bytes.read(&mut out[..size])
    }
}

/// A row's line, and its cells or what is wrong with it.
type Row = (u64, Result<Vec<String>, String>);

#[derive(Debug)]
struct Table {
    head: Head,
    rows: Vec<Row>,
}

impl Table {
    /// The rows with `|` between cells, and `!` for a malformed one.
    fn show(&self) -> Vec<String> {
        self.rows.iter().map(|(_, cells)| cells.as_ref().map_or("!".into(), |cells| cells.join("|"))).collect()
    }
}

/// Reads everything, and checks what must hold for any input.
fn read_in(input: &[u8], settings: &InputSettings, names: &[&str], step: usize, target: usize) -> Result<Table, Fault> {
    let trickle = Trickle { bytes: Cursor::new(input.to_vec()), step };
    let (mut reader, head) = Reader::open(Box::new(trickle), "in.csv", settings, names)?;
    let (mut chunk, mut rows, mut copy) = (Chunk::default(), Vec::<Row>::new(), Vec::new());
    head.dialect.encoding.encode(&head.preamble, &mut copy);
    while reader.read(&mut chunk, target)? {
        head.dialect.encoding.encode(chunk.text.bytes(), &mut copy);
        assert!(
            chunk.text.padded().starts_with(chunk.text.bytes())
                && chunk.text.padded().len() >= chunk.text.bytes().len() + 64
        );
        let in_rows: usize =
            (0..chunk.text.rows()).map(|row| chunk.text.row_end(row) - chunk.text.row(row).start).sum();
        assert_eq!(chunk.has_gaps, in_rows < chunk.text.bytes().len());
        for row in 0..chunk.text.rows() {
            let text =
                |column| String::from_utf8_lossy(&cell(chunk.text.bytes(), chunk.field(row, column))).into_owned();
            let cells = match chunk.malformed.iter().find(|(bad, _)| *bad as usize == row) {
                Some((_, cause)) => Err(cause.to_string()),
                None => Ok((0..head.names.len()).map(text).collect()),
            };
            rows.push((chunk.line(row), cells));
        }
    }
    assert!(copy == input, "the bytes changed");
    for (column, sample) in head.sample.iter().enumerate() {
        let cells = rows.iter().filter_map(|(_, cells)| cells.as_ref().ok()).take(1000);
        assert!(cells.map(|cells| cells[column].as_bytes()).eq(sample), "the sample is not the first rows");
    }
    Ok(Table { head, rows })
}

/// Reads with several sizes of reads and chunks, which must all agree.
fn read_with(input: impl AsRef<[u8]>, settings: &InputSettings, names: &[&str]) -> Result<Table, Fault> {
    let whole = read_in(input.as_ref(), settings, names, usize::MAX, 1 << 12);
    for (step, target) in [(1, 1), (3, 100), (usize::MAX, 7)] {
        assert_eq!(format!("{:?}", read_in(input.as_ref(), settings, names, step, target)), format!("{whole:?}"));
    }
    whole
}

fn read(input: impl AsRef<[u8]>) -> Result<Table, Fault> {
    read_with(input, &InputSettings::default(), &[])
}

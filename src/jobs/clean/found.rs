//! What the steps flagged, as `pol score` takes it.

use arrow_schema::{DataType, Field};

use crate::data::table::Column;
use crate::engine::repair::{Operation, Row};
use crate::error::Fault;
use crate::io::format::arrow::{RecordSink, Value};
use crate::io::format::formula::write_guarded_line;
use crate::io::format::{ByteSink, Kind, LineSink, Outlet, Portion, Target};

const HEADER: [&str; 2] = ["row", "column"];

pub struct Found<'a> {
    columns: &'a [Column],
    /// Whether it is a table in memory. A file is CSV.
    is_table: bool,
    portion: Portion,
    pub sink: Box<dyn ByteSink>,
}

/// The cells of an input row that some step flagged, each once. `None` is the row as a whole, and comes first.
pub fn flagged(row: &Row) -> Vec<Option<usize>> {
    if row.is_added() {
        return Vec::new();
    }
    let flag = |operation| if let Operation::Flagged(cell) = operation { Some(cell) } else { None };
    let mut cells: Vec<_> = row.notes.iter().filter_map(|note| flag(note.operation)).collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

impl<'a> Found<'a> {
    pub fn new(columns: &'a [Column], outlet: Outlet) -> Result<Self, Fault> {
        let is_table = outlet.collector.is_some();
        let sink: Box<dyn ByteSink> = if is_table {
            let fields = HEADER.into_iter().zip([DataType::Int64, DataType::Utf8]);
            let fields = fields.map(|(name, ty)| Field::new(name, ty, false)).collect();
            Box::new(RecordSink::new(outlet, fields, Target { kind: Kind::Arrow, threads: 1 })?)
        } else {
            let mut header = Vec::new();
            write_guarded_line(HEADER, &mut header);
            Box::new(LineSink::plain(outlet, &header)?)
        };
        Ok(Self { columns, is_table, portion: Portion::default(), sink })
    }

    pub fn write(&mut self, rows: &[Row]) -> Result<(), Fault> {
        let out = &mut self.portion.bytes;
        out.clear();
        for row in rows.iter().filter(|row| !row.notes.is_empty()) {
            for name in flagged(row).into_iter().map(|cell| cell.map_or("", |column| &self.columns[column].name)) {
                if self.is_table {
                    Value::Word(row.position).put(out);
                    Value::Bytes(name.as_bytes()).put(out);
                } else {
                    write_guarded_line([itoa::Buffer::new().format(row.position), name], out);
                }
            }
        }
        self.sink.write(&mut self.portion)
    }
}

//! Plain CSV, record by record. The reader of a run is no use here, as it guesses at headers and skips titles.

use std::io::Read;
use std::path::Path;

use crate::compiler::scenario::Parsed;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::{InputHandle, WaitingReader};
use crate::io::connector::Origin;
use crate::io::format::{Input, Kind};
use crate::jobs::pollute;
use crate::pipeline::{Failure, Job};

/// What is wrong with a record, as a clause that follows its place.
pub type Problem = String;

pub fn each(input: Input, mut visit: impl FnMut(&[&str]) -> Result<(), Problem>) -> Result<(), Fault> {
    // With every record ending in a line feed, its first line follows from where the reader stands after it.
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .terminator(csv::Terminator::Any(b'\n'))
        .from_reader(WaitingReader::new(input.bytes).chain(&b"\n"[..]));
    let (mut record, mut has_carriage_returns) = (csv::ByteRecord::new(), None);
    while reader.read_byte_record(&mut record).map_err(|cause| Fault::io("read", &input.name, &cause.into()))? {
        let bytes = record.as_slice();
        if record.len() == 1 && bytes.trim_ascii().is_empty() {
            continue;
        }
        let breaks = memchr::memchr_iter(b'\n', bytes).count() as u64;
        let line = (reader.position().line() - breaks - 1).max(record.position().map_or(1, csv::Position::line));
        let fault = |problem: Problem| Fault::new(format!("{}:{line}: {problem}", input.name));
        let fields: Result<Vec<&str>, _> = record.iter().map(str::from_utf8).collect();
        let mut fields = fields.map_err(|_| fault("this is not UTF-8".to_owned()))?;
        if *has_carriage_returns.get_or_insert(bytes.ends_with(b"\r"))
            && let Some(last) = fields.last_mut()
        {
            *last = last.strip_suffix('\r').unwrap_or(last);
        }
        visit(&fields).map_err(fault)?;
    }
    Ok(())
}

pub fn row_number(text: &str) -> Result<u64, Problem> {
    let row = text.trim().parse().ok().filter(|&row| row > 0);
    row.ok_or_else(|| format!("{} is not a row number; the output's data rows count from 1", quote(text)))
}

pub fn as_csv(input: Input) -> Result<Input, Fault> {
    let (name, kind) = (input.name.clone(), input.kind);
    let job = Job { from: Some(kind), to: Some(Kind::Csv), ..Job::on(vec![Origin::read_whole(input)?]) };
    let converted = pollute::in_memory(&Parsed::new(Path::new(""), ""), &job).map_err(|failure| match failure {
        Failure::Fault(fault) => fault,
        Failure::Scenario(_) => Fault::new(format!("{name} cannot be read as a table")),
    })?;
    Origin::Memory { name: format!("{name} as CSV"), bytes: converted.data.into() }.open(&InputHandle::default())
}

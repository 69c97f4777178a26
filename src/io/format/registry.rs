//! The one place that knows every format.

use super::convert::{ToCsv, ToJsonl};
use super::{Ids, Input, Kind, Reader, Target, Writer, arrow, csv, json};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::error::Fault;

/// Reads enough of the input to know its columns.
pub fn open(input: Input, declarations: &Declarations) -> Result<Box<dyn Reader>, Fault> {
    Ok(match input.kind {
        Kind::Csv => Box::new(csv::Table::open(input, declarations)?),
        Kind::Jsonl => Box::new(json::Table::open(input, declarations)?),
        Kind::Parquet | Kind::Arrow => Box::new(arrow::Table::open(input, declarations)?),
        #[cfg(feature = "avro")]
        Kind::Avro => Box::new(super::encoded::avro::Table::open(input, declarations)?),
        #[cfg(not(feature = "avro"))]
        Kind::Avro => return Err(super::kind::without_avro()),
        Kind::Framed | Kind::Bytes => {
            return Err(
                Fault::new(format!("only a topic is read as {}, and {} is none", input.kind, input.name)).in_usage()
            );
        }
    })
}

/// Learns the columns from some messages of CSV or JSON, each without its line end.
pub fn open_messages(
    name: &str,
    kind: Kind,
    sample: &[&[u8]],
    declarations: &Declarations,
) -> Result<Box<dyn Reader>, Fault> {
    Ok(match kind {
        Kind::Csv => Box::new(csv::Table::from_sample(name, sample, declarations)?),
        _ => Box::new(json::Table::from_sample(name, sample, declarations)?),
    })
}

/// Writes the chunks of `reader` in the target's format.
pub fn writer(reader: &dyn Reader, plan: &Plan, ids: Ids, target: Target) -> Result<Box<dyn Writer>, Fault> {
    reader.writer(plan, ids, target).unwrap_or_else(|| {
        Ok(match target.kind {
            Kind::Csv => Box::new(ToCsv::new(plan, ids)),
            Kind::Jsonl => Box::new(ToJsonl::new(plan, ids)),
            Kind::Parquet | Kind::Arrow | Kind::Avro => Box::new(arrow::Converter::new(plan, ids, target)),
            Kind::Framed | Kind::Bytes => unreachable!("only their own readers are asked for these"),
        })
    })
}

//! `pol score`.

use std::path::PathBuf;

use super::inputs::origin;
use super::{Format, console};
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::jobs::score::{self, Request};
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
A row is dirty if it has a log record, and a cell if it ended up unlike the clean one. Dropped tuples have
no row and are not graded. Whole-tuple errors count among the rows only.

Examples:
  pol run gaps.pol weather.csv -o dirty.csv --log log.csv
  my-detector dirty.csv | pol score --log log.csv --found - --data dirty.csv
  pol score --log log.csv --found indices.txt --first-row 0")]
pub struct Arguments {
    /// The ground truth, in any format
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    /// The findings: `row` or `row,column` lines, or a mask
    #[arg(long, value_name = "FILE")]
    found: PathBuf,
    /// The polluted output, so that findings on rows or columns that it lacks are refused
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The number that the findings give to the first data row [default: 1]
    #[arg(long, value_name = "N")]
    first_row: Option<u32>,
    /// How to print the score
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    super::claims::protect_from_stdout([&arguments.log, &arguments.found].into_iter().chain(&arguments.data), None)?;
    let (log, found) = (origin(&arguments.log), origin(&arguments.found));
    if matches!((&log, &found), (Origin::Stdin, Origin::Stdin)) {
        return Err(Fault::new("--log and --found cannot both be standard input").in_usage().into());
    }
    let data = arguments.data.clone().map(Origin::Path);
    [&log, &found].into_iter().chain(&data).try_for_each(Origin::find)?;
    let score = score::score(&Request { log, found, data, first_row: arguments.first_row.map(u64::from) })?;
    console::print(&match arguments.format {
        Format::Text => score.table(),
        Format::Json => score.json(),
    })?;
    score.warnings.iter().for_each(|warning| console::warn(warning));
    Ok(())
}

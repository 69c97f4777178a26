//! `pol score`.

use std::path::PathBuf;

use super::source::origin;
use super::{Format, Verdict, console};
use crate::fault::Fault;
use crate::io::Origin;
use crate::run::Failure;
use crate::score;

#[derive(clap::Args)]
#[command(after_help = "\
A row is dirty if it has a log record, and a cell if it ended up unlike the clean one. Dropped tuples have
no row and are not graded. Whole-tuple errors count among the rows only.

Examples:
  pol run gaps.pol weather.csv -o dirty.csv --log log.csv
  my-detector dirty.csv | pol score --log log.csv --found -")]
pub struct Arguments {
    /// The ground truth, in any format
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    /// The findings: `row` or `row,column` lines, with rows from 1, or a mask
    #[arg(long, value_name = "FILE")]
    found: PathBuf,
    /// How to print the score
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<Verdict, Failure> {
    let (log, found) = (origin(&arguments.log), origin(&arguments.found));
    if matches!((&log, &found), (Origin::Stdin, Origin::Stdin)) {
        return Err(Fault::new("--log and --found cannot both be standard input").in_usage().into());
    }
    log.find().and(found.find())?;
    let score = score::score(&log, &found)?;
    console::print(&match arguments.format {
        Format::Text => score.table(),
        Format::Json => score.json(),
    })?;
    score.warnings.iter().for_each(|warning| console::say(&format!("warning: {warning}\n")));
    Ok(Verdict::Passed)
}

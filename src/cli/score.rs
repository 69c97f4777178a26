//! `pol score`.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, value_parser};

use super::inputs::origin;
use super::{Format, console};
use crate::error::Fault;
use crate::jobs::score::{self, Areas, Request, Scores};
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("graded").required(true).multiple(true), after_help = "\
A row is dirty if it has a log record, and a cell if it ended up unlike the clean one. Dropped tuples have
no row and are not graded. Whole-tuple errors count among the rows only.

Examples:
  pol run gaps.pol weather.csv -o dirty.csv --log log.csv --episodes episodes.csv
  my-detector dirty.csv | pol score --log log.csv --found - --data dirty.csv
  pol score --log log.csv --scores scores.csv --data dirty.csv --episodes episodes.csv
  pol score --log log.csv --repaired repaired.csv --data dirty.csv")]
pub struct Arguments {
    /// The ground truth, in any format
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    /// The polluted output, which tells all rows and columns
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// How to print the score
    #[arg(long, default_value = "text")]
    format: Format,
    /// The findings: `row` or `row,column` lines, a column of 0 and 1, or a mask
    #[arg(long, value_name = "FILE", group = "graded", help_heading = DETECTOR)]
    found: Option<PathBuf>,
    /// A score for each row, under the header `row,score`; higher is more anomalous
    #[arg(long, value_name = "FILE", group = "graded", help_heading = DETECTOR)]
    scores: Option<PathBuf>,
    /// The longest buffer of VUS, in rows [default: 100, or less where anomalies lie close]
    #[arg(long, value_name = "N", requires = "scores", help_heading = DETECTOR)]
    #[arg(value_parser = value_parser!(u16).range(0..=Areas::LONGEST_BUFFER as i64))]
    buffer: Option<u16>,
    /// The step to grade, if `pol clean --scores` wrote those of several
    #[arg(long, value_name = "NAME", requires = "scores", help_heading = DETECTOR)]
    step: Option<String>,
    /// The run's episodes, so that each is one range
    #[arg(long, value_name = "FILE", help_heading = DETECTOR)]
    episodes: Option<PathBuf>,
    /// The columns that divide the rows into series, or '' for none [default: found in the data]
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',', requires = "data", help_heading = DETECTOR)]
    key: Option<Vec<String>>,
    /// The number that findings and scores give to the first data row [default: 1]
    #[arg(long, value_name = "N", help_heading = DETECTOR)]
    first_row: Option<u32>,
    /// The polluted output after a repair
    #[arg(long, value_name = "FILE", group = "graded", requires = "data", help_heading = REPAIR)]
    repaired: Option<PathBuf>,
    /// The columns that identify a row, if the repair drops, adds or moves rows
    #[arg(long, value_name = "COLUMN,…", value_delimiter = ',', requires = "repaired", help_heading = REPAIR)]
    by: Vec<String>,
}

const DETECTOR: &str = "A detector";
const REPAIR: &str = "A repair";

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { log, data, found, scores, episodes, repaired, .. } = arguments;
    let paths: Vec<_> = [data, found, scores, episodes, repaired].into_iter().flatten().chain([log]).collect();
    super::claims::protect_from_stdout(paths.iter().copied(), None)?;
    if paths.iter().filter(|path| path.as_path() == Path::new("-")).count() > 1 {
        return Err(Fault::new("only one of the files can be standard input").in_usage().into());
    }
    paths.iter().try_for_each(|path| origin(path).find())?;
    let [data, found, scores, episodes, repaired] =
        [data, found, scores, episodes, repaired].map(|path| path.as_deref().map(origin));
    let score = score::score(&Request {
        log: origin(log),
        data,
        episodes,
        key: arguments.key.as_ref().map(|key| key.iter().filter(|name| !name.is_empty()).cloned().collect()),
        found,
        first_row: arguments.first_row.map(u64::from),
        scores: scores.map(|scores| Scores::Table(scores, arguments.step.clone())),
        buffer: arguments.buffer.map(usize::from),
        repaired,
        by: arguments.by.clone(),
    })?;
    console::print(&match arguments.format {
        Format::Text => score.table(),
        Format::Json => score.json(),
    })?;
    score.warnings.iter().for_each(|warning| console::warn(warning));
    Ok(())
}

//! `pol score` on files and on record batches in memory.

use std::path::PathBuf;

use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use super::Table;
use crate::Error;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::jobs::score::{self, Areas, Request, Scores};
use crate::pipeline::Failure;

/// The flags that a message may name, which the caller knows as arguments.
const FLAGS: [&str; 6] = ["data", "scores", "episodes", "key", "by", "step"];

pub enum Given {
    Path(PathBuf),
    Table(Table),
    /// One for each row.
    Numbers(Vec<f64>),
}

pub struct ScoreJob {
    pub log: Given,
    pub data: Option<Given>,
    pub episodes: Option<Given>,
    pub found: Option<Given>,
    pub scores: Option<Given>,
    pub repaired: Option<Given>,
    pub key: Option<Vec<String>>,
    pub by: Vec<String>,
    pub step: Option<String>,
    pub buffer: Option<usize>,
}

impl Given {
    /// Messages call it by the name of its argument.
    fn origin(self, argument: &str) -> Result<Origin, Fault> {
        let name = format!("`{argument}`");
        let bytes = match self {
            Self::Path(path) => return Ok(Origin::at(&path)),
            Self::Table(table) => stream(&table).map_err(|cause| Fault::new(format!("cannot read {name}: {cause}")))?,
            Self::Numbers(flags) => column_of_flags(&flags)?,
        };
        Ok(Origin::Memory { name, bytes: bytes.into() })
    }
}

fn stream((schema, batches): &Table) -> Result<Vec<u8>, ArrowError> {
    let mut writer = StreamWriter::try_new(Vec::new(), schema)?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    writer.into_inner()
}

fn column_of_flags(flags: &[f64]) -> Result<Vec<u8>, Fault> {
    if let Some((row, flag)) = (1..).zip(flags).find(|(_, flag)| ![0.0, 1.0].contains(*flag)) {
        let help = match *flag {
            -1.0 => "scikit-learn's outliers are `labels == -1`",
            _ => "pass a detector's scores as `scores`",
        };
        return Err(Fault::new(format!("`flags`: a flag is 0 or 1, and that of row {row} is {flag}")).help(help));
    }
    let lines = flags.iter().flat_map(|&flag| if flag == 0.0 { b"0\n" } else { b"1\n" });
    Ok(b"_any\n".iter().chain(lines).copied().collect())
}

impl ScoreJob {
    pub const LONGEST_BUFFER: usize = Areas::LONGEST_BUFFER;

    /// The JSON and the warnings. The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn run(self) -> Result<(String, Vec<String>), Error> {
        let score = self.request().map_err(Failure::from).and_then(|request| score::score(&request));
        match score {
            Ok(score) => Ok((score.json(), score.warnings.iter().map(|warning| with_arguments(warning)).collect())),
            Err(Failure::Fault(fault)) => {
                let (message, help) = (with_arguments(&fault.message), fault.help.as_deref().map(with_arguments));
                Err(Fault { message, help, ..fault }.into())
            }
            Err(other) => Err(other.into()),
        }
    }

    fn request(self) -> Result<Request, Fault> {
        let origin = |given: Option<Given>, argument| given.map(|given| given.origin(argument)).transpose();
        let scores = match self.scores {
            Some(Given::Numbers(scores)) => Some(Scores::ForEachRow(scores)),
            other => origin(other, "scores")?.map(|origin| Scores::Table(origin, self.step)),
        };
        Ok(Request {
            log: self.log.origin("log")?,
            data: origin(self.data, "data")?,
            episodes: origin(self.episodes, "episodes")?,
            key: self.key,
            found: origin(self.found, "flags")?,
            first_row: None,
            scores,
            buffer: self.buffer,
            repaired: origin(self.repaired, "repaired")?,
            by: self.by,
        })
    }
}

fn with_arguments(text: &str) -> String {
    FLAGS.iter().fold(text.to_owned(), |text, flag| text.replace(&format!("--{flag}"), &format!("`{flag}`")))
}

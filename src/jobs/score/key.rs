//! The columns that divide the polluted output into series.

use std::path::Path;

use super::episodes::{self, Episode};
use super::table::{Cells, Table};
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::jobs::init;
use crate::pipeline::{Failure, Job, Source};

pub enum Key {
    Named(Vec<String>),
    /// The columns that hold the episodes' keys.
    OfEpisodes,
}

impl Key {
    /// Unless it is given or the episodes tell, it is the one that `pol init` would declare.
    pub fn new(given: Option<&[String]>, episodes: &[Episode], data: Option<&Origin>) -> Self {
        match given {
            Some(names) => Self::Named(names.to_vec()),
            None if episodes.iter().any(|episode| !episode.key.is_empty()) => Self::OfEpisodes,
            None if !episodes.is_empty() => Self::Named(Vec::new()),
            // What is wrong with the data comes to light when it is read.
            None => Self::Named(data.and_then(|data| guess(data).ok()).unwrap_or_default()),
        }
    }

    pub fn may_use(&self, column: &str) -> bool {
        match self {
            Self::Named(names) => names.iter().any(|name| name == column),
            Self::OfEpisodes => true,
        }
    }

    pub fn columns<'a>(&self, data: Option<&'a Table>, episodes: &[Episode]) -> Result<Vec<&'a Cells>, Fault> {
        match (self, data) {
            (Self::Named(names), _) if names.is_empty() => Ok(Vec::new()),
            (Self::Named(names), Some(data)) => data.chosen("--key", names),
            (Self::OfEpisodes, Some(data)) => episodes::key_in(data, episodes),
            (_, None) => {
                let fault = Fault::new("the rows have keys, which only the polluted output tells");
                Err(fault.help("name it with --data").in_usage())
            }
        }
    }
}

fn guess(data: &Origin) -> Result<Vec<String>, Failure> {
    let (job, parsed) = (Job::on(vec![data.clone()]), |text: &str| Parsed::new(Path::new(""), text));
    let guess = init::guess(&parsed(""), &job, &())?;
    let scenario = parsed(&format!("{}\n{}", guess.input, guess.rest));
    let source = Source::open(&scenario, &job)?;
    let (program, _) = scenario.check(source.environment(source.kind))?;
    Ok(program.key.iter().map(|&column| program.columns[column].name.trim().to_owned()).collect())
}

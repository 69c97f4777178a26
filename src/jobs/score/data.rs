//! The rows and columns of the polluted output, of which a log knows only the dirty ones.

use std::collections::BTreeSet;
use std::path::Path;

use crate::compiler::scenario::Parsed;
use crate::io::connector::Origin;
use crate::pipeline::{Failure, Job, Source};

pub struct Data {
    pub name: String,
    pub rows: u64,
    pub columns: BTreeSet<String>,
}

impl Data {
    pub fn read(origin: &Origin) -> Result<Self, Failure> {
        let (scenario, job) = (Parsed::new(Path::new(""), ""), Job::on(vec![origin.clone()]));
        let mut source = Source::open(&scenario, &job)?;
        let columns = source.reader.columns().iter().map(|column| column.name.trim().to_owned()).collect();
        Ok(Data { name: origin.name(), rows: source.count_rows()?, columns })
    }
}

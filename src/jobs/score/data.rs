//! The rows and columns of the polluted output, of which a log knows only the dirty ones.

use std::collections::BTreeSet;
use std::path::Path;

use crate::compiler::scenario::Parsed;
use crate::io::connector::Origin;
use crate::io::format::Reader;
use crate::jobs::pollute::{Failure, Job};
use crate::pipeline::{Stream, WithReader, with_reader};

pub struct Data {
    pub name: String,
    pub rows: u64,
    pub columns: BTreeSet<String>,
}

impl Data {
    pub fn read(origin: &Origin) -> Result<Self, Failure> {
        with_reader(&Parsed::new(Path::new(""), ""), &Job::on(vec![origin.clone()]), Measure)
    }
}

struct Measure;

impl WithReader for Measure {
    type Output = Data;

    fn with<R: Reader>(self, mut stream: Stream<'_, R>) -> Result<Data, Failure> {
        let columns = stream.reader.columns().iter().map(|column| column.name.trim().to_owned()).collect();
        let mut chunk = R::Chunk::default();
        while stream.read(&mut chunk)?.is_some() {}
        Ok(Data { name: stream.job.inputs[0].name(), rows: stream.rows, columns })
    }
}

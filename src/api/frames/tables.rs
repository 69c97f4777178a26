//! A whole run on record batches in memory. It takes the same way as a run on an Arrow file.

use std::sync::OnceLock;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use crate::compiler::scenario::Findings;
use crate::io::connector::Origin;
use crate::io::format::{Batches, Cancel, Collector, Outlet};
use crate::jobs::pollute;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, Observer, OnBadRow, Source};
use crate::{Error, Options, Scenario};

pub type Table = (SchemaRef, Vec<RecordBatch>);

pub struct TableJob {
    pub table: Table,
    pub options: Options,
    pub ids: bool,
    pub on_bad_row: OnBadRow,
    /// Adds a last column to the data, with each row's index in the input.
    pub is_numbered: bool,
}

pub struct Tables {
    pub data: Table,
    pub log: Table,
    pub mask: Table,
    /// As JSON.
    pub summary: String,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub(super) struct Warnings(pub OnceLock<Vec<String>>);

impl Observer for Warnings {
    fn warnings(&self, findings: &Findings) {
        self.0.get_or_init(|| findings.each_rendered());
    }
}

impl TableJob {
    /// The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn run(self, scenario: &Scenario, cancel: &Cancel) -> Result<Tables, Error> {
        self.collect(cancel, |job, outlets, observer| {
            let summary = pollute::run(Source::open(&scenario.0, job)?, outlets, observer)?;
            Ok((summary.json(), summary.warnings))
        })
    }

    /// `work` gives its summary as JSON, and its closing warnings.
    pub(super) fn collect(
        self,
        cancel: &Cancel,
        work: impl FnOnce(&Job, Outlets, &dyn Observer) -> Result<(String, Vec<String>), Failure>,
    ) -> Result<Tables, Error> {
        let Self { table: (schema, batches), options: Options { seed, overrides, .. }, ids, on_bad_row, is_numbered } =
            self;
        let input = Origin::Batches(Batches { schema, batches: batches.into(), is_numbered, cancel: cancel.clone() });
        let job = Job { seed, overrides, ids, on_bad_row, ..Job::on(vec![input]) };
        let [data, log, mask] = [(); 3].map(|()| Collector::new(cancel));
        let outlets = Outlets {
            log: Some(Outlet::batches(&log)),
            mask: Some(Outlet::batches(&mask)),
            ..Outlets::of(Outlet::batches(&data))
        };
        let observer = Warnings::default();
        let (summary, closing) = work(&job, outlets, &observer)?;
        let mut warnings = observer.0.into_inner().unwrap_or_default();
        warnings.extend(closing);
        Ok(Tables { data: data.take(), log: log.take(), mask: mask.take(), summary, warnings })
    }
}

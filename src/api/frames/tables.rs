//! A whole run on record batches in memory. It takes the same way as a run on an Arrow file.

use std::sync::OnceLock;

use arrow_array::RecordBatch;

use super::cache::{Cache, Entry, Key};
use super::truth::{Table, Truth};
use crate::compiler::scenario::{Findings, on_deep_stack};
use crate::io::connector::Origin;
use crate::io::format::{Batches, Cancel, Collector, Outlet, Returned, arrow};
use crate::jobs::pollute;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, Observer, OnBadRow, Source};
use crate::{Error, Options, Scenario};

/// Up to here, a second thread would cost more than it saves.
const FEW_ROWS: usize = 8192;

pub struct TableJob {
    pub table: Table,
    pub options: Options,
    pub ids: bool,
    pub on_bad_row: OnBadRow,
    pub returned: Returned,
}

pub struct Tables {
    pub data: Table,
    /// The place of each of its fields in the whole output: the ids, the input's fields, and then the index.
    pub places: Vec<usize>,
    pub truth: Truth,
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
    pub fn is_small(&self) -> bool {
        self.table.1.iter().map(RecordBatch::num_rows).sum::<usize>() <= FEW_ROWS
    }

    pub fn run(self, scenario: &Scenario, cache: &Cache, cancel: &Cancel) -> Result<Tables, Error> {
        let mut input = self.input(cancel);
        let sample = arrow::Table::fingerprint(&input, &scenario.0.declarations)?;
        let key = Key { schema: input.schema.clone(), sample, overrides: format!("{:?}", self.options.overrides) };
        let cached = cache.take(&key);
        input.columns = cached.as_ref().map(|entry| entry.columns.clone());
        // Only the compiler and the interpreter go deep, and a new stack takes as long as a run on a small table.
        let is_shallow = cached.as_ref().is_some_and(|entry| entry.compiled.machine.fallback.is_none());
        let run = |job: &Job, outlets, observer: &Warnings| {
            let source = Source::open(&scenario.0, job)?;
            let mut entry = match cached {
                Some(entry) => entry,
                None => {
                    let compiled = pollute::compile(&source, &outlets, false, observer)?;
                    Entry {
                        key,
                        columns: source.reader.columns().into(),
                        warnings: compiled.findings.each_rendered(),
                        compiled,
                    }
                }
            };
            observer.0.get_or_init(|| entry.warnings.clone());
            (entry.compiled.options.seed, entry.compiled.machine.plan.seed) = (source.seed(), source.seed());
            let summary = pollute::execute(source, &entry.compiled, outlets, None, observer)?;
            cache.keep(entry);
            Ok((summary.json(), summary.warnings))
        };
        if is_shallow { self.collect(input, run) } else { on_deep_stack(|| self.collect(input, run)) }
    }

    pub(super) fn input(&self, cancel: &Cancel) -> Batches {
        let (schema, batches) = self.table.clone();
        Batches { returned: self.returned, ..Batches::new(schema, batches, cancel) }
    }

    /// `work` gives its summary as JSON, and its closing warnings.
    pub(super) fn collect(
        self,
        input: Batches,
        work: impl FnOnce(&Job, Outlets, &Warnings) -> Result<(String, Vec<String>), Failure>,
    ) -> Result<Tables, Error> {
        let [data, log] = [(); 2].map(|()| Collector::new(&input.cancel));
        let (is_small, Self { options: Options { seed, overrides, .. }, ids, on_bad_row, .. }) =
            (self.is_small(), self);
        let mut job = Job { seed, overrides, ids, on_bad_row, ..Job::on(vec![Origin::Batches(input)]) };
        job.threads = if is_small { 1 } else { job.threads };
        let outlets = Outlets { log: Some(Outlet::batches(&log)), ..Outlets::of(Outlet::batches(&data)) };
        let observer = Warnings::default();
        let (summary, closing) = work(&job, outlets, &observer)?;
        let mut warnings = observer.0.into_inner().unwrap_or_default();
        warnings.extend(closing);
        let (data, log) = (data.take_all(), log.take_all());
        let rows = data.batches.iter().map(RecordBatch::num_rows).sum();
        let labels = log.labels.expect("a run opens its log");
        let truth = Truth { labels, records: log.records, rows, threads: job.threads };
        Ok(Tables { data: (data.schema, data.batches), places: data.places, truth, summary, warnings })
    }
}

/// Checks all of a table that came over Arrow's C interface. A run checks just the columns that it reads, by itself.
pub fn validate((schema, batches): &Table) -> Result<(), Error> {
    let mut columns = batches.iter().flat_map(|batch| schema.fields().iter().zip(batch.columns()));
    Ok(columns.try_for_each(|(field, array)| arrow::validate(field.name(), array))?)
}

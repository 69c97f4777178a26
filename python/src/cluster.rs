//! A scenario on its way to a cluster, and the engine for a partition of Spark.

use arrow_array::RecordBatch;
use polc::embed::OnBadRow;
use polc::embed::keyed::{self, Bundle, Mode, Parts, Task, Wanted};
use pyo3::prelude::*;

use crate::errors::{of_scenario, raised};
use crate::scenario::{Options, Scenario};
use crate::table::{self, Table};

/// The scenario with all that it imports.
#[pyfunction]
pub fn bundle(scenario: &Scenario) -> PyResult<Vec<u8>> {
    Bundle::of(&scenario.0).and_then(|bundle| bundle.to_bytes()).map_err(of_scenario)
}

#[pyclass(module = "polc._polc")]
pub struct Partition {
    engine: keyed::Partition,
    empty: RecordBatch,
}

#[pymethods]
impl Partition {
    /// It gives the log with `log`, and otherwise the data. `sample` has the schema of the input.
    #[new]
    #[pyo3(signature = (scenario, options, sample, *, on_bad_row, ids, log))]
    fn new(
        scenario: &[u8],
        options: Options,
        sample: &Bound<'_, PyAny>,
        on_bad_row: &str,
        ids: bool,
        log: bool,
    ) -> PyResult<Self> {
        let on_bad_row = match on_bad_row {
            "pass" => OnBadRow::Pass,
            "skip" => OnBadRow::Skip,
            _ => OnBadRow::Stop,
        };
        let help = "change the scenario, or pollute the frame on one machine, with `scenario.run(frame.toArrow())`";
        let (scenario, mode) = (Bundle::from_bytes(scenario).map_err(of_scenario)?, Mode::Divided(help.to_owned()));
        let task = Task { scenario, options: options.into(), mode, on_bad_row, ids, logs: log };
        let (sample, wanted) = (table::import(sample)?, if log { Wanted::Log } else { Wanted::Data { ids } });
        let engine = keyed::Partition::new(task, &sample, wanted).map_err(of_scenario)?;
        Ok(Self { engine, empty: RecordBatch::new_empty(sample.0) })
    }

    #[getter]
    fn has_key(&self) -> bool {
        self.engine.worker.parts == Parts::Keys
    }

    #[getter]
    fn needs_sample(&self) -> bool {
        self.engine.needs_sample
    }

    #[getter]
    fn plain_fields(&self) -> Option<Vec<usize>> {
        self.engine.plain_fields.clone()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.engine.worker.warnings.clone()
    }

    /// A table without rows, in the schema of the output.
    fn blank(&self) -> Table {
        Table((self.engine.schema(), Vec::new()))
    }

    fn compile(&mut self) {
        self.engine.worker.compile();
    }

    fn locate(&mut self, batch: &Bound<'_, PyAny>) -> PyResult<Table> {
        let located = self.engine.locate(&self.import(batch)?).map_err(raised)?;
        Ok(Table((located.schema(), vec![located])))
    }

    /// Without a batch, the input has ended.
    fn push(&mut self, batch: Option<&Bound<'_, PyAny>>) -> PyResult<Table> {
        let rows = batch.map_or_else(|| Ok(self.empty.clone()), |batch| self.import(batch))?;
        let output = self.engine.push(&rows, batch.is_none()).map_err(raised)?;
        Ok(Table((output.schema(), vec![output])))
    }
}

impl Partition {
    fn import(&self, batch: &Bound<'_, PyAny>) -> PyResult<RecordBatch> {
        Ok(table::import(batch)?.1.pop().unwrap_or_else(|| self.empty.clone()))
    }
}

//! An experiment on a table, with the user's own methods.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use arrow_array::RecordBatch;
use polc::embed::{
    Answer, Cancel, Cause, Estimator, ExperimentChoices, ExperimentJob, Named, Numbers, Own, OwnProblem, Transformer,
};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::errors::of_cleaning;
use crate::scenario::{Options, Scenario};
use crate::serving::{Caller, serve};
use crate::table::{self, Table};

pyo3::import_exception!(polc._errors, MethodError);

/// Each method is an object of `polc._methods`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices {
    names: Vec<String>,
    repeat: Option<usize>,
    windows: Option<usize>,
    model: Option<(String, Py<PyAny>)>,
    encode: bool,
    detectors: Vec<(String, Py<PyAny>, bool)>,
    imputers: Vec<(String, Py<PyAny>, bool)>,
    repairs: Vec<String>,
    columns: Vec<String>,
}

/// A method as the engine's thread sees it.
struct Remote {
    method: Arc<Py<PyAny>>,
    takes_rows_alone: bool,
    caller: Caller,
    /// The exception of any method.
    raised: Arc<OnceLock<PyErr>>,
}

impl Remote {
    /// An exception goes to the engine, which knows the level and the seed. An interrupt does not.
    fn call<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Cause> {
        let (method, raised) = (self.method.clone(), self.raised.clone());
        let answer = self.caller.call(move |py| match call(method.bind(py)) {
            Err(error) if error.is_instance_of::<PyException>(py) => Ok(Err(raised.get_or_init(|| error).to_string())),
            answer => answer.map(Ok),
        });
        answer.unwrap_or_else(|| Err("it was interrupted".to_owned()))
    }

    /// Without a seed, it goes by what it has learnt.
    fn answer(&self, Numbers { columns, times }: Numbers, seed: Option<u32>) -> Result<Answer, Cause> {
        let arguments = (table_of(columns), times.map(table_of), seed);
        let (values, flags) = self.call(|method| method.call1(arguments)?.extract())?;
        Ok(Answer { values, flags })
    }
}

fn table_of(batch: RecordBatch) -> Table {
    Table((batch.schema(), vec![batch]))
}

impl Estimator for Remote {
    fn predict(&self, problem: OwnProblem, seed: u32) -> Result<Vec<f64>, Cause> {
        let OwnProblem { training, targets, has_labels, test } = problem;
        self.call(move |model| model.call1((table_of(training), targets, has_labels, table_of(test), seed))?.extract())
    }
}

impl Transformer for Remote {
    fn fit(&self, rows: Numbers, seed: u32) -> Result<Answer, Cause> {
        self.answer(rows, Some(seed))
    }

    fn apply(&self, rows: Numbers) -> Result<Answer, Cause> {
        self.answer(rows, None)
    }

    fn takes_rows_alone(&self) -> bool {
        self.takes_rows_alone
    }
}

impl Choices {
    fn into_engine(self, caller: &Caller, raised: &Arc<OnceLock<PyErr>>, cancel: Cancel) -> ExperimentChoices {
        let remote = |method, takes_rows_alone| {
            Box::new(Remote {
                method: Arc::new(method),
                takes_rows_alone,
                caller: caller.clone(),
                raised: raised.clone(),
            })
        };
        let step = |(name, method, alone)| Named::<dyn Transformer> { name, method: remote(method, alone) };
        let own = Own {
            model: self.model.map(|(name, model)| Named::<dyn Estimator> { name, method: remote(model, false) }),
            takes_raw_features: !self.encode,
            detectors: self.detectors.into_iter().map(step).collect(),
            imputers: self.imputers.into_iter().map(step).collect(),
            repairs: self.repairs,
            columns: self.columns,
            ..Own::default()
        };
        let (names, repeat, most_windows) = (self.names, self.repeat, self.windows);
        ExperimentChoices { names, repeat, most_windows, own: Arc::new(own), cancel, ..ExperimentChoices::default() }
    }
}

/// The tables by name, the page, the closing text and the warnings.
type Findings = (Vec<(&'static str, Table)>, String, String, Vec<String>);

/// `progress` is called now and then with the share that is done.
#[pyfunction]
pub fn experiment(
    scenario: &Scenario,
    table: &Bound<'_, PyAny>,
    options: Options,
    choices: Choices,
    progress: Py<PyAny>,
) -> PyResult<Findings> {
    let (py, table, cancel) = (table.py(), table::import(table)?, Cancel::default());
    let (done, raised) = (Mutex::new(0.0_f64), Arc::new(OnceLock::new()));
    let share_done = || done.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |caller: &Caller| {
        let choices = choices.into_engine(caller, &raised, cancel.clone());
        let (own, job) = (choices.own.clone(), ExperimentJob { table, options: options.into(), choices });
        (job.run(&scenario.0, &|share| *share_done() += share), own.failure.get().cloned())
    };
    let tick = |py: Python<'_>| {
        let share = share_done().min(1.0);
        progress.call1(py, (share,)).map(drop)
    };
    let (outcome, failure) = serve(py, work, tick, || cancel.cancel())?;
    let found = outcome.map_err(|error| {
        let Some((level, seed)) = failure else { return of_cleaning(error) };
        let failure = MethodError::new_err((error.to_string(), level, seed));
        failure.set_cause(py, raised.get().map(|cause| cause.clone_ref(py)));
        failure
    })?;
    let tables = found.tables.into_iter().map(|(name, table)| (name, Table(table))).collect();
    Ok((tables, found.page, found.text, found.warnings))
}

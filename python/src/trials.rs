//! A search or a mutation test of a Python function.

use std::sync::Arc;

use polc::embed::{Filter, Function, Goal, LEAST_RUNS, Reply, TrialJob};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raised;
use crate::scenario::Scenario;
use crate::{serving, table};

/// The named tables, the faults, the declarations, the lists `columns`, `only` and `skip`, and the seed.
#[derive(FromPyObject)]
pub struct Setup<'py>(
    Vec<(String, Bound<'py, PyAny>)>,
    Option<Bound<'py, Scenario>>,
    String,
    (Vec<String>, Vec<String>, Vec<String>),
    Option<u64>,
);

impl Setup<'_> {
    fn job(&self) -> PyResult<TrialJob<'_>> {
        let Self(tables, faults, declared, lists, seed) = self;
        let tables = tables.iter().map(|(name, table)| Ok((name.clone(), table::import(table)?)));
        let (columns, only, skip) = lists.clone();
        Ok(TrialJob {
            tables: tables.collect::<PyResult<_>>()?,
            faults: faults.as_ref().map(|faults| &faults.get().0),
            declared: declared.clone(),
            filter: Filter { columns, only, skip },
            seed: *seed,
        })
    }
}

/// The finding and the warnings, as JSON.
#[pyfunction]
pub fn search(setup: Setup<'_>, goal: &str, runs: usize, call: &Bound<'_, PyAny>) -> PyResult<String> {
    let (job, goal) = (setup.job()?, goal.parse::<Goal>().map_err(PyValueError::new_err)?);
    if runs < LEAST_RUNS {
        return Err(PyValueError::new_err(format!("a search needs at least {LEAST_RUNS} runs")));
    }
    serve(call, |function| job.search(goal, runs, function))
}

/// The report as JSON and as text.
#[pyfunction]
pub fn mutate(setup: Setup<'_>, call: &Bound<'_, PyAny>) -> PyResult<(String, String)> {
    let job = setup.job()?;
    serve(call, |function| job.mutate(function))
}

/// An exception that `call` lets out ends the work.
fn serve<T: Send>(
    call: &Bound<'_, PyAny>,
    work: impl FnOnce(Function<'_>) -> Result<T, polc::Error> + Send,
) -> PyResult<T> {
    let (py, call) = (call.py(), Arc::new(call.clone().unbind()));
    let work = |caller: &serving::Caller| {
        work(&|copy| {
            let (call, copy) = (call.clone(), copy.map(|(at, scenario)| (at, scenario.to_owned())));
            caller.call(move |py| reply(&call.bind(py).call1((copy,))?))
        })
    };
    let outcome = serving::serve(py, work, |_| Ok(()), || ())?;
    outcome.map_err(|error| if error.is_in_usage() { PyValueError::new_err(error.to_string()) } else { raised(error) })
}

fn reply(value: &Bound<'_, PyAny>) -> PyResult<Reply> {
    let (ending, text): (String, String) = value.extract()?;
    Ok(match ending.as_str() {
        "returned" => Reply::Returned(text),
        "raised" => Reply::Raised(text),
        _ => Reply::TimedOut,
    })
}

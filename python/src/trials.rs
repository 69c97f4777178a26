//! A search or a mutation test of a Python function.

// This is where the engine meets the machine.
#![allow(clippy::disallowed_methods)]

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use polc::embed::{Filter, Function, Goal, LEAST_RUNS, Reply, STACK, TrialJob};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raised;
use crate::scenario::Scenario;
use crate::table;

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

/// Works on another thread, while this one makes the calls that it asks for. So the user's function runs on the thread
/// that the user called from. An exception that `call` lets out ends the work.
fn serve<T: Send>(
    call: &Bound<'_, PyAny>,
    work: impl FnOnce(Function<'_>) -> Result<T, polc::Error> + Send,
) -> PyResult<T> {
    const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
    let (py, call) = (call.py(), call.as_unbound());
    let outcome = py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, requests) = channel::<(Option<(usize, String)>, Sender<Reply>)>();
            let worker = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
                work(&|copy| {
                    let (answer, reply) = channel();
                    sender.send((copy.map(|(at, scenario)| (at, scenario.to_owned())), answer)).ok()?;
                    reply.recv().ok()
                })
            })?;
            loop {
                match requests.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
                    Ok((copy, answer)) => _ = answer.send(Python::attach(|py| reply(&call.bind(py).call1((copy,))?))?),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())?,
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            PyResult::Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })?;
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

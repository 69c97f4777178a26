//! A parsed scenario, and its run on a table, its cleaning of one or its profile.

// This is where the engine meets the machine.
#![allow(clippy::disallowed_methods)]

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use polc::embed::{Cache, Cancel, Extent, OnBadRow, ProfileJob, ProfileOptions, Returned, STACK, TableJob};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::{of_cleaning, of_scenario, raised};
use crate::outcome::Outcome;
use crate::table::{self, Table};

#[pyclass(frozen, module = "polc._polc")]
pub struct Scenario(pub polc::Scenario, Cache);

/// The seed, and the name and text of each param.
#[derive(FromPyObject)]
pub struct Options(Option<u64>, Vec<(String, String)>);

impl From<Options> for polc::Options {
    fn from(Options(seed, params): Options) -> Self {
        let options = seed.into_iter().fold(Self::default(), Self::seed);
        params.iter().fold(options, |options, (name, value)| options.param(name, value))
    }
}

impl Options {
    /// With the name of a preparation, if one is given.
    pub fn with_choice(self, choice: Option<&str>) -> polc::Options {
        choice.into_iter().fold(self.into(), polc::Options::preparation)
    }
}

/// The texts of `--window`, `--slide`, `--rule`, `--late` and `--arrival`.
#[derive(FromPyObject)]
pub struct Measures(Option<String>, Option<String>, Vec<String>, Option<String>, Option<String>);

impl TryFrom<Measures> for ProfileOptions {
    type Error = PyErr;

    fn try_from(Measures(window, slide, rules, late, arrival): Measures) -> PyResult<Self> {
        let extent = |name: &str, text: Option<String>| {
            let parsed = text.map(|text| text.parse::<Extent>()).transpose();
            parsed.map_err(|cause| PyValueError::new_err(format!("{name}: {cause}")))
        };
        let (window, slide, late) = (extent("window", window)?, extent("slide", slide)?, extent("late", late)?);
        let options = Self { window, slide, rules, late, arrival };
        options.cut().map_err(|fault| PyValueError::new_err(fault.message))?;
        Ok(options)
    }
}

fn policy(on_bad_row: &str) -> PyResult<OnBadRow> {
    match on_bad_row {
        "stop" => Ok(OnBadRow::Stop),
        "pass" => Ok(OnBadRow::Pass),
        "skip" => Ok(OnBadRow::Skip),
        other => Err(PyValueError::new_err(format!("on_bad_row is stop, pass or skip, not {other:?}"))),
    }
}

#[pymethods]
impl Scenario {
    /// `key` names a column that becomes the first part of its key.
    #[new]
    #[pyo3(signature = (name, text, key = None))]
    fn new(py: Python<'_>, name: PathBuf, text: &str, key: Option<&str>) -> PyResult<Self> {
        py.detach(|| polc::Scenario::new(&name.to_string_lossy(), text))
            .map(|parsed| Self(key.into_iter().fold(parsed, polc::embed::keyed_by), Cache::default()))
            .map_err(of_scenario)
    }

    #[pyo3(signature = (table, options, *, ids, on_bad_row, numbered))]
    fn run(
        &self,
        table: &Bound<'_, PyAny>,
        options: Options,
        ids: bool,
        on_bad_row: &str,
        numbered: bool,
    ) -> PyResult<Outcome> {
        let on_bad_row = policy(on_bad_row)?;
        let (py, returned) = (table.py(), returned(numbered));
        let job =
            TableJob { table: table::import_unchecked(table)?, options: options.into(), ids, on_bad_row, returned };
        // Starting a thread would take longer than the run.
        let tables = if job.is_small() && self.1.is_modest() {
            py.detach(|| job.run(&self.0, &self.1, &Cancel::default()))
        } else {
            interruptibly(py, |cancel| job.run(&self.0, &self.1, cancel))?
        };
        Outcome::new(py, tables.map_err(raised)?)
    }

    /// With the summary as JSON.
    #[pyo3(signature = (table, options, *, on_bad_row))]
    fn episodes(&self, table: &Bound<'_, PyAny>, options: Options, on_bad_row: &str) -> PyResult<(Table, String)> {
        let (options, on_bad_row, returned) = (options.into(), policy(on_bad_row)?, returned(true));
        let job = TableJob { table: table::import(table)?, options, ids: false, on_bad_row, returned };
        let (episodes, summary) = interruptibly(table.py(), |cancel| job.episodes(&self.0, cancel))?.map_err(raised)?;
        Ok((Table(episodes), summary))
    }

    /// Also gives what was flagged.
    #[pyo3(signature = (table, options, choice, *, numbered))]
    fn clean(
        &self,
        table: &Bound<'_, PyAny>,
        options: Options,
        choice: Option<&str>,
        numbered: bool,
    ) -> PyResult<(Outcome, Table)> {
        let (options, on_bad_row) = (options.with_choice(choice), OnBadRow::Stop);
        let job =
            TableJob { table: table::import(table)?, options, ids: false, on_bad_row, returned: returned(numbered) };
        let (tables, found) = interruptibly(table.py(), |cancel| job.clean(&self.0, cancel))?.map_err(of_cleaning)?;
        Ok((Outcome::new(table.py(), tables)?, Table(found)))
    }

    /// The profile as JSON, the page if it is wanted, and the warnings.
    #[pyo3(signature = (table, measures, *, page))]
    fn profile(
        &self,
        table: &Bound<'_, PyAny>,
        measures: Measures,
        page: bool,
    ) -> PyResult<(String, Option<String>, Vec<String>)> {
        let job = ProfileJob { options: measures.try_into()?, table: table::import(table)?, wants_page: page };
        let profiled = interruptibly(table.py(), |cancel| job.run(&self.0, cancel))?.map_err(raised)?;
        Ok((profiled.json, profiled.page, profiled.warnings))
    }
}

fn returned(is_numbered: bool) -> Returned {
    if is_numbered { Returned::EditedAndIndex } else { Returned::Edited }
}

/// Works on another thread without the GIL, while this one lets Python's signal handlers run. If one raises, as that of
/// Ctrl-C does, the work is cancelled.
pub fn interruptibly<T: Send>(py: Python<'_>, work: impl FnOnce(&Cancel) -> T + Send) -> PyResult<T> {
    const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
    let cancel = &Cancel::default();
    py.detach(|| {
        std::thread::scope(|scope| {
            let (working, watch) = channel::<()>();
            let worker = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, move || {
                let _working = working;
                work(cancel)
            })?;
            while watch.recv_timeout(BETWEEN_SIGNAL_CHECKS) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals()).inspect_err(|_| cancel.cancel())?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

//! The module `polc._polc`. The classes that users see are written in Python, on top of it.

mod cells;
mod cleaner;
mod cluster;
mod dicts;
mod errors;
mod experiment;
mod learn;
mod outcome;
mod rows;
mod scenario;
mod score;
mod serving;
mod table;
mod trials;

use pyo3::prelude::*;

/// A result is many fresh buffers. This one takes them from huge pages and reuses them, where the system's allocator
/// would spend as long on page faults as a run does on its rows.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _polc {
    use std::ffi::OsString;
    use std::io::Write;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{cleaner::Cleaner, cluster::Partition, cluster::bundle, rows::Rows, scenario::Scenario, table::Table};

    #[pymodule_export]
    use crate::trials::{mutate, search};

    #[pymodule_export]
    use crate::{experiment::experiment, outcome::Outcome, score::score};

    #[pymodule_export]
    use crate::learn::learn;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The text of a `.pol` file, within the limits of a scenario.
    #[pyfunction]
    fn read_scenario(py: Python<'_>, path: PathBuf) -> PyResult<String> {
        py.detach(|| polc::embed::read_scenario(&path)).map_err(crate::errors::of_scenario)
    }

    /// Runs the program `pol`, and gives its exit status.
    #[pyfunction]
    #[allow(clippy::disallowed_methods)]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| polc::cli::exit_status(arguments));
        // Rust does this itself only in a program of its own.
        let _ = std::io::stdout().flush();
        status
    }
}

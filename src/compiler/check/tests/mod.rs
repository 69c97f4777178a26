//! `prepare` and `experiment` blocks. The rest of the checker is tested through the manual's examples.

mod experiments;
mod faults;
mod steps;

use std::path::Path;

use super::Environment;
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};

/// The columns are 0 to 6 in this order.
const HEAD: &str = "schema { t: time, k: text, x: float(1), n: int, s: text, ok: bool, no: int }; key k; id no\n";

fn check(text: &str) -> Result<Program, Findings> {
    Parsed::new(Path::new("s.pol"), text).check(Environment::default()).map(|(program, _)| program)
}

#[track_caller]
fn program(blocks: &str) -> Program {
    check(&format!("{HEAD}{blocks}")).unwrap_or_else(|findings| panic!("{}", findings.render(false)))
}

fn names(program: &Program) -> Vec<&str> {
    program.preparations.iter().map(|preparation| preparation.name.as_str()).collect()
}

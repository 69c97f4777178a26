//! Generated scenarios give the same bytes however they are run, and their ground truth is true.
//!
//! `POL_CASES=5000` runs more cases, and `POL_CASES=17..18` runs just one.

use std::ops::Range;
use std::panic::catch_unwind;

use super::generate::{Case, Format};
use super::{attempt, column, job_on, replay};
use crate::compiler::builtins;
use crate::engine::Executor;
use crate::pipeline::{Failure, Job, OnBadRow};

const USUAL_CASES: u64 = 300;

fn seeds() -> Range<u64> {
    let Ok(cases) = std::env::var("POL_CASES") else { return 0..USUAL_CASES };
    let (first, end) = cases.split_once("..").unwrap_or(("0", &cases));
    first.parse().unwrap()..end.parse().unwrap()
}

/// The errors that left a record, or nothing if the case rightly stops.
fn examine(case: &Case, seed: u64) -> Option<Vec<String>> {
    let on_bad_row = match seed % 2 {
        _ if !case.input.has_bad_rows => OnBadRow::Stop,
        0 => OnBadRow::Pass,
        _ => OnBadRow::Skip,
    };
    let job = job_on(case.input.format.file_name(), &case.input.text);
    let plain = Job { executor: Executor::Interp, threads: 1, on_bad_row, ids: seed.is_multiple_of(3), ..job };
    let run = |job: &Job| attempt(&case.scenario, job).map_err(|failure: Failure| failure.render(false));
    let expected = run(&plain);
    for (executor, threads, chunk_bytes) in
        [(Executor::Jit, 1 + seed as usize % 4, [1, 300, 1 << 20][seed as usize % 5 / 2]), (Executor::Interp, 3, 150)]
    {
        let found = run(&Job { executor, threads, chunk_bytes, ..plain.clone() });
        assert_eq!(found, expected, "{executor:?} on {threads} threads in chunks of {chunk_bytes} bytes");
    }
    let written = match if plain.ids { expected } else { run(&Job { ids: true, ..plain }) } {
        Ok(written) => written,
        // Only the data can tell whether there are enough candidates.
        Err(message) if message.contains("too few candidates") => return None,
        Err(message) => panic!("{message}"),
    };
    replay::check(case, &written);
    Some(column(&written.log, "error"))
}

#[test]
fn generated_scenarios_agree_and_replay() {
    let (mut called, mut logged, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for seed in seeds() {
        let case = Case::new(seed);
        match catch_unwind(|| examine(&case, seed)) {
            Ok(None) => {}
            Ok(Some(errors)) => {
                called.extend(case.builtins);
                logged.extend(errors);
            }
            Err(_) => {
                eprintln!("case {seed}:\n{}\n\n{}", case.scenario, case.input.text);
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "these cases failed: {failed:?}");

    if seeds().count() as u64 >= USUAL_CASES {
        let idle: Vec<_> = builtins::all()
            .filter(|builtin| Format::ALL.iter().any(|format| !builtin.traits.intersects(format.lacks())))
            .filter(|&builtin| {
                !called.iter().any(|&other| std::ptr::eq(builtin, other))
                    || (builtin.is_error() && !logged.iter().any(|error| error == builtin.name))
            })
            .collect();
        assert!(idle.is_empty(), "these never ran or never changed anything: {idle:?}");
    }
}

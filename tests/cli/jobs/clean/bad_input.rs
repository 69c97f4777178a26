//! Gaps at the ends, short and empty inputs, cells that do not fit, and malformed rows.

use super::{Cleaned, attempt, clean, gives, series};
use crate::sandbox::Sandbox;

const DETECTORS: [&str; 6] = ["zscore", "iqr", "hampel", "lof", "isolation_forest", "half_space_trees"];
const BROKEN: &str = "k,x\na,1\na,\na,2,too many\na,3\n";

#[test]
fn a_gap_without_a_donor_stays_as_it_is_written_and_is_counted() {
    for (fill, unmended) in [("locf", 2), ("backfill", 2), ("interpolate", 3), ("mean", 1)] {
        let cleaned = clean(&format!("key k; fill {fill}"), &series("NA 1 2 NA b:NA"));
        assert_eq!(cleaned.summary["steps"][0]["unmended"], unmended, "{fill}");
        assert_eq!((cleaned.output.matches("NA").count(), cleaned.log.len()), (unmended, 3 - unmended), "{fill}");
    }
}

#[test]
fn a_stream_shorter_than_the_window_is_one_window() {
    gives("window 1000 rows; detect iqr repair mean", "1 2 3 99 4 5", "1 2 3 3 4 5");
}

#[test]
fn too_little_to_learn_from_flags_nothing() {
    for detector in DETECTORS {
        for values in ["7", "7 7 7 7 7 7 7 7 7 7", "_ _ _"] {
            gives(&format!("schema {{ x: float }}; detect {detector} repair drop"), values, values);
        }
    }
}

#[test]
fn an_input_without_rows_is_copied() {
    let cleaned = clean("dedupe; detect lof on x repair drop; fill interpolate on x", "k,x\n");
    assert_eq!((cleaned.output.as_str(), cleaned.log.len(), &cleaned.summary["rows_in"]), ("k,x\n", 0, &0.into()));
    assert_eq!(clean("dedupe", "").output, "");
    attempt("fill locf on x", "", "").0.fails(1, &["the input has no columns"]);
}

#[test]
fn a_column_that_starts_with_a_long_gap_is_not_left_out_in_silence() {
    let input = format!("y,x\n{}1,4\n1,\n1,6\n", "1,\n".repeat(1_200));
    attempt("fill interpolate", &input, "").0.fails(0, &["W0204", "leaves out `x`"]);
    assert_eq!(attempt("fill interpolate on all numeric except x", &input, "-q").0.stderr, "");
    assert!(clean("fill interpolate on x", &input).values().ends_with("_ 4 5 6"));
}

#[test]
fn a_cell_that_does_not_fit_is_a_gap_with_a_warning() {
    let input = series("1 2 3 4 5 6 7 8 9 ERR 11 12 13 14 15 16 17 18 19 20");
    for schema in ["", "schema { x: int }; "] {
        let (outcome, sandbox) = attempt(&format!("{schema}fill interpolate on x"), &input, "");
        assert!(outcome.stderr.contains("in.csv:11: `ERR` in column `x` is not a"), "{outcome:?}");
        let cleaned = Cleaned::of(outcome, &sandbox);
        assert_eq!(cleaned.log, ["10,10,,fill,interpolate,x,ERR,10"]);
        assert_eq!(cleaned.summary["misfits"]["x"], 1);
        assert_eq!(clean(&format!("{schema}detect iqr on x repair drop"), &input).output, input);
    }
}

#[test]
fn a_malformed_row_stops_the_run_and_leaves_no_file() {
    let (outcome, sandbox) = attempt("fill interpolate", BROKEN, "-o out.csv");
    outcome.fails(1, &["in.csv:4: this row is bad", "--on-bad-row skip"]);
    assert_eq!(sandbox.files(), ["in.csv"]);
}

#[test]
fn the_rows_of_a_pipe_before_a_malformed_one_are_written() {
    let outcome = Sandbox::with(&[]).piped(&["clean", "-e", "fill interpolate"], BROKEN.as_bytes());
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, "k,x\na,1\na,\n"));
}

#[test]
fn a_malformed_row_passes_in_its_place_or_is_skipped_with_a_record() {
    let [passed, skipped] = ["--on-bad-row pass", "--on-bad-row skip"].map(|flag| {
        let (outcome, sandbox) = attempt("fill interpolate", BROKEN, flag);
        Cleaned::of(outcome, &sandbox)
    });
    assert_eq!(passed.output, BROKEN.replace("a,\n", "a,2\n"));
    assert_eq!(skipped.output, series("1 2 3"));
    assert_eq!(skipped.log, ["2,2,,fill,interpolate,x,,2", "3,,,--on-bad-row,drop,,,"]);
    assert_eq!([&passed.summary["bad_rows"], &skipped.summary["bad_rows"]], [1, 1]);
}

#[test]
fn values_near_the_limit_of_a_float_do_not_overflow() {
    gives("fill mean", "1e308 _ 1e308", "1e308 1e308 1e308");
    gives("fill interpolate", "-1e308 _ 1e308", "-1e308 0 1e308");
}

#[test]
fn steps_that_the_columns_cannot_serve_are_refused() {
    let refused = |steps, parts: &[&str]| attempt(steps, series("1 _"), "").0.fails(1, parts);
    refused("reorder(lateness: 1h)", &["`reorder`", "time"]);
    refused("fill mean on k", &["`mean` needs numbers, and `k` is"]);
    refused("key k; fill locf on k", &["a repair cannot change `k`"]);
}

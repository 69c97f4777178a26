//! `flatline`, `sentinel` and `jump`.

use std::collections::HashSet;

use super::{attempt, clean, series};

/// So many readings that wander by a tenth or two around 20.
fn readings(count: usize) -> String {
    let values: Vec<_> =
        (0..count).map(|n| format!("{:.1}", 20.0 + [0.1, 0.3, 0.2, 0.4, 0.6, 0.5, 0.3][n % 7])).collect();
    values.join(" ")
}

fn repeated(value: &str, count: usize) -> String {
    vec![value; count].join(" ")
}

#[track_caller]
fn flags(steps: &str, parts: &[&str], rows: impl IntoIterator<Item = usize>) {
    let expected: Vec<_> = rows.into_iter().map(|row| format!("{row},x")).collect();
    assert_eq!(clean(steps, &series(&parts.join(" "))).found, expected, "{steps}");
}

#[test]
fn flatline_flags_the_repeats_of_a_long_run() {
    flags("detect flatline(3) on x", &["1 2 2 3 3 3 3 4"], 5..=7);
    flags("detect flatline(3) on x", &["1 2 _ 2 _ 2 4"], [4, 6]);
    flags("key k; detect flatline(3) on x", &["1 b:1 1 b:2 1 b:2"], [3, 5]);
    let repaired = clean("detect flatline(3) on x repair interpolate", &series("1 2 2 2 5"));
    assert_eq!(repaired.values(), "1 2 3 4 5");
}

#[test]
fn flatline_learns_how_long_values_usually_stay() {
    flags("detect flatline on x", &[&readings(200), &repeated("7.5", 10), &readings(9)], 202..=210);
    let coarse: Vec<_> = (0..60).map(|n| repeated(&(n % 9).to_string(), 5)).collect();
    flags("detect flatline on x", &[&coarse.join(" "), &repeated("7.5", 30), &repeated("8.5", 70)], 332..=400);
    flags("detect flatline on x", &[&repeated("5", 100)], []);
}

#[test]
fn a_long_fault_does_not_make_its_column_one_to_skip() {
    flags("detect flatline", &[&readings(300), &repeated("7.5", 1500)], 302..=1800);
    let cleaned = clean("detect sentinel repair locf", &series(&[readings(300), repeated("-9999", 1500)].join(" ")));
    assert!(!cleaned.output.contains("-9999") && cleaned.log.len() == 1500);
}

#[test]
fn sentinel_flags_codes_that_are_far_from_the_readings() {
    flags(
        "detect sentinel on x",
        &[&readings(20), "-9999 20.2 0 0 20.1 7999 57.3 -200 65535"],
        [21, 23, 24, 26, 28, 29],
    );
    flags("detect sentinel on x", &["-9999 0 1.5"], [1]);
    flags("detect sentinel on x", &["0.4 -0.3 0.2 0.5 -0.6 0 -1"], []);
    flags("detect sentinel on x", &["995 996 997 998 999 1000"], []);
    flags("detect sentinel on x", &[&readings(40), "12.5 6.1 0.2 0"], []);
    flags("detect sentinel on x", &[&readings(5), "7999 7100 7500 7800 6900 7700 7999"], [6, 12]);
    flags("detect sentinel(20.3) on x", &["20.3 -9999 20.30"], [1, 3]);
}

#[test]
fn jump_flags_a_step_and_all_up_to_the_step_back() {
    flags("detect jump on x", &[&readings(20), "55.1 55.3 _ 55.2", &readings(5)], [21, 22, 24]);
    flags("detect jump on x", &[&readings(20), "55.1", &readings(5)], [21]);
    flags("detect jump on x", &[&readings(20), "55.1 55.3 55.2 55.4"], [21]);
    // Too late to be the step back, it is a jump of its own.
    flags("detect jump(rows: 2) on x", &[&readings(20), "55.1 55.3 55.2 55.4", &readings(5)], [21, 25]);
    flags("detect jump(threshold: 500) on x", &[&readings(20), "55.1", &readings(5)], []);
}

#[test]
fn a_row_has_one_score_whenever_its_cells_are_judged() {
    let (outcome, sandbox) = attempt("detect flatline(4) on a, b", "a,b\n1,1\n1,1\n2,1\n3,1\n", "--scores scores.csv");
    outcome.ok();
    assert_eq!(sandbox.read("scores.csv"), "row,step,score\n1,flatline,0\n2,flatline,1\n3,flatline,1\n4,flatline,1\n");
}

#[test]
#[ignore = "needs POL_DATA"]
fn most_of_what_technicians_removed_is_found() {
    let data = std::env::var("POL_DATA").expect("POL_DATA names the folder of real data");
    let input = std::fs::read_to_string(format!("{data}/faults/logan/MainStreet2019.csv")).unwrap();
    let mut removed = HashSet::new();
    for (row, line) in input.lines().enumerate() {
        let corrected = ["cond", "ph", "do"].into_iter().zip(line.split(',').skip(2).step_by(2));
        removed.extend(corrected.filter(|&(_, cell)| cell == "-9999").map(|(name, _)| format!("{row},{name}")));
    }
    let found = clean("detect sentinel on cond, ph, do; detect flatline on cond, ph, do", &input).found;
    let hits = found.iter().filter(|&cell| removed.contains(cell)).count();
    assert!(10 * hits > 9 * found.len() && 4 * hits > 3 * removed.len(), "{hits} of {}", found.len());
}

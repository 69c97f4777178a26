//! Forecasts, and polluting one side of the split.

use super::{NEAREST, assert_near, results, scattered, scores, table, ten};
use crate::runtime::random::SplitMix;

fn stamp(minute: usize) -> String {
    format!("2024-01-01T{:02}:{:02}:00", minute / 60, minute % 60)
}

/// No row tells anything of another.
fn noise(rows: usize) -> String {
    let mut rng = SplitMix::new(7);
    table("t,x", rows, |at| format!("{},{}", stamp(at), rng.below(10_000)))
}

#[test]
fn mae_and_rmse_are_those_worked_out_by_hand() {
    let [clean, dropped, naive] = scores("drop when @id == 9", NEAREST, &ten()).try_into().unwrap();
    assert_near(clean.errors.mae(), (2.0 + 4.0 + 2.0) / 4.0);
    assert_near(clean.errors.rmse(), 6.0_f64.sqrt());
    assert_near(dropped.errors.mae(), (2.0 + 11.0 + 2.0) / 4.0);
    assert_near(naive.errors.mae(), (23.0 + 15.0 + 11.0 + 27.0) / 4.0);
    assert_eq!(scores("", "classify label from x with knn", &scattered(30))[0].errors.mae(), None);
}

#[test]
fn a_forecast_goes_by_the_rows_of_its_key_and_is_measured_against_the_last_value() {
    // Each key has a cycle of its own.
    let cycles = [[1, 2, 3, 4, 5], [50, 10, 40, 20, 30]];
    let data = table("k,x", 100, |at| format!("k{},{}", at % 2, cycles[at % 2][at / 2 % 5]));
    let design = |horizon| format!("forecast x with knn(neighbors: 1); lags 1; horizon {horizon}");
    let [model, _, naive] = scores("key k", &design(2), &data).try_into().unwrap();
    assert_eq!((model.errors.mae(), model.predicted), (Some(0.0), Some(1.0)));
    // Of the 33 test rows, each key's first has its origin before the last training row.
    assert_eq!((model.errors.count, naive.errors.count), (31, 31));
    assert!(naive.errors.mae() > Some(5.0));
    assert_eq!(scores("key k", &design(5), &data)[2].errors.mae(), Some(0.0));
}

#[test]
fn no_repair_hands_a_forecast_its_future() {
    let gaps = "missing on x when mod(@id, 2) == 1\nprepare p { fill [backfill, interpolate] on x }";
    let late = "when mod(@id, 2) == 1 { missing on x; delay(1min) }\nprepare p { fill locf on x }";
    for rules in [gaps, late] {
        let best = |entry| {
            let all = scores(rules, &format!("forecast x with knn(neighbors: 20); lags 1\n{entry}"), &noise(600));
            all.iter().filter_map(|score| score.full).fold(f64::MIN, f64::max)
        };
        assert!(best("") < 0.03, "{rules}: {}", best(""));
        assert!(best("lookahead") > 0.1, "{rules}: {}", best("lookahead"));
    }
}

#[test]
fn a_repeated_row_of_the_input_is_no_lag_of_itself() {
    let plain = noise(300);
    let rows: Vec<_> = plain.lines().skip(1).collect();
    let twice = table("t,x", 600, |at| rows[at / 2].to_owned());
    let design = "forecast x with knn; lags 1";
    assert_eq!(scores("", design, &twice)[0], scores("", design, &plain)[0]);
}

#[test]
fn keys_that_follow_each_other_are_split_in_time() {
    let mut rng = SplitMix::new(8);
    let values: Vec<_> = (0..300).map(|_| rng.below(10_000)).collect();
    let row = |key: usize, at: usize| format!("{},k{key},{}", stamp(at), values[at]);
    let [in_turns, in_blocks] = [|at| (at % 3, at / 3), |at| (at / 300, at % 300)].map(|place: fn(usize) -> _| {
        let data = table("t,k,x", 900, |at| row(place(at).0, place(at).1));
        scores("key k", "forecast x with knn(neighbors: 1); lags 3", &data)[0]
    });
    assert_eq!(in_turns, in_blocks);
    assert!(in_blocks.full < Some(0.0), "another key's future was learnt");
}

#[test]
fn a_dropped_row_is_a_null_lag_and_is_still_forecast() {
    let design = "forecast x with knn; lags 2";
    let [dropped, missing] = ["drop", "missing on x"].map(|error| {
        let rules = format!("it: {error} when chance(20%)");
        scores(&rules, design, &noise(200))[1]
    });
    assert_eq!((dropped, dropped.predicted), (missing, Some(1.0)));
}

#[test]
fn polluting_one_side_is_polluting_just_its_rows() {
    // The first row's key is then no longer the first to appear.
    let rules = |condition: &str| {
        format!(
            "key kind\nwhen {condition} {{ lost: drop when @id == 1; twice: duplicate when @id < 9\n\
             gaps: missing on x when mod(@id, 3) > 0 }}\nprepare p {{ fill locf on x }}"
        )
    };
    let score = |condition, side| scores(&rules(condition), &format!("{NEAREST}; pollute {side}"), &scattered(100));
    assert_eq!(score("true", "training"), score("@id <= 67", "both"));
    assert_eq!(score("true", "test"), score("@id > 67", "both"));
    assert_ne!(score("true", "test"), score("true", "training"));
    let results = results(&format!("{}\nexperiment e {{ {NEAREST}; pollute test }}", rules("true")), &scattered(20));
    assert_eq!(results.side.map(|side| side.name()), Some("test"));
}

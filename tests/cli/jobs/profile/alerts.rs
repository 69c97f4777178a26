//! `--fail`.

use super::table;
use crate::sandbox::{Outcome, Sandbox};

/// Hourly rows from noon of the first day to noon of the sixth. The third has no rows, and the fifth lacks 12 cells.
fn days() -> String {
    let row = |hour: usize| {
        let x = if hour / 24 == 4 && hour.is_multiple_of(2) { String::new() } else { (hour % 5).to_string() };
        format!("2024-01-{:02}T{:02}:00:00Z,{x}", 1 + hour / 24, hour % 24)
    };
    table("t,air temp", (12..132).filter(|hour| hour / 24 != 2).map(row))
}

fn judged(input: &str, condition: &str, more: &[&str]) -> Outcome {
    Sandbox::with(&[("in.csv", input)]).pol(&[&["profile", "in.csv", "--fail", condition], more].concat())
}

#[test]
fn without_a_window_the_input_is_judged_as_a_whole() {
    let outcome = judged(&days(), "completeness < 99%", &[]);
    assert_eq!((outcome.status, &*outcome.stderr), (3, "failed: `completeness < 99%`: completeness is 93.75%\n"));
    assert!(outcome.stdout.contains("96 rows, 2 columns"));
    for (condition, status) in [
        ("completeness < 93.75%", 0),
        ("completeness <= 0.9375", 3),
        ("90% > completeness", 0),
        ("completeness(`air temp`) < 90%", 3),
        ("completeness(t) < 100%", 0),
        ("mean(`air temp`) not between -1 and 3", 0),
        ("volume != 96 or bad_rows > 0", 0),
        ("gaps == 1 and not missing_rows < 24", 3),
    ] {
        assert_eq!(judged(&days(), condition, &[]).status, status, "{condition}");
    }
    assert_eq!(Sandbox::with(&[]).piped(&["profile", "--fail", "completeness < 90%"], days().as_bytes()).status, 0);
}

#[test]
fn with_one_each_window_is_judged_and_the_output_is_the_same() {
    let outcome = judged(&days(), "completeness < 90%", &["--window", "1d", "--fail", "uniqueness < 1"]);
    assert_eq!(
        outcome.stderr,
        "alert: `completeness < 90%` in the window from 2024-01-05T00:00:00Z: completeness is 75%\n\
         failed: `completeness < 90%` in 1 of 5 windows\n"
    );
    assert_eq!((outcome.status, outcome.stdout), (3, judged(&days(), "gaps > 5", &["--window", "1d"]).ok()));
}

#[test]
fn a_day_without_rows_is_a_drop_in_volume_and_the_ends_of_the_input_are_not() {
    let outcome = judged(&days(), "volume < 20", &["--window", "1d"]);
    outcome.fails(3, &["the empty windows before the window from 2024-01-04T00:00:00Z: volume is 0", "in 1 of 4"]);
    judged("t,x\n2024-01-01T12:00:00Z,1\n", "volume < 20", &["--window", "1d"]).fails(3, &["volume is 1"]);
    // The clocks go back in this night.
    let hours = table("t,x", (0..72).map(|hour| format!("2024-10-{}T{:02}:00:00Z,1", 26 + hour / 24, hour % 24)));
    judged(&hours, "volume < 1", &["--window", "90min", "-e", "zone \"Europe/Berlin\""]).ok();
}

#[test]
fn a_share_that_is_exactly_the_limit_is_not_below_it() {
    let input = table("x,y", (0..500).map(|row| if row == 0 { "1,".to_owned() } else { format!("{row},1") }));
    judged(&input, "completeness < 99.9%", &[]).ok();
}

#[test]
fn a_condition_that_could_never_hold_is_no_pass() {
    judged("x\n1\n", "timeliness < 99%", &[]).fails(3, &["cannot be judged", "timeliness"]);
    judged("x,y\n", "completeness < 99%", &[]).fails(3, &["cannot be judged"]);
    judged("x,y\n", "volume < 1", &["--window", "5"]).fails(3, &["volume is 0"]);
}

#[test]
fn a_wrong_condition_is_explained() {
    for (condition, reason) in [
        ("completness < 99%", "did you mean `completeness`?"),
        ("completeness < 99", "as in 99%"),
        ("volume < 50%", "is a count"),
        ("completeness", "this is no comparison"),
        ("completeness <", "--fail `completeness <`"),
        ("completeness < accuracy", "must be compared with a number"),
        ("mean > 3", "needs a column"),
        ("gaps(t) > 3", "is no figure of a column"),
        ("accuracy(t) < 1", "add --window"),
        ("mean(temp) > 3", "--fail names `temp`, which is no column"),
    ] {
        judged(&days(), condition, &[]).fails(2, &[reason]);
    }
}

//! The windows in the page of `pol profile`.

use serde_json::{Value, json};

use super::run::{data, items};
use crate::sandbox::Sandbox;

/// 2024-01-01T00:00:00, as the page counts.
const NEW_YEAR: i64 = 1_704_067_200;
const DAY: i64 = 86_400;

fn stamp(hour: i64) -> String {
    chrono::DateTime::from_timestamp(NEW_YEAR + 3_600 * hour, 0).unwrap().to_rfc3339()
}

fn csv(header: &str, rows: impl Iterator<Item = String>) -> String {
    format!("{header}\n{}\n", rows.collect::<Vec<_>>().join("\n"))
}

fn history(input: &str, flags: &[&str]) -> Value {
    let sandbox = Sandbox::with(&[("in.csv", input)]);
    let arguments = [&["profile", "in.csv"], flags].concat();
    let printed = sandbox.pol(&[&arguments[..], &["--report", "p.html"]].concat()).ok();
    assert_eq!(printed, sandbox.pol(&arguments).ok(), "the page changes no figure");
    data(&sandbox.read("p.html"))["history"].take()
}

fn worst(series: &Value, measure: &str) -> Value {
    let flawed = items(&series["measures"][measure]["worst"]).iter().filter(|worst| !worst.is_null());
    flawed.min_by(|a, b| a[0].as_f64().partial_cmp(&b[0].as_f64()).unwrap()).cloned().unwrap_or_default()
}

fn hourly(hours: impl Iterator<Item = i64>) -> String {
    csv("t,x", hours.map(|hour| format!("{},{hour}", stamp(hour))))
}

#[test]
fn windows_without_rows_count_as_empty_in_either_order() {
    let hours = || (0..24).chain(9 * 24..10 * 24);
    for input in [hourly(hours()), hourly(hours().rev())] {
        let all = &history(&input, &["--window", "1d"])["all"];
        let days: Vec<_> = items(&all["points"]).iter().map(|it| (it[0].as_i64().unwrap() - NEW_YEAR) / DAY).collect();
        assert_eq!((days, &all["measures"]["volume"]["mean"]), (vec![0, 1, 8, 9], &json!([24, 0, 0, 24])));
        assert_eq!(all["measures"]["volume"]["overall"], 4.8);
    }
}

#[test]
fn merged_points_count_every_empty_window() {
    let all = &history(&hourly((0..8_000).step_by(8)), &["--window", "1h"])["all"];
    assert_eq!(all["width"], 8);
    let means = items(&all["measures"]["volume"]["mean"]);
    assert!(means[..999].iter().all(|mean| (mean.as_f64().unwrap() - 0.125).abs() < 1e-12), "{means:?}");
}

#[test]
fn only_a_window_that_the_input_does_not_fill_is_set_apart() {
    let volume = |input: String| {
        let all = &history(&input, &["--window", "1d"])["all"];
        json!([all["measures"]["volume"]["mean"], all["cutShort"]])
    };
    assert_eq!(volume(hourly((0..72).filter(|hour| hour % 48 != 7))), json!([[23, 24, 23], [null, null, null]]));
    assert_eq!(volume(hourly(20..50)), json!([[null, 24, null], [4, null, 2]]));
    assert_eq!(volume(hourly((0..72).step_by(24))), json!([[1, 1, 1], [null, null, null]]));
}

#[test]
fn a_change_of_the_clocks_leaves_no_empty_window() {
    for window in ["1d", "2h", "1h"] {
        // The clocks go forward on March 31 and back on October 27.
        for first in [89 * 24, 299 * 24] {
            let all =
                &history(&hourly(first..first + 96), &["--window", window, "-e", "zone \"Europe/Berlin\""])["all"];
            assert_ne!(worst(all, "volume")[0], 0, "{window} from hour {first}");
        }
    }
}

#[test]
fn each_key_is_blamed_for_its_own_column_and_its_own_silence() {
    let row = |(hour, station): (i64, &str)| {
        let [x, y] = [("a", 30..32), ("b", 30..40)]
            .map(|(at, hours)| if at == station && hours.contains(&hour) { "" } else { "1" });
        (station == "a" || hour < 72).then(|| format!("{},{station},{x},{y}", stamp(hour)))
    };
    let input = csv("t,station,x,y", (0..96).flat_map(|hour| [(hour, "a"), (hour, "b")]).filter_map(row));
    let history = history(&input, &["--window", "1d"]);
    let blame = |series: &Value, measure| items(&worst(series, measure))[1..].to_vec();
    assert_eq!(json!(blame(&history["all"], "completeness")), json!([NEW_YEAR + DAY, 49, "b", "y", 0]));
    assert_eq!(json!(blame(&history["keys"][0], "completeness")), json!([NEW_YEAR + DAY, 49, null, "x", 0]));
    assert_eq!(worst(&history["all"], "volume"), json!([24, NEW_YEAR + 3 * DAY, 145, "b"]));
    assert_eq!(history["keys"][1]["measures"]["volume"]["mean"], json!([24, 24, 24, 0]));
}

#[test]
fn a_key_is_guessed_only_where_none_is_declared() {
    let input = csv(
        "t,the place,kind,x",
        (0..48).map(|row| format!("{},{},same,1", stamp(row / 2), ["a", "b"][row as usize % 2])),
    );
    let sandbox = Sandbox::with(&[("in.csv", &input)]);
    for (declarations, column, is_guessed, keys) in [("", "the place", true, 2), ("key kind", "kind", false, 1)] {
        sandbox.pol(&["profile", "in.csv", "-e", declarations, "--report", "p.html"]).ok();
        let page = data(&sandbox.read("p.html"));
        assert_eq!(page["key"], json!({"columns": [column], "isGuessed": is_guessed}));
        assert_eq!(items(&page["history"]["keys"]).len(), keys);
    }
}

#[test]
fn a_station_is_not_silent_while_the_next_one_is_read() {
    let rows = ["a", "b", "c"]
        .into_iter()
        .flat_map(|station| (0..1_200).map(move |hour| format!("{},{station},1", stamp(hour))));
    let input = csv("t,station,x", rows);
    for (window, volume) in [("1d", 24), ("500", 500)] {
        let history = history(&input, &["--window", window]);
        assert_eq!(items(&history["keys"]).len(), 3);
        for key in items(&history["keys"]) {
            assert_eq!(worst(key, "volume")[0], volume, "{} in windows of {window}", key["label"]);
        }
    }
}

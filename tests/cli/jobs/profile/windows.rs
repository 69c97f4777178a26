//! Which rows a window has.

use serde_json::{Value, json};

use super::{each, profile, table};
use crate::sandbox::Sandbox;

const UNIX: &str = "schema { t: time(\"unix\") }";

fn by_hours(hours: impl IntoIterator<Item = i64>, more: &[&str]) -> Value {
    let text = table("t,x", hours.into_iter().zip(0..).map(|(hour, n)| format!("{},{n}", 1_704_067_200 + 3600 * hour)));
    profile(&text, &[&["-e", UNIX], more].concat())["windows"].take()
}

#[test]
fn windows_of_rows_tumble_or_slide() {
    let tumbling = by_hours(0..7, &["--window", "3"]);
    assert_eq!(each(&tumbling, "volume"), json!([3, 3, 1]));
    assert_eq!(each(&tumbling, "partial"), json!([false, false, true]));
    let sliding = by_hours(0..8, &["--window", "4", "--slide", "2"]);
    assert_eq!((each(&sliding, "first_row"), each(&sliding, "last_row")), (json!([1, 3, 5]), json!([4, 6, 8])));
}

#[test]
fn windows_of_time_keep_to_the_clock_and_pass_over_silence() {
    let windows = by_hours([1, 2, 3, 4, 5, 21], &["--window", "4h", "--slide", "2h"]);
    let hours: Vec<_> = windows.as_array().unwrap().iter().map(|one| &one["start"].as_str().unwrap()[11..13]).collect();
    assert_eq!((hours, each(&windows, "volume")), (vec!["00", "02", "04", "18"], json!([3, 4, 2, 1])));
    assert_eq!((&windows[3]["gaps"], &windows[3]["missing_rows"]), (&json!(1), &json!(15)));
}

#[test]
fn a_day_starts_at_the_midnight_of_the_zone() {
    let got = profile("t,x\n2024-01-01T12:00,1\n", &["-e", "zone \"Asia/Tokyo\"", "--window", "1d"]);
    assert_eq!(got["windows"][0]["start"], "2023-12-31T15:00:00Z");
}

#[test]
fn a_late_tuple_counts_where_it_arrives() {
    let windows = by_hours([0, 1, 24, 2, 25], &["--window", "1d"]);
    assert_eq!((each(&windows, "volume"), each(&windows, "timeliness")), (json!([2, 3]), json!([1.0, 2.0 / 3.0])));
}

#[test]
fn time_begins_anew_with_the_next_station_or_after_a_wild_stamp() {
    let twice = by_hours((0..1200).chain(0..1200), &["--window", "1d"]);
    assert_eq!(each(&twice, "volume"), json!(vec![24; 100]));
    let wild = by_hours((0..24).chain([500_000]).chain(24..1200), &["--window", "1d"]);
    assert_eq!(each(&wild, "volume"), json!([vec![24, 1], vec![24; 49]].concat()));
    assert_eq!(each(&wild, "timeliness"), json!(vec![1.0; 51]));
}

#[test]
fn a_repeat_is_seen_across_a_border() {
    let got = profile("a,b\n1,x\n2,x\n2,x\n3,x\n1,x\n", &["--window", "2"]);
    assert_eq!(each(&got["windows"], "uniqueness"), json!([1.0, 0.5, 1.0]));
}

#[test]
fn an_arrival_column_decides_timeliness() {
    let text = "t,got\n2024-01-01T10:00,2024-01-01T10:02\n2024-01-01T11:00,2024-01-01T11:03\n2024-01-01T12:00,\n";
    let got = profile(text, &["-e", "time t", "--arrival", "got", "--late", "2min"]);
    assert_eq!(got["quality"]["timeliness"], 0.5);
}

#[test]
fn a_rule_may_look_back_and_skips_nulls() {
    let got = profile("k,x\na,1\nb,9\na,2\nb,8\na,\n", &["-e", "key k", "--rule", "x > prev(x)"]);
    assert_eq!(got["windows"][0]["rules"], json!([{"rule": "x > prev(x)", "checks": 2, "violations": 1}]));
}

#[test]
fn what_holds_by_chance_is_no_dependency() {
    let row = |n: u64| {
        let (rain, level) = (u64::from(n % 40 > 37) * (n % 7), n / 70 * 37 % 11);
        format!("{},{},north,{rain},{level},{}", n / 24 % 28 + 1, n / 672 + 1, ["calm", "windy"][n as usize / 45 % 2])
    };
    let text = table("d,month,site,rain,level,wind", (0..2000).map(row));
    for size in ["24", "168", "1008"] {
        let got = profile(&text, &["--window", size]);
        assert_eq!(got["quality"]["consistency"], 1.0, "{size}");
        assert!(got["windows"].as_array().unwrap().iter().all(|one| one["dependencies"] == json!([])), "{size}");
    }
}

#[test]
fn a_dependency_between_numbers_is_checked_once_it_has_held_for_long() {
    let row =
        |n: u64| format!("{},{}", ["a", "b"][n as usize % 2], if n == 900 { 5.0 } else { [2.5, 7.5][n as usize % 2] });
    let windows = profile(&table("product,price", (0..1000).map(row)), &["--window", "250"])["windows"].take();
    assert_eq!(each(&windows, "consistency").as_array().unwrap()[..3], [Value::Null, json!(1.0), json!(1.0)]);
    let violated = json!([{"if": {"product": "a"}, "then": {"price": 2.5}, "checks": 125, "violations": 1}]);
    assert_eq!(windows[3]["violated"], violated);
}

#[test]
fn numbered_sensors_that_take_turns_have_dependencies_too() {
    let row = |n: usize| format!("{},{}", n % 3 + 1, ["north", "south", "west"][if n == 700 { 0 } else { n % 3 }]);
    let windows = profile(&table("sensor,site", (0..1200).map(row)), &["--window", "600"])["windows"].take();
    assert_eq!(each(&windows[1]["violated"], "if"), json!([{"sensor": 2.0}, {"site": "north"}]));
}

#[test]
fn only_a_measurement_has_outliers_and_only_among_those_of_its_key() {
    let row = |n: u64| {
        let (key, level) = if n.is_multiple_of(10) { ("far", 1000) } else { ("near", 0) };
        let x = if n == 995 { 500 } else { level + n * 37 % 101 };
        format!("{key},{},{},{x}", 2013 + n / 900, u64::from(n % 50 > 45) * n)
    };
    let got = profile(&table("k,year,rain,x", (0..1000).map(row)), &["-e", "key k", "--window", "1000"]);
    assert_eq!(each(&got["windows"][0]["columns"], "accuracy"), json!([null, 1.0, 1.0, 0.999]));
}

#[test]
fn a_delayed_tuple_leaves_no_gap_in_its_window() {
    let windows = by_hours([0, 1, 2, 3, 4, 6, 7, 5, 8, 11, 9, 12], &["--window", "1d"]);
    assert_eq!((&windows[0]["gaps"], &windows[0]["missing_rows"]), (&json!(1), &json!(1)));
}

#[test]
fn wrong_flags_are_refused_with_the_reason() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b\n1,2\n")]);
    for (flags, status, part) in [
        ("--window 0", 2, "more than 0"),
        ("--window week", 2, "as in 168"),
        ("--slide 5", 2, "needs --window"),
        ("--window 5 --slide 6", 2, "leave rows out"),
        ("--window 5 --slide 1h", 2, "both be"),
        ("--window 7d --slide 1s", 2, "10,000"),
        ("--late 5", 2, "takes a duration"),
        ("--until-end", 2, "needs a topic"),
        ("s.pol", 2, "put -s before it"),
        ("--window 1d", 1, "needs an event time"),
        ("--arrival c", 2, "no column"),
        ("--arrival a", 1, "needs times"),
        ("--rule c>1", 1, "there is no column `c`"),
        ("--rule a", 1, "must be a bool"),
        ("--rule a>col_mean(a)", 1, "only once"),
    ] {
        sandbox
            .pol(&["profile", "in.csv"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
            .fails(status, &[part]);
    }
}

#[test]
fn the_manual_shows_what_its_command_prints() {
    let page = include_str!("../../../../docs/reference/profile.md");
    let block = |language: &str| page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0;
    let words = block("sh").trim().split('\'').enumerate();
    let words =
        words.flat_map(|(at, piece)| if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() });
    let command = crate::sandbox::pol_in(env!("CARGO_MANIFEST_DIR").as_ref(), &words.skip(1).collect::<Vec<_>>());
    assert_eq!(crate::sandbox::finish(command, b"").ok(), block("text"));
}

//! Blocks, the shape of a series, dependencies and confusion tables.

use super::super::{column, pollute, rows, table};
use super::{check_column, on_timeline};

#[test]
#[rustfmt::skip]
fn shapes() {
    let six = "0 1 2 3 4 5";
    check_column("x", &[
        ("reverse(3) on x when n >= 2", six, "10 40 30 20 60 50"),
        ("reverse(2) on x when n == 3 for 2 rows", six, "10 20 40 30 50 60"),
        ("key k; reverse(3) on x", "0a 0b 1a 1b 2a", "50 40 30 20 10"),
        // The run starts where the rule fires, whatever its cell.
        ("missing on x when n == 1; reverse(3) on x", "0 1 2", "_ 20 10"),
        ("phase(2) on x", six, "50 60 10 20 30 40"),
        ("offset(1) on x; phase(-1) on x when n == 2", "0 1 2", "11 30 31"),
        ("frequency(0.5) on x when n >= 3", six, "10 20 30 35 40 45"),
        ("frequency(2) on x", six, "10 30 50 50 30 10"),
        ("frequency(3) on x", "0", "10"),
        ("amplitude(0.5, 3) on x", six, "15 20 25 45 50 55"),
        ("amplitude(2, 3) on x", six, "10 20 40 30 50 60"),
        ("amplitude(0, 2) on x when n >= 4", six, "10 20 30 45 45 60"),
        // At the middle, the lead is (3 - 1) / (3 + 1) · 4 / π rows.
        ("time_warp(5) on x; round(1) on x", six, "10 24.5 36.4 44.5 50 60"),
        ("time_warp(5, 1) on x", six, "10 20 30 40 50 60"),
    ]);
}

#[test]
fn a_null_in_the_series_is_not_copied() {
    let data = pollute("reverse(4) on x", "n,x\n1,1\n2,\n3,3\n4,4\n").data;
    assert_eq!(column(&data, "x"), ["4", "", "3", "1"]);
}

#[test]
fn subtle_anomalies_keep_the_range_of_their_key() {
    let wave = |n: usize| format!("{},{:.2}", n % 2, (1 + 9 * (n % 2)) as f64 * (2.0 + (n as f64 / 9.0).sin()));
    let scenario =
        "import \"std/anomaly\"; key k; a: subtle_anomalies(60%, 20) on x; b: amplitude_change(factor: 4) on x";
    let written = pollute(scenario, &table("k,x", 2000, wave));
    let rules: std::collections::BTreeSet<_> = column(&written.log, "rule").into_iter().collect();
    assert_eq!(rules.len(), 7, "{rules:?}");
    for row in rows(&written.data) {
        let range = if row[0] == "0" { 1.0..=3.0 } else { 10.0..=30.0 };
        assert!(range.contains(&row[1].parse().unwrap()), "{row:?}");
    }
}

/// The lengths of the runs of empty cells.
fn gaps<'a>(cells: impl IntoIterator<Item = &'a String>) -> Vec<usize> {
    let cells: Vec<_> = cells.into_iter().collect();
    cells.split(|cell| !cell.is_empty()).map(<[_]>::len).filter(|&length| length > 0).collect()
}

#[test]
fn blocks_cover_their_share_and_are_episodes() {
    let input = table("k,x", 1200, |n| format!("{},{n}", n % 2));
    let written = pollute("key k; missing on x when blocks(10%, 12)", &input);
    let x = column(&written.data, "x");
    assert_eq!([gaps(x.iter().step_by(2)), gaps(x.iter().skip(1).step_by(2))].concat(), [12; 10]);
    let span = |episode: Vec<String>| episode[4].parse::<u32>().unwrap() - episode[3].parse::<u32>().unwrap();
    assert_eq!(rows(&written.episodes).into_iter().map(span).collect::<Vec<_>>(), [22; 10]);
}

#[test]
fn blocks_go_by_time_by_candidates_and_by_shared_values() {
    let stamp = |n: usize| format!("2024-01-01T{:02}:{:02}:00", n / 60, n % 60);
    let input = table("t,k,x", 400, |n| format!("{},{},{n}", stamp((n - 1) / 2 * 5), n % 2));
    let x = |rules| column(&pollute(rules, &input).data, "x");
    let by_time = x("key k; missing on x when blocks(10%, 20min, among: k == 1)");
    assert_eq!((gaps(by_time.iter().step_by(2)), gaps(&by_time).len()), (vec![4; 5], 20));
    assert_eq!(gaps(&x("key k; missing on x when shared(blocks(10%, 5), by: @time)")), [10; 4]);
}

#[test]
#[rustfmt::skip]
fn repeats_and_confusion() {
    check_column("x", &[
        ("set(0) on x when repeats(k)", "0a 0b 1a 0b", "10 20 0 0"),
        ("set(0) on x when repeats(k, t)", "0a 0b 1a 0b _a _a", "10 20 30 0 50 60"),
        ("confuse([10, 20], [[0, 1], [0, 1]]) on x", "0 1 2", "20 20 30"),
        ("confuse([10, 20], [0, 0], [1, 0]) on x", "0 1 2", "10 10 30"),
    ]);
}

#[test]
fn every_broken_dependency_shows_in_the_data() {
    let input = table("zip,city", 300, |n| format!("z{0},town {1}", n % 100, n % 100 / 7));
    let written = pollute("import \"std/dependency\"; broken_dependency(50%, by: zip) on city", &input);
    let (data, log) = (rows(&written.data), rows(&written.log));
    assert_eq!(log.len(), 100);
    for record in log {
        let changed = &data[record[1].parse::<usize>().unwrap() - 1];
        assert!(data.iter().any(|other| other[0] == changed[0] && other[1] == record[6] && other[1] != changed[1]));
    }
}

#[test]
fn a_wrong_confusion_table_is_refused() {
    for (table, message) in [
        ("[1, 2], [1, 1]", "with 2 labels the table needs as many lists of weights, and it has 1"),
        ("[1, 2], [1, 1], [1]", "with 2 labels a list needs as many weights, and this one has 1"),
        ("[1, 1], [1, 1], [1, 1]", "a label is listed twice"),
    ] {
        let refusal = on_timeline(&format!("confuse({table}) on x"), "0", None).unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
}

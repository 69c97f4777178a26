//! The figures of columns, on clean and on dirty input.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{each, profile, profile_in, table};
use crate::sandbox::Sandbox;

#[test]
fn a_small_input_has_exact_figures() {
    let columns = &profile("x,place\n1,Kristiansand\n2,Oslo\n,Kristiansand\n2,\n7,Alta\n", &[])["columns"];
    let quantiles = json!({"0.01": 1.0, "0.05": 1.0, "0.25": 1.0, "0.5": 2.0, "0.75": 2.0, "0.95": 7.0, "0.99": 7.0});
    let top = json!([{"value": 2.0, "count": 2}, {"value": 1.0, "count": 1}, {"value": 7.0, "count": 1}]);
    for (field, expected) in [
        ("type", json!(["float", "text"])),
        ("count", json!([4, 4])),
        ("nulls", json!([1, 1])),
        ("distinct", json!([3, 3])),
        ("min", json!([1.0, "Alta"])),
        ("max", json!([7.0, "Oslo"])),
        ("mean", json!([3.0, null])),
        ("quantiles", json!([quantiles, null])),
    ] {
        assert_eq!(each(columns, field), expected, "{field}");
    }
    assert!((columns[0]["std"].as_f64().unwrap() - (22.0f64 / 3.0).sqrt()).abs() < 1e-12);
    assert_eq!((&columns[0]["top"], &columns[1]["top"][0]), (&top, &json!({"value": "Kristiansand", "count": 2})));
}

#[test]
fn the_spread_survives_a_large_mean() {
    let text = table("x", (0..20_001).map(|n| format!("{}", 1_000_000_000_000i64 + n)));
    let std = profile(&text, &[])["columns"][0]["std"].as_f64().unwrap();
    assert!((std / (20_001.0 * 20_002.0 / 12.0f64).sqrt() - 1.0).abs() < 1e-8, "{std}");
}

#[test]
fn cells_that_do_not_parse_and_broken_rows_are_counted() {
    let text = "t,x\n2024-03-01,1\n2024-03-02,oops\n2024-03-03\nsoon,2\n2024-03-05,2\n";
    let got = profile(text, &["--window", "5"]);
    assert_eq!(
        (&got["rows"], &got["bad_rows"], &got["broken"][0]["place"]),
        (&json!(5), &json!(1), &json!("in.csv:4"))
    );
    assert_eq!(each(&got["columns"], "type"), json!(["time", "float"]));
    assert_eq!((each(&got["columns"], "count"), each(&got["columns"], "invalid")), (json!([4, 4]), json!([1, 1])));
    // Of four cells in `x` and the one bad stamp.
    assert_eq!((&got["windows"][0]["accuracy"], &got["windows"][0]["bad_rows"]), (&json!(0.6), &json!(1)));
    let shown = Sandbox::with(&[("in.csv", text)]).pol(&["profile", "in.csv"]).ok();
    assert!(shown.ends_with("1 bad row\n  in.csv:4: it has 1 field, and the header has 2\n"), "{shown}");
}

#[test]
fn empty_null_constant_and_huge_columns_have_sensible_figures() {
    assert_eq!(profile("", &["--window", "2"])["columns"], json!([]));
    assert_eq!(each(&profile("a,b\n", &["--window", "2"])["columns"], "count"), json!([0, 0]));
    let got = profile("none,same,huge\n,-0,1e308\n,0,-1e308\n", &["--window", "2"]);
    assert_eq!(each(&got["columns"], "distinct"), json!([0, 1, 2]));
    assert_eq!(each(&got["columns"], "std"), json!([null, 0.0, null]));
    assert_eq!(each(&got["columns"], "min"), json!([null, 0.0, -1e308]));
    assert_eq!(each(&got["windows"][0]["columns"], "accuracy"), json!([null, 1.0, 1.0]));
}

#[test]
fn a_frequent_value_stands_out_among_many_distinct_ones() {
    let name = |n: u32| if n.is_multiple_of(50) { "the usual one".to_owned() } else { format!("customer-{n}") };
    let column = &profile(&table("name", (0..100_000).map(name)), &[])["columns"][0];
    assert_eq!(column["top"], json!([{"value": "the usual one", "count": 2000}]));
    assert!((column["distinct"].as_f64().unwrap() / 98_001.0 - 1.0).abs() < 0.03, "{column}");
}

#[test]
fn a_column_with_two_readings_is_not_guessed_at() {
    let outcome = Sandbox::with(&[("in.csv", "day,x\n03/04/2024,1\n05/04/2024,2\n")]).pol(&["profile", "in.csv"]);
    assert!(outcome.stderr.contains("so it is profiled as text"), "{}", outcome.stderr);
    assert!(outcome.ok().contains("day     text"));
}

#[test]
fn the_table_holds_nothing_that_a_terminal_obeys() {
    let shown = Sandbox::with(&[("in.csv", "a\u{1b}[2J,b\n\"x\u{7}\ny\",1\n")]).pol(&["profile", "in.csv"]).ok();
    assert!(shown.contains("a\\u{1b}[2J") && shown.contains("x\\u{7}\\ny"), "{shown}");
}

#[test]
fn every_format_gives_the_same_figures() {
    let sandbox = Sandbox::with(&[("in.csv", include_str!("../../../../examples/data/weather.csv"))]);
    let figures = |name: &str| {
        let got = profile_in(&sandbox, &[name, "-e", "key station", "--window", "1d"]);
        (got["columns"].clone(), got["windows"].clone())
    };
    for name in ["in.jsonl", "in.parquet", "in.arrow", "in.csv.gz"] {
        sandbox.pol(&["run", "-e", "", "in.csv", "-o", name]).ok();
        assert_eq!(figures(name), figures("in.csv"), "{name}");
    }
}

#[test]
#[ignore = "needs POL_DATA"]
fn the_sketches_are_close_on_the_beijing_data() {
    let data = std::env::var_os("POL_DATA").expect("POL_DATA names the folder of real data");
    let files = fs::read_dir(Path::new(&data).join("beijing")).unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path().display().to_string()).collect();
    paths.sort();
    let texts: Vec<_> = paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let mut cells = vec![Vec::new(); 18];
    for line in texts.iter().flat_map(|text| text.lines().skip(1)) {
        line.split(',').zip(&mut cells).for_each(|(cell, column)| column.extend(cell.parse::<f64>()));
    }
    let got = profile_in(&Sandbox::with(&[]), &paths.iter().map(String::as_str).collect::<Vec<_>>());
    let numeric: Vec<(&Value, _)> =
        got["columns"].as_array().unwrap().iter().zip(cells).filter(|one| !one.1.is_empty()).collect();
    assert_eq!(numeric.len(), 16);
    for (column, mut values) in numeric {
        values.sort_unstable_by(f64::total_cmp);
        assert_eq!(column["count"], values.len());
        for (share, quantile) in column["quantiles"].as_object().unwrap() {
            let (share, quantile): (f64, _) = (share.parse().unwrap(), quantile.as_f64().unwrap());
            let ranks = [values.partition_point(|&x| x < quantile), values.partition_point(|&x| x <= quantile)];
            let [low, high] = ranks.map(|rank| rank as f64 / values.len() as f64);
            assert!((low - 0.01..=high + 0.01).contains(&share), "{} at {share}", column["name"]);
        }
        values.dedup();
        assert!((column["distinct"].as_f64().unwrap() / values.len() as f64 - 1.0).abs() < 0.03, "{}", column["name"]);
    }
}

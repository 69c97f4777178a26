//! What detectors write, and which columns they take.

use crate::sandbox::Sandbox;

#[test]
fn scores_name_the_row_of_the_input_and_the_step_and_change_nothing() {
    let sandbox = Sandbox::with(&[("in.csv", "x,y\n1,0\n-9,0\n2,0\n,0\n3,0\n4,0\n29,1\n")]);
    let steps = "require x > 0; far: detect iqr on x repair drop; flat: detect hampel on y";
    let plain = sandbox.pol(&["clean", "-e", steps, "in.csv"]).ok();
    assert_eq!(sandbox.pol(&["clean", "-e", steps, "in.csv", "--scores", "scores.csv"]).ok(), plain);
    assert_eq!(
        sandbox.read("scores.csv"),
        "row,step,score\n1,far,0.5\n1,flat,0\n3,far,0\n3,flat,0\n4,flat,0\n5,far,0\n5,flat,0\n6,far,0\n6,flat,0\n7,far,12.5\n"
    );
    sandbox.pol(&["clean", "-e", "both: detect iqr on x, y", "in.csv", "--scores", "scores.csv"]).ok();
    assert!(sandbox.read("scores.csv").ends_with("\n7,both,10.1\n"));
}

#[test]
fn a_detector_that_flags_most_rows_is_warned_of() {
    let rows: String = (0..60).map(|at| format!("{}\n", at * at)).collect();
    let sandbox = Sandbox::with(&[("in.csv", &format!("x\n{rows}"))]);
    let said =
        |threshold| sandbox.pol(&["clean", "-e", &format!("detect lof(threshold: {threshold})"), "in.csv"]).stderr;
    assert!(said(0.5).contains("warning: `lof` flagged 60 of 60 rows"), "{}", said(0.5));
    assert!(!said(1.5).contains("warning"), "{}", said(1.5));
}

/// Hourly readings over a new year, under names that tell nothing. `temp` has one spike, and row 1500 has only nulls.
fn readings() -> String {
    let row = |n: u64| {
        let (year, hour, flag) = (2013 + n / 1800, n % 24, u64::from(n % 97 < 5));
        let rain = if n > 1100 && n % 60 > 55 { (n % 13) as f64 / 2.0 } else { 0.0 };
        let [temp, wind] = [101, 53].map(|levels| (n * 37 % levels) as f64 / 10.0);
        let (temp, wind) = if n == 1300 { (99.0, 99.0) } else { (temp, wind) };
        if n == 1499 {
            ",,,,,,,\n".to_owned()
        } else {
            format!("{n},{year},{hour},{flag},{rain},{},{temp},{wind}\n", n * n % 9973)
        }
    };
    format!("a,b,c,d,e,sensor_id,temp,wind\n{}", (0..2100).map(row).collect::<String>())
}

fn changed_columns(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.read("log.csv");
    let columns = log.lines().skip(1).map(|record| record.split(',').nth(5).unwrap().to_owned());
    columns.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_detector_without_on_takes_only_measurements() {
    let sandbox = Sandbox::with(&[("in.csv", &readings())]);
    for detector in ["zscore", "iqr", "hampel", "lof", "isolation_forest", "half_space_trees"] {
        let steps = format!("detect {detector} repair interpolate");
        let said = sandbox.pol(&["clean", "-e", &steps, "in.csv", "-o", "out.csv", "--log", "log.csv"]).stderr;
        assert_eq!(changed_columns(&sandbox), ["temp", "wind"], "{detector}");
        assert!(sandbox.read("log.csv").contains(",temp,99,"), "{detector}");
        assert!(said.contains(&format!("{detector} took ")) && said.contains("sensor_id (id)"), "{said}");
    }
    sandbox.pol(&["clean", "-e", "detect iqr on all numeric repair locf", "in.csv", "--log", "log.csv"]).ok();
    assert!(changed_columns(&sandbox).contains(&"e".to_owned()));
}

#[test]
fn a_fill_without_on_takes_rain_too_and_says_so() {
    let sandbox = Sandbox::with(&[("in.csv", &readings())]);
    let flags = ["-o", "out.csv", "--log", "log.csv", "--summary", "summary.json"];
    sandbox.pol(&[&["clean", "-e", "fill interpolate", "in.csv"], &flags[..]].concat()).ok();
    assert_eq!(changed_columns(&sandbox), ["e", "temp", "wind"]);
    let summary: serde_json::Value = serde_json::from_str(&sandbox.read("summary.json")).unwrap();
    let id = serde_json::json!({"name": "sensor_id", "role": "id", "rows_taken": 0, "rows_spared": 2100});
    assert_eq!(summary["steps"][0]["columns"][5], id);
}

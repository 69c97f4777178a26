//! The items of JSON arrays as columns.

use serde_json::{Value, json};

use super::jsonl::{after_sample, gives, logged, run, run_on};
use crate::sandbox::Sandbox;

const UPLINKS: &str = r#"{"n":1,"h":[{"rssi":-90,"snr":1.5}, {"rssi":-100,"snr":-2.5}]}
{"n":2,"h":[]}
{"n":3,"h":[{"snr":4.5},7,{"snr":-1.5,"rssi":-80}]}
{"n":4}
"#;

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// Rows whose arrays have up to six items.
fn fleet(rows: usize) -> String {
    let item = |row: usize, at: usize| json!({"rssi": -((row * 7 + at * 13) as i64 % 60) - 60, "id": format!("g{at}")});
    let line = |row| format!("{}\n", json!({"n": row, "h": (0..row % 7).map(|at| item(row, at)).collect::<Value>()}));
    (0..rows).map(line).collect()
}

#[test]
fn an_index_names_one_item_and_a_star_all() {
    let (output, log) = logged(UPLINKS, "offset(1) on `h[0].rssi`");
    assert_eq!((output, log), (UPLINKS.replace("-90", "-89"), vec!["offset,h[0].rssi,-90,-89".to_owned()]));
    let (output, log) = logged(UPLINKS, "offset(1) on `h[*].rssi`");
    assert_eq!(output, UPLINKS.replace("-90", "-89").replace("-100", "-99").replace("-80", "-79"));
    assert_eq!(log, ["offset,h[0].rssi,-90,-89", "offset,h[1].rssi,-100,-99", "offset,h[2].rssi,-80,-79"]);
    gives(UPLINKS, "offset(1) on `h[9].rssi`", UPLINKS);
    gives(UPLINKS, "set(`h[1].rssi`) on n when `h[0].snr` < 2", &UPLINKS.replace("\"n\":1", "\"n\":-100"));
}

#[test]
fn a_star_in_an_expression_is_the_item_in_hand() {
    let output = UPLINKS.replace("-100", "null").replace("-80", "null");
    gives(UPLINKS, "missing on each `h[*].rssi` when `h[*].snr` < 0", &output);
    run(UPLINKS, "drop when `h[*].snr` < 0", &[]).fails(1, &["stands for every item", "`h[0].snr`"]);
    run(UPLINKS, "missing on `h[*].rssi` when `h[*].snr` < 0", &[]).fails(1, &["on each"]);
}

#[test]
fn arrays_nest_and_hold_plain_values() {
    gives("{\"m\":{\"g\":[[1,2],[3]]}}", "scale(2) on `m.g[*][*]`", "{\"m\":{\"g\":[[2,4],[6]]}}");
    gives(r#"{"a":[{"b":[{"c.d":1}]}]}"#, "scale(2) on `a[0].b[*].c.d`", r#"{"a":[{"b":[{"c.d":2}]}]}"#);
    let pair = "time `v[0]`\nscale(2) on `v[1]` when hour(@time) == 8";
    gives(r#"{"v":["2024-06-01T08:00","1.5"]}"#, pair, r#"{"v":["2024-06-01T08:00","3"]}"#);
    gives(r#"{"a[0]":1,"a":[1]}"#, "scale(2) on `a[0]`", r#"{"a[0]":2,"a":[1]}"#);
}

#[test]
fn keys_come_and_go_inside_items_and_no_item_is_made_up() {
    let (output, log) = logged(UPLINKS, "set(0) on `h[*].rssi`");
    let zeroed = UPLINKS.replace("-90", "0").replace("-100", "0").replace("-80", "0");
    assert_eq!(output, zeroed.replace("4.5}", "4.5,\"rssi\":0}"));
    assert_eq!(log.len(), 4);
    gives(r#"{"h":[{"a":1,"b":2},{"a":3}]}"#, "omit on `h[*].a`", r#"{"h":[{"b":2},{}]}"#);
    gives(r#"{"h":[{"a":1},{"a":3}]}"#, "rename(\"x\") on `h[1].a`", r#"{"h":[{"a":1},{"x":3}]}"#);
    gives(r#"{"h":[ 1, 2, 3 ]}"#, "omit on each `h[*]` when @value != 2", r#"{"h":[ 2 ]}"#);
    gives(r#"{"h":[{}]}"#, "schema { `h[*].p.q`: int }\nset(1) on `h[*].p.q`", r#"{"h":[{"p":{"q":1}}]}"#);
    run(UPLINKS, "rename(\"x\") on `h[0]`", &[]).fails(1, &["no key to rename"]);
    run(UPLINKS, "swap on `h[*].rssi`", &[]).fails(1, &["the count of items varies"]);
}

#[test]
fn a_change_of_the_whole_replaces_those_of_its_items() {
    let (output, log) = logged("{\"h\":[1]}\n{\"h\":[2]}\n", "scale(5) on `h[*]`\nmissing on h when @row == 1");
    assert_eq!(output, "{\"h\":null}\n{\"h\":[10]}\n");
    assert_eq!(log, ["missing,h,[1],", "scale,h[0],2,10"]);
    gives(r#"{"h":[{"a":1},{"a":2}]}"#, "scale(5) on `h[*].a`\nomit on `h[0]`", r#"{"h":[{"a":10}]}"#);
}

#[test]
fn all_and_conversions_keep_an_array_as_one_cell() {
    gives(r#"{"n":1,"h":[2]}"#, "scale(2) on all numeric when `h[0]` == 2", r#"{"n":2,"h":[2]}"#);
    let flags = ["--to", "csv", "--mask", "mask.csv"];
    let (outcome, sandbox) =
        run_on("in.jsonl", "{\"n\":1,\"h\":[2,3]}\n", "scale(2) on `h[1]` when `h[0]` > 0", &flags);
    assert_eq!(outcome.ok(), "n,h\n1,\"[2,6]\"\n");
    assert_eq!(sandbox.read("mask.csv"), "n,h,h[1],_any\n0,1,1,1\n");
    sandbox.pol(&["run", "-e", "scale(2) on `h[1]`", "in.jsonl", "-o", "out.parquet"]).ok();
    assert_eq!(sandbox.pol(&["run", "-e", "", "out.parquet", "--to", "csv"]).ok(), "n,h\n1,\"[2,6]\"\n");
}

#[test]
fn the_log_turns_the_input_into_the_output_from_a_file_or_a_pipe() {
    let input = fleet(3000);
    let scenario = "noise(5) on each `h[*].rssi` when chance(30%)\ntypo on any 1 of `h[*].id`\n\
                    freeze on each `h[*].rssi` when chance(2%) for 3 rows";
    let (outcome, sandbox) = run_on("in.jsonl", &input, scenario, &["--log", "log.jsonl"]);
    let (output, mut rows, mut typos) = (outcome.ok(), lines(&input), 0);
    for record in lines(&sandbox.read("log.jsonl")) {
        let pointer = format!("/{}", record["column"].as_str().unwrap().replace("].", "/").replace('[', "/"));
        let cell = rows[record["id"].as_u64().unwrap() as usize - 1].pointer_mut(&pointer).unwrap();
        let value = |side: &str| match cell.is_string() {
            true => record[side].clone(),
            false => record[side].as_str().unwrap().parse().unwrap_or(Value::Null),
        };
        assert_eq!(*cell, value("before"));
        *cell = value("after");
        typos += usize::from(record["error"] == "typo");
    }
    assert!(rows == lines(&output));
    assert_eq!(typos, (0..3000).filter(|row| row % 7 > 0).count());
    assert!(sandbox.piped(&["run", "-q", "-e", scenario, "--engine", "interp"], input.as_bytes()).ok() == output);
}

#[test]
fn no_item_of_a_long_array_is_missed_in_silence() {
    let input = after_sample("{\"h\":[1]}", &format!("{{\"h\":[{}1]}}\n", "1,".repeat(69)));
    let (doubled, sandbox) = (input.replace('1', "2"), Sandbox::with(&[]));
    gives(&input, "scale(2) on `h[*]`", &doubled);
    let piped = |scenario| sandbox.piped(&["run", "-q", "-e", scenario], input.as_bytes());
    piped("scale(2) on `h[*]`").fails(1, &[":1001", "`h` has 70 items", "input { items 128 }"]);
    assert_eq!(piped("input { items 128 }\nscale(2) on `h[*]`").ok(), doubled);
}

#[test]
fn items_that_are_not_there_neither_fire_nor_are_picked() {
    let scenario = "weak: offset(-9) on each `h[*].rssi` when chance(10%) for 2 rows\nmissing on n when fired(weak)\n\
                    set(0) on each `h[*].rssi` when chance(10%)\nmissing on any 1 of `h[*].rssi`";
    let (input, sandbox) = (fleet(140), Sandbox::with(&[]));
    let piped = sandbox.piped(&["run", "-q", "-e", scenario], input.as_bytes()).ok();
    assert!(piped == run(&input, scenario, &[]).ok());
    assert_eq!(piped.matches("\"rssi\":null").count(), 120);
    assert!(piped.contains("\"n\":null") && !piped.contains("{\"n\":null,\"h\":[]}"));
}

#[test]
fn steps_repair_items() {
    let sandbox = Sandbox::with(&[("in.jsonl", "{\"h\":[1,2]}\n{\"h\":[3]}\n{\"h\":[null,null]}\n")]);
    let clean = |steps| sandbox.pol(&["clean", "-e", steps, "in.jsonl"]);
    assert_eq!(clean("fill locf on `h[*]`").ok(), "{\"h\":[1,2]}\n{\"h\":[3]}\n{\"h\":[3,2]}\n");
    assert_eq!(clean("fill drop on `h[0]`").ok(), "{\"h\":[1,2]}\n{\"h\":[3]}\n");
    clean("fill drop on `h[*]`").fails(1, &["every row with a short array"]);
}

#[test]
fn the_share_counts_only_items_that_are_there() {
    let outcome = Sandbox::with(&[]).piped(&["run", "-e", "missing on `h[*].rssi`"], fleet(70).as_bytes());
    assert!(outcome.stderr.contains("missing_h[*].rssi") && outcome.stderr.contains("100.00% of cells"), "{outcome:?}");
}

#[test]
fn a_wrong_name_gets_advice() {
    run(UPLINKS, "missing on `h[*].temperature`", &[]).fails(1, &["no column", "no item of `h` has it"]);
    run(UPLINKS, "missing on `h[*].rsi`", &[]).fails(1, &["did you mean `h[*].rssi`"]);
    run(UPLINKS, "missing on `h[-1].rssi`", &[]).fails(1, &["a whole number from 0"]);
    run(UPLINKS, "schema { n: int }\nmissing on `h[*].rssi`", &[]).fails(1, &["is not in the schema"]);
    run("{\"h\":[{\"a\":1,\"a\":2}]}", "missing on `h[0].a`", &[]).fails(1, &["the key `h[0].a` twice"]);
    let declared = "schema { `h[*].rssi`: int }\nnoise(1) on each `h[*].rssi` when `h[0].rssi` < 0";
    Sandbox::with(&[("a.pol", declared)]).pol(&["check", "a.pol"]).ok();
}

#[test]
fn a_profile_has_the_items_that_all_arrays_have() {
    let sandbox = Sandbox::with(&[("in.jsonl", &fleet(14))]);
    let profile: Value = sandbox.pol(&["profile", "in.jsonl", "--format", "json"]).ok().parse().unwrap();
    let columns = profile["columns"].as_array().unwrap();
    assert_eq!(
        columns.iter().map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["n", "h", "h[0].rssi", "h[0].id"]
    );
    assert_eq!((&columns[2]["count"], &columns[2]["nulls"]), (&json!(12), &json!(2)));
}

#[test]
fn a_repair_of_items_is_scored() {
    let sandbox = Sandbox::with(&[("in.jsonl", &fleet(70))]);
    sandbox
        .pol(&["run", "-e", "missing on `h[*].rssi` when n > 34", "in.jsonl", "-o", "out.jsonl", "--log", "log.csv"])
        .ok();
    let flags = ["score", "--log", "log.csv", "--data", "out.jsonl", "--repaired", "in.jsonl", "--format", "json"];
    let score: Value = sandbox.pol(&flags).ok().parse().unwrap();
    let (repairs, changed) = (&score["repair"], sandbox.read("log.csv").lines().count() - 1);
    assert_eq!(
        [&repairs["changed"], &repairs["restored"], &repairs["harmed"]],
        [&json!(changed), &json!(1.0), &json!(0.0)],
        "{score}"
    );
}

#[test]
#[ignore = "needs POL_DATA"]
fn real_uplinks_change_only_in_their_hotspots() {
    let data = std::env::var_os("POL_DATA").expect("POL_DATA names the folder of real data");
    let input = std::fs::read_to_string(std::path::Path::new(&data).join("wild/lorawan_ems_nested.ndjson")).unwrap();
    let mut expected = lines(&input);
    for hotspot in expected.iter_mut().flat_map(|row| row["hotspots"].as_array_mut().unwrap()) {
        hotspot["rssi"] = (hotspot["rssi"].as_i64().unwrap() - 10).into();
    }
    assert!(lines(&run(&input, "offset(-10) on `hotspots[*].rssi`", &[]).ok()) == expected);
}

//! A value's identity is its cell: keys, ids, comparisons, donors and counts go by all its digits.

use std::sync::Arc;

use arrow_array::Time32SecondArray;
use arrow_schema::{DataType, TimeUnit};
use serde_json::{Value, json};

use crate::io::columnar::{array, load, shown, store, table};
use crate::sandbox::Sandbox;

const IDS: &str = "1234567890123456789 1234567890123456790 1234567890123456791";
const STAMPS: &str = "2024-03-01T08:00:00.123456 2024-03-01T08:00:00.123456001 2024-03-01T08:00:00.123456002";
const WIDE: DataType = DataType::Decimal128(20, 0);
const NANOS: DataType = DataType::Timestamp(TimeUnit::Nanosecond, None);

fn through(command: &str, scenario: &str, (name, input): (&str, &str)) -> String {
    Sandbox::with(&[(name, input)]).pol(&[command, "-e", scenario, name]).ok()
}

fn cleaned(scenario: &str, input: &str) -> String {
    through("clean", scenario, ("in.csv", input))
}

/// A column `x` whose sample has only the whole numbers from 1, and then these cells.
fn after_the_sample(cells: &str) -> String {
    (1..=1500)
        .map(|n| n.to_string())
        .chain(cells.split(' ').map(str::to_owned))
        .fold("x\n".to_owned(), |all, cell| all + &cell + "\n")
}

fn late_rows(output: &str) -> String {
    output.lines().skip(1501).collect::<Vec<_>>().join(" ")
}

/// A file with these values in `x`, and their row numbers in `n`.
fn typed(data_type: &DataType, values: &str) -> Sandbox {
    let (sandbox, rows) = (Sandbox::with(&[]), 1..=values.split(' ').count());
    let numbers = array(DataType::Int64, &rows.map(|n| n.to_string()).collect::<Vec<_>>().join(" "));
    store(&sandbox, "in.parquet", &table([("n", numbers), ("x", array(data_type.clone(), values))]), 1000);
    sandbox
}

/// What becomes of `x`, which keeps its type. The log must show each changed value as it is stored.
#[track_caller]
fn typed_through(command: &str, scenario: &str, data_type: &DataType, values: &str) -> String {
    let sandbox = typed(data_type, values);
    sandbox.pol(&[command, "-e", scenario, "in.parquet", "-o", "out.parquet", "--log", "log.csv"]).ok();
    let output = load(&sandbox, "out.parquet");
    assert_eq!(output.column(1).data_type(), data_type);
    let stored = shown(&output, "x");
    for record in sandbox.read("log.csv").lines().map(|line| line.split(',').collect::<Vec<_>>()) {
        if record[5] == "x" {
            let cell = stored.split(' ').nth(record[1].parse::<usize>().unwrap() - 1).unwrap();
            assert_eq!(cell.trim_matches('~'), record[7], "{scenario}");
        }
    }
    stored
}

fn profile(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    serde_json::from_str(&sandbox.pol(&[&["profile", "--format", "json"], arguments].concat()).ok()).unwrap()
}

#[test]
fn dedupe_keeps_rows_that_differ_in_any_digit() {
    let fractions = "0.100000000000000000 0.100000000000000001 0.100000000000000002";
    let unsigned = "18446744073709551615 18446744073709551614 1";
    let columns =
        [(WIDE, IDS), (NANOS, STAMPS), (DataType::Decimal128(38, 18), fractions), (DataType::UInt64, unsigned)];
    for (data_type, values) in columns {
        assert_eq!(typed_through("clean", "dedupe on x", &data_type, &format!("{values} {values}")), values);
    }
    let late =
        after_the_sample("9007199254740992 9007199254740993 9007199254740993.0 01067 1067.0 1.00000000000000001");
    assert_eq!(late_rows(&cleaned("dedupe", &late)), "9007199254740992 9007199254740993 01067 1.00000000000000001");

    let stamps = "t\n2024-03-01T08:00:00.1234561Z\n2024-03-01T08:00:00.1234568Z\n";
    assert_eq!(cleaned("dedupe", &format!("{stamps}2024-03-01T09:00:00.123456800+01:00\n")), stamps);
    let counts = "t\n1712000000000000010\n1712000000000000011\n";
    assert_eq!(cleaned("schema { t: time(\"unix_ns\") }\nprepare p { dedupe }", counts), counts);
}

#[test]
fn strings_of_json_are_told_apart_by_their_text() {
    let versions = "{\"v\":\"1.1\"}\n{\"v\":\"1.10\"}\n{\"v\":\"1.2\"}\n{\"v\":\"01.2\"}\n";
    assert_eq!(through("clean", "dedupe", ("in.jsonl", &versions.repeat(2))), versions);
    let kept = through("run", "drop when v != \"1.10\"", ("in.jsonl", versions));
    assert_eq!(kept, "{\"v\":\"1.10\"}\n");
    assert_eq!(through("clean", "dedupe", ("in.jsonl", "{\"v\":1.1}\n{\"v\":1.10}\n")), "{\"v\":1.1}\n");

    let sandbox = Sandbox::with(&[("in.jsonl", versions)]);
    assert_eq!(profile(&sandbox, &["in.jsonl"])["columns"][0]["distinct"], 4);
    sandbox.pol(&["run", "-e", "", "in.jsonl", "-o", "out.parquet"]).ok();
    assert_eq!(shown(&load(&sandbox, "out.parquet"), "v"), "1.1 1.10 1.2 01.2");
}

#[test]
fn keys_stay_apart() {
    let probes = "k,v\n6,60\n7,70\n8,80\n9a,1\n9b,500\n,9\n9a,";
    let sandbox = Sandbox::with(&[("in.csv", &format!("{probes}\n"))]);
    let outcome = sandbox.pol(&["clean", "-q", "-e", "key k\nprepare p { fill locf on v }", "in.csv"]);
    assert_eq!((outcome.stdout, outcome.stderr), (format!("{probes}1\n"), String::new()));
    let keys = &profile(&sandbox, &["in.csv", "-e", "key k", "--window", "7"])["windows"][0]["keys"];
    let names: Vec<_> = keys.as_array().unwrap().iter().map(|key| key["key"].as_str().unwrap()).collect();
    assert_eq!(names, ["6", "7", "8", "9a", "9b", ""]);

    let node = |name: &str, value: &str| format!("{{\"k\":\"{name}\",\"v\":{value}}}\n");
    let nodes = |last: &str| node("2.1", "5") + &node("2.9", "70") + &node("2.10", "500") + &node("2.1", last);
    for (command, rule) in [
        ("clean", "prepare p { fill locf on v }"),
        ("run", "set(prev(v)) on v when v is null"),
        ("run", "set(latest(v, k)) on v when v is null"),
    ] {
        assert_eq!(through(command, &format!("key k\n{rule}"), ("in.jsonl", &nodes("null"))), nodes("5"), "{rule}");
    }

    let versions = |last: &str| format!("k,v\n2.1,5\n2.10,500\n2.1,{last}\n");
    assert_eq!(cleaned("key k\nprepare p { fill locf on v }", &versions("")), versions("5"));
    assert_eq!(
        cleaned("schema { k: float, v: int }; key k\nprepare p { fill locf on v }", &versions("")),
        versions("500")
    );
    assert_eq!(cleaned("key k\nprepare p { fill locf on v }", "k,v\n1,5\n1.0,\n"), "k,v\n1,5\n1.0,5\n");

    for (data_type, values) in [(WIDE, IDS), (NANOS, STAMPS)] {
        let sandbox = typed(&data_type, &format!("{values} {values}"));
        sandbox.pol(&["run", "-e", "key x; time null; set(prev(n)) on n", "in.parquet", "-o", "out.parquet"]).ok();
        assert_eq!(shown(&load(&sandbox, "out.parquet"), "n"), "~ ~ ~ 1 2 3");
    }
}

#[test]
fn long_ids_have_draws_of_their_own() {
    let ids: Vec<_> = (0..100).map(|n| (1_234_567_890_123_456_701_i64 + n).to_string()).collect();
    let kept = typed_through("run", "id x; drop when chance(50%)", &WIDE, &ids.join(" "));
    assert!((35..=65).contains(&kept.split(' ').count()), "{kept}");
}

#[test]
fn comparisons_go_by_all_digits() {
    for (condition, expected) in [
        ("x == 1234567890123456790", "1234567890123456790"),
        ("x in [1234567890123456789, 1234567890123456791, 5]", "1234567890123456789 1234567890123456791"),
        ("x > 1234567890123456790", "1234567890123456791"),
        ("x between 1234567890123456789 and 1234567890123456790", "1234567890123456789 1234567890123456790"),
        ("x == 1234567890123456790 - n", "1234567890123456789"),
    ] {
        assert_eq!(typed_through("run", &format!("drop when not ({condition})"), &WIDE, IDS), expected);
        assert_eq!(typed_through("clean", &format!("require {condition}"), &WIDE, IDS), expected);
    }
    for (data_type, values) in [(WIDE, IDS), (NANOS, STAMPS)] {
        let repeated = format!("{values} {}", values.rsplit(' ').next().unwrap());
        assert_eq!(typed_through("run", "drop when x == prev(x)", &data_type, &repeated), values);
    }
    let stamps = format!("t\n{}\n", STAMPS.replace(' ', "\n"));
    assert_eq!(cleaned("require t > prev(t)", &format!("{stamps}2024-03-01T08:00:00.123456001\n")), stamps);
    let kept = typed_through("run", "drop when x != 2024-03-01T08:00:00.123456", &NANOS, STAMPS);
    assert_eq!(kept, "2024-03-01T08:00:00.123456");
    let fractions = "0.100000000000000000 0.100000000000000001";
    for (constant, expected) in [("0.1", "0.100000000000000001"), ("0.100000000000000001", "0.100000000000000000")] {
        let kept =
            typed_through("run", &format!("drop when x == {constant}"), &DataType::Decimal128(38, 18), fractions);
        assert_eq!(kept, expected);
    }

    let late = after_the_sample("9007199254740992 9007199254740993");
    assert_eq!(late_rows(&through("run", "drop when x == 9007199254740993", ("in.csv", &late))), "9007199254740992");
    // As `%.17g` writes a tenth.
    assert_eq!(through("run", "drop when x == 0.1", ("in.csv", "x\n0.10000000000000001\n2\n")), "x\n2\n");
}

#[test]
fn a_copy_has_all_digits_of_its_cell() {
    for (data_type, value, other) in [
        (WIDE, "1234567890123456789", "1234567890123456790"),
        (DataType::Decimal128(38, 18), "1.000000000000000001", "1.000000000000000002"),
        (DataType::Decimal256(50, 0), &*format!("{}1", "9".repeat(45)), &*format!("{}2", "9".repeat(45))),
        (NANOS, "2024-03-01T08:00:00.123456789", "2024-03-01T08:00:00.123456"),
        (DataType::UInt64, "18446744073709551615", "18446744073709551614"),
        (DataType::Float64, "0.30000000000000004", "0.3"),
    ] {
        let filled = typed_through(
            "clean",
            "time null\nprepare p { fill locf on x }",
            &data_type,
            &format!("{other} {value} ~"),
        );
        assert_eq!(filled, format!("{other} {value} {value}"));
        let stale = typed_through("run", "stale on x", &data_type, &format!("{value} {other} {value}"));
        assert_eq!(stale, format!("{value} {value} {other}"));
    }
    let constant = typed_through("run", "set(1234567890123456790) on x", &WIDE, IDS);
    assert_eq!(constant, ["1234567890123456790"; 3].join(" "));
    assert_eq!(typed_through("clean", "fill set(1234567890123456789) on x", &WIDE, "1 ~"), "1 1234567890123456789");
    for (data_type, values) in [(WIDE, IDS), (NANOS, STAMPS)] {
        let earlier = typed_through("run", "set(prev(x)) on x", &data_type, values);
        assert_eq!(earlier, format!("~ {}", values.rsplit_once(' ').unwrap().0));
    }
    let late = after_the_sample("9007199254740993 9007199254740992");
    let frozen = through("run", "stale on x when @id == 1502", ("in.csv", &late));
    assert_eq!(late_rows(&frozen), "9007199254740993 9007199254740993");
    let copied = through("run", "schema { a: int, b: float }; set(a) on b", ("in.csv", "a,b\n1234567890123456789,1\n"));
    assert_eq!(copied, "a,b\n1234567890123456789,1234567890123456789\n");
}

#[test]
fn a_fill_overwrites_no_value() {
    let late = format!("{}18446744073709551615 ~", "1 ".repeat(1500));
    let filled = typed_through("clean", "fill locf on x", &DataType::UInt64, &late);
    assert!(filled.ends_with(" 1 18446744073709551615 18446744073709551615"), "{}", &filled[2990..]);
    let least = "1 -9223372036854775808";
    assert_eq!(typed_through("clean", "fill locf on x", &DataType::Int64, least), least);

    let commas = |fourth: &str| format!("n;x\n1;12\n2;12,4\n3;12,8\n4;{fourth}\n5;13,6\n");
    assert_eq!(cleaned("fill interpolate on x", &commas("ERR")), commas("13,2"));
    let late = after_the_sample("\"12,4\" ERR");
    assert_eq!(late_rows(&cleaned("fill set(0) on x", &late)), "\"12,4\" 0");
}

#[test]
fn whole_numbers_are_computed_exactly() {
    for method in ["interpolate", "mean"] {
        let filled = cleaned(&format!("fill {method} on x"), "n,x\n1,1712000000000001\n2,\n3,1712000000000005\n");
        assert_eq!(filled.lines().nth(2), Some("2,1712000000000003"));
        for data_type in [DataType::Int64, DataType::UInt64, WIDE] {
            let gap = "1712000000000000010 ~ 1712000000000000051";
            let filled = typed_through("clean", &format!("fill {method} on x"), &data_type, gap);
            assert_eq!(filled, gap.replace('~', "1712000000000000031"));
        }
    }
    assert_eq!(through("run", "offset(1) on x", ("in.csv", "x\n1712000000000001\n")), "x\n1712000000000002\n");
    for data_type in [DataType::Int64, WIDE] {
        let after = |rule: &str| typed_through("run", &format!("{rule} on x"), &data_type, "1234567890123456789");
        assert_eq!([after("offset(1)"), after("offset(-2.0)")], ["1234567890123456790", "1234567890123456787"]);
        assert_eq!(after("clip(0.5)"), "1234567890123456789");
        assert!((after("noise(5)").parse::<i64>().unwrap() - 1_234_567_890_123_456_789).abs() < 20);
    }

    let sandbox = Sandbox::with(&[("in.csv", &after_the_sample("9007199254740993"))]);
    sandbox.pol(&["run", "-e", "offset(1) on x", "in.csv"]).fails(1, &["in.csv:1502", "more digits", "x: int"]);
    let declared = sandbox.pol(&["run", "-e", "schema { x: int }; offset(1) on x", "in.csv"]).ok();
    assert_eq!(late_rows(&declared), "9007199254740994");
}

#[test]
fn terms_that_cancel_leave_no_residue() {
    let line = cleaned("fill interpolate on x", "n,x\n1,-0.3\n2,\n3,\n4,\n5,0.1\n");
    assert_eq!(line, "n,x\n1,-0.3\n2,-0.2\n3,-0.1\n4,0\n5,0.1\n");
    assert!(cleaned("fill mean on x", "n,x\n1,0.1\n2,0.2\n3,-0.3\n4,\n5,0\n").contains("\n4,0\n"));
}

#[test]
fn a_detector_flags_an_infinity() {
    let ratios = |fourth: &str| format!("x\n2.1\n2.3\n2.2\n{fourth}2.4\n2.2\n2.3\n");
    assert_eq!(cleaned("detect iqr on x repair drop", &ratios("inf\n")), ratios(""));
    assert_eq!(cleaned("detect iqr on x repair locf", &ratios("-Infinity\n")), ratios("2.2\n"));
    let repaired =
        typed_through("clean", "detect iqr on x repair locf", &DataType::Float64, "2.1 2.3 2.2 inf 2.4 2.2 2.3");
    assert_eq!(repaired, "2.1 2.3 2.2 2.2 2.4 2.2 2.3");
}

#[test]
fn a_profile_counts_cells() {
    for (data_type, values) in
        [(WIDE, IDS), (NANOS, STAMPS), (DataType::UInt64, "18446744073709551615 1 18446744073709551614")]
    {
        let last = values.rsplit(' ').next().unwrap();
        let column = &profile(&typed(&data_type, &format!("{values} {last}")), &["in.parquet"])["columns"][1];
        assert_eq!(
            json!([column["distinct"], column["invalid"], column["top"][0]]),
            json!([3, 0, {"value": last, "count": 2}])
        );
    }
    let sandbox = Sandbox::with(&[("in.csv", &after_the_sample("9007199254740992 9007199254740993"))]);
    assert_eq!(profile(&sandbox, &["in.csv"])["columns"][0]["distinct"], 1502);
}

#[test]
fn a_conversion_rounds_nothing_in_silence() {
    let convert = |input: &str| {
        let sandbox = Sandbox::with(&[("in.csv", input)]);
        (sandbox.pol(&["run", "-e", "", "in.csv", "-o", "out.parquet"]), sandbox)
    };
    for cell in ["01067", "9007199254740993", "1234567890.123456789"] {
        convert(&after_the_sample(cell)).0.fails(1, &["in.csv:1502", cell, "x: text"]);
    }
    let (outcome, sandbox) = convert(&after_the_sample("0.10000000000000001 03"));
    outcome.ok();
    assert!(shown(&load(&sandbox, "out.parquet"), "x").ends_with(" 0.1 3.0"));

    let (outcome, sandbox) = convert(&format!("x\n{}\n", STAMPS.replace(' ', "\n")));
    outcome.ok();
    assert_eq!(shown(&load(&sandbox, "out.parquet"), "x"), STAMPS);
    let late = format!("x\n{}2024-03-01T08:00:00.123456789\n", "2024-03-01T08:00:00\n".repeat(1500));
    convert(&late).0.fails(1, &["in.csv:1502", "lose digits"]);
}

#[test]
fn a_value_that_arrow_cannot_show_is_no_null() {
    let sandbox = Sandbox::with(&[]);
    store(&sandbox, "in.arrow", &table([("x", Arc::new(Time32SecondArray::from(vec![60, 90_000, 120, 60])) as _)]), 10);
    sandbox
        .pol(&["run", "-e", "", "in.arrow", "--to", "csv"])
        .fails(1, &["in.arrow, row 2", "column `x` cannot be read"]);
    sandbox.pol(&["clean", "-e", "dedupe", "in.arrow", "-o", "out.arrow", "--on-bad-row", "pass"]).ok();
    assert_eq!(load(&sandbox, "out.arrow").num_rows(), 3);
}

#[test]
fn a_record_names_the_key_of_its_id() {
    let sandbox = Sandbox::with(&[("in.csv", "a,b,n,x\np/q,r,1,1\np,q/r,1,2\np,q/r,1,2\n")]);
    let log = |command: &str, scenario: &str, name: &str| {
        sandbox.pol(&[command, "-e", scenario, "in.csv", "--log", name]).ok();
    };
    let header = "id,row,stream,rule,error,column,before,after,key\n";
    log("run", "key a, b; id n; lost: drop", "log.csv");
    let records = "1,,,lost,drop,,,,p\\/q/r\n1,,,lost,drop,,,,p/q\\/r\n1,,,lost,drop,,,,p/q\\/r\n";
    assert_eq!(sandbox.read("log.csv"), format!("{header}{records}"));
    log("clean", "key b; id n\nprepare p { twice: dedupe }", "log.csv");
    assert_eq!(sandbox.read("log.csv"), format!("{header}1,,,twice,drop,,,,q/r\n"));

    sandbox.write("found.csv", "1\n");
    for name in ["log.csv", "log.jsonl", "log.parquet"] {
        log("run", "key a; id n; missing on x when x == 1", name);
        let records = sandbox.pol(&["run", "-e", "", name, "--to", "jsonl"]).ok();
        assert_eq!(serde_json::from_str::<Value>(&records).unwrap()["key"], "p/q");
        let score = sandbox.pol(&["score", "--log", name, "--found", "found.csv", "--format", "json"]).ok();
        assert_eq!(serde_json::from_str::<Value>(&score).unwrap()["rows"]["hits"], 1);
    }
}

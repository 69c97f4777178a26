//! Changes of the schema.

use serde_json::json;

use super::{profile_in, table};
use crate::sandbox::Sandbox;

/// 3,000 rows of three sensors, as `in.csv`.
fn readings() -> Sandbox {
    let row = |n: u32| format!("s{},{},{}.{},{}", n % 3, 1000 + n, 15 + n % 7, n % 10, ["ok", "low"][n as usize % 2]);
    Sandbox::with(&[("in.csv", &table("sensor,count,temp,state", (0..3_000).map(row)))])
}

/// What a profile finds in the output of some rules, each as `row column change from to`.
fn noticed(sandbox: &Sandbox, rules: &str, output: &str) -> Vec<String> {
    sandbox.pol(&["run", "-q", "-e", rules, "in.csv", "-o", output]).ok();
    let line = |change: &serde_json::Value| {
        let fields = ["row", "column", "change", "from", "to"].map(|field| &change[field]);
        let known = fields.iter().filter(|field| !field.is_null());
        known.map(|field| field.to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
    };
    profile_in(sandbox, &[output])["schema_changes"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_kind_of_drift_is_found_at_its_row_in_every_format() {
    let rules = "add(\"fw\", \"2.1\") when @row > 500; omit on state when @row > 1200
                 rename(\"celsius\") on temp when @row > 2000; retype(\"text\") on count when @row > 2500";
    for (output, types) in [
        ("out.jsonl", "number text"),
        ("out/", "number text"),
        ("t.parquet/", "float64 string"),
        ("t.arrow/", "float64 string"),
    ] {
        let last = format!("2501 count retyped {types}");
        let expected = ["501 fw added", "1201 state removed", "2001 temp renamed temp celsius", &last];
        assert_eq!(noticed(&readings(), rules, output), expected, "{output}");
    }
}

#[test]
fn drift_of_some_rows_or_for_some_time_is_found() {
    let sandbox = readings();
    let found = |rules| noticed(&sandbox, rules, "out.jsonl");
    assert_eq!(
        found("retype(\"text\") on count when @row > 1500 and sensor == \"s0\""),
        ["1501 count retyped number text"]
    );
    assert_eq!(found("retype(\"float\") on count when @row > 1500"), ["1501 count retyped int float"]);
    assert_eq!(found("omit on temp when @row between 1001 and 1100"), ["1001 temp removed", "1101 temp added"]);
    assert_eq!(found("add(\"rssi\", 1) when @row > 2000 and mod(@row, 10) == 0"), ["2010 rssi added"]);
    let optional = "omit on temp when mod(@row, 4) == 0; rename(\"t\") on temp when @row > 1499";
    assert_eq!(found(optional), ["1501 temp renamed temp t"]);
    let unlike = "when @row > 1500 { omit on temp; add(\"pressure\", 1013.5) }";
    assert_eq!(found(unlike), ["1501 temp removed", "1501 pressure added"]);
    let after_a_stray = "raw(\"ERR\") on count when @row == 2; retype(\"text\") on count when @row > 1500";
    assert_eq!(found(after_a_stray), ["1501 count retyped number text"]);
}

#[test]
fn dirt_and_optional_keys_are_no_drift() {
    let sandbox = readings();
    for rules in [
        "",
        "omit on each temp, state when chance(30%); add(\"note\", \"x\") when chance(1%)",
        "missing on temp when @row > 1000; raw(\"NA\") on count when @row > 2000",
        "raw(\"ERR\") on temp when @row > 1500 and chance(2%); cut_line when @row > 2900",
        "round on temp when chance(50%) or @row < 500",
    ] {
        assert_eq!(noticed(&sandbox, rules, "out.jsonl"), [""; 0], "{rules}");
    }
    assert_eq!(noticed(&sandbox, "raw(\"NA\") on count when @row > 2000", "out.csv"), [""; 0]);
}

#[test]
fn a_change_is_shown_with_its_place() {
    let sandbox =
        Sandbox::with(&[("lake/1.csv", "a,b\n1,5\n"), ("lake/2.csv", "b,a\n5,2\n"), ("lake/3.csv", "a,c\n3,5\n")]);
    let text = sandbox.pol(&["profile", "lake"]).ok();
    assert!(text.ends_with("\n1 change of the schema\n  row 3 (lake/3.csv:2): `b` is renamed to `c`\n"), "{text}");
    let change = json!({"row": 3, "place": "lake/3.csv:2", "column": "b", "change": "renamed", "from": "b", "to": "c"});
    assert_eq!(profile_in(&sandbox, &["lake"])["schema_changes"], json!([change]));
}

#[test]
fn on_a_pipe_a_change_is_also_reported_as_it_comes() {
    let lines = "{\"n\":1000}\n".repeat(50) + &"{\"n\":\"1000\"}\n".repeat(50);
    let outcome = Sandbox::with(&[]).piped(&["profile"], lines.as_bytes());
    let told = "the schema changes at row 51 (standard input:51): `n` changes from number to text";
    assert_eq!(outcome.stderr.matches(told).count(), 1, "{}", outcome.stderr);
}

#[test]
fn a_change_can_fail_the_run() {
    let sandbox = Sandbox::with(&[("lake/1.csv", "a,b\n1,5\n2,5\n"), ("lake/2.csv", "a\n3\n4\n")]);
    for windows in [&[][..], &["--window", "2"]] {
        let judged = |input| sandbox.pol(&[&["profile", input, "--fail", "schema_changes > 0"], windows].concat());
        judged("lake/1.csv").ok();
        judged("lake").fails(3, &["schema_changes"]);
    }
}

#[test]
fn a_key_that_comes_to_a_pipe_after_the_sample_is_found() {
    let lines = "{\"n\":1,\"temp\":20}\n".repeat(1_100) + &"{\"n\":1,\"celsius\":21,\"fw\":\"b\"}\n".repeat(50);
    let text = Sandbox::with(&[]).piped(&["profile"], lines.as_bytes()).ok();
    let changes = ["`temp` is renamed to `celsius`", "`fw` appears"]
        .map(|it| format!("  row 1101 (standard input:1101): {it}\n"));
    assert!(text.ends_with(&changes.concat()), "{text}");
}

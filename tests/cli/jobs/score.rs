//! `pol score`.

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox};

/// Rows 1 to 3 are dirty: 1 in `a`, 2 in `a` and `b`, and 3 as a whole. A fifth tuple is dropped.
const RULES: &str = "gaps: missing on a when @id <= 2\nbig: scale(9) on b when @id == 2\n\
    late: delay(1s) when @id == 3\nlost: drop when @id == 5";
const DATA: &str = "t,a,b\n2024-01-01,1,1.50\n2024-01-02,2,2.5\n2024-01-03,3,NA\n2024-01-04,4,4.5\n2024-01-05,5,5.5\n";

fn polluted(rules: &str, log: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("in.csv", DATA)]);
    sandbox.pol(&["run", "-e", rules, "in.csv", "--log", log, "--mask", "mask.csv"]).ok();
    sandbox
}

fn score(sandbox: &Sandbox, log: &str, found: &str) -> Value {
    let arguments = ["score", "--log", log, "--found", "-", "--format", "json"];
    serde_json::from_str(&sandbox.piped(&arguments, found.as_bytes()).ok()).unwrap()
}

fn figures(level: &Value) -> Value {
    json!([level["precision"], level["recall"], level["f1"]])
}

#[test]
fn rows_and_cells_are_graded_from_any_kind_of_log() {
    for log in ["log.csv", "log.jsonl", "log.csv.gz", "log.jsonl.gz", "log.parquet", "log.arrow"] {
        let score = score(&polluted(RULES, log), log, "row,column\r\n1,a\r\n1,a\r\n\r\n3,b\r\n4,a\r\n9\r\n");
        assert_eq!(figures(&score["rows"]), json!([0.5, 2.0 / 3.0, 4.0 / 7.0]), "{log}");
        assert_eq!(figures(&score["cells"]), json!([0.5, 1.0 / 3.0, 0.4]));
        assert_eq!(score["cells"]["rules"]["gaps"], json!({ "dirty": 2, "hits": 1, "recall": 0.5 }));
        assert_eq!(json!([score["rows"]["rules"]["late"]["recall"], score["drops"]]), json!([1.0, 1]));
        assert_eq!(score["ungraded_cells"], 1);
    }
}

#[test]
fn the_table_has_a_line_for_each_rule() {
    let table = polluted(RULES, "log.csv").piped(&["score", "--log", "log.csv", "--found", "-"], b"2\n4").ok();
    insta::assert_snapshot!(table, @r"
               dirty      hits    recall     found precision        F1
    rows           3         1    0.3333         2    0.5000    0.4000
      gaps         2         1    0.5000
      big          1         1    1.0000
      late         1         0    0.0000
    not graded: dropped tuples, which have no row: 1
    ");
}

#[test]
fn the_mask_of_the_run_itself_is_perfect() {
    let undone = "scale(2) on b\nscale(0.5) on b\nmissing on a when @id == 1";
    let null_again = "set(1) on b\nmissing on b";
    for rules in [RULES, undone, null_again, "duplicate\nmissing on a\ncut_line when chance(50%)"] {
        let sandbox = polluted(rules, "log.csv");
        let score = score(&sandbox, "log.csv", &sandbox.read("mask.csv"));
        assert_eq!([&score["rows"]["f1"], &score["cells"]["f1"]], [1.0; 2], "{}", sandbox.read("log.csv"));
    }
}

#[test]
fn a_share_of_nothing_is_null() {
    assert_eq!(figures(&score(&polluted("", "log.csv"), "log.csv", "")["rows"]), json!([null, null, null]));
    assert_eq!(figures(&score(&polluted(RULES, "log.csv"), "log.csv", "row\n")["rows"]), json!([null, 0.0, 0.0]));
}

#[test]
fn bad_input_is_named_by_file_and_line() {
    let sandbox = polluted(RULES, "log.csv");
    let cases = [
        ("1\r\n\r\n0\r\n", "f.csv:3: `0` is not a row number"),
        ("1\n\n\n1.5", "f.csv:4: `1.5`"),
        ("row,score\n1,0.9\n", "f.csv:1: the header"),
        ("1,a,b\n", "f.csv:1: this line has 3 fields"),
        ("1,a\n2,\"a\n3,a\n", "f.csv:2: a quote is not closed"),
        ("a,_any\n0,0\n2,1\n", "f.csv:3: a mask holds 0 or 1"),
        ("a,_any\n0\n", "f.csv:2: the header has 2 fields"),
        ("a,_any\n1,1\n", "f.csv ends at row 1"),
    ];
    for (found, message) in cases {
        sandbox.write("f.csv", found);
        sandbox.pol(&["score", "--log", "log.csv", "--found", "f.csv"]).fails(1, &[message]);
    }
    sandbox.write("bad.jsonl", "\n{\"row\":");
    sandbox.pol(&["score", "--log", "bad.jsonl", "--found", "-"]).fails(1, &["bad.jsonl:2: this is not a JSON object"]);
    sandbox.pol(&["score", "--log", "in.csv", "--found", "-"]).fails(1, &["in.csv:1: there is no `row`"]);
}

/// 1,000 rows, of which every 37th is dirty in `temp`.
fn sparse() -> Sandbox {
    let rows = lines(1..=1000, |row| format!("{row},{}", row % 7));
    let sandbox = Sandbox::with(&[("in.csv", &format!("temp,wind\n{rows}"))]);
    let rule = format!("offset(9) on temp when @id in {:?}", dirty_rows().collect::<Vec<_>>());
    sandbox.pol(&["run", "-e", &rule, "in.csv", "-o", "out.csv", "--log", "log.csv"]).ok();
    sandbox.pol(&["run", "-e", "", "out.csv", "-o", "out.parquet"]).ok();
    sandbox
}

fn dirty_rows() -> impl Iterator<Item = u64> {
    (37..=1000).step_by(37)
}

fn lines(rows: impl Iterator<Item = u64>, line: impl Fn(u64) -> String) -> String {
    rows.map(|row| line(row) + "\n").collect()
}

fn grade(sandbox: &Sandbox, found: &str, flags: &[&str]) -> Outcome {
    sandbox.write("f.csv", found);
    sandbox.pol(&[&["score", "--log", "log.csv", "--found", "f.csv", "--format", "json"], flags].concat())
}

#[track_caller]
fn quiet_f1(outcome: Outcome) -> Value {
    assert_eq!(outcome.stderr, "");
    serde_json::from_str::<Value>(&outcome.ok()).unwrap()["rows"]["f1"].clone()
}

#[test]
fn scores_and_labels_are_no_findings() {
    let sandbox = sparse();
    let for_each_row = |line: fn(u64) -> String| lines(1..=1000, line);
    let lists = [
        "1,0.01\n2,0.97\n".to_owned(),
        "1,0\n2,1\n".to_owned(),
        "1,False\n2,True\n".to_owned(),
        "0.3\n0.9\n".to_owned(),
        "1\n-1\n".to_owned(),
        "row,step,score\n5,iqr,12.5\n".to_owned(),
        for_each_row(|row| format!("{row},{}", if row % 37 == 0 { "anomaly" } else { "normal" })),
        for_each_row(|row| (1 + row % 5).to_string()),
    ];
    for list in lists {
        grade(&sandbox, &list, &[]).fails(1, &["f.csv", "score", "choose a threshold"]);
    }
    grade(&sandbox, "1,0.01\n", &["--data", "out.csv"]).fails(1, &["`0.01`", "choose a threshold"]);
    let labels = for_each_row(|row| u8::from(row % 37 == 0).to_string());
    grade(&sandbox, &labels, &[]).fails(1, &["`_any` above"]);
    assert_eq!(quiet_f1(grade(&sandbox, &format!("_any\n{labels}"), &[])), 1.0);
}

#[test]
fn a_column_may_be_named_by_a_number_or_padded() {
    let sandbox = Sandbox::with(&[("in.csv", "id,001,002,\" x\"\na,1.5,2.5,1\nb,3.5,4.5,2\n")]);
    let rule = "input { header 1 }; missing on all numeric except `002` when @id == 2";
    sandbox.pol(&["run", "-e", rule, "in.csv", "--log", "log.csv"]).ok();
    assert_eq!(figures(&score(&sandbox, "log.csv", "2,001\n2,002\n2, x\n")["cells"])[1], 1.0);
}

#[test]
fn rows_that_are_off_by_one_are_noticed() {
    let sandbox = sparse();
    // An imperfect detector, which also flags some clean rows.
    let flagged = || dirty_rows().skip(8).chain((10..1000).step_by(50));
    let from = |first: u64| lines(flagged(), |row| (row - 1 + first).to_string());
    let right = quiet_f1(grade(&sandbox, &from(1), &[]));
    grade(&sandbox, &from(0), &[]).fails(1, &["f.csv seems to count rows from 0", "--first-row 0"]);
    grade(&sandbox, &from(2), &[]).fails(0, &["warning", "--first-row 2"]);
    for first in [0, 2] {
        assert_eq!(quiet_f1(grade(&sandbox, &from(first), &["--first-row", &first.to_string()])), right);
    }
    assert_ne!(quiet_f1(grade(&sandbox, &from(0), &["--first-row", "1"])), right);

    let with_neighbours = lines(dirty_rows().flat_map(|row| row - 1..=row + 1), |row| row.to_string());
    assert_eq!(quiet_f1(grade(&sandbox, &with_neighbours, &[])), 0.5);
    for stride in 1..20 {
        quiet_f1(grade(&sandbox, &lines((1..=1000).step_by(stride), |row| row.to_string()), &[]));
    }
}

#[test]
fn rows_and_columns_that_the_output_lacks_are_refused() {
    let sandbox = sparse();
    for data in ["out.csv", "out.parquet"] {
        let grade = |found: &str| grade(&sandbox, found, &["--data", data]);
        quiet_f1(grade("1000,wind\n"));
        grade("1001\n").fails(1, &["has 1000 rows, and f.csv names row 1001"]);
        grade("37,wnid\n").fails(1, &["no such column", "did you mean `wind`?"]);
        grade(&format!("_any\n{}", "0\n".repeat(1001))).fails(1, &["has 1000 rows, and f.csv has 1001"]);
    }
    sandbox.write("other.csv", "temp,wind\n1,2\n");
    grade(&sandbox, "1\n", &["--data", "other.csv"]).fails(1, &["log.csv goes on to row 999"]);

    grade(&sandbox, "37,Temp\n", &[]).fails(1, &["`Temp`", "calls the column `temp`"]);
    grade(&sandbox, "37,tmep\n", &[]).fails(0, &["warning", "`tmep`", "--data"]);
    grade(&sandbox, "1700000000\n", &[]).fails(0, &["warning", "ends at row 999", "--data"]);
    quiet_f1(grade(&sandbox, "37,temp\n1000,wind\n", &[]));
}

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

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
    sandbox.piped(&["score", "--log", "log.csv", "--found", "-"], b"1,A").fails(0, &["warning", "`A`"]);
}

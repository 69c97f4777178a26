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
    ranges                        0.4667              0.5000    0.4828
    not graded: dropped tuples, which have no row: 1
    not graded: affiliation, which needs the count of rows from --data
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
        ("2\r\n\r\n0\r\n", "f.csv:3: `0` is not a row number"),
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
    grade(&sandbox, &labels[..200], &[]).fails(1, &["f.csv ends at row 100"]);
}

#[test]
fn flags_are_the_same_as_rows_and_as_a_column_of_0_and_1() {
    let (sandbox, is_flagged) = (sparse(), |row: u64| row.is_multiple_of(74) || row % 100 > 96);
    let score =
        |found: &str, flags: &[&str]| serde_json::from_str::<Value>(&grade(&sandbox, found, flags).ok()).unwrap();
    let rows = lines((1..=1000).filter(|&row| is_flagged(row)), |row| row.to_string());
    let expected = score(&rows, &["--data", "out.csv"]);
    assert!(["range_f1", "affiliation_f1"].iter().all(|name| expected["rows"][name].as_f64() > Some(0.3)));
    assert_eq!(score(&rows, &[])["rows"]["affiliation_f1"], Value::Null);
    let column = |[no, yes]: [&str; 2]| lines(1..=1000, |row| if is_flagged(row) { yes } else { no }.to_owned());
    for found in [
        column(["0", "1"]),
        format!("_any\n{}", column(["0", "1"])),
        format!("\u{feff}anomaly\r\n{}", column(["0.0\r", "1.0\r"])),
        column(["False", "True"]),
        format!(",0\n{}", lines(1..=1000, |row| format!("{},{}", row - 1, is_flagged(row)))),
        format!("row,flag\n{}", lines(1..=1000, |row| format!("{row},{}", u8::from(is_flagged(row))))),
    ] {
        assert_eq!(score(&found, &[]), expected, "{}", &found[..20]);
    }
}

fn graded(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.pol(&format!("score --log log.csv --format json {flags}").split_whitespace().collect::<Vec<_>>())
}

#[track_caller]
fn quiet_json(outcome: Outcome) -> Value {
    assert_eq!(outcome.stderr, "");
    serde_json::from_str(&outcome.ok()).unwrap()
}

#[test]
fn scores_are_the_same_however_they_are_saved() {
    let (sandbox, score) =
        (sparse(), |row: u64| (row * 7 % 10 + if row.is_multiple_of(37) { 5 } else { 0 }) as f64 / 4.0);
    let of = |scores: String| {
        sandbox.write("s.csv", scores);
        quiet_json(graded(&sandbox, "--scores s.csv --buffer 6"))
    };
    let plain = format!("row,score\n{}", lines(1..=1000, |row| format!("{row},{}", score(row))));
    let expected = of(plain.clone());
    assert!(["auc_roc", "auc_pr", "vus_roc", "vus_pr"].iter().all(|name| expected[name].as_f64() < Some(1.0)));
    assert_eq!(expected["rules"]["offset_temp"]["vus_pr"], expected["vus_pr"]);
    sandbox.pol(&["run", "-e", "", "s.csv", "-o", "s.parquet"]).ok();
    assert_eq!(quiet_json(graded(&sandbox, "--scores s.parquet --buffer 6")), expected);
    for scores in [
        format!("\u{feff}{}", plain.replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
        format!("row,score\n{}", lines((1..=1000).rev(), |row| format!("{},{:e}", row - 1, score(row)))),
        format!(",Score\n{}", lines(1..=1000, |row| format!("{},{}", row - 1, score(row)))),
        format!("score\n{}", lines(1..=1000, |row| score(row).to_string().replace("3.5", "inf"))),
    ] {
        assert_eq!(of(scores.clone()), expected, "{}", &scores[..30]);
    }
}

#[test]
fn random_scores_earn_little_under_the_usual_buffer() {
    let sandbox = sparse();
    sandbox.write("s.csv", format!("score\n{}", lines(1..=1000, |row| (row * row * 7919 % 1009).to_string())));
    let [usual, long] =
        ["", "--buffer 100"].map(|flags| quiet_json(graded(&sandbox, &format!("--scores s.csv {flags}"))));
    assert_eq!(usual["buffer"], 3);
    assert!(usual["vus_pr"].as_f64() < Some(0.1) && long["vus_pr"].as_f64() > Some(0.6), "{usual} {long}");
}

#[test]
fn bad_scores_are_named() {
    let sandbox = sparse();
    let plain = format!("row,score\n{}", lines(1..=1000, |row| format!("{row},0.{row}")));
    let with = |line: &str| plain.replace("\n5,0.5\n", &format!("\n{line}"));
    for (scores, flags, message) in [
        (with("5,NaN\n"), "", "s.csv: the score of row 5 is NaN or missing"),
        (with("5,\n"), "", "the score of row 5 is NaN or missing"),
        (with("5,high\n"), "", "the score of row 5 is `high`, which is no number"),
        (with("5,0.5,0.6\n"), "", "s.csv:6"),
        (with("4,0.5\n"), "", "row 4 has two scores"),
        (with("5.5,0.5\n"), "", "`5.5` is not a row number"),
        (with(""), "", "too few scores: row 5 has none"),
        (with(""), "--data out.csv", "too few scores: 999 scores for 1,000 rows"),
        (with("5,1\n1001,1\n"), "--data out.csv", "too many scores: 1,001 scores for 1,000 rows"),
        ("row,score\n1,0.5\n2,0.1\n".to_owned(), "", "too few scores: 2 scores, and the log goes on to row 999"),
        (plain.replace("score", "value"), "", "s.csv has no column `score`"),
    ] {
        sandbox.write("s.csv", scores);
        graded(&sandbox, &format!("--scores s.csv {flags}")).fails(1, &[message]);
    }
    graded(&sandbox, "--scores s.csv --buffer 10001").fails(2, &["--buffer"]);
    graded(&sandbox, "").fails(2, &["--found", "--scores", "--repaired"]);
}

#[test]
fn the_scores_of_pol_clean_are_graded_step_by_step() {
    let sandbox = sparse();
    sandbox.pol(&["clean", "-e", "detect zscore on wind; detect hampel on temp", "out.csv", "--scores", "s.csv"]).ok();
    graded(&sandbox, "--scores s.csv --data out.csv").fails(2, &["`hampel` and `zscore`", "--step"]);
    graded(&sandbox, "--scores s.csv --step hampel").fails(2, &["only the rows that were judged", "--data"]);
    let auc = |step| {
        quiet_json(graded(&sandbox, &format!("--scores s.csv --data out.csv --step {step}")))["auc_roc"].as_f64()
    };
    assert!(auc("hampel") > Some(0.95) && auc("zscore") < Some(0.7));
}

#[test]
fn an_episode_is_one_range_of_its_key() {
    let rows = lines(0..400, |at| format!("{},{},{}", ["a/b", "c"][at as usize % 2], at % 2, at / 2 + 1));
    let sandbox = Sandbox::with(&[("in.csv", &format!("site,no,x\n{rows}"))]);
    // Each of the two episodes changes every other row of its 40.
    let rules = "when @id in [21, 222] for 40 rows { slip: offset(900) on x when mod(x, 2) == 1 }";
    for key in ["site", "site, no"] {
        let rules = format!("key {key}; {rules}");
        sandbox.pol(&["run", "-e", &rules, "in.csv", "-o", "out.csv", "--log", "log.csv", "--episodes", "e.csv"]).ok();
        sandbox.write("f.csv", lines((21..=99).step_by(2), |row| row.to_string()));
        let rows = &quiet_json(graded(&sandbox, "--found f.csv --data out.csv --episodes e.csv"))["rows"];
        assert_eq!([&rows["precision"], &rows["range_precision"], &rows["range_recall"]], [0.5, 1.0, 0.5]);
    }
    graded(&sandbox, "--found f.csv").fails(0, &["warning: `slip` hits rows that lie 4 apart", "--key"]);
    graded(&sandbox, "--found f.csv --episodes e.csv").fails(2, &["keys", "--data"]);
    graded(&sandbox, "--found f.csv --data out.csv --key sit").fails(2, &["did you mean `site`?"]);
}

#[test]
fn keys_that_take_turns_are_found_in_the_data() {
    let rows = lines(0..40, |at| format!("2024-01-01T{:02}:00,{},1", at / 2, ["north", "south"][at as usize % 2]));
    let sandbox = Sandbox::with(&[("in.csv", &format!("t,place,x\n{rows}")), ("f.csv", "11\n")]);
    let rules = "key place; offset(1) on x when @id == 11 for 4 rows";
    sandbox.pol(&["run", "-e", rules, "in.csv", "-o", "out.csv", "--log", "log.csv"]).ok();
    for (flags, key, recall) in [("", json!(["place"]), 0.2 + 0.8 / 4.0), ("--key=", json!([]), 0.25)] {
        let score = quiet_json(graded(&sandbox, &format!("--found f.csv --data out.csv {flags}")));
        assert_eq!((&score["key"], score["rows"]["range_recall"].as_f64()), (&key, Some(recall)));
    }
}

#[test]
fn the_rows_of_one_rule_are_no_false_alarms_for_another() {
    let sandbox = polluted("loud: missing on a when @id == 1\nfaint: missing on a when @id == 3", "log.csv");
    sandbox.write("s.csv", "score\n9\n1\n5\n6\n1\n");
    let score = quiet_json(graded(&sandbox, "--scores s.csv"));
    let aucs = [&score, &score["rules"]["loud"], &score["rules"]["faint"]].map(|of| &of["auc_roc"]);
    assert_eq!(aucs, [5.0 / 6.0, 1.0, 2.0 / 3.0]);
}

#[test]
fn a_repair_is_graded_on_changed_and_on_clean_cells() {
    let sandbox = Sandbox::with(&[("in.csv", &DATA.replace(',', ";").replace('.', ","))]);
    let rules = "gaps: missing on a when @id <= 2\nbig: scale(9) on b when @id in [2, 4]";
    sandbox.pol(&["run", "-e", rules, "in.csv", "-o", "out.csv", "--log", "log.csv"]).ok();
    let repaired = "t,a,b\n2024-01-01 00:00,,1.5\n2024-01-02 00:00,3.0,2.5\n2024-01-03 00:00,3,7\n\
                    2024-01-04 00:00,4,40.5\n2024-01-05 00:00,5,6\n";
    let of = |repaired: &str, flags: &str| {
        sandbox.write("r.csv", repaired);
        graded(&sandbox, &format!("--data out.csv --repaired r.csv {flags}"))
    };
    let repair = quiet_json(of(repaired, ""))["repair"].clone();
    let figures = |of: &Value| json!(["mae", "restored", "unmended", "harmed", "harm_mae"].map(|name| &of[name]));
    assert_eq!(figures(&repair), json!([37.0 / 3.0, 0.25, 0.5, 0.1, 0.5]));
    assert_eq!(figures(&repair["columns"]["b"]), json!([18.0, 0.5, 0.5, 0.5, 0.5]));
    assert_eq!(figures(&repair["rules"]["gaps"]), json!([1.0, 0.0, 0.5, null, null]));

    let mut rows: Vec<_> = repaired.lines().collect();
    rows.swap(1, 4);
    of(&rows.join("\n"), "").fails(1, &["r.csv has the rows of out.csv in another order, as `t` shows", "--by"]);
    assert_eq!(quiet_json(of(&rows.join("\n"), "--by t"))["repair"], repair);
    of(&rows[..5].join("\n"), "").fails(1, &["r.csv has 4 rows, and out.csv has 5 rows", "--by"]);
    let shorter = &quiet_json(of(&rows[..5].join("\n"), "--by t"))["repair"];
    assert_eq!([&shorter["dropped_rows"], &shorter["harmed"]], [1.0, 0.3]);
    of(&repaired.replace("t,a,b", "t,A,b"), "").fails(1, &["r.csv has no column `a`"]);
    of(&repaired.replace("2024-01-", "01/").replace(" 00:00", "/2024"), "")
        .fails(1, &["`t`, which is no evident time"]);
    graded(&sandbox, "--data in.csv --repaired out.csv").fails(1, &["in.csv has the clean value in every cell"]);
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

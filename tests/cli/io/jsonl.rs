//! JSON Lines, and conversion to it and to CSV.

use std::io::{BufRead, BufReader, Write};

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

pub fn run_on(name: &str, input: impl AsRef<[u8]>, scenario: &str, flags: &[&str]) -> (Outcome, Sandbox) {
    let sandbox = Sandbox::with(&[]);
    sandbox.write(name, input);
    (sandbox.pol(&[&["run", "-q", "-e", scenario, name], flags].concat()), sandbox)
}

pub fn run(input: &str, scenario: &str, flags: &[&str]) -> Outcome {
    run_on("in.jsonl", input, scenario, flags).0
}

/// The output, and the log from each record's `error` on.
pub fn logged(input: &str, scenario: &str) -> (String, Vec<String>) {
    let (outcome, sandbox) = run_on("in.jsonl", input, scenario, &["--log", "log.csv"]);
    let tail = |line: &str| line.splitn(5, ',').last().unwrap().to_owned();
    (outcome.ok(), sandbox.read("log.csv").lines().skip(1).map(tail).collect())
}

#[track_caller]
pub fn gives(input: &str, scenario: &str, output: &str) {
    assert_eq!(run(input, scenario, &[]).ok(), output);
}

pub fn after_sample(line: &str, late: &str) -> String {
    format!("{line}\n").repeat(1000) + late
}

#[test]
fn untouched_bytes_stay() {
    let input =
        "\u{feff} { \"v\" : 1.50 ,\"s\":\"\\u00e9\\/\", \"z\":[{\"v\":5}]}\t\r\n\r\n  \n{\"z\":NaN,\"\\u0076\":2E0}";
    gives(input, "", input);
    gives(input, "scale(3) on v", &input.replace("1.50", "4.50").replace("2E0", "6.00"));
    gives("{\"a\":1}\r\n{\"a\":2}", "duplicate when a == 2", "{\"a\":1}\r\n{\"a\":2}\r\n{\"a\":2}");
    gives("", "", "");
    gives("\n{}\n", "", "\n{}\n");
}

#[test]
fn other_encodings_are_written_back() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let cases = [
        (utf16("\u{feff}{\"é\":1}\r\n"), utf16("\u{feff}{\"é\":2}\r\n")),
        (b"{\"\xe9\":1}\n".to_vec(), b"{\"\xe9\":2}\n".to_vec()),
    ];
    for (input, output) in cases {
        let (outcome, sandbox) = run_on("unnamed", input, "scale(2) on `é`", &["-o", "out.jsonl"]);
        outcome.ok();
        assert_eq!(std::fs::read(sandbox.path("out.jsonl")).unwrap(), output);
    }
}

#[test]
fn a_character_that_the_encoding_lacks_is_never_lost_in_silence() {
    let (outcome, sandbox) = run_on("a.jsonl", b"{\"\xe9\":1}\n", "rename(\"Ω\") on `é`", &["--log", "log.csv"]);
    assert_eq!(outcome.ok(), "{\"?\":1}\n");
    assert!(sandbox.read("log.csv").ends_with(",1,?\n"));
    sandbox.write("b.jsonl", "{\"é\":\"Ω\"}\n");
    sandbox.write("a.csv", b"k,v\n\xe9,1\n");
    sandbox.write("b.csv", "k,v\nΩ,2\n");
    for [first, second] in [["a.jsonl", "b.jsonl"], ["a.csv", "b.csv"]] {
        sandbox.pol(&["run", "-e", "", first, second, "-o", "out"]).fails(1, &["windows-1252", "`Ω`"]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn changed_values_keep_their_json_type() {
    let input = r#"{"n":1.5,"q":"1.5","c":"1,5","b":true,"y":"yes","s":"a","big":12345678901234567890}"#;
    let scenario = "scale(3) on n, q, c\nset(false) on b, y\nset(\"7\") on s, big";
    gives(input, scenario, r#"{"n":4.5,"q":"4.5","c":"4,5","b":false,"y":"no","s":"7","big":7}"#);
    let scenario = "raw(\"n/a\") on a\nraw(\"1e3\") on b\nraw(\"007\") on c\nset(\"\\\"\\n\") on d";
    gives(r#"{"a":1,"b":1,"c":1,"d":[1]}"#, scenario, r#"{"a":"n/a","b":1e3,"c":"007","d":"\"\n"}"#);
    gives("{\"q\":\"1\"}\n{\"q\":null}\n", "set(5) on q", "{\"q\":\"5\"}\n{\"q\":\"5\"}\n");
    gives(r#"{"n":1.234,"c":"1,234"}"#, "input { decimal \",\" }\nscale(2) on n, c", r#"{"n":2.468,"c":"2,468"}"#);
    let times = "schema { t: time(\"unix\"), d: time(\"%Y%m%d\") }\nset(2024-03-01) on t, d";
    gives(r#"{"t":5,"d":"20200101"}"#, times, r#"{"t":1709251200,"d":"20240301"}"#);
}

#[test]
fn null_is_jsons_own() {
    let input = "{\"v\":1,\"s\":\"\"}\n{\"v\":\"NA\",\"s\":null}\n{}\n";
    let (output, log) = logged(input, "input { nulls \"NA\" }\nmissing on v, s");
    assert_eq!(output, "{\"v\":null,\"s\":null}\n{\"v\":\"NA\",\"s\":null}\n{}\n");
    assert_eq!(log, ["missing,v,1,", "missing,s,,"]);
    assert_eq!(
        logged("{\"v\":1}\n", "input { nulls \"NA\" }\nmissing on v"),
        ("{\"v\":null}\n".into(), vec!["missing,v,1,".into()])
    );
}

#[test]
fn set_adds_an_absent_key() {
    let input = "{\"m\":{\"k\":{\"v\":1}}}\n{}\n{\"a\": 1, \"m\": null}\n{ \"m\":{\"w\":2} }\n";
    let output = "{\"m\":{\"k\":{\"v\":9}}}\n{\"m\":{\"k\":{\"v\":9}}}\n{\"a\": 1, \"m\": {\"k\": {\"v\": 9}}}\n{ \"m\":{\"w\":2,\"k\":{\"v\":9}} }\n";
    gives(input, "set(9) on `m.k.v`", output);
    gives(
        "{\"a\":1}\n",
        "schema { `n.s`: text, b: bool }\nset(\"5\") on `n.s`\nset(true) on b",
        "{\"a\":1,\"n\":{\"s\":\"5\"},\"b\":true}\n",
    );
    run("{\"m\":{\"v\":1}}\n{\"m\":5}\n", "set(2) on `m.v`", &[]).fails(1, &["in.jsonl:2", "`m` would be both"]);
    run("{\"m\":5}\n{\"m\":{\"v\":1}}\n", "set(2) on m", &[]).fails(1, &["in.jsonl:2", "`m` would be both"]);
}

#[test]
fn keys_are_omitted_and_renamed_in_place() {
    let input = "{ \"a\": 1, \"b\": 2, \"c\": 3 }\n";
    gives(input, "omit on a", "{ \"b\": 2, \"c\": 3 }\n");
    gives(input, "omit on b", "{ \"a\": 1, \"c\": 3 }\n");
    gives(input, "omit on a, c", "{ \"b\": 2 }\n");
    gives(input, "omit on a, b, c", "{  }\n");
    gives(input, "omit on b\nset(2) on b", input);
    gives(
        input,
        "scale(2) on b\nrename(\"x\\\"\") on b\nset(7) on b",
        "{ \"a\": 1, \"x\\\"\": 4, \"b\": 7, \"c\": 3 }\n",
    );
    let (output, log) = logged("{\"a\":1}\n{\"a\":null}\n{}\n", "rename(\"x\") on a\nomit on a");
    assert_eq!(output, "{\"x\":1}\n{\"x\":null}\n{}\n");
    assert_eq!(log, ["rename,a,1,x", "rename,a,,x"]);
    assert_eq!(logged("{\"a\":null}\n{}\n", "omit on a"), ("{}\n{}\n".to_owned(), vec!["omit,a,,".to_owned()]));
}

#[test]
fn a_cut_line_is_a_prefix_that_ends_outside_strings() {
    let line = r#"{"s":"a\",b\\","v":12}  "#;
    let (output, log) = logged(&format!("{line}\n").repeat(200), "cut_line");
    let mut lengths: Vec<usize> = output.lines().map(str::len).collect();
    assert!(output.lines().all(|cut| line.starts_with(cut)));
    assert_eq!(log, lengths.iter().map(|length| format!("cut_line,,,{length}")).collect::<Vec<_>>());
    lengths.sort_unstable();
    lengths.dedup();
    assert_eq!(lengths, [1, 4, 5, 14, 15, 18, 19, 20, 21]);
}

#[test]
fn ids_come_first() {
    let flags = ["--ids", "--clean", "clean.jsonl", "--mask", "mask.csv"];
    let (outcome, sandbox) = run_on("in.jsonl", "{\"a\": 1}\n{}\n{\"b\":2}\n", "omit on a", &flags);
    let output =
        "{\"_id\": 1, \"_stream\": \"\"}\n{\"_id\":2,\"_stream\":\"\"}\n{\"_id\":3,\"_stream\":\"\",\"b\":2}\n";
    assert_eq!(outcome.ok(), output);
    assert_eq!(sandbox.read("clean.jsonl"), "{\"_id\": 1, \"a\": 1}\n{\"_id\":2}\n{\"_id\":3,\"b\":2}\n");
    assert_eq!(sandbox.read("mask.csv"), "a,b,_any\n1,0,1\n0,0,0\n0,0,0\n");
    assert_eq!(run("{\"k\":\"7\"}", "id k", &["--ids"]).ok(), "{\"_id\":\"7\",\"_stream\":\"\",\"k\":\"7\"}");
    run("{\"_id\":{\"$oid\":\"a\"}}", "", &["--ids"]).fails(1, &["already has a key `_id`"]);
}

#[test]
fn the_stamp_comes_before_the_ids() {
    for (name, input) in [("in.jsonl", "{\"a\":1}\n"), ("in.csv", "a\n1\n")] {
        let output = run_on(name, input, "", &["--stamp", "--ids", "--to", "jsonl"]).0.ok();
        assert!(output.starts_with("{\"_sent\":\"2") && output.ends_with("\",\"_id\":1,\"_stream\":\"\",\"a\":1}\n"));
    }
    let output = run("{\"a\":1}\n", "", &["--stamp", "--ids", "--to", "csv"]).ok();
    assert!(output.starts_with("_sent,_id,_stream,a\n2") && output.ends_with(",1,,1\n"), "{output}");
}

#[test]
fn the_log_may_be_json_lines() {
    let scenario = "cut: set(\"\\\"\") on s when s == \"é\"\nlost: drop when s == \"b\"";
    let (outcome, sandbox) =
        run_on("in.jsonl", "{\"s\":\"\\u00e9\"}\n{\"s\":\"b\"}\n", scenario, &["--log", "log.jsonl"]);
    outcome.ok();
    let log = r#"{"id":1,"row":1,"stream":"","rule":"cut","error":"set","column":"s","before":"é","after":"\""}
{"id":2,"row":null,"stream":"","rule":"lost","error":"drop","column":"","before":"","after":""}
"#;
    assert_eq!(sandbox.read("log.jsonl"), log);
}

#[test]
fn late_keys_pass_through_unless_declared() {
    let input = after_sample("{\"a\":1}", "{\"n\":{\"v\":2},\"a\":3}\n");
    gives(&input, "scale(2) on a when a > 1", &input.replace(":3", ":6"));
    gives(&input, "schema { `n.v`: int }\nscale(2) on `n.v`", &input.replace(":2", ":4"));
    run(&input, "", &["--to", "csv"]).fails(1, &["in.jsonl:1001", "`n.v`", "schema { `n.v`: text }"]);
    assert!(run(&input, "schema { `n.v`: text }", &["--to", "csv"]).ok().ends_with("1,\n3,2\n"));
    let flat = after_sample("{\"a\":1}", "{\"n.v\":2}\n");
    gives(&flat, "schema { `n.v`: int }\nscale(2) on `n.v`", &flat.replace(":2", ":4"));
}

#[test]
fn a_dotted_key_is_not_a_nested_one() {
    gives(r#"{"a.b":1}"#, "scale(2) on `a.b`", r#"{"a.b":2}"#);
    gives(r#"{"a.b":1,"a":{"b":1}}"#, "scale(2) on `a.b`\nscale(3) on `\"a.b\"`", r#"{"a.b":3,"a":{"b":2}}"#);
    for (early, late) in [(r#"{"a.b":1}"#, r#"{"a":{"b":1}}"#), (r#"{"a":{"b":1}}"#, r#"{"a.b":1}"#)] {
        run(&after_sample(early, late), "", &[]).fails(1, &["in.jsonl:1001", "`a.b` is nested or spelled otherwise"]);
    }
}

#[test]
fn a_malformed_line_is_a_bad_row() {
    let too_deep = format!("{{\"a\":{}{}}}", "[".repeat(128), "]".repeat(128));
    for (line, cause) in [
        (r#"{"a":1"#, "it ends where JSON needs `,` or `}`"),
        (r#"{"a":"b}"#, "needs a closing quote"),
        (r#"{"é":01}"#, "`01}` at character 6, where JSON needs a number without a leading zero"),
        ("{'a':1}", "a key in double quotes"),
        (r#"{"a":1},"#, "the end of the line"),
        ("[1]", "the `{` of an object"),
        (r#"{"a":1,"\u0061":2}"#, "the key `a` twice"),
        (&too_deep, "the limit of 128"),
    ] {
        let input = format!("{{\"a\":1}}\n\n{line}\n{{\"a\":3}}\n");
        run(&input, "", &[]).fails(1, &["in.jsonl:3: this row is bad", cause, "--on-bad-row"]);
        let passed = run(&input, "scale(2) on a", &["--on-bad-row", "pass"]).ok();
        assert_eq!(passed, format!("{{\"a\":2}}\n\n{line}\n{{\"a\":6}}\n"));
        assert_eq!(run(&input, "", &["--on-bad-row", "skip", "--to", "csv"]).ok(), "a\n1\n3\n");
        run(&input, "", &["--on-bad-row", "pass", "--to", "csv"]).fails(1, &["in.jsonl:3", cause, "skip"]);
    }
    run(&after_sample("{\"a\":1}", "{\"a\":[2]}"), "scale(2) on a", &[])
        .fails(1, &["in.jsonl:1001: `[2]` in column `a`"]);
}

/// An array of objects with these values of `v`, in each of several layouts.
fn arrays(values: &[u32]) -> Vec<String> {
    let layouts = [
        ("[", r#"{"v":#,"s":"],\"{"}"#, ",", "]"),
        ("[", r#"{"v": #, "s": [1, {}]}"#, ", ", "]\n"),
        ("[\n  ", "{\n    \"v\": #,\n    \"s\": [\n      1\n    ]\n  }", ",\n  ", "\n]\n"),
        ("\u{feff}\r\n[\r\n\t", "{\r\n\t\t\"v\":\t#\r\n\t}", ",\r\n\t", "\r\n]\r\n\r\n"),
        ("[ ", "{\"v\":#}", "\n, ", "\n]"),
    ];
    let array = |(opening, item, separator, closing): (&str, &str, &str, &str)| {
        let items: Vec<_> = values.iter().map(|value| item.replace('#', &value.to_string())).collect();
        [opening, &items.join(separator), closing].concat()
    };
    layouts.map(array).into()
}

#[test]
fn an_array_keeps_its_layout_and_gets_its_commas_right() {
    let cases: [(&str, &[u32]); 6] = [
        ("", &[1, 2, 3]),
        ("scale(100) on v when v == 2", &[1, 200, 3]),
        ("drop when v == 1", &[2, 3]),
        ("drop when v == 3", &[1, 2]),
        ("duplicate when v != 2", &[1, 1, 2, 3, 3]),
        ("time datetime(2024, 1, v); delay(9d) when v == 1", &[2, 3, 1]),
    ];
    for (scenario, values) in cases {
        for (input, output) in arrays(&[1, 2, 3]).iter().zip(arrays(values)) {
            assert_eq!(run_on("in.json", input, scenario, &[]).0.ok(), output, "{scenario}");
        }
    }
    for input in ["[]", "[\n]\n", "[{\"v\":1} ,{\"v\":2},\n\n {\"v\":3} ] "] {
        assert_eq!(run_on("unnamed", input, "", &[]).0.ok(), input);
    }
    assert_eq!(run_on("in.json", &arrays(&[1, 2])[2], "drop", &[]).0.ok(), "[\n]\n");
    let many: Vec<u32> = (0..20_000).collect();
    assert!(run_on("in.json", &arrays(&many)[2], "drop when v < 5000", &[]).0.ok() == arrays(&many[5000..])[2]);
}

#[test]
fn an_array_converts_joins_and_takes_ids() {
    let sandbox = Sandbox::with(&[("in.json", &arrays(&[1, 2])[2])]);
    let run = |flags: &[&str]| sandbox.pol(&[&["run", "-q", "-e", "", "in.json"], flags].concat()).ok();
    let lines = "{\"v\": 1,\"s\": [1]}\n{\"v\": 2,\"s\": [1]}\n";
    assert_eq!(run(&["--to", "csv"]), "v,s\n1,[1]\n2,[1]\n");
    assert_eq!(run(&["--to", "jsonl"]), lines);
    assert_eq!(run(&["in.json"]), arrays(&[1, 2, 1, 2])[2]);
    run(&["-o", "out.jsonl", "--clean", "clean.json"]);
    assert_eq!(sandbox.read("out.jsonl"), lines);
    let clean: Value = serde_json::from_str(&sandbox.read("clean.json")).unwrap();
    assert_eq!(clean, serde_json::json!([{"_id": 1, "v": 1, "s": [1]}, {"_id": 2, "v": 2, "s": [1]}]));
}

#[test]
fn a_fault_in_an_array_has_its_line() {
    let cases = [
        ("[\n{\"a\":\n1},\n{\"a\":\nx}]", "in.jsonl:4", "`x}` at character 7"),
        ("[{\"a\":1},\n7]", "in.jsonl:2", "the `{` of an object"),
        ("[{\"a\":1}\n{\"a\":2}]", "in.jsonl:2", "needs `,` or `]`"),
        ("[{\"a\":1},\n]", "in.jsonl:2", "needs an item"),
        ("[{\"a\":1},\n{\"a\":", "in.jsonl:2", "this item never closes"),
        ("[{\"a\":1}\n", "in.jsonl:2", "the array never closes"),
        ("[{\"a\":1}]\n[{\"a\":2}]\n", "in.jsonl:2", "follows the end of the array"),
    ];
    for (input, place, cause) in cases {
        run(input, "", &[]).fails(1, &[place, cause]);
    }
    assert_eq!(run("[{\"a\":1}, null, {\"a\":2}]", "", &["--on-bad-row", "skip"]).ok(), "[{\"a\":1}, {\"a\":2}]");
}

#[test]
fn json_that_is_no_table_is_refused_with_the_way_out() {
    run_on("unnamed", "[\"t\",\"v\"]\n[1,2]\n", "", &[]).0.fails(1, &["unnamed:1", "values without names"]);
    assert_eq!(run_on("unnamed", "[s],v\n1,2\n", "scale(2) on v", &[]).0.ok(), "[s],v\n1,4\n");
    let long = format!("{{\"rows\": [\n{}1]}}", "{\"a\":1},\n".repeat(2000));
    for input in ["{\n  \"a\": 1\n}\n{\n  \"a\": 2\n}\n", &long] {
        run(input, "", &[]).fails(1, &["in.jsonl:1: this is a JSON object spread over several lines", "jq -c ."]);
    }
    run("a,b\n1,2\n", "", &[]).fails(1, &["in.jsonl:1", "--from"]);
    assert_eq!(run("{\"a\":\n{\"a\":1}\n{\"a\":2}\n", "", &["--on-bad-row", "skip"]).ok(), "{\"a\":1}\n{\"a\":2}\n");
}

#[test]
fn limits_are_named() {
    let wide: Vec<String> = (0..=100_000).map(|n| format!("\"k{n}\":1")).collect();
    run(&format!("{{{}}}", wide.join(",")), "", &[]).fails(1, &["in.jsonl:1", "100,000 columns"]);
    run(&format!("{{}}\n{{\"a\":\"{}\"}}", "x".repeat(64 << 20)), "", &[]).fails(1, &["in.jsonl:2", "64 MiB"]);
}

#[test]
fn several_inputs_are_one_stream() {
    let sandbox = Sandbox::with(&[
        ("a.jsonl", "{\"v\":1}"),
        ("b.jsonl", "\u{feff}{\"x\":0,\"v\":2}\n"),
        ("c.jsonl", "{\"y\":1}"),
    ]);
    sandbox.pol(&["run", "-e", "", "b.jsonl", "-o", "b.jsonl.gz"]).ok();
    let output = sandbox.pol(&["run", "-e", "scale(2) on v", "a.jsonl", "b.jsonl.gz"]).ok();
    assert_eq!(output, "{\"v\":2}\n{\"x\":0,\"v\":4}\n");
    sandbox.pol(&["run", "-e", "", "a.jsonl", "c.jsonl"]).fails(1, &["c.jsonl:1", "no key in common"]);
}

#[test]
fn a_pipe_that_pauses_is_not_kept_waiting() {
    let sandbox = Sandbox::with(&[]);
    let mut child = sandbox.command(&["run", "-q", "-e", "scale(2) on v"]).spawn().unwrap();
    let (mut stdin, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    stdin.write_all(b"{\"v\":1}\n{\"v\"").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "{\"v\":2}");
    stdin.write_all(b":2}\n").unwrap();
    assert_eq!(lines.next().unwrap().unwrap(), "{\"v\":4}");
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn json_becomes_csv() {
    let input = "{\"m\":{\"v\":1.50},\"s\":\"a,\\\"\\u00e9\",\"z\":[1, 2]}\n\n{\"s\":\"\",\"z\":null}\n{}\n";
    assert_eq!(run(input, "", &["--to", "csv"]).ok(), "m.v,s,z\n1.50,\"a,\"\"é\",\"[1, 2]\"\n,\"\",\n\"\",,\n");
    let output = run("{\"v\":1}\n{\"v\":2}\n", "missing on v when v == 1", &["--to", "csv", "--ids"]).ok();
    assert_eq!(output, "_id,_stream,v\n1,,\"\"\n2,,2\n");
    run("{\"s\":\"\\ud800\"}", "", &["--to", "csv"]).fails(1, &["in.jsonl:1", "`s` is not UTF-8"]);
}

#[test]
fn csv_becomes_json() {
    let convert = |input: &str, scenario, flags: &[&str]| {
        run_on("in.csv", input, scenario, &[&["--to", "jsonl"], flags].concat()).0
    };
    let input =
        "t;v;ok;zip;s\n2024-03-01;1.234,50;yes;00691;\"a\"\"\"\n\n2024-03-02;NA;no;12345;NA\n2024-03-03;-,5;;;\n";
    let output = r#"{"t":"2024-03-01","v":1234.50,"ok":true,"zip":"00691","s":"a\""}
{"t":"2024-03-02","v":null,"ok":false,"zip":"12345","s":"NA"}
{"t":"2024-03-03","v":-1.5,"ok":null,"zip":null,"s":null}
"#;
    assert_eq!(convert(input, "scale(3) on v when v < 0", &[]).ok(), output);
    let late = format!("v\n{}+03\n5.\n00691\noops\n", "1\n".repeat(1000));
    assert!(convert(&late, "", &[]).ok().ends_with("{\"v\":3}\n{\"v\":5}\n{\"v\":\"00691\"}\n{\"v\":\"oops\"}\n"));
    assert_eq!(
        convert("k;v\na;1,234\n", "", &["--ids"]).ok(),
        "{\"_id\":1,\"_stream\":\"\",\"k\":\"a\",\"v\":\"1,234\"}\n"
    );
    convert("a,b\n1,2\n3,4\n5\n", "", &["--on-bad-row", "pass"]).fails(1, &["in.csv:4", "1 field", "skip"]);
}

#[test]
#[ignore = "needs POL_DATA"]
fn a_real_nested_file_is_read_right_and_kept_intact() {
    let data = std::env::var_os("POL_DATA").expect("POL_DATA names the folder of real data");
    let input = std::fs::read_to_string(std::path::Path::new(&data).join("wild/lorawan_ems_nested.ndjson")).unwrap();
    gives(&input, "", &input);
    let output = run(&input, "set(-1000) on `decoded.payload.temperature`", &[]).ok();
    assert_eq!(output.lines().count(), 920);
    for (before, after) in input.lines().zip(output.lines()) {
        let mut expected: Value = before.parse().unwrap();
        expected["decoded"]["payload"]["temperature"] = (-1000).into();
        assert_eq!(after.parse::<Value>().unwrap(), expected);
    }
    let table = run(&input, "", &["--to", "csv"]).ok();
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let column = reader.headers().unwrap().iter().position(|name| name == "decoded.payload.temperature").unwrap();
    let sum: f64 = reader.records().map(|record| record.unwrap()[column].parse::<f64>().unwrap()).sum();
    assert!((sum / 920.0 - 8.084239).abs() < 1e-6);
}

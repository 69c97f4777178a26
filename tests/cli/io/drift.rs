//! Fields that come, go, or change their name or type, in every format.

use std::sync::Arc;

use arrow_array::StructArray;
use arrow_schema::{DataType, Field, TimeUnit};

use super::columnar::{array, load, shown, store, table};
use super::folders::{LAKE, names, pollute, tree};
use crate::sandbox::Sandbox;

const ALL_FOUR: &str = "a: add(\"fw\", 2.5); o: omit on y; r: rename(\"kind\") on k; t: retype(\"text\") on n";

/// The output and the records of the log.
fn run((name, text): (&str, &str), rules: &str, flags: &[&str]) -> (String, String) {
    let sandbox = Sandbox::with(&[(name, text)]);
    let output = sandbox.pol(&[&["run", "-q", "-e", rules, name, "--log", "log.csv"], flags].concat()).ok();
    (output, sandbox.read("log.csv").split_once('\n').unwrap().1.to_owned())
}

#[test]
fn json_drifts_from_any_row_on() {
    let lines = "{\"n\": 1, \"k\": \"a\", \"y\": 5}\n{\"n\": 1000, \"k\": \"b\", \"y\": 6}\r\n{\"n\":null}\n";
    let (output, log) = run(("in.jsonl", lines), &format!("when @row > 1 {{ {ALL_FOUR} }}"), &[]);
    let drifted = "{\"n\": \"1000\", \"kind\": \"b\", \"fw\": 2.5}\r\n{\"n\":null,\"fw\":2.5}\n";
    assert_eq!(output.split_once('\n').unwrap(), (lines.lines().next().unwrap(), drifted));
    let second = "2,2,,a,add,fw,,2.5\n2,2,,o,omit,y,6,\n2,2,,r,rename,k,b,kind\n2,2,,t,retype,n,1000,text\n";
    assert_eq!(log, format!("{second}3,3,,a,add,fw,,2.5\n"));

    let converted =
        run(("in.csv", "n,k,y\n1,a,5\n1000,,6\n"), &format!("when @row > 1 {{ {ALL_FOUR} }}"), &["--to", "jsonl"]);
    assert_eq!(converted.0, "{\"n\":1,\"k\":\"a\",\"y\":5}\n{\"n\":\"1000\",\"kind\":null,\"fw\":2.5}\n");
}

#[test]
fn retype_keeps_the_value_and_has_a_record_only_where_it_shows() {
    let retyped = |value: &str, to: &str| {
        let (output, log) =
            run(("in.jsonl", &format!("{{\"m\":{{\"v\":{value}}}}}\n")), &format!("retype(\"{to}\") on `m.v`"), &[]);
        let new = output["{\"m\":{\"v\":".len()..].strip_suffix("}}\n").unwrap().to_owned();
        assert_eq!(log.is_empty(), new == value, "{value} as {to}");
        new
    };
    for [value, to, expected] in [
        ["\"1000\"", "int", "1000"],
        ["\"1000\"", "text", "\"1000\""],
        ["1000", "float", "1000.0"],
        ["1.50", "float", "1.50"],
        ["1e3", "int", "1000"],
        ["9007199254740993", "text", "\"9007199254740993\""],
        ["\"9007199254740993\"", "int", "9007199254740993"],
        ["true", "int", "1"],
        ["0", "bool", "false"],
        ["[1, \"a\"]", "text", "\"[1, \\\"a\\\"]\""],
    ] {
        assert_eq!(retyped(value, to), expected);
    }
    let rules = "retype(\"text\") on v; scale(2) on v; rename(\"w\") on v";
    assert_eq!(run(("in.jsonl", "{\"v\":4}\n"), rules, &[]).0, "{\"w\":\"8\"}\n");
    let sandbox = Sandbox::with(&[("in.jsonl", "{\"v\":4}\n{\"v\":4.5}\n")]);
    sandbox.pol(&["run", "-e", "retype(\"int\") on v", "in.jsonl"]).fails(1, &["in.jsonl:2", "`4.5`", "round on v"]);
    sandbox.pol(&["run", "-e", "retype(\"string\") on v", "in.jsonl"]).fails(1, &["none of the types text, int"]);
    sandbox.pol(&["run", "-e", "add(\"v\", 1)", "in.jsonl"]).fails(1, &["in.jsonl:1", "which it has", "`set`"]);
}

#[test]
fn delimited_text_keeps_all_else_of_its_layout() {
    let text = "Hall 3\r\nn;\"k\";y;x\r\nm;-;s;kg\r\n1;\"a;b\";5;1,5\r\n\r\n1000;c;6;2\r\n";
    let (output, log) = run(("in.csv", text), &format!("{ALL_FOUR}; f: retype(\"float\") on x"), &[]);
    assert_eq!(output, "Hall 3\r\nn;\"kind\";x;fw\r\nm;-;kg;\r\n\"1\";\"a;b\";1,5;2.5\r\n\r\n\"1000\";c;2,0;2.5\r\n");
    assert_eq!((log.lines().count(), log.lines().last()), (9, Some("2,2,,f,retype,x,2,float")));

    let with_ids = run(("in.csv", "n,k,y\n1,a,5\n2,b,6\n"), &format!("{ALL_FOUR}; duplicate when n == 1"), &["--ids"]);
    assert_eq!(with_ids.0, "_id,_stream,n,kind,fw\n1,,\"1\",a,2.5\n1,,\"1\",a,2.5\n2,,\"2\",b,2.5\n");
    let from_json = run(("in.jsonl", "{\"n\":1,\"k\":\"a\",\"y\":5}\n"), ALL_FOUR, &["--to", "csv"]);
    assert_eq!(from_json.0, "n,kind,fw\n\"1\",a,2.5\n");
    // Quotes are no part of the header, so they may come at any row.
    assert_eq!(run(("in.csv", "n,k\n1,a\n2,b\n"), "retype(\"text\") on n when n > 1", &[]).0, "n,k\n1,a\n\"2\",b\n");
}

#[test]
fn the_mask_marks_the_columns_of_the_input() {
    let sandbox = Sandbox::with(&[("in.csv", "n,k,y,z\n1,a,5,0\n")]);
    let mask = sandbox.pol(&["run", "-q", "-e", ALL_FOUR, "in.csv", "-o", "out.parquet", "--mask", "-"]).ok();
    assert_eq!(mask, "n,k,y,z,_any\n1,1,1,0,1\n");
}

#[test]
fn typed_files_get_another_schema() {
    for format in ["parquet", "arrow", "arrows"] {
        let sandbox = Sandbox::with(&[]);
        let members = [("v", array(DataType::Int32, "1 2 3")), ("w", array(DataType::Int32, "4 5 6"))];
        let members = members.map(|(name, array)| (Arc::new(Field::new(name, DataType::Int32, true)), array));
        let columns = [
            (
                "t",
                array(
                    DataType::Timestamp(TimeUnit::Millisecond, None),
                    "2024-03-01T00:00:00 2024-03-01T01:00:00 2024-03-01T02:00:00",
                ),
            ),
            ("n", array(DataType::Int16, "1 ~ 1000")),
            ("k", array(DataType::Utf8, "a b ~")),
            ("y", array(DataType::Float32, "1.5 2.5 3.5")),
            ("m", Arc::new(StructArray::from(members.to_vec()))),
        ];
        let (input, output) = (format!("in.{format}"), format!("out.{format}"));
        store(&sandbox, &input, &table(columns), 2);
        let more = "omit on `m.v`; rename(\"u\") on `m.w`; retype(\"float\") on `m.w`
                    add(\"at\", t + 1s); delay(1h) when n == 1";
        let log =
            sandbox.pol(&["run", "-q", "-e", &format!("{ALL_FOUR}; {more}"), &input, "-o", &output, "--log", "-"]).ok();
        let batch = load(&sandbox, &output);
        let names: Vec<_> = batch.schema_ref().fields().iter().map(|field| field.name().as_str()).collect();
        assert_eq!(names, ["t", "n", "kind", "m", "fw", "at"]);
        assert_eq!([1, 4].map(|at| batch.column(at).data_type()), [&DataType::Utf8, &DataType::Float64]);
        assert_eq!(
            ["n", "kind", "m"].map(|name| shown(&batch, name)),
            ["~ 1 1000", "b a ~", "{u: 5.0} {u: 4.0} {u: 6.0}"]
        );
        assert!(super::folders::joined(&sandbox, &output).ends_with(",2.5,2024-03-01T02:00:01Z\n"));
        // A null stays a null.
        assert_eq!((log.matches(",t,retype,").count(), log.matches(",r,rename,").count()), (2, 3));
    }
}

#[test]
fn one_file_cannot_have_two_schemas_and_a_folder_starts_another() {
    let sandbox = Sandbox::with(&[("in.csv", "n,k\n1,a\n2,b\n3,c\n")]);
    let rules = "rename(\"m\") on n when n > 1";
    for output in ["out.csv", "out.parquet"] {
        let parts = ["has one schema for all its rows, and row 2 of the input has `m` for `n`", "-o NAME/"];
        sandbox.pol(&["run", "-e", rules, "in.csv", "-o", output]).fails(1, &parts);
    }
    sandbox.pol(&["run", "-e", "rename(\"k\") on n", "in.csv"]).fails(1, &["two columns named `k`"]);
    sandbox.pol(&["run", "-e", "add(\"k\", 1)", "in.csv", "-o", "out.arrow"]).fails(1, &["two columns named `k`"]);
    sandbox.pol(&["run", "-e", "omit on all", "in.csv"]).fails(1, &["without any column"]);
    assert_eq!(sandbox.files(), ["in.csv"]);

    sandbox.pol(&["run", "-q", "-e", rules, "in.csv", "-o", "out/"]).ok();
    let files = [("in.1.csv", "m,k\n2,b\n3,c\n"), ("in.csv", "n,k\n1,a\n")];
    assert_eq!(tree(&sandbox, "out"), files.map(|(name, text)| (name.to_owned(), text.to_owned())).into());
    sandbox.write("in.csv", "n,k\n".to_owned() + &"1,a\n2,b\n".repeat(60));
    sandbox.pol(&["run", "-e", rules, "in.csv", "-o", "out/"]).fails(1, &["more than the limit of 100 times"]);
}

#[test]
fn a_folder_drifts_from_one_file_on() {
    let sandbox = Sandbox::with(&LAKE);
    let log =
        pollute(&sandbox, "when @time >= 2024-03-02 { r: rename(\"temp\") on x; o: omit on y; a: add(\"fw\", site) }");
    assert_eq!(names(&sandbox, "out"), names(&sandbox, "lake"));
    assert_eq!(sandbox.read("out/site=b/1.csv"), LAKE[2].1);
    assert_eq!(sandbox.read("out/site=a/2.csv"), "t,temp,fw\n2024-03-02T00:00,3.5,a\n2024-03-02T01:00,4.5,a\n");
    assert_eq!(
        sandbox.read("out/site=b/2.csv"),
        "z;temp;t;fw\r\nu;7.5;2024-03-02T00:00;b\r\nv;8.5;2024-03-02T01:00;b\r\n"
    );
    assert!(log.ends_with(
        "4,4,,a,add,fw,,a\n7,7,,r,rename,x,7.5,temp\n7,7,,a,add,fw,,b\n8,8,,r,rename,x,8.5,temp\n8,8,,a,add,fw,,b\n"
    ));

    // A late row keeps the schema that it had.
    pollute(&sandbox, "omit on y when @time >= 2024-03-02; delay(1d) when x == 1.5");
    assert_eq!(sandbox.read("out/site=a/2.1.csv"), "t,x,y\n2024-03-01T00:00,1.5,10\n");
}

#[test]
fn a_malformed_line_that_is_passed_on_fits_any_header() {
    let (output, log) = run(("in.csv", "n,k\n1,a\n2,b\n3\n4,d\n"), "rename(\"m\") on n", &["--on-bad-row", "pass"]);
    assert_eq!((output.as_str(), log.lines().count()), ("m,k\n1,a\n2,b\n3\n4,d\n", 3));
}

#[test]
fn a_line_with_a_new_key_is_cut_after_its_ids() {
    let (output, log) = run(("in.jsonl", &"{\"n\":1}\n".repeat(30)), "add(\"m\", 2); cut_line", &["--ids"]);
    let cuts = log.lines().filter_map(|record| record.split_once(",cut_line,,,"));
    for ((id, line), (_, characters)) in (1..).zip(output.lines()).zip(cuts) {
        let left = &"{\"n\":1,\"m\":2}"[1..characters.parse().unwrap()];
        assert_eq!(line, format!("{{\"_id\":{id},\"_stream\":\"\",{left}"));
    }
    assert_eq!(log.lines().count(), 60);
}

#[cfg(unix)]
#[test]
fn search_shrinks_drift_and_score_counts_its_rows() {
    let sandbox = Sandbox::with(&[("in.jsonl", &"{\"n\":1}\n".repeat(4)), ("found.csv", "row\n3\n4\n")]);
    for (rule, command, said) in [
        ("add(\"fw\", 2)", "! grep -q fw {}", "the field `fw` is added in row"),
        ("retype(\"text\") on n", "! grep -q '\"1\"' {}", "`n` is written as text in row"),
    ] {
        sandbox.write("f.pol", format!("{rule} when @row > 2"));
        let outcome = sandbox.pol(&["search", "in.jsonl", "--faults", "f.pol", "--run", command]);
        assert!(outcome.status == 3 && outcome.stdout.contains(said) && outcome.stdout.contains(rule), "{outcome:?}");
        sandbox.pol(&["run", "-q", "f.pol", "in.jsonl", "-o", "out.jsonl", "--log", "log.csv"]).ok();
        let score = sandbox.pol(&["score", "--log", "log.csv", "--found", "found.csv", "--format", "json"]).ok();
        assert_eq!(serde_json::from_str::<serde_json::Value>(&score).unwrap()["rows"]["f1"], 1.0, "{score}");
    }
}

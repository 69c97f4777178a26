//! Every format gets the same repairs, and what no step changes keeps its bytes.

use std::fs;

use super::{attempt, clean, polluted, words};
use crate::sandbox::Sandbox;

#[test]
fn only_the_changed_cells_of_a_dialect_are_rewritten() {
    let steps = "dedupe; fill interpolate on x";
    for (before, gap, value, after) in [
        ("\u{feff}Hall 3\r\n\r\nk;x\r\n\"a\" ; 1,50\r\n\r\nb;", "n/a", "2,25", "\r\nc;3\r\n\r\n"),
        ("# note\nk\tx\na\t+1\nb\t", "", "2", "\n\"c\nd\"\t3e0"),
        ("k|x\ra|1,000.5\rb|", "NA", "2,000.5", "\rc|3,000.5\r"),
    ] {
        assert_eq!(clean(steps, &[before, gap, after].concat()).output, [before, value, after].concat());
    }
}

#[test]
fn a_copied_text_is_written_in_the_encoding_of_the_file() {
    let (outcome, sandbox) = attempt("fill locf", b"n,town\n1,M\xe1laga\n2,\n", "-o out.csv");
    outcome.ok();
    assert_eq!(fs::read(sandbox.path("out.csv")).unwrap(), b"n,town\n1,M\xe1laga\n2,M\xe1laga\n");
    assert!(sandbox.read("log.csv").ends_with(",town,,Málaga\n"));
}

#[test]
fn a_last_line_without_an_end_gets_one_if_it_moves() {
    let steps = "schema { t: time(\"unix\") }; reorder(lateness: 9s)";
    assert_eq!(clean(steps, "t,x\r\n2,b\r\n1,a").output.trim_end(), "t,x\r\n1,a\r\n2,b");
}

#[test]
fn json_keeps_its_layout_and_an_absent_key_is_a_gap() {
    let lines = [
        (r#"{ "at": {"x": 1.0}, "s": "é\n", "more": [1, 2] }"#, None),
        (r#"{"s":null,"at":{"x":null}}"#, Some(r#"{"s":"é\n","at":{"x":2}}"#)),
        (r#"{"at":{"x":3}}"#, Some(r#"{"at":{"x":3},"s":"é\n"}"#)),
    ];
    let input: String = lines.iter().map(|(line, _)| format!("{line}\n")).collect();
    let expected: String = lines.iter().map(|(line, changed)| format!("{}\n", changed.unwrap_or(line))).collect();
    let steps = ["clean", "-e", "fill interpolate; fill locf on s"];
    assert_eq!(Sandbox::with(&[]).piped(&steps, input.as_bytes()).ok(), expected);
}

#[test]
fn objects_that_differ_only_in_a_key_outside_the_sample_are_no_duplicates() {
    let sample: String = (0..1_000).map(|n| format!("{{\"x\":{n}}}\n")).collect();
    let input = sample + "{\"x\":-1,\"new\":1}\n{\"x\":-1,\"new\":2}\n";
    let twice = format!("{input}{{\"x\":-1,\"new\":2}}\n");
    assert!(Sandbox::with(&[]).piped(&["clean", "-e", "dedupe"], twice.as_bytes()).ok() == input);
}

#[test]
fn every_format_in_and_out_gets_the_same_repairs() {
    let sandbox = polluted();
    sandbox.write("copy.pol", super::EVERYTHING.lines().nth(1).unwrap());
    let convert = |from: &str, to: &str| sandbox.pol(&["run", "copy.pol", from, "-o", to]).ok();
    // Each format spells numbers in its own way, and this spelling is common to all.
    let values = |name: &str| {
        convert(name, "values.arrow");
        convert("values.arrow", "values.csv");
        sandbox.read("values.csv")
    };
    let cleaned = |from: &str, to: &str| {
        sandbox.pol(&words(&format!("clean all.pol {from} -o {to} --found found.csv --log log.csv"))).ok();
        let labels = |record: &str| record.split(',').take(6).collect::<Vec<_>>().join(",");
        (values(to), sandbox.read("found.csv"), sandbox.read("log.csv").lines().map(labels).collect::<Vec<_>>())
    };
    let expected = cleaned("dirty.csv", "out.csv");
    for format in ["jsonl", "parquet", "arrow", "arrows", "csv.gz", "jsonl.zst"] {
        let (from, to) = (format!("in.{format}"), format!("out.{format}"));
        convert("dirty.csv", &from);
        for (from, to) in [(&*from, &*to), (&*from, "out.csv"), ("dirty.csv", &*to)] {
            assert_eq!(cleaned(from, to), expected, "{from} to {to}");
        }
    }
}

#[test]
fn a_columnar_file_keeps_the_columns_that_no_step_reads() {
    let sandbox = Sandbox::with(&[("in.csv", "k,x\na,1\nb,\nc,3\n")]);
    for name in ["in.parquet", "in.arrow"] {
        sandbox.pol(&["run", "-e", "", "in.csv", "-o", name]).ok();
        for (steps, rows) in [("fill mean", "a,1\nb,2\nc,3\n"), ("fill drop on x", "a,1\nc,3\n")] {
            let out = name.replace("in", "out");
            sandbox.pol(&["clean", "-e", steps, name, "-o", &out]).ok();
            assert_eq!(sandbox.pol(&["run", "-e", "", &out, "--to", "csv"]).ok(), format!("k,x\n{rows}"));
        }
    }
}

#[test]
fn the_log_takes_the_format_of_its_name() {
    let sandbox = Sandbox::with(&[("in.csv", "k,x\na,1\nb,\n")]);
    for name in ["log.jsonl", "log.parquet", "log.csv.gz"] {
        sandbox.pol(&["clean", "-e", "fill locf", "in.csv", "--log", name]).ok();
        let log = sandbox.pol(&["run", "-e", "", name, "--to", "csv"]).ok();
        assert_eq!(log.replace('"', ""), "id,row,stream,rule,error,column,before,after\n2,2,,fill,locf,x,,1\n");
    }
}

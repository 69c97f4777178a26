//! Folders of Parquet and Arrow, whose files may differ in their types.

use arrow_array::RecordBatch;
use arrow_schema::DataType::{self, *};

use super::{column, joined, names, pollute};
use crate::io::columnar::{array, load, shown, store, table};
use crate::sandbox::Sandbox;

fn types(batch: &RecordBatch) -> Vec<(&str, &DataType)> {
    batch.schema_ref().fields().iter().map(|field| (field.name().as_str(), field.data_type())).collect()
}

fn lake(format: &str) -> Sandbox {
    let sandbox =
        Sandbox::with(&[(&format!("lake/day=2024-03-01/0.{format}"), ""), ("lake/day=2024-03-02/_SUCCESS", "")]);
    let first = table([("n", array(Int16, "1 2")), ("price", array(Decimal128(5, 2), "1.10 2.20"))]);
    let second = table([("tag", array(Utf8, "u ~")), ("N", array(Int64, "70000 4"))]);
    store(&sandbox, &format!("lake/day=2024-03-01/1.{format}"), &first, 1);
    store(&sandbox, &format!("lake/day=2024-03-02/1.{format}"), &second, 2);
    sandbox
}

#[test]
fn each_file_keeps_its_types() {
    for format in ["parquet", "arrow"] {
        let sandbox = lake(format);
        for rules in ["s: offset(1) on n when n != 1", "s: offset(1) on n when n != 1; drop when n < 0"] {
            assert_eq!(
                pollute(&sandbox, rules),
                "2,2,,s,offset,n,2,3\n3,3,,s,offset,n,70000,70001\n4,4,,s,offset,n,4,5\n"
            );
            assert_eq!(names(&sandbox, "out"), names(&sandbox, "lake"));
            let [first, second] = [1, 2].map(|day| load(&sandbox, &format!("out/day=2024-03-0{day}/1.{format}")));
            assert_eq!(types(&first), [("n", &Int16), ("price", &Decimal128(5, 2))]);
            assert_eq!(types(&second), [("tag", &Utf8), ("N", &Int64)]);
            assert_eq!(
                [shown(&first, "n"), shown(&first, "price"), shown(&second, "N")],
                ["1 3", "1.10 2.20", "70001 5"]
            );
        }
        sandbox.pol(&["run", "-e", "set(40000) on n", "lake", "-o", "out"]).fails(1, &["day=2024-03-01/1.", "Int16"]);
    }
}

#[test]
fn one_file_gets_types_that_hold_all() {
    let sandbox = lake("parquet");
    let rules = "offset(1d) on day when n == 4; delay(1d) when n == 1";
    sandbox.pol(&["run", "-q", "-e", rules, "lake", "-o", "all.parquet", "--clean", "clean.arrow"]).ok();
    let all = load(&sandbox, "all.parquet");
    assert_eq!(types(&all), [("n", &Int64), ("price", &Decimal128(5, 2)), ("tag", &Utf8), ("day", &Date32)]);
    assert_eq!(
        [shown(&all, "n"), shown(&all, "price"), shown(&all, "tag")],
        ["2 70000 4 1", "2.20 ~ ~ 1.10", "~ u ~ ~"]
    );
    assert_eq!(shown(&all, "day"), "2024-03-01 2024-03-02 2024-03-03 2024-03-01");
    assert_eq!(shown(&load(&sandbox, "clean.arrow"), "n"), "1 2 70000 4");
}

#[test]
fn numbers_that_have_become_strings_are_still_numbers_to_rules() {
    let sandbox = Sandbox::with(&[("lake/_SUCCESS", "")]);
    store(&sandbox, "lake/1.parquet", &table([("n", array(Int64, "1"))]), 1);
    store(&sandbox, "lake/2.parquet", &table([("n", array(Utf8, "1000"))]), 1);
    pollute(&sandbox, "offset(1) on n");
    assert_eq!(types(&load(&sandbox, "out/2.parquet")), [("n", &Utf8)]);
    assert_eq!(joined(&sandbox, "out"), "n\n2\n1001\n");
    sandbox.pol(&["run", "-q", "-e", "offset(1) on n", "lake", "-o", "all.parquet"]).ok();
    assert_eq!(shown(&load(&sandbox, "all.parquet"), "n"), "2 1001");
}

/// Polars writes a partition's column into the files too.
#[test]
fn a_partition_in_the_file_changes_in_both_places() {
    let sandbox = Sandbox::with(&[("lake/k=a/_SUCCESS", "")]);
    store(&sandbox, "lake/k=a/0.parquet", &table([("k", array(Utf8, "a a")), ("n", array(Int64, "1 2"))]), 2);
    pollute(&sandbox, "set(\"b\") on k when n == 1");
    assert_eq!(shown(&load(&sandbox, "out/k=b/0.from-1.parquet"), "k"), "b");
    assert_eq!(column(&joined(&sandbox, "out"), "n"), "2 1");
}

#[cfg(feature = "avro")]
#[test]
fn files_of_avro_may_differ_in_their_schemas() {
    let files =
        [("1.csv", "t,n,k\n2024-03-01,1,a\n2024-03-02,2,b\n"), ("2.csv", "n,t\n3.5,2024-03-03\n4.5,2024-03-04\n")];
    let sandbox = Sandbox::with(&[files[0], files[1], ("lake/_SUCCESS", "")]);
    sandbox.pol(&["run", "-q", "-e", "schema { n: int }", "1.csv", "-o", "lake/1.avro"]).ok();
    sandbox.pol(&["run", "-q", "-e", "", "2.csv", "-o", "lake/2.avro"]).ok();
    let stream = sandbox.pol(&["run", "-q", "-e", "drop when n == 2", "lake", "--to", "csv"]).ok();
    assert_eq!([column(&stream, "n"), column(&stream, "k")], ["1 3.5 4.5", "a  "]);
    pollute(&sandbox, "delay(2d) when n == 1; offset(1) on n when n > 1");
    assert_eq!(column(&joined(&sandbox, "out"), "n"), "3 1 4.5 5.5");
    let profile = sandbox.pol(&["profile", "lake"]).ok();
    assert!(profile.contains("`n` changes from long to double") && profile.contains("`k` goes"), "{profile}");
}

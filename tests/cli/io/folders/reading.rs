//! Which files are read, in which order, and with which columns.

use super::{LAKE, column, joined};
use crate::sandbox::Sandbox;

#[test]
fn files_are_one_stream_with_the_columns_of_all_and_then_the_partitions() {
    let stream = joined(&Sandbox::with(&LAKE), "lake");
    assert!(stream.starts_with("t,x,y,z,site\n2024-03-01T00:00,1.5,10,,a\n"), "{stream}");
    assert!(stream.ends_with("2024-03-02T01:00,8.5,,v,b\n"), "{stream}");
    assert_eq!(column(&stream, "x"), "1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5");
}

#[test]
fn numbers_in_names_sort_by_their_value() {
    let order = ["m=2/part-9.csv", "m=2/part-10.csv", "m=2/part-10.1.csv", "m=03/a.csv", "m=10/a.csv", "m=10/b/a.csv"];
    let sandbox = Sandbox::with(&[]);
    order
        .iter()
        .enumerate()
        .rev()
        .for_each(|(n, name)| sandbox.write(&format!("lake/{name}"), format!("n,k\n{n},a\n")));
    assert_eq!(column(&joined(&sandbox, "lake"), "n"), "0 1 2 3 4 5");
    let rules = "drop when m != 3";
    assert_eq!(
        sandbox.pol(&["run", "-q", "-e", rules, "lake", "--to", "jsonl"]).ok(),
        "{\"n\":3,\"k\":\"a\",\"m\":3}\n"
    );
}

#[test]
fn a_folder_gets_the_faults_of_its_files_put_together() {
    let (sandbox, mut whole) = (Sandbox::with(&[]), "n,x,day\n".to_owned());
    for day in 1..=30 {
        let rows = (0..50).map(|row| format!("{row},{:.*}", if day == 1 { 0 } else { 2 }, f64::from(row * day) / 7.0));
        sandbox.write(
            &format!("lake/day={day}/a.csv"),
            "n,x\n".to_owned() + &rows.clone().map(|row| row + "\n").collect::<String>(),
        );
        whole.extend(rows.map(|row| format!("{row},{day}\n")));
    }
    sandbox.write("whole.csv", whole);
    let rules = "missing on x when chance(10%); noise(col_std(x)) on x; freeze on x when chance(2%) for 9 rows";
    let log = |input, output| sandbox.pol(&["run", "-q", "-e", rules, input, "-o", output, "--log", "-"]).ok();
    assert_eq!(log("lake", "out"), log("whole.csv", "out.csv"));
    assert_eq!(joined(&sandbox, "out"), sandbox.read("out.csv"));
}

#[test]
fn values_of_partitions_are_unescaped_and_may_be_null() {
    let folders = ["k=a%2Fb%20c", "k=100%", "k=%C3%BC", "k=__HIVE_DEFAULT_PARTITION__", "k=NULL", "other"];
    let sandbox = Sandbox::with(&[]);
    folders.iter().for_each(|folder| sandbox.write(&format!("lake/{folder}/a.jsonl"), "{\"v\": 1}\n"));
    let lines =
        sandbox.pol(&["run", "-q", "-e", "schema { v: int, k: text }; set(0) on v when k is null", "lake"]).ok();
    let expected =
        ["1, \"k\": \"ü\"", "1, \"k\": \"100%\"", "1, \"k\": \"NULL\"", "0, \"k\": null", "1, \"k\": \"a/b c\"", "0"];
    assert_eq!(lines, expected.map(|rest| format!("{{\"v\": {rest}}}\n")).concat());
}

#[test]
fn what_writers_leave_beside_the_data_is_passed_over() {
    let sandbox = Sandbox::with(&[
        ("lake/.part-0.csv.crc", "crc"),
        ("lake/_temporary/0/part-9.csv", "x,k\n9,z\n"),
        ("lake/README.md", "# Data"),
        ("lake/notes.txt", "hello"),
        ("lake/part-0.csv", ""),
        ("lake/part-1.csv", "x,k\n"),
        ("lake/part-2.csv", "x,k\n1,a\n"),
        ("lake/part-00003", "x,k\n2,b\n"),
        ("lake/_id=7/a.csv", "x,k\n0,c\n"),
    ]);
    let outcome = sandbox.pol(&["run", "-q", "-e", "", "lake"]);
    assert_eq!(outcome.stderr.matches("lake/notes.txt is not named like the folder's data").count(), 1, "{outcome:?}");
    assert_eq!(outcome.ok(), "x,k,_id\n0,c,7\n1,a,\n2,b,\n");
}

#[test]
fn types_and_headers_are_judged_across_files() {
    let sandbox = Sandbox::with(&[
        ("lake/1.csv", "day,x\n03/04/2024,\n"),
        ("lake/2.csv", "day,x\n13/04/2024,2\n"),
        ("bare/1.csv", "a,1\nb,2\nc,3\n"),
        ("bare/2.csv", "d,\n"),
    ]);
    let rules = "offset(1d) on day; scale(2) on x";
    assert_eq!(sandbox.pol(&["run", "-q", "-e", rules, "lake"]).ok(), "day,x\n04/04/2024,\n14/04/2024,4\n");
    assert_eq!(joined(&sandbox, "bare"), "c1,c2\na,1\nb,2\nc,3\nd,\n");
}

#[test]
fn a_partition_is_not_among_all_columns_and_yields_the_event_time() {
    let sandbox = Sandbox::with(&[("lake/year=2024/day=2024-03-01/a.csv", "t,x\n2024-03-01T05:00,1\n")]);
    let rules = "scale(2) on all numeric when hour(@time) == 5 and day == 2024-03-01";
    assert_eq!(
        sandbox.pol(&["run", "-q", "-e", rules, "lake"]).ok(),
        "t,x,year,day\n2024-03-01T05:00,2,2024,2024-03-01\n"
    );
}

#[test]
fn keys_and_items_of_any_file_of_json_are_columns() {
    let first = "{\"v\":1,\"a\":[1]}\n".repeat(1_200);
    let sandbox = Sandbox::with(&[
        ("lake/1.jsonl", &first),
        ("lake/2.json", "[\n {\"w\": {\"n\": 5}, \"v\": 2, \"a\": [1, 2]}\n]\n"),
    ]);
    assert!(joined(&sandbox, "lake").starts_with("v,a,w.n\n1,[1],\n"));
    sandbox.pol(&["run", "-q", "-e", "when v == 2 { scale(3) on `w.n`, `a[*]` }", "lake", "-o", "out"]).ok();
    assert_eq!(sandbox.read("out/1.jsonl"), first);
    assert_eq!(sandbox.read("out/2.json"), "[\n {\"w\": {\"n\": 15}, \"v\": 2, \"a\": [3, 6]}\n]\n");
}

#[test]
fn a_folder_that_is_not_one_table_is_refused() {
    let refused = |files: &[(&str, &str)], parts: &[&str]| {
        let sandbox = Sandbox::with(&[&[("lake/a.csv", "x,k\n1,a\n")], files].concat());
        sandbox.pol(&["run", "-e", "scale(2) on x", "lake", "-o", "out"]).fails(1, parts);
        assert_eq!(sandbox.files(), ["lake"]);
    };
    refused(&[("lake/b.jsonl", "{}\n")], &["lake/a.csv is CSV, and lake/b.jsonl is JSON Lines", "--from"]);
    refused(&[("lake/b.csv", "p,q\n1,2\n")], &["lake/b.csv has no column in common with lake/a.csv"]);
    refused(&[("lake/b.csv.bz2", "BZh")], &["lake/b.csv.bz2", "only gzip and zstd"]);
    refused(&[("lake/_delta_log/0.json", "{}")], &["Delta Lake"]);
    refused(&[("lake/metadata/v1.metadata.json", "{}")], &["Iceberg"]);
    refused(&[("lake/p=1/p=2/b.csv", "x,k\n1,a\n")], &["two partitions named `p`"]);
    refused(&[("lake/b.csv", "x,k\n1,a\n1,a\n2\n1,a\n")], &["lake/b.csv:4", "it has 1 field"]);

    let sandbox = Sandbox::with(&[("lake/a.csv", "x,k\n1,a\n"), ("lake/schema.json", "{}"), ("none/_SUCCESS", "")]);
    assert_eq!(sandbox.pol(&["run", "-q", "-e", "", "lake", "--from", "csv"]).ok(), "x,k\n1,a\n");
    sandbox.pol(&["profile", "none"]).fails(1, &["none: the folder has no file of data"]);
    sandbox.pol(&["profile", "lake", "--follow"]).fails(2, &["lake is a folder"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_not_in_a_circle() {
    let sandbox = Sandbox::with(&[("lake/a.csv", "x,k\n1,a\n"), ("elsewhere/b.csv", "x,k\n2,b\n")]);
    std::os::unix::fs::symlink("../elsewhere", sandbox.path("lake/more")).unwrap();
    assert_eq!(joined(&sandbox, "lake"), "x,k\n1,a\n2,b\n");
    sandbox
        .pol(&["run", "-e", "", "lake", "-o", "elsewhere"])
        .fails(1, &["would replace elsewhere", "lake/more/b.csv"]);
    std::os::unix::fs::symlink("..", sandbox.path("lake/up")).unwrap();
    sandbox.pol(&["run", "-e", "", "lake"]).fails(1, &["is a link to a folder above it"]);
}

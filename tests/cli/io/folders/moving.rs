//! Rows that come late, are sorted, or change their partition.

use std::collections::HashMap;

use super::{LAKE, column, joined, names, pollute, tree};
use crate::sandbox::Sandbox;

#[test]
fn a_late_row_goes_on_to_the_next_file_but_stays_in_its_partition() {
    let sandbox = Sandbox::with(&LAKE);
    let log = pollute(&sandbox, "late: delay(1d) when x in [1.5, 3.5, 5.5]");
    assert_eq!(log, "1,2,,late,delay,,,86400\n3,4,,late,delay,,,86400\n5,6,,late,delay,,,86400\n");
    assert_eq!(column(&sandbox.read("out/site=a/1.csv"), "x"), "2.5");
    assert_eq!(column(&sandbox.read("out/site=a/2.csv"), "x"), "1.5 4.5 3.5");
    // The next file of its partition has other columns.
    assert_eq!(column(&sandbox.read("out/site=b/1.csv"), "x"), "6.5 5.5");
}

#[test]
fn a_row_with_another_value_goes_to_that_partition() {
    let sandbox = Sandbox::with(&LAKE);
    let rules = "a: set(\"a\") on site when x == 7.5; n: missing on site when x == 1.5
                 e: set(\"../ü=%\") on site when x == 2.5";
    assert_eq!(pollute(&sandbox, rules), "2,1,,e,set,site,a,../ü=%\n1,2,,n,missing,site,a,\n7,5,,a,set,site,b,a\n");
    let new = ["site=..%2Fü%3D%25/1.from-1.csv", "site=__HIVE_DEFAULT_PARTITION__/1.from-1.csv", "site=a/2.from-4.csv"];
    assert_eq!(names(&sandbox, "out").into_iter().filter(|name| name.contains("from")).collect::<Vec<_>>(), new);
    assert_eq!(sandbox.read("out/site=a/2.from-4.csv"), "z;x;t\r\nu;7.5;2024-03-02T00:00\r\n");
    assert_eq!(column(&joined(&sandbox, "out"), "site"), "../ü=%  a a a b b b");
    sandbox.pol(&["run", "-e", "omit on site", "lake", "-o", "out"]).fails(1, &["`site` is a partition"]);
}

#[test]
fn a_value_that_the_input_has_keeps_its_spelling() {
    let sandbox = Sandbox::with(&[("lake/m=01/a.csv", "x,k\n1,a\n"), ("lake/m=02/a.csv", "x,k\n2,b\n")]);
    pollute(&sandbox, "offset(1) on m");
    assert_eq!(names(&sandbox, "out"), ["m=01/a.csv", "m=02/a.csv", "m=02/a.from-1.csv", "m=3/a.from-2.csv"]);
}

#[test]
fn sorting_fills_the_files_of_a_partition_in_their_order() {
    let sandbox = Sandbox::with(&[
        ("lake/1.csv", "t,x\n2024-03-01T00:00,1\n2024-03-01T02:00,3\n"),
        ("lake/2.csv", "t,x\n2024-03-01T01:00,2\n2024-03-01T03:00,4\n2024-03-01T04:00,5\n"),
    ]);
    pollute(&sandbox, "order by time");
    assert_eq!([1, 2].map(|file| column(&sandbox.read(&format!("out/{file}.csv")), "x")), ["1 2", "3 4 5"]);
    sandbox.pol(&["clean", "-q", "-e", "reorder(3h)", "lake", "-o", "repaired"]).ok();
    assert_eq!(tree(&sandbox, "repaired"), tree(&sandbox, "out"));
}

/// Every record names the row at which the folder is read again, and every difference has a record.
#[test]
fn the_log_is_the_ground_truth_of_the_folder_as_it_is_read() {
    let sandbox = Sandbox::with(&[]);
    for (site, day) in ["a", "b", "c"].into_iter().flat_map(|site| (1..=4).map(move |day| (site, day))) {
        let row = |hour| match day {
            4 => format!("{}.5,2024-03-0{day}T{hour:02}:00:00\n", hour * day),
            _ => format!("2024-03-0{day}T{hour:02}:00:00,{}.5\n", hour * day),
        };
        let header = if day == 4 { "x,t\n" } else { "t,x\n" };
        sandbox.write(&format!("csv/site={site}/{day}.csv"), header.to_owned() + &(0..24).map(row).collect::<String>());
    }
    let base = "key site; scale(2) on x when chance(20%); drop when chance(5%); duplicate when chance(5%)";
    let moves = [
        "delay(30h) when chance(20%)",
        "relabel on site when chance(20%); delay(5h) when chance(10%)",
        "hold when chance(3%) for 30h",
    ];
    for format in ["csv", "jsonl", "parquet"] {
        sandbox.pol(&["run", "-q", "-e", "", "csv", "-o", &format!("in-{format}"), "--to", format]).ok();
        let (input, output) = (format!("in-{format}"), format!("out-{format}"));
        let clean = joined(&sandbox, &input);
        for moves in moves {
            let rules = format!("{base}; {moves}");
            let run = |threads| {
                let log = sandbox.pol(&[
                    "run",
                    "-q",
                    "-e",
                    &rules,
                    &input,
                    "-o",
                    &output,
                    "--ids",
                    "--log",
                    "-",
                    "--threads",
                    threads,
                ]);
                (log.ok(), tree(&sandbox, &output))
            };
            let (log, files) = run("1");
            assert!(run("3") == (log.clone(), files), "{format}: {rules}");
            let dirty = joined(&sandbox, &output);
            let ids: Vec<usize> = column(&dirty, "_id").split(' ').map(|id| id.parse().unwrap()).collect();
            let mut changed = HashMap::new();
            for record in
                log.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()).filter(|it| !it[1].is_empty())
            {
                let row = record[1].parse::<usize>().unwrap() - 1;
                assert_eq!(ids[row].to_string(), record[0], "{format}: {rules}");
                changed.insert((row, record[5]), record[7]);
            }
            assert_eq!(ids.len(), 288 + log.matches(",duplicate,,").count() - log.matches(",drop,,").count());
            for name in ["x", "site"] {
                let (clean, dirty) = (column(&clean, name), column(&dirty, name));
                let clean: Vec<_> = clean.split(' ').collect();
                for (row, cell) in dirty.split(' ').enumerate() {
                    let expected = changed.get(&(row, name)).unwrap_or(&clean[ids[row] - 1]);
                    assert_eq!(
                        cell.trim_end_matches(".0"),
                        expected.trim_end_matches(".0"),
                        "{format}: {rules}, row {row}"
                    );
                }
            }
        }
    }
}

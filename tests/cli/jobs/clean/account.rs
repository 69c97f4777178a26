//! The log, the findings and the summary tell all that was done, however the work is divided.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Cleaned, EVERYTHING, clean, polluted, series, words};
use crate::sandbox::Sandbox;

const OUTPUTS: &str = "--log log.csv --found found.csv --summary summary.json";

fn cleaned(sandbox: &Sandbox, inputs: &str) -> Cleaned {
    Cleaned::of(sandbox.pol(&words(&format!("clean all.pol {inputs} {OUTPUTS}"))), sandbox)
}

fn cells(line: &str) -> Vec<&str> {
    line.split(',').collect()
}

/// The output, from nothing but the input and the log.
fn replayed(input: &str, log: &[String]) -> String {
    let (header, rows) = input.split_once('\n').unwrap();
    let mut rows: BTreeMap<usize, _> = (1..).zip(rows.lines().map(cells)).collect();
    let mut moved = BTreeMap::new();
    for record in log {
        let [id, row, _, _, error, column, before, after] = cells(record).try_into().unwrap();
        let id = id.parse().unwrap();
        match error {
            "drop" => assert!(rows.remove(&id).is_some() && row.is_empty(), "{record}"),
            "move" => _ = moved.insert(row.parse::<usize>().unwrap(), id),
            _ => {
                let cell = &mut rows.get_mut(&id).unwrap()[cells(header).iter().position(|it| *it == column).unwrap()];
                assert!(std::mem::replace(cell, after) == before && before != after, "{record}");
            }
        }
    }
    let mut order: Vec<_> = rows.keys().copied().filter(|id| !moved.values().any(|other| other == id)).collect();
    moved.iter().for_each(|(row, &id)| order.insert(row - 1, id));
    for record in log.iter().map(|record| cells(record)).filter(|record| record[4] != "drop") {
        assert_eq!(order[record[1].parse::<usize>().unwrap() - 1].to_string(), record[0], "{record:?}");
    }
    order.iter().fold(format!("{header}\n"), |table, id| table + &rows[id].join(",") + "\n")
}

#[test]
fn the_input_and_the_log_give_the_output() {
    let sandbox = polluted();
    let Cleaned { output, log, summary, .. } = cleaned(&sandbox, "dirty.csv");
    assert_eq!(replayed(&sandbox.read("dirty.csv"), &log), output);
    assert_eq!(sandbox.read("log.csv").lines().next(), sandbox.read("truth.csv").lines().next());

    let count = |step: &Value, what: &str| step[what].as_u64().unwrap() as usize;
    let steps = summary["steps"].as_array().unwrap();
    for step in steps {
        let records = log.iter().filter(|record| cells(record)[3] == step["name"]).count();
        assert!(
            records > 0 && records == count(step, "changed") + count(step, "dropped") + count(step, "moved"),
            "{step}"
        );
    }
    let dropped: usize = steps.iter().map(|step| count(step, "dropped")).sum();
    assert_eq!(count(&summary, "rows_out"), output.lines().count() - 1);
    assert_eq!(count(&summary, "rows_in"), count(&summary, "rows_out") + dropped);
    let dropping: BTreeSet<_> = log.iter().map(|it| cells(it)).filter(|it| it[4] == "drop").map(|it| it[3]).collect();
    assert_eq!(Vec::from_iter(dropping), ["dedupe", "odd", "require"]);
}

#[test]
fn neither_threads_nor_engines_nor_chunk_borders_change_a_byte() {
    let sandbox = polluted();
    let (dirty, expected) = (sandbox.read("dirty.csv"), cleaned(&sandbox, "dirty.csv --threads 1"));
    let lines: Vec<_> = dirty.split_inclusive('\n').collect();
    // A chunk ends with its file.
    for (size, flags) in [(1, "--threads 4"), (7, "--threads 1"), (50, "--threads 3 --engine interp")] {
        let part = |(number, rows): (usize, &[&str])| {
            sandbox.write(&format!("{number}.csv"), lines[0].to_owned() + &rows.concat());
            format!("{number}.csv ")
        };
        let parts: String = lines[1..].chunks(size).enumerate().map(part).collect();
        assert_eq!(cleaned(&sandbox, &(parts + flags)), expected, "{size}");
    }
    let piped = sandbox.piped(&words(&format!("clean all.pol {OUTPUTS}")), dirty.as_bytes());
    assert_eq!(Cleaned::of(piped, &sandbox), expected);
}

#[test]
fn a_long_input_is_accounted_for_on_any_count_of_threads() {
    let row = |n: u64| format!("{},k{},{},{}\n", n / 3 * 60, n % 3, n * n % 97, "padding ".repeat(8).trim());
    let input = (0..9_000).map(row).fold("t,k,x,note\n".to_owned(), |table, row| table + &row);
    let scenario = "schema { t: time(\"unix\"), k: text, x: float }; key k
        missing on x when chance(20%); delay(5min) when chance(5%); duplicate when chance(2%)
        prepare p { dedupe; reorder(lateness: 10min); detect iqr(factor: 0.3) repair drop; fill interpolate }";
    let sandbox = Sandbox::with(&[("in.csv", &input), ("all.pol", scenario)]);
    sandbox.pol(&words("run all.pol in.csv -o dirty.csv")).ok();
    let one = cleaned(&sandbox, "dirty.csv --threads 1");
    assert!(one.log.len() > 2_000 && one == cleaned(&sandbox, "dirty.csv --threads 4"));
    assert!(replayed(&sandbox.read("dirty.csv"), &one.log) == one.output);
}

#[test]
fn only_the_seed_changes_what_a_random_detector_finds() {
    let sandbox = polluted();
    let found = |flags: &str| cleaned(&sandbox, &format!("dirty.csv {flags}")).found;
    let other = found("--seed 9");
    assert_ne!(found(""), other);
    sandbox.write("all.pol", format!("seed 9{EVERYTHING}"));
    assert_eq!(found(""), other);
}

#[test]
fn the_findings_count_rows_as_the_log_of_the_pollution_does() {
    let scenario = "offset(1000) on x when @id in [4, 9]; drop when @id == 1; duplicate when @id == 2
        prepare p { dedupe; detect iqr repair drop }";
    let sandbox = Sandbox::with(&[("in.csv", &series("1 2 3 4 5 6 7 8 9 10 11 12")), ("all.pol", scenario)]);
    sandbox.pol(&words("run all.pol in.csv -o dirty.csv --log truth.csv")).ok();
    assert_eq!(cleaned(&sandbox, "dirty.csv").found, ["2,", "4,x", "9,x"]);
    let score = sandbox.pol(&words("score --log truth.csv --found found.csv --format json")).ok();
    let score: Value = serde_json::from_str(&score).unwrap();
    assert_eq!([&score["rows"]["f1"], &score["cells"]["f1"]], [1.0, 1.0], "{score}");
}

#[test]
fn a_cell_that_two_steps_flag_is_found_once() {
    assert_eq!(clean("detect iqr; detect hampel; require x < 50", &series("1 2 3 99 5 4")).found, ["4,", "4,x"]);
}

#[test]
fn a_drop_replaces_the_other_records_of_its_row() {
    assert_eq!(clean("fill set(99); require x < 9", &series("1 _")).log, ["2,,,require,drop,,,"]);
}

#[test]
fn the_log_has_the_declared_id_and_the_findings_the_position() {
    let cleaned = clean("id k; require x < 9; fill locf", &series("p:1 q:10 r:_"));
    assert_eq!(cleaned.log, ["q,,,require,drop,,,", "r,2,,fill,locf,x,,1"]);
    assert_eq!(cleaned.found, ["2,"]);
}

//! Work that is divided as [`Division`] allows gives the values that one machine gives.

use std::path::Path;

use super::generate::{COLUMNS, Case};
use super::{attempt, job_on, rows};
use crate::compiler::check::Environment;
use crate::compiler::plan::Division;
use crate::compiler::planner;
use crate::compiler::scenario::Parsed;
use crate::engine::Executor;
use crate::pipeline::{Job, OnBadRow};

/// The log's records without their `row`, sorted, if the rows are dealt to two workers.
fn records(scenario: &str, input: &[Vec<String>], goes_left: impl Fn(&[String]) -> bool) -> Option<Vec<Vec<String>>> {
    let mut records = Vec::new();
    for side in [true, false] {
        let mut share = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        share.write_record(COLUMNS.map(|(name, _)| name)).unwrap();
        input.iter().filter(|row| goes_left(row) == side).for_each(|row| share.write_record(row).unwrap());
        let job = job_on("in.csv", &String::from_utf8(share.into_inner().unwrap()).unwrap());
        let job = Job { executor: Executor::Interp, threads: 1, on_bad_row: OnBadRow::Skip, ..job };
        records.extend(rows(&attempt(scenario, &job).ok()?.log));
    }
    for record in &mut records {
        record[1].clear();
        // Each share has a sample of its own, which decides on the zeros at a number's end.
        for cell in &mut record[6..] {
            *cell = cell.parse::<f64>().map_or(cell.clone(), |number| number.to_string());
        }
    }
    records.sort();
    Some(records)
}

#[test]
fn generated_scenarios_divide_as_they_are_said_to() {
    let (mut by_tuple, mut by_key, mut rightly_refused) = (0, 0, 0);
    for seed in 0..200 {
        let Case { mut scenario, input, .. } = Case::new(seed);
        if !scenario.contains("\nid n\n") {
            scenario += "\nid n";
        }
        let (program, _) = Parsed::new(Path::new("test.pol"), &scenario).check(Environment::default()).unwrap();

        let Some(whole) = records(&scenario, &input.rows, |_| true) else { continue };
        let split_by_key = || records(&scenario, &input.rows, |row| row[2] == "north");
        match Division::of(&program, &planner::needs(&program)) {
            Division::ByTuple => {
                let dealt = records(&scenario, &input.rows, |row| row[0].ends_with(['1', '4', '7']));
                assert!(dealt == Some(whole), "case {seed}:\n{scenario}");
                by_tuple += 1;
            }
            Division::ByKey => {
                assert!(split_by_key() == Some(whole), "case {seed}:\n{scenario}");
                by_key += 1;
            }
            Division::Whole(_) => rightly_refused += usize::from(rightly_refused < 5 && split_by_key() != Some(whole)),
        }
    }
    assert!(by_tuple >= 5 && by_key >= 5 && rightly_refused == 5, "{by_tuple}, {by_key}, {rightly_refused}");
}

#[test]
fn the_position_of_a_row_keeps_the_input_whole() {
    let division = |rule: &str| {
        let scenario = Parsed::new(Path::new("test.pol"), &format!("key k; id n; {rule}"));
        let (program, _) = scenario.check(Environment::default()).unwrap();
        Division::of(&program, &planner::needs(&program))
    };
    assert_eq!(division("drop when @id == 3"), Division::ByTuple);
    let reason = "a tuple's place in the whole input is read by `drop`".to_owned();
    assert_eq!(division("drop when @row == 3"), Division::Whole(vec![reason]));
}

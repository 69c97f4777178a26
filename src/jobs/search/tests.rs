use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::jobs::faults::Filter;
use crate::jobs::faults::tests::{Function, ONE_BY_ONE, Rows, input, parsed, readings, rows_of};

const TEMP: usize = 2;
const LOAD: usize = 3;

struct Search {
    text: String,
    faults: &'static str,
    goal: Goal,
    runs: usize,
    settings: Settings,
}

fn search(faults: &'static str) -> Search {
    Search { text: readings(240), faults, goal: Goal::Fail, runs: 300, settings: ONE_BY_ONE }
}

impl Search {
    fn report(&self, job: impl Fn(&Rows) -> Option<String> + Sync) -> Result<Report, Failure> {
        let (input, scenario, filter) = (&input("in.csv", &self.text), &parsed(self.faults), &Filter::default());
        let faults = if self.faults.is_empty() {
            Faults::Catalogue { declared: scenario, filter }
        } else {
            Faults::Own(scenario)
        };
        let program = Function::new(&[&self.text], |tables: &[Rows]| job(&tables[0]));
        let report =
            run(&Request { input, faults, goal: self.goal, runs: self.runs, settings: self.settings }, &program, &())?;
        assert!(report.calls == program.calls.into_inner() && report.calls <= self.runs);
        if let Some(finding) = &report.finding {
            let again = pollute::in_memory(&parsed(&finding.scenario), &Job::on(vec![input.clone()])).unwrap();
            assert!(again.data == finding.bytes, "another file comes of\n{}", finding.scenario);
        }
        Ok(report)
    }

    #[track_caller]
    fn finding(&self, breaks: impl Fn(&Rows) -> bool + Sync) -> Finding {
        let report = self.report(|rows| (!breaks(rows)).then(String::new)).unwrap();
        let finding = report.finding.expect("nothing was found");
        assert!(breaks(&rows_of(&finding.bytes)) && finding.is_shrunk, "{}", finding.scenario);
        finding
    }
}

fn number(row: &[String], column: usize) -> Option<f64> {
    row.get(column)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether some sensor has so many rows on end that meet a condition.
fn has_run(rows: &Rows, length: usize, condition: impl Fn(&[&Vec<String>]) -> bool) -> bool {
    let of = |sensor: &str| rows.iter().filter(|row| row.len() == 5 && row[1] == sensor).collect::<Vec<_>>();
    ["north", "south"].iter().any(|sensor| of(sensor).windows(length).any(&condition))
}

fn has_nulls(rows: &Rows, length: usize) -> bool {
    has_run(rows, length, |run| run.iter().all(|row| row[TEMP].is_empty()))
}

#[track_caller]
fn assert_fewest(fewest: u64, breaks: impl Fn(&Rows) -> bool + Sync) -> String {
    let finding = search("").finding(breaks);
    assert_eq!(finding.changes, fewest, "{}", finding.scenario);
    finding.sentence
}

#[test]
fn one_cell_is_found_and_told() {
    let sentence = assert_fewest(1, |rows| rows.iter().any(|row| number(row, LOAD) == Some(0.0)));
    assert!(sentence.starts_with("fails when `load` is 0 in row "), "{sentence}");
    assert_fewest(1, |rows| rows.iter().any(|row| row.last().is_some_and(|wind| !wind.is_ascii())));
    assert_fewest(1, |rows| rows.iter().any(|row| number(row, TEMP).is_some_and(|temp| temp.powi(2).is_infinite())));
    assert_fewest(1, |rows| rows.iter().any(|row| row[0].ends_with("+02:00")));
}

#[test]
fn so_is_one_that_matters_only_in_some_rows() {
    let is_null = |row: Option<&Vec<String>>| row.is_some_and(|row| row.get(TEMP).is_some_and(String::is_empty));
    assert_eq!(assert_fewest(1, |rows| is_null(rows.first())), "fails when `temp` is null in row 1");
    assert_eq!(assert_fewest(1, |rows| is_null(rows.last())), "fails when `temp` is null in row 240");
    assert_fewest(1, |rows| rows.iter().any(|row| row[0].ends_with("T00:00:00") && number(row, LOAD) == Some(0.0)));
}

#[test]
fn runs_shrink_to_their_length() {
    assert_fewest(5, |rows| has_nulls(rows, 5));
    assert_fewest(30, |rows| has_nulls(rows, 30));
    let is_stuck =
        |run: &[&Vec<String>]| run.iter().all(|row| number(row, TEMP).is_some() && row[TEMP] == run[0][TEMP]);
    assert!(search("").finding(|rows| has_run(rows, 8, is_stuck)).changes <= 8);
}

#[test]
fn two_faults_that_must_meet_are_found() {
    assert_fewest(2, |rows| has_run(rows, 2, |pair| pair[0][TEMP].is_empty() && number(pair[1], LOAD) == Some(0.0)));
}

#[test]
fn a_bug_that_needs_every_row_is_told_so() {
    assert_eq!(assert_fewest(240, Vec::is_empty), "fails when all rows are lost");
}

#[test]
fn a_sound_program_takes_all_runs_and_no_more() {
    let report = Search { runs: 40, ..search("") }.report(|_| Some(String::new())).unwrap();
    assert!(report.finding.is_none() && report.calls == 40);
}

#[test]
fn a_finding_says_when_shrinking_was_cut_short() {
    let report = Search { runs: 6, ..search("") }.report(|rows| (!has_nulls(rows, 1)).then(String::new)).unwrap();
    assert!(!report.finding.unwrap().is_shrunk);
}

#[test]
fn a_seed_gives_one_finding_however_many_run_at_a_time() {
    let scenario = |jobs, seed| {
        let settings = Settings { jobs, seed: Some(seed), timeout: None };
        Search { settings, ..search("") }.finding(|rows| has_nulls(rows, 3)).scenario
    };
    assert_eq!(scenario(1, 5), scenario(4, 5));
    assert_ne!(scenario(1, 5), scenario(1, 6));
}

#[test]
fn an_episode_is_cut_to_the_rows_that_matter() {
    let outages = "key sensor\nmissing on temp when chance(1%) for 9 rows\nnoise(1) on load when chance(5%)";
    assert_eq!(search(outages).finding(|rows| has_nulls(rows, 4)).changes, 4);
    // The value that breaks it comes only late in an episode.
    let drifts = "key sensor\ndrift(10, per: 1h) on load when chance(1%) for 20h";
    let finding = search(drifts).finding(|rows| rows.iter().any(|row| number(row, LOAD) > Some(200.0)));
    assert!(finding.changes == 1 && finding.rules.starts_with("set("), "{}", finding.scenario);
    let held = search("key sensor\nhold when chance(1%) for 8h").finding(|rows| {
        rows.iter().enumerate().any(|(at, row)| rows[..at].iter().filter(|above| above[0] > row[0]).count() >= 3)
    });
    assert_eq!(held.changes, 3, "{}", held.scenario);
}

#[test]
fn changes_that_the_scenario_ties_together_stay_so() {
    let has_large = |rows: &Rows| rows.iter().any(|row| number(row, LOAD) > Some(1000.0));
    for faults in [
        "when chance(2%) { scale(1000) on load; set(\"kilo\") on wind }",
        "big: scale(1000) on load when chance(2%)\nset(\"kilo\") on wind when fired(big)",
        "let $hit = chance(2%)\nscale(1000) on load when $hit\nset(\"kilo\") on wind when $hit",
    ] {
        assert_eq!(search(faults).finding(has_large).changes, 2, "{faults}");
    }
    assert_eq!(
        search("scale(1000) on each load, temp when chance(90%)\nupper on sensor").finding(has_large).changes,
        1
    );
    assert_eq!(search("noise(1000) on load, temp").finding(has_large).changes, 1);
}

#[test]
fn streams_ids_libraries_and_cut_lines_shrink_too() {
    let repeats = |rows: &Rows| rows.iter().map(|row| &row[..2]).collect::<HashSet<_>>().len() < rows.len();
    let split = "split {\nstream a {}\nstream b when chance(20%) { noise(1) on temp }\n}";
    assert_eq!(rows_of(&search(split).finding(repeats).bytes).len(), 241);
    let redelivered = "import \"std/network\"\nkey sensor\nid time\nredelivery(rate: 90%, after: 1h)";
    assert_eq!(search(redelivered).finding(repeats).changes, 1);
    let is_cut_in_temp = |rows: &Rows| rows.iter().any(|row| row.len() == 3 && row[2].ends_with('.'));
    assert_eq!(search("broken: cut_line when chance(30%)").finding(is_cut_in_temp).changes, 1);
}

#[test]
fn a_scenario_without_chance_is_tried_once() {
    let report = search("round on temp").report(|_| Some(String::new())).unwrap();
    assert_eq!((report.calls, report.copies), (3, 1));
    let idle = search("drop when temp > 99").report(|_| Some(String::new())).err().unwrap();
    assert!(idle.render(false).contains("change nothing"));
}

#[test]
fn a_score_is_pushed_over_its_bound_though_other_faults_crash() {
    let mean = |rows: &Rows| {
        let sum = rows.iter().map(|row| number(row, LOAD).filter(|load| *load <= 100.0)).sum::<Option<f64>>()?;
        Some(format!("loaded\nmean f1: {}\n", sum / 240.0))
    };
    let clean = rows_of(readings(240).as_bytes()).iter().filter_map(|row| number(row, LOAD)).sum::<f64>() / 240.0;
    let report = Search { goal: Goal::Below(clean - 1.0), ..search("") }.report(mean).unwrap();
    let finding = report.finding.unwrap();
    assert!(finding.sentence.starts_with("gives ") && finding.changes <= 5, "{}", finding.scenario);
    assert!(report.warnings[0].contains("gave no number"));
}

#[test]
fn a_program_that_leaves_nothing_to_look_for_is_refused() {
    let refusal = |goal, job: &(dyn Fn(&Rows) -> Option<String> + Sync)| {
        Search { goal, ..search("") }.report(job).err().unwrap().render(false)
    };
    let calls = AtomicUsize::new(0);
    assert!(refusal(Goal::Fail, &|_| None).contains("fails on the clean input"));
    assert!(refusal(Goal::Differ, &|_| Some(String::new())).contains("prints nothing"));
    assert!(refusal(Goal::Differ, &|_| Some(calls.fetch_add(1, Relaxed).to_string())).contains("different results"));
    assert!(refusal(Goal::Below(0.5), &|_| Some("0.9 of 300".into())).contains("one number"));
    assert!(refusal(Goal::Below(0.5), &|_| Some("0.4".into())).contains("already"));
}

#[test]
fn a_failure_by_chance_is_no_finding() {
    let calls = AtomicUsize::new(0);
    let report = Search { runs: 20, ..search("") }.report(|_| (calls.fetch_add(1, Relaxed) != 4).then(String::new));
    let Report { finding, warnings, .. } = report.unwrap();
    assert!(finding.is_none() && warnings[0].contains("not again"));
}

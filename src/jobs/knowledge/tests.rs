use super::*;
use crate::compiler::program::recipe::Goal;

/// Synthetic records in the first layout. This file never changes.
const VERSION_1: &str = include_str!("version-1.jsonl");

fn old() -> Record {
    read("old", VERSION_1).unwrap().remove(0)
}

fn mixed() -> Record {
    Record { version: VERSION, ..old() }
}

fn fill(method: &str) -> Vec<Action> {
    vec![Action::Fill { fill: method.to_owned() }]
}

fn ask<'a>(records: &'a [Record], situation: Situation) -> Vec<Candidate<'a>> {
    let has_gaps = situation.completeness < 1.0;
    rank(records, &Question { situation, goal: Goal::Predict, model: "forest", has_gaps, has_spikes: true })
}

#[test]
fn the_first_layout_is_read_whole() {
    let records = read("old", VERSION_1).unwrap();
    assert_eq!(write(&records), VERSION_1);
    assert_eq!((records[0].model_name(), records[1].goal, records[1].window), ("forest", Goal::Classify, None));
    assert_eq!(read("old", &format!("\u{feff}\n{}", VERSION_1.replace('\n', "\r\n"))).unwrap(), records);
}

#[test]
fn only_records_of_the_default_method_are_comparable() {
    let outcomes = vec![Outcome { gain_std: Some(0.25), ..mixed().outcomes.remove(1) }];
    let current = Record { version: VERSION, naive: Some(0.0), outcomes, ..mixed() };
    let records = [old(), Record { lookahead: true, ..current.clone() }, current];
    assert_eq!(read("mine", &write(&records)).unwrap(), records);
    assert_eq!(records.each_ref().map(Record::is_comparable), [false, false, true]);
    assert_eq!(records.each_ref().map(|record| record.noise(&record.outcomes[0])), [None, Some(25.0), Some(25.0)]);
}

#[test]
fn a_flawed_record_is_refused_by_line_and_cause() {
    for (old, new, cause) in [
        ("\"version\":1", "\"version\":3", "version 3"),
        ("\"full_score\":0.72", "\"full_score\":0.72,\"gain_std\":-1", "below 0"),
        ("\"version\":1,", "", "no `version`"),
        ("{\"version\"", "version", "not JSON"),
        ("\"clean\":0.8,", "", "missing field `clean`"),
        ("0.99", "1.5", "from 0 to 1"),
        ("[1008,144]", "[10,0]", "slide"),
        ("\"locf\"", "\"locf }\\n drop\"", "is no step"),
        ("lof(neighbors: 20)", "lof() on x repair set(1)", "is no step"),
    ] {
        let fault = read("mine.jsonl", &format!("\n{}", VERSION_1.replacen(old, new, 1))).unwrap_err();
        assert!(fault.message.starts_with("mine.jsonl:2: ") && fault.message.contains(cause), "{fault}");
    }
}

#[test]
fn dropping_earns_nothing_and_steps_that_do_not_carry_over_are_left_out() {
    let records = [mixed()];
    let ranked = ask(&records, records[0].situation);
    assert_eq!(ranked.iter().map(|candidate| candidate.gain.points.round()).collect::<Vec<_>>(), [4.0, 2.0]);
    assert_eq!(ranked[0].steps, fill("interpolate"));
}

#[test]
fn only_near_records_of_the_same_model_count() {
    let record = |continuity, model: &str, best: &str| {
        let outcomes = vec![Outcome { steps: fill(best), score: 0.8, predicted: 1.0, full_score: 0.8, gain_std: None }];
        Record { situation: Situation { continuity, ..mixed().situation }, model: model.into(), outcomes, ..mixed() }
    };
    let records = [record(0.9, "forest", "locf"), record(0.0, "forest", "mean"), record(0.8, "knn", "backfill")];
    for (continuity, best) in [(0.8, "locf"), (0.1, "mean")] {
        let ranked = ask(&records, Situation { continuity, ..mixed().situation });
        assert_eq!(ranked.iter().map(|candidate| candidate.steps).collect::<Vec<_>>(), [fill(best)]);
    }
}

#[test]
fn no_fill_is_suggested_where_nothing_is_null() {
    let records = [mixed()];
    assert!(ask(&records, Situation { completeness: 1.0, ..mixed().situation }).is_empty());
}

#[test]
fn a_nearer_record_weighs_more() {
    let record = |continuity, full_score| {
        let outcomes = vec![Outcome { steps: fill("locf"), score: 0.0, predicted: 1.0, full_score, gain_std: None }];
        Record { situation: Situation { continuity, ..mixed().situation }, outcomes, ..mixed() }
    };
    // Distances of 0.5 and 0 give weights of 0.8 and 1, for gains of 0 and 9.
    let records = [record(0.675, 0.7), record(0.8, 0.79)];
    let ranked = ask(&records, mixed().situation);
    assert!((ranked[0].gain.points - 5.0).abs() < 1e-9, "{:?}", ranked[0].gain);
    assert_eq!(ranked[0].evidence[0].record, &records[1]);
}

#[test]
fn the_shipped_records_cover_both_models_and_goals() {
    let records = shipped();
    for model in ["forest", "knn"] {
        for goal in [Goal::Predict, Goal::Classify] {
            assert!(records.iter().any(|record| record.model_name() == model && record.goal == goal));
        }
    }
}

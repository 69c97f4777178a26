//! The `--state` folders in `tests/stored/`, which a release wrote on a real broker.

use serde_json::Value;

use super::{Cluster, plain};
use crate::stored::{copy_folder, read};

/// The runs were paused after this many readings.
const PAUSE: u64 = 60;

fn paused(name: &str, partitions: i32) -> Cluster {
    let cluster = Cluster::new(partitions);
    (0..partitions).for_each(|partition| cluster.send(partition, read("readings.jsonl").lines().map(plain)));
    copy_folder(&format!("kafka/{name}/paused"), &cluster.sandbox.path(""));
    cluster
}

#[test]
fn state_under_a_schema_goes_on_with_the_bytes_of_the_release() {
    for engine in ["jit", "interp"] {
        let cluster = paused("declared", 2);
        let flags = format!("/in -o /out --log /log --state state --until-end --engine {engine}");
        cluster.pol(&read("declared.pol"), &flags).ok();
        for (topic, partition) in [("out", 0), ("out", 1), ("log", 0), ("log", 1)] {
            let messages = cluster.read(topic, partition);
            let lines = messages.iter().map(|it| format!("{} {}\n", it.number(), it.value.as_ref().unwrap()));
            assert_eq!(lines.collect::<String>(), read(&format!("kafka/declared/{topic}-{partition}.txt")));
        }
    }
}

#[test]
fn state_without_a_schema_goes_on_with_the_values_of_the_release() {
    let cluster = paused("inferred", 1);
    let written_before = cluster.sandbox.read("out.jsonl").lines().count();
    cluster.pol(&read("inferred.pol"), "/in -o out.jsonl --state state --until-end").ok();

    let (ours, theirs) = (cluster.sandbox.read("out.jsonl"), read("kafka/inferred/out.jsonl"));
    assert_eq!(ours.lines().count(), theirs.lines().count());
    assert!(written_before < PAUSE as usize - 5, "too few tuples wait");
    for (ours, theirs) in ours.lines().zip(theirs.lines()) {
        let [mut row, mut expected] = [ours, theirs].map(|line| serde_json::from_str::<Value>(line).unwrap());
        if expected["c"].as_u64().unwrap() < PAUSE {
            assert_eq!(ours, theirs);
        }
        // The release kept every digit of a draw, and these columns have one decimal.
        for drawn in ["a", "b"] {
            let [value, unrounded] = [&mut row, &mut expected].map(|row| row[drawn].take().as_f64().unwrap());
            assert!((value - unrounded).abs() <= 0.05, "{ours} for {theirs}");
        }
        assert_eq!(row, expected);
    }
}

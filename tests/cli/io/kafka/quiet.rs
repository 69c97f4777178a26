//! The wall clock on a topic that has no more for now.

use std::collections::BTreeMap;

use super::state::Running;
use super::{Cluster, Message, plain, wait_until};

const SCHEMA: &str = "schema { t: time(\"unix\"), x: float }";

fn reading(key: &str, second: i64, x: &str) -> Message {
    Message { key: Some(key.to_owned()), ..plain(&format!("{{\"t\":{second},\"x\":{x}}}")) }
}

fn arguments(cluster: &Cluster, command: &str, text: &str, flags: &str) -> Vec<String> {
    let mut arguments = cluster.arguments(&format!("{SCHEMA}; {text}"), flags);
    arguments[0] = command.to_owned();
    arguments
}

fn written(cluster: &Cluster, partition: i32) -> usize {
    cluster.read("out", partition).len()
}

#[test]
fn a_backlog_is_exact_and_its_last_delayed_tuples_leave_by_the_clock() {
    let [live, at_once] = [(); 2].map(|()| Cluster::new(2));
    for cluster in [&live, &at_once] {
        (0..2).for_each(|partition| cluster.send(partition, (0..3000).map(|n| reading("a", n / 3, &n.to_string()))));
    }
    let rules = "delay(uniform(0s, 1s)) when chance(50%) or x > 2990";
    let _running = Running::of(&live, &arguments(&live, "run", rules, "/in -o /out"));
    at_once.pol(&format!("{SCHEMA}; {rules}"), "/in -o /out --until-end").ok();
    for partition in 0..2 {
        wait_until(|| written(&live, partition) == 3000);
        assert_eq!(live.values("out", partition), at_once.values("out", partition));
    }
}

#[test]
fn one_silent_device_holds_back_no_other() {
    let cluster = Cluster::new(1);
    cluster.send(0, [reading("silent", 0, "1"), reading("silent", 1, "null")]);
    cluster.send(0, (2..5002).map(|second| reading("busy", second, "2")));
    let flags = "/in -o /out --idle 200ms --kafka group.id=group";
    let _running = Running::of(&cluster, &arguments(&cluster, "clean", "fill interpolate on x", flags));
    wait_until(|| cluster.committed() == rdkafka::Offset::Offset(5002));
    assert_eq!(cluster.values("out", 0), cluster.values("in", 0));
}

/// The next run finds a further message, which would have overtaken the tuple or filled the gap.
#[test]
fn what_the_clock_let_out_before_a_crash_is_repeated_as_it_was() {
    for (command, text) in [("run", "delay(100ms) when x is null"), ("clean", "fill interpolate on x")] {
        let cluster = Cluster::new(1);
        cluster.send(0, [reading("a", 0, "1"), reading("a", 1, "null")]);
        let flags = "/in -o /out --state state --idle 100ms --kafka auto.commit.interval.ms=600000";
        let running = Running::of(&cluster, &arguments(&cluster, command, text, flags));
        wait_until(|| written(&cluster, 0) == 2);
        drop(running);
        cluster.send(0, [reading("a", 1, "3")]);
        let again = arguments(&cluster, command, text, "/in -o /out --state state --until-end");
        cluster.sandbox.pol(&again.iter().map(String::as_str).collect::<Vec<_>>()).ok();

        let mut by_number = BTreeMap::new();
        for message in cluster.read("out", 0) {
            assert_eq!(*by_number.entry(message.number()).or_insert(message.clone()), message);
        }
        assert_eq!(written(&cluster, 0), 4, "the message that the clock let out comes twice");
        assert_eq!(Vec::from_iter(by_number.into_values().filter_map(|it| it.value)), cluster.values("in", 0));
    }
}

#[test]
fn a_tuple_that_was_saved_leaves_after_a_restart_without_another_message() {
    let cluster = Cluster::new(1);
    cluster.send(0, [reading("a", 0, "1"), reading("a", 0, "2")]);
    let arguments = arguments(&cluster, "run", "delay(2s) when x == 1", "/in -o /out --state state");
    let running = Running::of(&cluster, &arguments);
    wait_until(|| written(&cluster, 0) > 0);
    running.interrupt();
    let _running = Running::of(&cluster, &arguments);
    wait_until(|| written(&cluster, 0) == 2);
}

#[test]
fn an_outage_closes_windows_and_a_later_run_neither_loses_them_nor_fails_on_them() {
    let cluster = Cluster::new(3);
    (0..3).for_each(|partition| cluster.send(partition, (0..9).map(|second| reading("a", second, "1"))));
    let flags = "/in --window 1s --format jsonl --state state --fail volume==0";
    let live = arguments(&cluster, "profile", "", &format!("{flags} --idle 100ms"));
    let running = Running::of(&cluster, &live);
    let saved = || std::fs::read_to_string(cluster.sandbox.path("state/windows.jsonl")).unwrap_or_default();
    wait_until(|| saved().lines().count() > 10);
    drop(running);
    let again = arguments(&cluster, "profile", "", &format!("{flags} --until-end"));
    let run = || cluster.sandbox.pol(&again.iter().map(String::as_str).collect::<Vec<_>>());
    // The first may close again what the killed run was closing, and fail on that.
    run();
    let volume = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap()["volume"].as_u64().unwrap();
    assert_eq!(run().ok().lines().take(11).map(volume).collect::<Vec<_>>(), [3, 3, 3, 3, 3, 3, 3, 3, 3, 0, 0]);
}

//! `pol clean` and `pol profile` with `--state`: a run that is stopped and goes on equals an unbroken one.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::process::{Command, Stdio};

use super::state::Running;
use super::{Cluster, Message, plain, tombstone, wait_until};
use crate::sandbox::{Outcome, finish};
use crate::stored::copy_folder;

const EVERY_STEP: &str = include_str!("../../../kafka/every_step.pol");
const TOPICS: &str = "/in -o /out --log /log --on-bad-row pass";
const FILES: &str = "/in -o out.jsonl --log log.csv --found found.csv --scores scores.csv --on-bad-row pass";
const REFUSAL: &str = "cannot go on from the state";
const GAP: &str = "{\"x\":null}";
/// The offsets of the messages that come before each of the runs.
const PARTS: [Range<i64>; 4] = [0..400, 400..701, 701..1055, 1055..1200];

/// Synthetic readings of two sensors, with repeats, disorder, gaps and spikes, and now and then no row at all.
fn message(partition: i64, offset: i64) -> Message {
    let n = if offset % 19 == 18 { offset - 2 } else { offset };
    let time = 1_700_000_000 + 60 * (n - if n % 13 == 12 { 3 } else { 0 });
    let cell = |(column, name): (i64, char)| {
        let mixed = (n * n * 31 + n * (17 + 6 * column) + 7 * partition) % 101;
        match mixed {
            0..8 => format!("\"{name}\":null"),
            8..11 => format!("\"{name}\":{}.5", 200 + mixed),
            _ => format!("\"{name}\":{}.{}", 20 + mixed / 10, mixed % 10),
        }
    };
    let cells = (0..).zip("abcdef".chars()).map(cell).collect::<Vec<_>>().join(",");
    let value = match offset {
        200 => Some("{\"t\":".to_owned()),
        _ if offset % 149 == 148 => None,
        _ => Some(format!("{{\"t\":{time},{cells}}}")),
    };
    let timestamp = 1000 * (1_700_000_000 + 60 * offset + partition);
    Message { key: Some(format!("s{}", n % 2)), value, timestamp, headers: Vec::new() }
}

fn send(cluster: &Cluster, partitions: i32, offsets: Range<i64>) {
    for partition in 0..partitions {
        cluster.send(partition, offsets.clone().map(|offset| message(partition.into(), offset)));
    }
}

/// A text with a `prepare` block is given as a file, and any other with `-e`.
fn command(cluster: &Cluster, name: &str, text: &str, flags: &str) -> Command {
    let mut command = cluster.sandbox.command(&[name]);
    if text.contains("prepare ") {
        cluster.sandbox.write("s.pol", text);
        command.arg("s.pol");
    } else {
        command.args(["-e", text]);
    }
    command.args(cluster.arguments("", flags).split_off(3));
    command
}

fn start(cluster: &Cluster, name: &str, text: &str, flags: &str) -> Running {
    let mut command = command(cluster, name, text, flags);
    // However long a run is left waiting, it is to give what an unbroken one does.
    command.args(["--clock", "event"]).stdout(Stdio::null());
    Running::spawn(command)
}

fn to_the_end(cluster: &Cluster, name: &str, text: &str, flags: &str) -> Outcome {
    finish(command(cluster, name, text, &format!("{flags} --until-end")), b"")
}

fn cleaned_at_once(partitions: i32, flags: &str) -> Cluster {
    let cluster = Cluster::new(partitions);
    send(&cluster, partitions, 0..1200);
    to_the_end(&cluster, "clean", EVERY_STEP, flags).ok();
    cluster
}

/// Two runs are killed once they have saved some progress, and the one between them with output that it has not saved.
fn cleaned_with_kills(partitions: i32, flags: &str) -> Cluster {
    let (cluster, flags) = (Cluster::new(partitions), format!("{flags} --state state --kafka group.id=group"));
    let committed = || cluster.committed().to_raw().unwrap().max(0) as usize;
    let written =
        || fs::read(cluster.sandbox.path("out.jsonl")).map_or(cluster.read("out", 0).len(), |file| file.len());
    let kills: [(u32, &dyn Fn() -> usize); 3] = [(50, &committed), (600_000, &written), (50, &committed)];
    for (part, (interval, progress)) in PARTS.into_iter().zip(kills) {
        let (before, flags) = (progress(), format!("{flags} --kafka auto.commit.interval.ms={interval}"));
        send(&cluster, partitions, part);
        let _killed = start(&cluster, "clean", EVERY_STEP, &flags);
        wait_until(|| progress() > before);
    }
    send(&cluster, partitions, PARTS[3].clone());
    to_the_end(&cluster, "clean", EVERY_STEP, &flags).ok();
    cluster
}

/// The log's messages bear the time at which they were sent.
fn without_repeats(cluster: &Cluster, topic: &str, partition: i32) -> Vec<Message> {
    let (mut seen, mut firsts) = (BTreeMap::new(), Vec::new());
    for message in cluster.read(topic, partition) {
        let message = if topic == "log" { Message { timestamp: 0, ..message } } else { message };
        match seen.insert(message.number(), message.clone()) {
            Some(earlier) => assert_eq!(earlier, message, "a repeat differs"),
            None => firsts.push(message),
        }
    }
    firsts
}

#[test]
fn killed_cleaning_writes_the_topics_of_an_unbroken_run() {
    let unbroken = cleaned_at_once(3, TOPICS);
    let log = unbroken.values("log", 0).concat();
    for (step, _) in EVERY_STEP.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(": ")) {
        assert!(log.contains(&format!("\"rule\":\"{step}\"")), "{step} does nothing");
    }
    let killed = cleaned_with_kills(3, TOPICS);
    assert!(killed.read("out", 0).len() > unbroken.read("out", 0).len(), "nothing was repeated");
    for (topic, partition) in ["out", "log"].into_iter().flat_map(|topic| [0, 1, 2].map(|at| (topic, at))) {
        let [expected, got] = [&unbroken, &killed].map(|cluster| without_repeats(cluster, topic, partition));
        expected.iter().zip(&got).for_each(|(expected, got)| assert_eq!(got, expected, "{topic} {partition}"));
        assert_eq!(got.len(), expected.len(), "{topic} {partition}");
    }
}

#[test]
fn killed_cleaning_writes_the_files_of_an_unbroken_run() {
    let (unbroken, killed) = (cleaned_at_once(1, FILES), cleaned_with_kills(1, FILES));
    for name in ["out.jsonl", "log.csv", "found.csv", "scores.csv"] {
        assert!(unbroken.sandbox.read(name).lines().count() > 50, "{name}");
        assert_eq!(killed.sandbox.read(name), unbroken.sandbox.read(name), "{name}");
    }
}

#[test]
fn an_interrupt_saves_the_rows_that_wait() {
    let cluster = Cluster::with(&["{\"x\":1}", GAP, GAP]);
    let (steps, flags) = ("schema { x: float }; fill interpolate", "/in -o /out --state state");
    let running = start(&cluster, "clean", steps, flags);
    wait_until(|| !cluster.values("out", 0).is_empty());
    running.interrupt();
    assert_eq!(cluster.values("out", 0), ["{\"x\":1}"]);
    cluster.send(0, [plain("{\"x\":4}")]);
    to_the_end(&cluster, "clean", steps, flags).ok();
    assert_eq!(cluster.values("out", 0), ["{\"x\":1}", "{\"x\":2}", "{\"x\":3}", "{\"x\":4}"]);
    assert_eq!(cluster.read("out", 0).iter().map(Message::number).collect::<Vec<_>>(), [1, 2, 3, 4]);
}

#[test]
fn rows_do_not_wait_for_more_of_a_deleted_key() {
    for flags in ["/in -o /out", "/in -o out.jsonl --state state"] {
        let cluster = Cluster::new(1);
        let keyed = |key: &str, message| Message { key: Some(key.to_owned()), ..message };
        let rows = [plain("{\"x\":1}"), plain(GAP), tombstone()].map(|message| keyed("a", message));
        cluster.send(0, rows.into_iter().chain([keyed("b", plain("{\"x\":7}"))]));
        let _running = start(&cluster, "clean", "schema { x: float }; fill interpolate", flags);
        let file = || fs::read_to_string(cluster.sandbox.path("out.jsonl")).unwrap_or_default();
        wait_until(|| (file() + &cluster.values("out", 0).concat()).contains("{\"x\":7}"));
    }
}

#[test]
fn at_an_end_the_rows_that_wait_leave_and_the_steps_remember() {
    let cluster = Cluster::with(&["{\"x\":1,\"y\":1}", "{\"x\":2,\"y\":null}"]);
    let steps = "schema { x: float, y: float }; dedupe; fill locf on x; fill backfill on y";
    let run = || to_the_end(&cluster, "clean", steps, "/in --state state").ok();
    assert_eq!(run(), "{\"x\":1,\"y\":1}\n{\"x\":2,\"y\":null}\n");
    cluster.send(0, [plain("{\"x\":1,\"y\":1}"), tombstone(), plain("{\"x\":null,\"y\":5}")]);
    assert_eq!(run(), "{\"x\":2,\"y\":5}\n");
    assert_eq!(run(), "");
}

#[test]
fn the_state_of_another_cleaning_or_another_command_is_refused() {
    let cluster = Cluster::with(&["{\"x\":1}"]);
    let blocks = "prepare one { fill locf }\nprepare other { fill mean }";
    to_the_end(&cluster, "clean", blocks, "/in --state blocks --use one").ok();
    to_the_end(&cluster, "clean", blocks, "/in --state blocks --use other").fails(1, &[REFUSAL]);

    let flags = "/in --state state";
    to_the_end(&cluster, "clean", "fill locf", flags).ok();
    for (command, text, more) in [
        ("clean", "fill mean", ""),
        ("clean", "fill locf", " --seed 1"),
        ("clean", "fill locf", " --across-keys"),
        ("run", "", ""),
        ("profile", "", ""),
    ] {
        to_the_end(&cluster, command, text, &format!("{flags}{more}")).fails(1, &[REFUSAL]);
    }
    assert_eq!(to_the_end(&cluster, "clean", "fill locf", flags).ok(), "");
    to_the_end(&cluster, "run", "", "/in --state polluting").ok();
    to_the_end(&cluster, "clean", "fill locf", "/in --state polluting").fails(1, &[REFUSAL]);
}

const DECLARATIONS: &str =
    "schema { t: time(\"unix\"), a: float, b: float, c: float, d: float, e: float, f: float }; time t";

fn profile_flags(windows: &str, format: &str) -> String {
    format!("/in {windows} --rule a<100 --late 2min --format {format}")
}

/// `earlier` runs after each part of the messages but the last.
fn expect_the_unbroken_profile(partitions: i32, flags: &str, earlier: impl Fn(&Cluster, &str)) {
    let (cluster, saving) = (Cluster::new(partitions), format!("{flags} --state state"));
    for part in &PARTS[..3] {
        send(&cluster, partitions, part.clone());
        earlier(&cluster, &saving);
    }
    send(&cluster, partitions, PARTS[3].clone());
    let unbroken = to_the_end(&cluster, "profile", DECLARATIONS, flags).ok();
    assert!(unbroken.lines().count() > 10, "{unbroken}");
    assert_eq!(to_the_end(&cluster, "profile", DECLARATIONS, &saving).ok(), unbroken, "{flags}");
}

#[test]
fn a_killed_profile_prints_what_an_unbroken_one_does() {
    for (partitions, windows, format) in [(1, "--window 40", "json"), (3, "--window 30min --slide 10min", "text")] {
        expect_the_unbroken_profile(partitions, &profile_flags(windows, format), |cluster, flags| {
            let saved = || fs::read(cluster.sandbox.path("state/state")).ok();
            let before = saved();
            let _killed = start(cluster, "profile", DECLARATIONS, flags);
            wait_until(|| saved() != before);
        });
    }
}

#[test]
fn a_profile_goes_on_after_an_end_as_if_there_had_been_none() {
    for (windows, format) in [("--window 100 --slide 25", "json"), ("--window 30min", "jsonl"), ("--window 70", "text")]
    {
        expect_the_unbroken_profile(3, &profile_flags(windows, format), |cluster, flags| {
            to_the_end(cluster, "profile", DECLARATIONS, flags).ok();
        });
    }
}

#[test]
fn the_state_of_a_profile_with_other_measures_is_refused() {
    let cluster = Cluster::new(1);
    send(&cluster, 1, 0..50);
    let flags = profile_flags("--window 20 --slide 10", "json") + " --state state";
    let first = to_the_end(&cluster, "profile", DECLARATIONS, &flags).ok();
    for (old, new) in
        [("20", "30"), ("slide 10", "slide 5"), ("a<", "b<"), ("2min", "3min"), ("/in", "/in --arrival t")]
    {
        to_the_end(&cluster, "profile", DECLARATIONS, &flags.replace(old, new)).fails(1, &[REFUSAL]);
    }
    assert_eq!(to_the_end(&cluster, "profile", DECLARATIONS, &flags).ok(), first);
}

/// Has all messages, and the folder of a run that was stopped after half of them.
fn with_stored(name: &str) -> Cluster {
    let cluster = Cluster::new(1);
    send(&cluster, 1, 0..1200);
    copy_folder(&format!("../operators-1/{name}"), &cluster.sandbox.path(""));
    cluster
}

#[test]
fn a_stored_cleaning_goes_on() {
    let (cluster, flags) = (with_stored("clean"), "/in -o out.jsonl --on-bad-row pass");
    let before = cluster.sandbox.read("out.jsonl").lines().count();
    let steps = cluster.sandbox.read("s.pol");
    let resumed = to_the_end(&cluster, "clean", &steps, &format!("{flags} --state state"));
    assert!(resumed.stderr.contains("893 rows in") && before > 100, "{before} {}", resumed.stderr);
    assert_eq!(cluster.sandbox.read("out.jsonl"), cleaned_at_once(1, flags).sandbox.read("out.jsonl"));
}

#[test]
fn a_stored_profile_goes_on() {
    let (cluster, flags) = (Cluster::new(1), profile_flags("--window 100 --slide 25", "json"));
    // Only the state knows what the first half really was.
    cluster.send(0, (0..301).map(|_| plain(GAP)));
    send(&cluster, 1, 301..1200);
    copy_folder("../operators-1/profile", &cluster.sandbox.path(""));
    let unbroken = to_the_end(&with_stored("profile"), "profile", DECLARATIONS, &flags).ok();
    let resumed = to_the_end(&cluster, "profile", DECLARATIONS, &format!("{flags} --state state")).ok();
    let without_name = |text: &str| text.lines().filter(|line| !line.contains("kafka://")).collect::<String>();
    assert_eq!(without_name(&resumed), without_name(&unbroken));
}

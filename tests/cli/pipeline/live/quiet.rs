//! The wall clock on pipes and followed files. `src/jobs/tests/quiet.rs` says when things leave, on a clock of its own.

use std::time::{Duration, SystemTime};

use super::Running;
use crate::sandbox::Sandbox;

const SCHEMA: &str = "schema { t: time(\"unix\"), k: text, x: float }; key k";
const STORED: &str = "t,k,x\n1700000000,a,1\n1700000001,a,\n";

fn start(sandbox: &Sandbox, command: &str, text: &str, more: &[&str]) -> Running {
    Running::of(sandbox, &[&[command, "-q", "-e", &format!("{SCHEMA}; {text}")], more].concat())
}

/// Sends rows that end with these cells, and gives their stamp. It lies a little ahead, in case they are read late.
fn send_now(run: &mut Running, cells: &[&str]) -> u64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 1;
    run.send(cells.iter().map(|cells| format!("{now},{cells}\n")).collect::<String>());
    now
}

/// Once a row has come back, the run has surely begun before any later stamp.
fn under_way(sandbox: &Sandbox, command: &str, text: &str, more: &[&str]) -> Running {
    let mut run = start(sandbox, command, text, more);
    run.send("t,k,x\n1700000000,a,1\n");
    run.expect(&["t,k,x", "1700000000,a,1"]);
    run
}

#[test]
fn a_delayed_tuple_leaves_a_quiet_pipe_with_its_record() {
    let sandbox = Sandbox::with(&[]);
    let mut run = under_way(&sandbox, "run", "delay(100ms) when x == 2; delay(1h) when x == 3", &["--log", "log.csv"]);
    let now = send_now(&mut run, &["a,3", "a,2"]);
    run.expect(&[&format!("{now},a,2")]);
    assert_eq!(run.interrupt("INT").ok(), format!("{now},a,3\n"));
    let log = sandbox.read("log.csv");
    assert_eq!(log.lines().skip(1).map(|record| &record[..4]).collect::<Vec<_>>(), ["3,2,", "2,3,"]);
}

#[test]
fn so_does_a_held_one_though_its_rule_needs_no_time() {
    let sandbox = Sandbox::with(&[]);
    let mut run = under_way(&sandbox, "run", "hold when x == 2", &["--idle", "100ms"]);
    let now = send_now(&mut run, &["a,2"]);
    run.expect(&[&format!("{now},a,2")]);
}

#[test]
fn a_silent_key_holds_up_no_other_on_a_pipe() {
    let sandbox = Sandbox::with(&[]);
    // Only the first goes by the event time.
    for steps in ["fill interpolate on x", "fill backfill on x"] {
        let mut run = under_way(&sandbox, "clean", steps, &["--idle", "200ms"]);
        let now = send_now(&mut run, &["a,", "b,5"]);
        run.expect(&[&format!("{now},a,"), &format!("{now},b,5")]);
        assert_eq!(run.interrupt("INT").ok(), "");
    }
}

/// The clocks go back in this hour, and one stamp is none.
#[test]
fn times_that_only_the_clock_reads_change_nothing() {
    let rows = "t,x\n2024-10-27 02:30,1\n2024-10-27 02:50,\n2024-10-27 02:10,3\n2024-10-27 02:30,1\nsoon,5\n";
    let sandbox = Sandbox::with(&[("in.csv", rows)]);
    let declared = "zone \"Europe/Berlin\"; schema { t: time(\"%Y-%m-%d %H:%M\"), x: int }";
    for (command, text) in [("clean", "dedupe"), ("clean", "fill backfill on x"), ("run", "hold when x == 3")] {
        let text = format!("{declared}; {text}");
        let [file, pipe] = ["in.csv", "-"].map(|input| sandbox.piped(&[command, "-e", &text, input], rows.as_bytes()));
        assert_eq!(pipe.stderr, file.stderr.replace("in.csv", "standard input"));
        assert_eq!(pipe.ok(), file.ok());
    }
}

#[test]
fn stored_rows_stay_exact_however_slow_their_writer_is() {
    let (sandbox, rest) = (Sandbox::with(&[]), "1700000001,b,7\n1700000002,a,3\n");
    sandbox.write("in.csv", format!("{STORED}{rest}"));
    let jobs = [("run", "delay(100ms) when x is null"), ("clean", "fill interpolate on x")];
    let mut runs = jobs.map(|(command, text)| start(&sandbox, command, text, &["--idle", "100ms"]));
    runs.iter_mut().for_each(|run| run.send(STORED));
    runs.iter().for_each(|run| run.expect(&["t,k,x", "1700000000,a,1"]));
    std::thread::sleep(Duration::from_secs(2));
    for (mut run, (command, text)) in runs.into_iter().zip(jobs) {
        run.send(rest);
        let of_file = sandbox.pol(&[command, "-e", &format!("{SCHEMA}; {text}"), "in.csv"]).ok();
        run.expect(&of_file.lines().skip(2).collect::<Vec<_>>());
    }
}

#[test]
fn a_followed_file_is_live_whatever_its_times_and_so_is_a_pipe_on_request() {
    let sandbox = Sandbox::with(&[("in.csv", STORED)]);
    let followed = start(&sandbox, "run", "delay(100ms)", &["in.csv", "--follow"]);
    let mut piped = start(&sandbox, "clean", "fill backfill on x", &["--clock", "wall", "--idle", "100ms"]);
    piped.send(STORED);
    [followed, piped].iter().for_each(|run| run.expect(&STORED.lines().collect::<Vec<_>>()));
}

#[test]
fn an_output_that_fails_on_a_quiet_input_ends_the_run() {
    let sandbox = Sandbox::with(&[("in.jsonl", "{\"t\":\"2024-01-01T00:00:00Z\"}\n")]);
    let outcome = sandbox.pol(&["run", "-e", "delay(100ms)", "in.jsonl", "--follow", "-o", "/dev/full"]);
    outcome.fails(1, &["cannot write /dev/full"]);
    sandbox.pol(&["clean", "-e", "dedupe", "--idle", "5"]).fails(2, &["write a duration above 0"]);
}

#[test]
fn a_profile_shows_an_outage_as_it_happens_and_fails_on_it() {
    let (sandbox, flags) = (Sandbox::with(&[]), ["--window", "1s", "--idle", "100ms", "--fail", "volume < 1"]);
    let mut run = Running::of(&sandbox, &[&["profile", "-e", SCHEMA, "--format", "json"], &flags[..]].concat());
    let volume = |run: &Running| {
        let line = run.lines.recv_timeout(super::HANG).unwrap();
        serde_json::from_str::<serde_json::Value>(&line).unwrap()["volume"].as_u64().unwrap()
    };
    run.send(STORED);
    assert_eq!(volume(&run), 1);
    send_now(&mut run, &["a,1", "b,2", "c,3"]);
    assert_eq!([(); 4].map(|()| volume(&run)), [1, 3, 0, 0]);
    run.interrupt("INT").fails(3, &["alert: `volume < 1` in the empty windows before", "failed: `volume < 1` in "]);
}

//! Signals, closed pipes and redirections: a run is whole, or else its status says that it is not.

use std::fs::{self, OpenOptions};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::{DOUBLE, HANG, expect_ending};
use crate::sandbox::{Sandbox, finish};

fn signal(child: &Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {}", child.id())]).status().unwrap().success());
}

#[track_caller]
fn status(child: &mut Child) -> Option<i32> {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > HANG {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    child.wait().unwrap().code()
}

/// Signals are caught by the time that an output has its hidden file.
fn expect_hidden_file(sandbox: &Sandbox) {
    let start = Instant::now();
    while !sandbox.files().iter().any(|name| name.starts_with(".pol-")) {
        assert!(start.elapsed() < HANG, "no output is begun");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn rows(count: usize) -> String {
    (0..count).fold("a,b\n".to_owned(), |rows, n| rows + &format!("{}.5,{}.5\n", n * 7919 % 10_007, n * 31 % 1009))
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let sandbox = Sandbox::with(&[]);
    let mut nohup = Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_pol"), "run", "-q", "-e", DOUBLE, "--follow", "-o", "out.csv"]);
    nohup.current_dir(sandbox.path("")).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = nohup.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"a,b\nx,1\n").unwrap();
    expect_ending(&sandbox, "out.csv", "x,2\n");
    signal(&child, "HUP");
    // Longer than an interrupted run reads on.
    std::thread::sleep(Duration::from_secs(1));
    stdin.write_all(b"y,2\n").unwrap();
    drop(stdin);
    assert_eq!((status(&mut child), sandbox.read("out.csv").as_str()), (Some(0), "a,b\nx,2\ny,4\n"));
}

#[test]
fn a_hangup_is_not_the_end_of_a_pipe() {
    let ignores_hangups = Command::new("sh").args(["-c", "kill -s HUP $$"]).status().unwrap().success();
    for command in [&["run", "-e", DOUBLE, "-o"][..], &["clean", "-e", "dedupe", "-o"], &["profile", "--report"]] {
        let sandbox = Sandbox::with(&[("out", "old")]);
        let mut child = sandbox.command(&[command, &["out"]].concat()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(b"a,b\nx,1\n").unwrap();
        expect_hidden_file(&sandbox);
        signal(&child, "HUP");
        // The tests themselves may run under `nohup`.
        if ignores_hangups {
            drop(child.stdin.take());
        }
        assert_eq!(status(&mut child), Some(if ignores_hangups { 0 } else { 130 }), "{command:?}");
        assert_eq!((sandbox.files(), sandbox.read("out") == "old"), (vec!["out".to_owned()], !ignores_hangups));
    }
}

#[test]
fn an_interrupt_ends_a_pipe_that_stays_full() {
    let profile = ["profile", "--window", "1000"];
    for command in [&["run", "-e", "scale(2) on all"][..], &["clean", "-e", "fill locf"], &profile] {
        let sandbox = Sandbox::with(&[]);
        let mut child = sandbox.command(command).spawn().unwrap();
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let block = "1,22\n".repeat(9999);
        std::thread::spawn(move || while stdin.write_all(block.as_bytes()).is_ok() {});
        stdout.read_exact(&mut [0]).unwrap();
        signal(&child, "TERM");
        let reader = std::thread::spawn(move || std::io::read_to_string(stdout).unwrap());
        assert_eq!(status(&mut child), Some(0), "{command:?}");
        assert!(reader.join().unwrap().ends_with('\n'));
    }
}

#[test]
fn an_interrupt_ends_a_run_whose_reader_takes_nothing() {
    let sandbox = Sandbox::with(&[]);
    let mut child = sandbox.command(&["run", "-e", DOUBLE, "--log", "log.csv"]).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(rows(200_000).as_bytes()));
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    signal(&child, "TERM");
    assert_eq!((status(&mut child), sandbox.files()), (Some(130), vec![]));
}

#[test]
fn an_interrupt_ends_a_last_window() {
    const SLOW: &str = "prepare p { window all; detect isolation_forest(trees: 10_000) on a, b }
        experiment e { window all; predict a from b with forest(trees: 10_000) }";
    let input = rows(30_000);
    for command in [&["clean", "s.pol", "in.csv"][..], &["clean", "s.pol"], &["experiment", "s.pol", "in.csv"]] {
        let sandbox = Sandbox::with(&[("in.csv", &input), ("s.pol", SLOW)]);
        let output = if command[0] == "clean" { "out.csv" } else { "." };
        let mut child = sandbox.command(&[command, &["-o", output]].concat()).spawn().unwrap();
        if !command.contains(&"in.csv") {
            child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        }
        expect_hidden_file(&sandbox);
        // By then the interrupt cannot be what ended the pipe.
        std::thread::sleep(Duration::from_millis(1500));
        signal(&child, "INT");
        assert_eq!(status(&mut child), Some(130), "{command:?}");
        assert_eq!(sandbox.files(), ["in.csv", "s.pol"]);
    }
}

#[test]
fn a_second_interrupt_leaves_no_hidden_file() {
    let sandbox = Sandbox::with(&[]);
    assert!(Command::new("mkfifo").arg(sandbox.path("unread")).status().unwrap().success());
    let mut child = sandbox.command(&["run", "-e", DOUBLE, "-o", "out.csv", "--log", "unread"]).spawn().unwrap();
    expect_hidden_file(&sandbox);
    signal(&child, "INT");
    std::thread::sleep(Duration::from_millis(300));
    signal(&child, "INT");
    assert_eq!((status(&mut child), sandbox.files()), (Some(130), vec!["unread".to_owned()]));
}

#[test]
fn a_closed_pipe_is_a_fault_where_it_leaves_another_output_wrong() {
    let sandbox = Sandbox::with(&[("in.csv", &format!("a,b\n{}", "1,2\n".repeat(200_000))), ("old", "old")]);
    for (command, rules, outputs, expected, message) in [
        ("run", DOUBLE, "-o old --log -", 1, "its reader has gone away"),
        ("run", DOUBLE, "-o new --mask /dev/stdout", 1, "its reader has gone away"),
        ("clean", "dedupe", "-o old --found -", 1, "its reader has gone away"),
        ("run", DOUBLE, "--log old", 1, "old is still that of an earlier run"),
        ("profile", "", "--window 2 --report old", 1, "old is still that of an earlier run"),
        ("run", DOUBLE, "-o /dev/null --log -", 0, ""),
    ] {
        let arguments: Vec<_> = [command, "-e", rules, "in.csv"].into_iter().chain(outputs.split(' ')).collect();
        let mut child = sandbox.command(&arguments).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(expected) && stderr.contains(message), "{outputs}: {stderr}");
        assert_eq!((sandbox.files().join(" "), sandbox.read("old")), ("in.csv old".to_owned(), "old".to_owned()));
    }
}

#[test]
fn no_command_appends_to_a_file_that_it_reads() {
    let files = [("in.csv", "a,b\n1,2\n"), ("s.pol", "import \"lib.pol\"\ndrop\n"), ("lib.pol", "def f() {drop}")];
    let sandbox = Sandbox::with(&files);
    for (line, target) in [
        ("profile in.csv", "in.csv"),
        ("profile in.csv -s s.pol", "lib.pol"),
        ("init in.csv", "in.csv"),
        ("suggest in.csv --target b", "in.csv"),
        ("explain s.pol in.csv", "s.pol"),
        ("check s.pol in.csv --format json", "in.csv"),
        ("experiment s.pol in.csv -o results", "in.csv"),
        ("score --log log.csv --found in.csv", "in.csv"),
        ("fmt --check lib.pol", "lib.pol"),
    ] {
        let mut command = sandbox.command(&line.split(' ').collect::<Vec<_>>());
        command.stdout(OpenOptions::new().append(true).open(sandbox.path(target)).unwrap());
        finish(command, b"").fails(1, &["standard output goes to", target]);
    }
    let mut redirected = sandbox.command(&["profile"]);
    redirected.stdin(fs::File::open(sandbox.path("in.csv")).unwrap());
    redirected.stdout(OpenOptions::new().append(true).open(sandbox.path("in.csv")).unwrap());
    assert_eq!(redirected.output().unwrap().status.code(), Some(1));
    files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), *text));
}

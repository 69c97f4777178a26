//! Input that has no end.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command};
use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Feeds two windows, expects each before it sends more, and ends the run with an interrupt.
fn expect_each_window_as_it_closes(sandbox: &Sandbox, input: &[&str], send: impl Fn(&mut Child, &str)) {
    let mut child =
        sandbox.command(&[&["profile", "--window", "2", "--format", "json"], input].concat()).spawn().unwrap();
    let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
    std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
    let next = || serde_json::from_str::<Value>(&lines.recv_timeout(Duration::from_secs(30)).unwrap()).unwrap();
    send(&mut child, "a,b\n1,2\n3,4\n");
    assert_eq!(next()["completeness"], 1.0);
    send(&mut child, "5,\n7,8\n");
    assert_eq!(next()["completeness"], 0.75);
    assert!(Command::new("sh").args(["-c", &format!("kill -s INT {}", child.id())]).status().unwrap().success());
    let last = next();
    assert_eq!((&last["rows"], &last["windows"]), (&json!(4), &json!([])));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_pipe_gives_a_line_for_each_window() {
    let send = |child: &mut Child, text: &str| child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    expect_each_window_as_it_closes(&Sandbox::with(&[]), &[], send);
}

#[test]
fn so_does_a_followed_file() {
    let sandbox = Sandbox::with(&[("in.csv", "")]);
    let file = std::fs::OpenOptions::new().append(true).open(sandbox.path("in.csv")).unwrap();
    expect_each_window_as_it_closes(&sandbox, &["in.csv", "--follow"], |_, text| {
        (&file).write_all(text.as_bytes()).unwrap()
    });
}

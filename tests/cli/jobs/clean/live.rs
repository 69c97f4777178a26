//! A row leaves when its verdict is known, and an interrupt loses none.

use crate::pipeline::live::{Running, append, expect_ending};
use crate::sandbox::Sandbox;

const SCHEMA: &str = "schema { t: time(\"unix\"), x: float }";

fn start(sandbox: &Sandbox, steps: &str, more: &[&str]) -> Running {
    Running::of(sandbox, &[&["clean", "-q", "-e", &format!("{SCHEMA}; {steps}")], more].concat())
}

#[test]
fn a_row_leaves_a_pipe_as_soon_as_its_verdict_is_known() {
    // Each turn is what is sent, and what then has to come before any more is.
    let cases: [(&str, &[(&str, &str)]); 5] = [
        ("dedupe; require x < 9; detect zscore; fill locf", &[("1,1", "1,1"), ("1,1 2,50 3,", "3,1")]),
        ("fill interpolate", &[("1,1 2,", "1,1"), ("3,3", "2,2 3,3")]),
        ("reorder(lateness: 2s)", &[("1,1 3,3", "1,1"), ("2,2 4,4", "2,2")]),
        ("window 2 rows; detect iqr", &[("1,1 2,2 3,3", "1,1 2,2"), ("4,4", "3,3 4,4")]),
        ("detect hampel(radius: 1)", &[("1,1 2,2", "1,1"), ("3,3", "2,2")]),
    ];
    std::thread::scope(|scope| {
        for (steps, turns) in cases {
            scope.spawn(move || {
                let sandbox = Sandbox::with(&[]);
                let mut run = start(&sandbox, steps, &[]);
                run.send("t,x\n");
                for (turn, (sent, expected)) in turns.iter().enumerate() {
                    run.send(sent.replace(' ', "\n") + "\n");
                    run.expect(&["t,x"][..usize::from(turn == 0)]);
                    run.expect(&super::words(expected));
                }
            });
        }
    });
}

#[test]
fn an_interrupt_settles_the_rows_that_wait_and_completes_the_files() {
    let sandbox = Sandbox::with(&[]);
    let mut run = start(&sandbox, "reorder(lateness: 5s); fill mean", &["--log", "log.csv", "--found", "found.csv"]);
    run.send("t,x\n1,1\n9,\n8,3\n");
    run.expect(&["t,x", "1,1"]);
    assert_eq!(run.interrupt("INT").ok(), "8,3\n9,2\n");
    assert!(sandbox.read("log.csv").ends_with("after\n3,2,,reorder,move,,,\n2,3,,fill,mean,x,,2\n"));
    assert_eq!(sandbox.read("found.csv"), "row,column\n3,\n");
}

#[test]
fn a_followed_file_is_mended_across_a_rotation() {
    let sandbox = Sandbox::with(&[("in.csv", "t,x\n1,1\n1,1\n2,\n")]);
    let files = ["in.csv", "--follow", "--clock", "event", "--log", "log.csv", "--found", "found.csv"];
    let run = start(&sandbox, "dedupe; fill interpolate", &files);
    run.expect(&["t,x", "1,1"]);
    expect_ending(&sandbox, "found.csv", "\n2,\n");

    std::fs::rename(sandbox.path("in.csv"), sandbox.path("old.csv")).unwrap();
    sandbox.write("in.csv", "t,x\n3,3\n");
    run.expect(&["2,2", "3,3"]);
    expect_ending(&sandbox, "log.csv", "3,2,,fill,interpolate,x,,2\n");
    append(&sandbox, "in.csv", "4,4\n5,\n");
    run.expect(&["4,4"]);
    assert_eq!(run.interrupt("TERM").ok(), "5,\n");
}

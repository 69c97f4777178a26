//! The tutorial, followed from top to bottom in a shell.

use std::env;
use std::path::Path;
use std::process::Command;

use super::pages::read;
use crate::sandbox::Sandbox;

const SAMPLE: &str = "examples/data/weather.csv";
const SCENARIO: &str = "faults.pol";

/// Runs the commands with our `pol` on the path, and gives what a terminal would show.
fn shell(sandbox: &Sandbox, commands: &str) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_pol")).parent().unwrap();
    let output = Command::new("sh")
        .args(["-ec", &format!("exec 2>&1\n{commands}")])
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .current_dir(sandbox.path(""))
        .output()
        .unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{commands}{shown}");
    shown
}

/// A `pol` block is added to the scenario. A `sh` block is run, and the next block is all that it prints.
#[test]
fn each_command_prints_what_the_page_shows() {
    let (page, sandbox) = (read("docs/tutorial.md"), Sandbox::with(&[(SAMPLE, &read(SAMPLE))]));
    let mut blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    while let Some((language, text)) = blocks.next() {
        match language {
            "pol" => sandbox.write(SCENARIO, sandbox.read(SCENARIO) + text),
            "sh" => assert_eq!(shell(&sandbox, text), blocks.next().unwrap().1, "{text}"),
            _ => panic!("no command prints this:\n{text}"),
        }
    }
    assert!(sandbox.path("found.csv").exists(), "the tutorial ran no detector");
}

//! `pol mutate` with real commands. Its mutants are tested beside the job.
#![cfg(unix)]

use serde_json::Value;

use crate::sandbox::{Outcome, Sandbox};

/// Catches a null in `a.csv`, and needs `b.csv` to be there.
const CHECK: &str = "test -f {dir}/b.csv && ! grep -q ',$' {dir}/a.csv";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("a.csv", "k,x\na,1\nb,5\nc,3\n"), ("more/b.csv", "k,y\nd,2\ne,9\nf,4\n")])
}

fn mutate(sandbox: &Sandbox, check: &str, more: &[&str]) -> Outcome {
    sandbox.pol(
        &[&["mutate", "a.csv", "more/b.csv", "--check", check, "--columns", "x,y", "--only", "nulled"], more].concat(),
    )
}

#[test]
fn the_json_has_a_scenario_and_a_verdict_for_each_mutant() {
    let sandbox = sandbox();
    let report: Value = serde_json::from_str(&mutate(&sandbox, CHECK, &["--format", "json"]).ok()).unwrap();
    assert_eq!((&report["caught"], &report["missed"]), (&2.into(), &2.into()));
    for mutant in report["mutants"].as_array().unwrap() {
        let [input, scenario, verdict] = ["input", "scenario", "verdict"].map(|key| mutant[key].as_str().unwrap());
        assert!(sandbox.pol(&["run", "-e", scenario, input]).ok().contains(",\n"));
        assert_eq!(verdict, if input == "a.csv" { "caught" } else { "missed" });
    }
}

#[test]
fn the_status_tells_whether_the_minimum_is_met() {
    assert!(mutate(&sandbox(), CHECK, &["--min", "50%"]).ok().ends_with("4 mutants: 2 caught (50%), 2 missed\n"));
    mutate(&sandbox(), CHECK, &["--min", "0.51"]).fails(3, &["less than 51%"]);
    mutate(&sandbox(), CHECK, &["--min", "80"]).fails(2, &["as in 80%"]);
}

#[test]
fn checks_that_share_a_lock_run_one_at_a_time() {
    // The second call keeps the lock until another has been turned away.
    let wait = "if [ -e first ] && ! [ -e refused ]; then until [ -e refused ]; do sleep 0.01; done; fi; touch first";
    let check = format!("mkdir lock || {{ touch refused; exit 1; }}; {wait}; rmdir lock; {CHECK}");
    let outcome = mutate(&sandbox(), &check, &["--jobs", "2", "--timeout", "5min"]);
    assert!(outcome.stderr.contains("one at a time"), "{}", outcome.stderr);
    assert!(outcome.ok().ends_with("2 caught (50%), 2 missed\n"));
}

#[test]
fn mistakes_are_named() {
    let sandbox = sandbox();
    mutate(&sandbox, "echo 3 tests failed; false {dir}", &[]).fails(1, &["clean input", "3 tests failed"]);
    mutate(&sandbox, "true {}", &[]).fails(2, &["has no {dir}"]);
    mutate(&sandbox, CHECK, &["./a.csv"]).fails(2, &["one name"]);
}

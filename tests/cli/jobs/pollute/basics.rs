//! Files and pipes, and a run that fails.

use crate::sandbox::Sandbox;

const INPUT: &str = "a,b\n1,2\n3,4\n";

#[test]
fn a_file_and_a_pipe_give_the_same_output() {
    let sandbox = Sandbox::with(&[("in.csv", INPUT)]);
    sandbox.pol(&["run", "-e", "scale(2) on b", "in.csv", "-o", "out.csv"]).ok();
    assert_eq!(sandbox.read("out.csv"), "a,b\n1,4\n3,8\n");
    assert_eq!(sandbox.piped(&["run", "-e", "scale(2) on b"], INPUT.as_bytes()).ok(), sandbox.read("out.csv"));
}

#[test]
fn a_failed_run_leaves_no_file() {
    let sandbox = Sandbox::with(&[("in.csv", INPUT)]);
    sandbox.pol(&["run", "-e", "missing on c", "in.csv", "-o", "out.csv"]).fails(1, &["-e:1:12", "no column `c`"]);
    assert_eq!(sandbox.files(), ["in.csv"]);
}

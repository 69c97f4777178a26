//! `--repeat` and `--vary`.

use crate::sandbox::{Outcome, Sandbox};

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.csv", "x\n1\n2\n"), ("s.pol", "seed 5\nparam $by = 1\nnoise($by) on x\n")])
}

fn run(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.pol(&["run", "s.pol", "in.csv"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

#[test]
fn each_run_of_a_sweep_equals_the_run_on_its_own() {
    let sandbox = sandbox();
    run(&sandbox, "--repeat 2 --vary by=2,3 -o {by}-{seed}.csv").ok();
    assert_eq!(sandbox.files(), ["2-5.csv", "2-6.csv", "3-5.csv", "3-6.csv", "in.csv", "s.pol"]);
    for (by, seed) in [(2, 5), (2, 6), (3, 5), (3, 6)] {
        let alone = run(&sandbox, &format!("--set by={by} --seed {seed}")).ok();
        assert_eq!(sandbox.read(&format!("{by}-{seed}.csv")), alone);
    }
    assert_ne!(sandbox.read("2-5.csv"), sandbox.read("2-6.csv"));
}

#[test]
fn a_wrong_sweep_is_refused_before_anything_is_written() {
    for (flags, message) in [
        ("--repeat 2", "several runs of the sweep would write standard output"),
        ("--repeat 2 --vary by=2,3 -o {by}.csv", "{by} and {seed}"),
        ("--repeat 2 -o {seed}.csv --log log.csv", "give --log a path with {seed}"),
        ("--vary by=2,2 -o {by}.csv", "several runs of the sweep would write 2.csv"),
        ("--vary by=2,wide -o {by}.csv", "`$by` takes an int"),
        ("--vary by=2,3 --set by=4 -o {by}.csv", "`by` is varied, and given again"),
        ("--repeat 1000001 -o {seed}.csv", "limit of 1,000,000"),
    ] {
        let sandbox = sandbox();
        run(&sandbox, flags).fails(2, &[message]);
        assert_eq!(sandbox.files(), ["in.csv", "s.pol"], "{flags}");
    }
}

#[test]
fn a_sweep_needs_a_file() {
    let arguments = ["run", "s.pol", "--repeat", "2", "-o", "{seed}.csv"];
    sandbox().piped(&arguments, b"x\n1\n").fails(2, &["can be read only once", "save it to a file"]);
}

#[test]
fn a_value_with_a_comma_or_a_slash_stays_one_file_name() {
    let sandbox = Sandbox::with(&[("in.csv", "k,x\na,1\n"), ("s.pol", "param $to = \"\"\nset($to) on k\n")]);
    run(&sandbox, "--vary to=\"b,c\",\"d/e\" -o {to}.csv").ok();
    assert_eq!([sandbox.read("b,c.csv"), sandbox.read("d_e.csv")], ["k,x\n\"b,c\",1\n", "k,x\nd/e,1\n"]);
}

//! `pol search` with real commands. What it finds is tested beside the job.
#![cfg(target_os = "linux")]

use crate::sandbox::Sandbox;

/// Fails on a null `x`.
const JOB: &str = "! grep -q ',$' {}";

pub fn numbers() -> String {
    format!("k,x\n{}", (1..=12).map(|row| format!("r{row},{}\n", 10 + row * 7 % 13)).collect::<String>())
}

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.csv", &numbers())])
}

/// Waits for a process that has been killed to be gone. One that nobody has reaped counts as gone.
fn assert_ends(id: &str) {
    let is_alive = || std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|status| !status.contains(") Z "));
    for _ in 0..600 {
        if !is_alive() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    panic!("{id} still runs");
}

#[test]
fn a_finding_is_told_and_saved() {
    let sandbox = sandbox();
    let outcome = sandbox.pol(&["search", "in.csv", "--run", &format!("echo out; echo err >&2; {JOB}"), "-o", "a/b"]);
    assert_eq!(outcome.status, 3, "{}", outcome.stderr);
    assert!(outcome.stdout.starts_with("The command fails when `x` is null in row "), "{}", outcome.stdout);
    assert_eq!(sandbox.pol(&["run", "a/b/found.pol", "in.csv"]).ok(), sandbox.read("a/b/in.csv"));
    assert_eq!(["a/b/found.stdout", "a/b/found.stderr"].map(|name| sandbox.read(name)), ["out\n", "err\n"]);
    sandbox.pol(&["fmt", "--check", "a/b/found.pol"]).ok();
}

#[test]
fn without_one_nothing_is_written_and_the_input_is_safe() {
    let sandbox = sandbox();
    let said = sandbox.pol(&["search", "in.csv", "--run", "echo >> calls; echo spoilt > {}", "--runs", "12"]).ok();
    assert!(said.starts_with("Nothing found in 12 runs"), "{said}");
    assert_eq!((sandbox.read("calls").len(), sandbox.read("in.csv")), (12, numbers()));
    assert_eq!(sandbox.files(), ["calls", "in.csv"]);
}

#[test]
fn every_format_gives_a_file_that_its_scenario_repeats() {
    for name in ["in.jsonl", "in.parquet", "in.csv.gz", "in.arrow"] {
        let sandbox = sandbox();
        sandbox.pol(&["run", "-e", "", "in.csv", "-o", name]).ok();
        let job = format!("! '{}' run -qe '' {{}} --to csv | grep -q ',$'", env!("CARGO_BIN_EXE_pol"));
        assert_eq!(sandbox.pol(&["search", name, "--run", &job, "--only", "null", "--timeout", "5min"]).status, 3);
        sandbox.pol(&["run", "found/found.pol", name, "-o", &format!("again-{name}")]).ok();
        let bytes = |name: String| std::fs::read(sandbox.path(&name)).unwrap();
        assert_eq!(bytes(format!("again-{name}")), bytes(format!("found/{name}")), "{name}");
    }
}

#[test]
fn a_file_name_is_never_code() {
    let name = "a b'\"$(touch made); touch made.csv";
    let sandbox = Sandbox::with(&[(name, &numbers())]);
    for job in [JOB, "sh -c \"! grep -q ',$' {}\"", "sh -c '! grep -q ,$ {}'"] {
        let outcome = sandbox.pol(&["search", name, "--run", job, "--only", "nulled"]);
        assert_eq!(outcome.status, 3, "{job}: {}", outcome.stderr);
    }
    assert_eq!(sandbox.files(), [name, "found"]);
    assert!(sandbox.path("found").join(name).is_file());
}

#[test]
fn the_path_in_an_output_is_no_difference() {
    let said = sandbox().pol(&["search", "in.csv", "--run", "echo {}", "--goal", "differ", "--runs", "8"]).ok();
    assert!(said.starts_with("Nothing found"), "{said}");
}

#[test]
fn a_hang_is_a_finding_and_leaves_no_process() {
    let sandbox = Sandbox::with(&[("in.csv", &numbers()), ("one.pol", "missing on x when @id == 5")]);
    let job = format!("sleep 600 & echo $! >> ids; {JOB} || wait");
    let outcome = sandbox.pol(&["search", "in.csv", "--run", &job, "--faults", "one.pol", "--timeout", "2s"]);
    assert!(outcome.stdout.starts_with("The command hangs when `x` is null in row 5."), "{outcome:?}");
    sandbox.read("ids").lines().for_each(assert_ends);
}

#[test]
fn an_interrupt_ends_the_command_and_removes_its_folder() {
    let job = "sleep 600 & echo $! {} > started; kill -INT $PPID; wait";
    let sandbox = sandbox();
    assert_eq!(sandbox.pol(&["search", "in.csv", "--run", job]).status, 130);
    let started = sandbox.read("started");
    let (id, path) = started.trim().split_once(' ').unwrap();
    assert_ends(id);
    assert!(!std::path::Path::new(path).exists());
}

#[test]
fn imports_are_found_from_the_findings_folder() {
    let faults = [("own/lib.pol", "def gap() on $c { cut_line }"), ("own/f.pol", "import \"lib.pol\"\ngap on x")];
    let sandbox = sandbox();
    faults.iter().for_each(|(name, text)| sandbox.write(name, text));
    let job = "! grep -qv , {}";
    assert_eq!(sandbox.pol(&["search", "in.csv", "--run", job, "--faults", "own/f.pol"]).status, 3);
    assert_eq!(sandbox.pol(&["run", "found/found.pol", "in.csv"]).ok(), sandbox.read("found/in.csv"));
}

#[test]
fn mistakes_are_named() {
    let sandbox =
        Sandbox::with(&[("in.csv", &numbers()), ("empty.csv", "k,x\n"), ("bad.csv", "k,x\na,1\nb,2\nc\nd,4\n")]);
    let search = |input, job, more: &[&str]| sandbox.pol(&[&["search", input, "--run", job], more].concat());
    search("in.csv", "echo no such table >&2; false {}", &[])
        .fails(1, &["clean input (exit status 1)", "no such table"]);
    search("in.csv", "cat in.csv", &[]).fails(2, &["has no {}"]);
    search("in.csv", JOB, &["-o", "."]).fails(1, &["would overwrite"]);
    search("in.csv", JOB, &["-o", "empty.csv"]).fails(2, &["needs a folder"]);
    search("in.csv", JOB, &["--skip", "nul"]).fails(2, &["did you mean `null`"]);
    search("in.csv", JOB, &["--columns", "y"]).fails(2, &["`y` is no column"]);
    search("in.csv", JOB, &["-e", "drop"]).fails(2, &["--faults"]);
    search("in.csv", JOB, &["--goal", "below"]).fails(2, &["below:0.8"]);
    search("in.csv", "echo $$ {}", &["--goal", "differ"]).fails(1, &["different results", "line 1 was"]);
    search("empty.csv", JOB, &[]).fails(1, &["no rows"]);
    search("bad.csv", JOB, &[]).fails(1, &["bad.csv:4"]);
    search("-", JOB, &[]).fails(2, &["only once"]);
}
